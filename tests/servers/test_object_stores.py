"""Files and Delta tables in an S3-compatible server."""

import io
import json
import string
import struct
import subprocess
import sys

import polars as pl
import pytest

from reportgen.core.errors import MachineError
from reportgen.sources import object_store
from tests.sources.helpers import CLEAN, ROWS, read, refusal, rows_of
from tests.sources.test_folders import REFUSED, WHOLE

pytestmark = pytest.mark.servers

FRAME = pl.DataFrame(ROWS, schema=["y", "s"], orient="row")


def put(bucket, files):
    for key, content in files.items():
        bucket.put_object(Key=key, Body=content)


def at(bucket, key, **settings):
    return {"labels": {"file": f"s3://{bucket.name}/{key}"}} | settings


def parquet():
    FRAME.write_parquet(content := io.BytesIO())
    return content.getvalue()


def run(folder, *arguments):
    """The command in its own process: deltalake 1.4 holds the GIL, which moto needs to answer."""
    command = [sys.executable, "-m", "reportgen", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)


def build(folder, table):
    labels = {"file": table, "column": "y"}
    config = {"positive_label": "yes", "labels": labels, "models": {"m": {"score": "s"}}}
    (folder / "c.yaml").write_text(json.dumps(config))
    return run(folder, "build", "c.yaml", "--out", "out", "--format", "json")


@pytest.fixture
def downloads(monkeypatch):
    """Set `answer` to a function that may answer a download in the server's place."""
    from moto.s3.responses import S3Response

    class Downloads:
        answer = None

    original = S3Response.get_object
    monkeypatch.setattr(S3Response, "get_object", lambda self: Downloads.answer(original(self)))
    return Downloads


@pytest.mark.parametrize(
    ("key", "files"),
    [
        ("t/day=1/a 1.csv", 1),
        ("t", 3),
        ("t/", 3),
        ("t/day=*/*.csv", 2),
        ("t/day=?", 3),
        ("t/**/*.parquet", 1),
        ("t/**", 3),
    ],
)
def test_paths_folders_and_globs(bucket, tmp_path, key, files):
    put(bucket, {"t/day=1/a 1.csv": CLEAN, "t/day=2/a.csv": CLEAN, "t/day=2/b.parquet": parquet()})
    put(bucket, {"t/": "", "t/day=1/": "", "t/_SUCCESS": "", "t/_tmp/x.csv": "x", "t2/x.csv": "x"})
    sample = read(tmp_path, {}, **at(bucket, key, slices=["day"]))
    assert rows_of(sample) == ROWS * files
    assert sample.facts.inputs[0].path.startswith(f"s3://{bucket.name}/t/day=")


@pytest.mark.parametrize("case", WHOLE)
def test_a_folder_is_read_whole(bucket, tmp_path, case):
    files, key, where, copies = WHOLE[case]
    put(bucket, files)
    labels = {"file": f"s3://{bucket.name}/{key}", "where": where}
    assert rows_of(read(tmp_path, {}, labels=labels)) == ROWS * copies


@pytest.mark.parametrize("case", REFUSED)
def test_or_else_it_is_refused(bucket, tmp_path, case):
    files, words = REFUSED[case]
    put(bucket, files)
    assert words in refusal(tmp_path, {}, **at(bucket, "t"))


def test_an_iceberg_table_is_seen_past_a_thousand_manifests(bucket, tmp_path):
    from moto.s3.models import s3_backends

    store = s3_backends["123456789012"]["aws"]  # far quicker than a request for each
    for number in range(1_100):
        store.put_object(bucket.name, f"t/metadata/{number:x}-m0.avro", b"")
    put(bucket, {"t/data/a.parquet": parquet(), "t/metadata/v1.metadata.json": "{}"})
    for key in ("t", "t/data", "t/data/*.parquet", "t/data/a.parquet"):
        assert "Iceberg" in refusal(tmp_path, {}, **at(bucket, key))


@pytest.fixture
def only_prefix(monkeypatch):
    """Answers as S3 does under a policy for `lake/t/*`. moto itself ignores `s3:prefix`."""
    from moto.s3.responses import S3Response

    def guard(method, asked):
        original = getattr(S3Response, method)

        def guarded(self, *arguments, **options):
            if (path := asked(self)) is None or path.startswith("lake/t/"):
                return original(self, *arguments, **options)
            return 403, {}, ""

        monkeypatch.setattr(S3Response, method, guarded)

    guard("_key_response", lambda self: self.path.split("/", 2)[2])
    guard("_bucket_response", lambda self: self.querystring.get("prefix", [""])[0])


def test_a_policy_allows_only_the_folders_prefix(bucket, tmp_path, request):
    from deltalake import write_deltalake

    put(bucket, {"lake/t/day=1/a.parquet": parquet(), "lake/u/a.csv": CLEAN, "lake/v.csv": CLEAN})
    write_deltalake(f"s3://{bucket.name}/lake/t/_delta", FRAME)
    request.getfixturevalue("only_prefix")
    for key in ("t", "t/", "t/day=*", "t/day=1/a.parquet"):
        assert rows_of(read(tmp_path, {}, **at(bucket, f"lake/{key}"))) == ROWS
    build(tmp_path, f"s3://{bucket.name}/lake/t/_delta")
    assert json.loads((tmp_path / "out/report.json").read_text())["data"]["rows"] == 4
    for key in ("u", "v.csv"):
        assert "is denied" in refusal(tmp_path, {}, **at(bucket, f"lake/{key}"))


def test_a_delta_table_on_a_busy_server_is_status_3(bucket, tmp_path, request):
    from deltalake import write_deltalake

    write_deltalake(f"s3://{bucket.name}/t", FRAME)
    request.getfixturevalue("downloads").answer = lambda real: (503, {}, "Slow down")
    stopped = build(tmp_path, f"s3://{bucket.name}/t")
    assert stopped.returncode == 3
    assert "The store does not answer" in " ".join(stopped.stderr.split())


def test_a_deletion_vector_is_applied(tmp_path):
    """The vector is inline and deletes row 0, in the format of Delta's PROTOCOL.md."""
    from deltalake import write_deltalake

    table, rows = tmp_path / "t", pl.concat([FRAME.tail(1), FRAME])
    write_deltalake(table, rows, configuration={"delta.enableDeletionVectors": "true"})
    log = (table / f"_delta_log/{0:020}.json").read_text().splitlines()
    [added] = (entry["add"] for entry in map(json.loads, log) if "add" in entry)
    bitmap = struct.pack("<IQIIIHHIH", 1681511377, 1, 0, 12346, 1, 0, 0, 16, 0)
    z85 = f"{string.digits}{string.ascii_letters}.-:+=^!/*?&<>()[]{{}}@%$#"
    words = struct.unpack(">9I", bitmap + bytes(2))
    text = "".join(z85[word // 85**place % 85] for word in words for place in range(4, -1, -1))
    vector = {"storageType": "i", "pathOrInlineDv": text, "sizeInBytes": 34, "cardinality": 1}
    actions = [
        {"remove": {"path": added["path"], "dataChange": True, "deletionTimestamp": 1}},
        {"add": added | {"deletionVector": vector}},
    ]
    (table / f"_delta_log/{1:020}.json").write_text("\n".join(map(json.dumps, actions)))
    assert rows_of(read(tmp_path, {}, labels={"file": "t"})) == ROWS


def test_a_listing_of_several_pages(bucket, tmp_path, monkeypatch):
    monkeypatch.setenv("MOTO_S3_DEFAULT_MAX_KEYS", "5")
    put(bucket, {f"t/{n}.csv": f"y,s\nyes,{n}\nno,-1\n" for n in range(23)})
    assert bucket.meta.client.list_objects_v2(Bucket=bucket.name)["IsTruncated"]
    assert [score for _, score in rows_of(read(tmp_path, {}, **at(bucket, "t")))[::2]] == [
        *range(23)
    ]


def test_a_busy_server_is_asked_again(bucket, tmp_path, downloads):
    put(bucket, {"d.csv": CLEAN})
    failures = [(503, {}, "Slow down")] * 2
    downloads.answer = lambda real: failures.pop() if failures else real
    assert rows_of(read(tmp_path, {}, **at(bucket, "d.csv"))) == ROWS
    assert not failures


def test_a_download_that_breaks_off_gives_no_rows(bucket, tmp_path, downloads, monkeypatch):
    put(bucket, {"d.csv": CLEAN})
    monkeypatch.setattr(object_store, "RETRIES", 1)
    downloads.answer = lambda real: (*real[:2], iter([real[2][:12]]))
    with pytest.raises(MachineError, match=r"d\.csv could not be fetched.*(body|GET)"):
        read(tmp_path, {}, **at(bucket, "d.csv"))


def test_a_right_to_one_file_is_revoked(bucket, tmp_path):
    put(bucket, {"t/a.csv": CLEAN, "t/b.csv": CLEAN})
    rule = {"Effect": "Deny", "Principal": "*", "Action": "s3:GetObject"}
    rule["Resource"] = f"arn:aws:s3:::{bucket.name}/t/b.csv"
    bucket.Policy().put(Policy=json.dumps({"Version": "2012-10-17", "Statement": [rule]}))
    assert "t/b.csv is denied" in refusal(tmp_path, {}, **at(bucket, "t"))


def test_what_is_absent_is_named(bucket, tmp_path, monkeypatch):
    assert "names no data file" in refusal(tmp_path, {}, **at(bucket, "t"))
    bucket.delete()
    assert "does not exist" in refusal(tmp_path, {}, **at(bucket, "t"))
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    assert "needs credentials" in refusal(tmp_path, {}, **at(bucket, "t"))


@pytest.mark.parametrize("key", ["t", "t/data", "t/data/*.parquet", "*"])
@pytest.mark.parametrize(
    ("marker", "name"),
    [("metadata/v1.metadata.json", "Iceberg"), (".hoodie/hoodie.properties", "Hudi")],
)
def test_other_table_formats_are_refused(bucket, tmp_path, key, marker, name):
    put(bucket, {"t/data/a.parquet": parquet(), f"t/{marker}": "{}"})
    assert name in refusal(tmp_path, {}, **at(bucket, key))


def test_verify_reads_the_recorded_version_and_the_files(bucket, tmp_path):
    from deltalake import write_deltalake

    table, scores = (f"s3://{bucket.name}/{key}" for key in ("t", "s.csv"))
    write_deltalake(table, FRAME.with_row_index("id").cast({"id": int}).head(3))
    write_deltalake(table, FRAME.with_row_index("id").cast({"id": int}), mode="overwrite")
    put(bucket, {"s.csv": FRAME.with_row_index("id").drop("y").write_csv()})
    config = {
        "positive_label": "yes",
        "labels": {"file": table, "column": "y", "id": "id"},
        "models": {"m": {"file": scores, "score": "s"}},
    }
    (tmp_path / "c.yaml").write_text(json.dumps(config))
    run(tmp_path, "build", "c.yaml", "--out", "out", "--format", "json")
    recorded = json.loads((tmp_path / "out/report.json").read_text())["inputs"][0]
    assert (recorded["path"], recorded["rows"], recorded["version"]) == (table, 4, 1)
    write_deltalake(table, FRAME.with_row_index("id", 9).cast({"id": int}), mode="append")
    assert run(tmp_path, "verify", "out/report.json").returncode == 0
    put(bucket, {"s.csv": FRAME.reverse().with_row_index("id").drop("y").write_csv()})
    assert run(tmp_path, "verify", "out/report.json").returncode == 1


def test_a_delta_tables_file_is_not_read_on_its_own(bucket, tmp_path):
    from deltalake import DeltaTable, write_deltalake

    write_deltalake(table := f"s3://{bucket.name}/lake/t", FRAME)
    files = DeltaTable(table).file_uris()
    assert "Delta table 't'" in refusal(tmp_path, {}, labels={"file": files})
