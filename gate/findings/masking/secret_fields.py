"""What in a slot may not be shown, judged by names and by the plan's known secrets."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache, reduce
from typing import Any

from gate.catalog.knowledge import Knowledge, is_value_field, labels_a_secret, names_credential, snake_case
from gate.catalog.load import name_hints
from gate.findings.compare.edit import Part
from gate.findings.compare.embedded import structure_of
from gate.findings.compare.values import ABSENT, embedded_json, is_empty
from gate.findings.compare.walk import AttributeValues
from gate.findings.drift.differences import Difference
from gate.findings.masking.telling_names import named_secrets
from gate.findings.resource import Resource
from gate.model.paths import Names, join, matches, parse_names
from gate.model.plan import UNKNOWN, Values
from gate.plan.known_secrets import SHORTEST_INSIDE
from gate.plan.masking import Secrets
from gate.plan.secret_forms import holds_secret, secrets_in
from gate.plan.secret_words import announced_by, is_plain, is_secret_after

_LABEL = re.compile(r"(name|key|field|header)$", re.IGNORECASE)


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


def unmarked_secrets(resources: Iterable[Resource]) -> Iterator[str]:
    """Values that only their names give away, so that copies and hashes of them are hidden too."""
    # A value is mostly the same when recorded, live and planned, and in the next instance too. It is read only once.
    last_read: dict[Knowledge, Values] = defaultdict(dict)
    for resource in resources:
        read = last_read[resource.knowledge]
        for side in {id(side): side for side in (resource.live, resource.recorded, resource.planned)}.values():
            unread = {name: value for name, value in side.items() if value and value != read.get(name)}
            read |= unread
            yield from secrets_among(resource.knowledge, unread, side)


def secrets_among(knowledge: Knowledge, values: Values, whole: Values) -> list[str]:
    """Return the unmarked secrets in `values`, which are some of the attributes of the object `whole`.

    The whole object is needed because one attribute can say that another is secret, as in {name = "password", ...}.
    """
    places: list[tuple[Names, Any]] = [((name,), value) for name, value in values.items()]
    found = list(_labelled_secrets(whole))
    for name, value in values.items():
        found += named_secrets(name, value)
    for names, value in places:
        if isinstance(value, str) and knowledge.holds_containers(names):
            places.append((names, structure_of(value)))
        elif isinstance(value, str):
            # An environment block also holds words such as "production", which are no secret elsewhere.
            named = names_credential(names[-1]) and not _is_amount(names[-1], value)
            if knowledge.secret(names) and (named or not (names[1:] or _is_a_word(value))):
                found.append(value)
        elif isinstance(value, dict):
            found += _labelled_secrets(value)
            places += [((*names, key), item) for key, item in value.items() if item]
        elif isinstance(value, list):
            # In a command's arguments, only the word before says that a word is secret.
            if value[1:] and all(isinstance(item, str | int) for item in value):
                found += secrets_in(" ".join(map(str, value)))
            places += [(names, item) for item in value]
    return [text for text in found if not is_plain(text)]


def _labelled_secrets(block: dict[str, Any]) -> Iterator[str]:
    """The values of a block such as {name = "db-password", value = ...}."""
    if not (fields := value_fields(tuple(block))):
        return
    values = filter(None, map(block.get, fields))
    labels = [label for field, label in block.items() if isinstance(label, str) and _LABEL.search(field)]
    for text in (item for value in values for item in (value if isinstance(value, list) else [value])):
        if isinstance(text, str) and (
            any(is_secret_after(announced_by(label[-200:]), text) for label in labels)
            or (text == block.get("value") and not text.isdigit() and labels_a_secret(block))
        ):
            yield text


@lru_cache(maxsize=1024)
def value_fields(fields: Names) -> Names:
    """Return those of a block's fields that could hold the value, if the block pairs a name with a value."""
    return tuple(filter(is_value_field, fields))


def _is_amount(name: str, value: str) -> bool:
    """As in MAX_TOKENS = "4096"."""
    return value.isdigit() and len(value) < 6 and not is_secret_after(announced_by(name), value)


def _is_a_word(text: str) -> bool:
    return text.isalpha() and len(text) < 13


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
