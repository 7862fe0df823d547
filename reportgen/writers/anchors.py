"""The contents and the links to evidence, resolved on the finished page.

Only the page can tell which sections there are, since a user's template may add and remove them.
"""

import re

from markupsafe import Markup

from reportgen.document.links import Link

CONTENTS = "<!-- contents -->"
HEADING = re.compile(r'<section id="([\w-]+)">\s*<h2>(.*?)</h2>', re.DOTALL)
EXPLORER = re.compile(r'<div id="(explorer)" hidden>\s*<h3>(.*?)</h3>')
ID = re.compile(r' id="([\w-]+)"')
UNSETTLED = re.compile(r'<a data-targets="([^"]*)">(.*?)</a>', re.DOTALL)


def unsettled(link: Link, content: Markup) -> Markup:
    """An `<a>` that lists all the link's targets, for `with_links` to choose one from."""
    return Markup('<a data-targets="{}">{}</a>').format(" ".join(link.targets), content)


def with_links(page: str) -> str:
    """The page with each link pointed at the first of its targets that exists, or made text."""
    ids = set(ID.findall(page))

    def resolved(link: re.Match[str]) -> str:
        target = next((id for id in link[1].split() if id in ids), None)
        return f'<a class="evidence" href="#{target}">{link[2]}</a>' if target else link[2]

    return UNSETTLED.sub(resolved, page)


def with_contents(page: str) -> str:
    """The page with its table of contents filled in from its headings.

    The explorer gets no number, so that the HTML and the PDF number their sections alike.
    """
    entries = []
    for heading in sorted([*HEADING.finditer(page), *EXPLORER.finditer(page)], key=re.Match.start):
        look = ' class="unnumbered"' if heading.re is EXPLORER else ""
        entries.append(f'<li{look}><a href="#{heading[1]}">{heading[2]}</a></li>')
    half = (len(entries) + 1) // 2
    columns = (f"<ol>{''.join(part)}</ol>" for part in (entries[:half], entries[half:]) if part)
    return page.replace(CONTENTS, "".join(columns))
