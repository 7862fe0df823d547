"""One entry under `metrics`, and the Metric that it adds to the run's set."""

import hashlib
import json
import math
import re
from collections.abc import Callable, Iterator
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, PlainSerializer, WithJsonSchema, model_validator

from reportgen.config.base import ConfigSection, Text, about
from reportgen.config.names import is_reserved, safe_suggestion, usual_name
from reportgen.config.threshold import AnyMetricThreshold
from reportgen.core.errors import listing, quoted
from reportgen.metrics.arithmetic import Term, evaluate, names_in, parse
from reportgen.metrics.metric import Metric
from reportgen.metrics.partial_roc import AT_OWN_THRESHOLD, OperatingMetric, partial_auc_metric
from reportgen.metrics.registry import split_name
from reportgen.metrics.user_defined import (
    CELLS,
    IN_FORMULAS,
    FormulaMetric,
    FunctionMetric,
    PayoffMetric,
)

MAX_METRICS = 30
Kind = Literal["payoff", "formula", "function", "at_threshold", "partial_auc"]


def _free_key(key: str) -> str:
    if not re.fullmatch(r"\w[\w-]{0,59}", key) or key != key.lower():
        raise ValueError(
            "call a metric by one short word in lower case, such as money_saved. "
            "`name` gives its title in the report."
        )
    if split_name(key)[1] or is_reserved(key):
        raise ValueError("this is the name of a built-in metric or of an average. Choose another.")
    return key


def _checked_formula(text: str) -> str:
    known, names = [*CELLS, *IN_FORMULAS], names_in(parse(text))
    for name in names:
        if usual_name(name) not in known:
            hint = safe_suggestion(name, known)
            raise ValueError(f"{quoted(name)} is neither a count nor a metric of them. {hint}")
    if not names:
        raise ValueError("this is a constant. Use tp, fp, fn, tn or a metric such as recall.")
    return text


def _checked_payoff(payoff: dict[str, Any]) -> dict[str, Any]:
    terms = dict(_terms(payoff))
    if not terms or len({len(key) for key in terms}) > 1:
        raise ValueError(
            "give either what tp, fp, fn and tn are worth, or a matrix by actual and predicted "
            "class, as in {cat: {dog: -5}}."
        )
    for key, term in terms.items():
        if len(key) == 1 and key[0] not in CELLS:
            raise ValueError(
                f"{quoted(key[0])} is none of {listing(CELLS)}. For a class, say what each "
                "prediction is worth, as in {cat: {dog: -5}}."
            )
        if not names_in(term) and math.isnan(evaluate(term, {})):
            raise ValueError(f"{'.'.join(key)} has no finite value. Is it a division by zero?")
    return payoff


def _terms(payoff: dict[str, Any]) -> Iterator[tuple[tuple[str, ...], Term]]:
    for key, worth in payoff.items():
        if isinstance(worth, dict):
            yield from (((key, answer), parse(text)) for answer, text in worth.items())
        elif worth is not None:
            yield (key,), parse(worth)


def _name_of(function: object) -> str:
    if isinstance(function, str):
        return function
    return getattr(function, "__name__", type(function).__name__)


MetricKey = Annotated[Text, AfterValidator(_free_key)]
Formula = Annotated[Text, AfterValidator(_checked_formula)]
Payoff = Annotated[dict[Text, dict[Text, Text] | Text | None], AfterValidator(_checked_payoff)]
# A report keeps only the function's name.
Function = Annotated[
    str | Callable[..., Any], PlainSerializer(_name_of), WithJsonSchema({"type": "string"})
]


class OwnMetric(ConfigSection):
    """A metric of the team's own: one of payoff, formula, function and metric."""

    name: Text | None = about("What the report calls it.")
    higher_is_better: bool | None = about("Default: true, or that of `metric`.")
    payoff: Payoff | None = about(
        "What tp, fp, fn and tn are worth, or actual: {predicted: worth}. Each is a number or "
        "arithmetic on columns."
    )
    formula: Formula | None = about("Arithmetic on tp, fp, fn, tn and their metrics.")
    function: Function | None = about("From Python only: f(labels, outputs) -> float.")
    metric: Text | None = about("A built-in metric, to take at `threshold` or up to `max_fpr`.")
    threshold: AnyMetricThreshold | None = about("The threshold of this metric alone.")
    max_fpr: float | None = about("Makes roc_auc partial: up to this FPR.", gt=0, le=1)

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> "OwnMetric":
        stated = [each for each in (self.payoff, self.formula, self.function, self.metric) if each]
        if len(stated) != 1:
            raise ValueError("give exactly one of payoff, formula, function and metric.")
        options = [each for each in (self.threshold, self.max_fpr) if each]
        if self.metric and len(options) != 1:
            raise ValueError("`metric` needs either a threshold of its own, or max_fpr.")
        if options and not self.metric:
            raise ValueError("threshold and max_fpr go only with `metric`. Remove it.")
        self.entry()
        return self

    @property
    def kind(self) -> Kind:
        if self.metric:
            return "at_threshold" if self.threshold else "partial_auc"
        return "payoff" if self.payoff else "formula" if self.formula else "function"

    def entry(self) -> Metric:
        """Its entry in the run's MetricSet. Raises ValueError if the settings give none."""
        is_gain = self.higher_is_better is not False
        unbounded: dict[str, Any] = {
            "lowest": -math.inf,
            "highest": math.inf,
            "has_own_scale": True,
        }
        if self.payoff:
            terms = dict(_terms(self.payoff))
            return PayoffMetric(terms=terms, higher_is_better=is_gain, **unbounded)
        if self.formula:
            term = parse(self.formula)
            meanings = {name: usual_name(name) for name in names_in(term)}
            return FormulaMetric.of(term, meanings, higher_is_better=is_gain)
        if self.function:
            function = self.function if callable(self.function) else None
            return FunctionMetric(function=function, higher_is_better=is_gain, **unbounded)
        return self._part_of_the_curve()

    def _part_of_the_curve(self) -> Metric:
        name, direction = usual_name(self.metric or ""), self.higher_is_better
        base: Metric
        entry: Metric
        if self.max_fpr:
            if name != "roc_auc":
                raise ValueError(
                    "max_fpr goes with `metric: roc_auc`. For a rate at that FPR, write "
                    f"threshold: {{rule: max_fpr, value: {self.max_fpr:g}}}."
                )
            base = entry = partial_auc_metric(self.max_fpr)
        elif name in AT_OWN_THRESHOLD and self.threshold:
            base, rule, target = AT_OWN_THRESHOLD[name], self.threshold.rule, self.threshold.value
            entry = OperatingMetric.of(name, rule, target, higher_is_better=direction)
        else:
            hint = safe_suggestion(name, AT_OWN_THRESHOLD)
            raise ValueError(f"{quoted(self.metric)} is not a metric of the four counts. {hint}")
        if base.has_direction and direction not in (None, base.higher_is_better):
            better = "higher" if base.higher_is_better else "lower"
            raise ValueError(f"a {better} {name} is better. Remove higher_is_better.")
        return entry

    @property
    def definition(self) -> str:
        """A digest of all that its values depend on, by which a history knows them again."""
        settings = self.model_dump(mode="json", exclude={"name"}, exclude_defaults=True)
        return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:16]

    @property
    def stated(self) -> str:
        """Its payoff, formula or function on one line, as the author wrote it."""
        cells = []
        for key, worth in (self.payoff or {}).items():
            if isinstance(worth, dict):
                cells += [f"{key} → {answer}: {text}" for answer, text in worth.items()]
            elif worth is not None:
                cells.append(f"{key.upper()}: {worth}")
        return "; ".join(cells) or self.formula or _name_of(self.function or "")
