"""What `discover` searched, and the segments that it found."""

from typing import Literal

from reportgen.core.estimate import Estimate, Frozen, omitted_when_none
from reportgen.result.model import Metrics

SegmentKind = Literal["weakness", "regression"]
ErrorKind = Literal["errors", "misses", "false_alarms"]
NotSearched = Literal["label", "output", "id", "design", "no-groups", "too-many"]


class SegmentCondition(Frozen):
    """A column has a value, or a number that is at least, or under, a cut."""

    column: str
    relation: Literal["=", "≥", "<"]
    value: str | float  # "" is an empty cell

    @property
    def text(self) -> str:
        """In any language: `hotel = Resort` or `lead_time ≥ 40`."""
        value = self.value if isinstance(self.value, str) else f"{self.value:.15g}"
        return f"{self.column} {self.relation} {value or '∅'}"


class Segment(Frozen):
    """Rows in which a model does worse than elsewhere at such scores, or than the baseline.

    The metrics and the errors rest only on rows that had no part in finding it.
    """

    model: str
    kind: SegmentKind
    columns: list[str]  # sorted
    name: str
    conditions: list[SegmentCondition]
    rows: int  # among all reported rows; an estimate if a sample was searched
    measured_rows: int
    metrics: Metrics
    rest: Metrics  # of the rows outside it
    baseline: Metrics | None = omitted_when_none()  # a regression: the baseline's, inside it
    # How many more it has among all reported rows, by weight, than like rows or the baseline.
    errors: Estimate
    error_kind: ErrorKind
    other_models: list[str] = []  # for which much the same segment was found
    gate: str  # the lines of config that gate it


class Discovery(Frozen):
    columns: list[str]
    not_searched: dict[str, NotSearched] = {}
    rows: int  # searched: all the reported rows, or a sample of them
    is_sample: bool = False
