"""A slice is judged by whether it matters once the score is known."""

import numpy as np
import polars as pl
import pytest
from scipy import special
from statsmodels.stats.contingency_tables import StratifiedTable

import reportgen
from tests.helpers import config_for, review, review_classes
from tests.tasks import test_multilabel as multilabel

ROWS = 6000
GROUP = np.arange(ROWS) % 3


def drawn(factor=(1, 1, 1), seed=0):
    """Three groups whose risks differ, and outcomes at `factor` times those risks."""
    rng = np.random.default_rng(seed)
    risk = special.expit(rng.normal(GROUP - 2.5, 1))
    y = rng.random(ROWS) < risk * np.array(factor)[GROUP]
    return {"y": y * 1, "s": risk, "g": np.array(["young", "middle", "old"])[GROUP]}


def found(report):
    return {f["code"]: f for f in report["findings"] if f["code"].startswith("slice-")}


def judged(rows, threshold=0.3, **settings):
    return found(review(rows, slices=["g"], threshold=threshold, **settings))


def test_a_gap_that_true_risks_give_is_a_note_with_what_they_expect():
    rows = drawn()
    [note] = judged(rows).values()
    risk = rows["s"][GROUP == 0]
    assert (note["severity"], note["facts"]["slice"]) == ("info", "young")
    assert note["facts"]["expected"] == pytest.approx(risk[risk >= 0.3].sum() / risk.sum())
    assert "own risks explain" in note["message"]


@pytest.mark.parametrize(("scale", "threshold"), [(np.sqrt, 0.5), (special.logit, -1)])
def test_scores_that_are_off_everywhere_or_only_rank_blame_no_slice(scale, threshold):
    rows = drawn()
    findings = judged(rows | {"s": scale(rows["s"])}, threshold)
    assert [each["severity"] for each in findings.values()] == ["info"]


@pytest.mark.parametrize("is_reversed", [False, True])
def test_only_the_slice_that_is_off_its_scores_is_miscalibrated(is_reversed):
    rows = drawn((1, 0.5, 1))
    given = rows | {"s": 1 - rows["s"]} if is_reversed else rows
    model = {"score": "s"} | ({"score_for": 0} if is_reversed else {})
    facts = judged(given, models={"m": model})["slice-miscalibrated"]["facts"]
    own = GROUP == 1
    assert (facts["slice"], facts["count"]) == ("middle", 1)
    assert facts["observed"] == pytest.approx(rows["y"][own].mean())
    assert facts["predicted"] == pytest.approx(rows["s"][own].mean())
    assert facts["others"] == pytest.approx(facts["predicted"], abs=0.02)


def test_the_test_is_close_to_mantel_and_haenszels():
    tables = [[[30, 270], [50, 250]], [[90, 210], [130, 170]], [[150, 150], [190, 110]]]
    score, group, lacks = np.indices((3, 2, 2)).reshape(3, -1)
    rows = {"y": 1 - lacks, "s": score + 2, "g": group, "n": np.ravel(tables)}
    report = review(rows, labels={"count": "n"}, slices=["g"], threshold=3)
    off = report["models"]["m"]["slices"]["g"]["0"]["miscalibration"]
    expected = StratifiedTable(tables).test_null_odds().pvalue
    assert special.ndtri(off["p_value"] / 2) == pytest.approx(special.ndtri(expected / 2), rel=0.04)
    assert (off["observed"], off["others"]) == pytest.approx((270 / 900, 370 / 900))


def test_scores_that_say_nothing_in_a_slice_stay_a_warning():
    rows = drawn()
    own = GROUP == 2
    shuffled = np.random.default_rng(0).permutation(rows["s"])
    for broken in (shuffled, rows["y"][own].mean()):
        findings = judged(rows | {"s": np.where(own, broken, rows["s"])})
        assert findings["slice-underperforms"]["severity"] == "warning"


def test_copies_within_clusters_are_no_more_evidence():
    rows = {name: np.repeat(column[:300], 20) for name, column in drawn().items()}
    assert "slice-miscalibrated" in judged(rows)
    clustered = judged(rows | {"unit": np.arange(ROWS) // 20}, labels={"cluster": "unit"})
    assert "slice-miscalibrated" not in clustered


def test_among_many_classes_the_outcome_is_a_wrong_answer():
    rng = np.random.default_rng(0)
    scores = special.softmax(rng.normal(size=(ROWS, 3)) * (1 + GROUP[:, None]), axis=1)
    label = (rng.random((ROWS, 1)) > scores.cumsum(axis=1)).sum(axis=1)
    rows = {f"p_{at}": scores[:, at] for at in range(3)} | {"g": GROUP}
    [note] = found(review_classes(rows | {"y": label}, slices=["g"])).values()
    assert note["severity"] == "info"
    noisy = np.where((GROUP == 2) & (rng.random(ROWS) < 0.3), 0, label)
    facts = found(review_classes(rows | {"y": noisy}, slices=["g"]))["slice-miscalibrated"]["facts"]
    assert (facts["slice"], facts["label"]) == ("2", None)
    assert facts["observed"] == pytest.approx(np.mean((noisy != scores.argmax(axis=1))[GROUP == 2]))


def test_multilabel_names_the_class():
    sound, off = drawn(seed=1), drawn((1, 1, 0.5))
    rows = {"y_a": sound["y"], "p_a": sound["s"], "y_b": off["y"], "p_b": off["s"], "g": off["g"]}
    report = multilabel.review(pl.DataFrame(rows), slices=["g"])
    facts = found(report)["slice-miscalibrated"]["facts"]
    assert (facts["slice"], facts["label"]) == ("old", "b")


def test_numbered_centres_are_codes_and_the_table_keeps_the_gravest_and_the_largest(tmp_path):
    rng = np.random.default_rng(0)
    centre = np.repeat(np.arange(101, 126), [1000, 600, *[100] * 23])
    risk = special.expit(rng.normal(-1 + (centre == 101), 1))
    y = 1 * (rng.random(len(risk)) < risk * np.where(centre == 102, 0.3, 1))
    rows, settings = {"y": y, "s": risk, "g": centre}, {"slices": ["g"], "threshold": 0.3}
    config = config_for(rows, labels={"cluster": "g"}, headline=["observed_expected"], **settings)
    report = reportgen.evaluate(config)
    slices = report.to_dict()["models"]["m"]["slices"]["g"]
    assert (len(slices), next(iter(slices))) == (25, "102")
    alone = review({"y": y[:1000], "s": risk[:1000]}, threshold=0.3)["models"]["m"]["metrics"]
    assert slices["101"]["metrics"]["roc_auc"] == pytest.approx(alone["roc_auc"])
    report.write(tmp_path, formats=["html"])
    page = (tmp_path / "report.html").read_text("utf-8")
    table = page[page.index('id="slices-plot') :].partition("</table>")[0]
    assert table.index("! 102") < table.index(">101")
    assert "miscalibrated: " in table
    assert "largest 15 of 25 slices" in page
