"""Every model in every sample, at the threshold of the judged one."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.config.gate import Gate, same_sample
from reportgen.config.job import Job
from reportgen.core.estimate import Estimate, undefined
from reportgen.core.weights import Floats, WeightedCounts
from reportgen.evaluation.comparisons import differences_under
from reportgen.evaluation.description import rows_by_class
from reportgen.evaluation.slices import has_weight, unmeasured
from reportgen.inference.unpaired import unpaired_difference
from reportgen.metrics.psi import BinnedRows, decile_edges, filled_shares, psi_estimate
from reportgen.result.model import Threshold
from reportgen.result.report import Evaluation, ModelInSample, PsiBins, SampleResult
from reportgen.sample.facts import Facts
from reportgen.sample.fields import SampleName
from reportgen.sample.partition import Partition
from reportgen.sample.rows import (
    GroupedRows,
    Sample,
    class_sizes,
    judged_rows,
    labelled_rows,
    scored_rows,
    total_size,
    tuning_rows,
)
from reportgen.tasks.designs import AllLabelled, WithClusters, design_of_rows
from reportgen.tasks.registry import TASKS
from reportgen.tasks.task import Measurement, Settings

# How far a model's output in each sample lies from that in the reference sample.


def stability_of(
    model: str,
    threshold: Threshold,
    samples: Mapping[str, Sample],
    reference: str,
    settings: Settings,
) -> tuple[dict[str, Estimate], dict[str, PsiBins]]:
    """The PSI of every sample but the reference, and the bins of all. Each needs some weight.

    Scores are counted in the reference's deciles. A model with no scores has a bin for each answer.
    """
    edges = None
    if samples[reference].facts.outputs[model].can_rank:
        rows, scores = scores_as_written(samples[reference], model)
        edges = decile_edges(scores, rows.weights)
    bins = OutputBins(model, threshold, edges)
    binned = {name: bins.count(sample, settings) for name, sample in samples.items()}
    estimates = {
        name: psi_estimate(each, binned[reference], settings.confidence)
        for name, each in binned.items()
        if name != reference
    }
    facts = samples[reference].facts
    return estimates, {name: bins.described(each.counts, facts) for name, each in binned.items()}


@dataclass(frozen=True)
class OutputBins:
    model: str
    threshold: Threshold
    edges: Floats | None  # None: a bin for each class, and one for all other answers

    def locate(self, sample: Sample) -> tuple[GroupedRows, NDArray[Any]]:
        """The rows, and the bin of each."""
        if self.edges is None:
            rows, answers = TASKS[sample.facts.task].answers(sample, self.model, self.threshold)
            return rows, np.minimum(answers, len(sample.facts.classes))
        rows, scores = scores_as_written(sample, self.model)
        return rows, np.searchsorted(self.edges, scores, "right")

    def count(self, sample: Sample, settings: Settings) -> BinnedRows:
        rows, bins = self.locate(sample)
        size = len(sample.facts.classes if self.edges is None else self.edges) + 1
        counts = rows.weights.by(bins, size)
        if sample.facts.clusters is None:
            return BinnedRows(counts, counts.sum_of_squares)
        # Asked for apart from the counts, since an engine bins scores more coarsely by cluster.
        rows, bins = self.locate(WithClusters(AllLabelled(sample)))
        design = design_of_rows(sample, settings, rows)

        def variance(influence: Floats) -> float:
            found = design.variance([(rows.weights, influence[bins])])
            return found.value * found.widening(settings.confidence) ** 2

        return BinnedRows(counts, variance)

    def described(self, counts: WeightedCounts, facts: Facts) -> PsiBins:
        rows, shares = [round(each) for each in counts.rows], filled_shares(counts).tolist()
        if self.edges is None:
            return PsiBins(of="answer", answers=list(facts.classes), rows=rows, shares=shares)
        return PsiBins(
            of=TASKS[facts.task].main_score,
            edges=self.edges.tolist(),
            rows=rows,
            shares=shares,
        )


def scores_as_written(sample: Sample, model: str) -> tuple[GroupedRows, Floats]:
    """The rows, and the model's main score for each on the file's scale."""
    rows, scores, _ = TASKS[sample.facts.task].main_scores(sample, model)
    return rows, 0.0 - scores if sample.facts.outputs[model].reversed else scores


CURVE_STRETCHES = 80


def results_by_sample(
    everything: Sample, judged: Mapping[str, Measurement], review: Evaluation, job: Job
) -> dict[str, SampleResult]:
    """Every model's metrics in each sample, with the change and the PSI from the reference.

    `judged` and `review` hold the measurements and the evaluation of the judged sample.

    The judged sample leaves out the rows that tune a threshold; the others keep them.
    """
    facts, partition = (
        everything.facts,
        Partition(scored_rows(labelled_rows(everything)), SampleName()),
    )
    roles = {facts.reference_sample: "reference", facts.judged_sample: "judged"}
    tuning = {model: _tuning_rows_by_sample(everything, model) for model in judged}
    results = {}
    for index, name in enumerate(facts.samples):
        job.progress(f"Evaluating the sample {name}")
        is_judged = index == facts.judged_sample
        sample = judged[review.baseline].sample if is_judged else partition.subset([index])
        if not has_weight(sample):
            empty = {m: ModelInSample(metrics=unmeasured(each)) for m, each in judged.items()}
            results[name] = _described(sample, empty)
            continue
        measured = judged if is_judged else {m: each.on(sample) for m, each in judged.items()}
        gates = [g for g in job.config.gates if g.sample and same_sample(g.sample, name)]
        models = {
            model: _model_in(each, model, gates, 0 if is_judged else tuning[model][index])
            for model, each in measured.items()
        }
        differences = [
            each for gate in gates for each in differences_under(gate, measured, job.config)
        ]
        results[name] = _described(sample, models).replacing(gated_differences=differences)
    accounts = {at: a for at, a in enumerate(facts.sample_accounts) if at != facts.judged_sample}
    results = {
        name: results[name].replacing(role=roles.get(at), account=accounts.get(at))
        for at, name in enumerate(facts.samples)
    }
    if facts.reference_sample is None:
        return results
    settings = judged[review.baseline].settings
    samples = rows_by_sample(everything)
    return _against_reference(
        facts.samples[facts.reference_sample], results, samples, review, settings
    )


def rows_by_sample(everything: Sample) -> dict[str, Sample]:
    """Each sample's rows, labelled or not. The judged one leaves out the tuning rows."""
    facts, partition = everything.facts, Partition(everything, SampleName())
    return {
        name: judged_rows(everything) if index == facts.judged_sample else partition.subset([index])
        for index, name in enumerate(facts.samples)
    }


def _against_reference(
    reference: str,
    results: dict[str, SampleResult],
    samples: Mapping[str, Sample],
    review: Evaluation,
    settings: Settings,
) -> dict[str, SampleResult]:
    """The results, with each model's changes and PSI. PSI is of every row that the model scored."""
    # Cost is a total, so it grows with the size of a sample.
    headline = [m for m in review.summary.headline if m != "cost"] if review.summary else []
    models: dict[str, dict[str, ModelInSample]] = {name: {} for name in results}
    for model, before in results[reference].models.items():
        scored = {name: scored_rows(rows, model) for name, rows in samples.items()}
        scored = {name: rows for name, rows in scored.items() if has_weight(rows)}
        psi, bins = (
            stability_of(model, review.models[model].threshold, scored, reference, settings)
            if reference in scored
            else ({}, {})
        )
        for name, result in results.items():
            after = result.models[model].replacing(psi_bins=bins.get(name))
            if name != reference:
                change = {
                    m: unpaired_difference(before.metrics[m], after.metrics[m]) for m in headline
                }
                after = after.replacing(change=change, psi=psi.get(name, undefined("no-labels")))
            models[name][model] = after
    return {name: result.replacing(models=models[name]) for name, result in results.items()}


def _described(sample: Sample, models: dict[str, ModelInSample]) -> SampleResult:
    facts, sizes = sample.facts, class_sizes(sample)
    total, positive = float(sizes.weight.sum()), facts.positive
    return SampleResult(
        rows=round(float(total_size(sample).rows)),
        counts=rows_by_class(sizes, facts.classes),
        positive_rate=sizes.weight[positive] / total if total and positive is not None else None,
        models=models,
    )


def _model_in(measured: Measurement, model: str, gates: list[Gate], tuning: int) -> ModelInSample:
    gated = [measured.sample.facts.named[gate.class_] for gate in gates if gate.class_]
    return ModelInSample(
        metrics=measured.metrics,
        per_class=measured.per_class(gated) if gated else None,
        curves=TASKS[measured.sample.facts.task].curves(measured.sample, model, CURVE_STRETCHES),
        tuning_rows=tuning,
    )


def _tuning_rows_by_sample(everything: Sample, model: str) -> list[int]:
    size = len(everything.facts.samples)
    if (tuning := tuning_rows(everything, model)) is None:
        return [0] * size
    rows = tuning.grouped_rows(SampleName())
    return [round(count) for count in rows.weights.by(rows[SampleName()], size).rows]
