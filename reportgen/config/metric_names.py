"""The names by which a config may call a metric."""

from functools import partial
from typing import Annotated

from pydantic import AfterValidator, Field

from reportgen.config.base import Text
from reportgen.config.suggestions import safe_suggestion
from reportgen.errors import quoted
from reportgen.metrics.on_request import TOP_K, USUAL_KS, top_k_metrics
from reportgen.metrics.registry import built_in_metrics, split_name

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


def _one_of(others: tuple[str, ...], typed: str) -> str:
    names = _names(*others)
    if usual_name(typed) not in names and not TOP_K.match(usual_name(typed)):
        raise ValueError(f"{quoted(typed)} is not a metric. {safe_suggestion(typed, names, 80)}")
    return typed


_ONLY_GATED = (PSI, *DISPARITIES)
MetricName = Annotated[Text, AfterValidator(partial(_one_of, ())), Field(examples=_names())]
GatedName = Annotated[
    Text, AfterValidator(partial(_one_of, _ONLY_GATED)), Field(examples=_names(*_ONLY_GATED))
]
