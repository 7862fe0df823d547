import pytest

from reportgen.app.verify.judgement import compare_messages

FINDING = {
    "code": "precision-recall-gap",
    "model": "m",
    "facts": {"precision": 0.91234, "recall": 0.25, "label": "tier 2", "count": 1200},
    "message": "Precision on “tier 2” is 0.912, and recall is 0.250. F1 blurs both.",
}


def compared(message):
    return compare_messages({"findings": [FINDING | {"message": message}]}, {"findings": [FINDING]})


@pytest.mark.parametrize(
    "message",
    [
        "For “tier 2”, recall is only 25% against a precision of 91.2%.",
        "Precision on “tier 2” is 0.91, and recall is 0.25. F1 blurs both.",
        "1,200 classes, such as tier 2, have a gap.",
        "「tier 2」的精确率为 0.912，召回率为 0.250。",
    ],
)
def test_other_words_fit(message):
    misfits, reworded = compared(message)
    assert (len(misfits), len(reworded)) == (0, 1)


@pytest.mark.parametrize(
    ("message", "foreign"),
    [
        ("Precision on “tier 2” is 0.912, and recall is 0.850. F1 blurs both.", "0.850"),
        ("Precision on “tier 2” is 0.250, and recall is 0.912. F1 blurs both.", "0.250, 0.912"),
        ("Precision on “tier 3” is 0.912.", "“tier 3”"),
        ("Recall is 85%.", "85%"),
        ("召回率为0.850。", "0.850"),
    ],
)
def test_other_numbers_and_names_do_not(message, foreign):
    (misfit,), reworded = compared(message)
    assert f"({foreign})" in misfit
    assert not reworded
