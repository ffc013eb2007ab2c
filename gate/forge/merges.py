"""Decides whether a merge of the base, or a rebase, adds anything of its maker's own.

It adds nothing if each file is what merging without a conflict gives. Where that cannot be told, it adds something.
"""

from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from gate.model.limits import OversizedError
from gate.model.review import without_line_numbers

# Each costs four calls.
MOST_FILES_READ = 25
_LARGEST_READ = 50 << 20
_LARGEST_MERGED = 1 << 20

# Takes a path, a commit and the most bytes to read.
Read = Callable[[str, str, int], bytes | None]


class Patch(NamedTuple):
    """The change to one file."""

    path: str
    # The same as the path, unless the file is renamed.
    old_path: str
    # Equal for equal changes at the same lines. None where the forge withholds the change.
    text: str | None


class Changes(NamedTuple):
    """What a branch does, from the commit of the base that it starts at."""

    start: str
    end: str
    # None when the forge lists only some of them.
    patches: Sequence[Patch] | None


class _Edit(NamedTuple):
    start: int
    end: int
    lines: tuple[bytes, ...]


def same_changes(before: Changes, after: Changes, read: Read) -> bool:
    """Return whether `after` is just `before`, carried over to a later commit of the base."""
    if before.patches is None or after.patches is None:
        return False
    alike = {patch for patch in before.patches if patch.text is not None}.intersection(after.patches)
    earlier = {(patch.path, patch.old_path): patch for patch in before.patches if patch not in alike}
    later = {(patch.path, patch.old_path): patch for patch in after.patches if patch not in alike}
    if max(len(earlier), len(later)) > MOST_FILES_READ:
        return False

    def content(path: str, commit: str) -> bytes | None:
        return read(path, commit, _LARGEST_READ)

    def moved_by_base(old: Patch, new: Patch) -> bool:
        same = old.text and new.text and without_line_numbers(old.text) == without_line_numbers(new.text)
        return bool(same) and content(old.old_path, after.start) is None and content(new.path, before.start) is None

    def carried_over(old: Patch, new: Patch) -> bool:
        start, ours = content(old.old_path, before.start), content(old.path, before.end)
        return _is_merge(start, ours, content(new.old_path, after.start), content(new.path, after.end))

    try:
        for name, new in later.items():
            if name not in earlier:
                name = next((key for key, old in earlier.items() if key not in later and moved_by_base(old, new)), name)
            if name not in earlier or not carried_over(earlier.pop(name), new):
                return False
        # What is left is no longer a change, which is right only if the base has made it too.
        return all(
            carried_over(old, old._replace(old_path=old.path))
            and (old.path == old.old_path or content(old.old_path, after.end) is None)
            for old in earlier.values()
        )
    except OversizedError:
        return False


def _is_merge(start: bytes | None, ours: bytes | None, theirs: bytes | None, result: bytes | None) -> bool:
    """Return whether `result` is what a three-way merge gives without a conflict. None stands for no file."""
    if theirs in (start, ours):
        return result == ours
    if ours == start:
        return result == theirs
    if start is None or ours is None or theirs is None or max(map(len, (start, ours, theirs))) > _LARGEST_MERGED:
        return False
    lines = start.splitlines(keepends=True)
    merged: list[bytes] = []
    reached = 0
    for edit in sorted(_edits(lines, ours) | _edits(lines, theirs)):
        # Edits that overlap are a conflict, which someone had to settle.
        if edit.start < reached:
            return False
        merged += [*lines[reached : edit.start], *edit.lines]
        reached = edit.end
    return b"".join([*merged, *lines[reached:]]) == result


def _edits(lines: Sequence[bytes], edited: bytes) -> set[_Edit]:
    new = edited.splitlines(keepends=True)
    return {
        _Edit(start, end, tuple(new[first:last]))
        for kind, start, end, first, last in SequenceMatcher(None, lines, new).get_opcodes()
        if kind != "equal"
    }
