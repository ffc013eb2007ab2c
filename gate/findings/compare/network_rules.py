"""Network rules as single (protocol, ports, peer) entries, compared by the traffic that they admit."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain
from typing import Any, NamedTuple

from msgspec.structs import replace

from gate.findings.compare.edit import Edit, added, removed
from gate.findings.compare.ip_ranges import Span, is_world, span
from gate.findings.compare.rule_sets import RuleSet, Traffic
from gate.findings.compare.values import ByValue, by_value, describe, elements, is_empty, quoted
from gate.model.catalog import RuleFields
from gate.model.plan import UNKNOWN, Values, has_unknown
from gate.model.terms import Severity

ALL_PORTS = Span(0, 65535)

_WEB_PORTS = (Span(80, 80), Span(443, 443))
_PROTOCOLS = {"6": "tcp", "17": "udp", "1": "icmp", "58": "icmpv6", "-1": "all", "*": "all", "any": "all", "": "all"}
_PINGS = ("icmp", "icmpv6")
_ACCOUNT = re.compile(r"^\d{12}/")
_ADDRESS_FIELD = re.compile(r"cidr|(source|destination)_ranges|address")


class NetworkRule(NamedTuple):
    """One protocol, port range and peer of a rule, with its text and its description."""

    traffic: Traffic
    text: str
    note: str
    # Fields that the catalog does not name. They are compared too, so that no change is lost.
    rest: str


def read_rules(value: Any, fields: RuleFields, direction: str | None, own_id: Any = None) -> list[NetworkRule]:
    """Split rule blocks into distinct single rules. A peer that equals `own_id` becomes `self`."""
    rules: dict[Traffic, NetworkRule] = {}
    for element in elements(value):
        for rule in [element] if isinstance(element, NetworkRule) else _read_once(element, fields, direction, own_id):
            rules.setdefault(rule.traffic, rule)
    return list(rules.values())


def traffic_of(values: Values, fields: RuleFields, direction: str | None, own_id: Any) -> list[Traffic]:
    """Return the traffic of a rule that is a resource of its own.

    Only the rule's fields are read. Without its ids it is like many others, so the cache can answer.
    """
    parts = {name: values[name] for name in filter(_named(fields).__contains__, values)}
    is_peer = own_id in chain.from_iterable(map(elements, filter(None, parts.values())))
    rules = _read_once(parts, fields, direction, own_id if is_peer else None) if values else ()
    return [rule.traffic for rule in rules]


def may_be_public(value: Any, fields: RuleFields, direction: str | None) -> bool:
    """Whether these rules are critical if each address that is not known turns out to be the internet."""

    def at_worst(name: str, item: Any) -> Any:
        return "0.0.0.0/0" if has_unknown(item) and _ADDRESS_FIELD.search(name) else item

    unsure = [block for block in elements(value) if has_unknown(block)]
    worst = [{name: at_worst(name, item) for name, item in block.items()} for block in unsure if block is not UNKNOWN]
    rules = (rule.traffic for rule in read_rules(worst, fields, direction))
    return (UNKNOWN in unsure and direction != "egress") or any(
        rule.allow and _exposure(rule) == "critical" for rule in rules
    )


def rule_edits(
    old: list[NetworkRule], new: list[NetworkRule], among: tuple[RuleSet, RuleSet] | None = None
) -> list[Edit]:
    """Return the rules that were added, removed or edited, weighed by the traffic that is newly let in.

    `among` holds all the rules of the group before and after, where these are only some of them.
    """
    before, after = ({rule.traffic: rule for rule in rules} for rules in (old, new))
    gained = [rule for rule in new if rule.traffic not in before]
    lost = [rule for rule in old if rule.traffic not in after]
    edits = [
        edit
        for rule in new
        if before.get(rule.traffic, rule) != rule
        for edit in _side_edits(before[rule.traffic], rule)
    ]
    if not gained and not lost:
        return edits
    still_there, already_there = _in_force(lost, gained, RuleSet(before), RuleSet(after))
    equivalent = gained and lost and all(still_there) and all(already_there)
    if among:
        still_there, already_there = _in_force(lost, gained, *among)
    if equivalent and all(still_there) and all(already_there):
        return edits
    moved = {rule.traffic._replace(order=None) for rule in gained}
    for rule, redundant in zip(gained, already_there, strict=True):
        opens = rule.traffic.allow and not redundant
        edits.append(added(rule.text, rule.traffic, _exposure(rule.traffic) if opens else "medium"))
    for rule, redundant in zip(lost, still_there, strict=True):
        edit = removed(rule.text, rule.traffic, "medium" if rule.traffic.allow or redundant else "high")
        overtaken = edit.weakens and rule.traffic._replace(order=None) in moved
        edits.append(replace(edit, phrase=f"{rule.text} moved behind a rule that allows it") if overtaken else edit)
    return edits


def _side_edits(old: NetworkRule, new: NetworkRule) -> Iterator[Edit]:
    """Yield the changes to a rule's description and other fields, which leave its traffic as it is."""
    sides: tuple[tuple[str, str, Severity], ...] = ((old.note, new.note, "low"), (old.rest, new.rest, "medium"))
    for before, after, severity in sides:
        if before != after:
            phrase = f"{new.text}: {quoted(before)} changed to {quoted(after)}"
            key = (old.traffic, before), (new.traffic, after)
            yield Edit(f"{old.text} ({before})", f"{new.text} ({after})", phrase, key, severity, entry=True)


def _exposure(rule: Traffic) -> Severity:
    public = isinstance(rule.peer, Span) and is_world(rule.peer) and not rule.egress
    usual = rule.protocol in _PINGS or rule.ports in _WEB_PORTS
    return "critical" if public and not usual else "high"


def _in_force(
    lost: list[NetworkRule], gained: list[NetworkRule], before: RuleSet, after: RuleSet
) -> tuple[list[bool], ...]:
    """Whether each lost rule is still in force, and whether each gained one already was."""
    still_there = [after.in_force(rule.traffic, before) for rule in lost]
    already_there = [before.in_force(rule.traffic, after) for rule in gained]
    return still_there, already_there


def _read_once(element: Any, fields: RuleFields, direction: str | None, own_id: Any) -> Iterable[NetworkRule]:
    """Read one rule block, unless an equal one has been read.

    A group's rules are read for each pair of recorded, live and planned, and most are the same in all three.
    """
    return _read_by_value(by_value((element, own_id)), fields, direction)


@lru_cache(maxsize=16384)
def _read_by_value(block: ByValue, fields: RuleFields, direction: str | None) -> tuple[NetworkRule, ...]:
    element, own_id = block.value
    return tuple(_read(element, fields, direction, own_id))


@cache
def _named(fields: RuleFields) -> set[str]:
    return {name for names in vars(fields).values() for name in names}


def _read(element: Any, fields: RuleFields, direction: str | None, own_id: Any) -> Iterator[NetworkRule]:
    values: Values = element if isinstance(element, dict) else {}
    if any(values.get(name) is True for name in fields.disabled):
        return
    stated = next((values[name] for name in fields.direction if values.get(name) not in (None, "", UNKNOWN)), direction)
    egress = stated is True or str(stated).lower() in ("egress", "outbound")
    far, near = (fields.destinations, fields.sources) if egress else (fields.sources, fields.destinations)
    peers = _texts(values, fields.peers + far)
    if len(bounds := _texts(values, fields.address_bounds)) == 2:
        peers.append("-".join(bounds))
    if element is UNKNOWN:
        peers = [UNKNOWN.value]
    targets = tuple(sorted(target for target in _texts(values, near + fields.targets) if target != "*"))
    # A rule for some source ports decides only a part of the traffic, as one for some targets does.
    if (from_ports := sorted(_texts(values, fields.source_ports))) and not {"*", "0-65535"}.intersection(from_ports):
        targets = tuple(f"{target} from port {', '.join(from_ports)}" for target in targets or ("all",))
    order = next((int(text) for name in fields.order if (text := str(values.get(name))).isdecimal()), None)
    note = " ".join(_texts(values, fields.notes))
    named = _named(fields)
    rest = describe({key: item for key, item in values.items() if key not in named})
    blocks = [(name, block) for name in fields.verdict_blocks for block in elements(values.get(name))]
    for verdict, block in blocks or [("".join(_texts(values, fields.verdict)), values)]:
        allow = verdict.lower() != "deny"
        parts = block if isinstance(block, dict) else {}
        protocol = "".join(_texts(parts, fields.protocol)[:1]).lower()
        protocol = _PROTOCOLS.get(protocol, protocol)
        for ports in _ports(parts, fields, protocol):
            # Where sources are optional, leaving them out means everywhere.
            for peer in peers or ([] if fields.peers else ["*"]):
                # A group in another account is ACCOUNT/GROUP in some resources and GROUP in others.
                name = "self" if peer == own_id else _ACCOUNT.sub("", peer)
                traffic = Traffic(egress, allow, protocol, ports, span(name) or name, targets, order)
                yield NetworkRule(traffic, _text(traffic, name), note, rest)


def _texts(values: Values, names: Sequence[str]) -> list[str]:
    texts = []
    for name in names:
        if value := values.get(name):
            texts += [name if item is True else describe(item) for item in elements(value) if not is_empty(item)]
    return texts


def _ports(values: Values, fields: RuleFields, protocol: str) -> list[Span]:
    if fields.port_bounds and protocol in ("tcp", "udp", *_PINGS):
        low, high = (_whole_number(values.get(name)) for name in fields.port_bounds)
        if low is not None and high is not None and low >= 0:
            # For ICMP the two numbers are a type and a code.
            return [Span(low, low if protocol in _PINGS else high)]
    found = [re.fullmatch(r"(\d{1,5})(?:-(\d{1,5}))?", text) for text in _texts(values, fields.ports)]
    return [Span(int(match[1]), int(match[2] or match[1])) if match else ALL_PORTS for match in found] or [ALL_PORTS]


def _whole_number(value: Any) -> int | None:
    found = re.fullmatch(r"(-?\d{1,9})(?:\.0)?", str(value))
    return int(found[1]) if found else None


def _text(rule: Traffic, peer: str) -> str:
    ports = str(rule.ports.low) if rule.ports.low == rule.ports.high else f"{rule.ports.low}-{rule.ports.high}"
    if rule.ports == ALL_PORTS:
        what = "all traffic" if rule.protocol == "all" else f"all {rule.protocol}"
    else:
        what = f"{'port' if rule.protocol == 'all' else rule.protocol} {ports}"
    words = [what, "to" if rule.egress else "from", "anywhere" if peer == "*" else peer]
    if not rule.allow:
        words.insert(0, "deny")
    if rule.targets:
        words += ["for", ", ".join(rule.targets)]
    if rule.order:
        words.append(f"(number {rule.order})")
    return " ".join(words)
