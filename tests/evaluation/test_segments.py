"""`discover` finds what was planted and nothing else, and its lines of config gate it."""

import json

import numpy as np
import polars as pl
import pytest
import yaml
from scipy import special

from reportgen.prepare.discovery import MOST_LINES
from reportgen.sources import limits
from tests.helpers import cli, config_for, refusal, review, review_classes, simulated_classes

ROWS = 4000
COLUMNS = ["shop", "plan", "age"]
TWO_MODELS = {"old": {"score": "s"}, "new": {"score": "t"}}


def features(rng, rows=ROWS):
    return {
        "shop": rng.choice(list("abcd"), rows),
        "plan": rng.choice(["free", "paid"], rows),
        "age": rng.integers(18, 80, rows),
    }


def in_segment(rows):
    return (rows["shop"] == "b") & (rows["plan"] == "paid")


def sound(seed=0, rows=ROWS):
    rng = np.random.default_rng(seed)
    columns = features(rng, rows)
    # Scores that differ between groups are no fault.
    scores = special.expit(rng.normal(-1, 2, rows) + (columns["shop"] == "a"))
    return columns | {"y": (rng.random(rows) < scores).astype(int), "s": scores}


def planted(where=in_segment, rows=ROWS):
    """The labels are flipped in the segment."""
    columns = sound(rows=rows)
    return columns | {"y": np.where(where(columns), 1 - columns["y"], columns["y"])}


def regressed():
    rows = sound()
    return rows | {"t": np.where(in_segment(rows), rows["s"][::-1], rows["s"])}


def names(report):
    return [each["name"] for each in report["segments"]]


def codes(report):
    return {each["code"] for each in report["findings"]}


def test_a_weakness_has_its_size_its_metrics_and_its_cost():
    rows = planted()
    report = review(rows, discover=COLUMNS)
    [found], inside = report["segments"], in_segment(rows)
    assert (found["name"], found["kind"]) == ("plan is paid and shop is b", "weakness")
    assert (found["columns"], found["rows"]) == (["plan", "shop"], inside.sum())
    doubt = np.minimum(rows["s"], 1 - rows["s"])[inside]
    assert found["errors"]["low"] < (1 - 2 * doubt).sum() < found["errors"]["high"]
    assert found["metrics"]["accuracy"]["low"] < doubt.mean() < found["metrics"]["accuracy"]["high"]
    assert found["rest"]["accuracy"]["value"] > 0.75
    assert codes(report) & {"weak-segment", "segment-regressed"} == {"weak-segment"}


def test_a_regression_is_not_repeated_as_a_weakness():
    report = review(regressed(), models=TWO_MODELS, discover=COLUMNS)
    [found] = report["segments"]
    assert (found["model"], found["kind"], found["columns"]) == (
        "new",
        "regression",
        ["plan", "shop"],
    )
    assert found["baseline"]["roc_auc"]["low"] > found["metrics"]["roc_auc"]["high"]
    assert "segment-regressed" in codes(report)


@pytest.mark.parametrize("shift", [0, 1.5])
def test_a_model_that_is_alike_everywhere_has_no_segment(shift):
    rows = sound()
    report = review(rows | {"s": special.expit(special.logit(rows["s"]) + shift)}, discover=True)
    assert (report["segments"], report["discovery"]["columns"]) == ([], COLUMNS)


def test_more_misses_are_found_though_false_alarms_fall_as_much():
    rng = np.random.default_rng(1)
    rows, odds = features(rng), rng.normal(-0.75, 1.5, ROWS)
    labels = rng.random(ROWS) < special.expit(odds + 1.5 * (rows["plan"] == "paid"))
    report = review(rows | {"y": labels.astype(int), "s": special.expit(odds)}, discover=COLUMNS)
    assert (names(report)[0], report["segments"][0]["error_kind"]) == ("plan is paid", "misses")


@pytest.mark.parametrize(
    ("rows", "models"),
    [
        (planted(), {"m": {"score": "s"}}),
        (
            planted(lambda rows: (rows["age"] >= 61) & (rows["plan"] == "free")),
            {"m": {"score": "s"}},
        ),
        (planted(lambda rows: (rows["age"] >= 30) & (rows["age"] < 43)), {"m": {"score": "s"}}),
        (regressed(), TWO_MODELS),
    ],
)
def test_the_lines_of_config_gate_just_the_segment(rows, models):
    found = review(rows, models=models, discover=COLUMNS)["segments"][0]
    lines = yaml.safe_load(found["gate"])
    report = review(rows, models=models, **lines)
    assert [gate["outcome"] for gate in report["gates"]] == ["not_met"]
    assert report["models"][found["model"]]["slices"]["segment_1"]["yes"]["rows"] == found["rows"]
    mended = sound()
    assert review(mended | {"t": mended["s"]}, models=models, **lines)["verdict"] == "pass"


def test_empty_cells_and_other_spellings_are_gated_as_they_were_found():
    rows = planted(lambda rows: (rows["age"] < 40) & (rows["plan"] == "paid"))
    rows["age"] = [None if age < 40 else float(age) for age in rows["age"]]
    rows["plan"] = [plan.upper() if at % 9 == 0 else plan for at, plan in enumerate(rows["plan"])]
    [found] = review(rows, discover=COLUMNS)["segments"]
    lines = yaml.safe_load(found["gate"])
    assert lines["segments"] == {"segment_1": {"age": "", "plan": "paid"}}
    assert (
        review(rows, **lines)["models"]["m"]["slices"]["segment_1"]["yes"]["rows"] == found["rows"]
    )


def test_a_named_segment_with_a_misspelt_value_is_refused():
    gates = [{"metric": "recall", "min": 0.5, "slice": "big"}]
    assert "no row has 'payed'" in refusal(
        sound(), segments={"big": {"plan": "payed"}}, gates=gates
    )


def test_many_classes():
    rows = simulated_classes(0, ROWS) | features(np.random.default_rng(1))
    rows["y"] = np.where(in_segment(rows), rows["y"][::-1], rows["y"])
    [found] = review_classes(rows, discover=True)["segments"]
    assert found["columns"] == ["plan", "shop"]
    assert review_classes(rows, **yaml.safe_load(found["gate"]))["verdict"] == "fail"


def test_several_classes_a_row():
    rng = np.random.default_rng(2)
    rows = features(rng)
    for tag in "uvw":
        rows[f"p_{tag}"] = scores = special.expit(rng.normal(-1, 2, ROWS))
        rows[f"y_{tag}"] = 1 * (rng.random(ROWS) < np.where(in_segment(rows), 0.6, scores))
    settings = {"task": "multilabel", "labels": {"column": None, "columns": "y_{class}"}}
    [found] = review_classes(rows, discover=True, **settings)["segments"]
    assert found["columns"] == ["plan", "shop"]
    assert review_classes(rows, **settings, **yaml.safe_load(found["gate"]))["verdict"] == "fail"


def test_counted_lines_of_answers_alone():
    rows = planted()
    lines = (
        pl.DataFrame(rows | {"p": 1 * (rows["s"] >= 0.5)})
        .group_by("shop", "plan", "y", "p", maintain_order=True)
        .len("n")
    )
    report = review(lines, labels={"count": "n"}, models={"m": {"prediction": "p"}}, discover=True)
    assert [(each["columns"], each["rows"]) for each in report["segments"]] == [
        (["plan", "shop"], in_segment(rows).sum())
    ]


def test_rows_of_no_weight_make_no_segment():
    rows = planted()
    assert (
        names(review(rows | {"w": 1.0 * ~in_segment(rows)}, labels={"weight": "w"}, discover=True))
        == []
    )


def test_copies_of_a_row_are_no_evidence_once_they_are_a_cluster():
    rows = {name: np.repeat(values, 40) for name, values in sound(rows=150).items()}
    rows["patient"] = np.repeat(np.arange(150), 40)
    rows["s"] = rows["s"].round(1)
    assert names(review(rows, discover=COLUMNS)) != []
    assert names(review(rows, labels={"cluster": "patient"}, discover=COLUMNS)) == []


def test_ids_outputs_and_the_label_are_not_searched():
    rows = sound()
    rows |= {
        "order_id": np.arange(ROWS),
        "other_prob": rows["s"] ** 2,
        "is_correct": (rows["s"] > 0.5) == rows["y"],
        "status": np.where(rows["y"], "left", "stayed"),
        "credit_score": np.tile([500, 700], ROWS // 2),
    }
    discovery = review(rows, discover=True)["discovery"]
    assert discovery["columns"] == [*COLUMNS, "credit_score"]
    assert discovery["not_searched"] == {
        "y": "label",
        "status": "label",
        "order_id": "id",
    } | dict.fromkeys(("s", "other_prob", "is_correct"), "output")
    assert review(rows, discover=["y", "s", "shop"])["discovery"]["columns"] == ["shop"]
    assert "never searched" in refusal(rows, discover=["y", "s"])
    assert "no column 'shoe'" in refusal(rows, discover="shoe")


def test_searching_a_column_does_not_hide_that_it_pools_models():
    rows = {name: np.tile(values, 2) for name, values in sound(rows=200).items()}
    assert "groups-pooled" in codes(
        review(rows | {"model": np.repeat(["a", "b"], 200)}, discover=True)
    )


def test_no_rare_value_is_named():
    rows = planted(lambda rows: np.arange(ROWS) >= 3200)
    rows |= {
        "income": 10**6 + np.arange(ROWS),
        "shop": np.where(np.arange(ROWS) < 3996, "a", "rare"),
    }
    report = review(rows, discover=["income", "shop"])
    [condition] = report["segments"][0]["conditions"]
    assert abs(condition["value"] - 1_003_200) < 50
    assert condition["value"] not in rows["income"]
    assert report["discovery"]["not_searched"] == {"shop": "no-groups"}


@pytest.mark.parametrize("rows", [2, 70])
def test_too_few_rows_find_nothing(rows):
    assert review(sound(rows=rows) | {"y": np.arange(rows) % 2}, discover=COLUMNS)["segments"] == []


def test_with_ids_the_order_of_the_lines_does_not_matter():
    rows = pl.DataFrame(planted()).with_row_index("id")
    first, second = (
        review(each, labels={"id": "id"}, discover=COLUMNS) for each in (rows, rows.reverse())
    )
    assert first["segments"] == second["segments"] != []


def test_past_memory_a_stated_sample_is_searched(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS_IN_MEMORY", 10)
    monkeypatch.setitem(MOST_LINES, False, 2000)
    rows = planted()
    first, second = (review(rows, discover=COLUMNS) for _ in range(2))
    assert first["discovery"]["is_sample"]
    assert first["discovery"]["rows"] == pytest.approx(2000, abs=10)
    assert first["segments"] == second["segments"]
    assert first["segments"][0]["rows"] == pytest.approx(in_segment(rows).sum(), rel=0.15)


@pytest.mark.parametrize(("language", "words"), [("en", "plan is paid"), ("zh", "plan 为 paid")])
def test_the_report_shows_it_and_verify_reproduces_it(tmp_path, language, words):
    pl.DataFrame(planted()).write_csv(tmp_path / "d.csv")
    config = config_for({}, labels={"file": "d.csv"}, discover=True, language=language)
    (tmp_path / "c.yaml").write_text(json.dumps(config))
    cli("build", tmp_path / "c.yaml", "--out", tmp_path / "out", "--format", "json,html,md")
    assert words in (tmp_path / "out/report.html").read_text("utf-8")
    saved = tmp_path / "out/report.json"
    assert cli("verify", saved, "--config", tmp_path / "c.yaml").exit_code == 0
    report = json.loads(saved.read_bytes())
    report["segments"][0]["errors"]["value"] += 1
    saved.write_text(json.dumps(report))
    assert cli("verify", saved, "--config", tmp_path / "c.yaml").exit_code == 1


@pytest.mark.parametrize("flags", [(), ("--label", "label", "--score", "score")])
def test_quick_suggests_it_if_there_is_something_to_search(tmp_path, flags):
    rows = pl.DataFrame(sound()).rename({"y": "label", "s": "score"}).with_row_index("id")
    for frame, is_suggested in ((rows, True), (rows.drop(COLUMNS), False)):
        frame.write_csv(tmp_path / "d.csv")
        run = cli(
            "quick", tmp_path / "d.csv", *flags, "--out", tmp_path / "out", "--format", "json"
        )
        assert ("discover=true" in run.stdout + run.stderr) == is_suggested
