"""Delivery through Apprise, with no URL in any message or log."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from reportgen.config.job import Job
from reportgen.errors import InputError
from reportgen.extras import require_extra
from reportgen.secrets import expand_token_url, redacted_cause, shown_token_url
from reportgen.writers.notification import Notification

if TYPE_CHECKING:
    import apprise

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
