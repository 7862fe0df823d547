"""The multilabel task, held to scikit-learn and to a bootstrap of whole rows."""

import json

import numpy as np
import polars as pl
import pytest
import yaml
from scipy import special
from sklearn import metrics as oracle

import reportgen
from reportgen.sources import limits
from tests.helpers import cli, values

NAMES = np.array(list("abcd"))
AVERAGES = ("macro", "micro", "weighted")


def simulated(seed=0, rows=400):
    """The truth, and the scores of two models. Both the classes and the errors go together."""
    rng = np.random.default_rng(seed)
    latent, error = rng.normal(size=(2, rows, 1)) + 0.7 * rng.normal(size=(2, rows, 4))
    latent -= np.array([0.2, 0.6, 1.0, 1.4])
    other = latent + error + rng.normal(size=(rows, 4))
    return latent > 0, special.expit(latent + error).round(3), special.expit(other).round(3)


def family(prefix, matrix):
    return {f"{prefix}_{name}": matrix[:, index] for index, name in enumerate(NAMES)}


def table(seed=0, rows=400, **more):
    true, first, second = simulated(seed, rows)
    return pl.DataFrame(family("y", true * 1) | family("p", first) | family("q", second) | more)


def config(file, labels=None, **settings):
    source = {"file": file, "columns": "y_{class}"} | (labels or {})
    usual = {"task": "multilabel", "average": "macro", "models": {"p": {"scores": "p_{class}"}}}
    return usual | {"labels": source} | settings


def review(file, labels=None, **settings):
    return reportgen.evaluate(config(file, labels, **settings)).to_dict()


def expected(true, scores, predicted, weight=None):
    options = {"sample_weight": weight}
    found = {
        "subset_accuracy": oracle.accuracy_score(true, predicted, **options),
        "hamming_loss": oracle.hamming_loss(true, predicted, **options),
        "f1_samples": oracle.f1_score(
            true, predicted, average="samples", zero_division=1, **options
        ),
    }
    for average in AVERAGES:
        options["average"] = average
        for name in ("precision", "recall", "f1"):
            found[f"{name}_{average}"] = getattr(oracle, f"{name}_score")(
                true, predicted, **options
            )
        for name in ("roc_auc", "average_precision"):
            found[f"{name}_{average}"] = getattr(oracle, f"{name}_score")(true, scores, **options)
    return found


def assert_matches(metrics, wanted):
    assert {name: metrics[name]["value"] for name in wanted} == pytest.approx(wanted, abs=1e-9)


BOTH = {"p": {"scores": "p_{class}"}, "q": {"scores": "q_{class}"}}


@pytest.mark.parametrize("rows_in_memory", [10**6, 10])
def test_every_metric_slice_and_count_on_each_engine(rows_in_memory, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS_IN_MEMORY", rows_in_memory)
    true, scores, other = simulated()
    weight, group = np.random.default_rng(1).uniform(0.2, 3, 400), np.arange(400) % 2
    cuts = {"a": 0.5, "b": 0.4, "c": 0.6, "d": 0.3}
    report = review(
        table(w=weight, g=group, c=np.arange(400) // 4),
        {"weight": "w", "cluster": "c"},
        models=BOTH,
        slices=["g"],
        threshold={"per_class": cuts},
        gates=[{"metric": "recall", "class": "b", "max_drop": 0.5}],
    )
    model, (said, said_too) = (
        report["models"]["p"],
        (s >= [*cuts.values()] for s in (scores, other)),
    )
    assert_matches(model["metrics"], expected(true, scores, said, weight))
    odd = model["slices"]["g"]["1"]
    assert_matches(odd["metrics"], expected(true[1::2], scores[1::2], said[1::2], weight[1::2]))
    assert (odd["rows"], report["data"]["rows"]) == (200, 400)
    assert report["data"]["counts"] == dict(zip(NAMES, true.sum(axis=0), strict=True))
    tables = oracle.multilabel_confusion_matrix(true, said, sample_weight=weight)
    found = [model["class_confusion"][name]["matrix"] for name in NAMES]
    assert np.array(found) == pytest.approx(tables[:, ::-1, ::-1])
    was, now = ((each == true).all(axis=1) for each in (said, said_too))
    changes = report["changes"]["q"]
    assert (changes["fixed"], changes["broken"]) == pytest.approx(
        (weight @ (now & ~was), weight @ (was & ~now))
    )
    recalls = [
        oracle.recall_score(true[:, 1], s[:, 1], sample_weight=weight) for s in (said, said_too)
    ]
    assert report["gates"][0]["value"] == pytest.approx(recalls[1] - recalls[0])


def test_standard_errors_are_those_of_resampling_whole_rows():
    (true, first, second), rng = simulated(), np.random.default_rng(2)
    report = review(table(), models=BOTH)

    def statistics(rows):
        y, found = true[rows], []
        for scores in (first[rows], second[rows]):
            f1 = [oracle.f1_score(y, scores >= 0.5, average=each) for each in ("macro", "micro")]
            found.append([*f1, oracle.roc_auc_score(y, scores, average="micro")])
        return [found[0], np.subtract(found[1], found[0])]

    spread = np.std([statistics(rng.integers(400, size=400)) for _ in range(150)], axis=0)
    groups = (report["models"]["p"]["metrics"], report["comparisons"]["q"])
    errors = [
        [each[name]["se"] for name in ("f1_macro", "f1_micro", "roc_auc_micro")] for each in groups
    ]
    assert np.array(errors) == pytest.approx(spread, rel=0.2)


def test_copies_of_a_row_in_one_cluster_add_nothing():
    rows = table(c=np.arange(400))
    alone, copied = review(rows), review(pl.concat([rows] * 5), {"cluster": "c"})
    for name, estimate in alone["models"]["p"]["metrics"].items():
        other = copied["models"]["p"]["metrics"][name]
        assert other["high"] - other["low"] == pytest.approx(
            estimate["high"] - estimate["low"], rel=0.08
        )


def test_a_rule_is_tuned_for_each_class_on_the_other_rows():
    true, scores, _ = simulated()
    rule = {"rule": "min_recall", "value": 0.8, "tune_on": {"g": 0}}
    model = review(table(g=np.arange(400) % 2), threshold=rule)["models"]["p"]
    cuts = [model["threshold"]["per_class"][name]["value"] for name in NAMES]
    for index, cut in enumerate(cuts):
        positives = scores[::2, index][true[::2, index]]
        assert (positives >= cut).mean() >= 0.8 > (positives > cut).mean()
    assert_matches(model["metrics"], expected(true[1::2], scores[1::2], scores[1::2] >= cuts))


def test_tuning_on_the_reported_rows_widens_averages_and_differences():
    def with_threshold(threshold):
        return review(table(), models=BOTH | {"q": BOTH["q"] | {"threshold": threshold}})

    tuned = with_threshold("f_beta")
    cuts = tuned["models"]["q"]["threshold"]["per_class"]
    fixed = with_threshold({"per_class": {name: each["value"] for name, each in cuts.items()}})
    for part in (lambda r: r["models"]["q"]["metrics"], lambda r: r["comparisons"]["q"]):
        assert part(tuned)["f1_macro"]["value"] == part(fixed)["f1_macro"]["value"]
        assert part(tuned)["f1_macro"]["low"] < part(fixed)["f1_macro"]["low"] - 0.005


def test_the_class_that_is_predicted_when_another_is_missed():
    rows = pl.DataFrame({"y": ["a", "a", "a|c", "a", "b"], "p": ["b", "b", "b|c", "a|b", ""]})
    report = review(
        rows, {"columns": None, "column": "y", "split": "|"}, models={"m": {"prediction": "p"}}
    )
    assert report["models"]["m"]["mistakes"] == [
        {"actual": "a", "predicted": "b", "weight": 3, "share": 0.75}
    ]


def test_one_inverted_class_and_a_model_that_predicts_nothing_are_found():
    inverted = review(table().with_columns(p_c=1 - pl.col("p_c")))
    [finding] = [each for each in inverted["findings"] if each["code"] == "scores-inverted"]
    assert finding["facts"]["label"] == "c"
    assert "accuracy-trap" in {each["code"] for each in review(table(), threshold=1)["findings"]}


def test_a_slice_in_which_classes_are_missed_is_found():
    is_weak = np.arange(1200) < 400
    rows = table(rows=1200, g=is_weak, h=np.arange(1200) % 3).with_columns(
        pl.when("g").then(pl.col(f"p_{name}") / 2).otherwise(f"p_{name}").alias(f"p_{name}")
        for name in NAMES
    )
    found = review(rows, slices=["g", "h"])["findings"]
    assert [f["facts"]["column"] for f in found if f["code"] == "slice-underperforms"] == ["g"]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"threshold": {"per_class": {"a": 0.5}}}, "no threshold for 'b'"),
        ({"threshold": {"per_class": {"z": 0.5}, "value": 0.5}}, "not one of the classes"),
        ({"gates": [{"metric": "accuracy", "min": 0.5}]}, "subset_accuracy"),
        ({"models": {"m": {"score": "p_a"}}}, "a score for each class"),
        ({"task": None}, "task: multilabel"),
    ],
)
def test_what_cannot_be_honoured_is_refused(settings, words):
    with pytest.raises(reportgen.ReportgenError, match=words):
        review(table(), **settings)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_report_with_samples_and_folds_is_written_and_verifies(language, tmp_path):
    part = np.array(["train", "test"])[np.arange(400) % 2]
    table(s=part, f=np.arange(400) % 3).write_csv(tmp_path / "d.csv")
    settings = {"samples": {"column": "s", "judge": "test", "reference": "train"}}
    content = config(
        "d.csv", {"fold": "f"}, models=BOTH, language=language, threshold="youden", **settings
    )
    (tmp_path / "c.yaml").write_text(yaml.safe_dump(content))
    built = cli(
        "build",
        tmp_path / "c.yaml",
        "--out",
        tmp_path / "out",
        "--format",
        "html,json,md,junit,mistakes",
    )
    assert built.exit_code == 0, built.stderr
    report = json.loads((tmp_path / "out/report.json").read_bytes())
    assert (
        report["samples"]["train"]["rows"]
        == sum(report["models"]["p"]["folds"]["rows"].values())
        == 200
    )
    assert cli("verify", tmp_path / "out/report.json").exit_code == 0


def test_monitoring_alerts_on_a_fall_and_keeps_periods_whose_rows_are_gone(tmp_path):
    week = np.arange(4000) // 500
    days = np.datetime64("2026-01-05") + 7 * week
    rows = table(rows=4000, day=days.astype(str), g=np.arange(4000) % 2).with_columns(
        pl.when(pl.Series(week == 7))
        .then(pl.col(f"p_{n}").reverse())
        .otherwise(f"p_{n}")
        .alias(f"p_{n}")
        for n in NAMES
    )
    monitor = {"time": "day", "every": "week", "reference": 4, "history": "h.sqlite"}
    content = config("d.csv", monitor=monitor, threshold="f_beta", slices=["g"])
    (tmp_path / "c.yaml").write_text(yaml.safe_dump(content))

    def run(part, as_of):
        part.write_csv(tmp_path / "d.csv")
        ran = cli(
            "monitor",
            tmp_path / "c.yaml",
            "--as-of",
            as_of,
            "--out",
            tmp_path / "out",
            "--format",
            "html,json",
        )
        assert ran.exit_code < 2, ran.stderr
        return json.loads((tmp_path / "out/report.json").read_bytes())

    quiet = run(rows[:3500], "2026-02-23")
    assert quiet["monitor"]["alerts"] == []
    shares = quiet["monitor"]["periods"]["2026-W02"]["class_shares"]
    assert shares == pytest.approx(
        dict(zip(NAMES, simulated(rows=4000)[0][:500].mean(axis=0), strict=True))
    )
    fallen = run(rows[3500:], "2026-03-02")
    assert {(a["period"], a["kind"]) for a in fallen["monitor"]["alerts"]} == {
        ("2026-W09", "performance")
    }
    recalled = run(rows[:0], "2026-03-02")
    assert values(recalled["models"]["p"]["metrics"]) == pytest.approx(
        values(fallen["models"]["p"]["metrics"])
    )
    assert recalled["models"]["p"]["class_confusion"] == fallen["models"]["p"]["class_confusion"]


INVENTING = {
    "y": ["a|b", "a", "", "c", "b"],
    "plain": ["a", "a", "c", "c", "b"],
    "wordy": ["a|b|made up", "a", "other", "c", "made up"],
}


@pytest.mark.parametrize("rows_in_memory", [10**6, 2])
@pytest.mark.parametrize("classes", [[], ["a", "b", "c"]])
def test_an_invented_name_is_an_error_and_adds_no_class(classes, rows_in_memory, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS_IN_MEMORY", rows_in_memory)
    rows = pl.concat([pl.DataFrame(INVENTING)] * 5)  # a name is quoted only if five rows share it
    labels = {"file": rows, "column": "y", "split": "|"}
    models = {name: {"prediction": name} for name in ("plain", "wordy")}
    content = {"task": "multilabel", "labels": labels, "models": models, "classes": classes}
    gates = [{"metric": "invalid_rate", "max_drop": 0.1}]
    report = reportgen.evaluate(content | {"baseline": "plain", "gates": gates}).to_dict()
    assert report["data"]["classes"] == ["a", "b", "c"]
    plain, wordy = (report["models"][name]["metrics"] for name in models)
    assert_matches(plain, {"hamming_loss": 2 / 15, "subset_accuracy": 3 / 5, "invalid_rate": 0})
    by_hand = {"subset_accuracy": 2 / 5, "f1_samples": (4 / 5 + 1 + 0 + 1 + 0) / 5}
    # One class is missed, and three invented names are false alarms.
    assert_matches(wordy, by_hand | {"hamming_loss": 4 / 15, "invalid_rate": 3 / 5})
    (found,) = (each for each in report["findings"] if each["code"] == "prediction-not-a-class")
    assert (found["model"], found["severity"]) == ("wordy", "error")
    assert found["facts"]["answers"] == ["made up", "other"]
    assert [gate["passed"] for gate in report["gates"]] == [False]


def test_history_remembers_the_invented_names(tmp_path):
    weeks = [pl.DataFrame(INVENTING).with_columns(t=pl.date(2026, 1, day)) for day in (5, 12, 19)]
    content = {
        "task": "multilabel",
        "labels": {"file": "d.csv", "column": "y", "split": "|"},
        "models": {"m": {"prediction": "wordy"}},
        "monitor": {"time": "t", "reference": 2, "history": "h.sqlite"},
    }
    (tmp_path / "c.yaml").write_text(yaml.safe_dump(content))
    for rows in (pl.concat(weeks), weeks[0].clear()):
        rows.write_csv(tmp_path / "d.csv")
        options = ("--as-of", "2026-01-26", "--out", tmp_path / "out", "--format", "json,html")
        ran = cli("monitor", tmp_path / "c.yaml", *options)
        assert ran.exit_code < 2, ran.stderr
        report = json.loads((tmp_path / "out/report.json").read_bytes())
        wanted = {"subset_accuracy": 2 / 5, "hamming_loss": 4 / 15, "invalid_rate": 3 / 5}
        assert_matches(report["models"]["m"]["metrics"], wanted)
