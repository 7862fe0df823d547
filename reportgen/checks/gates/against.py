"""A `max_drop` that is measured from the last release or from another sample.

The two estimates are of separate rows. Each brings its own cases, and whatever rows it lacks count
against the gate: the model's at their worst, and the other sample's at their best.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from reportgen.checks.gates.rule import Unseen
from reportgen.checks.gates.unlabelled import missing_labels
from reportgen.checks.registry import CheckContext
from reportgen.config.gate import Gate
from reportgen.core.estimate import Estimate, undefined
from reportgen.evaluation.previous import earlier_estimate
from reportgen.inference.unpaired import unpaired_difference
from reportgen.result.cases import Cases, GatedCases
from reportgen.result.judgement import GateResult, MissingEvidence


@dataclass(frozen=True)
class Start:
    """What a fall is measured from."""

    estimate: Estimate
    cases: Sequence[Cases] = ()
    unseen: Sequence[Unseen] = ()
    bias: float = 0.0  # from small groups

    def unseen_in_fall(self, own: Estimate, unseen: Sequence[Unseen]) -> list[Unseen]:
        """The unseen rows of both sides, each with the worst difference that they allow."""

        def difference(before: Estimate | None, after: Estimate | None) -> Estimate | None:
            return unpaired_difference(before, after) if before and after else None

        own_worst = unseen[-1].worst if unseen else own  # the last allows for those before it
        return [
            *(replace(each, worst=difference(self.estimate, each.worst)) for each in unseen),
            *(replace(each, worst=difference(each.worst, own_worst)) for each in self.unseen),
        ]


def start_of(
    context: CheckContext, gate: Gate, limit: GateResult, counted: GatedCases | None
) -> Start:
    """The estimate and the rows that this limit's `against` names."""
    if limit.against == "previous":
        return _in_last_release(context, gate, limit)
    if not (counted and (other := counted.against) and other.estimate):
        return Start(undefined("no-labels"))
    kind = "max" if limit.is_floor(context.metrics) else "min"
    unseen = []
    if gaps := (other.unscored or {}).get(kind):
        unseen.append(Unseen("rows-missing", MissingEvidence(unscored=gaps.rows), gaps.worst))
    there = limit.replacing(sample=limit.against_sample, kind=kind)
    unseen += missing_labels(context, gate, there, (other.unlabelled or {}).get(kind))
    cases = [each.replacing(among=limit.against_sample) for each in other.cases]
    return Start(other.estimate, cases, unseen, (other.bias or {}).get(kind, 0.0))


def _in_last_release(context: CheckContext, gate: Gate, limit: GateResult) -> Start:
    config, previous = context.config, context.evaluation.previous
    place = (config.gates.index(gate), limit.slice_value)
    for each in previous.earlier.gated if previous else ():
        if previous and (each.gate, each.slice_value) == place:
            then = earlier_estimate(limit.metric, each.estimate, previous.earlier.config, config)
            return Start(then, each.cases if then.value is not None else (), bias=each.bias or 0.0)
    return Start(undefined("not-in-previous"))
