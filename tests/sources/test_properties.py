"""Seeded: one table in many forms gives one result, and a mangled file never crashes."""

import csv
import gzip
import io
import os
import random

import numpy as np
import pandas as pd
import pytest

from reportgen.app.starter.quick import quick_job
from reportgen.core.errors import InputError
from tests.sources.helpers import read, rows_of

ROUNDS = int(os.environ.get("REPORTGEN_TEST_ROUNDS", "1"))
NOTES = ["", "plain", "a, b; c", 'say "hi"', "two\nlines", "中文", "x|y\tz"]


def saved_somehow(rows, chance):
    separator = chance.choice(",;\t|")
    number = chance.choice(
        [repr, lambda s: f"{s:e}", lambda s: f"{s * 100:.1f}%", lambda s: repr(s).replace(".", ",")]
    )
    spell = chance.choice([str, str.upper, " {} ".format])
    table = [["id", spell("y"), spell("s"), "note"]]
    table += [[n, spell(y), number(s), chance.choice(NOTES)] for n, (y, s) in enumerate(rows)]
    order = chance.sample(range(4), 4)
    table = [[row[at] for at in order] for row in table]
    for _ in range(chance.randrange(3)):
        table.insert(chance.randrange(1, len(table) + 1), chance.choice([[], [""] * 4]))
    titles = chance.choice([[], [["Scores, March"], []], [["Exported:", "today"], ["Rows:", 9]]])
    out = io.StringIO()
    csv.writer(
        out,
        delimiter=separator,
        lineterminator=chance.choice(["\n", "\r\n"]),
        quoting=chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ).writerows(titles + table)
    content = out.getvalue().encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"]))
    return chance.choice([bytes, gzip.compress])(content)


@pytest.mark.parametrize("seed", range(40 * ROUNDS))
def test_one_table_in_many_forms(tmp_path, seed):
    chance = random.Random(seed)
    labels = ["yes", "no", *chance.choices(["yes", "no"], k=chance.randrange(30))]
    rows = [(label, chance.randrange(1, 1000) / 1000) for label in labels]
    sample = read(tmp_path, saved_somehow(rows, chance), classes=["yes", "no"])
    assert rows_of(sample) == rows
    assert sample.facts.account.read == len(rows)
    unnamed = {"label": None, "scores": (), "prediction": (), "overrides": ()}
    job, _ = quick_job(tmp_path / "d.csv", positive="yes", **unnamed)
    assert [job.config.labels.column.lower(), *map(str.lower, job.config.models)] == ["y", "s"]


def mangled(content, chance):
    content = bytearray(content)
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(content) + 1)
        junk = chance.choice(
            [b"", b'"', b",", b"\n", b"\r", b"\0", b"[", b"{", chance.randbytes(2)]
        )
        content[at : at + chance.choice([0, 1, 5, 40])] = junk
    return bytes(content)


@pytest.mark.parametrize("kind", ["csv", "json", "jsonl", "parquet", "xlsx", "npy"])
def test_a_mangled_file_is_read_or_refused(tmp_path, kind):
    days = pd.date_range("2026-01-01", periods=6).strftime("%Y-%m-%d")
    frame = pd.DataFrame({"id": range(6), "y": ["yes", "no"] * 3, "s": np.arange(6) / 8, "t": days})
    path = tmp_path / f"whole.{kind}"
    {
        "csv": frame.to_csv,
        "json": lambda path: frame.to_json(path, orient="records"),
        "jsonl": lambda path: frame.to_json(path, orient="records", lines=True),
        "parquet": frame.to_parquet,
        "xlsx": frame.to_excel,
        "npy": lambda path: np.save(path, frame.to_records(False, {"y": "U3", "t": "U10"})),
    }[kind](path)
    settings = {"monitor": {"time": "t"}, "slices": ["t"]}
    assert len(rows_of(read(tmp_path, {}, labels={"file": path.name}, **settings))) == 6
    for seed in range(25 * ROUNDS):
        files = {f"d.{kind}": mangled(path.read_bytes(), random.Random(seed))}
        try:
            sample = read(tmp_path, files, labels={"file": f"d.{kind}", "id": "id"}, **settings)
        except InputError as error:
            assert f"d.{kind}" in str(error) or "positive_label" in str(error), seed
        else:
            assert all(np.isfinite(score) for _, score in rows_of(sample)), seed
