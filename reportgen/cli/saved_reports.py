"""The commands that read no data: those on a saved report, and those that describe reportgen."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from reportgen.cli.exits import FAILED, say
from reportgen.cli.running import (
    RENDERED_FORMATS,
    FormatsOption,
    LanguageOption,
    finish,
    start_typesetter,
)

# The commands that start from a saved report.


def verify(
    context: typer.Context,
    report: Annotated[Path, typer.Argument(metavar="REPORT", help="report.json or report.pdf.")],
    config: Annotated[
        Path | None,
        typer.Option("--config", metavar="CONFIG", help="Says where the input files are."),
    ] = None,
) -> None:
    """Recompute a report from its input files, and name what differs."""
    start_typesetter(context, [report.suffix])
    from reportgen.app.verify.command import verify_report

    lines, holds = verify_report(report, config)
    say(*lines)
    raise typer.Exit(0 if holds else FAILED)


def render(
    report: Annotated[Path, typer.Argument(metavar="REPORT.json", help="A saved result.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write. Default: beside it.")
    ] = None,
    formats: FormatsOption = RENDERED_FORMATS,
    language: Annotated[LanguageOption | None, typer.Option(help="Default: the saved one.")] = None,
    templates: Annotated[
        Path | None,
        typer.Option(metavar="DIR", exists=True, file_okay=False, help="Your own templates."),
    ] = None,
    word_template: Annotated[
        Path | None,
        typer.Option(metavar="FILE", exists=True, dir_okay=False, help="Your own .docx, for docx."),
    ] = None,
) -> None:
    """Render a saved result again, with no input file."""
    from reportgen.app import output, pipeline
    from reportgen.app.saved import open_result
    from reportgen.config.job import word_file_problem
    from reportgen.core.errors import InputError, quoted
    from reportgen.document.finding_words import with_messages

    chosen, result = output.chosen_formats(formats), open_result(report)
    if language and language != result.config.language:
        config = result.config.model_copy(update={"language": language})
        result = with_messages(result.model_copy(update={"config": config}))
    if word_template and (problem := word_file_problem(word_template)):
        raise InputError(f"{word_template} {problem}")
    if "docx" in chosen and not word_template and (name := result.config.document.word_template):
        typer.echo(f"Note: for the look of {quoted(name)}, name it with --word-template.", err=True)
    folder = out or report.parent
    finish(result, pipeline.write_again(result, report, folder, chosen, templates, word_template))


# The commands that describe reportgen itself, and read no data.


def explain(
    code: Annotated[str, typer.Argument(metavar="CODE", help="Such as accuracy-trap, or roc_auc.")],
    language: Annotated[LanguageOption, typer.Option(help="The language of the answer.")] = "en",
) -> None:
    """Say what a finding or a metric means, and what to do."""
    from reportgen.document import finding_words

    say(*finding_words.explain(code, language).splitlines())


def schema(
    of: Annotated[Literal["config", "report"], typer.Argument(metavar="config|report")],
) -> None:
    """Print the JSON Schema of the config, or of report.json."""
    from reportgen.config.schema import Config
    from reportgen.result.report import Result

    described = (Config if of == "config" else Result).model_json_schema()
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    say(*json.dumps(dialect | described, indent=2).splitlines())
