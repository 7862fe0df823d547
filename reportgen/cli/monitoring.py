"""The commands that watch a model in production."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from reportgen.cli.exits import BROKEN, FAILED, say
from reportgen.cli.running import (
    USUAL_FORMATS,
    ConfigFile,
    FormatsOption,
    Out,
    Overrides,
    run_and_write,
    start_typesetter,
)


def monitor(
    context: typer.Context,
    config: ConfigFile,
    as_of: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="Count periods that ended before it. Default: today."),
    ] = None,
    restate: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PERIOD",
            help="Replace this stored period, or `all`, by what the files hold. May be repeated.",
        ),
    ] = None,
    import_history: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            exists=True,
            dir_okay=False,
            help="First copy this SQLite history into the config's, which must be empty.",
        ),
    ] = None,
    out: Out = None,
    formats: FormatsOption = USUAL_FORMATS,
    overrides: Overrides = None,
) -> None:
    """Report on the last day, week or month, with trends and alerts."""
    start_typesetter(context, formats)
    from reportgen.app import output, pipeline
    from reportgen.app.notify import Notifier
    from reportgen.cli.terminal import print_summary
    from reportgen.config.load import job_from_file
    from reportgen.monitoring.history.store import import_file
    from reportgen.monitoring.periods import date_from_text

    pipeline.refuse_mistakes_in_monitoring(output.chosen_formats(formats))  # before history changes
    job, day = job_from_file(config, overrides or ()), date_from_text(as_of) if as_of else None
    notifier = Notifier(job, day)
    try:
        with notifier.telling_of_errors():
            if import_history:
                import_file(job, import_history)
            result, written = run_and_write(
                job,
                lambda job: (pipeline.monitor(job, day, restate=restate or ()), None),
                out,
                formats,
                source=config,
                is_monitor=True,
            )
        notifier.tell(result, next((path for path in written if path.suffix == ".pdf"), None))
    finally:
        say(*(f"Error: {problem}" for problem in notifier.problems), to=sys.stderr)
    print_summary(result, written)
    # A scheduler shows the output only of a run whose status is not 0.
    raise typer.Exit(FAILED if result.verdict == "fail" else BROKEN if notifier.problems else 0)


def index(
    folder: Annotated[
        Path,
        typer.Argument(
            metavar="FOLDER", exists=True, file_okay=False, help="Holds a folder for each report."
        ),
    ],
) -> None:
    """Put many releases, or many monitored models, on one page."""
    from reportgen.app.archive import write_folder_index

    page, lines, is_failing = write_folder_index(folder)
    say(*lines, "", f"Wrote {page}")
    raise typer.Exit(FAILED if is_failing else 0)
