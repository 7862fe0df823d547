"""The one registry of checks. A check enters it through the decorator `check`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import get_args

from reportgen.checks.context import CheckContext
from reportgen.config.schema import TaskName
from reportgen.findings import CHECKLIST, Item, Severity
from reportgen.result.judgement import Fact, Finding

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
