"""Compares a saved report's claims with the recomputed ones, place by place."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from reportgen.result.corrections import Correction

Json = dict[str, Any]
Location = tuple[str, ...]

ABSENT: Any = object()  # stands for a key that one side lacks

# The fields that tell one entry of a list from another, whatever the order.
IDENTITIES = {
    "findings": ("code", "model"),
    "gates": ("metric", "model", "class", "slice", "slice_value", "sample", "kind"),
    "skipped_slices": ("metric", "model", "slice", "slice_value"),
    "gated_differences": ("metric", "model", "label", "slice", "slice_value"),
    "monitor/alerts": (
        "period",
        "model",
        "kind",
        "metric",
        "label",
        "cause",
        "slice",
        "slice_value",
        "span",
    ),
}
IDENTIFIED_LISTS = tuple(IDENTITIES)

TOLERANCE = 1e-9

PLOT_DATA = (
    *("models/*/curves", "models/*/class_curves", "models/*/sweep", "models/*/histogram"),
    *("models/*/calibration/bins", "models/*/decision_curve", "models/*/prevalence_curve"),
    *("monitor/trend_metrics", "monitor/periods/*/models/*/score_shares"),
    *("monitor/reference/models/*/score_edges", "monitor/reference/models/*/score_shares"),
    *("samples/*/models/*/curves", "models/*/calibration/smooth"),
)
CHECKED_ELSEWHERE = ("inputs", "config", "findings/*/message")
ABOUT_THE_RUN = (
    *("logo", "provenance/created", "provenance/versions", "provenance/config_file"),
    *("provenance/methods_revision", "provenance/checks", "monitor/periods/*/from_history"),
    "monitor/new_history",
)
NOT_COMPARED = (*PLOT_DATA, *CHECKED_ELSEWHERE, *ABOUT_THE_RUN)

# Every version writes these, so a report that lacks one was cut. Any other key that it lacks
# may be a later addition.
ALWAYS_WRITTEN = (
    *IDENTITIES,
    *(f"{name}/*" for name in IDENTITIES),
    *("models/*", "models/*/per_class/*", "data/counts/*", "data/shares/*"),
    *("models/*/slices", "models/*/slices/*", "models/*/slices/*/*"),
    *("models/*/slices/*/*/underperforms", "models/*/slices/*/*/shortfalls"),
    *("comparisons", "comparisons/*", "comparisons/*/*/outcome", "changes", "changes/*"),
    *("findings/*/facts", "findings/*/blocks", "findings/*/acknowledged"),
    *("monitor/alerts/*/current", "monitor/periods/*", "monitor/reference/models/*"),
    *("monitor/periods/*/models", "monitor/periods/*/models/*"),
    *(f"checklist/{item}" for item in ("positive_label", "confusion_matrix", "precision_recall")),
    *(f"checklist/{item}" for item in ("scores", "imbalance", "average", "threshold")),
    *(f"data/account/{key}" for key in ("unlabelled", "unscored", "tuning", "totals")),
    *("data/account/unmatched", "data/account/unmatched/*"),
    *("samples", "samples/*", "samples/*/models/*", "samples/*/models/*/psi", "models/*/folds"),
    *("models/*/across", "models/*/across/*", "models/*/across/groups|pooled/*"),
    *("examples", "examples/**"),
    *("previous", "previous/loosened", "previous/models/*", "previous/models/*/*/outcome"),
)
INTERVAL_FIELDS = {"low", "high", "se", "method"}


def agree(recorded: object, recomputed: object) -> bool:
    if isinstance(recorded, int | float) and isinstance(recomputed, int | float):
        return math.isclose(recorded, recomputed, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
    if isinstance(recorded, list) and isinstance(recomputed, list):
        return len(recorded) == len(recomputed) and all(map(agree, recorded, recomputed))
    return recorded == recomputed


def matches(location: Location, patterns: tuple[str, ...]) -> bool:
    """Whether one of the patterns names this location. `result.corrections` has their syntax."""
    # A key may hold a slash, so NUL ends each instead.
    return bool(_compiled(patterns).fullmatch("".join(f"{key}\0" for key in location)))


@cache
def _compiled(patterns: tuple[str, ...]) -> re.Pattern[str]:
    def of_key(key: str) -> str:
        if key == "**":
            return "(?:[^\0]*\0)*"
        choices = (re.escape(each).replace(r"\*", "[^\0]*") for each in key.split("|"))
        return f"(?:{'|'.join(choices)})\0"

    return re.compile("|".join("".join(map(of_key, each.split("/"))) for each in patterns))


def by_identity(location: Location, entries: list[Json]) -> dict[str, Json]:
    """The entries of one of the lists in IDENTITIES, under names that a reader can follow."""
    named: dict[str, Json] = {}
    for entry in entries:
        fields = {key: entry.get(key) for key in IDENTITIES["/".join(location)]}
        if span := fields.pop("span", None):
            fields["span"] = f"over {span} periods" if span != 1 else None
        name = base = ", ".join(str(part) for part in fields.values() if part is not None)
        repeat = 1
        while name in named:
            repeat += 1
            name = f"{base} ({repeat})"
        named[name] = entry
    return named


def keyed(location: Location, node: Any) -> Any:
    """`node`, as a dict if it is a list of objects."""
    if not (isinstance(node, list) and all(isinstance(entry, dict) for entry in node)):
        return node
    if matches(location, IDENTIFIED_LISTS):
        return by_identity(location, node)
    return {str(index): entry for index, entry in enumerate(node)} if node else node


def objects_in(node: Any, location: Location = ()) -> Iterator[tuple[Location, Json]]:
    """Every object under `node` with its location, outermost first."""
    if isinstance(children := keyed(location, node), dict):
        yield location, children
        for key, child in children.items():
            yield from objects_in(child, (*location, key))


@dataclass
class Differences:
    """Sorts what differs into mismatches, corrected claims and fields that the report lacks."""

    corrections: Sequence[Correction] = ()  # those that apply to this report
    renamed: Mapping[str, str] = field(default_factory=dict)  # each moved input's present path
    has_intervals: bool = True
    mismatches: list[tuple[Location, str]] = field(default_factory=list)
    corrected: dict[Location, Correction] = field(default_factory=dict)
    additions: list[Location] = field(default_factory=list)

    def reconcile(self, recorded: Json, recomputed: Json) -> Json:
        """Notes each difference, and gives `recomputed` with the corrected claims as recorded."""
        return self._of_objects(recorded, recomputed, ())

    def _of_objects(self, then: Json, now: Json, location: Location) -> Json:
        then = {key if key in now else self.renamed.get(key, key): then[key] for key in then}
        merged = {}
        for key in then | now:
            here = (*location, key)
            if matches(here, NOT_COMPARED):
                value = now.get(key, ABSENT)
            elif key in then:
                value = self._of_claim(then[key], now.get(key, ABSENT), here, now)
            else:
                value = self._of_lacking(then, now, here)
            if value is not ABSENT:
                merged[key] = value
        if _holds_its_value(now) and not _holds_its_value(merged):
            self.mismatches.append((location, "the value lies outside its interval"))
        return merged

    def _of_claim(self, recorded: Any, recomputed: Any, location: Location, holder: Json) -> Any:
        then, now = keyed(location, recorded), keyed(location, recomputed)
        if isinstance(then, dict) and isinstance(now, dict):
            if isinstance(recomputed, dict):
                return self._of_objects(then, now, location)
            if len(then) == len(now) or matches(location, IDENTIFIED_LISTS):
                return list(self._of_objects(then, now, location).values())
        due = None if recomputed is ABSENT else recomputed
        if agree(recorded, due) or agree(self._with_present_paths(recorded), due):
            return recomputed
        holder = next((each for each in (due, recorded) if isinstance(each, dict)), holder)
        if correction := self._correction(location, holder, "recorded" if due is None else None):
            self.corrected[location] = correction
            return recorded
        problem = f"recorded {_brief(recorded)}, recomputed {_brief(due)}"
        if recomputed is ABSENT and isinstance(recorded, dict):
            problem = "recorded, but not found on recomputing"
        self.mismatches.append((location, problem))
        return recomputed

    def _of_lacking(self, then: Json, now: Json, location: Location) -> Any:
        key = location[-1]
        value = now[key]
        is_interval = key in INTERVAL_FIELDS and "value" in now
        if is_interval and not self.has_intervals:
            return value
        is_cut_interval = is_interval and key != "se" and bool(INTERVAL_FIELDS & then.keys())
        correction = self._correction(
            location, value if isinstance(value, dict) else now, "recomputed"
        )
        if not (is_cut_interval or matches(location, ALWAYS_WRITTEN)):
            if value not in (None, [], {}):
                self.additions.append(location)
        elif value or isinstance(value, float):
            if correction:
                self.corrected[location] = correction
            else:
                self.mismatches.append((location, "missing from the report"))
        return ABSENT if correction else value

    def _correction(self, location: Location, holder: Json, side: str | None) -> Correction | None:
        """The first that covers a claim. `side` is the only one that has it, if one lacks it."""
        covering = (
            each
            for each in self.corrections
            if each.only in (None, side) and matches(location, each.claims) and each.where(holder)
        )
        return next(covering, None)

    def _with_present_paths(self, value: object) -> object:
        if isinstance(value, list):
            return [self._with_present_paths(each) for each in value]
        return self.renamed.get(value, value) if isinstance(value, str) else value


def _holds_its_value(estimate: Json) -> bool:
    if not all(isinstance(estimate.get(key), int | float) for key in ("low", "value", "high")):
        return True
    low, value, high = estimate["low"], estimate["value"], estimate["high"]
    return bool(low - TOLERANCE <= value <= high + TOLERANCE)


def _brief(value: object) -> str:
    if isinstance(value, list | dict) and len(repr(value)) > 80:
        return f"{len(value)} entries"
    return repr(value)
