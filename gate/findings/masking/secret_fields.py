"""What in a slot may not be shown, judged by names and by the plan's known secrets."""

from collections.abc import Iterator
from functools import cached_property, lru_cache, reduce
from typing import Any

from gate.catalog.knowledge import Knowledge, labels_a_secret, names_credential, snake_case
from gate.catalog.load import name_hints
from gate.findings.compare.edit import Part
from gate.findings.compare.embedded import structure_of
from gate.findings.compare.values import ABSENT, embedded_json, is_empty
from gate.findings.compare.walk import AttributeValues
from gate.findings.drift.differences import Difference
from gate.findings.resource import Resource
from gate.model.paths import Names, join, matches, parse_names
from gate.model.plan import UNKNOWN
from gate.plan.known_secrets import SHORTEST_INSIDE
from gate.plan.masking import Secrets
from gate.plan.secret_forms import holds_secret


class AttributeSecrets:
    """Says which differences of one attribute are hidden. It looks once, however many entries there are."""

    def __init__(self, knowledge: Knowledge, attribute: AttributeValues, secrets: Secrets, marked: bool) -> None:
        self._knowledge, self._attribute, self._secrets = knowledge, attribute, secrets
        # Two of the three are mostly one object.
        values = {id(value): value for value in attribute.values if value is not None}.values()
        lists = [value for value in values if isinstance(value, list)]
        by_place = (
            attribute.named_secret
            or marked
            or any(_named_secret(knowledge, attribute.names, value) for value in values)
        )
        self._whole = by_place or secrets.within([value for value in values if not isinstance(value, list)])
        # It is hidden for a secret that it holds or may hold, and is not one itself.
        self.only_holds_secret = not (marked or attribute.named_secret) and (
            not by_place or knowledge.carries(attribute.names)
        )
        self._in_a_list = bool(lists) and not self._whole and secrets.within(lists)
        # Too short to search for in an entry's text, but a whole value in the list.
        self._short = {leaf for leaf in _short_leaves(lists) if secrets.within(leaf)} if self._in_a_list else set()

    @property
    def hides_any(self) -> bool:
        """Whether any of the attribute is hidden."""
        return self._whole or self._in_a_list

    @cached_property
    def holds_none(self) -> bool:
        """Whether nothing is hidden, and no name says that a value is secret, not even inside a document."""
        knowledge, attribute = self._knowledge, self._attribute
        return not self.hides_any and not any(
            holds_named_secret(knowledge, attribute.names, value) for value in attribute.values
        )

    def hides(self, difference: Difference) -> bool:
        """Whether the values of this difference may not be shown."""
        edit = difference.edit
        # One entry of a list can be hidden by itself, unless the apply would show others in its place.
        by_entry = edit.entry and difference.effect not in ("overwrites", "destroys")
        if self._whole or (self._in_a_list and not by_entry):
            return True
        shown = [edit.old, edit.new]
        return by_entry and (self._secrets.within(shown) or any(leaf in str(shown) for leaf in self._short))


_searched = lru_cache(maxsize=1024)(AttributeSecrets)


def secrets_of(resource: Resource, attribute: AttributeValues, secrets: Secrets) -> AttributeSecrets:
    """Search an attribute for secrets, unless that was just done for this resource or for one like it."""
    return _searched(resource.knowledge, attribute, secrets, secrets.touches_mark(resource.address, attribute.paths))


def may_open(resource: Resource, attribute: AttributeValues, secrets: Secrets) -> bool:
    """Whether the paths inside a document may be shown. Of one that is itself a secret, they may not."""
    knowledge = resource.knowledge
    is_secret = knowledge.secret(attribute.names) and not knowledge.carries(attribute.names)
    copied = any(isinstance(value, str) and secrets.is_marked(value) for value in attribute.values)
    return not (
        is_secret or copied or attribute.named_secret or secrets.touches_mark(resource.address, attribute.paths)
    )


def hides_part(resource: Resource, attribute: AttributeValues, part: Part, secrets: Secrets) -> bool:
    """Whether the values at one path inside a document may not be shown."""
    knowledge, hints = resource.knowledge, name_hints()
    if part.named_secret or secrets.within(part.sides):
        return True
    if any(_named_secret(knowledge, part.names, side) for side in part.sides):
        return True
    if knowledge.holds_containers(attribute.names):
        keys = {*part.names, *(key for side in part.sides for key in _keys(side))}
        return any(matches(snake_case(key), hints.container_carrier) for key in keys)
    # A script or a chart's values can keep a secret under any name, so text is shown only where it is surely none.
    harmless = part.is_control or matches(snake_case(part.names[-1]), hints.never_secret)
    scalars = all(
        side == ABSENT or isinstance(side, (str if harmless else int) | int | float | None) for side in part.sides
    )
    return knowledge.carries(attribute.names) and not scalars


def holds_named_secret(knowledge: Knowledge, names: Names, value: Any) -> bool:
    """Whether a name at or inside a value says that it is secret, be it inside JSON or YAML text."""
    if _named_secret(knowledge, names, value):
        return True
    if isinstance(value, dict):
        return any(holds_named_secret(knowledge, (*names, key), item) for key, item in value.items())
    if isinstance(value, list):
        words = " ".join(map(str, value)) if value[1:] and all(isinstance(item, str | int) for item in value) else ""
        return holds_secret(words) or any(holds_named_secret(knowledge, names, item) for item in value)
    document = structure_of(value) if isinstance(value, str) and '"Statement"' not in value else None
    return document is not None and holds_named_secret(knowledge, names, document)


def visible_path(part: Part, secrets: Secrets) -> str:
    """A part's path, cut where its keys may be secret too."""
    named = [place + 1 for place, name in enumerate(part.names[:-1]) if names_credential(name)]
    if secrets.within(parse_names(part.path)):
        return ""
    return reduce(join, part.names[: named[0]], "") if named else part.path


def _keys(value: Any) -> Iterator[str]:
    yield from value if isinstance(value, dict) else ()
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _keys(item)


def _short_leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _short_leaves(item)
    elif isinstance(value, str | int) and 0 < len(str(value)) < SHORTEST_INSIDE:
        yield str(value)


def _named_secret(knowledge: Knowledge, names: Names, value: Any) -> bool:
    if is_empty(value) or isinstance(value, bool) or value is UNKNOWN:
        return False
    if knowledge.secret(names):
        return True
    # A policy's condition keys are names such as aws:SourceArn, and hold no secret.
    value = embedded_json(value) if isinstance(value, str) and '"Statement"' not in value else value
    if isinstance(value, dict):
        inside = (_named_secret(knowledge, (*names, key), item) for key, item in value.items() if item)
        return labels_a_secret(value) or any(inside)
    return isinstance(value, list) and any(_named_secret(knowledge, names, item) for item in value)
