"""How often the findings about broken evidence are raised on sound simulated reports."""

from collections import Counter

import numpy as np
import polars as pl
from scipy import special

from reportgen.app.pipeline import review
from reportgen.config.load import job_from_dict
from validation.population import Population

RUNS = 60  # of each kind
LIMIT = 0.01
GUARDS = """
    prediction-not-a-class predictions-inverted predictions-permuted prediction-contradicts-score
    score-out-of-range scores-not-normalised threshold-off-scale positive-label-absent
    placeholder-label training-rows-included groups-pooled rows-repeated
    too-good-to-be-true
""".split()  # noqa: SIM905


def _two_classes(rng, size):
    """Labels, probabilities, and the threshold that flags about as many rows as are positive."""
    population = Population(rng.choice([0.1, 0.3, 0.5]), rng.uniform(0.6, 0.97))
    labels, x = population.draw(rng, size)
    scores = population.probability(x)
    return labels.astype(int), scores, float(np.quantile(scores, 1 - labels.mean()))


def _many_classes(rng, size):
    shares = rng.dirichlet(np.full(rng.integers(3, 7), 4))
    labels, strength = rng.choice(len(shares), size, p=shares), rng.uniform(0.5, 2.5)
    evidence = rng.normal(size=(size, len(shares))) + strength * np.eye(len(shares))[labels]
    return labels, special.softmax(np.log(shares) + strength * evidence, axis=1)


def predictions(rng, size):
    labels, scores, threshold = _two_classes(rng, size)
    return {"y": labels, "p": (scores >= threshold).astype(int)}, {"prediction": "p"}


def rounded_scores_beside_predictions(rng, size):
    labels, scores, threshold = _two_classes(rng, size)
    columns = {"s": scores.round(rng.integers(1, 4)), "p": (scores >= threshold).astype(int)}
    return {"y": labels, **columns}, {"score": "s", "prediction": "p"}


def other_scales(rng, size):
    """Logits, percentages, whole points, or a skewed marker."""
    labels, scores, threshold = _two_classes(rng, size)
    scale = rng.choice(
        [
            special.logit,
            lambda p: 100 * p,
            lambda p: np.round(600 + 40 * special.logit(p)),
            lambda p: p / (1 - p),
        ]
    )
    return {"y": labels, "s": scale(scores)}, {"score": "s", "threshold": float(scale(threshold))}


def many_predictions(rng, size):
    labels, scores = _many_classes(rng, size)
    return {"y": labels, "p": scores.argmax(axis=1)}, {"prediction": "p"}


def many_rounded_scores(rng, size):
    labels, scores = _many_classes(rng, size)
    columns = {f"p_{n}": column.round(2) for n, column in enumerate(scores.T)}
    model = {"scores": "p_{class}", "prediction": "p"}
    return {"y": labels, "p": scores.argmax(axis=1), **columns}, model


KINDS = (
    predictions,
    rounded_scores_beside_predictions,
    other_scales,
    many_predictions,
    many_rounded_scores,
)


def raised(kind):
    """The guards that each report raises. Its file has columns that the config does not name."""
    rng, found = np.random.default_rng([12, KINDS.index(kind)]), []
    for _ in range(RUNS):
        size = int(rng.choice([100, 400, 2000]))
        columns, model = kind(rng, size)
        unnamed = {
            "id": rng.permutation(size),
            "age": rng.integers(18, 90, size),
            "region": rng.choice(["north", "south"], size),
            "split": ["test"] * size,
        }
        positive = 1 if columns["y"].max() == 1 else None
        settings = {"labels": {"file": pl.DataFrame(columns | unnamed), "column": "y"}}
        job = job_from_dict(settings | {"positive_label": positive, "models": {"m": model}})
        found.append({finding.code for finding in review(job).findings}.intersection(GUARDS))
    return found


def report(pool):
    print("| kind | reports | with a false finding | which |\n|---|---|---|---|")
    false = 0
    for kind, found in zip(KINDS, pool.map(raised, KINDS), strict=True):
        codes, reports = Counter(code for each in found for code in each), sum(map(bool, found))
        print(f"| {kind.__name__.replace('_', ' ')} | {RUNS} | {reports} | {', '.join(codes)} |")
        false += reports
    print()
    share = false / (RUNS * len(KINDS))
    return [f"a guard is raised on {share:.1%} of sound reports"] if share >= LIMIT else []
