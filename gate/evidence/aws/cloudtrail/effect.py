"""What an event says about one difference."""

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


def covered(write: Write, names: Names) -> bool:
    """Whether this kind of event can change the attribute at all."""
    return any(_covers(path, names) for path in write.attributes)


def said(record: TrailRecord, write: Write, resource: Resource, difference: Difference) -> EventEffect | None:
    """None when the event has no bearing on this difference."""
    attribute = difference.attribute
    other_way = "Ingress" if _is_egress(difference) else "Egress"
    if attribute.control and attribute.control.judge == "network" and write.event.endswith(other_way):
        return None
    if write.block and not _is_about(at(record, write.block), difference, resource):
        return None
    for pattern, path in write.sets.items():
        if _covers(pattern, attribute.names) and ((values := at(record, path)) or write.whole):
            return (
                _set(record, values, resource, difference)
                if parse_names(pattern) == attribute.names
                else _may(record, difference)
            )
    for pattern, text in write.fixes.items():
        if _covers(pattern, attribute.names):
            return _compared(text or None, resource, difference)
    for listed, adding in ((write.adds, True), (write.removes, False)):
        for pattern, path in listed.items():
            if _covers(pattern, attribute.names) and (
                found := _entry(record, write, path, adding, resource, difference)
            ):
                return found
    if write.only_adds and is_empty(difference.edit.new):
        return None
    given = (path for pattern, path in write.changes.items() if _covers(pattern, attribute.names))
    return _may(record, difference) if any(not path or at(record, path) for path in given) else None


def _set(record: TrailRecord, values: list[Any], resource: Resource, difference: Difference) -> EventEffect | None:
    live = difference.attribute.live
    if values[1:] and not isinstance(live, list):
        # One value for each of several blocks, and nothing to say which is this one's.
        return EventEffect("may" if _word(live) in map(_word, values) else "undoes")
    found = _compared(values if values[1:] else values[0] if values else None, resource, difference)
    # A change that waits for a maintenance window is not live yet, and takes nothing back.
    if found.kind == "undoes" and at(record, "applyImmediately") == [False]:
        return None
    # An autoscaler moves a count without any event, so the last one that was set proves nothing.
    return EventEffect(found.kind) if resource.knowledge.autoscaled(difference.attribute.names) else found


def _may(record: TrailRecord, difference: Difference) -> EventEffect | None:
    """The value cannot be compared, but the event can still be plainly about something else."""
    edit, live = difference.edit, difference.attribute.live
    takes_away = str(record.get("eventName")).startswith(tuple(audit_catalog().opposites))
    if takes_away and not is_empty(edit.new):
        return None if edit.entry else EventEffect("undoes")
    numbers = {str(item) for _, _, item in _leaves(record.get("requestParameters"), "") if _number(item) is not None}
    return EventEffect("undoes" if type(live) is int and live and numbers and str(live) not in numbers else "may")


def _is_egress(difference: Difference) -> bool:
    return any(isinstance(rule, Traffic) and rule.egress for rule in difference.edit.key)


def _covers(attribute: str, names: Names) -> bool:
    path = parse_names(attribute)
    return names[: len(path)] == path


def _is_about(labels: list[Any], difference: Difference, resource: Resource) -> bool:
    if keyed := difference.attribute.path.partition('["')[2]:
        return any(f'["{keyed}'.startswith(bracketed(str(label))) for label in labels)
    # A list of one block has no key in its path.
    blocks = [
        block
        for side in (resource.recorded, resource.live)
        for block in elements(side.get(difference.attribute.names[0]))
    ]
    return any(isinstance(block, dict) and label in block.values() for block in blocks for label in labels)


def _compared(value: Any, resource: Resource, difference: Difference) -> EventEffect:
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
    ours, theirs = _spelled(attribute.live), _spelled(value)
    if theirs is None or (ours is None and theirs):
        return EventEffect("may")
    if ours == theirs:
        return EventEffect("makes")
    edit = difference.edit
    if edit.entry:
        has_it = _word(edit.new) in theirs if edit.new is not None else _word(edit.old) not in theirs
        return EventEffect("includes" if has_it else "undoes")
    return EventEffect("undoes", None if theirs == _spelled(attribute.recorded) or len(theirs) > 1 else value)


def _spelled(value: Any) -> frozenset[str] | None:
    """A value or a list of them, in one spelling. None for a structure, which the API and Terraform shape apart."""
    items = elements(value)
    if any(isinstance(item, dict | list) or embedded_json(item) is not None for item in items):
        return None
    return frozenset(map(_word, items)) - {"false", "0"}


def _word(value: Any) -> str:
    return str(value).casefold()


def _entry(
    record: TrailRecord, write: Write, path: str, adding: bool, resource: Resource, difference: Difference
) -> EventEffect | None:
    attribute, edit, values = difference.attribute, difference.edit, at(record, path)
    if not edit.entry and len(attribute.names) == 2 and not attribute.control:
        return _tag(dict(_pairs(values)), adding, write.whole, difference)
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
        one
        for one in attribute.edits(resource.knowledge, attribute.recorded, attribute.live)
        if is_empty(one.new) == gained
    ]
    names_other = any(_names_entry(values, resource, attribute, other, whole_entry=True) for other in others)
    if gained:
        return EventEffect("makes") if named and others else EventEffect("undoes") if names_other else None
    return EventEffect("undoes") if named else EventEffect("makes") if names_other and len(others) == 1 else None


def _names_entry(
    values: list[Any], resource: Resource, attribute: AttributeValues, edit: Edit, *, whole_entry: bool
) -> bool:
    if attribute.control and attribute.control.judge == "network":
        rule = edit.key[1] or edit.key[0]
        return isinstance(rule, Traffic) and any(_same_traffic(rule, traffic) for traffic in _rules(values, resource))
    entry = edit.old if is_empty(edit.new) else edit.new
    items = [item for value in values for item in elements(value)]
    if _word(entry) in map(_word, items):
        return True
    # A block, such as a route, is added by all of its values and removed by its key.
    words = {_word(leaf) for _, _, leaf in _leaves({"": items}, "")}
    blocks = (one for side in (attribute.recorded, attribute.live) for one in elements(side) if isinstance(one, dict))
    own = next(({_word(part) for part in block.values() if part} for block in blocks if describe(block) == entry), None)
    return own is not None and (own <= words if whole_entry else bool(words) and words <= own)


def _tag(tags: dict[str, Any], adding: bool, whole: bool, difference: Difference) -> EventEffect | None:
    key, live = difference.attribute.names[1], difference.attribute.live
    absent = live is None or live == ABSENT
    if key not in tags:
        return EventEffect("makes" if absent else "undoes") if whole else None
    if adding and REDACTED.fullmatch(str(tags[key])):
        return EventEffect("undoes" if absent else "may")
    agrees = not absent and str(tags[key] or "") == describe(live) if adding else absent
    return EventEffect("makes" if agrees else "undoes")


def _pairs(value: Any) -> Iterator[tuple[str, Any]]:
    """Tags come as a map, as a list of keys and values, or as a list of keys."""
    if isinstance(value, list):
        for item in value:
            yield from _pairs(item)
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
    """EC2's permissions and ACL entries, read as if Terraform had stored them."""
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
    for key, item in value.items() if isinstance(value, dict) else ():
        for one in item if isinstance(item, list) else [item]:
            yield from _leaves(one, key) if isinstance(one, dict) else [(parent, key.lower(), one)]


def _number(value: Any) -> int | None:
    return int(value) if re.fullmatch(r"-?\d{1,9}", str(value)) else None
