"""The score bands that the config asks for, with each model's KS figure."""

from reportgen.config.inputs import BandSettings, GradeColumn
from reportgen.document import numbers
from reportgen.document.blocks import (
    Cell,
    Column,
    Figure,
    FigureRow,
    Heading,
    Section,
    Table,
    block_id,
    paragraphs,
    present,
    text_column,
)
from reportgen.document.chart import (
    BLUE,
    GUIDE,
    HALF,
    INK,
    ORANGE,
    SMALL,
    Axis,
    Chart,
    Line,
    Pen,
    Size,
)
from reportgen.document.context import MOST_DETAILED, Context
from reportgen.document.exhibits import figure
from reportgen.document.wanted import folded
from reportgen.result.breakdowns import ScoreBand
from reportgen.result.model import Decile

# Charts of what is found from the top of the ranking down: gains, and the KS figure.


def gains_chart(context: Context, deciles: dict[str, list[Decile]], size: Size) -> Chart:
    lines = [
        Line(
            [0, *(decile.share_of_rows for decile in tenths)],
            [0, *(decile.gain for decile in tenths)],
            context.lineup.pens[name],
            context.phrases.model_label(name),
        )
        for name, tenths in deciles.items()
    ]
    lines.append(Line([0, 1], [0, 1], GUIDE, context.say("curves.chance")))
    x, y = (Axis(context.say(f"usefulness.gains.{axis}"), format="percent") for axis in "xy")
    return Chart(x, y, lines, size=size)


def ks_figure(context: Context, name: str, id: str, size: Size) -> Figure:
    """Both classes' cumulative shares, read off the ROC curve, and the widest gap between them."""
    say, curves = context.say, context.models[name].curves
    assert curves, "a model that has bands has both classes"
    fpr, recall = curves.roc.x, curves.roc.y
    share = context.data.shares[context.names.positive]
    depth = [share * y + (1 - share) * x for x, y in zip(fpr, recall, strict=True)]
    widest = max(range(len(depth)), key=lambda index: abs(recall[index] - fpr[index]))
    ks = context.format.number("ks", context.result.estimate(name, "ks").value)
    lines = [
        Line(depth, recall, Pen(BLUE), say("bands.columns.positives")),
        Line(depth, fpr, Pen(ORANGE, "dashed"), say("bands.columns.negatives")),
        Line([depth[widest]] * 2, [fpr[widest], recall[widest]], Pen(INK, width=1), f"KS {ks}"),
    ]
    x, y = (Axis(say(key), format="percent") for key in ("usefulness.gains.x", "bands.ks.y"))
    title = context.phrases.titled(say("bands.ks.title"), name)
    caption = say("bands.ks.caption", depth=round(depth[widest], 3) or depth[widest])
    return figure(id, Chart(x, y, lines, size=size), title, caption)


# One model's score bands as a table, and what its marks mean.

ALPHA = 0.05
# Per cent of the table's width.
WIDTHS = {
    "rows": 7.5,
    "positives": 7.5,
    "negatives": 8,
    "rate": 8,
    "mean_probability": 8,
    "cumulative_recall": 8,
    "cumulative_fpr": 8,
    "ks": 6,
    "lift": 5.5,
    "cumulative_lift": 6,
    "p_value": 8.5,
}
OF_PROBABILITIES = ("mean_probability", "p_value")


def bands_table(
    context: Context, name: str, id: str, *, in_full: bool, explained: bool = True
) -> Table:
    """One model's bands. `in_full` adds the rates' intervals and a line for all rows."""
    say, model = context.say, context.models[name]
    bands, total, asked = model.bands, model.bands_total, context.config.bands_of(name)
    has_probabilities = bands[0].mean_probability is not None
    keys = [key for key in WIDTHS if has_probabilities or key not in OF_PROBABILITIES]
    # Counts in the millions need more room than usual.
    digits = len(numbers.amount(round(sum(_size(context, b) for b in bands))))
    widths = WIDTHS | {key: max(WIDTHS[key], digits + 0.5) for key in list(WIDTHS)[:3]}
    widths["rate"] += 2 * in_full  # for its interval
    lines = [(_head(context, band, asked), band) for band in bands]
    if in_full and total:
        lines.append((Cell(say("bands.all"), strong=True), total))
    rows = []
    for head, band in lines:
        cells = _cells(context, band, with_interval=in_full)
        if band is total:
            cells |= dict.fromkeys(("cumulative_recall", "cumulative_fpr", "ks"), Cell())
            cells |= dict.fromkeys(("lift", "cumulative_lift"), Cell())
        rows.append([head, *(cells[key] for key in keys)])
    heads = {"rows": "weight"} if context.data.weighted else {}
    columns = [
        text_column(say("bands.grade" if isinstance(asked, GradeColumn) else "bands.range")),
        *(Column(say(f"bands.columns.{heads.get(key, key)}"), widths[key]) for key in keys),
    ]
    rate = model.calibration.prevalence if model.calibration else None
    legend = say.joined(
        say("bands.note", label=context.names.positive),
        say("bands.weighted") if context.data.weighted else None,
        say("bands.jeffreys") if has_probabilities else None,
        say("bands.restated", rate=rate) if rate else None,
    )
    notes = [say.joined(*_remarks(context, bands, asked)), legend if explained else ""]
    # In a section of the same name, only the model's is news.
    title = context.phrases.titled(say("bands.title"), name)
    return Table(columns, rows, title, [note for note in notes if note], id=id)


def _size(context: Context, band: ScoreBand) -> float:
    """In the unit of its positives and negatives, so that they add up to it."""
    return band.positives + band.negatives if context.data.weighted else band.rows


def _range(context: Context, band: ScoreBand, asked: BandSettings | None) -> str:
    def written(end: float) -> str:
        """A tiny edge that nobody typed is rounded to three figures, to stay on its line."""
        is_typed = isinstance(asked, tuple)
        return numbers.ratio(end) if abs(end) < 0.01 and not is_typed else numbers.threshold(end)

    low, high = (None if end is None else written(end) for end in (band.from_score, band.to_score))
    if low is None or high is None:
        text = f"≥ {low}" if low else f"< {high}" if high else context.say("bands.all")
    else:
        key = "common.signed_range" if low.startswith(numbers.MINUS) else "common.range"
        text = low if low == high else context.say(key, low=low, high=high)
    return numbers.printed_range(text, low or "", high or "")


def _name(context: Context, band: ScoreBand, asked: BandSettings | None) -> str:
    if isinstance(asked, GradeColumn):
        return context.names.group(band.name, 24)
    return _range(context, band, asked)


def _head(context: Context, band: ScoreBand, asked: BandSettings | None) -> Cell:
    scores = _range(context, band, asked) if isinstance(asked, GradeColumn) else ""
    return Cell(_name(context, band, asked), scores)


def _cells(context: Context, band: ScoreBand, *, with_interval: bool) -> dict[str, Cell]:
    interval = ""
    if with_interval and band.low is not None and band.high is not None:
        low, high = numbers.percent(band.low), numbers.percent(band.high)
        text = context.say("common.range", low=low.rstrip("%"), high=high)
        interval = numbers.printed_range(text, low, high)
    mark = "" if band.reversal_p_value is None else "↑ "
    rate = numbers.printed(mark + numbers.percent(band.rate), band.rate)
    cells = {
        "rows": Cell(numbers.amount(_size(context, band))),
        "positives": Cell(numbers.amount(band.positives)),
        "negatives": Cell(numbers.amount(band.negatives)),
        "rate": Cell(rate, interval, strong=True),
        "cumulative_recall": Cell(numbers.percent(band.cumulative_recall)),
        "cumulative_fpr": Cell(numbers.percent(band.cumulative_fpr)),
        "ks": Cell(numbers.printed(f"{band.ks:.3f}", band.ks)),
        "lift": Cell(numbers.printed(f"{band.lift:,.2f}", band.lift)),
        "cumulative_lift": Cell(
            numbers.printed(f"{band.cumulative_lift:,.2f}", band.cumulative_lift)
        ),
    }
    if band.mean_probability is not None and band.p_value is not None:
        p_value = ">0.999" if band.p_value > 0.999 else numbers.p_value(band.p_value)
        is_all_nines = 0.9999 < band.mean_probability < 1
        mean = ">99.99%" if is_all_nines else numbers.percent(band.mean_probability)
        cells["mean_probability"] = Cell(numbers.printed(mean, band.mean_probability))
        cells["p_value"] = Cell(numbers.printed(p_value, band.p_value), strong=_is_too_low(band))
    return cells


def _is_too_low(band: ScoreBand) -> bool:
    """Whether the band's probability is too low. With no positive, a small p means nothing."""
    return band.positives > 0 and band.p_value is not None and band.p_value < ALPHA


def _remarks(context: Context, bands: list[ScoreBand], asked: BandSettings | None) -> list[str]:
    """Rates out of order, and probabilities that are too low."""
    say = context.say
    reversals = [(b, p) for b in bands if (p := b.reversal_p_value) is not None]
    by_remark = {
        "reversed": [band for band, p in reversals if p * (len(bands) - 1) < ALPHA],
        "reversed_by_chance": [band for band, p in reversals if p * (len(bands) - 1) >= ALPHA],
        "too_low": [band for band in bands if _is_too_low(band)],
    }
    remarks = [
        say(f"bands.{key}", bands=say.listed(_name(context, band, asked) for band in found))
        for key, found in by_remark.items()
        if found
    ]
    if len(bands) == 1 and isinstance(asked, tuple):
        return [say("bands.edges_off_scale"), *remarks]
    return remarks if reversals or len(bands) < 2 else [say("bands.in_order"), *remarks]


PLACE = 200


def section(context: Context) -> Section | None:
    if context.result.monitor or not context.config.has_bands or not context.models:
        return None
    names = list(context.lineup.those_with(lambda model: model.bands or None, MOST_DETAILED))
    if not names:
        return None
    tables = [
        bands_table(
            context, name, block_id("bands-table", name), in_full=True, explained=name == names[0]
        )
        for name in names
    ]
    size = SMALL if len(names) > 2 else HALF
    figures = [ks_figure(context, name, block_id("bands-ks", name), size) for name in names]
    blocks = present(
        *tables,
        *folded(context.say("folded.ks"), [FigureRow(figures)]),
        *paragraphs(context.caveats.only_models(names)),
    )
    return Section("bands", Heading(context.say("bands.title")), blocks)
