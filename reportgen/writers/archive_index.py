"""Monitoring's index.html, for one model's periods or for many models."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from urllib.parse import quote

from markupsafe import Markup

from reportgen.document.archive_index import indexed_models, indexed_periods, models_box
from reportgen.document.blocks import Callout
from reportgen.document.document import Document
from reportgen.document.locale import Locale
from reportgen.result.ledger import LatestRun, Ledger
from reportgen.result.report import Result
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


def models_page(runs: Mapping[str, LatestRun], files: Mapping[str, Sequence[str]]) -> bytes:
    """The index.html over several monitors, with a row for each.

    Each mapping is by subfolder. `files` are those to link to, relative to it.
    """
    say = Locale(Counter(run.language for run in runs.values()).most_common(1)[0][0])
    lines = indexed_models(runs)
    rows = []
    for line in lines:
        reports = [name for name in files[line.folder] if name != "index.html"]
        links = _links(reports, f"{line.folder}/")
        if "index.html" in files[line.folder]:
            links.append((say("monitor.index.all"), quote(f"{line.folder}/index.html")))
        rows.append(vars(line) | {"links": links})
    newest = max(run.as_of for run in runs.values())
    variables = variables_without_result(say, say("monitor.models.title"), newest) | {
        "medium": "screen",
        "status": models_box(lines, say),
        "rows": rows,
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
