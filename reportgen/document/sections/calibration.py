"""Calibration: how well the probabilities match the observed rates."""

from reportgen.conclusions.models import CALIBRATION_ALPHA
from reportgen.document import numbers
from reportgen.document.blocks import (
    Figure,
    Heading,
    Section,
    SideBySide,
    Table,
    paragraphs,
    present,
)
from reportgen.document.cells import Cell, text_column
from reportgen.document.context import Context
from reportgen.document.figures import probabilities
from reportgen.document.figures.captioned import figure
from reportgen.document.lineup import MOST_DETAILED
from reportgen.document.tables.common import estimate_cell, model_column
from reportgen.result.model import Calibration

PLACE = 190


def section(context: Context) -> Section | None:
    if context.result.monitor or not context.models:
        return None
    say = context.say
    fits = context.lineup.those_with(lambda model: model.calibration, MOST_DETAILED)
    if not fits:
        return None
    table = _table(context, fits)
    texts = [
        "" if table else say("calibration.intro"),
        *(
            context.phrases.about(name, _judgement(context, name, fit))
            for name, fit in fits.items()
        ),
        context.caveats.only_models(fits),
    ]
    beside = SideBySide([[_diagram(context, fits)], present(table, *paragraphs(*texts))])
    return Section("calibration", Heading(say("calibration.title")), [beside])


def _diagram(context: Context, fits: dict[str, Calibration]) -> Figure:
    say = context.say
    smoothed = [name for name, fit in fits.items() if fit.smooth]
    if smoothed:
        beneath = context.lineup.focus if context.lineup.focus in smoothed else smoothed[0]
        chart = probabilities.smooth_reliability(context, fits, beneath)
        caption = say.joined(
            say("calibration.caption.smooth", label=context.names.positive),
            context.format.about_intervals("curves.bands"),
            context.phrases.about(beneath, say("calibration.histogram")),
        )
    else:
        chart = probabilities.reliability(context, fits)
        caption = say.joined(
            say("calibration.caption.bins", label=context.names.positive),
            context.format.about_intervals("calibration.bars"),
        )
    return figure("calibration-reliability", chart, say("calibration.figure"), caption)


def _table(context: Context, fits: dict[str, Calibration]) -> Table | None:
    """The metrics that have an ideal value. None among many classes, which lack them."""
    say, known = context.say, context.models[next(iter(fits))].metrics
    entries = context.metrics.entries
    ideals = {name: each.ideal for name, each in entries.items() if each.ideal is not None}
    estimates = {
        metric: [context.result.estimate(name, metric) for name in fits]
        for metric in ideals
        if metric in known
    }
    if not estimates:
        return None
    rows = [
        [
            Cell(context.names.metric(metric), say("calibration.ideal", value=ideals[metric])),
            *(estimate_cell(context, metric, each, strong=True) for each in of_models),
        ]
        for metric, of_models in estimates.items()
    ]
    columns = [
        text_column(say("common.metric"), 42 if len(fits) < 3 else None),
        *(model_column(context, name) for name in fits),
    ]
    notes = context.caveats.undefined(
        (metric, each) for metric, of_models in estimates.items() for each in of_models
    )
    return Table(columns, rows, notes=notes, id="calibration-table")


def _totals(context: Context, name: str) -> str | None:
    model = context.models[name]
    ratio = model.metrics.get("observed_expected")
    if not (ratio and ratio.value):
        return None
    observed = sum(band.positives for band in model.bands)
    expected = float(f"{observed / ratio.value:.1f}") or observed / ratio.value
    key = "calibration.totals_weighted" if context.data.weighted else "calibration.totals"
    return context.say(key, observed=observed, expected=expected) if observed else None


def _judgement(context: Context, name: str, fit: Calibration) -> str:
    say, brier = context.say, context.result.estimate(name, "brier").value
    concluded = context.conclusions.models[name]
    status = concluded.calibration
    # The bins can pass their test while the total fails its own.
    is_biased = fit.bias_p_value is not None and fit.bias_p_value < CALIBRATION_ALPHA
    key = "slightly_biased" if status == "consistent" and is_biased else status
    sentences = [_totals(context, name), say(f"calibration.{key}", ece=fit.ece)]
    if brier is not None:
        digits = min(8, numbers.digits_apart(brier, fit.constant_brier))
        sentences.append(
            say(
                "calibration.beats" if concluded.beats_constant_forecast else "calibration.loses",
                brier=numbers.decimal(brier, digits),
                constant=numbers.decimal(fit.constant_brier, digits),
            )
        )
    return say.joined(*sentences)
