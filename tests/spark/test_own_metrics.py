"""Spark must give the payoffs and formulas that the embedded engine does."""

import polars as pl
import pytest

from tests.engines.scenarios import report
from tests.helpers import config_for, ends, metrics_of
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
