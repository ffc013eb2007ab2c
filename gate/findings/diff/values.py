"""The lines in which two values differ. All that is given to this module must be fit to publish."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import takewhile, zip_longest
from typing import Any

from gate.findings.compare.embedded import structure_of
from gate.findings.compare.values import ABSENT, as_json, embedded_json, same
from gate.model.diff import Line
from gate.model.paths import bracketed, join
from gate.model.patterns import lazy_pattern
from gate.model.plan import UNKNOWN, Values
from gate.model.report import HIDDEN

# Longer than any access policy that AWS takes.
_LONGEST_TEXT = 25_000
_SHORT = 100
_CONTEXT = 30
# Matching up two lists takes the product of their lengths.
_MOST_PAIRS = 10_000
_MOST_LINE_PAIRS = 250_000
_NAMING_FIELDS = ("name", "Sid", "id")
# Reading YAML loses its comments, and makes one value of 1.10 and 1.1, of 010 and 8, and of "no" and false.
_LOST_IN_YAML = lazy_pattern(r"(?im)(?<!\S)#.*|(?<=[ \[])(?:0\w++|\d++\.\d*0|yes|no|on|off)(?=[ ,\]}]|$)")


def value_lines(path: str, old: Any, new: Any, *, exact: bool = False) -> Iterator[Line]:
    """Yield what differs, looking into maps, blocks, lists, documents and scripts. None is no value.

    With `exact`, which is for the inside of a document, null and each empty value differ from none at all.
    """
    # A key can say something with no value, as a tag's does, or as `namespaceSelector: {}` does.
    is_bare_key = ABSENT in (old, new) and any(side in ("", {}) for side in (old, new))
    if is_bare_key or (exact and old != new and all(side == ABSENT or _is_blank(side) for side in (old, new))):
        yield Line(path, None if old == ABSENT else _text(old), None if new == ABSENT else _text(new))
    old, new = (None if side == ABSENT else side for side in (old, new))
    if same(old, new) or (_is_blank(old) and _is_blank(new)):
        return
    present = [side for side in (old, new) if not _is_blank(side)]
    if all(isinstance(side, dict) for side in present):
        yield from _map_lines(path, old or {}, new or {}, exact)
    elif all(isinstance(side, list) for side in present):
        yield from _list_lines(path, old or [], new or [], exact)
    elif all(isinstance(side, str) for side in present):
        yield from _text_lines(path, old, new)
    else:
        yield _whole(path, old, new)


def _is_blank(value: Any) -> bool:
    """Providers write null, "" and an empty collection alike for what is not set. False and 0 are values."""
    return value in (None, "", [], {})


def _map_lines(path: str, old: Values, new: Values, exact: bool) -> Iterator[Line]:
    # A block that comes or goes has every field of its schema, however empty.
    missing = ABSENT if exact or (old and new) else None
    for key in sorted(old.keys() | new.keys()):
        yield from value_lines(join(path, key), old.get(key, missing), new.get(key, missing), exact=exact)


def _list_lines(path: str, old: list[Any], new: list[Any], exact: bool) -> Iterator[Line]:
    if all(isinstance(item, dict) for item in (*old, *new)):
        yield from _block_lines(path, old, new, exact)
    elif not (old and new) and len(_text(old or new)) <= _SHORT:
        yield _whole(path, old, new)
    elif len(old) == len(new) and all(isinstance(item, str) and "\n" in item for item in (*old, *new)):
        for index, (before, after) in enumerate(zip(old, new, strict=True)):
            yield from value_lines(f"{path}[{index}]" if old[1:] else path, before, after)
    else:
        yield from _entry_lines(path, list(map(_text, old)), list(map(_text, new)))


def _block_lines(path: str, old: list[Values], new: list[Values], exact: bool) -> Iterator[Line]:
    gone, come = _not_in(old, new), _not_in(new, old)
    if not gone and not come:
        yield from _entry_lines(path, list(map(_text, old)), list(map(_text, new)))
    for before, after in _paired(gone, come):
        index, block = after or before or (0, {})
        name = next((block[field] for field in _NAMING_FIELDS if block.get(field)), None)
        label = "" if len(old) < 2 and len(new) < 2 else bracketed(name) if isinstance(name, str) else f"[{index}]"
        lines = list(_map_lines(path + label, before[1] if before else {}, after[1] if after else {}, exact))
        # A block such as `allow {}` says something by being there.
        empty = [] if before and after else [Line(path + label, "{}" if before else None, "{}" if after else None)]
        yield from lines or empty
    # A document's lists keep their order, and the first entry that matches often wins.
    if exact and (gone or come) and _kept(old, gone) != _kept(new, come):
        yield from _entry_lines(path, _kept(old, gone), _kept(new, come))


_Placed = tuple[int, Values]


def _not_in(blocks: list[Values], others: list[Values]) -> list[_Placed]:
    unmatched = Counter(map(_text, others))
    found = []
    for index, block in enumerate(blocks):
        unmatched[text := _text(block)] -= 1
        if unmatched[text] < 0:
            found.append((index, block))
    return found


def _kept(blocks: list[Values], unmatched: list[_Placed]) -> list[str]:
    places = {index for index, _ in unmatched}
    return [_text(block) for index, block in enumerate(blocks) if index not in places]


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
    if (before or not old) and (after or not new) and _paths_tell_all(old, new):
        lines = list(value_lines(path, before, after, exact=True))
        # Only in JSON is it certain that another layout means the same.
        if lines or (embedded_json(old) and embedded_json(new)):
            yield from lines
            return
    if all("\n" in text.strip() for text in (old, new) if text):
        yield from _entry_lines(path, *(text.split("\n") if text else [] for text in (old, new)))
    else:
        yield _whole(path, old, new)


def _paths_tell_all(old: str | None, new: str | None) -> bool:
    """Return whether two documents differ in nothing that reading them loses. A script can pass for YAML."""
    texts = [text if text and embedded_json(text) is None else "" for text in (old, new)]
    before, after = map(_LOST_IN_YAML.findall, texts)
    return before == after and not any(text.startswith("#!") for text in texts)


def _entry_lines(path: str, old: Sequence[str], new: Sequence[str]) -> Iterator[Line]:
    """Yield the entries that go and come, in their order. One that only moves does both."""
    start, end = _shared_ends(old, new)
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    steps: Sequence[tuple[str, int, int, int, int]] = [("replace", 0, len(old), 0, len(new))]
    if 0 < len(old) * len(new) <= _MOST_LINE_PAIRS:
        steps = SequenceMatcher(None, old, new).get_opcodes()
    elif _among(old, in_new := set(new)) == _among(new, in_old := set(old)):
        old, new = [text for text in old if text not in in_new], [text for text in new if text not in in_old]
    for step, old_start, old_end, new_start, new_end in steps:
        if step != "equal":
            yield from (entry(path, text, None) for text in old[old_start:old_end])
            yield from (entry(path, None, text) for text in new[new_start:new_end])


def _among(texts: Sequence[str], others: set[str]) -> list[str]:
    return [text for text in texts if text in others]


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
