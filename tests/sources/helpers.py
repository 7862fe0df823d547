"""Writes files and reads them, for the tests of the reading layer."""

from datetime import date
from pathlib import Path
from typing import Any

import pytest

from reportgen.config.load import job_from_dict
from reportgen.core.errors import InputError
from reportgen.prepare.load import read_sample
from reportgen.sample.fields import Field, Score
from reportgen.sample.rows import Sample, labelled_rows, scored_rows

CLEAN = "y,s\nyes,0.9\nno,0.7\nyes,0.625\nno,0.3\n"
ROWS = [("yes", 0.9), ("no", 0.7), ("yes", 0.625), ("no", 0.3)]


def read(folder: Path, files: str | bytes | dict[str, str | bytes], **settings: Any) -> Sample:
    """By default: the labels `y`, positive when `yes`, and the score `s`, all in d.csv."""
    for name, content in (files if isinstance(files, dict) else {"d.csv": files}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    labels = {"file": "d.csv", "column": "y"} | settings.pop("labels", {})
    models = {"m": settings.pop("model", {"score": "s"})}
    config = {"positive_label": "yes", "labels": labels, "models": models} | settings
    last = date.max if "monitor" in settings else None
    return scored_rows(labelled_rows(read_sample(job_from_dict(config, folder), last)))


def refusal(folder: Path, files: str | bytes | dict[str, str | bytes], **settings: Any) -> str:
    with pytest.raises(InputError) as caught:
        read(folder, files, **settings)
    return str(caught.value)


def rows_of(sample: Sample) -> list[tuple[str | None, float]]:
    rows = sample.grouped_rows(Score("m"))
    labels = [sample.facts.classes[index] if index >= 0 else None for index in rows.label]
    return list(zip(labels, rows[Score("m")].tolist(), strict=True))


def values_of(sample: Sample, field: Field) -> list[Any]:
    return sample.grouped_rows(field)[field].tolist()
