"""What the commands share: their options, and how a report is written and summed up."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from reportgen.cli.exits import FAILED
from reportgen.writers.formats import FORMAT_NAMES

if TYPE_CHECKING:
    from reportgen.config.job import Job
    from reportgen.evaluation.mistakes import Mistakes
    from reportgen.result.report import Result


# What every command that writes a report does: show progress, write, summarise and exit.


def start_typesetter(context: typer.Context, formats: list[str]) -> None:
    """Starts the process that typesets the PDF, if a PDF is asked for.

    Call it before the slow imports, so that the two processes load side by side.
    """
    if "pdf" in "".join(formats).lower():
        from reportgen.writers.pdf.typesetter import in_second_process

        context.with_resource(in_second_process())


@contextmanager
def _progress() -> Iterator[Callable[[str], None]]:
    if not sys.stderr.isatty():
        yield lambda step: None
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status("Starting") as status:
        yield lambda step: status.update(Text(step))


def run_and_write(
    job: "Job",
    compute: "Callable[[Job], tuple[Result, Mistakes | None]]",
    out: Path | None,
    formats: list[str],
    *,
    source: Path,
    is_monitor: bool = False,
) -> "tuple[Result, list[Path]]":
    """The job's result, and the files that it was written to.

    Without `out`, the folder is named for `source`: the config, or the file of `quick`.
    """
    from reportgen.app import output, pipeline
    from reportgen.app.owner import Owner
    from reportgen.config.job import templates_of, word_template_of

    chosen, templates = output.chosen_formats(formats), templates_of(job)
    word_template = word_template_of(job)
    folder = out or Path("reports", source.stem)
    owner = Owner(job, is_monitor, is_default_folder=out is None)
    pipeline.require_room(folder, chosen, owner)
    with _progress() as progress:
        result, mistakes = compute(replace(job, progress=progress))
        progress(f"Writing {', '.join(chosen)}")
        written = pipeline.publish(
            result, folder, chosen, templates, mistakes, owner=owner, word_template=word_template
        )
    return result, written


def review_and_write(
    job: "Job", out: Path | None, formats: list[str], source: Path
) -> "tuple[Result, list[Path]]":
    """As `run_and_write`, for a review. Wrong rows are kept only if a format lists them."""
    from reportgen.app.output import chosen_formats
    from reportgen.app.pipeline import review, review_with_mistakes
    from reportgen.writers.formats import MISTAKES

    if MISTAKES in chosen_formats(formats):
        return run_and_write(job, review_with_mistakes, out, formats, source=source)
    return run_and_write(job, lambda job: (review(job), None), out, formats, source=source)


def finish(result: "Result", written: list[Path]) -> None:
    """Prints the summary, and exits with the verdict's status."""
    from reportgen.cli.terminal import print_summary

    print_summary(result, written)
    raise typer.Exit(FAILED if result.verdict == "fail" else 0)


# The arguments and options that several commands share.

ConfigFile = Annotated[Path, typer.Argument(metavar="CONFIG", help="The YAML config.")]
Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Where to write. Default: reports/<its name>/.")
]
FormatsOption = Annotated[
    list[str],
    typer.Option(
        "--format",
        metavar="LIST",
        help=f"Any of {', '.join(FORMAT_NAMES)}. May be repeated.",
    ),
]
USUAL_FORMATS, RENDERED_FORMATS = ["html,pdf,json"], ["html,pdf"]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Override the config: labels.encoding=gbk."),
]
LanguageOption = Literal["en", "zh"]
