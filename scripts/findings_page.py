"""Writes docs/findings.md from the registry of checks and the English locale."""

from pathlib import Path

from reportgen.checks.registry import CHECKS
from reportgen.core.findings import CHECKLIST
from reportgen.document.locale import Locale

PAGE = Path(__file__).parent.parent / "docs" / "findings.md"
OPENING = """\
<!-- Written by scripts/findings_page.py from reportgen/templates/locales/en/findings/. -->
# Findings

A finding is something in an evaluation that could mislead its reader. This page gives each one's
usual severity and its trigger. `reportgen explain CODE` adds why it matters and what to change, and
[Releases](release.md#the-verdict) says which findings fail the verdict and how to answer one.

Most belong to one of the checklist's seven items. An item takes the status of its worst finding,
and a note (`info` in report.json) leaves it passed.

One mistake gets one finding. Inverted scores also ruin accuracy, but the report names only the
inversion. This never changes the verdict. An item whose findings were all left out in this way is
`not_applicable` until you mend the cause."""


def entry(code: str, say: Locale) -> str:
    severity = say(f"common.status.{CHECKS[code].severity}")
    return f"- `{code}` ({severity}): {say(f'findings.{code}.when')}"


def page() -> str:
    say = Locale("en")
    headings = {
        **{item: f"{n}. {say(f'checklist.{item}.name')}" for n, item in enumerate(CHECKLIST, 1)},
        None: "Data, calibration and slices",
    }
    parts = [OPENING]
    for item, heading in headings.items():
        entries = (entry(code, say) for code, kind in CHECKS.items() if kind.item == item)
        parts += [f"## {heading}", "\n".join(entries)]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
