"""What was evaluated: the classes' balance, and what became of every row."""

from reportgen.document import numbers
from reportgen.document.blocks import (
    Cell,
    Column,
    Figure,
    Gauge,
    Section,
    SideBySide,
    Table,
    lead_in,
    present,
    text_column,
)
from reportgen.document.chart import BLUE, GREY
from reportgen.document.context import Context
from reportgen.document.exhibits import rows_column
from reportgen.document.locale import shortened

PLACE = 70
MOST_CLASSES = 12
LEFT_OUT = ("unlabelled", "unscored", "tuning", "totals", "filtered", "other_samples")


def section(context: Context) -> Section | None:
    if not context.models:
        return None
    blocks = present(
        lead_in(context.say.joined(*_notes(context)), id="data-notes"),
        SideBySide([[_account(context)], [_balance(context)]], narrow_first=True),
    )
    return Section("data", context.phrases.period_heading("data.title"), blocks)


def _account(context: Context) -> Table:
    say, account = context.say, context.data.account
    causes = [(cause, getattr(account, cause)) for cause in LEFT_OUT]
    monitor = context.result.monitor
    source = "recalled" if monitor and monitor.judged_from_history else "read"
    rows = [[Cell(say(f"data.account.{source}")), Cell(numbers.amount(account.read))]]
    rows += [
        [Cell(say(f"data.account.{cause}")), Cell(numbers.amount(-count))]
        for cause, count in causes
        if count > 0 or cause in LEFT_OUT[:2]
    ]
    evaluated = (say("data.account.evaluated"), numbers.amount(context.data.rows))
    rows.append([Cell(text, strong=True) for text in evaluated])
    return Table(
        [text_column(say("data.account.step")), rows_column(context, 30, 0.32)],
        rows,
        say("data.account.title"),
        fixed_rows=[0, len(rows) - 1],
        id="data-account",
    )


def _balance(context: Context) -> Figure:
    say, data = context.say, context.data
    labels = data.classes
    if len(labels) > MOST_CLASSES:
        by_size = sorted(labels, key=lambda label: -data.shares[label])
        labels = by_size[:4] + by_size[-4:]
    largest = max(data.shares.values()) or 1
    rows = [
        [
            Cell(shortened(label, 44), strong=label == data.positive_label),
            Cell(numbers.amount(data.counts[label])),
            Cell(numbers.percent(data.shares[label])),
            Cell(
                gauge=Gauge(None, 0, data.shares[label] / largest, colour=_colour(context, label))
            ),
        ]
        for label in labels
    ]
    columns = [
        text_column(say("common.class")),
        rows_column(context, 19, 0.6),
        Column(say("data.weight_share" if data.weighted else "common.share"), 17),
        Column(say("data.balance.size"), 24),
    ]
    caption = say.joined(
        say("data.balance.extremes", total=len(data.classes)) if labels != data.classes else None,
        context.wording.balance(),
    )
    return Figure(say("data.balance.title"), caption, table=Table(columns, rows), id="data-balance")


def _colour(context: Context, label: str) -> str:
    return BLUE if context.data.positive_label in (None, label) else GREY


def _notes(context: Context) -> list[str]:
    say, data, account = context.say, context.data, context.data.account
    notes = [say.if_any("data.positive", label=context.names.positive)]
    if data.pooled:
        notes.append(say("data.pooled", label=context.names.negative, classes=data.pooled))
    if data.weighted:
        notes.append(say("data.weighted"))
    if account.weightless:
        notes.append(say("data.weightless", rows=account.weightless))
    for key in ("unscored_by", "unmatched", "filtered_by_file"):
        counts: dict[str, int] = getattr(account, key)
        if items := [say("data.count_of", name=name, rows=n) for name, n in counts.items() if n]:
            notes.append(say(f"data.{key}", items=say.listed(items)))
    if cells := data.unlabelled_cells:
        most = sorted(cells, key=lambda label: -cells[label])[:MOST_CLASSES]
        items = [say("data.count_of", name=label, rows=cells[label]) for label in most]
        notes.append(say("data.unlabelled_cells", items=say.listed(items)))
    if account.paired_by_position:
        notes.append(say("data.by_position", files=account.paired_by_position))
    return [*notes, context.caveats.binning()]
