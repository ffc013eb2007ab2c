"""What became of each item."""

from collections.abc import Sequence

from msgspec.structs import replace

from gate.decision.acceptances import gives_reason
from gate.decision.approvals import ACCEPTED_BY_APPROVAL, is_kept
from gate.decision.exemptions import Exemptions
from gate.decision.rules import Item
from gate.model.decision import Disposition, Requirement, Ruling, Status
from gate.model.policy import Acceptance, Policy, Rule
from gate.model.report import Finding
from gate.model.terms import DRIFT_KINDS, Effect

_DISPOSITIONS: dict[Effect | None, Disposition] = {
    "reverts": "revert",
    "recreates": "revert",
    "overwrites": "revert",
    "destroys": "revert",
    "codifies": "codify",
    "keeps": "accept",
}


def owner_of(rules: Sequence[Rule], policy: Policy) -> str:
    """Return who answers for an item: a rule's owner, else the policy's, else a rule's approvers, else the writers."""
    owners = [
        *(rule.owner for rule in rules),
        policy.owner,
        *(rule.require.group.name for rule in rules if rule.require),
    ]
    return next(filter(None, owners), "writers")


def ruling_on(
    item: Item, rules: Sequence[Rule], required: Sequence[Requirement], exemptions: Exemptions, policy: Policy
) -> Ruling:
    """Return what became of an item, given the rules that match it and the requirements that it is part of."""
    safe = exemptions.safe.passed.get(item.digest)
    status: Status = "safe" if safe else "approved" if required else "reported"
    if any(rule.block for rule in rules):
        status = "blocked"
    elif not all(requirement.met for requirement in required):
        status = "needs_approval"
    approvals = (
        [approval for requirement in required for approval in requirement.approvals] if status == "approved" else []
    )
    ruling = Ruling(
        status=status,
        rules=(*(rule.name for rule in rules), *([safe] if safe else [])),
        owner=owner_of(rules, policy),
        decided_by=tuple(dict.fromkeys(approval.login for approval in approvals)),
    )
    if not isinstance(item, Finding):
        return replace(ruling, authorizations=exemptions.authorizations.against(item))
    if exemptions.has_ledger and is_kept(item) and item.can_be_accepted:
        given = [approval for requirement in required for approval in requirement.approvals]
        until = (min((approval.time for approval in given), default=exemptions.now) + ACCEPTED_BY_APPROVAL).date()
        if status == "needs_approval":
            ruling = replace(ruling, would_accept_until=until)
        elif any(gives_reason(approval.reason) for approval in approvals):
            ruling = replace(ruling, accepted_until=until)
    ruling = _with_exemption(item, replace(ruling, authorizations=exemptions.authorizations.of(item)), exemptions)
    options = _options(item)
    disposition = None
    if options and ruling.status in ("approved", "accepted", "authorized", "safe"):
        disposition = "accept" if ruling.acceptance else _DISPOSITIONS.get(item.effect, options[0])
    return replace(ruling, options=options, disposition=disposition)


def _with_exemption(finding: Finding, ruling: Ruling, exemptions: Exemptions) -> Ruling:
    """Return the ruling as `accepted` or `authorized`, if an acceptance or an authorization covers the finding."""
    if ruling.status == "approved":
        return _accepted(ruling, exemptions.acceptances.proposed(finding))
    if ruling.status != "reported":
        return ruling
    if acceptance := exemptions.acceptances.in_force(finding):
        return _accepted(ruling, acceptance)
    if (given := exemptions.elsewhere.of(finding)) and given.entry.accepted_until:
        logins = tuple(dict.fromkeys(approver.login for approver in given.entry.approvers))
        reason = next(
            (approver.reason for approver in given.entry.approvers if approver.reason), "approved with no reason given"
        )
        acceptance = Acceptance(finding.id, ruling.owner, reason, given.entry.accepted_until)
        return replace(
            _accepted(ruling, acceptance),
            decided_by=logins,
            basis=given.record.id,
            basis_pull_request=given.record.pull_request,
            basis_approvers=given.entry.approvers,
        )
    if exemptions.authorizations.let_stand(finding):
        return replace(
            ruling,
            status="authorized",
            decided_by=tuple(dict.fromkeys(authorization.by for authorization in ruling.authorizations)),
        )
    return ruling


def _accepted(ruling: Ruling, acceptance: Acceptance | None) -> Ruling:
    if acceptance is None:
        return ruling
    return replace(
        ruling, status="accepted", owner=acceptance.owner, acceptance=acceptance, accepted_until=acceptance.until
    )


def _options(finding: Finding) -> tuple[Disposition, ...]:
    if finding.kind in DRIFT_KINDS:
        return "revert", "codify", "accept"
    return ("adopt",) if finding.kind in ("import_replace", "import_change", "unmanaged") else ()
