"""What a check looks at."""

from dataclasses import dataclass
from functools import cached_property

from reportgen.config.schema import Config
from reportgen.estimate import Estimate
from reportgen.metrics.registry import MetricSet
from reportgen.result.data import Data
from reportgen.result.model import ModelResult
from reportgen.result.report import Evaluation
from reportgen.tasks.registry import TASKS
from reportgen.tasks.task import Task

ROUNDING = 1e-12  # what floating-point arithmetic may do to a value that lies on a limit


@dataclass(frozen=True)
class CheckContext:
    """The evaluation and the config that every check is given."""

    evaluation: Evaluation
    config: Config
    is_monitoring: bool = False

    @cached_property
    def metrics(self) -> MetricSet:
        return self.config.metric_set

    @property
    def data(self) -> Data:
        return self.evaluation.data

    @property
    def models(self) -> dict[str, ModelResult]:
        return self.evaluation.models

    @property
    def task(self) -> Task:
        return TASKS[self.evaluation.task]

    def leading(self, model: ModelResult, metric: str) -> Estimate:
        """The metric itself or, among many classes, its configured average."""
        return model.metrics[self.task.averaged(metric, self.config.stated_average)]

    def auc(self, model: ModelResult) -> Estimate:
        """The model's AUC or, among many classes, its macro average.

        The micro average would pass 0.5 on class sizes alone.
        """
        return model.metrics[self.task.averaged("roc_auc", "macro")]

    @property
    def other_class(self) -> str | None:
        """The class that is not the positive one; None where no class is positive."""
        if (positive := self.data.positive_label) is None:
            return None
        return next(name for name in self.data.classes if name != positive)
