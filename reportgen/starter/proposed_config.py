"""Proposes a whole config for some files: which holds the labels, the ids, and the models."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from reportgen.errors import InputError, listing, quoted
from reportgen.sources.paths import DATA_SUFFIXES
from reportgen.sources.wording import CommandLine
from reportgen.starter import label_sets, proposals
from reportgen.starter.design import DesignProposal, propose_design
from reportgen.starter.notes import headerless_note, unused_weights
from reportgen.starter.opening import open_profile, starts_with_data
from reportgen.starter.overrides import OUTPUTS, RawSettings, has_outputs, read_options, section
from reportgen.starter.profile import TableProfile
from reportgen.starter.truth import label_files, propose_label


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
    files, notes = _opened(paths, stated, origin)
    settings = section(stated, "labels")
    label_file = _label_file(files, settings)
    labels, others = label_file.profile, [file for file in files if file is not label_file]
    truth = label_sets.propose_truth(labels, settings.get("column"), stated)
    label = "" if truth else settings.get("column") or propose_label(labels)
    counts = {} if truth else labels.class_counts(label)
    taken = truth.columns if truth else [label]

    content: RawSettings = dict(truth.task) if truth else {}
    notes += unused_weights(labels, stated)
    positive = stated.get("positive_label")
    if positive is None and len(counts) == 2:
        positive = proposals.likely_positive(counts, (others or files)[0].profile.columns)
        notes.append(f"Took {quoted(positive)} for the positive class. Check positive_label.")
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
            models = proposals.propose_models(profile, columns, counts, positive, key)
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
    design = propose_design(labels, [*taken, *ids])
    return ProposedConfig(content, counts, notes, [d for d in design if not _is_stated(d, stated)])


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
