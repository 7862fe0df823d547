"""The commands that make a review, or a config for one."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from reportgen.cli.exits import say
from reportgen.cli.running import (
    USUAL_FORMATS,
    ConfigFile,
    FormatsOption,
    Out,
    Overrides,
    finish,
    review_and_write,
    start_typesetter,
)


def build(
    context: typer.Context,
    config: ConfigFile,
    out: Out = None,
    formats: FormatsOption = USUAL_FORMATS,
    overrides: Overrides = None,
) -> None:
    """Review the models in a config, and write the report."""
    start_typesetter(context, formats)
    from reportgen.config.load import job_from_file

    job = job_from_file(config, overrides or ())
    from reportgen.app.pipeline import PASSED_OVER

    if job.config.monitor:
        note = PASSED_OVER.format(by="build", instead="`reportgen monitor`")
        say(f"Note: {note}", to=sys.stderr)
    finish(*review_and_write(job, out, formats, config))


def quick(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Labels and scores, in one file.")],
    label: Annotated[str | None, typer.Option(metavar="COL", help="The true class.")] = None,
    score: Annotated[
        list[str] | None, typer.Option(metavar="COL", help="A model's score. May be repeated.")
    ] = None,
    prediction: Annotated[
        list[str] | None,
        typer.Option(metavar="COL", help="A model's hard labels. May be repeated."),
    ] = None,
    positive: Annotated[
        str | None, typer.Option(metavar="LABEL", help="The class to find.")
    ] = None,
    out: Out = None,
    formats: FormatsOption = USUAL_FORMATS,
    overrides: Overrides = None,
) -> None:
    """Review one file, with no config.

    Columns that you do not name are proposed from their names and values.
    """
    start_typesetter(context, formats)
    from reportgen.app.starter.quick import quick_job

    job, notes = quick_job(
        file,
        label=label,
        scores=score or (),
        prediction=prediction or (),
        positive=positive,
        overrides=overrides or (),
    )
    say(*notes)
    finish(*review_and_write(job, out, formats, file))


def init(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Labels and predictions.")],
    out: Annotated[Path, typer.Option(metavar="CONFIG", help="Never overwritten.")] = Path(
        "reportgen.yaml"
    ),
    overrides: Overrides = None,
) -> None:
    """Look at data files, and write a commented config for them."""
    from reportgen.app.starter.init import write_config

    say(*write_config(files, out, overrides or ()))
