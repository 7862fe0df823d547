"""Shares the false alarm rate out among everything that is watched.

So it holds for the report as a whole, however many models, classes and slices there are.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from reportgen.monitoring.timeline import Timeline

AlertTest = Literal["sudden", "slide", "score_drift", "prevalence", "volume"]
# The fifth left over is a margin: a spread that is learnt from few periods has longer tails.
BUDGET = {"sudden": 0.4, "slide": 0.2, "score_drift": 0.1, "prevalence": 0.05, "volume": 0.05}
FOR_SLICES = 0.4  # of the first three, where there are slices
SLIDE_SPANS = (4, 8)
# Once an alert stands, the next period needs less evidence to keep it, or it would flicker.
KEEPS_AN_ALERT = 0.01


@dataclass(frozen=True)
class Budget:
    timeline: Timeline

    @property
    def metrics(self) -> tuple[str, ...]:
        return self.timeline.task.watched_metrics

    @cached_property
    def slices(self) -> int:
        """The largest number of slices that any one period has watched."""
        columns = self.timeline.settings.config.slice_columns
        return max(
            sum(bool(each.models) for name in columns for each in r.slices.get(name, {}).values())
            for r in self.timeline.records.values()
        )

    def rate(self, test: AlertTest, *, in_slice: bool = False) -> float:
        """The p-value under which one test of this kind raises an alert."""
        models, classes = len(self.timeline.references), len(self.timeline.schema.classes)
        tests = {
            "sudden": models * len(self.metrics),
            "slide": models * len(self.metrics) * len(SLIDE_SPANS),
            "score_drift": models,
            "prevalence": classes if classes > 2 else 1,
            "volume": 1,
        }
        rate = self.timeline.monitor.alerts.false_alarm_rate * BUDGET[test] / tests[test]
        if not self.slices or test in ("prevalence", "volume"):
            return rate
        return rate * (FOR_SLICES / self.slices if in_slice else 1 - FOR_SLICES)
