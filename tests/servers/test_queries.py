"""Rows from a real PostgreSQL server."""

import json
import traceback
from dataclasses import replace
from datetime import date

import pytest

import reportgen
from reportgen.config.load import job_from_dict
from reportgen.core.errors import InputError, MachineError
from reportgen.prepare.load import read_sample
from reportgen.sources import database
from tests.helpers import cli

pytestmark = pytest.mark.servers

# Of the 4 pairs of a positive and a negative, 3 are in order.
TABLE = """
CREATE TABLE t AS SELECT md5(i::text)::uuid AS id, i % 2 = 0 AS y,
    (ARRAY[0.9, 0.7, 0.6, 0.1])[i % 4 + 1] AS s, i % 50 AS shop,
    timestamptz '2026-01-05 00:00-05' + i * interval '1 hour' AS at
FROM generate_series(0, 1007) AS i
"""


@pytest.fixture
def config(postgres, monkeypatch, tmp_path):
    postgres.run(TABLE)
    monkeypatch.setenv("DB", postgres.url)
    monkeypatch.chdir(tmp_path)
    labels = {"database": "${DB}", "query": "SELECT * FROM t", "column": "y"}
    return {"positive_label": "true", "labels": labels, "models": {"m": {"score": "s"}}}


def with_labels(config, **changes):
    return config | {"labels": config["labels"] | changes}


def build(config, folder):
    (folder / "c.yaml").write_text(json.dumps(config))
    return cli("build", "c.yaml", "--out", "out", "--format", "json,html,md")


@pytest.mark.parametrize("score", ["s", "s::real", "s::float8", "s::text"])
def test_two_queries_join_on_uuids(config, score):
    model = {"query": f"SELECT id, {score} AS p FROM t ORDER BY 1;", "score": "p"}
    report = reportgen.evaluate(with_labels(config, id="id") | {"models": {"m": model}}).to_dict()
    assert report["models"]["m"]["metrics"]["roc_auc"]["value"] == 0.75
    assert [(each["path"], each["rows"]) for each in report["inputs"]] == [
        ("labels.query", 1008),
        ("models.m.query", 1008),
    ]


def test_an_array_is_a_vector_of_scores(config):
    config = with_labels(config, query="SELECT y, ARRAY[1 - s, s] AS p, '{}'::jsonb FROM t")
    config |= {"classes": ["false", "true"], "models": {"m": {"scores": "p"}}}
    metrics = reportgen.evaluate(config).to_dict()["models"]["m"]["metrics"]
    assert metrics["roc_auc"]["value"] == 0.75


def test_verify_minds_the_rows_but_not_their_order(config, postgres, tmp_path):
    query = "SELECT * FROM t WHERE at < :as_of::date + 9999 ORDER BY random()"
    build(with_labels(config, database=postgres.url, query=query, cluster="shop"), tmp_path)
    written = "".join(path.read_text() for path in (tmp_path / "out").iterdir())
    assert "ORDER BY random()" in written
    assert postgres.password not in written
    assert cli("verify", "out/report.json").exit_code == 0
    postgres.run("UPDATE t SET s = 0.65 WHERE at = '2026-01-05 00:00-05'")
    changed = cli("verify", "out/report.json")
    assert changed.exit_code == 1
    assert "labels.query: recorded with 1,008 rows" in changed.output


def test_as_of_starts_in_the_monitors_zone(config):
    config = with_labels(config, query="SELECT * FROM t WHERE at < :as_of AND ' :x' LIKE '%x'")
    config["monitor"] = {"time": "at", "every": "week", "timezone": "America/New_York"}
    report = reportgen.monitor(config, as_of="2026-02-09").to_dict()
    assert report["inputs"][0]["as_of"] == "2026-02-09"
    assert report["inputs"][0]["rows"] == 5 * 168
    assert [period["rows"] for period in report["monitor"]["periods"].values()] == [168] * 5


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM t RETURNING *",
        "WITH gone AS (DELETE FROM t RETURNING *) SELECT * FROM gone",
        "SELECT * FROM t; COMMIT; DELETE FROM t",
        "SELECT *, nextval('numbers') FROM t",
    ],
)
def test_a_query_changes_nothing(config, postgres, query):
    postgres.run("CREATE SEQUENCE numbers")
    with pytest.raises(InputError, match="the database refused the query"):
        reportgen.evaluate(with_labels(config, query=query))
    assert postgres.run("SELECT count(*), nextval('numbers') FROM t") == [(1008, 1)]


def test_a_connection_that_is_killed_midway_gives_no_rows(config, postgres, monkeypatch):
    def kill_after_a_batch(step):
        if step.startswith("Reading labels.query: "):
            sessions = f"FROM pg_stat_activity WHERE usename = '{postgres.user}'"
            postgres.run(f"SELECT pg_terminate_backend(pid, 5000) {sessions}", admin=True)

    monkeypatch.setattr(database, "BATCH_CELLS", 1)
    job = replace(job_from_dict(config), progress=kill_after_a_batch, as_of=date(2026, 3, 1))
    with pytest.raises(MachineError, match="the connection was lost after 1,000 rows"):
        read_sample(job)


@pytest.mark.parametrize("timeout", ["lock_timeout", "statement_timeout"])
def test_a_lock_or_a_timeout_is_status_3(config, postgres, tmp_path, timeout):
    postgres.run(f"ALTER ROLE {postgres.user} SET {timeout} = 500", admin=True)
    with postgres.connect(admin=True) as writer, writer.transaction():
        writer.execute("LOCK TABLE t")
        stopped = build(config, tmp_path)
    assert stopped.exit_code == 3
    assert "could not answer now" in stopped.output


def test_a_path_leads_into_jsonb(config):
    query = "SELECT y, jsonb_build_object('p', s, 'ok', true, 'note', null) AS out FROM t"
    config = with_labels(config, query=query) | {"models": {"m": {"score": "out.p"}}}
    metrics = reportgen.evaluate(config).to_dict()["models"]["m"]["metrics"]
    assert metrics["roc_auc"]["value"] == 0.75


def test_a_revoked_right_gives_no_report(config, postgres, tmp_path):
    postgres.run(f"REVOKE SELECT ON t FROM {postgres.user}")
    refused = build(config, tmp_path)
    assert refused.exit_code == 2
    assert "labels.query: the database refused the query: permission denied" in refused.output
    assert not (tmp_path / "out/report.json").exists()


def test_a_wrong_password_is_in_no_traceback(config, postgres, monkeypatch):
    monkeypatch.setenv("DB", replace(postgres, password="wrong-" + "word").url)
    with pytest.raises(MachineError, match="password authentication failed") as caught:
        reportgen.evaluate(config)
    text = "".join(traceback.format_exception(caught.value))
    assert caught.value.__context__ is None
    assert "wrong-word" not in text
    assert postgres.user not in text


@pytest.mark.parametrize("written", ["{}", "to_jsonb({})", "{}::text"])
def test_an_array_of_classes_keeps_its_names(config, written):
    true, said = (written.format(column) for column in "tp")
    query = f"""SELECT {true} AS y, {said} AS p FROM (VALUES
        (ARRAY['Food, drink', 'Home'], ARRAY['Food, drink']),
        (ARRAY['12" men''s'], ARRAY['Home', '12" men''s']),
        ('{{}}', '{{}}')) AS v (t, p)"""
    config = with_labels(config, query=query) | {"task": "multilabel", "positive_label": None}
    report = reportgen.evaluate(config | {"models": {"m": {"prediction": "p"}}}).to_dict()
    assert {name: c["matrix"] for name, c in report["models"]["m"]["class_confusion"].items()} == {
        "Food, drink": [[1, 0], [0, 2]],
        "Home": [[0, 1], [1, 1]],
        "12\" men's": [[1, 0], [0, 2]],
    }
