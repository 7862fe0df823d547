import pytest
import typer

from reportgen.cli.exits import guarded
from reportgen.core import secrets
from reportgen.core.errors import MODULES_OF_EXTRA, InputError, MachineError, require_extra


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("postgresql://ann:hunter2@db/x", "postgresql://ann:***@db/x"),
        ("postgresql://ann:h@n/t#r 2@db:5432/x", "postgresql://ann:***@db:5432/x"),
        ("postgresql://ann@corp:hunter2@db/x", "postgresql://ann@corp:***@db/x"),
        ("postgresql://db/x?user=a&password=hunter2", "postgresql://db/x?user=a&password=***"),
        ("mssql:///?odbc_connect=PWD%3Dhunter2", "mssql:///?odbc_connect=***"),
        ("postgresql://ann:${PW}@db:5432/x", "postgresql://ann:${PW}@db:5432/x"),
        ("sqlite:///rows.db", "sqlite:///rows.db"),
        ("postgresql://ann@db/x", "postgresql://ann@db/x"),
        ("postgresql:/ann:hunter2@db/x", "postgresql:/ann:***@db/x"),
        ("ann:hunter2@db/x", "ann:***@db/x"),
        ("host=db password=hunter2 user=ann", "host=db password=*** user=ann"),
        (r"password = 'it\'s 2' host=db", "password = *** host=db"),
        (r"C:\ann@corp\history.sqlite", r"C:\ann@corp\history.sqlite"),
    ],
)
def test_a_url_is_shown_without_its_password(typed, shown):
    assert secrets.shown_url(typed) == shown


def test_a_webhook_is_shown_by_its_scheme():
    assert secrets.shown_token_url("slack://T1/B2/token") == "slack://***"
    assert secrets.shown_token_url("${SLACK_URL}") == "${SLACK_URL}"


def test_a_variable_must_have_a_value(monkeypatch):
    monkeypatch.setenv("EMPTY", "")
    with pytest.raises(InputError, match="EMPTY is empty"):
        secrets.expand("${EMPTY}")
    with pytest.raises(InputError, match="NOT_SET_HERE is not set"):
        secrets.expand("a${NOT_SET_HERE}")


def test_a_drivers_words_lose_each_piece_of_a_value(monkeypatch):
    monkeypatch.setenv("DB", "postgresql://annika:p%40ssw0rd@inner-host/sales\n")
    assert secrets.expand("${DB}").endswith("/sales")
    cause = secrets.redacted_cause(OSError('"inner-host" refused annika with p@ssw0rd.\nMore'))
    assert cause == '"***" refused *** with ***'


def test_a_traceback_holds_no_secret(monkeypatch, capsys):
    monkeypatch.setenv("DB", "sqlite:///hunter2.db")

    @guarded
    def crash():
        raise ValueError(secrets.expand("${DB}"))

    with pytest.raises(typer.Exit):
        crash()
    assert "ValueError: ${DB}" in capsys.readouterr().err


def test_a_missing_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(MODULES_OF_EXTRA, "sql", ("not_installed",))
    with pytest.raises(MachineError, match=r'pip install "\.\[sql\]"'):
        require_extra("sql", "Reading a database")
