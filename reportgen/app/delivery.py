"""Delivery through Apprise, with no URL in any message or log."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from http import HTTPStatus
from typing import TYPE_CHECKING, Any

from reportgen.config.job import Job
from reportgen.core.errors import InputError, require_extra
from reportgen.core.secrets import expand_token_url, redacted_cause, shown_token_url

if TYPE_CHECKING:
    import apprise
    import requests

KEY = ("monitor", "notify")
ATTEMPTS = 4  # while the service answers 429
USUAL_WAIT, LONGEST_WAIT = 5, 120  # seconds; asked for a longer one, the message is kept
WECOM_BYTES = 2048


@dataclass(frozen=True)
class Notification:
    title: str
    body: str
    is_good: bool


@dataclass(frozen=True)
class Undelivered:
    cause: str
    is_refusal: bool  # the service is up, and may take another message


@dataclass(frozen=True)
class Service:
    shown: str
    client: "apprise.Apprise"

    @property
    def takes_files(self) -> bool:
        return any(each.attachment_support for each in self.client)

    def send(self, notification: Notification, pdf: bytes | None) -> Undelivered | None:
        """Sends the notification, and waits out a rate limit. None if it was delivered."""
        for attempts_left in reversed(range(ATTEMPTS)):
            with _replies() as replies:
                cause = self._attempt(notification, pdf)
            if cause is None:
                refusals = filter(None, map(_refusal_in, replies))
                return next((Undelivered(each, is_refusal=True) for each in refusals), None)
            status = replies[-1].status_code if replies else HTTPStatus.SERVICE_UNAVAILABLE
            is_limited = status == HTTPStatus.TOO_MANY_REQUESTS
            if not (is_limited and attempts_left) or (wait := _wait(replies[-1])) > LONGEST_WAIT:
                break
            time.sleep(wait)
        assert cause is not None
        return Undelivered(cause, status < HTTPStatus.INTERNAL_SERVER_ERROR and not is_limited)

    def _attempt(self, notification: Notification, pdf: bytes | None) -> str | None:
        """Why Apprise holds the delivery to have failed, if it does."""
        import apprise
        from apprise.attachment.memory import AttachMemory

        file = AttachMemory(pdf, "report.pdf") if pdf else None  # type: ignore[no-untyped-call]
        with _unlogged():
            delivery = self.client.notify(
                self._fitting_body(notification),
                notification.title,
                apprise.NotifyType.SUCCESS if notification.is_good else apprise.NotifyType.FAILURE,
                body_format=apprise.NotifyFormat.TEXT,
                attach=file,
                interpret_escapes=False,
            )
        with delivery:
            said = [entry.message for entry in delivery.logs()]
            return None if delivery else redacted_cause(said[-1] if said else "no reason was given")

    def _fitting_body(self, notification: Notification) -> str:
        """WeCom limits a text, title and all, in bytes, where Apprise counts characters."""
        room = WECOM_BYTES - len(f"{notification.title}\r\n…".encode())
        body = notification.body.encode()
        if len(body) > room and any(each.secure_protocol == "wecombot" for each in self.client):
            return body[:room].decode(errors="ignore") + "…"
        return notification.body


def _refusal_in(reply: "requests.Response") -> str | None:
    """DingTalk and WeCom refuse a message with HTTP 200 and an `errcode`, which Apprise ignores."""
    try:
        content = reply.json()
    except ValueError:
        return None
    if not isinstance(content, dict) or content.get("errcode") in (None, 0, "0"):
        return None
    return redacted_cause(f"refused with errcode {content['errcode']}, {content.get('errmsg')}")


def _wait(reply: "requests.Response") -> float:
    """The seconds that Retry-After asks for, as a number or as a date."""
    from urllib3.exceptions import InvalidHeader
    from urllib3.util import Retry

    try:
        return Retry().parse_retry_after(reply.headers.get("Retry-After", ""))
    except InvalidHeader:
        return USUAL_WAIT


_REPLIES: ContextVar["list[requests.Response]"] = ContextVar("replies")
_ONE_AT_A_TIME = threading.Lock()


@contextmanager
def _replies() -> Iterator["list[requests.Response]"]:
    """Collects the HTTP replies to this thread's notification, which Apprise does not give out."""
    import requests

    with _ONE_AT_A_TIME:
        send = requests.Session.send

        def noting(session: requests.Session, request: Any, **options: Any) -> requests.Response:
            reply = send(session, request, **options)
            _REPLIES.get([]).append(reply)  # Apprise's workers inherit the context
            return reply

        token = _REPLIES.set([])
        requests.Session.send = noting  # type: ignore[method-assign, assignment]
        try:
            yield _REPLIES.get()
        finally:
            requests.Session.send = send  # type: ignore[method-assign]
            _REPLIES.reset(token)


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
