"""Writes docs/findings.md from the text that `reportgen explain` prints."""

from pathlib import Path

from reportgen.checks.registry import CHECKS
from reportgen.core.findings import CHECKLIST
from reportgen.document.finding_words import explained_finding
from reportgen.document.locale import Locale

PAGE = Path(__file__).parent.parent / "docs" / "findings.md"
OPENING = """\
<!-- Written by scripts/findings_page.py from templates/locales/en/findings.yaml. -->
# Findings

A finding is something in an evaluation that could mislead its reader. The report gives its
evidence in numbers. `reportgen explain CODE` prints the text below.

Most findings belong to one of the checklist's seven items. An item takes the status of its worst
finding; a note (`info` in report.json) leaves it passed. `fail_on` sets which severity fails the
verdict. To answer a finding, give its code and your reason in the config. It then stays in the
report, with the reason beside it, and no longer fails the verdict:

```yaml
acknowledge:
  imbalance: Expected. The decision rests on the PR curve.
```"""


def page() -> str:
    say = Locale("en")
    headings = {
        **{item: f"{n}. {say(f'checklist.{item}.name')}" for n, item in enumerate(CHECKLIST, 1)},
        None: "Data, calibration and slices",
    }
    index, entries = ["| Checklist item | Findings |", "|---|---|"], []
    for item, heading in headings.items():
        codes = [code for code, kind in CHECKS.items() if kind.item == item]
        index.append(f"| {heading} | {', '.join(f'[{code}](#{code})' for code in codes)} |")
        entries.append(f"## {heading}")
        for code in codes:
            title, parts = explained_finding(code, say)
            lines = (f"- **{label}:** {text}" for label, text in parts)
            entries += [f"### {code}", f"{title}.", "\n".join(lines)]
    return "\n\n".join([OPENING, "\n".join(index), *entries]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
