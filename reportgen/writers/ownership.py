"""Tells the files that an earlier run wrote from everyone else's, by the mark that each holds."""

from collections.abc import Collection, Iterable
from pathlib import Path

from reportgen.errors import InputError
from reportgen.writers.formats import CAPTIONS, FIGURES, FORMAT_NAMES, figure_mark, output_format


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


def refuse_to_overwrite_work(new_files: Iterable[Path]) -> None:
    """Raises an InputError if a path holds an edited Word or Excel file, or a user's figure."""
    formats = {name: output_format(name) for name in FORMAT_NAMES}
    editable = {each.file_name: name for name, each in formats.items() if each.is_editable}
    for path in new_files:
        name = FIGURES if is_figure(path) else editable.get(path.name)
        if name and path.is_file() and not _is_ours(path, name):
            raise InputError(
                f"{path} was edited, or was not written by reportgen, so nothing was written. "
                "Rename or delete it, or choose another folder with --out."
            )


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
    from reportgen.writers.pdf_attachment import attached_result  # pypdf is slow to import

    try:
        return mark in attached_result(path)
    except InputError:
        return False
