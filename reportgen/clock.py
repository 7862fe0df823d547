"""The time of a run, which SOURCE_DATE_EPOCH can fix."""

import os
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

from reportgen.errors import InputError, quoted


def now() -> datetime:
    """The time in UTC, or SOURCE_DATE_EPOCH if that is set."""
    fixed = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        moment = datetime.fromtimestamp(int(fixed), UTC) if fixed else datetime.now(UTC)
    except (ValueError, OverflowError, OSError):
        raise InputError(f"SOURCE_DATE_EPOCH must be Unix seconds, not {quoted(fixed)}.") from None
    return moment.replace(microsecond=0)


def today_in(timezone: str) -> date:
    """The date of `now()` in an IANA time zone."""
    return now().astimezone(ZoneInfo(timezone)).date()
