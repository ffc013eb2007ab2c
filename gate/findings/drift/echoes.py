"""An echo is a change to one resource's attribute that a declared sibling accounts for."""

from collections.abc import Callable, Hashable, Iterable
from itertools import product, repeat
from typing import Any

from gate.findings.compare.changed import differing_attributes
from gate.findings.compare.network_rules import NetworkRule, read_rules, traffic_of
from gate.findings.compare.rule_sets import Traffic
from gate.findings.compare.values import alike, elements, identity, is_empty, same
from gate.findings.drift.siblings import Sibling, Siblings, fold, folded_at
from gate.findings.resource import Resource
from gate.model.catalog import Control, Echo
from gate.model.plan import UNKNOWN, Values


def without_echoes(resource: Resource, siblings: Siblings, *, with_pending: bool = False) -> Values:
    """The recorded values as they would be if the state had heard of what the siblings did.

    Only the attributes that have an echo are returned.
    """
    heard = {}
    for attribute in resource.knowledge.echoed & resource.drifted:
        recorded = resource.recorded.get(attribute)
        if alike(recorded, resource.live.get(attribute)):
            continue
        found = [sibling for sibling in siblings.of(resource, attribute) if with_pending or not sibling.pending]
        # With no sibling, the only echo left is that of a retired one, which took a recorded value away.
        if (found or recorded) and (value := _hear(resource, attribute, found, siblings)) is not recorded:
            heard[attribute] = value
    return heard


def has_pending(resource: Resource, siblings: Siblings) -> bool:
    """Return whether this pull request creates or imports a sibling that echoes in a drifted attribute."""
    attributes = resource.knowledge.echoed & resource.drifted
    return any(sibling.pending for attribute in attributes for sibling in siblings.of(resource, attribute))


def is_overwritten(resource: Resource, siblings: Siblings, attribute: str) -> bool:
    """Return whether a sibling that this pull request adds will own the attribute and set another value."""
    found = siblings.of(resource, attribute) if attribute in resource.knowledge.entry.echoes else []
    control = resource.knowledge.controls.get((attribute,))
    whole = not (control and control.judge == "network")
    live = resource.live.get(attribute)
    return whole and any(
        not sibling.echo.value and not sibling.echo.match and _overwrites(sibling, attribute, live) for sibling in found
    )


def _overwrites(sibling: Sibling, attribute: str, live: Any) -> bool:
    return sibling.pending and attribute in sibling.values and identity(sibling.values[attribute]) != identity(live)


def _vouches(sibling: Sibling | None, element: Any) -> bool:
    """Return whether a sibling accounts for an element.

    A sibling that was not refreshed has no drift row to show a change, so the element must still match its values.
    """
    if sibling is None or sibling.refreshed or not isinstance(element, dict):
        return sibling is not None
    return all(
        identity(element[field]) == identity(sibling.values[field]) for field in element.keys() & sibling.values.keys()
    )


def _hear(resource: Resource, attribute: str, found: list[Sibling], siblings: Siblings) -> Any:
    """Return one attribute's recorded value, updated with what the siblings in `found` account for."""
    knowledge = resource.knowledge
    recorded, live = resource.recorded.get(attribute), resource.live.get(attribute)
    control = knowledge.controls.get((attribute,))
    if control and control.judge == "network":
        return _hear_rules(resource, attribute, control, found, siblings)
    partial = [echo for echo in knowledge.entry.echoes[attribute] if echo.value or echo.match]
    owners = [sibling for sibling in found if sibling.echo not in partial and not _overwrites(sibling, attribute, live)]
    if any(sibling.refreshed for sibling in owners) or (owners and not _weakened(resource, attribute, recorded, live)):
        return live
    if not partial:
        retired = is_empty(live) and _left_for_good(resource, attribute)
        harmless = retired and (
            siblings.of(resource, attribute, True) or not _weakened(resource, attribute, recorded, live)
        )
        return live if harmless else recorded
    claims = {
        claim: sibling for sibling in sorted(found, key=lambda sibling: sibling.refreshed) for claim in _claims(sibling)
    }
    is_map = isinstance(live or recorded, dict)

    def missed(left: list[Any]) -> list[Any]:
        shape = dict if is_map else list
        if not (left := [element for element in left if _weakened(resource, attribute, shape([element]), shape())]):
            return []
        were = {*claims, *(claim for sibling in siblings.of(resource, attribute, True) for claim in _claims(sibling))}
        return [element for element in left if not any(_element_key(echo, element) in were for echo in partial)]

    def accounted(element: Any, first_key: Hashable) -> bool:
        for echo in partial:
            key = first_key if echo is partial[0] else _element_key(echo, element)
            if _vouches(claims.get(key), element) and not gained_by_hand(echo, element):
                return True
        return False

    def gained_by_hand(echo: Echo, element: Any) -> bool:
        """Whether something that no code declares was attached to an element that was already there."""
        if not echo.set_by or not isinstance(element, dict):
            return False
        were = [
            old_element
            for old_element in elements(recorded)
            if _element_key(echo, old_element) == _element_key(echo, element)
        ]
        return any(
            element.get(name)
            and fold(element[name]) != fold(was.get(name))
            and not siblings.declares(*by, element.get("id"))
            for was in were
            for name, by in echo.set_by.items()
        )

    heard = _hear_elements(
        resource,
        attribute,
        (_pairs(recorded), _pairs(live)) if is_map else (elements(recorded), elements(live)),
        key=lambda element: _element_key(partial[0], element),
        accounted=accounted,
        missed=missed,
    )
    if heard is recorded or isinstance(live or recorded, list):
        return heard
    return dict(heard) if is_map else heard[-1] if heard else None


def _hear_rules(resource: Resource, attribute: str, control: Control, found: list[Sibling], siblings: Siblings) -> Any:
    """Do as `_hear` does, for a list of network rules."""
    recorded, live = resource.recorded.get(attribute), resource.live.get(attribute)
    fields, own_id = resource.knowledge.rule_fields, resource.live.get("id")

    def traffic(among: list[Sibling]) -> set[Traffic]:
        return {
            rule
            for sibling in among
            for kind in [siblings.catalog.of(sibling.echo.of).entry.rule]
            for rule in traffic_of(sibling.values, fields, kind.direction if kind else control.direction, own_id)
        }

    def missed(left: list[NetworkRule]) -> list[NetworkRule]:
        if not (denials := [rule for rule in left if not rule.traffic.allow]):
            return []
        known = declared | traffic(siblings.of(resource, attribute, True))
        marks = {mark for rule in known if not rule.allow for mark in _marks(rule)}
        return [rule for rule in denials if marks.isdisjoint(_marks(rule.traffic))]

    declared, live_rules = traffic(found), read_rules(live, fields, control.direction)
    heard = _hear_elements(
        resource,
        attribute,
        (read_rules(recorded, fields, control.direction), live_rules),
        key=lambda rule: rule.traffic,
        accounted=lambda _, traffic: traffic in declared,
        missed=missed,
    )
    return live if heard is not recorded and heard == live_rules else heard


def _marks(denial: Traffic) -> tuple[Hashable, Hashable]:
    """Return the two things by which to recognise a deny rule: its number, and what it denies.

    A sibling that an earlier apply edited still has one of the two.
    """
    return (denial.egress, denial.order), denial._replace(order=None)


def _pairs(value: Any) -> list[Any]:
    return list(value.items()) if isinstance(value, dict) else []


def _hear_elements(
    resource: Resource,
    attribute: str,
    sides: tuple[list[Any], list[Any]],
    key: Callable[[Any], Hashable],
    accounted: Callable[[Any, Hashable], bool],
    missed: Callable[[list[Any]], list[Any]],
) -> Any:
    """Return the recorded elements, with those that siblings added and without those that siblings took away.

    `accounted` takes an element and its key. Of the elements that left, `missed` returns those that protected
    something, and whose loss no sibling explains.
    """
    recorded, live = sides
    echoed = {its_key: element for element in live if accounted(element, its_key := key(element))}
    if not recorded:
        return list(echoed.values()) or resource.recorded.get(attribute)
    # Any other element that left is taken for a retired sibling's. One that is declared has a drift row of its own.
    left = set(map(key, recorded)).difference(map(key, live))
    if left and _left_for_good(resource, attribute):
        left.difference_update(map(key, missed([element for element in recorded if key(element) in left])))
    else:
        left = set()
    if not echoed and not left:
        return resource.recorded.get(attribute)
    untouched = [element for element in recorded if key(element) not in echoed and key(element) not in left]
    return [*untouched, *echoed.values()]


def _left_for_good(resource: Resource, attribute: str) -> bool:
    """Return whether the code does not declare the attribute, and the apply does not restore it."""
    planned = resource.planned.get(attribute)
    restored = (
        resource.action == "update" and planned is not UNKNOWN and not same(planned, resource.live.get(attribute))
    )
    return not restored and not resource.declared((attribute,))


def _weakened(resource: Resource, name: str, old: Any, new: Any) -> bool:
    sides = {name: old}, {name: new}, {name: new}
    return any(
        edit.weakens
        for attribute in differing_attributes(resource.knowledge, *sides)
        for edit in resource.edits(attribute, "recorded", "live")
    )


def _claims(sibling: Sibling) -> Iterable[Hashable]:
    """Return the keys of the elements that a sibling accounts for."""
    echo, values = sibling.echo, sibling.values
    if echo.value:
        return folded_at(values, echo.value, echo.respell)
    if not echo.match:
        return ()
    keys = product(*[folded_at(values, theirs, echo.respell) or [""] for theirs in echo.match.values()])
    return zip(repeat(tuple(echo.match)), keys)


def _element_key(echo: Echo, element: Any) -> Hashable:
    if isinstance(element, tuple):
        return fold(element[0])
    if isinstance(element, dict) and echo.match:
        return tuple(echo.match), tuple([" ".join(folded_at(element, own)) for own in echo.match])
    if isinstance(element, dict) and "name" in element:
        return fold(element["name"])
    return fold(element)
