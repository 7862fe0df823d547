"""The terms that page 1 uses, each with a line in the appendix that it leads to."""

from reportgen.document.blocks import Cell, Link, Table, linked, text_column
from reportgen.document.context import Context
from reportgen.metrics.registry import AVERAGES, split_name


def to_term(text: str, term: str) -> Link:
    return linked(text, f"term-{term}")


def with_average_explained(context: Context, metric: str) -> str:
    """The metric's name. That of an average leads to what the average is."""
    name, average = context.names.metric(metric), split_name(metric)[1]
    return to_term(name, average) if average else name


def terms_table(context: Context) -> Table | None:
    say, result = context.say, context.result
    shown = result.summary.headline if result.summary else []
    averages = {split_name(name)[1] for name in (*shown, *(gate.metric for gate in result.gates))}
    is_used = {
        "gate": bool(result.gates),
        "interval": context.format.has_intervals,
        "baseline": context.lineup.several and (not result.monitor or bool(result.gates)),
        "no_skill": not (context.lineup.several or result.monitor),
        "reference": bool(result.monitor),
        "psi": bool(result.monitor),
    }
    lines = {
        term: (say(f"terms.{term}.name"), say(f"terms.{term}.means", level=context.format.level))
        for term, used in is_used.items()
        if used
    }
    lines |= {
        each: (say(f"common.average.{each}").capitalize(), say(f"common.average_means.{each}"))
        for each in AVERAGES
        if each in averages
    }
    rows = [[Cell(name, id=f"term-{term}"), Cell(means)] for term, (name, means) in lines.items()]
    columns = [text_column(say("terms.term"), 16), text_column(say("terms.meaning"))]
    return Table(columns, rows, say("terms.title"), id="appendix-terms") if rows else None
