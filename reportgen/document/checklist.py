"""The seven answers of the checklist, each with its evidence, and their table."""

from collections.abc import Callable
from dataclasses import dataclass

from reportgen.checks.registry import CHECKS, causes_of
from reportgen.core.findings import CHECKLIST, Item
from reportgen.document.blocks import Cell, Table, text_column
from reportgen.document.context import Context
from reportgen.document.evidence import anchored, to_finding, to_item
from reportgen.document.exhibits import status_cell
from reportgen.document.finding_words import words_for
from reportgen.document.locale import mid_sentence
from reportgen.document.sections import threshold

# The seven answers of the checklist, each with its evidence.


@dataclass(frozen=True)
class ChecklistAnswer:
    item: Item
    name: str
    status: str
    model: str | None  # the one that the evidence is about
    evidence: str


def answers(context: Context) -> list[ChecklistAnswer]:
    return [
        ChecklistAnswer(
            item, context.say(f"checklist.{item}.name"), entry.status, *_evidence(context, item)
        )
        for item in CHECKLIST
        if (entry := context.result.checklist.get(item))
    ]


def _evidence(context: Context, item: Item) -> tuple[str | None, str]:
    """The model and the evidence of an item: its gravest finding, or the numbers that clear it."""
    if not context.models:
        return None, context.say("checklist.no_labels")
    evidence = context.conclusions.checklist[item]
    found = [context.result.findings[index] for index in evidence.findings]
    if context.result.checklist[item].only_echoes:
        return _distorted_by(context, item)
    if not found:
        purpose = context.say("checklist.on_purpose") if evidence.on_purpose else None
        return evidence.model, context.say.joined(CLEARED_BY[item](context), purpose)
    words = words_for(found[0], context.say)
    sentences = [to_finding(words.evidence, found[0])]
    if others := [each for each in found if each.is_open and each.code != found[0].code]:
        more = context.say("checklist.more", count=len({each.code for each in others}))
        sentences.append(to_finding(more, others[0]))
    return evidence.model, context.say.joined(*sentences)


def _distorted_by(context: Context, item: Item) -> tuple[str | None, str]:
    """Names the gravest open finding from which this item's findings follow, with its model."""
    say, still_open = context.say, [each for each in context.findings if each.is_open]
    codes = {code for code, check in CHECKS.items() if check.item == item}
    while causes := causes_of(codes) - codes:  # a cause may itself be left out, as an echo
        if cause := next((each for each in still_open if each.code in causes), None):
            title = words_for(cause, say).title
            return cause.model, to_finding(say("checklist.distorted_by", title=title), cause)
        codes |= causes
    return None, say("checklist.only_echoes")


def _positive_label(context: Context) -> str:
    label, data = context.names.positive, context.data
    facts = {"label": label, "share": data.shares.get(label, 0.0), "classes": len(data.classes)}
    return context.say("checklist.positive_label.cleared", **facts)


def _precision_recall(context: Context) -> str:
    values = {
        base: context.format.number(
            metric, context.result.leading(context.lineup.focus, metric).value
        )
        for base in ("precision", "recall")
        for metric in [context.result.reported_name(base)]
    }
    average = context.say(f"common.average.{context.config.stated_average or 'macro'}")
    return context.say("checklist.precision_recall.cleared", average=average, **values)


def _scores(context: Context) -> str:
    say, metric = context.say, context.result.reported_name("roc_auc")
    name = context.conclusions.checklist["scores"].model
    if name is None:
        return say("checklist.scores.none")
    auc = context.result.leading(name, metric)
    if auc.value is None:
        cause = say(f"common.reasons.{auc.reason or 'one-class'}")
        sentence = say(
            "summary.standing.undefined", metric=context.names.metric(metric), cause=cause
        )
    else:
        value = context.format.with_interval(metric, auc)
        sentence = say("checklist.scores.given", metric=context.names.metric(metric), value=value)
    lacking = sum(model.scores == "none" for model in context.models.values())
    others = say("checklist.scores.lacking", count=lacking) if lacking else None
    return say.joined(sentence, others)


def _imbalance(context: Context) -> str:
    if context.data.imbalance is None:
        return context.say("checklist.imbalance.one_class")
    return context.say("checklist.imbalance.ratio", ratio=context.data.imbalance)


def _threshold(context: Context) -> str:
    reason = threshold.threshold_reason(context, context.models[context.lineup.focus], 140)
    return context.say.joined(context.wording.threshold_choice(context.lineup.focus), reason)


CLEARED_BY: dict[Item, Callable[[Context], str]] = {
    "positive_label": _positive_label,
    "confusion_matrix": lambda context: context.wording.against_constant(context.lineup.focus),
    "precision_recall": _precision_recall,
    "scores": _scores,
    "imbalance": _imbalance,
    "average": lambda context: context.wording.leading_average(context.lineup.focus),
    "threshold": _threshold,
}


# The checklist as page 1's table.


def checklist_table(context: Context) -> Table | None:
    """The checklist with its evidence.

    In monitoring it has only the open items. Under a Fail, one with none open takes a single row.
    """
    if not context.models:
        return None
    say, focus = context.say, context.lineup.focus
    rows = [
        [
            anchored(status_cell(context, answer.status), "item", answer.item),
            Cell(
                to_item(f"{number}. {answer.name}", context, answer.item, answer.model or focus),
                strong=True,
            ),
            Cell(
                context.phrases.about(
                    None if answer.model == focus else answer.model, answer.evidence
                )
            ),
        ]
        for number, answer in enumerate(answers(context), 1)
        if context.result.monitor is None or answer.status in ("warn", "fail")
    ]
    statuses = {entry.status for entry in context.result.checklist.values()}
    is_clear = not (statuses & {"warn", "fail"} or context.result.monitor)
    is_folded = is_clear and context.result.verdict == "fail"
    if is_folded:
        rows = [_all_in_one_row(context)]
    columns = [
        text_column(say("gates.result"), 12),
        text_column(say("checklist.item"), 21),
        text_column(say("checklist.evidence")),
    ]
    scope = (
        say("checklist.numbers_of", model=focus) if context.lineup.several and not is_folded else ""
    )
    return Table(columns, rows, scope=scope, id="summary-checklist") if rows else None


def _all_in_one_row(context: Context) -> list[Cell]:
    say = context.say
    accepted = [each.name for each in answers(context) if each.status == "acknowledged"]
    text = say.joined(
        say("checklist.none_open"),
        say("checklist.accepted", items=say.listed(map(mid_sentence, accepted)))
        if accepted
        else None,
    )
    count = say("checklist.all_items", count=len(context.result.checklist))
    return [status_cell(context, "pass"), Cell(count, strong=True), Cell(text)]
