"""The commands. Heavy modules are imported inside them, so that `--help` answers at once."""

import atexit
import gc
from collections.abc import Callable
from typing import Annotated

import typer

from reportgen.cli.exits import guarded, run_program, say
from reportgen.cli.monitoring import index, monitor
from reportgen.cli.reviews import build, init, quick
from reportgen.cli.saved_reports import explain, render, schema, verify

app = typer.Typer(
    help="""Checked reviews of classifiers, in HTML and PDF.

    \b
    Start with one file of labels and scores:
      reportgen quick predictions.csv
    Then keep the settings in a config:
      reportgen init labels.csv model.csv
      reportgen build reportgen.yaml
    """,
    epilog="Exit status: 0 done; 1 the verdict is fail, or verify found a mismatch; "
    "2 bad usage, config or input; 3 anything else.",
    rich_markup_mode=None,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
COMMANDS: list[Callable[..., None]] = [
    build,
    quick,
    init,
    monitor,
    index,
    verify,
    render,
    explain,
    schema,
]
for command in COMMANDS:
    app.command()(guarded(command))


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"reportgen {version('reportgen')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Only here to take --version."""


def main() -> None:
    # Searching the libraries' objects for garbage, as they load and at exit, costs 20% of a run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # Once it has freed a block this large, glibc reuses the memory of smaller arrays and does not
    # ask the system anew for each: see M_MMAP_THRESHOLD in mallopt(3). That saves up to 15%.
    bytes(8 << 20)
    run_program(lambda: app(prog_name="reportgen"))
