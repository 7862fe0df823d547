"""How often the paired tests of averages over the classes call equal models different."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.evaluation.comparisons import differences
from reportgen.metrics.registry import MetricSet
from reportgen.sample.fields import TrueClasses
from reportgen.tasks.binary.decision_rule import BY_PREDICTION
from reportgen.tasks.registry import TASKS
from validation.measuring import ArraySample, default_settings
from validation.tables import by_case, print_table

TARGET = 0.06
SHOWN = ("f1_macro", "f1_weighted", "precision_macro", "recall_macro")
MODELS = ("old", "new")


@dataclass(frozen=True)
class Answers:
    """Each model is right in 70% of the rows, independently. The classes' shares fall by four."""

    task, runs = "multiclass", 1000
    classes: int

    def __str__(self):
        return f"{self.classes} classes"

    def draw(self, rng, rows):
        shares = np.geomspace(4, 1, self.classes)
        labels = rng.choice(self.classes, rows, p=shares / shares.sum())
        wrong = (labels + rng.integers(1, self.classes, (2, rows))) % self.classes
        said = dict(zip(MODELS, np.where(rng.random((2, rows)) < 0.7, labels, wrong), strict=True))
        return labels, lambda field: said[field.model]


class Tags(Answers):
    """Each model misses 30% of the tags, and gives 10% of the others."""

    task, runs = "multilabel", 2000

    def __str__(self):
        return f"{self.classes} tags"

    def draw(self, rng, rows):
        true = rng.random((rows, self.classes)) < np.geomspace(0.5, 0.1, self.classes)
        given = rng.random((2, *true.shape)) < np.where(true, 0.7, 0.1)
        said = dict(zip(MODELS, given, strict=True))
        return np.zeros(rows), lambda field: true if field == TrueClasses() else said[field.model]


CASES = [
    *((rows, Answers(3)) for rows in (10, 20, 50, 200)),
    *((rows, Answers(10)) for rows in (20, 100)),
    *((rows, Tags(5)) for rows in (10, 20, 100)),
]


def called_different(case):
    rows, kind = case
    rng, settings = np.random.default_rng([22, rows, kind.classes]), default_settings()
    needed = ("accuracy", "subset_accuracy", "precision", "recall", "f1")  # the others cost time
    settings = replace(settings, metrics=MetricSet({n: settings.metrics[n] for n in needed}))
    called = dict.fromkeys(SHOWN, 0)
    for _ in range(kind.runs):
        labels, values = kind.draw(rng, rows)
        sample = ArraySample(kind.task, kind.classes, labels, MODELS, values, kind="none")
        old, new = (
            TASKS[kind.task].measure(sample, name, settings, threshold=BY_PREDICTION)
            for name in MODELS
        )
        before = {name: old.count_estimates[name] for name in SHOWN}
        found = differences(before, new.count_estimates, old.pair(new).tests, settings)
        for name, each in found.items():
            called[name] += each.p_value is not None and each.p_value < 0.05
    return {name: count / kind.runs for name, count in called.items()}


def report(pool):
    print("Equal models called different:\n")
    results = by_case(pool, called_different, CASES)
    print_table(("rows", "task"), results)
    return [
        f"{name} calls equal models different in {share:.1%} of {rows} rows with {kind}"
        for (rows, kind), shares in results.items()
        for name, share in shares.items()
        if share >= TARGET
    ]
