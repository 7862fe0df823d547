"""The classes that a config names, and which class a cell's text means."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from reportgen.config.job import Job, KeyPath
from reportgen.errors import listing, quoted
from reportgen.sources.spelling import MISSING, class_key, folded, tidy

Spellings = Mapping[str, float]  # a column's distinct texts, with the rows that hold each


def class_names(job: Job) -> Iterator[tuple[KeyPath, str]]:
    """Each class name in the config, with the key that holds it."""
    config = job.config
    yield from ((("classes",), name) for name in config.classes)
    if config.positive_label:
        yield ("positive_label",), config.positive_label
    for name, model in config.models.items():
        if model.score_for:
            yield ("models", name, "score_for"), model.score_for
        if isinstance(model.scores, dict):
            yield from ((("models", name, "scores"), key) for key in model.scores)
        yield from ((("models", name, "map"), meant) for meant in model.map.values())
        if model.abstain and model.abstain.class_:
            yield ("models", name, "abstain", "class"), model.abstain.class_
        if (threshold := config.threshold_of(name)) and threshold.per_class:
            owner = ("models", name) if model.threshold else ()
            yield from (((*owner, "threshold", "per_class"), key) for key in threshold.per_class)
    for index, gate in enumerate(config.gates):
        if gate.class_:
            yield ("gates", index, "class"), gate.class_


class ClassVocabulary:
    """Tells which class a text means, or that it is missing, given the classes in the config."""

    def __init__(self, job: Job, in_headers: Iterable[str], *, monitoring: bool) -> None:
        self._job = job
        config = job.config
        self.stated = config.classes
        # History may hold a stand-in for the second class, from before any row showed it.
        if monitoring and self.stated == (config.positive_label, f"not {config.positive_label}"):
            self.stated = ()
        self._listed: dict[str, list[str]] = defaultdict(list)
        for name in self.stated:
            if tidy(name) in self._listed[class_key(name)]:
                raise job.refusal(("classes",), f"{quoted(tidy(name))} is listed twice. Keep one.")
            self._listed[class_key(name)].append(tidy(name))
        self.config_spelling: dict[str, str] = {}  # each class as the config first spells it
        for _, name in class_names(job):
            self.config_spelling.setdefault(self.key(name), tidy(name))
        named = {folded(name) for name in (*self.config_spelling.values(), *in_headers)}
        self._missing = set(MISSING) - named | {""}
        self._ignored_labels = set(map(class_key, config.labels.ignore))
        self._maps = {name: self._map_of(name) for name in config.models}
        self._abstentions = {
            name: set(map(class_key, model.abstain.answers if model.abstain else ()))
            for name, model in config.models.items()
        }

    def _map_of(self, model: str) -> dict[str, str]:
        meanings: dict[str, str] = {}
        for answer, meant in self._job.config.models[model].map.items():
            if self.key(meanings.setdefault(self.key(answer), meant)) != self.key(meant):
                problem = f"{quoted(answer)} is spelt twice, for two classes. Keep one."
                raise self._job.refusal(("models", model, "map"), problem)
        return meanings

    def is_missing(self, text: str | None) -> bool:
        return text is None or folded(text) in self._missing

    def is_no_label(self, text: str) -> bool:
        """Whether a label is missing, or one of `labels.ignore`."""
        return self.is_missing(text) or class_key(text) in self._ignored_labels

    def meaning(self, model: str, answer: str) -> str:
        """The answer, or the class that the model's `map` gives for it."""
        return self._maps[model].get(self.key(answer), answer)

    def abstains(self, model: str, answer: str) -> bool:
        """Whether the answer is one of the model's `abstain.answers`."""
        return bool(self._abstentions[model]) and class_key(answer) in self._abstentions[model]

    def abstains_when_empty(self, model: str) -> bool:
        """Whether any missing answer abstains, since `abstain.answers` lists one, such as NA."""
        abstain = self._job.config.models[model].abstain
        return any(map(self.is_missing, abstain.answers if abstain else ()))

    def key(self, text: str) -> str:
        """The key that all spellings of a class share, unless `classes` lists them separately."""
        key = class_key(text)
        rivals = self._listed.get(key, ())
        if len(rivals) < 2:
            return key
        if tidy(text) not in rivals:
            raise self._job.refusal(
                ("classes",),
                f"{quoted(text)} could be any of {listing(rivals)}. Spell it as one of them.",
            )
        return f" ={tidy(text)}"

    def grouped(self, spellings: Spellings) -> dict[str, dict[str, float]]:
        """The spellings of each label, by its key. Those that are no label are left out."""
        groups: dict[str, dict[str, float]] = {}
        for text, rows in spellings.items():
            if not self.is_no_label(text):
                groups.setdefault(self.key(text), {})[text] = rows
        return groups

    def grouped_answers(self, model: str, spellings: Spellings) -> dict[str, dict[str, float]]:
        """The spellings of each answer, by its class's key. Blanks and abstentions are left out."""
        groups: dict[str, dict[str, float]] = {}
        for text, rows in spellings.items():
            if not (
                self.is_missing(meant := self.meaning(model, text)) or self.abstains(model, text)
            ):
                groups.setdefault(self.key(meant), {})[text] = rows
        return groups
