"""A Result from its parts, with what lets a reader trace it and nothing that gives away a row."""

import os
import platform
import re
from collections.abc import Sequence
from datetime import UTC, date, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from reportgen.checks.conclusions import conclusions_of
from reportgen.checks.registry import CHECKS
from reportgen.checks.verdict import judge
from reportgen.config.job import Job, logo_of
from reportgen.config.schema import PATH_SETTINGS, Config
from reportgen.core.errors import InputError, quoted
from reportgen.core.estimate import Estimate
from reportgen.document.finding_words import with_messages
from reportgen.evaluation.privacy import withheld
from reportgen.inference.design import RESAMPLES
from reportgen.result.corrections import METHODS_REVISION
from reportgen.result.data import Input
from reportgen.result.monitoring import Monitoring
from reportgen.result.previous import Release
from reportgen.result.report import Evaluation, Provenance, Result
from reportgen.sources.paths import shown_path

# The time of a run, which SOURCE_DATE_EPOCH can fix.


def now() -> datetime:
    """The time in UTC, or SOURCE_DATE_EPOCH if that is set."""
    fixed = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        moment = datetime.fromtimestamp(int(fixed), UTC) if fixed else datetime.now(UTC)
    except (ValueError, OverflowError, OSError):
        raise InputError(f"SOURCE_DATE_EPOCH must be Unix seconds, not {quoted(fixed)}.") from None
    return moment.replace(microsecond=0)


def today_in(timezone: str) -> date:
    """The date of `now()` in an IANA time zone."""
    return now().astimezone(ZoneInfo(timezone)).date()


T = TypeVar("T")
OF_INTERVAL = {"low", "high", "cautious_low", "se", "method", "prediction_low", "prediction_high"}


def assemble(
    job: Job,
    evaluation: Evaluation,
    inputs: Sequence[Input],
    monitor: Monitoring | None = None,
) -> Result:
    """Judges the evaluation, draws the conclusions, and records the config and provenance."""
    evaluation = withheld(evaluation, job.config)
    judgement = judge(evaluation, job.config, monitor)
    if job.config.intervals == "off":
        evaluation, monitor = _without_intervals(evaluation), _without_intervals(monitor)
    result = Result(
        **dict(evaluation),
        **dict(judgement),
        monitor=monitor,
        inputs=list(inputs),
        config=_recorded_config(job),
        logo=logo_of(job),
        provenance=_provenance(job),
    )
    return with_messages(result.model_copy(update={"conclusions": conclusions_of(result)}))


def _without_intervals(node: T) -> T:
    stripped: Any = node
    if isinstance(node, Release):  # `verify` needs it as it was used
        return node
    if isinstance(node, Estimate):
        stripped = node.model_copy(
            update=dict.fromkeys(OF_INTERVAL & type(node).model_fields.keys())
        )
    elif isinstance(node, BaseModel):
        stripped = node.model_copy(update=_without_intervals(dict(node)))
    elif isinstance(node, dict):
        stripped = {key: _without_intervals(value) for key, value in node.items()}
    elif isinstance(node, list) and node and isinstance(node[0], BaseModel):
        stripped = [_without_intervals(item) for item in node]
    result: T = stripped
    return result


def _recorded_config(job: Job) -> Config:
    """The config with no path that says where, or whose, the machine is."""
    content = job.config.model_dump()
    for source in (content["labels"], *content["models"].values()):
        source["file"] = [shown_path(path, job.folder) for path in source["file"]]
        if source["database"]:
            source["database"] = _shown_database(source["database"], job.folder)
    for section, key in PATH_SETTINGS:
        # A database's URL has lost its password already, and `verify` needs the rest.
        if content[section] and content[section][key] and "://" not in content[section][key]:
            content[section][key] = shown_path(content[section][key], job.folder)
    if content["previous"]:
        content["previous"] = shown_path(content["previous"], job.folder)
    return Config.model_validate(content)


def _shown_database(url: str, folder: Path) -> str:
    """The URL of a database in a file, such as SQLite's or DuckDB's, with its path as a file's."""
    found = re.fullmatch(r"((?:sqlite|duckdb)[\w+]*://[^/]*/(?:file:)?)([^?]+)(.*)", url)
    return f"{found[1]}{shown_path(found[2], folder)}{found[3]}" if found else url


def _provenance(job: Job) -> Provenance:
    intervals = job.config.interval_settings
    libraries = {name: version(name) for name in ("numpy", "polars")}
    return Provenance(
        created=now(),
        versions={
            "reportgen": version("reportgen"),
            "python": platform.python_version(),
            **libraries,
        },
        config_file=Path(job.origin.name).name if job.origin.lines else None,
        level=intervals.level,
        seed=intervals.seed,
        resamples=RESAMPLES,
        methods_revision=METHODS_REVISION,
        checks=list(CHECKS),
    )
