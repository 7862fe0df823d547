"""What a report shows of a model of two classes besides its metrics."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from reportgen.core.estimate import Estimate
from reportgen.core.weights import Floats, SampleWeights
from reportgen.inference.intervals import NO_SPREAD
from reportgen.metrics import count_formulas as formulas
from reportgen.metrics import curves, ranking
from reportgen.metrics.calibration import smooth_rates
from reportgen.metrics.count_formulas import FN, FP, MetricParameters
from reportgen.metrics.forecast import Forecast
from reportgen.metrics.metric import ClassShares
from reportgen.metrics.ranking import roc_auc
from reportgen.metrics.tally import ScoreCounts, Tally
from reportgen.metrics.thresholds import TuningGoal, shortest_decimal, tune
from reportgen.result.model import (
    Band,
    Calibration,
    Curve,
    Curves,
    Decile,
    DecisionCurve,
    Histogram,
    ImpliedThreshold,
    ModelResult,
    NetBenefit,
    SmoothCalibration,
    Sweep,
)
from reportgen.sample.facts import ModelOutput
from reportgen.sample.fields import Prediction, Score
from reportgen.sample.rows import Sample
from reportgen.tasks.binary.bands import bands_of, bands_total_of
from reportgen.tasks.binary.decision_rule import oriented
from reportgen.tasks.binary.estimates import BinaryEstimates
from reportgen.tasks.binary.payoff_tuning import payoff_totals
from reportgen.tasks.binary.prevalence import (
    RestatedForecast,
    prevalence_curve_of,
    restated_metrics,
)
from reportgen.tasks.binary.thresholds import HALF, on_file_scale, rule_outcomes
from reportgen.tasks.plot_data import (
    HISTOGRAM_BINS,
    calibration_of,
    curves_of,
    for_drawing,
    histogram_between,
    histogram_of,
    if_many,
)

# The calibration of a model of two classes: its bins, its overall bias and its smooth curve.

PROBABILITY_BINS = 40


def binary_calibration(measured: BinaryEstimates, forecast: Forecast) -> Calibration:
    """The calibration of the positive class's probability, for report.json."""
    prevalence = forecast.tally.prevalence
    shares = ClassShares(np.array([prevalence, 1 - prevalence]), prevalence, None)
    design = measured.designs.of_bins(forecast.bins)
    binned = calibration_of(forecast, shares, design, measured.settings)
    return binned.replacing(smooth=_smooth(measured, forecast))


def _smooth(measured: BinaryEstimates, forecast: Forecast) -> SmoothCalibration | None:
    settings = measured.settings
    smooth = smooth_rates(forecast.fine_bins, measured.fine_design, settings.confidence)
    if smooth is None:
        return None
    x = for_drawing(smooth.probabilities)
    band = Band(x=x, low=for_drawing(smooth.low), high=for_drawing(smooth.high))
    top = min(float(f"{x[-1] * 1.06:.2g}"), 1.0)
    edges = for_drawing(np.linspace(0, top, PROBABILITY_BINS + 1))
    # One more bin takes the few scores past the curve's end, and is left off.
    counted = histogram_between(
        forecast.tally, np.array(edges + [1.0] * (top < 1)) - forecast.offset
    )
    return SmoothCalibration(
        curve=Curve(
            x=x, y=for_drawing(smooth.rates), band=band if settings.shows_intervals else None
        ),
        histogram=Histogram(
            edges=edges,
            positives=counted.positives[:PROBABILITY_BINS],
            negatives=counted.negatives[:PROBABILITY_BINS],
        ),
    )


# Net benefit: Vickers and Elkin (2006), Decision curve analysis.

SMALL_THRESHOLDS = [float(f"{size}e-{power}") for power in range(2, 9) for size in (5, 2, 1)]
MOST_SMALL_THRESHOLDS = 6


def decision_curve_of(
    measured: BinaryEstimates, forecast: Forecast, given: float | None
) -> DecisionCurve | None:
    """Net benefit by threshold, with intervals at round ones. None if a class has no row.

    `given` is the share of positives, if the rows were reweighted to it.
    """
    tally = forecast.tally
    total, prevalence = float(tally.total.weight), given or tally.prevalence
    if not 0 < prevalence < 1:
        return None
    # For a rare class, the thresholds that anyone would use are small too.
    top = min(1.0, float(f"{30 * prevalence:.1g}"))
    thresholds = np.array(for_drawing(np.arange(1, 50) / 50 * top))
    odds = thresholds / (1 - thresholds)
    at = tally.confusion_counts(_as_scores(thresholds, forecast), MetricParameters())
    return DecisionCurve(
        thresholds=thresholds.tolist(),
        model=for_drawing((at.tp - at.fp * odds) / total),
        flag_all=for_drawing(prevalence - (1 - prevalence) * odds),
        points=_at_round_thresholds(measured, forecast, prevalence, is_given=bool(given)),
    )


def _as_scores(thresholds: Floats, forecast: Forecast) -> Floats:
    return np.round(thresholds - forecast.offset, 15)


def _at_round_thresholds(
    measured: BinaryEstimates, forecast: Forecast, prevalence: float, *, is_given: bool
) -> list[NetBenefit]:
    small = [each for each in SMALL_THRESHOLDS if each >= prevalence / 10]
    small = small[:: math.ceil(len(small) / MOST_SMALL_THRESHOLDS) or 1]
    thresholds = np.array([*small[::-1], *np.arange(1, 10) / 10])
    scores, total = _as_scores(thresholds, forecast), float(forecast.tally.total.weight)
    bins = forecast.tally.bins(scores)
    design, points = measured.designs.of_bins(bins), []
    for threshold, score in zip(thresholds.tolist(), scores, strict=True):
        odds, flagged = threshold / (1 - threshold), (bins.thresholds >= score).astype(float)
        gains = ((bins.positives, flagged), (bins.negatives, -odds * flagged))
        value = sum(side.weighted_sum(gain) for side, gain in gains) / total
        variance = design.variance(
            (side, (gain - (side.shares @ gain if is_given else value)) / total)
            for side, gain in gains
        )
        estimate = Estimate(value=value)
        if variance.se > NO_SPREAD:
            margin = measured.settings.confidence.t(variance.degrees) * variance.se
            estimate = Estimate(
                value=value, low=value - margin, high=value + margin, se=variance.se, method="delta"
            )
        flag_all = prevalence - (1 - prevalence) * odds
        points.append(NetBenefit(threshold=threshold, model=estimate, flag_all=flag_all))
    return points


# What a prediction column says about the score beside it.

EQUAL_COSTS = MetricParameters(false_positive_cost=1, false_negative_cost=1)


def tally_by_prediction(sample: Sample, model: str) -> Tally | None:
    """The scores of the rows predicted positive and negative, each row counting once.

    None if no row has a valid prediction.
    """
    if not sample.facts.outputs[model].has_prediction:
        return None
    score = Score(model, threshold=oriented(HALF, sample.facts.outputs[model]))
    rows = sample.grouped_rows(score, Prediction(model))
    rows = rows.take(rows[Prediction(model)] < len(sample.facts.classes))  # the valid answers
    if not len(rows.label):
        return None
    weights = SampleWeights(rows.weights.rows, rows.weights.rows, rows.weights.rows)
    return Tally.of(rows[score], rows[Prediction(model)] == sample.facts.positive, weights)


def implied_threshold(by_prediction: Tally, output: ModelOutput) -> ImpliedThreshold:
    """The threshold that reproduces the predictions best."""

    def disagreeing(threshold: float) -> int:
        return round(float(by_prediction.counts(threshold).rows[[FN, FP]].sum()))

    half = oriented(HALF, output)
    # Libraries differ on a score of exactly 0.5.
    halves = (half, float(np.nextafter(half, np.inf)))
    if output.scores != "ranks" and not min(map(disagreeing, halves)):
        return ImpliedThreshold(value=HALF, disagreeing_rows=0, follows_half=True)
    threshold = tune(by_prediction, TuningGoal("cost", None, EQUAL_COSTS))
    return ImpliedThreshold(
        value=on_file_scale(threshold, output),
        disagreeing_rows=disagreeing(threshold),
        follows_half=False,
    )


def contradicting_rows(by_prediction: Tally) -> int | None:
    """The fewest predictions that any threshold contradicts, if they are many.

    Rows that tie at the threshold may go either way, since the score may have been rounded.
    """
    steps = by_prediction.steps
    flagged_below, cleared_above = steps.tp[-1] - steps.tp, steps.fp - steps.negatives.weight
    rows = round(float((flagged_below + cleared_above).min()))
    return if_many(rows, among=float(min(steps.tp[-1], steps.fp[-1])))


def lowest_confidence(measured: BinaryEstimates, by_prediction: Tally | None) -> float | None:
    """The lowest score, if the scores look like the probability of whichever class was chosen."""
    output, tally = measured.output, measured.tally
    lowest = min(oriented(end, output) for end in tally.extremes)
    is_a_column = measured.settings.config.models[measured.rule.model].score
    if output.scores != "probabilities" or lowest < HALF or not is_a_column:
        return None
    if by_prediction:
        # A real score sorts the two predictions apart, wherever the threshold lies. That of the
        # other class sorts them exactly backwards.
        sorting = roc_auc(by_prediction.steps)
        return lowest if sorting and 0.001 < sorting.value < 0.95 else None
    # With no predictions to go by: plenty of negatives, scored high and no lower than positives.
    negatives, auc = tally.negatives, measured.rank_statistics["roc_auc"]
    if not auc or tally.total.rows < 50 or negatives.total.weight < tally.total.weight / 4:
        return None
    median = oriented(float(negatives.quantiles(np.array([0.5]))[0]), output)
    return lowest if median >= 0.75 and auc.value < 0.7 else None


# The numbers behind the figures that only two classes have.

STRETCHES = 150
MOST_DECADES = 6


def curves_with_bands(measured: BinaryEstimates) -> Curves | None:
    """The ROC and the PR curve, with their bands if the report shows intervals."""
    tally, settings = measured.tally, measured.settings
    if not (settings.shows_intervals and measured.rank_statistics["roc_auc"]):
        return curves_of(tally.steps, STRETCHES)
    bins = tally.bins(tally.coarse_thresholds(60))
    bands = curves.bands(bins, measured.designs.of_bins(bins, padding=1), settings.confidence)
    return curves_of(tally.steps, STRETCHES, bands)


def _round_thresholds(thresholds: Floats) -> Floats:
    """As many thresholds, rising, made easy to type. They no longer are any row's own score."""
    rising = np.unique(thresholds).tolist()
    below = [-math.inf, *rising[:-1]]
    return np.array([shortest_decimal(*pair) for pair in zip(below, rising, strict=True)])


def _range(measured: BinaryEstimates) -> tuple[float, float]:
    if measured.forecast:
        return -measured.forecast.offset, 1 - measured.forecast.offset
    return measured.tally.extremes


def sweep_of(measured: BinaryEstimates, picked: list[float | None]) -> Sweep:
    """The data of the figure of metrics against the threshold.

    `picked` holds the thresholds of the rules, on the file's scale.
    """
    tally, output, parameters = measured.tally, measured.output, measured.settings.parameters
    even = np.linspace(*_range(measured), 51)
    if measured.forecast:
        even = np.round(even, 2)
    thresholds = _round_thresholds(np.append(tally.coarse_thresholds(60), even))
    exact = [oriented(threshold, output) for threshold in picked if threshold is not None]
    hundredths = even if measured.forecast else np.empty(0)
    thresholds = np.unique(np.concatenate([thresholds, exact, hundredths]))[::-1]
    at = tally.confusion_counts(thresholds, parameters)

    def defined(values: Floats) -> list[float | None]:
        return [None if math.isnan(value) else value for value in for_drawing(values)]

    return Sweep(
        cuts=[oriented(threshold, output) for threshold in thresholds],
        positives=float(tally.positives.total.weight),
        negatives=float(tally.negatives.total.weight),
        true_positives=at.tp.tolist(),
        false_positives=at.fp.tolist(),
        precision=defined(formulas.precision(at)),
        recall=defined(formulas.recall(at)),
        f_beta=defined(formulas.f_beta(at)),
        cost=formulas.cost(at).tolist() if parameters.has_costs else None,
        payoffs=payoff_totals(measured, thresholds),
    )


def score_histogram(measured: BinaryEstimates) -> Histogram:
    """The histogram of each class's scores.

    A rare class's probabilities crowd near 0, and get bins that are even on a log scale.
    """
    tally, span, reverse = measured.tally, _range(measured), measured.output.reversed
    even = histogram_of(tally, span, reverse=reverse)
    if reverse or span != (0, 1) or even.negatives[0] < 0.8 or even.positives[0] < 0.2:
        return even
    for decades in range(3, MOST_DECADES + 1):
        edges = np.logspace(-decades, 0, (HISTOGRAM_BINS - 1) // decades * decades + 1)
        spread = histogram_between(tally, np.array([0.0, *for_drawing(edges)]))
        if spread.negatives[0] < 0.1:
            break
    # Scores of exactly 0 stay in the first bin on any scale.
    return spread if spread.negatives[0] < 0.8 else even


def deciles_of(steps: ScoreCounts) -> list[Decile]:
    """Gains and lift, for each tenth of the rows from the top score down."""
    if not steps.tp[-1]:
        return []
    shares = np.arange(1, 11) / 10
    gains = ranking.found_in_top(steps, shares * (steps.tp[-1] + steps.fp[-1])) / steps.tp[-1]
    return [
        Decile(share_of_rows=share, gain=gain, lift=added * 10, cumulative_lift=gain / share)
        for share, gain, added in zip(shares, gains, np.diff(gains, prepend=0), strict=True)
    ]


def with_details(
    result: ModelResult, measured: BinaryEstimates, tuning: Tally | None
) -> ModelResult:
    """Adds the other threshold rules, the restated metrics and the data of the figures."""
    details: dict[str, object] = {}
    restated = RestatedForecast.of(measured)
    if expected := measured.settings.config.expected_prevalence:
        details["at_expected_prevalence"] = restated_metrics(measured, restated, expected)
        details["prevalence_curve"] = prevalence_curve_of(measured, expected)
    if measured.output.can_rank:
        outcomes = rule_outcomes(measured, result.threshold, tuning or measured.tally)
        with ThreadPoolExecutor(1) as pool:  # the bands are mostly random draws, as a retuning is
            banded = pool.submit(curves_with_bands, measured)
            details |= _score_details(measured, restated)
        details |= {
            "curves": banded.result(),
            "thresholds": outcomes,
            "sweep": sweep_of(measured, [each.value for each in outcomes.values()]),
        }
    return result.replacing(**details)


def _score_details(
    measured: BinaryEstimates, restated: RestatedForecast | None
) -> dict[str, object]:
    output, tally = measured.output, measured.tally
    details: dict[str, object] = {
        "histogram": score_histogram(measured),
        "deciles": deciles_of(tally.steps),
        "bands": bands_of(measured),
        "bands_total": bands_total_of(measured),
    }
    by_prediction = tally_by_prediction(measured.sample, measured.rule.model)
    if by_prediction:
        details["implied_cut"] = implied_threshold(by_prediction, output)
        details["contradicting_rows"] = contradicting_rows(by_prediction)
    details["lowest_confidence"] = lowest_confidence(measured, by_prediction)
    judged, prevalence = (restated, restated.prevalence) if restated else (measured, None)
    if forecast := judged.forecast:
        calibration = binary_calibration(judged, forecast)
        details["calibration"] = calibration.replacing(prevalence=prevalence)
        details["decision_curve"] = decision_curve_of(judged, forecast, prevalence)
    return details
