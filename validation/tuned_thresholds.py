"""How well intervals and comparisons hold when the threshold is tuned on the reported rows."""

from dataclasses import replace

import numpy as np
from scipy import stats

from reportgen.evaluation.comparisons import differences
from reportgen.inference.distributions import Confidence
from reportgen.metrics.count_formulas import FP, TP, ConfusionCounts
from reportgen.metrics.thresholds import TuningGoal
from reportgen.tasks.registry import TASKS
from validation.measuring import (
    binary_sample,
    covers,
    settings_for,
)
from validation.population import Population, correlated_noise
from validation.tables import by_case, print_table

RUNS, PAIR_RUNS = 1000, 400
AUC, WEAKER_AUC = 0.85, 0.83
SHOWN = ("recall", "specificity", "precision", "f1")
CASES = [
    (0.5, 400, "max_fpr", 0.05),
    (0.5, 400, "min_recall", 0.9),
    (0.5, 400, "min_precision", 0.9),
    (0.5, 400, "youden", None),
    (0.5, 400, "f_beta", None),
    (0.05, 1000, "cost", None),
    (0.05, 1000, "break_even", None),
    (0.05, 1000, "capacity", 100),
]
PAIR_CASES = [(0.5, 400, "max_fpr", 0.05), (0.5, 400, "youden", None)]


def tuning(rule, target):
    threshold = {"rule": rule} | ({"value": target} if target else {})
    costs = {"false_positive": 1, "false_negative": 10}
    return settings_for(SHOWN, threshold=threshold, costs=costs)


def true_tables(population, size, thresholds):
    rate = population.prevalence
    tp = rate * stats.norm.sf(thresholds - population.shift)
    fp = (1 - rate) * stats.norm.sf(thresholds)
    return size * np.stack([tp, rate - tp, fp, 1 - rate - fp], axis=-1)


def true_metrics(table, settings):
    return {name: settings.metrics[name].of_tables(settings.parameters, table) for name in SHOWN}


def at_ideal_threshold(population, case, settings):
    """The true metrics at the threshold that the rule would pick on endless rows."""
    _, size, rule, target = case
    tables = true_tables(population, size, np.linspace(6, -5, 50_001))
    counts = ConfusionCounts.of(tables, settings.parameters)
    best = TuningGoal(rule, target, settings.parameters).best(counts, tables[:, TP] + tables[:, FP])
    return true_metrics(tables[best], settings)


def coverage(case):
    """Of two truths: at the ideal threshold, and at the one that was picked."""
    prevalence, size, rule, target = case
    population, settings = Population(prevalence, AUC), tuning(rule, target)
    ideal, rng = at_ideal_threshold(population, case, settings), np.random.default_rng([6, size])
    hits = {f"{name}, {at}": 0 for at in ("ideal", "picked") for name in SHOWN}
    for run in range(RUNS):
        labels, scores = population.draw(rng, size)
        seeded = replace(settings, confidence=Confidence(seed=run))
        measured = TASKS["binary"].measure(binary_sample(labels, {"m": scores}), "m", seeded)
        picked = true_metrics(true_tables(population, size, measured.rule.threshold), settings)
        for at, truths in (("ideal", ideal), ("picked", picked)):
            for name, true in truths.items():
                found = measured.count_estimates[name]
                hits[f"{name}, {at}"] += found.value is None or found.low <= true <= found.high
    return {name: count / RUNS for name, count in hits.items()}


def difference_coverage(case):
    """A weaker model against the baseline, correlated at 0.7, each with its own threshold."""
    prevalence, size, rule, target = case
    settings, rng = tuning(rule, target), np.random.default_rng([7, size])
    models = {"old": Population(prevalence, AUC), "new": Population(prevalence, WEAKER_AUC)}
    before, after = (at_ideal_threshold(each, case, settings) for each in models.values())
    hits = dict.fromkeys(SHOWN, 0)
    for _ in range(PAIR_RUNS):
        labels = rng.random(size) < prevalence
        noise = correlated_noise(rng, size, 0.7)
        scores = {n: x + models[n].shift * labels for n, x in zip(models, noise, strict=True)}
        rows = binary_sample(labels, scores, kind="ranks")
        old, new = (TASKS["binary"].measure(rows, name, settings) for name in models)
        tests = old.pair(new).tests
        found = differences(old.count_estimates, new.count_estimates, tests, settings)
        for name in SHOWN:
            hits[name] += covers(found[name], after[name] - before[name])
    return {name: count / PAIR_RUNS for name, count in hits.items()}


def report(pool):
    missed = []
    for title, simulate, cases in (
        ("One model", coverage, CASES),
        ("The difference of two models", difference_coverage, PAIR_CASES),
    ):
        results = by_case(pool, simulate, cases)
        print(f"{title}:\n")
        print_table(("rate", "rows", "rule", "target"), results)
        missed += [
            f"with a tuned threshold, {name} covers {share:.1%} in {case}"
            for case, shares in results.items()
            for name, share in shares.items()
            if share < 0.93
        ]
    return missed
