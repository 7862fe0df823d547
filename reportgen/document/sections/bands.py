"""The score bands that the config asks for, with each model's KS figure."""

from reportgen.document.blocks import FigureRow, Heading, Section, block_id, paragraphs, present
from reportgen.document.chart import HALF, SMALL
from reportgen.document.context import Context
from reportgen.document.figures.gains import ks_figure
from reportgen.document.lineup import MOST_DETAILED
from reportgen.document.tables import score_bands

PLACE = 200


def section(context: Context) -> Section | None:
    if context.result.monitor or not context.config.bands or not context.models:
        return None
    names = list(context.lineup.those_with(lambda model: model.bands or None, MOST_DETAILED))
    if not names:
        return None
    tables = [
        score_bands.table(
            context, name, block_id("bands-table", name), in_full=True, explained=name == names[0]
        )
        for name in names
    ]
    size = SMALL if len(names) > 2 else HALF
    figures = [ks_figure(context, name, block_id("bands-ks", name), size) for name in names]
    blocks = present(*tables, FigureRow(figures), *paragraphs(context.caveats.only_models(names)))
    return Section("bands", Heading(context.say("bands.title")), blocks)
