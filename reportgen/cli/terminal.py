"""The summary that a run prints. Everything is a `Text`, so no name is ever taken for markup."""

import sys
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from reportgen.app.output import is_figure
from reportgen.document.blocks import STATUS_HUES, Cell, Table
from reportgen.document.document import Document
from reportgen.document.locale import shortened
from reportgen.result.report import Result

PIPE_WIDTH = 120
MOST_LINES = 12


def print_summary(result: Result, written: Sequence[Path]) -> None:
    """Prints the verdict, the key results, what needs attention and the files that were written."""
    document = Document(result)
    digest = document.digest(most_gates=MOST_LINES, most_models=MOST_LINES)
    page, say = digest.overview, document.say
    console = Console(highlight=False, width=None if sys.stdout.isatty() else PIPE_WIDTH)

    def line(*parts: Text) -> None:
        console.print(Text.assemble(*parts), soft_wrap=True)

    line(_text(document.title, "bold"))
    line(_text(" · ".join(page.facts), "dim"))
    line()
    line(_text(page.verdict.marked, f"bold {STATUS_HUES.get(page.verdict.status, '')}"))
    line(_text(page.verdict.detail))
    for heading, sentence in page.in_short if result.monitor else page.beyond_the_table:
        line(_text(say("common.labelled", label=heading, text=sentence)))
    for table, with_head in ((page.results, True), (page.gates, False)):
        if table:
            line()
            if table.scope:
                line(_text(f"{say('gates.title')} · {table.scope}", "dim"))
            for row in console.render_lines(_grid(table, with_head=with_head), pad=False):
                text = Text.assemble(*((part.text, part.style or "") for part in row))
                text.rstrip()
                line(text)
            for note in filter(None, table.notes):
                line(_text(note, "dim"))
    further = digest.further_alerts
    if further or digest.findings:
        line()
    alert, answered = (Cell(say(f"common.status.{s}"), status=s) for s in ("alert", "acknowledged"))
    for sentence in further[:MOST_LINES]:
        line(_cell(alert), _text(f" {sentence}"))
    for card in digest.findings:
        more = say("checklist.more", count=len(card.evidence) - 1) if card.evidence[1:] else None
        evidence = _text(f"  {say.joined(card.evidence[0], more)}")
        status = answered if card.acknowledged else card.status
        line(_cell(status), _text(f" {card.code}", "bold"), evidence)
    if written:
        line()
    # The figures are many, so their folder stands for them.
    for path in dict.fromkeys(each.parent if is_figure(each) else each for each in written):
        line(_text(say("summary.wrote", path=str(path))))


def _text(text: str, style: str = "") -> Text:
    # A console that lacks a character should lose that character, not the run.
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return Text(shortened(text, 4096).encode(encoding, "replace").decode(encoding), style.strip())


def _cell(cell: Cell, *, with_detail: bool = False) -> Text:
    text = _text(cell.marked, STATUS_HUES.get(cell.status or "", ""))
    detail = "; ".join(filter(None, (cell.sub, cell.aside))) if with_detail else ""
    return Text.assemble(text, _text(f" ({detail})", "dim")) if detail else text


def _grid(table: Table, *, with_head: bool) -> Grid:
    kept = table.text_columns
    grid = Grid(box=None, pad_edge=False, show_header=with_head, header_style="dim")
    for index in kept:
        column = table.columns[index]
        justify = "right" if column.numeric else "left"
        grid.add_column(_text(column.text), justify=justify, overflow="fold")  # type: ignore[arg-type]
    for row in table.rows:
        grid.add_row(*(_cell(row[index], with_detail=index > 0) for index in kept))
    return grid
