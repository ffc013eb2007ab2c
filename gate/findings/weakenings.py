"""Which of a resource's planned differences weaken something, and are the pull request's own doing.

A resource that exists is compared with what it was. A new or imported one has no earlier values, so it counts only
where it adds to a resource that exists, is critical by itself, lets in an outsider, or may do so in a part that is not
known.
"""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from gate.findings.compare.edit import Edit
from gate.findings.compare.exposure import callers
from gate.findings.compare.iam_policies import read_statements, statement_edits
from gate.findings.compare.network_rules import may_be_public
from gate.findings.compare.statements import IamStatement
from gate.findings.compare.values import alike, elements, identity, same
from gate.findings.drift.differences import Difference
from gate.findings.planned import differences_between
from gate.findings.resource import Resource
from gate.findings.surroundings.accounts import members_in, names_a_caller
from gate.findings.surroundings.families import Family, Side
from gate.model.holes import has_gap, has_hole
from gate.model.plan import UNKNOWN, Values, has_unknown
from gate.model.terms import worst

# These tell two members of a family apart, and say nothing of what either grants.
_LABELS = ("id", "name", "name_prefix", "statement_id", "statement_id_prefix", "description")


def weakenings(resource: Resource, changes: Sequence[Difference], drift: Sequence[Difference]) -> list[Difference]:
    """Return the planned differences that count as weakenings. `changes` is the result of `applied`."""
    start = resource.recorded if resource.gone else resource.live
    if resource.action == "delete":
        found = lost_denials(resource, start)
    elif resource.action in ("create", "update", "replace"):
        found = _written(resource, start, changes, drift)
    else:
        found = []
    if resource.row.imported and resource.action != "delete":
        told = {(difference.attribute.path, difference.edit.key) for difference in found}
        adopted = _on_new(resource, list(differences_between(resource, {}, resource.planned)), on_existing=False)
        return found + [
            difference for difference in adopted if (difference.attribute.path, difference.edit.key) not in told
        ]
    return [difference for difference in found if not _in_the_family(resource, start, difference)]


def loses_guard(resource: Resource) -> bool:
    """Return whether the resource is a protection that the plan deletes, or moves to guard something else."""
    moved = resource.action == "replace" and bool(_new_parents(resource, resource.live))
    return resource.knowledge.entry.guard is not None and (resource.action == "delete" or moved)


def lost_denials(resource: Resource, values: Values, by: Side = "planned") -> list[Difference]:
    """Return the deny rules and Deny statements that are lost when a resource that holds no data goes."""
    if not resource.knowledge.entry.holds_nothing:
        return []
    return [
        difference
        for difference in differences_between(resource, values, {}, by)
        if difference.edit.weakens
        and difference.attribute.control
        and difference.attribute.control.judge in ("network", "policy", "grants")
    ]


def _written(
    resource: Resource, start: Values, changes: Sequence[Difference], drift: Sequence[Difference]
) -> list[Difference]:
    """Return the weakenings of a resource that the plan creates, updates or replaces."""
    if resource.gone:
        changes = list(differences_between(resource, start, resource.planned))
    parents = _new_parents(resource, start)
    if start and not parents:
        return _on_existing(resource, changes, drift)
    on_existing = resource.knowledge.entry.account_wide or any(
        not resource.around.is_new(type, str(name)) if name is not UNKNOWN else field in resource.to_read
        for field, type in resource.knowledge.entry.attaches_to.items()
        if field in parents or not start
        for name in elements(resource.planned.get(field))
    )
    if not start:
        # To give a new identity a role is like making a role with its policy: nobody who exists gains by it.
        return _on_new(resource, changes, on_existing and not resource.around.grants_to_new_identity(resource.planned))
    # Moved to another parent, it may still turn off what it used to turn on.
    moved = _on_new(resource, list(differences_between(resource, {}, resource.planned)), on_existing)
    return moved + lost_denials(resource, start) or _on_existing(resource, changes, drift)


def _new_parents(resource: Resource, start: Values) -> list[str]:
    """The fields that will name another parent than they did."""
    sides = ((field, start.get(field), resource.planned.get(field)) for field in resource.knowledge.entry.attaches_to)
    return [field for field, old, new in sides if new is not UNKNOWN and identity(old) != identity(new)]


def _on_existing(resource: Resource, changes: Sequence[Difference], drift: Sequence[Difference]) -> list[Difference]:
    # Where there is drift, the code before this pull request is the recorded value: a revert is not its doing.
    drifted = {difference.attribute.path: difference.attribute for difference in drift}
    by_hand = {(difference.attribute.path, difference.edit.key) for difference in drift}
    found = [difference for difference in changes if difference.attribute.path not in drifted]
    for attribute in drifted.values():
        if same(attribute.recorded, attribute.planned):
            continue
        if not alike(attribute.live, attribute.planned) and not resource.left_to_provider(attribute):
            edits = resource.edits(attribute, "recorded", "planned")
            own = replace(attribute, live=attribute.recorded)
            found += [
                Difference(own, edit, edit.severity) for edit in edits if (attribute.path, edit.key) not in by_hand
            ]
    # An import has no earlier value of what exists only in state.
    return [
        difference
        for difference in found
        if difference.edit.weakens and not (resource.row.imported and resource.only_in_state(difference.attribute))
    ]


def _on_new(resource: Resource, differences: Sequence[Difference], on_existing: bool) -> list[Difference]:
    return [counted for difference in differences for counted in _counted_on_new(resource, difference, on_existing)]


def _counted_on_new(resource: Resource, difference: Difference, on_existing: bool) -> Iterator[Difference]:
    """Yield a difference of a new resource if it counts. `on_existing` says that it adds to one that exists."""
    control, edit = difference.attribute.control, difference.edit
    # A new resource has no limit to lower, and a first value is only weak where the catalog knows what it replaces.
    if control and control.judge in ("higher", "lower") and control.default is None:
        return
    # A document that only caps what others grant, such as an endpoint's policy, lets nobody in.
    grants = control is not None and not (control.severity == "high" and control.judge in ("policy", "network"))
    if grants and (account := resource.around.accounts.outsider(_callers(difference))):
        phrase = f"{edit.phrase} ({account} is not one of this stack's accounts)"
        severity = worst([difference.severity, "high"])
        yield replace(difference, edit=replace(edit, phrase=phrase, severity=severity), severity=severity)
    elif edit.weakens and (control or edit.parts):
        hidden_danger = (grants or control is None) and _may_expose(resource, difference)
        if (on_existing and control) or difference.severity == "critical" or hidden_danger:
            yield difference


def _callers(difference: Difference) -> Iterator[str]:
    if isinstance(granted := difference.edit.key[1], IamStatement):
        yield from callers(granted) if granted.allow else ()
    elif isinstance(named := difference.edit.new, str):
        yield from [named] if names_a_caller(difference.attribute.names[-1]) else members_in(named)


def _may_expose(resource: Resource, difference: Difference) -> bool:
    """Whether the part that is not known would count, if it turned out for the worst."""
    attribute, edit = difference.attribute, difference.edit
    if attribute.control is None:
        return any(part.unsure for part in edit.parts)
    if attribute.control.judge == "vault_policy":
        return not edit.entry
    if attribute.control.judge == "policy":
        unreadable = not edit.entry and has_hole(str(edit.new))
        return attribute.planned is UNKNOWN or unreadable or has_gap(str(edit.new))
    if not has_unknown(attribute.planned) or (edit.entry and UNKNOWN.value not in str(edit.new)):
        return False
    if attribute.control.judge == "network":
        return may_be_public(attribute.planned, resource.knowledge.rule_fields, attribute.control.direction)
    if attribute.control.judge == "addresses":
        return attribute.control.severity != "high"
    return (
        attribute.control.severity == "critical"
        or bool(attribute.control.critical)
        or names_a_caller(attribute.names[-1])
    )


def _in_the_family(resource: Resource, start: Values, difference: Difference) -> bool:
    """Whether another resource on the same parent already granted this, or goes on denying it."""
    if resource.knowledge.entry.rule or not resource.knowledge.entry.holds_nothing:
        return False
    lost = difference.edit.new is None
    side: Side = "planned" if lost else "recorded"
    values = start if lost else resource.planned
    family = resource.around.families.of(resource.type, values)
    moved_by_hand = resource.gone or not resource.drifted.isdisjoint(resource.knowledge.entry.attaches_to)
    if family is None or (moved_by_hand and not lost):
        return False
    if difference.attribute.control and difference.attribute.control.judge == "policy" and difference.edit.entry:
        return _family_includes(family, side, difference.attribute.names[0], difference.edit)
    written = {*(resource.expressions or values), *(names[0] for names in resource.knowledge.controls)}
    return family.has(side, values, tuple(sorted(written.difference(_LABELS))))


def _family_includes(family: Family, side: Side, name: str, edit: Edit) -> bool:
    """Return whether the family's policies on this side include the statement that the edit is about."""
    statement = edit.key[0] or edit.key[1]
    if not isinstance(statement, IamStatement) or has_gap(str(statement)):
        return False
    others = [other for values in family.values(side) for other in read_statements(values.get(name)) or ()]
    return not any(statement_edit.new for statement_edit in statement_edits(others, [statement]))
