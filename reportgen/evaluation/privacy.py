"""Takes out of an evaluation all but the size of each slice, group, sample or fold of a few rows.

Their metrics would give away the labels and scores of rows that a name points at. It is done
before the gates are judged, so a gate on such rows has no value, and is not shown.
"""

from collections.abc import Collection, Mapping
from typing import TypeVar

from reportgen.config.schema import Config
from reportgen.core.estimate import undefined
from reportgen.core.privacy import FEWEST_ROWS
from reportgen.result.breakdowns import Across, Folds, GroupFairness, Groups, reference_of
from reportgen.result.cases import GatedCases
from reportgen.result.comparison import Comparison, GatedDifference
from reportgen.result.data import RowAccount
from reportgen.result.model import Metrics, ModelResult, Slice
from reportgen.result.report import Evaluation, ModelInSample, SampleResult

WITHHELD = undefined("too-few-rows")
NO_DIFFERENCE = Comparison(value=None, reason=WITHHELD.reason)
Measured = TypeVar("Measured", Slice, ModelInSample)
Sizes = Mapping[str, Mapping[str, int]]  # the rows by column and value


def withheld(evaluation: Evaluation, config: Config) -> Evaluation:
    """The evaluation as a report may hold it."""
    sizes = _sizes(evaluation)
    data = evaluation.data
    return evaluation.replacing(
        data=data.replacing(account=_account(data.account, sizes)),
        models={name: _model(model) for name, model in evaluation.models.items()},
        gated_differences=[_difference(each, sizes) for each in evaluation.gated_differences],
        gated_cases=[_cases(each, evaluation, config, sizes) for each in evaluation.gated_cases],
        samples=evaluation.samples and _samples(evaluation.samples),
    )


def _sizes(evaluation: Evaluation) -> Sizes:
    sizes: dict[str, dict[str, int]] = {}
    for model in evaluation.models.values():
        for column, groups in (model.fairness or {}).items():
            sizes[column] = {name: _labelled(each) for name, each in groups.items()}
        for column, slices in model.slices.items():
            sizes[column] = {name: each.rows for name, each in slices.items()}
    return sizes


def _labelled(group: GroupFairness) -> int:
    return group.rows if group.labelled is None else group.labelled


def _model(model: ModelResult) -> ModelResult:
    return model.replacing(
        slices={column: _slices(each) for column, each in model.slices.items()},
        fairness=model.fairness and {column: _groups(g) for column, g in model.fairness.items()},
        folds=model.folds and _folds(model.folds),
        across=model.across and _across(model.across),
    )


def _without_metrics(measured: Measured) -> Measured:
    def blank(metrics: Metrics) -> Metrics:
        return dict.fromkeys(metrics, WITHHELD)

    by_class = measured.per_class and {name: blank(m) for name, m in measured.per_class.items()}
    return measured.replacing(metrics=blank(measured.metrics), per_class=by_class)


def _slices(slices: dict[str, Slice]) -> dict[str, Slice]:
    """The smallest come last and by name, since their order by a metric would tell of it too."""
    small = sorted(name for name, each in slices.items() if each.rows < FEWEST_ROWS)
    return {name: each for name, each in slices.items() if each.rows >= FEWEST_ROWS} | {
        name: _without_metrics(slices[name]).replacing(counts={}) for name in small
    }


def _groups(groups: Groups) -> Groups:
    """A ratio or a gap tells of both groups. A selection rate needs rows, and the rest labels."""
    name = reference_of(groups)
    reference = [] if name is None else [groups[name]]

    def shown(group: GroupFairness) -> GroupFairness:
        rows = dict.fromkeys(group.rates, _labelled(group)) | {"favourable_rate": group.rows}
        group = group.replacing(
            rates={k: WITHHELD if 0 < rows[k] < FEWEST_ROWS else v for k, v in group.rates.items()}
        )
        if any(each.rows < FEWEST_ROWS for each in (group, *reference)):
            group = group.replacing(selection_ratio=WITHHELD)
        if any(0 < _labelled(each) < FEWEST_ROWS for each in (group, *reference)):
            group = group.replacing(recall_gap=WITHHELD, fpr_gap=WITHHELD, precision_gap=WITHHELD)
        return group

    return {name: shown(group) for name, group in groups.items()}


def _folds(folds: Folds) -> Folds:
    """A small fold goes by its number, since leaving one out names each fold by a row's id."""
    is_small = [rows < FEWEST_ROWS for rows in folds.rows.values()]
    rows = {
        f"#{at + 1}" if is_small[at] else name: size
        for at, (name, size) in enumerate(folds.rows.items())
    }
    metrics = {
        name: each.replacing(
            values=[None if is_small[at] else v for at, v in enumerate(each.values)]
        )
        for name, each in folds.metrics.items()
    }
    return folds.replacing(rows=rows, metrics=metrics)


def _across(across: Across) -> Across:
    small = {
        name: each.replacing(counts={}, metrics=dict.fromkeys(each.metrics, WITHHELD))
        for name, each in across.groups.items()
        if each.rows < FEWEST_ROWS
    }
    return across.replacing(groups=across.groups | small)


def _small_samples(samples: Mapping[str, SampleResult]) -> set[str]:
    return {
        n for n, each in samples.items() if 0 < each.rows < FEWEST_ROWS and each.role != "judged"
    }


def _samples(samples: dict[str, SampleResult]) -> dict[str, SampleResult]:
    small = _small_samples(samples)
    is_reference_small = any(samples[name].role == "reference" for name in small)

    def shown(name: str, model: ModelInSample) -> ModelInSample:
        if name in small:
            model = _without_metrics(model).replacing(curves=None)
        if name in small or is_reference_small:
            change = dict.fromkeys(model.change, WITHHELD)
            model = model.replacing(psi=model.psi and WITHHELD, psi_bins=None, change=change)
        return model

    kept = {
        name: sample.replacing(models={m: shown(name, each) for m, each in sample.models.items()})
        for name, sample in samples.items()
    }
    for name in small:
        differences = [d.replacing(difference=NO_DIFFERENCE) for d in kept[name].gated_differences]
        kept[name] = kept[name].replacing(
            counts={}, positive_rate=None, gated_differences=differences
        )
    return kept


def _is_small(sizes: Sizes, column: str | None, values: Collection[str | None]) -> bool:
    """Whether these slices of the column have some rows between them, and too few."""
    own = sizes.get(column or "", {})
    return 0 < sum(own.get(value, 0) for value in values if value is not None) < FEWEST_ROWS


def _difference(gated: GatedDifference, sizes: Sizes) -> GatedDifference:
    is_small = _is_small(sizes, gated.slice, [gated.slice_value])
    return gated.replacing(difference=NO_DIFFERENCE) if is_small else gated


def _cases(gated: GatedCases, evaluation: Evaluation, config: Config, sizes: Sizes) -> GatedCases:
    gate, values = config.gates[gated.gate], [gated.slice_value]
    if gated.period or gate.metric == "selection_ratio":  # its cases are sizes, labelled or not
        if gate.slice and any(c.of == "all" and c.rows < FEWEST_ROWS for c in gated.cases):
            return gated.replacing(counts=None, estimate=gated.estimate and WITHHELD)
        return gated
    if gate.slice and gated.slice_value is None:  # the slices under `min_rows`, as one
        unscored = evaluation.data.account.unscored_by_slice.get(gate.slice, {})
        own = sizes.get(gate.slice, {})
        values = [v for v in own if own[v] + unscored.get(v, 0) < (gate.min_rows or 0)]
    small_samples = _small_samples(evaluation.samples or {})
    is_small = (
        _is_small(sizes, gate.slice, values)
        or any(_is_small(sizes, gate.slice, [each.among]) for each in gated.cases)
        or any(map(gate.names_sample, small_samples))
    )
    if not is_small:
        return gated
    return gated.replacing(
        cases=[],
        counts=None,
        baseline_counts=None,
        unsliced=None,
        estimate=gated.estimate and WITHHELD,
        difference=gated.difference and WITHHELD,
        against=gated.against
        and GatedCases(gate=gated.gate, model=gated.model, cases=[], estimate=WITHHELD),
    )


def _account(account: RowAccount, sizes: Sizes) -> RowAccount:
    """Without the classes of a small slice's unscored rows."""

    def rows(column: str, value: str) -> int:
        return sum(
            each.get(column, {}).get(value, 0) for each in (sizes, account.unscored_by_slice)
        )

    shares = {
        column: {value: each for value, each in own.items() if rows(column, value) >= FEWEST_ROWS}
        for column, own in account.unscored_share_by_slice.items()
    }
    return account.replacing(unscored_share_by_slice={c: own for c, own in shares.items() if own})
