"""From a packed or encoded file to one in plain UTF-8."""

import codecs
import gzip
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path

import webencodings

from reportgen.core.errors import InputError, quoted
from reportgen.sources import limits
from reportgen.sources.formats.part import SourceRequest, TempFiles

CHUNK_BYTES = 1 << 20


def decompress(path: Path, name: str, request: SourceRequest) -> Path:
    most = max(limits.MAX_GZIP_BYTES, limits.MAX_GZIP_RATIO * path.stat().st_size)
    target = request.temp_files.new_file()
    try:
        with gzip.open(path) as packed, target.open("wb") as out:
            while chunk := packed.read(CHUNK_BYTES):
                out.write(chunk)
                if out.tell() > most:
                    raise InputError(
                        f"{name} unpacks to more than the limit of {most // limits.MEGABYTE:,} MB. "
                        "If it is what you meant, unpack it first."
                    )
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{name} is a damaged gzip file: {error}. Copy it again.") from None
    return target


def as_utf8(path: Path, name: str, request: SourceRequest) -> Path:
    """The file itself if it is UTF-8, or else a temporary copy that is."""
    with path.open("rb") as file, decoding(name, request):
        chunks = iter(partial(file.read, CHUNK_BYTES), b"")
        texts, encoding = webencodings.iter_decode(chunks, _encoding(request), errors="strict")
        if encoding.name == "utf-8":
            return path
        target = request.temp_files.new_file()
        with target.open("w", encoding="utf-8", newline="") as out:
            out.writelines(texts)
    return target


def refuse_unfinished(path: Path, name: str) -> None:
    """Refuses a text file that ends in NUL bytes, as a crash or a broken copy leaves it."""
    with path.open("rb") as file:
        start = file.read(4)
        file.seek(max(0, path.stat().st_size - 1))
        is_wide = b"\0" in start and any(start)  # UTF-16 with no mark has a message of its own
        if file.read(1) == b"\0" and not is_wide:
            raise InputError(
                f"{name} is damaged: it ends in NUL bytes, as a file does that was not written "
                "to its end, so rows may be missing. Export or copy it again."
            )


def lines_of(path: Path, name: str, request: SourceRequest) -> Iterator[str]:
    with path.open(encoding="utf-8-sig", newline="") as file, decoding(name, request):
        # Python's csv module, used carelessly on Windows, ends each line with \r\r\n.
        after_return = False
        for line in iter(partial(file.readline, limits.MAX_LINE_CHARACTERS + 1), ""):
            if len(line) > limits.MAX_LINE_CHARACTERS:
                raise InputError(
                    f"{name} has a line longer than the limit of "
                    f"{limits.MAX_LINE_CHARACTERS:,} characters. Is it a table?"
                )
            if not (after_return and line == "\r\n"):
                yield line
            after_return = line.endswith("\r")


@contextmanager
def decoding(name: str, request: SourceRequest) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise InputError(
            f"{name} is not {request.source.encoding or 'UTF-8'} text. State its encoding, as in "
            f"{request.setting('encoding', 'gbk')} (Chinese Windows) or cp1252 (Western), or save "
            "it as UTF-8."
        ) from None


def _encoding(request: SourceRequest) -> object:
    label = request.source.encoding or "utf-8"
    try:
        "".encode(label if webencodings.lookup(label) is None else "utf-8")
    except (LookupError, ValueError):
        raise request.job.refusal(
            (*request.key, "encoding"),
            f"{quoted(label)} is not an encoding. Try utf-8, gbk, big5, shift_jis or cp1252.",
        ) from None
    return webencodings.lookup(label) or webencodings.Encoding(label, codecs.lookup(label))


# Spark writes a quote inside a quoted cell as \", where other tools double it.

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
