"""What is open after a scan, and each reason not to release."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from msgspec.structs import replace

from gate.catalog.catalog import Catalog
from gate.decision.rulings import owner_of
from gate.model.decision import Decision, Ruling
from gate.model.memory import RECALL, Applied
from gate.model.policy import Policy
from gate.model.report import Finding
from gate.model.scan import HALT_REASONS, Halt, HaltReason, LooseEnd, Unread
from gate.model.terms import at_least

DECIDED = ("approved", "accepted", "authorized")
_HELD = ("blocked", "needs_approval")
# No pull request shows these, so they would reach nobody if they were only reported.
_SCANS_OWN = ("unmanaged", "recurrence")


def is_open(kind: str, status: str) -> bool:
    """Return whether a finding of this kind and status waits for a person."""
    return status in _HELD or (status == "reported" and kind in _SCANS_OWN)


def is_exposure(finding: Finding, catalog: Catalog) -> bool:
    """Return whether the finding shows a control that is weaker than it was, or that the apply would weaken.

    The finding's own severity does not tell, because it can also be `high` for what the apply destroys.
    """
    if finding.kind == "orphaned":
        entry = catalog.of(finding.type).entry
        return bool(entry.guard or entry.watches or entry.holds_nothing) and at_least(finding.severity, "high")
    serious = (
        attribute
        for attribute in finding.attributes
        if not attribute.forces_replacement and at_least(attribute.severity, "high")
    )
    weaker = any(serious) or any(attribute.undoes_fix for attribute in finding.attributes)
    return finding.kind == "weakens" or (finding.kind in ("drift", "absorbed") and weaker)


def unapplied(decision: Decision, empty_states: Collection[str]) -> Iterator[LooseEnd]:
    """Yield a loose end for each planned change that no drift explains, or that the policy blocks.

    Those of a stack in `empty_states` wait for a person: its plan shows no drift, and may be of the wrong workspace.
    """
    for change in decision.report.changes:
        ruling = decision.change_rulings[change.digest]
        end = LooseEnd(
            kind="blocked", stack=change.stack, address=change.address, detail=_blocked(ruling), owner=ruling.owner
        )
        if not (change.caused_by or change.only_reverts):
            detail = (
                f"The plan would {change.action} it, and no drift explains that. It may be merged and never applied."
            )
            blocked = f" {end.detail}" if ruling.status == "blocked" else ""
            waits = ruling.status in _HELD or change.stack in empty_states
            yield replace(end, kind="unapplied", detail=detail + blocked, open=waits)
        elif ruling.status == "blocked":
            yield end


def unfinished(applied: Mapping[str, Applied], decision: Decision, policy: Policy) -> Iterator[LooseEnd]:
    """Yield a loose end where a stack's last apply has no outcome, did not reconcile, or was recently overridden."""
    for stack in decision.report.stacks:
        last = applied.get(stack.name)
        if last is None or last.outcome == "withdrawn":
            continue
        intent, owner = last.intent, owner_of((), policy)
        about = f"The apply of {intent.time:%Y-%m-%d}"
        if last.outcome is None:
            detail = f"{about} has no outcome. Run gate confirm on a new plan."
            yield LooseEnd(kind="no_outcome", stack=stack.name, detail=detail, owner=owner, record=intent.id)
        elif last.outcome == "not_reconciled":
            detail = f"{about} did not end in a plan with no changes. Apply again, and confirm it."
            yield LooseEnd(kind="failed", stack=stack.name, detail=detail, owner=owner, record=intent.id)
        if intent.outage and intent.time >= decision.run.time - RECALL:
            detail = f"{about} went ahead by an override, for this reason: {intent.reason or 'none was given'}"
            yield LooseEnd(kind="override", stack=stack.name, detail=detail, owner=owner, record=intent.id)


def halts(
    decision: Decision, exposures: Collection[str], loose_ends: Sequence[LooseEnd], unread: Sequence[Unread]
) -> tuple[Halt, ...]:
    """Return every reason not to release, in the order of HALT_REASONS."""
    found = [
        Halt(reason, finding.stack, finding.address, detail, finding.id)
        for finding in decision.report.findings
        for reason, detail in _of_finding(finding, decision.rulings[finding.id], finding.id in exposures)
    ]
    for end in loose_ends:
        why: HaltReason = "unreachable_source" if end.kind == "not_rechecked" else "release_integrity"
        found.append(Halt(why, end.stack, end.address, end.detail))
    found += [Halt("unreachable_source", ", ".join(missed.scope), "", missed.tried) for missed in unread]
    return tuple(sorted(dict.fromkeys(found), key=lambda halt: HALT_REASONS.index(halt.reason)))


def _of_finding(finding: Finding, ruling: Ruling, exposed: bool) -> Iterator[tuple[HaltReason, str]]:
    if ruling.status == "needs_approval":
        yield "missing_approval", f"No approval is on record, and these rules apply: {', '.join(ruling.rules)}."
    if finding.kind == "import_replace" or (finding.kind == "destroy" and at_least(finding.severity, "medium")):
        yield "destructive_action", f"The next apply destroys it: {finding.summary}."
    if exposed and ruling.status not in DECIDED:
        worst = next((attribute for attribute in finding.attributes if attribute.undoes_fix), None)
        later = "The next apply makes it weaker: " if finding.kind == "weakens" or worst else ""
        yield "security_exposure", later + (f"it takes back {worst.summary}" if worst else finding.summary)
    if finding.kind in ("source_conflict", "stale_plan"):
        yield "source_conflict", finding.summary
    elif ruling.status == "blocked":
        yield "release_integrity", _blocked(ruling)


def _blocked(ruling: Ruling) -> str:
    return f"The policy blocks the next apply over it. These rules apply: {', '.join(ruling.rules)}."
