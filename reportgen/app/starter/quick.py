"""`reportgen quick`: the job for one file, to run at once."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from reportgen.app.starter import label_sets, proposals
from reportgen.app.starter.counts import MATRIX_MODEL, matrix_counts, propose_count, propose_matrix
from reportgen.app.starter.notes import (
    classes_line,
    column_notes,
    discover_note,
    headerless_note,
    unused_weights,
)
from reportgen.app.starter.profile import (
    RawSettings,
    TableProfile,
    has_outputs,
    open_profile,
    read_options,
    section,
    starts_with_data,
    stated_settings,
)
from reportgen.app.starter.proposals import propose_label
from reportgen.config.job import Job
from reportgen.config.load import job_from_dict
from reportgen.core.errors import InputError, listing
from reportgen.sources.limits import QUICK_FLAGS, CommandLine
from reportgen.sources.spelling import class_key

ANY_MODEL = ("models", "")  # for messages, which name its keys by their flags


def quick_job(
    file: Path,
    *,
    label: str | None,
    scores: Sequence[str],
    prediction: Sequence[str],
    positive: str | None,
    overrides: Sequence[str],
) -> tuple[Job, list[str]]:
    """The job for one file, with unstated columns guessed, and lines that say which it takes."""
    origin, stated = CommandLine(flags=QUICK_FLAGS), stated_settings(overrides)
    label = section(stated, "labels").get("column") or label
    positive = stated.get("positive_label") or positive
    models = _named_models(scores, prediction)
    has_models = bool(models) or has_outputs(stated)
    options = section(stated, "labels")
    wanted = [name for name in (label, *scores, *prediction) if name]
    content: RawSettings = {
        "positive_label": positive,
        "models": models,
        "labels": {"column": label},
    }
    notes: list[str] = []
    # Predictions may be lists, which need their separator, or come with counts.
    if not (label and has_models) or (prediction and not scores):
        reopened = partial(
            open_profile, file, ("labels",), stated=stated, origin=origin, wanted=wanted
        )
        profile = reopened(options)
        if not wanted and (matrix := propose_matrix(profile, stated)):
            content |= {"labels": matrix, "models": {} if has_models else {"model": MATRIX_MODEL}}
            notes.append(classes_line(matrix_counts(reopened(options | matrix))))
        else:
            if starts_with_data(profile):
                options = options | {"header": False}
                profile = reopened(options)
                notes.append(headerless_note(file))
            notes += _propose(content, profile, stated, wanted, has_models=has_models)
    content["labels"] |= {"file": str(file)} | read_options(options)
    job = replace(job_from_dict(content, Path(), overrides), origin=origin)
    return job, [*column_notes(job), *notes, *discover_note(job, file)]


def _propose(
    content: RawSettings,
    profile: TableProfile,
    stated: RawSettings,
    wanted: Sequence[str],
    *,
    has_models: bool,
) -> list[str]:
    """Adds to `content` the labels and the model that it lacks, and returns the lines to print."""
    label = content["labels"]["column"]
    if truth := label_sets.propose_truth(profile, label, stated):
        content |= {"labels": dict(truth.labels)} | truth.task
        if not has_models:
            columns = profile.without(*truth.columns)
            content["models"] = label_sets.propose_models(profile, columns, truth, ANY_MODEL)
            _ask_between(profile, content["models"])
        return []
    label = label or propose_label(profile, *wanted)
    counts = {} if has_models else profile.class_counts(label)
    if not has_models:
        content |= _one_model(profile, label, counts, content["positive_label"], stated)
    content["labels"] = {"column": label} | propose_count(profile, label, content["models"], stated)
    labels = content["labels"] | section(stated, "labels")
    if labels.get("count"):
        counts = profile.class_counts(label, labels["count"])
    return [*([classes_line(counts)] if counts else []), *unused_weights(profile, labels)]


def _named_models(scores: Sequence[str], predictions: Sequence[str]) -> dict[str, RawSettings]:
    """The models of `--score` and `--prediction`, paired in order if they are equally many."""
    models: dict[str, RawSettings] = {score: {"score": score} for score in scores}
    names = scores if len(models) == len(scores) == len(predictions) else predictions
    for name, prediction in zip(names, predictions, strict=True):
        models.setdefault(name, {})["prediction"] = prediction
    return models


def _one_model(
    profile: TableProfile,
    label: str,
    counts: dict[str, int],
    positive: str | None,
    stated: RawSettings,
) -> RawSettings:
    """The settings for the only model that the file seems to hold."""
    if not positive and set(map(class_key, counts)) == {"0", "1"}:
        positive = "1"
    columns = profile.without(label)
    models = proposals.propose_models(profile, columns, counts, positive, ANY_MODEL, label)
    _ask_between(profile, models)
    proposals.ask_if_hit_flag(profile, label, next(iter(models.values())), ANY_MODEL)
    return {"models": models} | proposals.vector_order(profile, models, counts, stated)


def _ask_between(profile: TableProfile, models: Mapping[str, RawSettings]) -> None:
    if len(models) > 1:
        kind = "prediction" if all("score" not in m for m in models.values()) else "score"
        advice = f"Name one with --{kind}, or repeat it to compare"
        if any("scores" in model for model in models.values()):
            advice = "Let `reportgen init` write a config that compares them"
        raise InputError(
            f"{profile.table.name}: the model could be any of {listing(models)}. {advice}."
        )
