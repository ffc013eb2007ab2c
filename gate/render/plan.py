"""The plan as the comment and the terminal show it: one entry for each change, or for each set of alike changes."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, TypeVar

from gate.model.diff import WORST_FIRST, Diff, Doing, Line
from gate.model.paths import INSTANCE_KEY
from gate.model.phrases import Quote, count, some
from gate.model.report import HIDDEN, PlannedChange, Report
from gate.render.safe import plain

_LAST_INDEX = re.compile(r'(.*)\[(0|[1-9]\d{0,8})\]([^"]*)')
_Item = TypeVar("_Item")
_LONGEST_IN_TITLE = 80
_NAMES_ONLY: tuple[Doing, ...] = ("forget", "import", "move")


class Room(NamedTuple):
    """How many items a list may have, and how many characters a text."""

    items: int
    text: int


ALL = Room(sys.maxsize, sys.maxsize)


class Member(NamedTuple):
    """One planned change of an entry."""

    change: PlannedChange
    diff: Diff | None
    # What its diff says beyond what the whole entry shares, as signed lines.
    own_lines: tuple[str, ...] = ()


class Entry(NamedTuple):
    """Changes that are shown together, with the lines that all of them have."""

    action: Doing
    members: Sequence[Member]
    lines: tuple[Line, ...]
    diffs: Sequence[Diff]
    # The paths that all of them leave to the apply, and those that all write again.
    unknown: tuple[str, ...] = ()
    rewritten: tuple[str, ...] = ()

    @property
    def lacks_values(self) -> bool:
        """Whether the report has no diff for these changes, although they have values."""
        return not self.diffs and self.action not in _NAMES_ONLY and not self.members[0].change.deposed


def counts(report: Report) -> str:
    """Count the planned changes by action, worst first, as in "1 to delete, 2 to update"."""
    actions: Counter[Doing] = Counter(change.action for change in report.changes)
    for diff in report.diffs:
        actions["import"] += len(diff.addresses) * (diff.action != "import" and diff.imported_from is not None)
        actions["move"] += diff.action != "move" and diff.moved_from is not None
        actions["output"] += len({_output_name(line) for line in diff.lines}) if diff.action == "output" else 0
    phrases = (
        f"{count(number, 'output')} to change" if action == "output" else f"{number:,} to {action}"
        for action in WORST_FIRST
        if (number := actions[action])
    )
    return ", ".join(phrases) or "no changes"


def _output_name(line: Line) -> str:
    return re.split(r"(?<=.)[.\[]", line.path, maxsplit=1)[0]


def entries(report: Report) -> list[Entry]:
    """Return an entry for every planned change of the report, and for each stack's outputs, worst first."""
    diffs = {(diff.stack, diff.action, address): diff for diff in report.diffs for address in diff.addresses}
    alike: dict[object, list[Member]] = defaultdict(list)
    for change in report.changes:
        diff = None if change.deposed else diffs.get((change.stack, change.action, change.address))
        alike[_likeness(change, diff)].append(Member(change, diff))
    found = [_entry(members) for members in alike.values()]
    found += (Entry("output", (), diff.lines, [diff]) for diff in report.diffs if diff.action == "output")
    # A change of its own is read before one that is made everywhere.
    return sorted(found, key=lambda entry: (WORST_FIRST.index(entry.action), not entry.diffs, len(entry.members) > 1))


def _likeness(change: PlannedChange, diff: Diff | None) -> object:
    if change.action in _NAMES_ONLY:
        return change.action
    if diff is None:
        return change.action, change.deposed
    shared = change.action, change.caused_by, diff.forced_by, diff.reason, diff.creates_first
    if change.action == "update":
        # Where there are no lines, one that changes nothing must not be told with one whose values are not known yet.
        return shared, diff.lines or (diff.unknown, bool(diff.rewritten))
    # The instances of one block differ in little but their names.
    return shared, re.sub(INSTANCE_KEY, "", change.address)


def _entry(members: list[Member]) -> Entry:
    diffs = list({id(member.diff): member.diff for member in members if member.diff}.values())
    lines, own_lines = _parted([diff.lines for diff in diffs])
    unknown, own_unknown = _parted([diff.unknown for diff in diffs])
    rewritten, own_rewritten = _parted([diff.rewritten for diff in diffs])
    own = {
        id(diff): (*(text for line in its_lines for text in _signed(line)), *_only_named(*paths))
        for diff, its_lines, *paths in zip(diffs, own_lines, own_unknown, own_rewritten, strict=True)
    }
    if any(own.values()):
        members = [member._replace(own_lines=own.get(id(member.diff), ())) for member in members]
    return Entry(members[0].change.action, members, lines, diffs, unknown, rewritten)


def _parted(lists: Sequence[tuple[_Item, ...]]) -> tuple[tuple[_Item, ...], list[tuple[_Item, ...]]]:
    """Return what all the lists have, and what is left of each."""
    if not lists[1:]:
        return (lists[0], [()]) if lists else ((), [])
    everywhere = set(lists[0]).intersection(*lists[1:])
    rests = [tuple(item for item in items if item not in everywhere) for items in lists]
    return tuple(item for item in lists[0] if item in everywhere), rests


def title(entry: Entry, quote: Quote, *, with_stacks: bool) -> str:
    """Say what an entry is about, and what forces or causes it. The action is left to the caller."""
    changes = [member.change for member in entry.members]
    stacks = list(dict.fromkeys(item.stack for item in changes or entry.diffs))
    where = f" in {some(stacks, quote, 3)}" if with_stacks else ""
    if not changes:
        return f"values{where}"
    name = quote(changes[0].address)
    if changes[1:]:
        names = list(_as_ranges(change.address for change in changes))
        types = {change.type for change in changes}
        kind = f" of the type {quote(changes[0].type)}" if len(types) == 1 else ""
        name = f"{len(changes):,} resources" + (kind if names[1:] else f", {quote(names[0])}")
    if not entry.diffs or entry.action in _NAMES_ONLY:
        return name + where
    paths = list(dict.fromkeys(line.path for line in entry.lines))
    about = f": {some(paths, quote, 3)}" if paths and entry.action == "update" else ""
    if entry.action == "update" and changes[1:] and len(entry.lines) == 1:
        # The list of addresses may keep this entry folded, so its one change is in the title.
        about = ": " + " ".join(quote(plain(text, _LONGEST_IN_TITLE)) for text in _signed(entry.lines[0]))
    if entry.action == "update" and not paths:
        about = f": {some(entry.unknown, quote, 3)}, known after apply" if entry.unknown else ": no change in meaning"
    forced = f", forced by {some(entry.diffs[0].forced_by, quote, 3)}" if entry.diffs[0].forced_by else ""
    asked = f": {quote(reason)}" if (reason := entry.diffs[0].reason) and entry.action == "replace" else ""
    return name + where + about + forced + asked


def diff_lines(entry: Entry, room: Room, *, with_stacks: bool) -> tuple[list[str], bool]:
    """Return an entry as the lines of a diff, and whether any was left out or cut short.

    Every line is plain, and starts with a sign of the gate's own: + and - for values, ! for a hidden change, and #.
    """
    shared = [text for line in entry.lines for text in _signed(line)]
    parts = list(_remarks(entry)), shared, list(_footnotes(entry)), list(_member_lines(entry, with_stacks))
    lines: list[str] = []
    cut = False
    for texts in parts:
        lines += (plain(text, room.text) for text in texts[: room.items])
        if left_out := len(texts[room.items :]):
            lines.append(f"# and {count(left_out, 'more line')}")
        cut |= any(len(text) > room.text for text in texts) or len(texts) > room.items
    return lines, cut


def _signed(line: Line) -> Iterator[str]:
    lead = f"{line.path}{':' if line.entry else ' ='}"
    forces = "  # forces replacement" if line.forces_replacement else ""
    if line.old == line.new == HIDDEN:
        yield f"! {line.path} changes {HIDDEN}{forces}"
        return
    if line.old is not None:
        yield f"- {lead} {line.old}{forces if line.new is None else ''}"
    if line.new is not None:
        yield f"+ {lead} {line.new}{forces}"


def _remarks(entry: Entry) -> Iterator[str]:
    if entry.action == "forget":
        yield "# Terraform stops managing this, and does not delete it."
    if entry.lacks_values:
        yield "# The report has no values for this. Read them in Terraform's own plan."
    for diff in entry.diffs[:1] if entry.members and entry.action not in _NAMES_ONLY else ():
        if diff.reason and entry.action == "delete":
            yield f"# Deleted because {diff.reason}."
        if diff.creates_first:
            yield "# The new object is created before the old one is deleted."
        if causes := entry.members[0].change.caused_by:
            yield f"# Caused by drift on {some(causes, str, 5)}."


def _footnotes(entry: Entry) -> Iterator[str]:
    yield from _only_named(entry.unknown, entry.rewritten)
    if entry.action == "update" and entry.diffs and not (entry.lines or entry.unknown or entry.diffs[0].rewritten):
        yield "# No value changes, apart from empty ones and from what is marked as sensitive."


def _only_named(unknown: Sequence[str], rewritten: Sequence[str]) -> Iterator[str]:
    if unknown:
        yield f"# Known after apply: {', '.join(unknown)}"
    if rewritten:
        yield f"# Written again with the same meaning: {', '.join(rewritten)}"


def _member_lines(entry: Entry, with_stacks: bool) -> Iterator[str]:
    """Name each member, with what is its own. An only member, or a single range, is named in the title."""
    if len(entry.members) == 1:
        if notes := _notes(entry.members[0]):
            yield f"# {notes[0].upper()}{notes[1:]}"
        return
    changes = [member.change for member in entry.members]
    is_all_said = not with_stacks and not any(member.own_lines or _notes(member) for member in entry.members)
    if is_all_said and len(list(_as_ranges(change.address for change in changes))) == 1:
        return
    described = ((member, _notes(member)) for member in entry.members)
    for (stack, notes, own_lines), run in groupby(
        described, key=lambda pair: (pair[0].change.stack, pair[1], pair[0].own_lines)
    ):
        for name in _as_ranges(member.change.address for member, _ in run):
            yield f"# {name}{f' in {stack}' if with_stacks else ''}{f': {notes}' if notes else ''}"
            yield from (f"{text[:2]}  {text[2:]}" for text in own_lines)


def _notes(member: Member) -> str:
    change, diff = member.change, member.diff
    notes = ["a deposed object, which an earlier replacement left"] if change.deposed else []
    if diff is None:
        notes += (attribute.summary for attribute in change.attributes if change.action == "invoke")
        notes += [f"caused by drift on {some(change.caused_by, str, 5)}"] if change.caused_by else []
    else:
        notes += [f"imported from {diff.imported_from}"] if diff.imported_from else []
        notes += [f"moved from {diff.moved_from}"] if diff.moved_from else []
    return "; ".join(notes)


def _as_ranges(addresses: Iterable[str]) -> Iterator[str]:
    """Yield the addresses, with each run of indexes as one, such as `aws_instance.web[0..9]`."""
    indexes: dict[tuple[str, str], list[int]] = defaultdict(list)
    for address in addresses:
        if found := _LAST_INDEX.fullmatch(address):
            indexes[found[1], found[3]].append(int(found[2]))
        else:
            indexes.setdefault((address, ""), [])
    for (start, end), numbers in indexes.items():
        if not numbers:
            yield start
        for _, run in groupby(enumerate(sorted(set(numbers))), key=lambda pair: pair[1] - pair[0]):
            first, *rest = (number for _, number in run)
            yield f"{start}[{first}{f'..{rest[-1]}' if rest else ''}]{end}"
