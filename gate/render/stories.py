"""Joins the findings that have one cause, so that they are read as one story."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from gate.model.decision import Decision
from gate.model.paths import INSTANCE_KEY
from gate.model.phrases import Quote
from gate.model.report import Finding
from gate.model.terms import BY_HAND, DRIFT_KINDS
from gate.render import words

Alike = Sequence[Finding]

_MODULE = re.compile(rf"(?:module\.[^.\[]+(?:{INSTANCE_KEY})?\.)+")
_WORDING = {
    "event": "made by the one audit event {}",
    "drift": "that come from the drift on {}",
    "resource": "about {}",
    "module": "from the changes in {}",
    "object": "about {}",
}


class Cause(NamedTuple):
    """Something that findings can have in common."""

    sort: Literal["event", "drift", "resource", "module", "object"]
    name: str
    # What else must be the same, such as the stack.
    scope: object


class Story(NamedTuple):
    """Groups of alike findings that have one cause, worst first. Most stories have a single group, and no cause."""

    groups: Sequence[Alike]
    cause: Cause | None

    @property
    def size(self) -> int:
        return sum(map(len, self.groups))

    def heading(self, quote: Quote) -> str | None:
        """Say how many findings there are and what they share, if the story has several groups."""
        return self.cause and f"{self.size:,} findings {_WORDING[self.cause.sort].format(quote(self.cause.name))}"


def stories(decision: Decision) -> list[Story]:
    """Return the decision's findings as stories, in the order of their worst findings."""
    groups = words.alike_findings(decision)
    ids = {(change.stack, change.address): change.cloud_ids for change in decision.report.changes} if groups else {}
    sharing: dict[Cause, list[int]] = defaultdict(list)
    for place, group in enumerate(groups):
        shared = list(_causes(group[0], ids))
        for finding in group[1:]:
            if not (shared := [cause for cause in _causes(finding, ids) if cause in shared]):
                break
        for cause in dict.fromkeys(shared):
            sharing[cause].append(place)
    # Each group goes to the widest cause that it has, so that a story's heading is true of all that is in it.
    found: dict[int, Story] = {}
    taken: set[int] = set()
    for cause, places in sorted(sharing.items(), key=lambda pair: (-len(pair[1]), list(_WORDING).index(pair[0].sort))):
        if (free := [place for place in places if place not in taken])[1:]:
            found[free[0]] = Story([groups[place] for place in free], cause)
            taken.update(free)
    found |= {place: Story([group], None) for place, group in enumerate(groups) if place not in taken}
    return [found[place] for place in sorted(found)]


def _causes(finding: Finding, ids: dict[tuple[str, str], tuple[str, ...]]) -> Iterator[Cause]:
    if not finding.type:
        return
    stack, by_hand = finding.stack, finding.kind in DRIFT_KINDS
    event = finding.attribution.event_id
    if event and all(attribute.attribution.event_id == event for attribute in finding.attributes):
        yield Cause("event", event, None)
    for address in (*finding.caused_by, *([finding.address] if finding.kind in BY_HAND else [])):
        yield Cause("drift", address, stack)
    for address in (finding.address, *finding.parents):
        yield Cause("resource", address, stack)
    if finding.action and not by_hand and not finding.caused_by and (module := _MODULE.match(finding.address)):
        yield Cause("module", module[0].removesuffix("."), stack)
    values = [attribute.live for attribute in finding.attributes if by_hand and isinstance(attribute.live, str)]
    names = finding.cloud_ids or ids.get((stack, finding.address), ())
    for name in (*names, *(value for value in values if value.startswith("arn:"))):
        # A bucket and a role can have the same name, but not the same ARN or generated id.
        service = None if re.search(r"^arn:|^/|-[0-9a-f]{8,}$", name) else tuple(finding.type.split("_")[:2])
        yield Cause("object", name, (stack, by_hand, service))
