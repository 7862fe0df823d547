"""The parts of a config that say where rows come from, and how they are grouped."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_serializer, model_validator

from reportgen.config.base import ConfigSection, Scalar, Text, Texts, about, as_list
from reportgen.config.threshold import AnyThreshold
from reportgen.core.secrets import shown_url

# Where rows come from, and how they are read.

FILE_OPTIONS = ("file", "sheet", "encoding", "separator", "header")


class Source(ConfigSection):
    """Where a table's rows come from, files or a query, and how they are read."""

    file: Texts = about("A path, glob, folder or list of them, relative to the config.", ())
    database: Text | None = about(
        "In place of file: an SQLAlchemy URL, in which ${NAME} is an environment variable.",
        repr=False,
    )
    query: Text | None = about("The SELECT to run there. :as_of stands for the day of the run.")
    id: Texts = about("The column, or columns, to join on. Without it rows pair by position.", ())
    where: dict[Text, Annotated[Texts, Field(min_length=1)]] | None = about(
        "Column and value, or values, of the rows to keep.", min_length=1
    )
    sheet: Text | None = about("The worksheet of an xlsx file.")
    encoding: Text | None = about("The encoding of a text file. Default: UTF-8.")
    separator: Text | None = about("The column separator. Default: found from the file.")
    header: bool | Annotated[int, Field(ge=1)] | None = about(
        "true, false, or the number of the line that holds the column names. Default: found."
    )

    @model_validator(mode="before")
    @classmethod
    def _digits_are_a_line_number(cls, given: object) -> object:
        if isinstance(given, dict) and str(given.get("header")).isdecimal():
            return given | {"header": int(given["header"])}
        return given

    @model_validator(mode="after")
    def _is_a_file_or_a_query(self) -> Self:
        if self.database and not self.query:
            raise ValueError("database needs query, the SELECT that gives the rows.")
        stated = [option for option in FILE_OPTIONS if getattr(self, option) not in (None, ())]
        if self.query and stated:
            raise ValueError(f"{stated[0]} does not go with query. Remove one of them.")
        return self

    @field_serializer("database", when_used="json-unless-none")
    def _without_password(self, database: str) -> str:
        return shown_url(database)


# The `labels` part of a config.

MATRIX_COLUMNS = ("actual", "predicted", "count")  # those that a confusion matrix is read into


class Labels(Source):
    column: Text | None = about("The true class. May be left out if the file has one column.")
    columns: dict[Text, Text] | Text | None = about(
        'In place of `column`, one of 0 and 1 for each class: {class: column}, or "y_{class}".'
    )
    split: str | None = about("Multilabel: what separates the classes in a cell.", min_length=1)
    weight: Text | None = about("Relative weights. They do not make the sample larger.")
    count: Text | None = about("The number of rows that each line stands for.")
    matrix: Literal["rows", "columns"] | None = about(
        "The file is a confusion matrix, and this axis holds the true classes."
    )
    ignore: Texts = about("Labels that mean that the row has no label, such as -100.", ())
    cluster: Texts = about("Rows that share this column, or columns, are not independent.", ())
    fold: Texts = about("The column, or columns, that name each row's cross-validation fold.", ())

    @model_validator(mode="before")
    @classmethod
    def _a_matrix_has_its_own_columns(cls, given: object) -> object:
        if not (isinstance(given, dict) and given.get("matrix")):
            return given
        own = {"column": MATRIX_COLUMNS[0], "count": MATRIX_COLUMNS[2]}
        for key in ("column", "columns", "count", "weight", "id"):
            if given.get(key) and given[key] != own.get(key):
                raise ValueError(f"{key} does not go with matrix. Remove one of them.")
        return given | own

    @model_validator(mode="after")
    def _one_kind_of_truth(self) -> "Labels":
        if self.column and self.columns:
            raise ValueError("give only one of column and columns.")
        if isinstance(self.columns, str) and "{class}" not in self.columns:
            raise ValueError('columns needs a pattern such as "y_{class}". For one, use column.')
        if isinstance(self.columns, dict) and len(self.columns) < 2:
            raise ValueError("columns needs at least two classes. For one, use column.")
        return self

    @model_validator(mode="after")
    def _names_its_rows(self) -> "Labels":
        if not (self.file or self.database):
            raise ValueError("say where the labels are, with file, or with database and query.")
        return self


# Score bands, of all models or of one.

MAX_BANDS = 100


class GradeColumn(ConfigSection):
    column: Text = about("The column that holds each row's grade.", ...)


def _distinct_edges(edges: tuple[float, ...]) -> tuple[float, ...]:
    if len(set(edges)) < len(edges):
        raise ValueError("an edge is listed twice. Keep one.")
    return tuple(sorted(edges))


Edges = Annotated[
    tuple[float, ...], Field(min_length=1, max_length=MAX_BANDS), AfterValidator(_distinct_edges)
]
BandSettings = Annotated[int, Field(ge=2, le=MAX_BANDS)] | Edges | GradeColumn


# One entry under `models`.


class Abstain(ConfigSection):
    """When a model declines to answer, and how those rows count."""

    answers: Texts = about("Answers that decline to choose a class, such as unsure.", ())
    below: float | None = about("Abstain when the confidence or the top score is under this.")
    class_: Text | None = about("Count those rows as predictions of this class.", alias="class")

    @model_validator(mode="after")
    def _says_when(self) -> "Abstain":
        if not self.answers and self.below is None:
            raise ValueError("say when the model abstains, with answers or below.")
        return self


class Model(Source):
    """One model: where its outputs are, and which columns hold them."""

    score: Text | None = about("A probability of the positive class, or any score that ranks.")
    score_for: Text | None = about("The class that high scores point to, if not the positive one.")
    scores: dict[Text, Text] | Text | None = about(
        'One score per class: {class: column}, a pattern such as "p_{class}", or a vector column.'
    )
    prediction: Text | None = about("The predicted class.")
    confidence: Text | None = about("The probability of whichever class was predicted.")
    map: dict[Text, Text] = about('The class that an answer means, as in {"Yes.": yes}.', {})
    ignore: Texts = about("Outputs that mean that the row was not scored, such as -1.", ())
    logits: bool = about("Apply the sigmoid to a score, or the softmax to scores, first.", False)
    abstain: Abstain | None = about("When the model declines to answer.")
    threshold: AnyThreshold | None = about("Overrides the top-level threshold.")
    bands: BandSettings | None = about("Overrides the top-level bands.")

    @property
    def is_scored(self) -> bool:
        return bool(self.score or self.scores or self.confidence)

    @model_validator(mode="after")
    def _outputs_fit_together(self) -> "Model":
        if not (self.is_scored or self.prediction):
            raise ValueError("name the model's column with score, scores or prediction.")
        if sum(map(bool, (self.score, self.scores, self.confidence))) > 1:
            raise ValueError("give only one of score, scores and confidence.")
        if self.confidence and not self.prediction:
            raise ValueError("confidence needs prediction, to say which class it is about.")
        if self.score_for and not self.score:
            raise ValueError("score_for describes a single score. Add score, or remove it.")
        if self.threshold and not self.is_scored:
            raise ValueError("a threshold needs a score. Add score, or remove threshold.")
        if self.bands and not self.is_scored:
            raise ValueError("bands need a score. Add score, or remove bands.")
        if self.map and not self.prediction:
            raise ValueError("map reads the answers in prediction. Add prediction, or remove map.")
        if self.logits and not (self.score or self.scores):
            raise ValueError("logits describes score or scores. Add one, or remove logits.")
        if self.abstain and self.abstain.answers and not self.prediction:
            raise ValueError("abstain.answers are read from prediction. Add it, or use below.")
        if self.abstain and self.abstain.below is not None and not self.is_scored:
            raise ValueError("abstain.below needs a confidence or scores. Add one, or use answers.")
        return self


# The `samples` part of a config.


class SamplesSettings(ConfigSection):
    column: Text = about("The column that names each row's sample, such as train or test.", ...)
    judge: Text = about("The sample that the verdict rests on.", ...)
    reference: Text | None = about("The sample that falls and PSI are measured from.")


Pool = Literal["random_effects", "mean"]


class AcrossSettings(ConfigSection):
    column: Text = about("The column that names each row's hospital, data set or run.", ...)
    pool: Pool = about("`random_effects` for centres; `mean` for data sets and training runs.", ...)


# The settings that put rows into groups: `slices` and `fairness`.

CROSS = " × "

Grouping = Text | tuple[Text, ...]  # a column, or the columns of a crossing


def columns_of(grouping: Grouping) -> tuple[str, ...]:
    """The columns whose values make the groups."""
    return (grouping,) if isinstance(grouping, str) else grouping


def name_of(grouping: Grouping) -> str:
    """What the report calls it: `sex`, or `sex × age_band`."""
    return CROSS.join(columns_of(grouping))


def _distinct_columns(grouping: Grouping) -> Grouping:
    columns = columns_of(grouping)
    if not columns or len(set(map(str.casefold, columns))) < len(columns):
        raise ValueError("a crossing lists different columns, as in [sex, age_band].")
    return grouping


Groupings = Annotated[
    tuple[Annotated[Grouping, AfterValidator(_distinct_columns)], ...],
    BeforeValidator(as_list, json_schema_input_type=Scalar | list[Scalar | list[Scalar]]),
]


class FairnessSettings(ConfigSection):
    groups: Groupings = about("The columns whose groups are compared.", ..., min_length=1)
    reference: dict[Text, Text] = about(
        "Column: the group that the others are compared with. Default: the best-treated.", {}
    )
    # None only in the config that a report of 0.2.0 records. A run refuses it.
    favourable: Text | None = about("The predicted class that a person would want. Required.")
