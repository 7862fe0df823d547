"""The worked example of docs/architecture.md: a new metric and a new check, and nothing else."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import multilabel_confusion_matrix

import reportgen
from reportgen import pipeline
from reportgen.checks.registry import CHECKS, Evidence, check
from reportgen.config.load import job_from_dict
from reportgen.document.locale import texts
from reportgen.metrics import count_formulas
from reportgen.metrics.count_formulas import CountMetric
from tests.helpers import config_for

CLASSES = ["a", "b", "c"]
MODELS = {"old": {"prediction": "old"}, "new": {"prediction": "new"}}


@pytest.fixture(autouse=True)
def g_mean(monkeypatch):
    def formula(c):
        return np.sqrt(count_formulas.recall(c) * count_formulas.specificity(c))

    monkeypatch.setitem(
        count_formulas.COUNT_METRICS, "g_mean", CountMetric(formula=formula, averaged=True)
    )
    for key in ("name", "question", "definition", "reading"):
        monkeypatch.setitem(texts("en", "metrics"), f"metrics.g_mean.{key}", f"G-mean {key}")


@pytest.fixture(scope="module")
def rows():
    rng, size = np.random.default_rng(0), 900
    truth = rng.choice(CLASSES, size, p=[0.6, 0.3, 0.1])
    answers = {
        name: np.where(rng.random(size) < right, truth, rng.choice(CLASSES, size))
        for name, right in (("old", 0.5), ("new", 0.7))
    }
    days = [date(2026, 1, 5) + timedelta(weeks=int(week)) for week in np.arange(size) % 3]
    return pl.DataFrame({"y": truth, **answers, "g": rng.choice(["x", "z"], size), "day": days})


def expected(rows, model):
    """By class and averaged, from scikit-learn's counts."""
    tables = multilabel_confusion_matrix(rows["y"], rows[model], labels=CLASSES)

    def of(table):
        (tn, fp), (fn, tp) = table
        return np.sqrt(tp / (tp + fn) * tn / (tn + fp))

    each = [of(table) for table in tables]
    return dict(zip(CLASSES, each, strict=True)) | {
        "macro": np.mean(each),
        "micro": of(tables.sum(axis=0)),
        "weighted": np.average(each, weights=tables[:, 1].sum(axis=1)),
    }


def config(rows, **settings):
    return config_for(rows, **{"positive_label": None, "models": MODELS} | settings)


def assert_averages(metrics, wanted):
    for average in ("macro", "micro", "weighted"):
        estimate = metrics[f"g_mean_{average}"]
        assert estimate["value"] == pytest.approx(wanted[average])
        assert estimate["low"] < estimate["value"] < estimate["high"]


def test_it_is_right_in_every_average_class_slice_and_comparison(rows):
    result = reportgen.evaluate(config(rows, slices=["g"])).to_dict()
    model, old, new = result["models"]["new"], expected(rows, "old"), expected(rows, "new")
    assert_averages(model["metrics"], new)
    assert_averages(model["slices"]["g"]["x"]["metrics"], expected(rows.filter(g="x"), "new"))
    assert_averages(result["comparisons"]["new"], {key: new[key] - old[key] for key in new})
    assert result["comparisons"]["new"]["g_mean_micro"]["outcome"] == "better"
    for name in CLASSES:
        assert model["per_class"][name]["g_mean"]["value"] == pytest.approx(new[name])


def test_it_is_right_for_two_classes(rows):
    result = reportgen.evaluate(config(rows, task="binary", positive_label="b")).to_dict()
    old, new = expected(rows, "old")["b"], expected(rows, "new")["b"]
    assert result["models"]["new"]["metrics"]["g_mean"]["value"] == pytest.approx(new)
    assert result["comparisons"]["new"]["g_mean"]["value"] == pytest.approx(new - old)


def test_gates_test_it(rows, tmp_path):
    gates = [
        {"metric": "g_mean", "min": 0.5},
        {"metric": "g_mean_micro", "min": 0.99},
        {"metric": "g_mean", "class": "c", "min": 0.5},
        {"metric": "g_mean", "class": "c", "slice": "g", "max_drop": 0.0},
    ]
    report = reportgen.evaluate(config(rows, gates=gates, baseline="old"))
    new, inside = expected(rows, "new"), rows.filter(g="x")
    drop = expected(inside, "new")["c"] - expected(inside, "old")["c"]
    found = [gate for gate in report.to_dict()["gates"] if gate["slice_value"] != "z"]
    assert [gate["value"] for gate in found] == pytest.approx(
        [new["macro"], new["micro"], new["c"], drop]
    )
    assert [gate["passed"] for gate in found] == [True, False, True, True]
    [page] = report.write(tmp_path, "html")
    assert "G-mean name" in page.read_text()


def test_it_is_right_in_periods_from_the_files_and_from_the_history(rows, tmp_path):
    def run(frame, as_of):
        monitor = {"time": "day", "reference": 2, "history": str(tmp_path / "history.sqlite")}
        job = job_from_dict(config(frame, monitor=monitor, beta=len(frame) / len(rows)))
        return pipeline.monitor(job, as_of).model_dump()

    first, third = date(2026, 1, 5), date(2026, 1, 19)
    periods = run(rows, date(2026, 1, 26))["monitor"]["periods"]
    assert_averages(
        periods["2026-W02"]["models"]["new"]["metrics"], expected(rows.filter(day=first), "new")
    )
    # Another beta makes the monitor work the reference out again, from the stored counts alone.
    stored = run(rows.filter(day=first), date(2026, 1, 26))
    assert_averages(stored["models"]["new"]["metrics"], expected(rows.filter(day=third), "new"))
    assert_averages(
        stored["monitor"]["reference"]["models"]["new"]["metrics"],
        expected(rows.filter(pl.col("day") < third), "new"),
    )


@pytest.fixture
def low_g_mean(monkeypatch):
    @check("low-g-mean", item="confusion_matrix", severity="error", facts=("value",))
    def run(context):
        for name, model in context.models.items():
            value = context.leading(model, "g_mean").value
            if value is not None and value < 0.8:
                yield Evidence(name, {"value": value})

    words = dict.fromkeys(("title", "when", "why", "fix"), "Words.") | {
        "evidence": "{value:metric}."
    }
    for key, text in words.items():
        monkeypatch.setitem(texts("en", "findings"), f"findings.low-g-mean.{key}", text)
    yield
    del CHECKS["low-g-mean"]


@pytest.mark.usefixtures("low_g_mean")
def test_a_new_check_reaches_the_checklist_and_can_be_acknowledged(rows):
    result = reportgen.evaluate(config(rows, fail_on="error")).to_dict()
    [finding] = [each for each in result["findings"] if each["code"] == "low-g-mean"]
    assert finding["model"] == "old"
    assert finding["message"].startswith(f"{expected(rows, 'old')['macro']:.3f}")
    assert result["checklist"]["confusion_matrix"]["status"] == result["verdict"] == "fail"
    answered = config(rows, fail_on="error", acknowledge={"low-g-mean": "It is being retired."})
    assert reportgen.evaluate(answered).to_dict()["verdict"] == "pass"
