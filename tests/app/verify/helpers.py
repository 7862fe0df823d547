"""Build a report, change it by hand, and verify it."""

import json
from pathlib import Path

from tests.helpers import cli

REPORT = "out/report.json"


def build(*overrides):
    settings = [f"--set={each}" for each in overrides]
    done = cli("build", "review.yaml", "--out=out", "--format=json", *settings)
    assert done.exit_code in (0, 1), done.stderr
    return read()


def read(path=REPORT):
    return json.loads(Path(path).read_bytes())


def at(report, location):
    for key in filter(None, location.split("/")):
        report = report[int(key) if isinstance(report, list) else key]
    return report


def remove(report, location):
    parent, _, key = location.rpartition("/")
    holder = at(report, parent)
    del holder[int(key) if isinstance(holder, list) else key]


def verified(report, *options, path=REPORT):
    Path(path).write_text(json.dumps(report))
    return cli("verify", path, *options)


def not_recomputed(done):
    """The listed claims, with `a/{b; c}` written out."""
    claims = []
    for line in done.stdout.partition("Not recomputed")[2].splitlines():
        if line.startswith("  "):
            parent, _, names = line.strip().removesuffix("}").rpartition("{")
            claims += [parent + name for name in names.split("; ")]
    return claims
