"""The monitoring report says what was measured, what is estimated and what is not known."""

import re
from xml.etree.ElementTree import fromstring

import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from scripts import gallery
from tests.document.helpers import Parsed, text_in


def summary(settings):
    return text_in(gallery.result_of(settings), "md")


def with_history_only(settings, folder):
    """A second run, after most rows have been deleted."""
    settings["monitor"]["history"] = str(folder / "history.sqlite")
    gallery.result_of(settings)
    settings["labels"]["file"] = settings["labels"]["file"].tail(300)
    return gallery.result_of(settings)


@pytest.fixture(scope="module")
def fallen():
    """ROC AUC fell in 2026-W24, and 2026-W27 has no labels yet."""
    settings = gallery.monitoring()
    return settings["labels"]["file"], gallery.result_of(settings)


def test_the_alert_gives_the_numbers_of_the_last_labelled_period(fallen):
    frame, result = fallen
    week, reference = frame.slice(24 * 2000, 2000), frame.head(8 * 2000)
    now, before = (roc_auc_score(r["label"] == "fraud", r["model"]) for r in (week, reference))
    text = text_in(result, "md")
    assert f"ROC AUC is {now:.3f} in 2026-W26, against {before:.3f} in the reference." in text
    assert "none of its 2,000 rows has a label yet" in text
    assert "Performance, gates and findings are judged on 2026-W26." in text


def test_estimates_are_named_as_such_and_never_vouch_for_a_fallen_model(fallen):
    assert "≈" not in text_in(fallen[1], "md")
    text = summary(gallery.monitoring(fall=26))
    assert re.search(r"\| ROC AUC \| ≈ 0\.\d+ \(estimate\) \| 0\.\d+ \(", text)
    assert "Estimates (≈) are not measurements" in text


def test_the_usual_range_is_never_given_the_intervals_level(fallen):
    text = Parsed(text_in(fallen[1], "html")).text
    assert "about 99.8%" in text
    assert re.search(r"95% (?!interval|level)", text.split("Findings ·")[0]) is None


def test_junit_fails_each_current_alert(fallen):
    suite = fromstring(text_in(fallen[1], "junit")).find("testsuite[@name='alerts']")
    failed = {case.get("name") for case in suite if case.find("failure") is not None}
    assert {"performance model roc_auc", "score_drift model psi"} <= failed


def test_a_stopped_feed_leads():
    text = summary(gallery.monitoring(fall=26, fed=24))
    assert "Action needed: 1 open incident**\n>\n> No rows arrived in 2026-W27." in text
    assert "judged on 2026-W25" in text


def test_quiet_with_no_labels_does_not_vouch_for_performance():
    text = summary(gallery.monitoring(fall=26, labelled=24, acknowledge={"imbalance": "Known."}))
    assert "No alert in 2026-W27" in text
    assert "Performance could not be tested in 2026-W27" in text
    assert "Run again when the labels have arrived." in text


def test_an_alert_on_some_of_the_labels_is_provisional():
    text = summary(gallery.monitoring(fall=25, labelled=25.5))
    assert "in 2026-W27 (provisional), against" in text
    assert "with labels for 1,000 of its 2,000 rows" in text


def test_before_any_label_there_is_no_performance_and_no_gate_passes():
    gates = [{"metric": "recall", "min": 0.1}]
    settings = gallery.monitoring(fall=26, labelled=0, classes=["fraud", "ok"], gates=gates)
    text = Parsed(text_in(gallery.result_of(settings), "html")).text
    assert "No period has labels to judge performance on yet." in text
    assert "Recall is undefined, because no row has a label" in text
    assert "ROC AUC" not in text


def test_a_gate_that_needs_deleted_rows_says_so(tmp_path):
    gates = [{"metric": "roc_auc", "min": 0.5, "class": "ok"}]
    result = with_history_only(gallery.monitoring(fall=26, labelled=26, gates=gates), tmp_path)
    text = Parsed(text_in(result, "html")).text
    assert "is undefined, because the period’s rows are no longer in the files" in text
    assert "its numbers come from the history" in text and "Read from" not in text


def test_many_classes_from_the_history_still_count_their_mistakes(tmp_path):
    names = gallery.numbered(7)
    settings = gallery.multiclass_monitoring(names, 1)
    week = settings["labels"]["file"].tail(1000)
    wrong = (pl.Series(names).gather(week["v1"].arr.arg_max()) != week["label"]).sum()
    text = Parsed(text_in(with_history_only(settings, tmp_path), "html")).text
    assert f"The model gets {wrong} of 1,000 rows wrong" in text
