"""Paired comparisons within a class, a slice or a sample, for the gates on `max_drop`."""

from collections.abc import Iterator, Mapping

from reportgen.config.gate import Gate
from reportgen.config.schema import Config
from reportgen.evaluation.comparisons import compare
from reportgen.evaluation.subset_metrics import has_weight
from reportgen.fields import SliceValue
from reportgen.result.comparison import GatedDifference
from reportgen.subsets import Partition
from reportgen.tasks.registry import gated_metric
from reportgen.tasks.task import Measurement


def gated_differences(
    measured: Mapping[str, Measurement], config: Config
) -> Iterator[GatedDifference]:
    """Each gated model minus the baseline, wherever a gate names a class or a slice column."""
    for gate in config.gates:
        if not gate.sample and (gate.class_ or gate.slice):
            yield from differences_under(gate, measured, config)


def differences_under(
    gate: Gate, measured: Mapping[str, Measurement], config: Config
) -> Iterator[GatedDifference]:
    """The differences from the baseline that one `max_drop` gate tests, by model and slice."""
    if gate.max_drop is None:
        return
    baseline = measured[config.baseline_model]
    facts = baseline.sample.facts
    metric = gated_metric(gate, config, facts.task)
    index = facts.named[gate.class_] if gate.class_ else None
    for model in config.models_under(gate):
        for value, first, second in _in_each_slice(baseline, measured[model], gate.slice):
            if index is not None:
                first, second = first.both_for_class(second, index)
            yield GatedDifference(
                model=model,
                metric=metric,
                label=None if index is None else facts.classes[index],
                slice=gate.slice,
                slice_value=value,
                difference=compare(metric, first, second),
            )


def _in_each_slice(
    first: Measurement, second: Measurement, column: str | None
) -> Iterator[tuple[str | None, Measurement, Measurement]]:
    if column is None:
        yield None, first, second
        return
    for value, subset in Partition(first.sample, SliceValue(column)).subsets():
        if has_weight(subset):
            yield first.sample.facts.slices[column][value], first.on(subset), second.on(subset)
