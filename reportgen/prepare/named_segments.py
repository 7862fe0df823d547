"""Makes of each entry under `segments` a slice column, which says whether a row is inside it."""

from dataclasses import replace

import narwhals as nw

from reportgen.config.segments import INSIDE, OUTSIDE, NumberRange
from reportgen.core.errors import listing, quoted
from reportgen.engines.engine import Engine, Frame, one_per_row, reduce
from reportgen.prepare.joins import JoinedRows
from reportgen.prepare.plan import PlannedColumn
from reportgen.prepare.slices import NUMBER, TEXT, with_numbers, with_text
from reportgen.prepare.vocabulary import PrepareContext, is_among
from reportgen.sources import limits
from reportgen.sources.spelling import slice_key

MEETS = "meets_condition"


def with_named_segments(context: PrepareContext, joined: JoinedRows) -> JoinedRows:
    """Adds the column of each segment that a slice or a gate uses."""
    names = [name for name in context.job.config.segments if name in context.plan.context]

    def added_to(frame: Frame, *, must_match: bool) -> Frame:
        for name in names:
            frame = _with_segment(context, frame, name, must_match=must_match)
        return frame

    if not names:
        return joined
    # A monitor goes on without a segment's rows, and reports the lost slice.
    frame = context.engine.persist(added_to(joined.frame, must_match=not context.monitoring))
    unmatched = {k: added_to(rows, must_match=False) for k, rows in joined.unmatched_rows.items()}
    return replace(joined, frame=frame, unmatched_rows=unmatched)


def _with_segment(context: PrepareContext, frame: Frame, name: str, *, must_match: bool) -> Frame:
    job, plan = context.job, context.plan
    frame = frame.with_columns(nw.lit(True).alias(MEETS))
    for part, condition in job.config.segments[name].items():
        column = plan.context[part]
        frame = with_text(frame, column)
        if isinstance(condition, NumberRange):
            frame, meets = _in_range(context.engine, frame, column, condition)
        else:
            texts = _texts(context, frame, column)
            alike = [text for text in texts if slice_key(text) == slice_key(condition)]
            if must_match and not alike:
                problem = f"no row has {quoted(condition)} in {column}. It holds {listing(texts)}."
                raise job.refusal(("segments", name, part), problem)
            meets = is_among(TEXT, alike) if alike else nw.lit(False)
        # A model's file may lack the row, which then cannot be said to lie outside.
        if column.table_plan is not plan.tables[0] and condition != "":
            meets = nw.when(~nw.col(column.alias).is_null()).then(meets)
        frame = frame.with_columns((nw.col(MEETS) & meets).alias(MEETS))
        frame = frame.drop(TEXT, NUMBER, strict=False)
    is_inside = nw.col(MEETS)
    value = (
        nw.when(is_inside).then(nw.lit(INSIDE)).otherwise(nw.when(~is_inside).then(nw.lit(OUTSIDE)))
    )
    return frame.with_columns(value.alias(plan.context[name].alias)).drop(MEETS)


def _in_range(
    engine: Engine, frame: Frame, column: PlannedColumn, bounds: NumberRange
) -> tuple[Frame, nw.Expr]:
    meets = nw.col(TEXT).is_null()
    if bounds.from_ is not None:
        meets &= nw.col(NUMBER) >= bounds.from_
    if bounds.below is not None:
        meets &= nw.col(NUMBER) < bounds.below
    return with_numbers(engine, frame, column), meets


def _texts(context: PrepareContext, frame: Frame, column: PlannedColumn) -> list[str]:
    """The column's distinct texts, commonest first."""
    most = limits.MAX_LABEL_SETS
    groups = reduce(context.engine, frame, [TEXT], {"lines": ("sum", one_per_row())}, most=most)
    if groups.height > most:
        problem = f"{column} has more values than the limit of {most:,}. Give a range of numbers."
        raise context.job.refusal(column.column.key, problem)
    return groups.sort("lines", descending=True, maintain_order=True)[TEXT].to_list()
