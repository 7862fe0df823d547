"""The one place where errors become exit statuses. A crash never looks like a failed gate."""

import functools
import sys
import traceback
from collections.abc import Callable
from typing import ParamSpec, TextIO

import typer

from reportgen.errors import InputError, ReportgenError
from reportgen.secrets import redacted
from reportgen.streams import safe_streams

FAILED, REFUSED, BROKEN = 1, 2, 3
P = ParamSpec("P")


def say(*lines: str, to: TextIO | None = None) -> None:
    """Print lines that may hold users' text, with any control character made visible."""
    for line in lines:
        shown = "".join(
            c if c.isprintable() or (c.isspace() and c > "~") else repr(c)[1:-1] for c in line
        )
        print(shown, file=to or sys.stdout, flush=True)


def guarded(command: Callable[P, None]) -> Callable[P, None]:
    """Wraps a command so that any error prints a redacted message, and exits with 2 or 3."""

    @functools.wraps(command)
    def run(*args: P.args, **kwargs: P.kwargs) -> None:
        try:
            return command(*args, **kwargs)
        except typer.Exit:
            raise
        except ReportgenError as error:
            status = REFUSED if isinstance(error, InputError) else BROKEN
            message = f"Error: {error}"
        except KeyboardInterrupt:
            status, message = BROKEN, "Interrupted."
        except MemoryError:
            status, message = BROKEN, "Error: the machine ran out of memory."
        except BaseException as error:  # a panic in Polars is no Exception
            status = BROKEN
            message = f"{_crash_text(error)}This is a bug in reportgen, not a verdict."
        say(*redacted(message).split("\n"), to=sys.stderr)
        raise typer.Exit(status)

    return run


def _crash_text(error: BaseException) -> str:
    # Each library that is written in Rust has a class of its own by this name.
    if type(error).__name__ == "PanicException":
        place = "".join(traceback.format_tb(error.__traceback__))
        return f"{place}Error: a library that reportgen uses stopped unexpectedly.\n"
    return "".join(traceback.format_exception(error))


def run_program(program: Callable[[], object]) -> None:
    """Runs the command line, and exits with BROKEN if it succeeded but could not print.

    A closed pipe, as from `| head`, does not count.
    """
    with safe_streams() as output:
        try:
            program()
        except SystemExit as ending:
            if ending.code:
                raise
        sys.stdout.flush()
        if output.failure and not isinstance(output.failure, BrokenPipeError):
            say(f"Error: cannot print the output: {output.failure.strerror}.", to=sys.stderr)
            raise SystemExit(BROKEN)
