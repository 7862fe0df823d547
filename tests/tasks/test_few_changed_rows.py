"""Comparisons that rest on a few rows, and the word that sums up a comparison."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import NormalIndPower

from tests.helpers import ends, review
from tests.oracles.definitions import COSTS, of_cells
from tests.oracles.textbook import Z, rao, tango, wilson

MODELS = {name: {"prediction": name} for name in ("old", "m")}


def compared(positives, negatives, **settings):
    """Each class's rows that are flagged by both models, `old` only, `m` only, and neither."""
    lines = {"y": np.repeat([1, 0], 4), "old": [1, 1, 0, 0] * 2, "m": [1, 0, 1, 0] * 2}
    rows = {name: np.repeat(column, [*positives, *negatives]) for name, column in lines.items()}
    return review(rows, models=MODELS, **settings)["comparisons"]["m"]


def test_tangos_interval_and_mcnemars_test_are_as_published():
    """Fagerland, Lydersen and Laake (2014), Recommended tests and confidence intervals for paired
    binomial proportions: the 21 children of Bentur and others."""
    found = compared([1, 7, 1, 12], [1, 1, 1, 1])["recall"]
    assert ends(found) == pytest.approx((-0.517, -0.026), abs=5e-4)
    assert found["p_value"] == pytest.approx(0.070, abs=5e-4)


@pytest.mark.parametrize("level", [0.9, 0.95])
@pytest.mark.parametrize(("gained", "lost"), [(0, 0), (4, 0), (1, 6)])
def test_tangos_interval_with_empty_cells(gained, lost, level):
    found = compared([30, lost, gained, 10], [1, 1, 1, 1], intervals={"level": level})["recall"]
    assert ends(found) == pytest.approx(tango(gained, lost, 40 + gained + lost, level), abs=1e-6)


@pytest.mark.parametrize("name", ["balanced_accuracy", "precision", "npv", "f1", "mcc", "kappa"])
def test_raos_score_test_stands_where_it_is_the_more_cautious(name):
    """Nothing was lost, so the standard error knows no way for the difference to be lower."""
    counts = np.array([150, 0, 4, 46, 60, 3, 0, 337])
    found = compared(counts[:4], counts[4:])[name]

    def change(cells):
        before, after = (of_cells(*cells.reshape(2, 2, 2).sum(axis).ravel()) for axis in (2, 1))
        return after[name] - before[name]

    # The report takes the metric as linear in the counts, and the oracle does not.
    assert rao(counts, change, found["high"]) == pytest.approx(Z, rel=0.03)
    assert found["high"] > found["value"] + 1.05 * Z * found["se"]
    assert rao(counts, change, found["low"]) > 0.97 * Z
    deviate = min(rao(counts, change, 0), found["value"] / found["se"])
    assert stats.norm.isf(found["p_value"] / 2) == pytest.approx(deviate, rel=0.03)


def test_raos_p_value_allows_for_a_costly_error_that_was_not_seen():
    """Forty false alarms went, and ten new misses would have cancelled that."""
    counts = np.array([150, 0, 0, 50, 60, 40, 0, 4000])
    found = compared(counts[:4], counts[4:], costs=COSTS)["cost"]
    deviate = rao(counts, lambda cells: cells @ [0, 4, -4, 0, 0, -1, 1, 0] / 100, 0)
    assert deviate < 0.7 * abs(found["value"]) / found["se"]
    assert stats.norm.isf(found["p_value"] / 2) == pytest.approx(deviate, rel=0.02)


def test_the_paired_bootstrap_imagines_half_a_row_in_each_cell():
    """Seven rows changed, and there are four cells in which a row changes the cost."""
    costs = {"false_positive": 1, "false_negative": 1}
    found = compared([150, 0, 4, 46], [60, 3, 0, 337], costs=costs)["cost"]
    assert found["se"] == pytest.approx(np.sqrt(7 + 4 / 2), rel=0.05)


def test_with_no_spread_on_few_rows_the_models_own_intervals_set_the_width():
    scores = np.linspace(0.9, 0.1, 20)
    rows = {"y": [1] * 8 + [0] * 12, "old": scores, "m": scores**2}
    report = review(rows, models={name: {"score": name} for name in MODELS})
    margin = np.sqrt(2) * (1 - wilson(1, 8)[0])
    assert ends(report["comparisons"]["m"]["roc_auc"]) == pytest.approx((-margin, margin))


def challenged(fixed, broken=0):
    """Each challenger fixes so many of the baseline's 100 errors."""
    y, row = np.tile([1, 0], 200), np.arange(400)
    answers = {"old": np.where(row < 100, 1 - y, y)} | {
        f"m{n}": np.where((row >= count) & (row < 100 + broken), 1 - y, y)
        for n, count in enumerate(fixed)
    }
    return review({"y": y} | answers, models={name: {"prediction": name} for name in answers})


# The first set tells Holm from Bonferroni, and the second from no correction and from Hochberg.
@pytest.mark.parametrize("fixed", [(6, 8, 7), (6, 6, 9), (7, 7, 7, 7), (7, 2, 9, 6)])
def test_the_word_follows_holms_correction(fixed):
    p_values = [stats.binomtest(0, count).pvalue for count in fixed]
    rejected = multipletests(p_values, 0.05, "holm")[0]
    found = [each["accuracy"] for each in challenged(fixed)["comparisons"].values()]
    assert [each["p_value"] for each in found] == pytest.approx(p_values)
    assert [each["outcome"] for each in found] == [
        "better" if each else "inconclusive" for each in rejected
    ]


@pytest.mark.parametrize("challengers", [1, 3])
def test_the_rows_needed_give_80_percent_power(challengers):
    found = challenged([30] * challengers, broken=22)["comparisons"]["m0"]["accuracy"]
    effect = found["value"] / (found["se"] * np.sqrt(400))
    needed = NormalIndPower().solve_power(effect, alpha=0.05 / challengers, power=0.8, ratio=0)
    assert found["rows_needed"] == float(f"{needed:.2g}")


@pytest.mark.parametrize("fixed", [[5], [6], [7], [5, 0, 0], [6, 0, 0], [7, 0, 0], [12, 0, 0]])
def test_the_best_models_lead_is_corrected_for_its_having_been_picked(fixed):
    lead = challenged(fixed)["summary"]["lead"]
    assert lead["outcome"] == ("better" if lead["p_value"] < 0.05 / len(fixed) else "inconclusive")
