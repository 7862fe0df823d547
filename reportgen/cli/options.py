"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from reportgen.writers.formats import FORMAT_NAMES

ConfigFile = Annotated[Path, typer.Argument(metavar="CONFIG", help="The YAML config.")]
Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Where to write. Default: reports/<its name>/.")
]
FormatsOption = Annotated[
    str,
    typer.Option(
        "--format",
        metavar="LIST",
        help=f"Any of {', '.join(FORMAT_NAMES)}.",
    ),
]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Override the config: labels.encoding=gbk."),
]
LanguageOption = Literal["en", "zh"]
