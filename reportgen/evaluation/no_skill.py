"""What a constant answer or a random ranking would score."""

from reportgen.result.report import Result
from reportgen.tasks.registry import TASKS


def no_skill_values(result: Result) -> dict[str, float]:
    """The score of a constant answer or a random ranking, for each reported metric with one.

    It needs only the classes' shares, so it serves saved reports too.
    """
    data, models = result.data, result.models.values()
    if not models or sum(share > 0 for share in data.shares.values()) < 2:
        return {}
    has_probabilities = any(model.scores == "probabilities" for model in models)
    metrics = result.config.metric_set
    reported = {name: metrics[name] for model in models for name in model.metrics}
    possible = {
        name: metric
        for name, metric in reported.items()
        if has_probabilities or metric.needs != "probabilities"
    }
    values = TASKS[result.task].no_skill(possible, data)
    return {name: value for name, value in values.items() if value is not None}
