"""One entry under `gates`."""

from typing import Literal

from reportgen.config.base import ConfigSection, Text, about
from reportgen.config.names import DISPARITIES, GatedName, usual_name


def same_sample(typed: str, name: str) -> bool:
    """Whether two spellings name one sample."""
    return typed.strip().casefold() == name.strip().casefold()


class Gate(ConfigSection):
    """A limit on one metric, which a model must meet for the verdict to pass."""

    typed_metric: GatedName = about("The metric to test.", ..., alias="metric")
    min: float | None = about("The lowest value that passes.")
    max: float | None = about("The highest value that passes.")
    max_drop: float | None = about("At most this much worse than the baseline.", ge=0)
    bound: Literal["value", "interval"] = about("What must clear the limit.", "value")
    model: Text | None = about("The one model to test. Default: all but a stated baseline.")
    class_: Text | None = about("Test this class's metric.", alias="class")
    slice: Text | None = about("Test in every value of this slice column.")
    each: bool | None = about("Of a numeric slice column: true tests every value, false ranges.")
    min_rows: int | None = about("Skip and list the slices with fewer rows.", ge=1)
    min_cases: int | None = about("The rows of each class that are evidence enough.", ge=1)
    level: Literal["error", "warning"] = about("`warning` makes the gate amber.", "error")
    sample: Text | None = about("Test in this one of the `samples`. Default: the judged one.")

    @property
    def metric(self) -> str:
        return usual_name(self.typed_metric)

    @property
    def compares_groups(self) -> bool:
        return self.metric in DISPARITIES
