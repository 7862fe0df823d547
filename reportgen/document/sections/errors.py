"""Where the models go wrong: confusion matrices, the commonest mistakes, overlapping scores."""

from reportgen.document.blocks import (
    Block,
    Figure,
    FigureRow,
    Group,
    Paragraph,
    Section,
    block_id,
    lead_in,
    present,
)
from reportgen.document.context import Context
from reportgen.document.figures import matrix, thresholds
from reportgen.document.figures.captioned import figure
from reportgen.document.sentences import threshold
from reportgen.document.tables.errors import counts_by_class, counts_by_model, mistakes_figure
from reportgen.result.model import Histogram

PLACE = 150
# Up to here a matrix fits half of the page, and shows the mistakes by itself.
SMALL_MATRIX = 5
MOST_MISTAKES = 8
MOST_MISTAKES_WITHOUT_MATRIX = 15


def section(context: Context) -> Section | None:
    if not context.models:
        return None
    detailed = context.lineup.detailed
    is_crowded = context.data.positive_label and len(context.models) > len(detailed)
    blocks = present(
        counts_by_model(context) if is_crowded else None,
        *(Group(_of_model(context, name), id=block_id("errors-model", name)) for name in detailed),
        Paragraph(context.caveats.only_models(detailed), "note", id="errors-note"),
    )
    return Section("errors", context.phrases.period_heading("errors.title"), blocks)


def _of_model(context: Context, name: str) -> list[Block]:
    say, model, classes = context.say, context.models[name], len(context.data.classes)
    if model.class_confusion:
        return _class_by_class(context, name)
    id, caption = block_id("errors-matrix", name), say("errors.matrix.caption")
    halves, wide, too_large = [], None, None
    if classes <= SMALL_MATRIX:
        halves.append(matrix.figure(context, id, name, matrix.HALF, caption))
    elif classes <= matrix.MOST_CLASSES:
        wide = matrix.figure(context, id, name, matrix.FULL, caption)
    else:
        too_large = say("errors.matrix.too_large", classes=classes)
    if classes > SMALL_MATRIX and model.mistakes:
        most = MOST_MISTAKES if wide else MOST_MISTAKES_WITHOUT_MATRIX
        halves.append(mistakes_figure(context, name, most))
    if model.histogram:
        halves.append(_scores(context, name, model.histogram))
    intro = say.joined(context.wording.errors(name, against_baseline=False), too_large)
    return present(lead_in(intro), wide, FigureRow(halves))


def _scores(context: Context, name: str, bins: Histogram) -> Figure:
    say = context.say
    caption = say("errors.histogram.caption")
    if thresholds.is_logarithmic(bins):
        caption = say.joined(caption, say("errors.histogram.first_bin", edge=bins.edges[1]))
    chart = thresholds.histogram(context, context.models[name], bins)
    title = context.phrases.titled(say("errors.histogram.title"), name)
    return figure(block_id("errors-scores", name), chart, title, caption)


def _class_by_class(context: Context, name: str) -> list[Block]:
    """A matrix for each class. No section tells of their thresholds, so this does."""
    say, model = context.say, context.models[name]
    tuned_on = model.threshold.tuned_on
    intro = say.joined(
        context.wording.errors(name),
        context.wording.threshold_choice(name),
        say(f"threshold.how.{tuned_on}") if tuned_on else None,
        threshold.reason(context, model),
    )
    mistakes = mistakes_figure(context, name, MOST_MISTAKES) if model.mistakes else None
    return present(lead_in(intro), counts_by_class(context, name), mistakes)
