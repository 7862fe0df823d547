"""A shortfall is reported, with its p-value, only when it is significant."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from tests.helpers import blurred, ends, review, review_classes, simulated
from tests.oracles.textbook import delong, g_test, kish, wilson

PREDICTION = {"m": {"prediction": "said"}}


def in_regions(matrices):
    """Lines with a count `n`, from each region's TP, FN, FP and TN."""
    regions = len(matrices)
    return {
        "region": np.repeat([f"r{n}" for n in range(regions)], 4),
        "y": [1, 1, 0, 0] * regions,
        "said": [1, 0, 1, 0] * regions,
        "n": np.ravel(matrices),
    }


def first_region(report):
    return report["models"]["m"]["slices"]["region"]["r0"]


def shortfalls(report):
    return {each["metric"]: each for each in first_region(report)["shortfalls"]}


def deviate(p_value):
    return stats.norm.isf(p_value)


def test_recall_and_fpr_are_tested_against_the_other_rows():
    rows = in_regions([[30, 30, 40, 100], [80, 20, 10, 190], [150, 30, 15, 105]])
    report = review(rows, labels={"count": "n"}, models=PREDICTION, slices=["region"])
    found = {name: each["p_value"] for name, each in shortfalls(report).items()}
    expected = {"recall": g_test(0.5, 60, 230 / 280, 280), "fpr": g_test(2 / 7, 140, 25 / 320, 320)}
    assert found == pytest.approx(expected, rel=1e-6, abs=0)
    assert ends(first_region(report)["metrics"]["recall"]) == pytest.approx(wilson(0.5, 60))


def test_weighted_rows_are_tested_at_their_effective_size():
    lines = in_regions([[50, 50, 10, 90], [170, 30, 10, 90]])
    rows = {name: np.repeat(column, lines["n"]) for name, column in lines.items()}
    w = rows["w"] = np.random.default_rng(0).lognormal(0, 0.6, 500)
    report = review(rows, labels={"weight": "w"}, models=PREDICTION, slices=["region"])
    inside, outside = (
        (np.average(rows["said"][side], weights=w[side]), kish(w[side]))
        for side in ((rows["y"] == 1) & (rows["region"] == name) for name in ("r0", "r1"))
    )
    found = shortfalls(report)["recall"]["p_value"]
    assert deviate(found) == pytest.approx(deviate(g_test(*inside, *outside)))


@pytest.mark.parametrize(
    ("regions", "columns", "models"), [(2, 1, 1), (6, 1, 1), (3, 2, 1), (3, 1, 2)]
)
def test_bonferronis_correction_spans_the_whole_report(regions, columns, models):
    """The finding appears with the very miss that makes the corrected test significant."""
    tests = 2 * regions * columns * models  # recall and FPR

    def is_significant(missed):
        p_value = g_test(1 - missed / 300, 300, 0.7, 300 * (regions - 1))
        return multipletests([p_value] + [1] * (tests - 1), 0.025, "bonferroni")[0][0]

    fewest = next(filter(is_significant, range(106, 200)))
    assert fewest > 106  # the gap is large enough to matter on both sides of the limit
    for missed in (fewest - 1, fewest):
        rows = in_regions([[300 - missed, missed, 30, 270]] + [[210, 90, 30, 270]] * (regions - 1))
        report = review(
            rows | {"branch": rows["region"]},
            labels={"count": "n"},
            models=dict.fromkeys(["m", "twin"][:models], PREDICTION["m"]),
            slices=["region", "branch"][:columns],
        )
        codes = [finding["code"] for finding in report["findings"]]
        assert first_region(report)["underperforms"] == (missed == fewest)
        assert ("slice-underperforms" in codes) == (missed == fewest)


def test_auc_is_tested_against_the_mean_of_the_other_slices_by_delongs_errors():
    parts = [simulated(seed, rows, auc=0.9) for seed, rows in enumerate((300, 200, 400))]
    parts[0]["s"] = blurred(parts[0]["s"], 0, noise=3)
    rows = {name: np.concatenate([part[name] for part in parts]) for name in ("y", "s")}
    rows["region"] = np.repeat(["r0", "r1", "r2"], (300, 200, 400))
    found = shortfalls(review(rows, slices=["region"]))["roc_auc"]
    aucs, variances = zip(*(delong(part["y"] == 1, part["s"]) for part in parts), strict=True)
    positives = np.array([part["y"].sum() for part in parts[1:]])
    contrast = np.append(-1, positives / positives.sum())
    z = contrast @ np.ravel(aucs) / np.sqrt(contrast**2 @ variances)
    assert deviate(found["p_value"]) == pytest.approx(z)


def test_accuracy_among_many_classes_is_tested_on_the_same_mix():
    """Elsewhere 200 rows of each class have recalls of 0.9, 0.8 and 0.7. Here the mix is 6:3:1."""
    rows = {
        "region": np.repeat(["r0", "r1"], 6),
        "y": list("aabbcc") * 2,
        "said": list("abbcca") * 2,
        "n": [80, 40, 35, 25, 10, 10, 180, 20, 160, 40, 140, 60],
    }
    report = review_classes(rows, labels={"count": "n"}, models=PREDICTION, slices=["region"])
    found = shortfalls(report)["accuracy"]
    assert (found["value"], found["others"]) == pytest.approx((0.625, 0.85))
    expected = g_test(0.625, 200, 0.85, kish(np.repeat([6, 3, 1], 200)))
    assert deviate(found["p_value"]) == pytest.approx(deviate(expected))


def test_a_few_positives_that_agree_by_chance_do_not_shrink_the_error_of_auc():
    """Twelve positives tie in the middle of the negatives, so DeLong sees no spread in them."""
    rest = simulated(0, 400, auc=0.9)
    rows = {
        "y": np.concatenate([[1] * 12, [0] * 400, rest["y"]]),
        "s": np.concatenate([[0.5] * 12, np.linspace(0.01, 0.99, 400), rest["s"]]),
        "region": np.repeat(["r0", "r1"], (412, 400)),
    }
    [others], variance = delong(rest["y"] == 1, rest["s"])
    z = (others - 0.5) / np.sqrt(others * (1 - others) / (3 * 12) + variance)
    found = shortfalls(review(rows, slices=["region"]))["roc_auc"]
    assert deviate(found["p_value"]) == pytest.approx(z)
