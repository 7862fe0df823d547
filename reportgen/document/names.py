"""How the report, its classes, its metrics and their values are written."""

import re
from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import BaseModel

from reportgen.checks.gates.rule import clears
from reportgen.core.estimate import Estimate
from reportgen.document import numbers
from reportgen.document.locale import LONGEST_NAME, Locale, shortened
from reportgen.metrics.registry import split_name
from reportgen.result.judgement import GateResult
from reportgen.result.report import Result
from reportgen.sources.spelling import class_key

# What the report, its classes and its metrics are called in the document's language.


class DisplayNames:
    def __init__(self, result: Result, say: Locale) -> None:
        self._result, self._say = result, say
        self.kind = say("monitor.kind" if result.monitor else "summary.kind")
        self.title = shortened(result.config.title or self.kind, 200)
        self.date = f"{result.provenance.created:%Y-%m-%d}"

    @property
    def positive(self) -> str:
        return self._result.data.positive_label or self._result.data.classes[0]

    @property
    def negative(self) -> str:
        others = (label for label in self._result.data.classes if label != self.positive)
        return next(others, self._say("data.other_class"))

    def answer(self, answer: str, model: str) -> str:
        """A class as it is spelt, or what the model's other answers are."""
        if answer in self._result.data.classes:
            return answer
        return self._say(f"abstention.column.{self.other_answers(model)}")

    def other_answers(self, model: str) -> Literal["abstained", "invalid", "both"]:
        """What the model's answers outside the classes are. The matrix has one column for them."""
        result = self._result
        abstain = result.config.models[model].abstain
        if not abstain or abstain.class_ or result.estimate(model, "coverage").value == 1:
            return "invalid"
        return "both" if model in result.data.invalid_answers else "abstained"

    def group(self, value: str, longest: int = LONGEST_NAME) -> str:
        """The value of a slice, a sample or a grade, with a word of its own for empty cells."""
        return shortened(value, longest) or self._say("common.empty")

    def metric(self, name: str) -> str:
        return self._say.metric(name, self._result.config.beta)

    def question(self, metric: str) -> str:
        """The question that the metric answers in this task."""
        key = f"metrics.{split_name(metric)[0]}.question"
        return self._say(key, label=shortened(self.positive, 48))


# The one place where `class_names` is applied: a Result whose classes print as the author asks.

# The fields, and the facts of findings, that hold a class, a list of them or a mapping from them.
# So does any field whose name ends in one of the endings.
CLASS_FIELDS = {"labels", "counts", "shares", "actual", "predicted", "missed", "class_", "answers"}
CLASS_ENDINGS = ("label", "class", "classes", "class_curves", "class_shares", "class_confusion")
CLASS_FACTS = {"label", "classes", "other", "largest", "smallest"}
CHINESE_WORD = re.compile("[\u4e00-\u9fff]{2,6}")


class NamedClass(str):
    """Equal to the class, so that it finds the class's numbers, but printed as its name."""

    name: str

    @classmethod
    def of(cls, label: str, name: str) -> Self:
        named = cls(label)
        named.name = name
        return named

    def __str__(self) -> str:
        return self.name

    def __format__(self, format_spec: str) -> str:
        return format(self.name, format_spec)


def with_class_names(result: Result) -> Result:
    """A copy for wording, in which every class that has a name is a NamedClass."""
    names = {class_key(typed): name for typed, name in result.config.class_names.items()}
    named = {
        label: NamedClass.of(label, names[class_key(label)])
        for label in result.data.classes
        if class_key(label) in names
    }
    return _renamed(result, named, holds_classes=False) if named else result


def own_class_words(result: Result) -> dict[str, str]:
    """The two classes by their names, for `{positive_class}` and `{negative_class}` in a phrase.

    A class with no name is left out, unless it is itself a Chinese word such as 违约.
    """
    positive, classes = result.data.positive_label, result.data.classes
    return {
        "positive_class" if label == positive else "negative_class": shortened(label, 24)
        for label in classes
        if positive and (label == positive or len(classes) == 2)
        if isinstance(label, NamedClass) or CHINESE_WORD.fullmatch(label)
    }


def _renamed(node: Any, named: Mapping[str, NamedClass], *, holds_classes: bool) -> Any:
    if isinstance(node, BaseModel):
        fields = {key: _field(key, value, named) for key, value in node if key != "config"}
        return node.model_copy(update=fields)
    if isinstance(node, dict):
        return {
            named.get(key, key) if holds_classes else key: _renamed(
                value, named, holds_classes=False
            )
            for key, value in node.items()
        }
    if isinstance(node, list) and node and not isinstance(node[0], float):
        return [_renamed(item, named, holds_classes=holds_classes) for item in node]
    return named.get(node, node) if holds_classes and isinstance(node, str) else node


def _field(key: str, value: Any, named: Mapping[str, NamedClass]) -> Any:
    if key == "facts":
        return {
            name: _renamed(fact, named, holds_classes=name in CLASS_FACTS)
            for name, fact in value.items()
        }
    return _renamed(value, named, holds_classes=key in CLASS_FIELDS or key.endswith(CLASS_ENDINGS))


# A metric's values as text, with the same number of decimals throughout a document.


class MetricFormat:
    def __init__(self, result: Result, say: Locale) -> None:
        self._result, self._say, self._metrics = result, say, result.config.metric_set
        self._digits: dict[str, int] = {}
        self.level = f"{result.provenance.level * 100:g}%"
        self.has_intervals = result.config.intervals != "off"

    def digits(self, metric: str) -> int:
        """The metric's decimals: three, or more if gates, intervals or differences need them."""
        if metric not in self._digits:
            self._digits[metric] = self._needed_digits(metric)
        return self._digits[metric]

    def gate_digits(self, gate: GateResult) -> int:
        """Enough decimals for the printed value to agree with the gate's recorded outcome."""
        usual = self._usual_digits(gate.metric)
        if gate.tested is None:
            return usual
        boundary = gate.boundary(self._metrics)
        is_cleared = clears(gate, gate.tested, self._metrics)
        return numbers.digits_against(gate.tested, boundary, passed=is_cleared, least=usual)

    def number(self, metric: str, value: float | None, *, signed: bool = False) -> str:
        if value is None:
            return self._say("common.undefined")
        text = numbers.decimal(value, self.digits(metric))
        return numbers.with_sign(text, value) if signed else text

    def interval(self, metric: str, estimate: Estimate, *, signed: bool = False) -> str:
        low, high = estimate.low, estimate.high
        if low is None or high is None:
            return ""
        digits = self.digits(metric)
        ends = self.number(metric, low, signed=signed), self.number(metric, high, signed=signed)
        if low != high and ends[0] == ends[1]:
            text = self._say("common.narrow_range", step=numbers.decimal(10**-digits, digits))
            return numbers.printed_range(text, *ends)
        # An end a hair under 1 would take a line of nines; rounded outwards, it still holds.
        is_nearly_1 = 0 < 1 - high < min(1e-5, (1 - low) / 100)
        text = self._say(
            "common.signed_range" if signed or low < 0 else "common.range",
            low=ends[0],
            high=self.number(metric, 1 if is_nearly_1 else high, signed=signed),
        )
        return numbers.printed_range(text, *ends)

    def with_interval(self, metric: str, estimate: Estimate, *, signed: bool = False) -> str:
        """A value with its interval in brackets, for a sentence."""
        text = self.number(metric, estimate.value, signed=signed)
        interval = self.interval(metric, estimate, signed=signed)
        return self._say("common.aside", text=text, aside=interval) if interval else text

    def about_intervals(self, key: str) -> str:
        """The locale's sentence about the intervals and their level. Empty if none are shown."""
        return self._say(key, level=self.level) if self.has_intervals else ""

    def _needed_digits(self, metric: str) -> int:
        result, usual = self._result, self._usual_digits(metric)
        needed = [
            self.gate_digits(gate)
            for gate in result.gates
            if gate.metric == metric and not (gate.slice or gate.class_)
        ]
        if metric != "cost":
            estimates = (result.leading(name, metric) for name in result.models)
            needed += [_interval_digits(each, usual) for each in estimates]
        for name, compared in result.comparisons.items():
            if metric in compared and compared[metric].outcome in ("better", "worse"):
                pair = (result.leading(each, metric).value for each in (name, result.baseline))
                needed.append(numbers.digits_apart(*pair, least=usual))
        return max([usual, *needed])

    def _usual_digits(self, metric: str) -> int:
        if not ((entry := self._metrics.get(metric)) and entry.has_own_scale):
            return numbers.DECIMALS
        sizes = [
            abs(self._result.estimate(name, metric).value or 0) for name in self._result.models
        ]
        if metric == "cost":
            return 0 if all(size >= 1000 or size % 1 == 0 for size in sizes) else 2
        least = min(sizes, default=0)
        return 0 if least >= 1000 else 2 if least >= 2 else numbers.DECIMALS


def _interval_digits(estimate: Estimate, least: int) -> int:
    """The decimals that tell an interval's ends apart. More are allowed next to 0 and 1."""
    is_extreme = estimate.value is not None and abs(estimate.value - round(estimate.value)) < 0.001
    return min(
        numbers.digits_apart(estimate.low, estimate.high, least=least), 5 if is_extreme else 4
    )
