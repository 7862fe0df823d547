"""A multilabel cell with no label leaves out that class of the row, and no other."""

import numpy as np
import polars as pl
import pytest
from sklearn import metrics as oracle

from reportgen.sources import limits
from tests.helpers import values
from tests.tasks.test_multilabel import NAMES, review, simulated, table

TRUE, FIRST, SECOND = simulated()
MASKED = np.random.default_rng(1).random(TRUE.shape) < [0, 0.2, 0.3, 0]
BOTH = {name: {"scores": name + "_{class}"} for name in "pq"}


def with_blanks(masked=MASKED, **more):
    cells = np.where(masked, np.nan, TRUE).T
    blanked = (pl.Series(f"y_{n}", c, nan_to_null=True) for n, c in zip(NAMES, cells, strict=True))
    return table(**more).with_columns(each.cast(pl.Int8) for each in blanked)


@pytest.fixture(params=["in memory", "counting"])
def engine(request, monkeypatch):
    if request.param == "counting":
        monkeypatch.setattr(limits, "MAX_ROWS_IN_MEMORY", 1)


def expected(scores, weight):
    known, said, found = ~MASKED, scores >= 0.5, {}
    cell_weight = np.broadcast_to(weight[:, None], TRUE.shape)
    for name, outputs in (("f1", said), ("recall", said), ("roc_auc", scores)):
        score = getattr(oracle, f"{name}_score")
        each = [
            score(TRUE[k, at], outputs[k, at], sample_weight=weight[k])
            for at, k in enumerate(known.T)
        ]
        found[f"{name}_macro"] = np.mean(each)
        found[f"{name}_micro"] = score(
            TRUE[known], outputs[known], sample_weight=cell_weight[known]
        )
    wrong = (said != TRUE) & known
    found["subset_accuracy"] = np.average(~wrong.any(axis=1), weights=weight)
    found["hamming_loss"] = np.average(wrong.sum(axis=1) / known.sum(axis=1), weights=weight)
    return found


@pytest.mark.usefixtures("engine")
def test_metrics_and_differences_rest_on_the_known_cells():
    weight = np.random.default_rng(2).lognormal(0, 0.5, len(TRUE))
    rows = with_blanks(w=weight, unit=np.arange(len(TRUE)) // 4)
    report = review(rows, {"weight": "w", "cluster": "unit"}, models=BOTH)
    first, second = expected(FIRST, weight), expected(SECOND, weight)
    found, differences = values(report["models"]["p"]["metrics"]), report["comparisons"]["q"]
    for name, value in first.items():
        assert found[name] == pytest.approx(value), name
        assert differences[name]["value"] == pytest.approx(second[name] - value), name
    data = report["data"]
    assert data["rows"] == len(TRUE)
    assert data["unlabelled_cells"] == {"b": MASKED[:, 1].sum(), "c": MASKED[:, 2].sum()}
    known = ~MASKED[:, 2]
    assert data["shares"]["c"] == pytest.approx(np.average(TRUE[known, 2], weights=weight[known]))


@pytest.mark.usefixtures("engine")
def test_a_class_has_the_intervals_of_its_own_rows():
    masked = review(with_blanks())["models"]["p"]
    for name, rows in (("a", table()), ("c", table().filter(~MASKED[:, 2]))):
        plain = review(rows)["models"]["p"]
        assert masked["class_confusion"][name] == plain["class_confusion"][name]
        for metric in ("recall", "f1", "roc_auc"):
            own, other = (each["per_class"][name][metric] for each in (masked, plain))
            assert own == pytest.approx(other)


def test_what_a_model_says_in_such_a_cell_moves_no_interval_and_no_test():
    rows = with_blanks()
    changed = rows.with_columns(q_c=np.where(MASKED[:, 2], 1 - SECOND[:, 2], SECOND[:, 2]))
    one, other = (review(each, models=BOTH) for each in (rows, changed))
    assert one["models"]["q"]["metrics"] == other["models"]["q"]["metrics"]
    assert (one["comparisons"], one["changes"]) == (other["comparisons"], other["changes"])


def test_the_error_of_an_average_is_that_of_a_bootstrap_of_rows():
    draws = np.random.default_rng(0).multinomial(len(TRUE), [1 / len(TRUE)] * len(TRUE), 4000)
    said = (FIRST >= 0.5) & ~MASKED
    true = TRUE & ~MASKED
    f1 = (2 * draws @ (true & said) / (draws @ true + draws @ said)).mean(axis=1)
    found = review(with_blanks())["models"]["p"]["metrics"]["f1_macro"]
    assert found["se"] == pytest.approx(f1.std(), rel=0.08)


@pytest.mark.usefixtures("engine")
def test_blanking_a_class_s_misses_passes_no_gate_on_it_and_troubles_no_other():
    masked = TRUE & (FIRST < 0.5) & (NAMES == "b")
    gates = [
        {"metric": "recall", "class": "b", "min": 0.99, "min_cases": 1},
        {"metric": "recall", "class": "b", "min": 0.5},
        {"metric": "recall", "class": "a", "min": 0.5},
        {"metric": "roc_auc", "class": "b", "min": 0.6},
        {"metric": "roc_auc_macro", "min": 0.5},
        {
            "metric": "recall_macro",
            "min": oracle.recall_score(TRUE, FIRST >= 0.5, average="macro") + 0.01,
        },
    ]
    report = review(with_blanks(masked), gates=gates)
    outcomes = [gate["outcome"] for gate in report["gates"]]
    assert outcomes == ["not_shown", "met", "met", "met", "met", "not_shown"]
    true_recall = oracle.recall_score(TRUE[:, 1], FIRST[:, 1] >= 0.5)
    assert report["gates"][0]["worst"] == pytest.approx(true_recall)
    [finding] = [each for each in report["findings"] if each["code"] == "labels-not-random"]
    assert (finding["severity"], finding["facts"]["of_class"]) == ("error", "b")


@pytest.mark.usefixtures("engine")
def test_cells_that_are_missing_at_random_trouble_no_gate():
    value = expected(FIRST, np.ones(len(TRUE)))["f1_macro"]
    [gate] = review(with_blanks(), gates=[{"metric": "f1_macro", "min": value - 0.001}])["gates"]
    assert gate["outcome"] == "met"


@pytest.mark.usefixtures("engine")
def test_a_class_may_have_no_label_in_a_whole_slice_or_anywhere():
    site = np.arange(len(TRUE)) % 2
    masked = np.column_stack([site == 0, site == 1, site < 0, site >= 0])
    gates = [
        {"metric": "recall", "class": "a", "min": 0.1, "slice": "site"},
        {"metric": "f1_macro", "max_drop": 0.5},
    ]
    rows = with_blanks(masked, site=site)
    report = review(rows, slices=["site"], models=BOTH, gates=gates, threshold="youden")
    assert report["models"]["p"]["per_class"]["d"]["recall"]["value"] is None
    outcomes = {g["slice_value"]: g["outcome"] for g in report["gates"] if g["model"] == "q"}
    assert outcomes["0"] == "not_shown"
