"""Recomputes a saved report from its input files, and sorts what differs."""

from dataclasses import dataclass, field
from pathlib import Path

from reportgen.app import pipeline
from reportgen.app.previous import EarlierReport, as_recorded
from reportgen.app.verify.claims import Differences, Json, Location, matches, objects_in
from reportgen.app.verify.inputs import (
    PairedInputs,
    changed_on_disk,
    pair_inputs,
    recorded_job,
    with_live_sources,
)
from reportgen.app.verify.judgement import JUDGEMENT, Rejudged, check_judgement
from reportgen.config.job import Job
from reportgen.config.schema import Config
from reportgen.core.errors import InputError, listing
from reportgen.result.corrections import (
    CORRECTIONS,
    FIRST_FILLED_IN,
    METHODS_REVISION,
    REVISION_OF_RELEASE,
    Correction,
)
from reportgen.result.model import ModelResult
from reportgen.result.report import Result

FILE_GONE = "the file is gone, and the history stands in for it"
PREVIOUS_GONE = "the report that `previous` names is gone or has changed"
NAME_ONLY = (
    "a file that was given by an absolute path outside the config's folder is recorded by its "
    "name only"
)
RESTS_ON_THEM = "they rest on claims that were not recomputed"
KEPT_BY_HISTORY = ("scores", "threshold", "flagged_rows", "confusion", "metrics")
# No correction of a method, but it is treated as one, in a report of any age.
ROWS_GONE = Correction(
    METHODS_REVISION,
    "the rows of the judged period are gone, and the history keeps only its aggregates",
    (
        "summary|comparisons|changes|gated_differences|gated_cases/**",
        "data/account|merged|binning/**",
        "models/*/metrics/selection_rate/**",  # the history's is of the labelled rows
        *(f"models/*/{key}/**" for key in ModelResult.model_fields if key not in KEPT_BY_HISTORY),
    ),
)


@dataclass(frozen=True)
class Verification:
    inputs: list[str]  # one line for each mismatch
    values: list[str]
    notes: list[str] = field(default_factory=list)  # no mismatch, though they may explain one
    not_recomputed: dict[Location, str] = field(default_factory=dict)  # with the reason
    other_verdict: str | None = None  # a sentence, if this version would judge otherwise
    advice: str | None = None  # a sentence, if an older version could check more

    @property
    def holds(self) -> bool:
        return not (self.inputs or self.values)


def verify(stored: Json, saved: Result, report: Path, config: Path | None) -> Verification:
    """Checks the claims in `stored`, the JSON that `saved` was opened from."""
    claimed = saved.provenance.methods_revision
    if claimed > METHODS_REVISION:
        raise InputError(f"{report} was made with newer methods. Upgrade reportgen to verify it.")
    revision, sign = _revision_shown(stored, saved)
    job = with_live_sources(recorded_job(saved, report, config), saved, config)
    try:
        earlier = as_recorded(saved, job)
        fresh = _recomputed(saved, job, earlier)
    except InputError as error:
        if changed := changed_on_disk(saved, job.folder):
            lines = [f"{path}: its SHA-256 is not the recorded one" for path in changed]
            return Verification(lines, [f"nothing could be recomputed: {error}"])
        raise _unreadable(error, revision) from None
    inputs = pair_inputs(saved.inputs, fresh.inputs)
    _require_all_periods(saved, fresh, inputs)
    input_mismatches, notes = _judge_inputs(saved, fresh, inputs)

    rows_gone = _judged_rows_are_gone(saved, fresh)
    corrections = [ROWS_GONE] if rows_gone else []
    of_functions = _of_functions(saved.config)
    corrections += [of_functions] if of_functions else []
    corrections += [c for c in CORRECTIONS if revision <= c.after and c.when(saved, fresh)]
    found = Differences(corrections, inputs.renamed, saved.config.intervals != "off")
    today = fresh.model_dump(mode="json")
    measured = found.reconcile(_measurements(stored), _measurements(today))
    rejudged = check_judgement(stored, saved, today, measured, found, revision)

    values = [f"{'/'.join(location)}: {problem}" for location, problem in found.mismatches]
    if sign:
        values.insert(0, f"provenance/methods_revision: recorded {claimed}, but {sign}")
    if inputs.changed and not config and any("/" not in each.path for each in saved.inputs):
        notes.append(f"{NAME_ONLY}; if this one is a namesake, name the config with --config")
    if not found.mismatches:  # otherwise the facts themselves may differ
        values += rejudged.misfit_messages
        notes += rejudged.reworded_messages
    elif saved.monitor and saved.config.monitor and saved.config.monitor.history:
        notes.append("a later run may have restated periods in the history")
    excused = of_functions.claims if of_functions else ()
    additions = [each for each in found.additions if not matches(each, excused)]
    notes += _version_notes(saved, fresh, rejudged, additions)

    unchecked: dict[Location, str] = {
        ("inputs", each.path): FILE_GONE for each in inputs.gone if not input_mismatches
    }
    if earlier and earlier.result is None:
        unchecked["previous", "earlier"] = PREVIOUS_GONE
    unchecked |= {location: each.what for location, each in found.corrected.items()}
    unchecked |= dict.fromkeys(rejudged.resting, RESTS_ON_THEM)
    is_open = rows_gone or _gates_a_function(saved.config)
    if is_open:
        unchecked[("verdict",)] = RESTS_ON_THEM
    other_verdict = None if is_open else _other_verdict(saved, fresh, rejudged)
    is_corrected = any(each is not of_functions for each in found.corrected.values())
    is_outdated = (is_corrected or bool(rejudged.resting and not of_functions)) and not rows_gone
    advice = _advice(saved) if is_outdated else None
    return Verification(input_mismatches, values, notes, unchecked, other_verdict, advice)


def _of_functions(config: Config) -> Correction | None:
    """What the config's Python functions gave, which is treated as ROWS_GONE is."""
    if not (names := [key for key, each in config.metrics.items() if each.function]):
        return None
    either = "|".join(names)
    claims = [f"**/metrics|change/{either}/**", f"comparisons/*/{either}/**"]
    claims += [f"previous/models/*/{either}/**"]
    claims += [f"**/gated_differences/{name}, */**" for name in names]
    if set(names) & set(config.headline_metrics):
        claims += ["summary/**", "samples/*/models/*/change/**"]
    if _gates_a_function(config):
        claims.append("gated_cases/*/estimate|difference/**")
    why = "they come from a Python function, of which a report keeps only the name"
    return Correction(METHODS_REVISION, why, tuple(claims))


def _gates_a_function(config: Config) -> bool:
    return any((own := config.metrics.get(gate.metric)) and own.function for gate in config.gates)


def _measurements(report: Json) -> Json:
    return {key: value for key, value in report.items() if key not in (*JUDGEMENT, "conclusions")}


def _revision_shown(stored: Json, saved: Result) -> tuple[int, str | None]:
    """The revision to hold the report to and, if that is later than it says, what shows it."""
    claimed, version = saved.provenance.methods_revision, saved.provenance.versions.get("reportgen")
    signs = {REVISION_OF_RELEASE.get(version or "", 1): f"reportgen {version} made the report"}
    later = {pattern: number for pattern, number in FIRST_FILLED_IN.items() if number > claimed}
    for location, node in objects_in(stored) if later else ():
        for here in ((*location, key) for key in node if node[key] not in (None, [], {})):
            for pattern, number in later.items():
                if matches(here, (pattern,)):
                    signs.setdefault(number, f"the report holds {'/'.join(here)}")
    shown = max(signs)
    if shown <= claimed:
        return claimed, None
    return shown, f"{signs[shown]}, which means {shown} or later"


def _judged_rows_are_gone(saved: Result, fresh: Result) -> bool:
    judged = fresh.monitor.judged if fresh.monitor else None
    return judged in _now_from_history(saved, fresh)


def _recomputed(saved: Result, job: Job, earlier: EarlierReport | None) -> Result:
    if saved.monitor:
        return pipeline.monitor(job, saved.monitor.as_of, repeating=saved.monitor)
    return pipeline.review(job, earlier)


def _unreadable(error: InputError, revision: int) -> InputError:
    advice = f"If the inputs lie elsewhere, name a config with --config: {NAME_ONLY}."
    if revision < METHODS_REVISION:
        advice += " This version also refuses some inputs that the report's version misread."
    return InputError(f"{error}\nThe report was not checked. {advice}")


def _period_sizes(result: Result) -> dict[str, tuple[int, int]]:
    periods = result.monitor.periods if result.monitor else {}
    return {name: (each.rows, each.labelled) for name, each in periods.items() if each.rows}


def _require_all_periods(saved: Result, fresh: Result, inputs: PairedInputs) -> None:
    """With a period lost the reference moves, and every difference would blame the report."""
    now = _period_sizes(fresh)
    lost = [name for name, size in _period_sizes(saved).items() if now.get(name, (0, 0)) < size]
    if lost and inputs.gone and not inputs.changed:
        raise InputError(
            f"The report was not checked: {listing(each.path for each in inputs.gone)} can no "
            f"longer be found, and no history holds the rows of {listing(lost)}. Restore the "
            "files. With monitor.history set, reports can be checked after their files are gone."
        )


def _judge_inputs(
    saved: Result, fresh: Result, inputs: PairedInputs
) -> tuple[list[str], list[str]]:
    """The mismatches, and the notes."""
    mismatches = inputs.changed
    notes = [f"{then} is now {now}, with the same hash" for then, now in inputs.renamed.items()]
    gone, new = ([each.path for each in files] for files in (inputs.gone, inputs.new))
    if gone and (kept := _now_from_history(saved, fresh)):
        notes.append(
            f"{listing(gone)} can no longer be found, so the values of {listing(kept)} were "
            "compared with the history, and not with the rows"
        )
    else:
        mismatches += [f"{path}: no longer among the inputs" for path in gone]
    if new and saved.monitor and _period_sizes(saved) == _period_sizes(fresh):
        notes.append(f"no period of the report has gained rows from the new {listing(new)}")
    else:
        mismatches += [f"{path}: not among the recorded inputs" for path in new]
    return mismatches, notes


def _now_from_history(saved: Result, fresh: Result) -> list[str]:
    then, now = (each.monitor.periods if each.monitor else {} for each in (saved, fresh))
    return [n for n in then if n in now and now[n].from_history and not then[n].from_history]


def _version_notes(
    saved: Result, fresh: Result, rejudged: Rejudged, additions: list[Location]
) -> list[str]:
    notes = [
        f"{name} was {version} and is {fresh.provenance.versions.get(name)}"
        for name, version in saved.provenance.versions.items()
        if version != fresh.provenance.versions.get(name)
    ]
    if additions:
        names = dict.fromkeys(location[-1] for location in additions)
        notes.append(f"this version also computes what the report lacks: {listing(names)}")
    if codes := dict.fromkeys(finding["code"] for finding in rejudged.later_findings):
        notes.append(f"checks that the report's version lacked now find {listing(codes)}")
    return notes


def _other_verdict(saved: Result, fresh: Result, rejudged: Rejudged) -> str | None:
    if fresh.verdict == saved.verdict:
        return None
    blocking = dict.fromkeys(each["code"] for each in rejudged.later_findings if each["blocks"])
    cause = (
        f"of a check that the report's version lacked: {listing(blocking)}"
        if blocking
        else "of a correction since it was made"
    )
    return (
        f"This version reaches the verdict {fresh.verdict} on the same inputs, where the "
        f"report says {saved.verdict}, because {cause}. Build it again before relying on it."
    )


def _advice(saved: Result) -> str:
    version = saved.provenance.versions.get("reportgen")
    return f"To check these claims too, run `verify` in reportgen {version}, which made the report."
