"""The tasks, by the name that the config and report.json give them."""

from reportgen.config.gate import Gate
from reportgen.config.schema import Config, TaskName
from reportgen.tasks.binary.task import BinaryTask
from reportgen.tasks.multiclass.task import MulticlassTask
from reportgen.tasks.multilabel.task import MultilabelTask
from reportgen.tasks.task import Task

TASKS: dict[TaskName, Task] = {
    "binary": BinaryTask(),
    "multiclass": MulticlassTask(),
    "multilabel": MultilabelTask(),
}


def gated_metric(gate: Gate, config: Config, task: TaskName) -> str:
    """The metric that a gate tests. Where classes are averaged, a bare `f1` means the average."""
    is_averaged = gate.metric in config.metric_set.averaged and not gate.class_
    return TASKS[task].averaged(gate.metric, config.average) if is_averaged else gate.metric
