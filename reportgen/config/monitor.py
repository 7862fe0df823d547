"""The `monitor` part of a config."""

from datetime import date
from typing import Annotated, Literal, get_args
from zoneinfo import ZoneInfo, available_timezones

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    field_serializer,
    field_validator,
    model_validator,
)

from reportgen.config.base import ConfigSection, Share, StatedReason, Text, Texts, about
from reportgen.core.errors import quoted, suggestion
from reportgen.core.secrets import shown_token_url, shown_url

Every = Literal["day", "week", "month"]
AlertKind = Literal[
    "performance", "flag_rate", "score_drift", "feature", "prevalence", "volume", "no_data"
]
AlertKinds = Annotated[
    tuple[AlertKind, ...],
    BeforeValidator(
        lambda given: [given] if isinstance(given, str) else given,
        json_schema_input_type=AlertKind | list[AlertKind],
    ),
]


def _known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        hint = suggestion(name, ["UTC", "Europe/Paris", *sorted(available_timezones())], 2)
        raise ValueError(f"{quoted(name)} is not an IANA time zone. {hint}") from None
    return name


class DateRange(ConfigSection):
    from_: date = about("The first day.", ..., alias="from")
    to: date = about("The last day.", ...)

    @model_validator(mode="after")
    def _in_order(self) -> "DateRange":
        if self.from_ > self.to:
            raise ValueError("`from` lies after `to`. Swap them.")
        return self


class AlertLimits(ConfigSection):
    false_alarm_rate: Share = about("The share of healthy periods that may raise an alert.", 0.01)
    performance: float = about("The smallest worsening of a metric that matters.", 0.02, ge=0)
    flag_rate: float = about("The smallest relative change in the share flagged.", 0.2, ge=0)
    score_drift: float = about("The smallest PSI that matters.", 0.1, ge=0)
    prevalence: float = about("The smallest relative change in a class's share.", 0.2, ge=0)
    volume: float = about("The smallest relative change in the number of rows.", 0.3, ge=0)
    act_on: AlertKinds = about("The kinds of alert that fail the verdict.", get_args(AlertKind))


class Acknowledgement(ConfigSection):
    """An alert that is known, and does not fail the verdict until a date."""

    kind: AlertKind = about("The kind of alert that is known.", ...)
    until: date = about("The last day on which it does not fail the verdict.", ...)
    reason: StatedReason = about("Why it needs no action. The report shows this.", ...)
    model: Text | None = about("Only this model's alerts.")
    slice_value: Text | None = about("Only the alerts about this slice.")


class Monitor(ConfigSection):
    """How rows are cut into periods, what they are compared with, and what raises an alert."""

    time: Text = about("The column that says when each row was scored.", ...)
    every: Every = about("The length of a period.", "week")
    timezone: Annotated[str, AfterValidator(_known_zone)] = about("An IANA time zone.", "UTC")
    reference: DateRange | Annotated[int, Field(ge=1)] = about(
        "The first N periods that have rows, or {from: DATE, to: DATE}.", 4
    )
    history: Text | None = about(
        "An SQLite file or a postgresql:// URL that keeps each period's aggregates."
    )
    name: Text | None = about("The monitor's name, in a PostgreSQL history and in notifications.")
    time_format: Text | None = about('A strptime pattern such as "%d/%m/%Y".')
    alerts: AlertLimits = Field(default_factory=AlertLimits, description="What raises an alert.")
    features: Texts = about("Columns that explain alerts, and must not go constant or missing.", ())
    version: Text | None = about("The column that says which version of the model scored a row.")
    labels_due: Annotated[int, Field(ge=0, le=36_500)] | None = about(
        "The days after a period's end by which its labels should have come."
    )
    acknowledge: tuple[Acknowledgement, ...] = about("Alerts that are known, until a date.", ())
    notify: Texts = about("Apprise URLs that are told of a failure, and of the recovery.", ())

    @field_validator("history", "notify", mode="before")
    @classmethod
    def _refused_unquoted(cls, given: object) -> object:
        """Refuses a nested value without quoting it, since it may hold a secret."""
        entries = given if isinstance(given, list | tuple) else [given]
        if any(isinstance(each, dict | list) for each in entries):
            raise ValueError('write each URL as text in quotes, such as "${NAME}".')
        return given

    @field_serializer("history")
    def _without_password(self, history: str | None) -> str | None:
        return history and shown_url(history)

    @field_serializer("notify")
    def _without_tokens(self, urls: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(shown_token_url, urls))
