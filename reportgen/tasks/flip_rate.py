"""The negative flip rate: the rows that the baseline gets right and a model breaks, in any task."""

from collections.abc import Mapping

import numpy as np

from reportgen.core.estimate import Estimate
from reportgen.core.weights import Floats, Ints, ratio
from reportgen.inference.intervals import proportion
from reportgen.sample.fields import Field, TrueClasses
from reportgen.sample.rows import GroupedRows, Sample, scored_rows, total_size
from reportgen.tasks.designs import design_of_table
from reportgen.tasks.task import Measurement


def negative_flip_rate(baseline: Measurement, own: Measurement) -> Estimate:
    """The share of the rows, with Wilson's interval. Both are measured on the same rows."""
    sample, settings, fields = own.sample, own.settings, _fields(baseline, own)

    def is_broken(rows: GroupedRows) -> Ints:
        return (baseline.is_right_in(rows) & ~own.is_right_in(rows)).astype(np.intp)

    def rate(tables: Floats) -> Floats:
        return ratio(tables[..., 1], tables.sum(axis=-1))

    rows = sample.grouped_rows(*fields)
    design = design_of_table(sample, settings, fields, is_broken)
    table = design.effective_counts(rows.weights.by(is_broken(rows), 2), rate)
    return proportion(table[1], table[0], settings.confidence)


def flip_rate_whatever_the_labels(
    models: Mapping[str, Measurement],
    known: float,
    labelled: Sample,
    unlabelled: Sample,
    *,
    is_floor: bool,
) -> float:
    """The rate on both kinds of rows at its worst, where `known` is that of the labelled ones.

    An unlabelled row may be broken unless both models gave it the same answer.
    """
    first, second = models.values()
    rows = scored_rows(unlabelled, *models).grouped_rows(*_fields(first, second))
    alike = first.answers_in(rows) == second.answers_in(rows)
    safe = rows.weights.weighted_sum(1.0 * alike.all(axis=tuple(range(1, alike.ndim))))
    size, others = (float(total_size(each).weight) for each in (labelled, unlabelled))
    return (known * size + (0 if is_floor else others - safe)) / (size + others)


def _fields(first: Measurement, second: Measurement) -> tuple[Field, ...]:
    true = [TrueClasses()] * first.sample.facts.is_multilabel
    return (*true, *first.answer_fields, *second.answer_fields)
