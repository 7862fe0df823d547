"""Which of the metrics that were measured the document shows."""

from reportgen.document.context import Context
from reportgen.metrics.registry import split_name


def is_wanted(context: Context, metric: str) -> bool:
    """True of the usual metrics, and of any other that page 1 or a gate names."""
    named = [*context.summary.headline, *(gate.metric for gate in context.config.gates)]
    return not context.metrics[metric].only_if_named or metric in named


def reported_metrics(context: Context) -> list[str]:
    """The metrics of the main table. Of a metric's three averages, only the leading one."""
    return [
        metric
        for metric in context.models[context.lineup.focus].metrics
        for base, average in [split_name(metric)]
        if is_informative(context, base)
        and (average is None or metric == context.result.reported_name(base))
    ]


def is_informative(context: Context, base: str) -> bool:
    """Whether it is wanted, and neither repeats another metric nor has nothing to measure."""
    if not is_wanted(context, base):
        return False
    if base == "invalid_rate":
        return any(context.result.estimate(name, base).value for name in context.models)
    if base == "f_beta":
        return context.config.beta != 1
    return base != "cost" or context.config.costs is not None


def f_metric(context: Context) -> str:
    return "f1" if context.config.beta == 1 else "f_beta"
