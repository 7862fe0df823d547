"""What page 1 leads with: which metrics, and which model."""

from collections.abc import Mapping

from reportgen.config.schema import Config
from reportgen.evaluation.averages import why_averages_differ
from reportgen.evaluation.slices import gap
from reportgen.metrics.registry import MetricSet
from reportgen.result.comparison import Summary
from reportgen.result.data import Data
from reportgen.result.model import ModelResult
from reportgen.tasks.settings import Settings
from reportgen.tasks.task import Task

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
        if (auc := model.metrics[task.averaged("roc_auc", average)].value) is not None
        and (ap := model.metrics[task.averaged("average_precision", average)].value) is not None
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
        key=lambda name: (sign * (models[name].metrics[lead_metric].value or 0), name != baseline),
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
    estimates = (model.metrics.get(metric) for model in models.values())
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
