"""An index.html: of one monitor's periods, or of a folder of monitors and releases."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from urllib.parse import quote

from markupsafe import Markup

from reportgen.document.archive_index import indexed_models, indexed_periods, models_box
from reportgen.document.blocks import Callout
from reportgen.document.document import Document
from reportgen.document.locale import Locale
from reportgen.document.releases_index import release_series
from reportgen.result.ledger import LatestRun, Ledger
from reportgen.result.report import Result
from reportgen.writers.page import drawn_figure
from reportgen.writers.templating import common_variables, filler, variables_without_result

LEDGER = re.compile(rb'<script type="application/json" id="ledger">(.*?)</script>')


def index_page(result: Result, ledger: Ledger, archived: Mapping[str, Sequence[str]]) -> bytes:
    """The index.html of one monitor, with a row for each period.

    `archived` maps a period to the names of the files in `archive/<period>/`.
    """
    document, newest = Document(result), ledger.latest.period
    assert result.monitor
    rows = [
        vars(each) | {"links": _links(archived.get(name, ()), f"archive/{name}/")}
        for each in indexed_periods(ledger, archived, document.say)
        for name in [each.period.text]
    ]
    # After a backfill, the report beside the index is not the newest.
    folder = "" if newest == result.monitor.current else f"archive/{newest}/"
    variables = common_variables(document) | {
        "medium": "screen",
        "period": newest,
        "status": Callout(ledger.latest.status, ledger.latest.headline, ledger.latest.detail),
        "latest": _links(archived.get(newest, ()), folder),
        "rows": rows,
        "ledger": Markup(_without_tags(ledger.model_dump_json())),
    }
    return filler(None)("index.html.j2", variables).encode()


def ledger_in(page: bytes) -> Ledger | None:
    """The list of reports stored in an index.html, or None if this version cannot read one."""
    found = LEDGER.search(page)
    try:
        return Ledger.model_validate_json(found[1]) if found else None
    except ValueError:
        return None


class FolderPage:
    """The index.html over several monitors and reviews, each by its path from the folder."""

    def __init__(
        self, runs: Mapping[str, LatestRun], reviews: Mapping[str, Result], unread: Sequence[str]
    ) -> None:
        languages = [run.language for run in runs.values()]
        languages += [result.config.language for result in reviews.values()]
        self.say = say = Locale(Counter(languages).most_common(1)[0][0])
        self.models = indexed_models(runs) if runs else []
        self.series = release_series(reviews, say)
        self.unread = say("previous.index.unread", folders=unread) if unread else ""
        days = [result.provenance.created.date() for result in reviews.values()]
        self.day = max([run.as_of for run in runs.values()] or days)

    def lines(self) -> list[str]:
        """A line for each report, for the terminal."""
        releases = (release for series in self.series for release in series.releases)
        return [
            *(f"{line.status.marked} · {line.folder} · {line.run.period}" for line in self.models),
            *(f"{each.verdict.marked} · {each.name} · {each.date}" for each in releases),
            *filter(None, [self.unread]),
        ]

    def html(self, files: Mapping[str, Sequence[str]]) -> bytes:
        """`files` are those to link to: a monitor's from its folder, a review's from the page."""
        say, rows = self.say, []
        for line in self.models:
            reports = [name for name in files[line.folder] if name != "index.html"]
            links = _links(reports, f"{line.folder}/")
            if "index.html" in files[line.folder]:
                links.append((say("monitor.index.all"), quote(f"{line.folder}/index.html")))
            rows.append(vars(line) | {"links": links})
        title = f"previous.index.{'both' if rows else 'title'}"
        title = title if self.series else "monitor.models.title"
        variables = variables_without_result(say, say(title), self.day) | {
            "medium": "screen",
            "status": models_box(self.models, say),
            "rows": rows,
            "series": [
                replace(each, trend=each.trend and drawn_figure(each.trend)) for each in self.series
            ],
            "links": {name: _links(own, "") for name, own in files.items()},
            "unread": self.unread,
        }
        return filler(None)("models.html.j2", variables).encode()


def _without_tags(json_text: str) -> str:
    """JSON escaped so that a user's `</script>` cannot end the element that holds it."""
    return re.sub("[<>&]", lambda found: f"\\u{ord(found[0]):04x}", json_text)


def _links(names: Sequence[str], folder: str) -> list[tuple[str, str]]:
    ordered = sorted(
        names, key=lambda name: (not name.endswith(".html"), not name.endswith(".pdf"))
    )
    return [(PurePosixPath(name).suffix[1:].upper(), quote(folder + name)) for name in ordered]
