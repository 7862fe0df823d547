"""Finds the inputs that a report was made from, and compares them with those that it records."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from reportgen.app.verify.claims import Json
from reportgen.config.inputs import Source
from reportgen.config.job import Job
from reportgen.config.load import job_from_file
from reportgen.config.schema import Config
from reportgen.core.errors import InputError
from reportgen.core.secrets import VARIABLE
from reportgen.result.data import Input
from reportgen.result.report import Result
from reportgen.sources.paths import sha256_of, shown_path

# Pairs the recorded input files with those that were read now.

# Strongest evidence first. Files from outside the config's folder can share a name.
SAME_FILE: tuple[Callable[[Input, Input], bool], ...] = (
    lambda then, now: (then.path, then.sha256) == (now.path, now.sha256),
    lambda then, now: then.sha256 is not None and then.sha256 == now.sha256,
    lambda then, now: then.path == now.path,
)


@dataclass(frozen=True)
class PairedInputs:
    pairs: list[tuple[Input, Input]]
    gone: list[Input]
    new: list[Input]

    @property
    def renamed(self) -> dict[str, str]:
        return {then.path: now.path for then, now in self.pairs if then.path != now.path}

    @property
    def changed(self) -> list[str]:
        return [
            f"{then.path}: recorded with {then.rows:,} rows and SHA-256 {then.sha256}; "
            f"now {now.rows:,} rows and {now.sha256}"
            for then, now in self.pairs
            if (then.sha256, then.rows) != (now.sha256, now.rows)
        ]


def pair_inputs(recorded: Sequence[Input], read: Sequence[Input]) -> PairedInputs:
    """A file under another name is the same file only if its hash is."""
    pairs, gone, new = [], list(recorded), list(read)
    for is_same in SAME_FILE:
        unpaired = []
        for then in gone:
            index = next((n for n, now in enumerate(new) if is_same(then, now)), None)
            if index is None:
                unpaired.append(then)
            else:
                pairs.append((then, new.pop(index)))
        gone = unpaired
    return PairedInputs(pairs, gone, new)


# Finds the files that a report was made from.


def recorded_job(saved: Result, report: Path, config: Path | None) -> Job:
    """The recorded settings, with the files where they now are."""
    content = saved.config.model_dump()
    content["document"] |= {"logo": None, "templates": None, "word_template": None}
    if content["intervals"] == "off":  # checks and gates use them even so
        content["intervals"] = saved.config.interval_settings
    if content["fairness"] and not content["fairness"]["favourable"]:  # the default of 0.2.0
        content["fairness"]["favourable"] = saved.data.positive_label
    groupings = saved.config.groupings
    unranged = {c for g in saved.config.gates if g.slice and g.each for c in groupings[g.slice]}
    for gate in content["gates"]:  # 0.2.0 records `each: false` where another gate's true decided
        if unranged.intersection(groupings.get(gate["slice"], ())) and not gate["each"]:
            gate["each"] = None
    if any(path.startswith("<data frame") for path in saved.config.labels.file):
        raise InputError(f"{report} was made from a data frame, so there is no file to check.")
    if config:
        folder = config.parent
        # The recorded paths win if they hold the very files: `--set` may have chosen them.
        if _matching(saved, folder)[0] < len(saved.inputs):
            _take_paths(content, job_from_file(config), moved=True)
        _restore_absolute_paths(content, config)
    else:
        folders, name = [Path(), *report.absolute().parents], saved.provenance.config_file or ""
        folder = max(folders, key=lambda each: (_matching(saved, each), _has_file(each, name)))
        if _has_file(folder, name):
            _restore_absolute_paths(content, folder / name)
    return Job(
        Config.model_validate(content), folder, short_of_memory=bool(saved.data.short_of_memory)
    )


def _has_file(folder: Path, name: str) -> bool:
    return name == Path(name).name and (folder / name).is_file()


def _restore_absolute_paths(content: Json, config: Path) -> None:
    """A report keeps only the name of a file from elsewhere. Its config knows the rest."""
    with suppress(InputError):  # a config that has since become invalid tells nothing
        _take_paths(content, job_from_file(config), moved=False)


def _take_paths(content: Json, job: Job, *, moved: bool) -> None:
    """Unless the files have `moved`, only the paths that would be recorded as the report's are."""
    config = job.config
    sources: list[tuple[Json, Source]] = [(content["labels"], config.labels)]
    sources += [
        (model, config.models[name])
        for name, model in content["models"].items()
        if name in config.models
    ]
    for recorded, current in sources:
        if not (recorded["file"] and current.file):  # a query
            continue
        if moved or list(recorded["file"]) == [shown_path(p, job.folder) for p in current.file]:
            recorded["file"] = current.file
    if config.previous and content["previous"] == shown_path(config.previous, job.folder):
        content["previous"] = config.previous
    if content["monitor"] and config.monitor and (history := config.monitor.history):
        recorded_history = content["monitor"]["history"]
        is_lost = moved and not (recorded_history and (job.folder / recorded_history).is_file())
        if is_lost or recorded_history == shown_path(history, job.folder):
            content["monitor"]["history"] = history


def _matching(saved: Result, folder: Path) -> tuple[int, int]:
    """How many recorded inputs lie unchanged in `folder`, and how many lie there at all."""
    present = sum((folder / each.path).is_file() for each in saved.inputs)
    return present - len(changed_on_disk(saved, folder)), present


def changed_on_disk(saved: Result, folder: Path) -> list[str]:
    """The recorded inputs that lie in `folder` with other content."""
    return [
        each.path
        for each in saved.inputs
        if (folder / each.path).is_file() and sha256_of(folder / each.path) != each.sha256
    ]


# Databases, Delta tables and a history's server, read again as the report read them.
#
# A report holds no password, and may come from anyone. So only a config says which server is
# contacted, and only a config's own query is run.

AnySource = TypeVar("AnySource", bound=Source)


def with_live_sources(job: Job, saved: Result, config: Path | None) -> Job:
    """The job with the recorded `:as_of` and table versions, and the config's servers."""
    path = config or job.folder / Path(saved.provenance.config_file or "").name
    return replace(
        job,
        config=_with_databases(_with_history(job.config, path), path),
        as_of=next((each.as_of for each in saved.inputs if each.as_of), None),
        table_versions={i.path: i.version for i in saved.inputs if i.version is not None},
    )


def _with_history(recorded: Config, path: Path) -> Config:
    monitor = recorded.monitor
    if not (monitor and monitor.history):
        return recorded
    if "://" not in monitor.history and not VARIABLE.search(monitor.history):
        return recorded
    current = job_from_file(path).config.monitor if path.is_file() else None
    if current is None or current.history is None:
        raise InputError(
            "The report was not checked. Its monitor.history is opened only as a config gives it. "
            "Name that config with --config."
        )
    monitor = monitor.model_copy(update={"history": current.history})
    return recorded.model_copy(update={"monitor": monitor})


def _with_databases(recorded: Config, path: Path) -> Config:
    if not any(source.query for source in (recorded.labels, *recorded.models.values())):
        return recorded
    current = job_from_file(path).config if path.is_file() else None
    labels = _with_database("labels", recorded.labels, current.labels if current else None)
    models = {
        name: _with_database(f"models.{name}", model, current.models.get(name) if current else None)
        for name, model in recorded.models.items()
    }
    return recorded.model_copy(update={"labels": labels, "models": models})


def _with_database(key: str, recorded: AnySource, current: Source | None) -> AnySource:
    if not recorded.query:
        return recorded
    if current is None or current.query != recorded.query:
        raise InputError(
            f"The report was not checked. Its {key}.query is run only if a config holds the "
            "same query. Name that config with --config."
        )
    return recorded.model_copy(update={"database": current.database})
