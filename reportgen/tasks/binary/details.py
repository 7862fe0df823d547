"""What a report shows of a model of two classes besides its metrics."""

from functools import partial

import numpy as np

from reportgen.estimate import Estimate, undefined
from reportgen.inference.bootstrap import resample_table
from reportgen.inference.intervals import percentile_interval
from reportgen.metrics.prevalence import average_precision_at, precision_at
from reportgen.metrics.ranking import RankingMetric
from reportgen.metrics.tally import Tally
from reportgen.result.model import ModelResult
from reportgen.tasks.binary import plot_data, predictions
from reportgen.tasks.binary.bands import bands_of, bands_total_of
from reportgen.tasks.binary.calibration import binary_calibration
from reportgen.tasks.binary.decision_curve import decision_curve_of
from reportgen.tasks.binary.estimates import BinaryEstimates
from reportgen.tasks.binary.thresholds import rule_outcomes
from reportgen.tasks.no_scores import undefined_for


def with_details(
    result: ModelResult, measured: BinaryEstimates, tuning: Tally | None
) -> ModelResult:
    """Adds the other threshold rules, the restated metrics and the data of the figures."""
    details: dict[str, object] = {}
    if expected := measured.settings.config.expected_prevalence:
        details["at_expected_prevalence"] = {
            "precision": _restated_precision(measured, expected),
            "average_precision": _restated_average_precision(measured, expected),
        }
        details["prevalence_curve"] = plot_data.prevalence_curve_of(measured, expected)
    if measured.output.can_rank:
        outcomes = rule_outcomes(measured, result.threshold, tuning or measured.tally)
        details |= _score_details(measured) | {
            "thresholds": outcomes,
            "sweep": plot_data.sweep_of(measured, [each.value for each in outcomes.values()]),
        }
    return result.replacing(**details)


def _restated_precision(measured: BinaryEstimates, prevalence: float) -> Estimate:
    settings, statistic = measured.settings, partial(precision_at, prevalence=prevalence)
    if not measured.counts.reshape(2, 2).sum(axis=1).weight.all():
        return undefined("one-class")
    value = float(statistic(measured.counts.weight))
    if np.isnan(value):
        return undefined("nothing-flagged")
    table = measured.counts_design.effective_counts(measured.counts, statistic)
    draws = statistic(resample_table(table, settings.confidence))
    return percentile_interval(value, draws, settings.confidence)


def _restated_average_precision(measured: BinaryEstimates, prevalence: float) -> Estimate:
    if not measured.output.can_rank:
        return undefined_for(measured.output)
    steps, settings = measured.tally.steps, measured.settings
    if not (steps.tp[-1] and steps.fp[-1]):
        return undefined("one-class")
    return settings.metrics.of_kind(RankingMetric)["average_precision"].estimate(
        average_precision_at(steps, prevalence),
        measured.designs.of_bins(steps),
        settings.confidence,
    )


def _score_details(measured: BinaryEstimates) -> dict[str, object]:
    output, tally = measured.output, measured.tally
    details: dict[str, object] = {
        "curves": plot_data.curves_with_bands(measured),
        "histogram": plot_data.score_histogram(measured),
        "deciles": plot_data.deciles_of(tally.steps),
        "bands": bands_of(measured),
        "bands_total": bands_total_of(measured),
    }
    by_prediction = predictions.tally_by_prediction(measured.sample, measured.rule.model)
    if by_prediction:
        details["implied_cut"] = predictions.implied_threshold(by_prediction, output)
        details["contradicting_rows"] = predictions.contradicting_rows(by_prediction)
    details["lowest_confidence"] = predictions.lowest_confidence(measured, by_prediction)
    if forecast := measured.forecast:
        details["calibration"] = binary_calibration(measured, forecast)
        details["decision_curve"] = decision_curve_of(measured, forecast)
    return details
