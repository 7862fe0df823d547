"""JUnit XML: a test case for each gate and checklist item. It fails when the verdict does."""

from collections import Counter
from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from reportgen.document.document import CaseOutcome
from reportgen.document.locale import printable
from reportgen.writers.draft import Draft
from reportgen.writers.formats import COMMENT_MARK, OutputFormat

FORMAT = OutputFormat("report.xml", COMMENT_MARK)


def write(draft: Draft) -> bytes:
    document = draft.document
    suites = document.test_suites()
    everything = [case for cases in suites.values() for case in cases]
    root = Element("testsuites", name=document.title, attrib=_totals(everything))
    timestamp = f"{document.result.provenance.created:%Y-%m-%dT%H:%M:%S}"
    for name, cases in suites.items():
        if cases:
            suite = SubElement(root, "testsuite", _totals(cases), name=name, timestamp=timestamp)
            named = zip(_unique_names(cases), cases, strict=True)
            suite.extend(_element(name, case_name, case) for case_name, case in named)
    indent(root)
    text = tostring(root, encoding="unicode")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{COMMENT_MARK.decode()}\n{text}\n'.encode()


def _totals(cases: list[CaseOutcome]) -> dict[str, str]:
    outcomes = [case.outcome for case in cases]
    failures, skipped = outcomes.count("failure"), outcomes.count("skipped")
    counts = {"tests": len(cases), "failures": failures, "errors": 0, "skipped": skipped}
    return {name: str(count) for name, count in counts.items()}


def _unique_names(cases: list[CaseOutcome]) -> Iterator[str]:
    """Shortened names may collide, and a CI server then shows one case for both."""
    names = [printable(case.name) for case in cases]
    taken, seen = set(names), Counter[str]()
    for name in names:
        seen[name] += 1
        if seen[name] == 1:
            yield name
            continue
        while f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        yield f"{name} ({seen[name]})"


def _element(suite: str, name: str, case: CaseOutcome) -> Element:
    element = Element("testcase", classname=f"reportgen.{suite}", name=name)
    text = printable(case.text)
    if case.outcome:
        SubElement(element, case.outcome, message=text).text = text
    else:
        SubElement(element, "system-out").text = text
    return element
