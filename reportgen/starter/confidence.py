"""Tells the probability of whichever class was predicted from the score of one class."""

from reportgen.sources.numbers import PROBABILITY_TOLERANCE, numbers_in
from reportgen.sources.spelling import folded
from reportgen.starter.profile import CONFIDENCE, ColumnProfile


def is_confidence(score: ColumnProfile, prediction: ColumnProfile, classes: int) -> bool:
    """Whether `score` seems to be the predicted class's probability, not one fixed class's.

    The values decide where they rule out an ordinary score, and otherwise the name does.
    """
    if not score.numbers.is_between(0, 1 + PROBABILITY_TOLERANCE).all():
        return False
    if classes == 2 and _fits_only_a_confidence(score, prediction):
        return True
    is_hugging_face = (folded(score.name), folded(prediction.name)) == ("score", "label")
    is_named = score.name_matches(CONFIDENCE) or is_hugging_face or classes > 2
    # The class that won cannot have had less than an equal share.
    return is_named and bool((score.numbers >= 1 / max(classes, 2) - PROBABILITY_TOLERANCE).all())


def _fits_only_a_confidence(score: ColumnProfile, prediction: ColumnProfile) -> bool:
    """Whether, of two classes, the values can only be the predicted class's probability.

    The two classes' values overlap, so no threshold on them gives the predictions. Yet they fit a
    threshold t on a probability: one class's are all at least t, and the other's at least 1 - t.
    """
    by_class: dict[str, list[float]] = {key: [] for key in prediction.keys}
    for key, value in zip(prediction.row_keys, numbers_in(score.head), strict=True):
        if key in by_class and value is not None:
            by_class[key].append(value)
    ranges = sorted((min(values), max(values)) for values in by_class.values() if values)
    if len(ranges) != 2:
        return False
    (lowest, top_of_lower), (other_lowest, _) = ranges
    return top_of_lower > other_lowest and lowest + other_lowest >= 1 - PROBABILITY_TOLERANCE
