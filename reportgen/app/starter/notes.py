"""What `quick` and `init` tell the user of the files, and the settings that they advise."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from reportgen.app.starter.profile import (
    OUTPUTS,
    ColumnProfile,
    RawSettings,
    TableProfile,
)
from reportgen.config.job import Job, KeyPath
from reportgen.core.errors import InputError, listing, quoted
from reportgen.prepare.hints import may_be_split
from reportgen.prepare.planning import plan_columns
from reportgen.sources.formats.part import TempFiles
from reportgen.sources.limits import dotted
from reportgen.sources.local_table import LocalTable
from reportgen.sources.spelling import class_key, sort_key
from reportgen.sources.words import (
    FOLD,
    HELD_OUT,
    MODEL,
    MODEL_ID,
    PERSON,
    PERSON_ID,
    ROW_ID,
    SUBJECT,
    TRAINING,
    TRAINING_FLAG,
    WEIGHT,
    fits,
    words_of,
)

# Proposes the settings for rows that are not one independent sample.

# A repeat, or the test rows, may start far down the file.
ROWS_SEEN = 200_000
MOST_MODELS = 20

UNITS = (ROW_ID, PERSON_ID, PERSON)
# The later in a model's life, the better a sample is to judge by.
JUDGED = (
    "oot", "out of time", "holdout", "test", "testing", "测试集", "validation", "valid", "val",
)  # fmt: skip


@dataclass(frozen=True)
class DesignProposal:
    key: KeyPath
    value: Any
    reason: str
    is_certain: bool = False


def propose_design(profile: TableProfile, used: Collection[str]) -> list[DesignProposal]:
    """`cluster`, `fold`, `where` and `samples`, from the columns that are not in `used`."""
    columns = [
        ColumnProfile(column.name, profile.table.first_values(column.name, ROWS_SEEN))
        for column in profile.without(*used)
        if not (column.is_path or column.is_fractional)
        and profile.table.is_in_every_part(column.name)
        and (
            column.name_is(SUBJECT, *UNITS, FOLD, MODEL, MODEL_ID)
            or may_be_split(profile.table, column.name)
        )
    ]
    varied = [column for column in columns if len(column.values) > 1]
    stacked = [*_models(varied), *_samples(varied)]
    # Rows that repeat once for each model need `where`, and no cluster.
    return [*stacked, *_cluster(varied, may_be_certain=not stacked), *_fold(varied)]


def _cluster(columns: list[ColumnProfile], *, may_be_certain: bool) -> Iterator[DesignProposal]:
    repeating = [column for column in columns if not column.is_unique]
    subjects = [column for column in repeating if column.name_is(SUBJECT)]
    for column in (subjects or [c for c in repeating if c.name_is(*UNITS)])[:1]:
        # `subject` may be a school subject or an email's, and `patient` a yes or a no.
        is_numbered = all(re.search(r"\d", value) for value in column.values)
        is_certain = (
            may_be_certain and len(subjects) == 1 and is_numbered and len(column.values) > 2
        )
        reason = f"{quoted(column.name)} repeats, and rows that share it are not independent"
        yield DesignProposal(("labels", "cluster"), column.name, reason, is_certain)


def _fold(columns: list[ColumnProfile]) -> Iterator[DesignProposal]:
    if names := [c.name for c in columns if c.name_is(FOLD) and not c.is_unique]:
        reason = f"the rows seem to come from cross-validation, by {listing(names)}"
        yield DesignProposal(("labels", "fold"), names if names[1:] else names[0], reason)


def _models(columns: list[ColumnProfile]) -> Iterator[DesignProposal]:
    named = [c for c in columns if c.name_is(MODEL, MODEL_ID) and len(c.values) <= MOST_MODELS]
    for column in named[:1]:
        values = sorted(column.values, key=sort_key)
        reason = f"{quoted(column.name)} may pool the rows of several models: {listing(values)}"
        yield DesignProposal(("labels", "where"), {column.name: values[0]}, reason)


def _samples(columns: list[ColumnProfile]) -> Iterator[DesignProposal]:
    for column in columns:
        values = sorted(column.values)
        by_words = {words_of(value): value for value in values}
        training = next((value for value in values if fits(TRAINING, value)), None)
        held_out = (value for value in values if fits(HELD_OUT, value))
        judged = next((by_words[name] for name in JUDGED if name in by_words), next(held_out, None))
        if column.name_is(TRAINING_FLAG):
            flags = {class_key(value): value for value in values}
            training, judged = flags.get("1", flags.get("yes")), flags.get("0", flags.get("no"))
        if training and judged:
            samples = {"column": column.name, "judge": judged, "reference": training}
            reason = f"{quoted(column.name)} marks training rows, which flatter a model"
            yield DesignProposal(("samples",), samples, reason)
            return


# The lines that tell the user what `quick` and `init` took from the files.

MAX_CLASSES_SHOWN = 20
FEWEST_ROWS_TO_SEARCH = 100


def column_notes(job: Job) -> Iterator[str]:
    labels = job.config.labels
    joined = f", joined on {listing(labels.id)}" if labels.id else ""
    is_multilabel = job.config.task == "multilabel"
    columns = labels.columns.values() if isinstance(labels.columns, dict) else [labels.columns]
    where = f"columns {listing(columns)}" if labels.columns else f"column {quoted(labels.column)}"
    split = f", split at {quoted(labels.split)}" if labels.split else ""
    what = "True classes (multilabel)" if is_multilabel else "True class"
    if labels.matrix:
        where = f"the {labels.matrix} of the confusion matrix"
    yield f"{what}: {where} {'in' if labels.matrix else 'of'} {labels.file[0]}{split}{joined}"
    if labels.count and not labels.matrix:
        yield f"Each line stands for as many rows as {quoted(labels.count)} says."
    for name, model in job.config.models.items():
        roles = ((key, getattr(model, key)) for key in (*OUTPUTS, "score_for"))
        yield f"Model {quoted(name)}: " + ", ".join(f"{k} {quoted(v)}" for k, v in roles if v)


def classes_line(counts: Mapping[str, int]) -> str:
    shown = [f"{quoted(name)} ({rows:,})" for name, rows in counts.items()][:MAX_CLASSES_SHOWN]
    more = f" and {len(counts) - len(shown):,} more" if len(counts) > len(shown) else ""
    return f"Classes (rows): {', '.join(shown)}{more}"


def headerless_note(file: Path) -> str:
    return f"The first row of {file} is data, not a header, so its columns are called 1, 2, …."


def design_note(proposal: DesignProposal) -> str:
    action = "Set" if proposal.is_certain else "Consider"
    return f"{action} {dotted(proposal.key)}: {proposal.reason}."


def discover_note(job: Job, file: Path) -> Iterator[str]:
    """Suggests `discover`, if the file has enough rows and columns that could group them."""
    config = job.config
    if config.discover or config.labels.matrix or file.is_fifo():  # a pipe can be read only once
        return
    searching = replace(job, config=config.model_copy(update={"discover": True}))
    with suppress(InputError):  # the run will say what is wrong
        plan = plan_columns(
            searching, LocalTable, TempFiles(), monitoring=False, for_mistakes=False
        )
        assert plan.search
        columns = (ColumnProfile(n, c.table.head(n)) for n, c in plan.search.columns.items())
        names = [c.name for c in columns if len(c.values) > 1 and (c.is_numeric or not c.is_unique)]
        if names and (plan.count or plan.label.table.is_longer_than(FEWEST_ROWS_TO_SEARCH)):
            yield f"Add `--set discover=true` to find where the model fails, by {listing(names)}."


def unused_weights(profile: TableProfile, labels: RawSettings) -> Iterator[str]:
    if not labels.keys() & {"weight", "count"}:
        for column in profile.columns:
            if column.name_matches(WEIGHT) and column.is_numeric:
                yield (
                    f"{quoted(column.name)} is not used. If it weighs or counts rows, name it "
                    "in labels.weight or labels.count."
                )
