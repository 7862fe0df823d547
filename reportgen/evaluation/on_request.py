"""Refuses `top_k`, `ordered` and `abstain` where they cannot serve, and gates that lack them."""

from reportgen.config.job import KeyPath, Problems
from reportgen.config.metric_names import usual_name
from reportgen.config.schema import Config
from reportgen.errors import listing
from reportgen.facts import Facts
from reportgen.metrics.on_request import RequestedMetric
from reportgen.sources.spelling import as_number
from reportgen.tasks.registry import TASKS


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
