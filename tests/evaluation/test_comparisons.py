import numpy as np
import pytest
from scipy import optimize, stats
from sklearn.metrics import recall_score, roc_auc_score
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import proportion_confint

from reportgen.metrics.registry import built_in_metrics
from tests.helpers import blurred, review, review_classes, simulated, simulated_classes
from tests.oracles.textbook import delong

TWO = {"old": {"score": "old"}, "new": {"score": "s"}}


def old_and_new(seed, noise=1.0, **options):
    rows = simulated(seed, **options)
    return rows | {"old": blurred(rows["s"], seed, noise)}


@pytest.mark.parametrize("seed", range(3))
def test_auc_is_compared_by_delongs_paired_test(seed):
    rows = {name: column.round(2) for name, column in old_and_new(seed).items()}
    found = review(rows, models=TWO)["comparisons"]["new"]["roc_auc"]
    (old, new), covariance = delong(rows["y"] == 1, rows["old"], rows["s"])
    se = np.sqrt(np.array([-1, 1]) @ covariance @ [-1, 1])
    expected = [new - old, *stats.norm.interval(0.95, new - old, se)]
    assert [found["value"], found["low"], found["high"]] == pytest.approx(expected, abs=1e-12)
    assert found["p_value"] == pytest.approx(2 * stats.norm.sf(abs(new - old) / se))


@pytest.mark.parametrize("metric", ["accuracy", "recall"])
def test_accuracy_and_recall_are_compared_by_mcnemars_exact_test(metric):
    rows = old_and_new(4)
    result = review(rows, models=TWO)
    counted = (rows["y"] == 1) | (metric == "accuracy")
    old, new = (((rows[name] >= 0.5) == rows["y"])[counted] for name in ("old", "s"))
    fixed, broken = np.sum(new & ~old), np.sum(old & ~new)
    expected = mcnemar([[0, fixed], [broken, 0]], exact=True).pvalue
    assert result["comparisons"]["new"][metric]["p_value"] == pytest.approx(expected)
    changes = result["changes"]["new"]
    if metric == "accuracy":
        assert (changes["fixed"], changes["broken"]) == (fixed, broken)
    else:
        assert (changes["fixed_by_class"]["1"], changes["broken_by_class"]["1"]) == (fixed, broken)


def test_identical_models_do_not_differ():
    rows = simulated(0)
    for name, each in review(rows | {"old": rows["s"]}, models=TWO)["comparisons"]["new"].items():
        outcome = "inconclusive" if built_in_metrics()[name].has_direction else None
        assert (each["value"], each["p_value"], each["outcome"]) == (0, 1, outcome), name


def test_the_word_follows_the_direction_of_the_metric():
    rows = old_and_new(0, noise=2, rows=3000)
    forwards = review(rows, models=TWO)["comparisons"]["new"]
    backwards = review(rows, models=TWO, baseline="new")["comparisons"]["old"]
    for name in ("roc_auc", "brier"):
        assert (forwards[name]["outcome"], backwards[name]["outcome"]) == ("better", "worse")
    assert forwards["brier"]["value"] < 0


def test_more_challengers_raise_the_bar_but_leave_the_p_value():
    # Seven rows fixed and none broken: p = 2 / 2**7.
    y = np.repeat([1, 0], 20)
    rows = {"y": y, "old": np.where(np.arange(40) < 7, 0, y), "new": y}
    models = {name: {"prediction": name} for name in ("old", "new")}
    copies = {f"copy{n}": {"prediction": "old"} for n in range(3)}
    alone, among = (
        review(rows, models=each)["comparisons"]["new"]["accuracy"]
        for each in (models, models | copies)
    )
    assert alone["p_value"] == among["p_value"] == pytest.approx(1 / 64)
    assert (alone["outcome"], among["outcome"]) == ("better", "inconclusive")


def test_an_inconclusive_result_says_how_many_rows_would_settle_it():
    found = review(old_and_new(1, noise=0.2), models=TWO)["comparisons"]["new"]["roc_auc"]
    assert found["outcome"] == "inconclusive"
    at_80_percent_power = 400 * ((1.96 + 0.84) * found["se"] / found["value"]) ** 2
    assert found["rows_needed"] == pytest.approx(at_80_percent_power, rel=0.06)


def test_a_model_without_scores_is_compared_on_its_predictions():
    rows = simulated(0)
    models = {"old": {"prediction": "p"}, "new": {"score": "s"}}
    found = review(rows | {"p": rows["s"] >= 0.8}, models=models)["comparisons"]["new"]
    assert found["roc_auc"]["value"] is None
    gained = np.mean((rows["s"] >= 0.5) & (rows["s"] < 0.8), where=rows["y"] == 1)
    assert found["recall"]["value"] == pytest.approx(gained)


def test_many_classes_match_a_paired_bootstrap_of_the_rows():
    rows, rng = simulated_classes(0, rows=600, strength=1.2), np.random.default_rng(0)
    truth = rows["y"][:, None] == list("abc")
    new = np.column_stack([rows[f"p_{name}"] for name in "abc"])
    old = new * rng.lognormal(size=new.shape)
    old /= old.sum(axis=1, keepdims=True)
    columns = rows | {f"old_{name}": old[:, n] for n, name in enumerate("abc")}
    models = {"old": {"scores": "old_{class}"}, "new": {"scores": "p_{class}"}}
    found = review_classes(columns, models=models)["comparisons"]["new"]

    def measured(truth, scores):
        recall = recall_score(truth.argmax(axis=1), scores.argmax(axis=1), average="macro")
        return np.array([roc_auc_score(truth, scores), recall])

    draws = [
        measured(truth[pick], new[pick]) - measured(truth[pick], old[pick])
        for pick in rng.integers(600, size=(150, 600))
    ]
    errors = [found["roc_auc_macro"]["se"], found["recall_macro"]["se"]]
    assert errors == pytest.approx(np.std(draws, axis=0), rel=0.2)


def broken_only(positives, broken):
    old = np.repeat([0.9, 0.1], positives)
    new = np.where(np.arange(2 * positives) < broken, 0.1, old)
    rows = {"y": np.repeat([1, 0], positives), "old": old, "new": new}
    return review(rows, models={name: {"score": name} for name in ("old", "new")})


@pytest.mark.parametrize("broken", [0, 1, 7])
def test_a_challenger_that_only_breaks_rows_gets_wilsons_bound_on_them(broken):

    found = broken_only(40, broken)["comparisons"]["new"]
    worst = proportion_confint(broken, 40, method="wilson")[1]
    assert found["recall"]["low"] == pytest.approx(-worst, abs=1e-9)


@pytest.mark.parametrize("weight", [1, 0.001])
def test_models_that_agree_on_every_row_may_still_differ_by_three_rows_in_f1(weight):
    """With TP 40, FN 10 and FP 40, three more misses take F1 from 80/130 to 74/127."""
    scores = np.repeat([0.9, 0.1, 0.9, 0.1], [40, 10, 40, 910])
    rows = {"y": np.repeat([1, 0], [50, 950]), "old": scores, "s": scores, "w": [weight] * 1000}
    found = review(rows, models=TWO, labels={"weight": "w"})["comparisons"]["new"]["f1"]
    assert (found["value"], found["p_value"]) == (0, 1)
    assert 70 / 125 - 80 / 130 < found["low"] < 74 / 127 - 80 / 130


def test_a_paired_interval_for_a_rate_is_tango_s():
    """Against the score test, with the constrained likelihood maximised by search."""

    cells = gained, lost, _ = 9, 3, 38
    old, new = np.repeat([0.1, 0.9, 0.9], cells), np.repeat([0.9, 0.1, 0.9], cells)
    rows = {"y": [1] * 50 + [0], "old": [*old, 0.1], "new": [*new, 0.1]}
    found = review(rows, models={name: {"score": name} for name in ("old", "new")})
    for end in (found["comparisons"]["new"]["recall"][key] for key in ("low", "high")):
        share = optimize.minimize_scalar(
            lambda q, d=end: -np.log([q + d, q, 1 - 2 * q - d]) @ cells,
            bounds=(max(0, -end), (1 - end) / 2),
            options={"xatol": 1e-10},
        ).x
        z = (gained - lost - 50 * end) / np.sqrt(50 * (2 * share + end * (1 - end)))
        assert abs(z) == pytest.approx(stats.norm.ppf(0.975), abs=1e-5)


def test_two_models_that_rank_five_rows_alike_are_not_proved_alike():
    rows = {
        "y": [1, 0, 1, 0, 0],
        "old": [0.9, 0.8, 0.7, 0.2, 0.1],
        "new": [0.8, 0.7, 0.6, 0.3, 0.2],
    }
    found = review(rows, models={name: {"score": name} for name in ("old", "new")})
    auc = found["comparisons"]["new"]["roc_auc"]
    assert (auc["value"], auc["p_value"]) == (0, 1)
    assert auc["low"] < -0.3
