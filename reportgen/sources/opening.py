"""From a source's `file` or `query` to its parts, wherever they lie."""

from collections.abc import Iterator
from os.path import expanduser, isdir, realpath

from reportgen.sources.database import read_query
from reportgen.sources.formats import typed
from reportgen.sources.formats.detect import open_file
from reportgen.sources.formats.part import SourceRequest, TablePart
from reportgen.sources.paths import SourceFile, find_files, is_url, shown_path
from reportgen.sources.table_formats import DELTA_LOG, read_delta


def open_parts(request: SourceRequest) -> Iterator[tuple[SourceFile | None, TablePart]]:
    """Opens each file, frame, query or Delta table of a source, in the config's order.

    Yields (file, part), where the file is None for all but files. Refuses one that is named twice.
    """
    if request.source.query:
        yield None, read_query(request)
    job, seen = request.job, set()
    listings: dict[str, list[str]] = {}

    def refuse_repeat(location: str, name: str) -> None:
        if location in seen:
            problem = f"{name} is listed twice, and would count twice."
            raise job.refusal((*request.key, "file"), problem)
        seen.add(location)

    for given in request.source.file:
        if given in job.frames:
            yield None, typed.read_frame(job.frames[given], given)
        elif isinstance(found := _delta_table_or_files(given, request, listings), str):
            name = shown_path(given, job.folder)
            refuse_repeat(found, name)
            yield None, read_delta(found, name, request)
        else:
            for file in found:
                refuse_repeat(file.name if is_url(given) else realpath(file.path), file.name)
                yield file, open_file(file, request)


def _delta_table_or_files(
    given: str, request: SourceRequest, listings: dict[str, list[str]]
) -> str | list[SourceFile]:
    if is_url(given):
        from reportgen.sources.object_store import StorePath

        remote = StorePath(given, request, listings)
        return given.rstrip("/") if remote.is_delta_table() else remote.download()
    path = request.job.folder / expanduser(given)  # noqa: PTH111 (never raises)
    if isdir(path / DELTA_LOG):  # noqa: PTH112 (never raises)
        return realpath(path)
    return find_files(request.job, given, (*request.key, "file"))
