"""One entry under `models`."""

from pydantic import model_validator

from reportgen.config.base import ConfigSection, Text, Texts, about
from reportgen.config.source import Source
from reportgen.config.threshold import AnyThreshold


class Abstain(ConfigSection):
    """When a model declines to answer, and how those rows count."""

    answers: Texts = about("Answers that decline to choose a class, such as unsure.", ())
    below: float | None = about("Abstain when the confidence or the top score is under this.")
    class_: Text | None = about("Count those rows as predictions of this class.", alias="class")

    @model_validator(mode="after")
    def _says_when(self) -> "Abstain":
        if not self.answers and self.below is None:
            raise ValueError("say when the model abstains, with answers or below.")
        return self


class Model(Source):
    """One model: where its outputs are, and which columns hold them."""

    score: Text | None = about("A probability of the positive class, or any score that ranks.")
    score_for: Text | None = about("The class that high scores point to, if not the positive one.")
    scores: dict[Text, Text] | Text | None = about(
        'One score per class: {class: column}, a pattern such as "p_{class}", or a vector column.'
    )
    prediction: Text | None = about("The predicted class.")
    confidence: Text | None = about("The probability of whichever class was predicted.")
    map: dict[Text, Text] = about('The class that an answer means, as in {"Yes.": yes}.', {})
    ignore: Texts = about("Outputs that mean that the row was not scored, such as -1.", ())
    logits: bool = about("Apply the sigmoid to a score, or the softmax to scores, first.", False)
    abstain: Abstain | None = about("When the model declines to answer.")
    threshold: AnyThreshold | None = about("Overrides the top-level threshold.")

    @property
    def is_scored(self) -> bool:
        return bool(self.score or self.scores or self.confidence)

    @model_validator(mode="after")
    def _outputs_fit_together(self) -> "Model":
        if not (self.is_scored or self.prediction):
            raise ValueError("name the model's column with score, scores or prediction.")
        if sum(map(bool, (self.score, self.scores, self.confidence))) > 1:
            raise ValueError("give only one of score, scores and confidence.")
        if self.confidence and not self.prediction:
            raise ValueError("confidence needs prediction, to say which class it is about.")
        if self.score_for and not self.score:
            raise ValueError("score_for describes a single score. Add score, or remove it.")
        if self.threshold and not self.is_scored:
            raise ValueError("a threshold needs a score. Add score, or remove threshold.")
        if self.map and not self.prediction:
            raise ValueError("map reads the answers in prediction. Add prediction, or remove map.")
        if self.logits and not (self.score or self.scores):
            raise ValueError("logits describes score or scores. Add one, or remove logits.")
        if self.abstain and self.abstain.answers and not self.prediction:
            raise ValueError("abstain.answers are read from prediction. Add it, or use below.")
        if self.abstain and self.abstain.below is not None and not self.is_scored:
            raise ValueError("abstain.below needs a confidence or scores. Add one, or use answers.")
        return self
