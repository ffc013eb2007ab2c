"""Adds and removes entries in the text of a block, a list or an object, and keeps its layout."""

import re
from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from gate.plan.hcl_text import skeleton

Span = tuple[int, int]
# Writes an entry, given the indent of its line and whether others share that line.
Entry = Callable[[str, bool], str]

INDENT = "  "

_EQUALS = re.compile(r"(?<![=!<>])=(?![=>])")
_REST_OF_LINE = re.compile(r"[ \t]*(?P<comma>,?)[ \t]*(?P<comment>(?:#|//)[^\r\n]*|/\*.*?\*/[ \t]*)?(?=\r?\n|\Z)")


class Holder(NamedTuple):
    """A pair of brackets in a text, with the entries between them."""

    text: str
    # From just after the opening bracket to just before the closing one.
    inside: Span
    entries: Sequence[Span]
    needs_commas: bool
    newline: str

    def with_entry(self, index: int, entry: Entry, *, apart: bool = False) -> str:
        """Return the text with a new entry at this index. `apart` puts an empty line between it and the others."""
        text, (start, end) = self.text, self.inside
        gap = "\n\n" if apart else "\n"
        if not self.entries:
            outer = indent_at(text, start)
            kept = start + len(text[start:end].rstrip())
            return self._spliced(kept, end, f"\n{outer}{INDENT}{entry(outer + INDENT, False)}\n{outer}")
        first, last = self.entries[min(max(index - 1, 0), len(self.entries) - 1)]
        indent, rest = indent_at(text, first), _REST_OF_LINE.match(text, last)
        if not (rest and _starts_line(text, first)):
            written = entry(indent, "\n" not in text[start:end])
            return self._spliced(last, last, f", {written}") if index else self._spliced(first, first, f"{written}, ")
        if not index:
            comma = "," if rest["comma"] or self.needs_commas else ""
            # The comments above the first entry stay with it.
            opening = _REST_OF_LINE.match(text, start)
            place = opening.end() if opening else start
            return self._spliced(place, place, f"\n{indent}{entry(indent, False)}{comma}{gap[1:]}")
        missing = "," if self.needs_commas and not rest["comma"] else ""
        return self._spliced(last, rest.end(), f"{missing}{rest[0]}{gap}{indent}{entry(indent, False)}{rest['comma']}")

    def without(self, index: int) -> str:
        """Return the text without the entry at this index. A comment beside the entry stays."""
        text, (first, last) = self.text, self.entries[index]
        rest, is_last = _REST_OF_LINE.match(text, last), index == len(self.entries) - 1
        if len(self.entries) == 1 and not (text[self.inside[0] : first] + text[last : self.inside[1]]).strip(
            ", \t\r\n"
        ):
            return self._spliced(*self.inside, "")
        if not (rest and _starts_line(text, first)):
            if not is_last:
                return self._spliced(first, self.entries[index + 1][0], "")
            return self._spliced(self.entries[index - 1][1] if index else first, last, "")
        before, after = text[:first].rstrip(" \t"), text[rest.end() :].removeprefix(self.newline)
        if is_last and index and self.needs_commas and not rest["comma"]:
            previous = self.entries[index - 1][1]
            before = before[:previous] + before[previous:].replace(",", "", 1)
        if rest["comment"]:
            return f"{before}{indent_at(text, first)}{rest['comment']}{self.newline}{after}"
        if before.endswith(self.newline * 2) and re.match(r"\r?\n|[ \t]*[}\]]", after):
            before = before.removesuffix(self.newline)
        elif not index and before.rstrip().endswith(("{", "[")):
            after = after.removeprefix(self.newline)
        return before + after

    def _spliced(self, start: int, end: int, new: str) -> str:
        return spliced(self.text, (start, end), new, self.newline)


def spliced(text: str, span: Span, new: str, newline: str) -> str:
    """Return the text with `new` in place of the span, and with the file's own line ends."""
    return text[: span[0]] + re.sub(r"\r?\n", newline, new) + text[span[1] :]


def merged(text: str, versions: Sequence[str]) -> str | None:
    """Return the text with the one edit of each version, or None if two of the edits touch."""
    parts, position = [], -1
    for start, end, new in sorted({_edit(text, version) for version in versions}):
        if start <= position:
            return None
        parts += [text[max(position, 0) : start], new]
        position = end
    return "".join([*parts, text[position:]])


def _edit(old: str, new: str) -> tuple[int, int, str]:
    """Return the span of the old text that differs, and what stands there in the new one."""
    most = min(len(old), len(new))
    start = bisect(range(1, most + 1), False, key=lambda length: old[:length] != new[:length])
    kept = bisect(range(1, most - start + 1), False, key=lambda length: old[-length:] != new[-length:])
    return start, len(old) - kept, new[start : len(new) - kept]


def indent_at(text: str, position: int) -> str:
    """Return the indent of the line that holds this position."""
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _starts_line(text: str, position: int) -> bool:
    return not text[text.rfind("\n", 0, position) + 1 : position].strip()


class _Line(NamedTuple):
    """A line in the three cells that `terraform fmt` lines up."""

    lead: str
    assignment: str
    comment: str
    end: str


def formatted(text: str) -> str:
    """Indent HCL, and line up its equals signs and comments, as `terraform fmt` does."""
    lines = list(_indented_lines(text))
    aligned = _lined_up([(line.lead, line.assignment) for line in lines])
    commented = _lined_up([(code, line.comment) for code, line in zip(aligned, lines, strict=True)])
    return "\n".join(code + line.end for code, line in zip(commented, lines, strict=True))


def _lined_up(cells: list[tuple[str, str]]) -> Iterator[str]:
    for has_second, group in groupby(cells, key=lambda cell: bool(cell[1])):
        chain = list(group)
        width = max(len(first) for first, _ in chain)
        yield from (f"{first:<{width}} {second}" if has_second else first for first, second in chain)


def _indented_lines(text: str) -> Iterator[_Line]:
    # For each level of indent, the number of brackets that its line opened.
    levels: list[int] = []
    position = 0
    for bare in skeleton(text).split("\n"):
        whole, position = text[position : position + len(bare)], position + len(bare) + 1
        start, end = len(bare) - len(bare.lstrip()), len(bare.rstrip())
        code_end = len(bare[:end].rstrip("#").rstrip()) or end
        opened = _opened(bare)
        while opened < 0 and levels:
            opened += levels.pop()
            if opened > 0:
                levels.append(opened)
                opened = 0
        indent = INDENT * len(levels) if end else ""
        levels += [opened] if opened > 0 else []
        equals = _EQUALS.search(bare)
        cut = equals.start() if equals and not _opened(bare[equals.start() :]) else code_end
        lead = indent + whole[start:cut].rstrip()
        yield _Line(lead, whole[cut:code_end], whole[code_end:end].lstrip(), "\r" * whole.endswith("\r"))


def _opened(bare: str) -> int:
    return sum(map(bare.count, "([{")) - sum(map(bare.count, ")]}"))
