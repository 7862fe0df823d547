"""What every section is given: the result, and the small helpers that word it."""

from reportgen.document.caveats import Caveats
from reportgen.document.class_names import with_class_names
from reportgen.document.lineup import Lineup
from reportgen.document.locale import Locale
from reportgen.document.metric_format import MetricFormat
from reportgen.document.names import DisplayNames
from reportgen.document.phrases import Phrases
from reportgen.document.task_wording import WORDINGS
from reportgen.result.comparison import Summary
from reportgen.result.conclusions import MonitoringConclusions
from reportgen.result.report import Result


class Context:
    """A result and the helpers that word it. Behaviour belongs in a helper or in the section."""

    def __init__(self, result: Result) -> None:
        self.result = result = with_class_names(result)
        self.config, self.data, self.models = result.config, result.data, result.models
        self.metrics = result.config.metric_set
        self.conclusions = result.conclusions
        self.findings = [result.findings[index] for index in result.conclusions.finding_order]
        self.say = say = Locale(
            result.config.language, result.config.other_metric_names, result.task
        )
        self.lineup = Lineup(result)
        self.format = MetricFormat(result, say)
        self.names = DisplayNames(result, say)
        self.phrases = Phrases(result, say)
        self.caveats = Caveats(result, say)
        self.wording = WORDINGS[result.task](result, say, self.names, self.format)

    @property
    def summary(self) -> Summary:
        assert self.result.summary, "only monitoring with no labels lacks one, and has no models"
        return self.result.summary

    @property
    def monitor_conclusions(self) -> MonitoringConclusions:
        assert self.conclusions.monitoring, "every monitoring result has them"
        return self.conclusions.monitoring
