"""How often `across` calls equal recipes different, and how often its pooled interval holds."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.evaluation.across import InGroups
from reportgen.evaluation.pooling import Groups, Pooling
from reportgen.inference.distributions import normal_tail
from reportgen.metrics.registry import MetricSet
from reportgen.sample.fields import AcrossGroup
from validation.measuring import ArraySample, covers, measure, settings_for
from validation.tables import by_case, print_table

TARGET = 0.06
MODELS, SHOWN = ("old", "new"), ("accuracy", "roc_auc")
SEPARATION = 1.2  # of the classes' scores, in standard deviations


@dataclass(frozen=True)
class Runs:
    """Two equally good recipes, each trained several times and scored on one test set."""

    pool, rows, samples = "mean", 400, 500
    luck: float  # the standard deviation of a run's separation
    by_recipe: float  # the share of a score's noise that all runs of its recipe have in common
    is_named: bool = True  # the rows are the clusters

    def __str__(self):
        named = "named" if self.is_named else "not named"
        return f"runs, luck {self.luck}, by recipe {self.by_recipe}, rows {named}"

    def draw(self, rng, groups):
        labels = rng.integers(2, size=self.rows)
        noise = rng.normal(size=(2, 1, self.rows)) * self.by_recipe**0.5
        noise = noise + rng.normal(size=(2, groups, self.rows)) * (1 - self.by_recipe) ** 0.5
        separation = rng.normal(SEPARATION, self.luck, (2, groups, 1))
        scores = (noise + separation * (labels - 0.5)).reshape(2, -1)
        group, item = np.divmod(np.arange(groups * self.rows), self.rows)
        return np.tile(labels, groups), scores, group, item if self.is_named else None


@dataclass(frozen=True)
class Centres:
    """Two equally good models in centres of 100 to 1,000 rows, each of which suits them by luck."""

    pool, samples = "random_effects", 1500
    luck: float

    def __str__(self):
        return f"centres, luck {self.luck}"

    def draw(self, rng, groups):
        group = np.repeat(np.arange(groups), (100 * 10 ** rng.random(groups)).astype(int))
        labels = rng.integers(2, size=len(group))
        separation = rng.normal(SEPARATION, self.luck, (2, groups))[:, group]
        return labels, rng.normal(size=separation.shape) + separation * (labels - 0.5), group, None


KINDS = (Runs(0.3, 0), Runs(0.1, 0.5), Runs(0, 0.9), Runs(0.1, 0.5, is_named=False), Centres(0.3))
CASES = [*((3, kind) for kind in KINDS), (8, KINDS[1]), (8, KINDS[4])]


def in_groups(rng, groups, kind, settings):
    labels, scores, group, cluster = kind.draw(rng, groups)

    def values(field):
        return group if field == AcrossGroup() else scores[MODELS.index(field.model)]

    rows = ArraySample("binary", 2, labels, MODELS, values, kind="ranks", cluster=cluster)
    pooling = Pooling(
        AcrossGroup(), kind.pool, settings, same_rows=kind.pool == "mean" and cluster is None
    )
    measured = {name: measure(rows, name, 0.0, settings) for name in MODELS}
    return InGroups(Groups(pooling, rows), measured, list(SHOWN))


def true_auc(kind):
    """The mean over the runs' luck or, as random effects give, that of the median centre."""
    luck = kind.luck if kind.pool == "mean" else 0
    return normal_tail(-SEPARATION / (2 + luck**2) ** 0.5)


def shares(case):
    groups, kind = case
    rng, settings = np.random.default_rng([26, groups, KINDS.index(kind)]), settings_for(SHOWN)
    settings = replace(settings, metrics=MetricSet({n: settings.metrics[n] for n in SHOWN}))
    found, true = [], true_auc(kind)
    for _ in range(kind.samples):
        models = in_groups(rng, groups, kind, settings)
        compared = models.compared(*MODELS)
        different = (compared[name].p_value < 0.05 for name in SHOWN)
        found.append([*different, covers(models.pooled("new")["roc_auc"], true)])
    return dict(zip((*SHOWN, "AUC covered"), np.mean(found, axis=0), strict=True))


def report(pool):
    results = by_case(pool, shares, CASES)
    print("Per cent of samples in which equal models are called different.\n")
    print_table(("groups", "design"), results)
    return [
        f"{name}, {groups} {kind}: {100 * found[name]:.1f}% called different"
        for (groups, kind), found in results.items()
        for name in SHOWN
        if found[name] > TARGET
    ]
