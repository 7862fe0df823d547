"""A short plain text for a chat or a mail: the verdict, the alerts and their cause."""

import re
from dataclasses import dataclass

from reportgen.config.schema import Config
from reportgen.document.document import Document
from reportgen.document.locale import Locale, shortened
from reportgen.result.report import Result
from reportgen.secrets import redacted
from reportgen.writers.formats.md import WORD_JOINER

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
