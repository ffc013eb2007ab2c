"""Walks one attribute's recorded, live and planned values together, down to the parts in which they differ."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from gate.catalog.knowledge import Knowledge, label_of, labels_a_secret
from gate.findings.compare.edit import Edit, Part
from gate.findings.compare.embedded import heading, structure_of
from gate.findings.compare.judges import Among, edits
from gate.findings.compare.spellings import spelled_like
from gate.findings.compare.values import ABSENT, identity, same
from gate.model.catalog import Control
from gate.model.holes import has_gap
from gate.model.paths import Names, bracketed, join, overlap
from gate.model.plan import UNKNOWN, Values
from gate.model.terms import worst

# The path of the attribute that stands for a whole resource, where that resource is one network rule.
RULE = "rule"


class AttributeValues(Struct, frozen=True, eq=False):
    """One attribute with its recorded, live and planned values.

    Resources of one type that have the same values in an attribute mostly share this object. It is equal only to
    itself, so it is a cheap key under which to keep what was worked out about it.
    """

    path: str
    names: Names
    recorded: Any
    live: Any
    planned: Any
    control: Control | None = None
    # Other paths that this attribute stands for: the parts of a network rule, or the merged copy of a map.
    aliases: tuple[Names, ...] = ()
    # It is in a block such as {name = "password", value = ...}.
    named_secret: bool = False
    # It is in one of several blocks, such as a container or a disk, which some side lacks altogether.
    in_passing_entry: bool = False
    in_document: bool = False

    @property
    def values(self) -> tuple[Any, Any, Any]:
        return self.recorded, self.live, self.planned

    @property
    def paths(self) -> tuple[Names, ...]:
        return self.names, *self.aliases

    def touches(self, names: Names) -> bool:
        """Return whether this attribute, or an alias of it, is at, above or beneath the path."""
        return any(overlap(names, path) for path in self.paths)

    def edits(self, knowledge: Knowledge, old: Any, new: Any, among: Among = None) -> list[Edit]:
        """Return what changed in this attribute from `old` to `new`, leaving out mere changes of spelling."""
        if same(old, new):
            return []
        if knowledge.knows_services and same(old, new := spelled_like(old, new, dns=knowledge.holds_dns_names)):
            return []
        found = edits(self.control, old, new, knowledge.rule_fields, among)
        if self.in_passing_entry and new in (ABSENT, None):
            # What protected the entry is not missed once the entry is gone.
            found = [replace(edit, severity="medium") for edit in found]
        if found and not self.control:
            found = _by_path(knowledge, self.names, old, new, found)
        if (
            not found
            and self._order_matters(knowledge)
            and identity(old) == identity(new)
            and _order(old) != _order(new)
        ):
            found = [Edit(old, new, "reordered", (_order(old), _order(new)))]
        if not self.control and knowledge.cosmetic(self.names):
            if self.names[0] in knowledge.copies and (old, new) in ((ABSENT, ""), ("", ABSENT)):
                found = [Edit(old, new, 'set to ""' if new == "" else "removed", (old, new))]
            found = [replace(edit, severity="low") for edit in found]
        return sorted(found, key=lambda edit: edit.phrase) if found[1:] else found

    def _order_matters(self, knowledge: Knowledge) -> bool:
        """Return whether a new order of this list is a change.

        Services return many lists in any order, so it counts only where the apply puts it back.
        """
        if knowledge.is_set(self.names):
            return False
        if self.control or self.live == self.planned or not all(isinstance(side, list) for side in self.values):
            return False
        return sorted(map(repr, self.live)) == sorted(map(repr, self.planned))


def _by_path(knowledge: Knowledge, names: Names, old: Any, new: Any, whole: list[Edit]) -> list[Edit]:
    """The edits of a string that holds JSON or YAML, with what differs inside it, and weighed by that."""
    if new is UNKNOWN and knowledge.holds_containers(names):
        unsure = replace(whole[0], severity="high")
        return [replace(unsure, parts=(Part("", (), unsure, (None, new), is_control=True, unsure=True),))]
    # Helm takes a list of documents.
    if not isinstance(new, str) and not (isinstance(new, list) and knowledge.carries(names)):
        return whole
    before, after = structure_of(old), structure_of(new)
    if after is None or (before is None and old):
        return whole
    if json.dumps(before, sort_keys=True) == json.dumps(after, sort_keys=True):
        return [] if heading(old) == heading(new) else whole
    inside = walk(knowledge, AttributeValues("", names, before, before, after, in_document=True))
    parts = [part for attribute in inside for part in _parts(knowledge, attribute, len(names))]
    # Of a new document, only what is weak is worth telling apart from the rest.
    parts = parts if old else [part for part in parts if part.edit.weakens]
    severity = worst([whole[0].severity, *(part.edit.severity for part in parts)])
    return [replace(whole[0], severity=severity, parts=tuple(parts)), *whole[1:]]


def _parts(knowledge: Knowledge, attribute: AttributeValues, depth: int) -> Iterator[Part]:
    """Yield the edits of one attribute inside a document. The first `depth` of its names lead to the document."""
    if (
        attribute.planned == ABSENT
        and knowledge.holds_containers(attribute.names[:1])
        and _is_container_default(attribute)
    ):
        return
    unknown = has_gap(str(attribute.planned))
    new = UNKNOWN if unknown and attribute.control else attribute.planned
    # In the place of a whole container, a gap can hide anything.
    hides = unknown and knowledge.holds_containers(attribute.names)
    unsure = hides or (new is UNKNOWN and attribute.control is not None and attribute.control.severity == "critical")
    for edit in attribute.edits(knowledge, attribute.live, new):
        weighed = replace(edit, severity="high") if hides else edit
        sides = attribute.live, attribute.planned
        yield Part(
            attribute.path,
            attribute.names[depth:],
            weighed,
            sides,
            attribute.control is not None,
            attribute.named_secret,
            unsure,
        )


def _is_container_default(attribute: AttributeValues) -> bool:
    """Return whether the live value is one that ECS fills in when the code leaves it out."""
    return (attribute.names[-1], attribute.live) in (("essential", True), ("protocol", "tcp"), ("cpu", 0))


def _order(value: list[Any]) -> tuple[str, ...]:
    return tuple(identity([item]) for item in value)


def walk(knowledge: Knowledge, attribute: AttributeValues, called: str = "") -> Iterable[AttributeValues]:
    """Descend into maps and blocks, and stop at each control or plain value that differs."""
    if same(attribute.recorded, attribute.live) and same(attribute.live, attribute.planned):
        return ()
    values = attribute.values
    if control := knowledge.control(attribute.names, values, called, in_document=attribute.in_document):
        return (replace(attribute, control=control),)
    present = [value for value in values if value and value is not UNKNOWN]
    if not present or not isinstance(present[0], dict | list):
        return (attribute,)
    if all(isinstance(value, dict) for value in present):
        return _walk_map(knowledge, attribute, present)
    if all(isinstance(value, list) and all(isinstance(item, dict) for item in value) for value in present):
        # Nothing below differs when only the order does, and that is still counted as noise.
        return list(_walk_blocks(knowledge, attribute, present)) or (attribute,)
    return (attribute,)


def _walk_map(knowledge: Knowledge, attribute: AttributeValues, maps: list[Values]) -> Iterator[AttributeValues]:
    secret = attribute.named_secret or any(map(labels_a_secret, maps))
    called = label_of(maps[0]) if len(set(map(label_of, maps))) == 1 else ""
    unrecorded = ABSENT if knowledge.cosmetic(attribute.names) else None
    for key in sorted({key for value in maps for key in value}):
        values = [
            value.get(key, ABSENT) if isinstance(value, dict) else unrecorded if value is None else value or ABSENT
            for value in attribute.values
        ]
        child = AttributeValues(join(attribute.path, key), (*attribute.names, key), values[0], values[1], values[2])
        child = replace(child, named_secret=secret, in_document=attribute.in_document)
        yield from walk(knowledge, child, called if key == "value" else "")


def _walk_blocks(
    knowledge: Knowledge, attribute: AttributeValues, lists: list[list[Values]]
) -> Iterator[AttributeValues]:
    """Pair the blocks of the three sides, by a key field where there is one, and walk each pair."""
    sides = [value if isinstance(value, list) else [] for value in attribute.values]
    single = all(len(side) <= 1 for side in sides)
    field = _key_field(knowledge, attribute.names, lists)
    if single and (not field or all(sides)):
        labelled = [dict(zip([""], side, strict=False)) for side in sides]
    elif field:
        labelled = [{bracketed(str(block[field])): block for block in side} for side in sides]
    else:
        shared = set.intersection(*({identity(block) for block in side} for side in sides))
        rest = [[block for block in side if identity(block) not in shared] for side in sides]
        # The blocks of a list are paired in their order. A set has none.
        rest = rest if knowledge.is_set(attribute.names) is False else [sorted(side, key=identity) for side in rest]
        if not any(knowledge.holds_control(attribute.names, side, if_removed=True) for side in rest):
            yield attribute
            return
        labelled = [{f"[{index}]": block for index, block in enumerate(side)} for side in rest]
    for label in sorted({label for side in labelled for label in side}):
        blocks = [
            side.get(label, value if value is None or value is UNKNOWN else ABSENT)
            for side, value in zip(labelled, attribute.values, strict=True)
        ]
        child = replace(attribute, path=attribute.path + label, recorded=blocks[0], live=blocks[1], planned=blocks[2])
        whole = [block for block in blocks if isinstance(block, dict)]
        everywhere = all(isinstance(block, dict) or block is UNKNOWN for block in blocks)
        inside = everywhere or any(knowledge.holds_control(attribute.names, block) for block in whole)
        found = list(_walk_map(knowledge, child, whole)) if inside else []
        if not everywhere and (field or not single or knowledge.is_set(attribute.names)) and not label_of(whole[0]):
            found = [replace(inner, in_passing_entry=inner.names not in knowledge.controls) for inner in found]
        # A block that comes or goes is one entry, unless its fields tell of that.
        if everywhere or any(identity(value) for inner in found for value in inner.values):
            yield from found
        else:
            wrapped = [[block] if isinstance(block, dict) else block for block in blocks]
            yield replace(attribute, recorded=wrapped[0], live=wrapped[1], planned=wrapped[2])


def _key_field(knowledge: Knowledge, names: Names, lists: list[list[Values]]) -> str | None:
    """Return the field that identifies each block of a list, or None if no field does."""
    listed = knowledge.entry.keys.get(".".join(names))
    for field in [listed] if listed else ["name", "id"]:
        keys = [[block.get(field) for block in blocks] for blocks in lists]
        usable = all(isinstance(key, str | int) and key != "" for side in keys for key in side)
        if usable and all(len(set(side)) == len(side) for side in keys):
            return field
    return None
