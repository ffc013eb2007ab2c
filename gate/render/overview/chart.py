"""Lays out the overview's weekly bars.

Horizontal measures are in percent and vertical ones in pixels, so that text keeps its size on a phone.
"""

from collections.abc import Sequence
from math import ceil

from msgspec import Struct

from gate.model.overview import Week

_TOP, _BASE = 20.0, 180.0
_MOST_LABELS = 6
_MOST_TOTALS = 26


class Bar(Struct, frozen=True):
    """One week's stacked bar, with its position and its label."""

    week: Week
    left: str
    middle: str
    width: str
    top: float
    # Each part has a name, a top and a height.
    parts: list[tuple[str, float, float]]
    label: str | None
    has_total: bool


def chart(weeks: Sequence[Week]) -> list[Bar]:
    scale = (_BASE - _TOP) / max(1, *(week.found for week in weeks))
    column, every = 94 / len(weeks), ceil(len(weeks) / _MOST_LABELS)
    width = min(column * 0.7, 12)
    bars = []
    for index, week in enumerate(weeks):
        top, parts, middle = _BASE, [], 3 + column * (index + 0.5)
        for name, number in (("escalated", week.escalated), ("answered", week.answered), ("passed", week.passed)):
            top -= number * scale
            if number:
                parts.append((name, round(top, 1), round(number * scale, 1)))
        bars.append(
            Bar(
                week=week,
                left=f"{middle - width / 2:.2f}%",
                middle=f"{middle:.2f}%",
                width=f"{width:.2f}%",
                top=round(top, 1),
                parts=parts,
                label=None if (len(weeks) - 1 - index) % every else f"{week.monday.day} {week.monday:%b}",
                has_total=len(weeks) <= _MOST_TOTALS,
            )
        )
    return bars
