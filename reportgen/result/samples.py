"""Training, test and out-of-time rows side by side."""

from typing import Literal

from reportgen.estimate import Estimate, Frozen, omitted_when_none
from reportgen.result.comparison import GatedDifference
from reportgen.result.data import RowAccount
from reportgen.result.model import Curves, Metrics


class PsiBins(Frozen):
    """The bins and counts behind a PSI. All samples of one model have the same bins."""

    of: Literal["score", "top-score", "answer"]
    edges: list[float] = []  # rising, on the file's scale; a score on one is in the bin above
    answers: list[str] = []  # in place of `edges`; the last bin is for answers that are no class
    rows: list[int]
    shares: list[float]  # of the weight, as PSI takes them: an empty bin counts as half a row


class ModelInSample(Frozen):
    metrics: Metrics  # at the threshold of the judged sample
    psi: Estimate | None = omitted_when_none()  # against the reference sample, which has none
    psi_bins: PsiBins | None = omitted_when_none()
    # Each headline metric here minus that in the reference sample.
    change: Metrics = {}
    per_class: dict[str, Metrics] | None = omitted_when_none()  # only the classes a gate names
    curves: Curves | None = omitted_when_none()  # two classes
    tuning_rows: int = 0  # those of its rows on which this model's threshold was tuned


class SampleResult(Frozen):
    role: Literal["judged", "reference"] | None = None
    rows: int
    counts: dict[str, int]  # only the classes that have rows
    positive_rate: float | None = None  # two classes; by weight
    account: RowAccount | None = omitted_when_none()  # the judged sample's is `data.account`
    models: dict[str, ModelInSample]
    gated_differences: list[GatedDifference] = []  # for the `max_drop` gates on this sample
