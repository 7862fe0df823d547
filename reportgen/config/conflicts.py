"""Settings that are each valid but cannot work together. They are refused before any work."""

from collections import Counter
from collections.abc import Iterator
from math import inf

from reportgen.config.gate import Gate, same_sample
from reportgen.config.inputs import name_of
from reportgen.config.job import Problems
from reportgen.config.names import PSI
from reportgen.config.schema import Config
from reportgen.core.errors import listing, quoted, suggestion
from reportgen.metrics.arithmetic import names_in, parse
from reportgen.metrics.losses import NEGATIVE_FLIP_RATE
from reportgen.metrics.metric import Metric

# Gates that could never run under the rest of the config.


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
    if gate.against:
        yield from _against_conflicts(gate, config)
    if gate.compares_groups:
        yield from _fairness_conflicts(gate, config)
    if gate.class_ and gate.metric not in metrics.averaged:
        yield f"{gate.metric} has no value per class. Use one of {listing(metrics.averaged)}."
    if metric and not metric.has_direction and gate.max_drop is not None:
        yield f"neither more nor less {gate.metric} is always better. Use min and max."
    if gate.counts_flips and gate.max_drop is not None:
        yield f"{gate.metric} already compares with the baseline. Use max."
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
    if not models or (gate.is_paired and gate.model == config.baseline_model):
        otherwise = "" if gate.counts_flips else ", or set min or max and `model:`"
        yield (
            f"the gate applies to no model, because {quoted(config.baseline_model)} is the "
            f"baseline. Add a model to compare with it{otherwise}."
        )
    involved = [*models, config.baseline_model] if gate.is_paired else models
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


def _against_conflicts(gate: Gate, config: Config) -> Iterator[str]:
    if gate.max_drop is None:
        yield "against only applies to max_drop. Add max_drop, or remove against."
    if gate.metric == "cost":
        yield "cost is a total, which grows with the rows. Gate a `payoff`, which is a mean."
    if gate.against_sample is None:
        own = config.metrics.get(gate.metric)
        if config.previous is None:
            yield "there is no last release to compare with. Name its report in `previous`."
        elif own and own.kind == "function":
            yield "a report does not record a function, so it may have changed. Use min or max."
    elif config.samples is None:
        yield "a gate against a sample needs `samples`, as in samples: {column: part, judge: test}."
    elif same_sample(gate.against_sample, gate.sample or config.samples.judge):
        yield "the gate would compare a sample with itself. Name another."
    elif gate.slice:
        yield "a gate against a sample cannot have a slice. Remove one of them."


def no_such_model(name: str, config: Config) -> str:
    return f"no model is called {quoted(name)}. {suggestion(name, config.models)}"


def conflicts(config: Config) -> Problems:
    """Yields (key, message) for each setting that cannot work with the rest of the config."""
    if config.baseline and config.baseline not in config.models:
        yield ("baseline",), no_such_model(config.baseline, config)
        return
    for key, names in (
        ("classes", config.classes),
        ("slices", [*map(name_of, config.slices)]),
        ("fairness", config.fairness_columns),
    ):
        if repeated := [name for name, times in Counter(names).items() if times > 1]:
            yield (key,), f"{listing(repeated)} is listed twice. Keep one."
    for key, names in (("cluster", config.labels.cluster), ("fold", config.labels.fold)):
        if len(set(map(str.casefold, names))) < len(names):
            yield ("labels", key), "a column is listed twice. Keep one."
    samples = config.samples
    if samples and samples.judge.casefold() == (samples.reference or "").casefold():
        yield ("samples", "reference"), "this is the judged sample. Name another, or remove it."
    if NEGATIVE_FLIP_RATE in config.headline_metrics:
        problem = f"{NEGATIVE_FLIP_RATE} is of two models together, so it cannot rank them."
        yield ("headline",), f"{problem} Put a gate on it, which page 1 shows."
    if len(config.classes) == 1:
        yield ("classes",), "list at least two classes, as in [yes, no]."
    yield from _threshold_conflicts(config)
    yield from _metric_conflicts(config)
    for column in config.fairness.reference if config.fairness else ():
        if column not in config.fairness_columns:
            hint = suggestion(column, config.fairness_columns)
            yield ("fairness", "reference", column), f"this is not in fairness.groups. {hint}"
    if config.bands and not config.has_scores:
        yield ("bands",), "no model has a score. Add a score, or remove bands."
    for index, gate in enumerate(config.gates):
        yield from ((("gates", index), problem) for problem in gate_conflicts(gate, config))


def _metric_conflicts(config: Config) -> Problems:
    for key, own in config.metrics.items():
        if isinstance(own.function, str):
            yield (
                ("metrics", key, "function"),
                "a config never runs code. Pass the function itself to reportgen.evaluate, or use "
                "`formula` or `payoff`.",
            )
        if own.threshold and own.threshold.rule == "payoff":
            problem = "the rule payoff is for a model's threshold. Choose another rule."
            yield ("metrics", key, "threshold"), problem
        if own.threshold and own.entry().needs_costs and not config.costs:
            yield ("metrics", key), "cost needs costs: {false_positive: …, false_negative: …}."
        if own.metric and not config.has_scores:
            yield ("metrics", key), "no model has a score. Add a score, or remove this metric."
        names = names_in(parse(own.formula)) if own.formula else []
        if "cost" in map(str.lower, names) and not config.costs:
            problem = "cost needs costs: {false_positive: …, false_negative: …}."
            yield ("metrics", key, "formula"), problem


def _threshold_conflicts(config: Config) -> Problems:
    if config.threshold and not config.has_scores:
        yield ("threshold",), "no model has a score. Add a score, or remove threshold."
    stated = {("models", name, "threshold"): m.threshold for name, m in config.models.items()}
    for key, threshold in [(("threshold",), config.threshold), *stated.items()]:
        if threshold and threshold.per_class and config.task != "multilabel":
            yield key, "per_class is for `task: multilabel`. State that, or give one threshold."
        if threshold and threshold.rule == "payoff":
            payoffs = [name for name, each in config.metrics.items() if each.payoff]
            if not payoffs:
                yield (
                    key,
                    "the rule payoff needs one in `metrics`, as in saved: {payoff: {tp: 90}}.",
                )
            elif threshold.metric not in payoffs and (threshold.metric or payoffs[1:]):
                yield key, f"say with `metric` which payoff to maximise: {listing(payoffs)}."
        if threshold and threshold.rule == "cost" and not config.costs:
            yield key, "the rule cost needs costs: {false_positive: …, false_negative: …}."
