"""The manual's links, examples and pipeline recipes work as printed."""

import base64
import os
import re
import shutil
import subprocess
import sys
import threading
from configparser import ConfigParser
from datetime import UTC, datetime, time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from pkgutil import iter_modules

import pytest
import yaml
from typer.main import get_command

from reportgen.cli import app
from reportgen.config.base import ConfigSection
from reportgen.config.inputs import FILE_OPTIONS, Labels, Model, Source
from reportgen.config.load import job_from_file
from reportgen.config.schema import Config, DocumentSettings
from reportgen.metrics.registry import built_in_metrics
from tests.helpers import ROOT
from tests.monitoring import helpers as log

DOCS = ROOT / "docs"
PAGES = [*ROOT.glob("*.md"), *DOCS.glob("*.md"), ROOT / "configs/README.md"]
FAILING_GATE = "gates: [{metric: recall, min: 0.999}]\n"


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)[1]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_lists_every_page():
    listed = re.findall(r"\(docs/([\w-]+\.md)\)", (ROOT / "README.md").read_text())
    assert set(listed) == {page.name for page in DOCS.glob("*.md")}


def test_every_key_and_metric_is_in_the_manual():
    manual = " ".join(page.read_text() for page in PAGES)
    sections = [*ConfigSection.__subclasses__(), *Source.__subclasses__()]
    keys = {field.alias or name for each in sections for name, field in each.model_fields.items()}
    assert [
        name
        for name in {*keys, *built_in_metrics().entries}
        if not re.search(rf"`{name}`|{name}: ", manual)
    ] == []


def test_the_keys_that_the_config_s_page_lists_are_the_real_ones():
    tables = re.findall(r"^\| key \|.*?\n\n", (DOCS / "config.md").read_text(), re.M | re.DOTALL)
    listed = [
        {key for row in table.splitlines() for key in re.findall(r"`(\w+)`", row.split("|")[1])}
        for table in map(str.strip, tables)
    ]
    listed[2] |= set(FILE_OPTIONS)  # a model's are named under its `file`
    sections = (Config, Labels, Model, DocumentSettings)
    assert listed == [set(section.model_fields) for section in sections]


def test_the_commands_and_flags_that_the_manual_lists_are_the_real_ones():
    page, commands = (DOCS / "commands.md").read_text(), get_command(app).commands
    assert set(re.findall(r"^\| `reportgen (\w+)", page, re.M)) == set(commands)
    listed, named = set(), []
    for flags, users in re.findall(r"^\| (`--.*?) \| (.*?) \|", page, re.M):
        named = named if users == "the same" else re.findall(r"`(\w+)`", users)
        listed |= {(name, flag) for name in named for flag in re.findall(r"--[\w-]+", flags)}
    assert listed == {
        (name, flag)
        for name, command in commands.items()
        for parameter in command.params
        for flag in parameter.opts
        if flag.startswith("-")
    }


def test_the_architecture_s_tree_has_every_package_and_module():
    tree = (DOCS / "architecture.md").read_text().split("\nreportgen/\n")[1].split("```")[0]
    listed = {
        name for line in re.findall(r"^  (\w+(?:, \w+)*)", tree, re.M) for name in line.split(", ")
    }
    assert listed == {each.name for each in iter_modules([str(ROOT / "reportgen")])} - {"__main__"}


def test_the_readme_s_config_is_valid(tmp_path):
    (tmp_path / "c.yaml").write_text(example(ROOT / "README.md", "yaml"))
    assert list(job_from_file(tmp_path / "c.yaml").config.models) == ["champion", "challenger"]


def test_the_python_example_runs(project):
    names = {}
    exec(example(DOCS / "commands.md", "python"), names)
    assert names["report"].to_dict()["models"]["forest"]["metrics"]["roc_auc"]["value"] == 0.75
    assert (project / "reports/forest/report.html").exists()


def shell(script, **env):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {"PATH": path} | env
    return subprocess.run(["sh", "-ec", script], env=env, capture_output=True, text=True)


def steps(workflow):
    [job] = yaml.safe_load((DOCS / "ci" / workflow).read_text())["jobs"].values()
    return {step["name"]: step["run"] for step in job["steps"] if "run" in step}


@pytest.fixture
def failing(project):
    with (project / "review.yaml").open("a") as config:
        config.write(FAILING_GATE)
    return project


def test_github_stops_the_release_and_still_shows_the_summary(failing):
    run = steps("github-release.yml")
    assert shell(run["Review"]).returncode == 1
    shell(run["Summary"], GITHUB_STEP_SUMMARY="summary")
    assert "0.999" in (failing / "summary").read_text()


def test_gitlab_finds_the_failed_gate_as_a_test(failing):
    [job] = yaml.safe_load((DOCS / "ci/gitlab-ci.yml").read_text()).values()
    assert shell("\n".join(job["script"])).returncode == 1
    assert "<failure" in (failing / job["artifacts"]["reports"]["junit"]).read_text()


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_jira_gets_the_file_as_its_api_asks(project):
    received = {}

    class Jira(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            received.update(self.headers, path=self.path, body=body)
            self.send_response(200)
            self.end_headers()

    (project / "report.pdf").write_bytes(b"%PDF-1.7")
    with HTTPServer(("127.0.0.1", 0), Jira) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        command = f"sh '{DOCS}/ci/attach-to-jira.sh' REL-1 report.pdf"
        shell(command, JIRA_URL=url, JIRA_EMAIL="a", JIRA_API_TOKEN="b", no_proxy="127.0.0.1")
    assert received["path"] == "/rest/api/3/issue/REL-1/attachments"
    assert received["X-Atlassian-Token"] == "no-check"
    assert received["Authorization"] == f"Basic {base64.b64encode(b'a:b').decode()}"
    assert b'name="file"; filename="report.pdf"' in received["body"]


@pytest.fixture
def scheduled(project):
    """Runs a recipe's command on the Monday after some weeks. The log stops after five."""
    log.save(log.weeks(5))
    (project / "monitor.yaml").write_text(log.CONFIG.replace("4}", "4, history: history.sqlite}"))
    (project / ".venv").symlink_to(sys.prefix)

    def run(command, after):
        moment = datetime.combine(log.monday(after), time(7), UTC).timestamp()
        command = command.replace("/srv/monitoring", str(project))
        return shell(command, SOURCE_DATE_EPOCH=str(int(moment)))

    return run


def test_cron_has_something_to_mail_only_when_there_is_an_alert(scheduled):
    command = (DOCS / "scheduling/crontab").read_text().splitlines()[-1].split(maxsplit=5)[5]
    assert scheduled(command, after=5).stdout == ""
    assert scheduled(command, after=6).stdout.startswith("Exit status 1\n")


def test_the_systemd_service_fails_on_an_alert(scheduled):
    unit = ConfigParser()
    unit.read(DOCS / "scheduling/reportgen.service")
    assert scheduled(unit["Service"]["ExecStart"], after=6).returncode == 1
    assert (DOCS / "scheduling" / unit["Unit"]["OnFailure"]).exists()


def test_the_scheduled_workflow_keeps_its_history_and_archive(scheduled, project):
    shell("git init --bare remote; git init; git remote add origin remote")
    run, refusal = steps("github-monitor.yml"), project / "remote/hooks/pre-receive"
    keep = "sleep() { :; }\n" + run["Keep the history"]
    refusal.write_text("#!/bin/sh\nrm hooks/pre-receive; exit 1")  # the first push fails
    refusal.chmod(0o755)
    for after, status in ((5, 0), (6, 1)):
        shell("rm -rf site history.sqlite; git update-ref -d refs/kept")  # a new runner
        assert shell(run["Restore"]).returncode == 0
        assert scheduled(run["Monitor"].replace("html,pdf,", ""), after).returncode == status
        assert shell(keep).returncode == 0
        log.save([log.week(9)])
    kept = shell("git -C remote ls-tree -r --name-only monitoring").stdout.split()
    assert {"history.sqlite", *(f"site/archive/{log.name(n)}/report.json" for n in (4, 5))} < {
        *kept
    }

    refusal.write_text("#!/bin/sh\nexit 1")
    refusal.chmod(0o755)
    (project / "site/note.txt").write_text("Something new to push.")
    failed = shell(keep)
    assert (failed.returncode, "artifact" in failed.stdout) == (1, True)
