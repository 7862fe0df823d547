"""What a model's scores forecast, in one form for every task. Slices are judged against it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.core.weights import Bools, Floats
from reportgen.sample.fields import Field, ScoreSummary
from reportgen.sample.rows import GroupedRows
from reportgen.tasks.binary.measurement import BinaryMeasurement
from reportgen.tasks.designs import rows_for_design
from reportgen.tasks.multiclass.task import MulticlassMeasurement
from reportgen.tasks.multilabel.task import MultilabelMeasurement
from reportgen.tasks.task import Measurement


@dataclass(frozen=True)
class Risks:
    """Each row's score for one event: that it has a class, or that its answer is wrong."""

    label: str | None  # the class; None for a wrong answer
    rows: GroupedRows
    score: Floats  # higher is likelier
    is_probability: bool
    came_about: Bools
    is_flagged: Bools


def risks_of(measured: Measurement, *fields: Field) -> Iterator[Risks]:
    """One for each decision that the model's scores make. The rows have `fields` and clusters."""
    facts = measured.sample.facts
    if isinstance(measured, MultilabelMeasurement):
        for each, is_averaged in zip(measured.classes, facts.is_averaged, strict=True):
            yield from risks_of(each, *fields) if is_averaged else ()
    elif isinstance(measured, BinaryMeasurement) and measured.output.can_rank:
        rule, output, positive = measured.rule, measured.output, facts.positive
        rows = rows_for_design(measured.sample, rule.score, rule.field, *fields)
        yield Risks(
            facts.classes[positive or 0],
            rows,
            rows[rule.score] + output.reversed,
            output.scores == "probabilities",
            rows.label == positive,
            rule.flags(rows, positive),
        )
    elif isinstance(measured, MulticlassMeasurement) and measured.output.can_rank:
        top = ScoreSummary(measured.model, "top")
        rows = rows_for_design(measured.sample, top, *measured.answer_fields, *fields)
        is_probability = measured.output.scores == "probabilities"
        is_wrong = ~measured.is_right_in(rows)
        yield Risks(None, rows, 1 - rows[top], is_probability, is_wrong, np.zeros_like(is_wrong))
