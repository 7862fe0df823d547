"""Typesets in a second process, which loads WeasyPrint while the first reads and evaluates.

That saves a fifth of a small run. multiprocessing would not do: it runs the caller's script again,
and its worker outlives a parent that is killed. This one ends when its input does.
"""

import gc
import os
import pickle
import subprocess
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import ParamSpec, TypeVar

from reportgen.core.errors import MachineError, ReportgenError

P = ParamSpec("P")
T = TypeVar("T")

_process: ContextVar[subprocess.Popen[bytes] | None] = ContextVar("typesetter", default=None)
_meanwhile: ContextVar[Callable[[], None]] = ContextVar("meanwhile", default=lambda: None)


@contextmanager
def in_second_process() -> Iterator[None]:
    """Starts the process that `call` uses in this context, unless WeasyPrint is loaded here."""
    if "weasyprint" in sys.modules:
        yield
        return
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        start_new_session=True,  # Ctrl-C is for the first process to answer
    ) as process:
        token = _process.set(process)
        try:
            yield
        finally:
            _process.reset(token)
            process.kill()


@contextmanager
def meanwhile(work: Callable[[], None]) -> Iterator[None]:
    """In this context, `call` does `work` while the second process is busy."""
    token = _meanwhile.set(work)
    try:
        yield
    finally:
        _meanwhile.reset(token)


def call(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Calls a function of `typesetting`, in the second process if there is one."""
    process = _process.get()
    if process is None:
        return function(*args, **kwargs)
    assert process.stdin and process.stdout
    with suppress(OSError):  # then there will be no reply either
        pickle.dump((function, args, kwargs), process.stdin)
        process.stdin.flush()
    _meanwhile.get()()
    try:
        outcome: T | Exception = pickle.load(process.stdout)
    except (OSError, EOFError, pickle.UnpicklingError):
        with suppress(OSError):
            process.stdin.close()
        raise MachineError(
            f"The process that lays out the PDF stopped with status {process.wait()}, perhaps for "
            "lack of memory. The other formats work without it: --format html,json."
        ) from None
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _serve() -> None:
    from reportgen.writers.pdf.typesetting import warm_up

    gc.disable()  # as in `formats.render`
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a library prints is no reply
    with suppress(ReportgenError):  # the first call will raise it again
        warm_up()
    with suppress(EOFError, BrokenPipeError):
        while True:
            function, args, kwargs = pickle.load(sys.stdin.buffer)
            try:
                outcome = function(*args, **kwargs)
            except ReportgenError as error:
                outcome = error
            except Exception:
                outcome = RuntimeError(traceback.format_exc())
            pickle.dump(outcome, replies)
            replies.flush()


if __name__ == "__main__":
    _serve()
