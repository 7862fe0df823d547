"""The sentences of one language, from templates/locales/LANGUAGE/SUBJECT.yaml.

A placeholder names its format: `{auc:metric}`, `{label:name}`, `{rows:# row|# rows}`.
A key may have a variant for a task, as in `fix@multiclass`, which that task's reports use instead.
Any phrase may hold `{positive_class}` and `{negative_class}`, the author's names for the two.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from string import Formatter
from typing import Any

import yaml

from reportgen.config.metrics import OwnMetric
from reportgen.config.names import DISPARITIES, usual_name
from reportgen.config.schema import Language, TaskName
from reportgen.document import numbers
from reportgen.metrics.registry import split_name

NUMBER_FORMATS: dict[str, Callable[[float], str]] = {
    "metric": numbers.decimal,
    "percent": numbers.percent,
    "amount": numbers.amount,
    "ratio": numbers.ratio,
    "exact": numbers.exact,
    "threshold": numbers.threshold,
    "about": numbers.about,
}
LONGEST_NAME = 72
LONGEST_DEFINITION = 2000
MOST_LISTED = 6
CLASS_WORDS = ("positive_class", "negative_class")
TOP_K_KEY = re.compile(r"metrics\.top_(\d+)_accuracy\.(\w+)")  # every k has the same words
METRIC_KEY = re.compile(r"metrics\.([^.]+)\.(name|question|definition)")
# Control codes, the marks that reverse the direction of text, and what XML cannot hold.
UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)

# Chinese sets Latin words off by a space, and a placeholder may hold either script.
SCRIPT_CHANGE = re.compile("[\u4e00-\u9fff][A-Za-z0-9]|[A-Za-z0-9][\u4e00-\u9fff]")


class OwnWords(str):
    """Text that holds nothing of a user's, so its `backticks` may be shown as code."""


class Sentences(str):
    """Joined text that remembers its parts, since only some of them may be `OwnWords` or links."""

    parts: Sequence[str] = ()


def _of_parts(parts: Sequence[str]) -> Sentences:
    text = Sentences("".join(parts))
    text.parts = parts
    return text


def printable(text: str) -> str:
    """A user's text with its control codes spelt out."""
    return UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def shortened(text: str, longest: int = LONGEST_NAME) -> str:
    """The text on one line, cut in the middle if too long: names tend to differ at their ends."""
    text = re.sub(r"[\t\r\n\u2028\u2029]+", " ", printable(text))
    half = longest // 2
    return text if len(text) <= longest else f"{text[: half - 1]}…{text[-half:]}"


def width_of(text: str) -> int:
    """The text's width in Latin characters, of which a Chinese one takes two."""
    return sum(2 if ord(character) > 0x2E7F else 1 for character in text)


@cache
def texts(language: Language, subject: str) -> dict[str, str]:
    """One locale file, or the files of one folder, with the nested keys joined by dots."""
    if not subject.isidentifier():  # a user's template can ask for any key
        raise KeyError(subject)
    locale = files("reportgen.templates") / "locales" / language
    folder, loader = locale / subject, getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    sources = folder.iterdir() if folder.is_dir() else [locale / f"{subject}.yaml"]
    return {
        key: text
        for source in sources
        for key, text in _flattened(subject, yaml.load(source.read_text("utf-8"), loader))
    }


def _flattened(key: str, node: str | dict[str, Any]) -> Iterator[tuple[str, str]]:
    if isinstance(node, str):
        yield key, node
    else:
        for name, child in node.items():
            yield from _flattened(f"{key}.{name}", child)


class Locale(Formatter):
    """The sentences of one language. Call it with a key and the facts for its placeholders."""

    def __init__(
        self,
        language: Language,
        other_names: Mapping[str, str] | None = None,
        task: TaskName | None = None,
        own_metrics: Mapping[str, OwnMetric] | None = None,
        class_words: Mapping[str, str] | None = None,
    ) -> None:
        """`other_names` gives, for a metric, the name that the author knows it by."""
        self.language, self._other_names, self._task = language, other_names or {}, task
        self._own_metrics, self._class_words = own_metrics or {}, class_words or {}

    def __call__(self, key: str, /, **facts: object) -> str:
        if (own := METRIC_KEY.fullmatch(key)) and own[1] in self._own_metrics:
            return self._of_own_metric(own[1], own[2])
        if top := TOP_K_KEY.match(key):
            key, facts = f"metrics.top_k_accuracy.{top[2]}", facts | {"k": top[1]}
        if (text := self._text(key)) is None:
            raise KeyError(key)
        if "{" not in text:
            return OwnWords(text)
        said, parts = "", []
        for literal, name, format_spec, _ in self.parse(text):
            if name in CLASS_WORDS:
                facts[name] = self._class_words.get(name) or self(f"names.{name}")
            fact = self.format_field(facts[name], format_spec or "") if name else ""
            for piece in (literal, fact):
                gap = " " if SCRIPT_CHANGE.match(said[-1:] + piece[:1]) else ""
                said += gap + piece
                parts += [gap, piece]
        return _of_parts(parts) if any(isinstance(part, Sentences) for part in parts) else said

    def _of_own_metric(self, key: str, part: str) -> str:
        """The name, the question or the definition of a metric that the config defines."""
        own = self._own_metrics[key]
        if part == "name":
            return shortened(own.name or key)
        stated = shortened(own.stated, LONGEST_NAME if part == "question" else LONGEST_DEFINITION)
        facts: dict[str, object] = {"stated": stated, "share": f"{(own.max_fpr or 0) * 100:g}%"}
        kind: str = own.kind
        if own.threshold:
            rule, target = own.threshold.rule, own.threshold.value or 0.0
            kind = "at_fixed_threshold" if rule == "fixed" else kind
            rule_key = "share" if rule == "capacity" and target < 1 else rule
            facts["metric"] = self.metric(usual_name(own.metric or ""))
            facts["where"] = self(
                f"own_metrics.where.{rule_key}", target=target, share=f"{target * 100:g}%"
            )
        text = self(f"own_metrics.{kind}.{part}", **facts)
        if part == "question":
            return text
        direction = "higher" if own.entry().higher_is_better else "lower"
        return self.joined(text, self(f"own_metrics.{direction}"))

    def has(self, key: str) -> bool:
        return self._text(key) is not None

    def if_any(self, key: str, /, **facts: object) -> str:
        """A sentence that only some tasks have; empty for the others."""
        return self(key, **facts) if self.has(key) else ""

    def _text(self, key: str) -> str | None:
        known = texts(self.language, key.partition(".")[0])
        return known.get(f"{key}@{self._task}", known.get(key))

    def format_field(self, value: Any, format_spec: str) -> str:
        if value is None:
            return self("common.undefined")
        if "|" in format_spec:
            one, many = format_spec.split("|")
            return (one if value == 1 else many).replace("#", numbers.amount(value))
        if format_spec == "name":
            return self("common.quoted", text=shortened(str(value)))
        if format_spec == "names":
            return self.listed(self.format_field(name, "name") for name in value)
        if format_spec == "lower":
            return _lowered(value)
        if format_spec and not isinstance(value, str):  # text has been formatted already
            return NUMBER_FORMATS[format_spec](value)
        return value if isinstance(value, Sentences) else printable(str(value))

    def listed(self, items: Iterable[str], most: int = MOST_LISTED) -> str:
        shown = list(items)
        if len(shown) > most:
            shown[most - 1 :] = [self("common.others", count=len(shown) - most + 1)]
        if len(shown) < 2:
            return "".join(shown)
        return self("common.and", most=self("common.comma").join(shown[:-1]), last=shown[-1])

    def joined(self, *sentences: str | None) -> str:
        parts = [part for each in sentences if each for part in (self("common.space"), each)][1:]
        return _of_parts(parts)

    def metric(self, name: str, beta: float | None = None) -> str:
        """The display name of a metric, with its average."""
        base, average = split_name(name)
        if (rate := base.removesuffix("_gap")) != base and rate in self._other_names:
            text = self("names.gap", metric=self.metric(rate))
        elif base in self._other_names or base in DISPARITIES:
            text = self(f"names.{self._other_names.get(base, base)}")
        else:
            text = self(f"metrics.{base}.name")
        if base == "f_beta" and beta not in (None, 1):
            text = f"F{beta:g}"
        if average:
            return self("common.averaged", metric=text, average=self(f"common.average.{average}"))
        return text


def _lowered(text: str) -> str:
    """`mid_sentence`, for text that must keep its parts and its links."""
    if not (isinstance(text, Sentences) and text):
        return mid_sentence(printable(text))
    first, *others = filter(None, text.parts)
    lowered = type(text)(mid_sentence(text))
    vars(lowered).update(vars(text), parts=[_lowered(first), *others])
    return lowered


def mid_sentence(text: str) -> str:
    """The text without its first capital, unless it starts with an acronym or a person's name."""
    keeps = not re.match("[A-Z][a-z ]", text) or text.startswith(("Brier", "Cohen", "Youden"))
    return text if keeps else text[0].lower() + text[1:]
