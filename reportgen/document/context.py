"""What every section is given: the result, and the small helpers that word it."""

import re
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from typing import TypeVar

from reportgen.config.inputs import CROSS
from reportgen.core.estimate import Estimate
from reportgen.document import numbers
from reportgen.document.blocks import Heading
from reportgen.document.chart import Pen, model_pens
from reportgen.document.locale import LONGEST_NAME, Locale, mid_sentence, shortened
from reportgen.document.names import DisplayNames, MetricFormat, own_class_words, with_class_names
from reportgen.document.task_wording import WORDINGS
from reportgen.metrics.registry import split_name
from reportgen.result.comparison import Summary
from reportgen.result.judgement import MonitoringConclusions
from reportgen.result.model import ModelResult
from reportgen.result.report import Result

# The notes that say what a table leaves out, leaves undefined or approximates.


class Caveats:
    def __init__(self, result: Result, say: Locale) -> None:
        self._result, self._say = result, say

    def only_models(self, names: Collection[str]) -> str:
        """A note that only these models are shown; empty if they are all the models."""
        count, total = len(names), len(self._result.models)
        return self._say("common.only_models", count=count, total=total) if count != total else ""

    def only_first(self, shown: int, total: int) -> list[str]:
        return [self._say("common.only_first", count=shown, total=total)] if shown < total else []

    def undefined(self, estimates: Iterable[tuple[str, Estimate | None]]) -> list[str]:
        """One sentence for each cause, naming the metrics that it leaves undefined."""
        name, beta = self._say.metric, self._result.config.beta
        return self.undefined_by_name((name(metric, beta), each) for metric, each in estimates)

    def undefined_by_name(self, estimates: Iterable[tuple[str, Estimate | None]]) -> list[str]:
        """Like `undefined`, for estimates that come with their display names."""
        by_cause: dict[str, dict[str, None]] = {}
        for what, estimate in estimates:
            if estimate and estimate.reason:
                by_cause.setdefault(estimate.reason, {})[what] = None
        say = self._say
        return [
            say(
                "common.undefined_note",
                what=say.listed(mid_sentence(item) if n else item for n, item in enumerate(items)),
                count=len(items),
                cause=say(f"common.reasons.{key}"),
            )
            for key, items in by_cause.items()
        ]

    def binning(self) -> str:
        """A note on how far binned scores may move AUC and AP; empty if they were not binned."""
        if (binning := self._result.data.binning) is None:
            return ""
        auc, ap = map(numbers.at_most, (binning.roc_auc_error, binning.average_precision_error))
        return self._say("data.binned", bins=binning.bins, auc=auc, ap=ap)


# Says which model or period a text is about. With a single model, its name is left out.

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


# Which models and classes the document has room for, and the pen of each model.

T = TypeVar("T")

# The document stays bounded; report.json has every model.
MOST_SHOWN = 12
MOST_DETAILED = 3
MOST_CLASSES = 40
WEAKEST_CLASSES = 25  # shown of more than that


class Lineup:
    def __init__(self, result: Result) -> None:
        self._result = result
        self.ranked = result.conclusions.ranking
        self.several = len(result.config.models) > 1

    @property
    def focus(self) -> str:
        """The model that page 1 is about."""
        assert self._result.conclusions.focus is not None, "only with no labels is there none"
        return self._result.conclusions.focus

    @cached_property
    def pens(self) -> dict[str, Pen]:
        """Each model's pen: the clearest for the foremost or, in monitoring, in config order."""
        result = self._result
        order = result.config.models if result.monitor else [self.focus, *self.ranked]
        return model_pens(list(dict.fromkeys(order)), result.baseline)

    @cached_property
    def _by_precedence(self) -> list[str]:
        return list(dict.fromkeys([self.focus, self._result.baseline, *self.ranked]))

    def foremost(self, most: int) -> list[str]:
        """Up to `most` models, in config order: the focus, the baseline and the best others."""
        return [name for name in self._result.models if name in self._by_precedence[:most]]

    @cached_property
    def shown(self) -> dict[str, ModelResult]:
        return {name: self._result.models[name] for name in self.foremost(MOST_SHOWN)}

    @property
    def shown_best_first(self) -> list[str]:
        return [name for name in self.ranked if name in self.shown]

    @cached_property
    def detailed(self) -> dict[str, ModelResult]:
        """The models that get tables and figures of their own."""
        models = self._result.models
        most = MOST_DETAILED if len(models) <= MOST_DETAILED else 2
        return {name: models[name] for name in self.foremost(most)}

    def those_with(self, part: Callable[[ModelResult], T | None], most: int) -> dict[str, T]:
        """`part(model)` for up to `most` of the foremost models that have it, in config order."""
        if not (models := self._result.models):  # monitoring, before any label has come
            return {}
        chosen = [name for name in self._by_precedence if part(models[name]) is not None][:most]
        return {
            name: found
            for name, model in models.items()
            if name in chosen and (found := part(model)) is not None
        }

    def shown_classes(self, name: str) -> list[str]:
        """All of the model's classes or, of many, the weakest."""
        labels = list(self._result.models[name].per_class)
        if len(labels) <= MOST_CLASSES:
            return labels
        return self._result.conclusions.models[name].weakest_classes[:WEAKEST_CLASSES]


class Context:
    """A result and the helpers that word it. Behaviour belongs in a helper or in the section."""

    def __init__(self, result: Result) -> None:
        self.result = result = with_class_names(result)
        self.config, self.data, self.models = result.config, result.data, result.models
        self.metrics = result.config.metric_set
        self.conclusions = result.conclusions
        self.findings = [result.findings[index] for index in result.conclusions.finding_order]
        self.say = say = Locale(
            result.config.language,
            result.config.other_metric_names,
            result.task,
            result.config.metrics,
            own_class_words(result),
        )
        self.lineup = Lineup(result)
        self.format = MetricFormat(result, say)
        self.names = DisplayNames(result, say)
        self.phrases = Phrases(result, say)
        self.caveats = Caveats(result, say)
        self.wording = WORDINGS[result.task](result, say, self.names, self.format)

    @property
    def summary(self) -> Summary:
        assert self.result.summary, "only monitoring with no labels lacks one, and has no models"
        return self.result.summary

    @property
    def monitor_conclusions(self) -> MonitoringConclusions:
        assert self.conclusions.monitoring, "every monitoring result has them"
        return self.conclusions.monitoring


# Which of the metrics that were measured the document shows.


def is_wanted(context: Context, metric: str) -> bool:
    """True of the usual metrics, and of any other that page 1 or a gate names."""
    named = [*context.summary.headline, *(gate.metric for gate in context.config.gates)]
    return not context.metrics[metric].only_if_named or metric in named


def reported_metrics(context: Context) -> list[str]:
    """The metrics of the main table. Of a metric's three averages, only the leading one."""
    return [
        metric
        for metric in context.models[context.lineup.focus].metrics
        for base, average in [split_name(metric)]
        if is_informative(context, base)
        and (average is None or metric == context.result.reported_name(base))
    ]


def is_informative(context: Context, base: str) -> bool:
    """Whether it is wanted, and neither repeats another metric nor has nothing to measure."""
    if not is_wanted(context, base):
        return False
    if base == "invalid_rate":
        return any(context.result.estimate(name, base).value for name in context.models)
    if base == "f_beta":
        return context.config.beta != 1
    return base != "cost" or context.config.costs is not None


def f_metric(context: Context) -> str:
    return "f1" if context.config.beta == 1 else "f_beta"


# The order of slice values that have one of their own, such as age bands.

Place = tuple[float, ...]

# A dash after a digit is the "to" of a range, and no minus.
NUMBER = re.compile(r"(?:(?<![\w.])[-−])?\d+(?:,\d{3}(?!\d))*(?:\.\d+)?")
THOUSANDS = {"k": 1e3, "m": 1e6, "万": 1e4}
BELOW = re.compile(r"^\W*[<≤]|\b(less|under|below|up to|younger)\b|以下|小于|不足|低于|未满")
LEVELS = (
    *("very low", "low", "medium", "moderate", "high", "very high"),
    *("mild", "severe", "small", "large", "低", "中", "高"),
)
RANKS = dict(zip(LEVELS, (0, 1, 2, 2, 3, 4, 1, 3, 1, 3, 1, 2, 3), strict=True))


def in_own_order(values: Collection[str], *, are_grades: bool = False) -> list[str]:
    """The values in rising order, with empty cells last; as given if they have no order."""
    parts = [value.split(CROSS) for value in values]
    if len({len(each) for each in parts}) != 1:
        parts = [[value] for value in values]
    ordered = [all(_place(text) for text in column if text) for column in zip(*parts, strict=True)]
    if not (any(ordered) or are_grades):
        return list(values)
    keys = {
        value: [
            (not text, _place(text) if has_order else (), text.casefold())
            for text, has_order in zip(texts, ordered, strict=True)
        ]
        for value, texts in zip(values, parts, strict=True)
    }
    return sorted(values, key=keys.__getitem__)


def _place(text: str) -> Place:
    """The text's sort key, from a rank word or the numbers in it; empty if it has neither."""
    text = text.casefold()
    if text in RANKS:
        return (RANKS[text],)
    numbers = [
        float(found[0].replace(",", "").replace("−", "-"))
        * THOUSANDS.get(re.split(r"[^a-z万]", text[found.end() :])[0], 1)
        for found in NUMBER.finditer(text)
    ]
    return (numbers[0], 0 if BELOW.search(text) else 1, *numbers[1:]) if numbers else ()
