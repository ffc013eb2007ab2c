"""Pairs the fields of a request with a resource's attributes, by the words in their names. It does no I/O.

A field stands for an attribute only if it is not nearer to another one. So `containerDeleteRetentionPolicy.days` is
never taken for `delete_retention_policy.days`.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from gate.evidence.fields import Words, as_switch, split, stems, words
from gate.evidence.rest.writes import objects
from gate.findings.resource import Resource
from gate.model.paths import Names, overlap

# `sure`: the names have the same words. `likely`: they differ in little. `loose`: one has the words of the other.
# `faint`: they share a word.
Trust = Literal["sure", "likely", "loose", "faint"]

_FILLERS = words("properties profile body resource desired spec supports allow disable gb sec")
_TAGS = ("tags", "labels")
_SYNONYMS = {"authentication": "auth", "administrator": "admin", "minimal": "min"}
_ABOUT_THE_CALL = words("location region zone project parent type kind etag fingerprint mask provisioning self link")


class Field(NamedTuple):
    """What a request gives for an attribute. There are several values if the field is in a list of blocks."""

    path: Names
    values: list[Any]
    trust: Trust
    # One of the two names is a negation, as `disableLocalAuth` is of `local_auth_enabled`.
    negated: bool


class Vocabulary:
    """The names of one resource's attributes. `renamed` gives the API's name for those that are quite unlike it."""

    def __init__(self, resource: Resource, renamed: Mapping[str, str]) -> None:
        self._own, self._renamed = _meaning(resource.type.partition("_")[2]), renamed
        self._paths = {path for side in (resource.recorded, resource.live) for path in _attribute_paths(side)}
        self._distances: dict[Names, dict[Names, int]] = {}

    def is_renamed(self, names: Names) -> bool:
        return names[-1] in self._renamed

    def find(self, body: Any, names: Names, like: Any, start: int = 0) -> Field | None:
        """Return the field that is nearest to an attribute, of which `like` is a value.

        If the body is one block of the attribute, `start` says how many of the names lead to that block.
        """
        found: dict[tuple[int, int, Names], tuple[Trust, Names, list[Any]]] = {}
        for path, value in fields(body):
            if not _can_hold(value, like) or (_is_in_tags(path) and not any(name.endswith(_TAGS) for name in names)):
                continue
            for spelled in self._spellings(names[start:]):
                if (near := self._nearness(path, spelled)) and not self._is_anothers(names[:start] + path, names, near):
                    unlike = len(set(stems(path[-1])) ^ set(stems(spelled[-1])))
                    found.setdefault((near[0], unlike, path), (near[1], spelled, []))[2].append(value)
                    break
        if not found:
            return None
        nearest = min(found)
        trust, spelled, values = found[nearest]
        return Field(nearest[2], values, trust, _is_negation(nearest[2][-1]) != _is_negation(spelled[-1]))

    def explains(self, body: Any, names: Names) -> bool:
        """Return whether every value in the body plainly belongs to an attribute other than this one."""
        return all(
            self._is_anothers(path, names, (99, "faint"))
            or (as_switch(value) is None and self._words(*path) <= _ABOUT_THE_CALL)
            or path[0] in _TAGS
            or _is_in_tags(path)
            for path, value in fields(body)
            if not objects(value)
        )

    def is_about(self, topic: str, names: Names) -> bool | None:
        """Return whether a part of the resource is this attribute, is another one (False), or neither (None)."""
        if topic.lower() in _TAGS:
            return any(name.endswith(topic.lower()) for name in names[:2]) and not names[0].startswith(
                ("source", "target")
            )
        said = self._words(topic) or _meaning(topic)

        def shared(path: Names) -> int:
            return max(len(said & _meaning(*spelled)) for spelled in self._spellings(path))

        others = max((shared(path) for path in self._paths if len(path) == 1 and path[0] != names[0]), default=0)
        return shared(names) >= others if shared(names) or others else None

    def _spellings(self, names: Names) -> tuple[Names, ...]:
        theirs = tuple(step for name in names for step in self._renamed.get(name, name).split("."))
        return (names,) if theirs == names else (theirs, names)

    def _words(self, *names: str) -> Words:
        return _meaning(*names) - self._own

    def _nearness(self, path: Names, names: Names) -> tuple[int, Trust] | None:
        given, wanted = self._words(*path), self._words(*names)
        end, last = (self._words(each[-1]) or self._words(*each[-2:]) for each in (path, names))
        distance = len(given ^ wanted)
        if not (end and last):
            ends = {_without_polarity(each[-1]) for each in (path, names)}
            is_switch = names[-1] == "enabled" and path[-1] in ("state", "status")
            return (0, "sure") if not distance and (len(ends) == 1 or is_switch) else None
        if end.isdisjoint(last):
            return None
        if not distance:
            return 0, "sure"
        same_place = given <= wanted or wanted <= given or bool((given - end) & (wanted - last))
        if end == last and (distance == 1 or (len(last) > 1 and same_place)):
            return distance, "likely"
        if len(end ^ last) == 1 and len(end & last) > 1 and distance <= 2:
            return distance, "likely"
        return distance, "loose" if end <= last or last <= end else "faint"

    def _is_anothers(self, path: Names, names: Names, near: tuple[int, Trust]) -> bool:
        """Return whether the field, or a block that it is in, is nearer to another attribute than `near`."""
        if near[1] == "sure":
            return False
        if any(not overlap(other, names) and far < near[0] for other, far in self._matches(path).items()):
            return True
        blocks = (self._matches(path[:length]) for length in range(1, len(path)) if self._words(*path[:length]))
        exact = ([other for other, far in matches.items() if not far] for matches in blocks)
        return any(others and not any(overlap(other, names) for other in others) for others in exact)

    def _matches(self, path: Names) -> dict[Names, int]:
        """Return the attributes for which a field can be trusted to stand, each with its distance."""
        if path not in self._distances:
            pairs = (
                (names, self._nearness(path, each)) for names in self._paths for each in self._spellings(names)[::-1]
            )
            self._distances[path] = {names: near[0] for names, near in pairs if near and near[1] in ("sure", "likely")}
        return self._distances[path]


def fields(body: Any, path: Names = ()) -> Iterator[tuple[Names, Any]]:
    """Yield every field in a body with its path, which has no list indexes."""
    for block in objects(body):
        for key, value in block.items():
            yield (*path, key), value
            yield from fields(value, (*path, key))


def attribute_like(kind: str, attributes: Iterable[str]) -> str:
    """Split a child's type, which a path has as one word such as `securityrules`, by the attribute most like it."""
    likes = (
        [word for word in name.split("_") if word[2:] and word.removesuffix("y").removesuffix("s") in kind]
        for name in attributes
    )
    best = max(likes, key=lambda found: len("".join(found)), default=[])
    # A word or two in a long type, such as `network` in `virtualnetworkpeerings`, may be there by chance.
    return "_".join(best) if 2 * len("".join(best)) >= len(kind.removesuffix("services")) else kind


def _attribute_paths(values: dict[str, Any], path: Names = ()) -> Iterator[Names]:
    for name, value in values.items():
        yield (*path, name)
        for block in objects(value) if isinstance(value, list) else ():
            yield from _attribute_paths(block, (*path, name))


@lru_cache(maxsize=16384)
def _meaning(*names: str) -> Words:
    return frozenset(_SYNONYMS.get(word, word) for word in words(*names)) - _FILLERS


def _is_in_tags(path: Names) -> bool:
    """Return whether a field is a tag or a label, whose name is the caller's choice and can be that of a setting."""
    return any(step.lower().endswith(_TAGS) for step in path[:-1])


def _is_negation(name: str) -> bool:
    return not {"disable", "disabled"}.isdisjoint(split(name))


def _without_polarity(name: str) -> str:
    return "".join(stems(name)[-1:]).replace("disabl", "enabl")


def _can_hold(value: Any, like: Any) -> bool:
    """Return whether a field's value is of the same kind as the attribute's."""
    if value in (None, "", "***", []) or like is None:
        return True
    if isinstance(like, bool):
        return as_switch(value) is not None
    if objects(like):
        return isinstance(value, dict | list)
    if isinstance(like, list):
        return isinstance(value, list | str)
    is_document = isinstance(like, str) and like.lstrip().startswith(("{", "["))
    return is_document or (not objects(value) and (not isinstance(value, bool) or as_switch(like) is not None))
