"""Which columns are read from which table, for what the config asks."""

from dataclasses import dataclass, field
from os.path import normpath

from reportgen.config.inputs import Model, Source
from reportgen.config.job import Job, KeyPath
from reportgen.config.schema import Config
from reportgen.core.errors import quoted
from reportgen.engines.engine import ROW
from reportgen.result.segments import NotSearched
from reportgen.sources.formats.part import SourceRequest, TempFiles
from reportgen.sources.table import ColumnKind, SourceColumn, SourceTable, position_of

CLUSTER_KEY = ("labels", "cluster")
DISCOVER_KEY = ("discover",)
MISTAKES_KEY = ("document", "mistakes")


@dataclass(eq=False)
class TablePlan:
    """A table and all the columns that are wanted of it, so that it is read once."""

    table: SourceTable
    number: int
    ids: list[SourceColumn] = field(default_factory=list)
    where: list[tuple["PlannedColumn", tuple[str, ...]]] = field(default_factory=list)
    columns: dict[tuple[str, str], SourceColumn] = field(default_factory=dict)
    indicated: list["PlannedColumn"] = field(default_factory=list)  # those with `indicators`

    @property
    def row_alias(self) -> str:
        """The column that leads from a joined row back to its line in this table."""
        return f"t{self.number}_row" if self.number else ROW

    def take(self, name: str, kind: ColumnKind, key: KeyPath, size: int = 0) -> "PlannedColumn":
        """Adds the column called `name` to the plan. `key` is the setting that asks for it."""
        table = self.table
        at = position_of(
            name, table.header, table.name, table.request, key, has_header=table.has_header
        )
        name = table.header.names[at]
        # The join uses up the id's columns, so any other use of them needs its own copy.
        role = "id_copy" if kind == "id" and key[-1] != "id" else kind
        column = SourceColumn(name, kind, f"t{self.number}_{role}{at}", key, size)
        return PlannedColumn(self, self.columns.setdefault((name, role), column))


@dataclass(frozen=True)
class PlannedColumn:
    """A column, and the table that it is read from."""

    table_plan: TablePlan
    column: SourceColumn
    # If the table has no such column: each class, and the column of 0 and 1 that it is made from.
    indicators: tuple[tuple[str, SourceColumn], ...] = ()

    @property
    def alias(self) -> str:
        return self.column.alias

    @property
    def table(self) -> SourceTable:
        return self.table_plan.table

    @property
    def lists_classes(self) -> bool:
        """Whether a cell holds any number of classes, and not exactly one."""
        return self.column.kind == "classes"

    def __str__(self) -> str:
        return f"the column {quoted(self.column.name)} of {self.table.name}"


@dataclass
class ModelColumns:
    """The columns that hold one model's output."""

    table_plan: TablePlan
    prediction: PlannedColumn | None = None
    score: PlannedColumn | None = None  # or the confidence
    # The class as the config or the header spells it, with its column and the number's alias.
    scores: dict[str, tuple[PlannedColumn, str]] = field(default_factory=dict)
    is_pattern: bool = False

    @property
    def score_aliases(self) -> list[str]:
        """The numeric columns of its score, its confidence or its scores."""
        return [self.score.alias] if self.score else [alias for _, alias in self.scores.values()]


@dataclass
class SearchPlan:
    """The columns of `discover`, by name."""

    columns: dict[str, PlannedColumn] = field(default_factory=dict)
    not_searched: dict[str, NotSearched] = field(default_factory=dict)
    ids: list[PlannedColumn] = field(default_factory=list)  # they put the rows in a fixed order

    @property
    def aliases(self) -> list[str]:
        return [ROW, *(each.alias for each in (*self.columns.values(), *self.ids))]


@dataclass
class ColumnPlan:
    """The column for each role that the config names."""

    tables: list[TablePlan]  # the labels' first
    label: PlannedColumn
    weight: PlannedColumn | None
    count: PlannedColumn | None
    models: dict[str, ModelColumns]
    context: dict[str, PlannedColumn]  # slice and tune_on columns, as the config names them
    time: PlannedColumn | None
    cluster: list[PlannedColumn]
    fold: list[PlannedColumn]
    sample: PlannedColumn | None
    features: dict[str, PlannedColumn]  # only monitoring reads these, and the version
    version: PlannedColumn | None
    amounts: dict[str, PlannedColumn] = field(default_factory=dict)  # as the payoffs name them
    across: PlannedColumn | None = None
    carried: list[str] = field(default_factory=list)  # aliases kept as read: see LoadedRows
    search: SearchPlan | None = None

    @property
    def class_columns(self) -> list[PlannedColumn]:
        """The columns that hold class names: the label, then each model's prediction."""
        return [self.label, *(m.prediction for m in self.models.values() if m.prediction)]

    @property
    def plain_class_columns(self) -> list[PlannedColumn]:
        """Those of them that a table holds as they are, with one class in a cell."""
        return [c for c in self.class_columns if c.column.kind == "text" and not c.indicators]

    @property
    def classes_in_headers(self) -> list[str]:
        """The class names that columns of scores, or of 0 and 1, are for."""
        indicated = (name for column in self.class_columns for name, _ in column.indicators)
        return [*indicated, *(name for model in self.models.values() for name in model.scores)]


def tune_on_key(config: Config, model: str) -> KeyPath:
    """The setting that selects the model's tuning rows."""
    owner = ("models", model) if config.models[model].threshold else ()
    return (*owner, "threshold", "tune_on")


# Which distinct tables the config names, and the column names that it asks of each.

EVERY_COLUMN = "*"
# A model in the labels file takes these from `labels`, unless it states its own.
READING_OPTIONS = ("sheet", "encoding", "separator", "header", "where")


def source_requests(job: Job, temp_files: TempFiles) -> tuple[list[SourceRequest], dict[str, int]]:
    """One request for each distinct source, and the number of each model's."""
    labels = job.config.labels
    sources: list[tuple[KeyPath, Source]] = [(("labels",), labels)]
    wanted = [[name for name in (labels.column, labels.weight, labels.count) if name]]
    table_of = {}
    for name, model in job.config.models.items():
        source = _model_source(job, name, model)
        known = (at for at, (_, other) in enumerate(sources) if _is_same(job, source, other))
        table_of[name] = next(known, len(sources))
        if table_of[name] == len(sources):
            sources.append((("models", name), source))
            wanted.append([])
        wanted[table_of[name]] += _names_in(model)
    requests = [
        SourceRequest(job, key, source, [*names, *source.id, *(source.where or ())], temp_files)
        for (key, source), names in zip(sources, wanted, strict=True)
    ]
    return requests, table_of


def _model_source(job: Job, name: str, model: Model) -> Source:
    labels = job.config.labels
    if model.id and len(model.id) != len(labels.id):
        raise job.refusal(
            ("models", name, "id"),
            f"this names {len(model.id)} id column(s), but labels.id names {len(labels.id)}. "
            "Name the matching columns in both.",
        )
    if not (model.file or model.query):
        model = model.model_copy(update={"file": labels.file, "query": labels.query})
    if model.query and not model.database:
        if not labels.database:
            raise job.refusal(("models", name, "query"), "query needs database, a URL. Add it.")
        model = model.model_copy(update={"database": labels.database})
    update: dict[str, object] = {"id": model.id or labels.id}
    if _location(job, model) == _location(job, labels):
        unstated = (option for option in READING_OPTIONS if getattr(model, option) is None)
        update |= {option: getattr(labels, option) for option in unstated}
        if update.get("sheet", model.sheet) != labels.sheet:  # another sheet is another table
            update.pop("where", None)
    return model.model_copy(update=update)


def _location(job: Job, source: Source) -> list[str | None]:
    paths = (normpath(job.folder.absolute() / name) for name in source.file)
    return [source.database, source.query, *paths]


def _is_same(job: Job, one: Source, other: Source) -> bool:
    settings = ("id", *READING_OPTIONS)
    return _location(job, one) == _location(job, other) and all(
        getattr(one, option) == getattr(other, option) for option in settings
    )


def _names_in(model: Model) -> list[str]:
    names = [model.score, model.prediction, model.confidence]
    if isinstance(model.scores, dict):
        names += model.scores.values()
    elif model.scores != EVERY_COLUMN and "{class}" not in (model.scores or ""):
        names.append(model.scores)
    return [name for name in names if name]
