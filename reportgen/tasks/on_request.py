"""The metrics of abstention, top-k and ordered classes, for the configs that ask for them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.core.estimate import Estimate, undefined
from reportgen.core.weights import WeightedCounts
from reportgen.inference import intervals
from reportgen.inference.design import SamplingDesign
from reportgen.inference.from_influence import (
    agreement_interval,
    changed_rows_test,
    share_interval,
)
from reportgen.inference.paired import FEW_ROWS, PairedTest
from reportgen.metrics.on_request import (
    Answers,
    RequestedMetric,
    Statistic,
)
from reportgen.result.model import Metrics
from reportgen.sample.facts import Facts
from reportgen.sample.fields import AnswerCode, Field
from reportgen.sample.rows import GroupedRows, Sample
from reportgen.tasks.binary.decision_rule import DecisionRule
from reportgen.tasks.counts import undefined_for
from reportgen.tasks.designs import design_of_rows, rows_for_design
from reportgen.tasks.task import Settings


def requested_estimates(sample: Sample, rule: DecisionRule, settings: Settings) -> Metrics:
    """One model's value and interval in each metric that the config asks for."""
    estimates: Metrics = {}
    for metrics in _asked_for(sample.facts, settings):
        cells = _Cells.of(sample, [rule], metrics, settings)
        for name, metric in metrics.items():
            if cells is None:
                estimates[name] = undefined_for(sample.facts.outputs[rule.model])
            elif statistic := metric.formula(cells.answers[0]):
                estimates[name] = _estimate(metric, statistic, cells, settings)
            else:
                estimates[name] = undefined(metric.undefined)
    return estimates


def requested_tests(
    sample: Sample, first: DecisionRule, second: DecisionRule, settings: Settings
) -> dict[str, PairedTest]:
    """The paired test of each such metric: the second model's minus the first's."""
    tests = {}
    for metrics in _asked_for(sample.facts, settings):
        if cells := _Cells.of(sample, [first, second], metrics, settings):
            for name, metric in metrics.items():
                before, after = map(metric.formula, cells.answers)
                if before and after:
                    tests[name] = _paired_test(metric, before, after, cells, settings)
    return tests


def _asked_for(facts: Facts, settings: Settings) -> Iterator[dict[str, RequestedMetric]]:
    """The metrics of each setting. History keeps no codes, so its periods give only `ordered`."""
    kinds, config = {code.kind for code in facts.answer_codes}, settings.config
    is_asked = {
        "top_k": "label_rank" in kinds and facts.positive is None,
        "abstain": "abstained" in kinds,
        "ordered": config.ordered and facts.positive is None,
    }
    metrics = settings.metrics.of_kind(RequestedMetric)
    for setting in filter(is_asked.get, is_asked):
        yield {name: each for name, each in metrics.items() if each.setting == setting}


@dataclass(frozen=True)
class _Cells:
    """The grouped rows that the metrics of one setting need, for one model or two."""

    counts: WeightedCounts
    design: SamplingDesign
    answers: list[Answers]

    @classmethod
    def of(
        cls,
        sample: Sample,
        rules: Sequence[DecisionRule],
        metrics: dict[str, RequestedMetric],
        settings: Settings,
    ) -> "_Cells | None":
        """None if a model lacks the scores that the metrics need."""
        known = sample.facts.answer_codes
        fields: list[Field]
        if any(metric.setting == "top_k" for metric in metrics.values()):
            fields = [AnswerCode(rule.model, "label_rank") for rule in rules]
            if not known.issuperset(fields):
                return None
        else:
            abstained = (AnswerCode(rule.model, "abstained") for rule in rules)
            fields = [*(rule.field for rule in rules), *(c for c in abstained if c in known)]
        rows = rows_for_design(sample, *fields)
        counts = rows.weights.counts(len(rows.label))
        answers = [_answers(rows, counts, rule, sample.facts) for rule in rules]
        return cls(counts, design_of_rows(sample, settings, rows), answers)


def _answers(
    rows: GroupedRows, counts: WeightedCounts, rule: DecisionRule, facts: Facts
) -> Answers:
    classes, none = len(facts.classes), np.zeros(len(rows.label), np.int8)
    answer = rule.answers(rows, facts.positive) if rule.field in rows.fields else none
    above, ties = np.divmod(
        rows.fields.get(AnswerCode(rule.model, "label_rank"), none).astype(np.intp), classes
    )
    return Answers(
        weight=counts.weight,
        classes=classes,
        label=rows.label.astype(np.intp),
        answer=answer.astype(np.intp),
        abstained=rows.fields.get(AnswerCode(rule.model, "abstained"), none) > 0,
        above=above,
        tied=ties + 1,
    )


def _estimate(
    metric: RequestedMetric, statistic: Statistic, cells: _Cells, settings: Settings
) -> Estimate:
    value, design, confidence = statistic.value, cells.design, settings.confidence
    rows = cells.counts[statistic.counted].effective_rows
    if metric.is_share:
        return share_interval(value, statistic.influence, cells.counts, rows, design, confidence)
    variance = design.variance([(cells.counts, statistic.influence)])
    confidence, rows = confidence.with_degrees(variance.degrees), design.independent_rows(rows)
    if metric.lowest < 0:
        return agreement_interval(value, variance.se, rows, confidence)
    farthest = cells.answers[0].classes - 1
    return intervals.mean_loss_interval(value, variance.se, confidence, rows=rows, worst=farthest)


def _paired_test(
    metric: RequestedMetric, before: Statistic, after: Statistic, cells: _Cells, settings: Settings
) -> PairedTest:
    counts, design = cells.counts, cells.design
    if before.terms is not None and after.terms is not None and metric.highest == 1:
        change = after.terms - before.terms
        if np.array_equal(change, np.round(change)):
            return changed_rows_test(change, counts, design, settings.confidence)
    variance = design.variance([(counts, after.influence - before.influence)])
    rows = design.independent_rows(
        min(counts[each.counted].effective_rows for each in (before, after))
    )
    return PairedTest(
        se=variance.se,
        degrees=min(variance.degrees, max(rows - 1, 1)),
        method="delta",
        has_few_rows=rows < FEW_ROWS,
        worst_row=(cells.answers[0].classes - 1 if math.isinf(metric.span) else metric.span) / rows,
    )
