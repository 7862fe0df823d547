import polars as pl
import pytest
from sklearn.metrics import recall_score, roc_auc_score

from tests.monitoring.helpers import alerts, metrics, monitor, name, save, unlabelled, week, weeks


def scrambled(frame, share):
    """The same scores and labels, with this share of the scores on the wrong rows."""
    moved = round(share * len(frame))
    scores = pl.concat([frame["s"][:moved].shuffle(seed=0), frame["s"][moved:]])
    return frame.with_columns(s=scores)


def test_healthy_weeks_raise_nothing():
    save(weeks(20))
    report = monitor(20)
    assert (alerts(report), report["verdict"]) == (set(), "pass")


@pytest.mark.parametrize(
    ("last", "kinds"),
    [
        (scrambled(week(4), 0.5), {"performance"}),
        (
            week(4).with_columns(
                s=pl.when(pl.col("s") < 0.3).then(pl.col("s") / 20).otherwise("s")
            ),
            {"score_drift"},
        ),
        (week(4, rows=400), {"volume"}),
        (week(4, rows=2000), {"volume"}),
        (week(4).clear(), {"no_data"}),
    ],
)
def test_each_change_raises_its_own_kind_and_fails_the_verdict(last, kinds):
    save([*weeks(4), last])
    report = monitor(5)
    assert (alerts(report), report["verdict"]) == ({(name(4), kind) for kind in kinds}, "fail")
    assert monitor(5, "fail_on=never")["verdict"] != "fail"


def test_more_positives_are_no_fall_in_performance():
    busy = week(4, rows=3000)
    save([*weeks(4), pl.concat([busy.filter(y=1).head(350), busy.filter(y=0).head(650)])])
    assert {kind for _, kind in alerts(monitor(5))} - {"score_drift"} == {"prevalence"}


def test_a_significant_change_must_also_be_large_enough():
    save([*weeks(4), week(4, rows=800)])
    assert not alerts(monitor(5))
    assert alerts(monitor(5, "monitor.alerts.volume=0.1")) == {(name(4), "volume")}


def test_a_noisy_reference_widens_what_is_usual():
    save([week(n, rows=rows) for n, rows in enumerate([500, 1500, 700, 1300, 500])])
    assert not alerts(monitor(5))


def test_a_slow_slide_is_seen_over_several_weeks():
    save([*weeks(8), *(scrambled(week(n), 0.06) for n in range(8, 16))])
    found = monitor(16, "monitor.reference=8")["monitor"]["alerts"]
    assert any(alert["kind"] == "performance" and alert["span"] > 1 for alert in found)


def test_an_incident_that_is_over_no_longer_fails_the_verdict():
    save([*weeks(4), scrambled(week(4), 0.5), week(5)])
    report = monitor(6)
    assert (alerts(report), report["verdict"]) == ({(name(4), "performance")}, "pass")


def test_a_week_without_labels_is_estimated_and_then_restated():
    save([*weeks(4), unlabelled(week(4))])
    early = monitor(5)["monitor"]["periods"][name(4)]
    y, s = week(4)["y"], week(4)["s"]
    assert (early["provisional"], early["labelled"], early["models"]["m"]["metrics"]) == (
        True,
        0,
        {},
    )
    estimated = early["models"]["m"]["estimated"]
    assert estimated["roc_auc"]["value"] == pytest.approx(roc_auc_score(y, s), abs=0.03)
    assert estimated["recall"]["value"] == pytest.approx(recall_score(y, s >= 0.3), abs=0.06)

    save(weeks(5))
    late = monitor(5)["monitor"]["periods"][name(4)]
    assert (late["provisional"], late["models"]["m"]["estimated"]) == (False, {})


def test_an_estimate_never_passes_a_gate():
    save([*weeks(4), scrambled(week(4), 1), unlabelled(week(5))])
    report = monitor(6, "gates=[{metric: roc_auc, min: 0.8}]")
    assert (
        report["monitor"]["periods"][name(5)]["models"]["m"]["estimated"]["roc_auc"]["value"] > 0.8
    )
    assert (report["monitor"]["judged"], report["gates"][0]["passed"]) == (name(4), False)


def test_a_few_early_labels_do_not_hide_the_bad_week_before():
    save([*weeks(4), scrambled(week(4), 0.5), unlabelled(week(5), keeping=20)])
    assert monitor(6)["verdict"] == "fail"


def test_usual_ranges_follow_each_metric_s_own_range():
    save([each.with_columns(s=1 - pl.col("s")) for each in weeks(6)])
    report = monitor(6, "headline=[mcc, gini, log_loss]")
    usual = report["monitor"]["reference"]["models"]["m"]["usual"]
    assert usual["mcc"]["high"] < 0
    assert usual["log_loss"]["low"] > 1
    for metric in ("mcc", "gini", "log_loss"):
        values = [each[metric]["value"] for each in metrics(report).values()]
        assert usual[metric]["low"] < min(values) <= max(values) < usual[metric]["high"]
    for end in ("low", "high"):
        assert usual["gini"][end] == pytest.approx(2 * usual["roc_auc"][end] - 1)
