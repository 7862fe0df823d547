"""Monitoring's output folder with its archive and index, and the index over many reports."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from reportgen.app import output
from reportgen.app.output import INDEX, stale_files
from reportgen.app.owner import Owner
from reportgen.app.saved import open_result
from reportgen.core.errors import InputError
from reportgen.document.archive_index import ledger_of
from reportgen.result.ledger import LatestRun, Ledger
from reportgen.result.report import Result
from reportgen.writers.archive_index import FolderPage, index_page, ledger_in
from reportgen.writers.formats import CAPTIONS, FIGURES, render

ARCHIVED = ("report.*", f"{FIGURES}/{CAPTIONS}")  # what the index links to
LINKED = (".html", ".pdf", ".json")


def write_with_archive(
    result: Result,
    folder: Path,
    formats: Sequence[str],
    templates: Path | None,
    owner: Owner | None = None,
    word_template: Path | None = None,
) -> list[Path]:
    """Writes a monitoring report in `folder` and its archive, and updates the index.

    Returns the paths of the report in `folder`, and of the index.
    """
    assert result.monitor
    documents = render(result, formats, templates, index=INDEX, word_template=word_template)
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


@dataclass(frozen=True)
class FolderReports:
    """The reports in and below a folder, each by its path from there."""

    runs: dict[str, LatestRun] = field(default_factory=dict)  # each monitor's last
    reviews: dict[str, Result] = field(default_factory=dict)
    files: dict[str, list[str]] = field(default_factory=dict)  # to link to
    unread: list[str] = field(default_factory=list)  # reports kept in no format that can be opened


def write_folder_index(folder: Path) -> tuple[Path, list[str], bool]:
    """Writes one index over the monitors and the reviews below `folder`.

    Gives its path, a line for each report, and whether a monitor fails.
    """
    index, found = folder / INDEX, FolderReports()
    if index.is_file() and not output.is_folder_index(index.read_bytes()):
        raise InputError(
            f"{index} was not written by `reportgen index`, and is left as it is. "
            "Give the folder that holds the reports' folders, or move that file."
        )
    with output.writing_in(folder):
        _gather(folder, folder, found)
        if not (found.runs or found.reviews):
            raise InputError(
                f"No subfolder of {folder} holds a report.json or report.pdf. Write each with "
                f"`reportgen build CONFIG --out {folder / 'NAME'}`, or with `reportgen monitor`."
            )
        page = FolderPage(found.runs, found.reviews, found.unread)
        output.replace_files(folder, {index: page.html(found.files)})
    return index, page.lines(), any(run.verdict == "fail" for run in found.runs.values())


def _gather(place: Path, top: Path, found: FolderReports) -> None:
    _gather_reviews(place, top, found)
    for child in sorted(path for path in place.iterdir() if path.is_dir()):
        name = child.relative_to(top).as_posix()
        if ledger := _ledger_in(child):
            found.runs[name] = ledger.latest
            found.files[name] = _newest_files(child, ledger.latest)
        elif any(child.glob("archive/*/report.*")):
            # Leaving it out could hide a failing model.
            raise InputError(
                f"The monitoring report in {child} cannot be read. Run `reportgen monitor` "
                "for it again, or move it away."
            )
        elif not child.is_symlink():
            _gather(child, top, found)


def _gather_reviews(place: Path, top: Path, found: FolderReports) -> None:
    """Adds the review that the folder holds as report.*, and any that were kept by other names."""
    files = sorted(path for path in place.iterdir() if path.is_file())
    saved = [path for path in files if path.suffix.lower() in (".json", ".pdf")]
    for path in sorted(saved, key=lambda each: each.stem != "report"):
        is_usual = path.stem == "report"
        name = (place if is_usual and place != top else path.with_suffix("")).relative_to(top)
        if name.as_posix() in found.files or not (is_usual or _may_be_a_report(path)):
            continue
        try:
            result = open_result(path)
        except InputError:
            if is_usual:  # leaving it out could hide a release that failed
                raise
            continue
        if not (result.monitor or result in found.reviews.values()):  # a copy is no release
            formats = (each for each in files if each.stem == path.stem and each.suffix in LINKED)
            found.reviews[name.as_posix()] = result
            found.files[name.as_posix()] = [each.relative_to(top).as_posix() for each in formats]
    if (place / "report.html").is_file() and not any(path.stem == "report" for path in saved):
        found.unread.append(place.relative_to(top).as_posix())


def _may_be_a_report(path: Path) -> bool:
    """By its first bytes, so that a large file of predictions is not parsed."""
    with path.open("rb") as file:
        start = file.read(100)
    return start.startswith(b"%PDF") or b'"schema_version"' in start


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
