"""Monitoring: the latest scores and features against the reference's."""

from reportgen.checks.conclusions import references_in_force
from reportgen.document.blocks import FigureRow, Heading, Section, block_id, lead_in, present
from reportgen.document.context import Context
from reportgen.document.exhibits import figure
from reportgen.document.monitor.figures import distributions
from reportgen.document.monitor.tables import MOST_MODELS, features_table
from reportgen.document.monitor.watched import models_by_urgency

PLACE = 40


def section(context: Context) -> Section | None:
    if (monitor := context.result.monitor) is None:
        return None
    say, figures = context.say, []
    with_rows = [(label, period) for label, period in monitor.periods.items() if period.models]
    for label, period in with_rows[-1:]:
        own = (each.models for each in monitor.versions if each.name == period.version)
        references = next(own, None) or references_in_force(monitor, label)
        for name in models_by_urgency(context)[:MOST_MODELS]:
            now, reference = period.models.get(name), references.get(name)
            if now and reference and len(now.score_shares) == len(reference.score_shares) > 0:
                chart = distributions(context, name, reference, label, now.score_shares)
                title = context.phrases.titled(say("monitor.drift.figure", period=label), name)
                caption = say("monitor.drift.caption", psi=now.psi)
                figures.append(figure(block_id("drift-scores", name), chart, title, caption))
    settings = context.config.monitor
    features = features_table(context, monitor)
    if not (settings and (figures or features)):
        return None
    intro = say("monitor.drift.intro", limit=settings.alerts.score_drift)
    blocks = present(lead_in(intro, id="drift-intro"), FigureRow(figures, in_pairs=True), features)
    return Section("drift", Heading(say("monitor.drift.title")), blocks)
