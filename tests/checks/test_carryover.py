"""Whether a model is overfitted and holds on later data, and when the samples cannot tell."""

import numpy as np
import pytest

from tests.document.helpers import Parsed, result_of, text_in
from tests.helpers import simulated

ROWS = 4000


def in_samples(aucs, **settings):
    """The first sample is the reference, and the last is judged."""
    parts = [simulated(seed, ROWS, auc=auc) for seed, auc in enumerate(aucs.values())]
    columns = {key: np.concatenate([part[key] for part in parts]) for key in ("y", "s")}
    first, *_, last = aucs
    samples = {"column": "set", "judge": last, "reference": first}
    return result_of(columns | {"set": np.repeat(list(aucs), ROWS)}, samples=samples, **settings)


@pytest.mark.parametrize(
    ("aucs", "said"),
    [
        ({"train": 0.95, "test": 0.8, "oot": 0.8}, "is overfitted, and holds on later data: ROC"),
        (
            {"train": 0.9, "test": 0.9, "oot": 0.7},
            "is not overfitted, and does worse on later data",
        ),
        ({"开发样本": 0.95, "跨时间样本": 0.8}, "is overfitted, or does worse on later data"),
        ({"train": 0.9, "test": 0.9}, "so this says nothing of later data"),
        ({"2023": 0.9, "2024": 0.7}, "does worse on later data"),
        ({"2024": 0.9, "2023": 0.7}, "does worse in “2023”"),
        ({"north": 0.9, "south": 0.9}, "says nothing of overfitting or of later data"),
    ],
)
def test_the_samples_answer_only_what_their_names_allow(aucs, said):
    assert said in text_in(in_samples(aucs), "md")


def test_folds_alone_cannot_tell():
    result = result_of(simulated(1) | {"k": np.arange(400) % 4}, labels={"fold": "k"})
    assert "Folds alone cannot tell whether a model is overfitted" in text_in(result, "md")


def test_gates_on_the_tuning_rows_are_owned_up_to():
    result = in_samples(
        {"train": 0.9, "test": 0.9, "oot": 0.9},
        threshold={"rule": "youden", "tune_on": {"set": "test"}},
        gates=[{"metric": "roc_auc", "min": 0.7, "sample": "test"}],
    )
    text = Parsed(text_in(result, "html")).text
    assert "the table of samples and 1 gate check do" in text and "no metric uses" not in text
