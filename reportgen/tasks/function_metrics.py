"""A Python function as a metric: its value, and a bootstrap of the rows for its interval."""

import inspect
import math
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.core.errors import InputError
from reportgen.core.estimate import Estimate, undefined
from reportgen.core.weights import Floats, Ints
from reportgen.inference import intervals
from reportgen.inference.distributions import Confidence
from reportgen.inference.paired import PairedTest
from reportgen.metrics.user_defined import FunctionMetric, PayoffMetric
from reportgen.result.model import Metrics
from reportgen.sample.fields import (
    Cluster,
    Field,
    IsMasked,
    PredictedClasses,
    Prediction,
    Score,
    TrueClasses,
)
from reportgen.sample.rows import Sample, total_size
from reportgen.tasks.designs import rows_for_design
from reportgen.tasks.task import Settings

RESAMPLES = 1000
MOST_UNDEFINED = 0.1  # of the resamples; with more there is no interval
MOST_ROWS = 10_000_000


@dataclass(frozen=True)
class Resampled:
    """A function's value, and its draws. All models on one sample have the same resamples."""

    value: float  # NaN: undefined
    draws: Floats
    units: int  # the rows or the clusters that were drawn

    @property
    def degrees(self) -> int:
        return max(self.units - 1, 1)

    def estimate(self, confidence: Confidence) -> Estimate:
        if math.isnan(self.value):
            return undefined("no-finite-value")
        if not _has_spread(self.draws):
            return Estimate(value=self.value)
        found = intervals.percentile_interval(self.value, self.draws, confidence)
        inflation = (confidence.t(self.degrees) / confidence.z) ** 2 * self.units / self.degrees
        widened = intervals.widened(found, inflation, -math.inf, math.inf)
        return widened.replacing(method="bootstrap-rows")


def _has_spread(draws: Floats) -> bool:
    return bool(np.isnan(draws).mean() <= MOST_UNDEFINED and np.nanstd(draws) > intervals.NO_SPREAD)


def row_estimates(
    functions: Mapping[str, Resampled], known: Metrics, settings: Settings
) -> Metrics:
    """The functions' estimates. A function or a payoff that the rows cannot give is undefined."""
    lacking = {*settings.metrics.of_kind(FunctionMetric), *settings.metrics.of_kind(PayoffMetric)}
    return {name: undefined("rows-gone") for name in sorted(lacking - known.keys())} | {
        name: each.estimate(settings.confidence) for name, each in functions.items()
    }


def function_tests(
    first: Mapping[str, Resampled], second: Mapping[str, Resampled]
) -> dict[str, PairedTest]:
    """The paired test of each function: the second model's minus the first's."""
    tests = {}
    for name, before in first.items():
        changes = second[name].draws - before.draws
        if np.isnan(changes).mean() <= MOST_UNDEFINED:
            tests[name] = PairedTest(
                se=float(np.nanstd(changes)) * math.sqrt(before.units / before.degrees),
                method="bootstrap-rows",
                degrees=before.degrees,
                has_few_rows=True,  # nothing is known of it, so no spread proves nothing
            )
    return tests


def resampled_functions(sample: Sample, model: str, settings: Settings) -> dict[str, Resampled]:
    """Calls each function on the rows, and on every resample of them or of their clusters."""
    functions = {
        name: metric.function
        for name, metric in settings.metrics.of_kind(FunctionMetric).items()
        if metric.function and name in sample.facts.row_metrics
    }
    if not functions:
        return {}
    if not sample.in_memory or sample.facts.account.read > MOST_ROWS:
        raise InputError(
            f"metrics.{next(iter(functions))}: a function needs its rows in memory, and at most "
            f"{MOST_ROWS:,} of them. Use `formula` or `payoff`, or fewer rows."
        )
    if sample.facts.masked_classes:  # a function of whole sets cannot leave one class out
        sample = sample.subset(IsMasked(), [False])
        if not total_size(sample).weight:
            return {}
    rows = _Rows.of(sample, model)
    return {name: rows.resampled(name, each, settings) for name, each in functions.items()}


@dataclass(frozen=True)
class _Rows:
    labels: NDArray[Any]
    outputs: NDArray[Any]
    weights: Floats | None
    units: Ints  # each row's cluster, or its own number
    has_all_classes: bool

    @classmethod
    def of(cls, sample: Sample, model: str) -> "_Rows":
        facts, output = sample.facts, sample.facts.outputs[model]
        fields: list[Field] = [
            PredictedClasses(model, None) if facts.is_multilabel else Prediction(model)
        ]
        if output.scores != "none":
            classes = range(len(facts.classes)) if facts.positive is None else [None]
            fields = [Score(model, index) for index in classes]
        rows = rows_for_design(sample, *fields, *[TrueClasses()] * facts.is_multilabel)
        labels = rows[TrueClasses()] if facts.is_multilabel else rows.label
        outputs = (
            np.column_stack([rows[each] for each in fields]) if fields[1:] else rows[fields[0]]
        )
        if facts.positive is not None:
            labels = labels == facts.positive
            if output.scores == "none":  # an answer that is no class is the wrong one
                outputs = np.where(outputs < 2, outputs == facts.positive, ~labels)
            elif output.scores != "ranks":
                outputs = outputs + output.reversed
        if output.scores == "none":
            outputs = outputs.astype(np.intp)
        counts = rows.weights.counts(len(labels))
        each = np.repeat(np.arange(len(labels)), counts.rows.astype(np.intp))  # as `count` says
        weights = (counts.weight / counts.rows)[each]
        units = np.arange(len(each)) if facts.clusters is None else rows[Cluster()][each]
        return cls(
            labels[each].astype(np.intp),
            outputs[each],
            None if (weights == 1).all() else weights,
            np.unique(units, return_inverse=True)[1],
            bool(labels.any(axis=0).all())
            if facts.is_multilabel
            else len(np.unique(labels)) == len(facts.classes),
        )

    def resampled(self, name: str, function: Callable[..., Any], settings: Settings) -> Resampled:
        if self.weights is not None and not _takes_weights(function):
            raise InputError(
                f"metrics.{name}: the rows have weights, so the function needs an argument "
                "sample_weight."
            )
        rows, units = np.arange(len(self.units)), int(self.units.max()) + 1
        generator, draws = settings.confidence.generator(), np.full(RESAMPLES, np.nan)
        # A function may well refuse rows that lack a class, as a slice or a resample can.
        excused = (ArithmeticError,) if self.has_all_classes else (ArithmeticError, ValueError)
        with warnings.catch_warnings(action="ignore"):
            value = self._call(name, function, rows, excused)
            for at in range(0 if math.isnan(value) else RESAMPLES):
                times = np.bincount(generator.integers(units, size=units), minlength=units)
                drawn = np.repeat(rows, times[self.units])
                draws[at] = self._call(name, function, drawn, (ArithmeticError, ValueError))
        return Resampled(value, draws, units)

    def _call(
        self,
        name: str,
        function: Callable[..., Any],
        rows: Ints,
        excused: tuple[type[Exception], ...],
    ) -> float:
        options = {} if self.weights is None else {"sample_weight": self.weights[rows]}
        try:
            found = function(self.labels[rows], self.outputs[rows], **options)
        except excused:
            return math.nan
        except Exception as error:
            raise InputError(f"metrics.{name}: the function raised {error!r}.") from error
        if np.ndim(found) or np.asarray(found).dtype.kind not in "biuf":
            kind = type(found).__name__
            raise InputError(f"metrics.{name}: the function must return one number, not {kind}.")
        return float(found) if math.isfinite(found) else math.nan


def _takes_weights(function: Callable[..., Any]) -> bool:
    return "sample_weight" in inspect.signature(function).parameters
