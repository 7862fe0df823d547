"""report.json as a whole."""

import re
from datetime import datetime
from typing import Literal

from reportgen.config.schema import Config, TaskName
from reportgen.core.estimate import Estimate, Frozen, omitted_when_none
from reportgen.result.breakdowns import UnlabelledRows
from reportgen.result.cases import GatedCases
from reportgen.result.comparison import Changes, Comparison, GatedDifference, Summary
from reportgen.result.data import Data, Input, RowAccount
from reportgen.result.judgement import Conclusions, Judgement
from reportgen.result.model import Curves, Metrics, ModelResult
from reportgen.result.monitoring import Monitoring
from reportgen.result.previous import Previous
from reportgen.result.segments import Discovery, Segment

# Training, test and out-of-time rows side by side.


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
    unlabelled: UnlabelledRows | None = omitted_when_none()  # if a gated sample is not the judged
    # Multilabel: the same for each class that some labelled rows have no label for.
    unlabelled_by_class: dict[str, UnlabelledRows] | None = omitted_when_none()
    tuning_rows: int = 0  # those of its rows on which this model's threshold was tuned


class SampleResult(Frozen):
    role: Literal["judged", "reference"] | None = None
    rows: int
    counts: dict[str, int]  # only the classes that have rows
    positive_rate: float | None = None  # two classes; by weight
    account: RowAccount | None = omitted_when_none()  # the judged sample's is `data.account`
    models: dict[str, ModelInSample]
    gated_differences: list[GatedDifference] = []  # for the `max_drop` gates on this sample


SCHEMA_VERSION = 1
# Inside strings a line break is escaped, so this matches real arrays of numbers only.
NUMBER_ARRAY = re.compile(r"\[\n[-+\d.e,\snul]*\]")


class Evaluation(Frozen):
    """The measurements, before anything is judged."""

    task: TaskName
    data: Data
    baseline: str
    summary: Summary | None  # None, and `models` empty, in monitoring before any label has come
    models: dict[str, ModelResult]
    comparisons: dict[str, dict[str, Comparison]] = {}
    changes: dict[str, Changes] = {}
    gated_differences: list[GatedDifference] = []
    gated_cases: list[GatedCases] = []
    samples: dict[str, SampleResult] | None = omitted_when_none()
    discovery: Discovery | None = omitted_when_none()
    segments: list[Segment] = []  # the gravest first
    previous: Previous | None = omitted_when_none()

    @property
    def is_binary(self) -> bool:
        return self.task == "binary"

    @property
    def is_multilabel(self) -> bool:
        return self.task == "multilabel"

    def estimate(self, model: str, metric: str) -> Estimate:
        """A model's metric on all rows; with no value if the model lacks it."""
        return self.models[model].metrics.get(metric) or Estimate(value=None)

    def leading(self, model: str, metric: str) -> Estimate:
        """As `estimate`, but pooled over groups or folds where such values lead the report."""
        return self.models[model].pooled.get(metric) or self.estimate(model, metric)


class Example(Frozen):
    """A row that the model under review gets wrong."""

    place: list[str]  # a cell for each of `Examples.placed_by`
    actual: str
    predicted: dict[str, str | None]  # by that model, then the baseline; None is an abstention
    score: float | None = None
    cells: list[str]  # one for each of `Examples.columns`


class Examples(Frozen):
    """The only rows that a report can hold, and only if `document.examples` asks for them."""

    model: str
    placed_by: list[str]  # the id's columns, or else `line`, after `file` if there are several
    columns: list[str]
    rows: list[Example]  # the most confident error first


class Provenance(Frozen):
    created: datetime  # UTC
    versions: dict[str, str]  # reportgen, Python and the libraries that compute
    config_file: str | None  # its name only, so that the bytes do not depend on where it ran
    level: float
    seed: int
    resamples: int
    methods_revision: int = 1  # of the statistical methods; see reportgen.result.corrections
    checks: list[str] = []  # the code of every check that was run; 0.1.0 did not record them


class Stamp(Frozen):
    schema_version: Literal[1] = 1
    generator: Literal["reportgen"] = "reportgen"


class Result(Evaluation, Judgement, Stamp):
    """A reportgen result: every number, finding and setting of one report."""

    conclusions: Conclusions = Conclusions()
    monitor: Monitoring | None = omitted_when_none()
    examples: Examples | None = omitted_when_none()
    inputs: list[Input]
    config: Config  # as resolved, with no absolute path
    logo: str | None = None  # a data: URI, so that the result can be rendered alone
    provenance: Provenance

    def reported_name(self, metric: str) -> str:
        """The name of a metric that can be averaged: among many classes, its leading average."""
        return metric if self.is_binary else f"{metric}_{self.config.stated_average or 'macro'}"

    def to_json(self) -> bytes:
        """The content of report.json."""
        text = self.model_dump_json(indent=1)
        return (NUMBER_ARRAY.sub(lambda array: "".join(array[0].split()), text) + "\n").encode()
