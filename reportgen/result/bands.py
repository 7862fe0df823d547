"""Score bands, the table that a validator of a scorecard reads first."""

from reportgen.estimate import Frozen, omitted_when_none


class ScoreBand(Frozen):
    """The rows in one range of scores, or of one grade.

    Bands run from the likeliest positive down, and cumulative values include the band.
    """

    name: str  # its grade, or its place from 1
    # Its range on the file's scale: the edges that it lies between, or a grade's own extremes.
    from_score: float | None  # included; None: open
    to_score: float | None  # included only for a grade
    rows: int
    positives: int | float  # sums of weights
    negatives: int | float
    rate: float
    low: float | None = omitted_when_none()  # the interval of the rate
    high: float | None = omitted_when_none()
    mean_score: float
    mean_probability: float | None  # of the positive class; None if the scores only rank
    cumulative_recall: float
    cumulative_fpr: float
    ks: float  # the absolute gap between those two
    lift: float
    cumulative_lift: float
    p_value: float | None  # Jeffreys', one-sided, that the probability is too low
    # Set if the rate is above that of the band before: one-sided, before any correction.
    reversal_p_value: float | None = omitted_when_none()
