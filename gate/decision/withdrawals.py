"""Withdrawn approvals of kept drift.

Such an approval is on record as an acceptance and in decisions. One withdrawal ends it in all of them.
"""

from datetime import datetime

from msgspec.structs import replace

from gate.model.memory import Memory
from gate.model.record import Record
from gate.model.review import Reviewing


def without_withdrawn(reviewing: Reviewing, memory: Memory) -> Reviewing:
    """Return the reviews without the approvals that the ledger has withdrawn.

    The forge still shows such an approval. Only a later one by that person counts again.
    """
    pull = reviewing.pull
    ended = [
        approval
        for record in memory.ended.values()
        if record.pull_request == pull.number and record.is_about(pull.repository)
        for approval in _approvals(record)
    ]
    in_force = (
        review
        for review in reviewing.reviews
        if review.verdict != "approved"
        or not any(review.login.lower() == by and review.time <= time for by, time in ended)
    )
    return replace(reviewing, reviews=tuple(in_force)) if ended else reviewing


def acceptances_with(withdrawn: Record, memory: Memory) -> list[Record]:
    """The other acceptances that rest on an approval which this decision or acceptance recorded."""
    approvals = _approvals(withdrawn) if withdrawn.kind in ("decision", "acceptance") else set()
    return [
        record
        for record in memory.acceptances.values()
        if record.id != withdrawn.id
        and record.pull_request == withdrawn.pull_request
        and approvals & _approvals(record)
    ]


def _approvals(record: Record) -> set[tuple[str, datetime]]:
    own = (entry for entry in record.items if entry.accepted_by == "approval" or entry.outcome == "approved")
    return {(by.login.lower(), by.time) for entry in own for by in entry.approvers}
