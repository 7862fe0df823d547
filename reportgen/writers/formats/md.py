"""A summary that fits a pull request comment or a ticket."""

import re

from reportgen.document.blocks import Cell, FindingCard, Heading, Prose, Table
from reportgen.document.document import Document
from reportgen.document.locale import Locale, OwnWords, Sentences, printable, shortened
from reportgen.writers.draft import Draft
from reportgen.writers.formats import COMMENT_MARK, OutputFormat

FORMAT = OutputFormat("report.md", COMMENT_MARK)
MOST_GATES = 20
MOST_MODELS = 12
MOST_EVIDENCE = 3
WORD_JOINER = "\u2060"


def plain(text: str) -> str:
    """Text that no Markdown dialect takes for markup, a link, a mention or an emoji."""
    if isinstance(text, Sentences):
        return "".join(map(plain, text.parts))
    if isinstance(text, OwnWords):
        return text
    text = re.sub(r"[\\`*_\[\]<>|~&$#]", r"\\\g<0>", shortened(text, 1000))
    return re.sub(r"(@|#|:(?=[\w/])|www(?=\.))", rf"\1{WORD_JOINER}", text)


def write(draft: Draft) -> bytes:
    document = draft.document
    digest = document.digest(most_gates=MOST_GATES, most_models=MOST_MODELS)
    say, page, verdict = document.say, digest.overview, digest.overview.verdict
    notes = document.result.config.document.notes or {}
    blocks = [
        COMMENT_MARK.decode(),
        f"## {plain(document.title)}",
        *([note(say, notes["summary"])] if "summary" in notes else []),
        f"> **{plain(verdict.marked)}**\n>\n> {at_line_start(verdict.detail)}",
        at_line_start(" · ".join(page.facts)),
        "\n".join(f"- **{heading}** – {plain(text)}" for heading, text in page.in_short),
    ]
    tables = {
        "monitor.alerts.title": digest.alerts,
        "summary.results": page.results,
        "gates.title": page.gates,
        "gates.skipped": digest.skipped_slices,
        page.checklist_title: page.checklist,
    }
    for key, table in tables.items():
        if table:
            heading = " · ".join(filter(None, (say(key), plain(table.scope))))
            blocks += [f"### {heading}", *table_of(table)]
    if digest.findings:
        items = "\n".join(finding(say, card) for card in digest.findings)
        blocks += [f"### {say('common.findings')}", items]
    if notes.keys() - {"summary"}:
        blocks += _later_notes(document)
    return ("\n\n".join(blocks) + "\n").encode()


def _later_notes(document: Document) -> list[str]:
    """The author's notes other than the summary's, each under its section's heading."""
    blocks = []
    for section in document.sections[1:]:
        heading = section.heading or Heading(document.say("threshold.explorer.title"))
        for block in section.blocks:
            if isinstance(block, Heading) and section.id == "notes":
                heading = block
            elif isinstance(block, Prose) and block.look == "note":
                blocks += [f"### {plain(heading.text)}", note(document.say, block.markdown)]
    return blocks


def note(say: Locale, markdown: str) -> str:
    return block_quote(f"*{say('summary.notes.label')}*\n\n{markdown}")


def block_quote(markdown: str) -> str:
    """The author's Markdown, quoted so that no fence stays open. HTML and images stay text."""
    text = re.sub(r"<(?=[A-Za-z/!?])|!(?=\[)", rf"\g<0>{WORD_JOINER}", printable(markdown))
    return "\n".join(f"> {line}" if line else ">" for line in text.splitlines())


def at_line_start(text: str) -> str:
    """Text escaped for the start of a line, where a name such as `- a` would begin a list."""
    return re.sub(r"^(?=[-+=\s]|\d+[.)])", WORD_JOINER, plain(text))


def table_of(table: Table) -> list[str]:
    kept = table.text_columns
    lines = [
        [plain(table.columns[index].text) for index in kept],
        ["--:" if table.columns[index].numeric else ":--" for index in kept],
        *([_cell(row[index], index) for index in kept] for row in table.rows),
    ]
    notes = [at_line_start(each) for each in table.notes if each]
    return ["\n".join(f"| {' | '.join(line)} |" for line in lines), *notes]


def _cell(cell: Cell, index: int) -> str:
    detail = "; ".join(filter(None, (cell.sub if index else "", cell.aside)))
    return plain(f"{cell.marked} ({detail})" if detail else cell.marked)


def finding(say: Locale, card: FindingCard) -> str:
    evidence = [plain(line) for line in card.evidence[:MOST_EVIDENCE]]
    if len(card.evidence) > MOST_EVIDENCE:
        evidence.append(say("common.only_first", count=MOST_EVIDENCE, total=len(card.evidence)))
    ending: str = card.words.fix
    if card.acknowledged:
        answer = plain(card.acknowledged)
        ending = say("common.labelled", label=say("common.part.acknowledged"), text=answer)
    return f"- **{card.status.marked}** `{card.code}` – {say.joined(*evidence, ending)}"
