"""The notes that say what a table leaves out, leaves undefined or approximates."""

from collections.abc import Collection, Iterable

from reportgen.document import numbers
from reportgen.document.locale import Locale, mid_sentence
from reportgen.estimate import Estimate
from reportgen.result.report import Result


class Caveats:
    def __init__(self, result: Result, say: Locale) -> None:
        self._result, self._say = result, say

    def only_models(self, names: Collection[str]) -> str:
        """A note that only these models are shown; empty if they are all the models."""
        count, total = len(names), len(self._result.models)
        return self._say("common.only_models", count=count, total=total) if count != total else ""

    def only_first(self, shown: int, total: int) -> list[str]:
        return [self._say("common.only_first", count=shown, total=total)] if shown < total else []

    def undefined(self, estimates: Iterable[tuple[str, Estimate | None]]) -> list[str]:
        """One sentence for each cause, naming the metrics that it leaves undefined."""
        name, beta = self._say.metric, self._result.config.beta
        return self.undefined_by_name((name(metric, beta), each) for metric, each in estimates)

    def undefined_by_name(self, estimates: Iterable[tuple[str, Estimate | None]]) -> list[str]:
        """Like `undefined`, for estimates that come with their display names."""
        by_cause: dict[str, dict[str, None]] = {}
        for what, estimate in estimates:
            if estimate and estimate.reason:
                by_cause.setdefault(estimate.reason, {})[what] = None
        say = self._say
        return [
            say(
                "common.undefined_note",
                what=say.listed(mid_sentence(item) if n else item for n, item in enumerate(items)),
                count=len(items),
                cause=say(f"common.reasons.{key}"),
            )
            for key, items in by_cause.items()
        ]

    def binning(self) -> str:
        """A note on how far binned scores may move AUC and AP; empty if they were not binned."""
        if (binning := self._result.data.binning) is None:
            return ""
        auc, ap = map(numbers.at_most, (binning.roc_auc_error, binning.average_precision_error))
        return self._say("data.binned", bins=binning.bins, auc=auc, ap=ap)
