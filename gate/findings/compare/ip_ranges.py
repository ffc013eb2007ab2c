"""Address ranges, IPv4 and IPv6."""

import ipaddress
import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import lru_cache

from msgspec import Struct

from gate.model.holes import HOLE

# IPv6 sits above IPv4 on one line of numbers, so that the two never overlap.
_V6 = 1 << 33
_EVERYWHERE = {"*", "any", "internet", "0.0.0.0", "/0"}
_WIDE_STAND_IN = re.compile(rf"{HOLE.pattern}/([0-8])")


class Span(Struct, frozen=True, order=True):
    """A range of addresses or ports, as numbers. Both ends are included."""

    low: int
    high: int


@lru_cache(maxsize=65536)
def span(text: str) -> Span | None:
    """Read an address, a CIDR block or a range. Return None for any other peer, such as a security group."""
    if text.lower() in _EVERYWHERE:
        return Span(0, _V6 + (1 << 128) - 1)
    # With so short a prefix, it does not matter which address the apply will give.
    if wide := _WIDE_STAND_IN.fullmatch(text):
        return span(f"0.0.0.0/{wide[1]}")
    first, _, last = text.partition("-")
    try:
        low, high = ipaddress.ip_network(first, strict=False), ipaddress.ip_network(last or first, strict=False)
    except ValueError:
        return None
    if low.version != high.version or int(low[0]) > int(high[-1]):
        return None
    offset = _V6 if low.version == 6 else 0
    return Span(offset + int(low[0]), offset + int(high[-1]))


_PRIVATE = [found for text in ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7") if (found := span(text))]


def is_private(peer: Span | None) -> bool:
    return peer is not None and contains(_PRIVATE, peer)


def is_world(peer: Span | None) -> bool:
    """Return whether a range is not private and is at least a /8, or for IPv6 a /16.

    A smaller range than 0.0.0.0/0 counts, because halving that does not make it private.
    """
    if peer is None or is_private(peer):
        return False
    return peer.high - peer.low + 1 >= (1 << 112 if peer.low >= _V6 else 1 << 24)


def joined(spans: Iterable[Span]) -> list[Span]:
    """Sort the ranges, and merge those that touch or overlap."""
    result: list[Span] = []
    for piece in sorted(spans):
        if result and piece.low <= result[-1].high + 1:
            result[-1] = Span(result[-1].low, max(result[-1].high, piece.high))
        else:
            result.append(piece)
    return result


def contains(spans: list[Span], wanted: Span) -> bool:
    """Return whether one of `spans`, which must be `joined`, contains all of `wanted`."""
    index = bisect_right(spans, wanted.low, key=lambda piece: piece.low)
    return index > 0 and wanted.high <= spans[index - 1].high
