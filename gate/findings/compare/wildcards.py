"""Matches names against a long list of patterns, without trying each pattern on each name."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from gate.model.paths import matches


class Wildcards:
    """Patterns, each filed under the piece of its fixed text that the fewest others share.

    The start of an ARN would not do, because ARNs often differ only after a `*` for the region or the account.
    """

    def __init__(self, patterns: frozenset[str]) -> None:
        self._patterns = patterns
        pieces = {pattern: re.split(r"\\?\*", pattern) for pattern in patterns if "*" in pattern}
        uses = Counter(piece for own in pieces.values() for piece in own)
        self._by_length: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for pattern, own in pieces.items():
            rarest = min(own, key=lambda piece: (not piece, uses[piece]))
            self._by_length[len(rarest)][rarest].append(pattern)

    def match_all(self, names: Iterable[str]) -> bool:
        """Return whether each name matches one of the patterns."""
        return all(name in self._patterns or matches(name, self.candidates(name)) for name in names)

    def candidates(self, name: str) -> Iterator[str]:
        """Yield the patterns with a `*` that could match the name."""
        for length, filed in self._by_length.items():
            for piece in filed.keys() & {name[start : start + length] for start in range(len(name) - length + 1)}:
                yield from filed[piece]
