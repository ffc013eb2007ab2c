"""Works out the steps that take an attribute's value in the code from one of the plan's values to another.

The steps are always worked out from what the code now gives. So there are none once the code is right.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from gate.findings.compare.values import embedded_json, is_empty
from gate.findings.resource import Resource
from gate.fix.likeness import IDENTIFYING, fits, identical, is_nothing, listed, paired, same
from gate.fix.refusal import RefusedError
from gate.fix.steps import Into, Path, Step
from gate.fix.writing import Blocks, is_canonical
from gate.model.holes import has_hole
from gate.model.paths import Names, overlap
from gate.model.plan import UNKNOWN

# Providers compare these as JSON, so that neither spaces nor the order of keys count.
_JSON_NAME = re.compile(r"polic|json|definition|document|pattern|dashboard_body")
# Providers show these as 0 when they are not set, and refuse 0 in the code.
_NEVER_ZERO = ("datapoints_to_alarm", "iops", "rotation_period_in_days", "throughput")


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
    # The code has `name = [...]`, and no blocks. An object in such a list must have all its attributes.
    as_attribute: bool = False

    def steps(self, coded: Any) -> Iterator[Step]:
        """Yield the steps that are left. Each is for the code as it is, so only one may be taken."""
        return self._steps(coded, self.old, self.new, _Place((self.name,), (self.name,)))

    def has_steps(self) -> bool:
        """Return whether `old` and `new` differ in anything that code can set."""
        as_old = replace(self, kept=True, reverting=False)
        return next(as_old.steps(_known(self.old)), None) is not None

    def most_steps(self) -> int:
        """Return how many steps the goal can need at most. Each sets, adds or drops some part of its two values."""
        return _parts(self.old) + _parts(self.new)

    def _steps(self, coded: Any, old: Any, new: Any, place: _Place) -> Iterator[Step]:
        if self._alike(old, new, place) or (old is UNKNOWN and coded is None) or not self._is_wanted(place.names):
            return
        if isinstance(coded, str) and has_hole(coded) and coded != new and embedded_json(coded) is None:
            raise RefusedError(f"The gate cannot work out what the code gives for {_named(place)}.")
        old = coded if old is UNKNOWN else old
        if not place.in_document and (inside := self._as_documents(coded, old, new, place)):
            steps = self._steps(*inside)
            if first := next(steps, None):
                yield from (first, *steps)
            elif not (inside[3].in_policy or self.resource.knowledge.holds_containers(place.names)):
                yield from _exact_steps(*inside)
        elif isinstance(coded, dict) and isinstance(new, dict | None) and (new or not place.in_document):
            yield from self._members(coded, old, new or {}, place._replace(literal=True))
        elif isinstance(new, dict) and coded is None and not place.in_document:
            yield from self._members({}, old, new, place._replace(literal=True))
        elif isinstance(coded, list) and (
            isinstance(new, list) or (new is not None and place.in_policy) or not (new or place.literal)
        ):
            yield from self._items(coded, listed(old or None), listed(new or None), place)
        elif isinstance(coded, dict) and isinstance(new, list) and len(new) == 1 == len(listed(old)):
            # JSON writes a lone block as an object.
            yield from self._members(coded, listed(old)[0], new[0], place)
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
        if new == 0 and name in _NEVER_ZERO and not place.in_document:
            wanted = None
        if wanted is None and not place.literal and place.names == ("name",):
            raise RefusedError("The provider read no name, and the code can hardly do without one.")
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
        # In the pairs below, None stands for an element that is not there.
        if None in old or None in new:
            raise RefusedError(f"A list in {_named(place)} holds null, and the gate cannot tell what code gives that.")
        ordered = not place.in_policy and (place.in_document or self.resource.knowledge.is_set(place.names) is False)
        pairs = paired(old, new, lambda first, second: self._alike(first, second, place), ordered)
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
        planned = listed(_at(self.resource.planned, place.names)) if not self.kept else coded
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
        unchanged = [key for key in item if self._alike(was.get(key), now.get(key), place.into(key))]
        return all(fits(item[key], now.get(key), key) for key in unchanged)

    def _could_be(self, item: Any, value: Any, place: _Place) -> bool:
        return same(item, value, holes=True) if place.in_document else fits(item, value)

    def _gives(self, coded: Any, value: Any, place: _Place) -> bool:
        """Return whether the code certainly gives all of a value."""
        if isinstance(value, str) and embedded_json(value) and not place.in_document:
            return coded == value or (self._is_json(value, place) and same(embedded_json(coded), embedded_json(value)))
        if place.in_document or not isinstance(value, dict | list):
            return same(coded, value, str(place.path[-1])) and (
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
            return same(old, new) or (place.path[-1] == "Sid" and not old and not new)
        if isinstance(old, list) and isinstance(new, list) and len(old) == len(new) and old:
            if place.in_document or self.resource.knowledge.is_set(place.names) is False:
                return all(self._alike(was, now, place.into(0)) for was, now in zip(old, new, strict=True))
            return all(any(self._alike(was, now, place.into(0)) for was in old) for now in new)
        if isinstance(old, list) or isinstance(new, list):
            return not old and not new
        return same(old, new, str(place.path[-1])) or (not place.literal and is_empty(old) and is_empty(new))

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
        was = listed(old)[0] if len(value) == 1 and len(listed(old)) == 1 else {}
        elements = [self._element(item, place, was) for item in value]
        # A plan has an empty list for blocks that are not there, and null for an attribute.
        return elements if old is None and self.resource.action == "update" else Blocks(elements)

    def _like_others(self, value: Any, coded: list[Any], old: list[Any], place: _Place) -> Any:
        """Return a new element, with only those of its empty attributes that its neighbours show to be needed."""
        element = self._element(value, place)
        others = [other for other in coded if isinstance(other, dict)]
        if place.literal or not isinstance(value, dict) or not (others or self.as_attribute):
            return element
        for key, item in value.items():
            if item or not self._is_settable(place.into(key)):
                continue
            if all(key in other for other in others):
                element.setdefault(key, item if isinstance(item, int) else None)
            elif item is False and not any(other.get(key) is True for other in old):
                element.pop(key, None)
        return element

    def _element(self, value: Any, place: _Place, old: Any = None) -> Any:
        if place.literal or not isinstance(value, dict):
            return value
        rules, was = self.resource.knowledge.rule_fields, old or {}
        # Zero is a port, a switch may be required or on by default, and a tag must have its value, if an empty one.
        switches = (key for key, item in value.items() if item is False and key not in rules.peers)
        zeroed = (key for key, item in value.items() if item == 0 and was.get(key) and key not in _NEVER_ZERO)
        required = {
            *rules.port_bounds,
            *switches,
            *zeroed,
            *(["value"] if value.get("key") or value.get("name") else []),
        }
        return {
            key: self._settable(item, place.into(key), was.get(key) or [])
            for key, item in sorted(value.items(), key=lambda pair: pair[0] not in IDENTIFYING)
            if self._is_settable(place.into(key)) and (item or (key in required and item is not None))
        }

    def _disagrees(self, place: _Place, coded: Any) -> str:
        if has_hole(str(coded)):
            return f"The gate cannot work out what the code gives for {_named(place)}."
        return (
            f"The code gives {_named(place)} a value that is neither the one before the change nor the one after it. "
            "Choose between them, or plan again if the code is newer than the plan."
        )


def _exact_steps(coded: Any, old: Any, new: Any, place: _Place) -> Iterator[Step]:
    """Yield the steps for what counts in JSON but not in a policy: order, repeats, a null, and "1" against 1."""
    if identical(old, new) or identical(coded, new) or (isinstance(coded, str) and has_hole(coded)):
        return
    if all(isinstance(side, dict) for side in (coded, old, new)) and all(
        (key in coded) == (key in new) for key in old | new if key not in old or key not in new or old[key] != new[key]
    ):
        for key in new:
            yield from _exact_steps(coded.get(key), old.get(key), new[key], place.into(key))
    elif all(isinstance(side, list) and len(side) == len(new) for side in (new, coded, old)):
        for index, sides in enumerate(zip(coded, old, new, strict=True)):
            yield from _exact_steps(sides[0], sides[1], sides[2], place.into(index))
    else:
        yield Step("set", place.path, new, place.names, ordered=True)


def _at(values: Any, names: Names) -> Any:
    """Return the elements of the lists at a path, or of every list in the document that is there."""
    if isinstance(values, str):
        return list(_elements(embedded_json(values)))
    if isinstance(values, list):
        return [item for value in values for item in listed(_at(value, names))] if names else values
    return _at(values.get(names[0]), names[1:]) if names and isinstance(values, dict) else values


def _elements(document: Any) -> Iterator[Any]:
    for item in document.values() if isinstance(document, dict) else document if isinstance(document, list) else ():
        yield item
        yield from _elements(item)


def _parts(value: Any) -> int:
    """Count a value and all that is inside it, also in text that holds JSON."""
    value = embedded_json(value) or value
    if isinstance(value, dict):
        return 1 + sum(map(_parts, value.values()))
    return 1 + sum(map(_parts, value)) if isinstance(value, list) else 1


def _known(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _known(item) for key, item in value.items()}
    return list(map(_known, value)) if isinstance(value, list) else None if value is UNKNOWN else value


def _named(place: _Place) -> str:
    # Deeper names can be the keys of a map, which may be as secret as its values.
    return place.names[0]
