"""From a YAML file or a dict to a Job, with every mistake reported at once."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from reportgen.checks.registry import CHECKS
from reportgen.config import yaml_text
from reportgen.config.base import ConfigSection, as_list
from reportgen.config.conflicts import conflicts
from reportgen.config.job import Job, KeyPath, Origin, Problems
from reportgen.config.names import safe_suggestion
from reportgen.config.schema import Config
from reportgen.config.yaml_text import apply_override
from reportgen.core.errors import InputError, quoted, suggestion
from reportgen.core.secrets import redacted

# pydantic's errors, reworded for the person who typed the config.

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


def reworded_problems(error: ValidationError) -> Problems:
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
        is_a_name = key in (("models",), ("acknowledge",), ("class_names",), ("metrics",))
        is_a_member = part in (section.__name__, "bool") or re.search(
            r"\[|^constrained-", str(part)
        )
        if (is_a_member and not is_a_name) or part == "[key]":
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
    }.get(
        tuple(map(str, key[2:] if key[:1] == ("models",) else key)),
        EXPECTED.get(kind.partition("_")[0]),
    )
    if key[-1:] == ("header",):
        expected = "true, false or a line number from 1 up"
    if expected:
        return f"expected {expected}, but found {quoted(given)}."
    return f"{detail['msg'].replace('Input should', 'this must')}, but is {quoted(given)}."


MOST_PROBLEMS_SHOWN = 40


def job_from_file(path: Path, overrides: Sequence[str] = ()) -> Job:
    """Loads and validates a YAML config, after `overrides` such as "threshold=0.3".

    Raises one InputError that lists the mistakes, each with its line.
    """
    try:
        with path.open("rb") as file:
            document = yaml_text.parse(file.read(yaml_text.MAX_BYTES + 1), str(path))
    except OSError as error:
        raise InputError(
            f"Cannot read the config {path}: {error.strerror}. `reportgen init FILE` writes one."
        ) from None
    if not isinstance(document.content, dict):
        raise InputError(
            f"{path} is not a config: expected YAML with the keys labels and models. "
            "For a data file, use `reportgen quick FILE` or `reportgen init FILE`."
        )
    origin = Origin(str(path), document.lines)
    return _job(document.content, path.parent, origin, overrides, document.repeats)


def job_from_dict(
    given: Mapping[str, Any], folder: Path = Path(), overrides: Sequence[str] = ()
) -> Job:
    """As `job_from_file`, from a dict whose paths start at `folder`.

    A `file` may hold a data frame or an array, which is moved to `Job.frames`.
    """
    frames: dict[str, object] = {}
    content = _without_frames(given, frames, depth=0)
    return replace(_job(content, folder, Origin(), overrides, []), frames=frames)


def _without_frames(node: Any, frames: dict[str, object], depth: int, key: object = None) -> Any:
    """A copy of `node` with each data frame moved to `frames`, and replaced by its name there."""
    if depth > yaml_text.MAX_DEPTH:
        raise InputError(f"config: nested deeper than the limit of {yaml_text.MAX_DEPTH} levels.")
    if isinstance(node, Mapping):
        return {k: _without_frames(value, frames, depth + 1, k) for k, value in node.items()}
    if isinstance(node, list | tuple):
        return [_without_frames(item, frames, depth + 1, key) for item in node]
    if key != "file" or node is None or isinstance(node, str | PurePath | int | float):
        return node
    known = (name for name, frame in frames.items() if frame is node)
    name = next(known, f"<data frame {len(frames) + 1}>")
    frames[name] = node
    return name


def _job(
    content: dict[str, Any],
    folder: Path,
    origin: Origin,
    overrides: Sequence[str],
    repeats: Sequence[tuple[KeyPath, str]],
) -> Job:
    overridden = frozenset(apply_override(content, override) for override in overrides)
    origin = replace(origin, overridden=overridden)
    problems = [
        *repeats,
        *_unknown_codes(content.get("acknowledge")),
        *_unknown_blocks(content.get("document")),
    ]
    try:
        config = Config.model_validate(content)
    except ValidationError as error:
        problems += reworded_problems(error)
    else:
        problems += conflicts(config)
    if problems:
        problems.sort(key=lambda problem: origin.line(problem[0]))
        lines = [origin.describe(*problem) for problem in problems[:MOST_PROBLEMS_SHOWN]]
        if len(problems) > len(lines):
            lines.append(f"… and {len(problems) - len(lines):,} more.")
        raise InputError(redacted("\n".join(lines)))
    return Job(config, folder, origin)


def _unknown_codes(acknowledged: object) -> Problems:
    for code in map(str, acknowledged if isinstance(acknowledged, dict) else ()):
        if code not in CHECKS:
            problem = f"{quoted(code)} is not a finding's code. {suggestion(code, CHECKS, 30)}"
            yield ("acknowledge", code), problem


def _unknown_blocks(document: object) -> Problems:
    if not isinstance(document, dict):
        return
    notes, sections = document.get("notes"), document.get("sections")
    named = list(map(str, notes)) if isinstance(notes, dict) else []
    listed = [] if sections in (None, "all") else as_list(sections)
    assert isinstance(listed, list | tuple)
    if not (named or listed):
        return
    from reportgen.document.outline import BLOCKS  # it loads every section

    for name in named:
        if name not in BLOCKS:
            problem = f"there is no block {quoted(name)}. Choose from {', '.join(BLOCKS)}."
            yield ("document", "notes", name), problem
    for at, name in enumerate(map(str, listed)):
        if name == "all":
            yield ("document", "sections", at), "`all` stands alone. Write `sections: all`."
        elif name not in BLOCKS:
            problem = f"there is no block {quoted(name)}. {suggestion(name, BLOCKS, len(BLOCKS))}"
            yield ("document", "sections", at), problem
        elif name in listed[:at]:
            yield ("document", "sections", at), f"{quoted(name)} is listed twice. Keep one."
