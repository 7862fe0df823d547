"""Gates whose rows are missing, were tested in ranges, or lie in another sample."""

import numpy as np
import pytest

import reportgen
from tests.helpers import config_for, from_counts, refusal, review, simulated

RECALL = {"metric": "recall", "min": 0.9}
BY_REGION = RECALL | {"slice": "g"}
PAIR = {"old": {"score": "s"}, "m": {"score": "s"}}


def regions(*, positives=0, negatives=0, column="s"):
    """A large east, and a west of 20 + 980 rows from which these are lost. Recall is 1."""
    east, west = from_counts(1000, 0, 0, 9000), from_counts(20, 0, 0, 980)
    rows = {name: np.append(west[name], east[name]).tolist() for name in "ys"}
    for index in [*range(positives), *range(20, 20 + negatives)]:
        rows[column][index] = None
    return rows | {"g": ["west"] * 1000 + ["east"] * 10_000}


def failed(result):
    return [
        (each["slice_value"], each["missing"]) for each in result["gates"] if not each["passed"]
    ]


def written(tmp_path, rows, **settings):
    report = reportgen.evaluate(config_for(rows, **settings))
    report.write(tmp_path, formats=["html", "md", "junit"])
    return [(tmp_path / f"report.{end}").read_text("utf-8") for end in ("html", "md", "xml")]


@pytest.mark.parametrize("column", ["s", "y"])
@pytest.mark.parametrize("limit", [{"min": 0.9}, {"max_drop": 0.1}])
def test_a_slice_that_lost_all_its_rows_fails(column, limit):
    gate = {"metric": "recall", "slice": "g", "model": "m", "min_rows": 30} | limit
    rows = regions(positives=20, negatives=980, column=column)
    result = review(rows, gates=[gate], models=PAIR, acknowledge={"rows-unscored": "Known."})
    assert failed(result) == [("west", {"rows": 1000, "share": None, "label": None})]


def test_a_slice_whose_positives_are_mostly_unscored_fails_and_says_so(tmp_path):
    rows = regions(positives=16)
    gates = [BY_REGION | {"min_cases": 4}]
    assert failed(review(rows, gates=gates)) == [
        ("west", {"rows": None, "unscored": 16, "share": None, "label": None})
    ]
    for text in written(tmp_path, rows, gates=gates):
        assert "16 rows with no usable output, and at worst it is 0.2" in text


@pytest.mark.parametrize("nothing", [None, "", " "])
def test_a_gate_on_a_column_with_no_values_is_refused(nothing):
    rows = regions() | {"g": [nothing] * 11_000, "h": ["x", "y"] * 5500}
    assert "is empty in every evaluated row" in refusal(rows, gates=[BY_REGION])
    crossed = {"slices": [["h", "g"]], "gates": [RECALL | {"slice": "h × g"}]}
    assert "is empty in every evaluated row" in refusal(rows, **crossed)
    assert review(rows, slices=["g"], gates=[RECALL])["verdict"] == "pass"


def test_unscored_rows_do_not_get_a_slice_skipped():
    result = review(regions(positives=10, negatives=975), gates=[BY_REGION | {"min_rows": 30}])
    assert [value for value, _ in failed(result)] == ["west"]


def test_a_small_loss_or_one_of_another_class_or_an_acknowledged_one_is_tested():
    assert not failed(review(regions(positives=1), gates=[BY_REGION]))
    assert not failed(review(regions(negatives=300), gates=[BY_REGION]))
    answered = {"rows-unscored": "Out of scope."}
    assert not failed(review(regions(positives=8), gates=[BY_REGION], acknowledge=answered))


def test_an_unscored_class_fails_a_gate_even_if_findings_cannot():
    rows = from_counts(100, 0, 0, 900)
    rows["s"][:80] = np.nan
    assert review(rows, gates=[RECALL], fail_on="never")["verdict"] == "fail"


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_gate_on_ranges_says_so_and_each_finds_the_store_that_fails(tmp_path, language):
    store, labels = np.repeat(np.arange(40), 20), np.tile([1, 0], 400)
    rows = {"y": labels, "s": np.where(labels & (store != 17), 0.9, 0.1), "store": store}
    gate = {"metric": "recall", "min": 0.7, "slice": "store"}
    for text in written(tmp_path, rows, gates=[gate | {"each": False}], language=language):
        assert "each: true" in text
    gates = review(rows, gates=[gate | {"each": True}])["gates"]
    assert [each["slice_value"] for each in gates if not each["passed"]] == ["17"]


SAMPLES = {"column": "part", "judge": "test", "reference": "train"}


def in_samples():
    """The later rows are those of the other two samples, with every score halved."""
    rows = simulated(0)
    return {
        "y": np.tile(rows["y"], 3),
        "s": np.concatenate([rows["s"], rows["s"], rows["s"] / 2.1]),
        "part": np.repeat(["train", "test", "later"], 400),
    }


def test_gates_on_a_sample_and_on_psi(tmp_path):
    gates = [
        {"metric": "psi", "max": 0.1},
        {"metric": "psi", "max": 0.1, "sample": "later"},
        {"metric": "recall", "min": 0.1, "sample": "Later"},
    ]
    same, moved, recall = review(in_samples(), samples=SAMPLES, gates=gates)["gates"]
    assert (same["sample"], same["value"], same["passed"]) == ("test", pytest.approx(0), True)
    assert (moved["sample"], moved["passed"]) == ("later", False)
    assert (recall["sample"], recall["value"], recall["passed"]) == ("later", 0, False)
    for text in written(tmp_path, in_samples(), samples=SAMPLES, gates=gates):
        assert "PSI in the sample “later”" in text


def test_a_gate_fails_on_a_sample_that_is_much_unscored():
    rows = in_samples()
    rows["s"][800:1000] = np.nan
    gates = [{"metric": "roc_auc", "min": 0.6, "sample": name} for name in ("test", "later")]
    found = review(rows, samples=SAMPLES, gates=gates)["gates"]
    assert [each["reason"] for each in found] == [None, "rows-missing"]


@pytest.mark.parametrize(
    ("gate", "samples", "words"),
    [
        ({"metric": "psi", "max": 0.1}, None, "needs `samples`"),
        (RECALL | {"sample": "test"}, None, "needs `samples`"),
        ({"metric": "psi", "max": 0.1}, SAMPLES | {"reference": None}, "samples.reference"),
        ({"metric": "psi", "max": 0.1, "sample": "train"}, SAMPLES, "against itself"),
        (RECALL | {"sample": "latter"}, SAMPLES, "no sample is called"),
        (RECALL | {"sample": "later", "slice": "y"}, SAMPLES, "cannot have a slice"),
        (RECALL | {"each": True}, None, "only applies to a slice"),
    ],
)
def test_a_gate_that_could_never_run_is_refused(gate, samples, words):
    assert words in refusal(in_samples(), gates=[gate], samples=samples)
