"""How often the intervals of a payoff, a formula and a function hold the truth."""

from dataclasses import replace

import numpy as np
from scipy import stats

from reportgen.evaluation.comparisons import differences
from reportgen.inference.distributions import Confidence
from reportgen.metrics.registry import MetricSet
from reportgen.sample.fields import Gain, Worth
from reportgen.tasks.registry import TASKS
from validation.measuring import ArraySample, covers, settings_for
from validation.population import Population, correlated_noise
from validation.tables import by_case, print_table

RUNS, SLOW_RUNS = 1000, 300
RATE, THRESHOLD, ALARM = 0.2, 1.0, 0.15
MODELS = {"old": Population(RATE, 0.82), "new": Population(RATE, 0.85)}
# Each has the mean 1.
AMOUNTS = {
    "constant": lambda rng, size: np.ones(size),
    "exponential": lambda rng, size: rng.exponential(1, size),
    "log-normal, σ = 1": lambda rng, size: rng.lognormal(-0.5, 1, size),
    "log-normal, σ = 1.5": lambda rng, size: rng.lognormal(-1.125, 1.5, size),
    "log-normal, σ = 2": lambda rng, size: rng.lognormal(-2, 2, size),
    "Pareto, α = 2.5": lambda rng, size: 0.6 * (1 + rng.pareto(2.5, size)),
}
# Each as a config states it, and its worth from TP, FN, FP and TN, when an amount is 1.
PAYOFFS = {
    "saved": ({"tp": f"amount - {ALARM}", "fp": -ALARM}, [1 - ALARM, 0, -ALARM, 0]),
    "lost": ({"fn": "-amount", "fp": -ALARM}, [0, -1, -ALARM, 0]),
}
FORMULAS = {"youden": "recall + specificity - 1", "ratio": "recall / fpr", "net": "3 * tp - fp"}
PAYOFF_CASES = [
    *((amounts, positives, "plain") for amounts in AMOUNTS for positives in (50, 200)),
    *(("log-normal, σ = 1", 200, design) for design in ("weights", "clusters", "rule payoff")),
]
OTHER_CASES = [(50, "plain"), (200, "plain"), (200, "weights"), (200, "clusters")]
CLUSTER_SIZE = 5


def true_shares(model, threshold=THRESHOLD):
    recall, fpr = stats.norm.sf(threshold - MODELS[model].shift), stats.norm.sf(threshold)
    return np.array([RATE * recall, RATE * (1 - recall), (1 - RATE) * fpr, (1 - RATE) * (1 - fpr)])


def drawn(rng, size, design, amounts="constant"):
    """A cluster's rows share half of the variance of their scores."""
    labels, amount = rng.random(size) < RATE, AMOUNTS[amounts](rng, size)
    noise, options = correlated_noise(rng, size, 0.7), {}
    if design == "weights":
        options["weights"] = rng.lognormal(0, 0.5, size)
    if design == "clusters":
        cluster = options["cluster"] = np.arange(size) // CLUSTER_SIZE
        labels = labels[cluster]
        noise = (noise + correlated_noise(rng, size, 0.7)[:, cluster]) / np.sqrt(2)
    scores = {n: x + MODELS[n].shift * labels for n, x in zip(MODELS, noise, strict=True)}
    worths = {
        "saved": [np.zeros(size), labels * amount - ALARM],
        "lost": [-(labels * amount), -ALARM * ~labels],
    }

    def values(field):
        if isinstance(field, Worth):
            return worths[field.payoff][field.answer]
        if isinstance(field, Gain):
            return np.diff(worths[field.payoff], axis=0)[0] ** (1 + field.squared)
        return scores[field.model]

    rows = ArraySample("binary", 2, labels, MODELS, values, kind="ranks", **options)
    rows.facts = replace(rows.facts, row_metrics=frozenset([*PAYOFFS, "gap"]))
    return rows


def coverage(metrics, truth, runs, draw, threshold=THRESHOLD):
    """Of the new model's values, and its differences from the old. `truth` takes a Measurement."""
    settings = settings_for(tuple(FORMULAS.keys() & metrics), metrics=metrics, threshold=threshold)
    settings = replace(settings, metrics=MetricSet({n: settings.metrics[n] for n in metrics}))
    hits = {f"{name}{kind}": 0 for kind in ("", ", difference") for name in metrics}
    for run in range(runs):
        rows, seeded = draw(), replace(settings, confidence=Confidence(seed=run))
        old, new = (TASKS["binary"].measure(rows, name, seeded) for name in MODELS)
        before, after = map(own_estimates, (old, new))
        changes = differences(before, after, old.pair(new).tests, seeded)
        for name in metrics:
            hits[name] += covers(after[name], truth(name, new))
            hits[f"{name}, difference"] += covers(
                changes[name], truth(name, new) - truth(name, old)
            )
    return {name: int(count) / runs for name, count in hits.items()}


def own_estimates(measured):
    confidence = measured.settings.confidence
    functions = {name: each.estimate(confidence) for name, each in measured.functions.items()}
    return measured.count_estimates | functions


def of_payoffs(case):
    """Under the rule, the truth is the payoff on new rows at the threshold that was picked."""
    amounts, positives, design = case
    rng = np.random.default_rng([8, PAYOFF_CASES.index(case)])
    return coverage(
        {name: {"payoff": stated} for name, (stated, _) in PAYOFFS.items()},
        lambda name, m: true_shares(m.rule.model, m.rule.threshold) @ PAYOFFS[name][1],
        SLOW_RUNS if design == "rule payoff" else RUNS,
        lambda: drawn(rng, round(positives / RATE), design, amounts),
        {"rule": "payoff", "metric": "saved"} if design == "rule payoff" else THRESHOLD,
    )


def of_formulas(case):
    positives, design = case
    rng = np.random.default_rng([9, OTHER_CASES.index(case)])

    def truth(name, measured):
        table = true_shares(measured.rule.model) * measured.counts.weight.sum()
        return float(measured.settings.metrics[name].of_tables(measured.settings.parameters, table))

    metrics = {name: {"formula": text} for name, text in FORMULAS.items()}
    return coverage(metrics, truth, RUNS, lambda: drawn(rng, round(positives / RATE), design))


def gap(labels, outputs, sample_weight=None):
    """The positives' mean score less the negatives'."""
    weight = 1.0 if sample_weight is None else sample_weight
    sizes, sums = (np.bincount(labels, weight * outputs**power) for power in (0, 1))
    return sums[1] / sizes[1] - sums[0] / sizes[0]


def of_a_function(case):
    positives, design = case
    rng = np.random.default_rng([10, OTHER_CASES.index(case)])
    return coverage(
        {"gap": {"function": gap}},
        lambda name, measured: MODELS[measured.rule.model].shift,
        SLOW_RUNS,
        lambda: drawn(rng, round(positives / RATE), design),
    )


def is_known(case, share):
    """docs/statistics.md owns up to these. They are printed, and only a new miss fails the run."""
    return (share > 0.9 and "log-normal, σ = 2" in case) or (share > 0.97 and "clusters" in case)


def report(pool):
    missed = []
    for title, simulate, cases, heads in (
        ("Payoffs", of_payoffs, PAYOFF_CASES, ("amounts", "positives", "design")),
        ("Formulas", of_formulas, OTHER_CASES, ("positives", "design")),
        ("A function", of_a_function, OTHER_CASES, ("positives", "design")),
    ):
        results = by_case(pool, simulate, cases)
        print(f"{title}:\n")
        print_table(heads, results)
        for case, shares in results.items():
            runs = SLOW_RUNS if simulate is of_a_function or "rule payoff" in case else RUNS
            chance = 2 * np.sqrt(0.05 * 0.95 / runs)
            for name, share in shares.items():
                if (off := max(0.93 - share, share - 0.97)) <= 1e-9:
                    continue
                miss = f"{name} covers {share:.1%} in {case}"
                if off < chance or is_known(case, share):
                    print(f"{'Missed, within chance' if off < chance else 'Known miss'}: {miss}")
                else:
                    missed.append(miss)
    return missed
