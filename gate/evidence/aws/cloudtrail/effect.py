"""Works out what one CloudTrail event did to one difference. It does no I/O.

Terms:

- A difference is one way in which an attribute's live value departs from the recorded one.
- An entry is one member of a collection, such as a network rule. Each entry that came or went is a difference.
- A write is the catalog's description of one kind of event (gate/catalog/cloudtrail.py).
- An event effect is `makes`, `includes`, `may` or `undoes` (see gate/evidence/audit_log.py). An event that has nothing
  to do with the difference has none.

match.py has already checked that the call succeeded and that it names the resource. The first rule that fits decides:

1. An event about the other direction of traffic, or about another named block, has no effect.
2. An event that gives the attribute a value (`sets` or `fixes`) makes the difference if that is the live value. It
   includes the difference if the value is another list or policy in which this entry is as it is live. Any other value
   undoes it, unless the change waits for a maintenance window. A redacted value, or a structure that cannot be
   compared, gives `may`.
3. An event that adds or removes this entry or tag (`adds` or `removes`) makes the difference if it leaves the entry as
   it is live, and undoes it otherwise.
4. An event that changes the attribute without a value to compare (`changes`) gives `may`, unless it plainly did
   something else: it takes away while the live side has a value, it only adds while the live side has none, or the live
   value is a number and the request holds only other numbers.

Example: a security group admits port 22 from 0.0.0.0/0 live, and the state has no such rule.

- AuthorizeSecurityGroupIngress for port 22 from 0.0.0.0/0 makes the difference (rule 3).
- RevokeSecurityGroupIngress for the same traffic undoes it (rule 3).
- AuthorizeSecurityGroupIngress for port 23 has no effect, because it names another entry.
- AuthorizeSecurityGroupEgress for port 22 has no effect, because it is about the other direction.
"""

import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from gate.catalog.cloudtrail import Write, audit_catalog
from gate.evidence.audit_log import EventEffect
from gate.evidence.aws.cloudtrail.records import REDACTED, TrailRecord, at
from gate.findings.compare.edit import Edit
from gate.findings.compare.network_rules import ALL_PORTS, read_rules
from gate.findings.compare.rule_sets import Traffic
from gate.findings.compare.values import ABSENT, describe, elements, embedded_json, is_empty
from gate.findings.compare.walk import AttributeValues
from gate.findings.drift.differences import Difference
from gate.findings.resource import Resource
from gate.model.paths import Names, bracketed, parse_names

_TAG_FIELDS = {"key", "value", "resourceid", "resourcetype", "propagateatlaunch"}
_PEERS = ("cidrip", "cidripv4", "cidripv6", "cidrblock", "ipv6cidrblock", "prefixlistid", "referencedgroupid")


def can_change(write: Write, names: Names) -> bool:
    """Return whether this kind of event can change the attribute at all."""
    return any(_contains(path, names) for path in write.attributes)


def event_effect(record: TrailRecord, write: Write, resource: Resource, difference: Difference) -> EventEffect | None:
    """Return what the event did to the difference, or None if it has nothing to do with it."""
    attribute = difference.attribute
    other_way = "Ingress" if _is_egress(difference) else "Egress"
    if attribute.control and attribute.control.judge == "network" and write.event.endswith(other_way):
        return None
    if write.block and not _names_block(at(record, write.block), difference, resource):
        return None
    for pattern, path in write.sets.items():
        if _contains(pattern, attribute.names) and ((values := at(record, path)) or write.whole):
            return (
                _effect_of_setting(record, values, resource, difference)
                if parse_names(pattern) == attribute.names
                else _effect_without_value(record, difference)
            )
    for pattern, text in write.fixes.items():
        if _contains(pattern, attribute.names):
            return _effect_of_value(text or None, resource, difference)
    for listed, adding in ((write.adds, True), (write.removes, False)):
        for pattern, path in listed.items():
            if _contains(pattern, attribute.names) and (
                effect := _effect_on_entry(record, write, path, adding, resource, difference)
            ):
                return effect
    if write.only_adds and is_empty(difference.edit.new):
        return None
    given = (path for pattern, path in write.changes.items() if _contains(pattern, attribute.names))
    return _effect_without_value(record, difference) if any(not path or at(record, path) for path in given) else None


def _effect_of_setting(
    record: TrailRecord, values: list[Any], resource: Resource, difference: Difference
) -> EventEffect | None:
    live = difference.attribute.live
    if values[1:] and not isinstance(live, list):
        # One value for each of several blocks, and nothing to say which is this one's.
        return EventEffect("may" if _word(live) in map(_word, values) else "undoes")
    effect = _effect_of_value(values if values[1:] else values[0] if values else None, resource, difference)
    # A change that waits for a maintenance window is not live yet, and takes nothing back.
    if effect.kind == "undoes" and at(record, "applyImmediately") == [False]:
        return None
    # An autoscaler moves a count without any event, so the last one that was set proves nothing.
    return EventEffect(effect.kind) if resource.knowledge.autoscaled(difference.attribute.names) else effect


def _effect_without_value(record: TrailRecord, difference: Difference) -> EventEffect | None:
    """Return `may`, unless the event plainly did something other than make the difference."""
    edit, live = difference.edit, difference.attribute.live
    takes_away = str(record.get("eventName")).startswith(tuple(audit_catalog().opposites))
    if takes_away and not is_empty(edit.new):
        return None if edit.entry else EventEffect("undoes")
    numbers = {str(item) for _, _, item in _leaves(record.get("requestParameters"), "") if _number(item) is not None}
    return EventEffect("undoes" if type(live) is int and live and numbers and str(live) not in numbers else "may")


def _is_egress(difference: Difference) -> bool:
    return any(isinstance(rule, Traffic) and rule.egress for rule in difference.edit.key)


def _contains(attribute: str, names: Names) -> bool:
    path = parse_names(attribute)
    return names[: len(path)] == path


def _names_block(labels: list[Any], difference: Difference, resource: Resource) -> bool:
    """Return whether one of the event's `labels` names the block that the difference is in."""
    if keyed := difference.attribute.path.partition('["')[2]:
        return any(f'["{keyed}'.startswith(bracketed(str(label))) for label in labels)
    # A list of one block has no key in its path.
    blocks = [
        block
        for side in (resource.recorded, resource.live)
        for block in elements(side.get(difference.attribute.names[0]))
    ]
    return any(isinstance(block, dict) and label in block.values() for block in blocks for label in labels)


def _effect_of_value(value: Any, resource: Resource, difference: Difference) -> EventEffect:
    attribute, knowledge = difference.attribute, resource.knowledge
    if isinstance(value, str) and REDACTED.fullmatch(value):
        return EventEffect("may")
    if attribute.control and attribute.control.judge == "policy":
        value = json.dumps(value, default=float) if isinstance(value, dict) else value
        value = unquote(value) if isinstance(value, str) and value.upper().startswith("%7B") else value
        if not attribute.edits(knowledge, attribute.live, value):
            return EventEffect("makes")
        has_it = any(edit.key == difference.edit.key for edit in attribute.edits(knowledge, attribute.recorded, value))
        return EventEffect("includes" if has_it else "undoes")
    live, logged = _spelled(attribute.live), _spelled(value)
    if logged is None or (live is None and logged):
        return EventEffect("may")
    if live == logged:
        return EventEffect("makes")
    edit = difference.edit
    if edit.entry:
        has_it = _word(edit.new) in logged if edit.new is not None else _word(edit.old) not in logged
        return EventEffect("includes" if has_it else "undoes")
    return EventEffect("undoes", None if logged == _spelled(attribute.recorded) or len(logged) > 1 else value)


def _spelled(value: Any) -> frozenset[str] | None:
    """Return a value, or a list of them, as a set of words in one spelling.

    A structure gives None, because the API and Terraform shape it differently.
    """
    items = elements(value)
    if any(isinstance(item, dict | list) or embedded_json(item) is not None for item in items):
        return None
    return frozenset(map(_word, items)) - {"false", "0"}


def _word(value: Any) -> str:
    return str(value).casefold()


def _effect_on_entry(
    record: TrailRecord, write: Write, path: str, adding: bool, resource: Resource, difference: Difference
) -> EventEffect | None:
    attribute, edit, values = difference.attribute, difference.edit, at(record, path)
    if not edit.entry and len(attribute.names) == 2 and not attribute.control:
        return _effect_on_tag(dict(_tag_pairs(values)), adding, write.whole, difference)
    gained = not is_empty(edit.new)
    named = _names_entry(values, resource, attribute, edit, whole_entry=adding)
    if not write.replaces:
        # A revocation succeeds even for a rule that is not there, and says so.
        missed = _names_entry(
            at(record, "response.unknownIpPermissionSet"), resource, attribute, edit, whole_entry=True
        )
        return EventEffect("makes" if adding == gained else "undoes") if named and not missed else None
    # Restating an entry, as when only its description is edited, is no change. So another must have given way to it.
    others = [
        other_edit
        for other_edit in attribute.edits(resource.knowledge, attribute.recorded, attribute.live)
        if is_empty(other_edit.new) == gained
    ]
    names_other = any(_names_entry(values, resource, attribute, other, whole_entry=True) for other in others)
    if gained:
        return EventEffect("makes") if named and others else EventEffect("undoes") if names_other else None
    return EventEffect("undoes") if named else EventEffect("makes") if names_other and len(others) == 1 else None


def _names_entry(
    values: list[Any], resource: Resource, attribute: AttributeValues, edit: Edit, *, whole_entry: bool
) -> bool:
    """Return whether the event's `values` name the entry that the edit adds or removes."""
    if attribute.control and attribute.control.judge == "network":
        rule = edit.key[1] or edit.key[0]
        return isinstance(rule, Traffic) and any(_same_traffic(rule, traffic) for traffic in _rules(values, resource))
    entry = edit.old if is_empty(edit.new) else edit.new
    items = [item for value in values for item in elements(value)]
    if _word(entry) in map(_word, items):
        return True
    # A block, such as a route, is added by all of its values and removed by its key.
    words = {_word(leaf) for _, _, leaf in _leaves({"": items}, "")}
    blocks = (
        element
        for side in (attribute.recorded, attribute.live)
        for element in elements(side)
        if isinstance(element, dict)
    )
    own = next(({_word(part) for part in block.values() if part} for block in blocks if describe(block) == entry), None)
    return own is not None and (own <= words if whole_entry else bool(words) and words <= own)


def _effect_on_tag(tags: dict[str, Any], adding: bool, whole: bool, difference: Difference) -> EventEffect | None:
    key, live = difference.attribute.names[1], difference.attribute.live
    absent = live is None or live == ABSENT
    if key not in tags:
        return EventEffect("makes" if absent else "undoes") if whole else None
    if adding and REDACTED.fullmatch(str(tags[key])):
        return EventEffect("undoes" if absent else "may")
    agrees = not absent and str(tags[key] or "") == describe(live) if adding else absent
    return EventEffect("makes" if agrees else "undoes")


def _tag_pairs(value: Any) -> Iterator[tuple[str, Any]]:
    """Yield each tag's key and value. Tags come as a map, as a list of keys and values, or as a list of keys."""
    if isinstance(value, list):
        for item in value:
            yield from _tag_pairs(item)
    elif isinstance(value, dict):
        fields = {name.lower().removeprefix("tag"): item for name, item in value.items()}
        yield from (
            [(str(fields["key"]), fields.get("value"))]
            if "key" in fields and fields.keys() <= _TAG_FIELDS
            else value.items()
        )
    elif isinstance(value, str):
        yield value, None


def _rules(values: list[Any], resource: Resource) -> Iterator[Traffic]:
    """Yield the traffic of EC2's permissions and ACL entries, read as if Terraform had stored them."""
    for permission in (item for value in values for item in elements(value)):
        leaves = list(_leaves(permission, ""))
        fields = {name: item for _, name, item in leaves}
        peers = [str(item) for parent, name, item in leaves if name in _PEERS or (name == "groupid" and parent)]
        stored = {
            "protocol": str(fields.get("ipprotocol", fields.get("aclprotocol", fields.get("protocol", "")))),
            "from_port": _number(fields.get("fromport", fields.get("from"))),
            "to_port": _number(fields.get("toport", fields.get("to"))),
            "cidr_blocks": peers,
            "action": fields.get("ruleaction"),
            "rule_no": _number(fields.get("rulenumber")),
        }
        rules = read_rules(stored, resource.knowledge.rule_fields, None, resource.live.get("id"))
        yield from (rule.traffic for rule in rules)
        if not rules and stored["rule_no"] is not None:
            # Deleting an ACL entry names only its number.
            yield Traffic(False, True, "", ALL_PORTS, "", (), _number(fields["rulenumber"]))


def _same_traffic(rule: Traffic, other: Traffic) -> bool:
    # The direction is the event's own, and the catalog has already matched it.
    return rule == other._replace(egress=rule.egress) or (not other.protocol and rule.order == other.order)


def _leaves(value: Any, parent: str) -> Iterator[tuple[str, str, Any]]:
    """Yield each plain value in a structure, after its parent's key and its own key in lower case."""
    for key, item in value.items() if isinstance(value, dict) else ():
        for element in item if isinstance(item, list) else [item]:
            yield from _leaves(element, key) if isinstance(element, dict) else [(parent, key.lower(), element)]


def _number(value: Any) -> int | None:
    return int(value) if re.fullmatch(r"-?\d{1,9}", str(value)) else None
