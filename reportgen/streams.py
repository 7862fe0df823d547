"""Standard output and error that cannot crash the program, whatever they are connected to."""

import io
import os
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO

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
