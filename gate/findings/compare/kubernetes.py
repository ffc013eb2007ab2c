"""Judges what Kubernetes roles and network policies permit, however they are written."""

import re
from collections.abc import Callable, Iterator
from itertools import islice, product
from typing import Any, NamedTuple

from gate.catalog.knowledge import snake_case
from gate.findings.compare.edit import Edit, added, removed
from gate.findings.compare.ip_ranges import contains, is_world, span
from gate.findings.compare.values import describe, elements, is_empty
from gate.model.paths import matches
from gate.model.plan import has_unknown
from gate.model.terms import Severity

_ESCALATING_VERBS = ("*", "escalate", "bind", "impersonate")
_ESCALATING_RESOURCES = ("*", "clusterroles", "users", "groups", "serviceaccounts")
# More than this in one role or policy is compared as a whole.
_MOST = 5000


class _Permission(NamedTuple):
    """One verb on one kind of Kubernetes object."""

    verb: str
    group: str
    resource: str
    name: str

    def holds(self, other: "_Permission") -> bool:
        return all(matches(theirs, [ours]) for ours, theirs in zip(self, other, strict=True)) and (
            self.resource.startswith("/") == other.resource.startswith("/") or self.group == "*"
        )


class _Flow(NamedTuple):
    """Traffic that one rule of a network policy lets through. None is any."""

    peer: str | None
    cidr: str | None
    excepted: tuple[str, ...]
    protocol: str | None
    ports: tuple[int, int] | str | None

    def holds(self, other: "_Flow") -> bool:
        outer, inner = (span(flow.cidr or "") for flow in (self, other))
        by_address = outer and inner and contains([outer], inner) and set(self.excepted) <= set(other.excepted)
        if not (self.peer is None or self.peer == other.peer or by_address):
            return False
        if isinstance(self.ports, tuple) and isinstance(other.ports, tuple):
            by_port = self.ports[0] <= other.ports[0] and other.ports[1] <= self.ports[1]
        else:
            by_port = self.ports in (None, other.ports)
        return by_port and self.protocol in (None, other.protocol)


def rbac_edits(old: Any, new: Any) -> list[Edit] | None:
    """Return what a role's rules newly permit and no longer permit, or None if there is too much to compare."""
    return _compared(list(_permissions(old)), list(_permissions(new)), _permission_text, _permission_weight)


def network_policy_edits(old: Any, new: Any) -> list[Edit] | None:
    """Return the traffic that is newly let through or no longer is, or None if there is too much to compare."""
    return _compared(list(_flows(old)), list(_flows(new)), _flow_text, lambda flow: "high")


def _compared(
    before: list[Any], after: list[Any], text: Callable[[Any], str], weight: Callable[[Any], Severity]
) -> list[Edit] | None:
    if len(before) + len(after) > _MOST:
        return None

    def beyond(these: list[Any], those: list[Any]) -> list[Any]:
        same = set(those)
        return [
            grant for grant in dict.fromkeys(these) if grant not in same and not any(wide.holds(grant) for wide in same)
        ]

    return [
        *(added(text(grant), grant, weight(grant)) for grant in beyond(after, before)),
        *(removed(text(grant), grant, "medium") for grant in beyond(before, after)),
    ]


def _blocks(value: Any) -> list[dict[str, Any]]:
    """Return a value as a list of blocks with keys in snake case.

    A manifest has one object with keys in camel case, where a resource has a list of blocks.
    """
    found = value if isinstance(value, list) else [value] if isinstance(value, dict) else []
    return [
        {snake_case(key): item for key, item in (block if isinstance(block, dict) else {}).items()} for block in found
    ]


def _words(value: Any) -> list[str]:
    """Return a value as a list of texts. An unknown one may be anything, so it becomes `*`."""
    return ["*" if has_unknown(item) else str(item) for item in elements(value)]


def _permissions(rules: Any) -> Iterator[_Permission]:
    for rule in _blocks(rules):
        verbs, urls = _words(rule.get("verbs")), _words(rule.get("non_resource_urls"))
        names = [describe(name) for name in elements(rule.get("resource_names"))] or ["*"]
        groups = _words(rule.get("api_groups")) or [""]
        yield from islice(
            map(_Permission._make, product(verbs, groups, _words(rule.get("resources")), names)), _MOST + 1
        )
        yield from (_Permission(verb, "", f"/{url.lstrip('/')}", "*") for verb in verbs for url in urls)


def _permission_text(permission: _Permission) -> str:
    group = f" in {permission.group}" if permission.group else ""
    return f"{permission.verb} on {permission.resource}{'' if permission.name == '*' else f' {permission.name}'}{group}"


def _permission_weight(permission: _Permission) -> Severity:
    """Return critical for a permission that leads to every other, and high for the rest."""
    in_core = permission.group in ("*", "", "rbac.authorization.k8s.io")
    escalates = (
        permission.verb in _ESCALATING_VERBS and permission.resource in _ESCALATING_RESOURCES and permission.name == "*"
    )
    own_accounts = permission.verb == "*" and permission.resource == "serviceaccounts"
    return "critical" if in_core and escalates and not own_accounts else "high"


def _flows(rules: Any) -> Iterator[_Flow]:
    for rule in _blocks(rules):
        for peer, port in product(
            _blocks(rule.get("from") or rule.get("to")) or [{}], _blocks(rule.get("ports")) or [{}]
        ):
            block = next(iter(_blocks(peer.get("ip_block"))), {})
            excepted = tuple(sorted(map(describe, elements(block.get("except")))))
            selectors = [
                f"{key} {_selector(peer[key])}"
                for key in ("namespace_selector", "pod_selector")
                if _blocks(peer.get(key))
            ]
            cidr = describe(block["cidr"]) if block.get("cidr") else None
            named = (
                " ".join([cidr, *(f"except {excepted_cidr}" for excepted_cidr in excepted)] if cidr else selectors)
                or None
            )
            protocol = describe(port.get("protocol") or "TCP") if port else None
            yield _Flow(named, cidr, excepted, protocol, _ports(port))


def _selector(value: Any) -> str:
    return describe({key: item for key, item in _blocks(value)[0].items() if not is_empty(item)})


def _ports(port: dict[str, Any]) -> tuple[int, int] | str | None:
    first, last = describe(port.get("port") or ""), describe(port.get("end_port") or port.get("port") or "")
    return (int(first), int(last)) if re.fullmatch(r"[0-9]{1,5} [0-9]{1,5}", f"{first} {last}") else first or None


def _flow_text(flow: _Flow) -> str:
    ports = "-".join(map(str, dict.fromkeys(flow.ports))) if isinstance(flow.ports, tuple) else flow.ports
    peer = "anywhere" if flow.peer is None or (is_world(span(flow.peer))) else flow.peer
    return f"{' '.join(filter(None, (flow.protocol, ports))) or 'all traffic'} with {peer}"
