"""Settings that do not suit the data. They are refused rather than ignored."""

from reportgen.config.gate import same_sample
from reportgen.config.job import Job, KeyPath, Problems
from reportgen.config.names import PSI, usual_name
from reportgen.config.schema import Config
from reportgen.core.errors import InputError, listing, quoted, suggestion
from reportgen.evaluation.summary import chosen_headline
from reportgen.metrics.losses import LabelSetMetric
from reportgen.metrics.on_request import RequestedMetric
from reportgen.sample.facts import Facts
from reportgen.sources import limits
from reportgen.sources.spelling import as_number, class_key
from reportgen.tasks.registry import TASKS

# Refuses `top_k`, `ordered` and `abstain` where they cannot serve, and gates that lack them.


def unsuitable_requests(config: Config, facts: Facts) -> Problems:
    """The place in the config and the message of each such setting, headline metric or gate."""
    abstaining = [name for name, model in config.models.items() if model.abstain]
    honoured = TASKS[facts.task].optional_settings
    for key, problems_of in (("top_k", _unsuitable_top_k), ("ordered", _unknown_order)):
        if key in honoured:
            yield from problems_of(config, facts)
        elif getattr(config, key):
            yield (key,), "this needs three classes or more, and one class a row. Remove it."
    if "abstain" not in honoured:
        for name in abstaining:
            yield ("models", name, "abstain"), "this needs one class a row. Remove it."
    named: list[tuple[KeyPath, str]] = [(("headline",), usual_name(n)) for n in config.headline]
    named += [(("gates", index), gate.metric) for index, gate in enumerate(config.gates)]
    requested = config.metric_set.of_kind(RequestedMetric)
    for place, name in named:
        setting = requested[name].setting if name in requested else None
        if setting == "top_k" and setting not in honoured:
            yield place, f"{name} needs three classes or more, and one class a row."
        elif setting == "ordered" and not config.ordered:
            yield place, f"{name} needs `ordered: true`."
        elif setting == "abstain" and not abstaining:
            yield place, f"{name} needs a model with `abstain`."


def _unsuitable_top_k(config: Config, facts: Facts) -> Problems:
    classes = facts.classes
    if config.top_ks and not any(output.can_rank for output in facts.outputs.values()):
        yield ("top_k",), "no model has a score for every class. Add `scores`, or remove top_k."
    elif config.top_ks and max(config.top_ks) >= len(classes):
        most = max(config.top_ks)
        problem = f"the top {most} of {len(classes)} classes always hold the true one."
        yield ("top_k",), f"{problem} Give a number under {len(classes)}."


def _unknown_order(config: Config, facts: Facts) -> Problems:
    classes = facts.classes
    are_numbers = all(as_number(name) is not None for name in classes)
    are_letters = all(len(name) == 1 and name.isascii() for name in classes)
    if config.ordered and not (config.classes or are_numbers or are_letters):
        problem = f"the order of {listing(classes)} cannot be told from their names."
        yield ("ordered",), f"{problem} List them in `classes`, lowest first."


def require_suitable(job: Job, facts: Facts) -> None:
    """Raises an InputError that lists every setting that the task or the scores cannot serve."""
    unsuitable = TASKS[facts.task].unsuitable_settings(job.config, facts)
    if problems := [
        *unsuitable,
        *unsuitable_requests(job.config, facts),
        *_unsuitable_fairness(job.config, facts),
        *_nothing_to_average(facts),
        *_unsuitable_own_thresholds(job.config, facts),
        *_unsuitable_headline(job.config, facts),
        *_unsuitable_class_names(job.config, facts),
        *_unrunnable_gates(job, facts),
    ]:
        raise InputError("\n".join(job.origin.describe(*problem) for problem in problems))


def _unsuitable_fairness(config: Config, facts: Facts) -> Problems:
    if (settings := config.fairness) is None:
        return
    keys = set(map(class_key, facts.classes))
    if "fairness" not in TASKS[facts.task].optional_settings:
        yield ("fairness",), "this compares one decision a row. Use `slices` for multilabel."
    elif settings.favourable is None:
        yield (
            ("fairness",),
            "add `favourable`: the predicted class that a person would want, among "
            f"{listing(facts.classes)}. Where to be flagged is a harm, as with default or fraud, "
            "it is not the positive class.",
        )
    elif class_key(settings.favourable) not in keys:
        hint = suggestion(settings.favourable, facts.classes)
        yield ("fairness", "favourable"), f"{quoted(settings.favourable)} is not a class. {hint}"
    for column in config.fairness_columns:
        if (count := len(facts.slices[column])) > (most := limits.MAX_FAIRNESS_GROUPS):
            problem = f"{quoted(column)} has {count:,} groups, past the limit of {most}."
            yield ("fairness", "groups"), f"{problem} Merge some."


def _nothing_to_average(facts: Facts) -> Problems:
    if facts.unaveraged and facts.positive is not None:
        yield (
            ("average_without",),
            "of two classes only the positive one is scored, so nothing is averaged. Remove this.",
        )
    elif not facts.is_averaged.any():
        yield ("average_without",), "this lists every class. Leave one to average."


def _unsuitable_own_thresholds(config: Config, facts: Facts) -> Problems:
    for key, own in config.metrics.items():
        if own.threshold and key not in TASKS[facts.task].metric_names(config.metric_set):
            yield (
                ("metrics", key),
                "a metric at a threshold of its own needs two classes. Remove it, or score one "
                "class against the rest with `task: binary` and positive_label.",
            )


def _unsuitable_headline(config: Config, facts: Facts) -> Problems:
    task = TASKS[facts.task]
    for name in chosen_headline(config, task):
        if isinstance(
            config.metric_set.get(name), RequestedMetric
        ):  # `unsuitable_requests` checks these
            continue
        if name not in task.metric_names(config.metric_set):
            yield ("headline",), f"a {facts.task} task has no {name}. Remove it."
        elif config.metric_set[name].needs_costs and not config.costs:
            yield ("headline",), f"{name} needs costs: {{false_positive: …, false_negative: …}}."


def _unsuitable_class_names(config: Config, facts: Facts) -> Problems:
    shown = {class_key(name): name for name in facts.classes}
    for typed, name in config.class_names.items():
        if class_key(typed) in shown:
            shown[class_key(typed)] = name
        elif not config.monitor:  # the files of one run may well lack a class
            hint = suggestion(typed, facts.classes)
            yield ("class_names", typed), f"{quoted(typed)} is not a class. {hint}"
    if config.class_names and len(set(shown.values())) < len(shown):
        yield ("class_names",), "two classes would have the same name. Give each its own."


def _unrunnable_gates(job: Job, facts: Facts) -> Problems:
    task = TASKS[facts.task]
    metrics = job.config.metric_set
    for index, gate in enumerate(job.config.gates):
        key = ("gates", index)
        for typed in filter(None, (gate.sample, gate.against_sample)):
            if not any(same_sample(typed, name) for name in facts.samples):
                hint = suggestion(typed, facts.samples)
                yield key, f"no sample is called {quoted(typed)}. {hint}"
        if gate.metric == PSI or gate.compares_groups or gate.counts_flips:
            continue
        is_bare = gate.metric in metrics.averaged and not gate.class_
        if is_bare and facts.positive is None and (label := job.config.positive_label):
            average = task.averaged(gate.metric, job.config.average)
            yield (
                key,
                f"among {len(facts.classes)} classes, {gate.metric} could be that of "
                f"{quoted(label)}, the positive_label, or their average. Add `class: {label}`, or "
                f"write {average}.",
            )
        is_of_sets = isinstance(metrics[gate.metric], LabelSetMetric)
        if is_of_sets and gate.metric not in task.metric_names(metrics):
            yield key, f"{gate.metric} scores sets of classes, and needs `task: multilabel`."
        elif problem := task.unsuitable_gate(gate, metrics):
            yield key, problem
        baseline = [job.config.baseline_model] if gate.is_paired else []
        models = [*job.config.models_under(gate), *baseline]
        ranks = [name for name in models if facts.outputs[name].is_unbounded]
        if ranks and metrics[gate.metric].needs == "probabilities":
            yield key, f"{gate.metric} needs probabilities; {listing(ranks)} scores outside 0 to 1."
