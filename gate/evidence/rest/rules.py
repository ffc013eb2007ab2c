"""What a write did to network rules. It reads the request as the plan's rule, and compares the traffic. No I/O."""

from collections.abc import Sequence
from typing import Any

from gate.evidence.audit_log import INCLUDES, MAKES, MAY, PERHAPS, UNDOES, EventEffect
from gate.evidence.fields import split
from gate.evidence.rest.writes import Body, Write, objects
from gate.findings.compare.values import alike, elements, is_empty
from gate.findings.drift.differences import Difference
from gate.findings.resource import Resource

Effects = list[EventEffect | None]

_RENAMED = {
    "allowed": "allow",
    "alloweds": "allow",
    "denied": "deny",
    "denieds": "deny",
    "ip_protocol": "protocol",
    "source_application_security_groups": "source_application_security_group_ids",
    "destination_application_security_groups": "destination_application_security_group_ids",
}


def effects_on_own_rule(write: Write, resource: Resource, differences: Sequence[Difference]) -> Effects:
    """Return the effects on a resource that is one rule. Each difference is the work of all the fields that changed."""
    attribute, count = differences[0].attribute, len(differences)
    recorded, live = attribute.recorded, attribute.live
    given = _as_rule(write.body, {*recorded, *live})
    for name, old in _as_rule(write.before, set(given)).items():
        if isinstance(given[name], list):
            given[name] += [item for item in elements(recorded.get(name)) if item not in elements(old)]
    changed = {name for name in {*recorded, *live} if not alike(recorded.get(name), live.get(name))}
    changed = changed - set(resource.knowledge.rule_fields.notes) or changed
    # A log leaves empty lists out of a request.
    emptied = {name for name in changed - given.keys() if is_empty(live.get(name))}
    if changed.isdisjoint(given) and not (write.whole and emptied):
        return [PERHAPS if emptied and write.before is None else None] * count
    effects = _compared(recorded, live, live | given, resource, differences)
    if changed <= given.keys() | emptied:
        return effects
    return [UNDOES if effect == UNDOES else MAY for effect in effects]


def effects_on_list(listed: list[Body], resource: Resource, differences: Sequence[Difference]) -> Effects:
    """Return the effects of a write that gives all the rules of a group, or all the blocks of an allow list."""
    attribute = differences[0].attribute
    names = _field_names(differences)
    return _compared(
        attribute.recorded, attribute.live, [_as_rule(rule, names) for rule in listed], resource, differences
    )


def effects_on_entry(
    name: str, body: Body | None, resource: Resource, differences: Sequence[Difference], *, deletes: bool = False
) -> Effects:
    """Return the effects of writing or deleting the one rule of a group that has this name."""
    attribute = differences[0].attribute
    old, new = (_named(side, name) for side in (attribute.recorded, attribute.live))
    own = {edit.key for edit in attribute.edits(resource.knowledge, old, new)}
    if deletes or body is not None:
        spelled = {"name": (new or old)[0]["name"]} if new or old else {}
        logged = [] if deletes else [_as_rule(body, _field_names(differences)) | spelled]
        effects = _compared(old, new, logged, resource, differences)
    else:
        effects = [MAY if new else None] * len(differences)
    return [effect if each.edit.key in own else None for effect, each in zip(effects, differences, strict=True)]


def effects_of_change(before: Body, after: Body, resource: Resource, differences: Sequence[Difference]) -> Effects:
    """Return the effects of a recorded change to one place in a group's list, which need not name its rule."""
    attribute, names = differences[0].attribute, _field_names(differences)
    was, now = (_as_rule(side, names) for side in (before, after))
    old_name, new_name = was.pop("name", None), now.pop("name", None)
    if bool(old_name) != bool(new_name):
        return effects_on_entry(str(old_name or new_name), after, resource, differences, deletes=not new_name)
    if old_name != new_name:
        return [MAY] * len(differences)
    fitting = [
        rule
        for rule in (_named(attribute.live, new_name) if new_name else objects(attribute.live))
        if now and rule not in objects(attribute.recorded) and _has(rule, now)
    ]
    if len(fitting) != 1:
        return [MAY if fitting else PERHAPS if now else None] * len(differences)
    [rule] = fitting
    is_all = any(_has(rule | was, old) for old in _named(attribute.recorded, rule["name"]))
    return effects_on_entry(rule["name"], rule if is_all else None, resource, differences)


def _compared(recorded: Any, live: Any, logged: Any, resource: Resource, differences: Sequence[Difference]) -> Effects:
    attribute = differences[0].attribute
    made = {edit.key for edit in attribute.edits(resource.knowledge, recorded, logged)}
    is_live = all(edit.only_describes for edit in attribute.edits(resource.knowledge, live, logged))
    return [(MAKES if is_live else INCLUDES) if each.edit.key in made else UNDOES for each in differences]


def _as_rule(body: Body | None, names: set[str]) -> Body:
    """Return those of a request's fields that a rule has, under Terraform's names."""
    return {name: value for name, value in _renamed(body or {}).items() if name in names}


def _renamed(value: Any) -> Any:
    if isinstance(value, list):
        return [_renamed(item) for item in value if item is not None]
    if not isinstance(value, dict):
        return {"true": True, "false": False}.get(value, value)
    if value.keys() == {"id"}:
        return value["id"]
    snake = {"_".join(split(key)): item for key, item in value.items()}
    return {_RENAMED.get(name, name): _renamed(item) for name, item in snake.items()}


def _field_names(differences: Sequence[Difference]) -> set[str]:
    attribute = differences[0].attribute
    return {name for side in (attribute.recorded, attribute.live) for rule in objects(side) for name in rule}


def _named(rules: Any, name: str) -> list[Body]:
    return [rule for rule in objects(rules) if str(rule.get("name")).lower() == name.lower()]


def _has(rule: Body, values: Body) -> bool:
    return all(alike(rule.get(name), value) or str(rule.get(name)) == str(value) for name, value in values.items())
