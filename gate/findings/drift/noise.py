"""Tells a difference that nobody made by hand from one that somebody did."""

import re
from functools import lru_cache
from typing import Any

from gate.catalog.knowledge import Knowledge
from gate.findings.compare.edit import Edit, Part
from gate.findings.compare.embedded import structure_of
from gate.findings.compare.judges import is_added_by_service
from gate.findings.compare.values import ABSENT, identity, is_empty, same
from gate.findings.compare.walk import AttributeValues
from gate.model.paths import Names
from gate.model.plan import UNKNOWN
from gate.model.terms import Noise

_HASH = re.compile(r"sha|md5|hash|etag|crc|incluster|version")
# Keys under which a service notes what it has made of a document.
_STAMP = re.compile(r"etag|(created|updated|modified)_?(by|on|at)|cloudwatchlog(group|stream)", re.IGNORECASE)
_TAG_BLOCK = re.compile(r"key=(\S+) ")
_ONE_WORD = re.compile(r"[\w.$-]{0,32}")


def spelling(attribute: AttributeValues) -> Noise:
    """Return the kind of noise for a difference in which the judges see no edit."""
    if is_empty(attribute.recorded) or is_empty(attribute.live):
        return "empty"
    reordered = isinstance(attribute.live, list) and identity(attribute.recorded) == identity(attribute.live)
    return "reordered" if reordered else "equivalent"


def moves_by_itself(knowledge: Knowledge, attribute: AttributeValues, edits: list[Edit]) -> Noise | None:
    """Return the kind of noise if this attribute changes with nobody's help, and otherwise None.

    It is noise only for as long as the apply leaves the value alone.
    """
    weakens = any(edit.weakens for edit in edits)
    if (
        knowledge.computed(attribute.names)
        and not (weakens and attribute.control)
        and not _is_major_upgrade(knowledge, attribute)
    ):
        return "computed"
    if _differs_only_in_computed(knowledge, attribute):
        return "computed"
    if knowledge.autoscaled(attribute.names):
        return "autoscaled"
    # Provider upgrades fill controls in too, so one counts only if it turns out weaker than unset.
    if (
        attribute.recorded is None
        and not replaces_content(knowledge, attribute)
        and (not weakens or knowledge.state_only(attribute.names))
    ):
        return "filled_in"
    return None


def _is_major_upgrade(knowledge: Knowledge, attribute: AttributeValues) -> bool:
    """Return whether a database engine's major version changed.

    A database takes minor versions by itself, and never a major one.
    """
    if attribute.names != ("engine_version",) or not (
        knowledge.knows_services and attribute.recorded and attribute.live
    ):
        return False
    old, new = (str(side).split(".") for side in (attribute.recorded, attribute.live))
    # PostgreSQL's major version is one number, and MySQL's two.
    length = 2 if min(len(old), len(new)) > 2 else 1
    return old[:length] != new[:length]


def replaces_content(knowledge: Knowledge, attribute: AttributeValues) -> bool:
    """Return whether the difference is in content, such as a script or the hash of a function's code.

    A first hash may only be a provider's new attribute. A first script is somebody's.
    """
    first_hash = is_empty(attribute.recorded) and _HASH.search(attribute.names[-1]) is not None
    return knowledge.content(attribute.names) and not first_hash


def by_hand(knowledge: Knowledge, attribute: AttributeValues, edits: list[Edit]) -> list[Edit]:
    """The edits without what the service wrote, which is noise even when every plan tries to take it back."""
    if not knowledge.knows_services:
        return edits
    in_the_code = not (
        is_empty(attribute.planned) or attribute.planned is UNKNOWN or same(attribute.planned, attribute.live)
    )
    if knowledge.service_writes(attribute.names) and not in_the_code and not attribute.control:
        return []
    parts = [part for edit in edits for part in edit.parts]
    if parts and _same_entries(*map(structure_of, (attribute.recorded, attribute.live))):
        own_text = knowledge.holds_own_text(attribute.names)
        if all(_is_a_stamp(part) or (not own_text and _is_a_default(knowledge, attribute, part)) for part in parts):
            return []
    return [
        edit
        for edit in edits
        if not is_added_by_service(attribute.control, edit) and not _is_own_tag(knowledge, attribute, edit)
    ]


def _is_own_tag(knowledge: Knowledge, attribute: AttributeValues, edit: Edit) -> bool:
    """Return whether the edit adds a service's own tag to an autoscaling group, which has its tags as blocks."""
    found = _TAG_BLOCK.match(str(edit.new)) if attribute.names == ("tag",) and edit.old is None else None
    return found is not None and knowledge.service_writes(("tags", found[1]))


def _same_entries(old: Any, new: Any) -> bool:
    """Whether no list of the document has gained or lost an entry. A service adds keys, and people add entries."""
    if isinstance(new, dict):
        return isinstance(old, dict) and all(_same_entries(item, new[key]) for key, item in old.items() if key in new)
    if isinstance(new, list):
        old = old or []
        return isinstance(old, list) and len(old) == len(new) and all(map(_same_entries, old, new))
    return True


def _is_a_default(knowledge: Knowledge, attribute: AttributeValues, part: Part) -> bool:
    """Return whether the service wrote this part, or it is a new key with a value that looks like a default."""
    old, new = part.sides
    if knowledge.service_writes((*attribute.names, *part.names)) or knowledge.computed((*attribute.names, *part.names)):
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
    if isinstance(value, list):
        return not value
    return all(map(_is_plain, value.values())) if isinstance(value, dict) else True


@lru_cache(maxsize=1024)
def _differs_only_in_computed(knowledge: Knowledge, attribute: AttributeValues) -> bool:
    """Return whether blocks that are compared as a whole differ only in their computed fields."""
    sides = attribute.recorded, attribute.live
    if not knowledge.knows_services or not all(
        isinstance(side, list) and side and isinstance(side[0], dict) for side in sides
    ):
        return False
    recorded, live = (identity(_settable(knowledge, attribute.names, side)) for side in sides)
    return recorded == live != identity(attribute.live) or recorded == live != identity(attribute.recorded)


def _settable(knowledge: Knowledge, names: Names, value: Any) -> Any:
    if isinstance(value, dict):
        inner = {key: (*names, key) for key in value}
        return {
            key: _settable(knowledge, path, value[key]) for key, path in inner.items() if not knowledge.computed(path)
        }
    return [_settable(knowledge, names, item) for item in value] if isinstance(value, list) else value
