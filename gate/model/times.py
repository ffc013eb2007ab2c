"""Times in plans and events, and lengths of time."""

import re
from datetime import UTC, datetime, timedelta

AGE = r"^([1-9][0-9]{0,4}) *(m|min|minutes?|h|hours?|d|days?)$"


def read_age(text: str | None) -> timedelta | None:
    """Parse a length of time such as `90m` or `7 days`, or return None if the text is not one."""
    found = re.fullmatch(AGE, text or "")
    return timedelta(minutes=int(found[1]) * {"m": 1, "h": 60, "d": 24 * 60}[found[2][0]]) if found else None


def read_time(text: object) -> datetime | None:
    """Parse an ISO 8601 time into UTC, or return None if it is not one, as where someone has blanked it."""
    try:
        time = datetime.fromisoformat(str(text))
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def in_utc(time: datetime) -> str:
    """Write a time to the minute, for a sentence."""
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
