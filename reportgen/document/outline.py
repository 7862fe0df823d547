"""The one list of sections, found from the files in sections/.

Such a file has the section's name. Its `section(context)` builds it, or gives None when there is
nothing to say, and its `PLACE` is a number that orders it among the others.
"""

from collections.abc import Callable
from importlib import import_module
from pkgutil import iter_modules

from reportgen.document import sections
from reportgen.document.blocks import Section
from reportgen.document.context import Context


def _found() -> dict[str, Callable[[Context], Section | None]]:
    names = [module.name for module in iter_modules(sections.__path__)]
    modules = {name: import_module(f"{sections.__name__}.{name}") for name in names}
    placed = sorted((m.PLACE, name) for name, m in modules.items() if hasattr(m, "section"))
    return {name: modules[name].section for _, name in placed}


SECTIONS = _found()  # by name, in reading order
# What can take an author's note: the sections, and the contents that each format makes itself.
BLOCKS = tuple(dict.fromkeys(["summary", "contents", *SECTIONS]))
