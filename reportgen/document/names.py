"""What the report, its classes and its metrics are called in the document's language."""

from reportgen.document.locale import LONGEST_NAME, Locale, shortened
from reportgen.metrics.registry import split_name
from reportgen.result.report import Result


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

    def answer(self, answer: str) -> str:
        """A class as it is spelt, or the locale's words for the answers that are no class."""
        if answer in self._result.data.classes:
            return answer
        abstains = any(model.abstain for model in self._result.config.models.values())
        return self._say("abstention.or_invalid" if abstains else "errors.invalid")

    def group(self, value: str, longest: int = LONGEST_NAME) -> str:
        """The value of a slice, a sample or a grade, with a word of its own for empty cells."""
        return shortened(value, longest) or self._say("common.empty")

    def metric(self, name: str) -> str:
        return self._say.metric(name, self._result.config.beta)

    def question(self, metric: str) -> str:
        """The question that the metric answers in this task."""
        key = f"metrics.{split_name(metric)[0]}.question"
        return self._say(key, label=shortened(self.positive, 24))
