"""Numbers and ids as people write them."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

import narwhals as nw
import polars as pl

from reportgen.engines.embedded import InMemoryEngine
from reportgen.engines.engine import ID, Engine, Frame
from reportgen.sources.spelling import MISSING, PADDING, folded

# Parses numbers as people write them. Any other text becomes infinity, and is refused later.

DecimalMark = Literal[",", "."] | None

INFINITY = float("inf")
PROBABILITY_TOLERANCE = 1e-4  # how far an exporter's rounding may take a probability outside [0, 1]
NO_NUMBER = (*MISSING, "-", "--", "–", "—", "?", ".", "-nan")
# These read alike in Python, Polars and Java.
EITHER_COMMA = r"^[+-]?[1-9][0-9]{0,2},[0-9]{3}%?$"
EITHER_POINT = r"^[+-]?[1-9][0-9]{0,2}\.[0-9]{3}%?$"
COMMA_GROUPS = r"^[+-]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]+)?%?$"
POINT_GROUPS = r"^[+-]?[1-9][0-9]{0,2}(\.[0-9]{3})+(,[0-9]+)?%?$"
SPACE_GROUPS = r"^[+-]?[1-9][0-9]{0,2}([ '’][0-9]{3})+([.,][0-9]+)?%?$"
DECIMAL_COMMA = r"^[+-]?[0-9. ]*,[0-9]+(e[+-]?[0-9]+)? ?%?$"
# One number as Python prints it: a row of Keras' predictions, a tensor, a numpy scalar.
WRAPPED = r"^\[ *([^ ,\]]+) *\]$|^(?:tensor|np\.float[0-9]+)\(([^ ,)]+)(?:, [a-z_]+=.*)?\)$"


def decimal_mark(head: pl.Series) -> DecimalMark:
    """The decimal mark that a column's first values show; None if they show neither, or both."""
    if head.dtype != pl.String:
        return None
    texts = [folded(text) for text in head.drop_nulls() if "," in text or "，" in text]
    clear = [text for text in texts if not re.match(EITHER_COMMA, text)]
    comma = any(re.match(DECIMAL_COMMA, text) for text in clear)
    point = any(re.match(COMMA_GROUPS, text) for text in clear)
    return None if comma == point else "," if comma else "."


def is_ambiguous(text: str) -> bool:
    """Whether the text, like `1,234`, could hold a decimal mark or a thousands separator."""
    return any(re.match(either, folded(text)) for either in (EITHER_COMMA, EITHER_POINT))


def parse_numbers(engine: Engine, frame: Frame, marks: Mapping[str, DecimalMark]) -> Frame:
    """Converts the columns in `marks`, which gives each one's decimal mark, to Float64.

    A missing value becomes null. Text that is not a number becomes infinity, so that the caller can
    refuse it and name its cell.
    """
    schema = frame.collect_schema()
    texts = {name: mark for name, mark in marks.items() if schema[name] == nw.String}
    if texts:
        frame = _from_text(engine, frame, texts)
    return frame.with_columns(nw.col(*marks).fill_nan(None)) if marks else frame


def _from_text(engine: Engine, frame: Frame, marks: Mapping[str, DecimalMark]) -> Frame:
    plain = {name: f"{name}_plain" for name in marks}
    odd = {name: f"{name}_odd" for name in marks}
    frame = engine.parse_floats(frame, {plain[name]: name for name in marks})
    # Only the cells that are not plain numbers pay for the rules below.
    frame = frame.with_columns(
        nw.when(nw.col(plain[name]).is_null() | (mark == ",")).then(nw.col(name)).alias(name)
        for name, mark in marks.items()
    )
    frame = engine.normalize_width(frame, list(marks))
    frame = frame.with_columns(_stripped(nw.col(name)) for name in marks)
    frame = frame.with_columns(
        _standardized(nw.col(name), mark).alias(odd[name]) for name, mark in marks.items()
    )
    frame = engine.parse_floats(frame, {name: name for name in odd.values()})
    frame = frame.with_columns(
        nw.when(nw.col(name).is_null())
        .then(nw.col(plain[name]))
        .otherwise(
            nw.when(~nw.col(name).is_in(NO_NUMBER)).then(nw.col(odd[name]).fill_null(INFINITY))
        )
        .alias(name)
        for name in marks
    )
    return frame.drop(*plain.values(), *odd.values())


def _stripped(text: nw.Expr) -> nw.Expr:
    text = text.str.strip_chars(PADDING).str.to_lowercase().str.replace_all("−", "-", literal=True)
    return text.str.replace_all(WRAPPED, "$1$2")


def _standardized(text: nw.Expr, mark: DecimalMark) -> nw.Expr:
    """The same number with a decimal point and no grouping; null if it could mean two things."""
    grouped_by_commas = text.str.contains(COMMA_GROUPS)
    if mark == ",":
        grouped_by_commas &= ~text.str.contains(EITHER_COMMA)
    grouped = (text.str.contains(POINT_GROUPS) & ~text.str.contains(EITHER_POINT), r"\.")
    ungrouped = text
    for test, separator in (
        grouped,
        (grouped_by_commas, ","),
        (text.str.contains(SPACE_GROUPS), "[ '’]"),
    ):
        ungrouped = nw.when(test).then(text.str.replace_all(separator, "")).otherwise(ungrouped)
    # Moving the point in the text gives the very number that the clean file holds.
    plain = ungrouped.str.replace_all(",", ".").str.replace_all(" ?%$", "e-2")
    if mark == ".":
        return plain
    return nw.when(~text.str.contains(EITHER_POINT if mark else EITHER_COMMA)).then(plain)


def numbers_in(values: pl.Series) -> pl.Series:
    """A short series as Float64, by the rules of `parse_numbers`."""
    if values.dtype.is_numeric():
        return values.cast(pl.Float64).fill_nan(None)
    if values.dtype != pl.String:
        return pl.repeat(INFINITY, len(values), eager=True)
    plain = values.cast(pl.Float64, strict=False)
    if plain.null_count() == values.null_count():
        return plain.fill_nan(None)
    engine, frame = InMemoryEngine(), nw.from_native(pl.LazyFrame({"value": values}))
    return engine.collect(parse_numbers(engine, frame, {"value": decimal_mark(values)})).to_series()


# Ids are text, except that 100000, 100000.0 and 1e+05 are one id.

JOINER = "\x1f"
# `12e3`, with neither point nor sign, is more likely a piece of a hash than a number.
FLOAT = r"^-?((0|[1-9][0-9]*)\.0+|[0-9]\.[0-9]+[eE]\+?[0-9]{1,2}|[0-9][eE]\+[0-9]{1,2})$"
LARGEST_EXACT = 2.0**53


def with_id(engine: Engine, frame: Frame, parts: Sequence[str]) -> Frame:
    """Replaces the id's columns with ID, which is null if any of them is empty."""
    for part in parts:
        text, number = nw.col(part), nw.col("as_float")
        frame = frame.with_columns(text.str.strip_chars(PADDING))
        frame = frame.with_columns(float_text=nw.when(text.str.contains(FLOAT)).then(text))
        frame = engine.parse_floats(frame, {"as_float": "float_text"})
        is_whole = (number % 1 == 0) & (number.abs() < LARGEST_EXACT)
        frame = frame.with_columns(
            nw.coalesce(
                nw.when(is_whole).then(number).cast(nw.Int64).cast(nw.String),
                nw.col("float_text").str.replace_all(r"\.0+$", ""),
                nw.when(text != "").then(text),
            ).alias(part)
        ).drop("float_text", "as_float")
    whole = nw.concat_str(*parts, separator=JOINER) if len(parts) > 1 else nw.col(parts[0])
    return frame.with_columns(whole.alias(ID)).drop(*parts)


def shown_id(value: str) -> str:
    """An ID as a message shows it, with commas between its columns."""
    return value.replace(JOINER, ", ")
