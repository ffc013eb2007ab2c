"""Recorded against live, with noise taken out, and what the apply does to the rest."""

from collections.abc import Iterator
from functools import lru_cache

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from gate.catalog.general import Guess
from gate.catalog.knowledge import Knowledge
from gate.findings.compare.edit import Edit
from gate.findings.compare.values import identity, is_empty, same
from gate.findings.compare.walk import Slot, slots
from gate.findings.drift.echoes import has_pending, is_overwritten, without_echoes
from gate.findings.drift.noise import by_hand, moves_by_itself, replaces_content, spelling
from gate.findings.drift.siblings import Siblings
from gate.findings.resource import Subject
from gate.model.plan import UNKNOWN, Values
from gate.model.terms import Effect, Noise, Severity, worst


class Difference(Struct, frozen=True):
    slot: Slot
    edit: Edit
    severity: Severity
    effect: Effect | None = None
    undoes_fix: bool = False

    @property
    def of_control(self) -> bool:
        """The general rules guess, so they count only where they see a weakening."""
        return self.slot.control is not None and (self.edit.weakens or not isinstance(self.slot.control, Guess))


class Drift(Struct, frozen=True):
    differences: list[Difference]
    # One entry for each difference that is noise.
    noise: list[Noise]


def compare(subject: Subject, siblings: Siblings) -> Drift:
    heard = without_echoes(subject, siblings)
    noise: list[Noise] = ["echo"] * len(heard)
    if (usual := _only_noise(subject, heard)) is not None:
        return Drift([], [*noise, *usual])
    real = list(_real_edits(subject, heard, noise))
    if not real:
        return Drift([], noise)
    # What a sibling that this pull request adds would account for, the pull request codifies.
    adopted = without_echoes(subject, siblings, with_pending=True) if has_pending(subject, siblings) else heard
    remaining = real if adopted == heard else list(_real_edits(subject, adopted, []))
    undeclared = {(slot.names, edit.key) for slot, edits in remaining for edit in edits}
    differences = []
    for slot, edits in real:
        if is_overwritten(subject, siblings, slot.names[0]):
            slot = replace(slot, planned=UNKNOWN)
        in_the_end = edits if slot.planned is slot.live else subject.edits(slot, "recorded", "planned")
        net = {edit.key for edit in in_the_end}
        applied = {edit.key: edit for edit in subject.edits(slot, "live", "planned")}
        for edit in edits:
            undo = applied.get((edit.key[1], edit.key[0]))
            effect: Effect
            if subject.action in ("delete", "replace"):
                effect = "destroys"
            elif not applied or (edit.key in net and slot.planned is not UNKNOWN):
                declared = (slot.names, edit.key) not in undeclared or _declares_live(subject, slot)
                effect = "codifies" if declared else "keeps"
            else:
                effect = "reverts" if undo or not net else "overwrites"
            differences.append(_difference(subject, slot, edit, effect, undo))
    return Drift(_following_switches(differences), noise)


def _difference(subject: Subject, slot: Slot, edit: Edit, effect: Effect, undo: Edit | None) -> Difference:
    undoes_fix = undo is not None and undo.weakens and not edit.weakens
    severity = edit.severity
    if effect == "destroys" and subject.forces_replacement(slot) and not subject.knowledge.entry.transient:
        severity = "critical"
    elif replaces_content(subject.knowledge, slot):
        severity = worst([severity, "high"])
    elif undo and undo.severity == "critical" and not edit.weakens:
        severity = "high"
    return Difference(slot, edit, severity, effect, undoes_fix)


def _following_switches(differences: list[Difference]) -> list[Difference]:
    """A value that only came or went with its switch has the switch's effect, as a period does that goes to 0."""
    switches = [one for one in differences if isinstance(one.slot.live, bool) and "enable" in one.slot.names[-1]]
    if not switches:
        return differences
    return [
        next((replace(one, effect=switch.effect) for switch in switches if _follows(one.slot, switch.slot)), one)
        for one in differences
    ]


def _follows(slot: Slot, switch: Slot) -> bool:
    """It is beside the switch, is named after it, and is empty while the switch is off."""
    block, _, name = switch.path.rpartition(".")
    topic = set(name.split("_")) - {"enable", "enabled", "is"}
    named_after = not topic.isdisjoint(slot.names[-1].split("_")) if topic else bool(block)
    beside = slot is not switch and slot.path.rpartition(".")[0] == block and not isinstance(slot.live, bool)
    # One that the apply sets has an effect of its own.
    left_alone = slot.planned is UNKNOWN or same(slot.live, slot.planned)
    return beside and named_after and left_alone and is_empty(slot.recorded if switch.live else slot.live)


def _only_noise(subject: Subject, heard: Values) -> tuple[Noise, ...] | None:
    """The short way for most of a large plan: objects that it leaves alone, with the same noise as many others."""
    names = _unheard(subject, heard) | subject.knowledge.companions
    # What a rule's number means depends on the rules around it.
    renumbered = not subject.drifted.isdisjoint(subject.knowledge.rule_fields.order)
    if subject.action or renumbered or not names.isdisjoint(heard):
        return None
    recorded, live = subject.recorded, subject.live
    sides = (
        {name: recorded[name] for name in names if name in recorded},
        {name: live[name] for name in names if name in live},
    )
    return _noise_between(subject.knowledge, msgspec.json.encode(sides))


@lru_cache(maxsize=1024)
def _noise_between(knowledge: Knowledge, sides: bytes) -> tuple[Noise, ...] | None:
    recorded, live = msgspec.json.decode(sides)
    noise = []
    for slot in slots(knowledge, recorded, live, live):
        edits = slot.edits(knowledge, slot.recorded, slot.live)
        edits_by_hand = by_hand(knowledge, slot, edits)
        kind = (
            moves_by_itself(knowledge, slot, edits_by_hand)
            if edits_by_hand
            else "computed"
            if edits
            else spelling(slot)
        )
        if not kind:
            return None
        noise.append(kind)
    return tuple(noise)


def _unheard(subject: Subject, heard: Values) -> set[str]:
    return (
        subject.drifted - {name for name in heard if same(heard[name], subject.live.get(name))}
        if heard
        else subject.drifted
    )


def _real_edits(subject: Subject, heard: Values, noise: list[Noise]) -> Iterator[tuple[Slot, list[Edit]]]:
    for slot in slots(subject.knowledge, subject.recorded | heard, subject.live, subject.planned):
        if same(slot.recorded, slot.live):
            continue
        every_edit = subject.edits(slot, "recorded", "live")
        edits = every_edit if subject.forces_replacement(slot) else by_hand(subject.knowledge, slot, every_edit)
        if not edits:
            if slot.names[0] not in heard:
                noise.append("computed" if every_edit else spelling(slot))
        elif (moves := moves_by_itself(subject.knowledge, slot, edits)) and not _acted_on(subject, slot):
            noise.append(moves)
        else:
            yield slot, edits


def _acted_on(subject: Subject, slot: Slot) -> bool:
    rewritten = subject.action == "update" and bool(subject.edits(slot, "live", "planned"))
    return (rewritten and not subject.left_to_provider(slot)) or subject.forces_replacement(slot)


def _declares_live(subject: Subject, slot: Slot) -> bool:
    if subject.change is None or subject.action == "forget" or subject.expressions is None:
        return False
    name = slot.names[0]
    constant = (subject.expression((name,)) or {}).get("constant_value")
    if subject.block is None:
        # Without the code, only a constant shows that ignore_changes is not what keeps the value.
        return constant is not None and identity(constant) == identity(subject.live.get(name))
    if any(slot.touches(path) for path in subject.block.ignored):
        return False
    if name in subject.knowledge.entry.echoes and not subject.knowledge.cosmetic(slot.names):
        # The provider keeps whatever is live here when a variable is null or a dynamic block is empty.
        return constant is not None or name in subject.block.nested
    return any(subject.declared(path) for path in slot.paths)
