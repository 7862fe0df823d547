"""Findings in words: the evidence, why it matters and what to change."""

from dataclasses import dataclass

from reportgen.conclusions.findings import ON_PURPOSE
from reportgen.document import numbers
from reportgen.document.class_names import with_class_names
from reportgen.document.locale import Locale
from reportgen.result.judgement import Finding
from reportgen.result.report import Result

# Facts that a sentence sets against each other, so they must not round to the same text.
CONTRASTED = {
    "accuracy-trap": ("accuracy", "baseline"),
    "slice-underperforms": ("value", "others"),
}


@dataclass(frozen=True)
class FindingWords:
    title: str
    evidence: str
    why: str
    fix: str


def with_messages(result: Result) -> Result:
    """A copy in which every finding has its message, in the report's language."""
    say = Locale(result.config.language, result.config.other_metric_names, result.task)
    findings = []
    for finding, named in zip(result.findings, with_class_names(result).findings, strict=True):
        words = words_for(named, say)
        message = say.joined(words.evidence, words.why, words.fix)
        findings.append(finding.model_copy(update={"message": message}))
    return result.model_copy(update={"findings": findings})


def words_for(finding: Finding, say: Locale) -> FindingWords:
    """The finding's title, evidence, reason and fix, from its facts."""
    key = f"findings.{finding.code}"
    on_purpose = finding.code in ON_PURPOSE and finding.severity == "info"
    return FindingWords(
        title=say(f"{key}.title"),
        evidence=_evidence(finding, say),
        why=say(f"{key}.why"),
        fix=say("common.on_purpose" if on_purpose else f"{key}.fix"),
    )


def _evidence(finding: Finding, say: Locale) -> str:
    key, facts = f"findings.{finding.code}", _readable_facts(finding, say)
    # A finding about no class in particular, or with no threshold, has a sentence of its own.
    lacking = next((name for name, fact in facts.items() if fact is None), None)
    variant = f"{key}.without_{lacking}"
    if finding.code == "few-examples" and facts.get("clusters") is not None:
        variant = f"{key}.of_clusters"
    sentence = say(variant if say.has(variant) else f"{key}.evidence", **facts)
    # Facts that only some occurrences have add a sentence each.
    additions = [
        say(f"{key}.with_{name}", **facts)
        for name, fact in facts.items()
        if fact and say.has(f"{key}.with_{name}")
    ]
    if additions:
        sentence = say.joined(sentence, *additions)
    count = finding.facts.get("count")
    if isinstance(count, int) and count > 1 and say.has(f"{key}.several"):
        return say.joined(sentence, say(f"{key}.several", count=count))
    return sentence


def _readable_facts(finding: Finding, say: Locale) -> dict[str, object]:
    facts: dict[str, object] = dict(finding.facts)
    contrasted = {
        name: fact
        for name in CONTRASTED.get(finding.code, ())
        if isinstance(fact := facts[name], float)
    }
    digits = min(numbers.digits_apart(*contrasted.values()), 8)
    facts |= {name: numbers.decimal(fact, digits) for name, fact in contrasted.items()}
    if "metric" in facts:
        facts["metric"] = say.metric(str(facts["metric"]))
    if "rule" in facts:
        facts["rule"] = say(f"threshold.rules.{facts['rule']}.name")
    if "average" in facts:
        facts["average"] = say(f"common.average.{facts['average']}")
    facts |= {name: say("common.empty") for name in ("slice", "group") if facts.get(name) == ""}
    if finding.code == "rows-dropped":
        facts["causes"] = say.listed(
            say(f"findings.rows-dropped.{cause}", rows=facts[cause])
            for cause in ("unlabelled", "unmatched", "totals")
            if facts[cause]
        )
    return facts
