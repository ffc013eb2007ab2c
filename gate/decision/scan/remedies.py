"""For each finding: what was decided or is proposed, what a revert would break, and what comes before it."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter

from gate.decision.scan.halts import DECIDED
from gate.model.decision import Decision, Disposition, Ruling
from gate.model.inventory import Adoption
from gate.model.paths import INSTANCE_KEY
from gate.model.phrases import some
from gate.model.policy import ACCEPTED_FILE
from gate.model.report import Finding
from gate.model.scan import Recurrence, Remedy, ResourceKey
from gate.model.terms import DRIFT_KINDS, LEFT_IN_PLACE, Kind, at_least

_OTHERWISE: dict[Kind, tuple[Disposition | None, str]] = {
    "unmanaged": ("adopt", "Import it as it is, or list it in the policy as managed elsewhere."),
    "import_replace": ("adopt", "Set the code to the live values, until the import plans no change."),
    "import_change": ("adopt", "Set the code to the live values, until the import plans no change."),
    "destroy": (None, "Confirm that it may be destroyed before the next apply, or change the code."),
    "weakens": (None, "Confirm that the weaker setting is meant before the next apply, or change the code."),
    "partial_plan": (None, "Plan the whole stack, with a Terraform that lists drift."),
    "stale_plan": (None, "Plan again, with a refresh."),
    "source_conflict": (None, "Find out which source is incomplete, before anything is changed."),
    "risky_suppression": (None, "Stop ignoring the control."),
    "recurrence": (None, "Put its guardrail in place."),
}


def remedies(
    decision: Decision,
    references: Callable[[str, str], Sequence[str]],
    adoptions: Sequence[Adoption],
    recurrences: Sequence[Recurrence],
    refresh_only: Collection[str],
) -> tuple[Remedy, ...]:
    """Return a remedy for each finding, in the order in which to work.

    `references` gives the blocks that an address in a stack refers to.
    """
    findings = decision.report.findings
    after = _dependencies(findings, references, adoptions)
    steps = _steps(after)
    owned = {
        (recurrence.stack, recurrence.address, recurrence.setting)
        for recurrence in recurrences
        if recurrence.guardrail.kind == "suppress"
    }
    found = []
    for finding in findings:
        ruling, resource = decision.rulings[finding.id], (finding.stack, finding.address)
        is_owned = bool(finding.attributes) and all((*resource, part.path) in owned for part in finding.attributes)
        disposition, why = (
            _decided(ruling)
            if ruling.status in DECIDED
            else _proposed(finding, ruling, is_owned, refresh_only=finding.stack in refresh_only)
        )
        found.append(
            Remedy(
                finding=finding.id,
                disposition=disposition,
                decided=ruling.status in DECIDED,
                why=why,
                owner=ruling.owner,
                revert_breaks=tuple(_breaks(finding, ruling)) if finding.kind in DRIFT_KINDS else (),
                step=steps[resource],
                after=tuple(address for _, address in after[resource]),
            )
        )
    return tuple(sorted(found, key=lambda remedy: remedy.step))


def _decided(ruling: Ruling) -> tuple[Disposition | None, str]:
    by = ", ".join(ruling.decided_by)
    if ruling.acceptance:
        # The file names an owner, who need not be the one who decided.
        how = f"Approved by {by}" if ruling.basis else f"Accepted in {ACCEPTED_FILE}"
        return ruling.disposition, f"{how} until {ruling.acceptance.until}: {ruling.acceptance.reason}"
    last = ruling.authorizations[-1]
    return ruling.disposition, f"Authorized by {by} until {last.end:%Y-%m-%d}, and then open again: {last.reason}"


def _proposed(
    finding: Finding, ruling: Ruling, owned_by_automation: bool, *, refresh_only: bool
) -> tuple[Disposition | None, str]:
    if finding.kind in _OTHERWISE:
        return _OTHERWISE[finding.kind]
    if finding.effect == "codifies" and all(attribute.effect == "codifies" for attribute in finding.attributes):
        return "codify", "The code already agrees with it. An apply brings the state up to date."
    if ruling.authorizations:
        return "codify", "It is an authorized emergency change, which the code does not have yet."
    if finding.was_safer:
        return "codify", "The live value is the safer one."
    if owned_by_automation:
        return "accept", "Automation keeps writing it, so its guardrail is a suppression."
    if refresh_only:
        serious = at_least(finding.severity, "high")
        return "revert" if serious else None, "A refresh-only plan does not show what an apply would do. Plan in full."
    if ruling.status == "safe":
        return "revert", "The safe list lets the next apply do so without a person."
    if finding.effect == "destroys":
        return "codify", "Otherwise the next apply destroys the object."
    if finding.effect not in LEFT_IN_PLACE:
        return "revert", "The next apply puts back what the code declares."
    if at_least(finding.severity, "high"):
        return "revert", "No apply will do so: undo it by hand, or declare the right value."
    if finding.attributes and all(
        attribute.attribution.actor in ("automation", "provider") for attribute in finding.attributes
    ):
        return "accept", "Automation made it, and no apply takes it back."
    return "codify", "No apply takes it back, and it weakens no control that the gate knows."


def _breaks(finding: Finding, ruling: Ruling) -> Iterator[str]:
    """Yield what a revert would break, as far as the plan and the ledger show it."""
    for given in ruling.authorizations[-1:]:
        yield f"It undoes the emergency change that {given.by} authorized: {given.reason}"
    if finding.effect == "recreates":
        yield "The object is made anew. Any data that the old one held does not come back."
    if finding.effect == "destroys" or any(attribute.forces_replacement for attribute in finding.attributes):
        yield "The object is destroyed, with what it holds."
    for attribute in finding.attributes:
        if attribute.undoes_fix:
            yield f"It takes back a safer setting: {attribute.summary}"
        elif isinstance(attribute.live, list) and attribute.live and attribute.severity != "low":
            yield f"Whatever now relies on this loses it: {some([str(entry) for entry in attribute.live], str, 5)}"
    if hidden := list(
        dict.fromkeys(
            attribute.path for attribute in finding.attributes if attribute.hidden and not attribute.undoes_fix
        )
    ):
        named = some(hidden, str, 5)
        yield f"If one of these is a secret that was rotated, whatever uses the new value fails: {named}"
    if finding.affects:
        yield f"These follow the live value in the plan: {some(finding.affects, str, 5)}"
    if any(attribute.attribution.actor in ("automation", "provider") for attribute in finding.attributes):
        yield "Automation set it, and may set it again."


def _dependencies(
    findings: Sequence[Finding], references: Callable[[str, str], Sequence[str]], adoptions: Sequence[Adoption]
) -> dict[ResourceKey, list[ResourceKey]]:
    """Return, for each resource, the resources to deal with before it.

    A block is a node between its instances and what depends on them. Otherwise two blocks with many instances would
    need an edge for every pair.
    """
    resources = {finding.id: (finding.stack, finding.address) for finding in findings}
    after: dict[ResourceKey, list[ResourceKey]] = {resource: [] for resource in resources.values()}
    blocks: dict[ResourceKey, list[ResourceKey]] = defaultdict(list)
    for stack, address in after:
        if (block := re.sub(rf"{INSTANCE_KEY}$", "", address)) != address:
            blocks[stack, block].append((stack, address))
    for finding in findings:
        resource = finding.stack, finding.address
        after[resource] += [(finding.stack, name) for name in (*finding.caused_by, *references(*resource))]
        for other in finding.affects:
            after.get((finding.stack, other), []).append(resource)
    for adoption in adoptions:
        after[resources[adoption.resource.finding]] += [resources[id] for id in adoption.after]
    known = after.keys() | blocks.keys()
    own = {
        resource: [other for other in dict.fromkeys(others) if other in known and other != resource]
        for resource, others in after.items()
    }
    return blocks | own


def _steps(after: Mapping[ResourceKey, Sequence[ResourceKey]]) -> dict[ResourceKey, int]:
    """Number the resources so that each comes after those that it depends on."""
    sorter = TopologicalSorter(after)
    # What is in a circle comes last.
    with suppress(CycleError):
        sorter.prepare()
    steps: dict[ResourceKey, int] = {}
    while ready := sorter.get_ready():
        for resource in ready:
            is_block = bool(after[resource]) and after[resource][0][1].startswith(f"{resource[1]}[")
            steps[resource] = max((steps[earlier] for earlier in after[resource]), default=0) + (not is_block)
        sorter.done(*ready)
    return dict.fromkeys(after, max(steps.values(), default=0) + 1) | steps
