"""How often monitoring cries wolf, and how soon it sees a fall."""

import math
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import polars as pl

from reportgen.monitoring.run import run_monitor
from validation.measuring import (
    job_for,
)
from validation.population import Population

ROWS, PREVALENCE, REFERENCE_WEEKS, HEALTHY_AUC = 2000, 0.1, 8, 0.92
MONDAY = date(2026, 1, 5)
HEALTHY_WEEKS, SLIDE_WEEKS, YEAR = 20, 10, 52
SLICE_SHARES = (0.4, 0.25, 0.15, 0.1, 0.1)  # the fault is in the last


@dataclass(frozen=True)
class Scenario:
    runs: int
    aucs: tuple[float, ...]  # of the weeks after the reference
    # Standard deviations of a week's true AUC. The positive rate and the number of rows vary by
    # ten times as much, relatively.
    weekly: float = 0.0
    season: float = 0.0  # the amplitude of a yearly wave in the same three
    has_slices: bool = False  # then only the last slice has `aucs`


HEALTHY = (HEALTHY_AUC,) * HEALTHY_WEEKS
SCENARIOS = {
    "healthy": Scenario(100, HEALTHY),
    "sudden": Scenario(150, (0.85,)),
    "slide": Scenario(40, tuple(HEALTHY_AUC - 0.005 * n for n in range(1, SLIDE_WEEKS + 1))),
    "varying": Scenario(60, HEALTHY, weekly=0.015),
    "varying, slices": Scenario(40, HEALTHY, weekly=0.015, has_slices=True),
    "seasons": Scenario(15, (HEALTHY_AUC,) * YEAR, weekly=0.015, season=0.015),
    "varying, sudden": Scenario(60, (0.78,), weekly=0.015),
    "one slice": Scenario(60, (0.6,), weekly=0.015, has_slices=True),
}


def simulated_weeks(scenario, rng):
    weeks, phase = [], rng.uniform(0, 2 * math.pi)
    (of_features,) = rng.spawn(1)
    for week, auc in enumerate((HEALTHY_AUC,) * REFERENCE_WEEKS + scenario.aucs):
        wave = scenario.season * math.sin(phase + 2 * math.pi * week / YEAR)
        skill, rate, volume = wave + rng.normal(0, scenario.weekly, 3)
        shares = SLICE_SHARES if scenario.has_slices else (1,)
        for number, share in enumerate(shares):
            own = auc if number == len(shares) - 1 else HEALTHY_AUC
            population = Population(PREVALENCE * math.exp(10 * rate), min(own + skill, 0.995))
            labels, x = population.draw(rng, round(share * ROWS * math.exp(10 * volume)))
            scores = Population(PREVALENCE, HEALTHY_AUC).probability(x)
            rows = pl.DataFrame({"y": labels.astype(int), "m": scores})
            # Two features that follow the season. One is mostly 0, and one is often missing.
            chance = of_features.random((2, len(rows))) * math.exp(-3 * volume)
            rows = rows.with_columns(
                claims=pl.Series(chance[0] > 0.8).cast(int),
                income=pl.Series(np.where(chance[1] < 0.3, np.nan, x + 10 * rate)).fill_nan(None),
            )
            weeks.append(rows.with_columns(t=MONDAY + timedelta(weeks=week), part=number))
    return pl.concat(weeks)


def alerts_by_week(task):
    """For each week after the reference, the kind and the slice of each alert that it raised."""
    name, seed = task
    scenario = SCENARIOS[name]
    rows = simulated_weeks(scenario, np.random.default_rng([4, list(SCENARIOS).index(name), seed]))
    job = job_for(
        rows,
        monitor={"time": "t", "reference": REFERENCE_WEEKS, "features": ["claims", "income"]},
        slices=["part"] * scenario.has_slices,
        intervals="off",  # the alerts are the same, and the judged week is quicker
    )
    as_of = MONDAY + timedelta(weeks=REFERENCE_WEEKS + len(scenario.aucs))
    result = run_monitor(job, as_of, record=False).monitoring
    return [
        {(alert.kind, alert.slice_value) for alert in result.alerts if alert.period == period}
        for period in list(result.periods)[REFERENCE_WEEKS:]
    ]


def report(pool):
    runs = {
        name: pool.map(alerts_by_week, [(name, seed) for seed in range(scenario.runs)])
        for name, scenario in SCENARIOS.items()
    }
    misses = []
    for name in ("healthy", "varying", "varying, slices", "seasons"):
        weeks = [bool(alerts) for run in runs[name] for alerts in run]
        print(f"Weeks with any alert ({name}): {np.mean(weeks):.2%} of {len(weeks):,}")
        # A season is a real change from the reference, so its rate is shown and not held to 1%.
        if name != "seasons" and np.mean(weeks) > 0.01:
            misses.append(f"too many false alerts ({name})")
    for name, part in (("sudden", None), ("varying, sudden", None), ("one slice", "4")):
        caught = np.mean([("performance", part) in run[0] for run in runs[name]])
        fall = f"AUC {HEALTHY_AUC} to {SCENARIOS[name].aucs[0]} ({name})"
        print(f"{fall} caught in its first week: {caught:.1%} of {len(runs[name])}")
        if name == "sudden" and caught < 0.9:
            misses.append("too few falls caught")
    first = [
        next((week for week, found in enumerate(run, 1) if ("performance", None) in found), np.inf)
        for run in runs["slide"]
    ]
    print(
        f"A slide of 0.005 a week: caught by week {np.median(first):g} at the median, and within "
        f"{SLIDE_WEEKS} weeks in {np.mean(np.isfinite(first)):.0%} of {len(first)}"
    )
    return misses
