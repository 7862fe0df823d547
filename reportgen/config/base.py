"""The types and the base class that every part of a config is written with."""

from pathlib import PurePath
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator


def _as_text(value: object) -> object:
    """Turns a number, boolean or path from a Python caller into text; leaves the rest alone."""
    if hasattr(value, "item") and getattr(value, "ndim", None) == 0:
        value = value.item()
    return str(value) if isinstance(value, int | float | PurePath) else value


def as_list(value: object) -> object:
    """Wraps a single value in a list, and turns an array into one."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    return value if isinstance(value, list | tuple) else [value]


def _in_words(text: str) -> str:
    if text.strip().lower() in ("", "false", "no", "off"):
        raise ValueError("give your reason in words, or remove the line to leave the finding open.")
    return text


Scalar = str | float | bool
Text = Annotated[str, Field(min_length=1), BeforeValidator(_as_text, json_schema_input_type=Scalar)]
Texts = Annotated[
    tuple[Text, ...], BeforeValidator(as_list, json_schema_input_type=Scalar | list[Scalar])
]
StatedReason = Annotated[Text, AfterValidator(_in_words)]
Share = Annotated[float, Field(gt=0, lt=1)]


class ConfigSection(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        defer_build=True,
        serialize_by_alias=True,
        use_attribute_docstrings=False,
    )

    @model_validator(mode="before")
    @classmethod
    def _empty_means_absent(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        keys = {field.alias or name for name, field in cls.model_fields.items()}
        return {key: value for key, value in given.items() if value is not None or key not in keys}


def about(description: str, default: Any = None, **rules: Any) -> Any:
    """A pydantic field with a description for the schema. A default of `...` makes it required."""
    return Field(default, description=description, **rules)
