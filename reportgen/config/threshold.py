"""How a threshold is stated, or the rule that picks it."""

from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, model_validator

from reportgen.config.base import ConfigSection, Text, Texts, about

Rule = Literal[
    "youden",
    "f_beta",
    "break_even",
    "cost",
    "payoff",
    "min_recall",
    "min_precision",
    "min_specificity",
    "max_fpr",
    "capacity",
]
# Those that a report always sets side by side: `min_specificity` would repeat `max_fpr`, and
# `payoff` needs one to be named.
RULES: tuple[Rule, ...] = tuple(
    rule for rule in get_args(Rule) if rule not in ("min_specificity", "payoff")
)
CONSTRAINT_RULES: tuple[Rule, ...] = (
    "min_recall",
    "min_precision",
    "min_specificity",
    "max_fpr",
    "capacity",
)


class ThresholdSettings(ConfigSection):
    rule: Literal[Rule, "fixed"] = about("How the threshold is chosen.", "fixed")
    value: float | None = about(
        "The threshold for `fixed`; the constraint for the rules that have one."
    )
    per_class: dict[Text, float] | None = about(
        "Multilabel: each class's threshold. `value` serves those not listed.", min_length=1
    )
    metric: Text | None = about(
        "The payoff that the rule `payoff` maximises, if there are several.",
        exclude_if=lambda name: name is None,  # histories hold the other keys as text
    )
    reason: Text | None = about("Why this threshold; printed in the report.")
    tune_on: dict[Text, Texts] | None = about(
        "Column and value of the rows that pick the threshold. No metric uses them.", min_length=1
    )

    @model_validator(mode="after")
    def _value_suits_rule(self) -> "ThresholdSettings":
        rule, value = self.rule, self.value
        if self.metric and rule != "payoff":
            raise ValueError("metric goes only with `rule: payoff`. Add that, or remove it.")
        if rule == "fixed" and self.tune_on:
            raise ValueError("a fixed threshold is not tuned. Remove tune_on, or name a rule.")
        if self.per_class:
            if rule != "fixed":
                raise ValueError("a rule is tuned for each class. Remove per_class, or the rule.")
        elif rule not in ("fixed", *CONSTRAINT_RULES):
            if value is not None:
                raise ValueError(f"the rule {rule} takes no value. Remove it.")
        elif value is None:
            example = 500 if rule == "capacity" else 0.1 if rule == "max_fpr" else 0.9
            raise ValueError(f"{rule} needs a value, as in {{rule: {rule}, value: {example}}}.")
        elif rule == "capacity":
            self._check_capacity(value)
        elif rule != "fixed" and not 0 <= value <= 1:
            raise ValueError(f"{rule} needs a value from 0 to 1, not {value:g}. Write 90% as 0.9.")
        elif rule == "min_recall" and value == 0:
            raise ValueError("every threshold has a recall of 0 or more. Give a value above 0.")
        return self

    def _check_capacity(self, value: float) -> None:
        if value < 1 or value % 1:
            raise ValueError(f"capacity is a whole number of rows, not {value:g}.")


class MetricThreshold(ThresholdSettings):
    """The threshold of one metric, which is found on whichever rows are measured."""

    @model_validator(mode="after")
    def _needs_only_the_rows(self) -> "MetricThreshold":
        if self.tune_on or self.per_class:
            raise ValueError(
                "a metric's own threshold is one number, or is found on the rows that are "
                "measured. For tune_on or per_class, use the top-level threshold."
            )
        return self

    def _check_capacity(self, value: float) -> None:
        if value <= 0 or (value > 1 and value % 1):
            raise ValueError(
                f"capacity is a whole number of rows or, under 1, a share of them, not {value:g}."
            )


def long_threshold(given: Any) -> Any:
    """`0.3` and `youden` are short for `{value: 0.3}` and `{rule: youden}`."""
    if isinstance(given, dict | list | ThresholdSettings):
        return given
    return {"rule": given} if isinstance(given, str) and given[:1].isalpha() else {"value": given}


AnyThreshold = Annotated[
    ThresholdSettings,
    BeforeValidator(long_threshold, json_schema_input_type=float | Rule | ThresholdSettings),
]
AnyMetricThreshold = Annotated[
    MetricThreshold,
    BeforeValidator(long_threshold, json_schema_input_type=float | Rule | MetricThreshold),
]
