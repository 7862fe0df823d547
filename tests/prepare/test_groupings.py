"""Clusters, folds and samples, in memory and counted."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from sklearn import metrics

from reportgen.config.load import job_from_dict
from reportgen.core.errors import InputError
from reportgen.engines import counting, embedded
from reportgen.prepare.load import read_sample
from reportgen.sample.fields import Cluster, Fold, SampleName, Score, ScoreSummary, SliceValue
from reportgen.sample.rows import labelled_rows, reported_rows, scored_rows, tuning_rows
from reportgen.sources import limits
from tests.helpers import blurred, simulated, simulated_classes

SAMPLES = """\
y,s,part
1,0.9,Train
0,0.1,train
0,,train
1,0.8,oot
1,0.7,test
0,0.3,test
,0.3,test
0,0.4,valid
1,0.6,valid
"""
JUDGED = {"column": "part", "judge": "TEST", "reference": "train"}


@pytest.fixture(params=["in memory", "counted"])
def read(request, tmp_path, monkeypatch):
    if request.param == "counted":
        monkeypatch.setattr(limits, "MAX_ROWS_IN_MEMORY", 1)

    def sample_of(text, labels=None, last=None, **settings):
        (tmp_path / "d.csv").write_text(text)
        labels = {"file": "d.csv", "column": "y"} | (labels or {})
        config = {"positive_label": 1, "labels": labels, "models": {"m": {"score": "s"}}}
        return read_sample(job_from_dict(config | settings, tmp_path), last)

    return sample_of


def by_score(sample, field):
    rows = scored_rows(labelled_rows(sample)).grouped_rows(Score("m"), field)
    return rows[field][np.argsort(rows[Score("m")])].tolist()


def test_clusters_are_matched_as_ids_and_may_repeat_the_id(read):
    text = "y,s,who\n1,0.1,7\n0,0.2, 7.0\n1,0.3,007\n0,0.4,a\n1,0.5,A\n,0.6,gone\n,0.7,\n"
    sample = read(text, {"cluster": "who", "id": "who"})
    assert by_score(sample, Cluster()) == [1, 1, 0, 3, 2]
    assert (sample.facts.clusters, sample.facts.cluster_groups) == (4, None)


def test_compound_clusters_and_folds(read):
    text = "y,s,a,b\n1,0.1,1,11\n0,0.2,11,1\n1,0.3,1,11\n0,0.4,1,2\n"
    sample = read(text, {"cluster": ["a", "b"], "fold": ["a", "b"]})
    assert by_score(sample, Cluster()) == [0, 2, 0, 1]
    assert sample.facts.folds == ("1 × 2", "1 × 11", "11 × 1")
    assert by_score(sample, Fold()) == [1, 2, 1, 0]


@pytest.mark.parametrize("cell", ["", "NA"])
@pytest.mark.parametrize("what", ["cluster", "fold", "sample"])
def test_a_row_of_no_group_is_refused_by_line(read, what, cell):
    settings = {"samples": {"column": "g", "judge": "a"}}
    if what != "sample":
        settings = {"labels": {what: "g"}}
    with pytest.raises(InputError, match=f"d.csv, line 4, column 'g': the {what} is missing"):
        read(f"y,s,g\n1,0.1,a\n0,0.2,b\n1,0.3,{cell}\n0,0.4,{cell}\n", **settings)


def test_the_line_is_that_of_the_file_which_holds_the_column(read, tmp_path):
    (tmp_path / "m.csv").write_text("id,s,g\n2,0.2,\n1,0.1,a\n")
    models = {"m": {"file": "m.csv", "score": "s"}}
    with pytest.raises(InputError, match=r"m\.csv, line 2"):
        read("id,y\n1,1\n2,0\n", {"id": "id", "cluster": "g"}, models=models)


def test_the_account_is_the_judged_samples(read):
    sample = read(SAMPLES, {"cluster": "s"}, samples=JUDGED)
    facts, account = sample.facts, sample.facts.account
    assert facts.samples == ("train", "valid", "test", "oot")
    assert (facts.judged_sample, facts.reference_sample, facts.clusters) == (2, 0, 2)
    assert by_score(sample, SampleName()) == [0, 2, 1, 1, 2, 3, 0]
    assert (account.read, account.unlabelled, account.unscored) == (9, 1, 0)
    assert account.other_samples == 6
    counts = [(each.read, each.unlabelled, each.unscored) for each in facts.sample_accounts]
    assert counts == [(3, 0, 1), (2, 0, 0), (3, 1, 0), (1, 0, 0)]
    assert facts.sample_accounts[0].unscored_share_by_class == {"0": 0.5}


def test_another_sample_tunes_the_threshold(read):
    threshold = {"rule": "youden", "tune_on": {"part": "valid"}}
    sample = read(SAMPLES, samples=JUDGED, threshold=threshold)
    assert (sample.facts.account.tuning, sample.facts.account.other_samples) == (2, 4)
    assert by_score(tuning_rows(sample, "m"), SampleName()) == [1, 1]
    assert by_score(reported_rows(sample), SampleName()) == [2, 2]


def test_an_unknown_sample_gets_the_list(read):
    with pytest.raises(InputError, match=r"samples\.judge: no row has 'holdout'.*'oot'.*'test'"):
        read(SAMPLES, samples=JUDGED | {"judge": "holdout"})


def test_monitoring_takes_clusters_but_no_folds_or_samples(read):
    text = "y,s,g,t\n1,0.1,a,2026-01-05\n0,0.2,b,2026-01-05\n,0.3,a,2026-01-12\n"
    monitor = {"monitor": {"time": "t"}, "last": date(2026, 1, 12)}
    assert by_score(read(text, {"cluster": "g"}, **monitor), Cluster()) == [0, 1, 0]
    with pytest.raises(InputError, match="periods, not folds"):
        read(text, {"fold": "g"}, **monitor)
    with pytest.raises(InputError, match="periods, not samples"):
        read(text, samples={"column": "g", "judge": "a"}, **monitor)


@pytest.mark.parametrize(("each", "slices", "ranged"), [(True, 40, ()), (False, 5, ("store",))])
def test_each_value_of_a_numeric_column_can_be_a_slice(read, each, slices, ranged):
    text = "y,s,store\n" + "".join(f"{n % 2},0.5,{n}\n" for n in range(1, 41))
    facts = read(text, gates=[{"metric": "recall", "min": 0, "slice": "store", "each": each}]).facts
    assert (len(facts.slices["store"]), facts.ranged_slices) == (slices, ranged)


@pytest.fixture
def many_clusters(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS_IN_MEMORY", 1)
    monkeypatch.setattr(counting, "MAX_GROUPS", 40_000)
    monkeypatch.setattr(embedded, "IDS_AT_ONCE", 20_000)
    return {"who": np.arange(100_000) % 3_000, "half": np.arange(100_000) % 2}


def test_many_clusters_are_hashed_and_their_bins_stay_in_bounds(many_clusters, read):
    rows = simulated(0, 100_000, rate=0.05)
    text = pl.DataFrame(rows | many_clusters | {"t": blurred(rows["s"], 0)}).write_csv()
    models = {"m": {"score": "s"}, "other": {"score": "t"}}
    sample = read(text, {"cluster": "who"}, models=models, slices=["half"])
    assert (sample.facts.clusters, sample.facts.cluster_groups) == (3_000, 500)
    score = Score("m", threshold=0.123)
    for others in ([], [Score("other")], [SliceValue("half")]):
        groups = sample.grouped_rows(score, Cluster(), *others)
        assert len(groups.label) < 45_000
        assert groups.weights.rows[groups[score] >= 0.123].sum() == (rows["s"] >= 0.123).sum()
    is_positive = groups.label == sample.facts.positive
    auc = metrics.roc_auc_score(is_positive, groups[score], sample_weight=groups.weights.rows)
    assert auc == pytest.approx(metrics.roc_auc_score(rows["y"], rows["s"]), abs=0.003)
    assert set(groups[Cluster()]) <= set(range(500))


def test_summaries_by_cluster_keep_their_sums(many_clusters, read):
    rows = simulated_classes(0, 100_000)
    settings = {"positive_label": None, "models": {"m": {"scores": "p_{class}"}}}
    sample = read(pl.DataFrame(rows | many_clusters).write_csv(), {"cluster": "who"}, **settings)
    own, squares = ScoreSummary("m", "of_label"), ScoreSummary("m", "sum_of_squares")
    groups = sample.grouped_rows(own, squares, Cluster())
    assert len(groups.label) <= 40_000
    expected = sum(rows[f"p_{name}"][rows["y"] == name].sum() for name in "abc")
    assert groups[own] @ groups.weights.rows == pytest.approx(expected)
