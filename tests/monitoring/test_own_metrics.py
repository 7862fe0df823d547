"""The config's own metrics in a monitor, and what its history can say of them."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import f1_score

from tests.helpers import cli
from tests.monitoring.helpers import WITH_HISTORY, arguments, monday, monitor, name, save, weeks

pytestmark = pytest.mark.usefixtures("folder")
SAVED = "metrics.saved.payoff={tp: amount, fp: -5}"


def with_amounts(*span):
    return [week.with_columns(amount=pl.int_range(pl.len()) % 50) for week in weeks(*span)]


def of_week(report, number):
    return report["monitor"]["periods"][name(number)]["models"]["m"]["metrics"]


def total(week, caught):
    worth = pl.when(pl.col("y") == 1).then(caught).otherwise(-5)
    return week.filter(pl.col("s") >= 0.3).select(worth.sum()).item()


def test_the_history_keeps_a_payoff_only_while_its_definition_stands():
    save(first := with_amounts(5))
    monitor(5, WITH_HISTORY, SAVED)
    save(with_amounts(5, 6))
    kept = monitor(6, WITH_HISTORY, SAVED, "headline=saved")
    assert of_week(kept, 0)["saved"]["total"] == total(first[0], pl.col("amount"))
    assert cli("verify", "out/report.json").exit_code == 0
    shown = cli(*arguments(6, WITH_HISTORY, SAVED, "headline=saved", formats="html,md,xlsx"))
    assert shown.exit_code in (0, 1), shown.stderr

    changed = monitor(6, WITH_HISTORY, SAVED.replace("amount", "2 * amount"))
    assert of_week(changed, 0)["saved"] == {"value": None, "reason": "rows-gone"}
    counted = monitor(6, WITH_HISTORY, SAVED.replace("amount", "7"), "metrics.n.formula=tp + fn")
    assert of_week(counted, 0)["saved"]["total"] == total(first[0], 7)
    assert of_week(counted, 0)["n"]["value"] == first[0]["y"].sum()
    assert "saved" not in of_week(monitor(6, WITH_HISTORY), 0)
    assert of_week(monitor(6, WITH_HISTORY, SAVED), 0)["saved"] == of_week(kept, 0)["saved"]


def test_a_gate_and_the_rule_payoff_outlast_the_rows():
    settings = (WITH_HISTORY, SAVED, "threshold=payoff", "gates=[{metric: saved, min: 1}]")
    save(with_amounts(5))
    before = monitor(5, *settings)
    save([with_amounts(5)[-1].head(10)])
    after = monitor(5, *settings)
    assert after["models"]["m"]["threshold"]["value"] == before["models"]["m"]["threshold"]["value"]
    assert [gate["value"] for gate in after["gates"]] == [before["gates"][0]["value"]]


def test_each_period_finds_a_metrics_own_threshold():
    top = "metrics.top={metric: precision, threshold: {rule: capacity, value: 40}}"
    settings = (WITH_HISTORY, top, "headline=top", "gates=[{metric: top, min: 0.1}]")
    save(rows := weeks(5))
    before = monitor(5, *settings)
    for number, week in enumerate(rows):
        flagged = week.filter(pl.col("s").rank("max", descending=True) <= 40)
        assert of_week(before, number)["top"]["value"] == pytest.approx(flagged["y"].mean())
    save([rows[-1].head(10)])
    [gate] = monitor(5, *settings)["gates"]
    assert (gate["outcome"], gate["value"]) == ("met", of_week(before, 4)["top"]["value"])


def test_a_fall_in_a_payoff_alone_raises_an_alert_until_it_is_back():
    rows = with_amounts(9)
    rows[6] = rows[6].with_columns(amount=pl.col("amount") // 5)
    settings = (WITH_HISTORY, SAVED, "metrics.net.formula=3 * tp - fp")

    def current(week):
        save(rows[:week])
        return [a["metric"] for a in monitor(week, *settings)["monitor"]["alerts"] if a["current"]]

    assert [current(week) for week in (6, 7)] == [[], ["saved"]]
    shown = cli(*arguments(7, *settings, "headline=saved", formats="html,md"))
    assert shown.exit_code == 1 and "got worse" not in shown.stdout
    assert current(9) == []


def test_flips_and_a_segment_on_a_joined_file_are_monitored():
    log = pl.concat(weeks(7)).with_row_index("id").with_columns(age=pl.col("id") % 80)
    site = pl.when(pl.col("id") % 3 == 0).then(pl.lit("a")).otherwise(pl.lit("b"))
    is_inside = (site == "a") & (pl.col("age") >= 20)
    is_broken = is_inside & (pl.col("t") == monday(6))
    log = log.with_columns(new=pl.when(is_broken).then(1 - pl.col("s")).otherwise("s"))
    save([log.drop("new")])
    log.select("id", "new", site=site).reverse().write_csv("new.csv")
    settings = (
        WITH_HISTORY,
        "labels.id=id",
        "models.new={file: new.csv, score: new}",
        "segments.older={site: a, age: {from: 20}}",
        "slices=[older]",
        "gates=[{metric: negative_flip_rate, max: 0.02}, {metric: recall, min: 0.5, slice: older}]",
    )
    assert monitor(6, *settings)["verdict"] == "pass"
    report, last = monitor(7, *settings), log.filter(pl.col("t") == monday(6))
    was_right, is_right = ((pl.col(c) >= 0.3) == (pl.col("y") == 1) for c in ("s", "new"))
    recall = last.filter(is_inside, y=1).select(is_right.mean()).item()
    flips, *_, in_segment = report["gates"]
    assert flips["value"] == pytest.approx(last.select((was_right & ~is_right).mean()).item())
    assert in_segment["value"] == pytest.approx(recall)
    assert ("new", "older") in {(a["model"], a["slice"]) for a in report["monitor"]["alerts"]}
    assert cli("verify", "out/report.json").exit_code == 0

    save([log.drop("new").tail(10)])
    assert monitor(7, *settings)["gates"][0]["outcome"] == "not_shown"


def test_a_background_class_stays_out_of_the_averages_when_the_rows_are_gone():
    rng, classes = np.random.default_rng(0), ["none", "a", "b"]
    y = rng.choice(classes, 3000, p=[0.6, 0.2, 0.2])
    p = np.where(rng.random(3000) < 0.7, y, rng.choice(classes, 3000))
    log = pl.DataFrame({"y": y, "p": p, "t": [monday(at // 500) for at in range(3000)]})
    save([log])
    settings = [
        WITH_HISTORY,
        "models={m: {prediction: p}}",
        "threshold=null",
        "positive_label=null",
    ]
    settings += ["gates=[{metric: f1_micro, min: 0.1}]", "metrics.j.formula=recall - fpr"]

    def f1(rows):
        return pytest.approx(f1_score(y[rows], p[rows], labels=["a", "b"], average="micro"))

    for kept in (3000, 10):
        save([log.tail(kept)])
        report = monitor(6, *settings, "average_without=[none]")
        assert report["gates"][0]["value"] == f1(slice(2500, None))
        assert of_week(report, 0)["f1_micro"]["value"] == f1(slice(500))
        reference = report["monitor"]["reference"]["models"]["m"]
        assert reference["metrics"]["f1_micro"]["value"] == f1(slice(2000))
        assert "j_macro" in reference["smallest_fall"]
