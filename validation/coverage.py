"""How often a 95% interval holds the truth."""

from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.inference.distributions import Confidence
from validation.measuring import (
    binary_sample,
    covers,
    measure,
    settings_for,
)
from validation.population import Population, truth
from validation.tables import by_case, print_table

RUNS, RUNS_OF_OTHERS = 2000, 1000
TARGETED = ("recall", "f1", "roc_auc", "average_precision")
OTHERS = ("precision", "break_even", "ks", "brier", "log_loss", "ece")
RATES = (0.5, 0.05, 0.01)
CASES = [
    (auc, positives, prevalence, weighted)
    for auc, positives in ((0.85, 50), (0.7, 50), (0.95, 50))
    for prevalence in RATES
    for weighted in (False, True)
] + [(0.85, positives, 0.05, weighted) for positives in (20, 150) for weighted in (False, True)]
# docs/statistics.md owns up to these. They are printed, and only a new miss fails the run.
KNOWN_MISSES = {("average_precision", (0.7, 50, 0.01, False))}


def coverage(case, names=TARGETED, runs=RUNS):
    auc, positives, prevalence, weighted = case
    population, settings = Population(prevalence, auc), settings_for(names)
    rng = np.random.default_rng([1, positives, round(prevalence * 100), weighted])
    hits = dict.fromkeys(names, 0)
    kind = "probabilities" if "brier" in names else "ranks"
    for run in range(runs):
        labels, x = population.draw(rng, round(positives / prevalence))
        weights = rng.lognormal(0, 0.5, len(x)) if weighted else None
        rows = binary_sample(labels, {"m": population.probability(x)}, kind=kind, weights=weights)
        seeded = replace(settings, confidence=Confidence(seed=run))
        measured = measure(rows, "m", prevalence, seeded)
        metrics = measured.count_estimates | measured.score_estimates
        for name in hits:
            hits[name] += covers(metrics[name], truth(population)[name])
    return {name: count / runs for name, count in hits.items()}


def report(pool):
    results = by_case(pool, coverage, CASES)
    print_table(("AUC", "positives", "rate", "weights"), results)
    cases = [case for case in CASES if case[0] == 0.85 and case[2] == 0.05]
    others = by_case(pool, partial(coverage, names=OTHERS, runs=RUNS_OF_OTHERS), cases)
    print_table(("AUC", "positives", "rate", "weights"), others)
    misses = {
        (name, case): f"{name} covers {shares[name]:.1%} in {case}"
        for case, shares in results.items()
        for name in TARGETED
        if case[1] >= 50 and not 0.93 <= shares[name] <= 0.97
    }
    for each in sorted(KNOWN_MISSES & set(misses)):
        print(f"Known miss: {misses.pop(each)}")
    return list(misses.values())
