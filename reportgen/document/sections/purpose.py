"""What the author says the models are for, and where they should not be trusted."""

from reportgen.document.blocks import Block, Heading, Prose, Section
from reportgen.document.context import Context

PLACE = 10


def section(context: Context) -> Section | None:
    settings = context.config.document
    blocks: list[Block] = []
    for field, text in (
        ("intended_use", settings.intended_use),
        ("limitations", settings.limitations),
    ):
        if text:
            blocks += [Heading(context.say(f"summary.purpose.{field}")), Prose(text)]
    return (
        Section("purpose", Heading(context.say("summary.purpose.title")), blocks)
        if blocks
        else None
    )
