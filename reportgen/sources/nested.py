"""Values inside nested columns, named by a path such as `response.choices.0.text`.

A step of a path is a key, a position in a list (from 0, or from -1 at its end), or `key=value`,
which picks from a list of objects. Structs and lists are followed by Polars, and JSON that is held
as text by Python.
"""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from typing import Any

import polars as pl

from reportgen.config.schema import Config
from reportgen.sources.spelling import TableHeader, pattern_of

# Numbers keep their digits, so that long ids and scores are read as from any other text.
DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)
# Polars leaves control characters unescaped when it turns a nested value into text.
LENIENT = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)

# Splits the first step off a path. A key may itself hold dots, so the keys at hand decide.


def key_step(path: str, keys: Collection[Any]) -> tuple[str, str] | None:
    """The longest of `keys` that the path starts with, and the rest of the path.

    >>> key_step("v1.2.score", ["v1", "v1.2"])
    ('v1.2', 'score')
    """
    key = path
    while key not in keys:
        key, dot, _ = key.rpartition(".")
        if not dot:
            return None
    return key, path[len(key) + 1 :]


def root_of(header: TableHeader, path: str) -> tuple[int, str] | None:
    """The position of the column that a path starts with, and the rest of the path."""
    for dot in reversed(list(re.finditer(r"\.", path))):
        if len(matching := header.matching(path[: dot.start()])) == 1:
            return matching[0], path[dot.end() :]
    return None


def position_step(path: str) -> tuple[int, str] | None:
    """The position in a list that the path starts with, and the rest of the path."""
    first, _, rest = path.partition(".")
    return (int(first), rest) if re.fullmatch(r"-?[0-9]{1,9}", first) else None


def choice_step(path: str, keys: Collection[Any]) -> tuple[str, str, str] | None:
    """The key and value of a first step `key=value`, and the rest, which starts with a key.

    >>> choice_step("label=1.0.prob", ["label", "prob"])
    ('label', '1.0', 'prob')
    """
    key, _, after = path.partition("=")
    for dot in re.finditer(r"\.", after if key in keys else ""):
        if key_step(after[dot.end() :], keys):
            return key, after[: dot.start()], after[dot.end() :]
    return None


# Python's dicts and lists, as a column.

JSON_FIELD = "reportgen: json"
# Objects differ from row to row, so a column of them is kept as text. The struct marks it nested.
OBJECTS = pl.Struct({JSON_FIELD: pl.String})
QUOTED_NUMBER = re.compile(r'(?<=[\[ ])"(-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?)"(?=[,\]])')


def column_of(values: Sequence[Any]) -> pl.Series:
    """The values as text, as lists of text if all are lists alike, or else as OBJECTS."""
    if all(value is None or isinstance(value, str) for value in values):
        return pl.Series(values, dtype=pl.String)
    return _column(values, _type_of(values))


def _type_of(values: Sequence[Any]) -> pl.DataType:
    depths = {depth for value in values for depth in _depths(value, 0)}
    if not all(isinstance(value, list | dict | None) for value in values):
        return pl.String()
    if None in depths or len(depths) > 1:
        return OBJECTS
    kind: pl.DataType = pl.String()
    for _ in range(max(filter(None, depths), default=[] in values)):
        kind = pl.List(kind)
    return kind


def _depths(value: Any, depth: int) -> Iterator[int | None]:
    """Within how many lists each plain value lies; None for an object."""
    if isinstance(value, list):
        for item in value:
            yield from _depths(item, depth + 1)
    elif value is not None:
        yield None if isinstance(value, dict) else depth


def _column(values: Sequence[Any], kind: pl.DataType) -> pl.Series:
    def shaped(value: Any, kind: Any) -> Any:
        if value is None:
            return None
        if isinstance(kind, pl.List):
            items = value if isinstance(value, list) else [value]
            return [shaped(item, kind.inner) for item in items]
        return {JSON_FIELD: _json(value)} if isinstance(kind, pl.Struct) else _text(value)

    return pl.Series([shaped(value, kind) for value in values], dtype=kind)


def _text(value: Any) -> str | None:
    while isinstance(value, list) and len(value) < 2 and None not in _depths(value, 0):
        if value and isinstance(value[0], list) and len(value[0]) > 1:
            break
        value = value[0] if value else None
    if value is None or isinstance(value, str):
        return value
    return _json(value) if isinstance(value, list | dict | bool) else str(value)


def _json(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str)
    # A vector of scores is written with no quotes.
    return text if None in _depths(value, 0) else QUOTED_NUMBER.sub(r"\1", text)


def _opened(value: Any) -> Any:
    """The object or list that a text holds as JSON. Any other value is given back."""
    if isinstance(value, dict) and JSON_FIELD in value:
        value = value[JSON_FIELD]
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return LENIENT.decode(value)
    return value


# Follows a path.

ABSENT = object()  # unlike None, which is a key that is there with no value


def _follow(value: Any, path: str, *, keeps_text: bool) -> Any:
    """The value at the path, or ABSENT.

    With `keeps_text`, text that stands where an object should is itself the value. So a model's
    refusal to write JSON is a wrong answer, and not a row to leave out.
    """
    while path:
        value, position = _opened(value), position_step(path)
        if isinstance(value, dict) and (step := key_step(path, value)):
            value, path = value[step[0]], step[1]
        elif isinstance(value, list) and position:
            at, path = position
            value = value[at] if -len(value) <= at < len(value) else ABSENT
        elif isinstance(value, list):
            value, path = _chosen(value, path)
        elif isinstance(value, str) and keeps_text and (not position or position[0] in (0, -1)):
            return value
        else:
            return ABSENT
    return value


def _chosen(items: list[Any], path: str) -> tuple[Any, str]:
    for item in items:
        step = choice_step(path, item) if isinstance(item, dict) else None
        if step and _text(item[step[0]]) == step[1]:
            return item, step[2]
    return ABSENT, ""


def _values_at(path: str, kind: pl.DataType, texts: pl.Series) -> pl.Series:
    values = (_follow(text, path, keeps_text=True) for text in texts)
    return _column([None if value is ABSENT else value for value in values], kind)


Reader = Callable[[pl.Expr], Iterable[pl.Series]]  # computes a column, a batch at a time
VALUES_SEEN = 1_000


def value_at(value: pl.Expr, kind: Any, path: str, read: Reader) -> pl.Expr | None:
    """What the path leads to inside a column of this type, or None if no row has it."""
    if not path:
        return value
    if kind in (pl.String, OBJECTS):
        text = value if kind == pl.String else value.struct.field(JSON_FIELD)
        found = (_follow(each, path, keeps_text=False) for batch in read(text) for each in batch)
        first = list(islice((each for each in found if each is not ABSENT), VALUES_SEEN))
        if not first:
            return None
        kind = _type_of(first)
        return text.map_batches(partial(_values_at, path, kind), kind, is_elementwise=True)
    if isinstance(kind, pl.Struct) and (step := key_step(path, fields := kind.to_schema())):
        return value_at(_field(value, kind, step[0]), fields[step[0]], step[1], read)
    if not isinstance(kind, pl.List | pl.Array):
        return None
    items, inner = value.cast(pl.List(kind.inner)), kind.inner
    if position := position_step(path):
        return value_at(items.list.get(position[0], null_on_oob=True), inner, position[1], read)
    if isinstance(inner, pl.Struct) and (choice := choice_step(path, inner.to_schema())):
        key, wanted, rest = choice
        if not inner.to_schema()[key].is_nested():
            is_wanted = _field(pl.element(), inner, key).cast(pl.String) == wanted
            return value_at(items.list.filter(is_wanted).list.first(), inner, rest, read)
    return None


def _field(value: pl.Expr, kind: pl.Struct, key: str) -> pl.Expr:
    # By position, since Polars takes a name such as `*` for a pattern.
    return value.struct[list(kind.to_schema()).index(key)]


# Lists the paths that a table has.

ROWS_FOR_PATHS = 200
MOST_PATHS = 5_000
MOST_STEPS = 12
MOST_POSITIONS = 3  # of a list of objects; a list of lists has one for each class
MOST_CLASS_POSITIONS = 100
CLASS_KEYS = ("label", "class")
SPARK_VECTOR = {"type", "values"}


def paths_in(columns: Iterable[tuple[str, Iterable[Any]]]) -> list[str]:
    """The path of each plain value, or list of them, in the first values of these columns.

    >>> paths_in([("reply", [{"choices": [{"text": "A"}]}, None])])
    ['reply.choices.0.text']
    """
    found: dict[str, None] = {}
    for name, values in columns:
        leaves = (p for v in islice(values, ROWS_FOR_PATHS) for p in _leaves(v, name, MOST_STEPS))
        for path in leaves:
            if path != name and len(found) < MOST_PATHS:
                found[path] = None
    return list(found)


def _leaves(value: Any, path: str, steps: int) -> Iterator[str]:
    if isinstance(value, str):
        yield path
    value = _opened(value)
    inside = _inside(value) if steps else []
    if value is not None and not inside and not isinstance(value, dict):
        yield path
    for step, item in inside:
        yield from _leaves(item, f"{path}.{step}", steps - 1)


def _inside(value: Any) -> list[tuple[str, Any]]:
    """Each step that leads on from a value, and what it leads to."""
    if isinstance(value, dict):
        return [] if value.keys() >= SPARK_VECTOR else list(value.items())
    if not isinstance(value, list) or not value:
        return []
    if all(isinstance(item, list) for item in value) and len(value) > 1:
        lists = enumerate(value[:MOST_CLASS_POSITIONS])
        return [(f"{at}.{n}", v) for at, items in lists for n, v in enumerate(items[:2])]
    if None not in _depths(value, 0):
        return []
    # The classes' scores may come in another order in each row, so no position would do.
    for key in CLASS_KEYS if len(value) > 1 else ():
        if all(isinstance(item, dict) and item.get(key) is not None for item in value):
            return [
                (f"{key}={_text(item[key])}", {k: v for k, v in item.items() if k != key})
                for item in value
            ]
    return [(str(at), item) for at, item in enumerate(value[:MOST_POSITIONS])]


class NestedHeader(TableHeader):
    """A header to which each path is added as a column, when it is first looked up.

    `has_path` says whether some row has a path, and `list_paths` gives those of the first rows.
    """

    def __init__(
        self,
        names: Sequence[str],
        are_twins: Callable[[int, int], bool],
        has_path: Callable[[str], bool],
        list_paths: Callable[[], list[str]],
    ) -> None:
        super().__init__(names, are_twins)
        self.own = TableHeader(names, are_twins)  # without the paths
        self._has_path, self._list_paths = cache(has_path), list_paths
        self.added: list[str] = []

    def paths(self) -> list[str]:
        return self._list_paths()

    def matching(self, name: str) -> list[int]:
        if found := self.own.matching(name):
            return found
        if name not in self.added:
            root = root_of(self.own, name)
            if not (root and root[1] and self._has_path(name)):
                return []
            self.added.append(name)
            self.names.append(name)
        return [len(self.own.names) + self.added.index(name)]

    def add_paths_for_patterns(self, config: Config) -> None:
        """Adds the paths that fit a pattern of the config, such as `probs.{class}`."""
        outputs = (each for m in config.models.values() for each in (m.scores, m.prediction))
        for pattern in (config.labels.columns, *outputs):
            if isinstance(pattern, str) and "{class}" in pattern and root_of(self.own, pattern):
                for path in filter(pattern_of(pattern).fullmatch, self.paths()):
                    self.matching(path)
