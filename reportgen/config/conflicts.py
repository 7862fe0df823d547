"""Settings that are each valid but cannot work together. They are refused before any work."""

from collections import Counter

from reportgen.config.gate_conflicts import gate_conflicts, no_such_model
from reportgen.config.groups import name_of
from reportgen.config.job import Problems
from reportgen.config.schema import Config
from reportgen.errors import listing, suggestion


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
    if len(config.classes) == 1:
        yield ("classes",), "list at least two classes, as in [yes, no]."
    yield from _threshold_conflicts(config)
    for column in config.fairness.reference if config.fairness else ():
        if column not in config.fairness_columns:
            hint = suggestion(column, config.fairness_columns)
            yield ("fairness", "reference", column), f"this is not in fairness.groups. {hint}"
    if config.bands and not config.has_scores:
        yield ("bands",), "no model has a score. Add a score, or remove bands."
    for index, gate in enumerate(config.gates):
        yield from ((("gates", index), problem) for problem in gate_conflicts(gate, config))


def _threshold_conflicts(config: Config) -> Problems:
    if config.threshold and not config.has_scores:
        yield ("threshold",), "no model has a score. Add a score, or remove threshold."
    stated = {("models", name, "threshold"): m.threshold for name, m in config.models.items()}
    for key, threshold in [(("threshold",), config.threshold), *stated.items()]:
        if threshold and threshold.per_class and config.task != "multilabel":
            yield key, "per_class is for `task: multilabel`. State that, or give one threshold."
        if threshold and threshold.rule == "cost" and not config.costs:
            yield key, "the rule cost needs costs: {false_positive: …, false_negative: …}."
