"""What a monitoring folder's index remembers from run to run. It is kept inside index.html."""

from datetime import date
from typing import Literal

from reportgen.config.monitor import AlertKind
from reportgen.config.schema import Language
from reportgen.core.estimate import Frozen
from reportgen.result.judgement import Verdict


class PeriodLine(Frozen):
    """One period's counts and alerts, as one run found them."""

    rows: int
    labelled: int
    alerts: list[AlertKind]  # its own, each by its kind
    incidents: list[str] = []  # those open in it, each by the period that opened it
    in_reference: bool = False
    provisional: bool = False


class LatestRun(Frozen):
    """The run that reported on the newest period, with the status that its first page shows."""

    title: str
    language: Language
    period: str
    start: date
    end: date
    as_of: date
    verdict: Verdict
    status: str
    headline: str
    detail: str


class Ledger(Frozen):
    format: Literal[1] = 1
    latest: LatestRun
    periods: dict[str, PeriodLine]  # as last seen
    reported: dict[str, PeriodLine]  # as each archived report saw its own period

    def followed_by(self, later: "Ledger") -> "Ledger":
        """Merges in a later run's ledger. Its periods win, but a backfill leaves `latest` alone."""
        is_backfill = later.latest.end < self.latest.end
        return Ledger(
            latest=self.latest if is_backfill else later.latest,
            periods=self.periods | later.periods,
            reported=self.reported | later.reported,
        )
