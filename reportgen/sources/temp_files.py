"""Temporary files: unpacked or re-encoded inputs, and rows spooled to disk."""

from os import close
from pathlib import Path
from tempfile import TemporaryDirectory, mkstemp


class TempFiles:
    """A temporary folder, made on first use and removed when this object is collected."""

    def __init__(self) -> None:
        self._folder: TemporaryDirectory[str] | None = None

    def new_file(self) -> Path:
        """The path of a new, empty file."""
        self._folder = self._folder or TemporaryDirectory(prefix="reportgen-")
        handle, name = mkstemp(dir=self._folder.name)
        close(handle)
        return Path(name)

    def __del__(self) -> None:
        if self._folder:
            self._folder.cleanup()
