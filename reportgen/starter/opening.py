"""Opens files that no config describes yet, and tells a header from a first row of data."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from reportgen.config.job import KeyPath
from reportgen.config.load import job_from_dict
from reportgen.sources.formats.part import SourceRequest
from reportgen.sources.local_table import LocalTable
from reportgen.sources.spelling import as_number, class_key
from reportgen.sources.temp_files import TempFiles
from reportgen.sources.wording import CommandLine
from reportgen.starter.overrides import RawSettings, read_options, section
from reportgen.starter.profile import ID, LABEL, PREDICTION, SCORE, TRUTH, TableProfile


def open_profile(
    file: Path,
    key: KeyPath,
    options: RawSettings,
    stated: RawSettings,
    origin: CommandLine,
    wanted: Sequence[str],
) -> TableProfile:
    """Opens a file that has no config yet. `wanted` are column names that help find the header."""
    # A config that is just valid enough to open the file with.
    labels = {"file": str(file), "column": options.get("column")} | read_options(options)
    draft = {name: stated.get(name) for name in ("classes", "positive_label")} | {
        "labels": labels | {"ignore": section(stated, "labels").get("ignore", ())},
        "models": {"draft": {"prediction": "draft"}},
    }
    job = replace(job_from_dict(draft), origin=origin)
    return TableProfile(
        LocalTable(SourceRequest(job, key, job.config.labels, list(map(str, wanted)), TempFiles()))
    )


def starts_with_data(profile: TableProfile, others: Collection[TableProfile] = ()) -> bool:
    """Whether the row that was taken for the header is really the first row of data.

    It is if no cell reads like the name of a label, score or id, and one looks like a value of its
    column. `others` are the other files, whose classes count as values too.
    """
    table, columns = profile.table, profile.columns
    if not (table.is_sheet and table.has_header) or table.request.source.header is not None:
        return False
    if any(table.header.matching(name) for name in table.request.wanted):
        return False
    # A list of `true` and `false` starts with a word that also names the truth.
    named = [column for column in columns if class_key(column.name) not in ("0", "1")]
    if any(column.name_matches(TRUTH, LABEL, PREDICTION, SCORE, ID) for column in named):
        return False
    lists = [other.columns[0] for other in others if len(other.columns) == len(columns) == 1]
    elsewhere = {key for column in lists for key in column.keys}
    for column in columns:
        number = as_number(column.name)
        if column.is_fractional and number is not None and number.denominator > 1:
            return True
        if not column.is_fractional and class_key(column.name) in column.keys | elsewhere:
            return True
    return False
