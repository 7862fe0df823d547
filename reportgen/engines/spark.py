"""Spark: the rows stay on the cluster."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal
from weakref import finalize

import narwhals as nw
import polars as pl

from reportgen.config.job import Job
from reportgen.core.errors import MachineError, require_extra
from reportgen.core.weights import Floats
from reportgen.engines.engine import ID, Frame, first_line

require_extra("spark", "`engine: spark`")

from pyspark.errors import PySparkException  # noqa: E402
from pyspark.sql import SparkSession  # noqa: E402
from pyspark.sql import functions as sql  # noqa: E402

# Spark's cast would also take `1d` and `1f` for numbers.
PLAIN_NUMBER = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$"
WIDE, NARROW = "０１２３４５６７８９．，％＋－ｅＥ\u00a0\u202f\u3000", "0123456789.,%+-eE   "


class SparkEngine:
    """The Engine whose frames are Spark DataFrames. Only aggregates reach the driver."""

    keeps_rows = False

    def __init__(self, session: Any, job: Job) -> None:
        self.session, self._job = session, job
        self._persisted: list[Any] = []
        # A notebook's session lives on, and must not be left holding our tables.
        finalize(self, _release, self._persisted).atexit = False

    @classmethod
    def for_job(cls, job: Job) -> "SparkEngine":
        """Uses the session of the job's DataFrames, else the active one, else starts one."""
        frames: list[Any] = list(job.frames.values())
        given = (frame.sparkSession for frame in frames if hasattr(type(frame), "sparkSession"))
        job.progress("Starting Spark")
        try:
            session = next(given, None) or SparkSession.getActiveSession()
            return cls(session or SparkSession.builder.getOrCreate(), job)
        except PySparkException as error:
            raise MachineError(
                f"Spark did not start: {first_line(error)}. It needs Java 17 or later."
            ) from None

    def collect(self, frame: Frame) -> pl.DataFrame:
        return pl.DataFrame(frame.to_native().toArrow())

    def persist(self, frame: Frame) -> Frame:
        # Databricks' serverless compute refuses this. Each pass then reads the source again.
        with suppress(PySparkException):
            self._persisted.append(frame.to_native().persist())
        return frame

    def batches(self, frame: Frame) -> Iterator[Frame]:
        self._job.progress("Counting on the cluster")
        yield frame

    def parse_floats(self, frame: Frame, sources: Mapping[str, str]) -> Frame:
        numbers = {
            name: sql.when(sql.col(source).rlike(PLAIN_NUMBER), sql.col(source).try_cast("double"))
            for name, source in sources.items()
        }
        return _wrapped(frame.to_native().withColumns(numbers)) if numbers else frame

    def normalize_width(self, frame: Frame, columns: Sequence[str]) -> Frame:
        plain = {name: sql.translate(name, WIDE, NARROW) for name in columns}
        return _wrapped(frame.to_native().withColumns(plain)) if plain else frame

    def recode(self, frame: Frame, column: str, old: pl.Series, new: pl.Series) -> Frame:
        table = pl.DataFrame([old.alias(column), new]).to_arrow(
            compat_level=pl.CompatLevel.oldest()
        )
        codes = sql.broadcast(self.session.createDataFrame(table))
        return _wrapped(frame.to_native().join(codes, column, "left"))

    def bucket(self, frame: Frame, column: str, edges: Floats, into: str) -> Frame:
        # A binary search. The edges travel as one text: Spark ML's Bucketizer would send them
        # one by one, which takes a minute for the finest bins.
        rising = sql.from_json(sql.lit(json.dumps(edges.tolist())), "array<double>")
        steps = sql.lit([1 << power for power in range(len(edges).bit_length(), -1, -1)])

        def advance(passed: Any, step: Any) -> Any:
            fits = sql.get(rising, passed + step - 1) <= sql.col(column)
            return sql.when(fits, passed + step).otherwise(passed)

        index = sql.aggregate(steps, sql.lit(0), advance)
        return _wrapped(frame.to_native().withColumn(into, index))

    def approx_distinct(self, frame: Frame, column: str) -> int:
        return int(frame.to_native().select(sql.approx_count_distinct(column, 0.02)).first()[0])

    def repeated_id(self, frame: Frame) -> str | None:
        counts = frame.to_native().where(sql.col(ID).isNotNull()).groupBy(ID).count()
        repeated: str | None = counts.where(sql.col("count") > 1).select(sql.min(ID)).first()[0]
        return repeated

    def count_ids(self, frame: Frame) -> int:
        return int(frame.to_native().select(sql.count_distinct(ID)).first()[0])

    def hash_ids(self, frame: Frame, groups: int, into: str) -> Frame:
        group = sql.pmod(sql.xxhash64(ID), sql.lit(groups)).cast("int")
        return _wrapped(frame.to_native().withColumn(into, group))

    def without_ids(self, frame: Frame, others: Frame) -> Frame:
        rest = frame.to_native().join(others.to_native().select(ID), ID, "left_anti")
        return self.persist(_wrapped(rest))

    def join(self, left: Frame, right: Frame, how: Literal["left", "full"]) -> Frame:
        return self.persist(_wrapped(left.to_native().join(right.to_native(), ID, how)))

    def pair_by_position(self, left: Frame, right: Frame) -> Frame:
        raise self._job.refusal(
            ("labels", "id"),
            "rows on a cluster have no order, so they cannot be paired by position. "
            "Name the column to join on.",
        )


def _wrapped(rows: Any) -> Frame:
    frame: Frame = nw.from_native(rows)
    return frame


def _release(kept: list[Any]) -> None:
    if SparkSession.getActiveSession() is not None:
        for rows in kept:
            with suppress(PySparkException):  # a remote session may have expired
                rows.unpersist()
