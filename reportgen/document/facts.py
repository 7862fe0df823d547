"""The line under the title: what was evaluated, and on which rows."""

from collections.abc import Iterator

from reportgen.document.context import Context
from reportgen.document.locale import shortened
from reportgen.result.monitoring import Monitoring


def facts(context: Context) -> list[str]:
    """The short phrases of the line under the title, in reading order."""
    document, monitor = context.config.document, context.result.monitor
    found = [
        context.names.kind if context.config.title else None,
        document.ticket,
        document.author,
        context.names.date,
        *(_of_period(context, monitor) if monitor else _of_review(context)),
    ]
    return [shortened(fact, 100 if monitor else 140) for fact in found if fact]


def _of_period(context: Context, monitor: Monitoring) -> Iterator[str]:
    say, period = context.say, monitor.periods[monitor.current]
    days = say("common.signed_range", low=period.start, high=period.end)
    named = say("common.aside", text=monitor.current, aside=days)
    yield monitor.current if monitor.every == "day" else named
    if context.data.positive_label:
        yield say("summary.facts.positive", label=context.names.positive)
    if context.data.clusters is not None:
        yield _independence(context)


def _of_review(context: Context) -> Iterator[str]:
    say, data = context.say, context.data
    for name, sample in (context.result.samples or {}).items():
        if sample.role == "judged":
            yield say("summary.facts.sample", name=name)
    label, classes = context.names.positive, len(data.classes)
    count = data.counts.get(label, 0)
    positives = {"label": label, "count": count, "share": count / data.rows}
    yield say("summary.facts.rows", rows=data.rows, classes=classes, **positives)
    yield from _other_rows(context)
    if data.weighted:
        yield say("summary.facts.weighted")
    thresholds = {model.threshold.value for model in context.models.values()}
    if all(model.threshold.per_class for model in context.models.values()):
        yield say("multilabel.thresholds")
    elif len(thresholds) > 1:
        yield say("summary.facts.own_thresholds")
    elif None not in thresholds:
        yield say("summary.facts.threshold", value=thresholds.pop())
    yield _independence(context)
    if context.config.monitor:
        yield say("summary.facts.not_monitored")


def _other_rows(context: Context) -> Iterator[str]:
    say, account = context.say, context.data.account
    set_aside = {
        "tuning": account.tuning,
        "other_samples": account.other_samples,
        "filtered": account.filtered,
    }
    yield from (say(f"summary.facts.{why}", rows=rows) for why, rows in set_aside.items() if rows)
    if left_out := account.read - context.data.rows - sum(set_aside.values()):
        yield say("summary.facts.left_out", rows=left_out)
    elif not account.filtered:
        yield say("summary.facts.all")


def _independence(context: Context) -> str:
    say, data = context.say, context.data
    if data.clusters is None:
        return say("summary.facts.independent")
    key = "hashed_clusters" if data.cluster_groups else "clusters"
    counts = {"rows": data.rows, "clusters": data.clusters, "groups": data.cluster_groups}
    return say(f"summary.facts.{key}", **counts)
