"""Which models and classes the document has room for, and the pen of each model."""

from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

from reportgen.document.palette import Pen, model_pens
from reportgen.result.model import ModelResult
from reportgen.result.report import Result

T = TypeVar("T")

# The document stays bounded; report.json has every model.
MOST_SHOWN = 12
MOST_DETAILED = 3
MOST_CLASSES = 40
WEAKEST_CLASSES = 25  # shown of more than that


class Lineup:
    def __init__(self, result: Result) -> None:
        self._result = result
        self.ranked = result.conclusions.ranking
        self.several = len(result.config.models) > 1

    @property
    def focus(self) -> str:
        """The model that page 1 is about."""
        assert self._result.conclusions.focus is not None, "only with no labels is there none"
        return self._result.conclusions.focus

    @cached_property
    def pens(self) -> dict[str, Pen]:
        """Each model's pen: the clearest for the foremost or, in monitoring, in config order."""
        result = self._result
        order = result.config.models if result.monitor else [self.focus, *self.ranked]
        return model_pens(list(dict.fromkeys(order)), result.baseline)

    @cached_property
    def _by_precedence(self) -> list[str]:
        return list(dict.fromkeys([self.focus, self._result.baseline, *self.ranked]))

    def foremost(self, most: int) -> list[str]:
        """Up to `most` models, in config order: the focus, the baseline and the best others."""
        return [name for name in self._result.models if name in self._by_precedence[:most]]

    @cached_property
    def shown(self) -> dict[str, ModelResult]:
        return {name: self._result.models[name] for name in self.foremost(MOST_SHOWN)}

    @property
    def shown_best_first(self) -> list[str]:
        return [name for name in self.ranked if name in self.shown]

    @cached_property
    def detailed(self) -> dict[str, ModelResult]:
        """The models that get tables and figures of their own."""
        models = self._result.models
        most = MOST_DETAILED if len(models) <= MOST_DETAILED else 2
        return {name: models[name] for name in self.foremost(most)}

    def those_with(self, part: Callable[[ModelResult], T | None], most: int) -> dict[str, T]:
        """`part(model)` for up to `most` of the foremost models that have it, in config order."""
        if not (models := self._result.models):  # monitoring, before any label has come
            return {}
        chosen = [name for name in self._by_precedence if part(models[name]) is not None][:most]
        return {
            name: found
            for name, model in models.items()
            if name in chosen and (found := part(model)) is not None
        }

    def shown_classes(self, name: str) -> list[str]:
        """All of the model's classes or, of many, the weakest."""
        labels = list(self._result.models[name].per_class)
        if len(labels) <= MOST_CLASSES:
            return labels
        return self._result.conclusions.models[name].weakest_classes[:WEAKEST_CLASSES]
