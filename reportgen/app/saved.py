"""Opens a saved report."""

import json
from pathlib import Path

from pydantic import ValidationError

from reportgen.checks.conclusions import conclusions_of
from reportgen.checks.gates.apply import with_skips_marked
from reportgen.core.errors import InputError
from reportgen.evaluation.summary import why_averages_differ
from reportgen.result.report import SCHEMA_VERSION, Result


def stored_json(path: Path) -> bytes:
    """The content of report.json, or of the copy attached to a PDF."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the report {path}: {error.strerror}.") from None
    if content.startswith(b"%PDF"):
        from reportgen.writers.formats.pdf import attached_result

        content = attached_result(path)
    return content


def result_from_json(content: bytes, name: str) -> Result:
    """Parses report.json as it was stored. `name` is for the messages."""
    try:
        stored = json.loads(content)
    except (ValueError, RecursionError):
        stored = None
    version = stored.get("schema_version") if isinstance(stored, dict) else None
    if not isinstance(version, int):
        raise InputError(f"{name} is not a report that reportgen wrote. Give it a report.json.")
    if version > SCHEMA_VERSION:
        raise InputError(f"{name} has the newer format {version}. Upgrade reportgen to open it.")
    try:
        return Result.model_validate(stored)
    except ValidationError as error:
        first = error.errors()[0]
        key = "/".join(map(str, first["loc"]))
        raise InputError(f"{name} is damaged at {key}: {first['msg']}. Build it again.") from None


def open_result(path: Path) -> Result:
    """Reads a saved result, and fills in what an older one lacks."""
    result = result_from_json(stored_json(path), str(path))
    if (monitor := result.monitor) and any(c.alert >= len(monitor.alerts) for c in monitor.causes):
        raise InputError(f"{path} is damaged: a cause refers to no alert. Build it again.")
    if monitor:  # older reports list no incidents, and a script may have filtered the alerts
        from reportgen.monitoring.incidents import incidents_of

        listed = sorted(index for each in monitor.incidents for index in each.alerts)
        if listed != list(range(len(monitor.alerts))):
            monitor = monitor.replacing(incidents=incidents_of(monitor.alerts))
            result = result.model_copy(update={"monitor": monitor})
    if "conclusions" in result.model_fields_set and _conclusions_fit(result):
        return result
    try:
        return _with_conclusions(result)
    except (LookupError, ValueError):
        raise InputError(
            f"{path} is damaged: its parts do not fit one another. Build it again."
        ) from None


def _conclusions_fit(result: Result) -> bool:
    """Whether the stored conclusions still match the findings, models, gates and alerts.

    They refer to those by position and name, which a script that filters the report would break.
    """
    conclusions, alerts = result.conclusions, result.monitor.alerts if result.monitor else []
    current = conclusions.monitoring.current_alerts if conclusions.monitoring else []
    causes = result.monitor.causes if result.monitor else []
    lead_cause = conclusions.monitoring.lead_cause if conclusions.monitoring else None
    return (
        len(conclusions.finding_order) == len(result.findings)
        and conclusions.models.keys() == result.models.keys()
        and (conclusions.closest_gate is None or conclusions.closest_gate < len(result.gates))
        and all(miss.gate < len(result.gates) for miss in conclusions.baseline_misses)
        and set(current) == {index for index, alert in enumerate(alerts) if alert.is_pressing}
        and (lead_cause is None or lead_cause < len(causes))
    )


def _with_conclusions(result: Result) -> Result:
    """The result with its conclusions drawn from its stored values. Version 0.1.0 saved none."""
    summary = result.summary
    if summary and summary.averages:
        cause = why_averages_differ(result.models[summary.best_model])
        summary = summary.model_copy(update={"averages": cause})
    gates = with_skips_marked(result.gates, result.skipped_slices)
    result = result.model_copy(update={"summary": summary, "gates": gates})
    return result.model_copy(update={"conclusions": conclusions_of(result)})


def is_pdf(path: Path) -> bool:
    """Whether a saved report is a PDF, whatever its name."""
    with path.open("rb") as file:
        return file.read(4) == b"%PDF"


def saved_json_for(result: Result, path: Path) -> bytes:
    """The report.json that `result` was opened from, in the language that it now has."""
    content = stored_json(path)
    stored = json.loads(content)
    if stored["config"].get("language", "en") == result.config.language:
        return content
    stored["config"]["language"] = result.config.language
    for entry, finding in zip(stored["findings"], result.findings, strict=True):
        entry["message"] = finding.message
    return json.dumps(stored, ensure_ascii=False, indent=1).encode()
