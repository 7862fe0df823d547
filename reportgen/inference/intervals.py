"""Confidence intervals. None shrinks to a point on little data."""

import math

import numpy as np

from reportgen.core.estimate import Estimate, Method
from reportgen.core.weights import Floats, WeightedCounts
from reportgen.inference.distributions import Confidence

NO_SPREAD = 1e-14  # a standard error this small is rounding


def wilson(value: float, rows: float, confidence: Confidence, method: Method) -> Estimate:
    """The score interval for a proportion of `rows` independent rows, labelled `method`.

    Wilson (1927), Probable inference, the law of succession, and statistical inference.

    >>> found = wilson(0.8, 10, Confidence(), "wilson")
    >>> round(found.low, 4), round(found.high, 4)
    (0.4902, 0.9433)
    """
    pull = confidence.z**2 / rows
    centre = (value + pull / 2) / (1 + pull)
    half = math.sqrt(max(pull * value * (1 - value), 0) + pull**2 / 4) / (1 + pull)
    low, high = max(centre - half, 0.0), min(centre + half, 1.0)
    return Estimate(value=value, low=min(low, value), high=max(high, value), method=method)


def proportion(counted: WeightedCounts, rest: WeightedCounts, confidence: Confidence) -> Estimate:
    """counted / (counted + rest), with Wilson's interval at `rows_of_proportion` rows.

    Each is a single count, and they must not both be empty.

    >>> counts = WeightedCounts.unweighted([80, 20])
    >>> found = proportion(counts[0], counts[1], Confidence())
    >>> found.value, round(found.low, 4), round(found.high, 4)
    (0.8, 0.7112, 0.8666)
    """
    value = float(counted.weight) / float(counted.weight + rest.weight)
    return wilson(value, rows_of_proportion(counted, rest), confidence, "wilson")


def rows_of_proportion(counted: WeightedCounts, rest: WeightedCounts) -> float:
    """The number of unweighted rows that would give counted / (counted + rest) its variance.

    Ten rows of weight 2 are worth ten rows, not twenty:

    >>> counts = WeightedCounts.unweighted([8, 2]).scaled(2)
    >>> round(rows_of_proportion(counts[0], counts[1]), 6)
    10.0
    """
    whole = float(counted.weight + rest.weight)
    value = float(counted.weight) / whole
    variance = float(counted.squares * (1 - value) ** 2 + rest.squares * value**2) / whole**2
    varies = variance > 0 and 0 < value < 1
    return value * (1 - value) / variance if varies else (counted + rest).effective_rows


def conservative(value: float, rows: float, confidence: Confidence) -> Estimate:
    """Wilson's interval for a value in [0, 1], as if it were a proportion of `rows` rows.

    It is for a value whose standard error is 0, such as an AUC of 1.

    >>> round(conservative(1.0, 20, Confidence()).low, 4)  # 20 / (20 + 1.96²)
    0.8389
    """
    return wilson(min(max(value, 0.0), 1.0), rows, confidence, "wilson-conservative")


def has_spread(value: float, se: float) -> bool:
    """Whether `se` is above 0 and `value` is inside (0, 1), as `logit_interval` needs."""
    return se > NO_SPREAD and value * (1 - value) > NO_SPREAD


def logit_interval(
    value: float, se: float, confidence: Confidence, method: Method, degrees: float = math.inf
) -> Estimate:
    """value ± t·se on the logit scale, which keeps the ends inside (0, 1).

    `se` is on the value's own scale.

    Pepe (2003), The Statistical Evaluation of Medical Tests for Classification and Prediction.

    >>> found = logit_interval(0.8, 0.04, Confidence(), "delta-logit")
    >>> round(found.low, 4), round(found.high, 4)  # expit(logit(0.8) ± 1.96 × 0.04 / (0.8 × 0.2))
    (0.7102, 0.8672)
    """
    odds = value / (1 - value)
    factor = math.exp(min(confidence.t(degrees) * se / (value * (1 - value)), 200))
    low, high = (end / (1 + end) for end in (odds / factor, odds * factor))
    return Estimate(value=value, low=low, high=high, se=se, method=method)


def mean_loss_interval(
    value: float, se: float, confidence: Confidence, *, rows: float, worst: float
) -> Estimate:
    """An interval for the mean of a loss in [0, worst], symmetric on the log scale.

    If the losses do not vary, it allows instead for a share z² / (rows + z²) of rows that the
    sample missed, with a loss of 0 or of `worst`.

    >>> found = mean_loss_interval(0.2, 0.02, Confidence(), rows=100, worst=1)
    >>> round(found.low, 4), round(found.high, 4)  # 0.2 × exp(±1.96 × 0.02 / 0.2)
    (0.1644, 0.2433)
    """
    if se > NO_SPREAD and value > 0:
        factor = math.exp(min(confidence.z * se / value, 200))
        high = max(min(value * factor, worst), value)
        return Estimate(value=value, low=value / factor, high=high, se=se, method="delta-log")
    unseen = confidence.z**2 / (rows + confidence.z**2)  # Wilson's bound on a kind of row not met
    low, high = value * (1 - unseen), value + unseen * (worst - value)
    return Estimate(value=value, low=low, high=high, method="wilson-conservative")


def stretched(share: Estimate, lowest: float, span: float) -> Estimate:
    """An estimate in [0, 1], moved to the range that starts at `lowest` and is `span` wide.

    >>> found = stretched(Estimate(value=0.75, low=0.5, high=1), -1, 2)
    >>> found.value, found.low, found.high
    (0.5, 0.0, 1.0)
    """
    ends = {"value": share.value, "low": share.low, "high": share.high}
    moved = {key: span * end + lowest for key, end in ends.items() if end is not None}
    return share.replacing(**moved, se=share.se and span * share.se)


def unbounded_interval(value: float, se: float, confidence: Confidence, lowest: float) -> Estimate:
    """value ± z·se, on the log scale of the distance from `lowest` if that is finite.

    With no spread there is no interval: nothing limits how far an unseen row could move the value.

    >>> found = unbounded_interval(20, 2, Confidence(), 0)
    >>> round(found.low, 2), round(found.high, 2)  # 20 × exp(±1.96 × 2 / 20)
    (16.44, 24.33)
    """
    if not (se > NO_SPREAD and value > lowest):
        return Estimate(value=value)
    margin = confidence.z * se
    if math.isinf(lowest):
        return Estimate(value=value, low=value - margin, high=value + margin, se=se, method="delta")
    distance = value - lowest
    factor = math.exp(min(margin / distance, 200))
    low, high = lowest + distance / factor, lowest + distance * factor
    return Estimate(value=value, low=low, high=high, se=se, method="delta-log")


def widened(estimate: Estimate, inflation: float, lowest: float, highest: float) -> Estimate:
    """The estimate with the interval that it would have at `inflation` times the variance.

    The ends move out on the logit scale of [lowest, highest], and so stay in that range. An
    unbounded range takes the log or the plain scale. Here the odds of 2/3 and 3/2 become 4/9 and
    9/4:

    >>> found = widened(Estimate(value=0.5, low=0.4, high=0.6), 4, 0, 1)
    >>> print(f"{found.low:.4f} {found.high:.4f}")
    0.3077 0.6923
    """
    if inflation == 1 or estimate.value is None or estimate.low is None or estimate.high is None:
        return estimate
    if math.isinf(highest - lowest):
        value, ends = estimate.value, np.array([estimate.low, estimate.high])
        if math.isfinite(lowest) and value > lowest:
            ratios = (ends - lowest) / (value - lowest)
            ends = lowest + (value - lowest) * ratios ** math.sqrt(inflation)
        else:
            ends = value + (ends - value) * math.sqrt(inflation)
        return estimate.replacing(low=float(ends[0]), high=min(float(ends[1]), highest))
    shares = (np.array([estimate.value, estimate.low, estimate.high]) - lowest) / (highest - lowest)
    with np.errstate(divide="ignore", over="ignore"):
        centre, *logits = np.log(shares) - np.log1p(-shares)
        if math.isinf(centre):  # at an end of the range, the width goes with the variance itself
            ends = np.array(logits) - np.sign(centre) * math.log(inflation)
        else:
            ends = centre + (np.array(logits) - centre) * math.sqrt(inflation)
        low, high = lowest + (highest - lowest) / (1 + np.exp(-ends))
    return estimate.replacing(
        low=min(float(low), estimate.value), high=max(float(high), estimate.value)
    )


def percentile_interval(value: float, draws: Floats, confidence: Confidence) -> Estimate:
    """The bootstrap percentile interval of `draws`, stretched if need be to hold `value`.

    `draws` has one value for each resample. NaNs are left out, and at least one must remain.

    >>> found = percentile_interval(100, np.arange(201.0), Confidence())
    >>> found.low, found.high
    (5.0, 195.0)
    """
    low, high = map(float, confidence.percentiles(draws[~np.isnan(draws)]))
    return Estimate(value=value, low=min(low, value), high=max(high, value), method="bootstrap")
