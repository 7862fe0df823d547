"""Names a setting in a message the way that the user would type it: as a key, or as a flag."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from reportgen.config.job import Job, KeyPath, Origin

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
