"""Planted faults must be found where they were planted, and be put down to what was changed."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import recall_score, roc_auc_score

from reportgen.sources import limits
from tests.monitoring.helpers import WITH_HISTORY, monitor, name, save, unlabelled, week

SETTINGS = ("slices=[shop]", "monitor.features=[amount, channel]")
IN_C = pl.col("shop") == "c"


def shops(number, shares=(0.5, 0.3, 0.2), **more):
    rng, rows = np.random.default_rng([7, number]), 3000
    return week(number, rows, **more).with_columns(
        shop=rng.choice(["a", "b", "c"], rows, p=shares),
        amount=rng.lognormal(3, 1, rows).round(2),
        channel=rng.choice(["web", "app"], rows),
    )


def broken(frame, where=IN_C, **features):
    changes = {"s": pl.col("s") / 50, **features}
    return frame.with_columns(
        pl.when(where).then(value).otherwise(key).alias(key) for key, value in changes.items()
    )


def watch(*last, more=()):
    save([*map(shops, range(4)), *last])
    return monitor(4 + len(last), *SETTINGS, *more)["monitor"]


def test_healthy_slices_raise_nothing_and_have_the_metrics_of_their_rows():
    report = watch(shops(4), shops(5))
    assert (report["alerts"], report["causes"], report["diagnosis"]) == ([], [], None)
    own = shops(5).filter(IN_C)
    series = report["slices"][2]["models"]["m"]
    assert report["slices"][2]["rows"][name(5)] == len(own)
    assert [series[metric]["values"][name(5)] for metric in ("roc_auc", "recall")] == pytest.approx(
        [roc_auc_score(own["y"], own["s"]), recall_score(own["y"], own["s"] >= 0.3)], abs=1e-6
    )


@pytest.mark.parametrize(
    ("feature", "value", "change", "shown"),
    [
        ("amount", pl.lit(0.0), "constant", "0"),
        ("amount", pl.lit(None), "missing", None),
        ("amount", pl.col("amount") * 100, "distribution", None),
        ("channel", pl.col("channel").replace("app", "kiosk"), "new_category", "kiosk"),
        ("channel", pl.lit("web"), "constant", "web"),
    ],
)
def test_the_slice_and_the_feature_are_named(feature, value, change, shown):
    report = watch(*(broken(shops(n), **{feature: value}) for n in (4, 5)))
    cause = report["causes"][0]
    assert (cause["slice_value"], cause["feature"], cause["since"]) == ("c", feature, name(4))
    assert (cause["shift"]["change"], cause["shift"]["value"]) == (change, shown)
    assert (report["diagnosis"], report["alerts"][cause["alert"]]["shape"]) == (
        "feed_broken" if change in ("constant", "missing") else "model_worse",
        "step",
    )


def test_a_fault_in_all_slices_is_put_down_to_none():
    cause = watch(broken(shops(4), pl.lit(True), amount=pl.lit(None)))["causes"][0]
    assert (cause["slice"], cause["feature"], cause["shift"]["share"]) == (None, "amount", 1)


def test_a_slice_drifts_before_its_labels_come():
    report = watch(unlabelled(broken(shops(4))))
    assert (report["causes"][0]["slice_value"], report["causes"][0]["feature"]) == ("c", None)
    assert report["diagnosis"] == "unclear"


def test_a_feature_that_only_drifts_raises_no_alert():
    report = watch(shops(4).with_columns(pl.col("amount") * 100))
    assert report["periods"][name(4)]["features"]["amount"]["psi"] > 1
    assert not report["alerts"]


def test_a_fall_that_is_due_to_the_mix():
    def hard_in_c(frame):
        return broken(frame, IN_C & (pl.col("amount") > 10))

    usual = [hard_in_c(shops(n, (0.5, 0.4, 0.1))) for n in range(4)]
    save([*usual, hard_in_c(shops(4, (0.1, 0.1, 0.8)))])
    report = monitor(5, *SETTINGS)["monitor"]
    cause = report["causes"][0]
    alert, split = report["alerts"][cause["alert"]], cause["split"]
    assert report["diagnosis"] == "mix_moved"
    assert split["mix"] + split["within"] == pytest.approx(alert["value"] - alert["reference"])


def test_scores_that_move_while_the_model_holds():
    low = pl.col("s") < 0.3
    moved = shops(4).with_columns(s=pl.when(low).then(pl.col("s") / 20).otherwise("s"))
    assert watch(moved)["diagnosis"] == "population_moved"


def test_a_slice_that_vanishes_and_one_that_appears():
    report = watch(*(shops(n).with_columns(pl.col("shop").replace("c", "d")) for n in (4, 5)))
    changes = {(c["slice_value"], c["change"], c["since"]) for c in report["slice_changes"]}
    assert changes == {("c", "vanished", name(4)), ("d", "appeared", name(4))}
    assert [(a["kind"], a["slice_value"]) for a in report["alerts"]] == [("volume", "c")] * 2


def test_a_lasting_fault_does_not_widen_the_limits():
    bad = [broken(shops(n), pl.col("amount") > 20 + 30 * (n % 2)) for n in range(4, 12)]
    first, later = watch(bad[0]), watch(*bad)
    usual = [each["reference"]["models"]["m"]["usual"]["recall"] for each in (first, later)]
    assert usual[0] == usual[1]
    assert later["causes"][0]["since"] == name(4)


def test_one_week_at_a_time_finds_the_same_cause():
    for number in range(5):
        save([broken(shops(4), amount=pl.lit(0.0)) if number == 4 else shops(number)])
        report = monitor(number + 1, *SETTINGS, WITH_HISTORY)["monitor"]
        assert report["new_history"] == (number == 0)
    assert (report["causes"][0]["slice_value"], report["causes"][0]["feature"]) == ("c", "amount")


def test_a_history_without_slices_goes_on():
    save(map(shops, range(4)))
    monitor(4, WITH_HISTORY)
    save([*map(shops, range(4, 8)), broken(shops(8))])
    report = monitor(9, *SETTINGS, WITH_HISTORY)["monitor"]
    assert (report["causes"][0]["slice_value"], report["slice_changes"]) == ("c", [])


def test_rows_past_memory_give_the_same_cause(monkeypatch):
    last = broken(shops(4), amount=pl.lit(0.0))
    in_memory = watch(last)["causes"][0]
    monkeypatch.setattr(limits, "MAX_ROWS_IN_MEMORY", 100)
    counted = watch(last)["causes"][0]
    assert (counted["slice_value"], counted["shift"]) == ("c", in_memory["shift"])


def test_many_classes(folder):
    def answers(number):
        rng = np.random.default_rng(number)
        frame = shops(number).with_columns(y=rng.integers(0, 8, 3000), luck=rng.random(3000))
        is_right = pl.col("luck") < pl.when(IN_C & (number == 4)).then(0.6).otherwise(0.85)
        return frame.with_columns(p=pl.when(is_right).then("y").otherwise((pl.col("y") + 1) % 8))

    save(map(answers, range(5)))
    (folder / "m.yaml").write_text(
        "labels: {file: log.csv, column: y}\nmodels: {m: {prediction: p}}\nmonitor: {time: t}"
    )
    assert monitor(5, *SETTINGS)["monitor"]["causes"][0]["slice_value"] == "c"


def test_features_of_every_kind_with_weights_and_clusters():
    def odd(frame):
        row = pl.int_range(pl.len())
        return frame.with_columns(
            id=pl.format("{}-{}", "t", row),
            empty=pl.lit(None, pl.String),
            flag=row % 2 == 0,
            stray=pl.when(row % 50 == 0)
            .then(pl.lit("ERROR"))
            .otherwise(pl.col("amount").cast(str)),
            w=row % 3,
            person=row // 4,
        )

    save(map(odd, [*map(shops, range(4)), broken(shops(4), amount=pl.lit(None))]))
    features = "monitor.features=[id, empty, flag, stray, shop, s, t]"
    settings = ("slices=[shop, amount]", features, "labels.weight=w", "labels.cluster=person")
    report = monitor(5, *settings, "monitor.version=empty", WITH_HISTORY)["monitor"]
    assert report["periods"][name(4)]["features"]["empty"] == {"psi": 0, "missing": 1}
    assert (report["causes"][0]["slice_value"], report["versions"]) == ("c", [])
    assert report["causes"][0]["feature"] in ("stray", "s")
    assert b"2026-01-05-7" not in Path("history.sqlite").read_bytes()
