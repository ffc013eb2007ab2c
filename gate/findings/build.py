"""Builds each kind of finding, and each planned change, with its id and its digest."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, TypeVar

from msgspec.structs import replace

from gate.findings.absorbed.remembered import Absorbed
from gate.findings.compare.values import quoted
from gate.findings.drift.differences import Difference
from gate.findings.masking.mask import Masker
from gate.findings.places import own_location, parents
from gate.findings.resource import Resource
from gate.findings.weakenings import loses_guard, lost_denials
from gate.model.digest import digest
from gate.model.paths import Names, overlap
from gate.model.plan import Plan, Row, has_unknown
from gate.model.policy import Policy
from gate.model.report import HIDDEN, Attribute, Finding, PlannedChange, blind_digest
from gate.model.source import Location, Source
from gate.model.terms import ACCEPTABLE, Action, Effect, Kind, Severity, Trait, worst

_Item = TypeVar("_Item", Finding, PlannedChange)
_ID_FIELDS = ("id", "arn", "identifier", "self_link")
_WHY_REPLACED = {
    "replace_because_tainted": "it is tainted",
    "replace_by_request": "-replace asks for it",
    "replace_by_triggers": "of replace_triggered_by",
}


class Findings:
    """Builds the masked findings and planned changes of one stack. `base` is its code on the base branch."""

    def __init__(
        self, stack: str, plan: Plan, masker: Masker, base: Source | None, policy: Policy, *, update_values: bool
    ) -> None:
        self._stack, self._plan, self._masker = stack, plan, masker
        self._base, self._with_owners, self._with_values = base, policy.uses_codeowners, policy.uses_values
        self._shown_actions = ("update", "replace") if update_values else ()
        self.cloud_ids = cache(self._cloud_ids)

    def drift(self, resource: Resource, differences: Sequence[Difference]) -> Finding:
        """Build the finding for a resource that was changed outside Terraform."""
        attributes = self._masker.attributes(resource, differences)
        finding = self._finding("drift", resource, attributes[0].severity, _summary(attributes), attributes)
        return self._bound(finding, resource, differences)

    def absorbed(self, found: Absorbed) -> Finding:
        """Build the finding for drift that is already in the state."""
        resource = found.resource
        unseen = [
            Attribute(
                path=name,
                summary=f"{name} changed (value hidden)",
                severity=severity,
                effect="reverts" if name in found.undoing else "keeps",
                recorded=HIDDEN,
                live=HIDDEN,
                planned=HIDDEN,
                hidden=True,
            )
            for name, severity in found.hidden.items()
        ]
        seen = self._masker.attributes(resource, (found.differences[mark] for mark in sorted(found.differences)))
        attributes = tuple(sorted((*seen, *unseen), key=lambda attribute: attribute.order))
        finding = self._finding("absorbed", resource, attributes[0].severity, _summary(attributes), attributes)
        finding = self._bound(finding, resource, found.differences.values())
        # A hidden value is told from the next one by the apply that absorbed it.
        applies = sorted({record.record for name in found.hidden for record in found.parts[name]})
        resource_id, _, live_id = finding.id.partition("-")
        parts = {tuple(sorted({record.kept.finding for record in part})) for part in found.parts.values()}
        traits: tuple[Trait, ...] = finding.traits if finding.effect != "keeps" else ()
        return replace(
            finding,
            id=f"{resource_id}-{digest(live_id, applies)[:16]}",
            acceptable=finding.acceptable or not any(attribute.hidden for attribute in seen),
            traits=traits if found.parts else ("unconfirmed",),
            absorbs=tuple(sorted(parts.union(self._ids_as_drift(resource, found.undeclared)))),
            absorbed_since=found.since,
        )

    def orphaned(self, resource: Resource) -> Finding:
        """Build the finding for a resource that was deleted outside Terraform."""
        entry = resource.knowledge.entry
        denied = bool(lost_denials(resource, resource.recorded, "live"))
        severity = entry.guard or ("medium" if entry.holds_nothing and not entry.watches and not denied else "high")
        effect: Effect = "codifies"
        if resource.action in ("create", "replace"):
            effect = "recreates"
        elif self._plan.refresh_only or (self._plan.partial and resource.expressions is not None):
            effect = "keeps"
        # To take a protection out of the code is a weakening, even where someone deleted it first.
        retired: list[Trait] = ["retired"] if effect == "codifies" and not entry.guard and not denied else []
        finding = self._finding("orphaned", resource, severity, "deleted outside Terraform", effect=effect)
        return replace(finding, traits=(*finding.traits, *retired))

    def partial_plan(self) -> Finding | None:
        """Build the finding for a plan that is partial or cannot list drift, if this is one."""
        reasons = {
            "a partial plan (-target, -exclude or deferred changes): what it leaves out was not compared": (
                self._plan.partial
            ),
            "Terraform before 0.15.4 does not list drift, so none could be found": not self._plan.lists_drift,
        }
        if not (summary := "; ".join(reason for reason, holds in reasons.items() if holds)):
            return None
        return Finding(
            id=digest(self._stack, "partial_plan")[:12],
            stack=self._stack,
            kind="partial_plan",
            address="the plan",
            type="",
            severity="high",
            summary=summary,
            digest=digest(self._stack, "partial_plan", self._plan.partial, self._plan.lists_drift),
        )

    def unread_suppression(self, file: str) -> Finding:
        """Build the finding for an edited block with ignore_changes, in a file that the gate cannot parse."""
        return Finding(
            id=digest(self._stack, "risky_suppression", file)[:12],
            stack=self._stack,
            kind="risky_suppression",
            address=file,
            type="",
            severity="high",
            summary="the gate cannot parse this file, and a block with ignore_changes in it has changed",
            traits=("added",),
            location=Location(file, 1),
            owned_file=file if self._with_owners else None,
            opaque=True,
            digest=digest(self._stack, "risky_suppression", file),
        )

    def imported(self, resource: Resource, differences: Sequence[Difference]) -> Finding | None:
        """Build the finding for an import that would change or destroy its resource, if this one would."""
        if resource.action in ("replace", "delete"):
            attributes = self._forcing(resource, differences)
            summary = "; ".join(map(_live_and_code, attributes)) or f"the import is {_fate(resource, ())}"
            return self._finding("import_replace", resource, "critical", summary, attributes)
        changed = [difference for difference in differences if not resource.only_in_state(difference.attribute)]
        if not changed:
            return None
        attributes = self._masker.attributes(resource, changed)
        cosmetic = attributes[0].severity == "low"
        severity = "low" if cosmetic else worst([attributes[0].severity, "high"])
        traits: list[Trait] = ["cosmetic"] if cosmetic else []
        finding = self._finding("import_change", resource, severity, _summary(attributes), attributes, traits)
        return self._bound(finding, resource, changed)

    def destroy(
        self, resource: Resource, differences: Sequence[Difference], deposed: Sequence[Row], forced_by_drift: bool
    ) -> Finding:
        """Build the finding for a resource that the plan deletes or replaces, or whose deposed objects it deletes."""
        attributes = self._forcing(resource, differences) if resource.action == "replace" else ()
        holds_data = not resource.knowledge.entry.holds_nothing
        traits: list[Trait] = ["holds_data"] if holds_data else []
        moved = resource.row.previous_address is not None
        if resource.action == "replace" and not moved and self._base and self._base.lacks(resource.block_name):
            traits.append("probable_import")
        severity: Severity = "high" if holds_data else "low"
        if forced_by_drift or "probable_import" in traits:
            severity = "critical"
        fates = (
            [_fate(resource, attributes)]
            if resource.action in ("delete", "replace") and not resource.row.deposed
            else []
        )
        if "probable_import" in traits:
            fates = [f"probably imported on the command line, and {fates[0]}"]
        fates += [f"deposed object {row.deposed} deleted" for row in deposed]
        finding = self._finding("destroy", resource, severity, "; ".join(fates), attributes, traits)
        return self._bound(
            finding,
            resource,
            (difference for difference in differences if resource.forces_replacement(difference.attribute)),
        )

    def weakens(self, resource: Resource, differences: Sequence[Difference]) -> Finding | None:
        """Build the finding for the weakenings in `differences`, or for a removed protection, if there is either."""
        entry = resource.knowledge.entry
        attributes = self._masker.with_what_to_read(resource, differences)
        if entry.guard and loses_guard(resource):
            return self._finding("weakens", resource, entry.guard, "this protection is removed", attributes)
        if not attributes:
            return None
        finding = self._finding("weakens", resource, attributes[0].severity, _summary(attributes), attributes)
        return self._bound(finding, resource, differences)

    def risky_suppression(
        self, resource: Resource, ignored: Sequence[Names], hidden: Sequence[Difference]
    ) -> Finding | None:
        """Build the finding for a control whose changes are ignored or suppressed, if there is one.

        `ignored` are the entries of ignore_changes that match a control. `hidden` is the drift of controls that those
        entries, or the policy's suppressions, match.
        """
        if not ignored and not hidden:
            return None
        traits: list[Trait] = ["hides_drift"] if hidden else []
        if self._base and self._adds(self._base, resource, ignored):
            traits.append("added")
        # The names are from the code, which whoever reads the pull request can see.
        named = ", ".join(".".join(names) or "all attributes" for names in ignored)
        summary = f"ignore_changes covers {named}" if ignored else "a suppression in the policy covers a control"
        attributes = self._masker.attributes(resource, hidden)
        if attributes:
            summary += f", which hides: {_summary(attributes)}"
        finding = self._finding("risky_suppression", resource, "high" if traits else "low", summary, attributes, traits)
        finding = self._bound(finding, resource, hidden)
        # Accepting one ignored attribute must not accept the next.
        resource_id, _, live_id = finding.id.partition("-")
        bound = sorted(ignored)
        return replace(
            finding,
            effect=None,
            id=f"{resource_id}-{digest(live_id, bound)[:16]}",
            digest=digest(finding.digest, bound),
        )

    def change(self, resource: Resource, action: Action, differences: Sequence[Difference]) -> PlannedChange:
        """Build the planned change of one resource."""
        attributes = self._masker.attributes(resource, differences)
        row = resource.row
        adopted = self._masker.import_target(resource) if row.imported else None
        stable = [
            (attribute.path, attribute.live, attribute.planned)
            for attribute in self._masker.stable(resource, attributes)
        ]
        whole = ("",) if action in ("create", "delete", "replace") else ()
        by_path = {
            difference.attribute.path: difference.attribute
            for difference in differences
            if not whole and not difference.edit.only_describes
        }
        paths = whole or tuple(dict.fromkeys(self._masker.path(resource, attribute) for attribute in by_path.values()))
        change = PlannedChange(
            stack=self._stack,
            address=resource.address,
            type=resource.type,
            action=action,
            owned_file=self._owned_file(resource),
            attributes=attributes if self._with_values or action in self._shown_actions else (),
            opaque=any(attribute.hidden for attribute in attributes)
            or any(has_unknown(each.planned) for each in {difference.attribute for difference in differences})
            or (row.imported and adopted is None),
            digest=digest(
                self._stack, resource.address, row.deposed, row.change.actions, row.previous_address, adopted, stable
            ),
            deposed=row.deposed is not None,
            paths=paths if not row.deposed else (),
            cloud_ids=self.cloud_ids(resource) if paths and resource.live else (),
        )
        return (
            self._bound(change, resource, differences) if any(attribute.hidden for attribute in attributes) else change
        )

    def invocation(self, resource: Resource, differences: Sequence[Difference]) -> PlannedChange:
        """Build the planned change for an action that the apply runs. `differences` are its arguments."""
        attributes = self._masker.attributes(resource, differences)
        arguments = [(attribute.path, attribute.planned) for attribute in attributes]
        change = PlannedChange(
            stack=self._stack,
            address=resource.address,
            type="action",
            action="invoke",
            attributes=attributes,
            opaque=True,
            digest=digest(self._stack, resource.address, *arguments),
        )
        return self._bound(change, resource, differences)

    def _bound(self, item: _Item, resource: Resource, differences: Iterable[Difference]) -> _Item:
        """Return the item with a digest and a seal that tell one hidden difference from another."""
        binding = self._masker.binding(resource, differences) if item.opaque else None
        if binding is None or not binding.outlines:
            return item
        # A pull request's own values are bound by its diff.
        by_hand = isinstance(item, Finding) and item.effect is not None
        whole = digest(item.digest, binding.outlines) if by_hand else item.digest
        if binding.borrowed:
            return replace(item, digest=blind_digest(item), seal=digest(whole, binding.seal))
        if isinstance(item, Finding) and by_hand and not item.acceptable:
            # An authorization and an apply go by the id, so that must tell them apart too.
            resource_id, _, live_id = item.id.partition("-")
            item = replace(item, id=f"{resource_id}-{digest(live_id, binding.outlines)[:16]}" if live_id else item.id)
        return replace(item, digest=whole, seal=binding.seal)

    def _ids_as_drift(self, resource: Resource, entries: Sequence[Difference]) -> Iterator[tuple[str, ...]]:
        """The ids that each entry had as drift, alone or with the others. An acceptance of those still holds."""
        together = self.drift(resource, entries).id if entries else ""
        return (tuple(sorted({together, self.drift(resource, [difference]).id})) for difference in entries)

    def _forcing(self, resource: Resource, differences: Iterable[Difference]) -> tuple[Attribute, ...]:
        """Return the masked attributes that force the replacement."""
        return self._masker.attributes(
            resource, (difference for difference in differences if resource.forces_replacement(difference.attribute))
        )

    def _adds(self, base: Source, resource: Resource, ignored: Sequence[Names]) -> bool:
        """Return whether the pull request ignores a path that the base branch did not."""
        # A block that cannot be read on the base branch is not known to have had them.
        before = base.block(resource.row.previous_block) if ignored else None
        known = before.ignored if before else ()
        return any(not any(overlap(old, new) and len(old) <= len(new) for old in known) for new in ignored)

    def _owned_file(self, resource: Resource) -> str | None:
        """Return the file whose code owners answer for the resource, if the policy uses code owners."""
        if not self._with_owners:
            return None
        # The base branch's file comes first, so that moving a block does not change who must approve.
        block = (self._base and self._base.block(resource.row.previous_block)) or resource.block
        return block.location.file if block else None

    def _finding(
        self,
        kind: Kind,
        resource: Resource,
        severity: Severity,
        summary: str,
        attributes: tuple[Attribute, ...] = (),
        traits: Sequence[Trait] = (),
        effect: Effect | None = None,
    ) -> Finding:
        """Build a finding about a resource.

        Its id names the stack, the kind and the address. For a kind that can be accepted, a second part names the live
        values.
        """
        effect = effect or (attributes[0].effect if attributes else None)
        hidden = any(attribute.hidden for attribute in attributes)
        revision = self._revision(resource) if hidden and kind in ACCEPTABLE else None
        identifier = digest(self._stack, kind, resource.address)[:12]
        if kind in ACCEPTABLE:
            identifier += "-" + digest(sorted(map(_live_state, attributes)), revision)[:16]
        # By field, so that a field added to the report later does not drop approvals.
        stable = [
            (
                attribute.path,
                attribute.recorded,
                attribute.live,
                attribute.planned,
                attribute.effect,
                attribute.severity,
                *_shown_instead(attribute),
            )
            for attribute in self._masker.stable(resource, attributes)
        ]
        return Finding(
            id=identifier,
            stack=self._stack,
            kind=kind,
            address=resource.address,
            type=resource.type,
            severity=severity,
            summary=summary,
            effect=effect,
            action=resource.action or ("import" if resource.row.imported else None),
            traits=(*traits, "target") if resource.action else tuple(traits),
            attributes=attributes,
            location=own_location(resource),
            parents=parents(resource),
            owned_file=self._owned_file(resource),
            acceptable=kind in ACCEPTABLE and (not hidden or revision is not None),
            opaque=hidden,
            cloud_ids=self.cloud_ids(resource) if kind in ACCEPTABLE else (),
            digest=digest(
                (self._stack, kind, resource.address, resource.action, traits, revision),
                stable if attributes else (severity, effect, summary),
            ),
        )

    def _cloud_ids(self, resource: Resource) -> tuple[str, ...]:
        """Return those of the cloud's names for a resource that hold no secret."""
        values = resource.live or resource.recorded
        names = (*_ID_FIELDS, *resource.knowledge.entry.attaches_to)
        texts = [(name, text) for name in names if (text := values.get(name)) and isinstance(text, str)]
        return tuple({text: 0 for name, text in texts if self._masker.may_show(resource, name, text)})

    def _revision(self, resource: Resource) -> Any:
        name = resource.knowledge.entry.revision
        return self._masker.value(resource, name, resource.live.get(name)) if name else None


def _shown_instead(attribute: Attribute) -> Iterator[object]:
    """What a reader sees of a document that is hidden as a whole."""
    return ((part.path, part.recorded, part.live, part.planned) for part in attribute.parts if attribute.hidden)


def _live_state(attribute: Attribute) -> str:
    # For a collection, what is missing from it is part of its live value.
    return digest(attribute.path, attribute.live, attribute.recorded if isinstance(attribute.live, list) else None)


def _summary(attributes: Sequence[Attribute]) -> str:
    more = len(attributes) - 1
    return attributes[0].summary + (f" (and {more} more)" if more else "")


def _live_and_code(attribute: Attribute) -> str:
    if attribute.parts:
        return attribute.summary
    if attribute.hidden:
        return f"{attribute.path} differs between live and the code (value hidden)"
    return f"{attribute.path} is {quoted(attribute.live)} live and {quoted(attribute.planned)} in the code"


def _fate(resource: Resource, attributes: Sequence[Attribute]) -> str:
    """Say that the resource is deleted, or that it is replaced and why."""
    if resource.action == "delete":
        return "deleted"
    named = ", ".join(path[0] for path in resource.replace_paths if path)
    reason = (
        (_summary(attributes) if attributes else None)
        or _WHY_REPLACED.get(resource.row.action_reason or "")
        or (f"of {named}" if named else None)
    )
    left = ", and the old object is left unmanaged" if "forget" in resource.row.change.actions else ""
    return "replaced" + (f" because {reason}" if reason else "") + left
