"""Every way of writing a row's classes gives the same sets, or a message that names the cause."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
import yaml

import reportgen
from reportgen.sources.spelling import names_in
from tests.helpers import cli

TRUE = [["a", "b"], ["a"], [], ["c", "b"], ["b"], ["c"], []]
SAID = [["a"], ["a"], ["c"], ["b", "c"], [], ["c"], []]
# [[TP, FN], [FP, TN]], by hand.
TABLES = {"a": [[2, 0], [0, 5]], "b": [[1, 2], [0, 4]], "c": [[2, 0], [1, 4]]}


def review(file, labels, prediction="pred", **settings):
    content = {"task": "multilabel", "models": {"m": {"prediction": prediction}}}
    return reportgen.evaluate(content | {"labels": {"file": file} | labels} | settings).to_dict()


def tables(report):
    return {n: each["matrix"] for n, each in report["models"]["m"]["class_confusion"].items()}


def written(write):
    return pl.DataFrame({"labels": map(write, TRUE), "pred": map(write, SAID)})


def flags(prefix, sets, spell=int):
    return {f"{prefix}{name}": [spell(name in each) for each in sets] for name in "abc"}


@pytest.mark.parametrize("kind", ["parquet", "json", "ndjson"])
def test_real_lists_in_which_null_is_missing(kind, tmp_path):
    rows = pl.DataFrame({"labels": [*TRUE, None, ["a"]], "pred": [*SAID, ["a"], None]})
    getattr(rows, f"write_{kind}")(path := tmp_path / f"d.{kind}")
    report = review(str(path), {"column": "labels"})
    assert tables(report) == {"a": [[2, 1], [0, 5]], "b": [[1, 2], [0, 5]], "c": [[2, 0], [1, 5]]}
    account = report["data"]["account"]
    assert (account["unlabelled"], account["unscored"]) == (1, 0)
    assert report["models"]["m"]["metrics"]["invalid_rate"]["value"] == 1 / 8


@pytest.mark.parametrize(
    ("write", "split"),
    [
        *[("|".join, "|"), (" ; ".join, ";"), (" ".join, " "), (str, None), (json.dumps, None)],
        *[(lambda names, kind=kind: str(kind(names)), None) for kind in (set, frozenset, tuple)],
        (lambda names: str(list(np.array(names))), None),
    ],
)
def test_lists_as_text(write, split, tmp_path):
    text = written(write).write_csv().replace('""\n', "\n").replace('\n"",', "\n,")
    (tmp_path / "d.csv").write_text(text + "NA,NA\n\n")
    report = review(str(tmp_path / "d.csv"), {"column": "labels", "split": split})
    assert tables(report) == TABLES
    assert report["data"]["account"]["unlabelled"] == 1


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ('{"Food, drink",Home}', ["Food, drink", "Home"]),
        ("{men's,women's}", ["men's", "women's"]),
        (r'{"12\" disc",a}', ['12" disc', "a"]),
        (json.dumps(["退款", "😀", "a/b\\c"]), ["退款", "😀", "a/b\\c"]),
        (str(['it\'s "x"', "a\xa0b"]), ['it\'s "x"', "a\xa0b"]),
        ("(np.int64(0), np.str_('a (b)'))", ["0", "a (b)"]),
        ("[a|b]", ["a", "b"]),
    ],
)
def test_quotes_and_escapes_inside_a_list(text, names):
    assert names_in(text, "|") == names


@pytest.mark.parametrize("kind", [list, tuple, set])
def test_a_pandas_column_of_numpys_scalars(kind):
    sets = {"labels": TRUE, "pred": SAID}
    rows = pd.DataFrame({key: [kind(np.array(names)) for names in sets[key]] for key in sets})
    assert tables(review(rows, {"column": "labels"})) == TABLES
    rows["p"] = [list(np.float32([0.7 * (name in names) for name in "abc"])) for names in SAID]
    scored = {"models": {"m": {"scores": "p"}}, "classes": list("abc"), "threshold": 0.7}
    assert tables(review(rows, {"column": "labels"}, **scored)) == TABLES


@pytest.mark.parametrize("spell", [int, bool, float, lambda flag: "Yes" if flag else "no"])
def test_a_column_for_each_class(spell):
    rows = pl.DataFrame(flags("y_", TRUE, spell) | flags("y_pred_", SAID, spell))
    assert tables(review(rows, {"columns": "y_{class}"}, "y_pred_{class}")) == TABLES


def test_vectors_of_zero_and_one_need_their_classes():
    rows = written(lambda names: [int(name in names) for name in "abc"])
    assert tables(review(rows, {"column": "labels"}, classes=list("abc"))) == TABLES
    with pytest.raises(reportgen.ReportgenError, match="List them in `classes`"):
        review(rows, {"column": "labels"})


def test_a_row_that_the_models_file_lacks_is_unscored_and_not_empty():
    rows = written("|".join).with_row_index("id")
    model = {"m": {"file": rows.drop("labels")[1:], "prediction": "pred"}}
    report = review(rows.drop("pred"), {"column": "labels", "split": "|", "id": "id"}, models=model)
    assert (report["data"]["rows"], report["data"]["account"]["unscored"]) == (6, 1)


def test_more_classes_than_one_number_has_bits():
    sets = [[f"c{n}", f"c{(n + 31) % 70}"] for n in range(70)]
    rows = pl.DataFrame({"labels": sets, "pred": [each[:1] for each in sets]})
    assert [*tables(review(rows, {"column": "labels"})).values()] == [[[1, 1], [0, 68]]] * 70


@pytest.mark.parametrize(
    ("rows", "labels", "words"),
    [
        (written("|".join), {"column": "labels"}, 'split: "\\|"'),
        (written(" ".join), {"column": "labels"}, 'split: " "'),
        ({"y_a": [1, 2], "y_b": [0, 1], "pred": ["a", "b"]}, {"columns": "y_{class}"}, "neither"),
        (
            {"y_a": [1, None], "y_b": [None, 1], "pred": ["a", "b"]},
            {"columns": "y_{class}"},
            "write 0",
        ),
        ({"y_a": [1, 0], "y_b": [0, 1], "pred": ["x", "z"]}, {"columns": "y_{class}"}, "'z'"),
    ],
)
def test_what_could_be_misread_is_refused(rows, labels, words):
    with pytest.raises(reportgen.ReportgenError, match=words):
        review(pl.DataFrame(rows), labels)


def test_one_hot_truth_is_one_class_a_row():
    true, said = list("aabbc"), list("abbbc")
    rows = pl.DataFrame(flags("y_", true) | {"y": true, "pred": said})
    hot, plain = (
        review(rows, each, task=None) for each in ({"columns": "y_{class}"}, {"column": "y"})
    )
    assert hot["task"] == "multiclass"
    assert hot["models"] == plain["models"]
    with pytest.raises(reportgen.ReportgenError, match="no class is 1"):
        review(rows.with_columns(y_c=0), {"columns": "y_{class}"}, task=None)


@pytest.mark.parametrize(
    ("names", "is_found"),
    [
        (["a", "b", "a|b"], True),
        (["['a']", "['b']", "['a', 'b']"], True),
        (["1", "1,5", "2", "2,5", "5"], False),
        (["good", "very good", "bad", "good, mostly"], False),
    ],
)
def test_lists_that_are_taken_for_classes(names, is_found):
    report = review(pl.DataFrame({"y": names, "pred": names}), {"column": "y"}, task=None)
    assert ("looks-multilabel" in {each["code"] for each in report["findings"]}) == is_found


SCORES = flags("p_", SAID, lambda flag: 0.8 if flag else 0.3)


@pytest.mark.parametrize(
    "rows",
    [
        written("|".join),
        written(str),
        pl.DataFrame(flags("y_", TRUE) | SCORES),
        pl.DataFrame(flags("", TRUE) | SCORES),
        pl.DataFrame(flags("true_", TRUE) | flags("pred_", SAID)),
        written(";".join).drop("pred").hstack(pl.DataFrame(SCORES)),
    ],
)
def test_quick_and_init_recognise_it(rows, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows.write_csv("d.csv")
    assert "multilabel" in cli("init", "d.csv", "--out", "c.yaml").output
    assert yaml.safe_load((tmp_path / "c.yaml").read_text())["task"] == "multilabel"
    for command in (("quick", "d.csv"), ("build", "c.yaml")):
        ran = cli(*command, "--out", command[0], "--format", "json")
        assert ran.exit_code == 0, ran.stderr
        [model] = json.loads((tmp_path / command[0] / "report.json").read_bytes())[
            "models"
        ].values()
        assert {name: each["matrix"] for name, each in model["class_confusion"].items()} == TABLES


def test_a_note_below_the_table_is_not_a_row_with_no_class(tmp_path):
    text = written("|".join).with_row_index("id").write_csv()
    (path := tmp_path / "d.csv").write_text(f"{text}Exported on Monday\n")
    with pytest.raises(reportgen.ReportgenError, match="ends with 'Exported on Monday' alone"):
        review(str(path), {"column": "labels", "split": "|"})
