"""`gate policy test`: a team's own cases, through the same finding and deciding as a real run."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from gate import __version__
from gate.app import clock
from gate.app.plans.examine import Sources, examine
from gate.app.plans.locate import locate_plans
from gate.app.policy.in_force import PolicyInForce
from gate.app.run_context import RunContext
from gate.app.workspace import read_required
from gate.decision.acceptances import Acceptances
from gate.decision.codeowners import dialect_of
from gate.decision.decide import decide
from gate.model.decision import Decision, Run
from gate.model.errors import GateError
from gate.model.limits import MAX_DOCUMENT_BYTES
from gate.model.policy import PERMISSIONS, Permission, Policy
from gate.model.review import PullRequest, Review, Reviewing
from gate.policy.cases import ApprovalEntry, CaseEntry, CasesFile
from gate.policy.document import Document
from gate.policy.load import load_policy
from gate.render import words

_PATHS = "Paths in a file of cases are from that file's folder."


class CaseResult(Struct, frozen=True):
    name: str
    # None when the case came out as expected.
    fault: str | None


class _StatedDirectory:
    """A directory in which people have the permissions and teams that the case gives them."""

    def __init__(self, approvals: Sequence[ApprovalEntry]) -> None:
        self._people = {approval_entry.by: approval_entry for approval_entry in approvals}

    def has_permission(self, login: str, permission: Permission) -> bool:
        return self._people[login].permission in PERMISSIONS[PERMISSIONS.index(permission) :]

    def can_read_team(self, team: str) -> bool:
        return True

    def in_team(self, login: str, team: str) -> bool:
        return team.lower() in (name.lower() for name in self._people[login].teams)

    def owns_through(self, login: str, team: str) -> bool:
        return self.in_team(login, team)

    def has_role(self, login: str, role: Permission) -> bool:
        return self._people[login].permission == role


def run_cases(file: Path) -> Iterator[CaseResult]:
    """Decide each case in a file, and yield whether it came out as expected."""
    written = Document(str(file), _read(file)).validate(CasesFile)
    policy = load_policy(str(file.parent / written.policy), _read(file.parent / written.policy))
    for case in written.cases:
        if not os.access(plan := file.parent / case.plan, os.R_OK) or plan.is_dir():
            raise GateError(f"{plan} does not exist, or is not a file that can be read. {_PATHS}")
        try:
            decision = _decide(case, file.parent, policy, written.codeowners)
        except GateError as error:
            yield CaseResult(case.name, None if case.expect == "error" else f"expected {case.expect}, but: {error}")
            continue
        fault = None
        if decision.enforced != case.expect:
            ignored = [
                f"{approval.login}: {approval.why_not}" for approval in words.not_counted(decision, only_unmet=True)
            ]
            fault = "; ".join(
                [f"expected {case.expect}, got {decision.enforced} ({words.status_line(decision)})", *ignored]
            )
        elif case.rules is not None and set(case.rules) != set(decision.rules_applied):
            fault = f"expected the rules {sorted(case.rules)}, got {sorted(decision.rules_applied)}"
        yield CaseResult(case.name, fault)


def _decide(case: CaseEntry, folder: Path, policy: Policy, codeowners: str) -> Decision:
    now = clock.now()
    in_force = PolicyInForce(policy, Acceptances((), (), now.date()))
    report = in_force.completed(
        examine(
            locate_plans([folder / case.plan], None, case.stack, RunContext({})),
            policy,
            None,
            Sources((str(folder / case.audit_log),) if case.audit_log else ()),
            now,
        ),
        now.date(),
    )
    run = Run(id="test", time=now, gate_version=__version__)
    reviewing = Reviewing(
        pull=PullRequest("test", 1, case.author, "main", "head"),
        forge=dialect_of(codeowners),
        diff_digest="",
        contributors=frozenset(),
        reviews=tuple(
            Review(approval_entry.by, True, "approved", now, approval_entry.reason.strip())
            for approval_entry in case.approvals
        ),
        published={},
        codeowners=codeowners,
        directory=_StatedDirectory(case.approvals),
    )
    # The approvals of a case are given after its requirements were shown.
    return decide(report, policy, in_force.acceptances, reviewing, run, all_in_time=True)


def _read(file: Path) -> bytes:
    return read_required(file, _PATHS, MAX_DOCUMENT_BYTES)
