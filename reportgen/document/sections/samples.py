"""Training, test and out-of-time rows side by side."""

import math
from collections.abc import Iterator, Mapping
from itertools import pairwise

from reportgen.config.names import PSI
from reportgen.core.estimate import Estimate
from reportgen.document import numbers
from reportgen.document.blocks import (
    Cell,
    Column,
    FigureRow,
    Heading,
    Section,
    Table,
    block_id,
    lead_in,
    linked,
    present,
    text_column,
)
from reportgen.document.context import Context
from reportgen.document.evidence import anchored
from reportgen.document.exhibits import count_width, estimate_cell, figure, model_cell, rows_column
from reportgen.document.locale import shortened
from reportgen.document.sections.curves import curves_in_order, curves_of_samples
from reportgen.document.wanted import folded, open_about
from reportgen.result.judgement import Carryover
from reportgen.result.report import PsiBins, SampleResult

# The bins of PSI, from which a validator can work it out again.

MOST_BINS = 40
DECIMALS = 4


def psi_table(context: Context, name: str, samples: Mapping[str, SampleResult]) -> Table | None:
    """One model's rows and shares in each bin and sample. The reference comes first."""
    say = context.say
    binned = {label: b for label, each in samples.items() if (b := each.models[name].psi_bins)}
    if len(binned) < 2:
        return None
    reference = next(iter(binned.values()))
    columns = [text_column(say(f"samples.psi.of.{reference.of}"), 22)]
    cells = [[*map(Cell, _bin_names(context, reference)), Cell(say("samples.psi.total"))]]
    for label, bins in binned.items():
        columns.append(Column(shortened(label, 24), sub=say("samples.psi.rows_and_share")))
        all_rows = Cell(numbers.amount(sum(bins.rows)), aside=numbers.decimal(1, DECIMALS))
        cells.append([*map(_bin_cell, bins.rows, bins.shares), all_rows])
        if (psi := samples[label].models[name].psi) and psi.value is not None:
            columns.append(Column("PSI", 8))
            total = Cell(_fixed(psi.value), strong=True)
            cells.append([*(Cell(_fixed(x)) for x in _terms(bins, reference)), total])
    *rows, totals = map(list, zip(*cells, strict=True))
    in_bins = list(zip(*(bins.rows for bins in binned.values()), strict=True))
    rows = [row for row, counts in zip(rows, in_bins, strict=True) if any(counts)]
    has_empty_bin = any(any(counts) and not all(counts) for counts in in_bins)
    notes = [
        say("samples.psi.empty_bin") if has_empty_bin else "",
        say("samples.psi.weighted") if context.data.weighted else "",
        *context.caveats.only_first(min(len(rows), MOST_BINS), len(rows)),
        say("samples.psi.other_samples")
        if len(samples) < len(context.result.samples or ())
        else "",
    ]
    return Table(
        columns,
        [*rows[:MOST_BINS], totals],
        context.phrases.titled(say("samples.psi.title"), name),
        notes,
        fixed_rows=[min(len(rows), MOST_BINS)],
        id=block_id("samples-psi", name),
    )


def _bin_names(context: Context, bins: PsiBins) -> list[str]:
    if bins.of == "answer":
        return [
            *(shortened(each, 40) for each in bins.answers),
            context.say("samples.psi.no_class"),
        ]
    edges = [
        numbers.printed(repr(edge).removesuffix(".0").replace("-", numbers.MINUS), edge)
        for edge in bins.edges
    ]
    between = (
        context.say("samples.psi.between", low=low, high=high) for low, high in pairwise(edges)
    )
    texts = [f"< {edges[0]}", *between, f"≥ {edges[-1]}"]
    return list(map(numbers.printed_range, texts, ["", *edges], [*edges, ""]))


def _bin_cell(rows: int, share: float) -> Cell:
    count = numbers.printed(numbers.amount(rows) + "*" * (not rows), rows)
    return Cell(count, aside=numbers.decimal(share, DECIMALS))


def _fixed(value: float) -> str:
    return numbers.printed(f"{value:.{DECIMALS}f}", value)


def _terms(bins: PsiBins, reference: PsiBins) -> list[float]:
    """What each bin adds to PSI."""
    return [
        (now - then) * math.log(now / then) if rows or reference_rows else 0.0
        for now, then, rows, reference_rows in zip(
            bins.shares, reference.shares, bins.rows, reference.rows, strict=True
        )
    ]


PLACE = 100
ROLES = ("judged", "reference")
MOST_SAMPLES = 12
MOST_MODELS = 4
MOST_METRICS = 4
MOST_DRAWN = 6
MOST_BINNED = 4

Samples = Mapping[str, SampleResult]


def section(context: Context) -> Section | None:
    if not (samples := context.result.samples):
        return None
    say, names = context.say, context.lineup.foremost(MOST_MODELS)
    named = {str(sample.role): label for label, sample in samples.items()}
    intro = say.joined(
        *(say(f"samples.{role}", sample=named[role]) for role in ROLES if role in named),
        say.if_any("samples.same_threshold"),
        context.caveats.only_models(names),
    )
    detailed = context.lineup.detailed
    binned = [psi_table(context, name, _foremost(samples, MOST_BINNED)) for name in detailed]
    curves = present(*(_curves(context, name, samples) for name in detailed))
    bins = present(
        lead_in(say("samples.psi.intro"), id="samples-psi-intro") if any(binned) else None, *binned
    )
    has_drifted = any(gate.metric == PSI for gate in context.result.unmet_gates)
    blocks = present(
        lead_in(intro, id="samples-intro"),
        _table(context, samples, names),
        *(curves if open_about(context, "overfit") else folded(say("folded.curves"), curves)),
        *(bins if has_drifted else folded(say("folded.bins"), bins)),
    )
    return Section("samples", Heading(say("samples.title")), blocks)


def _foremost(samples: Samples, most: int) -> Samples:
    """The reference, the judged sample, and as many others as fit; in their own order."""
    chosen = sorted(samples, key=lambda label: samples[label].role is None)[:most]
    return {label: sample for label, sample in samples.items() if label in chosen}


def _table(context: Context, samples: Samples, names: list[str]) -> Table:
    say, lead, shown = context.say, context.summary.lead_metric, _foremost(samples, MOST_SAMPLES)
    metrics = [metric for metric in context.summary.headline if metric != "cost"][:MOST_METRICS]
    columns = [text_column(say("common.model"))] if context.lineup.several else []
    columns += [text_column(say("samples.sample")), rows_column(context, 7)]
    if context.data.positive_label:
        width = count_width(context, 8)
        columns.append(Column(say("samples.positives"), width, sub=say("samples.rate")))
    columns += [Column(context.names.metric(metric), 10) for metric in metrics]
    if _has_reference(samples):
        columns += [
            Column(say("samples.change"), 13, sub=context.names.metric(lead)),
            Column("PSI", 10),
        ]
    rows = [row for name in names for row in _rows(context, shown, name, metrics)]
    notes = _notes(context, shown, names, metrics)
    notes += context.caveats.only_first(len(shown), len(samples))
    return Table(columns, rows, say("samples.table_title"), notes, id="samples-table")


def _has_reference(samples: Samples) -> bool:
    return any(sample.role == "reference" for sample in samples.values())


def _rows(
    context: Context, samples: Samples, name: str, metrics: list[str]
) -> Iterator[list[Cell]]:
    lead = context.summary.lead_metric
    reference = next((label for label, each in samples.items() if each.role == "reference"), "")
    for position, (label, sample) in enumerate(samples.items()):
        model, is_judged = sample.models[name], sample.role == "judged"
        row = [Cell() if position else model_cell(context, name)] if context.lineup.several else []
        row += [_sample_cell(context, label, sample, name), Cell(numbers.amount(sample.rows))]
        if context.data.positive_label:
            row.append(_positives_cell(context, sample))
        for metric in metrics:
            value = estimate_cell(context, metric, model.metrics[metric], strong=is_judged)
            row.append(anchored(value, "sample", name, metric, label))
        if _has_reference(samples):
            change = estimate_cell(context, lead, model.change.get(lead), signed=True)
            own = "" if is_judged else label
            row.append(anchored(change, "sample-change", name, lead, reference, own))
            row.append(anchored(_psi_cell(context, model.psi), "sample", name, PSI, label))
        yield row


def _notes(context: Context, samples: Samples, names: list[str], metrics: list[str]) -> list[str]:
    say, has_reference = context.say, _has_reference(samples)
    models = [sample.models[name] for sample in samples.values() for name in names]
    return [
        context.format.about_intervals("samples.intervals"),
        say("samples.change_note") if has_reference else "",
        say("samples.independent") if has_reference and context.format.has_intervals else "",
        *_left_out(context, samples),
        say("samples.tuning_note") if any(model.tuning_rows for model in models) else "",
        *context.caveats.undefined((m, model.metrics[m]) for model in models for m in metrics),
    ]


def _sample_cell(context: Context, label: str, sample: SampleResult, name: str) -> Cell:
    say, tuning = context.say, sample.models[name].tuning_rows
    marks = [say(f"samples.roles.{sample.role}")] if sample.role else []
    if tuning:
        marks.append(say("samples.tuned" if tuning == sample.rows else "samples.partly_tuned"))
    text = context.names.group(label, 40)
    return Cell(text, say("common.comma").join(marks), strong=sample.role == "judged")


def _left_out(context: Context, samples: Samples) -> Iterator[str]:
    say = context.say
    for label, sample in samples.items():
        account = context.data.account if sample.role == "judged" else sample.account
        if account is None:
            continue
        lost = {"unlabelled": account.unlabelled, "unscored": account.unscored}
        if causes := [say(f"samples.{cause}", rows=rows) for cause, rows in lost.items() if rows]:
            yield say("samples.left_out", sample=label, causes=say.listed(causes))


def _psi_cell(context: Context, psi: Estimate | None) -> Cell:
    # A lower end a hair above 0 would take many decimals; rounded outwards, it still holds.
    is_nearly_0 = psi is not None and psi.low is not None and psi.low < 0.001
    return estimate_cell(context, PSI, psi.replacing(low=0.0) if psi and is_nearly_0 else psi)


def _positives_cell(context: Context, sample: SampleResult) -> Cell:
    rate = "" if sample.positive_rate is None else numbers.percent(sample.positive_rate)
    return Cell(numbers.amount(sample.counts.get(context.names.positive, 0)), rate)


def _curves(context: Context, name: str, samples: Samples) -> FigureRow | None:
    say = context.say
    with_curves = {label: each for label, each in samples.items() if each.models[name].curves}
    if len(with_curves) < 2:
        return None
    drawn = _foremost(with_curves, MOST_DRAWN)
    return FigureRow(
        [
            figure(
                block_id(f"samples-{kind}", name),
                curves_of_samples(context, name, drawn, kind),
                context.phrases.titled(say(f"samples.{kind}.title"), name),
                say.joined(
                    say(f"samples.{kind}.caption"),
                    *context.caveats.only_first(len(drawn), len(with_curves)),
                ),
            )
            for kind in curves_in_order(context)
        ]
    )


# What page 1 says of overfitting and of later data.

MOST_WITH_VALUES = 3


def overfitting(context: Context) -> list[tuple[str, str]]:
    """A heading, and for each model whether it is overfitted and holds on later data."""
    say, heading = context.say, context.say("samples.carry.heading")
    if not context.result.samples:
        has_folds = any(model.folds for model in context.models.values())
        return [(heading, say("samples.carry.folds"))] if has_folds else []
    names = dict.fromkeys([context.lineup.focus, *context.lineup.shown_best_first])
    steps = {name: own for name in names if (own := context.conclusions.models[name].carryover)}
    if not steps:
        return []
    if len(steps) <= MOST_WITH_VALUES:
        sentences = [_with_values(context, name, own) for name, own in steps.items()]
    else:
        alike: dict[str, list[str]] = {}
        for name, own in steps.items():
            alike.setdefault(_answers(context, say("summary.errors.it"), own), []).append(name)
        sentences = [
            context.phrases.about_all(models, text + say("common.stop"))
            for text, models in alike.items()
        ]
    asked = {step.question for own in steps.values() for step in own}
    unanswered = say.if_any(f"samples.carry.only_{asked.pop()}") if len(asked) == 1 else None
    text = say.joined(*sentences, unanswered, context.caveats.only_models(names))
    return [(linked(heading, "samples-table"), text)]


def _answers(context: Context, who: str, steps: list[Carryover]) -> str:
    say = context.say
    first, *second = (say(f"samples.carry.{s.question}.{s.outcome}", end=s.end) for s in steps)
    if not second:
        return say("samples.carry.one", who=who, first=first)
    return say("samples.carry.two", who=who, first=first, second=second[0])


def _with_values(context: Context, name: str, steps: list[Carryover]) -> str:
    say, samples, metric = context.say, context.result.samples or {}, steps[0].metric
    values = (
        say(
            "samples.carry.value",
            value=context.format.number(metric, samples[each].models[name].metrics[metric].value),
            sample=each,
        )
        for each in (steps[0].start, *(step.end for step in steps))
    )
    who = say("summary.errors.model" if context.lineup.several else "summary.errors.it", model=name)
    return say(
        "samples.carry.with_values",
        answers=_answers(context, who, steps),
        metric=context.names.metric(metric),
        values=say("common.comma").join(values),
    )
