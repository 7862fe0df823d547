"""One small file that loads nothing, at the extremes too."""

import re

import pytest

from reportgen.writers.draft import inline_html
from reportgen.writers.templating import BUILT_IN
from reportgen.writers.theme import COLOUR, NAMES
from scripts import gallery
from tests.document.helpers import Parsed, text_in, three_models


@pytest.fixture(scope="module")
def result():
    return three_models(50_000, costs={"false_positive": 1, "false_negative": 5})[1]


@pytest.fixture(scope="module")
def html(result):
    return text_in(result, "html")


def test_three_models_take_under_500_kb(html):
    assert len(html.encode()) < 500_000


def test_every_reference_stays_inside_the_page(html):
    elements = [attributes for _, attributes in Parsed(html).elements]
    ids = [each["id"] for each in elements if "id" in each]
    targets = [each[key] for each in elements for key in ("href", "src") if key in each]
    targets += re.findall(r"url\((.*?)\)", html)
    assert len(ids) == len(set(ids))
    assert targets and set(targets) <= {f"#{id}" for id in ids}
    assert "@import" not in html


def test_every_drawing_has_a_text_alternative(html):
    drawings = re.findall("<svg.*?</svg>", html, re.DOTALL)
    assert len(drawings) > 10
    assert all(re.search(r'<title>\w|aria-label="\w', drawing) for drawing in drawings)


def test_each_model_keeps_a_colour_and_a_dash_of_its_own(html):
    keys = set(
        re.findall(
            r'class="key (\w+)" style="color:var\([\w-]+,(#\w+)\)"></span>(old|new|other)\b', html
        )
    )
    assert [len(set(column)) for column in zip(*keys, strict=True)] == [3, 3, 3]
    assert len(keys) == 3


def test_a_notebook_gets_the_page_in_a_frame_of_its_own(result):
    (frame,) = Parsed(inline_html(result, None)).all("iframe")
    assert frame["sandbox"] == "allow-scripts"
    assert "Pre-submission checklist" in Parsed(frame["srcdoc"]).text


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("twelve-models", "8 more models are not shown here."),
        ("seven-rows", "7 rows, 3 of them “fraud”"),
        ("mixed-outputs", "For “rules”, ROC AUC is undefined, because the model gives no"),
        ("mistakes", "Fail: 2 findings need a fix or an answer"),
        ("4-classes", "猫"),
        ("40-classes", "The confusion matrix of 40 classes does not fit a page"),
        ("billions-of-12-classes", "Cells are rounded"),
    ],
)
def test_the_extremes_say_what_they_leave_out(case, expected):
    text = Parsed(case_in_html(case)).text
    assert expected in text
    assert re.search(r"\b(None|nan|inf)\b|`", text) is None


def case_in_html(case):
    return text_in(gallery.result_of(gallery.CASES[case]()), "html")


def test_only_crowded_scores_are_drawn_on_a_log_scale(html):
    rare = Parsed(case_in_html("rare-positives")).text
    assert "Score (log scale)" in rare
    assert "The first bar holds all scores under 0.000001." in rare
    assert "Score (log scale)" not in html


def test_long_names_wrap_at_their_joints_and_keep_their_text():
    html = case_in_html("long-classes")
    assert "customer_<wbr>support_<wbr>escalation_" in html
    assert "\u200b" not in html


def test_no_interval_has_two_equal_ends():
    text = Parsed(case_in_html("billions").replace("<small>", " <small>")).text
    assert "± <0.0001" in text
    assert not re.search(r" (0\.\d+)–\1\s", text)


def test_many_classes_get_no_advice_about_a_threshold():
    text = Parsed(case_in_html("1000-classes")).text
    assert "Train with class weights" in text
    assert "Move the threshold" not in text
    assert "choose the threshold" not in text


def test_accuracy_and_errors_sum_to_100_per_cent():
    text = Parsed(case_in_html("long-classes")).text
    right = re.search(r"is ([\d.]+)% accurate", text)[1]
    wrong = re.search(r"wrong \(([\d.]+)%\)", text)[1]
    assert float(right) + float(wrong) == pytest.approx(100)


def test_every_colour_of_the_page_has_a_dark_one(html):
    light, dark = re.findall("<style.*?</style>", html, re.DOTALL)[:2]
    assert set(re.findall(r"var\((--[\w-]+),#", light)) <= set(re.findall(r"(--[\w-]+):", dark))
    for sheet in (BUILT_IN / "styles").glob("*.css"):
        opaque = set(COLOUR.findall(sheet.read_text("utf-8")))
        assert sheet.name == "dark.css" or opaque <= NAMES.keys()
