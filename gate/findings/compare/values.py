"""Comparing and describing plan values, without a schema."""

import json
import pickle
from operator import countOf
from typing import Any

import msgspec

from gate.model.plan import UNKNOWN, Values

# Stands for what is inside a block or map entry that is not there. Unlike null, it was not merely unrecorded.
ABSENT: tuple[()] = ()

_encode = msgspec.json.Encoder().encode


class ByValue(bytes):
    """A hashable stand-in for a plan's value, so that a cached function can take a list or a map as its argument.

    Two of these are equal only if their values are the same, in their types too. The function reads `value`.
    """

    value: Any


def by_value(value: Any) -> ByValue:
    # JSON would take UNKNOWN for its text, and fails on half of a surrogate pair. The pickle is never loaded.
    key = ByValue(pickle.dumps(value))
    key.value = value
    return key


def same(first: Any, second: Any) -> bool:
    """Return whether two values are exactly equal, in their types too."""
    # Python holds True equal to 1, at any depth.
    return first is second or (first == second and (isinstance(first, str) or _encode(first) == _encode(second)))


def differing(first: Values, second: Values) -> set[str]:
    """The names whose values are not the same."""
    if first is second:
        return set()
    if not first:
        return {name for name, value in second.items() if value is not None}
    unequal = {name: value for name, value in second.items() if value != first.get(name)}
    # One comparison of all the rest is far quicker than one for each name.
    if _encode(first | unequal) == _encode(second):
        return set(unequal)
    return {name for name in first.keys() | second.keys() if not same(first.get(name), second.get(name))}


def is_empty(value: Any) -> bool:
    """Return whether a value is null, false, zero or empty, or is a single block of only such values.

    A block with no scalar at all is not empty: it is a marker, like WAF's `allow {}`.
    """
    if isinstance(value, list):
        return not value or (len(value) == 1 and _is_zero_block(value[0]))
    return not value


def _is_zero_block(block: Any) -> bool:
    if not isinstance(block, dict) or not all(map(is_empty, filter(None, block.values()))):
        return False
    return countOf(block.values(), []) < len(block)


def identity(value: Any) -> str:
    """Return a text by which to compare a value.

    It is equal for values that differ only in order, in empty members or in the layout of embedded JSON.
    """
    if isinstance(value, str) and value[:1].isalnum():
        return repr(value)
    return _identity(value) if value and not is_empty(value) else ""


def alike(first: Any, second: Any) -> bool:
    """Whether the two have one identity."""
    if first is second:
        return True
    if is_empty(first):
        return is_empty(second)
    if is_empty(second):
        return False
    if isinstance(first, list) and isinstance(second, list) and len(first) != len(second):
        return False
    return _identity(first) == _identity(second)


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
    """Return the object or list that a string holds as JSON, or None."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        try:
            return msgspec.json.decode(value)
        except (msgspec.DecodeError, RecursionError):
            return None
    return None


def elements(value: Any) -> list[Any]:
    """Return a value as a list. A single value becomes a list of one, unless it is empty."""
    if isinstance(value, list):
        return value
    return [value] if value else []


def as_json(value: Any) -> Any:
    """Return a value with UNKNOWN as its text and ABSENT as null."""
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
    """Describe a value for use in a phrase: a string gets quotes, and a missing value is `unset`."""
    if value is None or value == ABSENT:
        return "unset"
    return f'"{value}"' if isinstance(value, str) else describe(value)
