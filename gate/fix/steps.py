"""The small steps that take an attribute's value in the code from one of the plan's values to another.

The steps are always worked out from what the code now gives. So there are none once the code is right.
"""

import enum
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from gate.findings.compare.values import embedded_json, is_empty
from gate.findings.resource import Resource
from gate.fix.refusal import RefusedError
from gate.fix.writing import Blocks, canonical, is_canonical
from gate.model.holes import has_hole
from gate.model.paths import Names, overlap
from gate.model.plan import UNKNOWN
from gate.plan.trace.values import text as as_text


class Into(enum.Enum):
    DOCUMENT = "the JSON that a text holds"


# Names, indexes and Into.DOCUMENT.
Path = tuple[Any, ...]

# Providers compare these as JSON, so that neither spaces nor the order of keys count.
_JSON_NAME = re.compile(r"polic|json|definition|document|pattern|dashboard_body")
_PROTOCOLS = {"6": "tcp", "17": "udp", "1": "icmp", "58": "icmpv6", "all": "-1"}
_IDENTIFYING = ("name", "id", "key", "Sid", "rule_no", "priority", "device_name", "rulePriority")


class Step(NamedTuple):
    """One change of a value. To set None is to unset. The path of an add or a drop ends with an index."""

    kind: Literal["set", "add", "drop"]
    path: Path
    value: Any = None
    # The attribute's path as the plan names it.
    names: Names = ()
    ordered: bool = False

    def at(self, *path: Any) -> "Step":
        return self._replace(path=path)

    def applied(self, value: Any) -> Any:
        """Return what this step makes of a value."""
        if not self.path:
            return self.value
        first, inner = self.path[0], self.at(*self.path[1:])
        if first is Into.DOCUMENT:
            return canonical(inner.applied(embedded_json(value)))
        if not isinstance(first, int):
            members = value if isinstance(value, dict) else {}
            return members | {first: inner.applied(members.get(first))}
        items = list(value) if isinstance(value, list) else []
        if inner.path or self.kind == "set":
            items[first : first + 1] = [inner.applied(next(iter(items[first:]), None))]
        else:
            items[first : first + (self.kind == "drop")] = [self.value] * (self.kind == "add")
        return items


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
        return _same(embedded_json(coded), embedded_json(value), holes=True)
    if isinstance(value, dict):
        return isinstance(coded, dict) and all(fits(item, value.get(key), key) for key, item in coded.items())
    if isinstance(value, list):
        items = _listed(coded)
        return (not items or all(any(fits(item, other) for item in items) for other in value)) and all(
            any(fits(item, other) for other in value) for item in items
        )
    return _same(coded, value, name) or (is_empty(coded) and is_empty(value))


def _same(first: Any, second: Any, name: str = "", *, holes: bool = False) -> bool:
    """Return whether two values differ at most in order, and in whether a lone value stands in a list."""
    if holes and isinstance(first, str) and has_hole(first):
        return True
    if isinstance(first, list) or isinstance(second, list):
        left, right = _listed(first), _listed(second)
        return all(any(_same(item, other, holes=holes) for other in right) for item in left) and all(
            any(_same(item, other, holes=holes) for item in left) for other in right
        )
    if isinstance(first, dict) and isinstance(second, dict):
        keys = (key for key in first.keys() | second.keys() if key != "Sid" or first.get(key) or second.get(key))
        return all(_same(first.get(key), second.get(key), key, holes=holes) for key in keys)
    if any(side is None or side is UNKNOWN or isinstance(side, dict) for side in (first, second)):
        return first is second
    texts = [_scalar(first), _scalar(second)]
    if name.endswith("protocol"):
        texts = [_PROTOCOLS.get(text.lower(), text.lower()) for text in texts]
    return texts[0] == texts[1]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None or value is UNKNOWN else [value]


class _Place(NamedTuple):
    path: Path
    names: Names
    # In a map or a document, an empty value is a value, and not the lack of one.
    literal: bool = False
    in_document: bool = False
    in_policy: bool = False

    def into(self, key: str | int) -> "_Place":
        names = self.names if self.in_document or isinstance(key, int) else (*self.names, key)
        return self._replace(path=(*self.path, key), names=names)


@dataclass(frozen=True)
class Goal:
    """One top-level attribute of one resource, whose value in the code has to go from `old` to `new`."""

    resource: Resource
    name: str
    old: Any
    new: Any
    # The paths that the finding is about. Nothing else of the attribute is touched.
    paths: Sequence[Names]
    # The plan leaves the value alone whatever the code says, so the code need not agree with `old`.
    kept: bool = False
    reverting: bool = False

    def steps(self, coded: Any) -> Iterator[Step]:
        """Yield the steps that are left. Each is for the code as it is, so only one may be taken."""
        return self._steps(coded, self.old, self.new, _Place((self.name,), (self.name,)))

    def has_steps(self) -> bool:
        """Return whether `old` and `new` differ in anything that code can set."""
        as_old = replace(self, kept=True, reverting=False)
        return next(as_old.steps(_known(self.old)), None) is not None

    def _steps(self, coded: Any, old: Any, new: Any, place: _Place) -> Iterator[Step]:
        if self._alike(old, new, place) or (old is UNKNOWN and coded is None) or not self._is_wanted(place.names):
            return
        if isinstance(coded, str) and has_hole(coded) and coded != new and embedded_json(coded) is None:
            raise RefusedError(f"The gate cannot work out what the code gives for {_named(place)}.")
        old = coded if old is UNKNOWN else old
        if not place.in_document and (inside := self._as_documents(coded, old, new, place)):
            yield from self._steps(*inside)
        elif isinstance(coded, dict) and isinstance(new, dict | None) and (new or not place.in_document):
            yield from self._members(coded, old, new or {}, place._replace(literal=True))
        elif isinstance(new, dict) and coded is None and not place.in_document:
            yield from self._members({}, old, new, place._replace(literal=True))
        elif isinstance(coded, list) and (
            isinstance(new, list) or (new is not None and place.in_policy) or not (new or place.literal)
        ):
            yield from self._items(coded, _listed(old or None), _listed(new or None), place)
        elif isinstance(coded, dict) and isinstance(new, list) and len(new) == 1 == len(_listed(old)):
            # JSON writes a lone block as an object.
            yield from self._members(coded, _listed(old)[0], new[0], place)
        else:
            yield from self._whole(coded, old, new, place)

    def _members(self, coded: dict[str, Any], old: Any, new: dict[str, Any], place: _Place) -> Iterator[Step]:
        was = old if isinstance(old, dict) else {}
        for key in new | was:
            yield from self._steps(coded.get(key), was.get(key), new.get(key), place.into(key))

    def _whole(self, coded: Any, old: Any, new: Any, place: _Place) -> Iterator[Step]:
        name = str(place.path[-1])
        wanted = new
        if not place.literal and is_nothing(new):
            # Unset, a description or an attribute that the code never had would get the provider's default.
            spelled_out = self.resource.knowledge.cosmetic(place.names) or not self.resource.declared(place.names)
            wanted = "" if new == "" and spelled_out and not self.kept else None
        # A provider shows 0 for a number that is not set, and may refuse it in the code.
        is_zero = self.kept and not place.literal and type(new) is int and not new
        if coded is None and (wanted is None or is_zero):
            if self.reverting or (not self.kept and not place.literal and not self.resource.declared(place.names)):
                raise RefusedError(f"The code does not set {_named(place)}, and cannot ask for it to be empty.")
            return
        if coded is not None and wanted is not None and self._gives(coded, wanted, place):
            return
        if not self.kept and not (fits(coded, old, name) and (coded is not None or not place.literal or old is None)):
            raise RefusedError(self._disagrees(place, coded))
        yield Step("set", place.path, self._settable(wanted, place, old), place.names)

    def _items(self, coded: list[Any], old: list[Any], new: list[Any], place: _Place) -> Iterator[Step]:
        ordered = not place.in_policy and (place.in_document or self.resource.knowledge.is_set(place.names) is False)
        pairs = _paired(old, new, lambda first, second: self._alike(first, second, place), ordered)
        free, found = dict(enumerate(coded)), {}
        # What the code already has claims its element first, so that nothing is added twice.
        for test in (self._is_new, self._is_old, self._is_between):
            for number, (was, now) in enumerate(pairs):
                fitting = (index for index, item in free.items() if number not in found and test(item, was, now, place))
                if (index := min(fitting, key=lambda index: has_hole(str(coded[index])), default=None)) is not None:
                    found[number] = index
                    del free[index]
        if len(coded) == len(pairs) == 1 and None not in pairs[0] and isinstance(coded[0], dict):
            found, free = {0: 0}, {}
        planned = _listed(_at(self.resource.planned, place.names)) if not self.kept else coded
        if any(has_hole(str(item)) or not any(fits(item, other) for other in planned) for item in free.values()):
            raise RefusedError(self._disagrees(place, list(free.values())))
        position, left = 0, False
        for number, (was, now) in enumerate(pairs):
            index = found.get(number)
            if index is None and was is None:
                left = True
                path = *place.path, position if ordered else len(coded)
                yield Step("add", path, self._like_others(now, coded, old, place), place.names, ordered)
            elif index is None and now is not None and not self._alike(was, now, place):
                raise RefusedError(self._disagrees(place, None))
            elif index is not None and now is None:
                left = True
                yield Step("drop", (*place.path, index), None, place.names)
            elif index is not None and isinstance(now, dict) and isinstance(coded[index], dict):
                position = index + 1
                yield from self._members(coded[index], was or now, now, place.into(index))
            elif index is not None:
                position = index + 1
        indexes = [found[number] for number in sorted(found)]
        if ordered and not left and indexes != sorted(indexes) and all(None not in pair for pair in pairs):
            yield Step("set", place.path, self._settable(new, place, old), place.names, ordered=True)

    def _is_new(self, item: Any, was: Any, now: Any, place: _Place) -> bool:
        if now is None or was is None:
            return now is not None and self._gives(item, now, place)
        return self._could_be(item, now, place)

    def _is_old(self, item: Any, was: Any, now: Any, place: _Place) -> bool:
        return was is not None and self._could_be(item, was, place)

    def _is_between(self, item: Any, was: Any, now: Any, place: _Place) -> bool:
        """Return whether an element is a block on which some of the steps have been taken."""
        if not all(isinstance(side, dict) for side in (item, was, now)):
            return False
        same = [key for key in item if self._alike(was.get(key), now.get(key), place.into(key))]
        return all(fits(item[key], now.get(key), key) for key in same)

    def _could_be(self, item: Any, value: Any, place: _Place) -> bool:
        return _same(item, value, holes=True) if place.in_document else fits(item, value)

    def _gives(self, coded: Any, value: Any, place: _Place) -> bool:
        """Return whether the code certainly gives all of a value."""
        if isinstance(value, str) and embedded_json(value) and not place.in_document:
            return coded == value or (self._is_json(value, place) and _same(embedded_json(coded), embedded_json(value)))
        if place.in_document or not isinstance(value, dict | list):
            return _same(coded, value, str(place.path[-1])) and (
                place.in_policy or isinstance(coded, list) == isinstance(value, list)
            )
        wanted = self._element(value, place) if isinstance(value, dict) else self._settable(value, place, [])
        return fits(coded, value) and fits(wanted, coded)

    def _alike(self, old: Any, new: Any, place: _Place) -> bool:
        if isinstance(old, dict) and isinstance(new, dict):
            inner = (place.into(key) for key in old | new)
            return all(
                self._alike(old.get(at.path[-1]), new.get(at.path[-1]), at)
                or not self._is_settable(at)
                or old.get(at.path[-1]) is UNKNOWN
                for at in (at._replace(literal=at.literal or self._is_map(place)) for at in inner)
            )
        if place.in_policy:
            return _same(old, new) or (place.path[-1] == "Sid" and not old and not new)
        if isinstance(old, list) and isinstance(new, list) and len(old) == len(new) and old:
            if place.in_document or self.resource.knowledge.is_set(place.names) is False:
                return all(self._alike(was, now, place.into(0)) for was, now in zip(old, new, strict=True))
            return all(any(self._alike(was, now, place.into(0)) for was in old) for now in new)
        if isinstance(old, list) or isinstance(new, list):
            return not old and not new
        return _same(old, new, str(place.path[-1])) or (not place.literal and is_empty(old) and is_empty(new))

    def _is_map(self, place: _Place) -> bool:
        return self.resource.knowledge.cosmetic(place.names) and place.names[-1].endswith(("tags", "labels"))

    def _as_documents(self, coded: Any, old: Any, new: Any, place: _Place) -> tuple[Any, Any, Any, _Place] | None:
        documents = list(map(embedded_json, (coded, old, new)))
        if None in documents or not (self._is_json(new, place) and self._is_json(old, place)):
            return None
        is_policy = isinstance(documents[2], dict) and "Statement" in documents[2]
        inside = _Place((*place.path, Into.DOCUMENT), place.names, True, True, is_policy)
        return documents[0], documents[1], documents[2], inside

    def _is_json(self, text: str, place: _Place) -> bool:
        return '"Statement"' in text or _JSON_NAME.search(place.names[-1]) is not None or is_canonical(text)

    def _is_wanted(self, names: Names) -> bool:
        return any(overlap(names, path) for path in self.paths) and self._is_settable(_Place((), names))

    def _is_settable(self, place: _Place) -> bool:
        knowledge = self.resource.knowledge
        return place.in_document or not (knowledge.read_only(place.names) or place.names[-1] in knowledge.merged)

    def _settable(self, value: Any, place: _Place, old: Any) -> Any:
        """Return a value as the code would have it. A block has neither its empty nor its read-only attributes."""
        if place.literal or not (isinstance(value, list) and value and isinstance(value[0], dict)):
            return value
        was = _listed(old)[0] if len(value) == 1 and len(_listed(old)) == 1 else {}
        elements = [self._element(item, place, was) for item in value]
        # A plan has an empty list for blocks that are not there, and null for an attribute.
        return elements if old is None and self.resource.action == "update" else Blocks(elements)

    def _like_others(self, value: Any, coded: list[Any], old: list[Any], place: _Place) -> Any:
        """Return a new element, with those of its empty attributes that its neighbours show to be needed."""
        element = self._element(value, place)
        others = [other for other in coded if isinstance(other, dict)]
        if place.literal or not isinstance(value, dict) or not others:
            return element
        for key, item in value.items():
            if key in element or not self._is_settable(place.into(key)):
                continue
            if item is False and any(other.get(key) is True for other in old):
                element[key] = item
            elif all(key in other for other in others):
                # An attribute that takes objects takes them only with all their attributes.
                element[key] = item if isinstance(item, int) else None
        return element

    def _element(self, value: Any, place: _Place, old: Any = None) -> Any:
        if place.literal or not isinstance(value, dict):
            return value
        rules, was = self.resource.knowledge.rule_fields, old or {}
        # Zero is a port, and `enabled = false` is the point of its block.
        switches = (key for key, item in value.items() if item is False and ("enable" in key or was.get(key)))
        required = {*rules.port_bounds, *switches}
        return {
            key: self._settable(item, place.into(key), was.get(key) or [])
            for key, item in sorted(value.items(), key=lambda pair: pair[0] not in _IDENTIFYING)
            if self._is_settable(place.into(key)) and (item or (key in required and item is not None))
        }

    def _disagrees(self, place: _Place, coded: Any) -> str:
        if has_hole(str(coded)):
            return f"The gate cannot work out what the code gives for {_named(place)}."
        return (
            f"The code gives {_named(place)} a value that is neither the one before the change nor the one after it. "
            "Choose between them, or plan again if the code is newer than the plan."
        )


def _paired(old: list[Any], new: list[Any], alike: Callable[[Any, Any], bool], ordered: bool) -> list[tuple[Any, Any]]:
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
    if name := next((key for key in _IDENTIFYING if old.get(key) and new.get(key)), None):
        return float(old[name] == new[name])
    keys = [key for key in old | new if old.get(key) or new.get(key)]
    return sum(_same(old.get(key), new.get(key), key) for key in keys) / max(len(keys), 1)


def _at(values: Any, names: Names) -> Any:
    """Return the elements of the lists at a path, or of every list in the document that is there."""
    if isinstance(values, str):
        return list(_elements(embedded_json(values)))
    if isinstance(values, list):
        return [item for value in values for item in _listed(_at(value, names))] if names else values
    return _at(values.get(names[0]), names[1:]) if names and isinstance(values, dict) else values


def _elements(document: Any) -> Iterator[Any]:
    for item in document.values() if isinstance(document, dict) else document if isinstance(document, list) else ():
        yield item
        yield from _elements(item)


def _known(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _known(item) for key, item in value.items()}
    return list(map(_known, value)) if isinstance(value, list) else None if value is UNKNOWN else value


def _named(place: _Place) -> str:
    # Deeper names can be the keys of a map, which may be as secret as its values.
    return place.names[0]
