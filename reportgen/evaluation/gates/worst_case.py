"""Measures a gate again where rows are missing: on the model's own rows, and at its worst.

The tables compare the models on the rows that all of them scored. A gate is about every row, and
must not depend on what another model left out. Nothing here runs unless some row is missing.
"""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cached_property

import numpy as np

from reportgen.config.gate import Gate, same_sample
from reportgen.config.job import Job
from reportgen.config.schema import Config
from reportgen.core.estimate import Estimate, undefined
from reportgen.core.weights import WeightedCounts
from reportgen.evaluation.comparisons import compare
from reportgen.evaluation.fairness import GroupDecisions, compared, fairness_of, favourable_class
from reportgen.evaluation.slices import has_weight
from reportgen.evaluation.unlabelled import in_doubt
from reportgen.metrics.count_formulas import SELECTION_RATE
from reportgen.metrics.forecast import ProbabilityMetric
from reportgen.metrics.losses import FlipMetric
from reportgen.metrics.psi import highest_psi
from reportgen.result.breakdowns import reference_of
from reportgen.result.cases import Bound, GatedCases
from reportgen.result.model import Threshold
from reportgen.result.report import Evaluation
from reportgen.sample.facts import Facts
from reportgen.sample.fields import IsLabelled, IsMasked, IsScored, SliceValue
from reportgen.sample.rows import Sample, labelled_rows, scored_rows, total_size
from reportgen.tasks.binary.estimates import BinaryEstimates
from reportgen.tasks.binary.prevalence import RestatedForecast, Reweighted
from reportgen.tasks.designs import AllLabelled
from reportgen.tasks.flip_rate import negative_flip_rate
from reportgen.tasks.missing.labels import drop_whatever_the_labels, whatever_the_labels
from reportgen.tasks.missing.outputs import (
    OPPOSITE,
    Fill,
    Limit,
    at_worst,
    beyond_fill,
    gap_fields,
    moved,
    size_of_gaps,
)
from reportgen.tasks.missing.slices import WithStrays
from reportgen.tasks.multilabel.task import LackingLabel
from reportgen.tasks.registry import gated_metric
from reportgen.tasks.task import Measurement, Settings

COMPARED_RATES = {
    "selection_ratio": "selection_rate",
    "recall_gap": "recall",
    "fpr_gap": "fpr",
    "precision_gap": "precision",
}


@dataclass(frozen=True)
class GatedModel:
    """One model under one gate. Its methods take the gate's rows, whatever those lack."""

    gate: Gate
    model: str
    measured: Mapping[str, Measurement]  # each model on all its own reported rows
    review: Evaluation
    job: Job
    _: KW_ONLY
    expected_prevalence: float | None = None

    @property
    def settings(self) -> Settings:
        return self.measured[self.model].settings

    @property
    def models(self) -> list[str]:
        """Those whose outputs the gate rests on."""
        return [self.model, *[self.review.baseline] * self.gate.is_paired]

    def is_paired(self, kind: str) -> bool:
        """A fall from elsewhere than the baseline is bounded as the model's own value is."""
        return self.gate.counts_flips or (kind == "max_drop" and self.gate.is_paired)

    @cached_property
    def limits(self) -> dict[str, Limit]:
        """By kind. Under a gate on fairness, they are of the rate that is compared."""
        gate, config, facts = self.gate, self.job.config, self.measured[self.model].sample.facts
        name = COMPARED_RATES.get(gate.metric) or gated_metric(gate, config, facts.task)
        index = facts.named[gate.class_] if gate.class_ else None
        if gate.compares_groups and facts.positive is None:
            index = _favourable(config, facts)
        floors = {"min": True, "max": False, "max_drop": config.metric_set[name].higher_is_better}
        return {
            kind: Limit(name, index, is_floor, self.settings)
            for kind, is_floor in floors.items()
            if getattr(gate, kind) is not None
        }

    @property
    def prevalence(self) -> float | None:
        """The share of positives at which a gate on calibration is tested, if not as sampled."""
        is_of_calibration = isinstance(
            self.settings.metrics.get(self.gate.metric), ProbabilityMetric
        )
        has_positive = self.measured[self.model].sample.facts.positive is not None
        is_restated = is_of_calibration and has_positive and self.gate.against != "previous"
        return self.expected_prevalence if is_restated else None

    def restated(self, rows: Sample) -> Sample:
        """A whole sample, with the weights that the gate gives its classes."""
        return Reweighted.to(self.prevalence, rows) if self.prevalence else rows

    def tested_rows(self, rows: Sample) -> Sample:
        """Those that have a label or, for a rate that needs none, all of them."""
        is_of_outputs = self.gate.metric == SELECTION_RATE and rows.facts.has_unlabelled
        return AllLabelled(rows) if is_of_outputs else labelled_rows(rows)

    # The estimate on the model's own rows.

    def with_estimates(self, counted: GatedCases, rows: Sample, *, is_whole: bool) -> GatedCases:
        """Adds what the limits test. `is_whole` says that these are all the judged rows."""
        found: dict[str, Estimate] = {}
        for kind, limit in self.limits.items():
            models = self.models if self.is_paired(kind) else [self.model]
            own = scored_rows(self.tested_rows(rows), *models)
            key = "difference" if kind == "max_drop" and self.is_paired(kind) else "estimate"
            if not has_weight(own):
                found[key] = undefined("no-labels")
                continue
            # On the very rows that tuned a threshold, the interval allows for that.
            lacking = set(models) & set(rows.facts.unscored_models)
            is_own = is_whole and self.gate.metric != SELECTION_RATE and not self.prevalence
            if is_whole and key == "estimate" and (restated := self._restated_forecast()):
                found[key] = restated.score_estimates[limit.name]
                continue
            on_rows = [
                self.measured[name] if is_own and lacking <= {name} else self.measured[name].on(own)
                for name in models
            ]
            found[key] = _difference(limit, *on_rows) if on_rows[1:] else limit.estimate(on_rows[0])
        return counted.replacing(**found)

    def _restated_forecast(self) -> RestatedForecast | None:
        """As in the section on calibration, whose intervals take the prevalence as given."""
        whole = self.measured[self.model]
        if self.prevalence and isinstance(whole, BinaryEstimates):
            return RestatedForecast.of(whole)
        return None

    # The bounds.

    def with_bounds(self, counted: GatedCases, rows: Sample, unlabelled: Sample) -> GatedCases:
        """Adds the worst cases: over the gaps in `rows`, and over the labels `unlabelled` lacks."""
        tested = self.tested_rows(rows)

        def whatever_outputs(kind: str, limit: Limit) -> Estimate | None:
            if not self.is_paired(kind):
                return at_worst(self.measured[self.model], self.model, tested, limit)
            return limit.worst_of([self._drop(tested, limit, fill) for fill in limit.fills])

        def whatever_labels(kind: str, limit: Limit) -> Estimate | None:
            labelled, lacking = by_label(tested, unlabelled, limit.of_class)
            if not has_weight(scored_rows(labelled, *self.models)):
                return None
            sides = (labelled, lacking, limit)
            if not self.is_paired(kind):
                return whatever_the_labels(self.measured[self.model], self.model, *sides)
            both = {name: self.measured[name] for name in self.models}
            fills = limit.fills if self._gaps(labelled, self.models) else ("wrong",)
            known = limit.worst_of([self._drop(labelled, limit, fill) for fill in fills])
            return drop_whatever_the_labels(both, known, *sides) if known else None

        if not has_weight(scored_rows(tested, *self.models)):
            return counted
        return counted.replacing(
            unscored=self._over_gaps(tested, whatever_outputs),
            unlabelled=self._over_labels(whatever_labels),
        )

    def with_strays(self, counted: GatedCases, rows: Sample, slices: list[int]) -> GatedCases:
        """Adds the estimate if the others of `rows` were in these slices wherever that harms."""
        tested, column = self.tested_rows(rows), SliceValue(self.gate.slice or "")
        others = sorted(set(range(len(rows.facts.slices[column.column]))) - set(slices))
        if not (strays := round(float(total_size(tested.subset(column, others)).rows))):
            return counted

        def with_fill(kind: str, limit: Limit, fill: Fill) -> Estimate:
            fills = {self.review.baseline: OPPOSITE[fill]} if self.is_paired(kind) else {}
            fills[self.model] = fill
            sample: Sample = limit.filled(tested, fills)
            for name, kept in fills.items():
                threshold = self.review.models[name].threshold
                sample = WithStrays(sample, column, slices, name, threshold, kept, limit.of_class)
            own, *baseline = (self.measured[name].on(sample) for name in reversed(fills))
            return _difference(limit, own, *baseline) if baseline else limit.estimate(own)

        def worst(kind: str, limit: Limit) -> Estimate | None:
            fills = limit.fills or ("wrong",)
            return _plain(limit.worst_of([with_fill(kind, limit, fill) for fill in fills]))

        bounds = {k: Bound(rows=strays, worst=worst(k, limit)) for k, limit in self.limits.items()}
        return counted.replacing(unsliced=bounds)

    def _drop(self, rows: Sample, limit: Limit, fill: Fill) -> Estimate | None:
        """The baseline's gaps count against the gate too: a broken baseline proves nothing."""
        filled = limit.filled(rows, {self.review.baseline: OPPOSITE[fill], self.model: fill})
        own, baseline = (self.measured[name].on(filled) for name in self.models)
        return beyond_fill(_difference(limit, own, baseline), own, self.model, limit)

    def _gaps(self, rows: Sample, models: list[str]) -> int:
        """How many of the rows lack an output of these models, and count against the gate."""
        answered = self.job.config.acknowledge
        fields = [f for name in models for f in gap_fields(rows.facts, name, answered).values()]
        gaps = size_of_gaps(rows, fields)[1] if fields else None
        return round(float(gaps.rows)) if gaps and gaps.weight else 0

    def _over_gaps(
        self, rows: Sample, worst: Callable[[str, Limit], Estimate | None]
    ) -> dict[str, Bound] | None:
        found = {
            kind: Bound(rows=gaps, worst=_plain(worst(kind, limit)))
            for kind, limit in self.limits.items()
            if (gaps := self._gaps(rows, self.models if self.is_paired(kind) else [self.model]))
        }
        return found or None

    def _over_labels(
        self, worst: Callable[[str, Limit], Estimate | None]
    ) -> dict[str, Estimate | None] | None:
        """Only where the unlabelled rows are in doubt, since it takes a search."""
        samples = self.review.samples or {}
        named = (
            each for name, each in samples.items() if same_sample(self.gate.sample or "", name)
        )
        sample = next((each for each in named if each.role != "judged"), None)
        results = sample.models if sample else self.review.models
        label = self.review.data.gated_classes.get(self.gate.class_ or "")
        metric = self.settings.metrics.get(self.gate.metric)
        if self.gate.metric in (SELECTION_RATE, "selection_ratio"):
            return None
        if not any(in_doubt(results[name], metric, label) for name in self.models):
            return None
        return {kind: _plain(worst(kind, limit)) for kind, limit in self.limits.items()}

    # Fairness and PSI, whose estimates are on the model's own rows already.

    @property
    def no_disparity(self) -> Estimate:
        """That of a group against itself."""
        value = float(self.gate.metric == "selection_ratio")
        return Estimate(value=value, low=value, high=value)

    def disparity(self, rows: Sample, names: list[str], reference: str) -> Estimate:
        """The gate's ratio or gap, of these groups as one."""
        threshold = self.review.models[self.model].threshold
        return disparity_in(
            rows, self.gate, (self.model, threshold), self.settings, names, reference
        )

    def with_group_bounds(
        self, counted: GatedCases, rows: Sample, names: list[str], reference: str
    ) -> GatedCases:
        """The gaps of these groups go one way, and those of every other group the opposite way."""
        field = SliceValue(self.gate.slice or "")
        reference_code, *codes = map(rows.facts.slices[field.column].index, (reference, *names))
        threshold = self.review.models[self.model].threshold

        def with_fill(limit: Limit, fill: Fill) -> Estimate | None:
            filled = limit.filled(rows, {self.model: fill}, only_in=(field, codes))
            groups = fairness_of(filled, self.model, threshold, self.settings, self.job)
            if (best := reference_of(groups[field.column])) is None:
                return None
            return self.no_disparity if [best] == names else self.disparity(filled, names, best)

        def whatever_outputs(kind: str, limit: Limit) -> Estimate | None:
            fill: Fill = "wrong" if limit.name == "precision" else "all"
            return limit.worst_of([with_fill(limit, each) for each in (fill, OPPOSITE[fill])])

        def whatever_labels(kind: str, limit: Limit) -> Estimate | None:
            ends = []
            for inside, side in ((codes, limit), ([reference_code], limit.turned)):
                own = rows.subset(field, inside)
                if not has_weight(scored_rows(labelled_rows(own), self.model)):
                    return None
                sides = (labelled_rows(own), own.subset(IsLabelled(), [False]), side)
                found = whatever_the_labels(self.measured[self.model], self.model, *sides)
                ends.append(found.value if found else None)
            if ends[0] is None or ends[1] is None:
                return None
            known = self.disparity(scored_rows(rows, self.model), names, reference)
            return moved(known, ends[0] - ends[1], limit)

        return counted.replacing(
            unscored=self._over_gaps(rows, whatever_outputs),
            unlabelled=None if names == [reference] else self._over_labels(whatever_labels),
        )

    def with_psi_bound(self, counted: GatedCases, samples: Mapping[str, Sample]) -> GatedCases:
        """`samples` are the gate's and then the reference, by name."""
        results, field = self.review.samples or {}, IsScored(self.model)
        facts = self.measured[self.model].sample.facts
        if field not in gap_fields(facts, self.model, self.job.config.acknowledge).values():
            return counted
        own, reference = (results[name].models[self.model] for name in samples)
        gaps = WeightedCounts.stack(*(size_of_gaps(each, [field]) for each in samples.values()))
        if not (own.psi and own.psi_bins and reference.psi_bins and gaps.weight[:, 1].any()):
            return counted
        now, then = (np.array(each.shares) for each in (own.psi_bins, reference.psi_bins))
        rise = highest_psi(now, then, *gaps.weight[:, 1] / gaps.weight.sum(axis=1))
        rise -= highest_psi(now, then, 0, 0)
        ends = own.psi.model_dump(include={"value", "low", "high"}, exclude_none=True)
        worst = {"max": Estimate(**{k: end + rise for k, end in ends.items()}), "min": None}
        rows = round(gaps.rows[:, 1].sum())
        bounds = {
            kind: Bound(rows=rows, worst=each)
            for kind, each in worst.items()
            if getattr(self.gate, kind) is not None
        }
        return counted.replacing(unscored=bounds)


def by_label(tested: Sample, rows: Sample, of_class: int | None) -> tuple[Sample, Sample]:
    """Those of `tested` that have every label that a limit needs, and those of `rows` that do not.

    The worst case of an average doubts all the classes of a row that lacks a label for one.
    """
    masked = rows.facts.masked_classes
    if not masked or of_class not in (None, *masked):
        return tested, rows.subset(IsLabelled(), [False])
    return tested.subset(IsMasked(of_class), [False]), LackingLabel(rows, IsMasked(of_class))


def _favourable(config: Config, facts: Facts) -> int:
    assert config.fairness, "a gate on groups is refused without it"
    return facts.classes.index(favourable_class(config.fairness.favourable, [*facts.classes], None))


def disparity_in(
    rows: Sample,
    gate: Gate,
    decider: tuple[str, Threshold],
    settings: Settings,
    names: list[str],
    reference: str,
) -> Estimate:
    """The gate's ratio or gap, of these groups as one, for a model at its threshold."""
    decisions = GroupDecisions(
        rows,
        settings,
        gate.slice or "",
        model=decider[0],
        threshold=decider[1],
        favourable=_favourable(settings.config, rows.facts),
    )
    together = decisions.together([name for name in names if name in decisions.groups])
    found = compared(decisions, together, reference, 1, settings.confidence)
    disparity: Estimate = getattr(found, gate.metric)
    return disparity


def _plain(estimate: Estimate | None) -> Estimate | None:
    """The estimate, cut down to what a gate tests."""
    ends = {"value", "low", "high", "cautious_low"}
    return None if estimate is None else Estimate(**estimate.model_dump(include=ends))


def _difference(limit: Limit, own: Measurement, baseline: Measurement) -> Estimate:
    if isinstance(limit.metric, FlipMetric):
        return negative_flip_rate(baseline, own)
    if limit.of_class is not None:
        baseline, own = baseline.both_for_class(own, limit.of_class)
    return compare(limit.name, baseline, own)
