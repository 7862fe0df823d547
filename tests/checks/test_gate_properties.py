"""The rule, not its cases: no loss or copying of evidence turns a failed gate into a met one.

Each failing limit lies just past the simulated sample's own value, so the least gain would pass it.
"""

from functools import cache

import numpy as np
import polars as pl
import pytest

from reportgen.sources import limits
from tests.helpers import review

ROWS, CLASSES = 800, "abc"
CEILINGS = {"fpr", "brier", "hamming_loss"}
GATES = {
    "binary": ["recall", "precision", "fpr", "mcc", "roc_auc", "average_precision", "brier"],
    "multiclass": ["accuracy", "f1_macro", "precision_weighted", "roc_auc_macro", "recall b"],
    "multilabel": ["f1_micro", "precision_macro", "hamming_loss", "roc_auc_macro", "recall b"],
}
AGREED = {"threshold": {"value": 0.5, "reason": "Agreed."}}
SETTINGS = {
    "binary": AGREED,
    "multiclass": {"positive_label": None, "average": "macro"},
    "multilabel": AGREED | {"positive_label": None, "task": "multilabel", "labels": {"split": "|"}},
}


def simulate(task, seed, rows=ROWS, weak=0.6):
    """Labels `y`, the models `m` and `old`, an amount, and the slices `g`.

    `m` is weaker in the slice `east`. `wrong` marks its mistakes.
    """
    rng = np.random.default_rng([seed, len(task)])
    slices = rng.choice(["north", "south", "west", "east"], rows, p=[0.35, 0.3, 0.2, 0.15])
    if task == "multiclass":
        has = np.eye(3, dtype=bool)[rng.choice(3, rows, p=[0.4, 0.35, 0.25])]
    else:
        has = rng.random((rows, 1 if task == "binary" else 3)) < 0.4
    columns = {"g": slices, "amount": rng.uniform(0, 1000, rows).round(2)}
    for model, strength in (
        ("old", 3.0),
        ("m", 2.8 * np.where(slices == "east", weak, 1)[:, None]),
    ):
        odds = np.exp(strength * (rng.normal(size=has.shape) + strength * (has - 0.5)))
        scores = odds / (odds.sum(axis=1, keepdims=True) if task == "multiclass" else 1 + odds)
        columns |= {f"{model}_{name}": each for name, each in zip(CLASSES, scores.T, strict=False)}
    said = scores == scores.max(axis=1, keepdims=True) if task == "multiclass" else scores >= 0.5
    labels = ["|".join(np.compress(row, list(CLASSES))) for row in has]
    labels = has[:, 0].astype(int).astype(str) if task == "binary" else labels
    return pl.DataFrame(columns | {"y": labels, "wrong": (said != has).any(axis=1)})


def settings_for(task, gates, models=("old", "m")):
    key, column = ("score", "a") if task == "binary" else ("scores", "{class}")
    outputs = {name: {key: f"{name}_{column}"} for name in models}
    return SETTINGS[task] | {"models": outputs, "gates": [{"model": "m"} | each for each in gates]}


def judged(task, rows, gates, models=("m",)):
    return review(rows.drop("wrong"), **settings_for(task, gates, models))["gates"]


def gate_on(subject):
    metric, *of_class = subject.split()
    return {"metric": metric} | dict(zip(["class"], of_class, strict=False))


def limited(subject, value):
    return gate_on(subject) | {"max" if subject in CEILINGS else "min": float(value)}


@cache
def failing(task, seed, by=None):
    """A sample, and a gate on each metric that it just fails, on all rows or in some slice."""
    rows, where = simulate(task, seed), {"slice": by} if by else {}
    found = judged(task, rows, [limited(each, 0.5) | where for each in GATES[task]])
    values = np.reshape([each["value"] for each in found], (len(GATES[task]), -1))
    return rows, [
        limited(subject, own.max() - 0.002 if subject in CEILINGS else own.min() + 0.002) | where
        for subject, own in zip(GATES[task], values, strict=True)
    ]


def passed(found):
    """The metrics whose gates are met in every slice."""
    return {each["metric"] for each in found} - {g["metric"] for g in found if not g["passed"]}


def some(rows, which, share, seed):
    """Each of the rows that `which` marks, with this chance."""
    return pl.lit(pl.Series(np.random.default_rng([seed, 3]).random(len(rows)) < share)) & which


def blanked(rows, columns, which, into=None):
    return rows.with_columns(
        pl.when(which).then(pl.lit(into)).otherwise(name).alias(name)
        for name in rows.select(columns).columns
    )


WRONG, ANY, EAST = pl.col("wrong"), pl.lit(True), pl.col("g") == "east"
OUTPUTS = pl.col("^m_.$")


def without_outputs(rows, seed):
    yield blanked(rows, OUTPUTS, some(rows, WRONG, 0.1, seed))
    yield blanked(rows, OUTPUTS, WRONG | some(rows, ANY, 0.05, seed))


def without_labels(rows, seed):
    yield blanked(rows, "y", WRONG, "NA")
    both = some(rows, WRONG, 0.6, seed)
    yield blanked(blanked(rows, "y", both, "NA"), OUTPUTS, both)
    yield blanked(rows, "y", some(rows, WRONG, 0.15, seed), "NA")


def with_copies(rows, seed):
    yield pl.concat([rows, *[rows.filter(~WRONG)] * 3])
    yield pl.concat([rows, rows.filter(some(rows, ~WRONG, 0.05, seed))])


def without_slices(rows, seed):
    yield blanked(rows, "g", EAST | (pl.col("g") == "south"), "NA")
    yield blanked(rows, "g", EAST | some(rows, ~WRONG, 0.25, seed))
    yield blanked(
        rows, "g", some(rows, EAST & WRONG, 0.4, seed) | some(rows, ~WRONG & ~EAST, 0.08, seed)
    )


SOME_COUNTED = [*((task, 0) for task in GATES), ("binary", 1)]


@pytest.fixture(params=GATES)
def task(request):
    return request.param


@pytest.fixture(params=[0, 1], ids=["in memory", "counted"])
def seed(request, monkeypatch):
    """Each engine gets a sample of its own."""
    if request.param:
        monkeypatch.setattr(limits, "MAX_ROWS_IN_MEMORY", 10)
    return request.param


@pytest.mark.parametrize(
    ("damage", "by"),
    [(without_outputs, None), (without_labels, None), (with_copies, None), (without_slices, "g")],
)
def test_no_damage_makes_a_failed_gate_pass(task, seed, damage, by):
    rows, gates = failing(task, seed, by)
    damaged = list(damage(rows, seed))[-1 if seed else 0 :]  # counting is slow
    assert [passed(judged(task, each, gates)) for each in damaged] == [set()] * len(damaged)


def test_mistakes_cannot_be_lost_in_a_slice_that_is_skipped(task):
    rows, gates = failing(task, 0, "g")
    rows = blanked(rows, "g", some(rows, EAST & WRONG, 0.4, 0))
    gates = [each | {"min_rows": 50} for each in gates]
    assert not passed(judged(task, rows, gates))
    assert not passed(judged(task, blanked(rows, OUTPUTS, pl.col("g").is_null()), gates[:2]))
    assert not passed(judged(task, blanked(rows, "y", pl.col("g").is_null(), "NA"), gates[:2]))


def test_no_damage_makes_a_failed_limit_on_the_drop_pass(task):
    rows, gate = simulate(task, 0), gate_on(GATES[task][1])
    [found] = judged(task, rows, [gate | {"max_drop": 0}], ("old", "m"))
    gates = [gate | {"max_drop": -found["value"] - 0.002}]
    for damaged in (
        next(without_outputs(rows, 0)),
        next(without_labels(rows, 0)),
        blanked(rows, pl.col("^old_.$"), some(rows, WRONG, 0.5, 0)),
    ):
        assert not passed(judged(task, damaged, gates, ("old", "m")))


@pytest.mark.parametrize(("task", "seed"), SOME_COUNTED, indirect=True)
def test_another_model_s_outputs_change_no_gate(task, seed):
    rows, gates = failing(task, seed)
    gates = [*gates[:2], gates[-1] | {"bound": "interval"}, gates[0] | {"slice": "g"}]
    rows = blanked(rows, OUTPUTS, some(rows, ANY, 0.01, seed))
    broken = blanked(rows, pl.col("^old_.$"), WRONG | EAST)

    def told(found):
        keys = ("slice_value", "outcome", "reason", "value", "tested", "worst")
        return sorted(([each.get(key) for key in keys] for each in found), key=lambda g: g[0] or "")

    alone = [pytest.approx(each) for each in told(judged(task, rows, gates))]
    assert told(judged(task, broken, gates, ("old", "m"))) == alone


@pytest.mark.parametrize(("task", "seed"), SOME_COUNTED, indirect=True)
def test_a_sound_sample_passes_though_a_little_is_missing_at_random(task, seed):
    rows = simulate(task, seed, 3000, weak=1)
    for at, (columns, share, into) in enumerate(
        [(OUTPUTS, 0.003, None), ("y", 0.1, "NA"), ("g", 0.04, None)]
    ):
        rows = blanked(rows, columns, some(rows, ANY, share, 10 * seed + at), into)
    gates = [limited(each, 0.2 if each in CEILINGS else 0.7) for each in GATES[task]]
    gates += [gates[0] | {"bound": "interval"}, gates[0] | {"slice": "g"}]
    found = judged(task, pl.concat([rows, rows.head(5)]), gates[:-2]) + judged(
        task, rows, gates[-2:]
    )
    assert [(each["metric"], each["reason"]) for each in found if not each["passed"]] == []
