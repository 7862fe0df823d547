"""Real servers on 127.0.0.1. Mark a test that uses one with `pytest.mark.servers`."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pytest

PASSWORD = "made-up-pw-7391"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@dataclass(frozen=True)
class Database:
    """A database that belongs to `user`, who is no superuser."""

    port: int
    name: str
    user: str
    password: str = PASSWORD

    @property
    def url(self):
        return f"postgresql://{self.user}:{self.password}@127.0.0.1:{self.port}/{self.name}"

    def connect(self, *, admin=False):
        import psycopg

        return psycopg.connect(self.url, autocommit=True, user="admin" if admin else self.user)

    def run(self, statement, *, admin=False):
        """Runs and commits SQL, and gives its rows, if it has any."""
        with self.connect(admin=admin) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None


@pytest.fixture(scope="session")
def postgres_server():
    """The port of a new PostgreSQL server."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    programs, port = Path(initdb).resolve().parent, free_port()
    # PostgreSQL refuses to run as root, and only root may enter pytest's own folders then.
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="reportgen-postgres-") as folder:

        def run(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)
            shutil.chown(Path(folder, "password"), user)
        login = ("-U", "admin", "--pwfile=password", "--auth=scram-sha-256")
        run("initdb", *login, "--encoding=UTF8", "--locale=C", "--no-sync")
        options = f"-h 127.0.0.1 -p {port} -c unix_socket_directories='' -c fsync=off"
        run("pg_ctl", "-o", options, "-l", "log", "--wait", "start")
        yield port
        run("pg_ctl", "-m", "immediate", "stop")


@pytest.fixture
def postgres(postgres_server):
    """An empty Database of the test's own."""
    suffix = uuid.uuid4().hex[:8]
    database = Database(postgres_server, f"db_{suffix}", f"user_{suffix}")
    server = Database(postgres_server, "postgres", "admin")
    server.run(f"CREATE ROLE {database.user} LOGIN PASSWORD '{PASSWORD}'")
    server.run(f"CREATE DATABASE {database.name} OWNER {database.user}")
    return database


@pytest.fixture(scope="session")
def mariadb_server():
    """The port of a new MariaDB server, whose zone is 8 hours east of UTC."""
    import pymysql

    port, programs = free_port(), f"{os.environ['PATH']}{os.pathsep}/usr/sbin"
    with tempfile.TemporaryDirectory(prefix="reportgen-mariadb-") as folder:
        options = ["--no-defaults", f"--datadir={folder}/data", "--innodb-log-file-size=4M"]
        options += ["--skip-name-resolve", *(["--user=root"] if os.geteuid() == 0 else [])]
        install = ["mariadb-install-db", *options, "--auth-root-authentication-method=normal"]
        subprocess.run(install, check=True, capture_output=True)
        options += ["--bind-address=127.0.0.1", f"--port={port}", f"--socket={folder}/socket"]
        options += ["--default-time-zone=+08:00", "--lock-wait-timeout=1"]
        command = [shutil.which("mariadbd", path=programs), *options]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
            try:
                while True:
                    assert server.poll() is None, "MariaDB did not start."
                    with suppress(pymysql.OperationalError):
                        pymysql.connect(host="127.0.0.1", port=port, user="root").close()
                        break
                    time.sleep(0.1)
                yield port
            finally:
                server.kill()


@pytest.fixture(scope="session")
def s3_server():
    """The address of moto's S3-compatible server."""
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", free_port(), verbose=False)
    server.start()
    yield "http://{}:{}".format(*server.get_host_and_port())
    server.stop()


@pytest.fixture
def bucket(s3_server, monkeypatch):
    """An empty boto3 Bucket. The environment leads every client to it, and nowhere else."""
    import boto3

    for name in list(os.environ):
        if name.startswith("AWS_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    settings = {
        "AWS_ENDPOINT_URL": s3_server,
        "AWS_ALLOW_HTTP": "true",
        "AWS_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": "made-up-key",
        "AWS_SECRET_ACCESS_KEY": PASSWORD,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_METADATA_ENDPOINT": s3_server,
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    s3 = boto3.Session().resource("s3", endpoint_url=s3_server, region_name="us-east-1")
    return s3.create_bucket(Bucket=f"bucket-{uuid.uuid4().hex[:8]}")
