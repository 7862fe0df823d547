"""The headline metrics on page 1: their table, and what they say of the best model."""

from collections.abc import Callable

from reportgen.core.estimate import Estimate
from reportgen.document.blocks import Cell, Column, Gauge, Table, text_column
from reportgen.document.context import Context
from reportgen.document.evidence import anchored
from reportgen.document.exhibits import (
    dash_cell,
    estimate_cell,
    model_cell,
    model_column,
    status_cell,
)
from reportgen.document.glossary import to_term, with_average_explained
from reportgen.document.locale import shortened
from reportgen.metrics.registry import split_name
from reportgen.result.breakdowns import Pooled

# The table of headline metrics, for page 1, Markdown and the terminal.

ID = "summary-results"
Values = Callable[[str, str], Estimate]  # by model and metric: `Result.leading` or `.estimate`


def key_results(context: Context, most_models: int) -> Table:
    if len(context.models) > 2:
        return ranking(context, most_models, id=ID)
    return (
        _pair(context)
        if context.lineup.several
        else of_one_model(context, context.summary.headline, context.result.leading, id=ID)
    )


def metric_cell(context: Context, metric: str) -> Cell:
    return Cell(
        with_average_explained(context, metric), context.names.question(metric), strong=True
    )


def _no_skill(context: Context, metric: str, beside: Estimate | None) -> float | None:
    """What no skill scores on all rows or, beside a pooled value, within the groups."""
    if isinstance(beside, Pooled):
        return beside.no_skill
    return context.conclusions.no_skill.get(metric)


def no_skill_cell(context: Context, metric: str, beside: Estimate | None = None) -> Cell:
    value = _no_skill(context, metric, beside)
    return (
        dash_cell(context)
        if value is None
        else Cell(context.format.number(metric, value), muted=True)
    )


def first_column(context: Context, width: float | None = None) -> Column:
    if not context.format.has_intervals:
        return text_column(context.say("common.metric"), width)
    text = context.say("summary.with_intervals", level=context.format.level)
    return text_column(to_term(text, "interval"), width)


def of_one_model(context: Context, metrics: list[str], values: Values, *, id: str) -> Table:
    say, name = context.say, context.lineup.focus
    rows = []
    for metric in metrics:
        estimate, gauge = values(name, metric), None
        # The scale runs from 0 to 1. What would not fit on it is left undrawn, never cut short.
        fits = context.metrics[metric].highest == 1 and (estimate.low or estimate.value or 0) >= 0
        if estimate.value is not None and fits:
            gauge = Gauge(
                estimate.value,
                estimate.low,
                estimate.high,
                _no_skill(context, metric, estimate),
            )
        value = estimate_cell(context, metric, estimate, strong=True, with_total=True)
        rows.append(
            [
                metric_cell(context, metric),
                value if id == ID else anchored(value, "value", name, metric),
                no_skill_cell(context, metric, estimate),
                Cell(gauge=gauge),
            ]
        )
    columns = [
        first_column(context),
        Column(say("summary.value"), 17),
        Column(to_term(say("summary.no_skill"), "no_skill"), 11),
        Column(say("summary.scale"), 25),
    ]
    return Table(columns, rows, notes=undefined_notes(context, [name], metrics, values), id=id)


def _pair(context: Context) -> Table:
    say, baseline = context.say, context.result.baseline
    other = next(name for name in context.models if name != baseline)
    rows = []
    for metric in context.summary.headline:
        difference = context.result.comparisons.get(other, {}).get(metric)
        rows.append(
            [
                metric_cell(context, metric),
                *(
                    estimate_cell(
                        context,
                        metric,
                        context.result.leading(n, metric),
                        strong=True,
                        with_total=True,
                    )
                    for n in (baseline, other)
                ),
                estimate_cell(context, metric, difference, strong=True, signed=True),
                status_cell(context, difference.outcome if difference else None),
            ]
        )
    columns = [
        first_column(context, 36),
        model_column(context, baseline),
        model_column(context, other),
        Column(say("comparison.difference"), 17),
        Column(say("comparison.outcome"), 15.5),
    ]
    notes = undefined_notes(context, [baseline, other], context.summary.headline)
    return Table(columns, rows, notes=notes, id=ID)


def ranking(context: Context, most: int, *, id: str) -> Table:
    """A row for each model, best first."""
    say, lead, metrics = context.say, context.summary.lead_metric, context.summary.headline
    chosen = context.lineup.foremost(most)
    names = [name for name in context.lineup.ranked if name in chosen]

    def cell(name: str, metric: str) -> Cell:
        estimate = context.result.leading(name, metric)
        value = estimate_cell(context, metric, estimate, strong=metric == lead, with_total=True)
        return value if id == ID else anchored(value, "ranked", name, metric)

    rows = []
    for name in names:
        difference = context.result.comparisons.get(name, {}).get(lead)
        rows.append(
            [
                model_cell(context, name, with_role=False),
                *(cell(name, metric) for metric in metrics),
                Cell(say("common.baseline"), muted=True)
                if name == context.result.baseline
                else status_cell(context, difference.outcome if difference else None),
            ]
        )
    columns = [
        first_column(context, 22),
        *(Column(with_average_explained(context, metric)) for metric in metrics),
        Column(
            to_term(say("summary.against_baseline"), "baseline"),
            15.5,
            sub=context.names.metric(lead),
        ),
    ]
    left_out = len(context.models) - len(names)
    more = [say("summary.more_models", count=left_out)] if left_out else []
    return Table(columns, rows, notes=[*more, *undefined_notes(context, names, metrics)], id=id)


def undefined_notes(
    context: Context, names: list[str], metrics: list[str], values: Values | None = None
) -> list[str]:
    """Notes on why metrics are undefined, each given once for all the models that share it."""
    models: dict[str, list[str]] = {}
    values = values or context.result.leading
    for name in names:
        estimates = ((split_name(m)[0], values(name, m)) for m in metrics)
        for note in context.caveats.undefined(estimates):
            models.setdefault(note, []).append(name)
    return [context.phrases.about_all(alike, note) for note, alike in models.items()]


# How good the best model is, whether its lead is real, and why its averages differ.


def model_conclusion(context: Context) -> str:
    """The result in one line: which model leads or, for one model, what it gets right."""
    say, summary = context.say, context.summary
    best, metric = summary.best_model, summary.lead_metric
    if summary.runner_up:
        lead = "unsure" if context.conclusions.lead == "untested" else context.conclusions.lead
        names = {"model": shortened(best, 48), "other": shortened(summary.runner_up, 48)}
        return say(f"summary.conclusion.{lead}", metric=context.names.metric(metric), **names)
    return context.wording.conclusion(best, metric)


def quality_sentence(context: Context) -> str:
    """The best model's lead metric, against no skill or the runner-up."""
    say, summary = context.say, context.summary
    metric, best = summary.lead_metric, summary.best_model
    estimate = context.result.leading(best, metric)
    facts = {
        "metric": context.names.metric(metric),
        "value": context.format.with_interval(metric, estimate),
    }
    if estimate.value is None:
        cause = say(f"common.reasons.{estimate.reason or 'no-labels'}")
        return say("summary.standing.undefined", cause=cause, **facts)
    if summary.runner_up is None:
        no_skill = _no_skill(context, metric, estimate)
        if no_skill is None:
            return say("summary.standing.alone", **facts)
        return say(
            "summary.standing.against_chance",
            chance=context.format.number(metric, no_skill),
            **facts,
        )
    facts |= {"model": best, "other": summary.runner_up}
    facts["value"] = context.format.number(metric, estimate.value)
    if context.conclusions.lead == "tie":
        return say("summary.standing.tie", **facts)
    return say.joined(say("summary.standing.best", **facts), _lead(context))


def _lead(context: Context) -> str | None:
    say, lead, metric = context.say, context.summary.lead, context.summary.lead_metric
    if lead is None or lead.value is None:
        return None
    facts = {
        "other": context.summary.runner_up,
        "lead": context.format.with_interval(metric, lead, signed=True),
    }
    if context.conclusions.lead == "real":
        return say("summary.lead.real", **facts)
    if context.conclusions.lead == "untested":
        return say("summary.lead.untested", **facts)
    # Under gates, the rows that matter are those that a gate needs, and each gate says so itself.
    needed = None if context.result.gates else lead.rows_within_reach(context.data.rows)
    settle = say("summary.lead.settle", rows=needed) if needed else None
    return say.joined(say("summary.lead.unsure", **facts), settle)


def averages_sentence(context: Context) -> str:
    """Why macro, micro and weighted differ, or that they do not."""
    name = context.summary.best_model
    cause = context.summary.averages
    return context.phrases.about(
        name,
        context.say.joined(
            context.wording.f1_averages(name),
            context.say(f"performance.averages.{cause}") if cause else None,
            context.wording.other_averages(name),
        ),
    )
