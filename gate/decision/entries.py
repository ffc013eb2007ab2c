"""From a decision to what a record says about each of its items."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from gate.decision.requirements import by_item
from gate.decision.rules import Item
from gate.model.decision import Decision, Requirement, Ruling
from gate.model.record import Approver, Entry, Planned, Record, Value, Versioned
from gate.model.report import Attribution, PlannedChange, Report


def entry_of(item: Item, outcome: str = "reported") -> Entry:
    """Return an item's stored form, with what was found and nothing of who decided on it."""
    values = tuple(
        Value(
            path=attribute.path,
            summary=attribute.summary,
            recorded=attribute.recorded,
            live=attribute.live,
            declared=attribute.planned,
            effect=attribute.effect,
            evidence=_evidence(attribute.attribution),
        )
        for attribute in item.attributes
    )
    entry = Entry(
        stack=item.stack,
        resource=item.address,
        type=item.type,
        kind="change",
        digest=item.digest,
        planned=item.action,
        values=values,
        outcome=outcome,
    )
    if isinstance(item, PlannedChange):
        return replace(entry, summary=item.action, action=item.action, deposed=item.deposed)
    return replace(
        entry,
        kind=item.kind,
        id=item.id,
        seal=item.seal,
        cloud_ids=item.cloud_ids,
        severity=item.severity,
        summary=item.summary,
        effect=item.effect,
        evidence=item.attribution,
    )


def entries(decision: Decision) -> Iterator[Entry]:
    """Yield an entry for each item of a decision: the findings and then the planned changes, in the report's order."""
    required = by_item(decision.requirements)
    items: list[tuple[Item, Ruling, list[Requirement]]] = [
        (finding, decision.rulings[finding.id], required[finding.id]) for finding in decision.report.findings
    ]
    for change in decision.report.changes:
        items.append((change, decision.change_rulings[change.digest], required[change.stack, change.address]))
    for item, ruling, requirements in items:
        entry, acceptance = entry_of(item, ruling.status), ruling.acceptance
        authorizers = [
            Approver(login=authorization.by, time=authorization.start, reason=authorization.reason, rule="emergency")
            for authorization in ruling.authorizations
            if ruling.status == "authorized"
        ]
        yield replace(
            entry,
            rules=tuple(Versioned(name, decision.rule_versions.get(name, "")) for name in ruling.rules),
            options=ruling.options,
            action=ruling.disposition or entry.action,
            approvers=(*_approvers(requirements), *authorizers, *ruling.basis_approvers),
            escalated_to=decision.escalated_to.get(item.digest, ()),
            owner=ruling.owner,
            reason=acceptance.reason if acceptance else None,
            accepted_until=ruling.accepted_until,
            basis=ruling.basis or next((authorization.record for authorization in ruling.authorizations), None),
            basis_pull_request=ruling.basis_pull_request,
        )


def plans_of(report: Report) -> tuple[Planned, ...]:
    return tuple(
        Planned(name=stack.name, plan_digest=stack.plan_digest, planned_at=stack.planned_at, partial=stack.partial)
        for stack in report.stacks
    )


def _evidence(attribution: Attribution) -> Attribution | None:
    return None if attribution.status == "not_checked" else attribution


def _approvers(requirements: Iterable[Requirement]) -> Iterable[Approver]:
    return dict.fromkeys(
        Approver(
            login=approval.login, time=approval.time, reason=approval.reason, rule=need.rule, group=need.approvers.name
        )
        for need in requirements
        for approval in need.approvals
    )


def new_acceptances(entries: Sequence[Entry], pull: int | None, recorded: Iterable[Record]) -> tuple[Entry, ...]:
    """Return the acceptances among a decision's entries that the ledger does not have yet.

    The acceptance file does not say what an id is about, so an acceptance is recorded only once a plan shows its
    finding.
    """
    known = {_acceptance_key(entry, record.pull_request) for record in recorded for entry in record.items}
    accepted = [
        replace(entry, outcome="accepted", accepted_by="approval" if entry.outcome == "approved" else "file")
        for entry in entries
        if entry.accepted_until and not (entry.basis and entry.outcome == "accepted")
    ]
    return tuple(entry for entry in accepted if _acceptance_key(entry, pull) not in known)


def _acceptance_key(entry: Entry, pull: int | None) -> object:
    if entry.accepted_by == "file":
        return entry.id, entry.accepted_until, entry.owner, entry.reason
    return entry.id, pull, frozenset(entry.approvers)
