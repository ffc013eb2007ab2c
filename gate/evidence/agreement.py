"""Says whether a value in an audit event agrees with the live one. It does no I/O, and holds for any cloud.

An API and Terraform spell one value differently: `50.0` and `50`, `ENABLED` and true, a key's id and its full name, a
structure and a block. Where the spelling leaves doubt, the answer is `may`, which names nobody.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any
from urllib.parse import unquote

from gate.evidence.audit_log import INCLUDES, MAKES, MAY, UNDOES, EventEffect
from gate.evidence.fields import Words, as_switch, leaves, nodes, stems, words
from gate.findings.compare.edit import Edit
from gate.findings.compare.values import describe, elements, embedded_json, identity, is_empty
from gate.findings.compare.walk import AttributeValues
from gate.findings.drift.differences import Difference
from gate.findings.resource import Resource
from gate.model.paths import Names, parse_names, values_at

_REDACTED = re.compile(r"HIDDEN_DUE_TO_SECURITY_REASONS|\*{3,}|<?(redacted|sensitiveDataRemoved)>?", re.IGNORECASE)
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,30})(\.0+|\.\d*[1-9])?([eE][-+]?\d{1,2})?")
_FULL_NAME = re.compile(r"arn:(?:[^:]*:){4}(?:[^:/]*[:/])?(.+)")
_DIGEST = re.compile(r"[0-9a-f]{40}")
_NOTHING = frozenset({"", "false", "0"})


def is_redacted(value: Any) -> bool:
    return isinstance(value, str) and _REDACTED.fullmatch(value) is not None


def spelling(value: Any) -> str:
    """Return a plain value in one spelling."""
    if (switch := as_switch(value)) is not None:
        return str(switch).lower()
    if _NUMBER.fullmatch(text := str(value)):
        return format(Decimal(text).normalize(), "f")
    # DNS has quoted texts, and names that end in a dot.
    return text.casefold().strip('"').removesuffix(".")


def short_name(text: str) -> str | None:
    """Return what is left of an ARN without its service, place and type, or None for any other text."""
    return found[1] if (found := _FULL_NAME.fullmatch(text)) else None


class Spellings:
    """A set of plain values, in which a full name and its short form are the same member."""

    def __init__(self, value: Any) -> None:
        self.texts = {spelling(item) for _, item in leaves(value)} - _NOTHING
        self._short = set(map(short_name, self.texts))

    def __contains__(self, value: Any) -> bool:
        text = spelling(value)
        return text in self.texts or text in self._short or short_name(text) in self.texts

    def agree_with(self, other: "Spellings") -> bool:
        return all(text in other for text in self.texts) and all(text in self for text in other.texts)


def effects_of_value(value: Any, resource: Resource, differences: Sequence[Difference]) -> list[EventEffect]:
    """Return what setting an attribute to `value` does to each of its differences. None clears the attribute."""
    attribute = differences[0].attribute
    sides = attribute.recorded, attribute.live
    if is_redacted(value):
        return [MAY] * len(differences)
    if attribute.control and attribute.control.judge == "policy":
        return _effects_of_policy(_document(value), resource, differences)
    if any(isinstance(item, dict) for side in sides for item in elements(side)):
        return _effects_of_blocks(value, resource, differences)
    if any(embedded_json(side) is not None for side in sides):
        return [MAKES if _outline(_document(value)) == _outline(attribute.live) else UNDOES] * len(differences)
    if any(isinstance(side, list) for side in sides):
        return _effects_of_list(value, differences)
    return [_effect_of_plain_value(value, attribute)] * len(differences)


def effects_of_one_among(values: list[Any], resource: Resource, differences: Sequence[Difference]) -> list[EventEffect]:
    """Return the effects of an event that has one value for each of several blocks, and no label to tell them by."""
    attribute = differences[0].attribute
    logged = Spellings(values)
    recorded, live = (Spellings(list(values_at(side, attribute.names))) for side in (resource.recorded, resource.live))
    if not all(text in logged for text in Spellings(attribute.live).texts) or (
        logged.agree_with(recorded) and not live.agree_with(recorded)
    ):
        return [UNDOES] * len(differences)
    return [MAKES if logged.agree_with(live) and not live.agree_with(recorded) else MAY] * len(differences)


def effects_of_entries(value: Any, differences: Sequence[Difference], *, adding: bool) -> list[EventEffect | None]:
    """Return what adding or removing the entries in `value` does to each difference of a collection."""
    logged, blocks = Spellings(value), _blocks_by_text(differences[0].attribute)

    def effect(difference: Difference) -> EventEffect | None:
        gained = not is_empty(difference.edit.new)
        entry = difference.edit.new if gained else difference.edit.old
        if (block := blocks.get(str(entry))) is None:
            named: bool | None = entry in logged
        elif adding:
            named = holds(value, block)
        else:
            # A block is removed by its key, which is only some of its values.
            named = bool(logged.texts) and logged.texts <= Spellings(block).texts
        return MAY if named is None else (MAKES if adding == gained else UNDOES) if named else None

    return list(map(effect, differences))


def effect_on_tag(tags: dict[str, Any], difference: Difference, *, adding: bool, whole: bool) -> EventEffect | None:
    """Return what adding or removing these tags does to one tag. If `whole`, they replace all that were there."""
    key, live = difference.attribute.names[1], difference.attribute.live
    absent = live is None or live == ()
    if key not in tags:
        return (MAKES if absent else UNDOES) if whole else None
    if adding and is_redacted(tags[key]):
        return UNDOES if absent else MAY
    agrees = not absent and describe("" if tags[key] is None else tags[key]) == describe(live) if adding else absent
    return MAKES if agrees else UNDOES


def holds(logged: Any, block: dict[str, Any]) -> bool | None:
    """Return whether an API's structure has a block with these values, or None if that cannot be told."""
    own = _by_words(block)
    listed = (item for _, child in nodes({"": logged}) if isinstance(child, list) for item in child)
    answers = [_is_block(_by_words(part), own) for part in (logged, *listed) if isinstance(part, dict)]
    return True if True in answers else None if None in answers else False


def has_other_block(request: Any, resource: Resource, attribute: AttributeValues) -> bool:
    """Return whether the attribute is in a new block without a label, and the request plainly lacks that block.

    A grant to everyone agrees with another grant in some field, and is still not the same grant.
    """
    start, *index = re.split(r"\[\d+\]", attribute.path, maxsplit=1)
    names = parse_names(start)
    old = set(map(identity, _blocks_at(resource.recorded, names)))
    own = [
        block
        for block in (_blocks_at(resource.live, names) if index else ())
        if identity(block) not in old and attribute.live in values_at(block, attribute.names[len(names) :])
    ]
    return bool(own) and all(holds(request, block) is False for block in own)


def _by_words(block: Any) -> dict[Words, list[Any]]:
    found: dict[Words, list[Any]] = defaultdict(list)
    for key, value in leaves(block):
        if value != "":
            found[words(key) or frozenset(stems(key))].append(value)
    return found


def _is_block(logged: dict[Words, list[Any]], own: dict[Words, list[Any]]) -> bool | None:
    anywhere, agreeing, missing = Spellings(list(logged.values())), 0, 0
    for name, values in own.items():
        spelled = Spellings(values)
        if name in logged and any(map(is_redacted, logged[name])):
            return None
        if name in logged and not spelled.agree_with(Spellings(logged[name])):
            return False
        if spelled.texts and (name in logged or all(text != "true" and text in anywhere for text in spelled.texts)):
            agreeing += 1
        elif spelled.texts and any(name < longer and longer not in own for longer in logged):
            return False
        elif spelled.texts:
            missing += 1
    # A provider fills in a few defaults and ids that no request has.
    return False if agreeing < max(missing, 1) else True if agreeing >= 4 * missing else None


def _blocks_by_text(attribute: AttributeValues) -> dict[str, dict[str, Any]]:
    entries = (item for side in (attribute.recorded, attribute.live) for item in elements(side))
    return {describe(entry): entry for entry in entries if isinstance(entry, dict)}


def _document(value: Any) -> Any:
    if isinstance(value, dict | list):
        return json.dumps(value)
    return unquote(value) if isinstance(value, str) and value.upper().startswith("%7B") else value


def _outline(document: Any) -> list[tuple[Names, str]]:
    """Return each value in a JSON document with its path, in one spelling and order."""
    fields = nodes({"": embedded_json(document)})
    return sorted(
        (path, spelling(item))
        for path, value in fields
        for item in elements(value)
        if not isinstance(item, dict | list) and spelling(item) not in _NOTHING
    )


def _effects_of_policy(value: Any, resource: Resource, differences: Sequence[Difference]) -> list[EventEffect]:
    attribute = differences[0].attribute
    if not attribute.edits(resource.knowledge, attribute.live, value):
        return [MAKES] * len(differences)
    made = {edit.key for edit in attribute.edits(resource.knowledge, attribute.recorded, value)}
    return [INCLUDES if difference.edit.key in made else UNDOES for difference in differences]


def _effects_of_blocks(value: Any, resource: Resource, differences: Sequence[Difference]) -> list[EventEffect]:
    attribute = differences[0].attribute
    blocks = _blocks_by_text(attribute)
    live = _blocks_at(resource.live, attribute.names)
    if not Spellings(list(blocks.values())).texts:
        # A marker, such as `allow {}`, says all by being there.
        return [MAKES if (value is None) != bool(live) else UNDOES] * len(differences)
    if is_empty(live):
        return [UNDOES if Spellings(value).texts else MAKES] * len(differences)
    held = [holds(value, block) for block in live]

    def is_as_live(edit: Edit) -> bool | None:
        if not edit.entry:
            return False if False in held else None if None in held else True
        block = blocks.get(str(edit.old if edit.new is None else edit.new))
        there = None if block is None else holds(value, block)
        return there if there is None or edit.new is not None else not there

    answers = [is_as_live(difference.edit) for difference in differences]
    lists = (child for _, child in nodes({"": value}) if isinstance(child, list) and child)
    length = next((len(child) for child in lists if isinstance(child[0], dict) and holds(child, live[0])), 0)
    is_live = False not in (*answers, *held) and length <= len(live)
    return [MAY if answer is None else (MAKES if is_live else INCLUDES) if answer else UNDOES for answer in answers]


def _blocks_at(values: Any, names: Names) -> list[dict[str, Any]]:
    return [block for value in values_at(values, names) for block in elements(value) if isinstance(block, dict)]


def _effects_of_list(value: Any, differences: Sequence[Difference]) -> list[EventEffect]:
    live = Spellings(differences[0].attribute.live)
    logged = Spellings(value.split(",") if isinstance(value, str) and value not in live else value)
    if logged.agree_with(live):
        # A set of values does not show their order, or a change of case.
        return [MAY if live.agree_with(Spellings(differences[0].attribute.recorded)) else MAKES] * len(differences)
    # Of blocks with several fields, nothing says which field the list holds.
    agreeing = MAY if len({key for key, _ in leaves(value)}) > 1 or any(map(is_redacted, logged.texts)) else INCLUDES
    recorded = Spellings(differences[0].attribute.recorded)
    # Where the whole list is one difference, whoever made a part of it is a candidate beside whoever completed it.
    has_a_part = any((text in logged) == (text in live) for text in live.texts ^ recorded.texts)

    def effect(edit: Edit) -> EventEffect:
        if not edit.entry:
            return MAY if has_a_part else UNDOES
        return agreeing if (edit.old not in logged if edit.new is None else edit.new in logged) else UNDOES

    return [effect(difference.edit) for difference in differences]


def _effect_of_plain_value(value: Any, attribute: AttributeValues) -> EventEffect:
    given = [item for _, item in leaves(value)]
    if given[1:] or (given and isinstance(value, dict)):
        return MAY
    logged, live, recorded = Spellings(given), Spellings(attribute.live), Spellings(attribute.recorded)
    if logged.agree_with(live):
        only_spelling = logged.agree_with(recorded) and given and given[0] != attribute.live
        return UNDOES if only_spelling else MAKES
    if logged.agree_with(recorded):
        return UNDOES
    return MAY if _may_stand_for(logged.texts, live.texts) else EventEffect("undoes", given[0] if given else None)


def _may_stand_for(logged: Iterable[str], live: Iterable[str]) -> bool:
    """Return whether the logged text may lead to the live one: as an alias, without its version, or as its source."""
    return any(
        ("alias/" in given) != ("alias/" in own)
        or (short_name(own) or own).startswith((f"{given}:", f"{given}."))
        or given in ("latest", "$latest", "$default")
        or (_DIGEST.fullmatch(own) and not _DIGEST.fullmatch(given))
        for given in logged
        for own in live
    )
