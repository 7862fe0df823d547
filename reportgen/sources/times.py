"""From times as people write them to the first day of each row's period."""

import re

import narwhals as nw
import polars as pl

from reportgen.config.monitor import Monitor
from reportgen.core.errors import InputError, quoted
from reportgen.engines.engine import ROW, UNREADABLE, Engine, Frame, first_line, reduce
from reportgen.sources import limits
from reportgen.sources.limits import setting
from reportgen.sources.spelling import PADDING
from reportgen.sources.table import SourceColumn, SourceTable, bad_cell

PERIOD = "period"

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH_NAME = rf"(?:{'|'.join(MONTHS)})[a-z]*"
CALENDAR_TEXT = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(?<a>\d{{1,4}}|{MONTH_NAME})(?:[-/.年] ?| )(?<b>\d{{1,2}}|{MONTH_NAME})(?:[-/.,月] ?| )"
    r"(?<c>\d{4}|\d{1,2})日?"
    r"(?:(?:t|,? +)(?<hour>\d{1,2}):(?<minute>\d\d)(?::\d\d(?:[.,]\d+)?)? ?(?<half>am|pm)?"
    r" ?(?<utc>z|utc|gmt)?(?:(?<sign>[+-])(?<hours>\d\d?):?(?<minutes>\d\d)?)?)?$"
)
COMPACT = r"^((?:19|20)\d\d)(\d\d)(\d\d)"
YEARS = (1971, 2200)  # outside them a date is a placeholder or a misreading
SPREADSHEET_DAY_OF_1970 = 25_569
TIME_FORMAT = ("monitor", "time_format")
STEPS = {"day": "1d", "week": "1w", "month": "1mo"}


def with_period(engine: Engine, frame: Frame, table: SourceTable, column: SourceColumn) -> Frame:
    """Replaces the time column with PERIOD: the first day of the row's day, week or month.

    PERIOD is in days since 1970, by the monitor's time zone. Each distinct minute is parsed once,
    on this machine, and a time that cannot be read is refused.
    """
    monitor = table.request.job.config.monitor
    assert monitor is not None
    if frame.collect_schema()[column.alias] == nw.String:
        frame = frame.with_columns(_without_seconds(nw.col(column.alias), monitor))
    most = limits.MAX_DISTINCT_MINUTES
    distinct = reduce(engine, frame, [column.alias], {ROW: ("min", nw.col(ROW))}, most=most)
    if distinct.height > most:
        raise InputError(
            f"{table.name}: the column {quoted(column.name)} passes the limit of {most:,} "
            "distinct times, seconds aside. Write the times as 2026-01-05 09:30:00."
        )
    distinct = distinct.sort(ROW)
    times = distinct[column.alias]
    days = _days(times, distinct[ROW], table, column, monitor)
    unread = ~days.dt.year().is_between(*YEARS).fill_null(False)
    if unread.any():
        example = setting(table.request.job, TIME_FORMAT, '"%d/%m/%Y %H:%M"')
        problem = f"{{value}} is not a time. Write 2026-01-05 09:30, or state {example}."
        if not str(times.filter(unread)[0] or "").strip():
            problem = "the time is missing, so the row belongs to no period. Fill it in."
        elif monitor.time_format:
            problem = f"{{value}} does not fit time_format, {quoted(monitor.time_format)}."
        raise bad_cell(table, column, distinct[ROW].filter(unread)[0], problem)
    starts = days.dt.truncate(STEPS[monitor.every]).cast(pl.Int32).alias(PERIOD)
    return engine.recode(frame, column.alias, times, starts).drop(column.alias)


def _without_seconds(text: nw.Expr, monitor: Monitor) -> nw.Expr:
    text = text.str.replace_all(r"([0-9]:[0-9]{2}):[0-5][0-9]([.,][0-9]+)?", "$1:00")
    if monitor.time_format:
        return text
    # Unix time in any unit, to 100 seconds, which divide a quarter hour; a spreadsheet's day.
    text = text.str.replace_all(r"^(1[0-9]{7})[0-9]{2}([0-9]{3}){0,3}(\.[0-9]+)?$", "$1.0e2")
    return text.str.replace_all(r"^([0-9]{5})[.,][0-9]+$", "$1")


def _days(
    times: pl.Series, rows: pl.Series, table: SourceTable, column: SourceColumn, monitor: Monitor
) -> pl.Series:
    if times.dtype != pl.String:
        return _local_day(times, monitor)
    texts = times.str.normalize("NFKC").str.strip_chars(PADDING)
    if monitor.time_format is None:
        pieces = _pieces(texts)
        day_first = _is_day_first(pieces, rows, table, column)
        return _from_calendar_text(pieces, day_first, monitor).fill_null(
            _from_serial_number(texts, monitor)
        )
    # Python's `.%f` is Polars' `%.f`.
    layout = re.sub(r"[.,]%f", "%.f", monitor.time_format).replace("%z", "%#z")
    try:
        if "%H" in layout and not re.search("%[MRT]", layout):  # Polars wants minutes with hours
            stated = (texts + " 00").str.to_datetime(f"{layout} %M", strict=False)
        else:
            stated = texts.str.to_datetime(layout, strict=False)
    except UNREADABLE as error:
        raise table.request.job.refusal(TIME_FORMAT, f"{first_line(error)}.") from None
    # A workbook's date cells come as ISO text, whatever the pattern says of the typed ones.
    iso = texts.str.to_datetime("%Y-%m-%d %H:%M:%S", strict=False)
    days = _local_day(stated, monitor)
    return days if layout.startswith("%Y") else days.fill_null(iso.dt.date())


def _local_day(times: pl.Series, monitor: Monitor) -> pl.Series:
    if isinstance(times.dtype, pl.Datetime) and times.dtype.time_zone:
        times = times.dt.convert_time_zone(monitor.timezone)
    return times.dt.date()


def _pieces(texts: pl.Series) -> pl.DataFrame:
    texts = texts.str.to_lowercase()
    texts = texts.str.replace(COMPACT + r"(\.0)?$", "$1-$2-$3")
    texts = texts.str.replace(COMPACT + r"t?(\d\d)(\d\d)\d\d(z?)$", "$1-$2-$3 $4:$5$6")
    return texts.str.extract_groups(CALENDAR_TEXT).struct.unnest()


def _whole(name: str) -> pl.Expr:
    return pl.col(name).cast(pl.Int32, strict=False)


def _starts_with_year() -> pl.Expr:
    return pl.col("a").str.contains(r"^\d{3}")


def _is_day_first(
    pieces: pl.DataFrame, rows: pl.Series, table: SourceTable, column: SourceColumn
) -> bool:
    first, second = _whole("a"), _whole("b")
    unclear = pieces.with_columns(rows).filter(
        first.is_not_null(), second.is_not_null(), ~_starts_with_year()
    )
    day_first, month_first = unclear.filter(first > 12), unclear.filter(second > 12)
    example = setting(table.request.job, TIME_FORMAT, '"%d/%m/%Y"')
    if day_first.height and month_first.height:
        other = table.cell(column, day_first[ROW][0])[1]
        problem = f"{{value}} has the month first, but {quoted(other)} has the day first."
        raise bad_cell(table, column, month_first[ROW][0], f"{problem} Write all dates one way.")
    doubtful = unclear.filter(first != second)
    if doubtful.height and not (day_first.height or month_first.height):
        problem = f"{{value}} could have the day or the month first. State {example} or the like."
        raise bad_cell(table, column, doubtful[ROW][0], problem)
    short = unclear.filter(pl.col("c").str.len_chars() < 4)
    # 26/01/05 could also begin with the year, unless the first number moves as only a day does.
    if day_first.height and short.height and short["a"].n_unique() <= short["c"].n_unique():
        problem = f"{{value}} could have the day or the year first. State {example} or the like."
        raise bad_cell(table, column, short[ROW][0], problem)
    return bool(day_first.height)


def _from_calendar_text(pieces: pl.DataFrame, day_first: bool, monitor: Monitor) -> pl.Series:
    numbers = {name: number for number, name in enumerate(MONTHS, 1)}
    named_a, named_b = (
        pl.col(piece).str.head(3).replace_strict(numbers, default=None) for piece in "ab"
    )
    a, b, c = _whole("a"), _whole("b"), _whole("c")
    year_first = _starts_with_year()
    month_second = year_first.fill_null(False) | named_b.is_not_null()
    month_second |= named_a.is_null() & day_first
    year = pl.when(year_first).then(a).when(c < 100).then(c + 2000).otherwise(c)
    month = pl.when(month_second).then(named_b.fill_null(b)).otherwise(named_a.fill_null(a))
    day = pl.when(year_first).then(c).when(month_second).then(a).otherwise(b)
    date = pl.format("{}-{}-{}", year, month, day).str.to_date("%Y-%m-%d", strict=False)

    hour, minute = _whole("hour").fill_null(0), _whole("minute").fill_null(0)
    is_valid = (hour < 24) & (minute < 60)
    hour = (
        pl.when(pl.col("half").is_null())
        .then(hour)
        .otherwise(hour % 12 + 12 * (pl.col("half") == "pm"))
    )
    offset = _whole("hours").fill_null(0) * 60 + _whole("minutes").fill_null(0)
    offset = pl.when(pl.col("sign") == "-").then(-offset).otherwise(offset)
    instant = date.cast(pl.Datetime("us", "UTC")) + pl.duration(minutes=hour * 60 + minute - offset)
    is_zoned = pl.col("utc").is_not_null() | pl.col("sign").is_not_null()
    local = pl.when(is_zoned).then(instant.dt.convert_time_zone(monitor.timezone).dt.date())
    return pieces.select(pl.when(is_valid).then(local.otherwise(date))).to_series()


def _from_serial_number(texts: pl.Series, monitor: Monitor) -> pl.Series:
    """Dates from a spreadsheet's day numbers or Unix (milli)seconds, told apart by size."""
    number = pl.col("text").cast(pl.Float64, strict=False)
    days = pl.when(number.is_between(30_000, 80_000)).then(number.floor() - SPREADSHEET_DAY_OF_1970)
    # Unix time stops at 2033 here: 2026010509, a date with its hour, must not pass for one.
    seconds = pl.coalesce(
        pl.when((number / unit).is_between(3e8, 2e9)).then(number / unit) for unit in (1, 1e3)
    )
    instant = (seconds.floor().cast(pl.Int64) * 1000).cast(pl.Datetime("ms", "UTC"))
    local = instant.dt.convert_time_zone(monitor.timezone).dt.date()
    day = pl.coalesce(days.cast(pl.Int32).cast(pl.Date), local)
    return pl.DataFrame({"text": texts}).select(day).to_series()
