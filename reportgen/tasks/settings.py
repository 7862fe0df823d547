"""The settings that every measurement shares."""

from dataclasses import dataclass

from reportgen.config.schema import Config
from reportgen.inference.confidence import Confidence
from reportgen.metrics.count_formulas import CountMetric, MetricParameters
from reportgen.metrics.registry import MetricSet


@dataclass(frozen=True)
class Settings:
    config: Config
    metrics: MetricSet
    parameters: MetricParameters
    confidence: Confidence

    @classmethod
    def of(cls, config: Config) -> "Settings":
        costs, intervals = config.costs, config.interval_settings
        parameters = MetricParameters(
            beta=config.beta,
            false_positive_cost=costs.false_positive if costs else 0.0,
            false_negative_cost=costs.false_negative if costs else 0.0,
        )
        confidence = Confidence(intervals.level, intervals.seed)
        return cls(config, config.metric_set, parameters, confidence)

    @property
    def shows_intervals(self) -> bool:
        return self.config.intervals != "off"

    @property
    def count_metrics(self) -> dict[str, CountMetric]:
        """The metrics of the four counts that this config gives a meaning."""
        return {
            name: metric
            for name, metric in self.metrics.of_kind(CountMetric).items()
            if self.parameters.has_costs or not metric.needs_costs
        }
