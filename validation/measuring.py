"""Measures simulated arrays as a report would, without the cost of reading them."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from reportgen.config.load import job_from_dict
from reportgen.core.weights import SampleWeights
from reportgen.evaluation.comparisons import differences
from reportgen.result.data import RowAccount
from reportgen.result.model import Threshold
from reportgen.sample.facts import Facts, ModelOutput
from reportgen.sample.fields import Cluster
from reportgen.sample.rows import GroupedRows
from reportgen.tasks.registry import TASKS
from reportgen.tasks.task import Settings

AREAS = ("roc_auc", "average_precision")


class ArraySample:
    """A Sample in which `values` gives a field's array. The models' scores are of this `kind`."""

    in_memory = True

    def __init__(self, task, classes, labels, models, values, *, kind, weights=None, cluster=None):
        self.label, self.values, self.cluster = labels.astype(np.int8), values, cluster
        self.weights = SampleWeights()
        if weights is not None:
            self.weights = SampleWeights(np.ones(len(labels)), weights, weights**2)
        self.facts = Facts(
            task=task,
            classes=tuple(map(str, range(classes))),
            positive=1 if task == "binary" else None,
            outputs=dict.fromkeys(models, ModelOutput(kind, has_prediction=kind == "none")),
            inputs=(),
            account=RowAccount(read=len(labels)),
            clusters=None if cluster is None else int(cluster.max()) + 1,
        )

    def grouped_rows(self, *fields):
        arrays = {key: self.cluster if key == Cluster() else self.values(key) for key in fields}
        return GroupedRows(self.label, arrays, self.weights)


def binary_sample(labels, scores, *, kind="probabilities", **options):
    """`scores` are by model."""
    return ArraySample(
        "binary", 2, labels, scores, lambda field: scores[field.model], kind=kind, **options
    )


def job_for(frame, models=("m",), **settings):
    return job_from_dict(
        {
            "positive_label": 1,
            "labels": {"file": frame, "column": "y"},
            "models": {name: {"score": name} for name in models},
            **settings,
        }
    )


@cache
def default_settings():
    return Settings.of(job_for("unused").config)


@dataclass(frozen=True)
class FewCountMetrics(Settings):
    """Spares a simulation the bootstraps of the metrics that it does not print."""

    shown: tuple[str, ...] = ()

    @property
    def count_metrics(self):
        shown = {name: self.metrics[name] for name in self.shown}
        return {name: metric for name, metric in shown.items() if metric.needs == "predictions"}


def settings_for(shown, **config):
    """With no interval for the threshold itself, which is never printed."""
    job = job_for("unused", models=("m", "old", "new"), intervals="off", **config)
    return FewCountMetrics(**vars(Settings.of(job.config)), shown=shown)


def measure(rows, model, threshold, settings):
    fixed = Threshold(value=threshold, rule="fixed")
    return TASKS["binary"].measure(rows, model, settings, threshold=fixed)


def compared(labels, old, new, threshold, settings, weights=None):
    """The shown metrics of the `new` scores against the `old`, as a report would compare them."""
    rows = binary_sample(labels, {"old": old, "new": new}, kind="ranks", weights=weights)
    first, second = (measure(rows, name, threshold, settings) for name in ("old", "new"))
    before, after = ({n: each.metrics[n] for n in settings.shown} for each in (first, second))
    return differences(before, after, first.pair(second).tests, settings)


def passes(difference, max_drop):
    """As the gate decides."""
    tested = difference.low if difference.cautious_low is None else difference.cautious_low
    return tested is not None and tested >= -max_drop


def covers(estimate, true):
    return estimate.value is not None and estimate.low <= true <= estimate.high
