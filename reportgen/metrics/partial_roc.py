"""The metrics of one part of the ROC curve: partial AUC, and a count metric at its own threshold.

Both follow from the order of the scores alone, so each set of rows finds its own threshold.
"""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reportgen.core.weights import ratio
from reportgen.metrics.count_formulas import (
    COST_METRICS,
    COUNT_METRICS,
    CountMetric,
    MetricParameters,
)
from reportgen.metrics.metric import Metric, RowKind, constant
from reportgen.metrics.ranking import RankingMetric, RankStatistic
from reportgen.metrics.tally import ScoreCounts, Tally
from reportgen.metrics.thresholds import TuningGoal


def partial_auc(max_fpr: float, bins: ScoreCounts) -> RankStatistic | None:
    """The area under the ROC curve up to `max_fpr`, scaled so that chance is 0.5 and the best 1.

    McClish (1989), Analyzing a portion of the ROC curve.

    >>> bins = ranked(positives=[0.9, 0.4], negatives=[0.6, 0.1])
    >>> print(round(partial_auc(0.5, bins).value, 4))  # (1 + (0.25 - 0.125) / (0.5 - 0.125)) / 2
    0.6667
    """
    positives, negatives = bins.tp[-1], bins.fp[-1]
    if not (positives and negatives):
        return None
    # Each bin is a straight piece of the curve, of which the share `inside` lies before the limit.
    width, rise = bins.negatives.weight / negatives, bins.positives.weight / positives
    room = np.maximum(max_fpr - np.append(0, bins.fp[:-1]) / negatives, 0)
    inside = np.where(room > width, 1.0, np.nan_to_num(ratio(room, width)))
    outranks = inside * (room - inside * width / 2)
    area, last_recall = float(rise @ outranks), float(rise @ inside)
    # One more negative before the limit pushes out one that lies on it.
    mean_recall = bins.tp / positives - rise * (1 - inside / 2)
    on_negatives = inside * (mean_recall - last_recall) - (area - max_fpr * last_recall)
    found = RankStatistic(area, bins, (outranks - area) / positives, on_negatives / negatives)
    by_chance = max_fpr**2 / 2
    factor = 0.5 / (max_fpr - by_chance)
    return found.rescaled(factor, 0.5 - factor * by_chance)


def partial_auc_metric(max_fpr: float) -> RankingMetric:
    """The entry of the partial AUC up to this false positive rate."""
    return RankingMetric(
        formula=partial(partial_auc, max_fpr),
        lowest=(1 - max_fpr) / (2 - max_fpr),
        averaged=True,
        no_skill=constant(0.5),
        fewest_cases=_rows_for_one("negatives", max_fpr),
    )


def _rows_for_one(kind: RowKind, share: float) -> tuple[tuple[RowKind, int], ...]:
    """The rows of this kind among which one is no more than `share`. Fewer cannot locate it."""
    return ((kind, math.ceil(round(1 / share, 6))),) if share else ()


AT_OWN_THRESHOLD = COUNT_METRICS | COST_METRICS
# These pick the best of many values, which flatters that value.
MAXIMISING_RULES = ("youden", "f_beta", "cost", "min_precision")
# By rule, the metrics that can only get worse when a positive falls or a negative rises.
HARMED_BY_MISRANKING = {
    "fixed": tuple(AT_OWN_THRESHOLD),
    "max_fpr": ("recall", "fnr"),
    "min_specificity": ("recall", "fnr"),
    "min_precision": ("recall", "fnr"),
    "min_recall": ("specificity", "fpr"),
    "capacity": ("precision", "recall", "fnr"),
}


@dataclass(frozen=True, kw_only=True)
class OperatingMetric(Metric):
    """A metric of the counts at the threshold that a rule picks, or at a fixed one of its own."""

    needs = "scores"

    base: CountMetric
    rule: str
    target: float | None  # the rule's constraint, or the fixed threshold on the file's scale
    has_worst_case: bool  # the worst that missing scores could do is to rank their rows wrongly

    @classmethod
    def of(
        cls, name: str, rule: str, target: float | None, *, higher_is_better: bool | None
    ) -> "OperatingMetric":
        """The metric `name` under this rule. `higher_is_better` directs one that only describes."""
        base, share = AT_OWN_THRESHOLD[name], target or 0.0
        is_directed_anew = not base.has_direction and higher_is_better is not None
        fewest_cases = {
            "max_fpr": _rows_for_one("negatives", share),
            "min_specificity": _rows_for_one("negatives", 1 - share),
            "min_recall": _rows_for_one("positives", 1 - share),
        }
        return cls(
            base=base,
            rule=rule,
            target=target,
            has_worst_case=name in HARMED_BY_MISRANKING.get(rule, ()) and not is_directed_anew,
            higher_is_better=base.higher_is_better
            if higher_is_better is None
            else higher_is_better,
            has_direction=base.has_direction or is_directed_anew,
            lowest=base.lowest,
            highest=base.highest,
            no_skill=base.no_skill if name in ("precision", "mcc", "kappa") else None,
            undefined=base.undefined,
            needs_costs=base.needs_costs or rule == "cost",
            rests_on=base.rests_on if rule == "fixed" else ("positives", "negatives"),
            denominator=base.denominator,
            fewest_cases=fewest_cases.get(rule, ()),
        )

    def over(self, periods: int) -> "OperatingMetric":
        """For several periods as one, in each of which a capacity counts its rows."""
        is_rows = self.rule == "capacity" and (self.target or 0) >= 1
        return replace(self, target=(self.target or 0) * periods) if is_rows else self

    def goal(self, tally: Tally, parameters: MetricParameters) -> TuningGoal:
        """What the rule seeks on these rows. A capacity under 1 is a share of them."""
        target = self.target
        if self.rule == "capacity" and target and target < 1:
            target = math.floor(round(target * float(tally.total.rows), 6))
        return TuningGoal(self.rule, target, parameters)
