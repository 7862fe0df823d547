"""Definitions, methods and provenance: what it takes to check the report a year later."""

from collections.abc import Iterable, Mapping

import yaml

from reportgen.core.estimate import Estimate
from reportgen.document import numbers
from reportgen.document.blocks import (
    Block,
    Cell,
    Code,
    Column,
    Group,
    Heading,
    Paragraph,
    Section,
    Table,
    Terms,
    lead_in,
    text_column,
)
from reportgen.document.context import Context, is_informative
from reportgen.document.locale import shortened
from reportgen.metrics.losses import NEGATIVE_FLIP_RATE
from reportgen.metrics.registry import split_name
from reportgen.result.data import Input

PLACE = 240
MOST_INPUTS = 20
MOST_CLASSES = 40
MOST_CONFIG_LINES = 80
MOST_LINES_KEPT_TOGETHER = 30


def section(context: Context) -> Section:
    say, provenance = context.say, context.result.provenance
    run = [
        (say("appendix.created"), f"{provenance.created:%Y-%m-%d %H:%M:%S} UTC"),
        (say("appendix.config_file"), provenance.config_file),
        (say("appendix.versions"), ", ".join(map(" ".join, provenance.versions.items()))),
    ]
    methods = [
        _methods(
            context,
            "metrics",
            (own for m in context.models.values() for own in (m.metrics, m.pooled)),
        ),
        _methods(context, "differences", context.result.comparisons.values()),
    ]
    blocks: list[Block] = []
    if definitions := _definitions(context):
        blocks += [
            Heading(say("appendix.definitions")),
            lead_in(say("appendix.cells")),
            Terms(definitions, id="appendix-definitions"),
        ]
    blocks += [
        Heading(say("appendix.method")),
        Paragraph(_intervals(context), id="appendix-intervals"),
        *(table for table in methods if table.rows),
    ]
    inputs, config = _inputs(context), _config(context)
    trace: list[Block] = [
        Heading(say("appendix.inputs")),
        inputs,
        Terms([(label, text) for label, text in run if text], id="appendix-run"),
        Paragraph(say("appendix.verify")),
        Heading(say("appendix.config")),
        Code(config, id="appendix-config"),
    ]
    is_short = config.count("\n") + len(inputs.rows) < MOST_LINES_KEPT_TOGETHER
    blocks.append(Group(trace, look="short" if is_short else ""))
    return Section("appendix", Heading(say("appendix.title")), [Group(blocks, look="small")])


def _definitions(context: Context) -> list[tuple[str, str]]:
    bases = dict.fromkeys(
        split_name(metric)[0]
        for model in context.models.values()
        for metric, estimate in model.metrics.items()
        if estimate.value is not None and _is_shown(context, metric)
    )
    if any(gate.counts_flips for gate in context.config.gates):
        bases[NEGATIVE_FLIP_RATE] = None
    return [
        (context.names.metric(base), context.say(f"metrics.{base}.definition")) for base in bases
    ]


def _is_shown(context: Context, metric: str) -> bool:
    """Whether the report shows the metric. The calibration section has all with an ideal value."""
    has_ideal = context.metrics[metric].ideal is not None
    return is_informative(context, split_name(metric)[0]) or (
        has_ideal and not context.result.monitor
    )


def _intervals(context: Context) -> str:
    provenance = context.result.provenance
    if not context.format.has_intervals:
        return context.say("appendix.intervals_off")
    settings = {"resamples": provenance.resamples, "seed": str(provenance.seed)}
    return context.say.joined(
        context.say("appendix.intervals", level=context.format.level, **settings),
        context.say("appendix.clusters") if context.data.clusters else None,
    )


def _methods(context: Context, subject: str, groups: Iterable[Mapping[str, Estimate]]) -> Table:
    """The table of the methods that were used, each with the metrics that it served."""
    say = context.say
    used = dict.fromkeys(
        (metric, split_name(metric)[0], estimate.method)
        for estimates in groups
        for metric, estimate in estimates.items()
        if estimate.method and _is_shown(context, metric)
    )
    served: dict[str, dict[str, None]] = {}
    for metric, base, method in used:
        # The average is named only where the averages of a metric differ in method.
        differs = any(b == base and (m, base, method) not in used for m, b, _ in used)
        served.setdefault(method, {})[context.names.metric(metric if differs else base)] = None
    rows = [
        [Cell(say("common.comma").join(metrics)), Cell(say(f"appendix.methods.{method}"))]
        for method, metrics in served.items()
    ]
    columns = [text_column(say("common.metric"), 52), text_column(say("appendix.method"))]
    return Table(columns, rows, say(f"appendix.for_{subject}"), id=f"appendix-methods-{subject}")


def _input_name(context: Context, source: Input) -> str:
    name = shortened(source.path, 160)
    if source.version is not None:
        return context.say("appendix.at_version", name=name, version=str(source.version))
    return f"{name} (:as_of {source.as_of})" if source.as_of else name


def _inputs(context: Context) -> Table:
    say, inputs = context.say, context.result.inputs
    rows = [
        [
            Cell(_input_name(context, each)),
            Cell(numbers.amount(each.rows)),
            Cell(each.sha256 or say("appendix.no_hash")),
        ]
        for each in inputs[:MOST_INPUTS]
    ]
    columns = [
        text_column(say("appendix.file")),
        Column(say("common.row_count"), 12),
        Column("SHA-256", 60),
    ]
    return Table(
        columns,
        rows,
        say("appendix.inputs_title"),
        notes=context.caveats.only_first(len(rows), len(inputs)),
        look="hashes",
        id="appendix-inputs",
    )


def _config(context: Context) -> str:
    """The settings that differ from the defaults. The prose of `document` is printed elsewhere."""
    settings = context.config.model_dump(
        mode="json", exclude_defaults=True, exclude_none=True, exclude={"document"}
    )
    settings = {key: value for key, value in settings.items() if value != {}}
    if settings.get("monitor", {}).get("notify") == []:  # a report never holds these addresses
        del settings["monitor"]["notify"]
    classes = settings.get("classes") or []
    if len(classes) > MOST_CLASSES:
        others = context.say("common.others", count=len(classes) - MOST_CLASSES)
        settings["classes"] = [*classes[:MOST_CLASSES], f"… {others}"]
    text = yaml.safe_dump(
        settings, allow_unicode=True, sort_keys=False, default_flow_style=None, width=96
    )
    lines = [shortened(line, 400) for line in text.splitlines()]
    rest = [f"# {context.say('common.in_json')}"] if len(lines) > MOST_CONFIG_LINES else []
    return "\n".join([*lines[:MOST_CONFIG_LINES], *rest])
