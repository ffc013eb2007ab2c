"""Compares values as the code spells them with values as the plan spells them."""

import json
from collections.abc import Callable
from typing import Any

from gate.findings.compare.values import embedded_json, is_empty
from gate.model.holes import has_hole
from gate.model.plan import UNKNOWN
from gate.plan.trace.values import text as as_text

_PROTOCOLS = {"6": "tcp", "17": "udp", "1": "icmp", "58": "icmpv6", "all": "-1"}
IDENTIFYING = ("name", "id", "key", "Sid", "rule_no", "priority", "device_name", "rulePriority")


def outline(value: Any, ordered: bool = False) -> Any:
    """Return a form of a value by which to compare what two versions of the code give."""
    if isinstance(value, str) and (document := embedded_json(value)) is not None:
        return "json", outline(document, ordered)
    if isinstance(value, dict):
        return (
            sorted((key, inner) for key, item in value.items() if (inner := outline(item, ordered)) is not None) or None
        )
    if isinstance(value, list):
        items = [repr(outline(item, ordered) or []) for item in value]
        return (items if ordered else sorted(items)) or None
    return None if value is None else _scalar(value)


def _scalar(value: Any) -> str:
    return as_text(int(value) if isinstance(value, float) and value.is_integer() else value)


def is_nothing(value: Any) -> bool:
    """Return whether a value is how a provider shows that nothing is set. False and 0 may be settings."""
    return value is None or value in ("", [], {})


def fits(coded: Any, value: Any, name: str = "") -> bool:
    """Return whether what the code gives could have become this value of the plan."""
    if coded is None or value is UNKNOWN or (isinstance(coded, str) and has_hole(coded)):
        return True
    if isinstance(coded, str) and isinstance(value, str) and embedded_json(coded) and embedded_json(value):
        return same(embedded_json(coded), embedded_json(value), holes=True)
    if isinstance(value, dict):
        return isinstance(coded, dict) and all(fits(item, value.get(key), key) for key, item in coded.items())
    if isinstance(value, list):
        items = listed(coded)
        return (not items or all(any(fits(item, other) for item in items) for other in value)) and all(
            any(fits(item, other) for other in value) for item in items
        )
    return same(coded, value, name) or (is_empty(coded) and is_empty(value))


def same(first: Any, second: Any, name: str = "", *, holes: bool = False) -> bool:
    """Return whether two values differ at most in order, and in whether a lone value stands in a list."""
    if holes and isinstance(first, str) and has_hole(first):
        return True
    if isinstance(first, list) or isinstance(second, list):
        left, right = listed(first), listed(second)
        return all(any(same(item, other, holes=holes) for other in right) for item in left) and all(
            any(same(item, other, holes=holes) for item in left) for other in right
        )
    if isinstance(first, dict) and isinstance(second, dict):
        keys = (key for key in first.keys() | second.keys() if key != "Sid" or first.get(key) or second.get(key))
        return all(same(first.get(key), second.get(key), key, holes=holes) for key in keys)
    if any(side is None or side is UNKNOWN or isinstance(side, dict) for side in (first, second)):
        return first is second
    texts = [_scalar(first), _scalar(second)]
    if name.endswith("protocol"):
        texts = [_PROTOCOLS.get(text.lower(), text.lower()) for text in texts]
    return texts[0] == texts[1]


def identical(first: Any, second: Any) -> bool:
    """Return whether two values are the same JSON. To Python, 1 equals true."""
    return json.dumps(first, sort_keys=True) == json.dumps(second, sort_keys=True)


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None or value is UNKNOWN else [value]


def paired(old: list[Any], new: list[Any], alike: Callable[[Any, Any], bool], ordered: bool) -> list[tuple[Any, Any]]:
    """Pair each new element with the old one that it was, if any. The old ones that are gone come last."""
    left = dict(enumerate(old))
    partners: dict[int, Any] = {}
    for number, now in enumerate(new):
        if (index := next((index for index, was in left.items() if alike(was, now)), None)) is not None:
            partners[number] = left.pop(index)
    rest = [number for number in range(len(new)) if number not in partners]
    lone = len(old) == len(new) == 1 or (ordered and len(left) == len(rest) == 1)
    scores = [(_likeness(was, new[number]), index, number) for index, was in left.items() for number in rest]
    for score, index, number in sorted(scores, key=lambda scored: -scored[0]):
        if index in left and number not in partners and score >= (0 if lone else 0.5):
            partners[number] = left.pop(index)
    return [*((partners.get(number), now) for number, now in enumerate(new)), *((was, None) for was in left.values())]


def _likeness(old: Any, new: Any) -> float:
    """Return how much of two blocks is the same: 1 for one name, and below 0 for values that are no blocks."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return -1
    if name := next((key for key in IDENTIFYING if old.get(key) and new.get(key)), None):
        return float(old[name] == new[name])
    keys = [key for key in old | new if old.get(key) or new.get(key)]
    return sum(same(old.get(key), new.get(key), key) for key in keys) / max(len(keys), 1)
