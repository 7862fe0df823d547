"""The set of metrics that a run owns, and the built-in ones that every set starts from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from reportgen.metrics.calibration import CALIBRATION_METRICS, RECALIBRATION_METRICS
from reportgen.metrics.count_formulas import COST_METRICS, COUNT_METRICS
from reportgen.metrics.losses import ANSWER_METRICS, FLIP_METRICS, LABEL_SET_METRICS, LOSS_METRICS
from reportgen.metrics.metric import Metric
from reportgen.metrics.on_request import REQUESTED_METRICS, TOP_K, top_k_metrics
from reportgen.metrics.ranking import RANKING_METRICS

M = TypeVar("M", bound=Metric)
AVERAGES = ("macro", "micro", "weighted")


@dataclass(frozen=True)
class MetricSet:
    """Metrics by name, in the order in which reports list them. `Config.metric_set` makes a run's.

    >>> metrics = built_in_metrics().adding(top_k_metrics([3]))
    >>> metrics["mcc"].lowest, metrics["f1_macro"] is metrics["f1"], "mcc_macro" in metrics
    (-1, True, False)
    """

    entries: Mapping[str, Metric] = field(default_factory=dict)

    def adding(self, *tables: Mapping[str, Metric]) -> "MetricSet":
        """A set with these entries after its own. Raises ValueError if a name is taken."""
        entries = dict(self.entries)
        for table in tables:
            if taken := table.keys() & entries.keys():
                raise ValueError(f"there is already a metric called {min(taken)}.")
            entries |= table
        return MetricSet(entries)

    def get(self, name: str) -> Metric | None:
        """The entry of a metric, or of the metric that `name` is an average of."""
        if name in self.entries:
            return self.entries[name]
        if match := TOP_K.match(name):  # a history may hold a K that the config has since dropped
            return top_k_metrics([int(match[1])])[name]
        metric = self.entries.get(split_name(name)[0])
        return metric if metric and metric.averaged else None

    def __getitem__(self, name: str) -> Metric:
        if (metric := self.get(name)) is None:
            raise KeyError(name)
        return metric

    def __contains__(self, name: str) -> bool:
        return self.get(name) is not None

    def of_kind(self, kind: type[M]) -> dict[str, M]:
        """The entries of one kind, by name."""
        return {name: each for name, each in self.entries.items() if isinstance(each, kind)}

    def averaged_of_kind(self, kind: type[M]) -> dict[str, M]:
        """The entries of one kind that have a value for each class, by name."""
        return {name: each for name, each in self.of_kind(kind).items() if each.averaged}

    @property
    def averaged(self) -> list[str]:
        """The names of the metrics that have a value for each class."""
        return list(self.averaged_of_kind(Metric))

    @property
    def names(self) -> list[str]:
        """The names of the entries, and then those of their averages."""
        return [*self.entries, *average_names(self.averaged)]


def built_in_metrics() -> MetricSet:
    """The metrics that need no definition in a config. Each table stands beside its formulas."""
    return MetricSet().adding(
        LABEL_SET_METRICS,
        COUNT_METRICS,
        ANSWER_METRICS,
        RANKING_METRICS,
        LOSS_METRICS,
        CALIBRATION_METRICS,
        RECALIBRATION_METRICS,
        COST_METRICS,
        REQUESTED_METRICS,
        FLIP_METRICS,
    )


def average_names(names: Iterable[str]) -> list[str]:
    """["f1"] gives ["f1_macro", "f1_micro", "f1_weighted"]."""
    return [f"{name}_{average}" for name in names for average in AVERAGES]


def split_name(name: str) -> tuple[str, str | None]:
    """`f1_macro` gives ("f1", "macro"); `mcc` gives ("mcc", None)."""
    base, _, average = name.rpartition("_")
    return (base, average) if average in AVERAGES else (name, None)
