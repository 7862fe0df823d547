"""Each metric over the folds of a cross-validation."""

import statistics
from collections import Counter

from reportgen.estimate import Estimate
from reportgen.evaluation.subset_metrics import metrics_on
from reportgen.result.folds import Folds, FoldSpread
from reportgen.sample import total_size
from reportgen.subsets import Partition
from reportgen.tasks.task import Measurement


def folds_of(whole: Measurement, partition: Partition) -> Folds:
    """One model's metrics in each fold that has reported rows, at the pooled rows' threshold."""
    subsets = {whole.sample.facts.folds[index]: rows for index, rows in partition.subsets()}
    measured = [metrics_on(whole, subset) for subset in subsets.values()]
    return Folds(
        count=len(subsets),
        rows={name: round(float(total_size(subset).rows)) for name, subset in subsets.items()},
        metrics={name: _spread([each[name] for each in measured]) for name in whole.metrics},
    )


def _spread(estimates: list[Estimate]) -> FoldSpread:
    values = [each.value for each in estimates if each.value is not None]
    reasons = Counter(each.reason for each in estimates if each.value is None)
    return FoldSpread(
        mean=statistics.mean(values) if values else None,
        sd=statistics.stdev(values) if len(values) > 1 else None,
        min=min(values, default=None),
        max=max(values, default=None),
        undefined_folds=reasons.total(),
        reason=max(reasons, key=reasons.__getitem__, default=None),
        values=[each.value for each in estimates],
    )
