"""A metric's values as text, with the same number of decimals throughout a document."""

from reportgen.document import numbers
from reportgen.document.locale import Locale
from reportgen.estimate import Estimate
from reportgen.result.judgement import GateResult
from reportgen.result.report import Result


class MetricFormat:
    def __init__(self, result: Result, say: Locale) -> None:
        self._result, self._say, self._metrics = result, say, result.config.metric_set
        self._digits: dict[str, int] = {}
        self.level = f"{result.provenance.level * 100:g}%"
        self.has_intervals = result.config.intervals != "off"

    def digits(self, metric: str) -> int:
        """The metric's decimals: three, or more if gates, intervals or differences need them."""
        if metric not in self._digits:
            self._digits[metric] = self._needed_digits(metric)
        return self._digits[metric]

    def gate_digits(self, gate: GateResult) -> int:
        """Enough decimals for the printed value to agree with the gate's recorded outcome."""
        usual = self._usual_digits(gate.metric)
        if gate.tested is None:
            return usual
        boundary = gate.boundary(self._metrics)
        return numbers.digits_against(gate.tested, boundary, passed=gate.passed, least=usual)

    def number(self, metric: str, value: float | None, *, signed: bool = False) -> str:
        if value is None:
            return self._say("common.undefined")
        text = numbers.decimal(value, self.digits(metric))
        return numbers.with_sign(text, value) if signed else text

    def interval(self, metric: str, estimate: Estimate, *, signed: bool = False) -> str:
        low, high = estimate.low, estimate.high
        if low is None or high is None:
            return ""
        digits = self.digits(metric)
        ends = self.number(metric, low, signed=signed), self.number(metric, high, signed=signed)
        if low != high and ends[0] == ends[1]:
            text = self._say("common.narrow_range", step=numbers.decimal(10**-digits, digits))
            return numbers.printed_range(text, *ends)
        # An end a hair under 1 would take a line of nines; rounded outwards, it still holds.
        is_nearly_1 = 0 < 1 - high < min(1e-5, (1 - low) / 100)
        text = self._say(
            "common.signed_range" if signed or low < 0 else "common.range",
            low=ends[0],
            high=self.number(metric, 1 if is_nearly_1 else high, signed=signed),
        )
        return numbers.printed_range(text, *ends)

    def with_interval(self, metric: str, estimate: Estimate, *, signed: bool = False) -> str:
        """A value with its interval in brackets, for a sentence."""
        text = self.number(metric, estimate.value, signed=signed)
        interval = self.interval(metric, estimate, signed=signed)
        return self._say("common.aside", text=text, aside=interval) if interval else text

    def about_intervals(self, key: str) -> str:
        """The locale's sentence about the intervals and their level. Empty if none are shown."""
        return self._say(key, level=self.level) if self.has_intervals else ""

    def _needed_digits(self, metric: str) -> int:
        result, usual = self._result, self._usual_digits(metric)
        needed = [
            self.gate_digits(gate)
            for gate in result.gates
            if gate.metric == metric and not (gate.slice or gate.class_)
        ]
        if metric != "cost":
            needed += [_interval_digits(result.estimate(name, metric)) for name in result.models]
        for name, compared in result.comparisons.items():
            if metric in compared and compared[metric].outcome in ("better", "worse"):
                pair = (result.estimate(each, metric).value for each in (name, result.baseline))
                needed.append(numbers.digits_apart(*pair, least=usual))
        return max([usual, *needed])

    def _usual_digits(self, metric: str) -> int:
        if metric != "cost":
            return numbers.DECIMALS
        costs = [self._result.estimate(name, metric).value or 0 for name in self._result.models]
        return 0 if all(cost >= 1000 or cost % 1 == 0 for cost in costs) else 2


def _interval_digits(estimate: Estimate) -> int:
    """The decimals that tell an interval's ends apart. More are allowed next to 0 and 1."""
    is_extreme = estimate.value is not None and abs(estimate.value - round(estimate.value)) < 0.001
    return min(numbers.digits_apart(estimate.low, estimate.high), 5 if is_extreme else 4)
