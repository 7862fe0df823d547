"""How often `discover` finds a segment that is not there, or misses one, and its bias."""

import numpy as np
import polars as pl
from scipy import special

from reportgen.config.load import job_from_dict
from reportgen.evaluation.discovery import with_segments
from reportgen.evaluation.review import evaluate_sample
from reportgen.prepare.discovery import searched_rows
from reportgen.prepare.load import load_rows
from reportgen.tasks.task import Settings
from validation.tables import by_case, print_table

NULL_RUNS, PLANTED_RUNS = 200, 100
NULL_CASES = [
    ("calibrated", 500),
    ("calibrated", 4000),
    ("off everywhere", 4000),
    ("3% positive, weighted", 4000),
    ("clusters of 20", 4000),
    ("two equal models", 4000),
    ("four classes", 4000),
    ("multilabel", 4000),
]
# The kind, the rows, and how far the segment's log-odds, or the new model's, are off.
PLANTED_CASES = [
    ("weakness", 4000, 1.0),
    ("weakness", 4000, 1.5),
    ("weakness", 16_000, 1.0),
    ("regression", 4000, 2.0),
]
SEARCHED = ["c2", "c3", "c4", "c12", "x", "z"]
THRESHOLD = 0.4
MOST_FALSE, MOST_BIAS = 0.05, 0.1


def features(rng, rows):
    """Four columns of 2 to 12 values, and two of numbers."""
    columns = {f"c{n}": rng.choice(list("abcdefghijkl")[:n], rows) for n in (2, 3, 4, 12)}
    return columns | {"x": rng.normal(size=rows), "z": rng.integers(100, size=rows)}


def without_a_fault(rng, design, rows):
    """The columns, and the settings that read them. Risks depend on `x`, and the scores know it."""
    columns, settings = features(rng, rows), {"threshold": THRESHOLD}
    odds = -1 + columns["x"] + rng.normal(0, 1.2, rows)
    columns["m"] = special.expit(odds)
    if design in ("four classes", "multilabel"):
        evidence = rng.normal(0, 1.5, (rows, 4)) + columns["x"][:, None] * [1, 0, 0, -1]
        settings = {"positive_label": None, "models": {"m": {"scores": "p_{class}"}}}
        if design == "four classes":
            scores = special.softmax(evidence, axis=1)
            columns["y"] = (rng.random((rows, 1)) > scores.cumsum(axis=1)[:, :3]).sum(axis=1)
        else:
            scores = special.expit(evidence - 1)
            columns |= {f"y_{n}": 1 * (rng.random(rows) < scores[:, n]) for n in range(4)}
            settings |= {"task": "multilabel", "labels": {"column": None, "columns": "y_{class}"}}
        return columns | {f"p_{n}": scores[:, n] for n in range(4)}, settings
    if design == "off everywhere":
        columns["m"] = special.expit(1.5 * odds + 1)
    elif design == "3% positive, weighted":
        odds -= 3.5
        columns |= {"m": special.expit(odds), "w": rng.lognormal(0, 1, rows)}
        settings = {"threshold": 0.1, "labels": {"weight": "w"}}
    elif design == "clusters of 20":
        columns["unit"] = unit = np.arange(rows) // 20
        columns |= {name: columns[name][unit] for name in ("c3", "c12", "z")}
        odds += rng.normal(0, 1.5, rows)[unit]
        settings["labels"] = {"cluster": "unit"}
    elif design == "two equal models":
        columns |= {name: special.expit(odds + rng.normal(0, 0.5, rows)) for name in ("m", "n")}
        settings["models"] = {name: {"score": name} for name in ("m", "n")}
    return columns | {"y": 1 * (rng.random(rows) < special.expit(odds))}, settings


class Searcher:
    """Searches many like samples. The rest of the review is done only for the first."""

    evaluation = None

    def __call__(self, columns, settings):
        frame = pl.DataFrame(columns)
        labels = {"file": frame, "column": "y"} | settings.get("labels", {})
        usual = {"positive_label": 1, "models": {"m": {"score": "m"}}, "discover": SEARCHED}
        job = job_from_dict(usual | settings | {"labels": labels})
        loaded = load_rows(job)
        self.evaluation = self.evaluation or evaluate_sample(loaded.sample(), job)
        searched = searched_rows(loaded.plan, loaded.engine, loaded.prepared)
        return with_segments(self.evaluation, searched, Settings.of(job.config)).segments


def false_finds(case):
    rng, search = np.random.default_rng([26, NULL_CASES.index(case)]), Searcher()
    found = sum(bool(search(*without_a_fault(rng, *case))) for _ in range(NULL_RUNS))
    return {"finds a segment": found / NULL_RUNS}


def rows_of(segment, columns):
    tests = {"=": np.equal, "≥": np.greater_equal, "<": np.less}
    meets = [tests[each.relation](columns[each.column], each.value) for each in segment.conditions]
    return np.logical_and.reduce(meets)


def expected_errors(kind, risks, scores):
    misses, false_alarms = risks * (scores < THRESHOLD), (1 - risks) * (scores >= THRESHOLD)
    return {"misses": misses, "false_alarms": false_alarms, "errors": misses + false_alarms}[kind]


def power_and_bias(case):
    """A twelfth of the rows is planted. The truth is that of whichever segment comes first."""
    kind, rows, shift = case
    rng, search = np.random.default_rng([27, PLANTED_CASES.index(case)]), Searcher()
    hits, stated, true, covered = 0, [], [], []
    for _ in range(PLANTED_RUNS):
        columns, odds = features(rng, rows), rng.normal(-1.5, 1.5, rows)
        planted = (columns["c3"] == "a") & (columns["c4"] == "b")
        before = special.expit(odds)
        risks, scores = special.expit(odds + shift * planted), before
        if kind == "regression":
            risks, scores = before, special.expit(odds + shift * planted * rng.normal(size=rows))
        columns |= {"y": 1 * (rng.random(rows) < risks), "old": before, "m": scores}
        models = {name: {"score": name} for name in (["m"] if kind == "weakness" else ["old", "m"])}
        segments = search(columns, {"threshold": THRESHOLD, "models": models})
        for first in [each for each in segments if each.kind == kind][:1]:
            inside = rows_of(first, columns)
            hits += (inside & planted).sum() >= (inside | planted).sum() / 2
            extra = expected_errors(first.error_kind, risks, scores)
            extra -= expected_errors(first.error_kind, before, before)
            true.append((extra[inside] - (kind == "weakness") * extra[~inside].mean()).sum())
            stated.append(first.errors.value)
            covered.append(first.errors.low <= true[-1] <= first.errors.high)
    return {
        "finds one": len(true) / PLANTED_RUNS,
        "finds the planted one": hits / PLANTED_RUNS,
        "bias of its errors": sum(stated) / sum(true) - 1,
        "standard error of the bias": np.std(np.subtract(stated, true))
        * len(true) ** 0.5
        / sum(true),
        "coverage": np.mean(covered),
    }


def report(pool):
    nulls = by_case(pool, false_finds, NULL_CASES)
    print_table(("nothing to find", "rows"), nulls)
    planted = by_case(pool, power_and_bias, PLANTED_CASES)
    print_table(("planted", "rows", "shift"), planted)
    return [
        *(
            f"false segments in {case}"
            for case, own in nulls.items()
            if own["finds a segment"] > MOST_FALSE
        ),
        *(
            f"inflated errors in {case}"
            for case, own in planted.items()
            if own["bias of its errors"] > max(MOST_BIAS, 2 * own["standard error of the bias"])
        ),
    ]
