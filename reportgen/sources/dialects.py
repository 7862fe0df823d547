"""What differs between databases: the types that a driver loses, and the errors that will pass."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from reportgen.core.errors import MachineError

if TYPE_CHECKING:
    import sqlalchemy

MYSQL = ("mysql", "mariadb")
READ_ONLY = {
    "sqlite": "PRAGMA query_only = ON",
    **dict.fromkeys(("postgresql", "oracle"), "SET TRANSACTION READ ONLY"),
    # DROP TABLE first ends the transaction, so the whole session must be read-only.
    **dict.fromkeys(MYSQL, "SET SESSION TRANSACTION READ ONLY"),
}
QUOTED_OR_COMMENT = r"""'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/"""
DIALECT_QUOTED_OR_COMMENT = r"`[^`]*`|\[[^\]]*\]|(\$\w*\$).*?\1|#\s[^\n]*"

Decoder = Callable[[list[Any]], pl.Series | list[Any]]  # mends a batch of one column's values


def has_clause(query: str, clause: str) -> bool:
    """Whether the query has a clause of its own: not a window's, a subquery's or a comment's.

    >>> has_clause("SELECT rank() OVER (ORDER BY s) FROM t -- order by s", "order +by")
    False
    """
    text = re.sub(rf"(?s){QUOTED_OR_COMMENT}|{DIALECT_QUOTED_OR_COMMENT}|\s", " ", query)
    removed = 1
    while removed:
        text, removed = re.subn(r"\([^()]*\)", " ", text)
    return re.search(rf"\b({clause})\b", text, re.IGNORECASE) is not None


def as_json(value: Any) -> str:
    """A nested value as text that a path can lead into."""
    return json.dumps(value, ensure_ascii=False, default=str)


def _float32(values: list[Any]) -> pl.Series:
    return pl.Series(values, dtype=pl.Float32)


# DuckDB's driver widens a FLOAT, so that 0.7 comes as 0.69999999.

LISTS = ("list", "array")
NESTED = (*LISTS, "struct", "map")


def duckdb_decoders(description: Sequence[Sequence[Any]]) -> dict[int, Decoder]:
    """A decoder for the position of each column that is a FLOAT, or may hold some."""
    kinds = [column[1] for column in description]
    if any(isinstance(kind, str) for kind in kinds):
        raise MachineError("This DuckDB does not tell a FLOAT from a DOUBLE. Install a newer one.")

    def nested(kind: Any) -> Decoder:
        narrow = _narrower(kind)
        if kind.id in LISTS and kind.children[0][1].id not in NESTED:
            return lambda values: list(map(narrow, values))
        return lambda values: [None if v is None else as_json(narrow(v)) for v in values]

    return {
        at: _float32 if kind.id == "float" else nested(kind)
        for at, kind in enumerate(kinds)
        if kind.id in ("float", *NESTED)
    }


def _narrower(kind: Any) -> Callable[[Any], Any]:
    """A function that gives a value of this type with each FLOAT in its shortest digits."""
    if kind.id == "float":
        return lambda value: None if value is None else float(str(np.float32(value)))
    if kind.id in LISTS:
        item = _narrower(kind.children[0][1])
        return lambda value: None if value is None else list(map(item, value))
    if kind.id == "map":
        item = _narrower(kind.children[1][1])
        return lambda value: value and {str(key): item(each) for key, each in value.items()}
    if kind.id == "struct" and all(name for name, _ in kind.children):
        fields = {name: _narrower(inner) for name, inner in kind.children}
        return lambda value: value and {name: fields[name](each) for name, each in value.items()}
    return lambda value: value


# MySQL sends a FLOAT rounded to six digits, a TIMESTAMP without its zone, and a BIT as bytes. An
# outer SELECT asks for them as exact numbers. The session keeps its zone, and with it the meaning
# of the dates that the query spells.

ALL_ROWS = 2**64 - 1


def _instants(microseconds: list[Any]) -> pl.Series:
    return pl.Series(microseconds, dtype=pl.Int64).cast(pl.Datetime("us", "UTC"))


# By the protocol's code for the type: the expression, and how to read its values.
MYSQL_EXACT: dict[int, tuple[str, Decoder]] = {
    4: ("{} + 0e0", _float32),
    7: ("CAST(UNIX_TIMESTAMP({}) * 1000000 AS SIGNED)", _instants),
    16: ("CAST({} AS UNSIGNED)", list),
}


def exact_on_mysql(
    connection: "sqlalchemy.Connection",
    statement: str,
    execute: Callable[[str], "sqlalchemy.CursorResult[Any]"],
) -> tuple[str, list[str], dict[int, Decoder]]:
    """The statement to run in this one's place, the names of its columns, and their decoders."""
    connection.exec_driver_sql("SET sql_select_limit = 0")
    with execute(statement) as empty:
        names, codes = list(empty.keys()), [column[1] for column in empty.cursor.description]
    connection.exec_driver_sql(f"SET sql_select_limit = {ALL_ROWS}")
    exact = {at: MYSQL_EXACT[code] for at, code in enumerate(codes) if code in MYSQL_EXACT}
    if not exact:
        return statement, names, {}
    inner = re.sub(
        rf"(?s)({QUOTED_OR_COMMENT}|`[^`]*`|#[^\n]*)|;(?=(\s|--[^\n]*+|#[^\n]*+|/\*.*?\*/)*+\Z)",
        lambda found: found[1] or "",
        statement,
    )
    # A subquery keeps its order only if it has a limit.
    needs_limit = has_clause(inner, "order +by") and not has_clause(inner, "limit|fetch|offset")
    limit = f"LIMIT {ALL_ROWS}" if needs_limit else ""
    aliases = [f"c{at}" for at in range(len(names))]
    values = (exact[at][0].format(c) if at in exact else c for at, c in enumerate(aliases))
    outer = (
        f"WITH reportgen_rows ({', '.join(aliases)}) AS ({inner}\n{limit}) "
        f"SELECT {', '.join(values)} FROM reportgen_rows"
    )
    return outer, names, {at: decoder for at, (_, decoder) in exact.items()}


# Locks, timeouts, and a server that is short of memory, disk or connections.

PASSING_SQLITE_CODES = {5, 6, 7, 9, 10, 13, 15}
PASSING_SQLSTATES = ("08", "40", "53", "57", "55006", "55P03", "25P03", "25P04", "70100", "HYT")
PASSING_MYSQL_CODES = {1021, 1037, 1038, 1040, 1041, 1053, 1114, 1205, 1206, 1213, 1226, 1317}
PASSING_MYSQL_CODES |= {1927, 1969, 3024, 3572}
# For the drivers that give no code.
PASSING_WORDS = re.compile(
    r"timed out|time ?out (expired|exceeded|was reached)|(statement|query|lock|warehouse) timeout"
    r"|deadlock (detected|victim)|could not set lock|resource busy|out of memory",
    re.IGNORECASE,
)


def will_pass(error: BaseException, dialect: str) -> bool:
    """Whether the same query may succeed later: the driver's error is a lock, say, or a timeout."""
    error = getattr(error, "orig", None) or error
    if code := getattr(error, "sqlite_errorcode", None):
        return code & 0xFF in PASSING_SQLITE_CODES
    if dialect in MYSQL:
        with suppress(IndexError):
            return error.args[0] in PASSING_MYSQL_CODES
    if state := getattr(error, "sqlstate", None) or getattr(error, "pgcode", None):
        return str(state).startswith(PASSING_SQLSTATES)
    # Quotes and later lines repeat the query's own words.
    words = re.sub(r"""'[^']*'|"[^"]*\"""", "", str(error).partition("\n")[0])
    return isinstance(error, TimeoutError | MemoryError) or bool(PASSING_WORDS.search(words))
