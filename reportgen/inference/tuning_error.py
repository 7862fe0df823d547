"""What tuning a threshold on the reported rows adds to the doubt about a value."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.inference.confidence import Confidence
from reportgen.weights import Floats

# The bootstrap sees 2^(-1/3) of the optimism of a maximum over thresholds, by the cube-root law of
# Kim and Pollard (1990), Cube root asymptotics. Bins hide a little more: simulation puts it here.
OPTIMISM_FACTOR = 1.5


@dataclass(frozen=True, kw_only=True)
class TuningError:
    """How far a value moves `below` and `above` when each resample tunes its own threshold."""

    below: float = 0.0
    above: float = 0.0
    optimism: float = 0.0  # how far the value lies above what new rows would give
    # True if only the threshold was drawn, so that the chance in the rows is still to be added.
    is_threshold_only: bool = False

    @classmethod
    def of(
        cls, shifts: Floats, confidence: Confidence, *, optimism: Floats | None = None
    ) -> "TuningError":
        """Summarises `shifts`: how far each resample moves the value. NaNs are left out.

        `optimism` is each resample's value less that of the reported rows at its threshold. Without
        it, the shifts are those of the threshold alone.

        >>> shifts = np.tile([-0.1, 0.1], 50)
        >>> error = TuningError.of(shifts, Confidence(), optimism=np.full(100, 0.02))
        >>> round(error.below, 3), round(error.optimism, 3)  # 1.96 × 0.1, 1.5 × 0.02
        (0.196, 0.03)
        """
        shifts = shifts[~np.isnan(shifts)]
        if not len(shifts):
            return cls()
        low, high = map(float, confidence.percentiles(shifts))
        # Percentiles of a few rows are lumpy, so the spread sets a floor. A rare resample in which
        # the rule flags nothing must not decide it.
        least = confidence.z * float(np.clip(shifts, *np.quantile(shifts, [0.005, 0.995])).std())
        defined = np.zeros(0) if optimism is None else optimism[~np.isnan(optimism)]
        return cls(
            below=max(-low, least),
            above=max(high, least),
            optimism=OPTIMISM_FACTOR * float(defined.mean()) if len(defined) else 0.0,
            is_threshold_only=optimism is None,
        )

    def widened(self, value: float, low: float, high: float) -> tuple[float, float]:
        """Widens (low, high), the interval at a fixed threshold, to allow for the tuning.

        >>> error = TuningError(below=0.04, above=0.04, is_threshold_only=True)
        >>> [round(end, 6) for end in error.widened(0.5, 0.47, 0.53)]  # 0.5 ± √(0.03² + 0.04²)
        [0.45, 0.55]
        """
        if self.is_threshold_only:
            below, above = math.hypot(value - low, self.below), math.hypot(high - value, self.above)
            return value - below, value + above
        return (
            min(low, low - self.optimism, value - self.below),
            max(high, high - self.optimism, value + self.above),
        )
