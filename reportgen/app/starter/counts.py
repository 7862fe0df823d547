"""Proposes the settings for a file of counts: a confusion matrix, or a line for each cell."""

from collections.abc import Mapping

from reportgen.app.starter.profile import OUTPUTS, RawSettings, TableProfile, section
from reportgen.config.inputs import MATRIX_COLUMNS
from reportgen.core.errors import InputError, quoted
from reportgen.prepare.aggregated import count_column
from reportgen.sources.limits import setting

ACTUAL, PREDICTED, COUNT = MATRIX_COLUMNS
MATRIX_MODEL = {"prediction": PREDICTED}


def propose_matrix(profile: TableProfile, stated: RawSettings) -> RawSettings | None:
    """The `labels` of a confusion matrix, or None for any other table.

    Raises an InputError unless the file or the user says which axis holds the true classes.
    """
    labels, table = section(stated, "labels"), profile.table
    if labels.get("matrix"):
        return {"matrix": labels["matrix"]}
    matrix = None if labels.get("column") or labels.get("columns") else table.as_matrix()
    if matrix is None:
        return None
    if matrix.true_axis is None:
        rows, columns = (
            setting(table.request.job, ("labels", "matrix"), axis) for axis in ("rows", "columns")
        )
        raise InputError(
            f"{table.name} looks like a confusion matrix, but does not say which axis holds the "
            f"true classes. Say which: {rows}, as in scikit-learn, or {columns}, as in caret."
        )
    return {"matrix": matrix.true_axis}


def matrix_counts(profile: TableProfile) -> dict[str, int]:
    """The rows of each true class, in a file that was opened as a matrix."""
    return profile.class_counts(ACTUAL, COUNT)


def propose_count(
    profile: TableProfile, label: str, models: Mapping[str, RawSettings], stated: RawSettings
) -> RawSettings:
    """`count`, for `labels`, if each line stands for many rows. Raises an InputError in doubt."""
    if section(stated, "labels").keys() & {"count", "weight", "id"}:
        return {}
    every = [*models.values(), *(section(stated["models"], m) for m in section(stated, "models"))]
    outputs = [(key, str(model[key])) for model in every for key in OUTPUTS if model.get(key)]
    answers = [name for key, name in outputs if key == "prediction"]
    scores = [name for key, name in outputs if key != "prediction"]
    found = count_column(profile.table, [label, *answers], scores)
    if found and not found.is_certain:
        yes, no = (
            setting(profile.table.request.job, ("labels", "count"), value)
            for value in (found.name, "")
        )
        raise InputError(
            f"{profile.table.name}: {quoted(found.name)} may say how many rows each line stands "
            f"for. If it does, add {yes}. If each line is one row, add {no}."
        )
    return {"count": found.name} if found else {}
