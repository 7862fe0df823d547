"""When a period's labels are complete enough to judge it by.

The first labels to come are seldom a fair sample: a cancellation is known at once, and a stay only
when it is over. So a period waits until it has the share of labels that older periods ended with.
"""

import math
from bisect import insort
from collections.abc import Callable, Mapping, Sequence
from datetime import date

from reportgen.core.privacy import FEWEST_ROWS
from reportgen.core.weights import WeightedCounts
from reportgen.monitoring.drift import Drift
from reportgen.monitoring.record import PeriodSize

NEARLY_ALL = 0.95  # of the share that older periods ended with
AT_LEAST = 0.5  # of that share, for a period that has had its time
NOISE = 2.5  # standard errors of a share
# A lower share is the new usual one once it has held for so many periods, and so many days.
STEADY_PERIODS, STEADY_DAYS = 4, 21
SMALLEST_PSI = 0.01  # of a difference that makes a sample unfair


def complete_periods(
    sizes: Mapping[date, PeriodSize],
    are_due: Callable[[date], bool | None],
    look_fair: Callable[[date], bool],
) -> list[date]:
    """The periods whose labels are complete, in order. `are_due` is None without `labels_due`.

    >>> labelled = [100, 100, 99, 80, 40]
    >>> weeks = {date(2026, 3, 1 + 7 * n): PeriodSize(100, k) for n, k in enumerate(labelled)}
    >>> [start.day for start in complete_periods(weeks, lambda _: None, lambda _: False)]
    [1, 8, 15]
    """
    known = {
        s: size
        for s, size in sizes.items()
        if size.labelled >= FEWEST_ROWS and are_due(s) is not False
    }
    if not any(map(are_due, known)) and _is_all_young(list(known.values())):
        return []
    complete: list[date] = []
    waiting: list[date] = []
    seen: list[float] = []  # the shares of all earlier periods, rising
    settled: list[float] = []  # those of the complete ones
    for start, size in known.items():
        usual = seen[len(seen) * 9 // 10] if seen else 0.0
        waiting.append(start)
        insort(seen, _share(size))
        # Where the share varies from period to period, a fair sample need not be among the fullest.
        is_full = _reaches(size, usual) or (
            _share(size) >= settled[len(settled) // 4] and look_fair(start)
        )
        if is_full or (are_due(start) and _share(size) >= AT_LEAST * usual):
            # Earlier periods have had longer than this one, so they have all that will come.
            done = [each for each in waiting[:-1] if _share(known[each]) >= AT_LEAST * usual]
            done.append(start)
        elif (done := _steady_run(waiting, known)) and look_fair(start):
            seen, settled = sorted(_share(known[each]) for each in done), []
        else:
            continue
        complete += done
        waiting = []
        for each in done:
            insort(settled, _share(known[each]))
    return complete


def _share(size: PeriodSize) -> float:
    return size.labelled / size.rows


def _reaches(size: PeriodSize, share: float) -> bool:
    """Whether the period has nearly this share of labels, apart from sampling noise."""
    return _share(size) >= NEARLY_ALL * share - NOISE * math.sqrt(share * (1 - share) / size.rows)


def _is_all_young(sizes: Sequence[PeriodSize]) -> bool:
    """Whether even the oldest period lacks labels, and the share falls from it on with no level."""
    if len(sizes) < 3 or _share(sizes[0]) >= NEARLY_ALL:
        return False
    first, second = map(_share, sizes[:2])
    is_falling = not _reaches(sizes[1], first) and not _reaches(sizes[2], second)
    return is_falling and all(_share(size) < second for size in sizes[2:])


def _steady_run(starts: Sequence[date], sizes: Mapping[date, PeriodSize]) -> list[date]:
    """The last of `starts`, if their share has held level. Labels still coming make it slope."""
    for first in range(len(starts) - STEADY_PERIODS, -1, -1):
        if (starts[-1] - starts[first]).days >= STEADY_DAYS:
            run = list(starts[first:])
            most = max(_share(sizes[start]) for start in run)
            return run if all(_reaches(sizes[start], most) for start in run) else []
    return []


def are_alike(first: WeightedCounts, second: WeightedCounts) -> bool:
    """Whether two distributions differ by no more than chance, or by too little to matter.

    >>> even, uneven = (WeightedCounts.unweighted(rows) for rows in ([50, 50], [90, 10]))
    >>> are_alike(even, even), are_alike(even, uneven)
    (True, False)
    """
    drift = Drift.between(first, second)
    if drift is None or drift.psi < SMALLEST_PSI:
        return True
    # Two standard deviations of χ² above its mean: p is about 0.05.
    return drift.distance <= drift.by_chance + 2 * drift.noise * math.sqrt(2 * drift.degrees)
