"""What monitoring's indexes say: one model's periods, or many models side by side."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from reportgen.config.monitor import AlertKind
from reportgen.document import numbers
from reportgen.document.blocks import Callout, Cell
from reportgen.document.context import Context
from reportgen.document.locale import Locale
from reportgen.document.monitor.status import status_box
from reportgen.result.ledger import LatestRun, Ledger, PeriodLine
from reportgen.result.report import Result

WORST_FIRST = ("fail", "error", "warning", "info", "pass")


@dataclass(frozen=True)
class IndexedPeriod:
    period: Cell
    rows: str
    labelled: str
    alerts: Cell
    outdated: str  # why its archived report no longer holds, if so


@dataclass(frozen=True)
class IndexedModel:
    folder: str
    run: LatestRun
    status: Cell
    is_behind: bool


def ledger_of(result: Result) -> Ledger:
    """The index's record of the periods and the run in this result, without earlier reports."""
    context, monitor = Context(result), result.monitor
    assert monitor, "only monitoring keeps an archive"
    kinds: dict[str, list[AlertKind]] = {}
    for alert in monitor.alerts:
        kinds.setdefault(alert.period, []).append(alert.kind)
    incidents: dict[str, set[str]] = {}
    for incident in monitor.incidents:
        for at in incident.alerts:
            incidents.setdefault(monitor.alerts[at].period, set()).add(incident.opened)
        for name in monitor.periods:
            if incident.opened <= name and (incident.closed is None or name < incident.closed):
                incidents.setdefault(name, set()).add(incident.opened)
    periods = {
        name: PeriodLine(
            **period.model_dump(include={"rows", "labelled", "in_reference", "provisional"}),
            alerts=sorted(kinds.get(name, [])),
            incidents=sorted(incidents.get(name, ())),
        )
        for name, period in monitor.periods.items()
    }
    box, current = status_box(context, monitor), monitor.periods[monitor.current]
    latest = LatestRun(
        title=context.names.title,
        language=result.config.language,
        period=monitor.current,
        start=current.start,
        end=current.end,
        as_of=monitor.as_of,
        verdict=result.verdict,
        status=box.status,
        headline=box.headline,
        detail=box.detail,
    )
    reported = {monitor.current: periods[monitor.current]}
    return Ledger(latest=latest, periods=periods, reported=reported)


def indexed_periods(ledger: Ledger, archived: Collection[str], say: Locale) -> list[IndexedPeriod]:
    """A line for every period that is known or archived, newest first."""
    lines, nothing = [], say("common.nothing")
    for name in sorted({*ledger.periods, *archived}, reverse=True):
        if (line := ledger.periods.get(name)) is None:
            lines.append(IndexedPeriod(Cell(name), nothing, nothing, Cell(nothing), ""))
            continue
        marks = [mark for mark in ("in_reference", "provisional") if getattr(line, mark)]
        notes = say("common.comma").join(say(f"monitor.periods.{mark}") for mark in marks)
        why = _why_outdated(line, ledger.reported.get(name)) if name in archived else None
        lines.append(
            IndexedPeriod(
                period=Cell(name, aside=notes),
                rows=numbers.amount(line.rows),
                labelled=numbers.amount(line.labelled),
                alerts=_alerts_cell(name, line, say),
                outdated=say(f"monitor.index.outdated.{why}") if why else "",
            )
        )
    return lines


def _alerts_cell(period: str, line: PeriodLine, say: Locale) -> Cell:
    """An incident is marked in the period that opens it, and referred to in the later ones."""
    if not (line.alerts or line.incidents):
        return Cell("0", muted=True)
    comma = say("common.comma")
    kinds = comma.join(say(f"monitor.kinds.{kind}") for kind in dict.fromkeys(line.alerts))
    if not line.incidents:  # a line that an earlier version wrote
        return Cell(str(len(line.alerts)), aside=kinds, status="alert")
    if period in line.incidents:
        return Cell(say("monitor.index.opened"), aside=kinds, status="alert")
    return Cell(say("monitor.index.still_open", since=line.incidents[0]), aside=kinds)


def _why_outdated(now: PeriodLine, then: PeriodLine | None) -> str | None:
    if then is None:  # an earlier version wrote it, and kept no report.json
        return "unknown" if now.alerts else None
    if now.rows != then.rows:
        return "rows"
    if now.labelled != then.labelled:
        return "labels"
    return "alerts" if now.alerts != then.alerts else None


def indexed_models(runs: Mapping[str, LatestRun]) -> list[IndexedModel]:
    """A line for each folder, worst first. A model that is behind the others never looks well."""
    newest = max(run.as_of for run in runs.values())
    lines = []
    for folder, run in runs.items():
        days = (run.end - run.start).days + 1
        is_behind = (newest - run.end).days > (31 if days > 7 else days)  # another has ended
        look = "warning" if is_behind and run.status in ("pass", "info") else run.status
        lines.append(IndexedModel(folder, run, Cell(run.headline, status=look), is_behind))
    return sorted(
        lines, key=lambda line: (WORST_FIRST.index(line.status.status or ""), line.folder)
    )


def models_box(lines: Collection[IndexedModel], say: Locale) -> Callout:
    """The box above the index of models: how many fail, or else how many have warnings."""
    failed = sum(line.run.verdict == "fail" for line in lines)
    unsettled = sum(line.status.status in ("warning", "error") for line in lines)
    look, count = ("fail", failed) if failed else ("warning" if unsettled else "pass", unsettled)
    headline = say(f"monitor.models.{look}", count=count, total=len(lines))
    return Callout(look, headline, say("monitor.models.order"))
