"""The shape of a config. Descriptions reach editors through `reportgen schema config`."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, ModelWrapValidatorHandler, model_validator

from reportgen.config.base import ConfigSection, Share, StatedReason, Text, Texts, about, as_list
from reportgen.config.gate import Gate
from reportgen.config.inputs import (
    AcrossSettings,
    BandSettings,
    FairnessSettings,
    GradeColumn,
    Groupings,
    Labels,
    Model,
    SamplesSettings,
    columns_of,
    name_of,
)
from reportgen.config.metrics import MAX_METRICS, MetricKey, OwnMetric
from reportgen.config.monitor import Monitor
from reportgen.config.names import OWN_METRICS, USUAL_NAMES, MetricName, usual_name
from reportgen.config.segments import Conditions, Searched
from reportgen.config.threshold import AnyThreshold, ThresholdSettings
from reportgen.metrics.on_request import TOP_K, top_k_metrics
from reportgen.metrics.registry import MetricSet, built_in_metrics, split_name

# The `document` part of a config.


class DocumentSettings(ConfigSection):
    author: Text | None = about("Who answers for the report.")
    ticket: Text | None = about("The release ticket.")
    intended_use: Text | None = about("What the model is for, in Markdown.")
    limitations: Text | None = about("Where it should not be trusted, in Markdown.")
    notes: dict[str, Text] | None = about("The author's words at the head of a block, in Markdown.")
    sections: Literal["all"] | Texts | None = about(
        "The blocks that follow page 1, in order, or `all`. Default: those that the report needs."
    )
    sign_off: Texts = about("The roles that sign the report.", ())
    mistakes: Texts = about("Columns to copy into mistakes.csv and the examples.", ())
    examples: int = about("Show this many wrong rows. The report then holds rows.", 0, ge=0, le=100)
    logo: Text | None = about("A PNG, JPEG or SVG file.")
    accent: str | None = about('A colour such as "#1f5c99".', pattern=r"^#([0-9a-fA-F]{3}){1,2}$")
    page_size: Annotated[
        Literal["A4", "Letter"], BeforeValidator(lambda size: str(size).capitalize())
    ] = about("The paper size of the PDF.", "A4")
    templates: Text | None = about("A folder of templates that extend the built-in ones.")
    word_template: Text | None = about("A .docx whose styles, page, header and footer are used.")


MAX_MODELS = 100
MAX_HEADLINE = 8
# The settings besides `file` that hold a path, by section and key.
PATH_SETTINGS = (
    ("document", "logo"),
    ("document", "templates"),
    ("document", "word_template"),
    ("monitor", "history"),
)

Average = Literal["macro", "micro", "weighted"]
Language = Literal["en", "zh"]
TaskName = Literal["binary", "multiclass", "multilabel"]


class Costs(ConfigSection):
    false_positive: float = about("The cost of one false alarm.", ..., ge=0, le=1e15)
    false_negative: float = about("The cost of one miss.", ..., ge=0, le=1e15)

    @model_validator(mode="after")
    def _something_costs(self) -> "Costs":
        if not (self.false_positive or self.false_negative):
            raise ValueError("at least one of the two costs must be above 0.")
        return self


class Intervals(ConfigSection):
    level: float = about("The confidence level.", 0.95, ge=0.5, le=0.999)
    seed: int = about("The seed of the bootstrap.", 0, ge=0)


def _on_or_off(given: object) -> object:
    word = str(given).lower() if isinstance(given, str | bool) else None
    return "off" if word in ("off", "false", "no") else {} if word in ("on", "true") else given


class Config(ConfigSection):
    """A reportgen config."""

    title: Text | None = about("The report's title.")
    language: Language = about("The report's language.", "en")
    positive_label: Text | None = about("The class that the model is meant to find.")
    labels: Labels = about("Where the true classes are.", ...)
    models: dict[Text, Model] = about("Name: settings.", ..., min_length=1, max_length=MAX_MODELS)
    classes: Texts = about("The exact classes, in order.", ())
    task: TaskName | None = about(
        "`binary` scores positive_label against the rest; `multilabel` lets a row have many."
    )
    ordered: bool = about("The classes are ranks: in the order of `classes`, else by value.", False)
    top_k: Annotated[
        tuple[Annotated[int, Field(ge=1, le=9999)], ...],
        BeforeValidator(as_list, json_schema_input_type=int | list[int]),
    ] = about("Adds top-K accuracy for each K.", (), max_length=10)
    class_names: dict[Text, Text] = about("Class: what the report calls it.", {})
    metrics: dict[MetricKey, OwnMetric] = about(
        "Name: a metric of your own.", {}, max_length=MAX_METRICS
    )
    headline: Annotated[
        tuple[MetricName, ...], BeforeValidator(as_list, json_schema_input_type=str | list[str])
    ] = about("The metrics of page 1. The first ranks the models.", (), max_length=MAX_HEADLINE)
    average: Average | None = about("The average that leads a multiclass report.")
    average_without: Texts = about("Classes that every average leaves out, micro too.", ())
    beta: float = about("How many times more recall counts than precision.", 1.0, gt=0, le=1000)
    threshold: AnyThreshold | None = about("A number, a rule's name or the long form.")
    costs: Costs | None = about("What each kind of error costs.")
    expected_prevalence: Share | None = about("The positive rate expected in production.")
    intervals: Annotated[Intervals | Literal["off"], BeforeValidator(_on_or_off)] = Field(
        default_factory=Intervals, description="The level and seed of the intervals, or `off`."
    )
    slices: Groupings = about("Columns to break the metrics down by. A list is a crossing.", ())
    segments: dict[Text, Conditions] = about("Name: conditions on columns, for a gate's slice.", {})
    discover: Searched = about("Columns to search for failing segments, or true for all.", ())
    bands: BandSettings | None = about("Score bands: how many, their edges, or {column: grade}.")
    fairness: FairnessSettings | None = about("Groups whose treatment is compared.")
    samples: SamplesSettings | None = about("Training, test and later rows, side by side.")
    across: AcrossSettings | None = about("Groups that are replicates, whose values are pooled.")
    baseline: Text | None = about("The model to compare with. Default: the first.")
    previous: Text | None = about("The PDF or report.json of the last release.")
    gates: tuple[Gate, ...] = about("Limits that a model must meet.", ())
    fail_on: Literal["error", "warning", "never"] | None = about(
        "The unacknowledged findings that fail the verdict."
    )
    acknowledge: dict[str, StatedReason] = Field(
        default_factory=dict, description="Finding code: the author's answer to it."
    )
    document: DocumentSettings = Field(
        default_factory=DocumentSettings, description="Author, ticket and look."
    )
    monitor: Monitor | None = about("Settings for `reportgen monitor`.")
    engine: Literal["embedded", "spark"] = about("Where the rows are counted.", "embedded")

    @model_validator(mode="wrap")
    @classmethod
    def _knowing_own_metrics(cls, given: object, validate: ModelWrapValidatorHandler[Self]) -> Self:
        token = OWN_METRICS.set(given.get("metrics") if isinstance(given, dict) else None)
        try:
            return validate(given)
        finally:
            OWN_METRICS.reset(token)

    @property
    def baseline_model(self) -> str:
        return self.baseline or next(iter(self.models))

    @property
    def has_scores(self) -> bool:
        return any(model.is_scored for model in self.models.values())

    @property
    def interval_settings(self) -> Intervals:
        """The level and the seed; with `intervals: off` the defaults, for checks and gates."""
        return Intervals() if self.intervals == "off" else self.intervals

    @property
    def slice_columns(self) -> tuple[str, ...]:
        gated = (gate.slice for gate in self.gates if gate.slice and not gate.compares_groups)
        return tuple(dict.fromkeys((*map(name_of, self.slices), *gated)))

    @property
    def fairness_columns(self) -> tuple[str, ...]:
        return tuple(map(name_of, self.fairness.groups)) if self.fairness else ()

    @property
    def has_bands(self) -> bool:
        return any(map(self.bands_of, self.models))

    @property
    def grade_columns(self) -> tuple[str, ...]:
        stated = map(self.bands_of, self.models)
        return tuple(each.column for each in stated if isinstance(each, GradeColumn))

    @property
    def gated_slices(self) -> tuple[str, ...]:
        """The columns and crossings that a gate names as its `slice`, each once."""
        return tuple(dict.fromkeys(gate.slice for gate in self.gates if gate.slice))

    @property
    def groupings(self) -> dict[str, tuple[str, ...]]:
        """The columns behind each slice, fairness group and grade, by its name in the report."""
        listed = (*self.slices, *(self.fairness.groups if self.fairness else ()))
        columns = {name_of(grouping): columns_of(grouping) for grouping in listed}
        names = (*self.slice_columns, *self.fairness_columns, *self.grade_columns)
        return {name: columns.get(name, (name,)) for name in names}

    @property
    def metric_set(self) -> MetricSet:
        """The metrics of this run. Everything that looks up a metric asks this set."""
        own = {key: each.entry() for key, each in self.metrics.items()}
        return built_in_metrics().adding(top_k_metrics(self.top_ks), own)

    @property
    def headline_metrics(self) -> list[str]:
        return list(dict.fromkeys(map(usual_name, self.headline)))

    @property
    def stated_average(self) -> str | None:
        """`average`, or else the one in the first headline metric's name, as in `f1_micro`.

        Gates ignore the headline, and follow `average` alone.
        """
        return self.average or next((split_name(name)[1] for name in self.headline_metrics), None)

    @property
    def typed_metrics(self) -> tuple[str, ...]:
        """The metrics of `headline` and the gates, as the author spelled them."""
        return (*self.headline, *(gate.typed_metric for gate in self.gates))

    @property
    def other_metric_names(self) -> dict[str, str]:
        """For each metric that the author calls by another name, the first such name."""
        typed = (split_name(name.lower())[0] for name in reversed(self.typed_metrics))
        return {USUAL_NAMES[name]: name for name in typed if name in USUAL_NAMES}

    @property
    def top_ks(self) -> list[int]:
        """Each K of `top_k`, and of a top-K accuracy that a gate or the headline names."""
        named = (TOP_K.match(usual_name(typed)) for typed in self.typed_metrics)
        return sorted({*self.top_k, *(int(match[1]) for match in named if match)})

    def threshold_of(self, name: str) -> ThresholdSettings | None:
        """The model's own threshold or else the top-level one; None if it has no scores."""
        model = self.models[name]
        return (model.threshold or self.threshold) if model.is_scored else None

    def bands_of(self, name: str) -> BandSettings | None:
        """The model's own `bands`, or else the top-level ones."""
        return self.models[name].bands or self.bands

    def models_under(self, gate: Gate) -> list[str]:
        """The models that a gate tests: the one that it names, or else all but the baseline.

        A gate that does not compare with the baseline spares it only if the config states one.
        """
        if gate.model:
            return [gate.model]
        spared = self.baseline_model if gate.is_paired else self.baseline
        return [name for name in self.models if name != spared]
