"""Which of the last release's gates are gone, or ask less than they did."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import get_args

from reportgen.checks.gates.rule import FEWEST_CASES, rows_for_one_error
from reportgen.checks.registry import CheckContext, Evidence, Found, check
from reportgen.config.gate import Gate, same_sample
from reportgen.config.schema import Config
from reportgen.evaluation.previous import definition_of, is_same_segment
from reportgen.metrics.forecast import ProbabilityMetric
from reportgen.result.judgement import GateKind
from reportgen.result.previous import LoosenedGate, Loosening, Release
from reportgen.result.report import Evaluation
from reportgen.sources.spelling import class_key
from reportgen.tasks.registry import gated_metric


@check("gates-loosened", item=None, severity="warning", facts=("count", "gates"))
def gates_loosened(context: CheckContext) -> Found:
    if (previous := context.evaluation.previous) and previous.loosened:
        earlier = previous.earlier.config.gates
        metrics = dict.fromkeys(earlier[each.gate].typed_metric for each in previous.loosened)
        yield Evidence(facts={"count": len(previous.loosened), "gates": list(metrics)})


def loosened_gates(earlier: Release, now: Evaluation, config: Config) -> list[LoosenedGate]:
    """Each earlier limit that no gate of `config` is at least as strict as, in every way."""
    limits = (
        _EarlierLimit(earlier, number, kind, now, config)
        for number, gate in enumerate(earlier.config.gates)
        for kind in get_args(GateKind)
        if getattr(gate, kind) is not None
    )
    return [found for limit in limits if (found := limit.loosened())]


@dataclass(frozen=True)
class _EarlierLimit:
    earlier: Release
    number: int
    kind: GateKind
    now: Evaluation
    config: Config

    @property
    def gate(self) -> Gate:
        return self.earlier.config.gates[self.number]

    @property
    def metric(self) -> str:
        return gated_metric(self.gate, self.earlier.config, self.now.task)

    def loosened(self) -> LoosenedGate | None:
        successors = {
            number: list(self._ways(gate))
            for number, gate in enumerate(self.config.gates)
            if getattr(gate, self.kind) is not None
            and gated_metric(gate, self.config, self.now.task) == self.metric
            and self._class_of(gate) == self._class_of(self.gate)
        }
        found = LoosenedGate(gate=self.number, kind=self.kind, successor=None, how=["dropped"])
        if not successors:
            return found
        strict = [self.config.gates[number] for number, ways in successors.items() if not ways]
        held = {name for gate in strict for name in self.config.models_under(gate)}
        if strict and self._models_due() <= held:
            return None
        nearest = min(successors, key=lambda n: ("other_rows" in successors[n], len(successors[n])))
        return found.replacing(successor=nearest, how=successors[nearest] or ["other_models"])

    def _class_of(self, gate: Gate) -> str:
        return class_key(gate.class_ or self.now.data.positive_label or "")

    def _models_due(self) -> set[str]:
        """The models that it tested and that are still candidates, and the new release."""
        config, tested = self.config, self.earlier.config.models_under(self.gate)
        due = set(tested) & set(config.models) - {config.baseline_model}
        if self.earlier.model not in tested:
            return due
        assert self.now.summary, "a review has one"
        gated = {name for gate in config.gates for name in config.models_under(gate)}
        focus = gated.pop() if len(gated) == 1 else self.now.summary.best_model
        challengers = set(config.models) - {config.baseline}
        is_of_all = config.baseline is not None and self.gate.model is None
        return due | (challengers if is_of_all or focus not in challengers else {focus})

    def _ways(self, gate: Gate) -> Iterator[Loosening]:
        """The ways in which a gate on the same metric asks less."""
        old, then, config = self.gate, self.earlier.config, self.config
        before, after = getattr(old, self.kind), getattr(gate, self.kind)
        if after < before if self.kind == "min" else after > before:
            yield "limit"
        could_fail = old.level == "error" or self.earlier.fail_on == "warning"
        if could_fail and gate.level == "warning" and config.fail_on != "warning":
            yield "amber"
        if any(a < b for a, b in zip(self._floors(gate), self._floors(old), strict=True)):
            yield "min_cases"
        if old.bound == "interval" and (
            gate.bound == "value"
            or config.interval_settings.level < then.interval_settings.level
            or (then.labels.cluster and not config.labels.cluster)
        ):
            yield "bound"
        if self._tests_other_rows(gate):
            yield "other_rows"
        if self.kind == "max_drop" and _reference(gate) != _reference(old):
            yield "other_reference"
        if old.compares_groups and _reference_group(old, then) != _reference_group(old, config):
            yield "other_reference"
        # A gate on calibration is tested at the expected prevalence, unless it is on the fall.
        is_restated = isinstance(config.metric_set.get(self.metric), ProbabilityMetric)
        if definition_of(self.metric, then) != definition_of(self.metric, config) or (
            is_restated
            and old.against != "previous"
            and then.expected_prevalence != config.expected_prevalence
        ):
            yield "redefined"

    def _floors(self, gate: Gate) -> tuple[int, int]:
        """The rows that the gate would need, at the earlier limit: of a class, and in a rate."""
        metric, limit = self.config.metric_set.get(self.metric), getattr(self.gate, self.kind)
        in_rate = 0
        if metric and metric.denominator and self.kind != "max_drop":
            in_rate = rows_for_one_error(1 - limit if self.kind == "min" else limit)
        return gate.min_cases or FEWEST_CASES, min(in_rate, gate.min_cases or in_rate)

    def _tests_other_rows(self, gate: Gate) -> bool:
        old, then, config = self.gate, self.earlier.config, self.config
        if gate.slice != old.slice or (gate.min_rows or 1) > (old.min_rows or 1):
            return True
        if not is_same_segment(gate.slice, then, config):
            return True
        if old.each and not gate.each and gate.slice in self.now.data.ranged_slices:
            return True
        before, after = _sample(old, then), _sample(gate, config)
        # The judged sample may have a new name each time, but not that of another earlier one.
        is_new_judged = (before, after) == (_sample(None, then), _sample(None, config)) and not any(
            same_sample(after, name) for name in self.earlier.samples
        )
        return not (same_sample(before, after) or is_new_judged) or _is_narrower(config, then)


def _sample(gate: Gate | None, config: Config) -> str:
    """The sample that a gate tests, by default the judged one; empty if there are none."""
    return (gate and gate.sample) or (config.samples.judge if config.samples else "")


def _reference(gate: Gate) -> tuple[bool, str]:
    return gate.against == "previous", (gate.against_sample or "").casefold()


def _reference_group(gate: Gate, config: Config) -> str | None:
    return config.fairness.reference.get(gate.slice or "") if config.fairness else None


def _is_narrower(config: Config, earlier: Config) -> bool:
    """Whether `where` filters on a new column, or keeps only some of the values that it kept."""
    kept = earlier.labels.where or {}
    return any(
        column not in kept or set(values) < set(kept[column])
        for column, values in (config.labels.where or {}).items()
    )
