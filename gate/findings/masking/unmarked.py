"""Finds the secrets that only their names give away, so that copies and hashes of them are hidden too.

A large plan has thousands of objects, and most values of an attribute are the same or are plain ids. So objects of one
type are read together, attribute by attribute.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any, TypeVar

from gate.catalog.knowledge import Knowledge, is_value_field, label_of, labels_a_secret, names_credential
from gate.findings.compare.embedded import structure_of
from gate.findings.compare.values import ByValue, by_value
from gate.findings.masking.telling_names import is_lower_case_name, is_telling, is_worth_reading, named_secrets
from gate.findings.resource import Resource
from gate.findings.surroundings.rest_of_plan import Surroundings
from gate.model.paths import Names, as_list
from gate.model.plan import StateObject, Values, live_values
from gate.plan.secret_forms import secrets_in
from gate.plan.secret_words import Announces, announced_by, is_plain, is_secret_after

_LABEL = re.compile(r"(name|key|field|header)$", re.IGNORECASE)
# How many objects are decoded and searched together. Larger batches were measured to be slower.
_BATCH = 100

_Object = TypeVar("_Object", Resource, StateObject)
# Some secrets, with the objects that hold them.
_Found = tuple[list[str], list[Values]]


def unmarked_secrets(resources: Iterable[Resource]) -> Iterator[str]:
    """Yield the secrets in these resources' recorded, live and planned values."""
    for batch in _batches(resources):
        sides = [side for name in ("live", "recorded", "planned") for side in map(attrgetter(name), batch)]
        for secrets, _ in _secrets_of(batch[0].knowledge, {id(side): side for side in sides}.values()):
            yield from secrets


def copied_secrets(around: Surroundings, already_read: Collection[str]) -> Iterator[str]:
    """Yield the secrets that a change may have copied from variables, outputs, data sources and other resources."""
    plan = around.plan
    for name, value in plan.variables.items():
        yield from named_secrets(name, value)
    for output in plan.outputs:
        yield from named_secrets(output.name, [output.before, output.after])
    for batch in _batches(found for found in plan.state if found.address not in already_read):
        for secrets, holders in _secrets_of(around.catalog.of(batch[0].type), live_values(batch)):
            # A creation_token or an environment is mostly a name, which would hide half of the plan.
            if names := set(filter(is_lower_case_name, secrets)):
                names.difference_update(_passwords(holders))
            yield from (text for text in secrets if text not in names)


def _batches(objects: Iterable[_Object]) -> Iterator[list[_Object]]:
    """Yield the objects in batches, each of one type."""
    by_type: dict[str, list[_Object]] = defaultdict(list)
    for each in objects:
        by_type[each.type].append(each)
    for of_type in by_type.values():
        yield from (of_type[start : start + _BATCH] for start in range(0, len(of_type), _BATCH))


def _secrets_of(knowledge: Knowledge, objects: Iterable[Values]) -> Iterator[_Found]:
    """Yield the secrets of some objects of one type. A value that neighbours have in common is read once."""
    for names, with_these_names in groupby(objects, key=tuple):
        table = list(with_these_names)
        if fields := _value_fields(names):
            for _, holders in groupby(table, key=itemgetter(*fields, *_label_fields(names))):
                alike = list(holders)
                yield _labelled_secrets(alike[0]), alike
        for name, column in zip(names, zip(*map(dict.values, table), strict=True), strict=True):
            if column[0] == column[-1] and column.count(column[0]) == len(column):
                if column[0] and (secrets := _secrets_under(knowledge, name, by_value(column[0]))):
                    yield secrets, table
            elif _may_hold_secret(knowledge, name, column):
                for value, holders in groupby(table, key=itemgetter(name)):
                    if value and (secrets := _secrets_under(knowledge, name, by_value(value))):
                        yield secrets, list(holders)


def _may_hold_secret(knowledge: Knowledge, name: str, column: Sequence[Any]) -> bool:
    """Return False if one attribute has only plain values, and neither its name nor their words tell of a secret."""
    values = list(filter(None, column))
    types = set(map(type, values))
    if types <= {bool, int, float}:
        return False
    if types != {str} or is_telling(name) or knowledge.secret((name,)) or knowledge.holds_containers((name,)):
        return True
    return is_worth_reading("\n".join(values))


@lru_cache(maxsize=1024)
def _secrets_under(knowledge: Knowledge, name: str, whole: ByValue) -> list[str]:
    """Return the secrets in the value of one attribute."""
    places: list[tuple[Names, Any]] = [((name,), whole.value)]
    found = list(named_secrets(name, whole.value))
    for names, value in places:
        if isinstance(value, str) and knowledge.holds_containers(names):
            places.append((names, structure_of(value)))
        elif isinstance(value, str):
            # An environment block also holds words such as "production", which are no secret elsewhere.
            if knowledge.secret(names) and (_is_named(names[-1], value) or not (names[1:] or _is_a_word(value))):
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


def _labelled_secrets(block: dict[str, Any]) -> list[str]:
    """Return the values of a block such as {name = "db-password", value = ...}."""
    if not (fields := _value_fields(tuple(block))):
        return []
    values = filter(None, map(block.get, fields))
    labels = [label for field in _label_fields(tuple(block)) if isinstance(label := block[field], str)]
    return [
        text
        for value in values
        for text in as_list(value)
        if isinstance(text, str)
        and not is_plain(text)
        and (
            any(is_secret_after(announced_by(label[-200:]), text) for label in labels)
            or (text == block.get("value") and not text.isdigit() and labels_a_secret(block))
        )
    ]


@lru_cache(maxsize=1024)
def _value_fields(fields: Names) -> Names:
    """Return those of a block's fields that could hold the value, if the block pairs a name with a value."""
    return tuple(filter(is_value_field, fields))


@lru_cache(maxsize=1024)
def _label_fields(fields: Names) -> Names:
    return tuple(filter(_LABEL.search, fields))


def _is_named(name: str, value: str) -> bool:
    """Return whether the name is that of a credential, and the value is no amount as in MAX_TOKENS = "4096"."""
    is_amount = value.isdigit() and len(value) < 6 and not is_secret_after(announced_by(name), value)
    return names_credential(name) and not is_amount


def _is_a_word(text: str) -> bool:
    return text.isalpha() and len(text) < 13


def _passwords(value: Any, names: Names = ()) -> Iterator[str]:
    """Yield the texts that stand under the name of a password, anywhere in a value that is called by these names."""
    if isinstance(value, dict):
        label = label_of(value)
        for key, item in value.items():
            yield from _passwords(item, (key, label))
    elif isinstance(value, list):
        for item in value:
            yield from _passwords(item, names)
    elif isinstance(value, str) and Announces.PASSWORD in map(announced_by, names):
        yield value
