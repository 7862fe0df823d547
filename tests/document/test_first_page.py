"""Page 1's sentences are true of the numbers. Markdown carries the same sentences."""

from datetime import date
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix, roc_auc_score

from reportgen.app import pipeline
from reportgen.config.load import job_from_file
from reportgen.result.data import Binning
from tests.document.helpers import Parsed, result_of, text_in, three_models
from tests.helpers import blurred, from_counts, simulated

CHOSEN = {"threshold": {"value": 0.5, "reason": "Agreed."}}
PAIR = {"old": {"score": "old"}, "new": {"score": "s"}}


def summary(columns, **settings):
    return text_in(result_of(columns, **settings), "md")


def test_one_model_in_cases():
    text = summary(from_counts(60, 40, 20, 180), **CHOSEN)
    assert "The model catches 60.0% of “1”; 75.0% of its flags are right**" in text
    assert "300 rows, 100 of them “1” (33.3%) · none left out · threshold 0.5" in text
    assert "catches 60 of the 100 “1” rows and misses 40, with 20 false alarms." in text
    assert "Accuracy is 0.800; always answering “0” gives 0.667." in text
    assert "there is no pass or fail" in text


def test_a_model_that_flags_nothing_has_no_precision():
    text = summary(from_counts(0, 40, 0, 60), **CHOSEN)
    assert "**! The model catches no “1” row**" in text
    assert "Precision is undefined, because no row is predicted as the class." in text


def test_weighted_errors_are_shares_and_never_called_rows():
    columns = from_counts(30, 30, 20, 80) | {"w": np.repeat([3, 1, 1, 1], [30, 30, 20, 80])}
    text = summary(columns, labels={"weight": "w"}, **CHOSEN)
    assert "catches 75.0% of “1” and wrongly flags 20.0% of the rest, by weight." in text


def test_the_best_of_three_and_its_real_lead():
    columns, result = three_models(**CHOSEN)
    text, y = text_in(result, "md"), columns["y"]
    auc = {name: roc_auc_score(y, columns[name]) for name in ("s", "old", "other")}
    second = max(("old", "other"), key=auc.get)
    _, false_alarms, missed, caught = confusion_matrix(y, columns["s"] >= 0.5).ravel()
    assert "“new” leads on ROC AUC, by more than chance**" in text
    assert f"“new” has the best ROC AUC, {auc['s']:.3f}." in text
    assert f"Its lead over “{second}”, +{auc['s'] - auc[second]:.3f} (" in text
    assert f"“new” catches {caught} of the {y.sum()} “1” rows and misses {missed}, " in text
    assert f"with {false_alarms} false alarms. The baseline, “old”, catches" in text


def test_a_slight_lead_is_not_called_real():
    columns = simulated(3, 150)
    text = summary(columns | {"old": blurred(columns["s"], 3, 0.1)}, models=PAIR, **CHOSEN)
    assert "may be as good" in text and "could be chance" in text
    assert "more than chance" not in text


def test_equal_models_tie():
    columns = simulated(3)
    text = summary(columns | {"old": columns["s"]}, models=PAIR, **CHOSEN)
    assert "No model is ahead on ROC AUC" in text and "“old” and “new” tie" in text


def test_an_error_takes_the_headline_and_names_its_model():
    columns = simulated(3)
    text = summary(columns | {"old": 1 - columns["s"]}, models=PAIR, **CHOSEN)
    assert "**✕ 1 error" in text and "leads on" not in text
    assert "For “old”, the scores point the wrong way. Check `positive_label`" in text


def test_a_narrowly_failed_gate_does_not_round_up_to_its_limit():
    gates = [{"metric": "recall", "min": 0.8}, {"metric": "precision", "min": 0.5}]
    text = summary(from_counts(7_999, 2_001, 500, 9_500), gates=gates, **CHOSEN)
    assert "Fail: 1 of 2 gate checks is not met" in text
    assert "Recall is 0.7999 (7,999 of 10,000); the gate asks for at least 0.800." in text
    # The next cut down, 0.3, catches all 10,000 and the same 500 negatives.
    assert (
        "about 0.3 would meet that gate on these rows, with recall 1.0000 and precision 0.952"
        in text
    )


def test_a_pass_names_the_closest_gate():
    gates = [{"metric": "precision", "min": 0.5}, {"metric": "recall", "min": 0.59}]
    text = summary(from_counts(60, 40, 20, 180), gates=gates, **CHOSEN)
    assert "Pass: all 2 gate checks are met" in text
    assert (
        "The closest call: recall is 0.600 (60 of 100); the gate asks for at least 0.590." in text
    )


def test_a_gate_that_fails_only_by_its_interval_asks_for_more_rows():
    gates = [{"metric": "recall", "min": 0.55, "bound": "interval"}]
    text = summary(from_counts(60, 40, 20, 180), gates=gates, **CHOSEN)
    assert "Recall is 0.600 (60 of 100) and its interval reaches 0.502" in text  # Wilson, by hand
    assert "Label more rows" in text


def test_many_classes_name_the_commonest_mistake():
    times = [40, 10, 45, 5, 100]
    columns = {"y": np.repeat(list("aabbc"), times), "p": np.repeat(list("abbcc"), times)}
    text = summary(columns, positive_label=None, models={"m": {"prediction": "p"}}, average="macro")
    assert "The model is 92.5% accurate; a constant answer gets 50.0%" in text
    assert "gets 15 of 200 rows wrong (7.5%)" in text
    assert "to take “a” for “b” (20.0% of that class)" in text


def test_tuning_rows_are_not_called_left_out():
    columns = simulated(3) | {"split": ["tune", "test", "test", "test"] * 100}
    result = result_of(columns, threshold={"rule": "youden", "tune_on": {"split": "tune"}})
    text = Parsed(text_in(result, "html")).text
    assert "100 more used for tuning · none left out" in text
    assert "picked their thresholds on the tuning rows" in text


@pytest.mark.parametrize("format", ["md", "html"])
def test_binning_is_stated_with_its_bounds_rounded_up(format):
    result = result_of(simulated(3))
    binning = Binning(bins=20_000, roc_auc_error=1.21e-5, average_precision_error=9.01e-5)
    data = result.data.model_copy(update={"binning": binning})
    first_page = text_in(result.model_copy(update={"data": data}), format).split("<nav")[0]
    assert "counted in 20,000 bins" in first_page
    assert "ROC AUC by at most 0.000013 and average precision by at most 0.000091" in first_page
    assert "counted in" not in text_in(result, format)


def test_with_intervals_off_none_is_promised():
    text = Parsed(text_in(three_models(400, intervals="off")[1], "html")).text
    assert "Intervals are switched off" in text and "95%" not in text


@pytest.mark.parametrize(
    ("headline", "figures"),
    [
        (["brier", "average_precision"], ["calibration", "pr", "matrix"]),
        (["gini", "calibration_slope"], ["roc", "calibration", "matrix"]),
        (["average_precision"], ["pr", "roc", "matrix"]),
    ],
)
def test_the_figures_follow_the_headline(headline, figures):
    ids = [
        each.get("id")
        for each in Parsed(text_in(result_of(simulated(1), headline=headline), "html")).all(
            "figure"
        )
    ]
    assert ids[:3] == [f"summary-{each}" for each in figures]


def test_terms_lead_to_their_line_and_names_stay_whole():
    names = [f"verify_my_identity_{n}" for n in range(12)]
    columns = {"y": np.repeat(names, 20), "p": np.roll(np.repeat(names, 20), 3)}
    settings = {"models": {"m": {"prediction": "p"}}, "gates": [{"metric": "accuracy", "min": 0.5}]}
    html = text_in(result_of(columns, positive_label=None, average="macro", **settings), "html")
    front = html[html.index('id="summary"') : html.index('id="front-end"')]
    for term in ("macro", "gate", "interval"):
        assert f'href="#term-{term}"' in front and f'id="term-{term}"' in html
    assert "…" not in front


@pytest.mark.parametrize(
    ("others", "said"),
    [
        (["unsure"] * 20, "The last column holds the abstentions."),
        (["what"] * 20, "The last column holds the invalid answers"),
        (
            ["unsure"] * 15 + ["what"] * 5,
            "abstentions (7.5% of the rows) and invalid answers (2.5%)",
        ),
    ],
)
def test_abstentions_and_invalid_answers_are_told_apart(others, said):
    columns = {"y": list("abc") * 60 + ["a"] * 20, "p": list("abc") * 60 + others}
    models = {"m": {"prediction": "p", "abstain": {"answers": ["unsure"]}}}
    result = result_of(columns, positive_label=None, models=models, classes=list("abc"))
    assert said in Parsed(text_in(result, "html")).text


def test_chinese_tables_use_the_names_of_the_classes():
    named, plain = (
        Parsed(text_in(result_of(simulated(1), language="zh", **settings), "html")).text
        for settings in ({"class_names": {1: "违约", 0: "正常"}}, {})
    )
    assert "累计违约" in named and "累计正常" in named and "累计正类" not in named
    assert "累计正类" in plain


def test_a_monitor_gives_its_threshold_false_alarms_and_dates():
    config = Path(__file__).parents[2] / "configs" / "monitoring.yaml"
    result = pipeline.monitor(job_from_file(config), date(2026, 7, 6))
    text = text_in(result, "md")
    threshold = result.monitor.periods["2026-W27"].models["production"].threshold
    assert f"threshold {threshold:.4g}" in text
    assert "False positive rate" in text and "Share flagged" in text
    assert "2026-06-15 to 06-21" in text and "submission" not in text
