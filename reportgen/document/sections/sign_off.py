"""A line to sign for each role."""

from reportgen.document.blocks import Cell, Heading, Section, Table, text_column
from reportgen.document.context import Context

PLACE = 250
HEADS = ("role", "name", "date", "signature")


def section(context: Context) -> Section | None:
    if not (roles := context.config.document.sign_off):
        return None
    columns = [text_column(context.say(f"summary.sign_off.{head}")) for head in HEADS]
    rows = [[Cell(role), Cell(), Cell(), Cell()] for role in roles]
    title = context.say("summary.sign_off.table_title")
    table = Table(columns, rows, title, look="signatures", id="sign-off-table")
    return Section("sign_off", Heading(context.say("summary.sign_off.title")), [table])
