"""Whose probabilities are off, by more than chance and by enough to matter."""

from reportgen.result.report import Evaluation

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
    limit = min(ECE_THAT_MATTERS, ECE_SHARE_OF_RARE_CLASS * rare_share or 1.0)
    found = {}
    for name, calibration in forecasts.items():
        alpha, ratio = FALSE_ALARM_RATE / len(forecasts), None
        if calibration.bias_p_value is not None and calibration.bias_p_value < alpha:
            ratio = evaluation.models[name].metrics["observed_expected"].value
        is_biased = ratio is not None and abs(ratio - 1) > BIAS_THAT_MATTERS
        if is_biased or (calibration.p_value < alpha and calibration.ece >= limit):
            found[name] = ratio if is_biased else None
    return found
