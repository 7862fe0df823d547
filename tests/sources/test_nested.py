"""Paths into nested columns give the same rows, whichever format or library holds them."""

import json

import pandas as pd
import polars as pl
import pytest

from tests.sources.helpers import ROWS, read, refusal, rows_of


def record(label, score):
    probs = [{"label": "yes", "prob": score}, {"label": "no", "prob": 1 - score}]
    return {
        "doc": {"gold": [label], "v1.2": score},
        "listed": [[label]],
        "reply": {"choices": [{"p": 0.5}, {"p": score}], "text": json.dumps({"p": score})},
        "probs": sorted(probs, key=lambda each: -each["prob"]),
        "by_class": {"yes": score, "no": 1 - score},
    }


RECORDS = [record(*row) for row in ROWS]


def lines(records):
    return "".join(json.dumps(each) + "\n" for each in records)


def stored(form, records, folder):
    """What `file` is for these records."""
    if form in ("polars", "pandas"):
        return pl.DataFrame(records) if form == "polars" else pd.DataFrame(records)
    path = folder / f"d.{form}"
    if form == "parquet":
        pl.DataFrame(records).write_parquet(path)
    elif form == "csv":
        cells = [{k: v and json.dumps(v) for k, v in each.items()} for each in records]
        pd.DataFrame(cells).to_csv(path, index=False)
    elif form == "nan.jsonl":  # which Polars refuses
        path.write_text(lines(each | {"loss": float("nan")} for each in records))
    else:
        path.write_text(lines(records) if form == "jsonl" else json.dumps(records))
    return path.name


FORMS = ["json", "jsonl", "nan.jsonl", "parquet", "polars", "pandas"]
MODELS = [
    {"score": "doc.v1.2"},
    {"score": "reply.choices.1.p"},
    {"score": "reply.choices.-1.p"},
    {"score": "reply.text.p"},
    {"score": "probs.label=yes.prob"},
    {"scores": "probs.label={class}.prob"},
    {"scores": "by_class.{class}"},
]


@pytest.mark.parametrize("form", [*FORMS, "csv"])
@pytest.mark.parametrize("model", MODELS, ids=str)
def test_each_kind_of_step(tmp_path, form, model):
    labels = {"file": stored(form, RECORDS, tmp_path), "column": "doc.gold"}
    assert rows_of(read(tmp_path, {}, labels=labels, model=model)) == ROWS


@pytest.mark.parametrize("form", FORMS)
def test_a_null_on_the_way_is_missing(tmp_path, form):
    gaps = [{"reply": None}, {"reply": {"choices": [], "text": None}}, {"listed": []}]
    records = [*(RECORDS[0] | gap for gap in gaps), *RECORDS]
    labels = {"file": stored(form, records, tmp_path), "column": "listed"}
    sample = read(tmp_path, {}, labels=labels, model={"score": "reply.choices.1.p"})
    assert [row for row in rows_of(sample) if row[0]] == ROWS
    assert (sample.facts.account.unscored, sample.facts.account.unlabelled) == (2, 1)


@pytest.mark.parametrize("form", FORMS)
def test_a_late_list_of_several_is_refused(tmp_path, form):
    records = [*RECORDS * 300, RECORDS[0] | {"listed": [["yes", "no"]]}]
    labels = {"file": stored(form, records, tmp_path), "column": "listed"}
    message = refusal(tmp_path, {}, labels=labels, model={"score": "doc.v1.2"})
    assert "several values" in message
    assert " 1201)" in message


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("typed", ["reply", "reply.choices.0.q", "reply.text.q", "answer"])
def test_a_wrong_name_is_answered_with_the_paths(tmp_path, form, typed):
    labels = {"file": stored(form, RECORDS, tmp_path), "column": "listed"}
    assert "'reply.choices.1.p'" in refusal(tmp_path, {}, labels=labels, model={"score": typed})


@pytest.mark.parametrize("form", ["json", "jsonl"])
def test_plain_values_and_lists_of_one_may_share_a_column(tmp_path, form):
    records = [{"y": [y] if at % 2 else y, "s": s} for at, (y, s) in enumerate(ROWS)]
    assert rows_of(read(tmp_path, {}, labels={"file": stored(form, records, tmp_path)})) == ROWS


@pytest.mark.parametrize("form", FORMS)
def test_text_in_place_of_json_is_a_wrong_answer(tmp_path, form):
    texts = ['{"label": "yes"}', '{"label": "no"}', "I cannot say.", "I cannot say."]
    records = [{"y": y, "reply": {"text": t}} for (y, _), t in zip(ROWS, texts, strict=True)]
    labels, model = (
        {"file": stored(form, records * 5, tmp_path)},
        {"prediction": "reply.text.label"},
    )
    facts = read(tmp_path, {}, labels=labels, model=model).facts
    assert (facts.account.unscored, list(facts.invalid_answers)) == (0, ["m"])


def test_a_part_that_lacks_the_path_has_missing_values(tmp_path):
    files = {"d/0.jsonl": lines([RECORDS[0] | {"reply": None}]), "d/1.jsonl": lines(RECORDS)}
    labels, model = {"file": "d", "column": "listed"}, {"score": "reply.choices.1.p"}
    sample = read(tmp_path, files, labels=labels, model=model)
    assert (rows_of(sample), sample.facts.account.unscored) == (ROWS, 1)


def test_a_bad_value_is_named_with_its_line(tmp_path):
    text = lines({"y": "yes", "m": {"s": s}} for s in ("0.5", "oops"))
    message = refusal(
        tmp_path, {"d.jsonl": text}, labels={"file": "d.jsonl"}, model={"score": "m.s"}
    )
    assert "d.jsonl, line 2, column 'm.s': 'oops'" in message


def test_of_several_lists_in_a_document_one_is_chosen(tmp_path):
    rows = [{"y": y, "s": s} for y, s in ROWS]
    files = {"d.json": json.dumps({"train": rows[:1], "runs": {"test": rows}, "dev": rows[:2]})}
    assert "labels.sheet: train" in refusal(tmp_path, files, labels={"file": "d.json"})
    assert rows_of(read(tmp_path, files, labels={"file": "d.json", "sheet": "runs.test"})) == ROWS
