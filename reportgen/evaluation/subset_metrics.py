"""A model's metrics on other rows than those that it was first measured on."""

from reportgen.estimate import undefined
from reportgen.result.model import Metrics
from reportgen.sample import Sample, total_size
from reportgen.tasks.task import Measurement


def has_weight(sample: Sample) -> bool:
    """Whether the sample has any row of positive weight."""
    return bool(total_size(sample).weight)


def metrics_on(whole: Measurement, subset: Sample) -> Metrics:
    """The model's metrics on a subset, at the same threshold; undefined if it has no weight."""
    return whole.on(subset).metrics if has_weight(subset) else unmeasured(whole)


def unmeasured(whole: Measurement) -> Metrics:
    """Each of the model's metrics as undefined, for rows that have no weight."""
    return dict.fromkeys(whole.metrics, undefined("no-labels"))
