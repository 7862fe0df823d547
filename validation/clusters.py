"""Coverage and false differences when rows come in clusters of uneven size."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy import special

from reportgen.evaluation.comparisons import differences
from reportgen.inference.distributions import Confidence
from reportgen.sample.fields import Prediction, Score, ScoreSummary
from reportgen.tasks.registry import TASKS
from validation.measuring import (
    ArraySample,
    binary_sample,
    covers,
    default_settings,
    measure,
)
from validation.population import Population, truth
from validation.tables import by_case, print_table

RUNS = 1500
POPULATION = Population(prevalence=0.3, auc=0.85)
TARGETED = ("recall", "f1", "roc_auc", "average_precision")
OTHERS = ("precision", "brier", "log_loss")
OF_MANY = ("accuracy", "f1_macro", "mcc", "roc_auc_macro", "log_loss")
SHARES = np.array([0.5, 0.3, 0.2])
# A patient has one label and a few rows; a site has many rows, and its own share of positives.
UNITS = {"patients": (8, 0.5), "sites": (30, 0.2)}  # mean rows, correlation within a cluster
CASES = [(unit, clusters) for unit in UNITS for clusters in (20, 50, 200)]


def draw_labels(rng, unit, clusters, shares):
    """Sizes are log-normal: the largest of 50 clusters is about twenty times the smallest."""
    sizes = np.ceil(rng.lognormal(np.log(UNITS[unit][0]) - 0.25, 0.7, clusters)).astype(int)
    cluster = np.repeat(np.arange(clusters), sizes)
    if unit == "patients":
        return rng.choice(len(shares), clusters, p=shares)[cluster], cluster
    own_shares = rng.dirichlet(10 * np.asarray(shares), clusters)[cluster]
    return (rng.random((len(cluster), 1)) > own_shares.cumsum(axis=1)[:, :-1]).sum(axis=1), cluster


def noise(rng, unit, cluster, *shape):
    """Standard normal for each row, and correlated within a cluster."""
    shared, within = rng.normal(size=(cluster.max() + 1, *shape))[cluster], UNITS[unit][1]
    return np.sqrt(within) * shared + np.sqrt(1 - within) * rng.normal(size=shared.shape)


def two_classes(case):
    """Coverage for one model, and how often a second, equally good one is called different."""
    (unit, clusters), rate = case, POPULATION.prevalence
    rng = np.random.default_rng([5, clusters, len(unit)])
    covered, different = [], []
    while len(covered) < RUNS:
        labels, cluster = draw_labels(rng, unit, clusters, [1 - rate, rate])
        if labels.all() or not labels.any():
            continue
        common = 0.8 * noise(rng, unit, cluster) + POPULATION.shift * labels
        scores = {m: POPULATION.probability(common + 0.6 * noise(rng, unit, cluster)) for m in "ab"}
        rows = binary_sample(labels, scores, cluster=cluster)
        settings = replace(default_settings(), confidence=Confidence(seed=len(covered)))
        a, b = (measure(rows, model, rate, settings) for model in scores)
        covered.append([covers(a.metrics[n], truth(POPULATION)[n]) for n in TARGETED + OTHERS])
        if len(covered) % 2:
            found = differences(a.metrics, b.metrics, a.pair(b).tests, settings)
            different.append([(found[name].p_value or 1) < 0.05 for name in TARGETED])
    return np.mean(covered, axis=0), np.mean(different, axis=0)


def _many_classes(rng, unit, clusters):
    labels, cluster = draw_labels(rng, unit, clusters, SHARES)
    evidence = noise(rng, unit, cluster, 3) + 1.5 * np.eye(3)[labels]
    scores = special.softmax(np.log(SHARES) + 1.5 * evidence, axis=1)
    fields = {
        Prediction("m"): scores.argmax(axis=1),
        ScoreSummary("m", "of_label"): scores[np.arange(len(labels)), labels],
        ScoreSummary("m", "sum_of_squares"): (scores**2).sum(axis=1),
        **{Score("m", index): scores[:, index] for index in range(3)},
    }
    rows = ArraySample(
        "multiclass", 3, labels, ["m"], fields.__getitem__, kind="probabilities", cluster=cluster
    )
    return TASKS["multiclass"].measure(rows, "m", default_settings()).metrics


@cache
def _truth_of_many():
    """From half a million rows, whose own error is under 0.002."""
    return _many_classes(np.random.default_rng(6), "sites", 17_000)


def many_classes(case):
    rng, true = np.random.default_rng([7, case[1], len(case[0])]), _truth_of_many()
    samples = (_many_classes(rng, *case) for _ in range(RUNS))
    return np.mean([[covers(each[n], true[n].value) for n in OF_MANY] for each in samples], axis=0)


def _print_table(title, names, rows):
    print(f"{title}:\n")
    named = {case: dict(zip(names, shares, strict=True)) for case, shares in rows.items()}
    print_table(("unit", "clusters"), named)


def report(pool):
    results = by_case(pool, two_classes, CASES)
    coverage = {case: found[0] for case, found in results.items()}
    different = {case: found[1] for case, found in results.items()}
    few = [case for case in CASES if case[1] <= 50]
    of_many = by_case(pool, many_classes, few)
    _print_table("Coverage, two classes", TARGETED + OTHERS, coverage)
    _print_table("Coverage, three classes", OF_MANY, of_many)
    _print_table("Equal models called different", TARGETED, different)
    return [
        f"{name} covers {share:.1%} in {case}"
        for names, table in ((TARGETED, coverage), (OF_MANY[:-1], of_many))
        for case, shares in table.items()
        for name, share in zip(names, shares, strict=False)
        if not (0.93 <= share <= 0.97 if case[1] >= 50 else share >= 0.92)
    ] + [
        f"equal models differ in {name} in {share:.1%} of {case}"
        for case, shares in different.items()
        for name, share in zip(TARGETED, shares, strict=True)
        if share > 0.06
    ]
