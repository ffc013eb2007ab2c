"""All the rules of one group, ACL or network, and the verdict that they give together."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from gate.findings.compare.ip_ranges import Span, contains, joined
from gate.model.plan import UNKNOWN

# The place of a rule among the others. Where two have one number, as Google allows, the deny comes first.
_Rank = tuple[float, bool]
_LAST: _Rank = (math.inf, True)
# Whoever lets in all of IPv4 has let in every group and service tag too.
_EVERY_HOST = Span(0, (1 << 32) - 1)


class Traffic(NamedTuple):
    """What a rule is, whatever its spelling."""

    egress: bool
    allow: bool
    protocol: str
    ports: Span
    peer: Span | str
    targets: tuple[str, ...]
    order: int | None


class RuleSet:
    """A set of network rules that can say whether they, together, have the effect of another rule."""

    def __init__(self, rules: Iterable[Traffic], strangers: Iterable[Traffic] = ()) -> None:
        """Index the rules. `strangers` can come before one of the rules, but never stand in for one."""
        own = list(rules)
        # Rules that differ only in their peer are weighed together.
        self._peers: dict[Traffic, list[Span | str]] = defaultdict(list)
        for rule in own:
            self._peers[rule._replace(peer="")].append(rule.peer)
        self._ports = [(kind.ports.low, kind.ports.high, kind) for kind in self._peers]
        self._ordered: dict[tuple[bool, bool], list[Traffic]] = defaultdict(list)
        self._first: dict[Traffic, _Rank] = {}
        for rule in sorted((traffic for traffic in (*own, *strangers) if traffic.order is not None), key=_rank):
            self._ordered[rule.egress, rule.allow].append(rule)
            self._first.setdefault(rule._replace(order=None), _rank(rule))
        self._reach: dict[tuple[Traffic, _Rank], list[tuple[list[Span], set[str]]]] = {}

    def in_force(self, rule: Traffic, home: "RuleSet") -> bool:
        """Whether these rules, together, give this rule's verdict on all the traffic that it decides in `home`."""
        key = rule._replace(peer="", order=None), self._barrier(rule, home)
        if key not in self._reach:
            self._reach[key] = self._find_reach(*key)
        return all(
            contains(spans, rule.peer)
            if isinstance(rule.peer, Span)
            else rule.peer in names or (rule.allow and contains(spans, _EVERY_HOST))
            for spans, names in self._reach[key]
        )

    def _barrier(self, rule: Traffic, home: "RuleSet") -> _Rank:
        """The first rule here that gives some of this traffic the other verdict, and does not do so at home too."""
        for other in self._ordered[rule.egress, not rule.allow]:
            if _may_meet(rule, other) and home._first.get(other._replace(order=None), _LAST) >= _rank(rule):
                return _rank(other)
        return _LAST

    def _find_reach(self, rule: Traffic, barrier: _Rank) -> list[tuple[list[Span], set[str]]]:
        """Return the peers that get this rule's verdict before `barrier`, at each port where they can shrink."""
        first, last = rule.ports.low, max(rule.ports.low, rule.ports.high)
        near = [other for low, high, other in self._ports if low <= last and first <= high]
        alike = [
            other
            for other in near
            if (other.egress, other.allow) == (rule.egress, rule.allow)
            and other.protocol in ("all", rule.protocol)
            and (not other.targets or (rule.targets and set(rule.targets) <= set(other.targets)))
            and (barrier == _LAST or _rank(other) < barrier)
        ]
        # Coverage can only lapse at the first port, or just past the end of another rule.
        ends = {other.ports.high + 1 for other in alike if rule.ports.low <= other.ports.high < rule.ports.high}
        reach = []
        for port in {rule.ports.low, *ends}:
            peers = [
                peer for other in alike if other.ports.low <= port <= other.ports.high for peer in self._peers[other]
            ]
            names = {peer for peer in peers if isinstance(peer, str)} - {UNKNOWN.value}
            reach.append((joined(peer for peer in peers if isinstance(peer, Span)), names))
        return reach


def _rank(rule: Traffic) -> _Rank:
    return math.inf if rule.order is None else rule.order, rule.allow


def _may_meet(traffic: Traffic, other: Traffic) -> bool:
    """Return whether two rules may match the same packet.

    A peer that is a name, and any target, may stand for the same hosts as another.
    """
    if not _overlap(traffic.ports, other.ports) or len({traffic.protocol, other.protocol} - {"all"}) > 1:
        return False
    return isinstance(traffic.peer, str) or isinstance(other.peer, str) or _overlap(traffic.peer, other.peer)


def _overlap(span: Span, other: Span) -> bool:
    return span.low <= other.high and other.low <= span.high
