"""The sentences that each task builds from different numbers.

Where only the words differ, the locale key has a variant for the task instead.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from reportgen.config.schema import TaskName
from reportgen.document import numbers
from reportgen.document.locale import Locale, shortened
from reportgen.document.names import DisplayNames, MetricFormat
from reportgen.metrics.registry import AVERAGES
from reportgen.result.model import BinaryOutcomes, ModelResult
from reportgen.result.report import Result

DEFAULT_THRESHOLD = 0.5
FLAGS = {">=": "≥", "<=": "≤"}


@dataclass(frozen=True)
class TaskWording(ABC):
    """The Context holds the one of the result's task. `name` is always that of a model."""

    result: Result
    say: Locale
    names: DisplayNames
    format: MetricFormat

    def conclusion(self, name: str, lead_metric: str) -> str:
        """What a lone model gets right, in one line."""
        pooled = self.result.models[name].pooled.get("accuracy")
        return self.say(
            "summary.conclusion.accuracy",
            accuracy=self._leading(name, "accuracy"),
            baseline=(pooled and pooled.no_skill) or self.result.data.majority_accuracy,
        )

    def errors(self, name: str, *, against_baseline: bool = True) -> str:
        """The model's errors, counted in cases."""
        several = len(self.result.config.models) > 1
        who = self.say("summary.errors.model" if several else "summary.errors.it", model=name)
        counted = self._counted_errors(name, who, against_baseline=against_baseline)
        declined = self._abstentions(name)
        return self.say.joined(counted, declined) if declined else counted

    @abstractmethod
    def _counted_errors(self, name: str, who: str, *, against_baseline: bool) -> str: ...

    def _abstentions(self, name: str) -> str | None:
        """None unless some of the errors that were just counted are abstentions."""
        abstain, coverage = self.result.config.models[name].abstain, self._value(name, "coverage")
        if not abstain or abstain.class_ or coverage is None or coverage == 1:
            return None
        return self.say("abstention.among_errors", share=1 - coverage)

    @abstractmethod
    def threshold_choice(self, name: str) -> str:
        """How scores become answers: the threshold and its rule."""

    def aim(self, rule: str, target: float | None) -> str:
        """What a threshold rule optimises."""
        return self.say(f"threshold.rules.{rule}.aim", target=target, beta=self.result.config.beta)

    def balance(self) -> str:
        """The caption of the classes' shares."""
        data = self.result.data
        return self.say(
            "data.balance.caption", label=data.majority_label, accuracy=data.majority_accuracy
        )

    def against_constant(self, name: str) -> str:
        """The model beside the best constant answer."""
        accuracy, majority = self._value(name, "accuracy"), self.result.data.majority_accuracy
        digits = min(
            8, max(self.format.digits("accuracy"), numbers.digits_apart(accuracy, majority))
        )
        return self.say(
            "checklist.confusion_matrix.accuracy",
            accuracy=accuracy if accuracy is None else numbers.decimal(accuracy, digits),
            baseline=majority if majority is None else numbers.decimal(majority, digits),
            label=self.result.data.majority_label,
        )

    def f1_averages(self, name: str) -> str:
        values = {average: self._value(name, f"f1_{average}") for average in AVERAGES}
        without = self.result.data.unaveraged_classes
        return self.say.joined(
            self.say("performance.averages.values", **values),
            self.say("performance.averages.without", classes=without) if without else None,
        )

    def other_averages(self, name: str) -> str | None:
        """Any average of F1 that is not over the classes."""
        return None

    def leading_average(self, name: str) -> str:
        """The averages of F1, and which of them leads."""
        average = self.say(f"common.average.{self.result.config.stated_average or 'macro'}")
        return self.say.joined(
            self.f1_averages(name), self.say("checklist.average.stated", average=average)
        )

    def _value(self, name: str, metric: str) -> float | None:
        return self.result.estimate(name, metric).value

    def _leading(self, name: str, metric: str) -> float | None:
        return self.result.leading(name, metric).value


class BinaryWording(TaskWording):
    def conclusion(self, name: str, lead_metric: str) -> str:
        recall, precision = self._leading(name, "recall"), self._leading(name, "precision")
        if recall is None:  # no positive row
            return super().conclusion(name, lead_metric)
        key = "summary.conclusion.binary" if recall else "summary.conclusion.none_caught"
        label = shortened(self.names.positive, 48)
        return self.say(key, label=label, recall=recall, precision=precision)

    def _counted_errors(self, name: str, who: str, *, against_baseline: bool) -> str:
        say, result, label = self.say, self.result, self.names.positive
        if result.data.weighted:
            rates = {metric: self._value(name, metric) for metric in ("recall", "fpr")}
            return say("summary.errors.weighted", who=who, label=label, **rates)
        counts = result.models[name].confusion.outcomes(label)
        positives = counts.caught + counts.missed
        sentence = say(
            "summary.errors.binary", who=who, label=label, positives=positives, **counts._asdict()
        )
        if name == result.baseline or not against_baseline:
            return sentence
        before = result.models[result.baseline].confusion.outcomes(label)
        change = say("summary.errors.change", baseline=result.baseline, **before._asdict())
        return say.joined(sentence, change)

    def threshold_choice(self, name: str) -> str:
        say, config, threshold = self.say, self.result.config, self.result.models[name].threshold
        if config.models[name].abstain and not config.models[name].prediction:
            stated = config.threshold_of(name)
            value = stated.value if stated else DEFAULT_THRESHOLD
            return say("threshold.how.unless_abstaining", value=value)
        facts = {"flags": FLAGS[threshold.flags], "value": threshold.value}
        if threshold.rule in ("default", "fixed", "prediction"):
            return say(f"threshold.how.{threshold.rule}", **facts)
        rule = say(f"threshold.rules.{threshold.rule}.name")
        facts |= {"rule": rule, "aim": self.aim(threshold.rule, threshold.target)}
        if threshold.no_cut:
            cause = say(f"threshold.no_cut.{threshold.no_cut}")
            return say("threshold.how.no_cut", cause=cause, **facts)
        return say("threshold.how.rule", **facts)

    def leading_average(self, name: str) -> str:
        return self.say("checklist.average.binary")


class MulticlassWording(TaskWording):
    def _counted_errors(self, name: str, who: str, *, against_baseline: bool) -> str:
        say, data, mistakes = self.say, self.result.data, self.result.models[name].mistakes
        concluded = self.result.conclusions.models[name]
        wrong, total = concluded.wrong_weight, concluded.total_weight
        if not wrong:
            return say("summary.errors.none", who=who)
        key = "summary.errors.many_weighted" if data.weighted else "summary.errors.many"
        # Rounded by itself, 21.65% beside an accuracy of 78.35% could sum to 99.9%.
        right = round((total - wrong) / total * 100, 1)
        share = 1 - right / 100 if 0 < right < 100 else wrong / total
        overall = say(key, who=who, wrong=wrong, total=total, share=share)
        if not mistakes:  # a period that comes from the history lists none
            return overall
        top, tied = mistakes[0], concluded.commonest_mistake_is_tied
        facts = {"actual": top.actual, "share": numbers.percent(top.share)}
        if top.predicted not in data.classes and not tied:
            return say.joined(
                overall, say(f"abstention.commonest.{self.names.other_answers(name)}", **facts)
            )
        key = "summary.errors.common" if tied else "summary.errors.commonest"
        return say.joined(
            overall, say(key, predicted=self.names.answer(top.predicted, name), **facts)
        )

    def threshold_choice(self, name: str) -> str:
        has_predictions = self.result.config.models[name].prediction
        return self.say("threshold.how.prediction" if has_predictions else "threshold.how.highest")


class MultilabelWording(TaskWording):
    def conclusion(self, name: str, lead_metric: str) -> str:
        return self.say(
            "multilabel.conclusion",
            metric=self.names.metric(lead_metric),
            value=self._leading(name, lead_metric),
            exact=self._leading(name, "subset_accuracy"),
        )

    def _counted_errors(self, name: str, who: str, *, against_baseline: bool) -> str:
        say, model = self.say, self.result.models[name]
        caught, missed, added, _ = map(sum, zip(*outcomes_by_class(model).values(), strict=True))
        if not (missed or added):
            return say("summary.errors.none", who=who)
        overall = say(
            f"multilabel.errors.{'overall_weighted' if self.result.data.weighted else 'overall'}",
            who=who,
            exact=self._value(name, "subset_accuracy"),
            missed=missed,
            added=added,
            true=caught + missed,
            share=missed / (caught + missed or 1),
        )
        commonest = (say("multilabel.errors.commonest", **dict(top)) for top in model.mistakes[:1])
        return say.joined(overall, *commonest)

    def threshold_choice(self, name: str) -> str:
        say, threshold = self.say, self.result.models[name].threshold
        if threshold.rule == "prediction":
            return say("threshold.how.prediction")
        if threshold.per_class is None:
            key = "default" if threshold.rule == "default" else "shared"
            return say(f"multilabel.threshold.{key}", value=threshold.value)
        values = [each.value for each in threshold.per_class.values() if each.value is not None]
        if threshold.rule == "fixed":
            return say("multilabel.threshold.fixed", low=min(values), high=max(values))
        rule = {
            "rule": say(f"threshold.rules.{threshold.rule}.name"),
            "aim": self.aim(threshold.rule, threshold.target),
        }
        if not values:
            return say("multilabel.threshold.none", **rule)
        unmet = [label for label, each in threshold.per_class.items() if each.value is None]
        return say.joined(
            say("multilabel.threshold.rule", low=min(values), high=max(values), **rule),
            say("multilabel.threshold.no_cut", classes=unmet) if unmet else None,
        )

    def balance(self) -> str:
        say, data = self.say, self.result.data
        without = data.share_without_class
        return say.joined(
            say("multilabel.data.per_row", mean=sum(data.shares.values())),
            say("multilabel.data.without_class", share=without) if without else None,
        )

    def against_constant(self, name: str) -> str:
        return self.say(
            "checklist.confusion_matrix.hamming_loss",
            loss=self._value(name, "hamming_loss"),
            baseline=self.result.conclusions.no_skill.get("hamming_loss"),
        )

    def other_averages(self, name: str) -> str:
        say, without = self.say, self.result.data.share_without_class
        return say.joined(
            say("multilabel.averages.samples", value=self._value(name, "f1_samples")),
            say("multilabel.averages.without_class") if without else None,
        )


WORDINGS: dict[TaskName, type[TaskWording]] = {
    "binary": BinaryWording,
    "multiclass": MulticlassWording,
    "multilabel": MultilabelWording,
}


def outcomes_by_class(model: ModelResult) -> dict[str, BinaryOutcomes]:
    """The four counts of each class of a multilabel model."""
    return {label: each.outcomes(label) for label, each in (model.class_confusion or {}).items()}
