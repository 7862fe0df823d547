"""pydantic's errors, reworded for the person who typed the config."""

import re
from collections.abc import Iterator
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from reportgen.config.base import ConfigSection
from reportgen.config.job import KeyPath, Problems
from reportgen.config.schema import Config
from reportgen.config.suggestions import safe_suggestion
from reportgen.errors import quoted

EXPECTED = {
    "float": "a number, with a decimal point (write 80% as 0.8)",
    "finite": "a finite number",
    "int": "a whole number",
    "bool": "true or false",
    "string": "one piece of text (put quotes around text that holds { or [)",
    "dict": "`key: value` lines",
    "model": "`key: value` lines",
    "tuple": "a list, with a dash before each entry",
    "date": "a date such as 2026-01-31",
}


def problems(error: ValidationError) -> Problems:
    """Yields (key, message) for each key that pydantic rejected, once a key."""
    located = [(*_locate(detail["loc"]), detail) for detail in error.errors()]
    reported: set[KeyPath] = set()
    parents = {key[:n] for key, _, _ in located for n in range(len(key))}
    for key, siblings, detail in located:
        # A key with two allowed forms fails once for each; the more specific failure is kept.
        if key not in reported and key not in parents:
            reported.add(key)
            yield key, _reworded(detail, key, siblings)


def _sections_in(annotation: Any) -> Iterator[type[ConfigSection]]:
    if isinstance(annotation, type) and issubclass(annotation, ConfigSection):
        yield annotation
    for argument in get_args(annotation):
        yield from _sections_in(argument)


def _locate(location: KeyPath) -> tuple[KeyPath, list[str]]:
    """The key without pydantic's names for union members, and the keys allowed beside it."""
    section: type[ConfigSection] = Config
    key: KeyPath = ()
    siblings: list[str] = []
    for part in location:
        is_a_name = key in (("models",), ("acknowledge",), ("class_names",))
        is_a_member = part in (section.__name__, "bool") or re.search(
            r"\[|^constrained-", str(part)
        )
        if is_a_member and not is_a_name:
            continue
        key = (*key, part)
        fields = {field.alias or name: field for name, field in section.model_fields.items()}
        siblings = list(fields)
        if part in fields and not is_a_name:
            section = next(_sections_in(fields[str(part)].annotation), section)
    return key, siblings


def _reworded(detail: ErrorDetails, key: KeyPath, siblings: list[str]) -> str:
    kind, given, context = detail["type"], detail["input"], detail.get("ctx", {})
    if kind == "extra_forbidden":
        if re.search(r"\S[:：]\S", str(key[-1])):
            return "unknown key. Put a plain colon and a space between a key and its value."
        return f"unknown key. {safe_suggestion(str(key[-1]), siblings)}"
    if kind == "missing":
        return "this key is required. Add it."
    if kind == "value_error":
        return str(context["error"])
    if kind == "literal_error":
        choices = re.findall(r"'([^']*)'", context["expected"])
        return f"{quoted(given)} is not allowed here. {safe_suggestion(str(given), choices)}"
    if kind in ("too_short", "string_too_short") or given is None:
        return "this is empty. Give it a value."
    if kind == "too_long":
        return f"{len(given):,} entries are past the limit of {context['max_length']}."
    if kind == "string_pattern_mismatch":
        return f'{quoted(given)} is not a colour. Write it in quotes, as in "#1f5c99".'
    expected = {
        ("bands",): "a number from 2 to 100, a list of edges, or {column: grade}",
        ("intervals",): "`off`, or {level: 0.95, seed: 0}",
        ("monitor", "reference"): "a number of periods from 1 up, or {from: DATE, to: DATE}",
    }.get(tuple(map(str, key)), EXPECTED.get(kind.partition("_")[0]))
    if key[-1:] == ("header",):
        expected = "true, false or a line number from 1 up"
    if expected:
        return f"expected {expected}, but found {quoted(given)}."
    return f"{detail['msg'].replace('Input should', 'this must')}, but is {quoted(given)}."
