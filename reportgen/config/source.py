"""Where rows come from, and how they are read."""

from typing import Annotated, Self

from pydantic import Field, field_serializer, model_validator

from reportgen.config.base import ConfigSection, Text, Texts, about
from reportgen.secrets import shown_url

FILE_OPTIONS = ("file", "sheet", "encoding", "separator", "header")


class Source(ConfigSection):
    """Where a table's rows come from, files or a query, and how they are read."""

    file: Texts = about("A path, glob, folder or list of them, relative to the config.", ())
    database: Text | None = about(
        "In place of file: an SQLAlchemy URL, in which ${NAME} is an environment variable.",
        repr=False,
    )
    query: Text | None = about("The SELECT to run there. :as_of stands for the day of the run.")
    id: Texts = about("The column, or columns, to join on. Without it rows pair by position.", ())
    where: dict[Text, Annotated[Texts, Field(min_length=1)]] | None = about(
        "Column and value, or values, of the rows to keep.", min_length=1
    )
    sheet: Text | None = about("The worksheet of an xlsx file.")
    encoding: Text | None = about("The encoding of a text file. Default: UTF-8.")
    separator: Text | None = about("The column separator. Default: found from the file.")
    header: bool | Annotated[int, Field(ge=1)] | None = about(
        "true, false, or the number of the line that holds the column names. Default: found."
    )

    @model_validator(mode="before")
    @classmethod
    def _digits_are_a_line_number(cls, given: object) -> object:
        if isinstance(given, dict) and str(given.get("header")).isdecimal():
            return given | {"header": int(given["header"])}
        return given

    @model_validator(mode="after")
    def _is_a_file_or_a_query(self) -> Self:
        if self.database and not self.query:
            raise ValueError("database needs query, the SELECT that gives the rows.")
        stated = [option for option in FILE_OPTIONS if getattr(self, option) not in (None, ())]
        if self.query and stated:
            raise ValueError(f"{stated[0]} does not go with query. Remove one of them.")
        return self

    @field_serializer("database", when_used="json-unless-none")
    def _without_password(self, database: str) -> str:
        return shown_url(database)
