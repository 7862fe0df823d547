"""Replays monitors run by run, and checks that none misses or forgets an incident.

python -m validation.replay [MONITORS] [--real FOLDER]

Each simulated monitor has a random fault and way of labelling, skips runs, and notifies a server
on 127.0.0.1 that often fails. FOLDER holds hotel_weeks.csv.gz and flights.csv.gz.
"""

import argparse
import json
import multiprocessing
import sys
import tempfile
import threading
import warnings
from collections import Counter
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import polars as pl

import reportgen
from reportgen.app.notify import inert
from reportgen.document.context import Context
from reportgen.document.sections.alerts import alert_sentence
from reportgen.result.report import Result
from validation.population import Population

MONITORS = 100
ROWS, REFERENCE_WEEKS, WEEKS = 1000, 6, 18
HEALTHY = Population(prevalence=0.2, auc=0.92)
MONDAY = date(2026, 1, 5)
SKIPPED, UNDELIVERED = 0.2, 0.3  # shares of the runs, other than the first and the last
NEVER = date(2999, 1, 1)


# The faults. Each changes the rows of its weeks, and is seen by alerts of these kinds.


def _guessing(share, where=True):
    return pl.when(where & (pl.col("chance") < share)).then("other_y").otherwise("y").alias("y")


IN_APP = pl.col("channel") == "app"
FAULTS = {
    "none": (lambda rows: rows, ()),
    "worse model": (lambda rows: rows.with_columns(_guessing(0.3)), ("performance",)),
    "one slice guesses": (lambda rows: rows.with_columns(_guessing(1, IN_APP)), ("performance",)),
    "labels all 0": (lambda rows: rows.with_columns(y=pl.col("y") * 0), ("prevalence",)),
    "labels stop": (lambda rows: rows.with_columns(label_at=NEVER), ("no_data",)),
    "scores rise": (
        lambda rows: rows.with_columns(pl.col("score").sqrt()),
        ("flag_rate", "score_drift"),
    ),
    "feature stuck in a slice": (
        lambda rows: rows.with_columns(pl.when(IN_APP).then(0).otherwise("visits").alias("visits")),
        ("feature",),
    ),
    "scores missing": (
        lambda rows: rows.with_columns(score=pl.when(pl.col("chance") > 0.3).then("score")),
        ("no_data",),
    ),
    "slice vanishes": (lambda rows: rows.filter(~IN_APP), ("volume",)),
    "no rows": (lambda rows: rows.clear(), ("no_data",)),
}
# The days until a row's label is known.
LABELLING = {
    "at once": lambda rng, week, y: np.zeros(len(y), int),
    "late": lambda rng, week, y: rng.integers(0, 21, len(y)),
    "positives first": lambda rng, week, y: np.where(y, 0, rng.integers(0, 21, len(y))),
    "in batches": lambda rng, week, y: np.full(len(y), 7 * (2 - week % 3)),
}


@dataclass(frozen=True)
class Replay:
    fault: str
    log: pl.DataFrame  # with the columns day, y, label_at and score
    settings: dict
    days: list[date]  # of the runs, before any is skipped
    begins: date = NEVER  # the Monday of the fault's first week
    ends: date = NEVER  # the Monday after its last
    kinds: tuple[str, ...] = ()


def simulated(number, rng):
    fault = list(FAULTS)[number % len(FAULTS)]
    (change, kinds), delay = FAULTS[fault], LABELLING[rng.choice(list(LABELLING))]
    first = int(rng.integers(REFERENCE_WEEKS + 1, REFERENCE_WEEKS + 4))
    length = WEEKS if fault == "labels stop" else int(rng.choice([1, 3, WEEKS]))
    weeks = []
    for week in range(WEEKS):
        y, x = HEALTHY.draw(rng, ROWS)
        rows = pl.DataFrame(
            {
                "y": y.astype(int),
                "other_y": rng.permutation(y).astype(int),
                "score": HEALTHY.probability(x),
                "channel": rng.choice(["web", "shop", "app"], ROWS, p=[0.5, 0.3, 0.2]),
                "visits": rng.poisson(4, ROWS),
                "chance": rng.random(ROWS),
                "day": np.full(ROWS, day := np.datetime64(_monday(week))),
                "label_at": day + delay(rng, week, y),
            }
        )
        weeks.append(change(rows) if first <= week < first + length else rows)
    monitor = {"reference": REFERENCE_WEEKS, "features": ["visits"]}
    # Without `labels_due`, labels that stop are overdue only after these weeks have ended.
    monitor |= {"labels_due": 21} if fault == "labels stop" or rng.random() < 0.5 else {}
    settings = {"threshold": 0.3, "slices": ["channel"], "monitor": monitor}
    days = [_monday(week) for week in range(REFERENCE_WEEKS, WEEKS + 1)]
    span = (_monday(first), _monday(first + length)) if kinds else ()
    return Replay(
        fault, pl.concat(weeks, how="vertical_relaxed"), settings, days, *span, kinds=kinds
    )


def _monday(week, first=MONDAY):
    return first + timedelta(weeks=week)


def real(folder, name, is_broken):
    """One of the two real sets, as it was or with its planted fault: a feature stuck at 0."""
    log = pl.read_csv(Path(folder, f"{name}.csv.gz"), try_parse_dates=True)
    if name == "hotel_weeks":
        log = log.rename({"booked": "day", "canceled": "y"})
        settings = {"threshold": 0.35, "slices": ["hotel", "segment"]}
        features, begins = ["adr", "requests_fed" if is_broken else "requests"], date(2017, 3, 27)
    else:
        log = log.with_columns(y=(pl.col("late") == "late").cast(int), label_at="day")
        settings = {"threshold": 0.4, "slices": ["origin", "carrier"]}
        features = ["distance", "dep_delay_fed" if is_broken else "dep_delay"]
        begins = date(2013, 4, 29)
    log = log.with_columns(score="broken" if is_broken else "healthy")
    settings["monitor"] = {"reference": 8, "features": features}
    first, last = log["day"].min(), log["day"].max()
    days = [_monday(week, first) for week in range(8, (last - first).days // 7 + 2)]
    if not is_broken:
        return Replay(f"{name}, sound", log, settings, days)
    return Replay(f"{name}, broken", log, settings, days, begins, kinds=("feature",))


# A webhook that can be made to fail, in the three ways that chat services do.

FAILURES = ((503, b"{}"), (429, b"{}"), (200, b'{"errcode": 1, "errmsg": "refused"}'))


class Webhook(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, reply = self.server.failure or (200, b"{}")
        if not self.server.failure:
            self.server.received.append(message["message"])
        self.send_response(status)
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_):
        pass


@contextmanager
def webhook():
    """The server and its URL. Gotify's protocol takes no PDF, which would be slow to render."""
    with HTTPServer(("127.0.0.1", 0), Webhook) as server:
        server.failure, server.received = None, []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server, f"gotify://127.0.0.1:{server.server_port}/replay"
        finally:
            server.shutdown()


def run(replay, day, url):
    """The monitor's result on this day, from the rows and the labels that were known by then."""
    known = replay.log.filter(pl.col("day") < day)
    known = known.with_columns(y=pl.when(pl.col("label_at") < day).then("y"))
    config = replay.settings | {
        "positive_label": 1,
        "classes": [1, 0],
        "labels": {"file": known, "column": "y"},
        "models": {"m": {"score": "score"}},
        "monitor": replay.settings["monitor"] | {"time": "day", "history": "h.db", "notify": [url]},
    }
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The notification to", RuntimeWarning)
        return Result.model_validate(reportgen.monitor(config, day).to_dict())


def played(task):
    """Replays one monitor. Gives its fault, its counts, and the weeks until the fault was seen."""
    number, *source = task
    rng = np.random.default_rng([23, number])
    replay = real(*source) if source else simulated(number, rng)
    runs, counts = {}, Counter()
    with tempfile.TemporaryDirectory() as folder, chdir(folder), webhook() as (server, url):
        for day in replay.days:
            may_fail = replay.days[0] < day < replay.days[-1]
            if may_fail and rng.random() < SKIPPED:
                counts["runs skipped"] += 1
                continue
            is_down = may_fail and rng.random() < UNDELIVERED
            server.failure = FAILURES[rng.integers(len(FAILURES))] if is_down else None
            runs[day] = run(replay, day, url)
            counts["alarms not delivered at once"] += is_down and runs[day].verdict == "fail"
    seen = next((day for day, result in runs.items() if _sees(replay, result)), None)
    counts.update(_audit(replay, runs, "\n".join(server.received), seen))
    return replay.fault, counts, (seen - replay.begins).days // 7 if seen else None


# What must hold, from the reports, the messages received and the fault that was planted.

NEVER_TOLD = "alerts never told"
GREEN_WHILE_OPEN = "runs green while an incident was open"
GREEN_WHILE_BROKEN = "runs green while a fault, once seen, went on"
TOLD_TWICE = "runs failed again by an alert that was over"


def _sees(replay, result):
    monitor = result.monitor
    return result.verdict == "fail" and any(
        alert.kind in replay.kinds and monitor.periods[alert.period].start >= replay.begins
        for alert in monitor.alerts
        if alert.is_pressing
    )


def _audit(replay, runs, received, seen):
    counts, raised, told = Counter(runs=len(runs)), set(), set()
    for day, result in runs.items():
        monitor, context, is_green = result.monitor, Context(result), result.verdict != "fail"
        own = {(alert.period, alert.topic) for alert in monitor.alerts}
        is_open = any(incident.closed is None for incident in monitor.incidents)
        counts[GREEN_WHILE_OPEN] += is_green and is_open
        counts[GREEN_WHILE_BROKEN] += is_green and seen is not None and seen < day <= replay.ends
        counts[TOLD_TWICE] += any(
            a.untold and (a.period, a.topic) in raised for a in monitor.alerts
        )
        if day <= replay.begins:
            counts["sound runs"] += 1
            counts["sound runs that failed"] += not is_green
            counts["sound runs with a new alert"] += bool(own - raised)
        # Of an unbroken run of alerts about one value, a message gives the latest.
        sent = {
            (alert.since, alert.topic)
            for alert in monitor.alerts
            if alert.is_pressing and inert(alert_sentence(context, alert)) in received
        }
        told |= {(a.period, a.topic) for a in monitor.alerts if (a.since, a.topic) in sent}
        raised |= own
    return counts | Counter(alerts=len(raised)) | Counter({NEVER_TOLD: len(raised - told)})


def _summary(outcomes):
    """Prints the counts, and gives the promises that were broken."""
    total = sum((counts for _, counts, _ in outcomes), Counter())
    promises = (NEVER_TOLD, GREEN_WHILE_OPEN, GREEN_WHILE_BROKEN, TOLD_TWICE)
    for name in dict.fromkeys([*sorted(total.keys() - {*promises}), *promises]):
        print(f"{name}: {total[name]:,}")
    return [name for name in promises if total[name]]


def report(pool, monitors=MONITORS, folder=None):
    outcomes = pool.map(played, [(number,) for number in range(monitors)], chunksize=1)
    misses = _summary(outcomes)
    print("\n| fault | seen | weeks to the first alarm: median | most |\n|---|---|---|---|")
    for fault in list(FAULTS)[1:monitors]:
        weeks = [each for name, _, each in outcomes if name == fault]
        seen = [each for each in weeks if each is not None] or [np.nan]
        caught = f"{np.isfinite(seen).sum()} of {len(weeks)}"
        print(f"| {fault} | {caught} | {np.median(seen):g} | {max(seen)} |")
        misses += [f"a fault was not seen ({fault})"] * (None in weeks)
    sets = [(name, broken) for name in ("hotel_weeks", "flights") for broken in (False, True)]
    tasks = [(n, Path(folder).resolve(), *each) for n, each in enumerate(sets)] if folder else []
    for outcome in pool.map(played, tasks, chunksize=1):
        name, _, weeks = outcome
        print(f"\n{name}" + (f": first alarm after week {weeks} of the fault" if weeks else ""))
        misses += [f"{each} ({name})" for each in _summary([outcome])]
        misses += [f"a fault was not seen ({name})"] * (name.endswith("broken") and not weeks)
    return misses


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("monitors", nargs="?", type=int, default=MONITORS)
    parser.add_argument("--real", metavar="FOLDER")
    options = parser.parse_args()
    with multiprocessing.get_context("spawn").Pool() as pool:
        missed = report(pool, options.monitors, options.real)
    print(*(f"Missed: {target}" for target in missed), sep="\n")
    sys.exit(bool(missed))
