"""`${NAME}` in a setting, and keeping passwords and variables' values out of all that is shown."""

import os
import re
from collections.abc import Mapping
from urllib.parse import quote, unquote

from reportgen.core.errors import InputError

HIDDEN = "***"
VARIABLE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")
# Up to the last @, since people type a password with / or @ in it unescaped.
# A mistyped URL may lack a slash, or its scheme.
PASSWORD_IN_URL = re.compile(r"(:/+[^:/\s]*:|^[^:/\s]*:(?![/\\]))(.+)(?=@)")
# The same within a message, which may have cut the URL short.
PASSWORD_IN_MESSAGE = re.compile(r"(://[^:/\s]*:)(\S+(?=@)|(?!\d+/)\S+(?=…))")
SECRET_OPTION = re.compile(
    r"([?&;][\w.-]*(?:pass|pwd|secret|token|key|sig|credential|odbc_connect)[\w.-]*=)([^&\s]+)",
    re.IGNORECASE,
)
# libpq's and ODBC's other form: `host=db password='a b'`.
PASSWORD_KEYWORD = re.compile(
    r"((?:^|\s)\w*(?:password|pwd)\s*=\s*)('(?:[^'\\]|\\.)*'|\S+)", re.IGNORECASE
)
URL_PUNCTUATION = re.compile(r"[:/@?&=;,#\s]+")
SHORT = 8  # a shorter secret is hidden only as a whole word, or no message would stay readable

# What this process has expanded, and what stands for each in a message.
_secrets: dict[str, str] = {}
_url_pieces: dict[str, str] = {}


def expand(text: str) -> str:
    """The setting with each `${NAME}` replaced by that environment variable.

    From then on `redacted` hides the values, and any password in the result. A variable that is
    not set, or is empty, raises an InputError.
    """
    expanded = VARIABLE.sub(_value_of, text)
    for password in _passwords_in(expanded):
        for spelling in (password, unquote(password), quote(unquote(password), safe="")):
            _secrets.setdefault(spelling, HIDDEN)
    return expanded


def expand_token_url(text: str) -> str:
    """As `expand`, for a URL that is itself the credential, such as a webhook's."""
    expanded = expand(text)
    _secrets.setdefault(expanded, shown_token_url(text))
    _remember_pieces(expanded)
    return expanded


def shown_url(text: str) -> str:
    """A URL as it was typed, with `***` for any password. `${NAME}` stays as it is."""
    return _without_options(PASSWORD_IN_URL.sub(_hidden, text))


def shown_token_url(text: str) -> str:
    """A URL that is itself the credential, as `slack://***`. A lone `${NAME}` stays as it is."""
    if VARIABLE.fullmatch(text):
        return text
    scheme = re.match(r"[\w+.-]+://", text)
    return f"{scheme[0] if scheme else ''}{HIDDEN}"


def redacted(message: str) -> str:
    """A message or traceback with no password and no value of an expanded variable."""
    message = _replaced(message, _secrets)
    return _without_options(PASSWORD_IN_MESSAGE.sub(_hidden, message))


def redacted_cause(error: BaseException | str) -> str:
    """The first line of a driver's error, to be quoted in a message.

    Drivers name the host, user or database, so those pieces of a variable's value are hidden too.
    Raise the new error outside the `except` block, or at least `from None`.
    """
    text = _replaced(redacted(str(error)), _url_pieces)
    return text.strip().partition("\n")[0][:300].rstrip(". ")


def _value_of(variable: re.Match[str]) -> str:
    # A secret that was mounted from a file often ends in a newline.
    value = os.environ.get(variable[1], "").strip("\r\n")
    if not value:
        state = "is empty" if variable[1] in os.environ else "is not set"
        raise InputError(f"the environment variable {variable[1]} {state}. Give it a value.")
    _secrets[value] = variable[0]
    _remember_pieces(value)
    return value


def _remember_pieces(url: str) -> None:
    for piece in filter(None, URL_PUNCTUATION.split(url.split("://", 1)[-1])):
        _url_pieces[piece] = _url_pieces[unquote(piece)] = HIDDEN


def _passwords_in(url: str) -> list[str]:
    places = (PASSWORD_IN_URL, SECRET_OPTION, PASSWORD_KEYWORD)
    return [found[2] for where in places for found in where.finditer(url)]


def _without_options(text: str) -> str:
    return PASSWORD_KEYWORD.sub(_hidden, SECRET_OPTION.sub(_hidden, text))


def _hidden(found: re.Match[str]) -> str:
    return found[0] if VARIABLE.fullmatch(found[2]) else found[1] + HIDDEN


def _replaced(text: str, stand_ins: Mapping[str, str]) -> str:
    if not stand_ins:
        return text
    patterns = (
        re.escape(secret) if len(secret) >= SHORT else rf"(?<!\w){re.escape(secret)}(?!\w)"
        for secret in sorted(stand_ins, key=len, reverse=True)
    )
    return re.sub("|".join(patterns), lambda found: stand_ins[found[0]], text)
