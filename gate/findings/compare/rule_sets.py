"""All the rules of one group, ACL or network, and the verdict that they give together."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from gate.findings.compare.ip_ranges import Span
from gate.findings.compare.range_index import RangeIndex, Thresholds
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
    """A set of network rules that can say whether they, together, have the effect of another rule.

    The rules are sorted by rank, and a subset of them is held as the bits of a number.
    """

    def __init__(self, rules: Iterable[Traffic], strangers: Iterable[Traffic] = ()) -> None:
        """Index the rules. `strangers` can come before one of the rules, but never stand in for one."""
        own = set(rules)
        self._rules = sorted(own.union(strangers), key=_rank)
        self._first: dict[Traffic, _Rank] = {}
        self._with: dict[Hashable, int] = defaultdict(int)
        for position, rule in enumerate(self._rules):
            traits: list[Hashable] = [("protocol", rule.protocol), *(("target", name) for name in rule.targets or [""])]
            if rule in own:
                traits.append(("own", rule.egress, rule.allow))
            if rule.order is not None:
                traits.append(("numbered", rule.egress, rule.allow))
                self._first.setdefault(rule._replace(order=None), _rank(rule))
            if isinstance(rule.peer, str) and rule.peer != UNKNOWN.value:
                traits.append(("peer", rule.peer))
            for trait in traits:
                self._with[trait] |= 1 << position
        placed = list(enumerate(self._rules))
        self._ports = RangeIndex([(rule.ports, position) for position, rule in placed])
        self._peers = RangeIndex([(rule.peer, position) for position, rule in placed if isinstance(rule.peer, Span)])
        self._ranks_in: tuple[RuleSet, Thresholds] | None = None

    def in_force(self, rule: Traffic, home: "RuleSet") -> bool:
        """Whether these rules, together, give this rule's verdict on all the traffic that it decides in `home`."""
        for_its_targets = -1 if rule.targets else 0
        for name in rule.targets:
            for_its_targets &= self._with["target", name]
        usable = (
            self._with["own", rule.egress, rule.allow]
            & (self._with["protocol", "all"] | self._with["protocol", rule.protocol])
            & (self._with["target", ""] | for_its_targets)
        )
        if barriers := usable and self._barriers(rule, home):
            # Only the rules before the first barrier count.
            usable &= (barriers & -barriers) - 1
        port, last = rule.ports.low, max(rule.ports.low, rule.ports.high)
        while port <= last:
            if (reached := self._covered_up_to(rule, port, last, usable)) is None:
                return False
            port = reached + 1
        return True

    def _barriers(self, rule: Traffic, home: "RuleSet") -> int:
        """Return the rules that give some of this traffic the other verdict, and do not do so first at home too.

        A peer that is a name, and any target, may stand for the same hosts as another.
        """
        if not (found := self._with["numbered", rule.egress, not rule.allow]):
            return 0
        found &= self._ports.touching(rule.ports)
        if rule.protocol != "all":
            found &= self._with["protocol", "all"] | self._with["protocol", rule.protocol]
        if isinstance(rule.peer, Span):
            found &= self._peers.touching(rule.peer) | ~self._peers.all
        return found and found & ~self._by_rank_in(home).below(_rank(rule))

    def _by_rank_in(self, home: "RuleSet") -> Thresholds:
        """Return these rules, indexed by the rank that each has in `home`."""
        if self._ranks_in is None or self._ranks_in[0] is not home:
            ranks = (home._first.get(rule._replace(order=None), _LAST) for rule in self._rules)
            self._ranks_in = home, Thresholds((rank, position) for position, rank in enumerate(ranks))
        return self._ranks_in[1]

    def _covered_up_to(self, rule: Traffic, port: int, last: int, usable: int) -> int | None:
        """Return a port up to which the usable rules cover all of the rule's peer, or None if they do not at `port`."""
        peer = rule.peer
        if isinstance(peer, str):
            named, reached = self._ports.longest_from(port, last, usable & self._with["peer", peer])
            if named or not rule.allow:
                return reached if named else None
            peer = _EVERY_HOST
        usable &= self._ports.touching(Span(port, port))
        address = peer.low
        while address <= peer.high:
            widest, end = self._peers.longest_from(address, peer.high, usable)
            if not widest:
                return None
            address, last = end + 1, self._ports.longest_from(port, last, widest)[1]
        return last


def _rank(rule: Traffic) -> _Rank:
    return math.inf if rule.order is None else rule.order, rule.allow
