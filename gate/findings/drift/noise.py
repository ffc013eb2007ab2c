"""Tells a difference that nobody made by hand from one that somebody did."""

import re
from typing import Any

from gate.catalog.knowledge import Knowledge
from gate.findings.compare.edit import Edit, Part
from gate.findings.compare.embedded import structure_of
from gate.findings.compare.judges import is_added_by_service
from gate.findings.compare.values import ABSENT, identity, is_empty, same
from gate.findings.compare.walk import Slot
from gate.model.paths import Names
from gate.model.plan import UNKNOWN
from gate.model.terms import Noise

_HASH = re.compile(r"sha|md5|hash|etag|crc|incluster|version")
# Keys under which a service notes what it has made of a document.
_STAMP = re.compile(r"etag|(created|updated|modified)_?(by|on|at)|cloudwatchlog(group|stream)", re.IGNORECASE)
_TAG_BLOCK = re.compile(r"key=(\S+) ")
_ONE_WORD = re.compile(r"[\w.$-]{0,32}")


def spelling(slot: Slot) -> Noise:
    """The kind of a difference in which the judges see no edit."""
    if is_empty(slot.recorded) or is_empty(slot.live):
        return "empty"
    reordered = isinstance(slot.live, list) and identity(slot.recorded) == identity(slot.live)
    return "reordered" if reordered else "equivalent"


def moves_by_itself(knowledge: Knowledge, slot: Slot, edits: list[Edit]) -> Noise | None:
    """Noise for as long as the apply leaves the value alone."""
    weakens = any(edit.weakens for edit in edits)
    if knowledge.computed(slot.names) and not (weakens and slot.control) and not _is_major_upgrade(knowledge, slot):
        return "computed"
    if _differs_only_in_computed(knowledge, slot):
        return "computed"
    if knowledge.autoscaled(slot.names):
        return "autoscaled"
    # Provider upgrades fill controls in too, so one counts only if it turns out weaker than unset.
    if (
        slot.recorded is None
        and not replaces_content(knowledge, slot)
        and (not weakens or knowledge.state_only(slot.names))
    ):
        return "filled_in"
    return None


def _is_major_upgrade(knowledge: Knowledge, slot: Slot) -> bool:
    """A database takes minor versions by itself, and never a major one."""
    if slot.names != ("engine_version",) or not (knowledge.knows_services and slot.recorded and slot.live):
        return False
    old, new = (str(side).split(".") for side in (slot.recorded, slot.live))
    # PostgreSQL's major version is one number, and MySQL's two.
    length = 2 if min(len(old), len(new)) > 2 else 1
    return old[:length] != new[:length]


def replaces_content(knowledge: Knowledge, slot: Slot) -> bool:
    """A first hash may only be a provider's new attribute. A first script is somebody's."""
    first_hash = is_empty(slot.recorded) and _HASH.search(slot.names[-1]) is not None
    return knowledge.content(slot.names) and not first_hash


def by_hand(knowledge: Knowledge, slot: Slot, edits: list[Edit]) -> list[Edit]:
    """The edits without what the service wrote, which is noise even when every plan tries to take it back."""
    if not knowledge.knows_services:
        return edits
    in_the_code = not (is_empty(slot.planned) or slot.planned is UNKNOWN or same(slot.planned, slot.live))
    if knowledge.service_writes(slot.names) and not in_the_code and not slot.control:
        return []
    parts = [part for edit in edits for part in edit.parts]
    if parts and _same_entries(*map(structure_of, (slot.recorded, slot.live))):
        own_text = knowledge.holds_own_text(slot.names)
        if all(_is_a_stamp(one) or (not own_text and _is_a_default(knowledge, slot, one)) for one in parts):
            return []
    return [
        edit for edit in edits if not is_added_by_service(slot.control, edit) and not _is_own_tag(knowledge, slot, edit)
    ]


def _is_own_tag(knowledge: Knowledge, slot: Slot, edit: Edit) -> bool:
    """An autoscaling group has its tags as blocks."""
    found = _TAG_BLOCK.match(str(edit.new)) if slot.names == ("tag",) and edit.old is None else None
    return found is not None and knowledge.service_writes(("tags", found[1]))


def _same_entries(old: Any, new: Any) -> bool:
    """Whether no list of the document has gained or lost an entry. A service adds keys, and people add entries."""
    if isinstance(new, dict):
        return isinstance(old, dict) and all(_same_entries(item, new[key]) for key, item in old.items() if key in new)
    if isinstance(new, list):
        old = old or []
        return isinstance(old, list) and len(old) == len(new) and all(map(_same_entries, old, new))
    return True


def _is_a_default(knowledge: Knowledge, slot: Slot, part: Part) -> bool:
    """A key that was not there, with a value such as a service gives when it is told nothing."""
    old, new = part.sides
    if knowledge.service_writes((*slot.names, *part.names)) or knowledge.computed((*slot.names, *part.names)):
        return not part.is_control
    names_itself = part.names in (("id",), ("name",))
    return (old == ABSENT or old is None) and not part.edit.weakens and (names_itself or _is_plain(new))


def _is_a_stamp(part: Part) -> bool:
    old, new = part.sides
    if part.names[-1:] == ("type",):
        return str(old).lower() == str(new).lower()
    return (old == ABSENT or old is None) and _STAMP.fullmatch("".join(part.names[-1:])) is not None


def _is_plain(value: Any) -> bool:
    if isinstance(value, str):
        return _ONE_WORD.fullmatch(value) is not None
    return (
        not value
        if isinstance(value, list)
        else all(map(_is_plain, value.values()))
        if isinstance(value, dict)
        else True
    )


def _differs_only_in_computed(knowledge: Knowledge, slot: Slot) -> bool:
    """Of blocks that are compared as a whole."""
    sides = slot.recorded, slot.live
    if not knowledge.knows_services or not all(
        isinstance(side, list) and side and isinstance(side[0], dict) for side in sides
    ):
        return False
    recorded, live = (identity(_settable(knowledge, slot.names, side)) for side in sides)
    return recorded == live != identity(slot.live) or recorded == live != identity(slot.recorded)


def _settable(knowledge: Knowledge, names: Names, value: Any) -> Any:
    if isinstance(value, dict):
        inner = {key: (*names, key) for key in value}
        return {
            key: _settable(knowledge, path, value[key]) for key, path in inner.items() if not knowledge.computed(path)
        }
    return [_settable(knowledge, names, item) for item in value] if isinstance(value, list) else value
