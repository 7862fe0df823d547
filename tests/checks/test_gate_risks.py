"""The gate in most danger, the baseline's misses, and the next step."""

import numpy as np

from tests.document.helpers import result_of, text_in
from tests.helpers import from_counts, simulated

CHOSEN = {"threshold": {"value": 0.5, "reason": "Agreed."}}
PAIR = {"models": {"old": {"score": "old"}, "new": {"score": "s"}}, "baseline": "old", **CHOSEN}


def pair(*groups):
    """Rows from (label, the old score, the new score, how many)."""
    *columns, times = zip(*groups, strict=True)
    return {k: np.repeat(v, times) for k, v in zip(("y", "old", "s"), columns, strict=True)}


# Recall is 137 of 200 for the old model, and 170 for the new.
BETTER = pair(
    (1, 0.9, 0.9, 137), (1, 0.2, 0.9, 33), (1, 0.2, 0.2, 30), (0, 0.1, 0.1, 360), (0, 0.7, 0.7, 40)
)


def test_a_wide_margin_in_much_noise_is_closer_than_a_narrow_one_in_little():
    # FPR is 0.048 ± 0.004, with 0.007 to spare. Recall is 0.74 ± 0.06, with 0.04.
    gates = [{"metric": "fpr", "max": 0.055}, {"metric": "recall", "min": 0.7}]
    result = result_of(from_counts(148, 52, 480, 9520), gates=gates, **CHOSEN)
    text = text_in(result, "md")
    assert result.gates[result.conclusions.closest_gate].metric == "recall"
    assert "Its interval, 0.675 to 0.796, crosses that limit." in text  # Wilson, by hand
    assert text.index("Recall at least") < text.index("False positive rate at most")


def test_the_gate_that_fails_by_most_noise_leads():
    gates = [{"metric": "recall", "min": 0.79}, {"metric": "fpr", "max": 0.03}]
    text = text_in(result_of(from_counts(148, 52, 480, 9520), gates=gates, **CHOSEN), "md")
    assert text.index("False positive rate is 0.048") < text.index("Recall is 0.740")
    assert "limit" not in text.split("Next step")[1].splitlines()[0]


def test_a_gate_met_within_its_noise_is_the_next_step():
    result = result_of(
        BETTER,
        gates=[{"metric": "recall", "min": 0.84}],
        **PAIR | {"acknowledge": {"miscalibrated": "Known."}},
    )
    assert result.conclusions.next_step.action == "confirm_gate"


def test_the_baseline_is_said_to_miss_only_the_limits_that_it_would():
    gates = [
        {"metric": "recall", "min": 0.75},
        {"metric": "recall", "min": 0.65, "bound": "interval"},
        {"metric": "precision", "min": 0.5},
    ]
    result = result_of(BETTER, gates=gates, **PAIR)
    text = text_in(result, "md")
    assert "“old” would miss 2 gate checks. Recall is 0.685; the gate asks for at least" in text
    assert "Recall is 0.685 and its interval reaches 0.618;" in text  # Wilson, by hand


def test_the_baseline_is_tried_in_the_gate_s_own_slice():
    columns = BETTER | {"g": np.where(np.arange(600) % 2 | (np.arange(600) < 100), "a", "b")}
    gates = [{"metric": "recall", "min": 0.6, "slice": "g"}]
    result = result_of(columns, gates=gates, slices=["g"], **PAIR)
    (miss,) = result.conclusions.baseline_misses
    assert (result.gates[miss.gate].slice_value, miss.value) == ("b", 19 / 50)


def test_a_baseline_that_the_gate_tests_is_not_told_of_twice():
    settings = {key: value for key, value in PAIR.items() if key != "baseline"}
    result = result_of(BETTER, gates=[{"metric": "recall", "min": 0.75}], **settings)
    assert result.verdict == "fail" and not result.conclusions.baseline_misses


def test_the_cause_of_a_failed_gate_is_named_and_is_the_next_step():
    columns = simulated(1, 3000)
    gates = [{"metric": "observed_expected", "max": 1.15}]
    result = result_of(
        columns | {"s": columns["s"] / 2},
        gates=gates,
        threshold={"value": 0.2, "reason": "Agreed."},
    )
    text = text_in(result, "md")
    assert "The likely cause: the probabilities are off." in text and "not blocking" not in text
    assert result.findings[result.conclusions.next_step.finding].code == "miscalibrated"
    assert "All 7 items" in text and "1. Positive label" not in text
    assert 'id="summary-calibration"' in text_in(result, "html")


def test_a_warning_about_the_baseline_is_not_the_next_step():
    columns = simulated(1, 3000)
    result = result_of(columns | {"old": columns["s"] ** 0.5}, **PAIR)
    assert {each.model for each in result.findings if each.is_open} == {"old"}
    assert result.conclusions.next_step.action == "add_gates"


def test_a_stray_answer_is_not_the_next_step():
    times = [400, 40, 400, 40, 400, 5]
    columns = {"y": np.repeat(list("aabbcc"), times), "p": np.repeat(list("abbcc?"), times)}
    models = {"m": {"prediction": "p"}}
    result = result_of(
        columns, positive_label=None, models=models, average="macro", classes=list("abc")
    )
    assert [each.code for each in result.findings if each.is_open] == ["prediction-not-a-class"]
    assert result.conclusions.next_step.action == "add_gates"
