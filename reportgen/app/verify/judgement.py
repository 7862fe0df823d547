"""Whether a report's gates, verdict and messages follow from its own numbers."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass

from reportgen.app.verify.claims import Differences, Json, Location, agree, by_identity, objects_in
from reportgen.checks.conclusions import conclusions_of
from reportgen.checks.gates.rule import clears
from reportgen.checks.registry import CHECKS
from reportgen.checks.verdict import BLOCKING, bears_on_verdict, judge, verdict_of
from reportgen.config.schema import Config
from reportgen.document.finding_words import with_messages
from reportgen.metrics.registry import MetricSet
from reportgen.result.corrections import CHECKS_SINCE
from reportgen.result.judgement import Finding, GateResult, Judgement
from reportgen.result.report import Result

# Whether a finding's message fits its facts. Other words are allowed; other numbers are not.

NAME = re.compile("“([^”]*)”|「([^」]*)」")
NUMBER = re.compile(
    r"(?<![A-Za-z\d.])([-−]?\d+(?:,\d{3})*(?:\.(\d+))?)(?:e([-+−]?\d+))?\s?(%)?", re.ASCII
)
# What released messages say beside their facts, should today's no longer say it.
RELEASED_NUMBERS = {
    "class-never-predicted": (0,),
    "hard-labels-as-scores": (0, 1),
    "no-better-than-chance": (0.5,),
    "imbalance": (1,),
    "roc-optimistic": (1,),
    "threshold-default": (0.5,),
    "few-examples": (30,),
}
RELEASED_NAMES = ("F1",)


def compare_messages(stored: Json, expected: Json) -> tuple[list[str], list[str]]:
    """A line for each message that contradicts its facts, and one for each merely reworded."""
    misfits, reworded = [], []
    today = by_identity(("findings",), expected["findings"])
    for name, finding in by_identity(("findings",), stored["findings"]).items():
        message = finding.get("message", "")
        if name not in today or message == (usual := today[name]["message"]):
            continue
        foreign = [*_foreign_names(finding, usual), *_foreign_numbers(finding, usual)]
        if foreign:
            misfits.append(
                f"findings/{name}/message: does not fit the finding's facts "
                f"({', '.join(dict.fromkeys(foreign))}): {message!r}"
            )
        else:
            reworded.append(
                f"the message of the finding {name} is worded differently today. "
                f"The report says {message!r}, and today's is {usual!r}"
            )
    return misfits, reworded


def _texts(finding: Json) -> list[str]:
    facts = [*finding.get("facts", {}).values(), finding["model"]]
    flat = [each for fact in facts for each in (fact if isinstance(fact, list) else [fact])]
    return [each for each in flat if isinstance(each, str)]


def _foreign_names(finding: Json, usual: str) -> Iterator[str]:
    if "rule" in finding.get("facts", {}):  # what is quoted is the rule's title, which is wording
        return
    known = {*_texts(finding), *RELEASED_NAMES, *map("".join, NAME.findall(usual))}
    for name in NAME.finditer(finding.get("message", "")):
        start, cut, end = (text := name[1] or name[2] or "").partition("…")
        if text not in known and not (
            cut and any(each.startswith(start) and each.endswith(end) for each in known)
        ):
            yield name[0]


def _foreign_numbers(finding: Json, usual: str) -> Iterator[str]:
    message, usual = NAME.sub("", finding.get("message", "")), NAME.sub("", usual)
    said, due = list(NUMBER.finditer(message)), list(NUMBER.finditer(usual))
    facts = [each for each in finding.get("facts", {}).values() if isinstance(each, int | float)]
    facts += RELEASED_NUMBERS.get(finding["code"], ())
    in_names = (number for text in _texts(finding) for number in NUMBER.finditer(text))
    facts += [_read(number)[0] for number in (*due, *in_names)]
    # In the same sentence each number has its place, so two that were exchanged show too.
    is_same_sentence = NUMBER.sub("#", message) == NUMBER.sub("#", usual)
    for place, number in enumerate(said):
        value, rounding = _read(number)
        fits = any(abs(value - fact) <= rounding for fact in facts)
        if is_same_sentence:
            due_value, due_rounding = _read(due[place])
            fits &= abs(value - due_value) <= max(rounding, due_rounding)
        if not fits:
            yield number[0].strip()


def _read(number: re.Match[str]) -> tuple[float, float]:
    """A printed number, and how far rounding may have moved it."""
    digits, decimals, exponent, percent = (
        (part or "").replace("−", "-") for part in number.groups()
    )
    power = f"e{int(exponent[:6] or 0) - 2 * bool(percent)}"
    return float(digits.replace(",", "") + power), float(f"0.{'0' * len(decimals)}500001{power}")


# Whether a report's findings, gates, verdict and conclusions follow from its own numbers.
#
# They are judged again, by today's rules, from the recomputed values and the report's own in place
# of the corrected ones. Where a rule itself was corrected, what all rules have in common must hold.

JUDGEMENT = tuple(Judgement.model_fields)


@dataclass(frozen=True)
class Rejudged:
    resting: list[Location]  # they follow from the report's numbers, and not from today's
    later_findings: list[Json]  # of checks that the report's version lacked
    misfit_messages: list[str]
    reworded_messages: list[str]


def check_judgement(
    stored: Json, saved: Result, today: Json, measured: Json, found: Differences, revision: int
) -> Rejudged:
    """Adds to `found` what differs. `measured` is its reconciliation of the measurements."""
    known = _checks_run(saved, revision)
    later = [each for each in today["findings"] if each["code"] not in known]
    due = today
    if later or today | measured != today:
        # Recorded values that fit no whole result excuse nothing: today's judgement is then due.
        with suppress(LookupError, ValueError):
            due = _judged(today | measured, known)

    own = found.reconcile(*(_parts(each, "verdict", "checklist") for each in (stored, due)))
    gates, findings = (_corrected(found, section) for section in ("gates", "findings"))
    found.mismatches += _unsupported_gates(stored, saved.config, gates)
    found.mismatches += _misjudged_findings(stored, saved, findings)
    rest = {
        "checklist": _checklist(stored, saved, due, findings),
        "verdict": _verdict(saved, due, own) if gates or findings else due["verdict"],
        "conclusions": _conclusions(stored, saved, today),
    }
    own |= found.reconcile({key: stored[key] for key in rest if key in stored}, rest)
    if saved.verdict != "fail" and ("verdict",) in found.corrected and _has_failure(saved):
        found.mismatches.append((("verdict",), "a gate failed, or a finding fails it"))

    named = by_identity(("findings",), stored["findings"])
    unchanged = {"findings": [each for name, each in named.items() if name not in findings]}
    misfits, reworded = compare_messages(unchanged, due)
    resting: list[Location] = [
        (section, name)
        for section, corrected in (("gates", gates), ("findings", findings))
        for name in _differing(section, own, today, later)
        if name not in corrected
    ]
    return Rejudged(resting, later, misfits, reworded)


def _checks_run(saved: Result, revision: int) -> set[str]:
    lists = (codes for since, codes in CHECKS_SINCE.items() if since <= max(revision, 1))
    return {
        *(code for codes in lists for code in codes.split()),
        *saved.provenance.checks,
        *(finding.code for finding in saved.findings),
    }


def _judged(report: Json, checks: Collection[str]) -> Json:
    result = Result.model_validate(report)
    judgement = judge(result, result.config, result.monitor, checks=checks)
    return with_messages(result.model_copy(update=dict(judgement))).model_dump(mode="json")


def _parts(report: Json, *without: str) -> Json:
    return {key: report[key] for key in JUDGEMENT if key in report and key not in without}


def _corrected(found: Differences, section: str) -> set[str]:
    """The names of the gates, or of the findings, in which a correction excused something."""
    return {location[1] for location in found.corrected if location[0] == section and location[1:]}


def _unsupported_gates(
    stored: Json, config: Config, names: Collection[str]
) -> Iterator[tuple[Location, str]]:
    """Under any rule, a gate passes only if the report's own number clears the config's limit."""
    metrics = config.metric_set
    for name, entry in by_identity(("gates",), stored["gates"]).items():
        if name not in names:
            continue
        gate = GateResult.model_validate(entry)
        is_cleared = gate.tested is not None and clears(gate, gate.tested, metrics)
        numbers = _testable(stored, gate, metrics)
        if gate.limit not in (getattr(each, gate.kind) for each in config.gates):
            yield ("gates", name, "limit"), f"{gate.limit} is not a limit of the report's config"
        elif gate.tested is not None and not any(agree(gate.tested, each) for each in numbers):
            yield ("gates", name, "tested"), f"{gate.tested} is not the report's own number"
        elif gate.passed != is_cleared and (gate.passed or gate.reason is None):
            yield ("gates", name, "passed"), f"{gate.passed} does not follow from {gate.tested}"


def _testable(stored: Json, gate: GateResult, metrics: MetricSet) -> Iterator[object]:
    """What the gate could have tested, in the report's estimates of its model, metric and value."""
    ends = ("low", "cautious_low") if gate.is_floor(metrics) else ("high",)
    for location, node in objects_in(stored):
        if location[:1] == ("gates",):
            continue
        estimate = node.get("difference", node)  # a gated difference names its model and metric
        names = {*location, str(node.get("model")), str(node.get("metric"))}
        if {gate.model, gate.metric} <= names and agree(estimate.get("value"), gate.value):
            yield from map(estimate.get, ("value",) if gate.bound == "value" else ends)


def _misjudged_findings(
    stored: Json, saved: Result, names: Collection[str]
) -> Iterator[tuple[Location, str]]:
    for name, entry in by_identity(("findings",), stored["findings"]).items():
        finding = Finding.model_validate(entry)
        is_answered = finding.code in saved.config.acknowledge
        blocks = finding.severity in BLOCKING[saved.fail_on] and not is_answered
        is_spared = not (finding.blocks or bears_on_verdict(finding.model, saved.config))
        if name in names and finding.blocks != blocks and not is_spared:
            yield ("findings", name, "blocks"), "does not follow from its severity and fail_on"


def _checklist(stored: Json, saved: Result, due: Json, corrected_findings: Collection[str]) -> Json:
    """An item with a corrected finding stays as recorded, if that fits the report's findings."""
    codes = (name.partition(",")[0] for name in corrected_findings)
    items = {CHECKS[code].item for code in codes if code in CHECKS}
    still_open = {CHECKS[f.code].item for f in saved.findings if f.is_open and f.code in CHECKS}
    recorded = {
        item: stored["checklist"][item]
        for item, entry in saved.checklist.items()
        if item in items and (entry.status in ("warn", "fail")) == (item in still_open)
    }
    return dict(due["checklist"]) | recorded


def _verdict(saved: Result, due: Json, own: Json) -> str:
    """From the gates and findings as reconciled, and the report's alerts."""
    judgement = Judgement.model_validate(_parts(due) | own)
    return verdict_of(judgement.gates, judgement.findings, saved.monitor, judgement.fail_on)


def _has_failure(saved: Result) -> bool:
    return any(each.blocks for each in saved.findings) or bool(saved.failing_gates)


def _conclusions(stored: Json, saved: Result, today: Json) -> object:
    """They refer to the report's own findings by position, so they are drawn from it."""
    if stored.get("conclusions", today["conclusions"]) != today["conclusions"]:
        with suppress(LookupError, ValueError):  # a cut report is held to today's
            return conclusions_of(saved).model_dump(mode="json")
    return today["conclusions"]


def _differing(section: str, own: Json, today: Json, later: list[Json]) -> list[str]:
    """The gates or findings that today's numbers would change, other than by a later check."""
    then = by_identity((section,), own[section])
    now = by_identity((section,), [each for each in today[section] if each not in later])
    return [name for name in then | now if then.get(name) != now.get(name)]
