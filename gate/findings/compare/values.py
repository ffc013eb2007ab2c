"""Comparing and describing plan values, without a schema."""

import json
from typing import Any

import msgspec

from gate.model.plan import UNKNOWN, Values

# Stands for what is inside a block or map entry that is not there. Unlike null, it was not merely unrecorded.
ABSENT: tuple[()] = ()

_encode = msgspec.json.Encoder().encode


def same(one: Any, other: Any) -> bool:
    # Python holds True equal to 1, at any depth.
    return one is other or (one == other and (isinstance(one, str) or _encode(one) == _encode(other)))


def differing(one: Values, other: Values) -> set[str]:
    """The names whose values are not the same."""
    if one is other:
        return set()
    if not one:
        return {name for name, value in other.items() if value is not None}
    unequal = {name: value for name, value in other.items() if value != one.get(name)}
    # One comparison of all the rest is far quicker than one for each name.
    if _encode(one | unequal) == _encode(other):
        return set(unequal)
    return {name for name in one.keys() | other.keys() if not same(one.get(name), other.get(name))}


def is_empty(value: Any) -> bool:
    """Null, zero, or a block of nothing else. A block with no scalar at all is a marker, like WAF's `allow {}`."""
    if isinstance(value, list):
        return not value or (len(value) == 1 and _is_zero_block(value[0]))
    return not value


def _is_zero_block(block: Any) -> bool:
    return isinstance(block, dict) and all(map(is_empty, block.values())) and any(item != [] for item in block.values())


def identity(value: Any) -> str:
    """Equal for values that differ only in order, in empty members or in the layout of embedded JSON."""
    if isinstance(value, str) and value[:1].isalnum():
        return repr(value)
    return _identity(value) if value and not is_empty(value) else ""


def alike(one: Any, other: Any) -> bool:
    """Whether the two have one identity."""
    if is_empty(one):
        return is_empty(other)
    if is_empty(other):
        return False
    if isinstance(one, list) and isinstance(other, list) and len(one) != len(other):
        return False
    return _identity(one) == _identity(other)


def _identity(value: Any) -> str:
    if isinstance(value, str):
        document = embedded_json(value)
        return repr(value) if document is None else "json" + json.dumps(document, sort_keys=True)
    if isinstance(value, dict):
        members = [f"{key!r}:{_identity(item)}" for key, item in value.items() if item and not is_empty(item)]
        return "{" + ",".join(sorted(members)) + "}"
    if isinstance(value, list):
        return "[" + ",".join(sorted(map(_identity, value))) + "]"
    return repr(int(value) if isinstance(value, float) and value.is_integer() else value)


def embedded_json(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        try:
            return msgspec.json.decode(value)
        except (msgspec.DecodeError, RecursionError):
            return None
    return None


def elements(value: Any) -> list[Any]:
    """A single value is a collection of one."""
    if isinstance(value, list):
        return value
    return [value] if value else []


def as_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_json(item) for item in value]
    if value is UNKNOWN:
        return UNKNOWN.value
    return None if value == ABSENT else value


def describe(value: Any) -> str:
    """A value as a person would write it: a block is its non-empty fields."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        fields = (f"{key}={describe(item)}" for key, item in sorted(value.items()) if not is_empty(item))
        return " ".join(fields) or "{}"
    if isinstance(value, list):
        return "[" + ", ".join(sorted(map(describe, value))) + "]"
    value = as_json(value)
    return value if isinstance(value, str) else json.dumps(value)


def quoted(value: Any) -> str:
    if value is None or value == ABSENT:
        return "unset"
    return f'"{value}"' if isinstance(value, str) else describe(value)
