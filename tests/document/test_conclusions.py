"""The result holds the conclusions, and the document only words them."""

import json
import re

import pytest

from reportgen.app.saved import open_result
from reportgen.core.errors import InputError
from tests.document.helpers import result_of, text_in, three_models

PREDICTED = {"m": {"prediction": "p"}}


def classified(matrix, **settings):
    """The result for a confusion matrix of the classes a, b and c."""
    cells = [
        (actual, predicted)
        for actual, row in zip("abc", matrix, strict=True)
        for predicted, count in zip("abc", row, strict=True)
        for _ in range(count)
    ]
    columns = {"y": [y for y, _ in cells], "p": [p for _, p in cells]}
    return result_of(columns, models=PREDICTED, positive_label=None, **settings)


# F1 is 100/140, 20/60 and 1: macro and weighted are both 0.683, and micro is 110/150 = 0.733.
EQUAL_CLASSES = [[50, 0, 0], [40, 10, 0], [0, 0, 50]]


def as_first_released(result, path, **summary):
    content = json.loads(result.to_json())
    del content["conclusions"]
    content["summary"] |= summary
    path.write_text(json.dumps(content))
    return path


@pytest.mark.parametrize(
    ("matrix", "cause", "words"),
    [
        (EQUAL_CLASSES, "pooling", "Class size hardly matters here"),
        ([[90, 0, 0], [8, 2, 0], [0, 0, 90]], "small-classes-worse", "smaller classes do worse"),
        ([[50, 40, 0], [40, 50, 0], [0, 0, 10]], "small-classes-better", "classes do better"),
        ([[45, 5, 0], [0, 45, 5], [5, 0, 45]], "agree", "the choice matters little"),
    ],
)
def test_the_result_and_the_page_give_one_cause_for_differing_averages(matrix, cause, words):
    result = classified(matrix)
    assert result.summary.averages == cause and words in text_in(result, "html")


def test_an_older_report_gets_its_conclusions_when_it_is_opened(tmp_path):
    result = classified(EQUAL_CLASSES)
    older = as_first_released(result, tmp_path / "old.json", averages="small-classes-worse")
    opened = open_result(older)
    assert opened.summary.averages == "pooling" and opened.conclusions == result.conclusions
    assert opened.conclusions.no_skill["accuracy"] == pytest.approx(1 / 3)
    own = opened.conclusions.models["m"]
    assert (own.wrong_weight, own.total_weight, own.weakest_classes) == (40, 150, ["b", "a", "c"])


def test_an_older_report_whose_parts_do_not_fit_is_called_damaged(tmp_path):
    older = as_first_released(classified(EQUAL_CLASSES), tmp_path / "old.json", best_model="gone")
    with pytest.raises(InputError, match="damaged"):
        open_result(older)


def test_a_report_whose_findings_were_filtered_still_renders(tmp_path):
    content = json.loads(classified(EQUAL_CLASSES).to_json())
    removed = content["findings"].pop(0)["code"]
    (tmp_path / "report.json").write_text(json.dumps(content))
    text = text_in(open_result(tmp_path / "report.json"), "md")
    assert removed not in text and content["findings"][0]["code"] in text


def test_the_document_prints_the_stored_conclusions():
    _, result = three_models(rows=400)
    assert result.conclusions.ranking[0] == "new"
    changed = result.conclusions.model_copy(update={"lead": "tie", "no_skill": {"recall": 0.98765}})
    before, after = (
        text_in(each, "html")
        for each in (result, result.model_copy(update={"conclusions": changed}))
    )
    cell = re.compile('muted"[^>]*>0.988<')
    assert cell.search(after) and not cell.search(before)
    assert " tie" in after.split('class="verdict')[1][:600]


def test_the_closest_gate_is_the_one_with_least_to_spare():
    # Accuracy is 0.733, and macro F1 0.683.
    gates = [{"metric": "accuracy", "min": 0.6}, {"metric": "f1_macro", "min": 0.65}]
    result = classified(EQUAL_CLASSES, gates=gates, fail_on="never")
    assert result.gates[result.conclusions.closest_gate].metric == "f1_macro"
