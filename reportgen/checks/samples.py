"""Does a model hold up outside the reference sample?"""

from reportgen.checks.context import ROUNDING, CheckContext
from reportgen.checks.registry import Evidence, Found, check

FALL_THAT_MATTERS = 0.05


@check(
    "overfit",
    item=None,
    severity="warning",
    facts=("metric", "reference", "before", "judged", "after", "fall", "low", "high"),
)
def overfit(context: CheckContext) -> Found:
    samples, summary = context.evaluation.samples or {}, context.evaluation.summary
    named = {sample.role: name for name, sample in samples.items()}
    if not (summary and "reference" in named):
        return
    metric, reference, judged = summary.lead_metric, named["reference"], named["judged"]
    sign = -1 if context.metrics[metric].higher_is_better else 1
    for name, model in samples[judged].models.items():
        change = model.change.get(metric)
        if change is None or change.value is None or change.low is None or change.high is None:
            continue
        fall, (low, high) = sign * change.value, sorted((sign * change.low, sign * change.high))
        if low > 0 and fall >= FALL_THAT_MATTERS - ROUNDING:
            yield Evidence(
                name,
                {
                    "metric": metric,
                    "reference": reference,
                    "before": samples[reference].models[name].metrics[metric].value,
                    "judged": judged,
                    "after": model.metrics[metric].value,
                    "fall": fall,
                    "low": low,
                    "high": high,
                },
            )
