"""Simulated rows with two models, `old` and `m`: their report, and the oracles' view of them."""

from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import special

from tests.helpers import blurred, review, review_classes, simulated, simulated_classes
from tests.oracles.definitions import BETA, COSTS, of_many_classes, of_two_classes
from tests.oracles.resampling import Resampled

ROWS = 800


@pytest.fixture(scope="session", params=["plain", "weighted"])
def weights(request):
    spread = 0.6 if request.param == "weighted" else 0
    return np.random.default_rng(7).lognormal(0, spread, ROWS)


def case(report, measure, labels, old_scores, scores, weights):
    old, new = (Resampled(partial(measure, labels, each), weights) for each in (old_scores, scores))
    return SimpleNamespace(
        report=report,
        model=report["models"]["m"],
        comparison=report["comparisons"]["m"],
        labels=labels,
        old_scores=old_scores,
        scores=scores,
        weights=weights,
        is_weighted=np.ptp(weights) > 0,
        oracle=new,
        change=new - old,
    )


def weighting(weights):
    return {"weight": "w"} if np.ptp(weights) else {}


@pytest.fixture(scope="session")
def two(weights):
    rows = simulated(1, ROWS, auc=0.8)
    # Rounded, so that there are ties.
    old, new = (s.round(3).clip(0.001, 0.999) for s in (blurred(rows["s"], 1, 0.8), rows["s"]))
    report = review(
        {"y": rows["y"], "old": old, "s": new, "w": weights},
        labels=weighting(weights),
        models={"old": {"score": "old"}, "m": {"score": "s"}},
        beta=BETA,
        costs=COSTS,
        threshold=0.5,
        expected_prevalence=0.1,
        gates=[{"metric": "precision", "class": "0", "max_drop": 0.1, "model": "m"}],
    )
    return case(report, of_two_classes, rows["y"], old, new, weights)


@pytest.fixture(scope="session")
def many(weights):
    rows = simulated_classes(2, ROWS, strength=1.2)
    new = np.transpose([rows[f"p_{name}"] for name in "abc"])
    old = special.softmax(np.log(new) + np.random.default_rng(3).normal(0, 0.6, new.shape), axis=1)
    report = review_classes(
        rows | {"w": weights} | {f"old_{name}": old[:, n] for n, name in enumerate("abc")},
        labels=weighting(weights),
        models={"old": {"scores": "old_{class}"}, "m": {"scores": "p_{class}"}},
        beta=BETA,
        gates=[
            {"metric": name, "class": "c", "max_drop": 0.1, "model": "m"}
            for name in ("roc_auc", "average_precision", "recall", "f1")
        ],
    )
    labels = np.searchsorted(list("abc"), rows["y"])
    return case(report, of_many_classes, labels, old, new, weights)
