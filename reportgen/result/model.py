"""Everything measured about one model. Scores and thresholds are on the file's own scale."""

from typing import Literal, NamedTuple

from reportgen.config.threshold import Rule
from reportgen.core.estimate import Estimate, Frozen, omitted_when_none
from reportgen.result.breakdowns import (
    AbstentionPoint,
    Across,
    Folds,
    Groups,
    Pooled,
    ScoreBand,
    UnlabelledRows,
)
from reportgen.result.comparison import ClassChange

Metrics = dict[str, Estimate]
RuleInUse = Literal[Rule, "default", "fixed", "prediction"]
ScoreKind = Literal["probabilities", "ranks", "hard-labels", "none"]  # hard-labels: only 0 and 1
NoThresholdReason = Literal["flagging-nothing-is-best", "constraint-unmet", "one-class"]


class Threshold(Frozen):
    value: float | None  # None: judged by predictions, or see `no_cut`
    rule: RuleInUse
    flags: Literal[">=", "<="] = ">="  # a row is flagged when its score `flags` the value
    of_difference: bool = False  # the score is the positive class's logit minus the other's
    target: float | None = None  # the constraint of the rule
    no_cut: NoThresholdReason | None = None  # why the rule gave no value; nothing is flagged
    stated: bool = False  # the config asked for it
    reason: str | None = None  # the author's
    tuned_on: Literal["reported-rows", "other-rows", "reference"] | None = None
    low: float | None = None  # the interval of a tuned threshold
    high: float | None = None
    # Multilabel, unless the classes share one fixed threshold. `value` is then None.
    per_class: "dict[str, Threshold] | None" = omitted_when_none()


class ImpliedThreshold(Frozen):
    """How a prediction column relates to the score beside it."""

    value: float | None  # the threshold that reproduces the predictions best
    disagreeing_rows: int  # rows that it does not reproduce
    follows_half: bool  # the predictions are those of a threshold of 0.5


class RuleOutcome(Frozen):
    """One line of the table that sets the threshold rules side by side."""

    value: float | None
    target: float | None = None
    target_is_example: bool = False  # the config gave none, so a round one illustrates the rule
    no_cut: NoThresholdReason | None = None
    flagged_rows: int
    metrics: Metrics


class BinaryOutcomes(NamedTuple):
    """True positives, false negatives, false positives and true negatives, in plain words."""

    caught: float
    missed: float
    false_alarms: float
    cleared: float


class Confusion(Frozen):
    labels: list[str]
    matrix: list[list[int | float]]  # rows are actual, columns predicted; sums of weights

    def outcomes(self, positive: str) -> BinaryOutcomes:
        """The four cells of that class against the rest."""
        cells = {(True, True): 0.0, (True, False): 0.0, (False, True): 0.0, (False, False): 0.0}
        for actual, row in zip(self.labels, self.matrix, strict=True):
            for predicted, weight in zip(self.labels, row, strict=True):
                cells[actual == positive, predicted == positive] += weight
        return BinaryOutcomes(*cells.values())


class Mistake(Frozen):
    actual: str
    predicted: str
    weight: float
    share: float  # of the actual class


class Band(Frozen):
    x: list[float]
    low: list[float]
    high: list[float]


class Curve(Frozen):
    """The points of a curve, thinned but with its corners kept. Join them with straight lines."""

    x: list[float]
    y: list[float]
    band: Band | None = None  # a pointwise interval for y


class Curves(Frozen):
    roc: Curve  # recall against the false positive rate
    pr: Curve  # precision against recall, already in steps


class Sweep(Frozen):
    """Counts and metrics at up to about 250 thresholds, strictest first, with the one in use."""

    cuts: list[float]
    positives: float  # total weights
    negatives: float
    true_positives: list[float]
    false_positives: list[float]
    precision: list[float | None]
    recall: list[float | None]
    f_beta: list[float | None]
    cost: list[float] | None
    # Each payoff's total with nothing flagged, and then at each cut.
    payoffs: dict[str, list[float]] | None = omitted_when_none()


class Histogram(Frozen):
    edges: list[float]  # rising
    positives: list[float]  # the share of the class in each bin
    negatives: list[float]


class CalibrationBin(Frozen):
    predicted: float
    observed: Estimate
    rows: int


class SmoothCalibration(Frozen):
    curve: Curve  # the observed rate against the probability of the positive class
    histogram: Histogram  # of that probability, as far as the curve goes


class Calibration(Frozen):
    """How well the probabilities match the observed rates.

    It is about the positive class or, among many classes, each row's highest probability.
    """

    bins: list[CalibrationBin]
    ece: float
    p_value: float  # under perfect calibration
    constant_brier: float  # of always forecasting the class shares
    # Two classes only: of the observed total against the expected one, and the smooth curve.
    bias_p_value: float | None = omitted_when_none()
    smooth: SmoothCalibration | None = omitted_when_none()
    # The expected share of positives, if this and the decision curve are of rows reweighted to it.
    prevalence: float | None = omitted_when_none()


class Decile(Frozen):
    share_of_rows: float  # 0.1, 0.2 … from the top score down; ties are shared pro rata
    gain: float  # the share of all positives found so far
    lift: float  # within this decile
    cumulative_lift: float


class NetBenefit(Frozen):
    threshold: float
    model: Estimate
    flag_all: float


class DecisionCurve(Frozen):
    thresholds: list[float]  # probabilities of the positive class
    model: list[float]  # net benefit; flagging none gives 0
    flag_all: list[float]
    points: list[NetBenefit] = []  # at round thresholds up to 0.9, the same for every model


class PrevalenceCurve(Frozen):
    prevalence: list[float]  # rising, evenly spaced on a log scale
    precision: list[float] | None
    average_precision: list[float] | None


class Shortfall(Frozen):
    """A slice against the rows outside it, on a metric that its class mix does not move."""

    metric: str
    value: float
    others: float
    p_value: float  # one-sided, before any correction
    # What the slice's own risks lead one to expect. It is set only if that explains the gap.
    expected: float | None = omitted_when_none()


class Miscalibration(Frozen):
    """A slice whose outcomes are not those of the other rows with the same scores."""

    label: str | None  # the class that the rates are of; None: of wrong answers
    observed: float
    predicted: float | None  # its mean probability; None if the scores only rank
    others: float  # the other rows' rate, at the slice's mix of scores
    p_value: float  # two-sided, against the other rows, before any correction


class Slice(Frozen):
    rows: int
    counts: dict[str, int]  # only the classes that have rows
    too_small: bool  # under 30 rows
    metrics: Metrics
    shortfalls: list[Shortfall] = []  # those that are significant and large, largest first
    underperforms: bool = False
    is_score_range: bool | None = omitted_when_none()  # as a grade is; it is then not tested
    per_class: dict[str, Metrics] | None = omitted_when_none()  # only the classes a gate names
    miscalibration: Miscalibration | None = omitted_when_none()
    is_one_cluster: bool | None = omitted_when_none()  # its intervals then rest on its rows

    @property
    def unexplained(self) -> list[Shortfall]:
        """The shortfalls that its own risks do not explain."""
        return [each for each in self.shortfalls if each.expected is None]

    @property
    def gravity(self) -> int:
        """3 if miscalibrated, 2 if it falls short, 1 if its own risks explain that, else 0."""
        return 3 if self.miscalibration else 2 if self.unexplained else int(self.underperforms)


class Swap(Frozen):
    """Classes whose rows fit the score columns of other classes far better than their own."""

    classes: list[str]
    columns: list[str]
    recall_before: float  # multilabel: the mean over the rows with the class and those without
    recall_after: float


class ModelResult(Frozen):
    scores: ScoreKind
    threshold: Threshold
    flagged_rows: int | None = None  # two classes only
    implied_cut: ImpliedThreshold | None = None
    thresholds: dict[str, RuleOutcome] = {}
    confusion: Confusion  # multilabel: empty
    # Multilabel: each class against its absence, as [[TP, FN], [FP, TN]].
    class_confusion: dict[str, Confusion] | None = omitted_when_none()
    mistakes: list[Mistake] = []  # many classes: the commonest, at most 20
    metrics: Metrics
    per_class: dict[str, Metrics]
    # Column, then value ("" for an empty cell), worst first: by `Slice.gravity`, then by
    # `Summary.slice_metric`, and the too small ones last.
    slices: dict[str, dict[str, Slice]] = {}
    fairness: dict[str, Groups] | None = omitted_when_none()  # by column
    unlabelled: UnlabelledRows | None = omitted_when_none()
    # Multilabel: the same for each class that some labelled rows have no label for.
    unlabelled_by_class: dict[str, UnlabelledRows] | None = omitted_when_none()
    at_expected_prevalence: Metrics | None = None
    curves: Curves | None = None  # two classes
    class_curves: dict[str, Curves] = {}  # many: all up to 20 classes, else the 12 of lowest F1
    sweep: Sweep | None = None
    histogram: Histogram | None = None  # many classes: the top score of right and wrong answers
    score_range: list[float] | None = (
        omitted_when_none()
    )  # multilabel, off 0 to 1; rounded outwards
    calibration: Calibration | None = None
    deciles: list[Decile] = []
    bands: list[ScoreBand] = []
    bands_total: ScoreBand | None = omitted_when_none()  # all rows, if `bands` is set
    decision_curve: DecisionCurve | None = None
    prevalence_curve: PrevalenceCurve | None = None
    swap: Swap | None = None
    prediction_swap: Swap | None = omitted_when_none()  # `columns` are the predicted classes
    # Set when many predictions follow from no threshold or, among many classes, no highest score.
    contradicting_rows: int | None = omitted_when_none()
    lowest_confidence: float | None = None  # set when the score looks like a confidence
    folds: Folds | None = omitted_when_none()
    across: Across | None = omitted_when_none()
    abstention_curve: list[AbstentionPoint] | None = omitted_when_none()  # by rising limit
    class_changes: list[ClassChange] | None = omitted_when_none()  # from the baseline, worst first

    @property
    def pooled(self) -> dict[str, Pooled]:
        """The values over the groups of `across`, or the folds' means if they lead."""
        return self.across.pooled if self.across else (self.folds and self.folds.means) or {}

    @property
    def leading(self) -> Metrics:
        """What page 1, gates and comparisons rest on: `pooled`, and otherwise `metrics`."""
        return {**self.metrics, **self.pooled}

    @property
    def calibration_metrics(self) -> Metrics:
        """The metrics at the share of positives at which `calibration` is judged."""
        is_restated = self.calibration and self.calibration.prevalence
        return (self.at_expected_prevalence or {}) if is_restated else self.metrics
