"""Live against planned: what the apply does."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from gate.findings.compare.walk import slots
from gate.findings.drift.differences import Difference
from gate.findings.resource import Subject
from gate.findings.surroundings.families import Side
from gate.model.plan import UNKNOWN, Values


def applied(subject: Subject) -> list[Difference]:
    planned = _without_computed(subject) if subject.action == "create" and not subject.live else subject.planned
    return list(differences_between(subject, subject.live, planned))


def _without_computed(subject: Subject) -> Values:
    """Most of a new object is plainly left to the provider, and needs no walk to tell."""
    knowledge = subject.knowledge
    return {
        name: value
        for name, value in subject.planned.items()
        if value is not UNKNOWN
        or name in knowledge.companions
        or (name,) in knowledge.controls
        or subject.configured((name,))
    }


def only_reverts(subject: Subject, changes: Sequence[Difference], drift: Sequence[Difference]) -> bool:
    """`changes` are those of `applied`. `drift` lacks what is suppressed, so the recorded values are asked too."""
    if subject.gone or not subject.drifted or subject.action not in ("update", "replace"):
        return subject.gone
    undone = {(one.slot.names, one.edit.key[::-1]) for one in drift}
    still_differ = {
        slot.names for slot in slots(subject.knowledge, subject.recorded, subject.recorded, subject.planned)
    }
    # A new object differs from the old in whatever its provider fills in.
    own = [one for one in changes if subject.action == "update" or subject.forces_replacement(one.slot)]
    still_differ -= {one.slot.names for one in drift if one.slot.planned is UNKNOWN}
    return bool(own) and all(
        (one.slot.names, one.edit.key) in undone or one.slot.names not in still_differ for one in own
    )


def differences_between(subject: Subject, old: Values, new: Values, new_side: Side = "planned") -> Iterator[Difference]:
    """`old` is held to be what the code asked for so far, and `new` to be the values of `new_side`."""
    for slot in slots(subject.knowledge, old, old, new):
        if not subject.left_to_provider(slot):
            sides = slot if new_side == "planned" else replace(slot, live=slot.planned)
            for edit in subject.edits(sides, "recorded", new_side):
                yield Difference(slot, edit, edit.severity)
