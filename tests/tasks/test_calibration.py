"""Ten scores of 100 rows each, so that the bins are known without computing them."""

import numpy as np
import pytest
from scipy import stats

from tests.helpers import ends, metrics_of, review, review_classes
from tests.oracles.textbook import Z, wilson

SCORES = np.linspace(0.41, 0.86, 10).round(2)
SIGNS = np.tile([1, -1], 5)
ROWS = 100


def positives_at(gaps):
    return np.round(ROWS * SCORES + SIGNS * gaps).astype(int)


def rows_with(positives):
    return {
        "y": (np.arange(ROWS) < positives[:, None]).ravel().astype(int),
        "s": np.repeat(SCORES, ROWS),
    }


def g_test(positives, size=1.0):
    """By likelihood ratio. Nothing was fitted to these rows, so no degree of freedom is lost."""
    seen, due = (size * np.append(each, ROWS - each) for each in (positives, ROWS * SCORES))
    return stats.power_divergence(seen, due, ddof=9, lambda_="log-likelihood").pvalue


def assert_calibration(report, positives, size=1.0):
    found = report["models"]["m"]["calibration"]
    assert found["p_value"] == pytest.approx(g_test(positives, size), rel=1e-6)
    for each, count in zip(found["bins"], positives, strict=True):
        assert ends(each["observed"]) == pytest.approx(wilson(count / ROWS, size * ROWS))


@pytest.mark.parametrize("gap", [3, 5, 7])
def test_two_classes(gap):
    assert_calibration(review(rows_with(positives_at(gap))), positives_at(gap))


def test_weighted_rows_count_by_their_effective_size():
    """Each row twice, with the weights 1 and 3, is worth 4² / (1 + 9) rows."""
    rows = {name: np.repeat(column, 2) for name, column in rows_with(positives_at(5)).items()}
    report = review(rows | {"w": [1, 3] * 10 * ROWS}, labels={"weight": "w"})
    assert_calibration(report, positives_at(5), size=1.6)


def test_many_classes_are_judged_by_the_highest_probability():
    rows = rows_with(positives_at(6))
    labels = np.where(rows["y"], "a", ["b", "c"] * 5 * ROWS)
    scores = {"p_a": rows["s"], "p_b": (1 - rows["s"]) / 2, "p_c": (1 - rows["s"]) / 2}
    assert_calibration(review_classes({"y": labels} | scores), positives_at(6))


@pytest.mark.parametrize("models", [1, 3])
def test_the_finding_needs_two_percent_for_the_whole_report(models):
    growing = [positives_at(6 + (np.arange(10) + step) // 10) for step in range(30)]
    p_values = np.array([g_test(each) for each in growing]) * models
    first_in, last_out = np.argmax(p_values < 0.019), np.argmin(p_values > 0.021) - 1
    for step in (last_out, first_in):
        report = review(
            rows_with(growing[step]), models={f"m{n}": {"score": "s"} for n in range(models)}
        )
        codes = [finding["code"] for finding in report["findings"]]
        assert ("miscalibrated" in codes) == (step == first_in)


def signed_errors(y, scores):
    """Their mean is the ECE, where each distinct score is a bin."""
    errors = y - scores
    return errors * [np.sign(errors[scores == score].sum()) for score in scores]


def test_the_interval_of_ece_allows_for_noise_at_its_low_end():
    positives = positives_at(12)
    rows, observed = rows_with(positives), positives / ROWS
    found = metrics_of(review(rows))["ece"]
    noise = np.sqrt(np.maximum(observed * (1 - observed), SCORES * (1 - SCORES)) / ROWS)
    se = np.linalg.norm(noise) / 10
    assert ends(found) == pytest.approx(
        (0.12 - stats.halfnorm.mean() * noise.mean() - Z * se, 0.12 + Z * se), abs=2e-4
    )
    redrawn = np.random.default_rng(0).binomial(ROWS, observed, (4000, 10)) / ROWS
    assert 1 < found["se"] / np.abs(redrawn - SCORES).mean(axis=1).std() < 1.15


def test_ece_is_compared_row_by_row():
    rows = rows_with(positives_at(12))
    rows["old"] = np.random.default_rng(0).permutation(rows["s"])
    models = {"old": {"score": "old"}, "m": {"score": "s"}}
    found = review(rows, models=models)["comparisons"]["m"]["ece"]
    changes = signed_errors(rows["y"], rows["s"]) - signed_errors(rows["y"], rows["old"])
    assert found["value"] == pytest.approx(changes.mean())
    assert found["se"] == pytest.approx(stats.sem(changes), rel=0.005)
