"""How many predictions may disagree with their scores before that is a finding."""

LEAST_ROWS = 10
LEAST_SHARE = 0.2  # ties, overrides and recalibration account for less


def if_many(rows: int, *, among: float) -> int | None:
    """`rows`, if they are at least LEAST_ROWS and LEAST_SHARE of `among`; otherwise None."""
    return rows if rows >= max(LEAST_ROWS, LEAST_SHARE * among) else None
