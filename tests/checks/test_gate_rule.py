"""The floor of evidence, real slices, distinct rows and amber gates. Counts are worked by hand."""

import numpy as np
import polars as pl
import pytest

import reportgen
from tests.helpers import config_for, from_counts, refusal, review, review_classes

RECALL = {"metric": "recall", "min": 0.8}
PAIR = {"old": {"score": "old"}, "m": {"score": "s"}}


def outcomes(rows, *gates, **settings):
    found = review(rows, gates=list(gates), **settings)["gates"]
    return [(each["outcome"], each["reason"]) for each in found]


MET, NOT_MET, TOO_FEW = ("met", None), ("not_met", None), ("not_shown", "too-few-rows")


def stacked(**parts):
    """The parts one after another, with their names in the column `g`."""
    rows = {key: np.concatenate([part[key] for part in parts.values()]) for key in "ys"}
    return rows | {"g": np.repeat(list(parts), [len(part["y"]) for part in parts.values()])}


def texts(tmp_path, rows, **settings):
    reportgen.evaluate(config_for(rows, **settings)).write(tmp_path, ["html", "md", "junit"])
    return [(tmp_path / f"report.{end}").read_text("utf-8") for end in ("html", "md", "xml")]


@pytest.mark.parametrize(
    ("counts", "gate", "expected"),
    [
        ((9, 0, 0, 50), RECALL, TOO_FEW),
        ((10, 0, 0, 2), RECALL, MET),
        ((1, 8, 0, 50), RECALL, TOO_FEW),
        ((1, 9, 0, 50), RECALL, NOT_MET),
        ((99, 0, 0, 50), RECALL | {"min": 0.99}, TOO_FEW),
        ((99, 1, 0, 50), RECALL | {"min": 0.99}, MET),
        ((10, 0, 0, 50), RECALL | {"min": 1}, MET),
        ((5, 0, 0, 50), RECALL | {"min": 0.99, "min_cases": 5}, MET),
        ((49, 0, 0, 50), RECALL | {"min_cases": 50}, TOO_FEW),
        ((50, 0, 0, 9), RECALL | {"class": 0}, TOO_FEW),
        ((2, 0, 0, 19), {"metric": "fpr", "max": 0.05}, TOO_FEW),
        ((2, 0, 0, 20), {"metric": "fpr", "max": 0.05}, MET),
        ((50, 0, 0, 9), {"metric": "precision", "min": 0.5}, TOO_FEW),
        ((19, 31, 0, 50), {"metric": "precision", "min": 0.95}, TOO_FEW),
        ((20, 30, 0, 50), {"metric": "precision", "min": 0.95}, MET),
        ((10, 0, 0, 9), {"metric": "roc_auc", "min": 0.9}, TOO_FEW),
        ((10, 0, 0, 10), {"metric": "f1", "min": 0.99}, MET),
    ],
)
def test_the_floor_of_evidence(counts, gate, expected):
    assert outcomes(from_counts(*counts), gate) == [expected]


def test_clusters_and_effective_rows_are_what_counts():
    rows = from_counts(40, 0, 0, 40)
    rows |= {"nine": np.arange(80) % 9, "ten": np.arange(80) % 10, "w": [100] + [1] * 79}
    assert outcomes(rows, RECALL, labels={"cluster": "nine"}) == [TOO_FEW]
    assert outcomes(rows, RECALL, labels={"cluster": "ten"}) == [MET]
    [gate] = review(rows, gates=[RECALL], labels={"weight": "w"})["gates"]
    cases = gate["cases"][0]
    assert (gate["outcome"], cases["unit"]) == ("not_shown", "effective_rows")
    assert cases["worth"] == pytest.approx(139**2 / 10_039)


@pytest.mark.parametrize("task", ["multiclass", "multilabel"])
def test_an_average_needs_ten_rows_in_all_and_a_class_ten_of_its_own(task):
    def found(labels):
        gates = [{"metric": "f1", "min": 0.9}, RECALL | {"class": "a"}, RECALL | {"class": "c"}]
        rows, models = {"y": labels, "p": labels}, {"m": {"prediction": "p"}}
        result = review_classes(rows, task=task, models=models, gates=gates)
        return [each["outcome"] for each in result["gates"]]

    assert found(list("aaabbbccc")) == ["not_shown"] * 3
    assert found(list("aaaaaaaaaabc")) == ["met", "met", "not_shown"]


def test_multilabel_rows_with_no_class_are_no_evidence_of_recall():
    labels = ["a", "b", "a|b"] + [""] * 200
    rows = {"y": labels, "p": labels, "text": range(203)}
    settings = {"task": "multilabel", "models": {"m": {"prediction": "p"}}, "positive_label": None}
    assert outcomes(rows, RECALL, labels={"split": "|"}, **settings) == [TOO_FEW]


def test_samples_and_psi_have_the_floor_too():
    rows = stacked(train=from_counts(2, 2, 2, 2), test=from_counts(20, 20, 20, 20))
    samples = {"column": "g", "judge": "test", "reference": "train"}
    gates = [{"metric": "recall", "min": 0.5, "sample": name} for name in ("train", "test")]
    found = outcomes(rows, *gates, {"metric": "psi", "max": 5}, samples=samples)
    assert found == [TOO_FEW, MET, TOO_FEW]


def test_a_gap_needs_cases_in_the_group_and_in_the_reference():
    rows = stacked(a=from_counts(5, 0, 0, 95), b=from_counts(50, 0, 0, 50))
    gate = {"metric": "recall_gap", "min": -0.1, "slice": "g"}
    for reference in "ab":
        fairness = {"groups": ["g"], "favourable": 1, "reference": {"g": reference}}
        assert outcomes(rows, gate, fairness=fairness) == [TOO_FEW]


@pytest.mark.parametrize(
    ("language", "words"),
    [("en", ["Not shown", "needs 100 rows of the class “1”, and has 30"]), ("zh", ["证据不足"])],
)
def test_every_format_says_what_the_gate_needs(tmp_path, language, words):
    gates = [RECALL | {"min": 0.99}]
    for text in texts(tmp_path, from_counts(30, 0, 5, 95), gates=gates, language=language):
        assert all(each in text for each in words)
        assert "Fail" not in text


def test_a_fall_is_shown_as_rows(tmp_path):
    rows = from_counts(1, 13, 0, 50) | {"old": from_counts(2, 12, 0, 50)["s"]}
    gates = [{"metric": "recall", "max_drop": 0.05}]
    for text in texts(tmp_path, rows, models=PAIR, gates=gates):
        assert "from 2 of 14 to 1 of 14" in text


def test_the_rows_that_an_interval_asks_for_do_settle_it():
    gate = RECALL | {"bound": "interval"}
    [found] = review(from_counts(34, 6, 0, 40), gates=[gate])["gates"]
    assert (found["outcome"], found["reason"]) == TOO_FEW
    times = found["cases"][0]["would_settle"] // 40
    assert outcomes(from_counts(34 * times, 6 * times, 0, 40), gate) == [MET]
    assert outcomes(from_counts(34 * times // 5, 6 * times // 5, 0, 40), gate) == [TOO_FEW]


GOOD, BAD = from_counts(45, 5, 5, 45), from_counts(2, 8, 0, 10)
BY_SLICE = RECALL | {"slice": "g"}


@pytest.mark.parametrize(
    "parts",
    [
        {"NA": GOOD},
        {"north": GOOD},
        {"north": GOOD, "": GOOD},
        {"north": GOOD, "south": GOOD, "N/A": from_counts(450, 50, 0, 9)},
    ],
)
def test_a_column_that_does_not_divide_the_rows_shows_nothing(parts):
    assert set(outcomes(stacked(**parts), BY_SLICE)) == {("not_shown", "one-slice")}


@pytest.mark.parametrize(("other", "reason"), [("EU", None), ("north", "one-slice")])
def test_na_is_a_place_only_beside_regions(other, reason):
    rows = stacked(**{"NA": GOOD, other: GOOD, "west": GOOD})
    assert {each for _, each in outcomes(rows, BY_SLICE)} == {None, reason}


@pytest.mark.parametrize(("misses", "expected"), [(6, MET), (7, ("not_shown", "one-slice"))])
def test_a_slice_must_hold_with_the_mistakes_that_have_no_slice(misses, expected):
    """With 6 more misses, recall is 45 of 56, or 0.804. The 9 hits do not make up for them."""
    rows = stacked(**{"north": GOOD, "south": GOOD, "": from_counts(9, misses, 0, 0)})
    assert outcomes(rows, BY_SLICE | {"min_rows": 30}) == [expected] * 2


def test_rows_with_no_slice_that_are_clearly_the_worst_could_hide_one():
    perfect = from_counts(200, 0, 0, 50)
    rows = stacked(**{"north": perfect, "south": perfect, "": from_counts(85, 15, 0, 0)})
    assert sorted(outcomes(rows, BY_SLICE)) == [MET, MET, ("not_shown", "one-slice")]


def test_calibration_is_gated_at_the_expected_prevalence():
    """The classes get a tenth and nine tenths of the weight, in each slice too."""
    rows = stacked(north=from_counts(30, 0, 0, 10), south=from_counts(20, 0, 0, 40))
    rows["old"] = np.full(100, 0.5)
    ratio = {"metric": "observed_expected", "min": 0.9, "model": "m"}
    gates = [ratio, ratio | {"slice": "g"}, {"metric": "brier", "max_drop": 0}]
    rows["s"] = np.where(rows["y"], 0.8, 0.1)
    found = review(rows, models=PAIR, gates=gates, expected_prevalence=0.1)["gates"]
    north, south = 6 / (6 * 0.8 + 18 * 0.1), 4 / (4 * 0.8 + 72 * 0.1)
    whole, drop = 0.1 / (0.08 + 0.09), 0.1 * 0.04 + 0.9 * 0.01 - 0.25
    assert sorted(each["value"] for each in found) == pytest.approx([drop, south, whole, north])
    assert (found[0]["outcome"], found[0]["prevalence"]) == ("not_met", 0.1)


def test_small_slices_are_tested_together():
    rows = stacked(north=GOOD, south=GOOD, a=BAD, b=BAD)
    rows["old"] = np.where(rows["y"], 0.9, 0.1)
    gate = BY_SLICE | {"min_rows": 30, "max_drop": 0.2, "model": "m"}
    floor, drop = review(rows, models=PAIR, gates=[gate])["gates"][-2:]
    assert (sorted(floor["pooled_slices"]), floor["outcome"]) == (["a", "b"], "not_met")
    assert (floor["value"], drop["value"]) == pytest.approx((0.2, -0.8))
    assert outcomes(rows, BY_SLICE | {"min_rows": 41}) == [MET, MET]


def test_small_groups_are_tested_together():
    rows = stacked(north=GOOD, south=GOOD, a=BAD, b=BAD)
    gate = {"metric": "selection_ratio", "min": 0.8, "slice": "g", "min_rows": 30}
    other, small = review(rows, gates=[gate], fairness={"groups": ["g"], "favourable": 1})["gates"]
    assert (other["outcome"], small["outcome"]) == ("met", "not_met")
    assert small["value"] == pytest.approx(0.1 / 0.5)


@pytest.mark.parametrize(("stray", "lost"), [("west", ["west × "]), ("north", [])])
def test_a_slice_that_the_labels_lack_is_seen_in_a_crossing(stray, lost):
    rows = pl.DataFrame(stacked(north=GOOD, south=GOOD)).with_row_index("id")
    more = pl.DataFrame({"id": [900, 901], "s": [0.8, 0.2], "g": stray})
    config = {
        "positive_label": 1,
        "labels": {"file": rows.select("id", "y", h=pl.lit("x")), "column": "y", "id": "id"},
        "models": {
            "m": {"file": pl.concat([rows.drop("y"), more], how="vertical_relaxed"), "score": "s"}
        },
        "slices": [["g", "h"]],
        "gates": [RECALL | {"slice": "g × h"}],
    }
    found = reportgen.evaluate(config).to_dict()["gates"]
    assert [each["slice_value"] for each in found if each["reason"] == "rows-missing"] == lost


def test_many_whole_numbers_must_be_said_to_be_codes_or_amounts():
    rows = from_counts(600, 0, 0, 600) | {"g": np.arange(1200) % 30}
    assert "`each: true`" in refusal(rows, gates=[BY_SLICE])
    assert len(outcomes(rows, BY_SLICE | {"each": True})) == 30
    assert len(outcomes(rows, BY_SLICE | {"each": False})) == 5
    both = [BY_SLICE | {"each": each} for each in (True, False)]
    assert "the same `each`" in refusal(rows, gates=both)
    assert len(outcomes(rows | {"g": rows["g"] / 4}, BY_SLICE)) == 5


def test_a_bare_metric_beside_a_positive_label_among_three_classes_is_refused():
    rows = {"y": list("abc") * 20, "p": list("abc") * 20}
    settings = {"positive_label": "a", "models": {"m": {"prediction": "p"}}}
    assert "`class: a`, or write recall_macro" in refusal(rows, gates=[RECALL], **settings)
    gates = [RECALL | {"class": "a"}, RECALL | {"metric": "recall_macro"}]
    assert outcomes(rows, *gates, **settings) == [MET, MET]


@pytest.mark.parametrize(
    ("names", "is_refused"),
    [
        (("a.csv", "a (copy).csv"), True),
        (("day=1/a.csv", "day=2/a.csv"), False),
        (("part-00000.csv", "part-00001.csv"), False),
    ],
)
def test_a_copy_of_a_file_is_refused(tmp_path, names, is_refused):
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        pl.DataFrame(GOOD).write_csv(tmp_path / name)
    labels = {"file": str(tmp_path)}
    if is_refused:
        assert "have the same content" in refusal(GOOD, labels=labels)
    else:
        assert review(GOOD, labels=labels)["data"]["rows"] == 200


def with_amounts(rows, times=1):
    amounts = np.random.default_rng(0).uniform(0, 1000, len(rows["y"])).round(2)
    return {key: np.repeat(each, times) for key, each in (rows | {"amount": amounts}).items()}


def test_copies_of_lines_are_no_evidence():
    rows, interval = with_amounts(from_counts(11, 1, 2, 10), 20), RECALL | {"bound": "interval"}
    assert outcomes(rows, RECALL, interval) == [MET, ("not_shown", "rows-repeated")]
    assert outcomes(rows | {"line": np.arange(480)}, interval) == [MET]
    only_hits = with_amounts(from_counts(10, 10, 2, 10), [9] * 10 + [1] * 22)
    assert outcomes(only_hits, RECALL) == [("not_shown", "rows-repeated")]
    three_positives = with_amounts(from_counts(3, 0, 0, 500), [4] * 3 + [1] * 500)
    assert outcomes(three_positives, RECALL) == [TOO_FEW]


def test_copies_in_another_sample_are_found():
    rows = stacked(test=GOOD, later=from_counts(11, 1, 2, 10))
    rows = with_amounts(rows, [1] * 100 + [20] * 24)
    gate, samples = RECALL | {"min": 0.7, "bound": "interval"}, {"column": "g", "judge": "test"}
    found = outcomes(rows, gate, gate | {"sample": "later"}, samples=samples)
    assert found == [MET, ("not_shown", "rows-repeated")]


def test_lines_that_tie_by_chance_are_no_copies():
    rng = np.random.default_rng(0)
    rows = from_counts(900, 100, 400, 28_600) | {"amount": rng.uniform(0, 300, 30_000).round(2)}
    assert "rows-repeated" not in [each["code"] for each in review(rows)["findings"]]


def test_an_amber_gate_fails_only_under_fail_on_warning(tmp_path):
    gates = [RECALL, RECALL | {"min": 0.95, "level": "warning"}]
    settings = {"gates": gates, "threshold": {"value": 0.5, "reason": "Agreed."}}
    settings["acknowledge"] = {"miscalibrated": "Only the ranking is used."}
    assert review(GOOD, **settings)["verdict"] == "pass"
    strict = review(GOOD, fail_on="warning", **settings)
    assert (strict["verdict"], any(f["blocks"] for f in strict["findings"])) == ("fail", False)
    html, _, junit = texts(tmp_path, GOOD, **settings)
    assert "1 amber gate check" in html
    assert "<failure" not in junit


@pytest.mark.parametrize(
    ("gates", "verdict"),
    [([RECALL], "pass"), ([{"metric": "recall", "max_drop": 0.1}], "fail"), ([], "fail")],
)
def test_a_models_finding_fails_the_verdict_only_if_a_gate_rests_on_it(gates, verdict):
    rows = GOOD | {"old": 1 - GOOD["s"]}
    result = review(rows, models=PAIR, baseline="old", gates=gates, fail_on="error")
    assert "scores-inverted" in [each["code"] for each in result["findings"]]
    assert result["verdict"] == verdict
