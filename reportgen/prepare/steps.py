"""The steps from the joined rows to the numeric columns and the facts of a Sample, in order."""

import narwhals as nw

from reportgen.engines.prepared import LABEL, ROWS, WEIGHT, PreparedRows
from reportgen.facts import Facts
from reportgen.fields import Field, PeriodStart
from reportgen.prepare.answer_codes import encode_answer_codes
from reportgen.prepare.classes import named_classes
from reportgen.prepare.clusters import encode_clusters
from reportgen.prepare.context import PrepareContext
from reportgen.prepare.features import feature_rows
from reportgen.prepare.groupings import encode_folds, encode_samples, refuse_rows_of_no_sample
from reportgen.prepare.hint_columns import HintColumns
from reportgen.prepare.hints import find_hints
from reportgen.prepare.joins import JoinedRows
from reportgen.prepare.label_sets import find_label_sets
from reportgen.prepare.labels import find_classes
from reportgen.prepare.logits import with_probabilities
from reportgen.prepare.lost_rows import count_lost_rows, with_unmatched_rows
from reportgen.prepare.missing_spellings import missing_spellings
from reportgen.prepare.plan import ColumnPlan
from reportgen.prepare.row_accounting import account_for_rows, with_row_counts
from reportgen.prepare.sample_accounts import (
    accounts_by_sample,
    judged_account,
    judged_rows,
    with_rows_set_aside,
)
from reportgen.prepare.scores import model_scores
from reportgen.prepare.slices import encode_slices
from reportgen.prepare.spellings import count_class_spellings
from reportgen.prepare.tuning import mark_tuning_rows
from reportgen.prepare.usable_rows import drop_unusable_rows, mark_missing, refuse_no_usable_rows
from reportgen.sources.times import PERIOD


def prepare(context: PrepareContext, joined: JoinedRows, hint_columns: HintColumns) -> PreparedRows:
    """Leaves out and counts the unusable rows, finds the classes, and encodes each field."""
    job, plan = context.job, context.plan
    job.progress("Finding the classes")

    # Rows are marked first and dropped last, so that every one is accounted for.
    frame = with_row_counts(context, joined.frame)
    spellings = count_class_spellings(context, frame)
    frame = mark_missing(context, frame, spellings)
    frame, tuning = mark_tuning_rows(context, frame)
    marked, samples = encode_samples(context, frame)
    accounting = account_for_rows(context, marked, joined)
    account, others = judged_account(context, marked, joined, samples, accounting.account())
    judged = judged_rows(marked, samples)
    refuse_no_usable_rows(context, judged, account, tuning)
    account = account.replacing(missing_spellings=missing_spellings(context, spellings))
    usable, spellings = drop_unusable_rows(context, marked, accounting, spellings)
    account = with_rows_set_aside(account, joined, others)

    refuse_rows_of_no_sample(context, usable)
    usable, folds = encode_folds(context, usable)
    usable, clusters = encode_clusters(context, usable, samples.is_reported)

    found = (find_label_sets if plan.label.lists_classes else find_classes)(context, spellings)
    classes, merged = found.classes, list(found.merged)
    named = named_classes(job, context.vocabulary, classes)
    usable = with_probabilities(context, usable, classes)

    # Each of these steps gives its fields as expressions on the frame.
    frame, predictions = found.encode(usable)
    outputs, scores = model_scores(context, usable, classes, named, predictions)
    frame, slices = encode_slices(context, frame)
    coded = encode_answer_codes(context, frame, classes, named, outputs, predictions | scores)
    frame, outputs = coded.frame, coded.outputs
    fields = _period(plan) | coded.fields | slices.fields
    fields |= samples.fields | folds.fields | clusters.fields

    lost = count_lost_rows(context, judged, account, classes, slices)
    periods = accounting.period_accounts() if plan.time else {}
    for mixed in slices.merged:
        if mixed not in merged:  # a column of classes may be a slice column too
            merged.append(mixed)
    facts = Facts(
        task=classes.task,
        classes=classes.names,
        positive=classes.positive,
        outputs=outputs,
        inputs=tuple(joined.inputs.values()),
        account=with_unmatched_rows(context, lost.added_to(account), joined.unmatched_rows, slices),
        pooled=classes.pooled,
        merged=tuple(merged),
        slices=slices.names,
        ranged_slices=tuple(slices.ranged),
        invalid_answers=found.invalid_answers,
        placeholders=found.placeholders,
        answer_codes=frozenset(coded.codes),
        named=named,
        tuned_models=tuple(tuning),
        folds=folds.names,
        samples=samples.names,
        sample_accounts=accounts_by_sample(context, marked, samples, classes, slices),
        judged_sample=samples.judged,
        reference_sample=samples.reference,
        clusters=clusters.count,
        cluster_groups=clusters.groups,
        hints=find_hints(context.engine, frame.filter(samples.is_reported), hint_columns),
        features=feature_rows(context, frame, slices, plan.features, plan.version),
        gaps=accounting.gaps() if plan.time else {},
        period_accounts={start: lost.added_to(each, start) for start, each in periods.items()},
    )
    columns = {field: f"field_{at}" for at, field in enumerate(fields)}
    values = {columns[field]: value for field, value in fields.items()}
    weights = _sample_weights(plan)
    frame = frame.select(LABEL, *plan.carried, *tuning.values(), **values, **weights)
    return PreparedRows(
        frame,
        facts,
        columns,
        tuning,
        is_weighted=bool(weights),
        periods=accounting.periods,
        cluster_numbers=clusters.numbers,
    )


def _period(plan: ColumnPlan) -> dict[Field, nw.Expr]:
    return {PeriodStart(): nw.col(PERIOD)} if plan.time else {}


def _sample_weights(plan: ColumnPlan) -> dict[str, nw.Expr]:
    if not (plan.weight or plan.count):
        return {}
    weight = nw.col(plan.weight.alias) if plan.weight else nw.lit(1.0)
    return {ROWS: nw.col(ROWS).cast(nw.Float64), WEIGHT: weight}
