"""The findings of `discover`."""

from reportgen.checks.registry import (
    CAUSES_OF_WRONG_DECISIONS,
    CheckContext,
    Evidence,
    Found,
    check,
)
from reportgen.result.judgement import Fact
from reportgen.result.segments import SegmentKind

FACTS = ("conditions", "rows", "count")


def _gravest(context: CheckContext, kind: SegmentKind) -> Found:
    """For each model, the gravest of its `count` segments of this kind."""
    for name in context.models:
        own = [
            each
            for each in context.evaluation.segments
            if each.kind == kind and name in (each.model, *each.other_models)
        ]
        if own:
            facts: dict[str, Fact] = {"conditions": [each.text for each in own[0].conditions]}
            yield Evidence(name, facts | {"rows": own[0].rows, "count": len(own)})


@check(
    "segment-regressed",
    item=None,
    severity="warning",
    facts=FACTS,
    echoes=CAUSES_OF_WRONG_DECISIONS,
)
def segment_regressed(context: CheckContext) -> Found:
    return _gravest(context, "regression")


@check("weak-segment", item=None, severity="warning", facts=FACTS, echoes=CAUSES_OF_WRONG_DECISIONS)
def weak_segment(context: CheckContext) -> Found:
    return _gravest(context, "weakness")
