"""`reportgen init`: proposes a whole config for some files, and writes it with comments."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from reportgen.app.starter import label_sets, proposals
from reportgen.app.starter.counts import MATRIX_MODEL, matrix_counts, propose_count, propose_matrix
from reportgen.app.starter.notes import (
    DesignProposal,
    classes_line,
    column_notes,
    design_note,
    headerless_note,
    propose_design,
    unused_weights,
)
from reportgen.app.starter.profile import (
    OUTPUTS,
    RawSettings,
    TableProfile,
    has_outputs,
    open_profile,
    read_options,
    section,
    starts_with_class_numbers,
    starts_with_data,
    stated_settings,
)
from reportgen.app.starter.proposals import label_files, propose_label
from reportgen.config.load import job_from_dict
from reportgen.config.schema import TaskName
from reportgen.config.yaml_text import NULLS, apply_override
from reportgen.core.errors import InputError, listing, quoted
from reportgen.prepare.load import read_sample
from reportgen.sample.rows import class_sizes, labelled_rows, scored_rows
from reportgen.sources.folders import DATA_SUFFIXES
from reportgen.sources.limits import CommandLine
from reportgen.sources.paths import is_url

# Writes a config with the comments that a first reader needs.

HEADING = """\
# Written by `reportgen init`. Check what it proposes, then run `reportgen build` on this file.
# Paths are relative to this file. `reportgen schema config` lists every key.
"""
COMMENTS = {
    "positive_label": "the class that the model is meant to find",
    "classes": "the exact classes, in the order of the score vector",
    "column": "the true class",
    "task": "a row may have any number of classes",
    "columns": "one column of 0 and 1 for each class",
    "count": "each line stands for this many rows",
    "matrix": "the axis of the confusion matrix that holds the true classes",
    "split": "what separates the classes in a cell",
    "id": "rows are joined on this",
    "cluster": "rows that share this are not independent",
    "score": "higher means more likely positive",
    "score_for": "the class that high scores point to",
    "scores": "one score per class",
    "prediction": "the predicted class",
    "confidence": "the probability of whichever class was predicted",
}
AVERAGE_IDEA = {"average": "macro  # macro, micro or weighted: which one leads"}
TASK_IDEAS: dict[TaskName, dict[str, str]] = {
    "binary": {
        "threshold": "0.5  # or a rule: {rule: min_recall, value: 0.9}",
        "costs": "{false_positive: 1, false_negative: 10}",
    },
    "multiclass": AVERAGE_IDEA,
    "multilabel": AVERAGE_IDEA,
}
IDEAS = {
    "title": "Model review",
    "language": "en  # en or zh",
    "slices": "[region]  # columns to break the metrics down by",
    "gates": "[{metric: recall, min: 0.8}]  # exit status 1 when one fails",
}


def config_text(
    content: Mapping[str, Any], classes: str, design: Sequence[DesignProposal], task: TaskName
) -> str:
    """The config as commented YAML, with the doubtful proposals and more ideas commented out."""
    ideas = TASK_IDEAS[task] | IDEAS
    unused = [f"# {key}: {example}" for key, example in ideas.items() if key not in content]
    lines = [HEADING, f"# {classes}"]
    for key, value in content.items():
        lines += [*_block({key: value}, ()), *_commented(design, (key,))]
    lines += ["", "# Worth deciding:", *_commented(design, ()), *unused]
    return "\n".join(lines) + "\n"


def _commented(design: Sequence[DesignProposal], path: tuple[str, ...]) -> Iterator[str]:
    """The doubtful proposals under `path`, each where deleting its `# ` turns it on."""
    for proposal in design:
        if proposal.key[:-1] == path and not proposal.is_certain:
            setting = f"{proposal.key[-1]}: {_flow(proposal.value)}"
            yield f"{'  ' * len(path)}# {setting}  # {proposal.reason}"


def _block(content: Mapping[str, Any], path: tuple[str, ...]) -> Iterator[str]:
    for key, value in content.items():
        start = f"{'  ' * len(path)}{_flow(key)}:"
        if isinstance(value, dict) and value:
            yield start
            yield from _block(value, (*path, key))
        else:
            yield f"{start} {_flow(value)}" + (f"  # {COMMENTS[key]}" if key in COMMENTS else "")


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(v)}" for key, v in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_flow, value))}]"
    if isinstance(value, str) and re.fullmatch(r"[\w./][\w./-]*", value) and value not in NULLS:
        return value
    # JSON's strings are YAML's too.
    return json.dumps(value, ensure_ascii=isinstance(value, str) and not value.isprintable())


# Proposes a whole config for some files: which holds the labels, the ids, and the models.


@dataclass(frozen=True)
class ProposedConfig:
    content: RawSettings
    counts: dict[str, int]  # the rows of each class, if one column names it
    notes: list[str]
    design: list[DesignProposal]


@dataclass(frozen=True)
class DataFile:
    path: Path
    model: str  # the name for a model that it holds
    profile: TableProfile
    options: RawSettings  # what is stated about it

    @property
    def source(self) -> RawSettings:
        return {"file": str(self.path)} | read_options(self.options)


def propose_config(
    paths: Sequence[Path], stated: RawSettings, origin: CommandLine
) -> ProposedConfig:
    """Proposes the labels, ids and models for these files.

    Settings in `stated`, from `--set`, are not guessed, and are left for the caller to apply.
    """
    if len(paths) == 1 and (proposed := _of_matrix(paths[0], stated, origin)):
        return proposed
    files, notes = _opened(paths, stated, origin)
    settings = section(stated, "labels")
    label_file = _label_file(files, settings)
    labels, others = label_file.profile, [file for file in files if file is not label_file]
    truth = label_sets.propose_truth(labels, settings.get("column"), stated)
    label = "" if truth else settings.get("column") or propose_label(labels)
    counts = {} if truth else labels.class_counts(label)
    taken = truth.columns if truth else [label]

    content: RawSettings = dict(truth.task) if truth else {}
    positive = stated.get("positive_label") or _positive(counts, (others or files)[0].profile)
    if positive:
        content["positive_label"] = positive
    content["labels"] = {"file": str(label_file.path)} | (
        truth.labels if truth else {"column": label}
    )
    content["labels"] |= read_options(label_file.options)
    content["models"] = {}

    ids, own_ids = _ids(labels, others, taken, settings.get("id"))
    if ids:
        content["labels"]["id"] = ids if len(ids) > 1 else ids[0]
    elif others:
        notes.append("The files share no id column, so their rows are paired by position.")

    def models_in(file: DataFile, *used: str) -> dict[str, RawSettings]:
        profile, columns, key = file.profile, file.profile.without(*used), ("models", file.model)
        if truth:
            models = label_sets.propose_models(profile, columns, truth, key)
        else:
            own = label if file is label_file else None
            models = proposals.propose_models(profile, columns, counts, positive, key, own)
        content.update(proposals.vector_order(profile, models, counts, stated))
        return models

    for file, theirs in zip(others, own_ids, strict=True):
        source = file.source | ({} if theirs == ids else {"id": theirs[0]})
        is_stated = any(key in file.options for key in OUTPUTS)
        models = {file.model: {}} if is_stated else models_in(file, *theirs)
        for column, model in models.items():
            name = file.model if len(models) == 1 else f"{file.model}_{column}"
            content["models"][name] = source | model
    if not (others or has_outputs(stated)):
        content["models"] = models_in(label_file, *ids, *taken)
        for name, model in content["models"].items():
            proposals.ask_if_hit_flag(labels, label, model, ("models", name))
    if not (others or truth):
        content["labels"] |= propose_count(labels, label, content["models"], stated)
    if not truth and (count := (content["labels"] | settings).get("count")):
        counts = labels.class_counts(label, count)
        if positive and not stated.get("positive_label"):  # the rarer class may now be the other
            content["positive_label"] = _positive(counts, labels)
    notes += unused_weights(labels, content["labels"] | settings)
    design = propose_design(labels, [*taken, *ids])
    return ProposedConfig(content, counts, notes, [d for d in design if not _is_stated(d, stated)])


def _positive(counts: dict[str, int], model: TableProfile) -> str | None:
    return proposals.likely_positive(counts, model.columns) if len(counts) == 2 else None


def _of_matrix(path: Path, stated: RawSettings, origin: CommandLine) -> ProposedConfig | None:
    options = section(stated, "labels")
    if options.get("column"):
        return None
    matrix = propose_matrix(open_profile(path, ("labels",), options, stated, origin, ()), stated)
    if matrix is None:
        return None
    profile = open_profile(path, ("labels",), options | matrix, stated, origin, ())
    counts = matrix_counts(profile)
    positive = _positive(counts, profile)
    content: RawSettings = {"positive_label": positive} if positive else {}
    content["labels"] = {"file": str(path)} | matrix
    content["models"] = (
        {} if has_outputs(stated) else {_model_names([path])[path]: {**MATRIX_MODEL}}
    )
    return ProposedConfig(content, counts, [], [])


def _opened(
    paths: Sequence[Path], stated: RawSettings, origin: CommandLine
) -> tuple[list[DataFile], list[str]]:
    """The files, and a note on each that has no header."""
    names, settings = _model_names(paths), section(stated, "labels")
    first = next((path for path in paths if str(path) == settings.get("file")), paths[0])
    wanted = [settings["column"]] if settings.get("column") else []

    def opened(path: Path, **more: object) -> DataFile:
        key = ("labels",) if path == first else ("models", names[path])
        # One machine's files share an encoding, and any of them may prove to hold the labels.
        options = settings if path == first else {"encoding": settings.get("encoding")}
        options = options | section(section(stated, "models"), names[path]) | more
        profile = open_profile(path, key, options, stated, origin, wanted)
        return DataFile(path, names[path], profile, options)

    files = list(map(opened, paths))
    files = [
        opened(file.path, header=True) if starts_with_class_numbers(file.profile) else file
        for file in files
    ]
    profiles = [file.profile for file in files]
    headerless = [file.path for file in files if starts_with_data(file.profile, profiles)]
    files = [opened(file.path, header=False) if file.path in headerless else file for file in files]
    return files, list(map(headerless_note, headerless))


def _label_file(files: Sequence[DataFile], settings: RawSettings) -> DataFile:
    profiles = {file.path: file.profile for file in files}
    chosen = [path for path in profiles if str(path) == settings.get("file")]
    path, *rivals = chosen or label_files(profiles, settings.get("column"))
    if rivals:
        raise InputError(
            f"The true classes could be in any of {listing([path, *rivals])}. "
            f"Say which: `--set labels.file={path}`."
        )
    return next(file for file in files if file.path == path)


def _ids(
    labels: TableProfile,
    others: Sequence[DataFile],
    taken: list[str],
    stated: str | list[str] | None,
) -> tuple[list[str], list[list[str]]]:
    """The columns to join on in the labels file, and in each of the others."""
    joins = [proposals.propose_ids(labels, file.profile, *taken) for file in others]
    ids = stated or next((ours for ours, _ in joins if ours), [])
    ids = ids if isinstance(ids, list) else [ids]
    return ids, [theirs if ours == ids else ids for ours, theirs in joins]


def _is_stated(proposal: DesignProposal, stated: RawSettings) -> bool:
    return proposal.key[-1] in (section(stated, "labels") if proposal.key[1:] else stated)


def _model_names(files: Sequence[Path]) -> dict[Path, str]:
    def stem(file: Path) -> str:
        while file.suffix.lower() in DATA_SUFFIXES - {""}:
            file = file.with_suffix("")
        return file.name or "model"

    stems = [stem(file) for file in files]
    return {
        file: name if stems.count(name) == 1 else file.as_posix().strip("./").replace("/", "_")
        for file, name in zip(files, stems, strict=True)
    }


# `reportgen init`: a config for some files, to write down.


def write_config(files: Sequence[Path], out: Path, overrides: Sequence[str]) -> list[str]:
    """Proposes a config for the files, checks that it reads them, and writes it to `out`.

    Returns the lines to print. An existing file is never overwritten.
    """
    exists = InputError(f"{out} exists, and init never overwrites. Choose another with --out.")
    if os.path.lexists(out):
        raise exists
    stated, origin = stated_settings(overrides), CommandLine()
    proposed = propose_config(list(dict.fromkeys(files)), stated, origin)
    content, counts = proposed.content, proposed.counts
    content["labels"] |= {d.key[-1]: d.value for d in proposed.design if d.is_certain}
    for override in overrides:
        apply_override(content, override)
    job = replace(job_from_dict(content), origin=origin)
    sample = scored_rows(labelled_rows(read_sample(job)))
    facts = sample.facts
    counts = counts or dict(zip(facts.classes, map(round, class_sizes(sample).rows), strict=True))

    for source in (content["labels"], *content["models"].values()):
        if isinstance(source.get("file"), str):
            source["file"] = _from_folder(Path(source["file"]), out.parent)
    text = config_text(content, classes_line(counts), proposed.design, facts.task)
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with out.open("x", encoding="utf-8") as file:
            file.write(text)
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot write {out}: {error.strerror}. Choose another --out.") from None
    positive = None if stated.get("positive_label") else content.get("positive_label")
    guess = f"Took {quoted(positive)} for the positive class. Check positive_label."
    return [
        *column_notes(job),
        classes_line(counts),
        *([guess] if positive else []),
        *proposed.notes,
        *map(design_note, proposed.design),
        f"Wrote {out}. Next: reportgen build {out}",
    ]


def _from_folder(file: Path, folder: Path) -> str:
    if (file.is_absolute() and not file.is_relative_to(folder.absolute())) or is_url(str(file)):
        return str(file)
    return Path(os.path.relpath(file.parent.resolve() / file.name, folder.resolve())).as_posix()
