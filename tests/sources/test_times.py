from datetime import UTC, date, datetime, timedelta

import polars as pl
import pytest

from reportgen.sample.fields import IsLabelled, PeriodStart
from tests.sources.helpers import read, refusal, rows_of, values_of

DAILY = {"time": "t", "every": "day"}


def log(*times):
    return "y,s,t\n" + "".join(f'yes,0.5,"{time}"\n' for time in times)


def starts(sample):
    return [str(date(1970, 1, 1) + timedelta(day)) for day in values_of(sample, PeriodStart())]


# 2026-01-15 16:30 UTC is half past midnight on the 16th in Shanghai.
@pytest.mark.parametrize(
    "time",
    [
        "2026-01-16",
        "2026-01-16 23:59:59.999999",
        "2026-01-16T00:30",
        "2026-01-15T16:30:00Z",
        "2026-01-15 11:30:00-05:00",
        "2026-01-15T22:00:00+0530",
        "2026-01-15 16:30:00+00",
        "2026-01-15 16:30:00 UTC",
        "2026/1/16 9:05",
        "2026年1月16日",
        "16.01.2026",
        "16/1/2026 23:00",
        "1/16/2026 11:59:00 PM",
        "1/16/26 12:10 AM",
        "16 Jan 2026",
        "16-Jan-26",
        "January 16, 2026",
        "Thu, 15 Jan 2026 16:30:00 GMT",
        "20260116",
        "20260116093000",
        "46038",
        "46038.99",
        "1768494600",
        "1768494600.25",
        "1768494600123",
        "1768494600123456789",
    ],
)
def test_spellings_of_one_day(tmp_path, time):
    monitor = DAILY | {"timezone": "Asia/Shanghai"}
    assert starts(read(tmp_path, log(time), monitor=monitor)) == ["2026-01-16"]


def test_a_later_row_may_be_spelt_differently(tmp_path):
    times = ["2026-01-15 10:00:00"] * 1500 + ["2026-01-15 23:30:00-02:00"]
    assert starts(read(tmp_path, log(*times), monitor=DAILY))[-2:] == ["2026-01-15", "2026-01-16"]


@pytest.mark.parametrize(
    ("every", "expected"),
    [
        ("week", ["2024-12-23", "2024-12-30", "2024-12-30"]),
        ("month", ["2024-12-01"] * 2 + ["2025-01-01"]),
    ],
)
def test_periods(tmp_path, every, expected):
    text = log("2024-12-29", "2024-12-30", "2025-01-05")
    assert starts(read(tmp_path, text, monitor={"time": "t", "every": every})) == expected


@pytest.mark.parametrize(
    ("time", "layout"),
    [
        ("03/04/2025", "%d/%m/%Y"),
        ("04/03/25 09:15:59.123", "%m/%d/%y %H:%M:%S.%f"),
        ("2025040323", "%Y%m%d%H"),
        ("02.04.2025 23:00 -0200", "%d.%m.%Y %H:%M %z"),
    ],
)
def test_time_format(tmp_path, time, layout):
    sample = read(tmp_path, log(time), monitor=DAILY | {"time_format": layout})
    assert starts(sample) == ["2025-04-03"]


@pytest.mark.parametrize(
    ("times", "words"),
    [
        (["03/04/2025", "05/04/2025"], ["line 2", "time_format"]),
        (["13/04/2025", "04/13/2025"], ["line 3", "one way"]),
        (["26/01/05", "26/01/06"], ["year first"]),
        (["2025-04-03", ""], ["line 3", "missing"]),
        (["2025-04-03", "2025-02-30"], ["line 3", "'2025-02-30' is not a time"]),
        (["2025-04-03 10:00:00", "0001-01-01 00:00:00"], ["line 3"]),
        (["2025-04-03 10:00 EST"], ["not a time"]),
        (["2026010509"], ["time_format"]),
        (["12"], ["not a time"]),
    ],
)
def test_doubtful_times_are_refused(tmp_path, times, words):
    message = refusal(tmp_path, log(*times), monitor=DAILY)
    assert all(word in message for word in words), message


def test_typed_times(tmp_path):
    late = datetime(2026, 1, 15, 18, 20)  # five past midnight in Kathmandu
    for time, day in ((late, 15), (late.date(), 15), (late.replace(tzinfo=UTC), 16)):
        pl.DataFrame({"y": ["yes"], "s": [0.5], "t": [time]}).write_parquet(tmp_path / "d.parquet")
        monitor = DAILY | {"timezone": "Asia/Kathmandu"}
        sample = read(tmp_path, {}, labels={"file": "d.parquet"}, monitor=monitor)
        assert starts(sample) == [f"2026-01-{day}"]


def test_rows_that_wait_for_their_labels_are_kept(tmp_path):
    files = {
        "d.csv": "id,y\n1,yes\n2,no\n3,\n9,no\n",
        "m.csv": "id,s,t\n1,0.9,2026-01-01\n2,,2026-01-01\n3,0.3,2026-01-02\n4,0.4,2026-01-02\n",
    }
    model = {"file": "m.csv", "score": "s"}
    sample = read(tmp_path, files, labels={"id": "id"}, model=model, monitor=DAILY)
    assert rows_of(sample) == [("yes", 0.9), (None, 0.3), (None, 0.4)]
    account = sample.facts.account
    assert (account.read, account.unlabelled, account.unscored) == (5, 2, 2)
    first, accounts = date(2026, 1, 1), sample.facts.period_accounts
    labelled = sample.subset(IsLabelled(), [True])
    assert rows_of(labelled.subset(PeriodStart(), [PeriodStart.number(first)])) == [("yes", 0.9)]
    assert (accounts[first].read, accounts[first].unscored_by) == (2, {"m": 1})
    later = [PeriodStart.number(start) for start in accounts if start > first]
    assert rows_of(labelled.subset(PeriodStart(), later)) == []
    assert sum(accounts[start].unlabelled for start in accounts if start > first) == 2


def test_a_stopped_feed_has_no_rows(tmp_path):
    sample = read(tmp_path, "y,s,t,r\n", monitor=DAILY, slices=["r"])
    assert (rows_of(sample), starts(sample), sample.facts.classes) == ([], [], ("yes", "not yes"))


def test_the_first_label_replaces_a_stand_in_from_history(tmp_path):
    text = "y,s,t\nno,0.1,2026-01-01\n"
    sample = read(tmp_path, text, monitor=DAILY, classes=["yes", "not yes"])
    assert sample.facts.classes == ("yes", "no")
