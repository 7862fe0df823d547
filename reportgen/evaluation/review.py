"""The evaluation of a sample: every model, its slices and the comparisons."""

from collections.abc import Callable, Mapping

import numpy as np

from reportgen.config.job import Job
from reportgen.core.estimate import Estimate
from reportgen.core.weights import Bools
from reportgen.evaluation import comparisons, slices
from reportgen.evaluation.across import PooledModels, folds_of, pooling_for
from reportgen.evaluation.comparisons import class_changes, gated_differences, with_class_changes
from reportgen.evaluation.description import describe
from reportgen.evaluation.fairness import fairness_of
from reportgen.evaluation.gates.cases import with_gated_cases
from reportgen.evaluation.samples import results_by_sample
from reportgen.evaluation.slice_risks import judged_by_risks
from reportgen.evaluation.slices import is_ranges_of_score
from reportgen.evaluation.summary import summarise
from reportgen.evaluation.unlabelled import with_unlabelled_rows
from reportgen.inference.from_influence import share_interval
from reportgen.metrics.on_request import mean_of
from reportgen.result.breakdowns import AbstentionPoint
from reportgen.result.comparison import Comparison, Summary
from reportgen.result.data import RowAccount
from reportgen.result.model import ModelResult
from reportgen.result.report import Evaluation
from reportgen.sample.fields import CONFIDENCE_STEPS, OFF_SCALE, AnswerCode, Fold, SliceValue
from reportgen.sample.partition import Partition
from reportgen.sample.rows import (
    Sample,
    judged_rows,
    labelled_rows,
    reported_rows,
    scored_rows,
    tuning_rows,
)
from reportgen.tasks.designs import design_of_table
from reportgen.tasks.flip_rate import negative_flip_rate
from reportgen.tasks.registry import TASKS
from reportgen.tasks.task import Measurement, Settings

# The curve of accuracy against coverage, from which a team picks its limit.

COVERAGES = np.arange(40, 0, -1) / 40  # the curve has a point at about each of these


def with_abstention_curves(
    models: Mapping[str, ModelResult], sample: Sample, settings: Settings
) -> dict[str, ModelResult]:
    """Adds the curve to each model that abstains and has a confidence from 0 to 1."""
    return {
        name: model.replacing(abstention_curve=_curve(sample, code, settings))
        if (code := AnswerCode(name, "confidence")) in sample.facts.answer_codes
        else model
        for name, model in models.items()
    }


def _curve(sample: Sample, code: AnswerCode, settings: Settings) -> list[AbstentionPoint] | None:
    rows = sample.grouped_rows(code)
    if (rows[code] == OFF_SCALE).any():
        return None
    codes = np.arange(OFF_SCALE, 2 * CONFIDENCE_STEPS + 2)
    cells = rows.weights.by(rows[code] - OFF_SCALE, len(codes))
    design = design_of_table(sample, settings, [code], lambda rows: rows[code] - OFF_SCALE)
    step, is_right = codes // 2, codes % 2 == 1

    def share(counted: Bools, among: Bools | None = None) -> Estimate:
        mean = mean_of(counted, cells.weight, among)
        assert mean, "each limit leaves some weight"
        size = cells[mean.counted].effective_rows
        return share_interval(mean.value, mean.influence, cells, size, design, settings.confidence)

    by_step = cells.weight[step >= 0].reshape(-1, 2).sum(axis=1)
    if not by_step.any():
        return None
    covered = np.cumsum(by_step[::-1])[::-1] / cells.weight.sum()
    # The highest limit that reaches each coverage; a limit of 0 abstains on no confidence.
    reaching = [int(np.count_nonzero(covered >= wanted - 1e-12)) - 1 for wanted in COVERAGES]
    limits = [0, *sorted({at for at in reaching if at > 0 and covered[at] < covered[0]})]
    return [
        AbstentionPoint(
            below=limit / CONFIDENCE_STEPS,
            coverage=share(step >= limit),
            selective_accuracy=share(is_right, step >= limit),
        )
        for limit in limits
    ]


def evaluate_sample(everything: Sample, job: Job) -> Evaluation:
    """Evaluates every model on the reported rows, then in each fold, sample and group.

    Rows that only tune a threshold, and those of other samples than the judged one, are not
    reported rows.
    """
    task, settings = TASKS[everything.facts.task], Settings.of(job.config)
    sample, measured, own = reported_rows(everything), {}, {}
    for name in job.config.models:
        job.progress(f"Evaluating {name}")
        # A threshold is tuned on all the model's own rows, whatever another model left out.
        lacks_rows = set(everything.facts.unscored_models) - {name}
        rows = scored_rows(labelled_rows(judged_rows(everything)), name) if lacks_rows else sample
        own[name] = task.measure(rows, name, settings, tuning=tuning_rows(everything, name))
        measured[name] = own[name].on(sample) if lacks_rows else own[name]
    review = evaluate_models(measured, judged_rows(everything), everything.facts.account, job)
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
    review = with_unlabelled_rows(review, everything, measured)
    if pooling := pooling_for(review, measured):
        job.progress("Pooling the groups")
        pooled = PooledModels.of(pooling, measured, judged_rows(everything))
        review = _led_by(pooled, review, settings)
    return with_gated_cases(review, everything, own, job, job.config.expected_prevalence)


def _led_by(pooled: PooledModels, review: Evaluation, settings: Settings) -> Evaluation:
    """The review with its pooled values, on which the ranking and the comparisons then rest."""
    baseline = review.baseline
    models = {name: pooled.added_to(each, name, review) for name, each in review.models.items()}
    differences = {
        name: own | pooled.compared(baseline, name) for name, own in review.comparisons.items()
    }
    if settings.config.across:
        changes = {name: pooled.parts[0].class_changes(baseline, name) for name in differences}
        models = with_class_changes(models, changes, settings)
    assert review.summary
    summary = summarise(models, review.data, TASKS[review.task], settings)
    summary = summary.replacing(slice_metric=review.summary.slice_metric)
    measured, metric = pooled.parts[0].measured, summary.lead_metric

    def compare(first: str, second: str) -> Comparison:
        found = pooled.compared(first, second).get(metric)
        return found or comparisons.compare(metric, measured[first], measured[second])

    return review.replacing(
        models=models,
        summary=summary.replacing(
            lead=_lead(summary, compare, differences, review.data.rows, settings)
        ),
        comparisons=comparisons.with_outcomes(differences, review.data.rows, settings),
    )


def evaluate_models(
    measured: Mapping[str, Measurement], judged: Sample, account: RowAccount, job: Job
) -> Evaluation:
    """Everything that is reported of these models, which are measured on one sample.

    `judged` holds that sample's rows together with those that lack a label or an output.
    """
    baseline = job.config.baseline_model
    sample, settings = measured[baseline].sample, measured[baseline].settings
    models: dict[str, ModelResult] = {}
    for name, each in measured.items():
        job.progress(f"Evaluating {name}")
        result = each.detailed_result()
        fairness = fairness_of(scored_rows(judged, name), name, result.threshold, settings, job)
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
        changes[name] = comparisons.changes_of(pairing, sample.facts.classes).replacing(
            negative_flip_rate=negative_flip_rate(measured[baseline], measured[name])
        )
    by_class = {
        name: class_changes(measured[baseline], measured[name], models[baseline], models[name])
        for name in differences
    }
    models = with_class_changes(models, by_class, settings)
    models = with_abstention_curves(models, sample, settings)

    def compare(first: str, second: str) -> Comparison:
        return comparisons.compare(summary.lead_metric, measured[first], measured[second])

    lead = _lead(summary, compare, differences, data.rows, settings)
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
    by_model = judged_by_risks(slices.with_weak_slices(by_model, job.config.metric_set), measured)
    return {name: m.replacing(slices=by_model[name]) for name, m in models.items()}


def _lead(
    summary: Summary,
    compare: Callable[[str, str], Comparison],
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
        lead = compare(second, best)
    if lead.value is None:
        return None
    tests = len(differences)
    corrected = min((1.0 if lead.p_value is None else lead.p_value) * tests, 1.0)
    level = settings.confidence.level
    return comparisons.with_outcome(
        settings.metrics[metric], lead, corrected, tests=tests, rows=rows, level=level
    )
