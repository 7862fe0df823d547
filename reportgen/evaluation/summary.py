"""What page 1 leads with: which metrics, and which model."""

from collections.abc import Mapping

from reportgen.config.schema import Config
from reportgen.evaluation.slices import gap
from reportgen.metrics.registry import MetricSet
from reportgen.result.comparison import AveragesCause, Summary
from reportgen.result.data import Data
from reportgen.result.model import ModelResult
from reportgen.result.report import Evaluation, Result
from reportgen.tasks.registry import TASKS
from reportgen.tasks.task import Settings, Task

# Why the macro, micro and weighted averages differ.

AVERAGES_AGREE_WITHIN = 0.01
SIZES_MATTER_FROM = 0.005


def why_averages_differ(model: ModelResult) -> AveragesCause:
    """Names the cause of the spread between the three averages of F1.

    Macro and weighted average the same values, so only their gap is due to the classes' sizes.
    Micro can differ from both even with equal classes, because it pools the rows first.
    """
    macro, micro, weighted = (
        model.metrics[f"f1_{average}"].value or 0.0 for average in ("macro", "micro", "weighted")
    )
    if max(macro, micro, weighted) - min(macro, micro, weighted) < AVERAGES_AGREE_WITHIN:
        return "agree"
    if abs(weighted - macro) < SIZES_MATTER_FROM:
        return "pooling"
    return "small-classes-worse" if macro < weighted else "small-classes-better"


PR_LEADS_FROM = 10
DISAGREEMENT = 0.01


def roc_pr_disagreement(
    models: Mapping[str, ModelResult], task: Task, average: str | None
) -> tuple[str, str, float, float] | None:
    """The model that AUC prefers, the one that AP prefers, and the gaps in AUC and in AP.

    None unless two models differ by DISAGREEMENT or more in both, in opposite directions.
    """
    areas = {
        name: (auc, ap)
        for name, model in models.items()
        if (auc := model.leading[task.averaged("roc_auc", average)].value) is not None
        and (ap := model.leading[task.averaged("average_precision", average)].value) is not None
    }
    pairs = [
        (by_roc, by_pr, areas[by_roc][0] - areas[by_pr][0], areas[by_pr][1] - areas[by_roc][1])
        for by_roc in areas
        for by_pr in areas
    ]
    clear = [pair for pair in pairs if min(pair[2:]) >= DISAGREEMENT - 1e-12]
    return max(clear, key=lambda pair: (areas[pair[1]][1], areas[pair[0]][0]), default=None)


def chosen_headline(config: Config, task: Task) -> list[str]:
    """The metrics of `headline`. Where classes are averaged, a bare `f1` means the average."""
    return [
        task.averaged(name, config.stated_average) if name in config.metric_set.averaged else name
        for name in config.headline_metrics
    ]


def summarise(
    models: Mapping[str, ModelResult], data: Data, task: Task, settings: Settings
) -> Summary:
    """The headline metrics and the models' order. The test of the lead is added later."""
    config = settings.config
    pr_leads = (data.imbalance or 1) >= PR_LEADS_FROM
    auc, ap, f_score = (
        task.averaged(name, config.stated_average)
        for name in ("roc_auc", "average_precision", "f1" if config.beta == 1 else "f_beta")
    )
    prefers_ap = pr_leads or roc_pr_disagreement(models, task, config.stated_average)
    scored = [model.scores in ("probabilities", "ranks") for model in models.values()]
    headline = task.headline((ap, auc) if prefers_ap else (auc, ap), f_score, scored, config)
    if settings.parameters.has_costs and "cost" in task.metric_names(settings.metrics):
        headline.append("cost")
    chosen = chosen_headline(config, task)
    lead_metric = next(
        name
        for name in (*chosen, headline[0], f_score, "accuracy", "subset_accuracy")
        if settings.metrics[name].has_direction and _all_have(models, name)
    )
    sign = -1 if settings.metrics[lead_metric].higher_is_better else 1
    baseline = config.baseline_model
    ranked = sorted(
        models,
        key=lambda name: (sign * (models[name].leading[lead_metric].value or 0), name != baseline),
    )
    shown = [*chosen, lead_metric] if chosen else [lead_metric, *headline]
    return Summary.model_validate(
        {
            "headline": list(dict.fromkeys(shown)),
            "lead_metric": lead_metric,
            "slice_metric": _slice_metric(models, task.slice_metric, settings.metrics),
            "pr_leads": pr_leads,
            "best_model": ranked[0],
            "runner_up": ranked[1] if len(ranked) > 1 else None,
            "lead": None,
            "averages": why_averages_differ(models[ranked[0]])
            if "f1_macro" in task.metric_names(settings.metrics)
            else None,
        }
    )


def _all_have(models: Mapping[str, ModelResult], metric: str) -> bool:
    estimates = (model.leading.get(metric) for model in models.values())
    return all(estimate and estimate.value is not None for estimate in estimates)


def _slice_metric(models: Mapping[str, ModelResult], usual: str, metrics: MetricSet) -> str:
    shortfalls = [
        shortfall
        for model in models.values()
        for slices in model.slices.values()
        for each in slices.values()
        for shortfall in each.shortfalls
    ]
    return max(shortfalls, key=lambda each: gap(each, metrics)).metric if shortfalls else usual


# What a constant answer or a random ranking would score.


def no_skill_values(result: Result) -> dict[str, float]:
    """The score of a constant answer or a random ranking, for each reported metric with one.

    It needs only the classes' shares, so it serves saved reports too.
    """
    data, models = result.data, result.models.values()
    if not models or sum(share > 0 for share in data.shares.values()) < 2:
        return {}
    has_probabilities = any(model.scores == "probabilities" for model in models)
    metrics = result.config.metric_set
    reported = {name: metrics[name] for model in models for name in model.metrics}
    possible = {
        name: metric
        for name, metric in reported.items()
        if has_probabilities or metric.needs != "probabilities"
    }
    values = TASKS[result.task].no_skill(possible, data)
    return {name: value for name, value in values.items() if value is not None}


# Whose probabilities are off, by more than chance and by enough to matter.

FALSE_ALARM_RATE = 0.02  # for a whole report, in each of two tests
BIAS_THAT_MATTERS = 0.15
ECE_THAT_MATTERS = 0.05
ECE_SHARE_OF_RARE_CLASS = 0.25  # 0.02 off is little at 50% positives, and much at 1%


def miscalibrated_models(evaluation: Evaluation) -> dict[str, float | None]:
    """Each such model, with its ratio of observed to expected if the total is off."""
    forecasts = {name: m.calibration for name, m in evaluation.models.items() if m.calibration}
    data = evaluation.data
    # Only a forecast of the positive class is the smaller for that class being rare.
    rare_share = 1.0 if data.positive_label is None else min(data.shares.values())
    found = {}
    for name, calibration in forecasts.items():
        if calibration.prevalence:
            rare_share = min(calibration.prevalence, 1 - calibration.prevalence)
        limit = min(ECE_THAT_MATTERS, ECE_SHARE_OF_RARE_CLASS * rare_share or 1.0)
        alpha, ratio = FALSE_ALARM_RATE / len(forecasts), None
        if calibration.bias_p_value is not None and calibration.bias_p_value < alpha:
            ratio = evaluation.models[name].calibration_metrics["observed_expected"].value
        is_biased = ratio is not None and abs(ratio - 1) > BIAS_THAT_MATTERS
        if is_biased or (calibration.p_value < alpha and calibration.ece >= limit):
            found[name] = ratio if is_biased else None
    return found
