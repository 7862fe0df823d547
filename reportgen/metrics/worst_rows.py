"""The most that one row could add to a drop in a metric of the ranking."""

from typing import NamedTuple

from reportgen.metrics.ranking import RankStatistic


class WorstRows(NamedTuple):
    """The largest drop that one positive, and one negative, of typical weight could add."""

    positive: float
    negative: float

    @classmethod
    def of(cls, old: RankStatistic, new: RankStatistic) -> "WorstRows":
        """From a row that the old model ranks best and the new one worst."""
        positives, negatives = new.bins.positives, new.bins.negatives
        return cls(
            float(old.on_positives.max() - new.on_positives.min()) * positives.typical_weight,
            float(old.on_negatives.max() - new.on_negatives.min()) * negatives.typical_weight,
        )
