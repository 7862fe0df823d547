"""How often a report sees a difference, a weak slice or miscalibration that is not there."""

import numpy as np
import polars as pl

from reportgen.app.pipeline import review
from validation.measuring import (
    AREAS,
    compared,
    job_for,
    settings_for,
)
from validation.population import Population, correlated_noise
from validation.tables import by_case, print_table

REPORT_RUNS = 100
# Those of the counts are slower to test, and further from the limit.
RUNS_BY_METRICS = {AREAS: 5000, ("recall", "precision", "f1", "accuracy"): 1000}
PAIR_CASES = [(0.5, 200, False), (0.05, 1000, False), (0.05, 1000, True), (0.01, 10_000, False)]
REPORT_CASES = [(0.5, 4000, False), (0.05, 20_000, False), (0.05, 20_000, True)]
SLICES = 40
RISK_CASES = [(0.3, 4000, False), (0.05, 20_000, False), (0.3, 4000, True)]
RISK_GROUPS = 10


def called_different(case):
    return {
        name: share
        for names, runs in RUNS_BY_METRICS.items()
        for name, share in _called_different(case, names, runs).items()
    }


def _called_different(case, names, runs):
    """Two equally good models whose errors have a correlation of 0.7."""
    prevalence, size, weighted = case
    population, settings = Population(prevalence, 0.85), settings_for(names)
    rng = np.random.default_rng([2, size, weighted])
    calls = dict.fromkeys(names, 0)
    for _ in range(runs):
        labels = rng.random(size) < prevalence
        noise = correlated_noise(rng, size, 0.7)
        scores = population.probability(noise + population.shift * labels)
        weights = rng.lognormal(0, 0.5, size) if weighted else None
        found = compared(labels, scores[0], scores[1], prevalence, settings, weights)
        for name in names:
            calls[name] += found[name].p_value is not None and found[name].p_value < 0.05
    return {name: count / runs for name, count in calls.items()}


def findings_raised(case):
    """Whole reports on a calibrated model, with forty slices of uneven size drawn at random."""
    prevalence, size, weighted = case
    population, rng = Population(prevalence, 0.85), np.random.default_rng([3, size, weighted])
    sizes = np.geomspace(1, 8, SLICES)
    raised = {"slice-underperforms": 0, "slice-miscalibrated": 0, "miscalibrated": 0}
    for _ in range(REPORT_RUNS):
        labels, x = population.draw(rng, size)
        regions = [f"r{n}" for n in rng.choice(SLICES, size, p=sizes / sizes.sum())]
        columns = {"y": labels.astype(int), "m": population.probability(x), "region": regions}
        frame = pl.DataFrame(columns | {"w": rng.lognormal(0, 0.5, size)})
        source = {"file": frame, "column": "y", "weight": "w" if weighted else None}
        job = job_for(
            frame, labels=source, slices=["region"], threshold=prevalence, intervals="off"
        )
        codes = {finding.code for finding in review(job).findings}
        for code in raised:
            raised[code] += code in codes
    return {code: count / REPORT_RUNS for code, count in raised.items()}


def slices_blamed(case):
    """Whole reports on true risks, in ten slices whose risks differ. A note is no blame."""
    middle, size, weighted = case
    rng, sizes = np.random.default_rng([4, size, weighted]), np.geomspace(1, 8, RISK_GROUPS)
    raised = {"slice-underperforms": 0, "slice-miscalibrated": 0}
    for _ in range(REPORT_RUNS):
        group = rng.choice(RISK_GROUPS, size, p=sizes / sizes.sum())
        means, spreads = rng.normal(0, 0.5, RISK_GROUPS), rng.uniform(1, 1.6, RISK_GROUPS)
        risk = 1 / (1 + (1 / middle - 1) * np.exp(rng.normal(means[group], spreads[group])))
        columns = {"y": (rng.random(size) < risk).astype(int), "m": risk, "region": group}
        frame = pl.DataFrame(columns | {"w": rng.lognormal(0, 0.5, size)})
        source = {"file": frame, "column": "y", "weight": "w" if weighted else None}
        job = job_for(frame, labels=source, slices=["region"], threshold=middle, intervals="off")
        codes = {each.code for each in review(job).findings if each.severity != "info"}
        for code in raised:
            raised[code] += code in codes
    return {code: count / REPORT_RUNS for code, count in raised.items()}


def _table(results, limit):
    print_table(("rate", "rows", "weights"), results)
    return [
        f"{name} is false in {share:.1%} of {case}"
        for case, shares in results.items()
        for name, share in shares.items()
        if share > limit
    ]


def report(pool):
    pairs = by_case(pool, called_different, PAIR_CASES)
    reports = by_case(pool, findings_raised, REPORT_CASES)
    risks = by_case(pool, slices_blamed, RISK_CASES)
    return _table(pairs, 0.06) + _table(reports, 0.05) + _table(risks, 0.05)
