"""The one place where errors become exit statuses. A crash never looks like a failed gate."""

import functools
import io
import os
import re
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ParamSpec, TextIO

import typer

from reportgen.core.errors import InputError, ReportgenError
from reportgen.core.secrets import redacted

# Standard output and error that cannot crash the program, whatever they are connected to.

STDOUT, STDERR = 1, 2
RUST_PANIC = re.compile(rb"thread .* panicked")
RELAY_SECONDS = 0.2  # Spark's JVM keeps the pipe open after the program is done


class Outlet(io.RawIOBase):
    """A file descriptor that remembers a failed write instead of raising it."""

    def __init__(self, descriptor: int) -> None:
        self._file = open(descriptor, "wb", buffering=0, closefd=False)  # noqa: SIM115
        self.failure: OSError | None = None

    def write(self, data: Any) -> int | None:
        if self.failure is None:
            try:
                return self._file.write(data)
            except OSError as error:
                self.failure = error
        return len(data)

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return self._file.isatty()

    def fileno(self) -> int:
        return self._file.fileno()


@contextmanager
def safe_streams() -> Iterator[Outlet]:
    """Replaces sys.stdout and sys.stderr, for good, with streams whose writes never raise.

    Yields the Outlet under stdout, whose `failure` says whether output was lost.
    """
    # Otherwise a report's file could take a closed stream's number, and receive its text.
    while (spare := os.open(os.devnull, os.O_RDWR)) <= STDERR:
        os.set_inheritable(spare, True)
    os.close(spare)
    output, errors = Outlet(STDOUT), Outlet(os.dup(STDERR))
    sys.stdout, sys.stderr = _as_text(output, sys.stdout), _as_text(errors, sys.stderr)
    with _without_panics(errors):
        yield output


def _as_text(outlet: Outlet, replaced: TextIO | None) -> TextIO:
    # A console that cannot show a character must not turn a finished report into a crash.
    encoding = replaced.encoding if replaced else "utf-8"
    return io.TextIOWrapper(
        io.BufferedWriter(outlet), encoding, "backslashreplace", line_buffering=True
    )


@contextmanager
def _without_panics(errors: Outlet) -> Iterator[None]:
    """Filters Rust's panic messages from stderr, which it prints even if the program recovers."""
    reading, writing = os.pipe()
    os.dup2(writing, STDERR)
    os.close(writing)
    relay = threading.Thread(target=_relay, args=(reading, errors), daemon=True)
    relay.start()
    try:
        yield
    finally:
        os.dup2(errors.fileno(), STDERR)
        relay.join(RELAY_SECONDS)


def _relay(descriptor: int, errors: Outlet) -> None:
    """Passes on what libraries print, up to the first panic, whose text has no marked end."""
    has_panicked = False
    with open(descriptor, "rb") as lines:
        for line in lines:
            has_panicked = has_panicked or RUST_PANIC.search(line) is not None
            if line.strip() and not has_panicked:
                errors.write(line)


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
