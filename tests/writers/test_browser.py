"""The HTML in the system's Chromium: the threshold explorer, phones and accessibility."""

import shutil

import pytest
import yaml
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright
from sklearn import metrics

from reportgen.document.archive_index import ledger_of
from reportgen.writers.archive_index import index_page
from scripts import gallery
from tests.document.helpers import result_of, text_in, three_models
from tests.helpers import simulated

CELLS = ("cleared", "false_alarms", "missed", "caught")  # in scikit-learn's order
PHONE = {"width": 390, "height": 740}
PLACES_OF_NAME_AND_NUMBER = """entry => [entry.querySelector("bdi"), entry.lastChild].map(node => {
  const range = new Range();
  range.selectNode(node);
  return range.getBoundingClientRect().toJSON();
})"""
CUT_OFF = """[...document.querySelectorAll("html, .table, .matrix, th, td")]
  .filter(each => each.clientWidth && each.scrollWidth > each.clientWidth + 1)
  .filter(each => !each.previousElementSibling?.matches(".scroll-cue"))
  .map(each => each.outerHTML.slice(0, 120))"""


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, channel=None if path else "chrome")


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a page from a file, and fails the test if it errs or asks for anything else."""
    trouble, pages = [], []

    def open_page(html, **options):
        file = tmp_path / f"{len(pages)}.html"
        file.write_text(html, encoding="utf-8")
        pages.append(page := browser.new_page(offline=True, **options))
        page.on("pageerror", trouble.append)
        page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
        page.on("request", lambda asked: asked.url != file.as_uri() and trouble.append(asked.url))
        page.goto(file.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert trouble == []


@pytest.fixture(scope="module")
def review():
    columns, result = three_models(200, threshold=0.3)
    return columns, text_in(result, "html")


def shown_cut(page):
    return float(yaml.safe_load(page.inner_text("#explorer-config"))["threshold"])


def centre(box):
    return box["x"] + box["width"] / 2


def reading(page, metric):
    return float(page.inner_text(f"[data-metric={metric}]").replace(",", ""))


def assert_shows(page, labels, flagged):
    counts = [int(page.inner_text(f"#explorer-{cell}")) for cell in CELLS]
    assert counts == metrics.confusion_matrix(labels, flagged).ravel().tolist()
    assert page.inner_text("#explorer-flagged") == f"{flagged.sum()} ({flagged.mean():.1%})"
    expected = {
        "precision": metrics.precision_score(labels, flagged),
        "recall": metrics.recall_score(labels, flagged),
        "fpr": flagged[labels == 0].mean(),
        "f1": metrics.f1_score(labels, flagged),
        "accuracy": metrics.accuracy_score(labels, flagged),
    }
    assert {name: reading(page, name) for name in expected} == pytest.approx(expected, abs=5.01e-4)
    for curve, x, y in (("roc", "fpr", "recall"), ("pr", "recall", "precision")):
        place = [float(page.get_attribute(f"#explorer-{curve}-point", a)) for a in ("cx", "cy")]
        assert place == pytest.approx([120 * expected[x], 120 * (1 - expected[y])])


def test_the_explorer_starts_at_the_threshold_in_use_and_follows_the_mouse(opened, review):
    columns, html = review
    page = opened(html)
    assert_shows(page, columns["y"], columns["s"] >= 0.3)
    mark, slider = (page.locator(f"#explorer-{id}").bounding_box() for id in ("in-use", "slider"))
    page.click("#explorer-slider", position={"x": centre(mark) - slider["x"], "y": 15})
    assert shown_cut(page) == pytest.approx(0.3, abs=0.03)
    assert page.inner_text("#explorer-right") == "flag nothing"
    page.click("#explorer-slider", position={"x": 90, "y": 15})
    assert shown_cut(page) < 0.3  # to the left, as in the charts
    assert_shows(page, columns["y"], columns["s"] >= shown_cut(page))
    page.select_option("#explorer-model", "old")
    assert_shows(page, columns["y"], columns["old"] >= 0.3)


def test_the_explorer_works_by_keyboard_alone(opened, review):
    columns, html = review
    page = opened(html)
    page.focus("#explorer-model")
    for _ in ("false alarm", "miss", "reset", "slider"):
        page.keyboard.press("Tab")
    cuts = {shown_cut(page)}
    for key in ("ArrowRight", "PageUp", "ArrowLeft", "Home"):
        page.keyboard.press(key)
        cuts.add(shown_cut(page))
        assert_shows(page, columns["y"], columns["s"] >= shown_cut(page))
    assert len(cuts) == 5
    page.keyboard.press("End")
    assert page.inner_text("[data-metric=precision]") == "undefined"
    assert page.get_attribute("#explorer-slider", "aria-valuetext") == "flag nothing"
    for key in ("Shift+Tab", "Enter"):  # Reset
        page.keyboard.press(key)
    assert_shows(page, columns["y"], columns["s"] >= 0.3)
    for key in ("Tab", "Tab", "Enter"):  # Copy
        page.keyboard.press(key)
    assert page.evaluate("getSelection().toString()") == f"threshold: {shown_cut(page)}"


def test_typed_costs_find_the_cheapest_cut(opened, review):
    columns, html = review
    page, y, scores = opened(html), columns["y"], columns["s"]
    page.fill("#explorer-false_positive", "2")
    page.fill("#explorer-false_negative", "15")

    def cost(cut):
        return 2 * sum(scores[y == 0] >= cut) + 15 * sum(scores[y == 1] < cut)

    assert reading(page, "cost") == cost(shown_cut(page)) == min(map(cost, scores))


def test_neither_a_cost_nor_another_model_nor_back_discards_a_choice(opened, review):
    columns, html = review
    page, y = opened(html), columns["y"]
    page.fill("#explorer-false_positive", "1")
    page.fill("#explorer-false_negative", "4")
    page.select_option("#explorer-model", "old")
    page.press("#explorer-slider", "PageUp")
    chosen = shown_cut(page)
    page.fill("#explorer-false_negative", "10")
    for model in ("new", "old"):
        page.select_option("#explorer-model", model)
    page.goto("about:blank")
    page.go_back()
    controls = [page.input_value(f"#explorer-{id}") for id in ("model", "false_negative")]
    assert controls == ["old", "10"] and shown_cut(page) == chosen

    def cost(cut):
        return sum(columns["old"][y == 0] >= cut) + 10 * sum(columns["old"][y == 1] < cut)

    assert_shows(page, y, columns["old"] >= chosen)
    assert reading(page, "cost") == cost(chosen)
    page.click("#explorer-cheapest")
    assert reading(page, "cost") == min(map(cost, columns["old"])) < cost(chosen)


def test_a_bad_cost_is_given_its_reason(opened, review):
    page = opened(review[1])
    page.fill("#explorer-false_positive", "0")
    reasons = {"-1": "0 or more", "": "both costs", "0": "above 0", "1e308": "too large"}
    for typed, reason in reasons.items():
        page.fill("#explorer-false_negative", typed)
        assert reason in page.inner_text("#explorer-problem")
        assert page.inner_text("[data-metric=cost]") == "–" and shown_cut(page) == 0.3


def test_a_claim_leads_to_its_evidence_and_the_contents_stay_in_view(opened, review):
    page = opened(review[1], viewport={"width": 1400, "height": 900})
    page.click("#summary-checklist >> text=7. Threshold")
    expect(page.locator("#threshold > h2")).to_be_in_viewport()
    expect(page.locator("nav")).to_be_in_viewport(ratio=1)
    page.click("nav >> text=Try another threshold")
    expect(page.locator("#explorer .caution")).to_be_in_viewport()
    assert "tuned on the very rows" in page.inner_text("#explorer .caution")


def test_bars_are_drawn_in_forced_colours(opened, review):
    page = opened(review[1], forced_colors="active")
    background = "each => getComputedStyle(each).backgroundColor"
    assert page.locator(".gauge.bar i").first.evaluate(background) == "rgb(0, 0, 0)"


def test_a_right_to_left_name_leaves_its_neighbours_in_order(opened):
    columns = simulated(1, 200)
    models = {"מודל 2": {"score": "s"}, "نموذج": {"score": "s"}}
    page = opened(text_in(result_of(columns, models=models), "html"))
    legend = page.locator("#curves .legend > span", has_text="מודל").first
    name, rest = legend.evaluate(PLACES_OF_NAME_AND_NUMBER)
    assert legend.locator("bdi").inner_text() == "מודל 2" and name["right"] <= rest["left"]


def test_the_explorer_follows_a_score_that_points_the_other_way(opened):
    columns = simulated(2, 200)
    points = (700 - 300 * columns["s"]).round()
    models = {"card": {"score": "points", "score_for": 0, "threshold": 600}}
    page = opened(text_in(result_of(columns | {"points": points}, models=models), "html"))
    assert_shows(page, columns["y"], points <= 600)
    page.press("#explorer-slider", "PageUp")
    assert shown_cut(page) > 600
    assert_shows(page, columns["y"], points <= shown_cut(page))


def test_without_javascript_only_the_explorer_is_missing(opened, review):
    with_script, without = (opened(review[1], java_script_enabled=on) for on in (True, False))
    assert with_script.is_visible("#explorer") and not without.is_visible("#explorer")
    assert not without.is_visible("nav >> text=Try another threshold")
    assert (
        without.locator("section").all_inner_texts()
        == with_script.locator("section").all_inner_texts()
    )


@pytest.mark.parametrize("case", ["chinese", "long-classes", "monitoring", "index"])
def test_a_phone_needs_no_sideways_scrolling_and_axe_finds_nothing_serious(opened, case):
    if case == "index":
        result = gallery.result_of(gallery.monitoring())
        html = index_page(
            result, ledger_of(result), {"2026-W27": ["report.html", "report.pdf"]}
        ).decode()
    else:
        html = text_in(gallery.result_of(gallery.CASES[case]()), "html")
    page = opened(html, viewport=PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    if case != "index":
        for width in (768, PHONE["width"]):
            page.set_viewport_size(PHONE | {"width": width})
            assert page.evaluate(CUT_OFF) == []
    found = Axe().run(page).response["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []
