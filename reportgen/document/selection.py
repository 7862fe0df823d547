"""Which sections a report shows, in what order and how fully, and the author's notes on them."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from reportgen.document.blocks import (
    Block,
    Callout,
    Explorer,
    Group,
    Heading,
    Masthead,
    Prose,
    Section,
    walk,
)
from reportgen.document.context import Context
from reportgen.document.finding_words import words_for
from reportgen.document.outline import BLOCKS, WANTED
from reportgen.document.sections import appendix


class Selection:
    """The sections as the PDF and the Word file show them, and as the HTML does.

    `order` names the blocks that are shown, page 1 first, and `screen_order` adds the rest. Both
    may name some that this report lacks.
    """

    def __init__(
        self, context: Context, sections: Sequence[Section], templated: Collection[str] = ()
    ) -> None:
        """`templated` are the blocks that a user's templates work on, and so ask for whole."""
        self._context, self._sections = context, {section.id: section for section in sections}
        settings = context.config.document
        if settings.sections is None:
            self._whole = {*(settings.notes or ()), *templated}
            chosen = [name for name in BLOCKS if name in self._whole or self._is_wanted(name)]
        else:
            chosen = list(BLOCKS if settings.sections == "all" else settings.sections)
            if "findings" not in chosen and not self._page_1_names_the_open_findings():
                chosen.insert(0, "findings")
            self._whole = set(chosen)
        self.order = list(dict.fromkeys(["summary", *chosen]))
        self.screen_order = list(dict.fromkeys(["summary", "contents", *chosen, *BLOCKS]))
        # The explorer is never on paper, so no choice of sections is about it.
        self.folded = [s.id for s in sections if s.id not in self.order and not _is_interactive(s)]

    def _is_wanted(self, name: str) -> bool:
        return name not in WANTED or (name in self._sections and WANTED[name](self._context))

    def _page_1_names_the_open_findings(self) -> bool:
        boxes = [b for b in walk(self._sections["summary"].blocks) if isinstance(b, Callout)]
        text, say = " ".join(box.detail for box in boxes), self._context.say
        found = (words_for(each, say) for each in self._context.findings if each.is_open)
        return all(words.title in text or words.evidence in text for words in found)

    @property
    def on_paper(self) -> list[Section]:
        """Only what is shown, with an appendix that covers no more than that."""
        chosen = [self._sections[name] for name in self.order if name in self._sections]
        shown = {section.id: self._printed(section) for section in chosen}
        if "appendix" in shown and self._context.config.document.sections != "all":
            others = [section for section in shown.values() if section.id != "appendix"]
            shown["appendix"] = self._printed(appendix.covering(self._context, others))
        noted = with_notes(self._context, [*shown.values(), *self._interactive(but=shown)])
        return [section for section in noted if not _is_interactive(section)]

    @property
    def on_screen(self) -> list[Section]:
        """Everything. A section that is folded as a whole has no folds inside it."""
        sections = [self._sections[name] for name in self.screen_order if name in self._sections]
        whole = {*self._whole, *self.folded}
        return with_notes(self._context, [_unfolded(s) if s.id in whole else s for s in sections])

    def _interactive(self, but: Collection[str]) -> list[Section]:
        return [s for s in self._sections.values() if _is_interactive(s) and s.id not in but]

    def _printed(self, section: Section) -> Section:
        if section.id in self._whole:
            return _unfolded(section)
        return replace(section, blocks=_shortened(section.blocks))


def _is_interactive(section: Section) -> bool:
    return any(isinstance(block, Explorer) for block in walk(section.blocks))


def _shortened(blocks: Sequence[Block]) -> list[Block]:
    """The blocks in their brief forms, without those that are folded."""
    return [
        replace(block, blocks=_shortened(block.blocks))
        if isinstance(block, Group)
        else block.brief or block
        for block in blocks
        if not (isinstance(block, Group) and block.look == "folded")
    ]


def _unfolded(section: Section) -> Section:
    def opened(block: Block) -> Block:
        if not isinstance(block, Group):
            return block
        look = "" if block.look == "folded" else block.look
        return replace(block, blocks=list(map(opened, block.blocks)), look=look)

    return replace(section, blocks=list(map(opened, section.blocks)))


# Puts the author's notes at the head of their sections.


def note(context: Context, name: str) -> list[Block]:
    """The note for that block, if there is one."""
    text = (context.config.document.notes or {}).get(name)
    return [Prose(text, look="note", id=f"note-{name}")] if text else []


def with_notes(context: Context, sections: list[Section]) -> list[Section]:
    """A note whose section this report lacks is not lost: it follows page 1, under its name.

    So does the note for the contents, which each format makes for itself.
    """
    noted = [_with_note(context, section) for section in sections]
    present = {section.id for section in sections}
    strays = note(context, "contents")
    for name in context.config.document.notes or {}:
        if name not in {*present, "contents"}:
            strays += [Heading(context.say("summary.notes.left_out", block=name))]
            strays += note(context, name)
    if strays:
        noted.insert(1, Section("notes", Heading(context.say("summary.notes.title")), strays))
    return noted


def _with_note(context: Context, section: Section) -> Section:
    blocks = list(section.blocks)
    head = 1 if blocks and isinstance(blocks[0], Masthead) else 0
    blocks[head:head] = note(context, section.id)
    return replace(section, blocks=blocks)
