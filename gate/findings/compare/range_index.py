"""Finds, among many ranges, those that touch or hold another, without looking at each.

A set of items is held as the bits of a number, by their positions, because each question intersects several sets.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from typing import Any

from gate.findings.compare.ip_ranges import Span

# With no more sets than this stored, an index's memory grows only as its items do.
_MOST_STORED = 2048


class Thresholds:
    """An index of items by one key each, which gives the set of those whose key is below a value."""

    def __init__(self, keyed: Iterable[tuple[Any, int]]) -> None:
        """`keyed` holds each item's key and position."""
        self._items = sorted(keyed)
        self.keys = [key for key, _ in self._items]
        self._stride = len(self._items) // _MOST_STORED + 1
        self._stored, self.all = [0], 0
        for count, (_, position) in enumerate(self._items, 1):
            self.all |= 1 << position
            if count % self._stride == 0:
                self._stored.append(self.all)

    def below(self, key: Any) -> int:
        return self.first(bisect_left(self.keys, key))

    def first(self, count: int) -> int:
        """Return the set of the `count` items with the lowest keys."""
        whole, rest = divmod(count, self._stride)
        found = self._stored[whole]
        for _, position in self._items[count - rest : count]:
            found |= 1 << position
        return found


class RangeIndex:
    """An index of ranges by both of their ends."""

    def __init__(self, ranges: list[tuple[Span, int]]) -> None:
        """`ranges` holds each item's range and position."""
        self._lows = Thresholds((span.low, position) for span, position in ranges)
        self._highs = Thresholds((span.high, position) for span, position in ranges)
        self.all = self._lows.all

    def touching(self, span: Span) -> int:
        return self._lows.below(span.high + 1) & ~self._highs.below(span.low)

    def longest_from(self, start: int, limit: int, among: int) -> tuple[int, int]:
        """Of the ranges in `among` that hold `start`, find those that go furthest towards `limit`.

        Return the set of them, which may be empty, and how far they go.
        """
        highs = self._highs
        holding = among & self._lows.below(start + 1) & ~highs.below(start)
        if (whole := holding & ~highs.below(limit)) or not holding:
            return whole, limit
        last = bisect_right(range(len(highs.keys)), False, key=lambda count: not holding & ~highs.first(count)) - 1
        return holding & ~highs.below(highs.keys[last]), highs.keys[last]
