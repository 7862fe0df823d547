"""What the readers refuse to go past, and how their messages name a setting."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from reportgen.config.job import Job, KeyPath, Origin

# What the readers refuse to go past. docs/input.md lists the same numbers.

MAX_CLASSES = 2_000
MAX_SLICE_VALUES = 1_000
MAX_FAIRNESS_GROUPS = 200
MAX_SPELLINGS = 20_000  # distinct texts in a column of classes, slices or splits
MAX_LABEL_SETS = 2_000_000  # the same, where a cell lists several classes
MAX_COLUMNS = 20_000
MAX_FILES = 20_000
MAX_ROWS = 2**32 - 2  # in one table of the embedded engine: Polars counts rows in 32 bits
MAX_LINE_CHARACTERS = 1_000_000
MAX_TITLE_ROWS = 50
MAX_DISTINCT_MINUTES = 10_000_000

MEGABYTE = 1_000_000
# A gzip file may unpack to the larger of these two.
MAX_GZIP_BYTES = 500 * MEGABYTE
MAX_GZIP_RATIO = 100
MAX_WORKBOOK_BYTES = 500 * MEGABYTE
MAX_WORKBOOK_CELLS = 20_000_000
MAX_JSON_DOCUMENT_BYTES = 500 * MEGABYTE

# Past this many rows the embedded engine counts instead of keeping them, however large the machine.
MAX_ROWS_IN_MEMORY = 21_000_000


# Names a setting in a message the way that the user would type it: as a key, or as a flag.

QUICK_FLAGS = {
    "column": "--label",
    "score": "--score",
    "prediction": "--prediction",
    "positive_label": "--positive",
}


@dataclass(frozen=True)
class CommandLine(Origin):
    """The origin of a job that has no config: `flags` stand for some keys, `--set` for the rest."""

    flags: Mapping[str, str] = field(default_factory=dict)

    def describe(self, key: KeyPath, problem: str) -> str:
        if not key or key[-1] == "file":
            return problem
        return f"{self.flags.get(str(key[-1]), dotted(key))}: {problem}"


def dotted(key: KeyPath) -> str:
    """A key path as text, such as `labels.file`."""
    return ".".join(map(str, key))


def setting(job: Job, key: KeyPath, value: str) -> str:
    """The key with this value, as `key: value` or, with no config file, as a flag."""
    if not isinstance(job.origin, CommandLine):
        return f"`{dotted(key)}: {value}`"
    flag = job.origin.flags.get(str(key[-1]))
    return f"`{flag} {value}`" if flag else f"`--set {dotted(key)}={value}`"
