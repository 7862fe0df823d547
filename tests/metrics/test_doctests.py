"""The functions with which the examples in docstrings make their inputs."""

import subprocess
import sys

import numpy as np

from reportgen.core.weights import SampleWeights
from reportgen.metrics.count_formulas import ConfusionCounts, MetricParameters
from reportgen.metrics.forecast import Forecast
from reportgen.metrics.on_request import Answers
from reportgen.metrics.tally import Tally
from tests.helpers import ROOT


def counts(tp=0, fn=0, fp=0, tn=0, **parameters):
    cells = np.broadcast_arrays(*(np.asarray(each, float) for each in (tp, fn, fp, tn)))
    return ConfusionCounts(*cells, MetricParameters(**parameters))


def tally(positives, negatives):
    scores = np.array([*positives, *negatives])
    return Tally.of(scores, np.arange(len(scores)) < len(positives), SampleWeights())


def ranked(positives, negatives):
    return tally(positives, negatives).steps


def forecast(positives, negatives):
    return Forecast(tally(positives, negatives))


def answers(**columns):
    """Rows of weight 1, among three classes."""
    rows = len(next(iter(columns.values())))
    unused = dict.fromkeys(("label", "answer", "abstained", "above", "tied"), np.zeros(rows, bool))
    given = {name: np.array(values) for name, values in columns.items()}
    return Answers(weight=np.ones(rows), classes=3, **unused | given)


INPUTS = {each.__name__: each for each in (counts, ranked, forecast, answers)}
EXTRAS = {"pyspark", "sqlalchemy", "deltalake", "obstore", "apprise", "docx", "xlsxwriter"}


def test_the_modules_with_examples_import_no_extra():
    modules = [
        ".".join(path.relative_to(ROOT).with_suffix("").parts)
        for path in (ROOT / "reportgen").rglob("*.py")
        if ">>> " in path.read_text("utf-8")
    ]
    script = f"import sys, {', '.join(modules)}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True)
    assert not EXTRAS & set(loaded.split())
