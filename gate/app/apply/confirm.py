"""`gate confirm`: what became of an apply, by the plan that was made afterwards."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from gate.app.apply.comment import MOST_COMMENTS, ApplyComment
from gate.app.apply.job import ApplyJob, ApplyRequest, latest_applies
from gate.app.ledger.pending import Pending
from gate.app.ledger.records import new_record
from gate.app.ledger.session import LedgerSession
from gate.app.run_context import RunContext
from gate.decision.apply.confirm import outcomes
from gate.decision.entries import plans_of
from gate.decision.standing.events import apply_of, with_outcome
from gate.findings.identities import strangers
from gate.forge.interface import ForgeError
from gate.ledger.errors import LedgerError
from gate.model.errors import GateError
from gate.model.memory import MOST_HELD, Memory
from gate.model.phrases import some
from gate.model.policy import Policy
from gate.model.record import Head, Record, Versioned
from gate.render import words
from gate.render.apply import override_comment


class Confirmed(NamedTuple):
    """An apply's outcome, the ledger's head if there is a ledger, and why a comment was not brought up to date."""

    record: Record
    head: Head | None
    notices: list[str]


def confirm(request: ApplyRequest, context: RunContext) -> Confirmed:
    """Record the outcome of the stack's open apply, and note it on the pull requests that were applied."""
    job = ApplyJob(request, context)
    try:
        policy = job.in_force().policy
    except ForgeError:
        policy = job.in_force(from_checkout=True).policy
    pending, record = job.pending(policy), None
    try:
        if ledger := job.ledger(policy):
            ledger.take_pending(pending)
            memory = ledger.memory()
            *earlier, last = _open_intents(job, ledger, memory)
            record = _outcome(job, policy, last, memory)
            for cut_short in earlier:
                if not strangers(cut_short, job.plan):
                    ledger.append(_outcome(job, policy, cut_short, memory))
            return Confirmed(record, ledger.append(record).head, _tell(job, policy, last, record, ledger))
    except LedgerError as error:
        intent = _newest(pending, job.stack)
        if not (record or intent):
            raise
        pending.keep(record := record or _outcome(job, policy, intent, None))
        _tell(job, policy, intent, record, None)
        raise GateError(
            f"{error}\nThe records wait in {pending.folder}. Keep that folder, and once the ledger is back, run "
            "`gate ledger catch-up --pending FOLDER`."
        ) from None
    intent = _newest(pending, job.stack)
    record = _outcome(job, policy, intent, None)
    _finish_without_ledger(job, pending, record)
    return Confirmed(record, None, _tell(job, policy, intent, record, None))


def _tell(
    job: ApplyJob, policy: Policy, intent: Record | None, outcome: Record, ledger: LedgerSession | None
) -> list[str]:
    """Note the outcome on the pull requests that the apply took in. Return a notice for each failure."""
    if intent is None:
        return []
    apply = with_outcome(apply_of(intent), outcome)
    try:
        repository, signer, pulls = job.repository, job.own_signer(policy), _pulls_of(job, intent)
        if apply.stage == "confirmed" and apply.on_branch:
            pulls |= dict.fromkeys(_left_unfinished(job, intent, ledger), True)
    except GateError as error:
        return [f"No comment says what happened: {error}"]
    notices = []
    for number, merged in list(pulls.items())[:MOST_COMMENTS]:
        others = partial(latest_applies, ledger if number == intent.pull_request else None)
        notices.append(ApplyComment(repository, number, signer, merged=merged).note(apply, others=others))
    return list(filter(None, notices))


def _pulls_of(job: ApplyJob, intent: Record) -> dict[int, bool]:
    """Return the pull requests that an outcome is news to, newest first, and whether each is merged."""
    changes = [change for change in intent.changes if change.pull_request]
    if not changes:
        # The forge was down when the apply began, or an earlier release recorded it.
        history = job.repository.history
        pulls = (
            [history.pull(intent.pull_request)]
            if intent.pull_request
            else history.pulls_with(intent.commit)
            if intent.commit
            else []
        )
        return {pull.number: pull.state == "merged" for pull in pulls if pull.state == "merged" or intent.pull_request}
    # `gate verify` has noted the apply on one of these two.
    noted = changes[0], next((change for change in changes if change.gate != "not_run"), None)
    return {
        change.pull_request or 0: change.merged_at is not None
        for change in changes
        if change in noted or job.stack in (change.stacks or ())
    }


def _left_unfinished(job: ApplyJob, intent: Record, ledger: LedgerSession | None) -> Iterator[int]:
    """Yield the merged pull requests of the stack's applies that failed or were cut short before this one."""
    for apply in reversed(latest_applies(ledger)):
        if apply.stack == job.stack and apply.key == (intent.key or "") and apply.id != intent.id:
            if apply.stage == "confirmed":
                return
            if apply.on_branch and apply.pull_request and apply.stage != "refused":
                yield apply.pull_request


def _open_intents(job: ApplyJob, ledger: LedgerSession, memory: Memory) -> list[Record]:
    """Return the records of the applies that wait for an outcome, oldest first.

    That is the stack's last apply, after any tries of its commit that a rerun of the job cut short.
    """
    last = memory.applied.get(job.stack)
    unfinished = {last.intent.id: last.intent.number} if last and last.outcome in (None, "not_reconciled") else {}
    numbers = [at for id, at in ((last.tries if last else {}) | unfinished).items() if id not in memory.withdrawn]
    if not (last and numbers):
        raise _none_open(job)
    # With --pr alone, the job's own commit need not be the one that is applied.
    number = None if job.request.commit else job.request.number
    ours = number == last.intent.pull_request if number else job.commit == last.intent.commit
    if not ours and (number in last.pull_requests if number else job.commit in last.commits):
        raise GateError(
            f"a later commit of the stack {job.stack} has been verified, and a plan of this one cannot confirm "
            "its apply. Let that commit's job confirm it, and run the applies of one stack one at a time."
        )
    return list(map(ledger.record_at, numbers))


def _none_open(job: ApplyJob) -> GateError:
    return GateError(
        f"no apply of the stack {job.stack} is open. Run `gate verify` before the apply, with the same "
        "--stack, --ledger and --pending."
    )


def _newest(waiting: Iterable[Record], stack: str) -> Record | None:
    return next(
        (record for record in reversed(list(waiting)) if record.kind == "apply" and record.stacks[0].name == stack),
        None,
    )


def _outcome(job: ApplyJob, policy: Policy, intent: Record | None, memory: Memory | None) -> Record:
    """Compare the plan with an apply's record. Raise if the plan is older, or is of other resources."""
    plan = job.plan
    if intent is None:
        raise _none_open(job)
    verified = intent.stacks[0].planned_at
    if verified and (plan.timestamp is None or plan.timestamp < verified):
        raise GateError(
            f"this plan was not made after the one that was applied ({words.when(verified)}), so it shows nothing "
            "about the apply. Plan again."
        )
    report = job.report(policy, memory)
    if others := strangers(intent, plan):
        raise GateError(
            f"this plan is not of the objects that were verified: it has another object, or none, at "
            f"{some(others, str, 3)}. Plan again with the apply's workspace, backend, variables and credentials. If "
            f"they were replaced since, withdraw the apply's record {intent.id}."
        )
    in_state = {state_object.address for state_object in plan.state if state_object.mode == "managed"}
    outcome, items = outcomes(intent.items, report, in_state, whole=not (plan.partial or plan.refresh_only))
    record = new_record("outcome", outcome, job.context)
    return replace(
        record,
        account=intent.account if record.job.url and record.job.url == intent.job.url else None,
        repository=intent.repository,
        pull_request=intent.pull_request,
        base=intent.base,
        policy=Versioned(policy.origin, policy.digest),
        stacks=plans_of(report),
        items=items,
        refers_to=intent.id,
        settled=report.settled,
        identities=job.identities(policy, MOST_HELD) if outcome != "not_reconciled" else {},
        known=(memory or Memory()).new_in(report.known),
    )


def _finish_without_ledger(job: ApplyJob, pending: Pending, outcome: Record) -> None:
    """Clear the pending records. An override must be on record somewhere, so it goes to the pull request."""
    for intent in [record for record in pending if record.kind == "apply" and record.stacks[0].name == job.stack]:
        if intent.outcome == "overridden":
            try:
                _tell_pull_request(job, intent, outcome if outcome.refers_to == intent.id else None)
            except ForgeError as error:
                raise GateError(
                    f"the override is not yet on record: {error}\nKeep {pending.folder}, and run this again."
                ) from None
        if outcome.outcome != "not_reconciled" or intent.id != outcome.refers_to:
            pending.drop(intent)


def _tell_pull_request(job: ApplyJob, intent: Record, outcome: Record | None) -> None:
    repository, commit = job.repository, intent.commit or job.request.commit
    pulls = [pull.number for pull in repository.history.pulls_with(commit) if pull.state != "closed"] if commit else []
    number = job.request.number or (job.pull_job.number if job.pull_job else next(iter(pulls), None))
    if number is None:
        raise ForgeError("there is no ledger, and no pull request to note it on. Name one with --pr.")
    marker, conversation = f"<!-- drift-gate-override {intent.id} -->", repository.conversation(number)
    existing = conversation.comment(marker, [repository.account()])
    conversation.write_comment(marker, existing, f"{marker}\n{override_comment(intent, outcome)}")
