"""Tells the services in `monitor.notify` of a failure and of its end, and records what was told."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

from reportgen.app.assemble import today_in
from reportgen.app.delivery import Notification, Service, service_of
from reportgen.config.job import Job, templates_of
from reportgen.config.schema import Config
from reportgen.core.errors import InputError, ReportgenError
from reportgen.core.secrets import redacted_cause
from reportgen.document.document import Document
from reportgen.document.locale import Locale, shortened
from reportgen.document.monitor.message import message_lines
from reportgen.monitoring import periods
from reportgen.monitoring.history.agreement import why_not_owner
from reportgen.monitoring.history.records import UNNAMED, History, KeptMessage, Outbox, RunOutcome
from reportgen.monitoring.history.store import locked_history
from reportgen.monitoring.incidents import with_told
from reportgen.monitoring.run import monitor_settings
from reportgen.result.monitoring import NEED_LABELS
from reportgen.result.report import Result
from reportgen.writers.formats import render
from reportgen.writers.formats.md import WORD_JOINER

# A short plain text for a chat or a mail. It holds no cell of the data.

LONGEST_LINE = 1500


def inert(text: str) -> str:
    """Text in which no chat service finds a mention, a tag or a link."""
    # Slack, Teams and Feishu mention by tags. What is left of "<" is that of "p < 0.01".
    text = re.sub(r"<(?! ?\d)", "\N{SINGLE LEFT-POINTING ANGLE QUOTATION MARK}", text)
    return re.sub(r"@|&(?=[\w#])|:(?=//)|www(?=\.)|\](?=\()", rf"\g<0>{WORD_JOINER}", text)


def about_result(result: Result) -> Notification:
    """The notification for a monitoring run that failed, or that passed after a failure."""
    assert result.monitor and result.config.monitor
    name = result.config.monitor.name or Document(result).title
    say, is_good = Locale(result.config.language), result.verdict != "fail"
    key = "notify.recovered" if is_good else "notify.fails"
    title = say(key, name=name, period=result.monitor.current)
    return _notification(title, message_lines(result), is_good=is_good)


def about_error(config: Config, period: str, error: BaseException) -> Notification:
    """The notification for a run that an error stopped. An error's text may quote the data."""
    assert config.monitor
    say, name = Locale(config.language), config.monitor.name or config.title
    if isinstance(error, ReportgenError):
        kind = say(
            "notify.input_error" if isinstance(error, InputError) else "notify.machine_error"
        )
    else:
        kind = say("notify.crash", kind=type(error).__name__)
    title = say("notify.broken", name=name or ", ".join(config.models), period=period)
    return _notification(title, [say("notify.no_report"), kind], is_good=False)


def _notification(title: str, lines: list[str], *, is_good: bool) -> Notification:
    body = "\n".join(shortened(line, LONGEST_LINE) for line in lines if line)
    return Notification(inert(shortened(title, 200)), inert(body), is_good)


# When to tell: at each run that fails or cannot finish, and at the first sound one after.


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
                self._settle(error)
            raise

    def tell(self, result: Result, pdf: Path | None = None) -> None:
        """Call it once the result has reached the user: its alerts then count as told.

        The services get what was kept for them, and word of a failure or of the first success
        after one. `pdf` is the report to attach. Without it, one is rendered if a service takes it.
        """
        self._settle(result, pdf)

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

    def _settle(self, ending: Result | BaseException, pdf: Path | None = None) -> None:
        """Sends first and records afterwards, so a run that is killed between them sends twice."""
        is_sent = False
        try:
            with locked_history(self.job) as locked:
                if not self._owns(locked.history):  # which is why the run was refused
                    self._after_sending(History(), ending, pdf)
                    return
                history, is_sent = self._after_sending(locked.history, ending, pdf), True
                if isinstance(ending, Result) and ending.monitor:
                    history = with_told(history, ending.monitor)
                locked.write(history)
        except ReportgenError as error:
            if not is_sent:
                self._after_sending(History(), ending, pdf)
            if isinstance(ending, Result):  # else the history may be the very thing that failed
                self.problems.append(f"The history does not record what this run told. {error}")

    def _owns(self, history: History) -> bool:
        monitor, owner = monitor_settings(self.job), history.owner
        if owner and owner.name != (monitor.name or UNNAMED):
            return False
        return why_not_owner(self.job, monitor, owner) is None

    def _after_sending(
        self, history: History, ending: Result | BaseException, pdf: Path | None
    ) -> History:
        """Sends what is due. Gives the history with this run's outcome, and what was not taken."""
        if not self._services:
            return history
        is_failing = not isinstance(ending, Result) or ending.verdict == "fail"
        notification = content = None
        if not isinstance(ending, Result):
            period = periods.name_of(self._period, monitor_settings(self.job).every)
            notification = about_error(self.job.config, period, ending)
        elif is_failing or self._was_failing(history, ending):
            notification, content = about_result(ending), self._attachment(ending, pdf)

        # Word of a recovery is no longer true once another run has failed.
        kept = history.outbox.messages if history.outbox else []
        waiting = self._deliver(
            [each for each in kept if not (each.is_good and is_failing)], notification, content
        )
        history = replace(history, outbox=Outbox(messages=waiting))
        if history.outcome is None or history.outcome.period <= self._period:  # no backfill
            return replace(history, outcome=RunOutcome(period=self._period, is_failing=is_failing))
        return history

    def _was_failing(self, history: History, result: Result) -> bool:
        if monitor_settings(self.job).history:
            last = history.outcome
            return last is not None and last.is_failing and last.period <= self._period
        monitor = result.monitor
        assert monitor
        return result.fail_on != "never" and any(
            alert.recovered == (monitor.judged if alert.kind in NEED_LABELS else monitor.current)
            for alert in monitor.alerts
            if alert.recovered and alert.acted_on and not alert.acknowledged
        )

    def _attachment(self, result: Result, pdf: Path | None) -> bytes | None:
        if not any(service.takes_files for service in self._services):
            return None
        try:
            return (
                pdf.read_bytes() if pdf else render(result, ["pdf"], templates_of(self.job))["pdf"]
            )
        except (ReportgenError, OSError) as error:
            self.problems.append(f"The notification has no PDF: {redacted_cause(error)}.")
            return None

    def _deliver(
        self, kept: list[KeptMessage], notification: Notification | None, pdf: bytes | None
    ) -> list[KeptMessage]:
        """Sends the kept messages, oldest first, and then the new one. Gives those still owed."""
        say, services = Locale(self.job.config.language), {s.shown: s for s in self._services}
        is_down: set[str] = set()
        waiting = []

        def is_taken(name: str, message: Notification, file: bytes | None = None) -> bool:
            # A recovery must not overtake the alert that it ends. A new failure is always tried.
            if name in is_down and (message is not notification or message.is_good):
                return False
            service = services[name]
            if failure := service.send(message, file if service.takes_files else None):
                problem = f"The notification to {name} of monitor.notify was not delivered"
                self.problems.append(f"{problem}: {failure.cause}.")
                is_down.update([] if failure.is_refusal else [name])
            return failure is None

        for each in kept:
            late = Notification(
                each.title, f"{say('notify.late', day=each.day)}\n{each.body}", each.is_good
            )
            # If an entry was since rewritten, any of today's may be the one that replaced it.
            owed = each.services if {*each.services} <= services.keys() else services
            if left := [name for name in owed if not is_taken(name, late)]:
                waiting.append(each.model_copy(update={"services": left}))
        if notification and (left := [n for n in services if not is_taken(n, notification, pdf)]):
            day = self.as_of or today_in(monitor_settings(self.job).timezone)
            message = KeptMessage(**vars(notification), day=day, services=left)
            waiting += [] if message in waiting else [message]
        return waiting
