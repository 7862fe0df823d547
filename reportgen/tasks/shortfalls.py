"""Tests of a slice's rates against those of the other rows."""

from dataclasses import dataclass

from reportgen.inference.distributions import normal_tail
from reportgen.inference.significance import rate_gap_z
from reportgen.metrics.count_formulas import FN, TP
from reportgen.result.model import Shortfall
from reportgen.weights import WeightedCounts


def rate_shortfall(
    name: str,
    value: float,
    size: WeightedCounts,
    others: float,
    others_size: WeightedCounts,
    *,
    higher_is_better: bool,
) -> Shortfall:
    """The one-sided test that a slice's rate is worse than that of the other rows."""
    z = rate_gap_z(min(value, 1), size.effective_rows, min(others, 1), others_size.effective_rows)
    p_value = normal_tail(-z if higher_is_better else z)
    return Shortfall(metric=name, value=value, others=others, p_value=p_value)


@dataclass(frozen=True)
class StandardisedRecalls:
    """The pooled recall of a slice, and that of the other rows at the slice's mix of classes."""

    value: float
    size: WeightedCounts
    others: float
    others_size: WeightedCounts

    @classmethod
    def of(cls, own: WeightedCounts, whole: WeightedCounts) -> "StandardisedRecalls | None":
        """From TP, FN, FP and TN by class. None if the slice and the rest share no class."""
        rest = whole - own
        sizes, other_sizes = own[TP] + own[FN], rest[TP] + rest[FN]
        shared = (sizes.weight > 0) & (other_sizes.weight > 0)
        if not shared.any():
            return None
        sizes, other_sizes = sizes[shared], other_sizes[shared]
        mix = sizes.weight / sizes.weight.sum()
        value = float(mix @ (own.weight[TP, shared] / sizes.weight))
        others = float(mix @ (rest.weight[TP, shared] / other_sizes.weight))
        # The other rows, reweighted to this slice's mix, are worth fewer.
        reweighted = WeightedCounts(mix, mix, other_sizes.squares * (mix / other_sizes.weight) ** 2)
        return cls(value, sizes, others, reweighted)

    def shortfall(self, name: str, inflation: float, others_inflation: float) -> Shortfall:
        """The test that the slice's recall is the lower one.

        An inflation is how many of that side's rows are worth one independent row.
        """
        size, others_size = (
            self.size.deflated(inflation),
            self.others_size.deflated(others_inflation),
        )
        return rate_shortfall(
            name, self.value, size, self.others, others_size, higher_is_better=True
        )
