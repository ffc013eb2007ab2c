"""The general rules: what a write did to one attribute of the resource that it names. They do no I/O.

The first rule that fits decides:

1. Deleting the resource undoes every difference. A call that only uses it changes nothing but its status.
2. A call about another part of the resource, such as its tags, has no effect.
3. A write of one named block bears only on the differences in that block.
4. A write without a body may have made the change, and is a candidate.
5. A field that stands for the attribute gives its value, or the entries that are added or removed.
6. A body that lacks the attribute may have cleared it. It has no effect if all its fields are other attributes.
"""

import json
import re
from collections.abc import Sequence
from typing import Any

from gate.evidence.agreement import Spellings, effect_on_tag, effects_of_entries, holds, is_redacted
from gate.evidence.audit_log import INCLUDES, MAKES, MAY, OMITS, PERHAPS, UNDOES, EventEffect
from gate.evidence.fields import labelled, split, words
from gate.evidence.rest import rules
from gate.evidence.rest.rules import Effects
from gate.evidence.rest.values import effects_of_values, is_telling, plain_values
from gate.evidence.rest.vocabulary import Field, Vocabulary, fields
from gate.evidence.rest.writes import Body, Write, objects
from gate.findings.compare.values import ABSENT, describe, is_empty
from gate.findings.compare.walk import RULE
from gate.findings.drift.differences import Difference
from gate.findings.resource import Resource
from gate.model.paths import Names, parse_names, values_at

_STATUS = ("current_status", "desired_status", "status", "state", "power_state", "activation_policy", "enabled")
_ONLY_TAGS = {"tags", "location", "name", "id", "type"}
_BLOCK_KEYS = ("name", "object_id")
_LABEL = re.compile(r'\[("(?:[^"\\]|\\.)*")\]')


class AttributeRules:
    """The general rules for the differences of one attribute."""

    def __init__(self, resource: Resource, vocabulary: Vocabulary, differences: Sequence[Difference]) -> None:
        self._resource, self._vocabulary, self._differences = resource, vocabulary, differences
        self._attribute = attribute = differences[0].attribute
        self._names = attribute.names
        self._like = next(
            (side for side in (attribute.live, attribute.recorded) if side not in (None, (), "", [])), None
        )
        self._is_network = attribute.control is not None and attribute.control.judge == "network"
        self._in_map = any(
            isinstance(parent, dict) and not any(map(objects, parent.values()))
            for side in (resource.recorded, resource.live)
            for parent in (values_at(side, self._names[:-1]) if self._names[1:] else ())
        )
        # The label of the block that the attribute is in, and how many of its names lead to that block.
        labels = [found for found in _LABEL.finditer(attribute.path) if json.loads(found[1]) not in self._names]
        self._label: str | None = json.loads(labels[-1][1]) if labels else None
        self._depth = len(self._names) - len(parse_names(attribute.path[labels[-1].end() :])) if labels else 0

    def effects(self, write: Write) -> Effects:
        """Return what the write did to each difference, by the rules at the top of this module."""
        if write.verb == "delete" and not write.topic:
            return self._all(UNDOES)
        if write.verb == "use":
            return self._all(MAY if self._names[-1] in _STATUS and not self._names[1:2] else None)
        if write.topic and not (about := self._vocabulary.is_about(write.topic, self._names)):
            return self._of_another_part(write, is_known=about is False)
        if write.entry and (effects := self._of_entry(write, write.entry)):
            return effects
        if write.verb == "delete" or (write.verb == "remove" and not write.body):
            return [MAY if is_empty(each.edit.new) else None for each in self._differences]
        if write.body is None:
            return self._all(PERHAPS if write.verb == "other" else MAY)
        if self._attribute.path == RULE:
            return rules.effects_on_own_rule(write, self._resource, self._differences)
        body = {write.topic: write.body} if write.topic and write.topic not in write.body else write.body
        if self._in_map:
            return self._in_a_map(write, body) or self._without_field(write, body)
        if write.before is not None:
            return self._of_change(write.before, body) or self._without_field(write, body)
        return self._of_request(write, body) or self._without_field(write, body)

    def _all(self, effect: EventEffect | None) -> Effects:
        return [effect] * len(self._differences)

    def _of_another_part(self, write: Write, *, is_known: bool) -> Effects:
        if write.entry or write.verb in ("create", "delete") or write.topic.lower() in ("tags", "labels"):
            return self._all(None)
        field = self._vocabulary.find(write.body, self._names, self._like)
        if field and field.trust == "sure" and len(words(*self._names)) > 1 and write.verb == "update":
            return self._of_field(field, write.body)
        return self._all(None if is_known else PERHAPS)

    def _of_entry(self, write: Write, name: str) -> Effects | None:
        """Return the effects of a write of one named block, or None if the attribute's blocks have no names."""
        deletes = write.verb == "delete"
        if self._is_network:
            return rules.effects_on_entry(name, write.body, self._resource, self._differences, deletes=deletes)
        sides = [objects(side.get(self._names[0])) for side in (self._resource.recorded, self._resource.live)]
        if not any("name" in block for side in sides for block in side):
            return None if any(sides) else self._all(PERHAPS)
        old, new = (
            next((each for each in side if str(each.get("name")).lower() == name.lower()), {}) for side in sides
        )
        if old == new or (self._label and self._depth == 1 and self._label.lower() != name.lower()):
            return self._all(None)
        body = (write.body or {}) | {"name": (new or old)["name"]}
        if deletes or not new:
            effects = self._all(MAKES if deletes and not new else UNDOES)
        elif write.body is None:
            effects = self._all(MAY)
        elif self._names[1:]:
            return self._of_request(write, {write.topic: [body]}) or self._without_field(write, body)
        else:
            is_new, is_old = (
                holds(body, {key: item for key, item in each.items() if key != "id"}) for each in (new, old)
            )
            effects = [
                MAY
                if is_new is None
                else MAKES
                if is_new
                else UNDOES
                if each.edit.new or is_old is not False
                else INCLUDES
                for each in self._differences
            ]
        own = {describe(old), describe(new)}
        return [
            effect if self._names[1:] or not edit.entry or {edit.old, edit.new} & own else None
            for effect, edit in zip(effects, (each.edit for each in self._differences), strict=True)
        ]

    def _in_a_map(self, write: Write, body: Body) -> Effects | None:
        """Return the effects on one key of a map, such as a tag, or None if the body lacks the map."""
        field = self._trusted(body, self._names[:-1], None)
        if field is None:
            return None
        given = field.values[-1]
        if is_redacted(given):
            return self._all(MAY)
        given = given.get("items", given) if isinstance(given, dict) and "items" not in self._names else given
        pairs = (
            {str(pair.get("key")): pair.get("value") for pair in objects(given)} if isinstance(given, list) else given
        )
        if not isinstance(pairs, dict | None):
            return self._all(MAY)
        entries = pairs or {}
        # Null takes a key away.
        whole = write.verb in ("create", "update") and (
            write.before is None or entries.get(self._names[-1], "") is None
        )
        if write.verb != "remove":
            entries = {key: item for key, item in entries.items() if item is not None}
        effects = [
            effect_on_tag(entries, each, adding=write.verb != "remove", whole=whole) for each in self._differences
        ]
        is_whole = write.whole or write.before is not None or self._names[-1] in (pairs or ())
        # Some services merge the map that a patch gives with the one that is there.
        return effects if is_whole else [OMITS if effect == MAKES else None for effect in effects]

    def _of_request(self, write: Write, body: Body) -> Effects | None:
        """Return the effects of a request that has the attribute, or None if it has not."""
        label, depth = (self._label, self._depth) if self._label else self._lone_block(write.body or {})
        if label:
            listed = self._trusted(body, self._names[:depth], [{}])
            if listed is None:
                return None
            if not (blocks := labelled({"": [each for value in listed.values for each in objects(value)]}, label)):
                return self._all(None) if write.topic else self._of_field(listed._replace(values=[None]), body)
            if write.verb == "remove" and (is_empty(self._attribute.live) or not isinstance(self._like, list)):
                return self._all(MAKES if is_empty(self._attribute.live) else UNDOES)
            field = self._vocabulary.find(blocks, self._names, self._like, depth)
        else:
            field = self._vocabulary.find(body, self._names, self._like)
        if field is None or not self._counts(field):
            return None
        control = self._attribute.control
        if self._is_network or (control and control.judge in ("allow_list", "addresses") and objects(self._like)):
            return rules.effects_on_list(objects(field.values[0]), self._resource, self._differences)
        is_one_block = bool(write.topic and field.path == (write.topic,) and objects(self._like)[1:])
        if (write.verb in ("add", "remove") or is_one_block) and all(each.edit.entry for each in self._differences):
            values = plain_values(field, self._attribute)
            given = values if values[1:] else values[0]
            return [
                each or PERHAPS for each in effects_of_entries(given, self._differences, adding=write.verb != "remove")
            ]
        return self._all(MAY) if write.verb == "remove" else self._of_field(field, body)

    def _lone_block(self, body: Body) -> tuple[str | None, int]:
        """Return the label and depth of a list's only block, where the request has labelled blocks for that list.

        A path has no label for such a block, and the request can still be about another one.
        """
        for depth in range(len(self._names) - 1, 0, -1):
            names = self._names[:depth]
            sides = [
                [block for value in values_at(side, names) for block in objects(value)]
                for side in (self._resource.recorded, self._resource.live)
            ]
            if any(len(side) != 1 for side in sides):
                continue
            [[old], [new]] = sides
            key = next((key for key in _BLOCK_KEYS if old.get(key) and old[key] == new.get(key)), None)
            listed = self._trusted(body, names, [{}]) if key else None
            given = [objects(value) for value in listed.values if isinstance(value, list)] if listed else []
            if key and any(split(name) == split(key) for blocks in given for block in blocks for name in block):
                return str(old[key]), depth
        return None, 0

    def _of_change(self, before: Body, after: Body) -> Effects | None:
        """Return the effects of a recorded change, which has only the fields and the places in lists that changed."""
        field = self._vocabulary.find(after, self._names, self._like)
        if field is None or not self._counts(field):
            field = self._by_values(before, after)
        if field is None:
            return None
        earlier = field._replace(values=[value for path, value in fields(before) if path == field.path] or [None])
        if self._is_network:
            pairs = zip(objects(earlier.values[0]), objects(field.values[0]), strict=False)
            found = [rules.effects_of_change(*pair, self._resource, self._differences) for pair in pairs]
            return list(map(_strongest, zip(*found, strict=True))) or self._all(MAY)
        if isinstance(self._like, list):
            old, new = (plain_values(side, self._attribute)[0] for side in (earlier, field))
            added, taken = (effects_of_entries(side, self._differences, adding=side is new) for side in (new, old))
            # An entry that is on both sides has only moved in the list.
            other = MAY if objects(self._like) or not all(each.edit.entry for each in self._differences) else None
            return [
                None if first and second else first or second or other
                for first, second in zip(added, taken, strict=True)
            ]
        effects = self._of_field(field, after)
        if self._label or self._attribute.path != ".".join(self._names):
            was_recorded = Spellings(plain_values(earlier, self._attribute)).agree_with(
                Spellings(self._attribute.recorded)
            )
            return [effect if effect == MAKES and was_recorded else MAY for effect in effects]
        return self._all(None) if MAKES in effects and MAKES in self._of_field(earlier, before) else effects

    def _by_values(self, before: Body, after: Body) -> Field | None:
        """Return the field that went from the recorded value to the live one, whatever its name."""
        recorded, live = self._attribute.recorded, self._attribute.live
        if not (isinstance(live, str) and is_telling(live) and is_telling(recorded)):
            return None
        was = {path for path, value in fields(before) if value == recorded}
        return next(
            (Field(path, [live], "likely", False) for path, now in fields(after) if now == live and path in was), None
        )

    def _trusted(self, body: Body, names: Names, like: Any) -> Field | None:
        field = self._vocabulary.find(body, names, like)
        return field if field and field.trust in ("sure", "likely") else None

    def _counts(self, field: Field) -> bool:
        """Return whether the field is the attribute. Where the names leave doubt, its value must remove it."""
        return (
            field.trust in ("sure", "likely")
            or self._is_known(field)
            or (field.trust == "loose" and is_telling(self._like))
        )

    def _is_known(self, field: Field) -> bool:
        logged = Spellings(plain_values(field, self._attribute))
        sides = self._attribute.live, self._attribute.recorded
        return any(is_telling(side) and logged.agree_with(Spellings(side)) for side in sides)

    def _of_field(self, field: Field, body: Any) -> Effects:
        if field.trust not in ("sure", "likely") and not self._is_known(field):
            return self._all(MAY)
        values = plain_values(field, self._attribute, in_parts=self._vocabulary.is_renamed(self._names))
        return [*effects_of_values(values, body, self._resource, self._differences)]

    def _without_field(self, write: Write, body: Body) -> Effects:
        blocks = (self._trusted(body, self._names[:depth], [{}]) for depth in range(1, len(self._names)))
        around = [block for block in blocks if block]
        if any(is_redacted(value) for block in around for value in block.values):
            return self._all(MAY)
        cleared = is_empty(self._attribute.live)
        # Terraform shows some blocks only while they are switched on.
        comes_and_goes = ABSENT in (self._attribute.recorded, self._attribute.live)
        empty: list[Any] = [None, [], *([{"enable": False}, {"enabled": False}] if comes_and_goes else [])]
        if any(len(block.values) == 1 and block.values[0] in empty for block in around):
            return self._all(MAKES if cleared else UNDOES)
        if write.topic and not write.body:
            return self._all(MAY)
        # Some services reset what a request leaves out, and others keep it.
        resets = (write.whole and not body.keys() <= _ONLY_TAGS) or (cleared and (write.topic or around))
        is_unrelated = not (resets and write.before is None) and self._vocabulary.explains(body, self._names)
        return self._all(None if is_unrelated else PERHAPS)


def _strongest(effects: Sequence[EventEffect | None]) -> EventEffect | None:
    return next((effect for effect in (MAKES, INCLUDES, UNDOES, MAY, PERHAPS) if effect in effects), None)
