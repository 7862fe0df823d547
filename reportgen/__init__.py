"""Checked classifier reviews. The names in `__all__` are the whole public interface."""

from typing import TYPE_CHECKING

from reportgen.core.errors import ReportgenError

if TYPE_CHECKING:
    from reportgen.app.api import Report, evaluate, monitor

__all__ = ["Report", "ReportgenError", "evaluate", "monitor"]


def __getattr__(name: str) -> object:
    # Imported on first use, so that `reportgen --help` does not wait for numpy and Polars.
    if name in __all__:
        from reportgen.app import api

        return getattr(api, name)
    raise AttributeError(f"module 'reportgen' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
