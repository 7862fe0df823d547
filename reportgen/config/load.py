"""From a YAML file or a dict to a Job, with every mistake reported at once."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

from pydantic import ValidationError

from reportgen.checks.registry import CHECKS
from reportgen.config import messages, yaml_text
from reportgen.config.conflicts import conflicts
from reportgen.config.job import Job, KeyPath, Origin, Problems
from reportgen.config.overrides import apply_override
from reportgen.config.schema import Config
from reportgen.errors import InputError, quoted, suggestion
from reportgen.secrets import redacted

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
        problems += messages.problems(error)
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
    notes = document.get("notes") if isinstance(document, dict) else None
    if not (notes and isinstance(notes, dict)):
        return
    from reportgen.document.outline import BLOCKS  # it loads every section

    for name in map(str, notes):
        if name not in BLOCKS:
            problem = f"there is no block {quoted(name)}. Choose from {', '.join(BLOCKS)}."
            yield ("document", "notes", name), problem
