"""How a model flags rows, and the two scales on which its threshold is written."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.core.weights import Bools
from reportgen.metrics.tally import Tally
from reportgen.metrics.thresholds import FLAG_NOTHING
from reportgen.result.model import Threshold
from reportgen.sample.facts import ModelOutput
from reportgen.sample.fields import Field, Prediction, Score
from reportgen.sample.rows import GroupedRows, Sample

CLASSES = 2
BY_PREDICTION = Threshold(value=None, rule="prediction")


@dataclass(frozen=True)
class DecisionRule:
    """Flags rows by a threshold on the oriented score or, with None, by the prediction column."""

    model: str
    threshold: float | None

    @classmethod
    def of(cls, model: str, threshold: Threshold) -> "DecisionRule":
        """From a threshold as report.json has it, on the file's scale."""
        if threshold.rule == "prediction":
            return cls(model, None)
        if threshold.value is None:
            return cls(model, FLAG_NOTHING)
        return cls(model, (-threshold.value if threshold.flags == "<=" else threshold.value) + 0.0)

    @property
    def score(self) -> Score:
        return Score(self.model, threshold=None if self.threshold == np.inf else self.threshold)

    @property
    def field(self) -> Field:
        """The column that `flags` reads: the score, or the prediction."""
        return Prediction(self.model) if self.threshold is None else self.score

    def flags(self, rows: GroupedRows, positive: int | None) -> Bools:
        """Whether each row is flagged. An answer that is neither class counts as the wrong one."""
        values = rows[self.field]
        if self.threshold is not None:
            return np.asarray(values >= self.threshold)
        return np.asarray((values == positive) | ((values >= CLASSES) & (rows.label != positive)))

    def answers(self, rows: GroupedRows, positive: int | None) -> NDArray[Any]:
        """The index of the class that is answered for each row; past the classes if it is none."""
        if self.threshold is None:
            return rows[self.field]
        return np.where(self.flags(rows, positive), positive or 0, 1 - (positive or 0))


def oriented(value: float, output: ModelOutput) -> float:
    """Converts between the file's scale and that on which higher means positive, either way."""
    return (-value if output.reversed else value) + 0.0


def tally_of(sample: Sample, model: str, threshold: float | None = None) -> Tally:
    """The model's sorted scores. Counts at `threshold` are exact, even if the scores are binned."""
    field = DecisionRule(model, threshold).score
    rows = sample.grouped_rows(field)
    return Tally.of(rows[field], rows.label == sample.facts.positive, rows.weights)
