"""The one registry of checks. A check enters it through the decorator `check`."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from graphlib import TopologicalSorter
from itertools import product
from typing import get_args

from reportgen.config.schema import Config, TaskName
from reportgen.core.estimate import Estimate
from reportgen.core.findings import CHECKLIST, Item, Severity
from reportgen.metrics.registry import MetricSet
from reportgen.result.data import Data
from reportgen.result.judgement import Fact, Finding
from reportgen.result.model import ModelResult
from reportgen.result.report import Evaluation
from reportgen.tasks.registry import TASKS
from reportgen.tasks.task import Task

# What a check looks at.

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

        The micro average would pass 0.5 on class sizes alone. A pooled value stands in for that of
        all rows, unless few groups leave its interval too wide to tell it from chance.
        """
        name = self.task.averaged("roc_auc", "macro")
        own = model.leading[name]
        is_open = own.low is None or own.high is None or own.low <= 0.5 <= own.high
        return model.metrics[name] if model.across and is_open else own

    @property
    def other_class(self) -> str | None:
        """The class that is not the positive one; None where no class is positive."""
        if (positive := self.data.positive_label) is None:
            return None
        return next(name for name in self.data.classes if name != positive)


SEVERITIES: tuple[Severity, ...] = get_args(Severity)  # mildest first
# For a check's `tasks`.
EVERY_TASK: tuple[TaskName, ...] = get_args(TaskName)
TWO_CLASSES: tuple[TaskName, ...] = ("binary",)
MANY_CLASSES: tuple[TaskName, ...] = ("multiclass", "multilabel")
ONE_CLASS_A_ROW: tuple[TaskName, ...] = ("binary", "multiclass")


@dataclass(frozen=True)
class Evidence:
    """One occurrence of a finding."""

    model: str | None = None  # None: about the data or the config
    facts: Mapping[str, Fact] = field(default_factory=dict)
    severity: Severity | None = None  # None: the check's usual one


Found = Iterator[Evidence]
CheckFunction = Callable[[CheckContext], Found]


@dataclass(frozen=True)
class Link:
    """An entry of a check's `echoes` or `explains`. A bare code stands for `Link(code)`."""

    code: str  # of the other check
    when: Callable[[CheckContext, Finding], bool] | None = None  # is given the cause
    even_if_left_out: bool = False  # otherwise a cause that is itself an echo explains nothing


@dataclass(frozen=True)
class Check:
    item: Item | None  # None: about the data, outside the checklist
    severity: Severity
    facts: tuple[str, ...]  # the keys of Finding.facts, which its text may use as placeholders
    tasks: tuple[TaskName, ...]
    echoes: tuple[Link, ...]
    explains: tuple[Link, ...]
    run: CheckFunction


CHECKS: dict[str, Check] = {}


def check(
    code: str,
    *,
    item: Item | None,
    severity: Severity,
    facts: tuple[str, ...] = (),
    tasks: tuple[TaskName, ...] = EVERY_TASK,
    echoes: Sequence[str | Link] = (),
    explains: Sequence[str | Link] = (),
) -> Callable[[CheckFunction], CheckFunction]:
    """Registers a function that yields the evidence for the finding `code`.

    It runs only for `tasks`. Its finding is left out where one of those that it `echoes` is
    raised, and it leaves out those that it `explains`. Either check of a pair may say so.
    """

    def register(function: CheckFunction) -> CheckFunction:
        assert code not in CHECKS, f"two checks have the code {code}"
        CHECKS[code] = Check(
            item, severity, facts, tasks, _links(echoes), _links(explains), function
        )
        # In the checklist's order, whichever module is imported first.
        for each in sorted(CHECKS, key=lambda each: [*CHECKLIST, None].index(CHECKS[each].item)):
            CHECKS[each] = CHECKS.pop(each)
        return function

    return register


def _links(entries: Sequence[str | Link]) -> tuple[Link, ...]:
    return tuple(Link(each) if isinstance(each, str) else each for each in entries)


# One diagnosis for one mistake: leaves out the findings that only follow from another.
#
# Each check says what it `echoes` and what it `explains`, where it is registered.


def is_error(context: CheckContext, cause: Finding) -> bool:
    return cause.severity == "error"


def _decides_by_score(context: CheckContext, cause: Finding) -> bool:
    settings = context.config.models[str(cause.model)]
    return not settings.prediction or context.config.threshold_of(str(cause.model)) is not None


# For the `echoes` of a check of the scores' quality, and of one of the confusion matrix.
CAUSES_OF_WRONG_SCORES = ("scores-inverted", "score-is-confidence", "score-columns-swapped")
CAUSES_OF_WRONG_DECISIONS: tuple[str | Link, ...] = (
    "looks-multilabel",
    "positive-label-absent",
    "threshold-off-scale",
    Link("prediction-not-a-class", when=is_error),
    Link("predictions-inverted", even_if_left_out=True),
    Link("predictions-permuted", even_if_left_out=True),
    *(Link(code, when=_decides_by_score) for code in CAUSES_OF_WRONG_SCORES),
)


def causes_of(codes: set[str]) -> set[str]:
    """The codes of the findings that any of these may follow from."""
    echoed = {link.code for code in codes for link in CHECKS[code].echoes}
    return echoed | {
        code for code, each in CHECKS.items() if any(link.code in codes for link in each.explains)
    }


def without_echoes(findings: list[Finding], context: CheckContext) -> list[Finding]:
    """Leaves out each finding that an open one, at least as grave, explains.

    So whatever fails the verdict is either shown, or explained by a finding that fails it too.
    Of two findings that explain each other, the one whose link has a `when` is the cause.
    """
    links = dict(_links_among(findings, context))
    causes: dict[int, list[int]] = {index: [] for index in range(len(findings))}
    for (cause, echo), link in links.items():
        if link.when or (echo, cause) not in links:
            causes[echo].append(cause)
    left_out: set[int] = set()
    for echo in TopologicalSorter(causes).static_order():
        if any(each not in left_out or links[each, echo].even_if_left_out for each in causes[echo]):
            left_out.add(echo)
    return [finding for index, finding in enumerate(findings) if index not in left_out]


def _links_among(
    findings: list[Finding], context: CheckContext
) -> Iterator[tuple[tuple[int, int], Link]]:
    """The index of each cause and of its echo, with the link that holds between them."""
    places = defaultdict(list)
    for index, finding in enumerate(findings):
        places[finding.code].append(index)
    declared = [
        *((link.code, code, link) for code in places for link in CHECKS[code].echoes),
        *((code, link.code, link) for code in places for link in CHECKS[code].explains),
    ]
    for cause_code, echo_code, link in declared:
        for first, second in product(places[cause_code], places[echo_code]):
            cause, echo = findings[first], findings[second]
            if (
                cause.is_open
                and cause.model in (None, echo.model)
                and SEVERITIES.index(cause.severity) >= SEVERITIES.index(echo.severity)
                and (link.when is None or link.when(context, cause))
            ):
                yield (first, second), link
