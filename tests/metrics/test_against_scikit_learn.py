"""Every metric against scikit-learn, on seeded tables with ties and weights."""

import numpy as np
import pytest
from scipy import integrate, stats
from sklearn import metrics as oracle

from reportgen.metrics.registry import built_in_metrics
from reportgen.tasks.registry import TASKS
from tests.helpers import review, review_classes, simulated, simulated_classes, values

CLOSE = {"abs": 1e-12, "rel": 1e-12}
FITTED = ("calibration_slope", "calibration_intercept")  # see test_recalibration.py


def weights_for(seed, rows):
    return np.random.default_rng(seed).lognormal(size=rows) if seed % 2 else np.ones(rows)


def top_precision(y, s, w):
    """Row by row: the share of each row that lies among the top P."""
    positives = w @ y
    inside = [np.clip((positives - w[s > own].sum()) / w[s == own].sum(), 0, 1) for own in s]
    return (w * y) @ inside / positives


def calibration_error(y, s, w):
    """Row by row: a row's bin is set by the weight that is scored above it."""
    place = np.array([int(10 * w[s > own].sum() / w.sum() + 1e-9) for own in s])
    return sum(abs(w[place == n] @ (y - s)[place == n]) for n in range(10)) / w.sum()


@pytest.mark.parametrize("seed", range(24))
def test_two_classes(seed, monkeypatch):
    for module in ("ranking", "forecast"):  # so that ties cross the ends of blocks
        monkeypatch.setattr(f"reportgen.metrics.{module}.BLOCK", 7)
    rows = simulated(seed, rows=40 + 15 * seed, rate=(0.5, 0.3, 0.15)[seed % 3])
    y, s = rows["y"], rows["s"].round((1, 2, 16, 1)[seed // 2 % 4])
    w = weights_for(seed, len(y))
    found = review(
        {"y": y, "s": s, "w": w},
        labels={"weight": "w"} if seed % 2 else {},
        threshold=0.3,
        beta=2,
        costs={"false_positive": 3, "false_negative": 7},
    )["models"]["m"]

    flagged, weighted = (s >= 0.3).astype(int), {"sample_weight": w}
    matrix = oracle.confusion_matrix(y, flagged, labels=[1, 0], **weighted)
    fpr, tpr, _ = oracle.roc_curve(y, s, **weighted)
    expected = {
        "accuracy": oracle.accuracy_score(y, flagged, **weighted),
        "balanced_accuracy": oracle.balanced_accuracy_score(y, flagged, **weighted),
        "precision": oracle.precision_score(y, flagged, **weighted),
        "recall": oracle.recall_score(y, flagged, **weighted),
        "specificity": oracle.recall_score(y, flagged, pos_label=0, **weighted),
        "fpr": 1 - oracle.recall_score(y, flagged, pos_label=0, **weighted),
        "fnr": 1 - oracle.recall_score(y, flagged, **weighted),
        "selection_rate": np.average(flagged, weights=w),
        "gini": 2 * oracle.roc_auc_score(y, s, **weighted) - 1,
        "npv": oracle.precision_score(y, flagged, pos_label=0, **weighted),
        "f1": oracle.f1_score(y, flagged, **weighted),
        "f_beta": oracle.fbeta_score(y, flagged, beta=2, **weighted),
        "mcc": oracle.matthews_corrcoef(y, flagged, **weighted),
        "kappa": oracle.cohen_kappa_score(y, flagged, **weighted),
        "invalid_rate": np.mean(~np.isin(flagged, [0, 1])),
        "roc_auc": oracle.roc_auc_score(y, s, **weighted),
        "average_precision": oracle.average_precision_score(y, s, **weighted),
        "break_even": top_precision(y, s, w),
        "ks": np.abs(tpr - fpr).max(),
        "brier": oracle.brier_score_loss(y, s, **weighted),
        "log_loss": oracle.log_loss(y, s, **weighted),
        "ece": calibration_error(y, s, w),
        "observed_expected": (w @ y) / (w @ s),
        "cost": 3 * matrix[1, 0] + 7 * matrix[0, 1],
    }
    assert {*expected, *FITTED} == set(TASKS["binary"].metric_names(built_in_metrics()))
    computed = {name: each for name, each in values(found["metrics"]).items() if name not in FITTED}
    assert computed == pytest.approx(expected, **CLOSE)
    assert np.array(found["confusion"]["matrix"]) == pytest.approx(matrix, **CLOSE)
    assert found["per_class"]["0"]["average_precision"]["value"] == pytest.approx(
        oracle.average_precision_score(1 - y, -s, **weighted), **CLOSE
    )


@pytest.mark.parametrize("seed", range(10))
def test_many_classes(seed):
    rows = simulated_classes(seed, rows=150, shares=(0.4, 0.3, 0.2, 0.1), strength=1.2)
    names, y, w = np.array(list("abcd")), rows["y"], weights_for(seed, 150)
    scores = np.column_stack([rows[f"p_{name}"] for name in names])
    if seed % 4 > 1:  # ties, within a class and between classes
        votes = np.ceil(scores * 5)
        scores = votes / votes.sum(axis=1, keepdims=True)
    columns = {"y": y, "w": w} | {f"p_{name}": scores[:, n] for n, name in enumerate(names)}
    found = review_classes(columns, labels={"weight": "w"}, beta=0.5)["models"]["m"]

    said, truth, weighted = names[scores.argmax(axis=1)], y[:, None] == names, {"sample_weight": w}

    def averaged(average):
        options = {"average": average, **weighted}
        decided = {"zero_division": 0, **options}
        return {
            "precision": oracle.precision_score(y, said, **decided),
            "recall": oracle.recall_score(y, said, **decided),
            "f1": oracle.f1_score(y, said, **decided),
            "f_beta": oracle.fbeta_score(y, said, beta=0.5, **decided),
            "roc_auc": oracle.roc_auc_score(truth, scores, **options),
            "average_precision": oracle.average_precision_score(truth, scores, **options),
        }

    expected = {
        "accuracy": oracle.accuracy_score(y, said, **weighted),
        "balanced_accuracy": oracle.balanced_accuracy_score(y, said, **weighted),
        "mcc": oracle.matthews_corrcoef(y, said, **weighted),
        "kappa": oracle.cohen_kappa_score(y, said, **weighted),
        "invalid_rate": np.mean(~np.isin(said, names)),
        "log_loss": oracle.log_loss(y, scores, **weighted),
        "brier": oracle.brier_score_loss(y, scores, **weighted),
    }
    for average in ("macro", "micro", "weighted"):
        expected |= {f"{name}_{average}": value for name, value in averaged(average).items()}
    assert set(expected) == set(TASKS["multiclass"].metric_names(built_in_metrics()))
    assert values(found["metrics"]) == pytest.approx(expected, **CLOSE)
    for metric, each_class in averaged(None).items():
        own = [found["per_class"][name][metric]["value"] or 0 for name in names]
        assert own == pytest.approx(each_class, **CLOSE)


@pytest.mark.parametrize("seed", range(6))
def test_auc_by_area_by_pairs_and_by_rank_sum(seed):
    rows = simulated(seed, rows=120)
    y, s = rows["y"], rows["s"].round(1 + seed % 2)
    found = review({"y": y, "s": s})["models"]["m"]["metrics"]["roc_auc"]["value"]

    high, low = s[y == 1], s[y == 0]
    cuts = np.append(np.inf, np.unique(s)[::-1])[:, None]
    by_area = integrate.trapezoid((high >= cuts).mean(axis=1), (low >= cuts).mean(axis=1))
    by_pairs = np.mean((high[:, None] > low) + (high[:, None] == low) / 2)
    rank_sum = stats.rankdata(s)[y == 1].sum()
    by_ranks = (rank_sum - len(high) * (len(high) + 1) / 2) / (len(high) * len(low))
    assert [by_area, by_pairs, by_ranks] == pytest.approx([found] * 3, **CLOSE)


def test_restated_at_another_prevalence():
    rows = simulated(1)
    y, s = rows["y"], rows["s"]
    found = review(rows, expected_prevalence=0.02)["models"]["m"]["at_expected_prevalence"]
    weighted = {"sample_weight": np.where(y, 0.02 / y.mean(), 0.98 / (1 - y.mean()))}
    expected = {
        "precision": oracle.precision_score(y, s >= 0.5, **weighted),
        "average_precision": oracle.average_precision_score(y, s, **weighted),
    }
    assert {name: found[name]["value"] for name in expected} == pytest.approx(expected, **CLOSE)
