"""The evaluation of a period whose rows are gone: its stored metrics, with no curves or slices."""

from dataclasses import replace
from datetime import date

from reportgen.estimate import undefined
from reportgen.evaluation.description import describe
from reportgen.evaluation.summary import summarise
from reportgen.monitoring.monitored_task import MonitoredTask
from reportgen.monitoring.record import ModelRecord
from reportgen.monitoring.timeline import Timeline
from reportgen.result.data import RowAccount
from reportgen.result.model import ModelResult
from reportgen.result.report import Evaluation
from reportgen.sources.spelling import class_key
from reportgen.tasks.registry import TASKS


def evaluation_from_history(timeline: Timeline, start: date | None) -> Evaluation:
    """If the record cannot speak for the present config, this is empty and no gate passes."""
    schema, settings, config = timeline.schema, timeline.settings, timeline.settings.config
    record = timeline.records[start] if start else None
    own = record.models if record and record.level == settings.confidence.level else {}
    if not all(
        name in own and own[name].metrics and not timeline.threshold_differs(own[name], name)
        for name in config.models
    ):
        record, own = None, {}
    rows, labelled = (record.rows, record.labelled) if record else (0, 0)
    keys = {class_key(name): index for index, name in enumerate(schema.classes)}
    gated = [gate.class_ for gate in config.gates if gate.class_]
    # A class that the history does not list by name is pooled into the second of two.
    named = {name: keys.get(class_key(name), 1) for name in gated}
    sample = timeline.task.stored_sample(list(own.values())[:1])
    sample = replace(sample, facts=replace(sample.facts, named=named))
    data = describe(sample, RowAccount(read=rows, unlabelled=rows - labelled), config)
    models = {name: _model(own[name], timeline.task) for name in config.models if own}
    summary = summarise(models, data, TASKS[schema.task], settings) if models else None
    return Evaluation(
        task=schema.task,
        data=data,
        baseline=config.baseline_model,
        summary=summary.replacing(runner_up=None) if summary else None,
        models=models,
    )


def _model(record: ModelRecord, task: MonitoredTask) -> ModelResult:
    measured = task.stored_sample([record]).measure(task.settings)
    result = measured.result()
    # Scores were measured exactly when the rows were there. Costs and beta may have changed since,
    # so what the counts give is worked out anew.
    kept = {
        name: each
        for name, each in record.metrics.items()
        if not task.settings.metrics[name].needs_costs
    }
    per_class = {
        label: {
            name: each
            if task.settings.metrics[name].needs == "predictions"
            else undefined("rows-gone")
            for name, each in metrics.items()
        }
        for label, metrics in result.per_class.items()
    }
    return result.replacing(
        scores=record.scores,
        threshold=record.threshold,
        metrics=kept | measured.count_estimates,
        per_class=per_class,
    )
