"""Runs a query through SQLAlchemy, in a transaction that is never committed."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import UTC, date, datetime
from operator import itemgetter
from pathlib import Path
from types import NoneType
from typing import TYPE_CHECKING, Any

import polars as pl

from reportgen.core.errors import InputError, MachineError, require_extra
from reportgen.core.secrets import expand, redacted_cause
from reportgen.sources import dialects
from reportgen.sources.dialects import QUOTED_OR_COMMENT, Decoder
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

    def add(
        self,
        names: list[str],
        rows: Sequence[Sequence[Any]],
        decoders: Mapping[int, Decoder] | None = None,
    ) -> None:
        columns = {}
        for at in range(len(names)):
            given = list(map(itemgetter(at), rows))
            values = decoders[at](given) if decoders and at in decoders else given
            columns[str(at)] = values if isinstance(values, pl.Series) else _column(values)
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
    return [None if value is None else _text(value) for value in values]


def _text(value: Any) -> str:
    return dialects.as_json(value) if isinstance(value, dict | list) else str(value)


BATCH_CELLS = 500_000
FEWEST_BATCH_ROWS = 1_000
IN_A_FILE = {"sqlite": "SQLite", "duckdb": "DuckDB"}
AS_OF = re.compile(rf"{QUOTED_OR_COMMENT}|(?<![:\w])(:as_of)\b", re.DOTALL)
# A colon that SQLAlchemy would take for the start of a parameter, even inside quotes.
PARAMETER_COLON = re.compile(r"(?<![:\w$\\]):(?=[\w$]+(?![:\w$]))")


def engine_for(setting: str, folder: Path) -> "sqlalchemy.Engine":
    """The SQLAlchemy engine for a URL that may hold `${NAME}`. It has not connected yet.

    The path of an SQLite or DuckDB file starts at `folder`, and the file must exist.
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
    backend, options = url.get_backend_name(), {}
    # DuckDB's `:memory:` and `md:` name no file.
    is_file = "uri" not in url.query and not re.match(r":memory:|\w\w+:", url.database or "")
    if backend in IN_A_FILE and url.database and is_file:
        if not (folder / url.database).is_file():  # connecting would create it
            kind = IN_A_FILE[backend]
            raise InputError(f"there is no such {kind} file. Its path starts at the config.")
        url = url.set(database=str(folder / url.database))
        if backend == "duckdb":  # or else it would lock out every other reader
            options["read_only"] = True
    try:
        return sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool, connect_args=options)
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
    for names, rows, decoders in _batches(engine, statement, as_of, request):
        spool.add(names, rows, decoders)
        job.progress(f"Reading {name}: {spool.rows:,} rows")
    if not spool.rows:
        when = f", with :as_of as {as_of}" if as_of else ""
        raise job.refusal((*request.key, "query"), f"the query gave no rows{when}.")
    is_ordered = dialects.has_clause(source.query, "order +by")
    return Snapshot(name, spool.names, spool.frame(), is_ordered=is_ordered, as_of=as_of)


def _with_one_parameter(query: str) -> tuple[str, bool]:
    """The query with every colon but that of `:as_of` escaped, and whether it has that one."""
    cuts = [found.span() for found in AS_OF.finditer(query) if found[1]]
    starts, ends = [0, *(end for _, end in cuts)], [*(start for start, _ in cuts), len(query)]
    pieces = (PARAMETER_COLON.sub(r"\\:", query[a:b]) for a, b in zip(starts, ends, strict=True))
    # The space lets PostgreSQL's `:as_of::date` through.
    return ":as_of ".join(pieces), bool(cuts)


def _batches(
    engine: "sqlalchemy.Engine", statement: str, as_of: date | None, request: SourceRequest
) -> Iterator[tuple[list[str], Sequence[Any], dict[int, Decoder]]]:
    """The names of the columns, some rows, and the decoders that their values need."""
    import sqlalchemy

    def execute(text: str) -> "sqlalchemy.CursorResult[Any]":
        query = sqlalchemy.text(text)
        if as_of:
            query = query.bindparams(sqlalchemy.bindparam("as_of", as_of, sqlalchemy.Date))
        return connection.execute(query, execution_options={"stream_results": True})

    dialect, rows_read, is_connected = engine.dialect.name, 0, False
    names: list[str] = []
    decoders: dict[int, Decoder] = {}
    try:
        with engine.connect() as connection:  # leaving it rolls back
            is_connected = True
            if read_only := dialects.READ_ONLY.get(dialect):
                connection.exec_driver_sql(read_only)
            if as_of and dialect == "postgresql":
                # A date then starts when the monitor's day does, not when the server's does.
                monitor = request.job.config.monitor
                zone = monitor.timezone if monitor else "UTC"
                connection.scalar(sqlalchemy.func.set_config("TimeZone", zone, True))
            if dialect in dialects.MYSQL:
                statement, names, decoders = dialects.exact_on_mysql(connection, statement, execute)
            with execute(statement) as result:
                names = names or list(result.keys())
                if dialect == "duckdb":
                    decoders = dialects.duckdb_decoders(result.cursor.description)
                while rows := result.fetchmany(max(FEWEST_BATCH_ROWS, BATCH_CELLS // len(names))):
                    rows_read += len(rows)
                    yield names, rows, decoders
        return
    except MachineError:
        raise
    except Exception as error:  # not every driver keeps to the DB-API's classes
        cause, is_lost = cause_of(error), getattr(error, "connection_invalidated", False)
        will_pass = dialects.will_pass(error, dialect)
    # Raised out here, so that the driver's error, which may hold a secret, is not attached.
    describe = request.job.origin.describe
    if not is_connected:
        raise MachineError(describe((*request.key, "database"), f"cannot connect: {cause}."))
    if is_lost:
        problem = f"the connection was lost after {rows_read:,} rows: {cause}. Run it again."
        raise MachineError(describe((*request.key, "database"), problem))
    if will_pass:
        problem = f"the database could not answer now: {cause}. Run it again."
        raise MachineError(describe((*request.key, "database"), problem))
    problem = f"the database refused the query: {cause}. It must be one SELECT that you may run."
    raise request.job.refusal((*request.key, "query"), problem)
