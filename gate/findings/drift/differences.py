"""Compares a resource's recorded and live values, sets noise aside, and says what the apply does to the rest."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from gate.catalog.general import Guess
from gate.findings.compare.changed import differing_attributes
from gate.findings.compare.edit import Edit
from gate.findings.compare.values import alike, differing, identity, is_empty, same
from gate.findings.compare.walk import AttributeValues
from gate.findings.drift.echoes import has_pending, is_overwritten, without_echoes
from gate.findings.drift.noise import by_hand, moves_by_itself, replaces_content, spelling
from gate.findings.drift.siblings import Siblings
from gate.findings.resource import Resource
from gate.model.paths import values_at
from gate.model.plan import UNKNOWN, Values
from gate.model.terms import Effect, Noise, Severity, worst
from gate.plan.trace.tracer import Unset

_Edits = Sequence[tuple[AttributeValues, Sequence[Edit]]]


class Difference(Struct, frozen=True):
    """One edit of one attribute, with its severity and, for drift, what the apply does to it."""

    attribute: AttributeValues
    edit: Edit
    severity: Severity
    effect: Effect | None = None
    # The apply undoes a change by hand, and weakens something by doing so.
    undoes_fix: bool = False

    @property
    def of_control(self) -> bool:
        """Whether this counts as a difference in a control.

        The general rules guess, so they count only where they see a weakening.
        """
        return self.attribute.control is not None and (
            self.edit.weakens or not isinstance(self.attribute.control, Guess)
        )


class Drift(Struct, frozen=True):
    """The real differences of one resource, and the noise that was set aside."""

    differences: list[Difference]
    # One entry for each difference that is noise.
    noise: tuple[Noise, ...]


def compare(resource: Resource, siblings: Siblings) -> Drift:
    """Return a resource's drift, with the effect that the apply has on each difference."""
    return _compare(resource, siblings, without_echoes(resource, siblings))


def compare_all(resources: Sequence[Resource], siblings: Siblings) -> list[Drift]:
    """Return what `compare` returns for each resource. To find the echoes of all of them first is quicker."""
    heard = {resource: without_echoes(resource, siblings) for resource in resources}
    return [_compare(resource, siblings, heard[resource]) for resource in resources]


def _compare(resource: Resource, siblings: Siblings, heard: Values) -> Drift:
    real, noise = _real_edits(resource, heard)
    if not real:
        return Drift([], noise)
    # What a sibling that this pull request adds would account for, the pull request codifies.
    adopted = without_echoes(resource, siblings, with_pending=True) if has_pending(resource, siblings) else heard
    remaining = real if adopted == heard else _real_edits(resource, adopted)[0]
    undeclared = {(attribute.names, edit.key) for attribute, edits in remaining for edit in edits}
    differences = []
    for attribute, edits in real:
        if is_overwritten(resource, siblings, attribute.names[0]):
            attribute = replace(attribute, planned=UNKNOWN)
        in_the_end = edits if attribute.planned is attribute.live else resource.edits(attribute, "recorded", "planned")
        net = {edit.key for edit in in_the_end}
        applied = {edit.key: edit for edit in resource.edits(attribute, "live", "planned")}
        for edit in edits:
            undo = applied.get((edit.key[1], edit.key[0]))
            effect: Effect
            if resource.action in ("delete", "replace"):
                effect = "destroys"
            elif not applied or (edit.key in net and attribute.planned is not UNKNOWN):
                declared = (attribute.names, edit.key) not in undeclared or _declares_live(resource, attribute)
                effect = "codifies" if declared else "keeps"
            else:
                effect = "reverts" if undo or not net else "overwrites"
            differences.append(_difference(resource, attribute, edit, effect, undo))
    return Drift(_following_switches(differences), noise)


def _difference(
    resource: Resource, attribute: AttributeValues, edit: Edit, effect: Effect, undo: Edit | None
) -> Difference:
    undoes_fix = undo is not None and undo.weakens and not edit.weakens
    severity = edit.severity
    if effect == "destroys" and resource.forces_replacement(attribute) and not resource.knowledge.entry.transient:
        severity = "critical"
    elif replaces_content(resource.knowledge, attribute):
        severity = worst([severity, "high"])
    elif undo and undo.severity == "critical" and not edit.weakens:
        severity = "high"
    return Difference(attribute, edit, severity, effect, undoes_fix)


def _following_switches(differences: list[Difference]) -> list[Difference]:
    """Give a switch's effect to each value that only came or went with it, such as a period that goes to 0."""
    switches = [
        difference
        for difference in differences
        if isinstance(difference.attribute.live, bool) and "enable" in difference.attribute.names[-1]
    ]
    if not switches:
        return differences
    return [
        next(
            (
                replace(difference, effect=switch.effect)
                for switch in switches
                if _follows(difference.attribute, switch.attribute)
            ),
            difference,
        )
        for difference in differences
    ]


def _follows(attribute: AttributeValues, switch: AttributeValues) -> bool:
    """Return whether an attribute is beside the switch, is named after it, and is empty while the switch is off."""
    block, _, name = switch.path.rpartition(".")
    topic = set(name.split("_")) - {"enable", "enabled", "is"}
    named_after = not topic.isdisjoint(attribute.names[-1].split("_")) if topic else bool(block)
    beside = (
        attribute is not switch and attribute.path.rpartition(".")[0] == block and not isinstance(attribute.live, bool)
    )
    # One that the apply sets has an effect of its own.
    left_alone = attribute.planned is UNKNOWN or same(attribute.live, attribute.planned)
    return beside and named_after and left_alone and is_empty(attribute.recorded if switch.live else attribute.live)


def _real_edits(resource: Resource, heard: Values) -> tuple[_Edits, tuple[Noise, ...]]:
    """Return each attribute that really drifted, with its edits, and the kinds of the rest."""
    recorded, live, planned, changed = resource.recorded, resource.live, resource.planned, resource.drifted
    if heard:
        recorded, changed = recorded | heard, changed - {name for name in heard if same(heard[name], live.get(name))}
    if planned is not live:
        changed = changed | differing(live, planned)
    attributes = differing_attributes(resource.knowledge, recorded, live, planned, changed=changed)
    return resource.shared(_set_noise_aside, attributes, tuple(heard))


def _set_noise_aside(
    resource: Resource, attributes: Sequence[AttributeValues], heard: Sequence[str]
) -> tuple[_Edits, tuple[Noise, ...]]:
    real = []
    noise: list[Noise] = ["echo"] * len(heard)
    for attribute in attributes:
        if same(attribute.recorded, attribute.live):
            continue
        every_edit = resource.edits(attribute, "recorded", "live")
        edits = (
            every_edit if resource.forces_replacement(attribute) else by_hand(resource.knowledge, attribute, every_edit)
        )
        if not edits:
            if attribute.names[0] not in heard:
                noise.append("computed" if every_edit else spelling(attribute))
        elif (moves := moves_by_itself(resource.knowledge, attribute, edits)) and not _acted_on(resource, attribute):
            noise.append(moves)
        else:
            real.append((attribute, edits))
    return real, tuple(noise)


def _acted_on(resource: Resource, attribute: AttributeValues) -> bool:
    """Return whether the apply rewrites this attribute, or replaces the resource because of it."""
    rewritten = resource.action == "update" and bool(resource.edits(attribute, "live", "planned"))
    return (rewritten and not resource.left_to_provider(attribute)) or resource.forces_replacement(attribute)


def _declares_live(resource: Resource, attribute: AttributeValues) -> bool:
    """Return whether the code asks for the live value of an attribute that the apply leaves alone."""
    if resource.change is None or resource.action == "forget" or resource.expressions is None:
        return False
    name = attribute.names[0]
    constant = (resource.expression((name,)) or {}).get("constant_value")
    if resource.block is None:
        # Without the code, only a constant shows that ignore_changes is not what keeps the value.
        return constant is not None and identity(constant) == identity(resource.live.get(name))
    if any(attribute.touches(path) for path in resource.block.ignored):
        return False
    if name in resource.knowledge.entry.echoes and not resource.knowledge.cosmetic(attribute.names):
        # The provider keeps whatever is live here when a variable is null or a dynamic block is empty.
        return constant is not None or name in resource.block.nested or _traced_to_live(resource, name)
    is_declared = any(resource.declared(path) for path in attribute.paths)
    is_traceable = constant is None and name in resource.block.declared
    return is_declared and not (is_traceable and _traced_to_null(resource, attribute))


def _traced_to_null(resource: Resource, attribute: AttributeValues) -> bool:
    """Return whether the code's references lead to null, which leaves a live value to the provider."""
    traced = None if is_empty(attribute.live) else resource.around.tracer.trace(resource.row, attribute.names[0])
    values = list(values_at(traced.value, attribute.names[1:])) if traced else []
    return bool(values) and all(value is Unset for value in values)


def _traced_to_live(resource: Resource, name: str) -> bool:
    """Return whether the code's references lead to exactly the live value, which is therefore no null."""
    live = resource.live.get(name)
    if is_empty(live) or resource.expression((name,)) is None:
        return False
    traced = resource.around.tracer.trace(resource.row, name)
    return traced is not None and not traced.unknown and alike(traced.value, live)
