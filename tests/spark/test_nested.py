"""Paths into Spark's structs, arrays and maps give what they give on one machine."""

import pytest

import reportgen
from tests.sources.test_nested import MODELS, RECORDS, lines

pytestmark = pytest.mark.spark


def review(file, model, column="doc.gold"):
    config = {"positive_label": "yes", "labels": {"file": file, "column": column}}
    return reportgen.evaluate(config | {"models": model, "engine": "spark"}).to_dict()


def test_each_kind_of_step(spark, tmp_path):
    path = tmp_path / "d.jsonl"
    path.write_text(lines([*RECORDS, RECORDS[0] | {"reply": None}]))
    report = review(path, {str(at): model for at, model in enumerate(MODELS)})
    assert report["data"]["rows"] == 4
    assert {m["metrics"]["roc_auc"]["value"] for m in report["models"].values()} == {0.75}


def test_a_map_and_the_refusals(spark):
    rows = [(r["listed"], r["by_class"], r["reply"]["text"], ["a", "b"]) for r in RECORDS]
    kinds = "y array<array<string>>, p map<string,double>, text string, two array<string>"
    frame = spark.createDataFrame(rows, kinds)
    report = review(frame, {"m": {"score": "p.yes"}}, "y")
    assert report["models"]["m"]["metrics"]["roc_auc"]["value"] == 0.75
    for typed, words in (("p.maybe", "'p.no'"), ("text.q", "'text.p'"), ("two", "several values")):
        with pytest.raises(reportgen.ReportgenError, match=words):
            review(frame, {"m": {"score": typed}}, "y")
