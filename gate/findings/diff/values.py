"""The lines in which two values differ. All that is given to this module must be fit to publish."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import takewhile, zip_longest
from typing import Any

from gate.findings.compare.embedded import heading, structure_of
from gate.findings.compare.values import ABSENT, as_json, embedded_json, same
from gate.model.diff import Line
from gate.model.paths import bracketed, join
from gate.model.plan import UNKNOWN, Values
from gate.model.report import HIDDEN

_LONGEST_TEXT = 2000
_SHORT = 100
_CONTEXT = 30
# Matching up two lists takes the product of their lengths.
_MOST_PAIRS = 10_000
_MOST_LINE_PAIRS = 250_000
_NAMING_FIELDS = ("name", "Sid", "id")


def value_lines(path: str, old: Any, new: Any) -> Iterator[Line]:
    """Yield what differs, looking into maps, blocks, lists, documents and scripts. None is no value."""
    if (old, new) in ((ABSENT, ""), ("", ABSENT)):
        # A key, such as a tag's, can come or go with no value.
        yield Line(path, '""' if old == "" else None, '""' if new == "" else None)
    old, new = (None if side == ABSENT else side for side in (old, new))
    if same(old, new) or (_is_blank(old) and _is_blank(new)):
        return
    present = [side for side in (old, new) if not _is_blank(side)]
    if all(isinstance(side, dict) for side in present):
        yield from _map_lines(path, old or {}, new or {})
    elif all(isinstance(side, list) for side in present):
        yield from _list_lines(path, old or [], new or [])
    elif all(isinstance(side, str) for side in present):
        yield from _text_lines(path, old, new)
    else:
        yield _whole(path, old, new)


def _is_blank(value: Any) -> bool:
    """Providers write null, "" and an empty collection alike for what is not set. False and 0 are values."""
    return value in (None, "", [], {})


def _map_lines(path: str, old: Values, new: Values) -> Iterator[Line]:
    for key in sorted(old.keys() | new.keys()):
        yield from value_lines(join(path, key), old.get(key), new.get(key))


def _list_lines(path: str, old: list[Any], new: list[Any]) -> Iterator[Line]:
    if all(isinstance(item, dict) for item in (*old, *new)):
        yield from _block_lines(path, old, new)
    elif not (old and new) and len(_text(old or new)) <= _SHORT:
        yield _whole(path, old, new)
    elif len(old) == len(new) == 1 and all(isinstance(item, str) and "\n" in item for item in (*old, *new)):
        yield from _text_lines(path, old[0], new[0])
    else:
        yield from _entry_lines(path, list(map(_text, old)), list(map(_text, new)))


def _block_lines(path: str, old: list[Values], new: list[Values]) -> Iterator[Line]:
    gone, come = _not_in(old, new), _not_in(new, old)
    if not gone and not come:
        yield from _entry_lines(path, list(map(_text, old)), list(map(_text, new)))
    for before, after in _paired(gone, come):
        index, block = after or before or (0, {})
        name = next((block[field] for field in _NAMING_FIELDS if block.get(field)), None)
        label = "" if len(old) < 2 and len(new) < 2 else bracketed(name) if isinstance(name, str) else f"[{index}]"
        lines = list(_map_lines(path + label, before[1] if before else {}, after[1] if after else {}))
        # A block such as `allow {}` says something by being there.
        empty = [] if before and after else [Line(path + label, "{}" if before else None, "{}" if after else None)]
        yield from lines or empty


_Placed = tuple[int, Values]


def _not_in(blocks: list[Values], others: list[Values]) -> list[_Placed]:
    unmatched = Counter(map(_text, others))
    found = []
    for index, block in enumerate(blocks):
        unmatched[text := _text(block)] -= 1
        if unmatched[text] < 0:
            found.append((index, block))
    return found


def _paired(gone: list[_Placed], come: list[_Placed]) -> Iterator[tuple[_Placed | None, _Placed | None]]:
    """Pair each block that goes with the most similar one that comes, so that only their differences show."""
    if len(gone) * len(come) > _MOST_PAIRS or len(gone) == len(come) == 1:
        yield from zip_longest(gone, come)
        return
    left = dict(come)
    for index, block in gone:
        likeness, match = max(((_likeness(block, other), -place) for place, other in left.items()), default=(0, 0))
        yield (index, block), (-match, left.pop(-match)) if likeness else None
    yield from ((None, placed) for placed in left.items())


def _likeness(block: Values, other: Values) -> int:
    shared = [key for key, value in block.items() if value and value == other.get(key)]
    return sum(len(block) if key in _NAMING_FIELDS else 1 for key in shared)


def _text_lines(path: str, old: str | None, new: str | None) -> Iterator[Line]:
    before, after = structure_of(old), structure_of(new)
    if (before or not old) and (after or not new) and (heading(old) == heading(new) or not (old and new)):
        lines = list(value_lines(path, before, after))
        # A change to a comment is in no path, but JSON has no comments.
        if lines or (embedded_json(old) and embedded_json(new)):
            yield from lines
            return
    if all("\n" in text.strip() for text in (old, new) if text):
        yield from _entry_lines(path, *(text.split("\n") if text else [] for text in (old, new)))
    else:
        yield _whole(path, old, new)


def _entry_lines(path: str, old: Sequence[str], new: Sequence[str]) -> Iterator[Line]:
    """Yield the entries that go and come, in their order. One that only moves does both."""
    start, end = _shared_ends(old, new)
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    steps: Sequence[tuple[str, int, int, int, int]] = [("replace", 0, len(old), 0, len(new))]
    if 0 < len(old) * len(new) <= _MOST_LINE_PAIRS:
        steps = SequenceMatcher(None, old, new).get_opcodes()
    elif (in_old := set(old)) != (in_new := set(new)):
        old, new = [text for text in old if text not in in_new], [text for text in new if text not in in_old]
    for step, old_start, old_end, new_start, new_end in steps:
        if step != "equal":
            yield from (entry(path, text, None) for text in old[old_start:old_end])
            yield from (entry(path, None, text) for text in new[new_start:new_end])


def entry(path: str, old: str | None, new: str | None) -> Line:
    """Return the line for an entry that goes or comes."""
    return Line(path, old and _cut(old), new and _cut(new), entry=True)


def _whole(path: str, old: Any, new: Any) -> Line:
    before, after = (None if _is_blank(side) else _text(side) for side in (old, new))
    if before and after and max(len(before), len(after)) > _SHORT:
        # A long text is cut for size, and what differs must not be the part that is lost.
        start, end = (shared - _CONTEXT if shared > 2 * _CONTEXT else 0 for shared in _shared_ends(before, after))
        before, after = (
            "…" * bool(start) + text[start : len(text) - end] + "…" * bool(end) for text in (before, after)
        )
    return Line(path, before and _cut(before), after and _cut(after))


def _shared_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """Return how many items the two have in common at their start, and then at their end."""

    def shared(first: Sequence[str], second: Sequence[str]) -> int:
        return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False)))

    start = shared(old, new)
    return start, shared(old[start:][::-1], new[start:][::-1])


def _text(value: Any) -> str:
    if value is UNKNOWN or value is HIDDEN:
        return str(as_json(value))
    return json.dumps(as_json(value), ensure_ascii=False, sort_keys=True).replace(f'"{UNKNOWN.value}"', UNKNOWN.value)


def _cut(text: str) -> str:
    over = len(text) - _LONGEST_TEXT
    return f"{text[:_LONGEST_TEXT]}… ({over:,} more characters)" if over > _CONTEXT else text
