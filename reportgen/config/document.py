"""The `document` part of a config."""

from typing import Annotated, Literal

from pydantic import BeforeValidator

from reportgen.config.base import ConfigSection, Text, Texts, about


class DocumentSettings(ConfigSection):
    author: Text | None = about("Who answers for the report.")
    ticket: Text | None = about("The release ticket.")
    intended_use: Text | None = about("What the model is for, in Markdown.")
    limitations: Text | None = about("Where it should not be trusted, in Markdown.")
    notes: dict[str, Text] | None = about("The author's words at the head of a block, in Markdown.")
    sign_off: Texts = about("The roles that sign the report.", ())
    mistakes: Texts = about("Columns to copy into mistakes.csv.", ())
    logo: Text | None = about("A PNG, JPEG or SVG file.")
    accent: str | None = about('A colour such as "#1f5c99".', pattern=r"^#([0-9a-fA-F]{3}){1,2}$")
    page_size: Annotated[
        Literal["A4", "Letter"], BeforeValidator(lambda size: str(size).capitalize())
    ] = about("The paper size of the PDF.", "A4")
    templates: Text | None = about("A folder of templates that extend the built-in ones.")
