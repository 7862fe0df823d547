"""Every model in every sample, at the threshold of the judged one."""

from collections.abc import Mapping

from reportgen.config.gate import Gate, same_sample
from reportgen.config.job import Job
from reportgen.estimate import undefined
from reportgen.evaluation.description import rows_by_class
from reportgen.evaluation.gated import differences_under
from reportgen.evaluation.stability import stability_of
from reportgen.evaluation.subset_metrics import has_weight, unmeasured
from reportgen.fields import SampleName
from reportgen.inference.unpaired import unpaired_difference
from reportgen.metrics.tally import Tally
from reportgen.result.model import Curves
from reportgen.result.report import Evaluation
from reportgen.result.samples import ModelInSample, SampleResult
from reportgen.sample import Sample, class_sizes, total_size, tuning_rows
from reportgen.subsets import Partition
from reportgen.tasks.plot_data import curves_of
from reportgen.tasks.registry import TASKS
from reportgen.tasks.settings import Settings
from reportgen.tasks.task import Measurement

CURVE_STRETCHES = 80


def results_by_sample(
    everything: Sample, judged: Mapping[str, Measurement], review: Evaluation, job: Job
) -> dict[str, SampleResult]:
    """Every model's metrics in each sample, with the change and the PSI from the reference.

    `judged` and `review` hold the measurements and the evaluation of the judged sample.

    The judged sample leaves out the rows that tune a threshold; the others keep them.
    """
    facts, partition = everything.facts, Partition(everything, SampleName())
    roles = {facts.reference_sample: "reference", facts.judged_sample: "judged"}
    tuning = {model: _tuning_rows_by_sample(everything, model) for model in judged}
    samples, results = {}, {}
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
        samples[name] = sample
        results[name] = _described(sample, models).replacing(gated_differences=differences)
    accounts = {at: a for at, a in enumerate(facts.sample_accounts) if at != facts.judged_sample}
    results = {
        name: results[name].replacing(role=roles.get(at), account=accounts.get(at))
        for at, name in enumerate(facts.samples)
    }
    if facts.reference_sample is None:
        return results
    settings = judged[review.baseline].settings
    return _against_reference(
        facts.samples[facts.reference_sample], results, samples, review, settings
    )


def _against_reference(
    reference: str,
    results: dict[str, SampleResult],
    samples: Mapping[str, Sample],
    review: Evaluation,
    settings: Settings,
) -> dict[str, SampleResult]:
    """The results, with each model's changes and PSI. `samples` holds those that have weight."""
    # Cost is a total, so it grows with the size of a sample.
    headline = [m for m in review.summary.headline if m != "cost"] if review.summary else []
    models: dict[str, dict[str, ModelInSample]] = {name: {} for name in results}
    for model, before in results[reference].models.items():
        psi, bins = (
            stability_of(model, review.models[model].threshold, samples, reference, settings)
            if reference in samples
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
        curves=_curves(measured.sample, model),
        tuning_rows=tuning,
    )


def _curves(sample: Sample, model: str) -> Curves | None:
    if sample.facts.positive is None or not sample.facts.outputs[model].can_rank:
        return None
    rows, scores, is_positive = TASKS[sample.facts.task].main_scores(sample, model)
    return curves_of(Tally.of(scores, is_positive, rows.weights).steps, CURVE_STRETCHES)


def _tuning_rows_by_sample(everything: Sample, model: str) -> list[int]:
    size = len(everything.facts.samples)
    if (tuning := tuning_rows(everything, model)) is None:
        return [0] * size
    rows = tuning.grouped_rows(SampleName())
    return [round(count) for count in rows.weights.by(rows[SampleName()], size).rows]
