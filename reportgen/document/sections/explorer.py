"""What the threshold explorer's script needs. It is in the HTML only."""

from reportgen.document.blocks import Explorer, ExplorerModel, Section
from reportgen.document.context import Context, f_metric
from reportgen.document.locale import shortened
from reportgen.document.task_wording import FLAGS
from reportgen.result.model import ModelResult, Sweep

PLACE = 180
WORDS = (
    *("nothing", "copied", "copy", "in_use", "most"),
    *("bad_cost", "huge_cost", "missing_cost", "zero_costs", "is_cheapest"),
)
WITH_NUMBERS = ("next_cut", "next_rows", "not_cheapest", "bad_rows")


def section(context: Context) -> Section | None:
    if context.result.monitor or not context.models:
        return None
    say, costs = context.say, context.config.costs
    models: list[ExplorerModel] = [
        {
            "name": shortened(name),
            "colour": context.lineup.pens[name].colour,
            "cuts": sweep.cuts,
            "tp": _in_brief(sweep.true_positives),
            "fp": _in_brief(sweep.false_positives),
            "payoffs": list((sweep.payoffs or {}).values()),
            "positives": sweep.positives,
            "negatives": sweep.negatives,
            "flags": FLAGS[model.threshold.flags],
            "start": _position(sweep, model),
            "is_start_in_use": _in_use(model) is not None,
        }
        for name, model in sorted(
            context.lineup.shown.items(), key=lambda item: item[0] != context.lineup.focus
        )
        if (sweep := model.sweep) and sweep.positives and sweep.negatives
    ]
    if not models:
        return None
    has_own = context.lineup.several or any(
        model.threshold for model in context.config.models.values()
    )
    words = {key: say(f"threshold.explorer.{key}") for key in WORDS}
    words["flagged"] = say(
        f"threshold.explorer.flagged{'_weight' if context.config.labels.weight else ''}"
    )
    blanks = {name: f"{{{name}}}" for name in ("cut", "rows", "cost", "saving")}  # for the script
    words |= {key: say(f"threshold.explorer.{key}", **blanks) for key in WITH_NUMBERS}
    words["total"] = say("own_metrics.payoff.total", total="#")
    metrics = ("precision", "recall", "fpr", f_metric(context), "accuracy", "cost")
    explorer = Explorer(
        data={
            "models": models,
            "beta": context.config.beta,
            "costs": [costs.false_positive, costs.false_negative] if costs else ["", ""],
            "words": words | {"undefined": say("common.undefined")},
        },
        labels=[shortened(context.names.positive, 28), shortened(context.names.negative, 28)],
        metrics=[(metric, context.names.metric(metric)) for metric in metrics],
        config_label=say(f"threshold.explorer.{'model_config' if has_own else 'config'}"),
        payoffs=[
            context.names.metric(key) for key, own in context.config.metrics.items() if own.payoff
        ],
        id="explorer-controls",
    )
    return Section("explorer", None, [explorer])


def _in_brief(weights: list[float]) -> list[float]:
    """Counts without their ".0", which would add a quarter to the page's data."""
    return [int(each) if each == int(each) else each for each in weights]


def _in_use(model: ModelResult) -> float | None:
    threshold, implied = model.threshold, model.implied_cut
    return implied.value if implied and threshold.rule == "prediction" else threshold.value


def _position(sweep: Sweep, model: ModelResult) -> int:
    """The index of the threshold in use: 0 flags nothing, and n is the n-th strictest."""
    threshold, in_use = model.threshold, _in_use(model)
    if in_use is None:
        return 0
    return sum(each >= in_use if threshold.flags == ">=" else each <= in_use for each in sweep.cuts)
