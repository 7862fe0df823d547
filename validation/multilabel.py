"""How often the intervals of a multilabel model hold the true value, when classes go together."""

import numpy as np
from scipy import stats
from sklearn import metrics

from reportgen.sample.fields import TrueClasses
from reportgen.tasks.binary.decision_rule import BY_PREDICTION
from reportgen.tasks.registry import TASKS
from validation.measuring import (
    ArraySample,
    covers,
    default_settings,
)
from validation.tables import by_case, print_table

RUNS, ROWS_FOR_TRUTH = 2000, 200_000
TARGET = (0.93, 0.97)
AVERAGES = ("micro", "macro", "samples")
# Rows, classes, and the correlation between classes, both of the truth and of the model's errors.
CASES = [(200, 5, 0.8), (500, 8, 0.5), (500, 8, 0.95), (1000, 20, 0.7)]


def sample_of(true, predicted):
    def values(field):
        return true if field == TrueClasses() else predicted

    rows, classes = true.shape
    return ArraySample("multilabel", classes, np.zeros(rows), ["model"], values, kind="none")


def draw(rng, rows, classes, correlation):
    """The classes' shares run from 40% down to 5%."""
    shared, own = rng.normal(size=(2, rows, 1)), rng.normal(size=(2, rows, classes))
    truth, error = np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own
    thresholds = stats.norm.isf(np.geomspace(0.4, 0.05, classes))
    return truth > thresholds, 0.88 * truth + 0.47 * error > thresholds


def coverage(case):
    rows, *shape = case
    rng, settings = np.random.default_rng([16, rows, shape[0]]), default_settings()
    population = draw(rng, ROWS_FOR_TRUTH, *shape)
    true = {
        f"f1_{average}": metrics.f1_score(*population, average=average, zero_division=1)
        for average in AVERAGES
    }
    held = dict.fromkeys(true, 0)
    for _ in range(RUNS):
        sample = sample_of(*draw(rng, rows, *shape))
        measured = TASKS["multilabel"].measure(sample, "model", settings, threshold=BY_PREDICTION)
        found = measured.count_estimates
        for name, value in true.items():
            held[name] += covers(found[name], value)
    return {name: count / RUNS for name, count in held.items()}


def report(pool):
    print(f"Coverage of 95% intervals, from {RUNS:,} samples each.\n")
    results = by_case(pool, coverage, CASES)
    print_table(("rows", "classes", "correlation"), results)
    return [
        f"multilabel {name} at {case}: coverage {share:.1%}"
        for case, shares in results.items()
        for name, share in shares.items()
        if not TARGET[0] <= share <= TARGET[1]
    ]
