"""Definitions, methods and provenance: what it takes to check the report a year later."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache

import yaml

from reportgen.core.estimate import Estimate
from reportgen.document import numbers
from reportgen.document.blocks import (
    Block,
    Cell,
    Code,
    Column,
    Figure,
    Group,
    Heading,
    Paragraph,
    Section,
    Table,
    Terms,
    lead_in,
    text_column,
    walk,
)
from reportgen.document.context import Context, is_informative
from reportgen.document.glossary import terms_table
from reportgen.document.locale import mid_sentence, shortened
from reportgen.document.wanted import folded
from reportgen.metrics.losses import NEGATIVE_FLIP_RATE
from reportgen.metrics.registry import split_name
from reportgen.result.data import Input

PLACE = 240
MOST_INPUTS = 20
MOST_CLASSES = 40
MOST_CONFIG_LINES = 80

IsShown = Callable[[str], bool]  # of a metric


def section(context: Context) -> Section:
    return _appendix(context, lambda metric: _is_reported(context, metric))


def covering(context: Context, sections: Sequence[Section]) -> Section:
    """The appendix of a report that shows only these sections: of the metrics in their tables."""
    tables = [
        table
        for block in walk([block for each in sections for block in each.blocks])
        if isinstance(table := block.table if isinstance(block, Figure) else block, Table)
    ]
    cells = [cell for table in tables for row in (table.heads, *table.rows) for cell in row]
    text = "\n".join({each for cell in cells for each in (cell.text, cell.sub)})

    @cache
    def is_named(base: str) -> bool:
        name = re.escape(context.names.metric(base))
        return bool(re.search(f"(?<![a-z]){name}(?![a-z])", text, re.IGNORECASE))

    def is_shown(metric: str) -> bool:
        return _is_reported(context, metric) and is_named(split_name(metric)[0])

    return _appendix(context, is_shown, context.say("folded.elsewhere"))


def _appendix(context: Context, is_shown: IsShown, closing: str | None = None) -> Section:
    say, provenance = context.say, context.result.provenance
    run = [
        (say("appendix.created"), f"{provenance.created:%Y-%m-%d %H:%M:%S} UTC"),
        (say("appendix.config_file"), provenance.config_file),
        (say("appendix.versions"), ", ".join(map(" ".join, provenance.versions.items()))),
    ]
    estimates = [own for model in context.models.values() for own in (model.metrics, model.pooled)]
    used = {
        "metrics": _served(context, estimates, is_shown),
        "differences": _served(context, context.result.comparisons.values(), is_shown),
    }
    tables = [_methods(context, subject, served) for subject, served in used.items() if served]
    blocks: list[Block] = [
        Heading(say("appendix.method")),
        Paragraph(_methods_paragraph(context, used), id="appendix-intervals"),
        *folded(say("folded.methods"), tables),
    ]
    if terms := terms_table(context):
        blocks.append(terms)
    if definitions := _definitions(context, is_shown):
        blocks += [
            Heading(say("appendix.definitions")),
            lead_in(say("appendix.cells")),
            Terms(definitions, id="appendix-definitions"),
        ]
    blocks += [
        Heading(say("appendix.inputs")),
        _inputs(context),
        Terms([(label, text) for label, text in run if text], id="appendix-run"),
        Paragraph(say.joined(say("appendix.verify"), closing)),
        *folded(
            say("appendix.config"),
            [Heading(say("appendix.config")), Code(_config(context), id="appendix-config")],
        ),
    ]
    return Section("appendix", Heading(say("appendix.title")), [Group(blocks, look="small")])


def _definitions(context: Context, is_shown: IsShown) -> list[tuple[str, str]]:
    bases = dict.fromkeys(
        split_name(metric)[0]
        for model in context.models.values()
        for metric, estimate in model.metrics.items()
        if estimate.value is not None and is_shown(metric)
    )
    if any(gate.counts_flips for gate in context.config.gates):
        bases[NEGATIVE_FLIP_RATE] = None
    return [
        (context.names.metric(base), context.say(f"metrics.{base}.definition")) for base in bases
    ]


def _is_reported(context: Context, metric: str) -> bool:
    """Whether any section has the metric. That on calibration has all with an ideal value."""
    has_ideal = context.metrics[metric].ideal is not None
    return is_informative(context, split_name(metric)[0]) or (
        has_ideal and not context.result.monitor
    )


def _served(
    context: Context, groups: Iterable[Mapping[str, Estimate]], is_shown: IsShown
) -> dict[str, list[str]]:
    """The methods that were used, each with the names of the metrics that it served."""
    used = dict.fromkeys(
        (metric, split_name(metric)[0], estimate.method)
        for estimates in groups
        for metric, estimate in estimates.items()
        if estimate.method and is_shown(metric)
    )
    served: dict[str, dict[str, None]] = {}
    for metric, base, method in used:
        # The average is named only where the averages of a metric differ in method.
        differs = any(b == base and (m, base, method) not in used for m, b, _ in used)
        served.setdefault(method, {})[context.names.metric(metric if differs else base)] = None
    return {method: list(metrics) for method, metrics in served.items()}


def _methods_paragraph(context: Context, used: Mapping[str, Mapping[str, list[str]]]) -> str:
    """The methods in the past tense and with no word of this report, to be pasted into a paper."""
    say, data, provenance = context.say, context.data, context.result.provenance

    def sentence(subject: str) -> str | None:
        clauses = [
            say(
                "appendix.paper.clause",
                metrics=say.listed(map(mid_sentence, metrics), len(metrics)),
                method=say(f"appendix.methods.{method}"),
            )
            for method, metrics in used[subject].items()
        ]
        listed = say("appendix.paper.separator").join(clauses)
        return say(f"appendix.paper.{subject}", methods=listed) if clauses else None

    methods = {method for served in used.values() for method in served}
    intervals = [
        say("appendix.paper.level", level=context.format.level),
        say("appendix.paper.clusters", clusters=data.clusters)
        if data.clusters
        else say("appendix.paper.independent"),
        say("appendix.paper.weights") if data.weighted else None,
        sentence("metrics"),
        sentence("differences"),
        say("appendix.paper.holm") if len(context.result.comparisons) > 1 else None,
        say("appendix.paper.resamples", resamples=provenance.resamples, seed=str(provenance.seed))
        if any(method.startswith("bootstrap") for method in methods)
        else None,
        say("appendix.paper.binned") if any(m.curves for m in context.models.values()) else None,
    ]
    return say.joined(
        say("appendix.paper.rows", models=len(context.models), rows=data.rows)
        if context.models
        else None,
        *(intervals if context.format.has_intervals else [say("appendix.intervals_off")]),
        say("appendix.paper.software", version=provenance.versions.get("reportgen", "")),
    )


def _methods(context: Context, subject: str, served: Mapping[str, list[str]]) -> Table:
    say, rows = context.say, []
    for method, metrics in served.items():
        name = say(f"appendix.methods.{method}")
        rows.append([Cell(say("common.comma").join(metrics)), Cell(name[0].upper() + name[1:])])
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
