"""Gates that could never run under the rest of the config."""

from collections.abc import Iterator
from math import inf

from reportgen.config.gate import Gate, same_sample
from reportgen.config.metric_names import PSI
from reportgen.config.schema import Config
from reportgen.errors import listing, quoted, suggestion
from reportgen.metrics.metric import Metric


def gate_conflicts(gate: Gate, config: Config) -> Iterator[str]:
    """Yields a message for each reason why this gate could not run under the config."""
    metrics = config.metric_set
    metric = metrics.get(gate.metric)
    yield from _limit_conflicts(gate, metric)
    if gate.min_rows and not gate.slice:
        yield "min_rows only applies to a slice. Add slice, or remove min_rows."
    if gate.each and not gate.slice:
        yield "each only applies to a slice. Add slice, or remove each."
    yield from _sample_conflicts(gate, config)
    if gate.compares_groups:
        yield from _fairness_conflicts(gate, config)
    if gate.class_ and gate.metric not in metrics.averaged:
        yield f"{gate.metric} has no value per class. Use one of {listing(metrics.averaged)}."
    if metric and not metric.has_direction and gate.max_drop is not None:
        yield f"neither more nor less {gate.metric} is always better. Use min and max."
    if metric and metric.needs_costs and not config.costs:
        yield f"a gate on {gate.metric} needs costs: {{false_positive: …, false_negative: …}}."
    yield from _model_conflicts(gate, metric, config)


def _limit_conflicts(gate: Gate, metric: Metric | None) -> Iterator[str]:
    lowest, highest = (metric.lowest, metric.highest) if metric else _range_of(gate)
    limits = [limit for limit in (gate.min, gate.max) if limit is not None]
    if not limits and gate.max_drop is None:
        yield "the gate has no limit. Add min, max or max_drop."
    if len(limits) == 2 and limits[0] > limits[1]:
        yield "min is above max, so nothing could pass. Swap them."
    if any(not lowest <= limit <= highest for limit in limits) or (
        (gate.max_drop or 0) > highest - lowest
    ):
        span = f"{lowest:g} to {highest:g}"
        yield f"the limit lies outside the range of {gate.metric}, {span}. Write 80% as 0.8."


def _model_conflicts(gate: Gate, metric: Metric | None, config: Config) -> Iterator[str]:
    if gate.model and gate.model not in config.models:
        yield no_such_model(gate.model, config)
        return
    models = config.models_under(gate)
    if not models or (gate.max_drop is not None and gate.model == config.baseline_model):
        yield (
            f"the gate applies to no model, because {quoted(config.baseline_model)} is the "
            "baseline. Add a model to compare with it, or set min or max and `model:`."
        )
    involved = models if gate.max_drop is None else [*models, config.baseline_model]
    unscored = [name for name in involved if not config.models[name].is_scored]
    needs_scores = (
        metric.needs in ("scores", "probabilities") if metric else not gate.compares_groups
    )
    if unscored and needs_scores:
        yield (
            f"{gate.metric} needs scores, and {listing(unscored)} has only predictions. "
            "Add a score, or limit the gate with `model:`."
        )


def _range_of(gate: Gate) -> tuple[float, float]:
    """The (lowest, highest) values of a gated metric that is not in the registry, such as PSI."""
    if gate.metric in (PSI, "selection_ratio"):
        return 0, inf
    return (-1, 1) if gate.compares_groups else (0, 1)


def _fairness_conflicts(gate: Gate, config: Config) -> Iterator[str]:
    if not config.fairness:
        yield f"a gate on {gate.metric} needs `fairness`, as in fairness: {{groups: [sex]}}."
    elif gate.slice not in config.fairness_columns:
        yield (
            f"{gate.metric} compares the groups of one column. Set `slice` to one of "
            f"fairness.groups: {listing(config.fairness_columns)}."
        )
    if gate.max_drop is not None:
        yield f"{gate.metric} is not compared with the baseline's. Use min or max."


def _sample_conflicts(gate: Gate, config: Config) -> Iterator[str]:
    if not (gate.sample or gate.metric == PSI):
        return
    what = "psi" if gate.metric == PSI else "a sample"
    if not config.samples:
        yield (
            f"a gate on {what} needs `samples`, as in "
            "samples: {column: sample, judge: test, reference: train}."
        )
    elif gate.metric == PSI and not config.samples.reference:
        yield "psi compares a sample with the reference. Name one in samples.reference."
    elif gate.metric == PSI and same_sample(
        gate.sample or config.samples.judge, config.samples.reference or ""
    ):
        yield "the reference sample has no psi against itself. Name another with `sample:`."
    if gate.slice:
        yield f"a gate on {what} cannot have a slice. Remove one of them."
    if gate.metric == PSI and gate.max_drop is not None:
        yield "psi is not compared with the baseline's. Use max."


def no_such_model(name: str, config: Config) -> str:
    return f"no model is called {quoted(name)}. {suggestion(name, config.models)}"
