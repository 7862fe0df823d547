r"""Spark writes a quote inside a quoted cell as \", where other tools double it."""

import re
from collections.abc import Iterable
from functools import partial
from itertools import islice
from pathlib import Path

from reportgen.sources.formats.text import CHUNK_BYTES
from reportgen.sources.temp_files import TempFiles

ESCAPED_QUOTE = b'\\"'
LINES_OF_EVIDENCE = 1_000
MAX_LINES_IN_CELL = 1_000
_CELL = rb'(?<![^,;|\t\n])"(?:%s)*+"(?![^,;|\t\r\n])'
DOUBLING_CELL = re.compile(_CELL % rb'[^"]++|""')
BACKSLASH_CELL = re.compile(_CELL % rb'[^"\\]++|\\[\s\S]')


def escapes_by_backslash(lines: Iterable[bytes]) -> bool:
    """Whether these CSV lines escape a quote by a backslash, and not by doubling it.

    True if some line parses only that way, and none parses only the other way.
    """
    readings = {
        (b'"' not in BACKSLASH_CELL.sub(b"", line), b'"' not in DOUBLING_CELL.sub(b"", line))
        for line in lines
    }
    return (True, False) in readings and (False, True) not in readings


def with_doubled_quotes(path: Path, temp_files: TempFiles) -> Path:
    """The file, or a copy in ordinary CSV if it escapes quotes by backslash."""
    with path.open("rb") as file:
        if not any(b"\\" in chunk for chunk in iter(partial(file.read, CHUNK_BYTES), b"")):
            return path
        file.seek(0)
        suspects = (line for line in file if ESCAPED_QUOTE in line)
        if not escapes_by_backslash(islice(suspects, LINES_OF_EVIDENCE)):
            return path
        file.seek(0)
        target, record = temp_files.new_file(), b""
        with target.open("wb") as out:
            for line in file:
                record += line
                is_open = b'"' in BACKSLASH_CELL.sub(b"", record)  # a cell may span lines
                if not is_open or record.count(b"\n") > MAX_LINES_IN_CELL:
                    out.write(doubled(record))
                    record = b""
            out.write(doubled(record))
    return target


def doubled(text: bytes) -> bytes:
    """Rewrites whole CSV rows so that each quote escaped by a backslash is doubled instead."""
    return BACKSLASH_CELL.sub(_doubled_cell, text)


def _doubled_cell(cell: re.Match[bytes]) -> bytes:
    pieces = cell[0][1:-1].split(b"\\\\")
    return b'"%s"' % b"\\".join(piece.replace(ESCAPED_QUOTE, b'""') for piece in pieces)
