"""One entry under `gates`."""

from typing import Annotated, Literal

from pydantic import BeforeValidator

from reportgen.config.base import ConfigSection, Text, about
from reportgen.config.names import DISPARITIES, GatedName, usual_name
from reportgen.metrics.losses import NEGATIVE_FLIP_RATE


def same_sample(typed: str, name: str) -> bool:
    """Whether two spellings name one sample."""
    return typed.strip().casefold() == name.strip().casefold()


class OtherSample(ConfigSection):
    sample: Text = about("One of the `samples`, such as train.", ...)


def _previous_or_sample(given: object) -> object:
    if given not in ("previous", None) and not isinstance(given, dict | OtherSample):
        raise ValueError("write `previous` or {sample: NAME}. For the baseline, leave it out.")
    return given


Against = Annotated[OtherSample | Literal["previous"] | None, BeforeValidator(_previous_or_sample)]


class Gate(ConfigSection):
    """A limit on one metric, which a model must meet for the verdict to pass."""

    typed_metric: GatedName = about("The metric to test.", ..., alias="metric")
    min: float | None = about("The lowest value that passes.")
    max: float | None = about("The highest value that passes.")
    max_drop: float | None = about("At most this much worse than the baseline.", ge=0)
    against: Against = about("What max_drop is measured from, in place of the baseline.")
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
    def counts_flips(self) -> bool:
        """Whether its metric is of the model and the baseline together."""
        return self.metric == NEGATIVE_FLIP_RATE

    @property
    def compares_groups(self) -> bool:
        return self.metric in DISPARITIES

    @property
    def is_paired(self) -> bool:
        """Whether it compares a model with the baseline, on the same rows."""
        return self.counts_flips or (self.max_drop is not None and self.against is None)

    @property
    def against_sample(self) -> str | None:
        return self.against.sample if isinstance(self.against, OtherSample) else None

    def names_sample(self, name: str) -> bool:
        """Whether it tests that sample by name, or measures a fall from it."""
        return any(same_sample(each, name) for each in (self.sample, self.against_sample) if each)
