"""The one list of sections, found from the files in sections/.

Such a file has the section's name. Its `section(context)` builds it, or gives None when there is
nothing to say, and its `PLACE` is a number that orders it among the others. If a short report can
do without the section, its `wanted(context)` says when it cannot.
"""

from collections.abc import Callable
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType

from reportgen.document import sections
from reportgen.document.blocks import Section
from reportgen.document.context import Context


def _found() -> dict[str, ModuleType]:
    names = [module.name for module in iter_modules(sections.__path__)]
    modules = {name: import_module(f"{sections.__name__}.{name}") for name in names}
    placed = sorted((m.PLACE, name) for name, m in modules.items() if hasattr(m, "section"))
    return {name: modules[name] for _, name in placed}


_FILES = _found()  # by name, in reading order
SECTIONS: dict[str, Callable[[Context], Section | None]] = {
    name: file.section for name, file in _FILES.items()
}
WANTED: dict[str, Callable[[Context], bool]] = {
    name: file.wanted for name, file in _FILES.items() if hasattr(file, "wanted")
}
# What can take an author's note: the sections, and the contents that each format makes itself.
BLOCKS = tuple(dict.fromkeys(["summary", "contents", *SECTIONS]))
