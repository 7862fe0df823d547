"""figures/: every figure as SVG and PNG, and their captions as text."""

from reportgen.document.blocks import Figure, walk
from reportgen.document.locale import shortened
from reportgen.writers.draft import Draft
from reportgen.writers.formats import CAPTIONS, FIGURES, OutputFormat, figure_mark

FORMAT = OutputFormat(FIGURES, b"Written by reportgen as ")


def write(draft: Draft) -> dict[str, bytes]:
    """The content of each file of the folder, by file name."""
    from reportgen.writers.charts.pictures import picture_of  # matplotlib is slow to import

    say, files, captions = draft.document.say, {}, []
    # Those of the PDF come first, so that they keep its numbers.
    sections = [*draft.document.selection().on_paper, *draft.document.sections]
    blocks = (block for section in sections for block in walk(section.blocks))
    figures = {block.id: block for block in blocks if isinstance(block, Figure)}
    for number, figure in enumerate(figures.values(), 1):
        picture, title = picture_of(figure, say), shortened(figure.title, 1000)
        stem = figure.id.removeprefix("curves-")
        svg, png = f"{stem}.svg", f"{stem}.png"
        files[svg] = picture.saved(
            "svg", {"Title": title, "Creator": figure_mark(svg), "Date": None}
        )
        files[png] = picture.saved("png", {"Title": title, "Software": figure_mark(png)})
        caption = shortened(say.joined(title + say("common.stop"), figure.caption), 4000)
        captions.append(f"{svg}, {png}\n{say('common.figure')} {number}  {caption}")
    files[CAPTIONS] = "\n\n".join([*captions, f"{figure_mark(CAPTIONS)}\n"]).encode()
    return files
