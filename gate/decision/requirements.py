"""From the items that a rule matches to what it requires: once for each stack and each set of approvers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from msgspec.structs import replace

from gate.decision.acceptances import Acceptances
from gate.decision.approvals import ACCEPTED_BY_APPROVAL, bound_digest, fingerprint, is_kept, weigh
from gate.decision.codeowners import accounts_among, code_owners, roles_among
from gate.decision.rules import Item
from gate.model.decision import Requirement
from gate.model.digest import digest
from gate.model.paths import main_file
from gate.model.policy import FileOwners, Group, Policy, Require
from gate.model.report import Finding, PlannedChange, Report
from gate.model.review import Reviewing


def by_item(requirements: Sequence[Requirement]) -> dict[object, list[Requirement]]:
    """Index the requirements by a finding's id, and by a change's stack and address. Any other key gives none."""
    found: dict[object, list[Requirement]] = defaultdict(list)
    for requirement in requirements:
        for key in (*requirement.findings, *((requirement.stack, address) for address in requirement.changes)):
            found[key].append(requirement)
    return found


class Requirements:
    """Builds a report's requirements, and weighs the pull request's approvals for each."""

    def __init__(
        self,
        report: Report,
        policy: Policy,
        acceptances: Acceptances,
        reviewing: Reviewing | None,
        now: datetime,
        *,
        all_in_time: bool,
    ) -> None:
        self._policy, self._reviewing, self._now = policy, reviewing, now
        self._all_in_time = all_in_time
        self._added = acceptances.added
        changes: dict[str, list[PlannedChange]] = defaultdict(list)
        for change in report.changes:
            changes[change.stack].append(change)
        self._changes = {stack: digest(sorted(map(bound_digest, own))) for stack, own in changes.items()}
        self._opaque = {change.stack for change in report.changes if change.opaque}

    def of(
        self, rule: str, require: Require, items: Sequence[Item], also_by_comment: Sequence[str] = ()
    ) -> Iterator[Requirement]:
        """Yield what one rule requires of its items: one requirement for each stack and each set of code owners."""
        by_comment = (*self._policy.approve_by_comment, *also_by_comment)
        shares: dict[tuple[str, tuple[str, ...]], list[Item]] = defaultdict(list)
        for item in items:
            for owners in (self._code_owners(item) if require.group.codeowners else None) or [()]:
                shares[item.stack, owners].append(item)
        for (stack, owners), share in shares.items():
            findings = [item for item in share if isinstance(item, Finding)]
            group, cannot_check = self._approvers(require.group, owners)
            requirement = Requirement(
                rule=rule,
                stack=stack,
                approvers=group,
                count=require.count,
                needs_reason=require.reason,
                findings=tuple(finding.id for finding in findings),
                changes=tuple(item.address for item in share if isinstance(item, PlannedChange)),
                fingerprint=fingerprint(
                    findings, self._context(stack, findings), stack in self._opaque, self._reviewing
                ),
                cannot_check=cannot_check,
            )
            oldest = self._now - ACCEPTED_BY_APPROVAL if any(map(is_kept, share)) else None
            if self._reviewing:
                requirement = weigh(requirement, self._reviewing, by_comment, oldest, all_in_time=self._all_in_time)
            yield requirement

    def _context(self, stack: str, findings: Sequence[Finding]) -> object:
        """Return what else an approval is bound to: the stack's planned changes, and new acceptances of the findings.

        So an approval of a finding is no approval of an acceptance that is added later.
        """
        return self._changes.get(stack), [
            self._added[id] for id in sorted({finding.id for finding in findings} & self._added.keys())
        ]

    def _code_owners(self, item: Item) -> list[tuple[str, ...]]:
        file = item.owned_file or main_file(item.stack)
        return code_owners(self._reviewing.codeowners, file, self._reviewing.forge) if self._reviewing else []

    def _approvers(self, group: Group, owners: Sequence[str]) -> tuple[Group, tuple[str, ...]]:
        if not group.codeowners or not self._reviewing:
            return group, ()
        accounts = accounts_among(owners)
        cannot_check = [
            f"Cannot check the code owner {owner}: name them by login in CODEOWNERS."
            for owner in owners
            if not owner.startswith("@")
        ]
        group = FileOwners(
            group.name, group.users, group.teams, group.permission, owners=tuple(accounts), roles=roles_among(owners)
        )
        if not (accounts or group.roles or group.users or group.teams or group.permission):
            # Otherwise nobody could approve.
            group = replace(group, name="admins, as CODEOWNERS names nobody for this file", permission="admin")
        return group, tuple(cannot_check)
