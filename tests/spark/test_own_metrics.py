"""Spark must give the config's own metrics as the embedded engine does."""

import polars as pl
import pytest

from tests.engines.scenarios import report
from tests.helpers import blurred, config_for, ends, metrics_of, simulated
from tests.tasks.test_operating_points import OWN
from tests.tasks.test_own_metrics import with_amounts

pytestmark = [pytest.mark.spark, pytest.mark.usefixtures("spark")]


def test_a_payoff_on_columns_its_rule_and_a_formula(tmp_path):
    pl.DataFrame(with_amounts(400)).write_csv(tmp_path / "rows.csv")
    payoff = {"tp": "min(amount / 3, 90) + log(w) - sqrt(w) ** 2", "fp": -15}
    own = {"saved": {"payoff": payoff}, "lift": {"formula": "recall / fpr"}}
    config = config_for({}, labels={"file": "rows.csv"}, metrics=own, threshold="payoff")
    ours, usual = (metrics_of(report(config | e, tmp_path)) for e in ({"engine": "spark"}, {}))
    for name in own:
        assert ours[name]["value"] == pytest.approx(usual[name]["value"])
        assert ends(ours[name]) == pytest.approx(ends(usual[name]), rel=5e-3)


def test_parts_of_the_roc_curve_and_flips(tmp_path):
    rows = simulated(0)
    pl.DataFrame(rows | {"t": blurred(rows["s"], 0)}).write_csv(tmp_path / "rows.csv")
    models = {"m": {"score": "s"}, "n": {"score": "t"}}
    config = config_for({}, labels={"file": "rows.csv"}, models=models, metrics=OWN)
    ours, usual = (report(config | e, tmp_path) for e in ({"engine": "spark"}, {}))
    assert ours["changes"] == usual["changes"]
    for name in OWN:
        assert metrics_of(ours)[name] == pytest.approx(metrics_of(usual)[name])
        assert ours["comparisons"]["n"][name] == pytest.approx(usual["comparisons"]["n"][name])
