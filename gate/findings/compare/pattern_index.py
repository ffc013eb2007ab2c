"""Narrows many patterns to those that could match a name, so that not every pair has to be compared."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence

from gate.findings.compare.wildcards import Wildcards

# Patterns or names, by field. An item that lacks a field matches anything in it.
Fields = Mapping[Hashable, Collection[str]]


class PatternIndex:
    """An index of items by their patterns, whatever the letter case.

    A set of items is held as the bits of a number, because each question intersects several sets.
    """

    def __init__(self, items: Sequence[Fields]) -> None:
        self._all = (1 << len(items)) - 1
        self._having: dict[Hashable, int] = defaultdict(int)
        self._with: dict[Hashable, dict[str, int]] = defaultdict(lambda: defaultdict(int))
        for position, fields in enumerate(items):
            for field, patterns in fields.items():
                self._having[field] |= 1 << position
                for pattern in patterns:
                    self._with[field][pattern.casefold()] |= 1 << position
        self._wildcards = {field: Wildcards(frozenset(patterns)) for field, patterns in self._with.items()}

    def candidates(self, names: Fields) -> Iterator[int]:
        """Yield the position of each item that, in every field, could match one of the given names."""
        left = self._all
        for field, texts in names.items():
            left ^= self._unmatched(left, field, texts)
        while left:
            yield (position := left.bit_length() - 1)
            left ^= 1 << position

    def _unmatched(self, items: int, field: Hashable, texts: Collection[str]) -> int:
        """Return those of the items that have the field, and no pattern in it that could match one of the texts."""
        items &= self._having[field]
        for text in map(str.casefold, texts):
            if not items:
                break
            for pattern in (text, *self._wildcards[field].candidates(text)):
                items &= ~self._with[field].get(pattern, 0)
        return items
