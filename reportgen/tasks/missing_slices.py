"""The rows that have no value in a slice column, and so could belong to any of its slices."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from reportgen.config.inputs import CROSS
from reportgen.core.weights import Bools
from reportgen.result.model import Threshold
from reportgen.sample.fields import Field, SliceValue, TrueClasses
from reportgen.sample.rows import GroupedRows, Sample
from reportgen.sources.spelling import MISSING, folded
from reportgen.tasks.designs import SampleView, WithClusters
from reportgen.tasks.missing_outputs import Fill
from reportgen.tasks.multilabel.estimates import predicted_classes
from reportgen.tasks.registry import TASKS

NO_VALUE = set(MISSING) - {"none"}  # "None" may well name a slice: no plan, no discount
REGIONS = {"eu", "europe", "emea", "apac", "asia", "latam"}  # beside these, NA is North America


def unnamed_slices(values: Collection[str]) -> dict[str, str]:
    """Those of a column's values that lack a name or, in a crossing, part of one, left empty.

    >>> unnamed_slices(["east × f", "east × NA"]), unnamed_slices(["EU", "NA", "n/a"])
    ({'east × NA': 'east × '}, {'n/a': ''})
    """
    parts = {value: value.split(CROSS) for value in values}
    in_regions = {at for own in parts.values() for at, p in enumerate(own) if folded(p) in REGIONS}

    def named(at: int, part: str) -> str:
        is_region = folded(part) == "na" and at in in_regions
        return part if is_region or folded(part) not in NO_VALUE else ""

    names = {value: [named(*each) for each in enumerate(own)] for value, own in parts.items()}
    return {value: CROSS.join(own) for value, own in names.items() if "" in own}


@dataclass(frozen=True)
class WithStrays(SampleView):
    """The rows of some slices, and those of `whole`'s others that a model answers as `kept`."""

    column: SliceValue
    slices: Collection[int]
    model: str
    threshold: Threshold
    kept: Fill
    of_class: int | None  # the class in question, if the gate names one

    def grouped_rows(self, *fields: Field) -> GroupedRows:
        rows, is_kept = self._kept(WithClusters(self.whole, (*fields, self.column)))
        return rows.take(is_kept | np.isin(rows[self.column], list(self.slices)))

    def _kept(self, sample: Sample) -> tuple[GroupedRows, Bools]:
        facts, task, decider = self.facts, TASKS[self.facts.task], (self.model, self.threshold)
        index = facts.positive if self.of_class is None else self.of_class
        if self.kept in ("all", "none"):
            rows, _, is_flagged = task.sides(sample, *decider, index)
            return rows, is_flagged == (self.kept == "all")
        if self.of_class is not None:
            rows, has_class, is_flagged = task.sides(sample, *decider, index)
            is_wrong = has_class != is_flagged
        elif facts.is_multilabel:
            rows = sample.grouped_rows(TrueClasses(), said := predicted_classes(*decider, facts))
            is_wrong = (rows[TrueClasses()] != rows[said]).any(axis=1)
        else:
            rows, answers = task.answers(sample, *decider)
            is_wrong = answers != rows.label
        return rows, is_wrong == (self.kept == "wrong")
