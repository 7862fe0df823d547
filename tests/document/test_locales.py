"""Both languages say everything, and nothing in the tables of metrics and findings is left out."""

import re
from string import Formatter
from typing import get_args

import pytest

from reportgen.checks.registry import CHECKS
from reportgen.config.names import built_in_names
from reportgen.config.schema import Language, TaskName
from reportgen.config.threshold import Rule
from reportgen.core.estimate import Method, Reason
from reportgen.core.findings import CHECKLIST
from reportgen.document.finding_words import explain, words_for
from reportgen.document.locale import CLASS_WORDS, NUMBER_FORMATS, Locale, texts
from reportgen.result.judgement import Finding, Status
from reportgen.result.model import NoThresholdReason, RuleInUse
from reportgen.result.monitoring import AlertKind, BlindSpot
from scripts import findings_page
from tests.helpers import ROOT, cli

LANGUAGES = get_args(Language)
CHINESE = re.compile("[\u4e00-\u9fff]")


def everything(language):
    files = (ROOT / "reportgen" / "templates" / "locales" / language).iterdir()
    return {key: text for file in files for key, text in texts(language, file.stem).items()}


def placeholders(text):
    return {name: spec for _, name, spec, _ in Formatter().parse(text) if name}


def test_the_locales_have_the_same_keys_and_placeholders():
    english, chinese = (
        {
            key: set(placeholders(text)) - set(CLASS_WORDS)
            for key, text in everything(language).items()
        }
        for language in LANGUAGES
    )
    assert len(english) > 400
    assert chinese == english


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_placeholder_has_a_known_format(language):
    used = {spec for text in everything(language).values() for spec in placeholders(text).values()}
    assert {spec for spec in used if "|" not in spec} <= {
        *NUMBER_FORMATS,
        "",
        "name",
        "names",
        "lower",
    }


def test_a_variant_replaces_its_key_for_that_task_alone():
    titles = {task: Locale("en", task=task)("errors.mistakes.title") for task in get_args(TaskName)}
    assert titles == {
        "binary": "Commonest mistakes",
        "multiclass": "Commonest mistakes",
        "multilabel": "Predicted when another is missed",
    }
    assert Locale("en", task="binary").if_any("slices.positives", count=3) == "3 positive"
    assert Locale("en", task="multiclass").if_any("slices.positives", count=3) == ""


def test_every_variant_is_for_a_task_that_exists():
    tasks = {key.partition("@")[2] for key in everything("en") if "@" in key}
    assert tasks == set(get_args(TaskName))


def test_no_english_sentence_is_left_in_the_chinese_locale():
    prose = {key: re.sub(r"`.*?`|\{.*?\}", "", text) for key, text in everything("zh").items()}
    assert [key for key, text in prose.items() if re.search(r"[a-z]+ [a-z]+ [a-z]+", text)] == []


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("common.reasons.{}", get_args(Reason)),
        ("common.status.{}", get_args(Status)),
        ("appendix.methods.{}", get_args(Method)),
        ("checklist.{}.name", CHECKLIST),
        ("threshold.rules.{}.name", get_args(RuleInUse)),
        ("threshold.rules.{}.aim", get_args(Rule)),
        ("threshold.no_cut.{}", get_args(NoThresholdReason)),
        ("monitor.kinds.{}", get_args(AlertKind)),
        ("monitor.next.{}", get_args(AlertKind) + get_args(BlindSpot)),
        ("monitor.alert.{}", get_args(BlindSpot)),
    ],
)
def test_everything_that_a_result_can_hold_has_words(pattern, names):
    assert {pattern.format(name) for name in names} <= everything("en").keys()


@pytest.mark.parametrize("code", [*CHECKS, *built_in_names()])
def test_every_finding_and_metric_is_explained(code):
    english, chinese = explain(code, "en"), explain(code, "zh")
    assert english.startswith(code) and chinese.startswith(code)
    assert english.count("\n\n") == chinese.count("\n\n") >= 3
    assert CHINESE.search(chinese) and not CHINESE.search(english)


def test_the_locale_describes_no_finding_that_does_not_exist():
    assert {key.split(".")[1] for key in texts("en", "findings")} == set(CHECKS)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("code", CHECKS)
def test_every_finding_can_be_worded_from_its_facts(code, language):
    texts = {"metric": "recall", "rule": "youden", "average": "micro", "count": 2}
    texts |= dict.fromkeys(
        ("columns", "spellings", "models", "files", "answers", "values", "gates", "conditions"),
        ("a", "b"),
    )
    texts |= {"slice": None} if code == "labels-not-random" else {}  # a slice or scores, not both
    texts |= {"classes": 3 if code == "positive-label-ignored" else ["a", "b"]}
    facts = {name: texts.get(name, 0.25) for name in CHECKS[code].facts}
    finding = Finding(code=code, severity=CHECKS[code].severity, model=None, facts=facts)
    words = words_for(finding, Locale(language))
    for sentence in (words.evidence, words.why, words.fix):
        assert sentence.endswith((".", "。")) and "{" not in sentence


def test_the_findings_page_is_current_and_says_what_explain_says():
    page = findings_page.PAGE.read_text("utf-8")
    assert page == findings_page.page(), "run scripts/findings_page.py"
    assert sorted(re.findall(r"^- `(.+?)`", page, re.MULTILINE)) == sorted(CHECKS)
    assert Locale("en")("findings.imbalance.when") in page
    assert Locale("en")("findings.imbalance.when") in " ".join(
        cli("explain", "imbalance").stdout.split()
    )


@pytest.mark.parametrize(
    ("language", "jargon"),
    [
        ("en", "Can see|cautious bound|} to 1|is deliberate|are no class"),
        ("zh", "门禁|评判集|保守下界"),
    ],
)
def test_no_phrase_holds_a_word_that_readers_stumbled_on(language, jargon):
    assert [key for key, text in everything(language).items() if re.search(jargon, text)] == []
