"""The comment's plan: the counts, and each change as a diff that folds. The worst changes get the room first."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

from gate.model.diff import Doing
from gate.model.phrases import count
from gate.model.report import Report
from gate.render import plan
from gate.render.comment.page import folded, size
from gate.render.plan import Entry, Room
from gate.render.safe import html_code

_ICONS: dict[Doing, str] = {
    "delete": "🟥",
    "replace": "🟧",
    "forget": "🟫",
    "invoke": "🟪",
    "update": "🟨",
    "create": "🟩",
    "import": "🟦",
    "move": "🟦",
    "output": "⬜",
}
_DESTROYS = ("delete", "replace")
_ROOMS = (plan.ALL, *(Room(items, 2000) for items in (16_000, 4000, 1000)), Room(200, 1000), Room(40, 300))
_LONGEST_NAME = 300
# The heading, the note on what is left out, and one fold for each action.
SMALLEST_BYTES = 1800
# Diffs are open until they fill about a screen, and an action with more entries than this is one fold.
_OPEN_LINES = 40
_LONGEST_OPEN = 16
_MOST_UNFOLDED = 12


class _Shown(NamedTuple):
    """An entry as the comment has it. Without `lines`, it is only named."""

    entry: Entry
    title: str
    lines: Sequence[str] = ()
    cut: bool = False

    def text(self, *, opened: bool) -> str:
        if not self.lines:
            return f"<p>{self.title}</p>\n"
        # Each line starts with a sign, so none can close the fence.
        return "\n".join(folded(self.title, ["```diff", *self.lines, "```"], opened=opened))

    @property
    def size(self) -> int:
        return size(self.text(opened=True))


class PlanSection:
    """The plan of one report, which can be written at any size."""

    def __init__(self, report: Report) -> None:
        self._report, self._entries = report, plan.entries(report)
        self._with_stacks = bool(report.stacks[1:])

    def render(self, limit: int | None, rest: str) -> str:
        """Return the section in at most `limit` bytes. `rest` says where the reader finds what is left out."""
        if not self._entries:
            return ""
        shown = self._fitted(None if limit is None else limit - SMALLEST_BYTES - size(rest))
        heading = f"### Plan: {plan.counts(self._report)}\n"
        return "\n".join([heading, *self._left_out(shown, rest), *_by_action(shown)])

    def _fitted(self, limit: int | None) -> list[_Shown]:
        for room in _ROOMS:
            shown = self._within(self._entries, room, limit)
            if len(shown) == len(self._entries):
                return shown
        assert limit is not None
        # Up to a third of the room goes to naming the changes whose diffs do not fit.
        names = self._within(self._entries, None, limit // 3)
        shown = self._within(self._entries, _ROOMS[-1], limit - sum(name.size for name in names))
        return shown + self._within(self._entries[len(shown) :], None, limit - sum(item.size for item in shown))

    def _within(self, entries: Sequence[Entry], room: Room | None, limit: int | None) -> list[_Shown]:
        """Return as many of the first entries as fit. Without a `room`, they are only named."""
        shown, used = [], 0
        for entry in entries:
            name = plan.title(entry, partial(html_code, limit=_LONGEST_NAME), with_stacks=self._with_stacks)
            lines, cut = plan.diff_lines(entry, room, with_stacks=self._with_stacks) if room else ([], True)
            item = _Shown(entry, f"{_ICONS[entry.action]} <b>{entry.action}</b> {name}", lines, cut)
            used += item.size
            if limit is not None and used > limit:
                break
            shown.append(item)
        return shown

    def _left_out(self, shown: Sequence[_Shown], rest: str) -> Iterator[str]:
        actions: Counter[Doing] = Counter()
        for entry in (*(item.entry for item in shown if item.cut and not item.lines), *self._entries[len(shown) :]):
            actions[entry.action] += len(entry.members)
        if actions:
            kinds = ", ".join(f"{number:,} to {action}" if number else "outputs" for action, number in actions.items())
            changes = count(actions.total(), "change") if actions.total() else "the outputs"
            yield f"⚠️ **There is no room here for the values of {changes}** ({kinds}). They are in {rest}.\n"
        elif any(item.cut for item in shown):
            yield f"⚠️ Some diffs are cut short for size. The rest is in {rest}.\n"


def _by_action(shown: Sequence[_Shown]) -> Iterator[str]:
    open_lines = _OPEN_LINES
    for action, run in groupby(shown, key=lambda item: item.entry.action):
        items = list(run)
        many = len(items) > _MOST_UNFOLDED
        texts = []
        for item in items:
            most = open_lines if action in _DESTROYS else min(open_lines, _LONGEST_OPEN)
            opened = not many and len(item.lines) <= most
            open_lines -= len(item.lines) * opened
            texts.append(item.text(opened=opened))
        if many:
            number = sum(len(item.entry.members) for item in items)
            what = f"of {len(items):,} stacks" if action == "output" else count(number, "resource")
            inside = ["<blockquote>\n", *texts, "</blockquote>"]
            texts = folded(f"{_ICONS[action]} <b>{action}</b> {what}", inside, opened=action in _DESTROYS)
        yield from texts
