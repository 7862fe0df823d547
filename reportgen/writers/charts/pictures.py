"""Lays out a figure as one picture: charts over their legend, a matrix, or a table of gauges."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil

from reportgen.document.blocks import Cell, Figure, Gauge, Matrix, Table
from reportgen.document.chart import GREY, INK, SLATE, Axis, Chart, Pen, shared_legend
from reportgen.document.locale import Locale
from reportgen.writers.charts.canvas import (
    KEY_WIDTH,
    LINE_HEIGHT,
    Canvas,
    along_gauge,
    own_style,
    text_width,
    wrapped,
)
from reportgen.writers.charts.layout import GRID_COLOUR, with_more_ticks

MARGIN = 4.0
GAP = 10.0
WIDEST = 500.0
WIDEST_COLUMN = 150.0
GAUGE_WIDTH = 120.0
SMALL_TEXT = 6.2
JOURNAL_COLUMN = 90 / 25.4 * 72 - 2 * MARGIN  # 90 mm with the margins
LEAST_TICKS = 4


def picture_of(figure: Figure, say: Locale) -> Canvas:
    """The figure for a journal: a column wide or more, with its legend and without its caption."""
    with own_style():
        if figure.matrix:
            return _matrix(figure.matrix, say)
        if figure.table:
            return _table(figure.table)
        is_alone = len(figure.panels) == 1
        panels = [replace(p, chart=_for_a_journal(p.chart, is_alone)) for p in figure.panels]
        return _charts(replace(figure, panels=panels))


def charts_picture(figure: Figure) -> Canvas:
    """A figure's charts and legend at the size that they have in the report."""
    with own_style():
        return _charts(figure)


def _for_a_journal(chart: Chart, is_alone: bool) -> Chart:
    """The chart laid out afresh, since enlarging it would enlarge its text too."""
    width, height = chart.size
    if is_alone and width < JOURNAL_COLUMN:
        width, height = JOURNAL_COLUMN, height * JOURNAL_COLUMN / width
    x = with_more_ticks(chart.x, LEAST_TICKS) if is_alone else chart.x
    return replace(chart, x=x, y=with_more_ticks(chart.y, LEAST_TICKS), size=(width, height))


def gauge_picture(gauge: Gauge, width: float) -> Canvas:
    """The gauge of one table cell, `width` points wide."""
    with own_style():
        canvas = Canvas(width, LINE_HEIGHT)
        canvas.gauge(0, LINE_HEIGHT / 2, width, gauge)
    return canvas


def _charts(figure: Figure) -> Canvas:
    panels = figure.panels
    width = max(panel.chart.size[0] for panel in panels)
    headings = [wrapped(panel.heading, width - GAP) if panel.heading else [] for panel in panels]
    above = LINE_HEIGHT * max(map(len, headings))
    height = above + max(panel.chart.size[1] for panel in panels) + MARGIN
    across = min(len(panels), max(1, int(WIDEST // width)))
    bottom = MARGIN + height * ceil(len(panels) / across)
    # Page 1 leaves its legends to the table above, which a picture does not have.
    legend = figure.legend or shared_legend(each.chart for each in panels)
    keys, legend_height = _flowed(legend, width * across)
    canvas = Canvas(width * across + 2 * MARGIN, bottom + legend_height + MARGIN)
    for index, (panel, heading) in enumerate(zip(panels, headings, strict=True)):
        x, y = MARGIN + width * (index % across), MARGIN + height * (index // across)
        _lines(canvas, x + MARGIN, y, heading)
        canvas.chart(x, y + above, panel.chart)
    for x, y, pen, label in keys:
        canvas.key(MARGIN + x, bottom + y + LINE_HEIGHT / 2, pen)
        _lines(canvas, MARGIN + x + KEY_WIDTH, bottom + y, label)
    return canvas


def _flowed(
    legend: Sequence[tuple[Pen, str]], room: float
) -> tuple[list[tuple[float, float, Pen, list[str]]], float]:
    """The place of each entry, set like words in a paragraph, and the height of them all."""
    keys, x, y, bottom = [], 0.0, 0.0, 0.0
    for pen, label in legend:
        lines = wrapped(label, room - KEY_WIDTH)
        width = KEY_WIDTH + max(map(text_width, lines))
        if x and x + width > room:
            x, y = 0.0, bottom
        keys.append((x, y, pen, lines))
        x, bottom = x + width + GAP, max(bottom, y + LINE_HEIGHT * len(lines))
    return keys, bottom


def _lines(canvas: Canvas, x: float, top: float, lines: Sequence[str]) -> None:
    for index, line in enumerate(lines):
        canvas.text(x, top + LINE_HEIGHT * (index + 0.5), line)


def _matrix(matrix: Matrix, say: Locale) -> Canvas:
    tiles = [tile for row in matrix.tiles for tile in row]
    texts = {*matrix.column_heads, *(tile.text for tile in tiles)}
    texts |= {line for tile in tiles for line in tile.sub.splitlines()}
    width = max(*map(text_width, texts), 12) + GAP
    height = LINE_HEIGHT * (1 + max(len(tile.sub.splitlines()) for tile in tiles)) + 8
    left = MARGIN + max(map(text_width, [*matrix.row_heads, say("common.actual")])) + MARGIN
    width = max(width, (JOURNAL_COLUMN + MARGIN - left) / len(matrix.column_heads))
    height = max(height, width / 2)
    top, across = MARGIN + 2.4 * LINE_HEIGHT, width * len(matrix.column_heads)
    canvas = Canvas(left + across + MARGIN, top + height * len(matrix.tiles) + MARGIN)
    canvas.text(left + across / 2, MARGIN + 5, say("common.predicted"), "center", colour=SLATE)
    canvas.text(left - MARGIN, top - 7, say("common.actual"), "right", colour=SLATE)
    for column, head in enumerate(matrix.column_heads):
        canvas.text(left + width * (column + 0.5), top - 7, head, "center")
    for index, (head, row) in enumerate(zip(matrix.row_heads, matrix.tiles, strict=True)):
        y = top + height * index
        canvas.text(left - MARGIN, y + height / 2, head, "right")
        for column, tile in enumerate(row):
            x, lines = left + width * column, [tile.text, *tile.sub.splitlines()]
            canvas.box(x + 0.5, y + 0.5, width - 1, height - 1, tile.background)
            for number, line in enumerate(lines):
                middle = y + height / 2 + LINE_HEIGHT * (number - (len(lines) - 1) / 2)
                size = SMALL_TEXT if number else 8
                canvas.text(x + width / 2, middle, line, "center", colour=tile.colour, size=size)
    return canvas


def _table(table: Table) -> Canvas:
    rows = [table.heads, *table.rows]
    texts = [[_cell_lines(cell) for cell in row] for row in rows]
    widths = [
        max(_cell_width(row[at], lines[at]) for row, lines in zip(rows, texts, strict=True)) + GAP
        for at in range(len(table.columns))
    ]
    stretch = max(1, (JOURNAL_COLUMN + GAP) / sum(widths))
    widths = [width * stretch for width in widths]
    axis_height = 1.4 * LINE_HEIGHT * any(column.axis for column in table.columns)
    heights = [LINE_HEIGHT * max(1, *map(len, row)) + MARGIN for row in texts]
    notes = [line for note in table.notes if note for line in wrapped(note, sum(widths) - GAP)]
    height = sum(heights) + axis_height + LINE_HEIGHT * len(notes) + 3 * MARGIN
    canvas, y = Canvas(sum(widths) - GAP + 2 * MARGIN, height), MARGIN
    worded = table.text_columns
    for index, row in enumerate(rows):
        x = MARGIN - GAP  # each column starts with its gap
        for at, (cell, column) in enumerate(zip(row, table.columns, strict=True)):
            lines, width = texts[index][at], widths[at]
            if cell.gauge:
                canvas.gauge(x + GAP, y + heights[index] / 2, width - GAP, cell.gauge)
            if cell.pen:
                canvas.key(x + GAP, y + 7, cell.pen)
            edge = x + width if column.numeric else x + GAP + KEY_WIDTH * bool(cell.pen)
            align = "right" if column.numeric else "left"
            if at not in worded:
                edge, align = x + (GAP + width) / 2, "center"
            for number, (line, colour) in enumerate(lines):
                canvas.text(edge, y + 7 + LINE_HEIGHT * number, line, align, colour=colour)
            x += width
        y += heights[index]
        canvas.line(Pen(GRID_COLOUR if index else GREY, width=0.6), [MARGIN, x], [y, y])
    for at, column in enumerate(table.columns):
        if column.axis:
            _ticks(canvas, MARGIN + sum(widths[:at]), y, widths[at] - GAP, column.axis)
    _lines(canvas, MARGIN, y + axis_height + MARGIN, notes)
    return canvas


def _ticks(canvas: Canvas, left: float, top: float, width: float, axis: Axis) -> None:
    """The ticks under a column of gauges."""
    for tick in with_more_ticks(axis, LEAST_TICKS - 1).ticks or ():
        x = along_gauge(left, width, (tick - axis.low) / (axis.high - axis.low))
        canvas.line(Pen(GREY, width=0.6), [x, x], [top, top + 2.5])
        canvas.text(x, top + 8, axis.label_at(tick), "center", colour=SLATE, size=SMALL_TEXT)


def _cell_lines(cell: Cell) -> list[tuple[str, str]]:
    """Each line with its colour."""
    parts = ((cell.marked, SLATE if cell.muted else INK), (cell.aside, SLATE), (cell.sub, SLATE))
    return [
        (line, colour) for text, colour in parts if text for line in wrapped(text, WIDEST_COLUMN)
    ]


def _cell_width(cell: Cell, lines: list[tuple[str, str]]) -> float:
    if cell.gauge:
        return GAUGE_WIDTH
    return max((text_width(line) for line, _ in lines), default=0) + KEY_WIDTH * bool(cell.pen)
