"""Groups as replicates: each one's values, the pooled ones, and what rests on those."""

import numpy as np
import polars as pl
import pytest
from scipy import special, stats
from sklearn import metrics
from statsmodels.stats.meta_analysis import combine_effects

import reportgen
from reportgen.core.errors import InputError

MEAN, RANDOM = ({"column": "g", "pool": pool} for pool in ("mean", "random_effects"))
PAIR = {"models": {name: {"prediction": name} for name in "ab"}, "headline": ["accuracy"]}


def evaluate(rows, across=MEAN, *, labels=(), **settings):
    frame = pl.DataFrame(rows, nan_to_null=True)
    config = {"labels": {"file": frame, "column": "y", **dict(labels)}, "across": across}
    return reportgen.evaluate(config | {"models": {"m": {"prediction": "p"}}} | settings)


def review(*rows, **settings):
    return evaluate(*rows, **settings).to_dict()


def lines(*counted, columns=("g", "y", "p")):
    """Each entry is a row's cells, and then how many such rows there are."""
    rows = [line[:-1] for line in counted for _ in range(line[-1])]
    return dict(zip(columns, map(list, zip(*rows, strict=True)), strict=True))


def centres(sizes=(300, 500, 200, 800, 400)):
    rng = np.random.default_rng(0)
    g = np.repeat(np.arange(len(sizes)), sizes)
    y = rng.integers(2, size=len(g))
    return {"g": g, "y": y, "s": special.expit(rng.normal(y * (0.6 + 0.3 * g) - 0.5))}


SCORED = {"models": {"m": {"score": "s"}}, "threshold": 0.5, "positive_label": 1}
# Recall is 0.9 in 200 positives and 0.5 in 20, so 0.864 in all and 0.7 on average.
UNEQUAL = [("big", 1, 1, 180), ("big", 1, 0, 20), ("big", 0, 0, 100)]
UNEQUAL += [("small", 1, 1, 10), ("small", 1, 0, 10), ("small", 0, 0, 20)]


def test_auc_is_pooled_on_its_logit_as_by_statsmodels():
    rows = centres()
    model = review(rows, RANDOM, **SCORED)["models"]["m"]
    own = [group["metrics"]["roc_auc"] for group in model["across"]["groups"].values()]
    auc = [metrics.roc_auc_score(*(rows[c][rows["g"] == g] for c in "ys")) for g in range(5)]
    assert [each["value"] for each in own] == pytest.approx(auc)
    variances = [(each["se"] / (a * (1 - a))) ** 2 for each, a in zip(own, auc, strict=True)]
    fit = combine_effects(special.logit(auc), np.array(variances), method_re="dl")
    reach = stats.t.ppf(0.975, 3) * np.sqrt(fit.tau2 + max(fit.var_hksj_re, fit.var_eff_w_re))
    pooled = model["across"]["pooled"]["roc_auc"]
    assert [pooled[key] for key in ("prediction_low", "value", "prediction_high")] == pytest.approx(
        special.expit(fit.mean_effect_re + np.array([-reach, 0, reach]))
    )
    assert model["metrics"]["roc_auc"]["value"] == pytest.approx(
        metrics.roc_auc_score(rows["y"], rows["s"])
    )


def test_a_centre_that_is_also_the_cluster_is_pooled_alike():
    plain, clustered = (
        review(centres(), RANDOM, labels=labels, **SCORED)["models"]["m"]["across"]
        for labels in ({}, {"cluster": "g"})
    )
    assert clustered == plain


def test_each_data_set_is_measured_on_its_own_classes():
    rows = lines(
        *[("news", y, p, 90 if y == p else 10) for y in "ab" for p in "ab"],
        *[("mood", y, p, 12 if y == p else 8) for y in "cd" for p in "cd"],
    )
    gates = [{"metric": "recall", "class": "c", "min": 0.55}]
    report = review(rows, average="macro", gates=gates)
    pooled = report["models"]["m"]["across"]["pooled"]
    assert pooled["f1_macro"]["value"] == pytest.approx(0.75)
    assert pooled["accuracy"]["no_skill"] == 0.5
    assert (report["gates"][0]["value"], report["verdict"]) == (0.6, "pass")


def test_several_classes_a_row_with_weights():
    rng = np.random.default_rng(1)
    true, g, w = rng.integers(2, size=(200, 2)), np.repeat([0, 1], [150, 50]), rng.random(200)
    said = true ^ (rng.random((200, 2)) < 0.1 + 0.2 * g[:, None])
    rows = {
        f"{k}_{at}": v[:, at] for k, v in (("y", true), ("p", said), ("q", said)) for at in (0, 1)
    }
    report = review(
        rows | {"g": g, "w": w},
        labels={"column": None, "columns": "y_{class}", "weight": "w"},
        models={"m": {"prediction": "p_{class}"}, "same": {"prediction": "q_{class}"}},
        task="multilabel",
    )
    own = [
        metrics.f1_score(true[at], said[at], average="macro", sample_weight=w[at])
        for at in (g == 0, g == 1)
    ]
    pooled = report["models"]["m"]["across"]["pooled"]["f1_macro"]
    assert pooled["value"] == pytest.approx(np.mean(own))
    assert report["comparisons"]["same"]["f1_macro"]["outcome"] == "inconclusive"


def test_page_1_and_the_gates_rest_on_the_pooled_value(tmp_path):
    own = {"youden": {"formula": "recall + specificity - 1"}}
    gates = [{"metric": name, "min": 0.8} for name in ("recall", "youden")]
    report = evaluate(lines(*UNEQUAL), gates=gates, metrics=own, headline=["recall"])
    found = [(g["value"], g["outcome"], g["groups"]) for g in report.to_dict()["gates"]]
    assert found == [(pytest.approx(0.7), "not_met", 2)] * 2
    report.write(tmp_path, "html,md")
    assert "Recall is 0.700" in (tmp_path / "report.md").read_text()
    assert 'id="across-forest--recall"' in (tmp_path / "report.html").read_text()


def test_a_gate_on_slices_is_pooled_within_each():
    rows = lines(*[(s, *line) for s in "uv" for line in UNEQUAL], columns="sgyp")
    gates = [{"metric": "recall", "min": 0.6, "slice": column} for column in "sg"]
    found = {g["slice_value"]: g["value"] for g in review(rows, gates=gates)["gates"]}
    assert found == pytest.approx({"u": 0.7, "v": 0.7, "big": 0.9, "small": 0.5})


@pytest.mark.parametrize(
    ("group", "outcome", "worst"),
    [("big", "met", None), ("small", "not_shown", 0.65), ("new", "not_shown", None)],
)
def test_unscored_rows_count_against_their_own_group(group, outcome, worst):
    """Five more misses take the small group's recall to 0.4, and could be a whole new group."""
    rows = lines(*UNEQUAL, (group, 1, None, 5))
    rows["s"] = [None if p is None else 0.1 + 0.8 * p for p in rows.pop("p")]
    (gate,) = review(rows, gates=[{"metric": "recall", "min": 0.68}], **SCORED)["gates"]
    assert (gate["outcome"], gate.get("worst")) == (outcome, worst and pytest.approx(worst))


@pytest.mark.parametrize(("group", "outcome"), [("big", "met"), ("small", "not_shown")])
def test_so_do_missing_labels(group, outcome):
    rows = lines(*UNEQUAL, (group, None, 0, 5))
    (gate,) = review(rows, gates=[{"metric": "recall", "min": 0.68}])["gates"]
    assert gate["outcome"] == outcome


def test_a_run_that_gives_one_answer_is_not_left_out_of_the_mean():
    rows = lines(*UNEQUAL, ("stuck", 1, 0, 30), ("stuck", 0, 0, 30))
    (gate,) = review(rows, gates=[{"metric": "precision", "min": 0.9}])["gates"]
    assert (gate["outcome"], gate["reason"]) == ("not_shown", "undefined-in-a-group")


def runs(*leads, size=1000):
    """One test set under several seeds. In each, `b` is right in `lead` more rows than `a`."""
    item = np.arange(size)
    y = item % 2
    return pl.concat(
        pl.DataFrame({"g": seed, "item": item, "y": y}).with_columns(
            a=np.where(item < 200, 1 - y, y), b=np.where(item < 200 - lead, 1 - y, y)
        )
        for seed, lead in enumerate(leads)
    )


@pytest.mark.parametrize(
    ("leads", "outcome"), [((90, -30, 60), "inconclusive"), ((90, 80, 85), "better")]
)
def test_a_lead_must_be_large_beside_the_runs_differences(leads, outcome):
    gates = [{"metric": "accuracy", "max_drop": 0.001, "bound": "interval"}]
    report = review(runs(*leads), gates=gates, **PAIR)
    found, (gate,) = report["comparisons"]["b"]["accuracy"], report["gates"]
    assert (found["value"], found["outcome"]) == (pytest.approx(np.mean(leads) / 1000), outcome)
    assert report["summary"]["lead"]["outcome"] == outcome
    assert "rows_needed" not in found
    assert (gate["low"], gate["passed"]) == (pytest.approx(found["low"]), outcome == "better")


@pytest.mark.parametrize("labels", [{}, {"cluster": "item"}])
def test_the_same_rows_under_ten_seeds_are_no_more_evidence_than_once(labels):
    found = review(runs(*[3] * 10), labels=labels, **PAIR)["comparisons"]["b"]["accuracy"]
    assert found["outcome"] == "inconclusive"


def test_a_class_is_not_called_worse_for_one_bad_run():
    rows = runs(-300, 20, 0).with_columns(
        pl.when(pl.col("item") > 900).then(2).otherwise(pl.col(c)).alias(c) for c in "yab"
    )
    changes = review(rows, **PAIR)["models"]["b"]["class_changes"]
    assert {each["difference"]["outcome"] for each in changes} == {"inconclusive"}


def test_a_group_of_under_five_rows_shows_its_size_alone():
    rows = lines(*UNEQUAL, ("tiny", 1, 1, 4))
    tiny = review(rows)["models"]["m"]["across"]["groups"]["tiny"]
    assert (tiny["rows"], tiny["counts"]) == (4, {})
    assert {each["value"] for each in tiny["metrics"].values()} == {None}


def test_without_intervals_there_is_none_for_a_new_group(tmp_path):
    report = evaluate(centres(), RANDOM, intervals="off", language="zh", **SCORED)
    assert "prediction_low" not in report.to_dict()["models"]["m"]["across"]["pooled"]["roc_auc"]
    report.write(tmp_path, "html")
    assert "跨组汇总" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("rows", "message"),
    [(UNEQUAL[:3], "nothing to pool"), ([*UNEQUAL, (None, 1, 1, 1)], "the group is missing")],
)
def test_rows_that_make_no_groups_are_refused(rows, message):
    with pytest.raises(InputError, match=message):
        review(lines(*rows))


def small_centres(groups=60, size=30):
    rng = np.random.default_rng(1)
    y = 1 * (rng.random(groups * size) < 0.2)
    odds = rng.normal(y - 0.5) + special.logit(0.2)  # calibrated, with an AUC of 0.76
    return {"g": np.arange(len(y)) // size, "y": y, "s": special.expit(odds)}


@pytest.mark.parametrize("across", [MEAN, RANDOM])
def test_the_bias_of_small_groups_decides_no_gate(across):
    true_ks = 2 * stats.norm.cdf(0.5) - 1  # 0.383
    gates = [{"metric": "ks", "min": limit} for limit in (0.3, 0.45, 0.7)]
    gates.append({"metric": "ece", "max": 0.05})
    found = review(small_centres(), across, gates=gates, **SCORED)
    ks, auc = (found["models"]["m"]["across"]["pooled"][name] for name in ("ks", "roc_auc"))
    assert ks["value"] > 0.5 and ks["low"] < true_ks and "bias" not in auc
    assert ks["value"] - ks["bias"] == pytest.approx(true_ks, abs=0.04)
    assert [(gate["outcome"], gate["reason"]) for gate in found["gates"]] == [
        ("met", None),
        ("not_shown", "small-groups"),
        ("not_met", None),
        ("not_shown", "small-groups"),
    ]


def test_groups_whose_folds_have_other_scales_give_their_folds_means():
    rng = np.random.default_rng(2)
    g, fold, y = np.arange(1200) // 400, np.arange(1200) % 4, rng.integers(2, size=1200)
    # Only one group's folds differ, and its scores are apart from the others'.
    rows = {"g": g, "f": fold, "y": y, "s": rng.normal(2 * y) + (g == 1) * 4 * fold}
    cells = [(g == a) & (fold == b) for a in range(3) for b in range(4)]
    auc = np.mean([metrics.roc_auc_score(y[each], rows["s"][each]) for each in cells])
    gates = [{"metric": "auc", "min": 0.9}, {"metric": "auc", "min": 0.85, "slice": "g"}]
    found = review(rows, labels={"fold": "f"}, gates=gates, **SCORED)
    assert found["models"]["m"]["across"]["pooled"]["roc_auc"]["value"] == pytest.approx(auc)
    assert found["gates"][0]["value"] == pytest.approx(auc)
    assert all(gate["passed"] for gate in found["gates"])
    assert "pooling-distorts" in [each["code"] for each in found["findings"]]
