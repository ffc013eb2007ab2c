"""Reads the network rules in EC2's events, as if Terraform had stored them."""

import re
from collections.abc import Hashable, Iterator
from typing import Any

from gate.findings.compare.edit import Edit
from gate.findings.compare.network_rules import NetworkRule, read_rules
from gate.findings.compare.rule_sets import Traffic
from gate.findings.compare.values import elements
from gate.model.catalog import RuleFields

_PEERS = ("cidrip", "cidripv4", "cidripv6", "cidrblock", "ipv6cidrblock", "prefixlistid", "referencedgroupid")


class LoggedRules:
    """The rules at one path of an event. They have no direction, because that is the event's own."""

    def __init__(self, values: list[Any], fields: RuleFields, own_id: Any) -> None:
        self.notes: dict[Hashable, str] = {}
        for permission in (item for value in values for item in elements(value)):
            rules, number = _read(permission, fields, own_id)
            self.notes |= {_undirected(rule.traffic): rule.note for rule in rules}
            # Deleting an ACL entry names only its number.
            self.notes |= {number: ""} if number is not None and not rules else {}
        self.numbers = {rule.order for rule in self.notes if isinstance(rule, Traffic) and rule.order is not None}

    def __contains__(self, rule: Traffic) -> bool:
        return _undirected(rule) in self.notes or rule.order in self.notes

    def note_of(self, rule: Traffic) -> str | None:
        return self.notes.get(_undirected(rule))

    @property
    def keys(self) -> set[Hashable]:
        """The keys of the rules that the event can bear on (see `keys_of`)."""
        return {*self.notes, *self.numbers}


def rule_of(edit: Edit) -> Traffic | None:
    """Return the rule that an edit adds, removes or describes."""
    key = edit.key[1] or edit.key[0]
    rule = key[0] if isinstance(key, tuple) and not isinstance(key, Traffic) else key
    return rule if isinstance(rule, Traffic) else None


def keys_of(rule: Traffic) -> list[Hashable]:
    """Return the keys under which a rule waits for events, so that no event is compared with every rule."""
    return [_undirected(rule), *([] if rule.order is None else [rule.order])]


def _undirected(rule: Traffic) -> Traffic:
    return rule._replace(egress=False)


def _read(permission: Any, rule_fields: RuleFields, own_id: Any) -> tuple[list[NetworkRule], int | None]:
    leaves = list(_leaves(permission, ""))
    fields = {name: item for _, name, item in leaves}
    stored = {
        "protocol": str(fields.get("ipprotocol", fields.get("aclprotocol", fields.get("protocol", "")))),
        "from_port": _number(fields.get("fromport", fields.get("from", fields.get("type")))),
        "to_port": _number(fields.get("toport", fields.get("to", fields.get("code")))),
        "cidr_blocks": [
            str(item)
            for parent, name, item in leaves
            if name in (*_PEERS, "sourcesecuritygroupname") or (name in ("groupid", "groupname") and parent)
        ],
        "action": fields.get("ruleaction"),
        "rule_no": _number(fields.get("rulenumber")),
        "description": fields.get("description"),
    }
    return read_rules(stored, rule_fields, None, own_id), _number(fields.get("rulenumber"))


def _leaves(value: Any, parent: str) -> Iterator[tuple[str, str, Any]]:
    """Yield each plain value in a structure, after its parent's key and its own key in lower case."""
    for key, item in value.items() if isinstance(value, dict) else ():
        for element in item if isinstance(item, list) else [item]:
            yield from _leaves(element, key) if isinstance(element, dict) else [(parent, key.lower(), element)]


def _number(value: Any) -> int | None:
    return int(value) if re.fullmatch(r"-?\d{1,9}", str(value)) else None
