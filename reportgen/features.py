"""Monitoring's other columns, the features and the version, as counts by period and slice."""

from collections.abc import Collection, Mapping
from datetime import date
from typing import Protocol

from reportgen.estimate import Frozen, omitted_when_none

OTHER, MISSING = -2, -1  # places in `FeatureCounts.rows`


class FeatureCounts(Frozen):
    """How one feature's values are spread over a period's rows, or a slice of them."""

    rows: list[int]  # in each range or category, then OTHER, then MISSING
    constant: str | None = omitted_when_none()  # the one value that all of many rows have


class FeatureRecord(Frozen):
    """One feature in one period."""

    edges: list[float] | None  # between the ranges of a number; None if it has categories
    categories: list[str]  # the period's commonest
    whole: FeatureCounts
    slices: dict[str, dict[str, FeatureCounts]]  # by column and value


class FeatureRows(Protocol):
    """Counts the features by period on request, once the history has said in which ranges."""

    def edges(self, feature: str, start: date) -> list[float] | None:
        """Range edges near the feature's deciles, in the period that begins on `start`.

        None unless the feature holds many distinct numbers.
        """

    def records(
        self, feature: str, edges: list[float] | None, starts: Collection[date]
    ) -> Mapping[date, FeatureRecord]:
        """The feature's counts in these periods: in ranges or, with no edges, by category."""

    def versions(self) -> Mapping[date, Mapping[str, float]]:
        """By period, the rows that each version scored. Empty without `monitor.version`."""
