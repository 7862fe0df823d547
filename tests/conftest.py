import polars as pl
import pytest

from reportgen.core import secrets
from tests.helpers import blurred, simulated

CONFIG = """\
positive_label: 1
labels: {file: rows.csv, column: y}
models:
  old: {score: old}
  new: {score: new}
threshold: {value: 0.4, reason: Agreed with the business.}
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The working folder, with rows.csv and review.yaml for the two models `old` and `new`."""
    rows = simulated(0, rows=300)
    columns = {"y": rows["y"], "old": blurred(rows["s"], 0), "new": rows["s"]}
    pl.DataFrame(columns).write_csv(tmp_path / "rows.csv")
    (tmp_path / "review.yaml").write_text(CONFIG)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(autouse=True)
def no_secrets_of_other_tests():
    """A process hides what it has expanded for good, which would change other tests' messages."""
    secrets._secrets.clear()
    secrets._url_pieces.clear()
