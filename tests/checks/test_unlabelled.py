"""Missing labels: those that could have decided a gate, and those that could not."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from scipy.stats import fisher_exact

import reportgen
from reportgen.sources import limits
from tests.helpers import config_for, from_counts, review, simulated, simulated_classes

CODE = "labels-not-random"
RECALL = [{"metric": "recall", "min": 0.8}]
AGREED = {"threshold": {"value": 0.5, "reason": "Agreed."}}


def blanked(rows, which, into=None):
    labels = [into if is_gone else str(y) for y, is_gone in zip(rows["y"], which, strict=True)]
    return rows | {"y": labels}


def with_unlabelled(rows, *, flagged=0, unflagged=0):
    """Adds rows with no label to those of `from_counts`."""
    scores = [0.8] * flagged + [0.2] * unflagged
    return {"y": [*rows["y"].tolist(), *[None] * len(scores)], "s": [*rows["s"].tolist(), *scores]}


def found(result):
    return [each for each in result["findings"] if each["code"] == CODE]


def reasons(result):
    return [gate["reason"] for gate in result["gates"]]


def at_random(rows, share, seed=0):
    return np.random.default_rng([seed, 7]).random(len(rows["y"])) < share


def test_rows_that_are_all_unflagged_are_found_with_their_shares():
    rows = with_unlabelled(from_counts(136, 0, 50, 150), unflagged=64)
    result = review(rows, gates=RECALL, **AGREED)
    [finding] = found(result)
    assert (reasons(result), finding["severity"]) == ([CODE], "error")
    facts = finding["facts"]
    assert (facts["rows"], facts["label"], facts["share"]) == (64, "1", 0)
    assert facts["labelled_share"] == pytest.approx(186 / 336)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_with_no_gate_it_is_a_warning(language):
    rows = with_unlabelled(from_counts(136, 0, 50, 150), unflagged=64)
    [finding] = found(review(rows, language=language))
    assert finding["severity"] == "warning"
    assert "64" in finding["message"]


@pytest.mark.parametrize(("misses", "negatives"), [(1, 200), (5, 200), (25, 900), (40, 9_000)])
def test_misses_that_no_test_could_notice_earn_no_pass(misses, negatives):
    """Recall is 0.8 without them. Fisher's test cannot tell them from rows picked at random."""
    assert fisher_exact([[0, misses], [85, negatives + 20]]).pvalue > 0.05
    rows = with_unlabelled(from_counts(80, 20, 5, negatives), unflagged=misses)
    result = review(rows, gates=RECALL, **AGREED)
    [finding] = found(result)
    assert (reasons(result), result["verdict"]) == ([CODE], "fail")
    assert (finding["severity"], finding["facts"]["share"]) == ("error", None)


def test_an_amber_gate_does_not_make_it_an_error():
    rows = with_unlabelled(from_counts(136, 0, 50, 150), unflagged=64)
    result = review(rows, gates=[RECALL[0] | {"level": "warning"}], **AGREED)
    assert (found(result)[0]["severity"], result["verdict"]) == ("warning", "pass")


def test_to_acknowledge_the_finding_earns_no_pass():
    rows = with_unlabelled(from_counts(136, 0, 50, 150), unflagged=64)
    result = review(rows, gates=RECALL, acknowledge={CODE: "Sampled by design."}, **AGREED)
    assert (reasons(result), found(result)[0]["acknowledged"]) == ([CODE], "Sampled by design.")


def test_ignored_labels_are_meant_to_be_out():
    rows = from_counts(80, 60, 10, 200)
    rows = blanked(rows, (rows["y"] == 1) & (rows["s"] < 0.5), into="-100")
    gates = [*RECALL, {"metric": "selection_rate", "min": 0.3}]
    result = review(rows, labels={"ignore": [-100]}, gates=gates, **AGREED)
    assert (result["verdict"], found(result)) == ("pass", [])
    assert result["gates"][1]["value"] == pytest.approx(90 / 290)


def sets_of(seed, rows=1500):
    parts = {name: simulated(10 * seed + at, rows, auc=0.95) for at, name in enumerate("abc")}
    has = np.array([part["y"] for part in parts.values()]).T.astype(bool)
    labels = ["|".join([*np.array(list("abc"))[row], "d"]) for row in has]
    scores = {f"p_{name}": part["s"] for name, part in parts.items()}
    return {"y": np.array(labels), "p_d": np.full(rows, 0.9), **scores}


def of_task(task, seed):
    """The rows, their settings with a gate on one class's recall, and that class's misses."""
    many = {"positive_label": None, "models": {"m": {"scores": "p_{class}"}}, "average": "macro"}
    if task == "binary":
        rows = simulated(seed, 1500, auc=0.95)
        return rows, AGREED, {}, (rows["y"] == 1) & (rows["s"] < 0.5)
    if task == "multiclass":
        rows = simulated_classes(seed, 1500)
        is_miss = (rows["y"] == "b") & (rows["p_b"] < np.maximum(rows["p_a"], rows["p_c"]))
        return rows, many, {"class": "b"}, is_miss
    rows = sets_of(seed)
    settings = many | AGREED | {"task": task, "labels": {"split": "|"}}
    return rows, settings, {"class": "b"}, (np.char.find(rows["y"], "b") >= 0) & (rows["p_b"] < 0.5)


@pytest.mark.parametrize("is_counted", [False, True])
@pytest.mark.parametrize("task", ["binary", "multiclass", "multilabel"])
def test_blanked_misses_fail_and_labels_missing_at_random_pass(task, is_counted, monkeypatch):
    if is_counted:
        monkeypatch.setattr(limits, "MAX_ROWS_IN_MEMORY", 10)
    rows, settings, of_class, is_miss = of_task(task, 1)
    gate = {"metric": "recall"} | of_class
    result = review(blanked(rows, is_miss, "NA"), gates=[gate | {"min": 0.95}], **settings)
    assert (reasons(result), len(found(result))) == ([CODE], 1)
    result = review(
        blanked(rows, at_random(rows, 0.4), "NA"), gates=[gate | {"min": 0.7}], **settings
    )
    assert (reasons(result), found(result)) == ([None], [])


def test_a_difference_in_scores_alone_is_found():
    rows = simulated(0, 3000)
    is_unsure = np.abs(rows["s"] - 0.5) < 0.05  # on both sides of the threshold
    is_unsure &= (rows["s"] < 0.5) | at_random(rows, 0.35)
    gates = [{"metric": "roc_auc", "min": 0.85}]
    result = review(blanked(rows, is_unsure), gates=gates, **AGREED)
    [finding] = found(result)
    assert reasons(result) == [CODE]
    assert finding["facts"]["from_score"] <= 0.45 < finding["facts"]["to_score"]
    assert "score from" in finding["message"]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_mistakes_among_labels_that_are_missing_at_random_are_found(language):
    rows, settings, _, is_miss = of_task("multilabel", 0)
    is_wrong = is_miss | ((np.char.find(rows["y"], "b") < 0) & (rows["p_b"] >= 0.5))
    gone = (is_wrong & at_random(rows, 0.4, 1)) | at_random(rows, 0.05)
    [finding] = found(review(blanked(rows, gone, "NA"), language=language, **settings))
    assert finding["facts"]["label"] == "b"
    assert finding["facts"]["from_score"] <= 0.5 <= finding["facts"]["to_score"]


def test_where_few_rows_are_flagged_the_scores_show_that_they_are_no_misses():
    rows = simulated(2, 3000, rate=0.03, auc=0.9)
    gates = [{"metric": "recall", "min": 0.15}]
    result = review(blanked(rows, at_random(rows, 0.03)), gates=gates, **AGREED)
    assert result["models"]["m"]["unlabelled"]["predicted"].get("1", 0) < 3
    assert reasons(result) == [None]


def test_a_ranking_gate_needs_no_flagged_rows_to_compare():
    rows = simulated(0, 4000, rate=0.02)
    threshold = {"value": 0.99, "reason": "Agreed."}
    gates = [{"metric": "roc_auc", "min": 0.75}]
    result = review(blanked(rows, at_random(rows, 0.2)), gates=gates, threshold=threshold)
    assert reasons(result) == [None]


def test_a_difference_in_slices_alone_is_found():
    rows = simulated(0, 2000, auc=0.97) | {"g": np.tile(["north", "south"], 1000)}
    gone = (rows["g"] == "south") & at_random(rows, 0.6)
    result = review(blanked(rows, gone), gates=RECALL, slices=["g"], **AGREED)
    assert (reasons(result), found(result)[0]["facts"]["column"]) == ([CODE], "g")


def test_rows_that_lost_their_score_too_do_not_look_like_the_others():
    rows = simulated(0, 2000)
    is_miss = (rows["y"] == 1) & (rows["s"] < 0.5)
    rows = blanked(rows, is_miss | at_random(rows, 0.2)) | {
        "s": np.where(is_miss, np.nan, rows["s"])
    }
    result = review(rows | {"g": ["x"] * 2000}, gates=RECALL, **AGREED)
    assert (reasons(result), len(found(result))) == ([CODE], 1)


def test_whole_clusters_that_lack_labels_at_random_raise_nothing():
    """Taken as independent, the 40 copies of each row would prove a difference."""
    once = simulated(3, 120, auc=0.97) | {"c": np.arange(120)}
    rows = {key: np.repeat(each, 40) for key, each in blanked(once, at_random(once, 0.3)).items()}
    rows["y"] = rows["y"].tolist()
    assert found(review(rows, **AGREED))
    assert not found(review(rows, labels={"cluster": "c"}, **AGREED))


def test_a_gate_on_another_sample_looks_at_that_sample():
    rows = simulated(0, 2000) | {"part": np.tile(["test", "oot"], 1000)}
    gone = (rows["part"] == "oot") & (rows["y"] == 1) & (rows["s"] < 0.5)
    gates = [{"metric": "recall", "min": 0.4}, RECALL[0] | {"sample": "oot"}]
    samples = {"column": "part", "judge": "test"}
    result = review(blanked(rows, gone), gates=gates, samples=samples, **AGREED)
    assert (reasons(result), found(result)[0]["facts"]["sample"]) == ([None, CODE], "oot")


def test_unlabelled_rows_that_tune_a_threshold_are_not_judged():
    rows = simulated(0, 2000) | {"part": np.tile(["valid", "test"], 1000)}
    gone = (rows["part"] == "valid") & (rows["s"] < 0.1)
    result = review(blanked(rows, gone), threshold={"rule": "f_beta", "tune_on": {"part": "valid"}})
    assert "unlabelled" not in result["models"]["m"]


def joined(rows, kept, **settings):
    """The labels file holds only the `kept` rows, with every column but the score."""
    table = pl.DataFrame(rows).with_row_index("id")
    config = config_for({}, labels={"id": "id"} | settings.pop("labels", {}), **AGREED | settings)
    config["labels"]["file"] = table.filter(kept).drop("s")
    config["models"] = {"m": {"file": table.select("id", "s"), "score": "s"}} | settings.get(
        "models", {}
    )
    return reportgen.evaluate(config).to_dict()


@pytest.mark.parametrize("is_counted", [False, True])
def test_rows_that_the_labels_file_lacks_are_unlabelled(is_counted, monkeypatch):
    if is_counted:
        monkeypatch.setattr(limits, "MAX_ROWS_IN_MEMORY", 10)
    rows = simulated(0, 2000, auc=0.97) | {"g": np.tile(["a", "b"], 1000)}
    rows |= {"w": 1.0 + np.arange(2000) % 3, "c": np.arange(2000) // 2, "f": np.arange(2000) % 5}
    design = {"weight": "w", "cluster": "c", "fold": "f"}
    is_miss = (rows["y"] == 1) & (rows["s"] < 0.5)
    result = joined(rows, ~is_miss, gates=[{"metric": "recall", "min": 0.95}], labels=design)
    assert reasons(result) == [CODE]
    account = result["data"]["account"]
    assert (account["unlabelled"], sum(account["unmatched"].values())) == (0, is_miss.sum())
    gates = [{"metric": "recall", "min": 0.7, "slice": "g"}]
    result = joined(rows, ~at_random(rows, 0.5), gates=gates, labels=design)
    assert (reasons(result), found(result)) == ([None, None], [])


def test_ids_that_only_a_rival_holds_change_no_gate():
    rows = from_counts(80, 20, 10, 190)
    more = pl.DataFrame({"id": np.arange(400), "s": [*rows["s"], *[0.1] * 100]})
    rival = {"rival": {"file": more, "score": "s"}}
    result = joined(rows, np.ones(300, bool), models=rival, gates=RECALL)
    assert {gate["model"]: gate["reason"] for gate in result["gates"]} == {"m": None, "rival": CODE}


def test_a_ratio_is_not_shown_if_the_refused_have_neither_a_label_nor_a_group():
    """The true rates are 80% and 20%, and 10 in 11 of the labelled rows are selected in both."""
    scores = np.repeat([0.9, 0.2, 0.2] * 2, [800, 80, 120, 200, 20, 780])
    kept = np.repeat([True, True, False] * 2, [800, 80, 120, 200, 20, 780])
    rows = {"y": np.arange(2000) % 2, "s": scores, "g": np.repeat(["a", "b"], 1000)}
    settings = {
        "fairness": {"groups": ["g"], "favourable": 1},
        "gates": [{"metric": "selection_ratio", "min": 0.8, "slice": "g"}],
    }
    [gate] = joined(rows, kept, **settings)["gates"]
    assert (gate["reason"], gate["worst"]) == (CODE, pytest.approx((200 / 1120) / (800 / 880)))
    rows["g"] = np.tile(["a", "b"], 1000)
    assert reasons(joined(rows, np.arange(2000) % 700 > 0, **settings)) == [None]


def test_the_selection_rate_is_of_every_scored_row():
    rows = with_unlabelled(from_counts(70, 10, 10, 10), flagged=20, unflagged=80)
    rows |= {"g": ["a", "b"] * 100, "t": [0.9] * 200}
    models = {"m": {"score": "s"}, "all": {"score": "t"}}
    gates = [{"metric": "selection_rate", "max": 0.5, "model": "m"}]
    result = review(rows, models=models, slices=["g"], gates=gates, **AGREED)
    model = result["models"]["m"]
    assert model["metrics"]["selection_rate"]["value"] == 0.5
    assert model["slices"]["g"]["a"]["metrics"]["selection_rate"]["value"] == 0.5
    assert result["comparisons"]["all"]["selection_rate"]["value"] == 0.5
    assert (model["metrics"]["recall"]["value"], reasons(result)) == (0.875, [None])


@pytest.mark.parametrize("labels", [{}, {"cluster": "c"}])
@pytest.mark.parametrize("part", ["train", "oot"])
def test_psi_is_the_same_without_the_labels_of_a_sample(part, labels):
    rows = simulated(0, 1500) | {"part": np.tile(["train", "test", "oot"], 500)}
    rows |= {
        "s": np.where(rows["part"] == "oot", rows["s"] ** 2, rows["s"]),
        "c": np.arange(1500) // 6,
    }
    settings = {
        "labels": labels,
        "samples": {"column": "part", "judge": "test", "reference": "train"},
        "gates": [
            {"metric": "psi", "max": 0.1, "sample": "oot"},
            {"metric": "selection_rate", "max": 0.5, "sample": part},
        ],
    }
    whole, lacking = (
        review(each, **settings) for each in (rows, blanked(rows, rows["part"] == part))
    )
    assert [(gate["value"], gate["outcome"]) for gate in lacking["gates"]] == [
        (pytest.approx(gate["value"]), outcome)
        for gate, outcome in zip(whole["gates"], ("not_met", "met"), strict=True)
    ]


def test_unlabelled_rows_move_no_metric_and_no_range(tmp_path):
    rows = simulated(0, 600) | {"age": np.arange(600) % 70 + 0.5}
    gone = rows["age"] > 50
    kept = review({key: each[~gone] for key, each in rows.items()}, slices=["age"])["models"]["m"]
    report = reportgen.evaluate(config_for(blanked(rows, gone), slices=["age"]))
    model = report.to_dict()["models"]["m"]
    assert list(model["slices"]["age"]) == list(kept["slices"]["age"])
    del model["metrics"]["selection_rate"], kept["metrics"]["selection_rate"]
    assert model["metrics"] == kept["metrics"]


@pytest.mark.parametrize(
    ("gone", "into", "reason"),
    [("misses", None, CODE), ("misses", "-100", None), ("any", None, None)],
)
def test_a_monitor_s_gate_follows_the_same_rule(gone, into, reason, tmp_path):
    rows = simulated(0, 6000, auc=0.97)
    rows["at"] = np.datetime64("2024-01-01") + np.arange(6000) // 1000 * 7
    which = (rows["y"] == 1) & (rows["s"] < 0.5) if gone == "misses" else at_random(rows, 0.3)
    pl.DataFrame(blanked(rows, which, into)).write_csv(tmp_path / "d.csv")
    config = config_for(
        {},
        labels={"file": str(tmp_path / "d.csv"), "ignore": [-100]},
        monitor={"time": "at", "reference": 2},
        gates=[{"metric": "recall", "min": 0.95 if gone == "misses" else 0.7}],
        **AGREED,
    )
    assert reasons(reportgen.monitor(config, as_of=date(2024, 2, 12)).to_dict()) == [reason]


@pytest.mark.parametrize(("misses", "reason"), [(12, None), (13, CODE)])
def test_a_gate_that_holds_whatever_the_labels_are_is_met(misses, reason):
    """With 12 more misses, recall is 90 of 112, or 0.804."""
    rows = with_unlabelled(from_counts(90, 10, 150, 50), unflagged=misses)
    result = review(rows, gates=RECALL, **AGREED)
    assert reasons(result) == [reason]
    assert [each["severity"] for each in found(result)] == ["error" if reason else "warning"]
