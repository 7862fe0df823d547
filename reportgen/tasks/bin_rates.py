"""The rate of positives in each bin of scores, and the reliability diagram that shows it."""

from functools import partial

import numpy as np

from reportgen.inference.design import SamplingDesign
from reportgen.inference.intervals import proportion
from reportgen.metrics.calibration import bias_p_value, hosmer_lemeshow
from reportgen.metrics.forecast import Forecast
from reportgen.metrics.no_skill import ClassShares, brier_of_shares
from reportgen.metrics.tally import ScoreCounts
from reportgen.result.model import Calibration, CalibrationBin
from reportgen.tasks.settings import Settings
from reportgen.weights import Floats, ratio


def rate_inflation(bins: ScoreCounts, index: int, design: SamplingDesign) -> float:
    """How many rows are worth one independent row to one bin's rate. `design` is of the bins."""
    inside = np.arange(len(bins.thresholds)) == index
    return design.inflation(lambda: _residuals(bins) * np.tile(inside, 2))


def _residuals(bins: ScoreCounts) -> Floats:
    """The label less its bin's rate, for the positives' bins and then the negatives'."""
    sizes = bins.positives + bins.negatives
    observed = np.nan_to_num(ratio(bins.positives.weight, sizes.weight))
    # With half a row more, a bin that has only one class still shows how its clusters vary.
    rates = (observed * sizes.rows + 0.5) / (sizes.rows + 1)
    return np.append(1 - rates, -rates)


def calibration_of(
    forecast: Forecast, shares: ClassShares, design: SamplingDesign, settings: Settings
) -> Calibration:
    """The reliability diagram, with the test of its gaps. `design` is of the forecast's bins."""
    counts = forecast.bins
    inflations = [rate_inflation(counts, index, design) for index in range(len(counts.thresholds))]
    bins = [
        CalibrationBin(
            predicted=forecast.predicted[index],
            observed=proportion(
                counts.positives[index].deflated(inflation),
                counts.negatives[index].deflated(inflation),
                settings.confidence,
            ),
            rows=round(forecast.sizes.rows[index]),
        )
        for index, inflation in enumerate(inflations)
    ]
    # A cluster's errors in different bins go together, most of all in their sum.
    inflation = max(design.inflation(partial(_residuals, counts)), float(np.mean(inflations)))
    tests_total = shares.positive is not None
    return Calibration(
        bins=bins[::-1],
        ece=forecast.mean_gap,
        p_value=hosmer_lemeshow(forecast, inflation),
        bias_p_value=bias_p_value(forecast, inflation) if tests_total else None,
        constant_brier=brier_of_shares(shares),
    )
