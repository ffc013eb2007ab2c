"""Finds the field of an API request that holds a Terraform attribute, by the words in their names. It does no I/O.

`retention_in_days` and `retentionInDays` have the same words, and so have `logging_config.bucket` and `Logging.Bucket`.
Nothing here is particular to one cloud.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from gate.findings.compare.values import embedded_json
from gate.model.paths import Names

Words = frozenset[str]

_WORD = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")
_COMPOUND = re.compile(r"\b(cloud(?= (?:watch|front|trail))|auto(?= scal)|node(?= group)|life(?= cycle)) ")
_ABBREVIATIONS = {"lb": "load balancer", "alb": "load balancer", "ttl": "time to live", "num": "number"}
_ABBREVIATIONS |= {"maximum": "max", "minimum": "min", "authorization": "auth", "authentication": "auth"}
_LABELS = ("key", "name", "path", "attribute", "attributename", "parametername", "optionname")
_VALUES = ("value", "attributevalue", "parametervalue")
_SWITCHES = {"true": True, "enabled": True, "active": True, "false": False, "disabled": False, "inactive": False}
_SWITCHES |= {"running": True, "stopped": False}


@lru_cache(maxsize=16384)
def split(name: str) -> tuple[str, ...]:
    """Split a name in any style into lower-case words: `dBInstanceARNs` gives ("db", "instance", "arns")."""
    return tuple(word.lower() for word in _WORD.findall(name[:1].upper() + name[1:]))


@lru_cache(maxsize=16384)
def stems(name: str) -> tuple[str, ...]:
    """Return a name's words without their endings, so that `policies` is `policy` and `logging` is `logs`."""
    text = _COMPOUND.sub(r"\1", " ".join(_ABBREVIATIONS.get(word, word) for word in split(name)))
    short = (re.sub(r"(.)\1$", r"\1", re.sub(r"(?<=...)(ing|ed)s?$", "", word)) for word in text.split())
    return tuple(re.sub(r"y$", "i", re.sub(r"(?<=..)[es]+$", "", word)) for word in short)


# Words that one name may have and the other lack, without a change of meaning.
_FILLERS = frozenset(
    stems(
        "enable is status state config configuration settings specification options attributes input request info "
        "id identifier arn name url list set items value in of for to from with on json document text "
        "preferred new update seconds"
    )
)


@lru_cache(maxsize=16384)
def words(*names: str) -> Words:
    """Return the words that carry the meaning of these names."""
    return frozenset(stem for name in names for stem in stems(name)) - _FILLERS


# Too common to say which of a resource's parts is meant.
_COMMON = words("description type mode policy role version")


def as_switch(value: Any) -> bool | None:
    """Return whether a value such as true or "ENABLED" means on, or None if it is no switch."""
    return _SWITCHES.get(str(value).lower()) if isinstance(value, bool | str) else None


def nodes(value: Any, path: Names = ()) -> Iterator[tuple[Names, Any]]:
    """Yield every field in a structure with its path. A pair such as {key: K, value: V} is also a field named K."""
    for item in value if isinstance(value, list) else [value]:
        if not isinstance(item, dict):
            continue
        if pair := as_pair(item):
            yield (pair[0],), pair[1]
            yield from [((*path, pair[0]), pair[1])] if path else ()
        for key, child in item.items():
            yield (*path, key), child
            if isinstance(child, dict | list):
                yield from nodes(child, (*path, key))


def as_pair(item: dict[str, Any]) -> tuple[str, Any] | None:
    """Return the name and the value of a setting that is given as a pair, or as an operation of a JSON patch."""
    lower = {key.lower(): child for key, child in item.items()}
    label = next((lower[key] for key in _LABELS if isinstance(lower.get(key), str)), None)
    given = [lower[key] for key in _VALUES if key in lower] or [None] * (lower.get("op") == "remove")
    return (label, given[0]) if label and given else None


def leaves(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each plain value in a structure, after the nearest key that says what it is."""
    if isinstance(value, dict):
        for name, item in value.items():
            yield from leaves(item, key if key and name.lower() in ("items", "value", "values") else name)
    elif isinstance(value, list):
        for item in value:
            yield from leaves(item, key)
    elif value is not None and value != ():
        yield key, value


class Field(NamedTuple):
    """The values that a request gives for an attribute. There are several if the field is in a list of blocks."""

    values: list[Any]
    # The names agree in full, and not only in a word.
    sure: bool
    # One name has all the words of the other, as `routing.http2.enabled` has those of `enable_http2`.
    likely: bool = False


def find_field(request: Any, names: Names, like: Any, subject: Words, topic: Words = frozenset()) -> Field | None:
    """Return the field whose name is nearest to the attribute's, or None if no name comes near.

    `like` is a value of the attribute. `subject` has the words for the resource itself, which either name may leave
    out, and `topic` has those that the operation's name adds to each of its fields.
    """
    wanted, last = words(*names), _last_words(names)
    found: dict[tuple[int, bool, int, int], list[Any]] = {}
    letters = "".join(split(names[-1]))
    for logged_path, value in nodes(request):
        # The same letters can be split into other words, as in `maxvCpus`.
        path = (*logged_path[:-1], names[-1]) if logged_path[-1].lower() == letters else logged_path
        given, end = words(*path), _last_words(path)
        unlike = set(stems(path[-1])) ^ set(stems(names[-1]))
        if last:
            near = bool((end or topic) & (last - subject or last))
        else:
            both_switches = as_switch(like) is not None and as_switch(value) is not None
            near = end <= subject and (stems(names[-1])[-1:] == stems(path[-1])[-1:] or both_switches)
        if near and _can_hold(value, like):
            extra = (given | topic if last <= _COMMON else given) - wanted - subject
            missing = wanted - given - topic - subject
            doubtful = bool(extra and missing) or last <= _COMMON or bool(missing and names[1:])
            found.setdefault((len(extra | missing), doubtful, len(unlike), len(path)), []).append(value)
    if not found:
        return None
    distance, doubtful, *_ = nearest = min(found)
    return Field(found[nearest], sure=not distance, likely=distance == 1 and not doubtful)


def labelled(value: Any, label: str) -> list[dict[str, Any]]:
    """Return the blocks in a structure that have this label as one of their own values."""
    blocks = [value, *(item for _, child in nodes(value) for item in (child if isinstance(child, list) else [child]))]
    return [block for block in blocks if isinstance(block, dict) and label in map(str, _plain_values(block.values()))]


def _plain_values(values: Iterable[Any]) -> Iterator[Any]:
    return (value for value in values if not isinstance(value, dict | list))


def _last_words(path: Names) -> Words:
    """Return the words of the last name, or of the one before where that is only `enabled` or the like."""
    return words(path[-1]) or words(*path[-2:])


def _can_hold(value: Any, like: Any) -> bool:
    """Return whether a field's value is of the same kind as the attribute's."""
    if value in (None, "", [], {}) or like is None:
        return True
    if isinstance(like, bool):
        return as_switch(value) is not None
    if embedded_json(like) is not None:
        return isinstance(value, dict | list) or str(value).lstrip().startswith(("{", "[", "%7", "HIDDEN", "***"))
    if isinstance(like, dict) or (isinstance(like, list) and any(isinstance(item, dict) for item in like)):
        return isinstance(value, dict | list)
    if isinstance(like, list):
        return not isinstance(value, bool)
    return not isinstance(value, dict) and (not isinstance(value, bool) or as_switch(like) is not None)
