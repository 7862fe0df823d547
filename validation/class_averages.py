"""Non-inferiority gates on averages over three classes, of which one is rare."""

import numpy as np
from sklearn import metrics

from reportgen.evaluation.comparisons import differences
from reportgen.sample.fields import Score
from reportgen.tasks.registry import TASKS
from validation.measuring import (
    ArraySample,
    default_settings,
    passes,
)

RUNS, ROWS_FOR_TRUTH = 500, 400_000
SHARES, SHIFT = (0.6, 0.3, 0.1), 1.5
ORACLES = {"roc_auc": metrics.roc_auc_score, "average_precision": metrics.average_precision_score}
CASES = [
    (500, "weaker, correlation 0.7"),
    (500, "weaker, correlation 0.99"),
    (500, "loses 6% of the rare class"),
    (1000, "loses 6% of the rare class"),
]


def sample_of(labels, scores):
    def values(field):
        own = scores[field.model]
        return own[:, field.of_class] if isinstance(field, Score) else own.argmax(axis=1)

    return ArraySample("multiclass", len(SHARES), labels, scores, values, kind="ranks")


def draw(rng, size, challenger):
    labels = rng.choice(len(SHARES), size, p=SHARES)
    own, (noise, more) = np.eye(len(SHARES))[labels], rng.normal(size=(2, size, len(SHARES)))
    old = noise + SHIFT * own
    if challenger.startswith("weaker"):
        correlation = float(challenger.split()[-1])
        new = correlation * noise + np.sqrt(1 - correlation**2) * more + 0.92 * SHIFT * own
    else:
        lost = (labels == len(SHARES) - 1) & (rng.random(size) < 0.06)
        new = old - 20 * own * lost[:, None]
    return labels, {"old": old, "new": new}


def true_metrics(labels, scores):
    """By scikit-learn, on so many rows that chance hardly matters."""
    own = np.eye(len(SHARES))[labels]
    true = {"f1_macro": metrics.f1_score(labels, scores.argmax(axis=1), average="macro")}
    for name, area in ORACLES.items():
        by_class = area(own, scores, average=None)
        true[f"{name}_macro"], true[f"{name}_weighted"] = by_class.mean(), by_class @ SHARES
        true[f"{name}_micro"] = area(own, scores, average="micro")
    return true


def wrongly_passed(case):
    size, challenger = case
    rng, settings = np.random.default_rng([9, size]), default_settings()
    labels, scores = draw(rng, ROWS_FOR_TRUTH, challenger)
    before, after = (true_metrics(labels, each) for each in scores.values())
    passed = dict.fromkeys(before, 0)
    for _ in range(RUNS):
        rows = sample_of(*draw(rng, size, challenger))
        old, new = (TASKS["multiclass"].measure(rows, name, settings) for name in ("old", "new"))
        shown = {name: old.metrics[name] for name in passed}
        found = differences(shown, new.metrics, old.pair(new).tests, settings)
        for name in passed:
            passed[name] += passes(found[name], before[name] - after[name])
    return {name: count / RUNS for name, count in passed.items()}
