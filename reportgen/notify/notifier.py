"""When to tell: at each run that fails or cannot finish, and at the first sound one after."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

from reportgen.clock import today_in
from reportgen.config.assets import templates_of
from reportgen.config.job import Job
from reportgen.errors import InputError, ReportgenError
from reportgen.monitoring import periods
from reportgen.monitoring.history import LockedHistory, locked_history
from reportgen.monitoring.history_records import History, RunOutcome
from reportgen.monitoring.run import monitor_settings
from reportgen.notify.services import Service, service_of
from reportgen.result.report import Result
from reportgen.secrets import redacted_cause
from reportgen.writers.formats import render
from reportgen.writers.notification import Notification, about_error, about_result


@dataclass
class Notifier:
    """Sends one run's notifications. A failure to send is added to `problems`, never raised."""

    job: Job
    as_of: date | None
    problems: list[str] = field(default_factory=list)
    _services: list[Service] = field(default_factory=list)

    @contextmanager
    def telling_of_errors(self) -> Iterator[None]:
        """Wraps a run: checks the URLs first, and sends word of any error before it is raised."""
        try:
            self._find_services()
            yield
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # a panic in Polars is no Exception
            if self._services:
                self._tell_of_error(error)
            raise

    def tell(self, result: Result, pdf: Path | None = None) -> None:
        """Notifies the services if the result is a failure, or the first success after one.

        `pdf` is the report to attach. Without it, one is rendered for the services that take files.
        """
        if not self._services:
            return
        is_failing = result.verdict == "fail"
        if is_failing:
            self._send_result(result, pdf)
        try:
            with locked_history(self.job) as locked:
                if not is_failing and self._was_failing(locked.history, result):
                    # Until everyone has been told, the next run tries again.
                    is_failing = not self._send_result(result, pdf)
                self._record(locked, is_failing=is_failing)
        except ReportgenError as error:
            self.problems.append(f"A recovery may go unannounced. {error}")

    def _find_services(self) -> None:
        refusals = []
        for number, setting in enumerate(monitor_settings(self.job).notify, 1):
            try:
                self._services.append(service_of(self.job, number, setting))
            except InputError as refusal:  # the other services are told of it
                refusals.append(refusal)
        if refusals:
            raise refusals[0]

    @property
    def _period(self) -> date:
        """The first day of the last period that ended before `as_of`, capped at today.

        Without the cap, a mistyped date would make every later run a backfill.
        """
        monitor = monitor_settings(self.job)
        today = today_in(monitor.timezone)
        return periods.last_ended(min(self.as_of or today, today), monitor.every)

    def _was_failing(self, history: History, result: Result) -> bool:
        if monitor_settings(self.job).history:
            last = history.outcome
            return last is not None and last.is_failing and last.period <= self._period
        assert result.monitor
        previous = list(result.monitor.periods)[-2:-1]
        return result.fail_on != "never" and any(
            alert.period in previous and alert.acted_on and not alert.acknowledged
            for alert in result.monitor.alerts
        )

    def _record(self, locked: LockedHistory, *, is_failing: bool) -> None:
        last = locked.history.outcome
        if last is None or last.period <= self._period:  # no backfill
            outcome = RunOutcome(period=self._period, is_failing=is_failing)
            locked.write(replace(locked.history, outcome=outcome))

    def _tell_of_error(self, error: BaseException) -> None:
        is_ours = isinstance(error, ReportgenError)
        message = str(error) if is_ours else f"{type(error).__name__}. See the run's own output."
        period = periods.name_of(self._period, monitor_settings(self.job).every)
        self._send(about_error(self.job.config, period, message), None, is_good=False)
        # The history may be the very thing that failed, which the run's error then says.
        with suppress(ReportgenError), locked_history(self.job) as locked:
            self._record(locked, is_failing=True)

    def _send_result(self, result: Result, pdf: Path | None) -> bool:
        content = None
        if any(service.takes_files for service in self._services):
            try:
                content = pdf.read_bytes() if pdf else self._rendered(result)
            except (ReportgenError, OSError) as error:
                self.problems.append(f"The notification has no PDF: {redacted_cause(error)}.")
        return self._send(about_result(result), content, is_good=result.verdict != "fail")

    def _rendered(self, result: Result) -> bytes:
        return render(result, ["pdf"], templates_of(self.job))["pdf"]

    def _send(self, notification: Notification, pdf: bytes | None, *, is_good: bool) -> bool:
        """Sends to every service, and returns whether all took it."""
        undelivered = [
            f"The notification to {service.shown} of monitor.notify was not delivered: {cause}."
            for service in self._services
            for file in [pdf if service.takes_files else None]
            if (cause := service.send(notification, file, is_good=is_good))
        ]
        self.problems += undelivered
        return not undelivered
