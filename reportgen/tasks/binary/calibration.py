"""The calibration of a model of two classes: its bins, its overall bias and its smooth curve."""

import numpy as np

from reportgen.metrics.forecast import Forecast
from reportgen.metrics.no_skill import ClassShares
from reportgen.metrics.smooth_calibration import smooth_rates
from reportgen.result.model import Band, Calibration, Curve, Histogram, SmoothCalibration
from reportgen.tasks.bin_rates import calibration_of
from reportgen.tasks.binary.estimates import BinaryEstimates
from reportgen.tasks.plot_data import for_drawing, histogram_between

HISTOGRAM_BINS = 40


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
    edges = for_drawing(np.linspace(0, top, HISTOGRAM_BINS + 1))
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
            positives=counted.positives[:HISTOGRAM_BINS],
            negatives=counted.negatives[:HISTOGRAM_BINS],
        ),
    )
