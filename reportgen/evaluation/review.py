"""The evaluation of a sample: every model, its slices and the comparisons."""

from collections.abc import Mapping

from reportgen.config.job import Job
from reportgen.evaluation import comparisons, slices
from reportgen.evaluation.abstention import with_abstention_curves
from reportgen.evaluation.class_changes import with_class_changes
from reportgen.evaluation.description import describe
from reportgen.evaluation.fairness import fairness_of
from reportgen.evaluation.folds import folds_of
from reportgen.evaluation.gated import gated_differences
from reportgen.evaluation.samples import results_by_sample
from reportgen.evaluation.score_ranges import is_ranges_of_score
from reportgen.evaluation.summary import summarise
from reportgen.fields import Fold, SliceValue
from reportgen.result.comparison import Comparison, Summary
from reportgen.result.data import RowAccount
from reportgen.result.model import ModelResult
from reportgen.result.report import Evaluation
from reportgen.sample import Sample, reported_rows, tuning_rows
from reportgen.subsets import Partition
from reportgen.tasks.registry import TASKS
from reportgen.tasks.settings import Settings
from reportgen.tasks.task import Measurement


def evaluate_sample(everything: Sample, job: Job) -> Evaluation:
    """Evaluates every model on the reported rows, then in each fold and each sample.

    Rows that only tune a threshold, and those of other samples than the judged one, are not
    reported rows.
    """
    task, settings = TASKS[everything.facts.task], Settings.of(job.config)
    sample, measured = reported_rows(everything), {}
    for name in job.config.models:
        job.progress(f"Evaluating {name}")
        measured[name] = task.measure(sample, name, settings, tuning=tuning_rows(everything, name))
    review = evaluate_models(measured, everything.facts.account, job)
    if everything.facts.folds:
        job.progress("Evaluating the folds")
        folds = Partition(sample, Fold())
        models = {
            name: model.replacing(folds=folds_of(measured[name], folds))
            for name, model in review.models.items()
        }
        review = review.replacing(models=models)
    if everything.facts.samples:
        review = review.replacing(samples=results_by_sample(everything, measured, review, job))
    return review


def evaluate_models(
    measured: Mapping[str, Measurement], account: RowAccount, job: Job
) -> Evaluation:
    """Everything that is reported of these models, which are measured on one sample."""
    baseline = job.config.baseline_model
    sample, settings = measured[baseline].sample, measured[baseline].settings
    models: dict[str, ModelResult] = {}
    for name, each in measured.items():
        job.progress(f"Evaluating {name}")
        result = each.detailed_result()
        fairness = fairness_of(each, name, result.threshold, job)
        models[name] = result.replacing(fairness=fairness or None)
    models = _with_slices(models, measured, job)
    data = describe(sample, account, job.config)
    summary = summarise(models, data, TASKS[sample.facts.task], settings)
    models = {
        name: model.replacing(
            slices=slices.worst_first(model.slices, summary.slice_metric, settings.metrics)
        )
        for name, model in models.items()
    }

    differences, changes = {}, {}
    for name in [name for name in models if name != baseline]:
        job.progress(f"Comparing {name} with {baseline}")
        pairing = measured[baseline].pair(measured[name])
        differences[name] = comparisons.differences(
            models[baseline].metrics, models[name].metrics, pairing.tests, settings
        )
        changes[name] = comparisons.changes_of(pairing, sample.facts.classes)
    models = with_class_changes(models, measured, baseline)
    models = with_abstention_curves(models, sample, settings)
    lead = _lead(summary, measured, differences, data.rows, settings)
    return Evaluation(
        task=sample.facts.task,
        data=data,
        baseline=baseline,
        summary=summary.replacing(lead=lead),
        models=models,
        comparisons=comparisons.with_outcomes(differences, data.rows, settings),
        changes=changes,
        gated_differences=list(gated_differences(measured, job.config)),
    )


def _with_slices(
    models: dict[str, ModelResult], measured: Mapping[str, Measurement], job: Job
) -> dict[str, ModelResult]:
    sample = measured[job.config.baseline_model].sample
    by_model: dict[str, slices.Slices] = {name: {} for name in models}
    for column in job.config.slice_columns:
        job.progress(f"Evaluating the slices of {column}")
        partition = Partition(sample, SliceValue(column))
        for name, whole in measured.items():
            by_model[name][column] = slices.slices_of(whole, partition, column)
        # One model's grades sort the rows by risk for the other models too.
        if any(is_ranges_of_score(partition, column, name) for name in measured):
            for own in by_model.values():
                own[column] = slices.as_score_ranges(own[column])
    by_model = slices.with_weak_slices(by_model, job.config.metric_set)
    return {name: m.replacing(slices=by_model[name]) for name, m in models.items()}


def _lead(
    summary: Summary,
    measured: Mapping[str, Measurement],
    differences: dict[str, dict[str, Comparison]],
    rows: int,
    settings: Settings,
) -> Comparison | None:
    """The best model against the next, allowing for its having been picked as the best."""
    best, second, metric = summary.best_model, summary.runner_up, summary.lead_metric
    if second is None:
        return None
    baseline = settings.config.baseline_model
    if baseline == second:
        lead = differences[best][metric]
    elif baseline == best:
        lead = comparisons.reversed_comparison(differences[second][metric])
    else:
        lead = comparisons.compare(metric, measured[second], measured[best])
    tests = len(measured) - 1
    corrected = min((1.0 if lead.p_value is None else lead.p_value) * tests, 1.0)
    level = settings.confidence.level
    return comparisons.with_outcome(
        settings.metrics[metric], lead, corrected, tests=tests, rows=rows, level=level
    )
