"""Since the last release: the metrics then and now, what else changed, and loosened gates."""

from collections.abc import Iterator

from reportgen.config.gate import Gate
from reportgen.config.names import PSI
from reportgen.config.schema import Config
from reportgen.core.estimate import Estimate
from reportgen.document import numbers
from reportgen.document.blocks import (
    Cell,
    Column,
    Heading,
    Paragraph,
    Section,
    Table,
    lead_in,
    linked,
    present,
    text_column,
)
from reportgen.document.context import Context
from reportgen.document.evidence import anchored, cell_id
from reportgen.document.exhibits import dash_cell, estimate_cell, status_cell
from reportgen.document.locale import Locale, shortened
from reportgen.result.comparison import Comparison
from reportgen.result.judgement import GateKind
from reportgen.result.model import Threshold
from reportgen.result.previous import LoosenedGate, Previous
from reportgen.tasks.registry import gated_metric

PLACE = 45
MOST_GATES = 60


def since_last_release(context: Context) -> list[tuple[str, str]]:
    """Page 1's line, as a heading and its sentences; empty if there is no earlier report."""
    if (previous := context.result.previous) is None:
        return []
    say, lead, changes = context.say, context.summary.lead_metric, _changes(context, previous)
    worse = [m for m, each in changes.items() if each.outcome == "worse" and m != lead]
    loosened = say("previous.line.loosened", count=len(previous.loosened))
    then, now = (each.labels.column for each in (previous.earlier.config, context.config))
    is_other_column = then and now and then.casefold() != now.casefold()
    text = say.joined(
        linked(loosened, "previous-gates") if previous.loosened else None,
        _lead_sentence(context, previous, lead),
        say("previous.line.others_worse", metrics=say.listed(map(context.names.metric, worse)))
        if worse
        else None,
        say(f"previous.line.{previous.test_set}"),
        say("previous.line.other_column", then=then, now=now) if is_other_column else None,
        say("previous.line.failed") if previous.earlier.verdict == "fail" else None,
    )
    return [
        (linked(say("previous.line.heading"), cell_id("since", context.lineup.focus, lead)), text)
    ]


def _lead_sentence(context: Context, previous: Previous, metric: str) -> str:
    say, focus, name = context.say, context.lineup.focus, context.names.metric(metric)
    change = previous.models[focus][metric]
    if change.value is None:
        cause = say(f"common.reasons.{change.reason}")
        return say("previous.line.not_compared", metric=name, cause=cause)
    sentence = say(
        f"previous.line.{(change.outcome or 'untested') if change.value else 'unchanged'}",
        metric=name,
        then=context.format.number(metric, previous.earlier.metrics[metric].value),
        now=context.format.number(metric, context.result.leading(focus, metric).value),
        change=context.format.with_interval(metric, change, signed=True),
    )
    return context.phrases.about(focus, sentence)


def _changes(context: Context, previous: Previous) -> dict[str, Comparison]:
    """Of the headline metrics, and of those whose fall is gated."""
    gated = [g.metric for g in context.result.gates if g.against == "previous" and not g.class_]
    own = previous.models[context.lineup.focus]
    wanted = (*context.summary.headline, context.summary.lead_metric, *gated)
    return {metric: own[metric] for metric in wanted if metric in own}


def section(context: Context) -> Section | None:
    if (previous := context.result.previous) is None:
        return None
    say, earlier = context.say, previous.earlier
    called = [f"{earlier.created:%Y-%m-%d}", earlier.config.title, earlier.config.document.ticket]
    intro = say.joined(
        say(
            "previous.intro",
            model=context.lineup.focus,
            earlier=earlier.model,
            report=" · ".join(shortened(each, 100) for each in called if each),
        ),
        say(f"previous.verdict.{earlier.verdict}"),
        say("previous.gates.kept") if earlier.config.gates and not previous.loosened else None,
    )
    source = say(
        "previous.source",
        path=context.config.previous,
        version=earlier.version,
        sha256=earlier.sha256,
    )
    blocks = present(
        lead_in(intro, id="previous-intro"),
        _gates_table(context, previous),
        _metrics_table(context, previous),
        _settings_table(context, previous),
        Paragraph(source, "note", id="previous-source"),
    )
    return Section("previous", Heading(say("previous.title")), blocks)


def _metrics_table(context: Context, previous: Previous) -> Table:
    say, changes = context.say, _changes(context, previous)
    rows = []
    for metric, change in changes.items():
        then = previous.earlier.metrics.get(metric)
        if change.reason in ("defined-otherwise", "function-not-recorded"):
            then = None
        # An interval at another level would mislead beside this report's.
        elif then and previous.earlier.config.intervals != context.config.intervals:
            then = Estimate(value=then.value)
        is_compared = change.value is not None
        difference = estimate_cell(context, metric, change if is_compared else None, signed=True)
        rows.append(
            [
                Cell(context.names.metric(metric)),
                estimate_cell(context, metric, then),
                estimate_cell(
                    context, metric, context.result.leading(context.lineup.focus, metric)
                ),
                anchored(difference, "since", context.lineup.focus, metric),
                status_cell(context, change.outcome)
                if is_compared
                else Cell(say("previous.not_compared"), muted=True),
            ]
        )
    columns = [
        text_column(say("common.metric")),
        Column(say("previous.then"), 18),
        Column(say("previous.now"), 18),
        Column(say("comparison.difference"), 22),
        Column(say("comparison.outcome"), 17),
    ]
    has_intervals = any(each.low is not None for each in changes.values())
    notes = [
        say("previous.intervals", level=context.format.level) if has_intervals else "",
        say("previous.other_rows" if previous.test_set == "other" else "previous.same_rows"),
        *(
            say(
                "previous.line.not_compared",
                metric=context.names.metric(metric),
                cause=say(f"common.reasons.{change.reason}"),
            )
            for metric, change in changes.items()
            if change.reason
        ),
    ]
    return Table(columns, rows, say("previous.metrics"), notes, id="previous-metrics")


# What else changed.


def _settings_table(context: Context, previous: Previous) -> Table:
    say, (earlier, data) = context.say, (previous.earlier, context.data)
    threshold = context.models[context.lineup.focus].threshold
    pairs = {"rows": (numbers.amount(earlier.rows), numbers.amount(data.rows))}
    if data.positive_label and earlier.positive_rate is not None:
        rate = data.shares[data.positive_label]
        pairs["positive_rate"] = numbers.percent(earlier.positive_rate), numbers.percent(rate)
    if any(each.value is not None or each.per_class for each in (earlier.threshold, threshold)):
        pairs["threshold"] = _threshold(context, earlier.threshold), _threshold(context, threshold)
    then = _settings(earlier.config) | {"fail_on": earlier.fail_on}
    now = _settings(context.config) | {"fail_on": context.result.fail_on}
    pairs |= {key: (then[key], now[key]) for key in now if then[key] != now[key]}
    rows = [
        [
            Cell(say(f"previous.what.{key}")),
            Cell(before) if before else dash_cell(context),
            Cell(after, strong=after != before) if after else dash_cell(context),
        ]
        for key, (before, after) in pairs.items()
    ]
    columns = [text_column(say("previous.what.heading"))]
    columns += [Column(say(f"previous.{when}"), 34) for when in ("then", "now")]
    notes = [say(f"previous.test_set.{previous.test_set}")]
    return Table(columns, rows, say("previous.changed"), notes, id="previous-changes")


def _threshold(context: Context, threshold: Threshold) -> str:
    if threshold.per_class:
        own = (
            context.say("common.labelled", label=shortened(name, 24), text=_threshold(context, t))
            for name, t in threshold.per_class.items()
        )
        return context.say.listed(own, 12)
    if threshold.value is None:
        return context.say("common.nothing")
    return numbers.threshold(threshold.value)


def _settings(config: Config) -> dict[str, str]:
    """The settings that change what a number means, or what fails the verdict."""
    labels = config.labels
    where = (f"{column}: {', '.join(kept)}" for column, kept in (labels.where or {}).items())
    settings = {
        "column": labels.column,
        "where": "; ".join(where),
        "ignore": ", ".join(labels.ignore),
        "sample": config.samples.judge if config.samples else None,
        "weight": labels.weight,
        "cluster": ", ".join(labels.cluster),
        "acknowledge": ", ".join(sorted(config.acknowledge)),
    }
    return {key: shortened(text or "", 200) for key, text in settings.items()}


# The gates that were dropped or loosened.


def _gates_table(context: Context, previous: Previous) -> Table | None:
    say = context.say
    rows = [_gate_row(context, previous, each) for each in previous.loosened[:MOST_GATES]]
    columns = [
        text_column(say("gates.gate"), 22),
        text_column(say("previous.then")),
        text_column(say("previous.now")),
        text_column(say("previous.gates.change"), 26),
    ]
    notes = context.caveats.only_first(len(rows), len(previous.loosened))
    title = say("previous.gates.title")
    return Table(columns, rows, title, notes, id="previous-gates") if rows else None


def _gate_row(context: Context, previous: Previous, loosened: LoosenedGate) -> list[Cell]:
    say, config = context.say, previous.earlier.config
    gate = config.gates[loosened.gate]
    # The earlier config may define a metric that this one has lost.
    then = Locale(say.language, config.other_metric_names, context.result.task, config.metrics)
    metric = gated_metric(gate, config, context.result.task)
    name = say("gates.psi") if metric == PSI else then.metric(metric, config.beta)
    now = dash_cell(context)
    if loosened.successor is not None:
        now = _gate_cell(context, context.config.gates[loosened.successor], loosened.kind)
    ways = say("common.comma").join(say(f"previous.gates.how.{way}") for way in loosened.how)
    return [
        Cell(say("gates.of_class", metric=name, label=gate.class_) if gate.class_ else name),
        _gate_cell(context, gate, loosened.kind),
        now,
        Cell(ways, status="warning"),
    ]


def _gate_cell(context: Context, gate: Gate, kind: GateKind) -> Cell:
    """One limit of a gate over its other settings, as the config spells them."""
    return Cell(f"{kind}: {numbers.exact(getattr(gate, kind))}", ", ".join(_options(gate, kind)))


def _options(gate: Gate, kind: GateKind) -> Iterator[str]:
    shown = {"bound", "model", "slice", "min_rows", "min_cases", "level", "sample"}
    for key, value in gate.model_dump(include=shown, exclude_defaults=True).items():
        yield f"{key}: {shortened(str(value), 40)}"
    if gate.each:
        yield "each: true"
    if gate.against and kind == "max_drop":
        yield f"against: {shortened(gate.against_sample or 'previous', 40)}"
