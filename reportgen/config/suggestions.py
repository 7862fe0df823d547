"""What to offer for a key, a rule or a metric that does not exist.

Names that look alike often mean different things, as `fdr` and `fpr` do, or `max_recall` and
`min_recall`. So only a slip of the fingers or a known synonym is answered with one name.
"""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from reportgen.errors import listing, quoted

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


def safe_suggestion(typed: str, choices: Iterable[str], most: int = 60) -> str:
    """Offers one choice if `typed` is a typo or a synonym of it alone, or else lists them."""
    choices, words = list(choices), _words(typed[:200])
    meant = [name for name in choices if _is_same(words, name)] or [
        name for name in choices if _is_mistyped(words, _words(name))
    ]
    if len(meant) == 1:
        return f"Did you mean {quoted(meant[0])}?"
    return f"Choose from {listing(meant or choices, most)}."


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
