"""Finds drift that an apply wrote into the state, so that no plan lists it any more.

Terms:

- Kept drift is drift that an apply writes into the state and that the code does not declare. The ledger stores it as
  a `Kept`. Once it is in the state, it is absorbed.
- A baseline is as much of the earlier recorded values as it takes to show that drift again.
- A mark identifies one difference, by digests of its path, its live value and its recorded value.
- A hidden attribute is one whose values may not be shown, or are a long text. Only its name is stored.
- Kept drift is settled when none of it is left. Later plans then no longer look for it.

Rules:

1. All drift is kept unless the code now declares it. That includes drift that the apply is to revert, because an apply
   that fails has still written it into the state. Undoing remembered drift by hand is not kept, unless that weakens
   something.
2. To find kept drift again, the baseline takes the place of the recorded values, and the usual comparison runs.
3. A difference from that comparison counts if the code does not declare it and its mark was remembered. A value that
   was changed by hand once more counts too, as it is still not back where it began.
4. A difference that the plan itself lists as drift, or that a suppression hides, is not reported here.
5. A hidden attribute cannot be compared. It counts until the code and the plan suggest that its drift has ended.
6. Kept drift follows a resource that moves. It is settled when nothing of it counts, or when the resource is gone. A
   partial plan that leaves the resource out settles nothing.

Example:

The code of a queue ignores changes to `delay_seconds`, and someone raises that from 0 to 60 by hand. The next plan
lists the drift. Its apply writes 60 into the state, and the ledger keeps the baseline {"delay_seconds": 0} with one
mark. Later plans have 60 as both the recorded and the live value, so they list nothing. With the baseline put back,
the comparison finds 0 against 60 under the same mark, and the gate reports absorbed drift. Once the value is 0 again,
or the code sets 60 and stops ignoring it, nothing counts and the drift is settled.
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
from gate.findings.masking.secret_fields import secrets_of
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
    """The absorbed drift that is still live on one resource."""

    resource: Resource
    # Keyed by mark, without its last part.
    differences: dict[str, Difference] = {}
    # The attributes whose values were never stored.
    hidden: dict[str, Severity] = {}
    # Those of them that the plan would put back.
    undoing: set[str] = set()
    # For each difference or hidden attribute, the ledger's records that had it.
    parts: dict[str, list[KeptDriftRecord]] = {}
    # The time of the first of those records.
    since: datetime | None = None
    # Those of the differences that only the plan shows, and that no ledger remembers.
    undeclared: list[Difference] = []


class PlanDrift(NamedTuple):
    """The drift that the plan itself lists for a resource, and the id of its finding."""

    finding: str
    differences: Sequence[Difference]


class AbsorbedDrift:
    """Finds one stack's remembered drift again, and says what the ledger should remember next.

    `resources` and `absorbed` also fill two lists for the ledger. `settled` has the keys of the kept drift that has
    ended, and `moved` has the kept drift whose resource has a new address.
    """

    def __init__(
        self, around: Surroundings, siblings: Siblings, suppressor: Suppressor, remembered: Sequence[KeptDriftRecord]
    ) -> None:
        self._around, self._stack, self._plan = around, around.stack, around.plan
        self._siblings, self._suppressor = siblings, suppressor
        self._remembered: dict[str, list[KeptDriftRecord]] = defaultdict(list)
        for record in remembered:
            self._remembered[record.kept.address].append(record)
        self.settled: list[str] = []
        self.moved: list[Kept] = []

    def resources(self) -> list[Resource]:
        """Return the remembered resources that this plan has, and settle the drift of those that are gone."""
        if not self._remembered:
            return []
        drift = {row.address: row for row in self._plan.drift}
        changes = {row.address: row for row in self._plan.changes if not row.deposed}
        changes |= {row.previous_address: row for row in changes.values() if row.previous_address}
        state = {
            stored.address: stored for stored in self._plan.state if stored.mode == "managed" and not stored.deposed_key
        }
        found = {}
        for address, records in self._remembered.items():
            change = changes.get(address)
            current = change.address if change else address
            row = drift.get(current) or (state[current].as_row() if not change and current in state else None)
            resource = Resource(self._around, row, change) if row or change else None
            if resource and resource.live:
                found[current] = resource
            elif resource or not self._plan.partial:
                self.settled += (record.kept.key for record in records)
        return list(found.values())

    def absorbed(self, resources: Sequence[Resource], drift: Mapping[str, PlanDrift]) -> Iterator[Absorbed]:
        """Yield the absorbed drift that is still live on each resource, and settle what has ended.

        `drift` is the drift that the plan itself lists, by address.
        """
        for resource in resources:
            found, listed = Absorbed(resource), drift.get(resource.address, PlanDrift("", ()))
            remembered = [
                (record, self._still_undeclared(resource, record.kept)) for record in self._records_for(resource)
            ]
            # The live values that are known to have been set by hand.
            marks = [
                *map(_mark, listed.differences),
                *(mark for record, _ in remembered for mark in record.kept.differences),
            ]
            by_hand = set(map(_without_recorded, marks))
            for record, differences in remembered:
                live = {
                    mark: difference
                    for mark, difference in differences.items()
                    if _continues(mark, difference, record.kept, by_hand)
                }
                live |= self._as_first_remembered(resource, record.kept, differences)
                hidden = [name for name in record.kept.hidden if _may_be_live(resource, name, record.kept)]
                if not live and not hidden:
                    self.settled.append(record.kept.key)
                    continue
                if record.kept.address != resource.address:
                    self.moved.append(replace(record.kept, address=resource.address))
                self._add(found, record, live, hidden if record.kept.finding != listed.finding else [], listed)
            if found.parts:
                yield found

    def kept(
        self, finding: Finding, resource: Resource, drift: Sequence[Difference], secrets: Secrets, masker: Masker
    ) -> Kept | None:
        """Return what the ledger must store to find this drift after an apply, or None if nothing is left."""
        remembered = {mark for record in self._records_for(resource) for mark in record.kept.differences}
        to_keep = [
            difference
            for difference in drift
            # Taking absorbed drift back by hand is a change too, but it leaves nothing to remember.
            # An apply that fails to undo drift has still written it into the state.
            if difference.effect != "codifies"
            and (difference.edit.weakens or _mark(difference, backwards=True) not in remembered)
        ]
        if not to_keep:
            return None
        storable = {
            name
            for name in {name for difference in to_keep for name in _attributes(difference)}
            for attribute in [
                AttributeValues(name, (name,), resource.recorded.get(name), resource.live.get(name), None)
            ]
            if masker.may_show(resource, name, attribute.values)
            and not secrets_of(resource, attribute, secrets).hides_any
            if not any(_is_long_text(difference) and name in _attributes(difference) for difference in to_keep)
        }
        visible = [difference for difference in to_keep if storable.issuperset(_attributes(difference))]
        unseen = [difference for difference in to_keep if not storable.issuperset(_attributes(difference))]
        hidden = {_attributes(difference)[0] for difference in unseen}
        found = Kept(
            stack=self._stack,
            address=resource.address,
            finding=finding.id,
            severity=worst(difference.severity for difference in to_keep),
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
            again = self._compare_with_baseline(
                replace(found, baseline=baseline), resource, resource.live, resource.planned
            )
            return all(
                (same := again.get(_mark(difference))) and same.severity == difference.severity
                for difference in visible
            )

        return replace(found, baseline=least(found.baseline, resource.live, shows_it_again))

    def _records_for(self, resource: Resource) -> list[KeptDriftRecord]:
        addresses = dict.fromkeys((resource.address, resource.row.previous_address or ""))
        return [record for address in addresses for record in self._remembered.get(address, ())]

    def _as_first_remembered(
        self, resource: Resource, kept: Kept, now: Mapping[str, Difference]
    ) -> dict[str, Difference]:
        """Return the remembered differences that are still live, but that only the first catalog finds.

        The ledger may have remembered them with that catalog, which split some attributes in another way.
        """
        unmatched = [difference.attribute for mark, difference in now.items() if mark not in kept.differences]
        if not unmatched or now.keys() >= set(kept.differences):
            return {}
        first = copy.copy(resource)
        first.knowledge = FirstCatalog(self._around.catalog.additions).of(resource.type)
        return {
            mark: difference
            for mark, difference in self._still_undeclared(first, kept).items()
            if mark in kept.differences
            and mark not in now
            and any(attribute.touches(difference.attribute.names) for attribute in unmatched)
        }

    def _still_undeclared(self, resource: Resource, kept: Kept) -> dict[str, Difference]:
        """Return, by mark, the differences from the baseline that the code does not declare."""
        found = self._compare_with_baseline(kept, resource, resource.live, resource.planned)
        declared = {difference.attribute.names[0] for difference in found.values() if difference.effect == "codifies"}
        # What was the only block of its kind may now be any one of several.
        for live, planned in one_block_at_a_time(kept.baseline, resource.live, resource.planned):
            for mark, difference in self._compare_with_baseline(kept, resource, live, planned).items():
                if mark in kept.differences and difference.attribute.names[0] not in declared:
                    found.setdefault(mark, difference)
        return {mark: difference for mark, difference in found.items() if difference.effect != "codifies"}

    def _compare_with_baseline(
        self, kept: Kept, resource: Resource, live: Values, planned: Values
    ) -> dict[str, Difference]:
        """Compare the resource as if its state still held the baseline. The result is keyed by mark."""
        before, after = (Raw(msgspec.json.encode(values)) for values in (overlaid(live, kept.baseline), live))
        as_before = Resource(
            self._around, replace(resource.row, change=Change(("update",), before, after)), resource.change
        )
        as_before.planned, as_before.knowledge = planned, resource.knowledge
        differences = compare(as_before, self._siblings).differences
        # Two blocks can have one mark. The undeclared one counts.
        return {
            _mark(difference): difference
            for difference in sorted(differences, key=lambda difference: difference.effect != "codifies")
        }

    def _add(
        self,
        found: Absorbed,
        record: KeptDriftRecord,
        live: dict[str, Difference],
        hidden: list[str],
        listed: PlanDrift,
    ) -> None:
        """Add to `found` what is left of one record, except what the plan lists or a suppression hides."""
        kept = record.kept
        in_the_plan, own = set(map(_mark, listed.differences)), set(map(_without_recorded, kept.differences))
        unseen = [difference for mark, difference in live.items() if mark not in in_the_plan]
        for difference in self._suppressor.visible(found.resource, unseen):
            # The oldest baseline comes first, and says how far the value has really moved.
            value = _without_recorded(_mark(difference))
            found.differences.setdefault(value, difference)
            records = found.parts.setdefault(value, [])
            if value in own:
                records.append(record)
        for name in hidden:
            found.hidden[name] = worst([kept.severity, found.hidden.get(name, "low")])
            found.parts.setdefault(name, []).append(record)
            if not _stays(found.resource, name):
                found.undoing.add(name)
        if found.parts and not found.since:
            found.since = record.time


def with_undeclared(
    remembered: Iterable[Absorbed], undeclared: Iterable[tuple[Resource, list[Difference]]]
) -> Iterable[Absorbed]:
    """Merge the remembered drift with the undeclared entries, into one Absorbed for each resource.

    Where the ledger knows of drift on a resource, only a critical entry is added, as it voids an acceptance of that
    drift.
    """
    found = {drift.resource.address: drift for drift in remembered}
    for resource, differences in undeclared:
        absorbed = found.setdefault(resource.address, Absorbed(resource))
        for difference in differences:
            mark = _without_recorded(_mark(difference))
            known = mark in absorbed.differences or difference.attribute.names[0] in absorbed.hidden
            if not known and (not absorbed.parts or difference.severity == "critical"):
                absorbed.differences[mark] = difference
                absorbed.undeclared.append(difference)
    return found.values()


def _mark(difference: Difference, *, backwards: bool = False) -> str:
    """Identify a difference by digests of its path, its live value and its recorded value, joined by dots.

    For an entry of a collection, the second digest is of both values. `backwards` gives the mark of the opposite
    change.
    """
    edit = difference.edit
    old, new = (as_json(edit.new), as_json(edit.old)) if backwards else (as_json(edit.old), as_json(edit.new))
    return ".".join(digest(part)[:12] for part in (difference.attribute.names, (old, new) if edit.entry else new, old))


def _without_recorded(mark: str) -> str:
    """Return the part of a mark that identifies the path and the live value."""
    return mark.rpartition(".")[0]


def _continues(mark: str, difference: Difference, kept: Kept, by_hand: Collection[str]) -> bool:
    """Return whether a difference is one that `kept` remembers, or a later change by hand to the same value.

    A value that was changed by hand again has still not come back to where it began.
    """
    paths = {kept_mark.partition(".")[0] for kept_mark in kept.differences}
    again = not difference.edit.entry and mark.partition(".")[0] in paths and _without_recorded(mark) in by_hand
    return again or mark in kept.differences


def _is_long_text(difference: Difference) -> bool:
    """Return whether the recorded value is a document or a script that is not a control.

    A document or a script would have to be stored whole, with all in it that did not change.
    """
    text = difference.edit.old
    is_long = bool(difference.edit.parts) or (isinstance(text, str) and "\n" in text.strip())
    return is_long and bool(text) and difference.attribute.control is None


def _attributes(difference: Difference) -> list[str]:
    """Return the top-level attributes that a difference is about."""
    attribute = difference.attribute
    return [
        names[0]
        for names in (attribute.aliases if attribute.names == (RULE,) and attribute.aliases else attribute.paths)
    ]


def _may_be_live(resource: Resource, name: str, kept: Kept) -> bool:
    """Return whether the drift of a hidden attribute may still be there.

    Its value was never stored, so all that can be known is whether the code sets it and whether the plan changes it.
    If the apply was to put it back, it is gone once the code enforces it and the plan has nothing left to change.
    Otherwise it is gone once the plan changes it, or the resource's block enforces it.
    """
    ignored = resource.block is not None and any(overlap((name,), names) for names in resource.block.ignored)
    unenforced = ignored or not resource.declared((name,))
    if name in kept.undoing:
        return unenforced or not _stays(resource, name)
    return _stays(resource, name) and (unenforced or resource.block is None)


def _stays(resource: Resource, name: str) -> bool:
    """Return whether the apply leaves this attribute as it is live."""
    return identity(resource.live.get(name)) == identity(resource.planned.get(name))
