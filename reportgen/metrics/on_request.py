"""The metrics that a report holds only when its config asks for them.

Each is a formula of a table of cells, which gives its value and its influence.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reportgen.core.weights import Bools, Floats, Ints
from reportgen.metrics.metric import ClassShares, Metric, constant

TOP_K = re.compile(r"^top_([1-9][0-9]{0,3})_accuracy$")
USUAL_KS = (2, 3, 5, 10)  # any K is a metric; editors and messages suggest these


class Statistic(NamedTuple):
    value: float
    influence: Floats  # of one more unit of weight in each cell
    counted: Bools  # the cells that it rests on
    terms: Floats | None = None  # if it is the mean of these over all cells


def mean_of(values: NDArray[Any], weight: Floats, among: Bools | None = None) -> Statistic | None:
    """The weighted mean over all cells, or over some. None if they have no weight."""
    terms = values.astype(np.float64)
    counted = np.ones(len(terms), bool) if among is None else among
    total = float(weight[counted].sum())
    if not total:
        return None
    value = float((weight * terms)[counted].sum()) / total
    influence = counted * (terms - value) / total
    return Statistic(value, influence, counted, terms if among is None else None)


@dataclass(frozen=True)
class Answers:
    """What one model did in each cell. Only what the metrics at hand need is filled in."""

    weight: Floats
    classes: int
    label: Ints
    answer: Ints  # past the classes if it is no class
    abstained: Bools
    above: Ints  # how many classes score higher than the true one
    tied: Ints  # how many score the same, itself included

    @property
    def rank(self) -> Ints:
        """The answer. One that is no class counts as the class farthest from the truth."""
        farthest = np.where(2 * self.label < self.classes - 1, self.classes - 1, 0)
        return np.where(self.answer < self.classes, self.answer, farthest)


def coverage(a: Answers) -> Statistic | None:
    """The share of rows that the model answered.

    >>> coverage(answers(abstained=[True, False, False, False])).value
    0.75
    """
    return mean_of(~a.abstained, a.weight)


def selective_accuracy(a: Answers) -> Statistic | None:
    """The accuracy on the rows that the model answered.

    El-Yaniv and Wiener (2010), On the foundations of noise-free selective classification.

    >>> rows = answers(label=[0, 1, 1], answer=[0, 0, 0], abstained=[False, False, True])
    >>> selective_accuracy(rows).value
    0.5
    """
    return mean_of(a.answer == a.label, a.weight, ~a.abstained)


def top_k_accuracy(k: int, a: Answers) -> Statistic | None:
    """The share of rows whose true class is among the k highest scores.

    A tie across the kth place counts pro rata, as if it were broken at random.

    >>> top_k_accuracy(2, answers(above=[0, 1, 2], tied=[1, 2, 1])).value
    0.5
    """
    return mean_of(np.clip((k - a.above) / a.tied, 0, 1), a.weight)


def mae(a: Answers) -> Statistic | None:
    """The mean distance in ranks between the answer and the true class.

    >>> mae(answers(label=[0, 1], answer=[2, 0])).value
    1.5
    """
    return mean_of(abs(a.rank - a.label), a.weight)


def distant_error_share(a: Answers) -> Statistic | None:
    """The share of the errors that are more than one rank off.

    >>> distant_error_share(answers(label=[0, 1, 2], answer=[2, 0, 2])).value
    0.5
    """
    distance = abs(a.rank - a.label)
    return mean_of(distance > 1, a.weight, distance > 0)


def kappa_quadratic(a: Answers) -> Statistic | None:
    """Cohen's kappa, in which an error weighs its squared distance in ranks.

    Cohen (1968), Weighted kappa: nominal scale agreement with provision for scaled disagreement
    or partial credit.

    >>> kappa_quadratic(answers(label=[0, 2], answer=[0, 1])).value  # 1 - 0.5 / 1.5
    0.666...
    """
    total, rank = float(a.weight.sum()), a.rank
    if len(np.unique(np.append(a.label[a.weight > 0], rank[a.weight > 0]))) < 2:
        return None
    shares = a.weight / total
    squared = (rank - a.label) ** 2.0
    truth, said = a.label - shares @ a.label, rank - shares @ rank
    gap = float(shares @ (a.label - rank))
    observed, by_chance = float(shares @ squared), float(shares @ (truth**2 + said**2)) + gap**2
    moves_chance = truth**2 + said**2 + gap**2 - by_chance + 2 * gap * (truth - said)
    influence = (observed * moves_chance / by_chance - (squared - observed)) / by_chance / total
    return Statistic(1 - observed / by_chance, influence, np.ones(len(rank), bool))


@dataclass(frozen=True, kw_only=True)
class RequestedMetric(Metric):
    """A metric that a setting asks for. Its influence gives its interval and paired test."""

    needs = "predictions"

    formula: Callable[[Answers], Statistic | None]
    setting: Literal["abstain", "ordered", "top_k"]  # the key that asks for it


@dataclass(frozen=True, kw_only=True)
class TopKMetric(RequestedMetric):
    needs = "scores"  # type: ignore[assignment]


REQUESTED_METRICS: dict[str, RequestedMetric] = {
    "coverage": RequestedMetric(
        formula=coverage,
        setting="abstain",
        rests_on=("all",),
        denominator="all",
        undefined="no-labels",
    ),
    "selective_accuracy": RequestedMetric(
        formula=selective_accuracy,
        setting="abstain",
        rests_on=("answered",),
        denominator="answered",
        undefined="nothing-answered",
    ),
    "kappa_quadratic": RequestedMetric(
        formula=kappa_quadratic, setting="ordered", lowest=-1, no_skill=constant(0.0)
    ),
    "mae": RequestedMetric(
        formula=mae, setting="ordered", higher_is_better=False, highest=inf, undefined="no-labels"
    ),
    "distant_error_share": RequestedMetric(
        formula=distant_error_share,
        rests_on=("errors",),
        denominator="errors",
        setting="ordered",
        higher_is_better=False,
        undefined="no-errors",
    ),
}


def top_k_metrics(ks: Iterable[int]) -> dict[str, RequestedMetric]:
    """The entry of the top-K accuracy for each K, by its name."""
    return {
        f"top_{k}_accuracy": TopKMetric(
            formula=partial(top_k_accuracy, k),
            setting="top_k",
            denominator="all",
            undefined="no-labels",
            no_skill=partial(_largest_shares, k),
        )
        for k in ks
    }


def _largest_shares(k: int, classes: ClassShares) -> float:
    return min(float(np.sort(classes.shares)[-k:].sum()), 1.0)
