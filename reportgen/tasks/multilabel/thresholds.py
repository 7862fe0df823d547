"""A threshold for each class, and the one Threshold that holds them all."""

from collections.abc import Mapping

from reportgen.facts import Facts
from reportgen.fields import Field, PredictedClasses, Prediction
from reportgen.result.model import Threshold
from reportgen.sources.spelling import class_key
from reportgen.tasks.binary.decision_rule import DecisionRule
from reportgen.tasks.settings import Settings


def stated_thresholds(model: str, facts: Facts, settings: Settings) -> list[Threshold | None]:
    """Each class's entry in the config's `per_class`; None where it has none."""
    stated = settings.config.threshold_of(model)
    if not (stated and stated.per_class):
        return [None] * len(facts.classes)
    values = {facts.named[name]: value for name, value in stated.per_class.items()}
    fixed = Threshold(value=None, rule="fixed", stated=True, reason=stated.reason)
    return [
        fixed.replacing(value=values[index]) if index in values else None
        for index in range(len(facts.classes))
    ]


def combined(by_class: Mapping[str, Threshold]) -> Threshold:
    """The classes' thresholds as one. It has a value only if they share one, not tuned."""
    first, *others = by_class.values()
    if first.tuned_on is None and all(each == first for each in others):
        return first
    return first.replacing(value=None, no_cut=None, low=None, high=None, per_class=dict(by_class))


def of_each_class(threshold: Threshold, facts: Facts) -> list[Threshold]:
    """The inverse of `combined`. A class that came after the tuning is never predicted."""
    if threshold.per_class is None:
        return [threshold] * len(facts.classes)
    by_key = {class_key(name): each for name, each in threshold.per_class.items()}
    untuned = threshold.replacing(per_class=None, no_cut="one-class")
    return [
        threshold.per_class.get(name) or by_key.get(class_key(name), untuned)
        for name in facts.classes
    ]


def predicted_classes(model: str, threshold: Threshold, facts: Facts) -> PredictedClasses:
    """The field that holds the classes that the model predicts at this threshold."""
    values = [DecisionRule.of(model, each).threshold for each in of_each_class(threshold, facts)]
    return PredictedClasses(model, tuple(value for value in values if value is not None) or None)


def answer_fields(predicted: PredictedClasses, facts: Facts) -> tuple[Field, ...]:
    """The predicted classes and, if the model is judged by answers that may list more, its mark."""
    is_marked = predicted.thresholds is None and predicted.model in facts.invalid_answers
    return (predicted, Prediction(predicted.model)) if is_marked else (predicted,)
