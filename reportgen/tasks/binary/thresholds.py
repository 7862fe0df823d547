"""The threshold in use, and what each other rule would have chosen."""

from typing import get_args

from reportgen.config.threshold import CONSTRAINT_RULES, RULES, Rule
from reportgen.facts import ModelOutput
from reportgen.fields import Score
from reportgen.metrics.tally import Tally
from reportgen.metrics.thresholds import FLAG_NOTHING, TuningGoal, threshold_interval, tune
from reportgen.result.model import NoThresholdReason, RuleOutcome, Threshold
from reportgen.sample import Sample
from reportgen.tasks.binary.decision_rule import BY_PREDICTION, oriented
from reportgen.tasks.binary.estimates import BinaryEstimates, flagged_rows
from reportgen.tasks.binary.own_tuning import OwnTuning, allowing_for_tuning
from reportgen.tasks.binary.score_designs import ScoreDesigns
from reportgen.tasks.counts import estimate_counts
from reportgen.tasks.settings import Settings

HALF = 0.5
EXAMPLE_TARGETS = {"min_recall": 0.9, "min_precision": 0.9, "max_fpr": 0.05}
EXAMPLE_CAPACITY = 0.1  # of the rows


def on_file_scale(threshold: float, output: ModelOutput) -> float | None:
    """An oriented threshold as the report states it; None if it flags nothing."""
    return None if threshold == FLAG_NOTHING else oriented(threshold, output)


def given_threshold(model: str, output: ModelOutput, settings: Settings) -> Threshold | TuningGoal:
    """The threshold, if the config and the kind of output settle it; else the goal to tune for."""
    stated = settings.config.threshold_of(model)
    # The predictions of a model that abstains were made at its threshold already.
    abstains = settings.config.models[model].abstain
    if output.scores == "none" or abstains or (not stated and output.has_prediction):
        return BY_PREDICTION
    if stated and stated.rule != "fixed":
        return TuningGoal(stated.rule, stated.value, settings.parameters)
    if not stated and output.scores == "ranks":
        return TuningGoal("youden", None, settings.parameters)
    return Threshold(
        value=stated.value if stated else HALF,
        rule="fixed" if stated else "default",
        flags="<=" if output.reversed else ">=",
        stated=bool(stated),
        reason=stated.reason if stated else None,
    )


def tuned_threshold(
    model: str,
    output: ModelOutput,
    goal: TuningGoal,
    tally: Tally,
    sample: Sample,
    settings: Settings,
    *,
    tuned_on: str,
) -> Threshold:
    """The threshold that meets the goal on the sample's tally, with its interval."""
    chosen, stated = tune(tally, goal), settings.config.threshold_of(model)
    ends: list[float] = []
    if chosen != FLAG_NOTHING and settings.shows_intervals:
        designs = ScoreDesigns(sample, Score(model), sample.facts.positive, settings)
        interval = threshold_interval(tally, goal, chosen, designs.of_bins, settings.confidence)
        ends = sorted(oriented(end, output) for end in interval)
    return Threshold.model_validate(
        {
            "value": on_file_scale(chosen, output),
            "rule": goal.rule,
            "flags": "<=" if output.reversed else ">=",
            "of_difference": output.is_difference,
            "target": goal.target,
            "no_cut": _why_none(chosen, goal, tally),
            "stated": bool(stated),
            "reason": stated.reason if stated else None,
            "tuned_on": tuned_on,
            **dict(zip(("low", "high"), ends, strict=False)),
        }
    )


def _why_none(chosen: float, goal: TuningGoal, tally: Tally) -> NoThresholdReason | None:
    if chosen != FLAG_NOTHING:
        return None
    if goal.rule not in ("cost", "capacity") and not tally.has_both_classes:
        return "one-class"
    return "constraint-unmet" if goal.rule in CONSTRAINT_RULES else "flagging-nothing-is-best"


def rule_outcomes(
    measured: BinaryEstimates, threshold: Threshold, tuning: Tally
) -> dict[str, RuleOutcome]:
    """Each rule's threshold, chosen on `tuning`, and its metrics on the reported rows."""
    settings, output = measured.settings, measured.output
    outcomes: dict[str, RuleOutcome] = {
        threshold.rule: RuleOutcome(
            value=threshold.value,
            target=threshold.target,
            no_cut=threshold.no_cut,
            flagged_rows=flagged_rows(measured.counts),
            metrics=measured.count_estimates,
        )
    }
    capacity = float(f"{max(float(measured.tally.total.rows) * EXAMPLE_CAPACITY, 1):.1g}")
    targets = EXAMPLE_TARGETS | {"capacity": capacity}
    for rule in RULES:
        if rule in outcomes or (rule == "cost" and not settings.parameters.has_costs):
            continue
        goal = TuningGoal(rule, targets.get(rule), settings.parameters)
        # A capacity needs no label, and only means something on the rows that it is shown for.
        tuned_on = measured.tally if rule == "capacity" else tuning
        chosen = tune(tuned_on, goal)
        counts, design = measured.tally.counts(chosen), measured.designs.of_counts(chosen)
        metrics = estimate_counts(counts, design, settings)
        if tuned_on is measured.tally and settings.shows_intervals:
            retuned = OwnTuning(tuned_on, goal, chosen, design, settings.confidence).on(tuned_on)
            metrics = allowing_for_tuning(metrics, retuned, settings)
        outcomes[rule] = RuleOutcome(
            value=on_file_scale(chosen, output),
            target=goal.target,
            target_is_example=rule in targets,
            no_cut=_why_none(chosen, goal, tuning),
            flagged_rows=flagged_rows(counts),
            metrics=metrics,
        )
    order = ("prediction", "default", "fixed", *get_args(Rule))
    return {rule: outcomes[rule] for rule in order if rule in outcomes}
