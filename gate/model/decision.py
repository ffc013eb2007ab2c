"""A decision, with its explanation as data."""

from datetime import date, datetime
from typing import Literal

from msgspec import Struct

from gate.model.change import Change
from gate.model.episodes import Settlement
from gate.model.policy import Acceptance, Group, Mode
from gate.model.record import Approver, Head
from gate.model.report import Finding, Report
from gate.model.review import ForgeName
from gate.model.terms import Outcome

Status = Literal["blocked", "needs_approval", "approved", "accepted", "authorized", "safe", "reported"]
Disposition = Literal["revert", "codify", "adopt", "accept"]


class Approval(Struct, frozen=True):
    """One person's approval, as it was weighed for one requirement."""

    login: str
    time: datetime
    reason: str
    # Why it did not count. None if it did.
    why_not: str | None = None


class Requirement(Struct, frozen=True, kw_only=True):
    """The approvals that one rule needs for some items of one stack, and those that it has."""

    rule: str
    stack: str
    approvers: Group
    count: int
    needs_reason: bool
    # The ids of the findings, and the addresses of the planned changes.
    findings: tuple[str, ...]
    changes: tuple[str, ...]
    # A digest of what is being approved. When it changes, earlier approvals no longer count.
    fingerprint: str
    approvals: tuple[Approval, ...] = ()
    not_counted: tuple[Approval, ...] = ()
    # Approvers whom the gate could not look up, each with the fix.
    cannot_check: tuple[str, ...] = ()

    @property
    def met(self) -> bool:
        return len(self.approvals) >= self.count


class Blocked(Struct, frozen=True):
    """A rule that blocks, with its message and what it matched."""

    rule: str
    message: str
    addresses: tuple[str, ...]


class Authorization(Struct, frozen=True, kw_only=True):
    """An emergency authorization, as it bears on one finding."""

    record: str
    by: str
    reason: str
    tickets: tuple[str, ...]
    attributes: tuple[str, ...]
    start: datetime
    end: datetime
    # Whether it came before or after the change.
    given: Literal["before", "after", "unknown"]
    # The finding's attributes that it covers, where that is not all of them.
    only: tuple[str, ...] = ()


class FindingHistory(Struct, frozen=True, kw_only=True):
    """What the ledger knows of a finding, over the last 30 days."""

    came_back: int
    other_pull_requests: int
    last_settled: Settlement | None


class LedgerPosition(Struct, frozen=True):
    """Where a decision's record is in the ledger."""

    store: str
    record: Head
    head: Head
    signed: bool


class Ruling(Struct, frozen=True, kw_only=True):
    """What became of one finding or planned change."""

    status: Status
    rules: tuple[str, ...]
    owner: str
    options: tuple[Disposition, ...] = ()
    disposition: Disposition | None = None
    decided_by: tuple[str, ...] = ()
    accepted_until: date | None = None
    # What an approval with a reason, given today, would make of it.
    would_accept_until: date | None = None
    acceptance: Acceptance | None = None
    # The record of an approval in another pull request.
    basis: str | None = None
    basis_pull_request: int | None = None
    basis_approvers: tuple[Approver, ...] = ()
    authorizations: tuple[Authorization, ...] = ()
    history: FindingHistory | None = None


class Explanation(Struct, frozen=True):
    """Why one rule did or did not apply."""

    rule: str
    matched: tuple[str, ...]
    # How many items failed each condition, where it was the first that they failed.
    missed: dict[str, int]


class Run(Struct, frozen=True, kw_only=True):
    """Who decided, when, and on what."""

    id: str
    time: datetime
    gate_version: str
    account: str | None = None
    repository: str | None = None
    pull_request: int | None = None
    commit: str | None = None
    base: str | None = None
    url: str | None = None
    forge: ForgeName | None = None
    key: str | None = None


class Decision(Struct, frozen=True, kw_only=True):
    """The gate's answer for one report: the outcome, a ruling on each item, and the reasons."""

    outcome: Outcome
    # In advisory mode, what the outcome would otherwise be.
    enforced: Outcome
    mode: Mode
    run: Run
    policy_origin: str
    policy_digest: str
    report: Report
    # By the finding's id.
    rulings: dict[str, Ruling]
    rules_applied: tuple[str, ...]
    blocks: tuple[Blocked, ...]
    requirements: tuple[Requirement, ...]
    tickets: tuple[str, ...] = ()
    approve_by_comment: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()
    explanation: tuple[Explanation, ...] = ()
    # By the change's digest.
    change_rulings: dict[str, Ruling] = {}
    rule_versions: dict[str, str] = {}
    ledger: LedgerPosition | None = None
    # Absorbed findings that no rule acts on and that may be someone else's. They are in no record.
    listed: tuple[Finding, ...] = ()
    # The pull request, with the reviews that stand.
    change: Change | None = None
    # By the digest of each item that needs approvals: whom it waits for.
    escalated_to: dict[str, tuple[str, ...]] = {}


class Summary(Struct, frozen=True, kw_only=True):
    """What the comment keeps of a decision, for `gate status`, the merge queue and `gate verify`."""

    outcome: Outcome
    enforced: Outcome
    # The id of the decision's run, which is also that of its record.
    record: str
    time: datetime
    findings: int
    # The first few things that the decision waits for, in words.
    waits: tuple[str, ...]
    rules: tuple[str, ...]
    # For each requirement: how many approvals it needs, and whose it had.
    quorums: tuple[tuple[int, tuple[str, ...]], ...]
    # What this decision covers with nobody's approval: short digests of whole plans and of single items.
    covers: frozenset[bytes]
    # What it covers by approvals: each set of logins, with the short digests for which their approvals counted.
    approved: tuple[tuple[tuple[str, ...], frozenset[bytes]], ...] = ()
    # The stacks in which it planned a change. None if their names do not fit, or the comment is from before this field.
    changed: tuple[str, ...] | None = None

    @property
    def passed(self) -> dict[bytes, tuple[str, ...]]:
        """Every short digest that the decision covers, with the logins whose approvals counted for it."""
        return {digest: logins for logins, digests in (((), self.covers), *self.approved) for digest in digests}

    @property
    def approvers(self) -> tuple[str, ...]:
        return tuple(sorted({login for _, logins in self.quorums for login in logins}))
