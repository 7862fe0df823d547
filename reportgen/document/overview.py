"""Page 1 in words and tables, which Markdown and the terminal also print."""

from dataclasses import dataclass, replace

from reportgen.document.blocks import Callout, Table
from reportgen.document.context import Context
from reportgen.document.facts import facts
from reportgen.document.links import linked
from reportgen.document.sentences import causes, model_summary, monitor_state
from reportgen.document.sentences.folds import fold_notes
from reportgen.document.sentences.next_step import monitoring_next_step, next_step
from reportgen.document.sentences.status import status_box
from reportgen.document.sentences.verdict import verdict
from reportgen.document.tables.checklist import checklist_table
from reportgen.document.tables.gates import gates_table
from reportgen.document.tables.key_results import key_results
from reportgen.document.tables.latest_period import latest_period
from reportgen.document.urgency import models_by_urgency
from reportgen.result.monitoring import Monitoring

MOST_GATES = 3
MOST_MODELS = 4
EVIDENCE_FOR = {
    "monitor.cause.heading": ("alerts",),
    "monitor.version.heading": ("trends",),
    "monitor.slices.heading": ("trends",),
    "monitor.labels.heading": ("trends",),
    "monitor.sight.heading": ("trends",),
}


@dataclass(frozen=True)
class Overview:
    facts: list[str]  # the line under the title
    verdict: Callout
    in_short: list[tuple[str, str]]  # heading and sentence
    results: Table
    checklist: Table | None
    gates: Table | None


def overview(
    context: Context, *, most_gates: int = MOST_GATES, most_models: int = MOST_MODELS
) -> Overview:
    """The verdict, key results, gates and checklist. The default limits are what fits page 1."""
    if monitor := context.result.monitor:
        box, results = status_box(context, monitor), latest_period(context, monitor)
        in_short = _monitoring_in_short(context, monitor)
    else:
        box, results = verdict(context), key_results(context, most_models)
        in_short = _review_in_short(context)
    notes = [*results.notes, context.caveats.binning(), *fold_notes(context)]
    gates = gates_table(context, most_gates, id="summary-gates") if context.result.gates else None
    return Overview(
        facts=facts(context),
        verdict=box,
        in_short=in_short,
        results=replace(results, notes=notes),
        checklist=checklist_table(context),
        gates=gates,
    )


def _review_in_short(context: Context) -> list[tuple[str, str]]:
    say, focus = context.say, context.lineup.focus
    if context.lineup.several:
        quality = linked(say("summary.best"), "comparison", "metrics")
    else:
        quality = linked(say("summary.quality"), "metrics")
    return [
        (quality, model_summary.quality(context)),
        (linked(say("errors.title"), "errors", "metrics"), context.wording.errors(focus)),
        (say("summary.next_step"), next_step(context)),
    ]


def _monitoring_in_short(context: Context, monitor: Monitoring) -> list[tuple[str, str]]:
    model = models_by_urgency(context)[0]
    texts = {
        "monitor.cause.heading": causes.likely_cause(context, monitor),
        "monitor.version.heading": monitor_state.new_version(context, monitor, model),
        "monitor.slices.heading": monitor_state.slice_changes(context, monitor),
        "monitor.history.heading": monitor_state.new_history(context, monitor),
        "monitor.labels.heading": monitor_state.labels(context, monitor),
        "monitor.sight.heading": monitor_state.sensitivity(context, monitor, model),
        "summary.next_step": monitoring_next_step(context, monitor),
    }
    return [
        (linked(context.say(key), *EVIDENCE_FOR.get(key, ())), text)
        for key, text in texts.items()
        if text
    ]
