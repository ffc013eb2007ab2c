"""Drift that an apply wrote into the state, so that no plan lists it any more.

The ledger keeps the values that the state held before. Put back in place of the recorded ones, they show the drift
again, and the usual comparison says whether it is still live and still undeclared.
"""

import copy
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from gate.catalog.first import FirstCatalog
from gate.findings.absorbed.baselines import baseline_of, least, one_block_at_a_time, overlaid
from gate.findings.compare.values import as_json, identity
from gate.findings.compare.walk import RULE, AttributeValues
from gate.findings.drift.differences import Difference, compare
from gate.findings.drift.siblings import Siblings
from gate.findings.drift.suppressions import Suppressor
from gate.findings.masking.mask import Masker
from gate.findings.masking.secret_fields import SlotSecrets
from gate.findings.resource import Resource
from gate.findings.surroundings.rest_of_plan import Surroundings
from gate.model.digest import digest
from gate.model.memory import KeptDriftRecord
from gate.model.paths import overlap
from gate.model.plan import Change, Values
from gate.model.report import Finding, Kept
from gate.model.terms import Severity, worst
from gate.plan.masking import Secrets


class Absorbed(Struct):
    """What is left of one object's drift."""

    resource: Resource
    differences: dict[str, Difference] = {}
    # The attributes whose values were never stored.
    hidden: dict[str, Severity] = {}
    # Those of them that the plan would put back.
    undoing: set[str] = set()
    # For each difference or hidden attribute, the findings that had it.
    parts: dict[str, list[KeptDriftRecord]] = {}
    since: datetime | None = None
    # Those of the differences that only the plan shows, and that no ledger remembers.
    undeclared: list[Difference] = []


class PlanDrift(NamedTuple):
    """The drift that the plan itself has for an object."""

    finding: str
    differences: Sequence[Difference]


class AbsorbedDrift:
    def __init__(
        self, around: Surroundings, siblings: Siblings, suppressor: Suppressor, remembered: Sequence[KeptDriftRecord]
    ) -> None:
        self._around, self._stack, self._plan = around, around.stack, around.plan
        self._siblings, self._suppressor = siblings, suppressor
        self._remembered: dict[str, list[KeptDriftRecord]] = defaultdict(list)
        for kept in remembered:
            self._remembered[kept.kept.address].append(kept)
        self.settled: list[str] = []
        self.moved: list[Kept] = []

    def resources(self) -> list[Resource]:
        """The remembered objects that this plan has, as they are now."""
        if not self._remembered:
            return []
        drift = {row.address: row for row in self._plan.drift}
        changes = {row.address: row for row in self._plan.changes if not row.deposed}
        changes |= {row.previous_address: row for row in changes.values() if row.previous_address}
        state = {
            state_object.address: state_object
            for state_object in self._plan.state
            if state_object.mode == "managed" and not state_object.deposed_key
        }
        found = {}
        for address, remembered in self._remembered.items():
            change = changes.get(address)
            now = change.address if change else address
            row = drift.get(now) or (state[now].as_row() if not change and now in state else None)
            resource = Resource(self._around, row, change) if row or change else None
            if resource and resource.live:
                found[now] = resource
            elif resource or not self._plan.partial:
                self.settled += (kept.kept.key for kept in remembered)
        return list(found.values())

    def absorbed(self, resources: Sequence[Resource], drift: Mapping[str, PlanDrift]) -> Iterator[Absorbed]:
        for resource in resources:
            found, shown = Absorbed(resource), drift.get(resource.address, PlanDrift("", ()))
            remembered = [(kept, self._compared(resource, kept.kept)) for kept in self._of(resource)]
            # The live values that are known to have been set by hand.
            marks = [
                *map(_mark, shown.differences),
                *(mark for kept, _ in remembered for mark in kept.kept.differences),
            ]
            by_hand = set(map(_value_of, marks))
            for one, differences in remembered:
                live = {mark: now for mark, now in differences.items() if _is_of(mark, now, one.kept, by_hand)}
                live |= self._as_first_remembered(resource, one.kept, differences)
                hidden = [name for name in one.kept.hidden if _may_be_live(resource, name, one.kept)]
                if not live and not hidden:
                    self.settled.append(one.kept.key)
                    continue
                if one.kept.address != resource.address:
                    self.moved.append(replace(one.kept, address=resource.address))
                self._add(found, one, live, hidden if one.kept.finding != shown.finding else [], shown)
            if found.parts:
                yield found

    def kept(
        self, finding: Finding, resource: Resource, drift: Sequence[Difference], secrets: Secrets, masker: Masker
    ) -> Kept | None:
        remembered = {mark for one in self._of(resource) for mark in one.kept.differences}
        kept = [
            difference
            for difference in drift
            # Taking absorbed drift back by hand is a change too, but it leaves nothing to remember.
            # An apply that fails to undo drift has still written it into the state.
            if difference.effect != "codifies"
            and (difference.edit.weakens or _mark(difference, backwards=True) not in remembered)
        ]
        if not kept:
            return None
        shown = {
            name
            for name in {name for difference in kept for name in _attributes(difference)}
            for attribute in [
                AttributeValues(name, (name,), resource.recorded.get(name), resource.live.get(name), None)
            ]
            if masker.may_show(resource, name, attribute.values)
            and not SlotSecrets(resource, attribute, secrets).hides_any
            if not any(_is_long_text(difference) and name in _attributes(difference) for difference in kept)
        }
        visible = [difference for difference in kept if shown.issuperset(_attributes(difference))]
        unseen = [difference for difference in kept if not shown.issuperset(_attributes(difference))]
        hidden = {_attributes(difference)[0] for difference in unseen}
        found = Kept(
            stack=self._stack,
            address=resource.address,
            finding=finding.id,
            severity=worst(difference.severity for difference in kept),
            baseline={
                name: baseline_of(resource.recorded.get(name), resource.live.get(name))
                for difference in visible
                for name in _attributes(difference)
            },
            differences=tuple(sorted(map(_mark, visible))),
            hidden=tuple(sorted(hidden)),
            undoing=tuple(
                sorted(hidden - {_attributes(difference)[0] for difference in unseen if difference.effect == "keeps"})
            ),
        )

        def shows_it_again(baseline: Values) -> bool:
            again = self._against(replace(found, baseline=baseline), resource, resource.live, resource.planned)
            return all(
                (same := again.get(_mark(difference))) and same.severity == difference.severity
                for difference in visible
            )

        return replace(found, baseline=least(found.baseline, resource.live, shows_it_again))

    def _of(self, resource: Resource) -> list[KeptDriftRecord]:
        addresses = dict.fromkeys((resource.address, resource.row.previous_address or ""))
        return [kept for address in addresses for kept in self._remembered.get(address, ())]

    def _as_first_remembered(
        self, resource: Resource, kept: Kept, now: Mapping[str, Difference]
    ) -> dict[str, Difference]:
        """What is still drift, but was split into other differences by the catalog that it was remembered with."""
        unmatched = [difference.attribute for mark, difference in now.items() if mark not in kept.differences]
        if not unmatched or now.keys() >= set(kept.differences):
            return {}
        first = copy.copy(resource)
        first.knowledge = FirstCatalog(self._around.catalog.additions).of(resource.type)
        return {
            mark: difference
            for mark, difference in self._compared(first, kept).items()
            if mark in kept.differences
            and mark not in now
            and any(attribute.touches(difference.attribute.names) for attribute in unmatched)
        }

    def _compared(self, now: Resource, kept: Kept) -> dict[str, Difference]:
        """What is live and undeclared, against the state as it was before."""
        found = self._against(kept, now, now.live, now.planned)
        declared = {difference.attribute.names[0] for difference in found.values() if difference.effect == "codifies"}
        # What was the only block of its kind may now be any one of several.
        for live, planned in one_block_at_a_time(kept.baseline, now.live, now.planned):
            for mark, one in self._against(kept, now, live, planned).items():
                if mark in kept.differences and one.attribute.names[0] not in declared:
                    found.setdefault(mark, one)
        return {mark: difference for mark, difference in found.items() if difference.effect != "codifies"}

    def _against(self, kept: Kept, now: Resource, live: Values, planned: Values) -> dict[str, Difference]:
        before, after = (Raw(msgspec.json.encode(values)) for values in (overlaid(live, kept.baseline), live))
        then = Resource(self._around, replace(now.row, change=Change(("update",), before, after)), now.change)
        then.planned, then.knowledge = planned, now.knowledge
        differences = compare(then, self._siblings).differences
        # Two blocks can have one mark. The undeclared one counts.
        return {_mark(one): one for one in sorted(differences, key=lambda difference: difference.effect != "codifies")}

    def _add(
        self,
        found: Absorbed,
        remembered: KeptDriftRecord,
        live: dict[str, Difference],
        hidden: list[str],
        shown: PlanDrift,
    ) -> None:
        kept = remembered.kept
        in_the_plan, own = set(map(_mark, shown.differences)), set(map(_value_of, kept.differences))
        unseen = [difference for mark, difference in live.items() if mark not in in_the_plan]
        for one in self._suppressor.visible(found.resource, unseen):
            # The oldest baseline comes first, and says how far the value has really moved.
            value = _value_of(_mark(one))
            found.differences.setdefault(value, one)
            found.parts.setdefault(value, []).extend([remembered] if value in own else [])
        for name in hidden:
            found.hidden[name] = worst([kept.severity, found.hidden.get(name, "low")])
            found.parts.setdefault(name, []).append(remembered)
            found.undoing.update([] if _stays(found.resource, name) else [name])
        if found.parts and not found.since:
            found.since = remembered.time


def with_undeclared(
    remembered: Iterable[Absorbed], undeclared: Iterable[tuple[Resource, list[Difference]]]
) -> Iterable[Absorbed]:
    """One for each object. Only a critical entry joins what the ledger knows, as it voids an acceptance of that."""
    found = {one.resource.address: one for one in remembered}
    for resource, differences in undeclared:
        absorbed = found.setdefault(resource.address, Absorbed(resource))
        for difference in differences:
            mark = _value_of(_mark(difference))
            known = mark in absorbed.differences or difference.attribute.names[0] in absorbed.hidden
            if not known and (not absorbed.parts or difference.severity == "critical"):
                absorbed.differences[mark] = difference
                absorbed.undeclared.append(difference)
    return found.values()


def _mark(difference: Difference, *, backwards: bool = False) -> str:
    """Digests of the place, of what is live there, and of what was recorded."""
    edit = difference.edit
    old, new = (as_json(edit.new), as_json(edit.old)) if backwards else (as_json(edit.old), as_json(edit.new))
    return ".".join(digest(part)[:12] for part in (difference.attribute.names, (old, new) if edit.entry else new, old))


def _value_of(mark: str) -> str:
    return mark.rpartition(".")[0]


def _is_of(mark: str, difference: Difference, kept: Kept, by_hand: Collection[str]) -> bool:
    """A value that was changed by hand again has still not come back to where it began."""
    places = {one.partition(".")[0] for one in kept.differences}
    again = not difference.edit.entry and mark.partition(".")[0] in places and _value_of(mark) in by_hand
    return again or mark in kept.differences


def _is_long_text(difference: Difference) -> bool:
    """A document or a script would have to be stored whole, with all in it that did not change."""
    text = difference.edit.old
    is_long = bool(difference.edit.parts) or (isinstance(text, str) and "\n" in text.strip())
    return is_long and bool(text) and difference.attribute.control is None


def _attributes(difference: Difference) -> list[str]:
    attribute = difference.attribute
    return [
        names[0]
        for names in (attribute.aliases if attribute.names == (RULE,) and attribute.aliases else attribute.paths)
    ]


def _may_be_live(resource: Resource, name: str, kept: Kept) -> bool:
    """Of a value that was never stored, all that can be known is whether the code sets it and the plan changes it."""
    ignored = resource.block is not None and any(overlap((name,), names) for names in resource.block.ignored)
    unenforced = ignored or not resource.declared((name,))
    if name in kept.undoing:
        return unenforced or not _stays(resource, name)
    return _stays(resource, name) and (unenforced or resource.block is None)


def _stays(resource: Resource, name: str) -> bool:
    return identity(resource.live.get(name)) == identity(resource.planned.get(name))
