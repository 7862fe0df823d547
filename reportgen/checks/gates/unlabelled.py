"""Whether missing labels could have decided a gate.

They could not if the gate holds whatever they are, or if the unlabelled rows are shown to look like
the others. That takes more than a test that finds no difference: a model's misses all have one
answer, so the rows must also be too many and too varied to be just those, or score unlike them.
"""

from reportgen.checks.gates.rule import Unseen
from reportgen.checks.registry import CheckContext
from reportgen.config.gate import Gate
from reportgen.config.names import PSI
from reportgen.core.estimate import Estimate
from reportgen.evaluation.unlabelled import in_doubt
from reportgen.metrics.losses import NEGATIVE_FLIP_RATE
from reportgen.result.breakdowns import Groups, UnlabelledRows, has_unknown_group, reference_of
from reportgen.result.judgement import GateResult, MissingEvidence
from reportgen.result.model import ModelResult
from reportgen.result.report import ModelInSample, SampleResult

CODE = "labels-not-random"

Place = tuple[str, str | None]  # a model, and a sample or None for the judged one


def other_samples(context: CheckContext) -> dict[str, SampleResult]:
    """The samples that are not the judged one."""
    samples = context.evaluation.samples or {}
    return {name: each for name, each in samples.items() if each.role != "judged"}


def _result_in(
    context: CheckContext, model: str, sample: str | None
) -> ModelResult | ModelInSample | None:
    result = other_samples(context).get(sample or "")
    return (result.models if result else context.models).get(model)


def unlabelled_in(
    context: CheckContext, model: str, sample: str | None
) -> tuple[UnlabelledRows, str | None] | None:
    """The model's unlabelled rows in that sample, and by default in the judged one.

    With them comes the class, if they lack a label only for one. Rows that look unlike go first.
    """
    if (result := _result_in(context, model, sample)) is None:
        return None
    places = [(None, result.unlabelled), *(result.unlabelled_by_class or {}).items()]
    found = [(rows, label) for label, rows in places if rows]
    return min(found, key=lambda each: not each[0].unlikeness, default=None)


def _doubtful(context: CheckContext, limit: GateResult) -> dict[Place, UnlabelledRows]:
    """The unlabelled rows that do not look alike, to the limit's model or to its baseline."""
    is_paired = limit.is_paired or limit.metric == NEGATIVE_FLIP_RATE
    models = [limit.model, *[context.evaluation.baseline] * is_paired]
    sample = limit.sample if limit.sample in other_samples(context) else None
    metric = context.metrics.get(limit.metric)
    return {
        (model, sample): rows
        for model in models
        if (result := _result_in(context, model, sample))
        and (rows := in_doubt(result, metric, limit.class_))
    }


def doubted_under(context: CheckContext, gate: GateResult) -> list[Place]:
    """Whose unlabelled rows leave this gate not shown, if any do."""
    samples = (gate.sample, gate.against_sample or gate.sample) if gate.reason == CODE else ()
    return [place for each in samples for place in _doubtful(context, gate.replacing(sample=each))]


def missing_labels(
    context: CheckContext, gate: Gate, limit: GateResult, worst: Estimate | None
) -> list[Unseen]:
    """The unlabelled rows that the limit must hold on, whatever their labels are.

    There are none if they look like the others.
    """
    if gate.metric in (PSI, "selection_rate"):
        return []
    doubtful = next(iter(_doubtful(context, limit).values()), None)
    if doubtful is None:
        return []
    missing = MissingEvidence(unlabelled=doubtful.rows)
    if gate.metric != "selection_ratio":
        return [Unseen("labels-not-random", missing, worst)]
    # The ratio needs no label, but a row that the labels file lacks may also lack its group.
    groups = (context.models[limit.model].fairness or {}).get(limit.slice or "", {})
    if not has_unknown_group(groups):
        return []
    return [Unseen("labels-not-random", missing, _ratio_at_worst(context, groups, limit))]


def _ratio_at_worst(context: CheckContext, groups: Groups, limit: GateResult) -> Estimate | None:
    """The selection ratio, if the rows of no known group were in the groups that suit it least."""
    if limit.slice_value not in groups or (reference := reference_of(groups)) is None:
        return None
    unknown = groups[""]
    selected = unknown.rows * (unknown.rates["favourable_rate"].value or 0.0)

    def rate(name: str, *, at_most: bool) -> float:
        """The group's rate with all the unknown rows that were selected, or with all the rest."""
        group, added = groups[name], selected if at_most else unknown.rows - selected
        own = group.rows * (group.rates["favourable_rate"].value or 0.0)
        return (own + added * at_most) / (group.rows + added)

    is_floor, references = limit.is_floor(context.metrics), [reference]
    if context.config.fairness and limit.slice not in context.config.fairness.reference:
        # With them, another group could be the best-treated one.
        references += [name for name, g in groups.items() if name and g.standing != "too_small"]
    best = max(rate(name, at_most=is_floor) for name in references if name != limit.slice_value)
    return Estimate(value=rate(limit.slice_value, at_most=not is_floor) / best) if best else None
