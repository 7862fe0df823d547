"""Says which model or period a text is about. With a single model, its name is left out."""

from reportgen.document.blocks import Heading
from reportgen.document.locale import LONGEST_NAME, Locale, shortened
from reportgen.result.report import Result

LONGEST_IN_TITLE = 48  # what a line of a half-width caption holds


class Phrases:
    def __init__(self, result: Result, say: Locale) -> None:
        self._say = say
        self._several = len(result.config.models) > 1
        self._period = result.monitor.judged if result.monitor else None

    def about(self, name: str | None, sentence: str) -> str:
        return self.about_all([name] if name else [], sentence)

    def about_all(self, names: list[str], sentence: str) -> str:
        if not (names and self._several):
            return sentence
        return self._say("common.about", models=names, sentence=sentence)

    def labelled(self, name: str | None, text: str, longest: int = LONGEST_NAME) -> str:
        """The text with the model's name before it, if there are several models."""
        if name is None or not self._several:
            return text
        return self._say("common.labelled", label=shortened(name, longest), text=text)

    def titled(self, title: str, name: str, longest: int = LONGEST_IN_TITLE) -> str:
        """The title with the model's name after it, if there are several models."""
        if not self._several:
            return title
        return self._say("common.labelled", label=title, text=shortened(name, longest))

    def model_heading(self, name: str) -> str:
        return shortened(name) if self._several else ""

    def model_label(self, name: str) -> str:
        """The model's name in a legend, which needs a word even for a single model."""
        return shortened(name) if self._several else self._say("common.the_model")

    def period_heading(self, key: str, scope: str = "") -> Heading:
        """A section's heading. In monitoring it names the period that the section describes."""
        text = f"{self._say(key)} · {self._period}" if self._period else self._say(key)
        return Heading(text, scope, is_major=True)
