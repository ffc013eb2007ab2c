"""Finds the attributes of a resource that differ between its recorded, live and planned values.

The instances of a block mostly have the same values, so each walk is kept, and they share its result.
"""

from collections.abc import Set
from functools import lru_cache
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from gate.catalog.knowledge import Knowledge, is_value_field, label_of, labels_a_secret
from gate.findings.compare.values import ByValue, by_value, differing
from gate.findings.compare.walk import RULE, AttributeValues, walk
from gate.model.paths import Names, join
from gate.model.plan import UNKNOWN, Values


def differing_attributes(
    knowledge: Knowledge, recorded: Values, live: Values, planned: Values, *, changed: Set[str] | None = None
) -> tuple[AttributeValues, ...]:
    """Return each attribute whose recorded, live and planned values are not all the same.

    `changed` has the top-level names whose values differ, if the caller knows them already.
    """
    sides = recorded, live, planned
    if changed is None:
        changed = differing(recorded, live) | differing(live, planned)
    if not knowledge.rule_attributes.isdisjoint(changed):
        parts = [{name: side[name] for name in knowledge.rule_attributes & side.keys()} for side in sides]
        aliases = tuple((name,) for name in sorted(knowledge.rule_attributes))
        rule = AttributeValues(RULE, (RULE,), parts[0], parts[1], parts[2], knowledge.entry.rule, aliases)
        return rule, *differing_attributes(knowledge, *sides, changed=changed - knowledge.rule_attributes)
    route = _route(knowledge, frozenset(changed))
    values = by_value([side.get(name) for side in sides for name in route.read])
    if not route.has_value_field:
        return _follow(route, values, "", False)
    return _follow(route, values, label_of(live or planned), any(map(labels_a_secret, sides)))


def names_read(knowledge: Knowledge, changed: frozenset[str]) -> Names | None:
    """Return the attributes that are read to judge a change in these names.

    The result is None if the judgement also depends on something else: siblings, other rules or a label.
    """
    route = _route(knowledge, changed)
    stands_alone = changed.isdisjoint(knowledge.echoed) and changed.isdisjoint(knowledge.rule_attributes)
    return (*route.read, *knowledge.excuses) if stands_alone and not route.has_value_field else None


class _Route(Struct, frozen=True, eq=False):
    """The top-level attributes to walk when some names have changed."""

    knowledge: Knowledge
    walked: Names
    # Those, and the others that are needed to judge them.
    read: Names
    has_value_field: bool


@lru_cache(maxsize=1024)
def _route(knowledge: Knowledge, changed: frozenset[str]) -> _Route:
    walked = tuple(dict.fromkeys(knowledge.merged.get(name, name) for name in sorted(changed)))
    copies = (copy for name in walked for copy in knowledge.copies.get(name, ()))
    others = (control.or_else for name in walked if (control := knowledge.controls.get((name,))) and control.or_else)
    return _Route(knowledge, walked, (*walked, *copies, *others), any(map(is_value_field, walked)))


@lru_cache(maxsize=1024)
def _follow(route: _Route, read: ByValue, called: str, labelled: bool) -> tuple[AttributeValues, ...]:
    """Walk a route's attributes.

    `read` is one list: the recorded values of `route.read`, then the live ones, and then the planned ones.
    """
    knowledge, in_a_row = route.knowledge, iter(read.value)
    sides = [dict(zip(route.read, in_a_row, strict=False)) for _ in range(3)]
    live = sides[1]
    found: list[AttributeValues] = []
    for name in route.walked:
        values = [side[name] for side in sides]
        for copy in knowledge.copies.get(name, ()):
            extras = [side[copy] for side in sides]
            if knowledge.read_only((copy,)):
                extras[0] = _managed(*extras)
            if any(extras):
                pairs = zip(values, extras, strict=True)
                values = [_merged(own, extra, live[name], live[copy]) for own, extra in pairs]
        if (control := knowledge.controls.get((name,))) and control.or_else:
            values = [bool(side[control.or_else]) or value for side, value in zip(sides, values, strict=True)]
        secret = labelled and is_value_field(name)
        found += _walk_from_top(knowledge, name, by_value(values), called if name == "value" else "", secret)
    return tuple(found)


@lru_cache(maxsize=1024)
def _walk_from_top(
    knowledge: Knowledge, name: str, values: ByValue, called: str, secret: bool
) -> tuple[AttributeValues, ...]:
    """Walk one top-level attribute. Instances that differ in another, such as their name, still share this."""
    recorded, live, planned = values.value
    top = AttributeValues(join("", name), (name,), recorded, live, planned, named_secret=secret)
    copies = knowledge.copies.get(name, ())
    return tuple(
        replace(attribute, aliases=tuple((copy, *attribute.names[1:]) for copy in copies)) if copies else attribute
        for attribute in walk(knowledge, top, called)
    )


def _managed(recorded: Any, live: Any, planned: Any) -> Any:
    """A read-only copy of a map, as if its state had heard of every key that the apply leaves alone."""
    if not isinstance(planned, dict) or not isinstance(live, dict | None) or not isinstance(recorded, dict | None):
        return live if planned is UNKNOWN or not planned else recorded
    was, now = recorded or {}, live or {}
    sources = {key: now if planned.get(key) == now.get(key) else was for key in was | now}
    return {key: source[key] for key, source in sources.items() if key in source}


def _merged(own: Any, extra: Any, live_own: Any, live_extra: Any) -> Any:
    """Merge a map such as `tags` with the provider's default tags, so that one tag is one difference."""
    if not isinstance(own, dict | None):
        return own
    if extra is UNKNOWN and isinstance(live_extra, dict):
        extra = {key: item for key, item in live_extra.items() if key not in (live_own or ())}
    return extra | (own or {}) if isinstance(extra, dict) and extra else own
