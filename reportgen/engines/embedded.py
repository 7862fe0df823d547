"""Polars on this machine: with the rows in memory or, past a size, spooled to disk."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Literal

import narwhals as nw
import polars as pl

from reportgen.core.weights import Floats
from reportgen.engines.engine import ID, Frame

BATCH_CELLS = 6_000_000
ROW_GROUP = 2**18
IDS_AT_ONCE = 4_000_000
JOINED_CELLS = 24_000_000
ID_HASHES = {"key": pl.col(ID).hash(seed=2), "check": pl.col(ID).hash(seed=3)}


def native(frame: Frame) -> pl.LazyFrame:
    """The Polars frame inside a frame of an embedded engine."""
    lazy: pl.LazyFrame = frame.to_native()
    return lazy


def _joined_by_hash(left: pl.DataFrame, right: pl.DataFrame) -> pl.LazyFrame | None:
    """A left join on a hash of ID, thrice as fast as on text. None if two ids collide."""
    ours, theirs = (side.select(**ID_HASHES) for side in (left, right))
    found = ours.join(theirs.with_row_index(), "key", "left", maintain_order="left")
    if (found["check"] != found["check_right"]).any():
        return None
    return left.hstack(right.drop(ID).select(pl.all().gather(found["index"]))).lazy()


def _rows_in(cells: int, *frames: Frame) -> int:
    return max(1000, cells // max(len(frame.collect_schema()) for frame in frames))


class InMemoryEngine:
    """The Engine for tables that fit in memory."""

    keeps_rows = True

    def collect(self, frame: Frame) -> pl.DataFrame:
        return native(frame).collect(engine="streaming")

    def persist(self, frame: Frame) -> Frame:
        return nw.from_native(self.collect(frame).lazy())

    def batches(self, frame: Frame) -> Iterator[Frame]:
        yield frame

    def parse_floats(self, frame: Frame, sources: Mapping[str, str]) -> Frame:
        numbers = {
            name: pl.col(source).cast(pl.Float64, strict=False) for name, source in sources.items()
        }
        return nw.from_native(native(frame).with_columns(**numbers))

    def normalize_width(self, frame: Frame, columns: Sequence[str]) -> Frame:
        return nw.from_native(native(frame).with_columns(pl.col(columns).str.normalize("NFKC")))

    def recode(self, frame: Frame, column: str, old: pl.Series, new: pl.Series) -> Frame:
        rows = native(frame)
        old = old.cast(rows.collect_schema()[column])
        if 0 < len(old) <= 100:
            code = pl.col(column).replace_strict(old, new, default=None, return_dtype=new.dtype)
            return nw.from_native(rows.with_columns(code.alias(new.name)))
        codes = pl.LazyFrame([old.alias(column), new])
        return nw.from_native(rows.join(codes, on=column, how="left", maintain_order="left"))

    def bucket(self, frame: Frame, column: str, edges: Floats, into: str) -> Frame:
        sorted_edges = pl.Series(edges)
        index = pl.col(column).map_batches(
            lambda values: sorted_edges.search_sorted(values, side="right").cast(pl.Int32),
            return_dtype=pl.Int32,
            is_elementwise=True,
        )
        return nw.from_native(native(frame).with_columns(index.alias(into)))

    def approx_distinct(self, frame: Frame, column: str) -> int:
        estimate = native(frame).select(pl.col(column).approx_n_unique())
        return int(estimate.collect(engine="streaming").item())

    def repeated_id(self, frame: Frame) -> str | None:
        ids = native(frame).select(ID).drop_nulls()
        # Sorting hashes takes a fraction of the time and memory that grouping texts does.
        hashes = (
            ids.select(pl.col(ID).hash()).collect(engine="streaming")[ID].to_numpy(writable=True)
        )
        hashes.sort()
        suspects = pl.Series(hashes[1:][hashes[1:] == hashes[:-1]][:1000])
        if suspects.is_empty():
            return None
        alike = ids.filter(pl.col(ID).hash().is_in(suspects.implode())).collect()[ID]
        return next(iter(alike.filter(alike.is_duplicated())), None)

    def count_ids(self, frame: Frame) -> int:
        return int(native(frame).select(pl.col(ID).n_unique()).collect(engine="streaming").item())

    def hash_ids(self, frame: Frame, groups: int, into: str) -> Frame:
        group = (pl.col(ID).hash(seed=4) % groups).cast(pl.Int32)
        return nw.from_native(native(frame).with_columns(group.alias(into)))

    def without_ids(self, frame: Frame, others: Frame) -> Frame:
        rest = native(frame).join(native(others).select(ID), ID, "anti", maintain_order="left")
        return self.persist(nw.from_native(rest))

    def join(self, left: Frame, right: Frame, how: Literal["left", "full"]) -> Frame:
        joined = _joined_by_hash(self.collect(left), self.collect(right)) if how == "left" else None
        if joined is None:
            joined = native(left).join(
                native(right), ID, how, coalesce=True, maintain_order="left_right"
            )
        return self.persist(nw.from_native(joined))

    def pair_by_position(self, left: Frame, right: Frame) -> Frame:
        return nw.from_native(pl.concat([native(left), native(right)], how="horizontal"))


class SpoolingEngine(InMemoryEngine):
    """The Engine for larger tables: it spools them to temporary files, and reads in batches."""

    def __init__(self, new_file: Callable[[], Path], progress: Callable[[str], None]) -> None:
        self.new_file, self._progress = new_file, progress
        self._passes = 0

    def persist(self, frame: Frame) -> Frame:
        path, rows = self.new_file(), native(frame)
        group_size = min(_rows_in(BATCH_CELLS, frame), ROW_GROUP)
        rows.sink_parquet(path, compression="lz4", statistics=False, row_group_size=group_size)
        return nw.from_native(pl.scan_parquet(path, glob=False))

    def batches(self, frame: Frame) -> Iterator[Frame]:
        self._passes += 1
        rows, done = native(frame), 0
        schema = rows.collect_schema()
        for batch in rows.collect_batches(chunk_size=_rows_in(BATCH_CELLS, frame)):
            done += batch.height
            self._progress(f"Reading, pass {self._passes}: {done:,} rows")
            yield nw.from_native(batch.lazy())
        if not done:
            yield nw.from_native(pl.LazyFrame(schema=schema))

    def repeated_id(self, frame: Frame) -> str | None:
        for (partition,) in self._partitions("Checking ids", 5 * IDS_AT_ONCE, frame):
            if (repeated := super().repeated_id(partition)) is not None:
                return repeated
        return None

    def count_ids(self, frame: Frame) -> int:
        partitions = self._partitions("Counting ids", 2 * IDS_AT_ONCE, frame.select(ID))
        return sum(InMemoryEngine.count_ids(self, partition) for (partition,) in partitions)

    def without_ids(self, frame: Frame, others: Frame) -> Frame:
        size = min(IDS_AT_ONCE, _rows_in(JOINED_CELLS, frame))
        partitions = self._partitions("Matching ids", size, frame, others)
        return nw.concat([InMemoryEngine.without_ids(self, *sides) for sides in partitions])

    def join(self, left: Frame, right: Frame, how: Literal["left", "full"]) -> Frame:
        size = min(IDS_AT_ONCE, _rows_in(JOINED_CELLS, left, right))
        partitions = self._partitions("Joining", size, left, right)
        return nw.concat([InMemoryEngine.join(self, one, other, how) for one, other in partitions])

    def _partitions(self, step: str, size: int, *frames: Frame) -> Iterator[list[Frame]]:
        """Partitions the frames by id, so that each fits in memory and equal ids stay together."""
        rows = max(native(frame).select(pl.len()).collect().item() for frame in frames)
        partitions = rows // size + 1
        for partition in range(partitions):
            self._progress(f"{step}, part {partition + 1} of {partitions}")
            inside = pl.col(ID).hash(seed=1) % partitions == partition
            yield [nw.from_native(native(frame).filter(inside)) for frame in frames]


class CountingEngine(SpoolingEngine):
    """The Engine for tables of which not even a few columns fit in memory."""

    keeps_rows = False

    def __init__(
        self,
        new_file: Callable[[], Path],
        progress: Callable[[str], None],
        *,
        short_of_memory: bool = False,
    ) -> None:
        """`short_of_memory` says that a larger machine would have kept the rows."""
        super().__init__(new_file, progress)
        self.short_of_memory = short_of_memory


# How much memory this process may use.

OWN_CGROUPS = Path("/proc/self/cgroup")
CGROUPS = Path("/sys/fs/cgroup")
# By controller: the folder of its tree, and the file with its limit. Version 2 names no controller.
LIMIT_FILES = {"": ("", "memory.max"), "memory": ("memory", "memory.limit_in_bytes")}


def allowed_bytes() -> int | None:
    """The least of the machine's memory, its container's and `ulimit -v`. None on Windows."""
    if sys.platform == "win32":
        return None
    import resource

    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), *_container_limits()]
    address_space, _ = resource.getrlimit(resource.RLIMIT_AS)
    if address_space != resource.RLIM_INFINITY:
        limits.append(address_space // 2)  # mapped files and threads reserve about as much again
    return min(limits)


def _container_limits() -> Iterator[int]:
    """The memory limits, in bytes, of the process's control group and each of its parents."""
    for line in OWN_CGROUPS.read_text().splitlines() if OWN_CGROUPS.exists() else ():
        _, controller, name = line.split(":", 2)
        if controller not in LIMIT_FILES:
            continue
        (tree, file), group = LIMIT_FILES[controller], PurePosixPath(name.lstrip("/"))
        for folder in (group, *group.parents):
            with suppress(OSError, ValueError):  # no such file, or "max"
                yield int((CGROUPS / tree / folder / file).read_text())
