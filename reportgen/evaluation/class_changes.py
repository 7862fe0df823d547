"""Which classes got worse: each class's paired difference from the baseline."""

from collections.abc import Iterator, Mapping

from reportgen.evaluation.comparisons import difference, with_outcome
from reportgen.inference.significance import holm
from reportgen.result.class_changes import ClassChange
from reportgen.result.model import ModelResult
from reportgen.tasks.task import Measurement


def with_class_changes(
    models: Mapping[str, ModelResult], measured: Mapping[str, Measurement], baseline: str
) -> dict[str, ModelResult]:
    """Adds to each challenger its change from the baseline in each class.

    P-values are Holm-corrected across classes and challengers. Classes that got worse come first,
    then by the size of the fall.
    """
    settings = measured[baseline].settings
    level = settings.confidence.level
    found = [
        (name, change)
        for name in models
        if name != baseline
        for change in _changes(models, measured, baseline, name)
        if change.difference.p_value is not None
    ]
    corrected = holm([change.difference.p_value or 0.0 for _, change in found])
    by_model: dict[str, list[ClassChange]] = {}
    for (name, change), p_value in zip(found, corrected, strict=True):
        metric = settings.metrics[change.metric]
        judged = with_outcome(
            metric, change.difference, p_value, tests=len(found), rows=0, level=level
        )
        judged = judged.replacing(rows_needed=None)
        by_model.setdefault(name, []).append(change.replacing(difference=judged))
    for changes in by_model.values():
        changes.sort(key=lambda each: (each.difference.outcome != "worse", each.difference.value))
    return {name: each.replacing(class_changes=by_model.get(name)) for name, each in models.items()}


def _changes(
    models: Mapping[str, ModelResult], measured: Mapping[str, Measurement], baseline: str, name: str
) -> Iterator[ClassChange]:
    settings = measured[baseline].settings
    for label, metric, test in measured[baseline].class_tests(measured[name]):
        before, after = (models[each].per_class[label][metric] for each in (baseline, name))
        change = difference(settings.metrics[metric], before, after, test, settings.confidence)
        yield ClassChange(label=label, metric=metric, difference=change)
