"""Samples side by side, against scikit-learn and PSI written out in numpy."""

import numpy as np
import pytest
from sklearn import metrics

import reportgen
from reportgen.sources import limits
from tests.helpers import blurred, config_for, review, review_classes, simulated, simulated_classes

SAMPLES = {"column": "set", "judge": "oot", "reference": "train"}


def stacked(**samples):
    parts = [rows | {"set": np.full(len(rows["y"]), name)} for name, rows in samples.items()]
    return {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}


TRAIN, TEST, OOT = simulated(0, 1000, auc=0.92), simulated(1, 600), simulated(2, 800, auc=0.78)
ROWS = stacked(oot=OOT, test=TEST, train=TRAIN)


def psi_of(counts, reference):
    now, then = (np.array(each) / np.sum(each) for each in (counts, reference))
    return np.sum((now - then) * np.log(now / then))


def decile_psi(scores, reference):
    edges = [-np.inf, *np.sort(reference)[len(reference) // 10 :: len(reference) // 10], np.inf]
    return psi_of(*(np.histogram(each, edges)[0] for each in (scores, reference)))


def model_in(report, sample, model="m"):
    return report["samples"][sample]["models"][model]


def overfitted(rows):
    findings = review(rows, samples=SAMPLES)["findings"]
    return [finding for finding in findings if finding["code"] == "overfit"]


def test_every_sample_is_measured_at_the_threshold_tuned_on_one():
    report = review(ROWS, samples=SAMPLES, threshold={"rule": "youden", "tune_on": {"set": "test"}})
    threshold = report["models"]["m"]["threshold"]["value"]
    for name, rows in {"train": TRAIN, "test": TEST, "oot": OOT}.items():
        found = model_in(report, name)
        assert report["samples"][name]["rows"] == len(rows["y"])
        assert report["samples"][name]["positive_rate"] == pytest.approx(rows["y"].mean())
        assert found["tuning_rows"] == (600 if name == "test" else 0)
        expected = metrics.f1_score(rows["y"], rows["s"] >= threshold)
        assert found["metrics"]["f1"]["value"] == pytest.approx(expected)
    assert model_in(report, "oot")["metrics"] == report["models"]["m"]["metrics"]


@pytest.mark.parametrize("rows_in_memory", [10, 10_000])
@pytest.mark.parametrize("model", [{"score": "s"}, {"score": "s", "score_for": 0}])
def test_psi_follows_from_the_printed_edges(model, rows_in_memory, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS_IN_MEMORY", rows_in_memory)
    report = review(ROWS, samples=SAMPLES, models={"m": model})
    found = model_in(report, "test")
    edges = [-np.inf, *found["psi_bins"]["edges"], np.inf]
    assert np.histogram(TRAIN["s"], edges)[0].tolist() == [100] * 10
    assert np.histogram(TEST["s"], edges)[0].tolist() == found["psi_bins"]["rows"]
    assert found["psi"]["value"] == pytest.approx(psi_of(found["psi_bins"]["rows"], [100] * 10))
    assert "psi" not in model_in(report, "train")


@pytest.mark.parametrize("rows_in_memory", [10, 100_000])
def test_copies_in_one_cluster_do_not_narrow_psi(rows_in_memory, monkeypatch):
    once = model_in(review(ROWS, samples=SAMPLES), "test")["psi"]
    monkeypatch.setattr(limits, "MAX_ROWS_IN_MEMORY", rows_in_memory)
    copies = {key: np.tile(column, 5) for key, column in (ROWS | {"id": np.arange(2400)}).items()}
    found = model_in(review(copies, labels={"cluster": "id"}, samples=SAMPLES), "test")["psi"]
    assert found == pytest.approx(once, rel=0.03)


def test_hard_labels_have_a_bin_for_each_answer():
    rows = ROWS | {"p": (ROWS["s"] > 0.5).astype(int)}
    report = review(rows, samples=SAMPLES, models={"m": {"prediction": "p"}})
    expected = psi_of(*(np.bincount(each["s"] > 0.5) for each in (OOT, TRAIN)))
    assert model_in(report, "oot")["psi"]["value"] == pytest.approx(expected)


def test_answers_that_are_no_class_share_a_bin():
    said = np.where(ROWS["s"] > 0.5, "1", "0").astype(object)
    said[:3] = ["sorry", "maybe", "sorry"]
    report = review(ROWS | {"p": said.tolist()}, samples=SAMPLES, models={"m": {"prediction": "p"}})
    assert [model_in(report, name)["psi_bins"]["rows"][-1] for name in ("train", "oot")] == [0, 3]


def test_many_classes_bin_the_highest_score():
    train, oot = simulated_classes(0, 1000), simulated_classes(1, 1000, strength=1.5)
    report = review_classes(stacked(train=train, oot=oot), samples=SAMPLES)
    tops = (np.max([rows[f"p_{name}"] for name in "abc"], axis=0) for rows in (oot, train))
    # The edges are rounded, within the gaps between the reference's scores.
    assert model_in(report, "oot")["psi"]["value"] == pytest.approx(decile_psi(*tops), rel=0.03)


def test_a_large_and_significant_fall_is_overfitting():
    [finding] = overfitted(ROWS)
    before, after = (metrics.roc_auc_score(rows["y"], rows["s"]) for rows in (TRAIN, OOT))
    assert finding["facts"]["fall"] == pytest.approx(before - after)


@pytest.mark.parametrize(
    ("train", "oot"),
    [
        (simulated(0, 40, auc=0.9), simulated(1, 40, auc=0.8)),
        (simulated(0, 20_000, auc=0.85), simulated(1, 20_000, auc=0.82)),
        (OOT, TRAIN),
    ],
    ids=["could be chance", "small", "a rise"],
)
def test_other_changes_are_not(train, oot):
    assert not overfitted(stacked(train=train, oot=oot))


def test_a_gate_on_a_drop_compares_within_its_sample():
    rows = ROWS | {"worse": blurred(ROWS["s"], 0)}
    report = review(
        rows,
        samples=SAMPLES,
        models={"m": {"score": "s"}, "worse": {"score": "worse"}},
        gates=[{"metric": "roc_auc", "max_drop": 0.01, "sample": "test"}],
    )
    here = rows["set"] == "test"
    before, after = (metrics.roc_auc_score(rows["y"][here], rows[s][here]) for s in ("s", "worse"))
    assert report["gates"][0]["value"] == pytest.approx(after - before)


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("samples", [SAMPLES, {"column": "set", "judge": "oot"}])
def test_odd_samples_are_still_shown(samples, language, tmp_path):
    healthy = {"y": np.zeros(5, int), "s": np.full(5, 0.1)}
    rows = stacked(train=TRAIN, oot=OOT, healthy=healthy, weightless=TEST, unscored=TEST)
    rows |= {"w": 1.0 * (rows["set"] != "weightless")}
    rows["s"][rows["set"] == "unscored"] = np.nan
    config = config_for(rows, labels={"weight": "w"}, samples=samples, language=language)
    report = reportgen.evaluate(config)
    reasons = {"healthy": "one-class", "weightless": "no-labels", "unscored": "no-labels"}
    for name, reason in reasons.items():
        assert model_in(report.to_dict(), name)["metrics"]["roc_auc"]["reason"] == reason
    report.write(tmp_path, formats=["html"])
    page = (tmp_path / "report.html").read_text()
    assert report.to_dict()["samples"]["unscored"]["account"]["unscored"] == 600
    assert {"en": "leave out 600 rows", "zh": "不含 600 条"}[language] in page
    assert ("ln(a / b)" in page) == ("reference" in samples)
