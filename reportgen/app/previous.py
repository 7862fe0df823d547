"""Opens the report that `previous` names, and sets a review beside it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from reportgen.app.saved import open_result
from reportgen.checks.previous import loosened_gates
from reportgen.config.job import Job
from reportgen.core.errors import InputError, quoted
from reportgen.evaluation.previous import compared_with, other_question, release_of
from reportgen.result.data import Input
from reportgen.result.previous import Release
from reportgen.result.report import Evaluation, Result
from reportgen.sources.paths import sha256_of

KEY = ("previous",)


@dataclass(frozen=True)
class EarlierReport:
    release: Release
    result: Result | None = None  # None: `release` is what a later report recorded of it


def previous_path(job: Job) -> Path | None:
    name = job.config.previous
    return job.folder / Path(name).expanduser() if name else None


def open_previous(job: Job) -> EarlierReport | None:
    """The earlier report, if the config names one. Raises an InputError if it cannot serve."""
    if (path := previous_path(job)) is None:
        return None
    name = quoted(job.config.previous, 300)
    if path.is_dir():
        raise job.refusal(KEY, f"{name} is a folder. Name the report.pdf or report.json in it.")
    if not path.is_file():
        raise job.refusal(KEY, f"there is no file {name}. Paths start at the config.")
    try:
        result = open_result(path)
    except InputError as error:
        raise job.refusal(KEY, str(error)) from None
    if result.monitor:
        raise job.refusal(KEY, f"{name} is of a monitored period. Name the review of a release.")
    return EarlierReport(release_of(result, sha256_of(path), job.config), result)


def with_previous(
    evaluation: Evaluation, earlier: EarlierReport, inputs: Sequence[Input], job: Job
) -> Evaluation:
    """Adds the differences from the earlier report, and the gates that were loosened since."""
    if earlier.result and (problem := other_question(earlier.result, evaluation)):
        raise job.refusal(
            KEY,
            f"that report {problem}, so their numbers cannot be compared. Name a report on the "
            "same question, or remove `previous`.",
        )
    previous = compared_with(earlier.release, evaluation, inputs, job.config)
    loosened = loosened_gates(earlier.release, evaluation, job.config)
    return evaluation.replacing(previous=previous.replacing(loosened=loosened))


def as_recorded(saved: Result, job: Job) -> EarlierReport | None:
    """For `verify`: the earlier report if that very file is still there, else the record of it."""
    if saved.previous is None:
        return None
    path, recorded = previous_path(job), saved.previous.earlier
    is_there = path and path.is_file() and sha256_of(path) == recorded.sha256
    return open_previous(job) if is_there else EarlierReport(recorded)
