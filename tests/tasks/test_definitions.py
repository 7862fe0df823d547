"""The oracles' own definitions are scikit-learn's, and so are the values that they surround."""

from functools import partial

import numpy as np
import pytest
from sklearn import metrics

from tests.oracles.definitions import BETA

OF_ANSWERS = {
    "accuracy": metrics.accuracy_score,
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "mcc": metrics.matthews_corrcoef,
    "kappa": metrics.cohen_kappa_score,
}
OF_FLAGS = {
    "precision": metrics.precision_score,
    "recall": metrics.recall_score,
    "f1": metrics.f1_score,
    "f_beta": partial(metrics.fbeta_score, beta=BETA),
}
AREAS = {"roc_auc": metrics.roc_auc_score, "average_precision": metrics.average_precision_score}
LOSSES = {"brier": metrics.brier_score_loss, "log_loss": metrics.log_loss}


def assert_agree(case, functions, truth, output, **options):
    for name, function in functions.items():
        key = "_".join([name, *options.values()])
        expected = function(truth, output, sample_weight=case.weights, **options)
        assert case.oracle.values[key] == pytest.approx(expected), key
        assert case.model["metrics"][key]["value"] == pytest.approx(expected), key


def test_two_classes(two):
    assert_agree(two, OF_ANSWERS | OF_FLAGS, two.labels, two.scores >= 0.5)
    assert_agree(two, AREAS | LOSSES, two.labels, two.scores)


def test_many_classes(many):
    answers = many.scores.argmax(axis=1)
    assert_agree(many, OF_ANSWERS, many.labels, answers)
    assert_agree(many, LOSSES, many.labels, many.scores)
    for average in ("macro", "micro", "weighted"):
        assert_agree(many, OF_FLAGS, many.labels, answers, average=average)
        assert_agree(many, AREAS, np.eye(3)[many.labels], many.scores, average=average)
