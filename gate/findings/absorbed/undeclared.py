"""Drift that is already in the state, as the plan alone shows it.

A resource's live rules, attachments, inline policies and routes are compared with its own code and its declared
siblings. What neither accounts for was put there by hand, or by another stack or a controller. The plan cannot say
which.
"""

from collections.abc import Iterator, Sequence
from functools import cache

from gate.catalog.catalog import Catalog
from gate.findings.compare.values import alike, elements, identity, is_empty
from gate.findings.drift.differences import Difference, compare
from gate.findings.drift.siblings import Siblings
from gate.findings.resource import Resource
from gate.findings.surroundings.rest_of_plan import Surroundings
from gate.model.paths import Names, overlap
from gate.model.plan import BlockName, has_unknown
from gate.plan.trace.tracer import Unset


class Undeclared:
    """Collects each resource's undeclared entries, as the search goes through the plan."""

    def __init__(self, around: Surroundings, siblings: Siblings) -> None:
        self._around, self._siblings = around, siblings
        self._open = cache(lambda type: dict(_open_attributes(around.catalog, type)))
        self.found: list[tuple[Resource, list[Difference]]] = []

    def attributes(self, block: BlockName) -> Names:
        """Return the attributes of a block's resources that others can add to, if the code declares that block."""
        names = self._open(block.type) if block in self._around.plan.configuration else ()
        return tuple(name for name in names if not self._around.families.writes_out(block, name))

    def look_at(self, resource: Resource, names: Sequence[str], drift: Sequence[Difference]) -> None:
        """Add the undeclared entries of these attributes to `found`.

        `drift` is what the plan itself lists for the resource. That is not reported twice.
        """
        # Where the state had nothing, the search for drift has already seen every entry.
        if not (names := list(filter(resource.recorded.get, names))):
            return
        listed = {(difference.attribute.names, difference.edit.key) for difference in drift}
        found = [
            difference
            for name in names
            for difference in _unaccounted(resource, self._siblings, name)
            if (difference.attribute.names, difference.edit.key) not in listed
            and (self._open(resource.type)[name] or difference.severity == "critical")
        ]
        if found:
            self.found.append((resource, found))


def _open_attributes(catalog: Catalog, type: str) -> Iterator[tuple[str, bool]]:
    """The attributes that others can add to, each with whether it is a list of entries.

    The rest, such as a bucket's policy, have a value from the cloud where nobody set one. Only a critical one is odd.
    """
    knowledge = catalog.of(type)
    for name, echoes in knowledge.entry.echoes.items():
        controls = [control for names, control in knowledge.controls.items() if names[0] == name]
        attaches = any(type in catalog.of(echo.of).entry.attaches_to.values() for echo in echoes)
        judges = {control.judge for control in controls}
        if "network" in judges or (judges & {"policy", "grants"} and (attaches or name == "route")):
            by_entry = "network" in judges or any(echo.value or echo.match for echo in echoes)
            yield name, by_entry and not any(control.default for control in controls)


def _unaccounted(resource: Resource, siblings: Siblings, name: str) -> list[Difference]:
    """Return the live entries of one attribute that neither the code nor a sibling accounts for."""
    live = resource.live.get(name)
    if is_empty(live) or not alike(live, resource.planned.get(name)):
        return []
    found = _beyond(resource, siblings, name, type(live)())
    if not found:
        return []
    traced = resource.around.tracer.trace(resource.row, name)
    if traced is None:
        # A plan leaves dynamic blocks out. But a group whose rules are resources has none inline: they would fight.
        may_be_dynamic = isinstance(elements(live)[0], dict) and not siblings.of(resource, name)
        if resource.configured((name,)):
            return []
        # What is critical is too serious to pass on the chance that the code has it.
        return [difference for difference in found if not may_be_dynamic or difference.severity == "critical"]
    if traced.value is Unset or traced.value == []:
        return found
    # Otherwise the apply would remove whatever the code does not have.
    ignored = resource.block is not None and any(overlap((name,), names) for names in resource.block.ignored)
    return _beyond(resource, siblings, name, traced.value) if ignored and not has_unknown(traced.value) else []


def _beyond(resource: Resource, siblings: Siblings, name: str, coded: object) -> list[Difference]:
    """Return what is live and stays so, and is neither in `coded` nor a sibling's."""
    control = resource.knowledge.controls.get((name,))
    if isinstance(coded, list) and name in resource.drifted and not (control and control.judge == "network"):
        # An entry that has drifted is reported as drift. One block of rules can hold both old and new ones.
        recorded = set(map(identity, elements(resource.recorded.get(name))))
        coded = coded + [entry for entry in elements(resource.live.get(name)) if identity(entry) not in recorded]
    differences = compare(resource.as_if_recorded(name, coded), siblings).differences
    return [
        difference for difference in differences if difference.effect == "keeps" and not is_empty(difference.edit.new)
    ]
