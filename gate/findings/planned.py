"""Compares a resource's live and planned values, to say what the apply does."""

from collections.abc import Sequence

from msgspec.structs import replace

from gate.findings.compare.changed import differing_attributes
from gate.findings.compare.walk import AttributeValues
from gate.findings.drift.differences import Difference
from gate.findings.resource import Resource
from gate.findings.surroundings.families import Side
from gate.model.plan import UNKNOWN, Values


def planned_differences(resource: Resource) -> list[Difference]:
    """Return the differences that the apply will make to this resource."""
    return list(resource.shared(_differences_in, resource.changing, "planned"))


def only_reverts(resource: Resource, changes: Sequence[Difference], drift: Sequence[Difference]) -> bool:
    """Return whether the planned change does nothing but undo drift.

    `changes` is the result of `planned_differences`. `drift` lacks what is suppressed, so the recorded values are
    compared too.
    """
    if resource.gone or not resource.drifted or resource.action not in ("update", "replace"):
        return resource.gone
    undone = {(difference.attribute.names, difference.edit.key[::-1]) for difference in drift}
    still_differ = {
        attribute.names
        for attribute in differing_attributes(
            resource.knowledge, resource.recorded, resource.recorded, resource.planned
        )
    }
    # A new resource differs from the old in whatever its provider fills in.
    own = [
        difference
        for difference in changes
        if resource.action == "update" or resource.forces_replacement(difference.attribute)
    ]
    still_differ -= {difference.attribute.names for difference in drift if difference.attribute.planned is UNKNOWN}
    return bool(own) and all(
        (difference.attribute.names, difference.edit.key) in undone or difference.attribute.names not in still_differ
        for difference in own
    )


def differences_between(
    resource: Resource, old: Values, new: Values, new_side: Side = "planned"
) -> Sequence[Difference]:
    """Return the differences from `old` to `new`, except in attributes that are left to the provider.

    `old` is taken as what the code asked for so far, and `new` as the values of `new_side`.
    """
    return resource.shared(_differences_in, differing_attributes(resource.knowledge, old, old, new), new_side)


def _differences_in(resource: Resource, attributes: Sequence[AttributeValues], new_side: Side) -> Sequence[Difference]:
    return tuple(
        Difference(attribute, edit, edit.severity)
        for attribute in attributes
        if not resource.left_to_provider(attribute)
        for sides in [attribute if new_side == "planned" else replace(attribute, live=attribute.planned)]
        for edit in resource.edits(sides, "recorded", new_side)
    )
