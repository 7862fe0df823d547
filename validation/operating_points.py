"""How often the intervals of partial AUC, and of a metric at its own threshold, hold the truth."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy import integrate, optimize, stats

from reportgen.evaluation.comparisons import differences
from reportgen.inference.distributions import Confidence
from reportgen.metrics.registry import MetricSet
from validation.measuring import binary_sample, covers, measure, settings_for
from validation.population import Population, correlated_noise
from validation.tables import by_case, print_table

RUNS = 300
WEAKER_BY = 0.02  # in AUC
METRICS = {
    "recall_at_1": {"metric": "recall", "threshold": {"rule": "max_fpr", "value": 0.01}},
    "recall_at_10": {"metric": "recall", "threshold": {"rule": "max_fpr", "value": 0.1}},
    "precision_of_top_5": {"metric": "precision", "threshold": {"rule": "capacity", "value": 0.05}},
    "fpr_at_90": {"metric": "fpr", "threshold": {"rule": "min_recall", "value": 0.9}},
    "auc_to_10": {"metric": "roc_auc", "max_fpr": 0.1},
}
CASES = [
    (0.85, 50, 0.5, "plain"),
    (0.85, 50, 0.05, "plain"),
    (0.85, 100, 0.05, "weights"),
    (0.85, 300, 0.2, "clusters"),
]
CLUSTERS, SHARED_VARIANCE = 100, 0.4
# docs/statistics.md owns up to these. They are printed, and only a new miss fails the run.
KNOWN_MISSES = {
    *((name, CASES[0]) for name in METRICS if name != "auc_to_10"),
    ("recall_at_1", CASES[1]),
    ("recall_at_1", CASES[3]),
}


@cache
def truth(population):
    rate, shift = population.prevalence, population.shift

    def recall_at(fpr):
        return stats.norm.sf(stats.norm.isf(fpr) - shift)

    top = optimize.brentq(lambda fpr: rate * recall_at(fpr) + (1 - rate) * fpr - 0.05, 1e-15, 1)
    area, by_chance = integrate.quad(recall_at, 0, 0.1)[0], 0.1**2 / 2
    return {
        "recall_at_1": recall_at(0.01),
        "recall_at_10": recall_at(0.1),
        "precision_of_top_5": rate * recall_at(top) / 0.05,
        "fpr_at_90": stats.norm.sf(shift + stats.norm.isf(0.9)),
        "auc_to_10": (1 + (area - by_chance) / (0.1 - by_chance)) / 2,
    }


def drawn(rng, models, size, design):
    """Two models whose errors correlate at 0.7. In a cluster, each class's rows share a part."""
    labels = rng.random(size) < models["old"].prevalence
    noise, options = correlated_noise(rng, size, 0.7), {}
    if design == "weights":
        options["weights"] = rng.lognormal(0, 0.5, size)
    if design == "clusters":
        cluster = options["cluster"] = rng.integers(CLUSTERS, size=size)
        shared = correlated_noise(rng, 2 * CLUSTERS, 0.7)[:, 2 * cluster + labels]
        noise = np.sqrt(SHARED_VARIANCE) * shared + np.sqrt(1 - SHARED_VARIANCE) * noise
    scores = {name: x + models[name].shift * labels for name, x in zip(models, noise, strict=True)}
    return binary_sample(labels, scores, kind="ranks", **options)


def coverage(case, runs=RUNS):
    """Of one model's value, and of a weaker model's difference from it."""
    auc, positives, rate, design = case
    models = {"old": Population(rate, auc), "new": Population(rate, auc - WEAKER_BY)}
    settings = settings_for((), metrics=METRICS)
    settings = replace(
        settings, metrics=MetricSet({name: settings.metrics[name] for name in METRICS})
    )
    before, after = map(truth, models.values())
    rng = np.random.default_rng([8, positives, round(100 * rate)])
    hits = dict.fromkeys([*METRICS, *(f"difference in {name}" for name in METRICS)], 0)
    for run in range(runs):
        rows = drawn(rng, models, round(positives / rate), design)
        seeded = replace(settings, confidence=Confidence(seed=run))
        old, new = (measure(rows, name, 0.0, seeded) for name in models)
        found = differences(old.score_estimates, new.score_estimates, old.pair(new).tests, seeded)
        for name in METRICS:
            hits[name] += covers(old.score_estimates[name], before[name])
            hits[f"difference in {name}"] += covers(found[name], after[name] - before[name])
    return {name: count / runs for name, count in hits.items()}


def report(pool):
    results = by_case(pool, coverage, CASES)
    print_table(("AUC", "positives", "rate", "design"), results)
    misses = {
        (name, case): f"{name} covers {share:.1%} in {case}"
        for case, shares in results.items()
        for name, share in shares.items()
        if share < 0.93 or (share > 0.97 and name in METRICS)
    }
    for each in sorted(KNOWN_MISSES & set(misses)):
        print(f"Known miss: {misses.pop(each)}")
    return list(misses.values())
