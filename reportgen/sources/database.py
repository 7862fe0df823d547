"""Runs a query through SQLAlchemy, in a transaction that is never committed."""

import re
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, date, datetime
from operator import itemgetter
from pathlib import Path
from types import NoneType
from typing import TYPE_CHECKING, Any

import polars as pl

from reportgen.core.errors import InputError, MachineError, require_extra
from reportgen.core.secrets import expand, redacted_cause
from reportgen.sources.formats.part import SourceRequest, TempFiles
from reportgen.sources.limits import dotted
from reportgen.sources.table_formats import Snapshot

if TYPE_CHECKING:
    import sqlalchemy


# A database driver's Python values as typed columns, kept on disk batch by batch.

PLAIN_TYPES: dict[type, pl.DataType] = {
    bool: pl.Boolean(),
    float: pl.Float64(),
    str: pl.String(),
    bytes: pl.Binary(),
    date: pl.Date(),
}
LIST = pl.List(pl.String)


class RowSpool:
    """Rows in temporary files. A column's type depends on its values, but not on their order."""

    def __init__(self, temp_files: TempFiles) -> None:
        self._temp_files = temp_files
        self._batches: list[tuple[Path, pl.Schema]] = []
        self.names: list[str] = []
        self.rows = 0

    def add(self, names: list[str], rows: Sequence[Sequence[Any]]) -> None:
        columns = {str(at): _column(list(map(itemgetter(at), rows))) for at in range(len(names))}
        batch, path = pl.DataFrame(columns), self._temp_files.new_file()
        batch.write_parquet(path, compression="lz4", statistics=False)
        self._batches.append((path, batch.schema))
        self.names, self.rows = names, self.rows + len(rows)

    def frame(self) -> pl.LazyFrame:
        """All the rows, in columns `0`, `1`, …."""
        types = {
            column: _common_type({schema[column] for _, schema in self._batches})
            for column in self._batches[0][1]
        }
        return pl.concat(
            pl.scan_parquet(path, glob=False).select(
                _cast(pl.col(column), own[column], common) for column, common in types.items()
            )
            for path, own in self._batches
        )


def _common_type(types: Collection[pl.DataType]) -> pl.DataType:
    """One type that holds values of all these types, which SQLite and JSON columns may mix."""
    known = {each for each in types if each != pl.Null}
    if len(known) == 1:
        return known.pop()
    if LIST in known:
        return LIST
    if pl.Binary() in known:
        return pl.Binary()
    return pl.Float64() if known == {pl.Int64(), pl.Float64()} else pl.String()


def _cast(values: pl.Expr, own: pl.DataType, common: pl.DataType) -> pl.Expr:
    if common != LIST or own == LIST:
        return values.cast(common)
    alone = pl.concat_list(values.cast(pl.String))
    return pl.when(values.is_not_null()).then(alone)


def _column(values: list[Any]) -> pl.Series:
    classes = set(map(type, values)) - {NoneType}
    if len(classes) <= 1:
        return _typed(values, classes.pop()) if classes else pl.Series(values, dtype=pl.Null)
    apart = [_typed([v if type(v) is each else None for v in values], each) for each in classes]
    common = _common_type([series.dtype for series in apart])
    alike = (_cast(pl.lit(series), series.dtype, common) for series in apart)
    return pl.select(pl.coalesce(alike)).to_series()


def _typed(values: list[Any], of_class: type) -> pl.Series:
    if of_class in PLAIN_TYPES:
        return pl.Series(values, dtype=PLAIN_TYPES[of_class])
    if of_class is int:
        whole = pl.Series(values, dtype=pl.Int64, strict=False)
        if not whole.has_nulls() or whole.null_count() == values.count(None):
            return whole
    if issubclass(of_class, datetime):
        is_instant = next(filter(None, values)).tzinfo is not None
        return pl.Series(values, dtype=pl.Datetime("us", "UTC" if is_instant else None))
    if of_class in (memoryview, bytearray):
        return pl.Series([None if v is None else bytes(v) for v in values], dtype=pl.Binary)
    # As text, decimals and long whole numbers keep every digit.
    if of_class is list:
        return pl.Series([None if v is None else _texts(v) for v in values], dtype=LIST)
    return pl.Series(_texts(values), dtype=pl.String)


def _texts(values: list[Any]) -> list[str | None]:
    return [None if value is None else str(value) for value in values]


BATCH_CELLS = 500_000
FEWEST_BATCH_ROWS = 1_000
READ_ONLY = {
    "sqlite": "PRAGMA query_only = ON",
    **dict.fromkeys(("postgresql", "mysql", "mariadb", "oracle"), "SET TRANSACTION READ ONLY"),
}
QUOTED_OR_COMMENT = r"""'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/"""
DIALECT_QUOTED_OR_COMMENT = r"`[^`]*`|\[[^\]]*\]|(\$\w*\$).*?\1|#\s[^\n]*"
AS_OF = re.compile(rf"{QUOTED_OR_COMMENT}|(?<![:\w])(:as_of)\b", re.DOTALL)
# A colon that SQLAlchemy would take for the start of a parameter, even inside quotes.
PARAMETER_COLON = re.compile(r"(?<![:\w$\\]):(?=[\w$]+(?![:\w$]))")


def engine_for(setting: str, folder: Path) -> "sqlalchemy.Engine":
    """The SQLAlchemy engine for a URL that may hold `${NAME}`. It has not connected yet.

    The path of an SQLite file starts at `folder`, and the file must exist.
    """
    require_extra("sql", "A database")
    import sqlalchemy

    try:
        url = sqlalchemy.make_url(expand(setting))
    except (sqlalchemy.exc.ArgumentError, ValueError):
        url = None
    if url is None or "@" in (url.host or ""):
        raise InputError(
            "this is not a database URL, such as postgresql://user:password@host/name or "
            "sqlite:///file.db. In a password, write @ as %40."
        )
    if url.drivername in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database and "uri" not in url.query:
        if not (folder / url.database).is_file():  # connecting would create it
            raise InputError("there is no such SQLite file. Its path starts at the config.")
        url = url.set(database=str(folder / url.database))
    try:
        return sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    except (ImportError, sqlalchemy.exc.NoSuchModuleError) as error:
        failure: Exception = MachineError(
            f"No driver for this database is installed: {cause_of(error)}. Install its "
            "SQLAlchemy driver, and name it in the URL, as in mysql+pymysql://."
        )
    except (sqlalchemy.exc.ArgumentError, ValueError) as error:
        failure = InputError(f"the driver does not take this URL: {cause_of(error)}.")
    raise failure


def cause_of(error: BaseException) -> str:
    """What the driver said, in one line with no secret."""
    return redacted_cause(getattr(error, "orig", None) or error)


def read_query(request: SourceRequest) -> Snapshot:
    """All the rows of the source's query, copied to a temporary file in batches."""
    job, source = request.job, request.source
    assert source.database and source.query
    try:
        engine = engine_for(source.database, job.folder)
    except InputError as error:
        raise job.refusal((*request.key, "database"), str(error)) from None
    name = dotted((*request.key, "query"))
    statement, binds_as_of = _with_one_parameter(source.query)
    as_of = (job.as_of or datetime.now(UTC).date()) if binds_as_of else None
    spool = RowSpool(request.temp_files)
    job.progress(f"Running {name}")
    for names, rows in _batches(engine, statement, as_of, request):
        spool.add(names, rows)
        job.progress(f"Reading {name}: {spool.rows:,} rows")
    if not spool.rows:
        when = f", with :as_of as {as_of}" if as_of else ""
        raise job.refusal((*request.key, "query"), f"the query gave no rows{when}.")
    is_ordered = _orders_its_rows(source.query)
    return Snapshot(name, spool.names, spool.frame(), is_ordered=is_ordered, as_of=as_of)


def _orders_its_rows(query: str) -> bool:
    """Whether the query has an ORDER BY of its own: not a window's, a subquery's or a comment's."""
    text = re.sub(rf"(?s){QUOTED_OR_COMMENT}|{DIALECT_QUOTED_OR_COMMENT}", " ", query)
    removed = 1
    while removed:
        text, removed = re.subn(r"\([^()]*\)", " ", text)
    return re.search(r"\border\s+by\b", text, re.IGNORECASE) is not None


def _with_one_parameter(query: str) -> tuple[str, bool]:
    """The query with every colon but that of `:as_of` escaped, and whether it has that one."""
    cuts = [found.span() for found in AS_OF.finditer(query) if found[1]]
    starts, ends = [0, *(end for _, end in cuts)], [*(start for start, _ in cuts), len(query)]
    pieces = (PARAMETER_COLON.sub(r"\\:", query[a:b]) for a, b in zip(starts, ends, strict=True))
    # The space lets PostgreSQL's `:as_of::date` through.
    return ":as_of ".join(pieces), bool(cuts)


def _batches(
    engine: "sqlalchemy.Engine", statement: str, as_of: date | None, request: SourceRequest
) -> Iterator[tuple[list[str], Sequence[Any]]]:
    import sqlalchemy

    query, rows_read, is_connected = sqlalchemy.text(statement), 0, False
    if as_of:
        query = query.bindparams(sqlalchemy.bindparam("as_of", as_of, sqlalchemy.Date))
    try:
        with engine.connect() as connection:  # leaving it rolls back
            is_connected = True
            if read_only := READ_ONLY.get(engine.dialect.name):
                connection.exec_driver_sql(read_only)
            if as_of and engine.dialect.name == "postgresql":
                # A date then starts when the monitor's day does, not when the server's does.
                monitor = request.job.config.monitor
                zone = monitor.timezone if monitor else "UTC"
                connection.scalar(sqlalchemy.func.set_config("TimeZone", zone, True))
            with connection.execution_options(stream_results=True).execute(query) as result:
                names = list(result.keys())
                while rows := result.fetchmany(max(FEWEST_BATCH_ROWS, BATCH_CELLS // len(names))):
                    rows_read += len(rows)
                    yield names, rows
        return
    except Exception as error:  # not every driver keeps to the DB-API's classes
        cause, is_lost = cause_of(error), getattr(error, "connection_invalidated", False)
    # Raised out here, so that the driver's error, which may hold a secret, is not attached.
    describe = request.job.origin.describe
    if not is_connected:
        raise MachineError(describe((*request.key, "database"), f"cannot connect: {cause}."))
    if is_lost:
        problem = f"the connection was lost after {rows_read:,} rows: {cause}. Run it again."
        raise MachineError(describe((*request.key, "database"), problem))
    problem = f"the database refused the query: {cause}. It must be one SELECT that you may run."
    raise request.job.refusal((*request.key, "query"), problem)
