"""Each class's difference from the baseline."""

from reportgen.estimate import Frozen
from reportgen.result.comparison import Comparison


class ClassChange(Frozen):
    """One class's metric for a challenger, minus the baseline's.

    The outcome is Holm-corrected across all classes and challengers; the interval is not.
    """

    label: str
    metric: str
    difference: Comparison
