"""YAML read with every scalar kept as typed, and with the line of every key."""

from dataclasses import dataclass, field
from typing import Any

import yaml

from reportgen.config.job import KeyPath
from reportgen.config.threshold import long_threshold
from reportgen.core.errors import InputError, quoted

MAX_BYTES = 500_000
MAX_DEPTH = 20
MAX_VALUES = 500_000  # after aliases are expanded
MAX_CHARACTERS = 20_000_000  # likewise
NULLS = ("", "~", "null", "Null", "NULL")


@dataclass
class ParsedYaml:
    name: str
    content: Any = None
    lines: dict[KeyPath, int] = field(default_factory=dict)
    repeats: list[tuple[KeyPath, str]] = field(default_factory=list)
    values: int = 0
    characters: int = 0

    def refusal(self, node: yaml.Node, problem: str) -> InputError:
        return InputError(f"{self.name}, line {node.start_mark.line + 1}: {problem}")

    def convert(self, node: yaml.Node, path: KeyPath, depth: int = 0) -> Any:
        self.values += 1
        self.characters += len(node.value)
        if depth > MAX_DEPTH:
            raise self.refusal(node, f"nested deeper than the limit of {MAX_DEPTH} levels.")
        if self.values > MAX_VALUES or self.characters > MAX_CHARACTERS:
            limit = f"{MAX_VALUES:,} values or {MAX_CHARACTERS:,} characters"
            raise self.refusal(node, f"its aliases expand past the limit of {limit}.")
        if isinstance(node, yaml.MappingNode):
            return self.mapping(node, path, depth + 1)
        if isinstance(node, yaml.SequenceNode):
            for index, item in enumerate(node.value):
                self.lines[*path, index] = item.start_mark.line + 1
            return [self.convert(item, (*path, n), depth + 1) for n, item in enumerate(node.value)]
        assert isinstance(node, yaml.ScalarNode)
        # In a list, `null` is the name of a class.
        in_list = bool(path) and isinstance(path[-1], int)
        return None if node.value in NULLS and not node.style and not in_list else node.value

    def mapping(self, node: yaml.MappingNode, path: KeyPath, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        for key_node, value in node.value:
            if not isinstance(key_node, yaml.ScalarNode):
                raise self.refusal(key_node, "a key must be plain text. Put it in quotes.")
            key = key_node.value
            if key == "<<" and not key_node.style:
                for parent in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    if not isinstance(parent, yaml.MappingNode):
                        raise self.refusal(parent, "`<<` can only merge a mapping.")
                    inherited = self.convert(parent, path, depth) | inherited
                continue
            if key in own:
                first = self.lines[*path, key]
                problem = f"{quoted(key)} is already set on line {first}. Keep one of the two."
                self.repeats.append(((*path, key), problem))
            self.lines[*path, key] = key_node.start_mark.line + 1
            own[key] = self.convert(value, (*path, key), depth)
        return inherited | own


def parse(text: bytes | str, name: str) -> ParsedYaml:
    """Parses YAML into dicts, lists, text and None, and records the line of each key.

    Numbers and booleans stay text, so that a class called `no` or `01` keeps its spelling. `name`
    is what errors call the file.
    """
    if len(text) > MAX_BYTES:
        raise InputError(f"{name} is larger than the limit of {MAX_BYTES:,} bytes for a config.")
    try:
        root = yaml.compose(text, Loader=yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        raise InputError(_syntax_message(error, name)) from None
    except yaml.YAMLError as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{name} is not readable text ({cause}). Save it as UTF-8.") from None
    except RecursionError:
        raise InputError(f"{name} is nested deeper than the limit of {MAX_DEPTH} levels.") from None
    document = ParsedYaml(name)
    document.content = document.convert(root, ()) if root else None
    return document


def _syntax_message(error: yaml.MarkedYAMLError, name: str) -> str:
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    context = (
        f" ({error.context}, line {error.context_mark.line + 1})" if error.context_mark else ""
    )
    fix = "Check the indentation, and put quotes around text that holds : # { [ * % or a backslash."
    if "'\\t'" in str(error.problem):
        fix = "Indent with spaces, not tabs."
    elif "escape" in str(error.problem):
        fix = "Put a path with backslashes in single quotes, or write it with /."
    return f"{name}, line {line}: not valid YAML: {error.problem}{context}. {fix}"


# `--set key.path=value`.


def apply_override(content: dict[str, Any], override: str) -> KeyPath:
    """Change `content` in place, and return the key that was set."""
    dotted, equals, text = override.partition("=")
    if not equals or not dotted.strip():
        raise InputError(f"--set {quoted(override)}: write key=value, as in --set threshold=0.3")
    parts = dotted.strip().split(".")
    node: Any = content
    path: KeyPath = ()
    while True:
        key, parts = _next_key(node, parts, override)
        path = (*path, key)
        if not parts:
            node[key] = _value(text.strip(), override)
            return path
        child = node.get(key) if isinstance(node, dict) else node[key]
        if not isinstance(child, dict | list):
            node[key] = long_threshold(child) if key == "threshold" and child else {}
        node = node[key]


def _next_key(node: Any, parts: list[str], override: str) -> tuple[str | int, list[str]]:
    if isinstance(node, list):
        if parts[0].isdecimal() and int(parts[0]) < len(node):
            return int(parts[0]), parts[1:]
        raise InputError(
            f"--set {quoted(override)}: {quoted(parts[0])} is no position in a list of "
            f"{len(node)}. Count from 0, as in --set gates.0.min=0.8"
        )
    # A model may be called `v2.10`.
    length = next((n for n in range(len(parts), 1, -1) if ".".join(parts[:n]) in node), 1)
    return ".".join(parts[:length]), parts[length:]


def _value(text: str, override: str) -> Any:
    if text in NULLS:
        return None
    if text[0] in "[{\"'" and not text.startswith("{class}"):
        return parse(text, f"--set {quoted(override)}").content
    return text
