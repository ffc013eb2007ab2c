"""Reads a network rule as a person states it, or as a finding words it."""

import ipaddress
import re
from typing import NamedTuple

_PROTOCOLS = ("tcp", "udp", "icmp", "icmpv6")
_FILLERS = frozenset(("from", "to", "the", "on", "port", "ports", "added", "allow", "open", "traffic"))
_PORTS = re.compile(r"(\d{1,5})(?:-(\d{1,5}))?")
_LAST_PORT = 65535
# What joins two parts in 5432/tcp, tcp:5432, 10.8.0.0/16:5432 and [2001:db8::/32]:5432.
_JOINT = re.compile(r"(?<=\d)/(?=tcp|udp)|(?<=\btcp|\budp)[/:]|(?<=\]):")
_ADDRESS_WITH_PORT = re.compile(r"(\d+(?:\.\d+){3}(?:/\d+)?|/\d+):(?=\d)")
_AWS_PEER = re.compile(r"(sg|pl)-[0-9a-f]+|self")


class StatedRule(NamedTuple):
    """The parts of a network rule that a text names. A part that it leaves out is empty."""

    protocol: str
    ports: str
    peer: str
    denies: bool
    removed: bool
    # What else it says, such as the rule's number, targets or description.
    details: frozenset[str]

    @property
    def has_aws_peer(self) -> bool:
        """Says whether it names no peer, or one that a rule in AWS can have."""
        return not self.peer or bool(_network(self.peer) or _AWS_PEER.fullmatch(self.peer))

    def is_all_of(self, rule: "StatedRule") -> bool:
        """Says whether this states the rule in full."""
        return self._is_whole and self.is_part_of(rule) and rule.details <= self.details

    def is_part_of(self, rule: "StatedRule") -> bool:
        """Says whether all that this states is true of the rule. A port is TCP unless a protocol is named."""
        if self.protocol:
            same_protocol = self.protocol == rule.protocol
        else:
            same_protocol = not self.ports or rule.protocol in ("tcp", "")
        # Only a part, such as the port, can mean both the entry that went and the one that took its place.
        same_way = all(
            mine == theirs or not (mine or self._is_whole)
            for mine, theirs in ((self.denies, rule.denies), (self.removed, rule.removed))
        )
        same_traffic = self.ports in ("", rule.ports) and self.peer in ("", rule.peer)
        return same_protocol and same_way and same_traffic and (self.details <= rule.details or not rule.details)

    @property
    def _is_whole(self) -> bool:
        return bool(self.ports and self.peer)


def read_rule(text: str) -> StatedRule | None:
    """Reads one rule, in any order of its parts. Gives None for any other text, and for several rules."""
    head, *details = re.split(r"\(|(?<=\S) for (?!\d+\.\d)", text.lower().strip(), maxsplit=1)
    removed = bool(re.search(r"\bremoved\W*$", text.lower()))
    head = _JOINT.sub(" ", _ADDRESS_WITH_PORT.sub(r"\1 ", head))
    words = [word for word in re.findall(r"""[^\s,"'`\[\]]+""", head.rstrip(".")) if word not in _FILLERS]
    protocols, ports, peers = [], [], []
    for word in (word for word in words if word not in ("deny", "removed", "for")):
        if word in _PROTOCOLS:
            protocols.append(word)
        elif bounds := _PORTS.fullmatch(word):
            low, high = int(bounds[1]), int(bounds[2] or bounds[1])
            if max(low, high) > _LAST_PORT:
                return None
            ports.append("all" if (low, high) == (0, _LAST_PORT) else f"{low}-{high}")
        elif word == "all":
            ports.append(word)
        else:
            peers.append(_network(word) or word)
    # A protocol that has no name goes by its number, as in "all 50".
    if numbered := re.match(r"(?:deny )?all (\d{1,3}) ", head):
        protocols, ports = [numbered[1]], ["all"]
    if any(len(parts) > 1 for parts in (protocols, ports, peers)) or not (protocols or ports or peers):
        return None
    protocol = "".join(protocols) or ("all" if "all" in words else "")
    said = frozenset(re.findall(r"[^\s,()]+", "".join(details))) - {"removed"}
    return StatedRule(protocol, "".join(ports), "".join(peers), "deny" in words, removed, said)


def _network(word: str) -> str | None:
    try:
        return str(ipaddress.ip_network("0.0.0.0/0" if word == "anywhere" else word, strict=False))
    except ValueError:
        return None
