"""Periods, their reference, the alerts and their likely causes."""

from datetime import date
from typing import Literal

from reportgen.config.monitor import AlertKind, Every
from reportgen.core.estimate import Estimate, Frozen
from reportgen.result.model import Metrics

BlindSpot = Literal[
    "no_reference",
    "reference_moved",
    "unscored",
    "too_few_rows",  # the period has under five, and only their number is kept
    "gated_slice_gone",
    "gated_column_empty",  # `feature` names the column
    "labels_not_taken",
    "labels_overdue",  # `value` of the period's `reference` rows have a label
    # The files hold `value` rows of the period, and the history `reference`. If `metric` is
    # "labelled", those are the rows with a label. If it is "scores", the model's outputs differ.
    "history_differs",
]
Diagnosis = Literal[
    "feed_broken",  # a feature has become constant or missing
    "labels_changed",  # the classes moved, and no sound model fits that: its scores are as ever
    "model_worse",  # performance fell, and the mix of slices does not account for it
    "mix_moved",  # performance fell because the mix of slices moved; within them the model holds
    "population_moved",  # the scores or the classes moved, and performance holds
    "unclear",  # they moved, and the labels cannot say yet whether performance holds
]


class PeriodModel(Frozen):
    metrics: Metrics  # measured on the labelled rows; empty if there are none
    # While labels are missing: expected from the scores, calibrated on the reference.
    estimated: Metrics = {}
    threshold: float | None = None
    threshold_differs: bool = False  # stored under another threshold: a break in the trend
    flagged_share: Estimate | None = None  # two classes
    # Against the reference of the period's version or, until it has one, the one that it took over.
    psi: float | None = None
    score_shares: list[float] = []  # in that reference's bins


class PeriodFeature(Frozen):
    psi: float | None  # against the reference; None if that has no record of the feature
    missing: float  # the share of the rows


class Period(Frozen):
    start: date
    end: date  # its last day
    rows: int
    labelled: int
    provisional: bool  # labels are missing, and are not yet due
    in_reference: bool
    from_history: bool  # the files no longer hold it whole
    positive_rate: Estimate | None = None  # two classes
    class_shares: dict[str, float] = {}
    models: dict[str, PeriodModel] = {}  # empty if there are no rows
    labels_are_due: bool | None = None  # None without `labels_due`
    labels_complete: bool = True  # if not, its labels close no incident and pass no gate
    version: str | None = None  # "v1 + v2" where each scored at least 5% of the rows
    features: dict[str, PeriodFeature] = {}


class UsualRange(Frozen):
    """The reference's value, and the range outside which a typical period differs significantly.

    The range is as strict as the alerts are (about 99.8%), whatever the intervals' level.
    """

    value: float
    low: float
    high: float
    too_wide: bool = False  # the value varies so much that it cannot be watched
    outages: list[str] = []  # periods of the reference, left out as unlike the others


class ReferenceModel(Frozen):
    metrics: Metrics
    usual: dict[str, UsualRange]  # by metric, and for `flagged_share`
    # Bins of the score (among many classes, the top score), rising and open at both ends, so
    # one edge fewer than shares. With no scores the bins are the predicted classes, in order.
    score_edges: list[float] | None
    score_shares: list[float]
    # By watched metric: the worsening that would raise an alert in its first period four times in
    # five. A metric is left out if no worsening would.
    smallest_fall: dict[str, float] = {}
    nearly_blind: bool = False  # the model could lose half of its skill unseen


class Reference(Frozen):
    periods: list[str]
    complete: bool  # false while fewer periods have rows than the config asks for
    rows: int
    labelled: int
    usual: dict[str, UsualRange]  # for `rows` and `positive_rate`
    class_shares: dict[str, float]
    models: dict[str, ReferenceModel]


NEED_LABELS = ("performance", "prevalence")  # kinds of alert
Topic = tuple[str | None, ...]


class Alert(Frozen):
    period: str
    model: str | None
    kind: AlertKind
    # A metric; `flagged_share`; `psi`; `missing_share` or `commonest_share` of a feature;
    # `positive_rate` or `class_share`; `rows`; None for no_data.
    metric: str | None
    label: str | None = None  # the class, for `class_share` and, among many, `flagged_share`
    feature: str | None = None  # the column
    value: float | None = None
    reference: float | None = None
    p_value: float | None = None
    cause: BlindSpot | None = None  # a no_data alert about rows that came but cannot be watched
    span: int = 1  # above 1: seen only in the mean of this many periods
    current: bool = False  # the latest alert about a value that has not recovered
    # The column and the value, if it is about one slice. `value` and `reference` are the slice's.
    # A `volume` alert about a slice says that the slice has vanished.
    slice: str | None = None
    slice_value: str | None = None
    since: str | None = None  # the first period of this run of alerts
    # Performance: it fell at once, or little by little, or the periods cannot tell which.
    shape: Literal["step", "slide", "unclear"] | None = None
    lost_lead: bool = (
        False  # within the usual range, but under half of the lead on guessing is left
    )
    acknowledged: str | None = None  # the config's reason
    acknowledged_until: date | None = None
    acted_on: bool = True  # its kind is in `act_on`
    recovered: str | None = None  # the period that showed the value to be back
    untold: bool = False  # it is over, and no earlier run told of it
    kept: bool = False  # an earlier run raised it, and only the history still does

    @property
    def topic(self) -> Topic:
        """The watched value that it is about. Histories hold this, so its order is fixed."""
        what = self.kind, self.cause, self.model, self.metric, self.label, self.feature
        return *what, self.slice, self.slice_value

    @property
    def is_pressing(self) -> bool:
        """Whether this run must tell of it."""
        return self.current or self.untold

    @property
    def slice_key(self) -> tuple[str, str] | None:
        """The column and the value; None if it is about all rows."""
        return None if self.slice is None else (self.slice, self.slice_value or "")

    @property
    def fails(self) -> bool:
        """Whether it fails the verdict, unless `fail_on` is never."""
        return self.is_pressing and self.acted_on and self.acknowledged is None


class Incident(Frozen):
    """Alerts that overlap in time, and may have one cause."""

    opened: str  # period
    closed: str | None  # the period in which the last of its values recovered; None while open
    alerts: list[int]  # indices into `Monitoring.alerts`, oldest first


class SliceSeries(Frozen):
    """One metric of one model in one slice."""

    reference: float | None  # None for `psi`
    values: dict[str, float]  # by period; those in which it is undefined are left out


class WatchedSlice(Frozen):
    slice: str  # the column
    slice_value: str  # "" for the rows that have none
    rows: dict[str, int]  # by period
    models: dict[
        str, dict[str, SliceSeries]
    ]  # by model, then by watched metric, `flagged_share` and `psi`


class SliceChange(Frozen):
    """A slice that the last period has and the reference lacks, or the other way round."""

    slice: str
    slice_value: str
    change: Literal["appeared", "vanished"]
    since: str
    share: float  # of the rows: the last period's if it appeared, the reference's if it vanished


class FeatureShift(Frozen):
    """How a feature differs from the reference, on the rows that a cause is about."""

    change: Literal["constant", "missing", "new_category", "distribution"]
    value: str | None = None  # the constant, or the commonest new category
    psi: float
    # Of the rows that are missing, or in new categories; None for the other changes.
    share: float | None = None
    reference_share: float | None = None
    # For a figure: ranges such as "[0, 5)" or categories, then "(other)" and "(missing)" if used.
    bins: list[str]
    shares: list[float]
    reference_shares: list[float]


class ChangeSplit(Frozen):
    """A metric's change on all rows, as the sum of two parts."""

    slice: str  # the column
    mix: float  # due to the slices' shares
    within: float  # due to the metric within them


class Cause(Frozen):
    """Where a current alert's change lies, and what else changed there: evidence, not proof."""

    alert: int  # an index into `Monitoring.alerts`, which gives the model, metric and values
    slice: str | None  # None: all rows alike
    slice_value: str | None
    since: str
    feature: str | None = None  # None: no feature stands out
    shift: FeatureShift | None = None  # set with `feature`
    # The alert's metric (or `psi`) by period, in the slice and in the column's other slices.
    # Both are empty if there is no slice.
    values: dict[str, float] = {}
    other_values: dict[str, float] = {}
    split: ChangeSplit | None = None  # of the alert's metric, if that is one of performance


class VersionChange(Frozen):
    """One metric on a version's labelled periods, against the previous version's reference."""

    value: float
    previous: float
    p_value: float  # two-sided; it allows for the spread between periods
    outcome: Literal["better", "worse", "no_clear_change"]


class Version(Frozen):
    name: str
    first: str  # period
    last: str
    previous: str | None = None  # the version that it is compared with; None for the first
    # Its own reference. While this is empty, its performance is tested against the previous one,
    # and its scores are not tested for drift.
    reference_periods: list[str] = []
    models: dict[str, ReferenceModel] = {}  # on its own reference, unless that is the config's
    # False if performance is still tested against the previous reference, because its own periods
    # are worse and nobody has acknowledged that, or because they lack labels.
    accepted: bool = True
    comparison: dict[str, dict[str, VersionChange]] = {}  # by model, then by watched metric


class Monitoring(Frozen):
    every: Every
    timezone: str
    as_of: date
    current: str  # the last period that ended
    previous: str | None
    # The latest period whose labels are complete.
    # `data`, `models`, findings and gates describe it.
    judged: str | None
    trend_metrics: list[str]
    reference: Reference
    periods: dict[str, Period]  # in order, those with no rows included
    alerts: list[Alert]
    incidents: list[Incident] = []  # oldest first; every alert is in one
    causes: list[Cause] = []  # of the current alerts, likeliest first
    diagnosis: Diagnosis | None = None  # of the current alerts
    slices: list[WatchedSlice] = []
    slice_changes: list[SliceChange] = []
    versions: list[Version] = []  # in the order of their first periods
    new_history: bool = False  # the config names a history, and this run found it empty

    @property
    def judged_from_history(self) -> bool:
        """The period that is judged comes from the history, not from the files."""
        return bool(self.judged and self.periods[self.judged].from_history)
