"""Puts finished documents in a folder. It replaces only reportgen's own, and leaves none stale."""

import os
import shutil
import signal
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path

from reportgen.core.errors import InputError, MachineError, quoted, require_extra, suggestion
from reportgen.writers.formats import CAPTIONS, FIGURES, FORMAT_NAMES, figure_mark, output_format

# Tells the files that an earlier run wrote from everyone else's, by the mark that each holds.


INDEX = "index.html"
FOLDER_MARKS = (b'<table id="models">', b'<table id="releases-1">')


def stale_files(folder: Path, formats: Iterable[str]) -> list[Path]:
    """The files in `folder` that an earlier run wrote, in formats other than `formats`."""
    others = set(FORMAT_NAMES) - set(formats)
    paths = {name: folder / output_format(name).file_name for name in others - {FIGURES}}
    stale = [path for name, path in paths.items() if path.is_file() and _is_ours(path, name)]
    return stale + (_our_figures(folder / FIGURES) if FIGURES in others else [])


def dropped_figures(new_files: Collection[Path]) -> list[Path]:
    """The figures of an earlier run that a new set of figures has no file for."""
    folders = [path.parent for path in new_files if path.name == CAPTIONS]
    return [path for each in folders for path in _our_figures(each) if path not in new_files]


def is_folder_index(page: bytes) -> bool:
    """Whether `reportgen index` wrote the page, as against a monitor or someone else."""
    return any(mark in page for mark in FOLDER_MARKS)


def refuse_to_overwrite_work(new_files: Mapping[Path, bytes]) -> None:
    """Raises an InputError if a path holds a file that is not reportgen's, or no longer is."""
    formats = {output_format(name).file_name: name for name in FORMAT_NAMES} | {INDEX: "html"}
    for path, content in new_files.items():
        name = FIGURES if is_figure(path) else formats.get(path.name)
        if not (name and path.is_file() and path.stat().st_size):
            continue
        problem = None if _is_ours(path, name) else "was edited, or was not written by reportgen"
        if (
            path.name == INDEX
            and is_folder_index(path.read_bytes())
            and not is_folder_index(content)
        ):
            problem = "is the page of `reportgen index`"
        if problem:
            raise InputError(
                f"{path} {problem}, so nothing was written. "
                "Rename or delete it, or choose another folder with --out."
            )


def sparing_inputs(
    new_files: Iterable[Path], stale: Iterable[Path], hashes: Collection[str | None]
) -> list[Path]:
    """The stale files that are no input. Raises an InputError if a new file would replace one.

    An input is known by its SHA-256, whatever path or link it was read through.
    """

    def is_input(path: Path) -> bool:
        return path.is_file() and sha256(path.read_bytes()).hexdigest() in hashes

    if path := next(filter(is_input, new_files), None):
        raise input_in_the_way(path)
    return [path for path in stale if not is_input(path)]


def input_in_the_way(path: Path) -> InputError:
    return InputError(f"{path} is an input, and would be overwritten. Choose another --out.")


def is_figure(path: Path) -> bool:
    return path.suffix in (".svg", ".png") or path.name == CAPTIONS


def _our_figures(folder: Path) -> list[Path]:
    figures = (path for path in folder.glob("*") if is_figure(path) and path.is_file())
    return [path for path in figures if _is_ours(path, FIGURES)]


def _is_ours(path: Path, format_name: str) -> bool:
    mark = output_format(format_name).mark
    if format_name == FIGURES:
        return figure_mark(path.name).encode() in path.read_bytes()
    if output_format(format_name).is_editable:
        return path.read_bytes().endswith(mark)
    if format_name != "pdf":
        return mark in path.read_bytes()
    from reportgen.writers.formats.pdf import annotated_pages, attached_result
    from reportgen.writers.pdf.seal import is_untouched

    try:
        if is_untouched(path.read_bytes()):
            return True
        return mark in attached_result(path) and not annotated_pages(path)
    except (InputError, OSError):
        return False


DEFAULT_FORMATS = ("html", "pdf", "json")


def chosen_formats(formats: str | Iterable[str]) -> list[str]:
    """The formats in one comma-separated text or several, each once. An unknown one is refused."""
    names = (formats if isinstance(formats, str) else ",".join(formats)).split(",")
    chosen = list(dict.fromkeys(name.strip().lower() for name in names if name.strip()))
    for name in chosen or [""]:
        if name not in FORMAT_NAMES:
            raise InputError(f"{quoted(name)} is not a format. {suggestion(name, FORMAT_NAMES)}")
        if extra := output_format(name).extra:
            require_extra(extra, f"The format {name}")
    return chosen


def report_files(folder: Path, documents: Mapping[str, bytes]) -> dict[Path, bytes]:
    """The path in `folder` of each format's content."""
    return {
        folder / (output_format(name).file_name if name in FORMAT_NAMES else name): content
        for name, content in documents.items()
    }


@contextmanager
def writing_in(folder: Path) -> Iterator[None]:
    """Creates `folder` and locks it against other runs. An OSError becomes a MachineError."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if sys.platform == "win32":
            yield
            return
        import fcntl

        descriptor = os.open(folder, os.O_RDONLY)
        try:
            # Some network file systems cannot lock a folder. Each file is still whole there.
            with suppress(OSError):
                fcntl.flock(descriptor, fcntl.LOCK_EX)
                for leftover in folder.glob(".reportgen-*.tmp"):
                    leftover.unlink()
            yield
        finally:
            os.close(descriptor)
    except OSError as error:
        raise MachineError(
            f"Cannot write the report in {folder}: {error.strerror or error}. "
            "Make room or give permission there, or choose another folder with --out."
        ) from None


def replace_files(folder: Path, files: Mapping[Path, bytes], stale: Iterable[Path] = ()) -> None:
    """Writes `files` and removes `stale`, in or below `folder`. Call it inside `writing_in`.

    No file changes until every new one is on the disk. If one cannot be put in place, the old ones
    are restored. A kill that cannot be caught may leave some missing, but never a mix of two runs.
    """
    refuse_to_overwrite_work(files)
    stale = [*stale, *dropped_figures(files)]
    drafts = {path: folder / f".reportgen-{os.getpid()}-{n}.tmp" for n, path in enumerate(files)}
    backups = {
        path: folder / f".reportgen-{os.getpid()}-old-{n}.tmp"
        for n, path in enumerate([*stale, *files])
        if path.is_file()
    }
    try:
        for path, draft in drafts.items():
            if path.is_dir():
                raise IsADirectoryError(f"{path} is a folder")
            with draft.open("wb") as file:
                file.write(files[path])
                file.flush()
                os.fsync(file.fileno())
        for path, backup in backups.items():
            with _naming(path):
                shutil.copy2(path, backup, follow_symlinks=False)
        for path in files:
            path.parent.mkdir(parents=True, exist_ok=True)
        with _uninterrupted():
            _swap(drafts, backups)
    finally:
        for temporary in (*drafts.values(), *backups.values()):
            with suppress(OSError):  # Windows keeps the copy of a read-only file
                temporary.unlink()
    for emptied in {path.parent for path in stale if path.parent.name == FIGURES} - {folder}:
        with suppress(OSError):  # it still holds something
            emptied.rmdir()


def _swap(drafts: Mapping[Path, Path], backups: Mapping[Path, Path]) -> None:
    """Removes the old files, then puts each draft at its path; or undoes it all.

    The last draft replaces its old file in one step between the two, so that file is never absent.
    """
    last = next(reversed(list(drafts)))
    removals = [(path, None) for path in backups if path != last]
    changed = set()
    try:
        for path, draft in (*removals, *reversed(list(drafts.items()))):
            with _naming(path):
                _put(draft, path)
            changed.add(path)
    except (MachineError, OSError):
        for path in changed:
            _put(backups.get(path), path)
        raise


def _put(source: Path | None, path: Path) -> None:
    if source:
        source.replace(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError as error:  # on Windows, also a file that another program has open
        raise MachineError(
            f"Cannot replace {path}: {error.strerror or error}. No file was changed. "
            "Close it if it is open in another program, or choose another folder with --out."
        ) from None


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Put off Ctrl-C and a polite kill, so that the formats never show two different runs."""
    received: list[int] = []
    previous = {}
    with suppress(ValueError):  # only the main thread may handle signals
        for number in (signal.SIGINT, signal.SIGTERM):
            previous[number] = signal.signal(number, lambda caught, _: received.append(caught))
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        for caught in received:
            signal.raise_signal(caught)
