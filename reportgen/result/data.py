"""What was read, and what became of every row."""

from datetime import date

from reportgen.core.estimate import Frozen, omitted_when_none

# What the columns that the config does not name say about the reported rows.


class TrainingRows(Frozen):
    """A column marks some of the rows as those that the model was fitted on."""

    column: str
    value: str
    rows: int
    others: list[str]  # the column's other values, commonest first


class PooledModels(Frozen):
    """A column tells several models' rows apart."""

    column: str
    values: list[str]


class RepeatedUnits(Frozen):
    """A column that names a row or a person has fewer values than lines, or lines are copies."""

    column: str
    lines: int  # that were looked at
    units: int
    distinct_shares: dict[str, float] = {}  # by class: its units over its lines
    are_copies: bool = False  # whole lines repeat, and `column` is a continuous one among them
    are_uneven: bool = False  # some lines have more copies than others
    are_few: bool = False  # too few to narrow an interval, though they may move a value


class ColumnHints(Frozen):
    training: TrainingRows | None = omitted_when_none()
    pooled: PooledModels | None = omitted_when_none()
    repeated: RepeatedUnits | None = omitted_when_none()
    repeated_in_samples: dict[str, RepeatedUnits] = {}  # in the others that a gate rests on


class Input(Frozen):
    path: str  # relative to the config; a file given by an absolute path elsewhere: its name only
    sha256: str | None  # None only where the bytes cannot be reached: a frame on a cluster
    rows: int
    as_of: date | None = omitted_when_none()  # what a query's `:as_of` stood for
    version: int | None = omitted_when_none()  # of a Delta table


class MissingSpelling(Frozen):
    """A text that was read as a missing value, though it could be the name of a class."""

    model: str | None  # None: a label
    spelling: str
    rows: int


class RowAccount(Frozen):
    """What became of each row that was read.

    read = evaluated + unlabelled + unscored + tuning + totals + filtered + other_samples. A line
    with a `count` stands for that many rows.
    """

    read: int  # rows of the labels file that are not wholly empty
    unlabelled: int = 0
    unscored: int = 0  # labelled, but some model gave no output
    tuning: int = 0  # used by `tune_on`
    totals: int = 0  # a spreadsheet's totals rows
    unscored_by: dict[str, int] = {}  # model: labelled rows that it did not score, if any
    unmatched: dict[str, int] = {}  # a model's file: its rows whose id the labels file lacks
    weightless: int = 0  # evaluated rows whose weight is 0
    paired_by_position: list[str] = []  # model files that have no id
    filtered: int = 0  # left out by the labels' `where`
    other_samples: int = 0  # rows of the samples that are not judged, tuning rows apart
    filtered_by_file: dict[str, int] = {}  # a model's file: the rows that its `where` left out
    # Gated slice column, then value: the rows left out as unscored, or as unlabelled or unmatched.
    # A value that the report's slices lack has lost all its rows.
    unscored_by_slice: dict[str, dict[str, int]] = {}
    unlabelled_by_slice: dict[str, dict[str, int]] = {}
    # Of each class that has unscored rows: their share of its rows or its weight, if that is more.
    unscored_share_by_class: dict[str, float] = {}
    unscored_share_by_model: dict[str, dict[str, float]] = {}  # the same, if several left rows
    unscored_share_by_slice: dict[str, dict[str, dict[str, float]]] = {}  # column, value, class
    missing_spellings: list[MissingSpelling] = []


class MergedSpellings(Frozen):
    file: str
    column: str
    label: str
    spellings: list[str]


class Binning(Frozen):
    """Scores were counted in bins. The errors are upper bounds, over all models and classes."""

    bins: int
    roc_auc_error: float
    average_precision_error: float


class InvalidAnswers(Frozen):
    rows: int
    commonest: list[str]


class Sentinels(Frozen):
    """Whole numbers outside [0, 1] among probabilities, such as -1, and how many rows have one."""

    values: list[float]
    rows: int


class ScoreSums(Frozen):
    """The range of the sum of a row's class scores."""

    lowest: float
    highest: float


class Data(Frozen):
    rows: int
    classes: list[str]
    counts: dict[str, int]  # rows of each class
    shares: dict[str, float]  # of the total weight; multilabel: they need not add up to 1
    positive_label: str | None
    # The classes that `task: binary` pooled into the other class, which is then named "not …".
    pooled: list[str] = []
    gated_classes: dict[str, str] = {}  # a gate's `class` as typed, and as `classes` spells it
    unaveraged_classes: list[str] | None = omitted_when_none()  # those of `average_without`
    weighted: bool
    majority_label: str | None  # None when no row has a label
    majority_accuracy: float | None  # of always answering that class
    imbalance: float | None  # largest class : smallest, among those that have rows
    account: RowAccount
    merged: list[MergedSpellings] = []
    binning: Binning | None = None
    # True if the rows were reduced to counts only because the machine had too little memory.
    short_of_memory: bool | None = omitted_when_none()
    clusters: int | None = omitted_when_none()  # None: the rows were taken as independent
    cluster_groups: int | None = omitted_when_none()  # the clusters were hashed into this many
    # By model, and only for those that have the fault.
    invalid_answers: dict[str, InvalidAnswers] = {}
    sentinels: dict[str, Sentinels] = {}
    unnormalised: dict[str, ScoreSums] = {}
    placeholders: dict[str, int] = {}  # labels that seem to mean "no label", with their rows
    ranged_slices: list[str] = []  # the slice columns that were cut into ranges
    cluster_counts: dict[str, int] | None = omitted_when_none()  # those with rows of each class
    # Multilabel: the share of the weight in rows with no class.
    share_without_class: float | None = omitted_when_none()
    # Multilabel: by class, the evaluated rows that have no label for it, and so do not count in it.
    unlabelled_cells: dict[str, int] | None = omitted_when_none()
    softmax_models: list[str] | None = omitted_when_none()  # multilabel: their scores sum to 1
    hints: ColumnHints = ColumnHints()
