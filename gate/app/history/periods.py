"""--since and --until, as people type them. Days are those of UTC."""

import re
from datetime import UTC, datetime, time, timedelta

from gate.model.errors import GateError
from gate.model.times import read_age, read_time

_DAYS_BACK = {"today": 0, "yesterday": 1}


def read_period(since: str | None, until: str | None, now: datetime) -> tuple[datetime | None, datetime | None]:
    """Return the period's first moment, and the one after its last. All of the day in `until` is included."""
    start = _span("--since", since, now)[0] if since else None
    end = _span("--until", until, now)[1] if until else None
    if start and end and start >= end:
        raise GateError("--since is later than --until. Swap them.")
    return start, end


def refuse_future(since: datetime | None, now: datetime) -> None:
    """Raise if a period has not begun, as its empty page would look like a clean one."""
    if since and since > now:
        raise GateError("the period has not begun. Check --since.")


def _span(option: str, text: str, now: datetime) -> tuple[datetime, datetime]:
    from gate.policy.dates import read_date

    words = text.strip().lower()
    try:
        if age := read_age(words.removesuffix(" ago")):
            return now - age, now - age
        if re.search(r"\d:\d\d", words):
            if not (moment := read_time(words.upper().removesuffix(" UTC"))):
                raise ValueError(f"{text!r} is not clearly one time. Write it as YYYY-MM-DD HH:MM")
            return moment, moment + timedelta(seconds=1 if re.search(r"[ t]\d\d:\d\d:\d\d", words) else 60)
        day = now.date() - timedelta(days=_DAYS_BACK[words]) if words in _DAYS_BACK else read_date(text)
    except (ValueError, OverflowError) as error:
        raise GateError(f"{option} {error}, or as an age such as 7d.") from None
    return datetime.combine(day, time.min, UTC), datetime.combine(day, time.max, UTC)
