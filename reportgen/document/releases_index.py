"""What the index of a folder of releases says: a table and a trend for each question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from reportgen.core.estimate import Estimate
from reportgen.document.blocks import Cell, Figure
from reportgen.document.chart import (
    BLUE,
    GREY,
    RED,
    TREND,
    Axis,
    Chart,
    Line,
    Pen,
    span_of,
    whiskers,
)
from reportgen.document.context import Context
from reportgen.document.exhibits import dash_cell, estimate_cell, panels
from reportgen.document.locale import Locale, shortened
from reportgen.evaluation.previous import definition_of, other_question
from reportgen.result.report import Result
from reportgen.sources.paths import natural_order
from reportgen.sources.spelling import class_key

MOST_METRICS = 4
MOST_TICKS = 10


@dataclass(frozen=True)
class IndexedRelease:
    name: str  # its folder or file
    title: str
    model: str
    date: str
    ticket: str
    verdict: Cell
    values: list[Cell]


@dataclass(frozen=True)
class ReleaseSeries:
    """The reviews that ask one question, oldest first."""

    heading: str
    metrics: list[str]
    releases: list[IndexedRelease]
    notes: list[str]
    trend: Figure | None


def release_series(reviews: Mapping[str, Result], say: Locale) -> list[ReleaseSeries]:
    """A series for each question, since no trend runs across two."""
    groups: list[dict[str, Result]] = []
    for name in sorted(reviews, key=lambda n: (reviews[n].provenance.created, natural_order(n))):
        alike = (g for g in groups if _ask_the_same(next(iter(g.values())), reviews[name]))
        if group := next(alike, None):
            group[name] = reviews[name]
        else:
            groups.append({name: reviews[name]})
    return [_series(group, say, number) for number, group in enumerate(groups, 1)]


def _ask_the_same(first: Result, second: Result) -> bool:
    """Whether two reports answer the same question, and so belong in one series.

    Nobody has said that they belong together, so a class such as 1 needs the same column too.
    """
    columns = {(each.config.labels.column or "").casefold() for each in (first, second)}
    is_flag = class_key(first.data.positive_label or "") in ("0", "1")
    return not (other_question(first, second) or (is_flag and len(columns) > 1))


def _series(reviews: Mapping[str, Result], say: Locale, number: int) -> ReleaseSeries:
    *_, last = reviews.values()
    config = last.config.model_copy(update={"language": say.language})
    newest = Context(last.model_copy(update={"config": config}))
    # Cost is a total, so it grows with the test set.
    metrics = [metric for metric in newest.summary.headline if metric != "cost"][:MOST_METRICS]
    values = {m: [_comparable(each, m, last) for each in reviews.values()] for m in metrics}
    releases = [
        IndexedRelease(
            name=name,
            title=shortened(result.config.title or name),
            model=shortened(result.conclusions.focus or ""),
            date=f"{result.provenance.created:%Y-%m-%d}",
            ticket=shortened(result.config.document.ticket or say("common.nothing"), 40),
            verdict=_verdict(result, say),
            values=[
                estimate_cell(newest, m, own[at]) if own[at] else dash_cell(newest)
                for m, own in values.items()
            ],
        )
        for at, (name, result) in enumerate(reviews.items())
    ]
    failed = [each.verdict == "fail" for each in reviews.values()]
    charts = {
        newest.names.metric(metric): _trend(own, failed, say) for metric, own in values.items()
    }
    notes = [say("previous.index.note")]
    if any(None in own for own in values.values()):
        notes.append(say("previous.index.redefined"))
    label, words = newest.data.positive_label, ("previous.index.trend", "previous.index.caption")
    column = config.labels.column
    return ReleaseSeries(
        heading=say("previous.index.of_class", label=f"{column} = {label}" if column else label)
        if label
        else say("previous.index.of_classes", classes=newest.data.classes),
        metrics=list(charts),
        releases=releases,
        notes=notes,
        trend=panels(f"trend-{number}", charts, *map(say, words)) if failed[1:] else None,
    )


def _comparable(result: Result, metric: str, newest: Result) -> Estimate | None:
    """The value of the model of page 1, if it means what the newest release's does."""
    own = result.config.metrics.get(metric)
    is_unrecorded = own is not None and own.kind == "function" and result is not newest
    is_alike = definition_of(metric, result.config) == definition_of(metric, newest.config)
    if is_unrecorded or not is_alike:
        return None
    return result.models[result.conclusions.focus or ""].leading.get(metric)


def _verdict(result: Result, say: Locale) -> Cell:
    loosened = (
        say("previous.index.loosened") if result.previous and result.previous.loosened else ""
    )
    if result.verdict == "none":
        return Cell(say("previous.index.no_verdict"), loosened, muted=True)
    return Cell(say(f"common.status.{result.verdict}"), loosened, status=result.verdict)


def _trend(values: Sequence[Estimate | None], failed: Sequence[bool], say: Locale) -> Chart:
    points = [each or Estimate(value=None) for each in values]
    x, y = [at + 1.0 for at in range(len(points))], [point.value for point in points]
    lows, highs = [point.low for point in points], [point.high for point in points]
    lines = [whiskers(x, lows, highs, GREY), Line(x, y, Pen(BLUE, marker="dot", width=1.1))]
    if any(failed):
        crossed = [
            value if has_failed else None for value, has_failed in zip(y, failed, strict=True)
        ]
        lines.append(Line(x, crossed, Pen(RED, "none", "cross"), say("common.status.fail")))
    low, high = span_of([*y, *lows, *highs])
    room, ticks = (high - low) * 0.08, x[:: -(-len(x) // MOST_TICKS)]
    across = Axis(say("previous.index.release"), 0.5, len(x) + 0.5, ticks=ticks)
    return Chart(across, Axis("", low - room, high + room), lines, size=TREND)
