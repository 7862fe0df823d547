"""A table of counts and a confusion matrix stand for their rows."""

import json
from pathlib import Path

import pytest

import reportgen
from tests.app.test_starter import init, models_of
from tests.helpers import cli, from_counts, review

TP, FN, FP, TN = 90, 10, 30, 870


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def quick(text, *options):
    Path("d.csv").write_text(text, "utf-8")
    return cli("quick", "d.csv", "--format", "json", *options)


def confusion(done):
    (model,) = models_of(done).values()
    return model["confusion"]["matrix"]


@pytest.mark.parametrize(
    "text",
    [
        "label,prediction,count\n1,1,90\n1,0,10\n0,1,30\n0,0,870\n",
        '"","Prediction","Reference","Freq"\n1,0,0,870\n2,1,0,30\n3,0,1,10\n4,1,1,90\n',
        "n,y,pred,pct\n90,1,1,0.09\n10,1,0,0.01\n30,0,1,0.03\n870,0,0,0.87\n",
        "y,score,cnt\n1,0.8,90\n1,0.2,10\n0,0.8,30\n0,0.2,870\n",
        "g,y,pred,count(*)\na,1,1,80\nb,1,1,10\na,1,0,10\na,0,1,30\na,0,0,70\nb,0,0,800\n",
        "真实,预测,人数\n1,1,90\n1,0,10\n0,1,30\n0,0,870\n",
        "actual/predicted,0,1\n0,870,30\n1,10,90\n",
        "predicted\\actual,1,0\n0,10,870\n1,90,30\n",
        "Predicted → Actual ↓,0,1\n0,870,30\n1,10,90\n",
        "y_true,0,1,All\n0,870,30,900\n1,10,90,100\nAll,880,120,1000\n",
        ",Predicted 0,Predicted 1,Total\nActual 0,870,30,900\nActual 1,10,90,100\n",
        ",,Predicted,\n,,0,1\nActual,0,870,30\n,1,10,90\n",
        "predicted,0,1\nactual,,\n0,870,30\n1,10,90\n",
        ";true_0;true_1\npred_0;870;10\npred_1;30;90\n",
    ],
)
def test_quick_reads(text):
    done = quick(text)
    assert confusion(done) == [[TP, FN], [FP, TN]]
    assert "'0' (900), '1' (100)" in done.stdout


@pytest.mark.parametrize(
    "text", [",0,1\n0,870,30\n1,10,90\n", "870 30\n10 90\n", "0,1\n870,30\n10,90\n"]
)
def test_it_asks_which_axis_is_the_truth(text):
    done = quick(text)
    assert (done.exit_code, "labels.matrix=rows" in done.stderr) == (2, True)
    assert confusion(quick(text, "--set", "labels.matrix=rows")) == [[TP, FN], [FP, TN]]
    assert confusion(quick(text, "--set", "labels.matrix=columns")) == [[TP, FP], [FN, TN]]


def test_a_class_that_is_never_predicted_and_an_empty_cell():
    done = quick("actual,cat,dog\ncat,4,\ndog,1,3\nfox,2,0\n")
    assert confusion(done) == [[4, 0, 0], [1, 3, 0], [2, 0, 0]]


@pytest.mark.parametrize("cell", ["1.870", "inf", "#DIV/0!", "about 870", ""])
def test_a_bad_count_is_refused_and_not_passed_over(cell):
    done = quick(f"y,pred,count\n1,1,90\n1,0,10\n0,1,30\n0,0,{cell}\n")
    assert (done.exit_code, "line 5" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    "text", ['y,pred,n\n1,1,9\n1,0,1\n0,1,3\n0,0,"1,870"\n', 'actual,0,1\n0,"1,870",3\n1,1,9\n']
)
def test_a_comma_in_a_count_groups_thousands(text):
    assert confusion(quick(text)) == [[9, 1], [3, 1870]]


@pytest.mark.parametrize(
    ("row", "words"), [("cat,#N/A,1,0", "line 2: '#N/A'"), ("cats,9,1,0", "only the rows have")]
)
def test_a_fault_in_a_matrix_is_named(row, words):
    done = quick(f"actual,cat,dog,fox\n{row}\ndog,1,8,0\nfox,0,2,7\n")
    assert (done.exit_code, words in done.stderr) == (2, True)


def test_shares_are_refused():
    done = quick("actual,cat,dog\ncat,0.9,0.1\ndog,0.2,0.8\n")
    assert (done.exit_code, "line 2: '0.9' is not a number of rows" in done.stderr) == (2, True)


def test_it_asks_about_a_count_with_no_telling_name():
    text = "y,pred,patients\n1,1,90\n1,0,10\n0,1,30\n0,0,870\n"
    assert "labels.count=patients" in quick(text).stderr
    assert confusion(quick(text, "--set", "labels.count=patients")) == [[TP, FN], [FP, TN]]
    assert confusion(quick(text, "--set", "labels.count=")) == [[1, 1], [1, 1]]


def test_a_feature_called_count_counts_nothing():
    done = quick("id,y,pred,count\n1,1,1,9\n2,1,0,2\n3,0,1,3\n4,0,0,8\n")
    assert confusion(done) == [[1, 1], [1, 1]]


@pytest.mark.parametrize(
    "text",
    ["y,pred,n\n1,1,90\n1,0,10\n0,1,30\n0,0,870\n", "actual,0,1\n0,870,30\n1,10,90\n"],
)
def test_intervals_and_gates_see_every_row(text):
    Path("d.csv").write_text(text)
    gates = [{"metric": "recall", "min": 0.8, "bound": "interval"}]
    _, _, report = init("d.csv", "--set", f"gates={json.dumps(gates)}")
    rows = from_counts(TP, FN, FP, TN)
    expected = review(
        rows | {"p": rows["s"].round()}, models={"m": {"prediction": "p"}}, gates=gates
    )
    (model,) = report["models"].values()
    for name in ("recall", "precision", "accuracy"):
        assert model["metrics"][name] == pytest.approx(expected["models"]["m"]["metrics"][name])
    assert (report["data"]["rows"], report["gates"][0]["outcome"]) == (1000, "met")


def test_a_config_that_overlooks_the_counts_is_refused():
    Path("d.csv").write_text("y,pred,n\n1,1,90\n1,0,10\n0,1,30\n0,0,870\n")
    config = {"labels": {"file": "d.csv", "column": "y"}, "models": {"m": {"prediction": "pred"}}}
    with pytest.raises(reportgen.ReportgenError, match=r"labels\.count: n"):
        reportgen.evaluate(config)
