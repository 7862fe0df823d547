"""The HTML in the system's Chromium: the explorer, charts, tables, themes, links and phones."""

import csv
import re
import shutil
from datetime import date
from pathlib import Path

import numpy as np
import pytest
import yaml
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright
from sklearn import metrics

from reportgen.app import pipeline
from reportgen.config.load import job_from_file
from reportgen.document.archive_index import ledger_of
from reportgen.writers.archive_index import index_page
from scripts import gallery
from tests.document.helpers import result_of, text_in, three_models
from tests.helpers import simulated

EXAMPLES = sorted((Path(__file__).parents[2] / "configs").glob("*.yaml"))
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
WITHOUT_HEADING = """[...document.querySelectorAll(".stacked tbody tr > :not(:empty)")]
  .filter(cell => {
    const head = cell.closest("table").tHead.rows[0].cells[cell.cellIndex];
    const isLabelled = getComputedStyle(cell, "::before").content.length > 2 && cell.cellIndex;
    return head.textContent.trim() && !isLabelled && !head.offsetHeight;
  })
  .map(cell => cell.outerHTML.slice(0, 120))"""
# Follows each link outside the contents. A heading's or a row's link speaks for the text beside it.
FOLLOW_LINKS = """[...document.querySelectorAll("main a[href^='#']:not(nav *, .to-contents *)")]
  .map(link => {
    const beside = link.closest("dt")?.nextElementSibling ?? link.closest("tr");
    link.click();
    const target = document.querySelector(":target");
    const whole = target.matches("h3") ? [target, target.nextElementSibling.nextElementSibling]
      : [target.closest("tr") ?? target];
    const {top, height} = target.getBoundingClientRect();
    return {
      text: link.textContent, sentence: (beside ?? link).textContent, id: target.id,
      tag: target.localName, own: target.textContent,
      isSeen: height > 0 && top > -1 && top < innerHeight,
      around: whole.map(each => each.textContent).join(" "),
    };
  })"""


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
    for _ in ("threshold", "rows", "false alarm", "miss", "reset", "slider"):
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
    for key in ("Tab", "Tab", "Tab", "Tab", "Enter"):  # past the slider and the curves to Copy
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
    expect(page.locator("#threshold :target", has_text="score ≥ 0.3")).to_be_in_viewport()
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


def test_without_javascript_only_the_controls_are_missing(opened, review):
    with_script, without = (opened(review[1], java_script_enabled=on) for on in (True, False))
    assert with_script.is_visible("#explorer") and not without.is_visible("#explorer")
    assert not without.is_visible("nav >> text=Try another threshold")
    with_script.evaluate("document.querySelectorAll('.tools').forEach(each => each.remove())")
    words = [
        " ".join(page.locator("section").all_inner_texts()).split()
        for page in (without, with_script)
    ]
    assert words[0] == words[1]


@pytest.mark.parametrize("case", ["chinese", "long-classes", "monitoring", "index"])
def test_a_phone_needs_no_sideways_scrolling_and_axe_finds_nothing_serious(opened, case):
    if case == "index":
        result = gallery.result_of(gallery.monitoring())
        html = index_page(
            result, ledger_of(result), {"2026-W27": ["report.html", "report.pdf"]}
        ).decode()
    else:
        html = text_in(gallery.result_of(gallery.CASES[case]()), "html")
    theme = "dark" if case in ("chinese", "monitoring") else "light"
    page = opened(html, viewport=PHONE, color_scheme=theme)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    for width in (768, PHONE["width"]):
        page.set_viewport_size(PHONE | {"width": width})
        assert page.evaluate(CUT_OFF) == []
    assert page.locator(".stacked").count() and page.evaluate(WITHOUT_HEADING) == []
    found = Axe().run(page).response["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []


def test_the_explorer_takes_a_typed_threshold_or_number_of_rows(opened, review):
    columns, html = review
    page, y, scores = opened(html), columns["y"], columns["s"]
    page.fill("#explorer-typed-cut", "0.61803")
    assert_shows(page, y, scores >= 0.61803)
    assert f"next stricter one, “≥ {shown_cut(page)}”" in page.inner_text("#explorer-nearest")
    assert page.input_value("#explorer-typed-rows") == str(sum(scores >= 0.61803))
    page.fill("#explorer-typed-rows", "25")
    assert_shows(page, y, scores >= np.sort(scores)[-25])
    assert float(page.input_value("#explorer-typed-cut")) == shown_cut(page)
    assert page.inner_text("#explorer-nearest") == ""
    page.fill("#explorer-typed-rows", "5000")
    assert page.inner_text("#explorer-nearest").endswith("flags fewer, 200.")
    page.fill("#explorer-typed-rows", "-1")
    assert "0 or more" in page.inner_text("#explorer-nearest")


def test_the_explorer_says_when_it_has_left_the_cheapest(opened, review):
    page = opened(review[1])
    page.fill("#explorer-false_positive", "2")
    page.fill("#explorer-false_negative", "15")
    assert "this is the cheapest" in page.inner_text("#explorer-standing")
    least, cut = reading(page, "cost"), shown_cut(page)
    page.fill("#explorer-typed-rows", "10")
    saving = reading(page, "cost") - least
    told = f"not the cheapest threshold: “≥ {cut}” costs {least:g}, which is {saving:g} less."
    assert told in page.inner_text("#explorer-standing")
    page.click("#explorer-cheapest")
    assert "this is the cheapest" in page.inner_text("#explorer-standing")


# Charts


@pytest.fixture(scope="module")
def monitored():
    result = gallery.result_of(gallery.monitoring())
    return result.monitor, text_in(result, "html")


def tip(page):
    return " ".join(page.inner_text(".tip").split())


def test_a_trend_gives_each_weeks_value_by_keyboard_mouse_and_finger(opened, monitored):
    monitor, html = monitored
    page = opened(html, has_touch=True)
    rows = [f"{name} {period.rows:,}" for name, period in monitor.periods.items()]
    chart = page.locator("#trends-data .chart svg").first
    chart.focus()
    for expected in rows:
        assert tip(page).startswith(expected)
        page.keyboard.press("ArrowRight")
    page.keyboard.press("Escape")
    assert tip(page) == ""
    box = chart.bounding_box()
    chart.hover(position={"x": 2, "y": 30})
    assert tip(page).startswith(rows[0])
    page.mouse.move(0, 0)
    assert tip(page) == ""
    chart.tap(position={"x": box["width"] - 2, "y": 30})
    assert tip(page).startswith(rows[-1]) and "usual range" in tip(page)
    page.tap("#trends-data figcaption")
    assert tip(page) == ""


def test_a_curve_and_a_histogram_give_true_values(opened, review):
    columns, html = review
    page, y, scores = opened(html), columns["y"], columns["s"]
    points = np.column_stack(metrics.roc_curve(y, scores, drop_intermediate=False)[:2])
    page.focus("#summary-roc svg")
    page.keyboard.press("ArrowDown")  # from “old” to “new”
    for _ in range(8):
        page.keyboard.press("ArrowRight")
        found = re.search(r"rate ([\d.]+) .*new \(AUC [\d.]+\) ([\d.]+)", tip(page))
        assert np.abs(points - np.array(found.groups(), float)).max(axis=1).min() < 6e-4
    page.focus("#errors-scores--new svg")
    page.keyboard.press("PageUp")
    low, high, share = map(
        float, re.search(r"([\d.]+) – ([\d.]+) .*? ([\d.]+)%", tip(page)).groups()
    )
    in_bin = (scores >= low) & (scores < high)
    assert share == pytest.approx(100 * in_bin[y == 1].mean(), abs=0.051)


def test_the_dark_theme_follows_the_system_and_then_the_button(opened, review):
    page = opened(review[1], color_scheme="dark")

    def colours():
        style = "(each, name) => getComputedStyle(each)[name]"
        parts = {"main": "backgroundColor", "#summary-roc .line.series-1": "stroke"}
        return [page.locator(part).first.evaluate(style, name) for part, name in parts.items()]

    light = ["rgb(255, 255, 255)", "rgb(31, 92, 153)"]
    assert colours() == ["rgb(23, 29, 36)", "rgb(111, 177, 242)"]
    page.emulate_media(media="print")
    assert colours()[1] == light[1]
    page.emulate_media(media="screen")
    page.click("text=Light theme")
    assert colours() == light


# Tables


@pytest.fixture(scope="module")
def classes():
    """Twelve classes of 100 to 1,200 rows. Half of each is taken for the first."""
    names = ["=1+1", '"quoted', *(f"class {n}" for n in range(3, 13))]
    y = np.repeat(names, np.arange(1, 13) * 100)
    answers = np.where(np.arange(len(y)) % 2, y, names[0])
    settings = {"positive_label": None, "models": {"m": {"prediction": "p"}}, "average": "macro"}
    return text_in(result_of({"y": y, "p": answers}, **settings), "html")


def column_of(page, number):
    return page.locator(f"#classes tbody tr:visible > :nth-child({number})").all_inner_texts()


def copied(page):
    text = page.evaluate("navigator.clipboard.readText()")
    return list(csv.DictReader(text.splitlines(), delimiter="\t"))


def test_a_table_sorts_by_value_and_goes_back_to_its_own_order(opened, classes):
    page = opened(classes)
    own, rising = column_of(page, 2), [f"{100 * n:,}" for n in range(1, 13)]
    for expected in (rising, rising[::-1], own):
        page.press("#classes th:nth-child(2) button", "Enter")
        assert column_of(page, 2) == expected
    for _ in range(2):
        page.click("#data-account th:nth-child(2)")
        assert page.inner_text("#data-account tbody tr:last-child th") == "Evaluated"


def test_a_long_table_filters_and_what_it_shows_is_copied_as_clean_columns(opened, classes):
    page = opened(classes, permissions=["clipboard-read", "clipboard-write"])
    page.click("#classes .copy")
    rows = {row["Class"]: row for row in copied(page)}
    assert {"'=1+1", '"quoted'} < rows.keys() and len(rows) == 12
    # Wilson's interval for 600 of 1,200.
    recall = [
        rows["class 12"][head] for head in ("Rows", "Recall", "Recall (low)", "Recall (high)")
    ]
    assert recall == ["1200", "0.500", "0.472", "0.528"]
    page.fill("#classes input", "CLASS 1,")
    assert sorted(column_of(page, 2)) == ["1,000", "1,100", "1,200"]
    assert page.inner_text("#classes output") == "3 of 12 rows"
    page.evaluate("getSelection().selectAllChildren(document.querySelector('#classes tbody'))")
    page.evaluate("document.activeElement.blur(); document.execCommand('copy')")
    assert sorted(row["Rows"] for row in copied(page)) == ["1000", "1100", "1200"]


def test_a_link_finds_a_row_that_a_filter_hid(opened, monitored):
    page = opened(monitored[1])
    page.fill(
        ".tools:has(+ #trends-periods, + .scroll-cue + #trends-periods) input", "no such week"
    )
    expect(page.locator("#trends-periods tbody tr:visible")).to_have_count(0)
    page.click("#summary-in-short dt >> text=Labels")
    expect(page.locator(":target")).to_be_in_viewport()


# Links


def numbers_in(text):
    found = re.findall(r"\d[\d,]*(?:\.\d+)?", text)
    return np.array([float(each.replace(",", "")) for each in found])


def lands_on_its_subject(link, models):
    """Judged by the words on the page alone, and never by the ids that made the link."""
    text, sentence, around = link["text"], link["sentence"], link["around"]
    if link["tag"] == "section" or not link["isSeen"]:
        return False
    if link["id"].startswith("finding-"):
        words = re.search("“(.*)”", text)[1] if re.search("distorts|失真", text) else text
        return words.rstrip(".。")[1:] in around or bool(re.search(r"\d more|\+\d|另", text))
    if link["id"].startswith("term-"):  # the line that explains it
        return link["tag"] == "th"
    if link["tag"] == "td" and not re.search(r"\d\.\d", sentence):  # a row that it names
        names = [
            *re.findall("“(.*?)”", sentence),
            *re.findall(r"[A-Z]\w+|[\u4e00-\u9fff]{2}", text),
        ]
        return any(name in around for name in names)
    if link["tag"] == "td":  # a value, which the sentence must quote
        apart = np.abs(numbers_in(link["own"])[:, None] - numbers_in(sentence))
        return bool((apart < 6e-4).any() or not numbers_in(link["own"]).size)
    if link["id"].startswith("alert-"):
        return set(re.findall(r"\d{4}-W\d\d", text)) <= set(re.findall(r"\d{4}-W\d\d", around))
    if link["id"].startswith("item-"):
        return re.search(r"\d", text)[0] + ". " in around
    quoted = [name for name in re.findall("“(.*?)”", sentence) if name in models]
    return not quoted or quoted[0] in around or not any(name in around for name in models)


@pytest.mark.parametrize("config", EXAMPLES, ids=lambda path: path.stem)
def test_each_example_is_small_its_links_land_and_its_charts_give_values(opened, config):
    job = job_from_file(config)
    result = pipeline.monitor(job, date(2026, 7, 6)) if job.config.monitor else pipeline.review(job)
    html = text_in(result, "html")
    assert len(html.encode()) < 500_000
    page = opened(html)
    links = page.evaluate(FOLLOW_LINKS)
    assert len(links) > 5
    assert [each for each in links if not lands_on_its_subject(each, result.config.models)] == []
    # Page 1's headings and gates have evidence, and have not quietly become plain text.
    assert page.locator("#summary-in-short dt:not(:has(a))").count() <= 2
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    tips = page.evaluate("""[...document.querySelectorAll("main svg")].map(svg => {
      svg.focus();
      return document.activeElement === svg ? document.querySelector(".tip").textContent : "";
    })""")
    assert [each for each in tips if re.search(r"^\D*$|undefined|NaN", each)] == []


def test_the_best_model_leads_to_its_lead_over_a_runner_up_that_is_not_the_baseline(opened):
    columns, _ = three_models(400)
    columns["worst"] = np.random.default_rng(0).random(400)
    models = {name: {"score": name} for name in ("worst", "old", "s")}
    page = opened(text_in(result_of(columns, models=models), "html"))
    page.click("#summary-in-short >> text=Best model")
    assert "“s” minus “old”" in page.inner_text("figure:has(:target) figcaption")
    assert page.inner_text(":target").split()[0] in page.inner_text("#summary-in-short dd")
    page.click("#summary-in-short >> text=Errors")
    assert "Confusion matrix: s." in page.inner_text(":target figcaption")


def test_a_fold_opens_by_a_click_without_javascript_and_by_a_link_into_it(opened, review):
    plain = opened(review[1], java_script_enabled=False)
    assert not plain.is_visible("#usefulness")
    plain.click("summary >> text=Value in use")
    assert plain.is_visible("#usefulness")
    page = opened(review[1])
    page.click("nav a[href='#usefulness']")
    expect(page.locator("#usefulness")).to_be_in_viewport()
    page.goto(f"{page.url.partition('#')[0]}#errors-matrix--old")
    expect(page.locator("#errors-matrix--old")).to_be_in_viewport()
