"""Monitoring's output folder: the latest report, the archive, and the indexes over them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from reportgen.app import output
from reportgen.app.output import INDEX, MODELS_MARK, stale_files
from reportgen.app.owner import Owner
from reportgen.app.saved import open_result
from reportgen.core.errors import InputError
from reportgen.document.archive_index import ledger_of
from reportgen.result.ledger import LatestRun, Ledger
from reportgen.result.report import Result
from reportgen.writers.archive_index import index_page, ledger_in, models_page
from reportgen.writers.formats import CAPTIONS, FIGURES, render

ARCHIVED = ("report.*", f"{FIGURES}/{CAPTIONS}")  # what the index links to


def write_with_archive(
    result: Result,
    folder: Path,
    formats: Sequence[str],
    templates: Path | None,
    owner: Owner | None = None,
) -> list[Path]:
    """Writes a monitoring report in `folder` and its archive, and updates the index.

    Returns the paths of the report in `folder`, and of the index.
    """
    assert result.monitor
    documents = render(result, formats, templates, index=INDEX)
    latest = output.report_files(folder, documents)
    period_folder = folder / "archive" / result.monitor.current
    with output.writing_in(folder):
        files = output.report_files(period_folder, _as_archived(documents)) | latest
        stale = [*stale_files(folder, formats), *stale_files(period_folder, formats)]
        archived: dict[str, list[str]] = {}
        for pattern in ARCHIVED:
            found = {*folder.glob(f"archive/*/{pattern}"), *(p for p in files if p.match(pattern))}
            for path in sorted(found - {*stale, *latest}):
                period, *rest = path.relative_to(folder / "archive").parts
                archived.setdefault(period, []).append("/".join(rest))
        ledger, earlier = ledger_of(result), _ledger_in(folder)
        # Deleting its archive takes back a run, such as one with a mistyped --as-of.
        if earlier and earlier.latest.period not in archived:
            earlier = earlier.model_copy(update={"latest": ledger.latest, "periods": {}})
        ledger = earlier.followed_by(ledger) if earlier else ledger
        files[folder / INDEX] = index_page(result, ledger, archived)
        stale = output.sparing_inputs(files, stale, {each.sha256 for each in result.inputs})
        output.replace_files(folder, (owner.claim(folder) if owner else {}) | files, stale)
    return [*latest, folder / INDEX]


def _as_archived(documents: Mapping[str, bytes]) -> dict[str, bytes]:
    """The documents for the archive, with the page's link to the index two folders longer."""
    copies, link = dict(documents), b'<a rel="index" href="'
    if "html" in copies:
        copies["html"] = copies["html"].replace(link, link + b"../../", 1)
    return copies


def _ledger_in(folder: Path) -> Ledger | None:
    """The folder's ledger, read from its index or else rebuilt from its saved reports."""
    index = folder / INDEX
    if index.is_file() and (ledger := ledger_in(index.read_bytes())):
        return ledger
    rebuilt = None
    for place in (*sorted(folder.glob("archive/*/")), folder):
        saved = [path for path in (place / "report.json", place / "report.pdf") if path.is_file()]
        with suppress(InputError):  # the index then says that it does not know
            if saved and (result := open_result(saved[0])).monitor:
                rebuilt = rebuilt.followed_by(ledger_of(result)) if rebuilt else ledger_of(result)
    return rebuilt


def write_models_index(folder: Path) -> dict[str, LatestRun]:
    """Writes one index over the monitoring folders below `folder`, and gives their last runs."""
    index = folder / INDEX
    if index.is_file() and MODELS_MARK not in index.read_bytes():
        raise InputError(
            f"{index} was not written by `reportgen index`, and is left as it is. "
            "Give the folder that holds the models' folders, or move that file."
        )
    with output.writing_in(folder):
        runs = {path.relative_to(folder).as_posix(): run for path, run in _monitored(folder)}
        if not runs:
            raise InputError(
                f"No subfolder of {folder} holds a monitoring report. "
                f"Write each with `reportgen monitor CONFIG --out {folder / 'NAME'}`."
            )
        files = {name: _newest_files(folder / name, run) for name, run in runs.items()}
        output.replace_files(folder, {index: models_page(runs, files)})
    return runs


def _monitored(folder: Path) -> Iterator[tuple[Path, LatestRun]]:
    for child in sorted(path for path in folder.iterdir() if path.is_dir()):
        if ledger := _ledger_in(child):
            yield child, ledger.latest
        elif any(child.glob("archive/*/report.*")):
            # Leaving it out could hide a failing model.
            raise InputError(
                f"The monitoring report in {child} cannot be read. Run `reportgen monitor` "
                "for it again, or move it away."
            )
        elif not child.is_symlink():
            yield from _monitored(child)


def _newest_files(folder: Path, run: LatestRun) -> list[str]:
    """The files that the index of models links to for this run, relative to `folder`.

    After a backfill, the newest report is in the archive only.
    """
    period_folder = folder / "archive" / run.period
    names = sorted(path.name for path in period_folder.glob("report.*")) or [
        "report.html",
        "report.pdf",
    ]
    found = []
    for name in [each for each in names if each.endswith((".html", ".pdf"))] or names:
        beside, archived = folder / name, period_folder / name
        if beside.is_file() and (not archived.is_file() or _is_copy(archived, beside)):
            found.append(name)
        elif archived.is_file():
            found.append(archived.relative_to(folder).as_posix())
    return [*found, INDEX] if (folder / INDEX).is_file() else found


def _is_copy(archived: Path, beside: Path) -> bool:
    content = beside.read_bytes()
    return archived.read_bytes() in (content, _as_archived({"html": content})["html"])
