"""Narrows many patterns to those that could match a name, so that not every pair has to be compared."""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from functools import reduce
from operator import or_

# Patterns or names, by field. An item that lacks a field matches anything in it.
Fields = Mapping[Hashable, Collection[str]]


class PrefixIndex:
    """An index of items by the fixed text with which each of their patterns starts.

    A set of items is held as the bits of a number, because each question intersects several sets.
    """

    def __init__(self, items: Sequence[Fields]) -> None:
        self._all = (1 << len(items)) - 1
        self._having: dict[Hashable, int] = defaultdict(int)
        self._starts: dict[Hashable, dict[int, dict[str, int]]] = defaultdict(lambda: defaultdict(dict))
        for position, fields in enumerate(items):
            for field, patterns in fields.items():
                self._having[field] |= 1 << position
                for start in {re.split(r"[*\\]", pattern.casefold())[0] for pattern in patterns}:
                    alike = self._starts[field][len(start)]
                    alike[start] = alike.get(start, 0) | 1 << position

    def candidates(self, names: Fields) -> Iterator[int]:
        """Yield the position of each item that, in every field, could match one of the given names."""
        left = self._all
        for field, texts in names.items():
            starts = self._starts[field].items()
            hits = (alike.get(text[:length], 0) for text in map(str.casefold, texts) for length, alike in starts)
            left &= reduce(or_, hits, ~self._having[field])
        while left:
            yield (position := left.bit_length() - 1)
            left ^= 1 << position
