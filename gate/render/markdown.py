"""The comment: the decision and the worst findings first, then their details, the plan and the record."""

from collections.abc import Sequence

from gate.model import phrases
from gate.model.decision import Decision
from gate.model.terms import worst
from gate.render.comment.details import details
from gate.render.comment.page import Page, size
from gate.render.comment.plan import SMALLEST_BYTES, PlanSection
from gate.render.comment.record import bottom
from gate.render.comment.top import top
from gate.render.plan import Room
from gate.render.stories import Story, stories

_ROOMS = (Room(200, 2000), Room(20, 400), Room(5, 200), Room(1, 60))
_LEFT_OUT_BYTES = 700
_MOST_DETAILS = 1000


def render(decision: Decision, limit: int | None = None, rest: str = "the JSON report") -> str:
    """Return the comment, shortened to fit in `limit` bytes. `rest` says where the reader finds what is left out.

    The findings get the room first, but the plan keeps up to a third of it, so that no deletion goes unseen.
    """
    plan = PlanSection(decision.report)
    for_plan = 0 if limit is None else size(plan.render(max(limit // 3, SMALLEST_BYTES), rest))
    above, below = _findings(decision, None if limit is None else limit - for_plan, rest)
    section = plan.render(None if limit is None else max(limit - size(above) - size(below) - 1, SMALLEST_BYTES), rest)
    return "\n".join(filter(None, [above, section, below]))


def _findings(decision: Decision, limit: int | None, rest: str) -> tuple[str, str]:
    """Return all that goes above the plan and all that goes below it, in `limit` bytes together."""
    told = stories(decision)
    for room in _ROOMS:
        page = Page(decision, room)
        first, last = "\n".join(top(page, told)), "\n".join(bottom(page))
        parts = ["\n".join(details(page, story)) for story in (told[:_MOST_DETAILS] if limit else told)]
        spare = (limit or 0) - size(first) - size(last) - _LEFT_OUT_BYTES
        if limit is None or sum(map(size, parts)) <= spare:
            break
        if room != _ROOMS[0] and spare >= limit // 2 and sum(map(size, parts[:1])) <= spare:
            break
    shown = []
    for part in parts:
        spare -= size(part)
        if limit is not None and spare < 0:
            break
        shown.append(part)
    notes = _left_out(told[len(shown) :])
    if notes or page.cut:
        notes.append(f"What is left out or cut short here is in {rest}.\n")
    return "\n".join([first, *(["### Details\n", *shown] if shown else []), *notes]), last


def _left_out(told: Sequence[Story]) -> list[str]:
    if not told:
        return []
    number, severity = sum(story.size for story in told), worst(story.groups[0][0].severity for story in told)
    return [f"**{phrases.count(number, 'finding')} left out** for size, none above {severity}."]
