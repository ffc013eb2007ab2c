"""Durations as providers write them."""

import re
from typing import Any

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800, "mo": 2_592_000, "y": 31_536_000}
_PART = re.compile(r"(\d{1,12}(?:\.\d{1,9})?)(mo|[smhdwy])")


def seconds(value: Any) -> float | None:
    """Return the seconds in a duration such as `7776000s`, `1h30m` or ISO 8601's `P90D`, or None if it is not one.

    A string that holds only a whole number is that many seconds.
    """
    if not isinstance(value, str) or len(value) > 40:
        return None
    text = value.lower()
    if text.startswith("p"):
        days, _, time = text[1:].partition("t")
        text = days.replace("m", "mo") + time
    if re.fullmatch(r"-?[0-9]+", text):
        return int(text)
    if not text or _PART.sub("", text):
        return None
    return sum(float(amount) * _UNITS[unit] for amount, unit in _PART.findall(text))
