"""Whether the unlabelled rows look like the others, and the selection rates that count them.

Each of the model's answers, each range of its scores and each slice is a kind of row, whose share
should be the same with and without a label. Bonferroni's correction allows for their number.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.core.weights import Bools, Floats, Ints, WeightedCounts, ratio
from reportgen.evaluation.comparisons import compare
from reportgen.evaluation.samples import OutputBins, rows_by_sample, scores_as_written
from reportgen.evaluation.slices import has_weight
from reportgen.inference.distributions import normal_tail
from reportgen.inference.unpaired import rate_gap_z
from reportgen.metrics.count_formulas import SELECTION_RATE
from reportgen.metrics.metric import Metric
from reportgen.metrics.psi import decile_edges
from reportgen.metrics.user_defined import PayoffMetric
from reportgen.result.breakdowns import KindOfRow, UnlabelledRows, Unlikeness
from reportgen.result.model import Metrics, ModelResult, Threshold
from reportgen.result.report import Evaluation, ModelInSample, SampleResult
from reportgen.sample.fields import UNLABELLED, IsScored, IsUnmatched, Score, SliceValue
from reportgen.sample.partition import Partition
from reportgen.sample.rows import GroupedRows, Sample, judged_rows, scored_rows
from reportgen.tasks.designs import AllLabelled, WithClusters, design_of_rows
from reportgen.tasks.multilabel.estimates import of_each_class, predicted_classes
from reportgen.tasks.multilabel.task import OneClass
from reportgen.tasks.payoffs import measurable_payoffs, stakes_of
from reportgen.tasks.registry import TASKS
from reportgen.tasks.task import Measurement, Settings

FALSE_ALARM_RATE = 0.01  # for one model, when labels are missing at random
UNSURE_ALARM_RATE = 0.005  # the same, for the test of the answers that it is least sure of
AMOUNT_ALARM_RATE = 0.0025  # the same, for each of the two tests of a payoff's amounts
LARGEST_SHARES = (0.01, 0.001)  # of the rows, which may hold much of what is at stake
UNSURE_FROM = 0.7  # the rank, from the surest answer, at which a finding starts to count those
WORTH_TESTING = 2.0  # standard errors; the few kinds of row past this get the slower, exacter test
MOST_TESTED = 20
FEWEST_TO_COMPARE = 30  # unlabelled rows
FEWEST_ON_EACH_SIDE = 3  # of a decision, or outside one decile of the scores


@dataclass(frozen=True)
class RowKinds:
    """Some kinds of row. Each is a run of codes, from its start to just before its stop."""

    rows: GroupedRows
    codes: NDArray[Any]  # of each of `rows`
    starts: Ints
    stops: Ints

    @cached_property
    def is_unlabelled(self) -> Bools:
        return np.asarray(self.rows.label == UNLABELLED)

    @cached_property
    def counts(self) -> list[tuple[WeightedCounts, WeightedCounts]]:
        """For the unlabelled rows and then for the others: those of each kind, and the rest."""
        size = int(max(self.stops.max(), self.codes.max())) + 1
        sides = []
        for side in (self.is_unlabelled, ~self.is_unlabelled):
            below = self.rows.weights.take(side).by(self.codes[side], size).cumulative()
            inside = below[self.stops] - below[self.starts]
            sides.append((inside, below[-1:] - inside))
        return sides

    @cached_property
    def shares(self) -> Floats:
        """(2, kinds): each kind's share of the unlabelled rows' weight, and of the others'."""
        return np.array([ratio(own.weight, (own + rest).weight) for own, rest in self.counts])

    @cached_property
    def sizes(self) -> Floats:
        """(2, kinds): the independent rows that each share is worth, if both sides are alike."""
        inside, rest = (WeightedCounts.total_of(parts) for parts in zip(*self.counts, strict=True))
        whole = inside + rest
        share = inside.weight / whole.weight
        variance = inside.squares * (1 - share) ** 2 + rest.squares * share**2
        worth = ratio(share * (1 - share) * whole.weight**2, variance) / whole.rows
        return np.array([(own + others).rows * worth for own, others in self.counts])

    def clearest(self, sample: Sample, settings: Settings) -> tuple[float, int]:
        """The lowest two-sided p-value of a gap between the two shares, and that kind's index."""
        (share, other), (size, other_size) = self.shares, self.sizes
        pooled = (share * size + other * other_size) / (size + other_size)
        error = np.sqrt(np.maximum(pooled * (1 - pooled) * (1 / size + 1 / other_size), 0))
        errors_apart = np.nan_to_num(ratio(np.abs(share - other), error))

        def z(at: int, inflation: float = 1.0) -> float:
            own, others = self.sizes[:, at] / inflation
            return abs(rate_gap_z(share[at], own, other[at], others))

        worth_testing: list[int] = np.flatnonzero(errors_apart > WORTH_TESTING).tolist()
        candidates = sorted(worth_testing, key=z, reverse=True)
        best = (0.0, 0)
        for at in candidates[:MOST_TESTED]:
            if z(at) > best[0] * (1 + 1e-9):  # allowing for clusters can only lower it
                best = max(best, (z(at, self._inflation(at, sample, settings)), at))
        return 2 * normal_tail(best[0]), best[1]

    def _inflation(self, at: int, sample: Sample, settings: Settings) -> float:
        """How many rows are worth one independent row, for the gap in one kind."""
        if sample.facts.clusters is None:
            return 1.0
        inside = (self.codes >= self.starts[at]) & (self.codes < self.stops[at])
        sides = (self.is_unlabelled, ~self.is_unlabelled)
        totals = [float((own + rest).weight[at]) for own, rest in self.counts]
        pooled = np.average(self.shares[:, at], weights=totals)
        design = design_of_rows(sample, settings, *map(self.rows.take, sides))
        unlabelled, others = (inside[side] - pooled for side in sides)
        return design.inflation(lambda: np.append(unlabelled / totals[0], -others / totals[1]))


Named = tuple[RowKinds, Sequence[KindOfRow]]


def _each_code(rows: GroupedRows, codes: NDArray[Any], wanted: Sequence[int]) -> RowKinds:
    starts = np.array(wanted, np.intp)
    return RowKinds(rows, codes.astype(np.intp), starts, starts + 1)


def _answers(sample: Sample, model: str, threshold: Threshold) -> Iterator[Named]:
    """The rows that are predicted as each class."""
    facts, task = sample.facts, TASKS[sample.facts.task]
    if task.classes_overlap:
        rows = sample.grouped_rows(predicted := predicted_classes(model, threshold, facts))
        for index, name in enumerate(facts.classes):
            yield _each_code(rows, rows[predicted][:, index], [1]), [KindOfRow(label=name)]
        return
    rows, answers = OutputBins(model, threshold, None).locate(sample)
    kinds = [KindOfRow(label=name) for name in facts.classes]
    yield _each_code(rows, answers, range(len(kinds))), kinds


def _score_ranges(sample: Sample, model: str) -> Iterator[Named]:
    """Every run of neighbouring deciles of the score or, among many classes, of the top score."""
    if sample.facts.outputs[model].can_rank:
        yield _runs_of_deciles(*scores_as_written(sample, model))


def _runs_of_deciles(rows: GroupedRows, scores: Floats) -> Named:
    edges = decile_edges(scores, rows.weights)
    ends = [None, *edges.tolist(), None]
    runs = [run for run in combinations(range(len(ends)), 2) if run != (0, len(ends) - 1)]
    starts, stops = np.array(runs).T
    kinds = [KindOfRow(from_score=ends[start], to_score=ends[stop]) for start, stop in runs]
    return RowKinds(rows, np.searchsorted(edges, scores, "right"), starts, stops), kinds


def _slices(sample: Sample, model: str, threshold: Threshold, column: str) -> Iterator[Named]:
    """Each slice of the column, whole and by the model's answer."""
    facts, field = sample.facts, SliceValue(column)
    rows, answers = OutputBins(model, threshold, None).locate(WithClusters(sample, (field,)))
    names, width = facts.slices[column], len(facts.classes) + 1
    slices = rows[field].astype(np.intp)
    if facts.has_unmatched and "" in names:  # the slice may be in the file that lacks the row
        known = slices != names.index("")
        rows, answers, slices = rows.take(known), answers[known], slices[known]
    if not _has_both(rows):
        return
    values = np.flatnonzero(np.bincount(slices)).tolist()
    yield (
        _each_code(rows, slices, values),
        [KindOfRow(column=column, slice=names[v]) for v in values],
    )
    cells, codes = np.unique(slices * width + answers, return_inverse=True)
    kinds = {
        code: KindOfRow(column=column, slice=names[value], label=facts.classes[answer])
        for code, (value, answer) in enumerate(divmod(cell, width) for cell in cells.tolist())
        if answer < len(facts.classes)
    }
    if kinds and not TASKS[facts.task].classes_overlap:
        yield _each_code(rows, codes, list(kinds)), list(kinds.values())


def _rows_of(sample: Sample, model: str) -> tuple[GroupedRows, Bools]:
    """The rows that concern the model, and whether it left each unscored.

    An id that only another model's file holds is no concern of this one.
    """
    facts, clustered = sample.facts, WithClusters(sample)
    if model not in facts.unscored_models:
        rows = clustered.grouped_rows()
        return rows, np.zeros(len(rows.label), bool)
    scored, unmatched = IsScored(model), [IsUnmatched()] * facts.has_unmatched
    rows = clustered.grouped_rows(scored, *unmatched)
    if unmatched:
        rows = rows.take(rows[scored] | ~rows[IsUnmatched()])
    return rows, ~rows[scored]


def _has_both(rows: GroupedRows) -> bool:
    """Whether there is weight both in labelled rows and in unlabelled ones."""
    return bool(rows.weights.by((rows.label == UNLABELLED).astype(np.int8), 2).weight.all())


def unlabelled_rows(
    sample: Sample, model: str, threshold: Threshold, settings: Settings
) -> UnlabelledRows | None:
    """How the sample's unlabelled rows compare with its others; None unless both have weight."""
    rows, is_unscored = _rows_of(sample, model)
    if not _has_both(rows):
        return None
    outputs: list[Named] = [(_each_code(rows, is_unscored, [1]), [KindOfRow()])]
    answers, scores, slices = [], [], []
    if _has_both((own := scored_rows(sample, model)).grouped_rows()):
        columns = dict.fromkeys((*settings.config.slice_columns, *settings.config.fairness_columns))
        answers = list(_answers(WithClusters(own), model, threshold))
        scores = list(_score_ranges(WithClusters(own), model))
        slices = [each for column in columns for each in _slices(own, model, threshold, column)]
    families = list(filter(None, (answers, scores, slices, outputs if is_unscored.any() else [])))
    found = (_unlikeness(family, len(families), sample, settings) for family in families)
    _, unlabelled = rows.weights.by((rows.label == UNLABELLED).astype(np.int8), 2).rows
    return UnlabelledRows(
        rows=round(unlabelled),
        predicted={
            str(kind.label): round(count)
            for each, kinds in answers
            for kind, count in zip(kinds, each.counts[0][0].rows, strict=True)
            if count
        },
        outside_commonest_decile=_outside_commonest_decile(scores[0][0]) if scores else None,
        unlike_mistakes=bool(scores) and _are_unlike_mistakes(own, model, threshold, settings),
        # The answers come first, since they are the plainest to read.
        unlikeness=next(filter(None, found), None)
        or (_unsure_answers(own, model, threshold, settings) if scores else None),
        unlike_amounts=_unlike_amounts(own, settings) if answers else None,
    )


def _unlike_amounts(sample: Sample, settings: Settings) -> Unlikeness | None:
    """The rows with much at stake in a payoff, or with no amount, if their shares differ."""
    payoffs = [name for name, own in measurable_payoffs(sample.facts, settings) if own.fields]
    for name in payoffs:
        rows, least, most = stakes_of(WithClusters(sample), name)
        stakes, rate = most - least, AMOUNT_ALARM_RATE / len(payoffs)
        largest = np.quantile(stakes, np.subtract(1, LARGEST_SHARES))
        cuts = (*decile_edges(stakes, rows.weights), *largest)
        edges = np.unique([0.0, *(float(f"{cut:.2g}") for cut in cuts if cut > 0)])
        starts = np.append(0, np.arange(2, len(edges) + 1))
        codes = np.searchsorted(edges, stakes, "right")  # 0: an amount is missing
        kinds = RowKinds(rows, codes, starts, np.where(starts, len(edges) + 1, 1))
        p_value, at = kinds.clearest(sample, settings)
        if p_value * len(starts) >= rate:
            if _excess_p_value(rows, np.maximum(stakes, 0), sample, settings) >= rate:
                continue
            at = int(np.argmax(kinds.shares[0] / (kinds.shares.sum(axis=0) + 0.001)))
        share, labelled_share = kinds.shares[:, at].round(12).tolist()
        kind = KindOfRow(payoff=name, from_stake=float(edges[at]) if at else None)
        return Unlikeness(kind=kind, share=share, labelled_share=labelled_share)
    return None


def _unlikeness(
    family: Sequence[Named], families: int, sample: Sample, settings: Settings
) -> Unlikeness | None:
    """The kind of row whose shares differ most clearly, if chance does not explain it."""
    clearest = ((*own.clearest(sample, settings), own, kinds) for own, kinds in family)
    p_value, at, own, kinds = min(clearest, key=lambda each: each[0])
    if p_value * families * sum(len(kinds) for _, kinds in family) >= FALSE_ALARM_RATE:
        return None
    share, labelled_share = own.shares[:, at].round(12).tolist()
    return Unlikeness(kind=kinds[at], share=share, labelled_share=labelled_share)


def _unsure_answers(
    sample: Sample, model: str, threshold: Threshold, settings: Settings, tests: int = 1
) -> Unlikeness | None:
    """The scores where mistakes lie, if the unlabelled rows crowd there.

    That is on either side of the threshold or, among many classes, at the lowest top scores.
    One test in that direction sees mistakes that a search through all kinds of row would not.
    """
    facts = sample.facts
    if TASKS[facts.task].classes_overlap:
        for index, own in enumerate(of_each_class(threshold, facts)):
            found = _unsure_answers(
                OneClass(sample, index), model, own, settings, len(facts.classes)
            )
            if found:
                return found.replacing(kind=found.kind.replacing(label=facts.classes[index]))
        return None
    if facts.positive is None:
        rows, written = scores_as_written(WithClusters(sample), model)
        sides = [_ranks(rows, -written, np.ones(len(written), bool))]
    else:
        with_scores = WithClusters(sample, (score := Score(model),))
        rows, answers = OutputBins(model, threshold, None).locate(with_scores)
        written = 0.0 - rows[score] if facts.outputs[model].reversed else rows[score]
        unflagged = _ranks(rows, rows[score], answers != facts.positive)
        flagged = _ranks(rows, -rows[score], answers == facts.positive)
        sides = [unflagged, flagged, unflagged + flagged]
    for ranks in sides:
        # Mistakes thin out about as the cube of the rank does.
        p_value = _excess_p_value(rows, ranks**3, sample, settings)
        if p_value * tests * len(sides) >= UNSURE_ALARM_RATE:
            continue
        unsure = written[ranks >= min(UNSURE_FROM, ranks.max())]
        lower, higher = written[written < unsure.min()], written[written > unsure.max()]
        kind = KindOfRow(
            from_score=_short_edge(lower.max(), unsure.min()) if len(lower) else None,
            to_score=_short_edge(unsure.max(), higher.min()) if len(higher) else None,
        )
        among = _each_code(rows, (written >= unsure.min()) & (written <= unsure.max()), [1])
        share, labelled_share = among.shares[:, 0].round(12).tolist()
        if share > labelled_share:
            return Unlikeness(kind=kind, share=share, labelled_share=labelled_share)
    return None


def _ranks(rows: GroupedRows, values: Floats, inside: Bools) -> Floats:
    """Each row's rank among those `inside`, as a share of their weight; 0 for the others."""
    _, place = np.unique(values[inside], return_inverse=True)
    tied = np.bincount(place, rows.weights.counts(len(values)).weight[inside])
    ranks = np.zeros(len(values))
    ranks[inside] = ((np.cumsum(tied) - tied / 2) / (tied.sum() or 1))[place]
    return ranks


def _short_edge(below: float, above: float) -> float:
    """A number with few digits that is over `below`, and at most `above`.

    >>> _short_edge(0.4987, 0.5012), _short_edge(0.2311, 0.2342)
    (0.5, 0.233)
    """
    edges = (float(f"{(below + above) / 2:.{digits}g}") for digits in range(1, 18))
    return next((edge for edge in edges if below < edge <= above), float(above))


def _excess_p_value(rows: GroupedRows, values: Floats, sample: Sample, settings: Settings) -> float:
    """One-sided, of the unlabelled rows' mean less the others', allowing for the values' skew."""
    counts, is_unlabelled = rows.weights.counts(len(values)), rows.label == UNLABELLED
    centred = values - np.average(values, weights=counts.weight)
    spread, third = (np.average(centred**power, weights=counts.squares) for power in (2, 3))
    sides = (is_unlabelled, ~is_unlabelled)
    totals = [counts.weight[side].sum() for side in sides]
    gap = counts.weight[is_unlabelled] @ centred[is_unlabelled] * (1 / totals[0] + 1 / totals[1])
    # One over the number of independent rows that each side is worth.
    own, others = (counts.squares[s].sum() / t**2 for s, t in zip(sides, totals, strict=True))
    if gap <= 0 or spread < 1e-12:
        return 1.0
    design = design_of_rows(sample, settings, *map(rows.take, sides))
    inflation = design.inflation(
        lambda: np.append(centred[sides[0]] / totals[0], -centred[sides[1]] / totals[1])
    )
    variance = spread * (own + others) * inflation
    z, skew = (
        gap / variance**0.5,
        max(third * (own**2 - others**2) * inflation**2, 0) / variance**1.5,
    )
    # Cornish and Fisher's z = x + skew × (x² − 1) / 6, solved for the normal deviate x.
    reach = z + skew / 6
    return normal_tail(2 * reach / (1 + (1 + 2 * skew * reach / 3) ** 0.5))


def _are_unlike_mistakes(
    sample: Sample, model: str, threshold: Threshold, settings: Settings
) -> bool:
    """Two classes: whether the scores tell the unlabelled rows from the model's known mistakes.

    Only the commoner answer is looked at, so where few rows are flagged the mistakes are misses.
    """
    if sample.facts.positive is None:
        return False
    with_scores = WithClusters(sample, (score := Score(model),))
    rows, answers = OutputBins(model, threshold, None).locate(with_scores)
    usual = rows.weights.by(answers, len(sample.facts.classes) + 1).rows.argmax()
    rows = rows.take((answers == usual) & (rows.label != usual))
    if not _has_both(rows):
        return False
    return _unlikeness([_runs_of_deciles(rows, rows[score])], 1, sample, settings) is not None


def _outside_commonest_decile(ranges: RowKinds) -> int:
    _, rest = ranges.counts[0]
    return round(float(rest.rows[ranges.stops - ranges.starts == 1].min()))


def look_alike(rows: UnlabelledRows, metric: Metric | None, of_class: str | None) -> bool:
    """Whether the unlabelled rows are shown to look like the others, in what a gate rests on."""
    if rows.unlikeness or rows.rows < FEWEST_TO_COMPARE:
        return False
    if rows.unlike_amounts and isinstance(metric, PayoffMetric) and metric.columns:
        return False
    if metric and metric.needs in ("scores", "probabilities"):
        return (rows.outside_commonest_decile or 0) >= FEWEST_ON_EACH_SIDE
    # Scores vouch for the rows only if they are spread, so that the test of them has power.
    is_spread = 2 * (rows.outside_commonest_decile or 0) >= rows.rows
    return (rows.unlike_mistakes and is_spread) or any(
        FEWEST_ON_EACH_SIDE <= predicted <= rows.rows - FEWEST_ON_EACH_SIDE
        for label, predicted in rows.predicted.items()
        if of_class in (None, label)
    )


def in_doubt(
    result: ModelResult | ModelInSample, metric: Metric | None, of_class: str | None
) -> UnlabelledRows | None:
    """The unlabelled rows, or those of a class that a gate rests on, unless they look alike."""
    by_class = (result.unlabelled_by_class or {}).items()
    places = [(of_class, result.unlabelled), *(p for p in by_class if of_class in (None, p[0]))]
    return next((rows for c, rows in places if rows and not look_alike(rows, metric, c)), None)


def _by_class(
    sample: Sample, model: str, threshold: Threshold, settings: Settings
) -> dict[str, UnlabelledRows] | None:
    """Multilabel: for each class that some labelled rows lack a label for, all that lack one."""
    facts, found = sample.facts, {}
    for index in facts.masked_classes:
        own, label = of_each_class(threshold, facts)[index], facts.classes[index]
        if rows := unlabelled_rows(
            OneClass(sample, index, keeps_masked=True), model, own, settings
        ):
            found[label] = rows
    return found or None


# Adds to an evaluation what needs the unlabelled rows.


def with_unlabelled_rows(
    review: Evaluation, everything: Sample, measured: Mapping[str, Measurement]
) -> Evaluation:
    """Compares them with the others, and takes each selection rate over every scored row."""
    if not (everything.facts.has_unlabelled or everything.facts.masked_classes):
        return review
    rows = judged_rows(everything)
    models = {
        name: _model_on(model, rows, name, measured[name]) for name, model in review.models.items()
    }
    comparisons = dict(review.comparisons)
    for name, differences in review.comparisons.items():
        if SELECTION_RATE in differences:
            both = (
                measured[each].on(AllLabelled(scored_rows(rows)))
                for each in (review.baseline, name)
            )
            comparisons[name] = differences | {SELECTION_RATE: compare(SELECTION_RATE, *both)}
    samples = {
        name: _sample_on(review.samples[name], name, own, review, measured)
        for name, own in rows_by_sample(everything).items()
        if review.samples
    }
    return review.replacing(models=models, comparisons=comparisons, samples=samples or None)


def _with_selection_rate(metrics: Metrics, whole: Measurement, rows: Sample) -> Metrics:
    if SELECTION_RATE not in metrics or not has_weight(rows):
        return metrics
    return metrics | {SELECTION_RATE: whole.on(AllLabelled(rows)).count_estimates[SELECTION_RATE]}


def _model_on(model: ModelResult, rows: Sample, name: str, whole: Measurement) -> ModelResult:
    scored = scored_rows(rows, name)
    slices = {column: dict(own) for column, own in model.slices.items()}
    for column, own in slices.items() if SELECTION_RATE in model.metrics else ():
        for index, subset in Partition(scored, SliceValue(column)).subsets():
            if (value := rows.facts.slices[column][index]) in own:
                metrics = _with_selection_rate(own[value].metrics, whole, subset)
                own[value] = own[value].replacing(metrics=metrics)
    return model.replacing(
        metrics=_with_selection_rate(model.metrics, whole, scored),
        slices=slices,
        unlabelled=unlabelled_rows(rows, name, model.threshold, whole.settings),
        unlabelled_by_class=_by_class(rows, name, model.threshold, whole.settings),
    )


def _sample_on(
    result: SampleResult,
    name: str,
    rows: Sample,
    review: Evaluation,
    measured: Mapping[str, Measurement],
) -> SampleResult:
    """The judged sample's comparison is the model's own. Another has one if a gate names it."""
    settings = measured[review.baseline].settings
    is_gated = any(gate.names_sample(name) for gate in settings.config.gates)
    models = {
        model: each.replacing(
            metrics=_with_selection_rate(each.metrics, measured[model], scored_rows(rows, model)),
            unlabelled=unlabelled_rows(rows, model, review.models[model].threshold, settings)
            if is_gated and result.role != "judged"
            else None,
            unlabelled_by_class=_by_class(rows, model, review.models[model].threshold, settings)
            if is_gated and result.role != "judged"
            else None,
        )
        for model, each in result.models.items()
    }
    return result.replacing(models=models)
