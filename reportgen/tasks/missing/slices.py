"""The rows that have no value in a slice column, and so could belong to any of its slices."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from reportgen.config.inputs import CROSS
from reportgen.core.weights import Bools
from reportgen.result.model import Threshold
from reportgen.sample.fields import Field, HasClass, PredictsClass, Score, SliceValue, TrueClasses
from reportgen.sample.rows import GroupedRows, Sample
from reportgen.sources.spelling import MISSING, folded
from reportgen.tasks.binary.decision_rule import DecisionRule
from reportgen.tasks.designs import SampleView, WithClusters
from reportgen.tasks.missing.outputs import Fill
from reportgen.tasks.multilabel.estimates import of_each_class, predicted_classes
from reportgen.tasks.multilabel.outcomes import judged_answers, mask_fields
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
        sample = WithClusters(self.whole, (*fields, self.column))
        # Counts hold one class's scores at a time, and so know only of that class's mistakes.
        asked = [] if self.in_memory else [*fields]
        if own := next((each for each in asked if isinstance(each, HasClass)), None):
            rows, is_kept = self._kept_in_set(sample, own.index)
        else:
            scored = (each.of_class for each in asked if isinstance(each, Score))
            of_class = next((each for each in scored if each is not None), self.of_class)
            rows, is_kept = self._kept(sample, of_class)
        return rows.take(is_kept | np.isin(rows[self.column], list(self.slices)))

    def _kept(self, sample: Sample, of_class: int | None) -> tuple[GroupedRows, Bools]:
        facts, task, decider = self.facts, TASKS[self.facts.task], (self.model, self.threshold)
        index = facts.positive if of_class is None else of_class
        if self.kept in ("all", "none"):
            rows, _, is_flagged = task.sides(sample, *decider, index)
            return rows, is_flagged == (self.kept == "all")
        if of_class is not None:
            rows, has_class, is_flagged = task.sides(sample, *decider, index)
            is_wrong = has_class != is_flagged
        elif facts.is_multilabel:
            said = predicted_classes(*decider, facts)
            rows = sample.grouped_rows(TrueClasses(), said, *mask_fields(facts))
            is_wrong = (rows[TrueClasses()] != judged_answers(rows, said)).any(axis=1)
        else:
            rows, answers = task.answers(sample, *decider)
            is_wrong = answers != rows.label
        return rows, is_wrong == (self.kept == "wrong")

    def _kept_in_set(self, sample: Sample, index: int) -> tuple[GroupedRows, Bools]:
        """As `_kept`, for one class of a multilabel task."""
        rule = DecisionRule.of(self.model, of_each_class(self.threshold, self.facts)[index])
        by_score = replace(rule.score, of_class=index)
        source = PredictsClass(self.model, index) if rule.threshold is None else by_score
        rows = sample.grouped_rows(source)
        is_flagged = rule.flags(replace(rows, fields={rule.field: rows[source]}), 1)
        return rows, (is_flagged != (rows[HasClass(index)] == 1)) == (self.kept == "wrong")
