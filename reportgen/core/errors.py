"""The errors that reportgen raises on purpose, and help with wording them."""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec

# The errors that reportgen raises on purpose, and help with wording them.


class ReportgenError(Exception):
    """A report could not be made. The message names the cause and the fix."""


class InputError(ReportgenError):
    """The command, the config or a file is at fault (exit status 2)."""


class MachineError(ReportgenError):
    """The machine is at fault: a missing library or font, a full disk (exit status 3)."""


def quoted(text: object, longest: int = 80) -> str:
    """A user's value, safe to print: control characters escaped and length bounded."""
    shown = str(text)
    return repr(shown if len(shown) <= longest else f"{shown[:longest]}…")


def listing(names: Iterable[object], most: int = 12) -> str:
    """The first `most` names, quoted, for a message.

    >>> listing(["a", "b", "c"], most=2)
    "'a', 'b' and 1 more"
    """
    names = list(names)
    shown = ", ".join(quoted(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def suggestion(typed: str, choices: Iterable[str], most: int = 12) -> str:
    """A sentence that offers the nearest of `choices`, or else lists them, or the nearest few."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if nearest := get_close_matches(typed.casefold()[:200], by_folded, n=1):
        return f"Did you mean {quoted(by_folded[nearest[0]])}?"
    return choices_for(typed, list(by_folded.values()), most)


NEAREST_SHOWN = 5


def choices_for(typed: str, choices: list[str], most: int = 12) -> str:
    """A sentence that lists the choices or, past `most` of them, the few that are nearest."""
    if len(choices) <= most:
        return f"Choose from {listing(choices, most)}."
    typed = typed.casefold()[:200]
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(typed, by_folded, n=NEAREST_SHOWN, cutoff=0)
    shown = listing(map(by_folded.get, nearest))
    return f"Choose from {len(choices):,} names, of which the nearest are {shown}."


# The libraries that a plain install lacks, and what to install when one is needed.

MODULES_OF_EXTRA = {
    "sql": ("sqlalchemy",),
    "cloud": ("obstore", "deltalake"),
    "notify": ("apprise",),
    "office": ("docx", "xlsxwriter"),
    "spark": ("pyspark", "pyarrow"),
}


def require_extra(extra: str, feature: str) -> None:
    """Raises a MachineError that says what to install, unless the extra is there.

    `feature` starts the message, as in "Reading a database". Nothing is imported.
    """
    if not all(map(find_spec, MODULES_OF_EXTRA[extra])):
        raise MachineError(
            f"{feature} needs the extra reportgen[{extra}]. "
            f'In a checkout of reportgen, run: pip install ".[{extra}]"'
        )
