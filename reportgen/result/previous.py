"""The last release: what is kept of its report, and how this one differs."""

from datetime import datetime
from typing import Literal

from reportgen.config.schema import Config
from reportgen.core.estimate import Estimate, Frozen, omitted_when_none
from reportgen.result.cases import Cases
from reportgen.result.comparison import Comparison
from reportgen.result.judgement import GateKind, Verdict
from reportgen.result.model import Metrics, Threshold

Loosening = Literal[
    "dropped",
    "limit",
    "amber",
    "min_cases",
    "bound",
    "other_rows",
    "other_models",
    "other_reference",
    "redefined",
]
# `alike`: other files, with as many rows of each class. A new column of scores is enough for that.
TestSet = Literal["same", "alike", "other"]


class EarlierValue(Frozen):
    """What a gate with `against: previous` measures its fall from, in one place."""

    gate: int  # its position in the config's `gates`
    slice_value: str | None = omitted_when_none()
    estimate: Estimate
    bias: float | None = omitted_when_none()  # as `Pooled.bias`
    cases: list[Cases]


class Release(Frozen):
    """All that is used of the earlier report, so that it is not needed again."""

    sha256: str  # of the file
    created: datetime
    version: str  # of reportgen
    verdict: Verdict
    fail_on: Literal["error", "warning", "never"]
    config: Config  # of `document`, only the ticket
    model: str  # that its page 1 was about; the metrics and the threshold are this model's
    metrics: Metrics
    threshold: Threshold
    gated: list[EarlierValue]
    rows: int
    counts: dict[str, int]
    positive_rate: float | None  # by weight
    label_hashes: list[str | None]  # of the files that held its labels
    samples: list[str]


class LoosenedGate(Frozen):
    """One limit of the earlier config that no gate now holds the model to."""

    gate: int  # its position in the earlier config's `gates`
    kind: GateKind
    successor: int | None  # the nearest gate of this config
    how: list[Loosening]


class Previous(Frozen):
    earlier: Release
    # By model and metric: this report minus the earlier one, as if the rows were separate.
    models: dict[str, dict[str, Comparison]]
    test_set: TestSet
    loosened: list[LoosenedGate] = []
