"""Scores that are nearly probabilities: sentinels among them, or rows that do not sum to 1."""

from collections.abc import Sequence

import narwhals as nw
import polars as pl

from reportgen.engines.engine import Aggregate, Engine, Frame, reduce
from reportgen.engines.prepared import ROWS
from reportgen.engines.summaries import balanced_sum
from reportgen.prepare.score_columns import SUM_TOLERANCE
from reportgen.result.data import ScoreSums, Sentinels
from reportgen.sources.numbers import PROBABILITY_TOLERANCE

MOST_SENTINELS = 3
MOST_SENTINEL_SHARE = 0.05
MOST_ROUNDING = 0.5  # of a sum, however many classes there are
ROUNDED_DECIMALS = (1, 2, 3, 4)


def row_ends(values: Sequence[nw.Expr]) -> tuple[nw.Expr, nw.Expr]:
    """The lowest and the highest of each row's values."""
    if len(values) == 1:  # Spark takes no least or greatest of one
        return values[0], values[0]
    return nw.min_horizontal(*values), nw.max_horizontal(*values)


def is_outside(score: float) -> bool:
    """Whether the score lies outside 0 to 1, by more than rounding."""
    return not -PROBABILITY_TOLERANCE <= score <= 1 + PROBABILITY_TOLERANCE


def outside_value(values: Sequence[nw.Expr]) -> nw.Expr:
    """One of the row's values that is no probability, or null."""
    low, high = row_ends(values)
    above = nw.when(high > 1 + PROBABILITY_TOLERANCE).then(high)
    return nw.when(low < -PROBABILITY_TOLERANCE).then(low).otherwise(above)


def find_sentinels(
    engine: Engine, frame: Frame, values: Sequence[nw.Expr], lowest: float, highest: float
) -> Sentinels | None:
    """The few whole numbers, such as -1, that alone keep these scores from being probabilities."""
    ends = [end for end in (lowest, highest) if is_outside(end)]
    if not ends or any(end % 1 for end in ends) or lowest > 1 or highest < 0:
        return None
    low, high = row_ends(values)
    aggregates: dict[str, Aggregate] = {
        ROWS: ("sum", nw.col(ROWS)),
        "low": ("min", low),
        "high": ("max", high),
        "fraction": ("max", ((high > 0) & (high < 1)).cast(nw.Int32)),
    }
    marked = frame.with_columns(outside=outside_value(values))
    groups = reduce(engine, marked, ["outside"], aggregates, most=MOST_SENTINELS + 1)
    stray, inside = groups.drop_nulls("outside"), groups.filter(pl.col("outside").is_null())
    if inside.is_empty() or stray.height > MOST_SENTINELS or (stray["outside"] % 1 != 0).any():
        return None
    # A count of 0, 1 and seldom 2 is sound, and so are the hard labels -1 and 1.
    are_flags = (inside["low"][0], inside["high"][0]) == (0, 1) and not is_outside(highest)
    rows = float(stray[ROWS].sum())
    if rows > MOST_SENTINEL_SHARE * float(groups[ROWS].sum()):
        return None
    found = Sentinels(values=stray["outside"].to_list(), rows=round(rows))
    return found if inside["fraction"][0] or are_flags else None


def rounding_explains(
    engine: Engine, frame: Frame, values: Sequence[nw.Expr], sums: ScoreSums
) -> bool:
    """Whether the rows' sums differ from 1 by no more than rounding the scores would cause."""
    gap = max(1 - sums.lowest, sums.highest - 1) - 1e-6
    if gap <= SUM_TOLERANCE:
        return True
    fitting = [d for d in ROUNDED_DECIMALS if gap <= min(len(values) * 0.5 / 10**d, MOST_ROUNDING)]
    if not fitting:
        return False
    scale = 10 ** max(fitting)
    excess = balanced_sum([(v * scale - (v * scale).round(0)).abs() for v in values])
    finer = frame.filter(excess > 1e-3 * len(values))
    return engine.collect(finer.select(ROWS).head(1)).is_empty()
