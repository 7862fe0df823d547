"""Adding a metric or a check as docs/architecture.md says, and metrics of other ranges."""

import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from datetime import date, timedelta
from textwrap import dedent

import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn import metrics as oracle
from sklearn.metrics import multilabel_confusion_matrix

import reportgen
from reportgen.app import pipeline
from reportgen.checks.registry import CHECKS, Evidence, check
from reportgen.config.load import job_from_dict
from reportgen.core.weights import ratio
from reportgen.document.locale import texts
from reportgen.metrics import count_formulas, ranking
from reportgen.metrics.count_formulas import CountMetric
from tests.helpers import ROOT, config_for, simulated_classes

CLASSES = ["a", "b", "c"]
MODELS = {"old": {"prediction": "old"}, "new": {"prediction": "new"}}


def add_metric(monkeypatch, name, entry, title, table=count_formulas.COUNT_METRICS):
    monkeypatch.setitem(table, name, entry)
    for key in ("name", "question", "definition", "reading"):
        monkeypatch.setitem(texts("en", "metrics"), f"metrics.{name}.{key}", f"{title} {key}")


@pytest.fixture(autouse=True)
def g_mean(monkeypatch):
    def formula(c):
        return np.sqrt(count_formulas.recall(c) * count_formulas.specificity(c))

    add_metric(monkeypatch, "g_mean", CountMetric(formula=formula, averaged=True), "G-mean")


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
def other_ranges(monkeypatch):
    def youden(c):
        return count_formulas.recall(c) - count_formulas.fpr(c)

    def likelihood_ratio(c):
        return ratio(count_formulas.recall(c), count_formulas.fpr(c))

    signed = CountMetric(formula=youden, averaged=True, lowest=-1)
    unbounded = CountMetric(formula=likelihood_ratio, averaged=True, highest=np.inf)
    add_metric(monkeypatch, "youden", signed, "Youden")
    add_metric(monkeypatch, "lr", unbounded, "Likelihood ratio")


TASK_NAMES = ["binary", "multiclass", "multilabel"]
ORACLES = {
    "youden": lambda y, said: oracle.balanced_accuracy_score(y, said, adjusted=True),
    "lr": lambda y, said: oracle.class_likelihood_ratios(y, said)[0],
}


def simulated_task(task, size=900, right=(0.12, 0.88)):
    """A config, and the classes of `y`, `old` and `new` as 0/1 matrices. `old` is below chance."""
    rng = np.random.default_rng(1)
    if task == "multilabel":
        truth = rng.random((size, 3)) < [0.5, 0.3, 0.2]
        sets = [truth, *(truth ^ (rng.random(truth.shape) > share) for share in right)]
        columns = [[np.array(CLASSES)[row].tolist() for row in each] for each in sets]
    else:
        truth = rng.choice(3, size, p=[0.5, 0.3, 0.2])
        wrong = (truth + rng.integers(1, 3, size)) % 3
        indices = [truth, *(np.where(rng.random(size) < share, truth, wrong) for share in right)]
        sets = [np.eye(3, dtype=bool)[each] for each in indices]
        columns = [np.array(CLASSES)[each] for each in indices]
    names = ("y", "old", "new")
    frame = pl.DataFrame(dict(zip(names, columns, strict=True)))
    frame = frame.with_columns(pair=pl.int_range(size) // 2, day=date(2026, 1, 5))
    given = config(frame, task=task, positive_label="b" if task == "binary" else None)
    return given, dict(zip(names, sets, strict=True))


def by_scikit_learn(name, task, truth, said):
    """Under the names that the task reports."""
    each = [ORACLES[name](truth[:, index], said[:, index]) for index in range(3)]
    if task == "binary":
        return {name: each[1]}
    return {
        f"{name}_macro": np.mean(each),
        f"{name}_micro": ORACLES[name](truth.ravel(), said.ravel()),
        f"{name}_weighted": np.average(each, weights=truth.sum(axis=0)),
    }


def by_scipy(name, task, truth, said):
    """The bootstrap interval over the rows, of the one class's value or of the macro average."""

    def statistic(index):
        y, flags = truth[index], said[index]
        recall, fpr = ((flags & side).sum(axis=0) / side.sum(axis=0) for side in (y, ~y))
        each = recall - fpr if name == "youden" else recall / fpr
        return each[1] if task == "binary" else each.mean()

    rows, rng = (np.arange(len(truth)),), np.random.default_rng(0)
    found = stats.bootstrap(rows, statistic, n_resamples=1000, method="percentile", rng=rng)
    return found.confidence_interval


@pytest.mark.usefixtures("other_ranges")
@pytest.mark.parametrize("is_clustered", [False, True])
@pytest.mark.parametrize("task", TASK_NAMES)
def test_a_signed_and_an_unbounded_metric_keep_their_range(task, is_clustered):
    given, sets = simulated_task(task)
    if is_clustered:  # of independent rows, so the intervals should stay much as they are
        given["labels"]["cluster"] = "pair"
    result = reportgen.evaluate(given).to_dict()
    for name in ORACLES:
        wanted = {m: by_scikit_learn(name, task, sets["y"], sets[m]) for m in MODELS}
        if name == "youden":
            assert max(wanted["old"].values()) < -0.2
        else:
            assert min(wanted["new"].values()) > 5
        for model, values in wanted.items():
            found = result["models"][model]["metrics"]
            for key, value in values.items():
                assert found[key]["value"] == pytest.approx(value)
                assert found[key]["low"] < value < found[key]["high"]
            leading = found[next(iter(values))]
            low, high = by_scipy(name, task, sets["y"], sets[model])
            ends = (leading["low"], leading["high"])
            assert ends == pytest.approx((low, high), abs=0.2 * (high - low))
        for key, value in wanted["new"].items():
            change = result["comparisons"]["new"][key]
            assert change["value"] == pytest.approx(value - wanted["old"][key])
            assert 1 < change["low"] < change["value"] < change["high"]
            assert change["outcome"] == "better"


@pytest.mark.usefixtures("other_ranges")
@pytest.mark.parametrize("task", TASK_NAMES)
def test_gates_and_the_page_go_beyond_0_and_1(task, tmp_path):
    given, sets = simulated_task(task)
    gates = [
        {"metric": "youden", "model": "old", "min": -0.1},
        {"metric": "youden", "model": "old", "min": -0.9, "bound": "interval"},
        {"metric": "lr", "model": "new", "min": 4, "bound": "interval"},
        {"metric": "lr", "model": "new", "max": 2},
        {"metric": "lr", "max_drop": 1.5, "bound": "interval"},
    ]
    report = reportgen.evaluate(given | {"gates": gates, "headline": ["lr", "youden"]})
    passed = [gate["passed"] for gate in report.to_dict()["gates"]]
    assert passed == [False, True, True, False, True]
    [page] = report.write(tmp_path, "html")
    for name, model in (("youden", "old"), ("lr", "new")):
        value, *_ = by_scikit_learn(name, task, sets["y"], sets[model]).values()
        assert f"{value:.3f}".replace("-", "−") in page.read_text()
    with pytest.raises(reportgen.ReportgenError, match="range of youden, -1 to 1"):
        reportgen.evaluate(given | {"gates": [{"metric": "youden", "min": -2}]})


@pytest.mark.usefixtures("other_ranges")
@pytest.mark.parametrize("task", TASK_NAMES)
def test_a_period_keeps_the_range(task, tmp_path):
    given, sets = simulated_task(task)
    monitor = {"time": "day", "history": str(tmp_path / "history.sqlite")}
    result = pipeline.monitor(job_from_dict(given | {"monitor": monitor}), date(2026, 1, 12))
    for name, model in (("youden", "old"), ("lr", "new")):
        found = result.monitor.periods["2026-W02"].models[model].metrics
        for key, value in by_scikit_learn(name, task, sets["y"], sets[model]).items():
            assert found[key].value == pytest.approx(value)


@pytest.mark.usefixtures("other_ranges")
@pytest.mark.parametrize("task", TASK_NAMES)
def test_a_ratio_with_no_denominator_is_undefined_and_never_0(task):
    given, _ = simulated_task(task, size=90, right=(0.5, 1.0))
    report = reportgen.evaluate(given | {"gates": [{"metric": "lr", "model": "new", "max": 2}]})
    result = report.to_dict()
    found = result["models"]["new"]["metrics"]
    assert {each["value"] for name, each in found.items() if name.startswith("lr")} == {None}
    assert not result["gates"][0]["passed"]


@pytest.mark.parametrize("task", ["multiclass", "multilabel"])
def test_the_averages_of_a_signed_ranking_metric_are_the_aucs_stretched(task, monkeypatch):
    entry = replace(ranking.RANKING_METRICS["gini"], averaged=True)
    add_metric(monkeypatch, "somers", entry, "Somers", ranking.RANKING_METRICS)
    columns = simulated_classes(0)
    columns["y"] = [{"a": "b", "b": "c", "c": "a"}[label] for label in columns["y"]]
    given = config(columns, task=task, models={"m": {"scores": "p_{class}"}})
    found = reportgen.evaluate(given).to_dict()["models"]["m"]["metrics"]
    for average in ("macro", "micro", "weighted"):
        auc, signed = found[f"roc_auc_{average}"], found[f"somers_{average}"]
        assert signed["high"] < 0
        for end in ("value", "low", "high"):
            assert signed[end] == pytest.approx(2 * auc[end] - 1)


def test_each_config_has_its_own_metrics(rows):
    plain, with_top = (job_from_dict(config(rows, **more)).config for more in ({}, {"top_k": 2}))
    assert set(with_top.metric_set.names) - set(plain.metric_set.names) == {"top_2_accuracy"}
    with pytest.raises(ValueError, match="already a metric called recall"):
        plain.metric_set.adding({"recall": plain.metric_set["f1"]})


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


def test_the_recipes_work_when_followed_to_the_letter(rows, tmp_path):
    page = (ROOT / "docs/architecture.md").read_text("utf-8").split("## Adding a metric")[1]
    blocks = [dedent(block) for block in re.findall(r"```\w+\n(.*?) *```", page, re.DOTALL)]
    formula, entry, metric_words, new_check, check_words = blocks[:5]
    package = shutil.copytree(ROOT / "reportgen", tmp_path / "reportgen")
    for name, addition in {
        "metrics/count_formulas.py": f"{formula}\nCOUNT_METRICS |= {{{entry}}}\n",
        "checks/balance.py": new_check,
        "templates/locales/en/metrics.yaml": metric_words,
        "templates/locales/en/findings/balance.yaml": check_words,
    }.items():
        with (package / name).open("a", encoding="utf-8") as file:
            file.write(f"\n{addition}")
    guessed = rows.with_columns(old=pl.col("y").reverse())
    guessed.write_csv(tmp_path / "rows.csv")
    given = {"labels": {"file": "rows.csv", "column": "y"}, "models": MODELS}
    (tmp_path / "review.yaml").write_text(json.dumps(given | {"headline": ["g_mean"]}))
    command = ["build", "review.yaml", "--out", "out", "--format", "json,html"]
    subprocess.run([sys.executable, "-m", "reportgen", *command], cwd=tmp_path, check=True)
    result = json.loads((tmp_path / "out/report.json").read_text("utf-8"))
    assert_averages(result["models"]["new"]["metrics"], expected(guessed, "new"))
    [finding] = [each for each in result["findings"] if each["code"] == "low-g-mean"]
    assert finding["message"].startswith(f"The G-mean is {expected(guessed, 'old')['macro']:.3f}.")
    assert "Are both classes recognised?" in (tmp_path / "out/report.html").read_text("utf-8")
