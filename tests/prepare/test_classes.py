import pytest

from reportgen.sample.fields import Prediction, Score, ScoreSummary, TopClass
from tests.helpers import review
from tests.sources.helpers import CLEAN, read, refusal, rows_of, values_of

PREDICTED = {"model": {"prediction": "p"}, "positive_label": None}
PATTERN = {"model": {"scores": "p_{class}"}, "positive_label": None}


def test_spellings_merge_and_the_commonest_is_shown(tmp_path):
    sample = read(tmp_path, "y,p\n1.0,TRUE\n1.0,true\n01,0\n0,false\n", **PREDICTED)
    assert (sample.facts.classes, sample.facts.positive) == (("1.0", "0"), 0)
    assert values_of(sample, Prediction("m")) == [0, 0, 1, 1]
    assert [(each.column, each.label, each.spellings) for each in sample.facts.merged] == [
        ("y", "1.0", ["01", "1.0"]),
        ("p", "0", ["0", "false"]),
        ("p", "1.0", ["TRUE", "true"]),
    ]


@pytest.mark.parametrize(
    ("labels", "settings", "classes", "positive"),
    [
        ("a YES", {"positive_label": "Yes"}, ("Yes", "a"), 0),
        ("10 2 b A", {}, ("2", "10", "A", "b"), None),
        ("a b c", {"positive_label": "c"}, ("a", "b", "c"), None),
        ("a b", {"classes": ["b", "a"], "positive_label": "a"}, ("b", "a"), 1),
        ("a A b", {"classes": ["a", "A", "b"]}, ("a", "A", "b"), None),
        ("NA EU None", {"classes": ["NA", "EU", "None"]}, ("NA", "EU", "None"), None),
        ("None mild", {"positive_label": "None"}, ("None", "mild"), 0),
        ("a b", {"task": "multiclass"}, ("a", "b"), None),
        ("0 0", {}, ("1", "0"), 0),
        ("TRUE TRUE", {}, ("TRUE", "FALSE"), 0),
        ("a a", {"positive_label": "a"}, ("a", "not a"), 0),
    ],
)
def test_classes_and_their_order(tmp_path, labels, settings, classes, positive):
    text = "y,p\n" + "".join(f"{label},{label}\n" for label in labels.split())
    facts = read(tmp_path, text, **PREDICTED | settings).facts
    assert (facts.classes, facts.positive) == (classes, positive)


def test_task_binary_pools_the_rest(tmp_path):
    sample = read(tmp_path, "y,s\nno,0.1\nyes,0.9\nunsure,0.5\n", task="binary")
    assert rows_of(sample) == [("not yes", 0.1), ("yes", 0.9), ("not yes", 0.5)]
    assert sample.facts.pooled == ("no", "unsure")


def test_a_footer_with_no_score_is_no_class(tmp_path):
    facts = read(tmp_path, CLEAN + "Exported on Monday,\n").facts
    assert (facts.classes, facts.account.unscored) == (("yes", "no"), 1)


@pytest.mark.parametrize(
    ("text", "settings", "words"),
    [
        (CLEAN, {"positive_label": None}, ["positive_label", "'no', 'yes'"]),
        (CLEAN, {"positive_label": "yse"}, ["'yse'", "'yes'"]),
        (CLEAN, {"classes": ["yes", "maybe"]}, ["'no'", "classes"]),
        (CLEAN + "unsure,0.5\n", {}, ["'unsure'", "task: binary"]),
        (CLEAN, {"model": {"score": "s", "score_for": "nope"}}, ["score_for", "'nope'"]),
        (CLEAN, {"gates": [{"metric": "recall", "min": 0.5, "class": "x"}]}, ["gates.0.class"]),
        ("y,p\n1,yes\n0,no\n", PREDICTED, ["shares no class"]),
        ("y,p\n1,1\n0,0.25\n", PREDICTED, ["holds scores", "models.m.score"]),
        ("y,p\na,a\ny,p\nb,b\n", PREDICTED, ["repeats its header"]),
        ("y,p\nAB,ab\n", PREDICTED | {"classes": ["ab", "Ab"]}, ["'AB' could be any of"]),
        ("y,p_a,p_b\na,0.5,0.5\nb,0.5,0.5\nc,0.5,0.5\n", PATTERN, ["no score column", "'c'"]),
        ("y,p_a,p_b,p_c\na,3,-1,0.5\nb,1,2,7\n", PATTERN, ["'p_c'", "classes"]),
        ("y,p_a,p_b,p_c\na,.5,.25,.25\n", PATTERN | {"classes": ["a", "b"]}, ["'c'", "classes"]),
        ('y,v\nyes,"[1,0]"\n', {"model": {"scores": "v"}}, ["classes"]),
        (
            'y,v\nyes,"[1,0]"\nno,"[1,0,0]"\n',
            {"model": {"scores": "v"}, "classes": ["no", "yes"]},
            ["line 3", "vector of 2"],
        ),
        ("y,p,c\nyes,yes,90\n", {"model": {"prediction": "p", "confidence": "c"}}, ["line 2"]),
    ],
)
def test_refusals(tmp_path, text, settings, words):
    message = refusal(tmp_path, text, **settings)
    assert all(word in message for word in words), message


def test_a_score_column_of_a_class_with_no_rows_can_win(tmp_path):
    text = "y,p_a,p_B,p_c,p_max,p_note\na,.25,.25,.5,5,x\nb,.5,.5,0,5,x\n"
    sample = read(tmp_path, text, **PATTERN)
    assert sample.facts.classes == ("a", "b", "c")
    assert values_of(sample, TopClass("m")) == values_of(sample, Prediction("m")) == [2, 0]
    assert values_of(sample, ScoreSummary("m", "top")) == [0.5, 0.5]
    assert values_of(sample, ScoreSummary("m", "of_label")) == [0.25, 0.5]
    assert values_of(sample, ScoreSummary("m", "sum_of_squares")) == [0.375, 0.5]


@pytest.mark.parametrize(
    ("text", "model", "scores", "kind"),
    [
        ("y,s\nyes,1.00001\nno,-0.00001\nno,0.5\n", {"score": "s"}, [1, 0, 0.5], "probabilities"),
        ("y,s\nyes,1.001\nno,0\n", {"score": "s"}, [1.001, 0], "ranks"),
        ("y,s\nyes,1\nno,0\n", {"score": "s"}, [1, 0], "hard-labels"),
        ("y,s\nyes,540\nno,700\n", {"score": "s", "score_for": "NO"}, [-540, -700], "ranks"),
        ("y,no,yes\nyes,.2,.8\nno,.7,.3\n", {"scores": "{class}"}, [0.8, 0.3], "probabilities"),
        ("y,a,b\nyes,20,80\nno,70,30\n", {"scores": {"no": "a", "yes": "b"}}, [80, 30], "ranks"),
        ("y,a,b\nyes,-4,1\nno,5,2\n", {"scores": {"no": "a", "yes": "b"}}, [5, -3], "ranks"),
        ("y,v\nyes,[0.2 0.8]\nno,[1. 0.]\n", {"scores": "v"}, [0.8, 0], "probabilities"),
        (
            "y,p,c\nyes,yes,0.8\nno,no,0.9\n",
            {"prediction": "p", "confidence": "c"},
            [0.8, 0.1],
            "probabilities",
        ),
    ],
)
def test_two_classes_have_one_score(tmp_path, text, model, scores, kind):
    sample = read(tmp_path, text, model=model, classes=["no", "yes"])
    assert values_of(sample, Score("m")) == scores
    output = sample.facts.outputs["m"]
    assert (output.scores, output.reversed) == (kind, "score_for" in model)


def test_confidence_among_many_classes_gives_no_scores(tmp_path):
    model = {"prediction": "p", "confidence": "c"}
    sample = read(tmp_path, "y,p,c\na,a,0.5\nb,c,0.4\nc,c,0.6\n", model=model, positive_label=None)
    assert sample.facts.outputs["m"].scores == "none"


def test_a_gates_class_is_found_by_any_spelling(tmp_path):
    gates = [{"metric": "recall", "min": 0.5, "class": "2.0"}]
    assert read(tmp_path, "y,p\n1,1\n2,3\n3,3\n", gates=gates, **PREDICTED).facts.named == {
        "2.0": 1
    }


def test_a_last_row_is_no_footer_if_a_model_gives_its_class_elsewhere():
    rows = {"y": ["a", "a", "b", "b", "c"], "p": ["a", "c", "b", "b", None]}
    report = review(rows, positive_label=None, models={"m": {"prediction": "p"}})
    assert (report["data"]["classes"], report["data"]["rows"]) == (["a", "b", "c"], 5)
    assert report["models"]["m"]["metrics"]["accuracy"]["value"] == pytest.approx(3 / 5)
