"""The ledger's memory, held against the forge and put into words."""

from functools import cache

from msgspec.structs import replace

from gate.decision.approvals import why_outside
from gate.forge.interface import Repository
from gate.model import phrases
from gate.model.memory import Memory
from gate.model.phrases import some
from gate.model.policy import Policy
from gate.model.record import Approver, Record
from gate.model.report import Report
from gate.model.review import Review
from gate.policy.builtin import WRITERS
from gate.render import words


def with_approvals_in_force(memory: Memory, report: Report, repository: Repository | None, policy: Policy) -> Memory:
    """Return the memory with only those approvals that the forge still shows and the policy still allows.

    Only approvals of this report's findings are kept. Without a repository to ask, the memory is returned as it is.
    """
    if repository is None:
        return memory
    wanted = {id for finding in report.findings for id in finding.ids}

    @cache
    def reviews(number: int) -> tuple[Review, ...]:
        return repository.conversation(number).reviews()

    def is_in_force(approver: Approver, number: int) -> bool:
        own = [review for review in reviews(number) if review.login == approver.login and review.time >= approver.time]
        shown = any((review.verdict, review.time) == ("approved", approver.time) for review in own)
        if not shown or any(review.verdict != "approved" for review in own):
            return False
        # Which file's owners were meant is not on record.
        group = policy.groups.get(approver.group)
        group = WRITERS if group and group.codeowners else group
        return group is not None and not why_outside(approver.login, group, repository.directory, repository.forge)

    def checked(record: Record) -> Record:
        number = record.pull_request if record.is_about(repository.name) else None
        items = [
            replace(entry, approvers=tuple(by for by in entry.approvers if is_in_force(by, number)))
            for entry in record.items
            if number and entry.accepted_by == "approval" and entry.id in wanted
        ]
        return replace(record, items=tuple(entry for entry in items if entry.approvers))

    return replace(memory, acceptances={id: checked(record) for id, record in memory.acceptances.items()})


def ledger_notices(memory: Memory | None, report: Report, policy: Policy) -> list[str]:
    """Say what a reader should know about the ledger: that it was not read, what it left out, and open applies."""
    if memory is None:
        return ["The policy's ledger is read only in a pipeline, or with --ledger."] if policy.ledger.store else []
    notices = []
    if left_out := sum(memory.left_out.values()):
        notices.append(
            f"The ledger has {phrases.count(left_out, 'record')} that no trusted key signed, so what they say was not "
            "used. After a change of key, list the earlier one under ledger.keys. Otherwise run gate ledger verify."
        )
    if blind := [stack.name for stack in report.stacks if not stack.recalled]:
        notices.append(
            f"The report of {some(blind, str, 3)} was made without the ledger, so absorbed drift was not sought."
        )
    for stack in report.stacks:
        last = memory.applied.get(stack.name)
        if last and last.outcome in (None, "not_reconciled"):
            how = "did not end in a plan with no changes" if last.outcome else "is open: gate confirm has not run"
            notices.append(f"The apply of {stack.name} at {words.when(last.intent.time)} {how}.")
    return notices
