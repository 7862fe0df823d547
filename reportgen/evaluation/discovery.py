"""`discover`: finds the segments in which a model fails, and confirms them on other rows.

The rows, or the clusters, are dealt at random into three parts. The first proposes a segment, the
second tests it, and the third measures it. So one test pays for a search of any size, and nothing
that is reported was picked for looking bad.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, islice

import numpy as np
import yaml

from reportgen.core.estimate import Estimate, undefined
from reportgen.core.privacy import FEWEST_ROWS
from reportgen.core.weights import Bools, Floats, Ints, WeightedCounts
from reportgen.engines.in_memory import InMemorySample
from reportgen.evaluation.slices import metrics_on
from reportgen.inference.discovery import Conditions, Stratified, strata_of
from reportgen.prepare.discovery import SMALLEST_SEGMENT, SearchedRows
from reportgen.result.model import Metrics, Threshold
from reportgen.result.report import Evaluation
from reportgen.result.segments import Discovery, ErrorKind, Segment, SegmentCondition, SegmentKind
from reportgen.sample.fields import Cluster
from reportgen.tasks.designs import rows_for_design
from reportgen.tasks.per_row import RowErrors, row_errors
from reportgen.tasks.registry import TASKS
from reportgen.tasks.task import Settings

MOST_SEGMENTS = 5
SHARES = (0.4, 0.3, 0.3)  # of the rows: to search, to test and to measure
FALSE_FIND_RATE = 0.03  # for a whole report, however many models and columns it has
LEAST_Z = 2.5  # in the search, to be worth a test
SECOND_CONDITION = 4.0  # what it must add to z²
SHORTLIST = 30  # under clusters, which the rough z overlooks
LEAST_EXCESS = 0.1  # of the segment's errors, or of its loss
RATIO = "observed_expected"


# The three parts.


@dataclass(frozen=True)
class Part:
    """Some of the searched lines, with each model's errors in them."""

    lines: Ints
    sample: InMemorySample
    weights: WeightedCounts
    cluster: Ints | None
    thresholds: Mapping[str, Threshold]
    _errors: dict[str, RowErrors] = field(default_factory=dict)

    @classmethod
    def of(
        cls, searched: SearchedRows, rows: Floats, thresholds: Mapping[str, Threshold]
    ) -> "Part":
        """`rows` says how many rows of each line it holds."""
        lines = np.flatnonzero(rows)
        sample = searched.sample(lines, rows[lines])
        grouped = rows_for_design(sample)
        cluster = None if sample.facts.clusters is None else grouped[Cluster()].astype(np.intp)
        return cls(lines, sample, grouped.weights.counts(len(lines)), cluster, thresholds)

    def errors(self, model: str) -> RowErrors:
        if model not in self._errors:
            self._errors[model] = row_errors(self.sample, model, self.thresholds[model])
        return self._errors[model]

    def against_like_rows(self, model: str) -> dict[ErrorKind, Stratified]:
        """Each kind of error, in strata of rows with the same answer and much the same score."""
        errors = self.errors(model)
        strata = [strata_of(d.answer, d.score, self.weights.rows) for d in errors.decisions]
        return {
            kind: Stratified(
                [(d.errors[kind], own) for d, own in zip(errors.decisions, strata, strict=True)],
                self.weights,
                self.cluster,
            )
            for kind in errors.metrics
        }

    def against_zero(self, values: Floats) -> Stratified:
        return Stratified([(values, None)], self.weights, self.cluster)

    def against_the_rest(self, values: Floats) -> Stratified:
        return Stratified([(values, np.zeros(len(values), np.intp))], self.weights, self.cluster)

    def losses(self, model: str, baseline: str) -> tuple[Floats, Floats]:
        """Both models' squared errors or, unless both give probabilities, their wrong answers."""
        new, old = self.errors(model), self.errors(baseline)
        if new.squared_error is None or old.squared_error is None:
            return new.answer_loss, old.answer_loss
        return new.squared_error, old.squared_error

    def added_errors(self, model: str, baseline: str, kind: ErrorKind) -> Stratified:
        return self.against_zero(self.errors(model).count(kind) - self.errors(baseline).count(kind))


def _dealt(whole: Part, seed: int) -> Floats:
    """How many rows of each line fall to each part, as (parts, lines). Clusters stay whole."""
    rng, rows = np.random.default_rng([seed, len(SHARES)]), whole.weights.rows
    if whole.cluster is None and (rows > 1).any():
        return rng.multinomial(rows.astype(np.int64), SHARES).T.astype(np.float64)
    unit = np.arange(len(rows))
    if whole.cluster is not None:
        unit = np.unique(whole.cluster, return_inverse=True)[1]
    place = (rng.permutation(unit.max() + 1)[unit] + 0.5) / (unit.max() + 1)
    part = np.searchsorted(np.cumsum(SHARES), place)
    return np.stack([rows * (part == at) for at in range(len(SHARES))])


# The search and the test.


@dataclass(frozen=True)
class Found:
    model: str
    kind: SegmentKind
    error_kind: ErrorKind
    conditions: tuple[int, ...]
    inside: Bools  # of all the searched lines
    gravity: float  # its extra errors in the part that tested it
    excess_share: float  # of its errors there
    other_models: tuple[str, ...] = ()


class Search:
    """Proposes segments from one part, and tests them on another."""

    def __init__(self, conditions: Conditions, rows: Floats, searched: Part, tested: Part) -> None:
        self._conditions, self._rows = conditions, rows
        self._searched, self._tested = searched, tested
        [self._sizes] = conditions.pair_sums(searched.lines, [searched.weights.rows])

    def weaknesses(self, model: str, level: float) -> Iterator[Found]:
        """Where the model errs more than it does elsewhere on rows with such scores.

        Each is sought and tested outside the earlier ones. The first that fails ends the search,
        so all can be tested at the full `level`.
        """
        scans, tests = (part.against_like_rows(model) for part in (self._searched, self._tested))
        left, lines = np.ones(len(self._rows), bool), self._tested.lines
        allowed = np.stack([self._can_blame(model, kind) for kind in scans])
        while proposed := self._propose(list(scans.values()), left, allowed, are_centred=True):
            at, conditions, inside = proposed
            kind = list(scans)[at]
            test = tests[kind].among(left[lines])
            weight = self._tested.weights.weight * (inside & left)[lines]
            errors = float((weight * self._tested.errors(model).count(kind)).sum())
            if test.excess(inside[lines]).p_value > level:
                return
            extra = test.excess(inside[lines], as_cost=True).value * float(weight.sum())
            if not 0 < LEAST_EXCESS * errors <= extra:
                return
            yield Found(model, "weakness", kind, conditions, inside, extra, min(extra / errors, 1))
            left = left & ~inside

    def regressions(self, model: str, baseline: str, level: float) -> Iterator[Found]:
        """Where the model is worse than the baseline, and by more than it is elsewhere."""
        searched, tested = self._searched, self._tested
        change = np.subtract(*searched.losses(model, baseline))
        is_worse = searched.weights.weighted_sum(change) > 0
        scan = (searched.against_the_rest if is_worse else searched.against_zero)(change)
        new, old = tested.losses(model, baseline)
        tests = [tested.against_zero(new - old), tested.against_the_rest(new - old)]
        left = np.ones(len(self._rows), bool)
        while proposed := self._propose([scan], left, self._sizes > 0, are_centred=is_worse):
            _, conditions, inside = proposed
            kept, own = left[tested.lines], inside[tested.lines]
            weight = tested.weights.weight * (kept & own)
            is_large = (weight * (new - old)).sum() >= LEAST_EXCESS * (weight * new).sum()
            if not is_large or any(t.among(kept).excess(own).p_value > level for t in tests):
                return
            added = {
                kind: tested.added_errors(model, baseline, kind).among(kept).excess(own).value
                for kind in tested.errors(model).metrics
            }
            kind = max(added, key=added.__getitem__)
            yield Found(
                model, "regression", kind, conditions, inside, added[kind] * weight.sum(), 0
            )
            left = left & ~inside

    def _can_blame(self, model: str, kind: ErrorKind) -> Bools:
        """Which segments may be faulted for errors of this kind.

        Where some rows have too many misses, the others seem to have too many false alarms. So a
        large segment must also have more than its own probabilities expect.
        """
        part, errors = self._searched, self._searched.errors(model)
        share = self._sizes / part.weights.rows.sum()
        if kind == "errors":
            return np.asarray(share > 0)
        if (promised := errors.promised(kind)) is None:
            return np.asarray(share <= 1 / 2)
        beyond = part.weights.weight * ((1 - LEAST_EXCESS) * errors.count(kind) - promised)
        return np.asarray(
            (share <= 1 / 3) | (self._conditions.pair_sums(part.lines, [beyond])[0] > 0)
        )

    def _propose(
        self, scans: Sequence[Stratified], left: Bools, allowed: Bools, *, are_centred: bool
    ) -> tuple[int, tuple[int, ...], Bools] | None:
        """The scan, conditions and lines of the likeliest allowed segment, mostly in `left`."""
        part, kept = self._searched, left[self._searched.lines]
        scans = [scan.among(kept) for scan in scans]
        taken = np.flatnonzero(~kept)
        [repeated] = self._conditions.pair_sums(part.lines[taken], [part.weights.rows[taken]])
        sums = [self._conditions.pair_sums(part.lines, scan.for_search) for scan in scans]
        totals, variances = np.stack(sums, axis=1)
        if are_centred:  # a segment that holds most rows has moved the means that it is set against
            whole = np.array([scan.for_search[1].sum() or 1.0 for scan in scans])[:, None, None]
            variances = variances * np.maximum(1 - variances / whole, 0.05)
        z = totals / np.sqrt(np.where(variances > 0, variances, np.inf))
        penalty = SECOND_CONDITION * (1 - np.eye(len(self._sizes)))
        is_fit = (self._sizes >= SMALLEST_SEGMENT * SHARES[0] / 2) & (2 * repeated < self._sizes)
        # Rounded, so that of conditions with the same rows the first wins on every machine.
        merit = np.where(allowed & is_fit & (z >= LEAST_Z), (z**2 - penalty).round(6), 0).ravel()
        likely = np.flatnonzero(merit)
        shortlist = []
        for place in likely[np.argsort(-merit[likely], kind="stable")]:
            at, first, second = map(int, np.unravel_index(place, z.shape))
            conditions = tuple(dict.fromkeys((first, second)))
            inside = self._conditions.rows_of(conditions)
            if (
                not SMALLEST_SEGMENT
                <= self._rows[inside].sum()
                <= self._rows.sum() - SMALLEST_SEGMENT
            ):
                continue
            if part.cluster is None:
                return at, conditions, inside
            robust = max(scans[at].excess(inside[part.lines]).z, 0)
            shortlist.append((robust**2 - penalty[first, second] / 4, (at, conditions, inside)))
            if len(shortlist) == SHORTLIST:
                break
        return max(shortlist, key=lambda each: round(each[0], 6))[1] if shortlist else None


def _without_repeats(found: list[Found], rows: Floats, baseline: str) -> list[Found]:
    """The gravest few, of which none lies mostly in another.

    Regressions come first, being harm that a release would add, and the baseline's faults last.
    """
    kept: list[Found] = []
    for each in sorted(
        found, key=lambda f: (f.kind == "weakness", f.model == baseline, -f.gravity)
    ):
        for at, other in enumerate(kept):
            shared = rows[each.inside & other.inside].sum()
            is_same_search = (each.model, each.kind) == (other.model, other.kind)
            if not is_same_search and 2 * shared >= rows[each.inside].sum():
                is_alike = each.kind == other.kind and 2 * shared >= rows[other.inside].sum()
                if is_alike and each.model not in other.other_models:
                    kept[at] = replace(other, other_models=(*other.other_models, each.model))
                break
        else:
            kept.append(each)
    return kept[:MOST_SEGMENTS]


def with_segments(evaluation: Evaluation, searched: SearchedRows, settings: Settings) -> Evaluation:
    """Adds what was searched, and the segments that were found."""
    discovery = Discovery(
        columns=list(searched.columns),
        not_searched=searched.not_searched,
        rows=round(searched.rows.sum()),
        is_sample=searched.is_sample,
    )
    evaluation = evaluation.replacing(discovery=discovery)
    if not searched.columns:
        return evaluation
    thresholds = {name: model.threshold for name, model in evaluation.models.items()}
    whole = Part.of(searched, searched.rows, thresholds)
    dealt = _dealt(whole, settings.confidence.seed)
    if not dealt.any(axis=1).all():
        return evaluation
    to_search, to_test, to_measure = (Part.of(searched, rows, thresholds) for rows in dealt)
    conditions = Conditions([column.coded for column in searched.columns.values()])
    search = Search(conditions, searched.rows, to_search, to_test)
    baseline, level = evaluation.baseline, FALSE_FIND_RATE / (2 * len(thresholds) - 1)
    searches = [search.weaknesses(model, level) for model in thresholds]
    searches += [search.regressions(m, baseline, level) for m in thresholds if m != baseline]
    found = [each for own in searches for each in islice(own, MOST_SEGMENTS)]
    # The metrics of a handful of rows would give them away.
    found = [f for f in found if min(dealt[2] @ f.inside, dealt[2] @ ~f.inside) >= FEWEST_ROWS]
    named = [each for column in searched.columns.values() for each in column.conditions]
    measuring = Measuring(evaluation, settings, whole, to_measure)
    taken = {name.casefold() for name in (*settings.config.segments, *searched.columns)}
    names = (name for at in count(1) if (name := f"segment_{at}") not in taken)
    segments = [
        measuring.segment(each, [named[at] for at in each.conditions], next(names))
        for each in _without_repeats(found, searched.rows, baseline)
    ]
    return evaluation.replacing(segments=segments)


# What is reported of a segment.


@dataclass(frozen=True)
class Measuring:
    evaluation: Evaluation
    settings: Settings
    whole: Part
    held_out: Part

    def segment(self, found: Found, conditions: list[SegmentCondition], name: str) -> Segment:
        """Its size, its metrics and errors in the held-out rows, and its gate under this `name`."""
        assert self.evaluation.summary, "a review has one"
        conditions = sorted(conditions, key=lambda each: (each.column, each.relation == "<"))
        gate, inside = self._gate(found), found.inside
        shown = [str(gate["metric"]), *self.evaluation.summary.headline]
        # Of all metrics, this one best compares rows at like scores.
        if found.kind == "weakness" and self.evaluation.estimate(found.model, RATIO).value:
            shown.insert(1, RATIO)

        def held_out(model: str, lines: Bools) -> Metrics:
            metrics = self._metrics(self.held_out, model, lines)
            return {metric: metrics[metric] for metric in shown if metric in metrics}

        scale = self.evaluation.data.rows / self.whole.weights.rows.sum()
        is_regression = found.kind == "regression"
        return Segment(
            model=found.model,
            kind=found.kind,
            columns=sorted({each.column for each in conditions}),
            name=" and ".join(each.text.replace(" = ", " is ", 1) for each in conditions),
            conditions=conditions,
            rows=round(scale * self.whole.weights.rows[inside].sum()),
            measured_rows=round(self.held_out.weights.rows[inside[self.held_out.lines]].sum()),
            metrics=held_out(found.model, inside),
            rest=held_out(found.model, ~inside),
            baseline=held_out(self.evaluation.baseline, inside) if is_regression else None,
            errors=self._errors(found, scale * self.whole.weights.weight[inside].sum()),
            error_kind=found.error_kind,
            other_models=list(found.other_models),
            gate=_config_lines(name, conditions, gate | {"slice": name, "model": found.model}),
        )

    def _metrics(self, part: Part, model: str, lines: Bools) -> Metrics:
        task, threshold = TASKS[self.evaluation.task], part.thresholds[model]
        rows = part.sample.at(np.flatnonzero(lines[part.lines]))
        measured = task.measure(part.sample, model, self.settings, threshold=threshold)
        return metrics_on(measured, rows)

    def _errors(self, found: Found, weight: float) -> Estimate:
        part = self.held_out
        if found.kind == "weakness":
            errors = part.against_like_rows(found.model)[found.error_kind]
        else:
            errors = part.added_errors(found.model, self.evaluation.baseline, found.error_kind)
        excess = errors.excess(found.inside[part.lines], as_cost=True)
        if not (excess.se or excess.degrees):
            return undefined("too-few-rows")
        value = excess.value * weight
        if not (excess.se and excess.degrees):
            return Estimate(value=value)
        margin = self.settings.confidence.t(excess.degrees) * excess.se * weight
        return Estimate(value=value, low=value - margin, high=value + margin, method="delta")

    def _gate(self, found: Found) -> dict[str, str | float]:
        """A gate that the segment now fails, and would meet once half of its fault is mended."""
        metrics = self._metrics(self.whole, found.model, found.inside)
        lowered = self.whole.errors(found.model).metrics[found.error_kind]
        if found.kind == "weakness":
            value = metrics[lowered].value or 0.0
            step = (1 - value) * found.excess_share / 2
            return {"metric": lowered, "min": _short(value + step, within=step / 4)}
        before = self._metrics(self.whole, self.evaluation.baseline, found.inside)
        drops = {}
        for name in (lowered, "brier", "roc_auc_macro", "balanced_accuracy"):
            old, new = (each[name].value if name in each else None for each in (before, metrics))
            if old is not None and new is not None:
                drops[name] = (
                    old - new if self.settings.metrics[name].higher_is_better else new - old
                )
        name = next((name for name, drop in drops.items() if drop > 0), lowered)
        drop = max(drops.get(name, 0.0), 0.0)
        return {"metric": name, "max_drop": _short(drop / 2, within=drop / 8)}


def _short(value: float, *, within: float) -> float:
    """The value with the fewest decimals, from two, that keep it so near.

    >>> _short(0.61234, within=0.01), _short(0.99712, within=0.001)
    (0.61, 0.997)
    """
    rounded = (round(float(value), digits) for digits in range(2, 10))
    return next((each for each in rounded if abs(each - value) <= within), float(value))


def _config_lines(
    name: str, conditions: Sequence[SegmentCondition], gate: Mapping[str, str | float]
) -> str:
    ranges: dict[str, dict[str, str | float]] = {}
    for each in conditions:
        if isinstance(each.value, float):
            cut = int(each.value) if each.value.is_integer() else each.value
            ranges.setdefault(each.column, {})["from" if each.relation == "≥" else "below"] = cut
    values = {each.column: each.value for each in conditions if each.relation == "="}

    def flow(content: object) -> str:
        return yaml.safe_dump(
            content, default_flow_style=True, allow_unicode=True, sort_keys=False, width=math.inf
        ).strip()

    return f"segments:\n  {name}: {flow(ranges | values)}\ngates:\n  - {flow(dict(gate))}"
