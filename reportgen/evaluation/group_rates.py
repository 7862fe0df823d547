"""A model's decisions in each group of a column, as rates that honour weights and clusters."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.fields import SliceValue
from reportgen.inference.two_rates import Rate
from reportgen.metrics.count_formulas import ProportionMetric
from reportgen.result.model import Threshold
from reportgen.sample import Sample
from reportgen.tasks.designs import WithClusters, clusters_of, design_of_rows
from reportgen.tasks.registry import TASKS
from reportgen.tasks.settings import Settings
from reportgen.weights import Bools, Floats, Ints


@dataclass(frozen=True)
class GroupRate:
    rate: Rate  # as if the rows were independent
    influence: Floats  # of each of the group's rows
    inflation: float  # by the group's own clusters

    def deflated(self, inflation: float = 1.0) -> Rate:
        """Allowing for its own clusters, or for a larger `inflation`."""
        return self.rate.deflated(max(self.inflation, inflation))


@dataclass(frozen=True)
class MeasuredGroup:
    positions: Ints
    rows: int
    clusters: int | None
    rates: dict[str, GroupRate]  # only those that have a denominator


def _cells(is_positive: Bools, is_flagged: Bools) -> Ints:
    """Whether each row is a TP, FN, FP or TN."""
    return np.asarray(~is_positive * np.int8(2) + ~is_flagged)


class GroupDecisions:
    """One model's answers beside one column's groups."""

    def __init__(
        self,
        sample: Sample,
        settings: Settings,
        column: str,
        *,
        model: str,
        threshold: Threshold,
        favourable: int,
    ) -> None:
        self._sample, self._settings, self._field = sample, settings, SliceValue(column)
        facts = sample.facts
        grouped = WithClusters(sample, (self._field,))
        self._rows, answers = TASKS[facts.task].answers(grouped, model, threshold)
        positive = favourable if facts.positive is None else facts.positive
        is_positive, is_flagged = self._rows.label == positive, answers == positive
        if facts.positive is not None:  # an answer that is no class is always wrong
            is_flagged |= (answers >= len(facts.classes)) & ~is_positive
        proportions = settings.metrics.of_kind(ProportionMetric)
        outcomes = _cells(is_positive, is_flagged)
        # Each rate's metric, and the cell of each row. The first two are shares of all rows.
        self._rates: dict[str, tuple[ProportionMetric, Ints]] = {
            "base_rate": (proportions["selection_rate"], _cells(is_positive, is_positive)),
            "favourable_rate": (
                proportions["selection_rate"],
                _cells(is_positive, answers == favourable),
            ),
            **{name: (proportions[name], outcomes) for name in ("recall", "fpr", "precision")},
        }

    @cached_property
    def groups(self) -> dict[str, MeasuredGroup]:
        """Each group that has rows, by its name."""
        names, codes = self._sample.facts.slices[self._field.column], self._rows[self._field]
        return {
            names[code]: self._measure(np.flatnonzero(codes == code))
            for code in np.flatnonzero(np.bincount(codes))
        }

    def paired(self, name: str, group: MeasuredGroup, other: MeasuredGroup) -> tuple[Rate, Rate]:
        """A rate of both groups, at sizes that also allow for the clusters that they share."""
        own, others = group.rates[name], other.rates[name]
        inflation = 1.0
        if group.clusters is not None:
            rows = self._rows.take(np.concatenate([group.positions, other.positions]))
            design = design_of_rows(self._sample, self._settings, rows)
            inflation = design.inflation(lambda: np.append(own.influence, -others.influence))
        return own.deflated(inflation), others.deflated(inflation)

    def _measure(self, positions: Ints) -> MeasuredGroup:
        rows, rates = self._rows.take(positions), {}
        design = design_of_rows(self._sample, self._settings, rows)
        for name, (metric, cells) in self._rates.items():
            table = rows.weights.by(cells[positions], 4)
            counted, rest = metric.split(table)
            if not (whole := float(counted.weight + rest.weight)):
                continue
            value = float(metric.of_tables(self._settings.parameters, table.weight))
            size = (counted + rest).effective_rows
            if 0 < value < 1:
                variance = rest.squares * value**2 + counted.squares * (1 - value) ** 2
                size = float(value * (1 - value) * whole**2 / variance)
            # Half a row each way leaves a rate of exactly 0 or 1 with an influence.
            centre = value if 0 < value < 1 else (value * size + 0.5) / (size + 1)
            effects = np.zeros(4)
            effects[list(metric.counted)], effects[list(metric.rest)] = 1 - centre, -centre
            influence = (effects / whole)[cells[positions]]
            rates[name] = GroupRate(Rate(value, size), influence, design.inflation(influence.copy))
        is_clustered = self._sample.facts.clusters is not None
        return MeasuredGroup(
            positions,
            rows=round(rows.weights.by(np.zeros(len(positions), np.intp), 1).rows[0]),
            clusters=len(np.unique(clusters_of(rows))) if is_clustered else None,
            rates=rates,
        )
