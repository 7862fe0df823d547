"""The one way through: config, sample, evaluation, result, files."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path

from reportgen.app import output
from reportgen.app.assemble import assemble, now, today_in
from reportgen.app.output import stale_files
from reportgen.app.owner import Owner
from reportgen.app.previous import EarlierReport, open_previous, with_previous
from reportgen.app.saved import open_result, saved_json_for
from reportgen.config.job import Job, logo_of
from reportgen.core.errors import InputError
from reportgen.evaluation.discovery import with_segments
from reportgen.evaluation.mistakes import Mistakes, examples_of
from reportgen.evaluation.review import evaluate_sample
from reportgen.evaluation.suitability import require_suitable
from reportgen.prepare.discovery import searched_rows
from reportgen.prepare.load import LoadedRows, load_rows, read_sample
from reportgen.result.monitoring import Monitoring
from reportgen.result.report import Result
from reportgen.sample.rows import Sample
from reportgen.tasks.task import Settings
from reportgen.writers.formats import FIGURES, MISTAKES, output_format, render
from reportgen.writers.formats.mistakes import write as mistakes_csv

PASSED_OVER = (
    "{by} passes over the config's `monitor` section: it pools all periods and raises no alert. "
    "For trends and alerts, use {instead}."
)


def review(job: Job, earlier: EarlierReport | None = None) -> Result:
    """Reads the job's files, evaluates its models and judges them.

    `earlier` stands in for the file that `previous` names.
    """
    job, earlier = _ready(job), earlier or open_previous(job)
    has_examples = job.config.document.examples > 0
    if job.config.discover or has_examples:
        loaded = load_rows(job, for_mistakes=has_examples)
        return _reviewed(job, loaded.sample(), earlier, loaded)
    return _reviewed(job, read_sample(job), earlier)  # which frees the tables sooner


def review_with_mistakes(job: Job) -> tuple[Result, Mistakes]:
    """The same result as `review`, and the wrong rows, from one reading of the files."""
    job, earlier = _ready(job), open_previous(job)
    loaded = load_rows(job, for_mistakes=True)
    result = _reviewed(job, loaded.sample(), earlier, loaded)
    return result, Mistakes(job, loaded, result)


def _ready(job: Job) -> Job:
    logo_of(job)  # a wrong path is refused before the long work
    return replace(job, as_of=job.as_of or now().date())


def _reviewed(
    job: Job, sample: Sample, earlier: EarlierReport | None, loaded: LoadedRows | None = None
) -> Result:
    require_suitable(job, sample.facts)
    evaluation = evaluate_sample(sample, job)
    if loaded and job.config.discover:
        job.progress("Searching for segments")
        searched = searched_rows(loaded.plan, loaded.engine, loaded.prepared)
        evaluation = with_segments(evaluation, searched, Settings.of(job.config))
    if earlier:
        evaluation = with_previous(evaluation, earlier, sample.facts.inputs, job)
    result = assemble(job, evaluation, sample.facts.inputs)
    if loaded and job.config.document.examples:
        return result.model_copy(update={"examples": examples_of(job, loaded, result)})
    return result


def monitor(
    job: Job,
    as_of: date | None = None,
    *,
    restate: Sequence[str] = (),
    repeating: Monitoring | None = None,
) -> Result:
    """Evaluates the periods that ended before `as_of`.

    The stored periods that `restate` names are replaced by what the files hold. With `repeating`,
    that earlier run is computed again, and the history is read but not changed.
    """
    from reportgen.monitoring.run import monitor_settings, run_monitor

    if job.config.previous:
        problem = "a monitor compares with its reference periods. Remove it, or use `build`."
        raise job.refusal(("previous",), problem)
    if job.config.document.examples:
        problem = "a monitor's archive and notifications hold no rows. Remove it, or use `build`."
        raise job.refusal(("document", "examples"), problem)
    logo_of(job)
    timezone = monitor_settings(job).timezone
    day = as_of or today_in(timezone)
    run = run_monitor(
        replace(job, as_of=day), day, record=not repeating, restate=restate, repeating=repeating
    )
    return assemble(job, run.evaluation, run.inputs, run.monitoring)


def require_room(folder: Path, formats: Sequence[str], owner: Owner) -> None:
    """Refuses another's folder or files before the long work, and before a history changes."""
    names = [name for name in formats if name != FIGURES] + [output.INDEX] * owner.is_monitor
    files, job = output.report_files(folder, dict.fromkeys(names, b"")), owner.job
    tables = (job.config.labels, *job.config.models.values())
    with suppress(OSError):  # writing will name it
        owner.claim(folder)
        # First, because the advice for any other file in the way is to delete it.
        inputs = [job.folder / name for table in tables for name in table.file]
        for path in filter(Path.is_file, files):
            if any(each.is_file() and each.samefile(path) for each in inputs):
                raise output.input_in_the_way(path)
        output.refuse_to_overwrite_work(files)


def write(
    result: Result,
    folder: Path,
    formats: Sequence[str],
    templates: Path | None,
    *,
    mistakes: Mistakes | None = None,
    owner: Owner | None = None,
    saved_json: bytes | None = None,
    word_template: Path | None = None,
) -> list[Path]:
    """Writes the report's files in `folder`, and gives their paths.

    With `saved_json`, the result is an earlier one, and no other format is removed.
    """
    documents = {MISTAKES: _mistakes_file(mistakes)} if MISTAKES in formats else {}
    documents = (
        render(
            result,
            [each for each in formats if each != MISTAKES],
            templates,
            saved_json=saved_json,
            word_template=word_template,
        )
        | documents
    )
    files = output.report_files(folder, documents)
    with output.writing_in(folder):
        stale = [] if saved_json else stale_files(folder, formats)
        stale = output.sparing_inputs(files, stale, {each.sha256 for each in result.inputs})
        output.replace_files(folder, (owner.claim(folder) if owner else {}) | files, stale)
    return list(files)


def write_again(
    result: Result,
    saved: Path,
    folder: Path,
    formats: Sequence[str],
    templates: Path | None,
    word_template: Path | None = None,
) -> list[Path]:
    """Writes the result that was opened from `saved`."""
    beside = folder / output_format("json").file_name
    for name in formats:
        path = folder / output_format(name).file_name
        if path.is_file() and path.samefile(saved) and path.read_bytes() != result.to_json():
            raise InputError(
                f"{path} is the input, and would be overwritten. "
                f"Choose another --out, or leave {name} out of --format."
            )
    if "json" not in formats and _holds_another_result(beside, result):
        raise InputError(f"{beside} is another report. Choose another folder with --out.")
    content = saved_json_for(result, saved)
    return write(
        result, folder, formats, templates, saved_json=content, word_template=word_template
    )


def _holds_another_result(path: Path, result: Result) -> bool:
    try:
        other = open_result(path)
    except InputError:
        return False
    return any(
        getattr(other, key) != getattr(result, key) for key in ("verdict", "inputs", "provenance")
    )


def _mistakes_file(mistakes: Mistakes | None) -> bytes:
    if mistakes is None:
        raise InputError(
            "A saved report holds no rows, so it cannot list the mistakes. "
            "Use `reportgen build CONFIG --format mistakes`."
        )
    return mistakes_csv(mistakes.columns())


def refuse_mistakes_in_monitoring(formats: Sequence[str]) -> None:
    """Raises an InputError if the format `mistakes` is asked for."""
    if MISTAKES in formats:
        raise InputError(
            "Monitoring does not list the mistakes, since its archive keeps no rows. "
            "Use `reportgen build CONFIG --format mistakes`, with `where` to pick the rows."
        )


def publish(
    result: Result,
    folder: Path,
    formats: Sequence[str],
    templates: Path | None,
    mistakes: Mistakes | None = None,
    *,
    owner: Owner | None = None,
    word_template: Path | None = None,
) -> list[Path]:
    """Writes a new result. Monitoring also keeps its archive and index."""
    if result.monitor is None:
        return write(
            result,
            folder,
            formats,
            templates,
            mistakes=mistakes,
            owner=owner,
            word_template=word_template,
        )
    refuse_mistakes_in_monitoring(formats)
    from reportgen.app.archive import write_with_archive  # Jinja is slow to import

    return write_with_archive(result, folder, formats, templates, owner, word_template)
