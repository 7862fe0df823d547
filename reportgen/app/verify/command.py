"""The lines that `reportgen verify` prints."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from reportgen.app.saved import is_pdf, result_from_json, stored_json
from reportgen.app.verify.claims import Json, Location, matches
from reportgen.app.verify.pages import PageCheck, check_pages
from reportgen.app.verify.verification import Verification, verify
from reportgen.config.job import Job
from reportgen.config.load import job_from_file
from reportgen.config.schema import PATH_SETTINGS, Config
from reportgen.core.errors import InputError
from reportgen.result.corrections import TEST
from reportgen.result.report import Result
from reportgen.sources.paths import shown_path

# Where the settings that a report was made with differ from a config's.


def setting_differences(recorded: Config, job: Job) -> list[str]:
    """One line for each, gates first. Where the files lie is no setting."""
    then, now = (_comparable_settings(config, job) for config in (recorded, job.config))
    old_gates, new_gates = (_gates(config) for config in (recorded, job.config))
    lines = [f"gates: only the report has {each}" for each in old_gates if each not in new_gates]
    lines += [f"gates: only the config has {each}" for each in new_gates if each not in old_gates]
    # The first model is the baseline, unless one is named.
    if recorded.baseline_model != job.config.baseline_model:
        then["baseline"], now["baseline"] = recorded.baseline_model, job.config.baseline_model
    return [*lines, *_differences(then, now, "")]


def _gates(config: Config) -> list[str]:
    # `each: false` tests what no `each` does, and reports before 0.3.0 record it for both.
    alike = (gate.model_copy(update={"each": gate.each or None}) for gate in config.gates)
    gates = (gate.model_dump(mode="json", exclude_defaults=True) for gate in alike)
    return ["{" + ", ".join(f"{key}: {gate[key]}" for key in gate) + "}" for gate in gates]


def _comparable_settings(config: Config, job: Job) -> Json:
    content = config.model_dump(mode="json", exclude={"gates"})
    for source in (content["labels"], *content["models"].values()):
        del source["file"], source["database"]
    for section, key in PATH_SETTINGS:
        if content[section] and content[section][key]:
            content[section][key] = shown_path(content[section][key], job.folder)
    if content["previous"]:
        content["previous"] = shown_path(content["previous"], job.folder)
    return content


def _differences(then: object, now: object, key: str) -> Iterator[str]:
    if isinstance(then, dict) and isinstance(now, dict):
        for name in then | now:
            yield from _differences(then.get(name), now.get(name), f"{key}.{name}")
    elif then != now:
        yield f"{key[1:]}: {_shown(then)} in the report, {_shown(now)} in the config"


def _shown(value: object) -> str:
    if isinstance(value, dict):
        value = {key: each for key, each in value.items() if each not in (None, [])}
    return "not set" if value in (None, []) else json.dumps(value, ensure_ascii=False)


MOST_LINES_SHOWN = 200
LIMITS = "This is no signature, and the plots' data were not recomputed."


def verify_report(report: Path, config: Path | None) -> tuple[list[str], bool]:
    """The lines to print, and whether the report holds."""
    content = stored_json(report)
    saved = result_from_json(content, str(report))  # as written: what opening fills in is no claim
    found = verify(json.loads(content), saved, report, config)
    pages = check_pages(report, content, config) if is_pdf(report) else None
    holds = found.holds and not (pages and pages.mismatches)
    mismatches = [*found.inputs, *found.values, *(pages.mismatches if pages else ())]
    lines = [_headline(found, pages, saved.verdict), *_indented(mismatches)]
    if pages and pages.unconfirmed and holds:
        lines.append(f"The pages were not confirmed, because {pages.unconfirmed}.")
    if found.other_verdict and holds:
        lines.append(found.other_verdict)
    if config:
        lines += _settings(saved, config)
    for why in dict.fromkeys(found.not_recomputed.values()):
        claims = [where for where, each in found.not_recomputed.items() if each == why]
        lines += [f"Not recomputed, because {why}:", *_indented(_in_brief(claims))]
    if found.advice:
        lines.append(found.advice)
    notes = [*found.notes, *(pages.notes if pages else ())]
    return [*lines, *(f"Note: {note}." for note in notes), LIMITS], holds


def _headline(found: Verification, pages: PageCheck | None, verdict: str) -> str:
    if not found.holds:
        return (
            f"Mismatch: {len(found.inputs)} of the inputs and {len(found.values):,} values differ."
        )
    if pages and pages.mismatches:
        return f"Mismatch: the pages do not show the attached result, whose verdict is {verdict}."
    if not (found.not_recomputed or found.other_verdict or (pages and pages.unconfirmed)):
        checked = "every value, every page" if pages else "every value"
        return f"Verified: the inputs' hashes, {checked} and the verdict ({verdict}) agree."
    about_verdict = "agrees"
    if found.other_verdict or ("verdict",) in found.not_recomputed:
        about_verdict = "follows from the report's own numbers, but was not recomputed"
    return (
        "Verified in part: every hash and value that could be recomputed agree. "
        f"The verdict ({verdict}) {about_verdict}."
    )


def _in_brief(claims: Sequence[Location]) -> list[str]:
    """An interval or a test counts as one claim, and neighbours share a line: `a/{b; c}`."""
    neighbours: dict[Location, dict[str, None]] = {}
    for claim in claims:
        *parent, name = claim[:-1] if matches(claim, (f"*/**/{TEST}",)) else claim
        neighbours.setdefault(tuple(parent), {})[name] = None
    return [
        "/".join([*parent, "{" + "; ".join(names) + "}" if len(names) > 1 else next(iter(names))])
        for parent, names in neighbours.items()
    ]


def _settings(saved: Result, config: Path) -> list[str]:
    try:
        differences = setting_differences(saved.config, job_from_file(config))
    except InputError as error:
        return [
            f"The report's settings could not be compared with {config}:",
            *_indented(str(error).splitlines()),
        ]
    if not differences:
        return [f"The report's settings and gates are those of {config}."]
    return [
        f"The report was made with other settings than {config}, and was checked with its own:",
        *_indented(differences),
    ]


def _indented(lines: Sequence[str]) -> Iterator[str]:
    yield from (f"  {line}" for line in lines[:MOST_LINES_SHOWN])
    if (more := len(lines) - MOST_LINES_SHOWN) > 0:
        yield f"  … and {more:,} more"
