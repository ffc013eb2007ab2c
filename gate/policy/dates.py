"""Dates as people type them."""

import re
from datetime import date, datetime

from dateutil import parser


def read_date(text: str) -> date:
    """Parse a date, or raise ValueError if the text could mean more than one day, or none."""
    year_first = bool(re.match(r"\s*\d{4}", text))
    try:
        # Two readings with different defaults agree only if the text settles the day, the month and the year.
        readings = {
            parser.parse(text, default=default, dayfirst=day_first and not year_first, ignoretz=True).date()
            for default, day_first in ((datetime(2001, 1, 1), False), (datetime(2002, 3, 3), True))  # noqa: DTZ001
        }
    except (ValueError, ArithmeticError):
        readings = set()
    if len(readings) != 1 or not re.search(r"\d{4}", text):
        raise ValueError(f"{text!r} is not clearly one date. Write it as YYYY-MM-DD")
    return readings.pop()
