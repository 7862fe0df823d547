"""Finds classes whose rows fit the outputs of other classes far better than their own."""

from collections.abc import Iterator

import numpy as np

from reportgen.core.weights import Floats, Ints, ratio
from reportgen.result.model import Swap
from reportgen.sample.fields import PredictedClasses, TrueClasses
from reportgen.tasks.multilabel.estimates import MultilabelEstimates
from reportgen.tasks.multilabel.outcomes import mask_fields, masked_cells

ROWS_AT_ONCE = 10_000
MOST_ROWS_TO_CUT_AGAIN = 1_000_000  # more could pass an engine's limit on combinations of classes
LEAST_GAIN = 0.08  # in balanced accuracy
BEYOND_CHANCE = 4  # standard errors


def find_swap(measured: MultilabelEstimates) -> Swap | None:
    """Pairs classes and columns greedily, then keeps the cycles that fit far better.

    Classes that go together fit each other's columns too, but not both better than their own.
    """
    classes = measured.sample.facts.classes
    fit, errors = _balanced_accuracies(measured)
    own = np.diag(fit)
    pairing, moved = _greedy_pairing(fit), []
    for cycle in _cycles(pairing):
        gains = fit[cycle, pairing[cycle]] - own[cycle]
        is_clear = (gains > BEYOND_CHANCE * errors[cycle]) & (gains >= LEAST_GAIN)
        if is_clear.mean() > 0.5 and gains.mean() >= LEAST_GAIN:
            moved += cycle
    if not moved:
        return None
    moved.sort()
    return Swap(
        classes=[classes[index] for index in moved],
        columns=[classes[index] for index in pairing[moved]],
        recall_before=own[moved].mean(),
        recall_after=fit[moved, pairing[moved]].mean(),
    )


def _answers(measured: MultilabelEstimates) -> PredictedClasses:
    """Each score cut at its mean, since a threshold may flag nothing, or be tuned on the swap."""
    if not measured.output.can_rank or measured.outcomes.total.rows > MOST_ROWS_TO_CUT_AGAIN:
        return measured.predicted
    means = []
    for each in measured.classes:
        total = sum(side.weights.weighted_sum(side.scores) for side in each.tally.sides)
        weight = sum(float(side.total.weight) for side in each.tally.sides)
        means.append(float(f"{total / (weight or 1):.9g}"))
    return PredictedClasses(measured.model, tuple(means))


def _balanced_accuracies(measured: MultilabelEstimates) -> tuple[Floats, Floats]:
    """Of each class (down) by each column (across), and each class's most error in a difference."""
    answers, facts = _answers(measured), measured.sample.facts
    rows = measured.sample.grouped_rows(TrueClasses(), answers, *mask_fields(facts))
    true, masked, classes = rows[TrueClasses()], masked_cells(rows), len(facts.classes)
    counts = rows.weights.counts(len(true))
    flagged, sizes = np.zeros((2, classes, classes)), np.zeros((2, classes))
    for start in range(0, len(true), ROWS_AT_ONCE):
        block = slice(start, start + ROWS_AT_ONCE)
        lacks = ~true[block] if masked is None else ~(true[block] | masked[block])
        for at, side in enumerate((true[block], lacks)):
            members = side * counts.rows[block, None]
            flagged[at] += members.T @ rows[answers][block].astype(np.float64)
            sizes[at] += members.sum(axis=0)
    recall, fpr = ratio(flagged, sizes[..., None])
    errors = np.sqrt((1 / np.maximum(sizes, 1)).sum(axis=0) / 8)
    return np.nan_to_num((1 + recall - fpr) / 2, nan=0.5), errors


def _greedy_pairing(fit: Floats) -> Ints:
    """A column for each class, the best fits first. Of equals, a class keeps its own.

    >>> _greedy_pairing(np.array([[0.5, 0.9, 0.5], [0.8, 0.5, 0.5], [0.5, 0.5, 0.5]])).tolist()
    [1, 0, 2]
    """
    left, pairing = fit + 1e-9 * np.eye(len(fit)), np.arange(len(fit))
    for _ in range(len(fit)):
        index, column = divmod(int(left.argmax()), len(fit))
        pairing[index] = column
        left[index], left[:, column] = -1, -1
    return pairing


def _cycles(pairing: Ints) -> Iterator[list[int]]:
    """Rings of classes in which each has the column of the next."""
    unvisited = {index for index, column in enumerate(pairing) if index != column}
    while unvisited:
        cycle = [min(unvisited)]
        while (following := int(pairing[cycle[-1]])) != cycle[0]:
            cycle.append(following)
        unvisited -= set(cycle)
        yield cycle
