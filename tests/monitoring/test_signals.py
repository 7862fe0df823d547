"""What is seen without labels, what must not pass unseen, and what it is put down to."""

from datetime import date

import numpy as np
import polars as pl
import pytest

from reportgen.monitoring.control_limits import angle
from tests.helpers import cli
from tests.monitoring.helpers import arguments, monitor, name, save, unlabelled, week, weeks
from tests.monitoring.test_alerts import scrambled
from tests.monitoring.test_control_limits import day, series
from tests.monitoring.test_slices_and_causes import IN_C, SETTINGS, broken, shops, watch

ROW = pl.int_range(pl.len())


def current(found, *keys):
    return {tuple(each[key] for key in keys) for each in found["alerts"] if each["current"]}


def page(folder, after, *overrides):
    assert cli(*arguments(after, *overrides, "language=zh", formats="html")).exit_code in (0, 1)
    cli(*arguments(after, *overrides, formats="html"))
    return (folder / "out/report.html").read_text()


def test_the_share_flagged_is_seen_before_any_label():
    last = unlabelled(week(4)).with_columns(pl.col("s") ** 0.4)
    save([*weeks(4), last])
    (alert,) = (a for a in monitor(5)["monitor"]["alerts"] if a["kind"] == "flag_rate")
    assert alert["value"] == pytest.approx((last["s"] >= 0.3).mean())
    assert alert["reference"] == pytest.approx((pl.concat(weeks(4))["s"] >= 0.3).mean())


def test_one_slice_that_flags_nothing_is_neither_all_rows_nor_its_neighbours():
    save([*map(shops, range(4)), broken(shops(4), pl.col("shop") == "a")])
    report = monitor(5, *SETTINGS)
    assert ("flag_rate", "a") in current(report["monitor"], "kind", "slice_value")
    assert [cause["slice_value"] for cause in report["monitor"]["causes"]] == ["a"]
    slices = report["models"]["m"]["slices"]["shop"]
    assert [value for value, each in slices.items() if each["underperforms"]] == ["a"]


def test_the_share_flagged_is_watched_across_versions():
    new = [unlabelled(week(n)).with_columns(s=0.01, v=pl.lit(f"v{n}")) for n in range(4, 10)]
    save([*(each.with_columns(v=pl.lit("v0")) for each in weeks(4)), *new])
    found = monitor(10, "monitor.version=v")["monitor"]
    assert current(found, "kind", "period") == {("flag_rate", name(9))}


@pytest.mark.parametrize("task", ["multiclass", "multilabel"])
def test_a_class_that_one_slice_is_no_longer_given(folder, task):
    def answers(number):
        rng = np.random.default_rng(number)
        truth, other = (pl.Series(rng.choice(list("wxyz"), 3000)) for _ in range(2))
        frame = shops(number).with_columns(
            y=truth, p=truth.zip_with(pl.Series(rng.random(3000) < 0.8), other)
        )
        if task == "multilabel":
            frame = frame.with_columns(
                pl.when(ROW % 3 == 0).then(pl.col(c) + "|v").otherwise(c).alias(c) for c in "yp"
            )
        if number < 4:
            return frame
        lost = pl.when(IN_C).then(pl.col("p").str.replace("z", "x").str.replace("y", "w"))
        return unlabelled(frame.with_columns(p=lost.otherwise("p")))

    save(map(answers, range(5)))
    split = ', split: "|"' * (task == "multilabel")
    (folder / "m.yaml").write_text(
        f"task: {task}\nlabels: {{file: log.csv, column: y{split}}}\n"
        "models: {m: {prediction: p}}\nmonitor: {time: t}"
    )
    assert monitor(4, *SETTINGS)["monitor"]["alerts"] == []
    found = monitor(5, *SETTINGS)["monitor"]
    alert = found["alerts"][found["causes"][0]["alert"]]
    assert (alert["kind"], alert["slice_value"], alert["value"]) == ("flag_rate", "c", 0)
    assert f"share predicted as “{alert['label']}”" in page(folder, 5, *SETTINGS)


@pytest.mark.parametrize(("where", "place"), [(IN_C, "c"), (pl.lit(True), None)])
@pytest.mark.parametrize(("value", "metric"), [(0.0, "commonest_share"), (None, "missing_share")])
def test_a_broken_feed_is_an_alert_by_itself(folder, where, place, value, metric):
    amount = pl.when(where).then(value).otherwise("amount")
    found = watch(unlabelled(shops(4).with_columns(amount=amount)))
    assert current(found, "kind", "feature", "metric", "slice_value") == {
        ("feature", "amount", metric, place)
    }
    (cause,) = found["causes"]
    assert (found["diagnosis"], cause["slice_value"], cause["feature"]) == (
        "feed_broken",
        place,
        "amount",
    )
    assert "the feed of a feature broke" in page(folder, 5, *SETTINGS)


def test_a_feature_that_often_comes_near_one_value_may_reach_it():
    shares = [0.7, 0.9, 0.8, 0.97, 1]
    save(week(n).with_columns(clear=1000 * share > ROW) for n, share in enumerate(shares))
    assert monitor(5, "monitor.features=[clear]")["verdict"] == "pass"


def test_gates_that_need_no_label_test_the_newest_period(folder):
    last = unlabelled(shops(5)).with_columns(s=pl.when(IN_C).then(0.9).otherwise("s"))
    save([*map(shops, range(5)), last])
    settings = (
        "fairness={groups: [shop], favourable: 1}",
        "gates=[{metric: recall, min: 0.5}, {metric: selection_rate, max: 0.5},"
        "{metric: selection_rate, max: 0.5, slice: shop},"
        "{metric: selection_ratio, min: 0.8, slice: shop}]",
    )
    recall, whole, *others = monitor(6, *settings)["gates"]
    assert (recall["outcome"], recall.get("period")) == ("met", None)
    assert (whole["outcome"], whole["period"]) == ("met", name(5))
    assert whole["value"] == pytest.approx((last["s"] >= 0.3).mean())
    assert {(g["metric"], g["slice_value"]) for g in others if g["outcome"] != "met"} == {
        ("selection_rate", "c"),
        ("selection_ratio", "a"),
        ("selection_ratio", "b"),
    }
    assert cli("verify", "out/report.json").exit_code == 0
    assert f"({name(5)})" in page(folder, 6, *settings)


@pytest.mark.parametrize(("after", "causes"), [(16, set()), (17, {("labels_overdue",)})])
def test_labels_that_have_stopped_are_overdue_without_labels_due(after, causes):
    save([week(n, 200) if n < 5 else unlabelled(week(n, 200)) for n in range(17)])
    assert current(monitor(after)["monitor"], "cause") == causes


def test_the_only_labelled_rows_have_no_score():
    save([*weeks(4), unlabelled(week(4), 30).with_columns(s=pl.when(ROW >= 30).then("s"))])
    assert current(monitor(5)["monitor"], "cause", "value") == {("unscored", 30)}


@pytest.mark.parametrize(
    ("group", "cause"),
    [(pl.lit("other"), "gated_slice_gone"), (pl.lit(None, pl.String), "gated_column_empty")],
)
def test_a_gate_that_has_lost_its_slices(folder, group, cause):
    usual = pl.when(ROW < 30).then(pl.lit("vip")).otherwise(pl.lit("other"))
    save([*(each.with_columns(g=usual) for each in weeks(4)), week(4).with_columns(g=group)])
    gate = "gates=[{metric: accuracy, min: 0.5, slice: g}]"
    assert current(monitor(5, gate)["monitor"], "cause") == {(cause,)}
    assert "shows nothing" in page(folder, 5, gate)


@pytest.mark.parametrize(
    "thinned",
    [lambda each: each.with_columns(y=pl.col("y") * 0), lambda each: unlabelled(each, 20)],
)
def test_a_reference_with_one_class_or_almost_no_labels(thinned):
    save([*map(thinned, weeks(4)), week(4)])
    assert ("no_reference",) in current(monitor(5)["monitor"], "cause")


def test_an_outage_in_the_reference_does_not_hide_the_next(folder):
    save(scrambled(week(n), 0.4) if n in (1, 4) else week(n) for n in range(5))
    found = monitor(5)["monitor"]
    assert ("roc_auc", False) in current(found, "metric", "lost_lead")
    assert found["reference"]["models"]["m"]["usual"]["roc_auc"]["outages"] == [name(1)]
    assert f"leaves out {name(1)}" in page(folder, 5)


def test_half_the_lead_is_lost_within_a_range_that_says_nothing(folder):
    save(scrambled(week(n, 3000), share) for n, share in enumerate([0, 0.6, 0.1, 0.5, 1]))
    found = monitor(5)["monitor"]
    assert ("roc_auc", True) in current(found, "metric", "lost_lead")
    assert found["reference"]["models"]["m"]["usual"]["recall"]["too_wide"]
    assert "varies too much to be watched" in page(folder, 5)


@pytest.mark.parametrize(("rows", "span"), [(28, 2), (8, 4)])
def test_a_small_slice_is_pooled_over_periods(rows, span):
    def with_small(number):
        wrong = pl.when((rows > ROW) & (number >= 8)).then(1.0 - pl.col("y")).otherwise("s")
        return week(number).with_columns(g=rows > ROW, s=wrong)

    save(map(with_small, range(12)))
    assert monitor(8, "slices=[g]")["verdict"] == "pass"
    found = monitor(12, "slices=[g]")["monitor"]
    assert ("fpr", span, 1) in current(found, "metric", "span", "value")


def test_labels_that_are_all_0_are_no_worse_model(folder):
    save([*weeks(4), week(4).with_columns(y=pl.col("y") * 0)])
    assert monitor(5)["monitor"]["diagnosis"] == "labels_changed"
    text = page(folder, 5)
    assert "the labels changed" in text
    assert "got worse" not in text


def test_a_period_has_one_psi_after_a_new_version():
    def scored(number):
        power = 1 if number < 4 else 1.1 if number < 9 else 2.5
        return week(number).with_columns(
            pl.col("s") ** power, v=pl.lit("v1" if number < 4 else "v2")
        )

    save(map(scored, range(10)))
    found = monitor(10, "monitor.version=v")["monitor"]
    (alert,) = (each for each in found["alerts"] if each["kind"] == "score_drift")
    assert alert["value"] == found["periods"][name(9)]["models"]["m"]["psi"]
    assert found["periods"][name(8)]["models"]["m"]["psi"] < 0.05


@pytest.mark.parametrize(("position", "is_back"), [(0.0, True), (-0.02, False), (0.03, True)])
def test_a_value_is_back_near_the_centre_and_not_when_merely_less_significant(position, is_back):
    assert series([0, 0, 0, 0, -0.04, position]).is_back(-0.04, day(4), day(5)) == is_back


def test_noisy_periods_show_a_recovery_only_together():
    noisy, fault = series([0] * 9, variance=0.03**2), angle(0.46) - angle(0.5)
    assert [noisy.is_back(fault, day(4), day(n)) for n in (5, 6, 7)] == [False, False, True]
    assert not noisy.is_back(fault, day(4), date.max)
