"""`reportgen init`: a config for some files, to write down."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from reportgen.config.load import job_from_dict
from reportgen.config.overrides import apply_override
from reportgen.errors import InputError
from reportgen.prepare.load import read_sample
from reportgen.sample import class_sizes
from reportgen.sources.paths import is_url
from reportgen.sources.wording import CommandLine
from reportgen.starter.config_text import config_text
from reportgen.starter.notes import classes_line, column_notes, design_note
from reportgen.starter.overrides import stated_settings
from reportgen.starter.proposed_config import propose_config


def write_config(files: Sequence[Path], out: Path, overrides: Sequence[str]) -> list[str]:
    """Proposes a config for the files, checks that it reads them, and writes it to `out`.

    Returns the lines to print. An existing file is never overwritten.
    """
    exists = InputError(f"{out} exists, and init never overwrites. Choose another with --out.")
    if os.path.lexists(out):
        raise exists
    stated, origin = stated_settings(overrides), CommandLine()
    proposed = propose_config(list(dict.fromkeys(files)), stated, origin)
    content, counts = proposed.content, proposed.counts
    content["labels"] |= {d.key[-1]: d.value for d in proposed.design if d.is_certain}
    for override in overrides:
        apply_override(content, override)
    job = replace(job_from_dict(content), origin=origin)
    sample = read_sample(job)
    facts = sample.facts
    counts = counts or dict(zip(facts.classes, map(round, class_sizes(sample).rows), strict=True))

    for source in (content["labels"], *content["models"].values()):
        if isinstance(source.get("file"), str):
            source["file"] = _from_folder(Path(source["file"]), out.parent)
    text = config_text(content, classes_line(counts), proposed.design, facts.task)
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with out.open("x", encoding="utf-8") as file:
            file.write(text)
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot write {out}: {error.strerror}. Choose another --out.") from None
    return [
        *column_notes(job),
        classes_line(counts),
        *proposed.notes,
        *map(design_note, proposed.design),
        f"Wrote {out}. Next: reportgen build {out}",
    ]


def _from_folder(file: Path, folder: Path) -> str:
    if (file.is_absolute() and not file.is_relative_to(folder.absolute())) or is_url(str(file)):
        return str(file)
    return Path(os.path.relpath(file.parent.resolve() / file.name, folder.resolve())).as_posix()
