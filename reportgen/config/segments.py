"""`segments`, which names some rows by conditions, and `discover`, which searches for them."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from reportgen.config.base import ConfigSection, Scalar, Text, Texts, about

# A named segment is a slice column with these two values.
INSIDE, OUTSIDE = "yes", "no"
MAX_SEARCHED = 100


class NumberRange(ConfigSection):
    from_: float | None = about("The lowest number that is inside.", alias="from")
    below: float | None = about("The lowest number that is too high.")

    @model_validator(mode="after")
    def _holds_a_number(self) -> Self:
        if self.from_ is None and self.below is None:
            raise ValueError("a range needs from, below or both.")
        if self.from_ is not None and self.below is not None and self.from_ >= self.below:
            raise ValueError("from must be less than below.")
        return self


def _value_as_text(given: object) -> object:
    return str(given) if isinstance(given, int | float) else given


# A column's value, of which "" is an empty cell, or a range of its numbers.
Condition = Annotated[
    str | NumberRange, BeforeValidator(_value_as_text, json_schema_input_type=Scalar | NumberRange)
]
Conditions = Annotated[dict[Text, Condition], Field(min_length=1)]


def _all_or_none(given: object) -> object:
    word = str(given).lower() if isinstance(given, str | bool) else None
    return {"true": True, "on": True, "yes": True, "false": (), "off": (), "no": ()}.get(
        word or "", given
    )


Searched = Annotated[
    Annotated[bool, Field(strict=True)] | Texts,
    Field(union_mode="left_to_right"),
    BeforeValidator(_all_or_none, json_schema_input_type=Scalar | list[Scalar]),
]
