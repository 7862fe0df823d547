"""How the models rank, and what each one's numbers come to."""

from reportgen.evaluation.miscalibration import miscalibrated_models
from reportgen.result.conclusions import (
    CalibrationStatus,
    CheapestThreshold,
    LeadStatus,
    ModelConclusions,
)
from reportgen.result.model import Sweep
from reportgen.result.report import Result

CALIBRATION_ALPHA = 0.05


def ranking(result: Result) -> list[str]:
    """The models by the lead metric, best first."""
    if (summary := result.summary) is None:
        return []
    sign = -1 if result.config.metric_set[summary.lead_metric].higher_is_better else 1

    def place(name: str) -> tuple[bool, bool, float]:
        value = result.estimate(name, summary.lead_metric).value
        return name != summary.best_model, value is None, sign * (value or 0)

    return sorted(result.models, key=place)


def focus(result: Result) -> str | None:
    """The only model under the gates, else the best one."""
    if result.summary is None:
        return None
    return result.sole_gated_model or result.summary.best_model


def lead_status(result: Result) -> LeadStatus | None:
    """Whether the best model's lead over the runner-up is more than chance."""
    summary = result.summary
    if summary is None or summary.runner_up is None:
        return None
    best, second = (
        result.estimate(name, summary.lead_metric).value
        for name in (summary.best_model, summary.runner_up)
    )
    if best == second:
        return "tie"
    if summary.lead is None or summary.lead.outcome is None:
        return "untested"
    return "real" if summary.lead.outcome == "better" else "unsure"


def model_conclusions(result: Result, name: str) -> ModelConclusions:
    model = result.models[name]
    matrix, mistakes = model.confusion.matrix, model.mistakes
    fit, brier = model.calibration, result.estimate(name, "brier").value
    return ModelConclusions(
        wrong_weight=sum(sum(row[:i]) + sum(row[i + 1 :]) for i, row in enumerate(matrix)),
        total_weight=sum(map(sum, matrix)),
        commonest_mistake_is_tied=len(mistakes) > 1 and mistakes[1].weight == mistakes[0].weight,
        weakest_classes=_weakest_classes(result, name),
        calibration=_calibration_status(result, name),
        beats_constant_forecast=brier < fit.constant_brier if fit and brier is not None else None,
        cheapest=_cheapest(model.sweep),
    )


def _weakest_classes(result: Result, name: str) -> list[str]:
    """By F1, with the larger class first in a tie. Empty where one class is the positive one."""
    if result.data.positive_label is not None:
        return []
    per_class = result.models[name].per_class

    def place(label: str) -> tuple[bool, float, int]:
        f1 = per_class[label]["f1"].value
        return f1 is None, f1 or 0, -result.data.counts[label]

    return sorted(per_class, key=place)


def _calibration_status(result: Result, name: str) -> CalibrationStatus | None:
    if (fit := result.models[name].calibration) is None:
        return None
    if name in miscalibrated_models(result):  # even where a graver finding stands in for it
        return "off"
    return "slightly_off" if fit.p_value < CALIBRATION_ALPHA else "consistent"


def _cheapest(sweep: Sweep | None) -> CheapestThreshold | None:
    if not (sweep and sweep.cost):
        return None
    cost = min(sweep.cost)
    return CheapestThreshold(threshold=sweep.cuts[sweep.cost.index(cost)], cost=cost)
