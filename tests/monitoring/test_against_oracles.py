"""Six reference weeks and what follows them, given as counts at ten scores."""

import json
from datetime import date, timedelta
from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from scipy import special, stats
from statsmodels.stats.meta_analysis import combine_effects

from tests.helpers import cli, ends
from tests.oracles.textbook import delong, on_logit_scale, wilson

CONFIG = """\
positive_label: 1
labels: {file: log.csv, column: y, count: n}
models:
  m: {score: s}
threshold: {value: 0.5, reason: Agreed.}
monitor: {time: t, reference: 6}
"""
SCORES = np.linspace(0.05, 0.95, 10).round(2)
REFERENCE = 6
# Of a false alarm rate of 1%, three metrics share 40%. Prevalence and volume have 5% each.
SUDDEN, OTHER = 0.01 * 0.4 / 3, 0.01 * 0.05
# Normal deviates are compared, with room for the chi-square tail's approximation.
NEARLY = 0.04


def week(found=400, positives=500, false=100, negatives=1000):
    """The positives at each score, and the negatives."""
    halves = [positives - found, found, negatives - false, false]
    return np.array([(half + np.arange(5)) // 5 for half in halves]).reshape(2, 10)


def lines_of(counts):
    lines = {"y": np.repeat([1, 0], 10), "s": np.tile(SCORES, 2), "n": counts.ravel()}
    return pl.DataFrame(lines)


@pytest.fixture
def monitor(tmp_path):
    def run(weeks, lines=lines_of, config=CONFIG):
        mondays = [date(2026, 1, 5) + timedelta(weeks=n) for n in range(len(weeks) + 1)]
        pl.concat(
            lines(each).with_columns(t=monday)
            for each, monday in zip(weeks, mondays[:-1], strict=True)
        ).write_csv(tmp_path / "log.csv")
        (tmp_path / "m.yaml").write_text(config)
        options = [f"--as-of={mondays[-1]}", f"--out={tmp_path / 'out'}", "--format=json"]
        done = cli("monitor", tmp_path / "m.yaml", *options)
        assert done.exit_code in (0, 1), done.stderr
        return json.loads((tmp_path / "out/report.json").read_bytes())["monitor"]

    return run


def alert(report, metric):
    [found] = [each for each in report["alerts"] if each["metric"] == metric and each["current"]]
    return found


def angle(count, rows):
    """Anscombe (1948): a share on the scale that steadies its variance, and that variance."""
    return np.arcsin(np.sqrt((count + 3 / 8) / (rows + 3 / 4))), 1 / (4 * rows + 2)


def prediction(earlier, pooled, variance, span=1):
    """Where the mean of `span` new periods should lie. `earlier` starts with the reference.

    Periods vary beyond their noise by the larger of DerSimonian and Laird's estimate and half the
    mean square successive difference. That part averages out as 1 / √span.
    """
    positions, noise = earlier
    with np.errstate(all="ignore"):  # statsmodels leaves a negative estimate as it is
        within_reference = combine_effects(
            positions[:REFERENCE], noise[:REFERENCE], method_re="dl"
        ).tau2
    in_steps = np.mean(np.diff(positions) ** 2 - noise[1:] - noise[:-1]) / 2
    between, reach = max(within_reference, in_steps, 0), span**-0.5 + 1 / REFERENCE
    total = variance / span + pooled[1] + between * reach
    # Satterthwaite's degrees, with 40% of a period's noise counted as estimated too.
    estimated = min((between + 0.4 * np.median(noise)) * reach, total)
    degrees = REFERENCE - 1 + (len(positions) - REFERENCE) * 2 / 3
    return stats.t(degrees * (total / estimated) ** 2, pooled[0], np.sqrt(total))


def share_prediction(counts, rows, span=1):
    earlier = angle(np.array(counts), np.full(len(counts), rows))
    pooled = angle(sum(counts[:REFERENCE]), rows * REFERENCE)
    return prediction(earlier, pooled, earlier[1][0], span)


def assert_same_tail(found, expected, tolerance=NEARLY):
    assert stats.norm.isf(found) == pytest.approx(stats.norm.isf(expected), rel=tolerance)


def assert_usual_range(usual, scale, expected, tail):
    low, high = scale(np.array(ends(usual)))
    assert_same_tail(expected.cdf(low), tail)
    assert_same_tail(expected.sf(high), tail)


def as_angle(share):
    return np.arcsin(np.sqrt(share))


@pytest.mark.parametrize(
    ("found", "latest"),
    [([400, 405, 395, 402, 398, 400], 360), ([400, 430, 370, 415, 385, 400], 180)],
    ids=["steady", "varied"],
)
def test_a_sudden_fall_in_recall(monitor, found, latest):
    report = monitor([week(found=each) for each in (*found, latest)])
    expected = share_prediction(found, 500)
    assert_same_tail(alert(report, "recall")["p_value"], expected.cdf(angle(latest, 500)[0]))
    usual = report["reference"]["models"]["m"]["usual"]["recall"]
    assert_usual_range(usual, as_angle, expected, SUDDEN)


def test_after_steady_weeks_the_tests_are_those_of_two_samples_by_students_t(monitor):
    student = stats.t((REFERENCE - 1) / 0.4**2)  # see `prediction`
    steady = [week(found=400 + n) for n in (0, 1, -1, 0, 1, -1)]
    report = monitor([*steady, week(found=360, false=150)])
    plain = stats.chi2_contingency([[150, 850], [600, 5400]], False, "log-likelihood").pvalue
    assert_same_tail(alert(report, "fpr")["p_value"], student.sf(stats.norm.isf(plain / 2)), 0.02)
    before, after = (
        delong(
            np.repeat([True, False], counts.sum(axis=1)), np.repeat([*SCORES] * 2, counts.ravel())
        )
        for counts in (steady[0], week(found=360, false=150))
    )
    z = (before[0][0] - after[0][0]) / np.sqrt(before[1] / REFERENCE + after[1])
    assert_same_tail(alert(report, "roc_auc")["p_value"], student.sf(z), 0.1)
    latest = report["periods"][report["current"]]
    assert ends(latest["positive_rate"]) == pytest.approx(wilson(1 / 3, 1500))
    own = latest["models"]["m"]
    assert ends(own["flagged_share"]) == pytest.approx(wilson(510 / 1500, 1500))
    assert ends(own["metrics"]["recall"]) == pytest.approx(wilson(0.72, 500))
    expected = on_logit_scale(after[0][0], stats.norm.ppf(0.975) * np.sqrt(after[1]))
    assert ends(own["metrics"]["roc_auc"]) == pytest.approx(expected)
    pooled = report["reference"]["models"]["m"]["metrics"]["recall"]
    assert ends(pooled) == pytest.approx(wilson(0.8, 3000))


@pytest.mark.parametrize(("span", "rate"), [(1, SUDDEN), (3, 0.01 * 0.2 / 3 / 2)])
def test_an_alert_starts_where_its_share_of_the_false_alarm_rate_is_reached(monitor, span, rate):
    """A slide has 20% of the rate, shared among three metrics and two spans."""
    found = [400, 405, 395, 402, 398, 400]

    def tail(latest):
        expected = share_prediction(found + [latest] * (span - 1), 500, span)
        return expected.cdf(angle(latest, 500)[0])

    most = next(n for n in range(400, 0, -1) if tail(n) < rate)
    quiet, alerted = (
        monitor([week(found=each) for each in found + [latest] * span])
        for latest in (most + 1, most)
    )
    assert not [each for each in quiet["alerts"] if each["metric"] == "recall"]
    assert alert(alerted, "recall")["span"] == span
    assert_same_tail(alert(alerted, "recall")["p_value"], tail(most), 1e-3)


def test_the_positive_rate_is_tested_on_both_sides(monitor):
    positives = [500, 510, 490, 505, 495, 500]
    report = monitor([week(each * 4 // 5, each, 100, 1500 - each) for each in (*positives, 610)])
    expected = share_prediction(positives, 1500)
    tail = expected.sf(angle(610, 1500)[0])
    assert_same_tail(alert(report, "positive_rate")["p_value"], 2 * tail, 1e-3)
    assert_usual_range(report["reference"]["usual"]["positive_rate"], as_angle, expected, OTHER / 2)


def test_volume_is_tested_on_the_log_scale(monitor):
    rows = np.array([1500, 1600, 1400, 1550, 1450, 1500])
    report = monitor([week(negatives=each - 500) for each in (*rows, 900)])
    reference, pooled = (np.log(rows), 1 / rows), (np.log(rows.mean()), 1 / rows.sum())
    tail = prediction(reference, pooled, 1 / 900).cdf(np.log(900))
    assert_same_tail(alert(report, "rows")["p_value"], 2 * tail)
    expected = prediction(reference, pooled, 1 / 1500)
    assert_usual_range(report["reference"]["usual"]["rows"], np.log, expected, OTHER / 2)


def smaller_statistic(table):
    """Of Pearson's test and the G-test."""
    return min(stats.chi2_contingency(table, lambda_=kind).statistic for kind in (1, 0))


def beyond_chance(first, second):
    """How far apart two histograms are, less what sampling gives on average."""
    noise = 1 / first.sum() + 1 / second.sum()
    return (smaller_statistic([first, second]) - (len(first) - 1)) * noise


@pytest.mark.parametrize("swing", [0, 100], ids=["steady", "varied"])
def test_psi_and_its_chi_square_test(monitor, swing):
    """The distance of two histograms, by an F with the moments of noise plus the weeks' excess."""
    weeks = [week(false=150 + swing * sign) for sign in (1, -1) * 3]
    weeks.append(week(false=900) if swing else week(60, 75, 60, 150))
    report = monitor(weeks)
    bins = np.digitize(SCORES, report["reference"]["models"]["m"]["score_edges"])
    *earlier, latest = (np.bincount(bins, counts.sum(axis=0)) for counts in weeks)
    pooled, degrees = sum(earlier), len(latest) - 1
    now, then = latest / latest.sum(), pooled / pooled.sum()
    psi = special.rel_entr(now, then).sum() + special.rel_entr(then, now).sum()
    assert degrees >= 7
    assert report["periods"][report["current"]]["models"]["m"]["psi"] == pytest.approx(psi)
    within = np.mean([beyond_chance(each, pooled - each) for each in earlier]) * (1 - 1 / REFERENCE)
    in_steps = np.mean([beyond_chance(*pair) for pair in pairwise(earlier)]) / 2
    excess = max(within, in_steps, 0) * (1 + 1 / REFERENCE)
    noise = 1 / latest.sum() + 1 / pooled.sum()
    # Real weeks differ in two directions: the level and the spread.
    mean = degrees * noise + excess
    variance = 2 * degrees * noise**2 + 4 * noise * excess + excess**2
    below = 2 * (REFERENCE - 1) * (mean / excess) ** 2 if excess else 1e4
    distance = smaller_statistic([latest, pooled]) * noise
    expected = stats.f.sf(distance / mean, 2 * mean**2 / variance, below)
    assert_same_tail(alert(report, "psi")["p_value"], expected)


def test_weighted_weeks_count_by_their_effective_size(monitor):
    """Each row twice, with the weights 1 and 3, is worth 4² / (1 + 9) rows."""

    def twice(counts):
        return lines_of(counts).join(pl.DataFrame({"w": [1, 3]}), how="cross")

    usual, latest = week(), week(30, 60, 60, 100)
    config = CONFIG.replace("count: n", "count: n, weight: w")
    report = monitor([usual] * REFERENCE + [latest], twice, config)
    before, after = angle(1.6 * 2400, 1.6 * 3000), angle(1.6 * 30, 1.6 * 60)
    each = [np.full(REFERENCE, part) for part in angle(1.6 * 400, 1.6 * 500)]
    tail = prediction(each, before, after[1]).cdf(after[0])
    assert_same_tail(alert(report, "recall")["p_value"], tail, 0.005)
    bins = np.digitize(SCORES, report["reference"]["models"]["m"]["score_edges"])
    table = [1.6 * np.bincount(bins, each.sum(axis=0)) for each in (latest, REFERENCE * usual)]
    assert_same_tail(
        alert(report, "psi")["p_value"], stats.chi2.sf(smaller_statistic(table), len(table[0]) - 1)
    )


def test_an_estimate_without_labels_has_the_interval_of_the_expected_counts(monitor):
    """In the reference 10% of the low scores are positive, and 80% of the high ones."""
    unlabelled = lines_of(week(200, 500, 100, 1000)).with_columns(y=pl.lit(None, pl.Int64))
    report = monitor([lines_of(week())] * REFERENCE + [unlabelled], pl.DataFrame)
    found = report["periods"][report["current"]]["models"]["m"]["estimated"]
    tp, fn = 0.8 * 300, 0.1 * 1200
    assert ends(found["recall"]) == pytest.approx(wilson(tp / (tp + fn), tp + fn))


def test_accuracy_and_class_shares_among_many_classes(monitor):
    def lines(counts):
        return pl.DataFrame({"y": list("aabbcc"), "said": list("abbcca"), "n": counts})

    config = """\
labels: {file: log.csv, column: y, count: n}
models: {m: {prediction: said}}
monitor: {time: t, reference: 6}
"""
    usual, latest = [450, 50, 270, 30, 180, 20], [380, 70, 230, 40, 240, 40]
    report = monitor([usual] * REFERENCE + [latest], lines, config)
    tail = share_prediction([900] * REFERENCE, 1000).cdf(angle(850, 1000)[0])
    assert_same_tail(alert(report, "accuracy")["p_value"], tail, 1e-3)
    tail = share_prediction([200] * REFERENCE, 1000).sf(angle(280, 1000)[0])
    assert_same_tail(alert(report, "class_share")["p_value"], 2 * tail, 1e-3)
