"""The kinds of metric that a config defines: a formula, a payoff and a Python function."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from reportgen.core.weights import Floats
from reportgen.metrics.arithmetic import Term, evaluate, names_in
from reportgen.metrics.count_formulas import (
    COST_METRICS,
    COUNT_METRICS,
    FN,
    FP,
    TN,
    TP,
    ConfusionCounts,
    CountMetric,
    MetricParameters,
)
from reportgen.metrics.metric import Metric

CELLS = ("tp", "fn", "fp", "tn")
IN_FORMULAS = COUNT_METRICS | COST_METRICS
TRIED_TABLES = 4096
ClassKey = Callable[[str], str]  # what the spellings of one class have in common


def formula_value(term: Term, meanings: Mapping[str, str], c: ConfusionCounts) -> Floats:
    """Arithmetic on the four counts and their metrics. `meanings` gives each name's usual one.

    >>> from reportgen.metrics.arithmetic import parse
    >>> names = {"TPR": "recall", "fp": "fp"}
    >>> print(formula_value(parse("TPR / fp"), names, counts(tp=3, fn=1, fp=2)))
    0.375
    """
    values = {
        name: np.asarray(getattr(c, usual) if usual in CELLS else IN_FORMULAS[usual].formula(c))
        for name, usual in meanings.items()
    }
    return evaluate(term, values)


@dataclass(frozen=True, kw_only=True)
class FormulaMetric(CountMetric):
    """A count metric of which nothing is assumed: neither its range, nor that errors harm it."""

    @classmethod
    def of(
        cls, term: Term, meanings: Mapping[str, str], *, higher_is_better: bool
    ) -> "FormulaMetric":
        return cls(
            formula=partial(formula_value, term, meanings),
            higher_is_better=higher_is_better,
            lowest=-math.inf,
            highest=math.inf,
            averaged=True,
            has_own_scale=True,
            undefined="no-finite-value",
        )

    def is_harmed_by_errors(self, parameters: MetricParameters) -> bool:
        """Whether one more error never improves it, in tables of every size and shape.

        Only then does its worst case lie where all the missing rows are errors.
        """
        tables = 10 ** np.random.default_rng(0).uniform(-1, 1, (TRIED_TABLES, 4)).cumsum(axis=1)
        tables = np.random.default_rng(1).permuted(tables, axis=1)
        tables *= np.geomspace(1, 1e8, TRIED_TABLES)[:, None]
        before, unit = self.of_tables(parameters, tables), np.eye(4)
        steps = [unit[error] - unit[right] for error in (FN, FP) for right in (TP, TN)]
        for step in (*steps, unit[FN], unit[FP]):
            after = self.of_tables(parameters, tables + step * tables.min(axis=1)[:, None] / 2)
            gain = (after - before) * (1 if self.higher_is_better else -1)
            if not (gain <= 1e-9 * abs(before)).all():
                return False
        return True


@dataclass(frozen=True, kw_only=True)
class PayoffMetric(Metric):
    """The mean over the rows of what each one's outcome is worth."""

    needs = "predictions"

    # By one of CELLS, or by the actual and the predicted class as the config spells them. For
    # multilabel the pair is a class and one of CELLS.
    terms: Mapping[tuple[str, ...], Term]

    @property
    def has_overall_value(self) -> bool:
        return self.is_by_class

    @property
    def is_by_class(self) -> bool:
        return any(len(key) == 2 for key in self.terms)

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for term in self.terms.values() for name in names_in(term)))

    def of_class(self, name: str, class_key: ClassKey) -> dict[str, Term]:
        """The terms by cell, for one class against its absence."""
        return {
            cell: term
            for (*label, cell), term in self.terms.items()
            if not label or class_key(label[0]) == class_key(name)
        }

    def cells(
        self, classes: Sequence[str], positive: int | None, class_key: ClassKey
    ) -> dict[tuple[int, int], Term]:
        """The terms by the indices of the actual and the predicted class, if both are classes."""
        index = {class_key(name): at for at, name in enumerate(classes)}
        is_by_cell = all(key[-1] in CELLS and key[-1] not in index for key in self.terms)
        if not self.is_by_class or (is_by_cell and positive is not None):
            assert positive is not None, "among many classes it is refused"
            sides = (positive, 1 - positive)
            places = dict(zip(CELLS, product(sides, sides), strict=True))
            terms = self.of_class(classes[positive], class_key)
            return {places[cell]: term for cell, term in terms.items()}
        found = {}
        for key, term in self.terms.items():
            if all(class_key(name) in index for name in key):
                actual, answer = (
                    classes.index(name) if name in classes else index[class_key(name)]
                    for name in key
                )
                found[actual, answer] = term
        return found

    def answers_with_columns(
        self, classes: Sequence[str], positive: int | None, class_key: ClassKey
    ) -> list[int]:
        """The answers whose worth differs from row to row. Of two classes, both or neither."""
        cells = self.cells(classes, positive, class_key).items()
        answers = sorted({answer for (_, answer), term in cells if names_in(term)})
        return [0, 1] if answers and positive is not None else answers


@dataclass(frozen=True, kw_only=True)
class FunctionMetric(Metric):
    """A Python function of the labels and the outputs, with a bootstrap of the rows."""

    needs = "predictions"

    function: Callable[..., Any] | None  # None in a stored report, which keeps only its name

    @property
    def has_overall_value(self) -> bool:
        return True
