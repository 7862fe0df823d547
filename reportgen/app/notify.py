"""Tells the services in `monitor.notify` of a failure, and of its end."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.app.assemble import today_in
from reportgen.config.job import Job, templates_of
from reportgen.config.schema import Config
from reportgen.core.errors import InputError, ReportgenError, require_extra
from reportgen.core.secrets import expand_token_url, redacted, redacted_cause, shown_token_url
from reportgen.document.document import Document
from reportgen.document.locale import Locale, shortened
from reportgen.monitoring import periods
from reportgen.monitoring.history.records import History, RunOutcome
from reportgen.monitoring.history.store import LockedHistory, locked_history
from reportgen.monitoring.run import monitor_settings
from reportgen.result.report import Result
from reportgen.writers.formats import render
from reportgen.writers.formats.md import WORD_JOINER

if TYPE_CHECKING:
    import apprise


# A short plain text for a chat or a mail: the verdict, the alerts and their cause.

MOST_LINES = 10
LONGEST_LINE = 1500


@dataclass(frozen=True)
class Notification:
    title: str
    body: str


def inert(text: str) -> str:
    """Text in which no chat service finds a mention, a tag or a link."""
    # Slack, Teams and Feishu mention by tags. What is left of "<" is that of "p < 0.01".
    text = re.sub(r"<(?! ?\d)", "\N{SINGLE LEFT-POINTING ANGLE QUOTATION MARK}", text)
    return re.sub(r"@|&(?=[\w#])|:(?=//)|www(?=\.)|\](?=\()", rf"\g<0>{WORD_JOINER}", text)


def about_result(result: Result) -> Notification:
    """The notification for a monitoring run that failed, or that passed after a failure."""
    assert result.monitor and result.config.monitor
    document = Document(result)
    digest, say = document.digest(most_gates=MOST_LINES, most_models=MOST_LINES), document.say
    page, further = digest.overview, digest.further_alerts
    lines = [page.verdict.marked, page.verdict.detail]
    lines += [say("common.labelled", label=heading, text=text) for heading, text in page.in_short]
    lines += further[:MOST_LINES]
    if further[MOST_LINES:]:
        lines.append(say("monitor.status.more", count=len(further) - MOST_LINES))
    key = "notify.fails" if result.verdict == "fail" else "notify.recovered"
    name = result.config.monitor.name or document.title
    return _notification(say(key, name=name, period=result.monitor.current), lines)


def about_error(config: Config, period: str, message: str) -> Notification:
    """The notification for a monitoring run that an error stopped."""
    assert config.monitor
    say = Locale(config.language)
    name = config.monitor.name or config.title or ", ".join(config.models)
    lines = [say("notify.no_report"), *redacted(message).splitlines()[:MOST_LINES]]
    return _notification(say("notify.broken", name=name, period=period), lines)


def _notification(title: str, lines: list[str]) -> Notification:
    body = "\n".join(shortened(line, LONGEST_LINE) for line in lines if line)
    return Notification(inert(shortened(title, 200)), inert(body))


# Delivery through Apprise, with no URL in any message or log.

KEY = ("monitor", "notify")


@dataclass(frozen=True)
class Service:
    shown: str
    client: "apprise.Apprise"

    @property
    def takes_files(self) -> bool:
        return any(each.attachment_support for each in self.client)

    def send(self, notification: Notification, pdf: bytes | None, *, is_good: bool) -> str | None:
        """Sends the notification. Returns None if it was delivered, or else the reason."""
        import apprise
        from apprise.attachment.memory import AttachMemory

        file = AttachMemory(pdf, "report.pdf") if pdf else None  # type: ignore[no-untyped-call]
        with _unlogged():
            delivery = self.client.notify(
                notification.body,
                notification.title,
                apprise.NotifyType.SUCCESS if is_good else apprise.NotifyType.FAILURE,
                body_format=apprise.NotifyFormat.TEXT,
                attach=file,
                interpret_escapes=False,
            )
        with delivery:
            said = [entry.message for entry in delivery.logs()]
            return None if delivery else redacted_cause(said[-1] if said else "no reason was given")


def service_of(job: Job, number: int, setting: str) -> Service:
    """The service of one entry of `monitor.notify`. Nothing is sent yet."""
    require_extra("notify", "monitor.notify")
    import apprise

    try:
        url = expand_token_url(setting)
    except InputError as error:
        raise job.refusal(KEY, str(error)) from None
    client, shown = apprise.Apprise(), f"entry {number} ({shown_token_url(setting)})"
    with _unlogged():
        is_valid = client.add(url)
    if not is_valid:
        problem = f"{shown} is not an Apprise URL, such as slack://…, mailtos://… or jsons://host."
        raise job.refusal(KEY, problem)
    return Service(shown, client)


@contextmanager
def _unlogged() -> Iterator[None]:
    """Keeps Apprise's log, which holds parts of its URLs, from a host program's handlers."""
    logger = logging.getLogger("apprise")
    propagated, logger.propagate = logger.propagate, False
    try:
        yield
    finally:
        logger.propagate = propagated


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
