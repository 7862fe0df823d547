"""Notifications, sent to small receivers on 127.0.0.1. Chat services' texts are only built."""

import base64
import email
import email.policy
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from socketserver import StreamRequestHandler, TCPServer
from unittest.mock import Mock

import polars as pl
import pytest

import reportgen
from reportgen.app import delivery, notify, pipeline
from reportgen.app.notify import inert
from tests.helpers import cli, contents
from tests.monitoring.helpers import (
    CONFIG,
    WITH_HISTORY,
    arguments,
    monday,
    monitor,
    name,
    save,
    saved_report,
    week,
    weeks,
)

pytestmark = pytest.mark.servers
TOKEN = "made-up-token-5521"
PINGS = '<!channel> <@U123> @here <at>all</at> <at user_id="all"></at> &lt;at&gt; [a](b)'


class Webhook(BaseHTTPRequestHandler):
    def do_POST(self):
        content = self.rfile.read(int(self.headers["Content-Length"]))
        if self.server.limits:
            self.send_response(429)
            self.send_header("Retry-After", self.server.limits.pop())
            self.end_headers()
            return
        if self.server.status == 200:
            self.server.received.append(json.loads(content))
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(self.server.reply)

    def log_message(self, *_):
        pass


class Mailbox(StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                content = b"".join(iter(self.rfile.readline, b".\r\n"))
                mail = email.message_from_bytes(content, policy=email.policy.default)
                self.server.received.append(mail)
            self.wfile.write(b"250 ok\r\n")


@contextmanager
def serving(kind, handler):
    with kind(("127.0.0.1", 0), handler) as server:
        server.received, server.status, server.port = [], 200, server.server_address[1]
        server.limits, server.reply = [], b""
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def hook(tmp_path, monkeypatch):
    """The log has five sound weeks, a bad one, and two sound ones."""
    (tmp_path / "m.yaml").write_text(CONFIG.replace("4}", '4, notify: ["${HOOK}"]}'))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(notify, "render", lambda *_: {"pdf": b"%PDF, which is slow to make"})
    save([*weeks(5), week(5, noise=3), *weeks(6, 8)])
    with serving(HTTPServer, Webhook) as server:
        monkeypatch.setenv("HOOK", f"json://127.0.0.1:{server.port}/{TOKEN}")
        yield server


def titles(hook):
    return [each["title"].partition(":")[0] for each in hook.received]


@pytest.mark.parametrize("settings", [(), (WITH_HISTORY,)])
def test_a_failure_is_told_and_then_the_recovery_once(hook, settings):
    for after in (5, 6, 7, 8):
        monitor(after, *settings)
    assert titles(hook) == [f"Needs action in {name(5)}", f"Recovered in {name(6)}"]
    assert [each["type"] for each in hook.received] == ["failure", "success"]
    assert "AUC" in hook.received[0]["message"]


def test_a_backfill_is_no_recovery_and_a_rerun_tells_of_none_again(hook):
    for after in (6, 5, 7, 7):
        monitor(after, WITH_HISTORY)
    assert titles(hook) == [f"Needs action in {name(5)}", f"Recovered in {name(6)}"]


def test_a_run_that_cannot_finish_is_told_and_so_is_its_repair(hook):
    assert cli(*arguments(5, WITH_HISTORY, "labels.file=gone.csv")).exit_code == 2
    monitor(5, WITH_HISTORY)
    assert titles(hook) == [f"Could not finish for {name(4)}", f"Recovered in {name(4)}"]
    assert "exit status 2" in hook.received[0]["message"]


def test_a_crash_is_told_without_its_text(hook, monkeypatch):
    monkeypatch.setattr(pipeline, "publish", lambda *_, **__: {}["a private value"])
    assert cli(*arguments(5)).exit_code == 3
    assert "KeyError" in hook.received[0]["message"]
    assert "private" not in str(hook.received)


def test_a_failed_delivery_keeps_the_report_is_said_and_is_tried_again(hook, caplog):
    hook.status = 500
    for after, status in ((6, 1), (7, 3)):
        done = cli(*arguments(after, WITH_HISTORY))
        assert (done.exit_code, saved_report()["monitor"]["current"]) == (status, name(after - 1))
        assert re.search(r"\$\{HOOK\}.* was not delivered.*500", done.stderr)
        assert TOKEN not in done.output + caplog.text
    hook.status = 200
    monitor(8, WITH_HISTORY)
    assert titles(hook) == [f"Needs action in {name(5)}", f"Recovered in {name(6)}"]
    assert f"from the run of {monday(6)}" in hook.received[0]["message"]
    monitor(8, WITH_HISTORY)
    assert len(hook.received) == 2


def test_python_tells_too_and_warns_of_a_failed_delivery(hook):
    reportgen.monitor("m.yaml", monday(6))
    with pytest.raises(reportgen.ReportgenError):
        reportgen.monitor("m.yaml", monday(0))
    assert titles(hook) == [f"Needs action in {name(5)}", "Could not finish for 2026-W01"]
    assert base64.b64decode(hook.received[0]["attachments"][0]["base64"]).startswith(b"%PDF")
    hook.status = 403
    with pytest.warns(RuntimeWarning, match="not delivered"):
        assert reportgen.monitor("m.yaml", monday(6)).to_dict()["verdict"] == "fail"


def test_mail_carries_the_pdf_and_users_text_as_text(hook):
    with serving(TCPServer, Mailbox) as box:
        url = f"mailto://127.0.0.1:{box.port}?from=a@example.com&to=b@example.com"
        settings = f'monitor.notify=["{url}", "${{HOOK}}"]', "language=zh", "title=<b>风控"
        assert cli(*arguments(6, *settings, formats="pdf")).exit_code == 1
    [mail] = box.received
    [file] = mail.iter_attachments()
    assert file.get_content() == Path("out/report.pdf").read_bytes()
    assert mail["Subject"] == hook.received[0]["title"] == f"{name(5)} 需要处理：‹b>风控"


def test_a_typed_url_reaches_no_output_and_verify_sends_nothing(hook, tmp_path):
    typed = f"monitor.notify=json://127.0.0.1:{hook.port}/{TOKEN}"
    done = cli(*arguments(6, typed, WITH_HISTORY, formats="json,html,md"))
    assert (done.exit_code, cli("verify", "out/report.json").exit_code) == (1, 0)
    assert len(hook.received) == 1
    assert TOKEN not in str([done.output, contents(tmp_path), hook.received])


@pytest.mark.parametrize(
    ("entry", "cause", "told"),
    [
        (f"nothing://{TOKEN}", "not an Apprise URL", 1),
        ('"${NOT_SET_HERE}"', "NOT_SET_HERE", 1),
        (f"{{url: {TOKEN}}}", "as text", 0),
    ],
)
def test_a_wrong_entry_is_refused_in_a_healthy_week(hook, caplog, entry, cause, told):
    Path("m.yaml").write_text(Path("m.yaml").read_text().replace('"]', f'", {entry}]'))
    done = cli(*arguments(5))
    assert (done.exit_code, cause in done.stderr, len(hook.received)) == (2, True, told)
    assert TOKEN not in done.stderr + caplog.text + str(hook.received)


def assert_pings_nobody(text):
    assert "channel" in text
    assert not re.search(r"<[!@#/a]|@\w|&lt;at|\]\(", text)


def test_names_ping_nobody(hook):
    Path("m.yaml").write_text(Path("m.yaml").read_text().replace("  m:", f"  '{PINGS}':"))
    monitor(6, f"monitor.name='{PINGS}'", "models.second.score=s")
    assert_pings_nobody(hook.received[0]["title"])
    assert_pings_nobody(hook.received[0]["message"])


@pytest.mark.parametrize(
    "url",
    [
        "slack://T0000/B0000/madeup0000",
        "workflows://127.0.0.1:1/madeup/madeup",
        "dingtalk://madeup0000",
        "feishu://madeup0000",
    ],
)
def test_what_a_chat_service_would_get_pings_nobody(url, monkeypatch):
    import apprise

    service, texts = apprise.Apprise.instantiate(url), []
    # In place of the only method that connects.
    monkeypatch.setattr(service, "send", lambda body, title, **_: not texts.append(title + body))
    assert apprise.Apprise(service).notify(inert(PINGS), inert(PINGS), body_format="text")
    assert_pings_nobody(texts[0].replace("\\", ""))


def test_a_p_value_is_left_readable():
    assert inert("p < 0.001, <0.1%") == "p < 0.001, <0.1%"


def test_an_alert_that_a_skipped_run_missed_is_sent_with_its_incident(hook):
    for after in (5, 7):
        monitor(after, WITH_HISTORY)
    [message] = (each["message"] for each in hook.received)
    assert message.count(f"The incident began in {name(5)}") == 1
    assert re.search(f"• ROC AUC is .* in {name(5)}", message)


def test_only_the_service_that_missed_a_message_gets_it_again(hook):
    with serving(HTTPServer, Webhook) as other:
        both = f'monitor.notify=["${{HOOK}}", "json://127.0.0.1:{other.port}"]'
        other.status = 503
        monitor(6, WITH_HISTORY, both)
        other.status = 200
        monitor(7, WITH_HISTORY, both)
    assert (
        titles(hook) == titles(other) == [f"Needs action in {name(5)}", f"Recovered in {name(6)}"]
    )


@pytest.mark.parametrize(
    ("header", "waits", "delivered"),
    [
        ("7", [7, 7], 1),
        ("Thu, 01 Jan 1970 00:00:00 GMT", [0, 0], 1),
        ("soon", [5, 5], 1),
        ("3600", [], 0),
    ],
)
def test_a_rate_limit_is_waited_out(hook, monkeypatch, header, waits, delivered):
    monkeypatch.setattr(delivery, "time", Mock())
    hook.limits = [header] * 2
    monitor(6)
    assert [call.args[0] for call in delivery.time.sleep.call_args_list] == waits
    assert len(hook.received) == delivered


@pytest.mark.parametrize(
    ("plugin", "url"),
    [
        ("dingtalk.NotifyDingTalk", "dingtalk://madeup0000"),
        ("wecombot.NotifyWeComBot", "wecombot://madeup0000"),
    ],
)
def test_a_refusal_with_status_200_is_a_failed_delivery(hook, monkeypatch, plugin, url):
    import apprise

    apprise.Apprise().add(url)  # loads the plugins
    monkeypatch.setattr(f"apprise.plugins.{plugin}.notify_url", f"http://127.0.0.1:{hook.port}/")
    assert apprise.Apprise.instantiate(url).notify_url.startswith("http://127.0.0.1")
    monkeypatch.setenv("HOOK", url)
    hook.reply = b'{"errcode": 310000, "errmsg": "sign not match"}'
    assert "errcode 310000" in cli(*arguments(6, WITH_HISTORY)).stderr
    hook.reply, hook.received = b'{"errcode": 0, "errmsg": "ok"}', []
    assert cli(*arguments(7, WITH_HISTORY)).exit_code == 0
    assert "ROC AUC" in hook.received[0]["text"]["content"]


def test_a_refused_monitor_leaves_the_owner_s_messages_alone(hook):
    hook.status = 500
    monitor(6, WITH_HISTORY, "monitor.name=fraud")
    hook.status, before = 200, Path("history.sqlite").read_bytes()
    assert cli(*arguments(6, WITH_HISTORY, "monitor.name=churn"), "--out=churn").exit_code == 2
    assert titles(hook) == [f"Could not finish for {name(5)}"]
    assert Path("history.sqlite").read_bytes() == before


def test_no_message_holds_a_cell(hook):
    log = pl.concat(weeks(6)).with_columns(x=(pl.int_range(pl.len()) % 3).cast(str))
    is_last = pl.col("t") == monday(5)

    def with_cell(column, where):
        cell = pl.when(where).then(pl.lit("claim 7731")).otherwise(pl.col(column).cast(str))
        return cell.alias(column)

    save([log.with_columns(with_cell("s", pl.int_range(pl.len()) == 9))])
    assert "7731" in cli(*arguments(6)).stderr
    save([log.with_columns(with_cell("x", is_last), s=pl.when(is_last).then(0.1).otherwise("s"))])
    assert "7731" in cli(*arguments(6, "monitor.features=[x]")).stdout
    save([log.with_columns(p=pl.col("y")).with_columns(with_cell("p", is_last))])
    assert "7731" in cli(*arguments(6, "models.m={prediction: p}", "threshold=")).stdout
    assert len(hook.received) == 3
    assert "7731" not in str([(each["title"], each["message"]) for each in hook.received])
