"""This review against the last release: what can be compared, the differences, and the test set."""

from collections.abc import Iterator, Mapping, Sequence

from reportgen.config.gate import Gate, same_sample
from reportgen.config.names import DISPARITIES, PSI
from reportgen.config.schema import Config, DocumentSettings
from reportgen.core.errors import listing, quoted
from reportgen.core.estimate import Estimate, undefined
from reportgen.core.privacy import FEWEST_ROWS
from reportgen.inference.distributions import Confidence
from reportgen.inference.unpaired import unpaired_difference
from reportgen.metrics.metric import Metric
from reportgen.metrics.on_request import RequestedMetric
from reportgen.metrics.registry import split_name
from reportgen.result.cases import Cases
from reportgen.result.comparison import Comparison, Outcome
from reportgen.result.data import Input
from reportgen.result.model import Metrics, ModelResult, Slice
from reportgen.result.previous import EarlierValue, Previous, Release, TestSet
from reportgen.result.report import Evaluation, ModelInSample, Result
from reportgen.sources.spelling import class_key
from reportgen.tasks.registry import gated_metric

# Whether two reports ask the same question, and mean the same by a metric's name.


def other_question(earlier: Evaluation, now: Evaluation) -> str | None:
    """How the earlier report's question differs, to follow "that report …"; None if it does not."""
    then, data = earlier.data, now.data
    if earlier.task != now.task:
        return f"is of a {earlier.task} task, and this one is {now.task}"
    if then.positive_label and data.positive_label:
        if class_key(then.positive_label) == class_key(data.positive_label):
            return None
        return (
            f"has the positive class {quoted(then.positive_label)}, and this one "
            f"{quoted(data.positive_label)}"
        )
    for own, other, verb in ((then, data, "has"), (data, then, "lacks")):
        known = set(map(class_key, other.classes))
        if extra := [c for c, rows in own.counts.items() if rows and class_key(c) not in known]:
            return f"is about other classes: it {verb} {listing(extra)}"
    return None


def definition_of(metric: str, config: Config) -> object:
    """The settings that give a metric's name its meaning. Equal definitions measure the same."""
    base, average = split_name(metric)
    if base == PSI:
        return config.samples and (config.samples.reference or "").casefold()
    if base in DISPARITIES and config.fairness:
        return class_key(config.fairness.favourable or config.positive_label or "")
    entry, own = config.metric_set.get(metric), config.metrics.get(base)
    stated = own and own.model_dump_json(
        exclude={"name": True, "higher_is_better": True, "payoff": True, "threshold": {"reason"}},
        exclude_none=True,
    )
    words = f"{stated} {sorted(own.stated.split('; '))}".replace(" ", "") if own else base
    uses_costs = (entry and entry.needs_costs) or '"rule":"cost"' in words
    is_ordered = isinstance(entry, RequestedMetric) and entry.setting == "ordered"
    return (
        words,
        entry and entry.higher_is_better,
        config.beta if "f_beta" in words else None,
        config.costs if uses_costs else None,
        [*map(class_key, config.classes)] if is_ordered else None,
        set(map(class_key, config.average_without)) if average else None,
        config.across and (config.across.column.casefold(), config.across.pool),
    )


def is_same_segment(column: str | None, earlier: Config, config: Config) -> bool:
    """False if a gate's `slice` names a segment that one of the configs defines otherwise."""
    return earlier.segments.get(column or "") == config.segments.get(column or "")


def earlier_estimate(
    metric: str, estimate: Estimate | None, earlier: Config, config: Config
) -> Estimate:
    """The earlier report's estimate at this one's confidence level, if the two can be compared."""
    if estimate is None or estimate.value is None:
        return undefined("not-in-previous")
    own = config.metrics.get(split_name(metric)[0])
    if own and own.kind == "function":  # a report keeps only its name
        return undefined("function-not-recorded")
    if definition_of(metric, earlier) != definition_of(metric, config):
        return undefined("defined-otherwise")
    if estimate.low is None or estimate.high is None:
        return Estimate(value=estimate.value)
    now, then = (Confidence(each.interval_settings.level).z for each in (config, earlier))
    low, high = (
        estimate.value + (end - estimate.value) * now / then
        for end in (estimate.low, estimate.high)
    )
    return Estimate(value=estimate.value, low=low, high=high)


# What is kept of the earlier report.


def release_of(earlier: Result, sha256: str, config: Config) -> Release:
    """What `config` needs of the model that the earlier page 1 was about."""
    name, data = earlier.conclusions.focus, earlier.data
    assert name is not None, "only monitoring can lack one"
    model, ticket = earlier.models[name], DocumentSettings(ticket=earlier.config.document.ticket)
    return Release(
        sha256=sha256,
        created=earlier.provenance.created,
        version=earlier.provenance.versions.get("reportgen", ""),
        verdict=earlier.verdict,
        fail_on=earlier.fail_on,
        config=earlier.config.model_copy(update={"document": ticket}),
        model=name,
        metrics={metric: _trusted(each, earlier) for metric, each in model.leading.items()},
        threshold=model.threshold,
        gated=[
            each
            for number, gate in enumerate(config.gates)
            if gate.against == "previous" and is_same_segment(gate.slice, earlier.config, config)
            for each in _gated_values(earlier, name, number, config)
        ],
        rows=data.rows,
        counts=data.counts,
        positive_rate=data.shares[data.positive_label] if data.positive_label else None,
        label_hashes=_label_hashes(earlier.inputs, earlier.config),
        samples=list(earlier.samples or ()),
    )


def _trusted(estimate: Estimate, earlier: Result) -> Estimate:
    """The earlier estimate, without its interval if repeated rows made that too narrow."""
    is_narrow = earlier.data.hints.repeated is not None
    return Estimate(value=estimate.value, reason=estimate.reason) if is_narrow else estimate


Place = tuple[str | None, ModelResult | Slice | ModelInSample, int, Mapping[str, int]]


def _places(earlier: Result, name: str, gate: Gate) -> Iterator[Place]:
    """The model wherever the gate looks, with the slice's value, its rows, and those by class."""
    model = earlier.models[name]
    if gate.slice:
        for value, each in model.slices.get(gate.slice, {}).items():
            yield value, each, each.rows, each.counts
    elif gate.sample:
        for label, sample in (earlier.samples or {}).items():
            if same_sample(gate.sample, label):
                own = model if sample.role == "judged" else sample.models[name]
                yield None, own, sample.rows, sample.counts
    else:
        yield None, model.replacing(metrics=model.leading), earlier.data.rows, earlier.data.counts


def _gated_values(
    earlier: Result, name: str, number: int, config: Config
) -> Iterator[EarlierValue]:
    gate, data = config.gates[number], earlier.data
    metric, label = gated_metric(gate, config, earlier.task), data.positive_label
    if gate.class_:
        label = next((c for c in data.classes if class_key(c) == class_key(gate.class_)), None)
    for value, measured, rows, counts in _places(earlier, name, gate):
        metrics = (measured.per_class or {}).get(label or "") if gate.class_ else measured.metrics
        if metrics and metric in metrics and rows >= FEWEST_ROWS:
            cases = _cases(earlier, config.metric_set[metric], label, rows, counts)
            estimate = _trusted(metrics[metric], earlier)
            bias = getattr(metrics[metric], "bias", None)
            yield EarlierValue(
                gate=number, slice_value=value, estimate=estimate, bias=bias, cases=cases
            )


def _cases(
    earlier: Result, metric: Metric, label: str | None, rows: int, counts: Mapping[str, int]
) -> list[Cases]:
    """The earlier rows that the metric rested on, as far as that report counts them."""
    own, data = counts.get(label or "", 0), earlier.data
    sizes = {"positives": own, "negatives": rows - own} if label else {}
    found = []
    for kind in dict.fromkeys(kind if kind in sizes else "all" for kind in metric.rests_on):
        size, clusters = sizes.get(kind, rows), data.clusters
        if kind == "positives" and data.cluster_counts:
            clusters = data.cluster_counts[label or ""]
        cases = Cases(of=kind, label=label, rows=size, worth=size, of_previous=True)
        cases = cases.replacing(label=None) if kind == "all" else cases
        is_fewer = clusters is not None and clusters < size
        found.append(cases.replacing(worth=clusters, unit="clusters") if is_fewer else cases)
    return found


def _label_hashes(inputs: Sequence[Input], config: Config) -> list[str | None]:
    outputs = {path for model in config.models.values() for path in model.file}
    outputs -= set(config.labels.file)
    return [each.sha256 for each in inputs if each.path not in outputs]


# The comparison.


def compared_with(
    earlier: Release, now: Evaluation, inputs: Sequence[Input], config: Config
) -> Previous:
    """Every model's metrics minus those of the earlier model, and whether the rows are the same."""
    test_set = _test_set(earlier, now, inputs, config)
    return Previous(
        earlier=earlier,
        models={
            name: _differences(earlier, model.leading, config, is_same_size=test_set != "other")
            for name, model in now.models.items()
        },
        test_set=test_set,
    )


def _differences(
    earlier: Release, metrics: Metrics, config: Config, *, is_same_size: bool
) -> dict[str, Comparison]:
    found, entries = {}, config.metric_set
    for name, after in metrics.items():
        before = earlier_estimate(name, earlier.metrics.get(name), earlier.config, config)
        if name == "cost" and before.value is not None and not is_same_size:
            before = undefined("total-of-other-rows")
        change = unpaired_difference(before, after)
        found[name] = Comparison(**dict(change), outcome=_outcome(change, entries[name]))
    return found


def _outcome(change: Estimate, metric: Metric) -> Outcome | None:
    if change.low is None or change.high is None or not metric.has_direction:
        return None
    if change.low <= 0 <= change.high:
        return "inconclusive"
    return "better" if (change.low > 0) == metric.higher_is_better else "worse"


def _test_set(
    earlier: Release, now: Evaluation, inputs: Sequence[Input], config: Config
) -> TestSet:
    then, counts = (
        {class_key(name): rows for name, rows in each.items() if rows}
        for each in (earlier.counts, now.data.counts)
    )
    if (earlier.rows, then) != (now.data.rows, counts):
        return "other"
    hashes = _label_hashes(inputs, config)
    is_same_file = bool(hashes) and None not in hashes and hashes == earlier.label_hashes
    return "same" if is_same_file and _rows_read(config) == _rows_read(earlier.config) else "alike"


def _rows_read(config: Config) -> object:
    """The settings that pick the rows and their labels from the files."""
    labels = config.labels.model_dump(include={"column", "columns", "where", "sheet", "ignore"})
    return labels, config.samples and (config.samples.column, config.samples.judge)
