"""What the evaluated rows are: how many, of which classes, and what was left out."""

from collections.abc import Iterable
from typing import TypeVar

import numpy as np

from reportgen.config.schema import Config
from reportgen.core.weights import WeightedCounts
from reportgen.inference.clusters import MOST_CLUSTERS
from reportgen.metrics.losses import is_invalid
from reportgen.result.data import Data, InvalidAnswers, RowAccount
from reportgen.sample.fields import Prediction
from reportgen.sample.rows import Sample
from reportgen.tasks.designs import clusters_by_class
from reportgen.tasks.registry import TASKS

T = TypeVar("T")


def describe(sample: Sample, account: RowAccount, config: Config) -> Data:
    """The `data` of report.json, for a sample whose rows all have a label."""
    facts, mix = sample.facts, TASKS[sample.facts.task].class_mix(sample)
    sizes, total = mix.sizes, mix.total
    labelled = (total - mix.masked if mix.masked else total).weight
    shares = sizes.weight / np.where(labelled > 0, labelled, 1)
    present = sizes.weight[sizes.weight > 0]
    clusters, by_class = clusters_by_class(sample) or (None, None)
    if facts.cluster_groups:  # only the engine could count them
        clusters = facts.clusters
    hashed_into = MOST_CLUSTERS if (clusters or 0) > MOST_CLUSTERS else None

    def named(values: Iterable[T]) -> dict[str, T]:
        return dict(zip(facts.classes, values, strict=True))

    return Data(
        rows=round(float(total.rows)),
        classes=list(facts.classes),
        counts=named(map(round, sizes.rows)),
        shares=named(shares.tolist()),
        positive_label=None if facts.positive is None else facts.classes[facts.positive],
        pooled=list(facts.pooled),
        unaveraged_classes=facts.unaveraged_classes or None,
        gated_classes={
            gate.class_: facts.classes[facts.named[gate.class_]]
            for gate in config.gates
            if gate.class_
        },
        weighted=not (np.array_equal(sizes.rows, sizes.squares) and total.rows == total.squares),
        majority_label=facts.classes[shares.argmax()] if len(present) else None,
        majority_accuracy=mix.majority_accuracy,
        # Rounded, so that weights of 0.1 cannot turn 4:1 into 3.9999999999:1.
        imbalance=round(present.max() / present.min(), 9) if len(present) > 1 else None,
        account=account,
        merged=list(facts.merged),
        binning=sample.binning,
        short_of_memory=facts.short_of_memory or None,
        clusters=clusters,
        cluster_groups=facts.cluster_groups or hashed_into,
        cluster_counts=None if by_class is None else named(by_class.tolist()),
        invalid_answers=_invalid_answers(sample),
        sentinels={name: o.sentinels for name, o in facts.outputs.items() if o.sentinels},
        unnormalised={name: o.unnormalised for name, o in facts.outputs.items() if o.unnormalised},
        placeholders=dict(facts.placeholders),
        ranged_slices=list(facts.ranged_slices),
        share_without_class=mix.share_without_class,
        unlabelled_cells=(mix.masked and rows_by_class(mix.masked, facts.classes)) or None,
        softmax_models=[name for name, o in facts.outputs.items() if o.is_softmax] or None,
        hints=facts.hints,
    )


def rows_by_class(sizes: WeightedCounts, classes: tuple[str, ...]) -> dict[str, int]:
    """The number of rows by class name, for the classes that have any."""
    return {classes[index]: round(sizes.rows[index]) for index in np.flatnonzero(sizes.rows)}


def _invalid_answers(sample: Sample) -> dict[str, InvalidAnswers]:
    found = {}
    for model, commonest in sample.facts.invalid_answers.items():
        rows = sample.grouped_rows(Prediction(model))
        invalid = is_invalid(rows[Prediction(model)], len(sample.facts.classes))
        count = round(rows.weights.by(invalid.astype(np.int8), 2).rows[1])
        if count and commonest is not None:
            found[model] = InvalidAnswers(rows=count, commonest=commonest)
    return found
