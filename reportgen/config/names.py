"""The names by which a config may call a metric, and what to offer for an unknown name."""

import re
from collections.abc import Iterable
from contextvars import ContextVar
from difflib import SequenceMatcher
from functools import partial
from typing import Annotated

from pydantic import AfterValidator, Field

from reportgen.config.base import Text
from reportgen.core.errors import choices_for, quoted
from reportgen.metrics.on_request import TOP_K, USUAL_KS, top_k_metrics
from reportgen.metrics.registry import average_names, built_in_metrics, split_name

# What to offer for a key, a rule or a metric that does not exist.
#
# Names that look alike often mean different things, as `fdr` and `fpr` do, or `max_recall` and
# `min_recall`. So only a slip of the fingers or a known synonym is answered with one name.

SYNONYMS = {
    "auroc": "roc_auc",
    "c_statistic": "roc_auc",
    "pr_auc": "average_precision",
    "ap": "average_precision",
    "tnr": "specificity",
    "f1_score": "f1",
    "brier_score": "brier",
    "acc": "accuracy",
    "min_sensitivity": "min_recall",
    "min_tpr": "min_recall",
    "min_ppv": "min_precision",
    "pos_label": "positive_label",
    "positive": "positive_label",
    "positive_class": "positive_label",
    "favorable": "favourable",
    "minimum": "min",
    "maximum": "max",
}
SHORTEST_WITH_TYPOS = 4  # in a shorter word, another letter makes another word
LIKENESS = 0.8


def safe_suggestion(typed: str, choices: Iterable[str]) -> str:
    """Offers one choice if `typed` is a typo or a synonym of it alone, or else the nearest few."""
    choices, words = list(choices), _words(typed[:200])
    meant = [name for name in choices if _is_same(words, name)] or [
        name for name in choices if _is_mistyped(words, _words(name))
    ]
    if len(meant) == 1:
        return f"Did you mean {quoted(meant[0])}?"
    return choices_for(typed, meant or choices)


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.casefold())


def _is_same(words: list[str], name: str) -> bool:
    own = _words(name)
    is_rearranged = "".join(words) == "".join(own) or sorted(words) == sorted(own)
    return is_rearranged or SYNONYMS.get("_".join(words)) == name


def _is_mistyped(words: list[str], own: list[str]) -> bool:
    return len(words) == len(own) and all(map(_is_slip, words, own))


def _is_slip(typed: str, word: str) -> bool:
    if typed in (word, f"{word}s"):
        return True
    if min(len(typed), len(word)) < SHORTEST_WITH_TYPOS:
        return False
    is_alike = SequenceMatcher(None, typed, word).ratio() >= LIKENESS
    # A prefix such as "un" or "im" turns the meaning round.
    return typed[0] == word[0] and (is_alike or sorted(typed) == sorted(word))


# The names by which a config may call a metric.

# These compare two samples or two groups, so they are not in the registry of metrics.
PSI = "psi"
DISPARITIES = ("selection_ratio", "recall_gap", "fpr_gap", "precision_gap")

USUAL_NAMES = {
    "sensitivity": "recall",
    "tpr": "recall",
    "ppv": "precision",
    "auc": "roc_auc",
    "auprc": "average_precision",
}


def usual_name(typed: str) -> str:
    """The name that report.json has for a metric: `sensitivity_macro` gives `recall_macro`."""
    base, average = split_name(typed.lower())
    return USUAL_NAMES.get(base, base) + (f"_{average}" if average else "")


def built_in_names() -> list[str]:
    """The names that editors and messages suggest: every built-in metric and average."""
    return built_in_metrics().adding(top_k_metrics(USUAL_KS)).names


def _names(*others: str) -> list[str]:
    return [*built_in_names(), *USUAL_NAMES, *others]


def is_reserved(name: str) -> bool:
    """Whether a config already means something by this name."""
    return name in _names(*_ONLY_GATED) or bool(TOP_K.match(name))


# While a config is validated, its `metrics` as they were given: a gate cannot see them otherwise.
OWN_METRICS: ContextVar[object] = ContextVar("own_metrics", default=None)


def _own_names() -> list[str]:
    given = OWN_METRICS.get()
    own = {str(key).lower(): each for key, each in given.items()} if isinstance(given, dict) else {}
    formulas = (key for key, each in own.items() if isinstance(each, dict) and each.get("formula"))
    return [*own, *average_names(formulas)]


def _one_of(others: tuple[str, ...], typed: str) -> str:
    names = _names(*others, *_own_names())
    if usual_name(typed) not in names and not TOP_K.match(usual_name(typed)):
        raise ValueError(f"{quoted(typed)} is not a metric. {safe_suggestion(typed, names)}")
    return typed


_ONLY_GATED = (PSI, *DISPARITIES)
MetricName = Annotated[Text, AfterValidator(partial(_one_of, ())), Field(examples=_names())]
GatedName = Annotated[
    Text, AfterValidator(partial(_one_of, _ONLY_GATED)), Field(examples=_names(*_ONLY_GATED))
]
