"""How often `max_drop` with `bound: interval` passes a model that is worse by exactly the limit."""

from dataclasses import dataclass

import numpy as np
from scipy import integrate, stats

from validation import class_averages
from validation.measuring import (
    AREAS,
    compared,
    passes,
    settings_for,
)
from validation.population import Population, correlated_noise, truth
from validation.tables import by_case, print_table

EQUAL_RUNS = 1000
BASELINE_AUC, WEAKER_AUC = 0.85, 0.83
RUNS_BY_METRICS = {AREAS: 2000, ("recall", "precision", "f1"): 800}
EQUAL_CASES = [(0.5, 1000), (0.1, 5000), (0.05, 10_000)]
MAX_DROPS = {"roc_auc": 0.015, "average_precision": 0.04}


@dataclass(frozen=True)
class Weaker:
    correlation: float

    def __str__(self):
        return f"weaker, correlation {self.correlation}"

    def scores(self, rng, prevalence, labels, noise):
        model, own = Population(prevalence, WEAKER_AUC), rng.normal(size=len(labels))
        noise = self.correlation * noise + np.sqrt(1 - self.correlation**2) * own
        return model.probability(noise + model.shift * labels)

    def truth(self, prevalence):
        return truth(Population(prevalence, WEAKER_AUC))


@dataclass(frozen=True)
class Forgetful:
    """The baseline, with a share of the positives sent to the bottom: it only ever loses rows."""

    share: float

    def __str__(self):
        return f"loses {self.share:.0%} of positives"

    def scores(self, rng, prevalence, labels, noise):
        model = Population(prevalence, BASELINE_AUC)
        lost = labels & (rng.random(len(labels)) < self.share)
        return np.where(lost, 1e-9, model.probability(noise + model.shift * labels))

    def truth(self, prevalence):
        kept = 1 - self.share
        rest = truth(Population(prevalence * kept / (1 - prevalence * self.share), BASELINE_AUC))
        recall, precision = kept * rest["recall"], rest["precision"]
        return {
            "roc_auc": kept * BASELINE_AUC,
            "average_precision": kept * rest["average_precision"] + self.share * prevalence,
            "recall": recall,
            "precision": precision,
            "f1": 2 / (1 / recall + 1 / precision),
        }


@dataclass(frozen=True)
class Hasty:
    """The baseline, with a few negatives sent to the top, which is what costs AP most."""

    per_positive: float  # such negatives, for each positive row

    def __str__(self):
        return f"promotes {self.per_positive:.0%} as many negatives as there are positives"

    def _share(self, prevalence):
        return self.per_positive * prevalence / (1 - prevalence)

    def scores(self, rng, prevalence, labels, noise):
        model = Population(prevalence, BASELINE_AUC)
        promoted = ~labels & (rng.random(len(labels)) < self._share(prevalence))
        return np.where(promoted, 1.0, model.probability(noise + model.shift * labels))

    def truth(self, prevalence):
        share, shift = self._share(prevalence), Population(prevalence, BASELINE_AUC).shift

        def precision_at(x):
            tp, fpr = prevalence * stats.norm.sf(x - shift), share + (1 - share) * stats.norm.sf(x)
            return tp / (tp + (1 - prevalence) * fpr)

        area = integrate.quad(lambda x: precision_at(x) * stats.norm.pdf(x - shift), -9, 12)[0]
        recall, precision = stats.norm.sf(-shift / 2), precision_at(shift / 2)
        return {
            "roc_auc": (1 - share) * BASELINE_AUC,
            "average_precision": area,
            "recall": recall,
            "precision": precision,
            "f1": 2 / (1 / recall + 1 / precision),
        }


CASES = [
    (prevalence, size, challenger)
    for prevalence, size in [(0.5, 100), (0.05, 1000), (0.05, 10_000)]
    for challenger in (Weaker(0.7), Weaker(0.99), Forgetful(0.06))
] + [(0.1, 5000, Weaker(0.95)), (0.1, 5000, Hasty(0.01)), (0.5, 1000, Hasty(0.01))]


def wrongly_passed(case):
    return {
        name: share
        for names, runs in RUNS_BY_METRICS.items()
        for name, share in _wrongly_passed(case, names, runs).items()
    }


def _wrongly_passed(case, names, runs):
    prevalence, size, challenger = case
    baseline, worse = Population(prevalence, BASELINE_AUC), challenger.truth(prevalence)
    rng, settings = np.random.default_rng([5, size]), settings_for(names)
    passed = dict.fromkeys(names, 0)
    for _ in range(runs):
        labels, noise = rng.random(size) < prevalence, rng.normal(size=size)
        old = baseline.probability(noise + baseline.shift * labels)
        new = challenger.scores(rng, prevalence, labels, noise)
        found = compared(labels, old, new, prevalence, settings)
        for name in names:
            passed[name] += passes(found[name], truth(baseline)[name] - worse[name])
    return {name: count / runs for name, count in passed.items()}


def rightly_passed(case):
    """An equally good model whose scores, within each class, have a correlation of 0.95."""
    prevalence, size = case
    population, settings = Population(prevalence, BASELINE_AUC), settings_for(tuple(MAX_DROPS))
    rng, passed = np.random.default_rng([8, size]), dict.fromkeys(MAX_DROPS, 0)
    for _ in range(EQUAL_RUNS):
        labels = rng.random(size) < prevalence
        noise = correlated_noise(rng, size, 0.95)
        old, new = population.probability(noise + population.shift * labels)
        found = compared(labels, old, new, prevalence, settings)
        for name, max_drop in MAX_DROPS.items():
            passed[name] += passes(found[name], max_drop)
    return {name: count / EQUAL_RUNS for name, count in passed.items()}


def report(pool):
    wrong = by_case(pool, wrongly_passed, CASES)
    print("Wrongly passed:\n")
    print_table(("rate", "rows", "challenger"), wrong)
    cases = class_averages.CASES
    averages = by_case(pool, class_averages.wrongly_passed, cases)
    print("Wrongly passed, among three classes:\n")
    print_table(("rows", "challenger"), averages)
    right = by_case(pool, rightly_passed, EQUAL_CASES)
    print(f"An equal model passed, with a max_drop of {MAX_DROPS}:\n")
    print_table(("rate", "rows"), right)
    return [
        f"a gate on {name} wrongly passes {share:.1%} of {case}"
        for case, shares in (wrong | averages).items()
        for name, share in shares.items()
        if share > 0.04
    ] + [
        f"an equal model passes on {name} in only {share:.1%} of {case}"
        for case, shares in right.items()
        for name, share in shares.items()
        if share < 0.8
    ]
