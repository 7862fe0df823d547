"""The errors that ask the user which of several columns is meant."""

from collections.abc import Sequence

from reportgen.config.job import KeyPath
from reportgen.errors import InputError, listing
from reportgen.sources.wording import setting
from reportgen.starter.profile import ColumnProfile, TableProfile


def ambiguity_error(
    profile: TableProfile, what: str, among: Sequence[ColumnProfile], *keys: KeyPath
) -> InputError:
    """An InputError that asks which column is `what`, and shows the `keys` that would say.

    `among` are the candidates. With none, it lists all the columns.
    """
    names = [column.name for column in among or profile.columns]
    job, column = profile.table.request.job, among[0].name if among else "COLUMN"
    example = " or ".join(setting(job, key, column) for key in keys)
    doubt = f"{what} could be any of" if among else f"nothing looks like {what} among the columns"
    return InputError(f"{profile.table.name}: {doubt} {listing(names, 30)}. Say which: {example}.")
