"""`gate verify`: the last word before an apply, and the record of its intent."""

from msgspec.structs import replace

from gate.app import clock
from gate.app.apply.comment import MOST_COMMENTS, ApplyComment
from gate.app.apply.earlier_decisions import Applying, EarlierDecisions, StackHistory
from gate.app.apply.job import ApplyJob, ApplyRequest, latest_applies
from gate.app.ledger.approvals import ledger_notices
from gate.app.ledger.records import new_run, record_of
from gate.app.ledger.session import LedgerSession
from gate.app.policy.in_force import PolicyInForce
from gate.app.pulls.last_decision import LastDecision
from gate.app.pulls.reviews import ManyReviewings, unreviewed
from gate.app.run_context import RunContext
from gate.decision.apply.verify import ApplyVerifier
from gate.decision.completeness import check_fresh, check_sources, with_unread_logs
from gate.decision.standing.events import apply_of
from gate.forge.interface import OutageError
from gate.ledger.errors import DamagedLedgerError, LedgerError
from gate.model import phrases
from gate.model.change import Change
from gate.model.decision import LedgerPosition
from gate.model.errors import GateError
from gate.model.memory import Memory
from gate.model.record import Entry, Record
from gate.model.report import Report
from gate.model.review import Review
from gate.model.verify_result import VerifyResult
from gate.render import words

_IN_AN_OUTAGE = "In an outage, --override REASON lets an apply through, and is recorded."
_NOT_MARKED = "This apply could not be noted in the gate's comment, so the next one may draw on earlier decisions."


def verify(request: ApplyRequest, context: RunContext) -> VerifyResult:
    """Decide whether the plan may be applied, and record the answer."""
    if request.override is not None:
        context.without_credentials(request.override)
    try:
        return _VerifyRun(ApplyJob(request, context)).run()
    except DamagedLedgerError:
        raise
    except (OutageError, LedgerError) as error:
        raise GateError(f"{error}\n{_IN_AN_OUTAGE}") from None


class _VerifyRun:
    """One run of `gate verify`. With `--override`, it goes on without what an outage has taken away."""

    def __init__(self, job: ApplyJob) -> None:
        self._job, self._request, self._context = job, job.request, job.context
        self._outages: list[str] = []
        self._search: EarlierDecisions | None = None
        self._applying: Applying | None = None
        self._ledger: LedgerSession | None = None
        self._changes: tuple[Change, ...] = ()
        try:
            self._in_force: PolicyInForce = job.in_force()
        except OutageError as error:
            self._bear(error)
            self._in_force = job.in_force(from_checkout=True)
        self._policy = self._in_force.policy
        self._pending = job.pending(self._policy)

    def run(self) -> VerifyResult:
        memory = self._open_ledger()
        # A ledger that is down must still learn, afterwards, what this apply absorbs.
        report = self._job.report(self._policy, memory or (Memory() if self._pending.ledger else None))
        report = with_unread_logs(report)
        check_sources(report, self._policy)
        check_fresh(report, self._policy, clock.now())
        try:
            verifier, override = self._covered_despite_the_ledger(report, memory), None
        except OutageError as error:
            self._bear(error)
            verifier = ApplyVerifier(report, self._policy, self._in_force.acceptances, new_run(None, ""), memory)
            override = self._request.override
        if memory:
            verifier.notices += ledger_notices(memory, report, self._policy)
        return self._recorded(verifier, verifier.result(override))

    def _bear(self, outage: GateError) -> None:
        """Note an outage and go on, if an override allows that. Otherwise raise it."""
        if self._request.override is None or isinstance(outage, DamagedLedgerError):
            raise outage
        if str(outage) not in self._outages:
            self._outages.append(str(outage))

    def _open_ledger(self) -> Memory | None:
        try:
            ledger = self._job.ledger(self._policy)
            if ledger is None:
                return None
            ledger.take_pending(self._pending)
            memory, self._ledger = ledger.memory(), ledger
        except LedgerError as error:
            self._bear(error)
            return None
        return memory

    def _covered_despite_the_ledger(self, report: Report, memory: Memory | None) -> ApplyVerifier:
        """Cover the items. If the ledger fails half way, start again without it: the forge can still be asked."""
        try:
            return self._covered(report, memory)
        except LedgerError as error:
            self._bear(error)
        self._ledger = None
        return self._covered(report, None)

    def _covered(self, report: Report, memory: Memory | None) -> ApplyVerifier:
        """Cover the plan's items with earlier decisions, and what is left with approvals by code."""
        applying = self._applying = self._what_is_applied()
        repository, policy = applying.repository, self._policy
        last = memory.applied.get(applying.stack) if memory else None
        if last and last.reopened and self._ledger:
            # The memory dropped its items with the outcome that is now withdrawn.
            last = replace(last, intent=self._ledger.record_at(last.intent.number))
        lost = memory is None and bool(self._pending.ledger)
        stack_history = StackHistory(last, memory.withdrawn if memory else (), self._items_of, lost)
        search = self._search = EarlierDecisions(applying, policy, stack_history)
        this = search.this_pull
        run = replace(
            new_run(None, applying.key),
            forge=repository.forge,
            account=repository.account() or None,
            repository=repository.name,
            commit=applying.commit,
            base=applying.branch,
        )
        memory = self._ledger.memory_in_force(report, repository) if self._ledger else None
        verifier = ApplyVerifier(report, policy, self._in_force.acceptances, run, memory)
        reviewings = ManyReviewings(repository, policy, search.approved_pulls)
        for earlier, found in search.each(opaque=any(item.opaque for item in verifier.rest)) if verifier.rest else ():
            if not (items := verifier.shown_in(earlier)):
                continue
            # The items are listed by the logins whose approvals counted for them, which may be none.
            reviews = self._reviews(found, memory) if any(items) else None
            reviewing = unreviewed(repository, found.pull) if reviews is None else reviewings.of(found.pull, reviews)
            if short := verifier.take(items, earlier, reviewing):
                label = words.pull_label(repository.forge, earlier.pull_request)
                verifier.notices.append(
                    f"{label} passed, but its approvals do not meet the policy for {phrases.count(short, 'item')}."
                )
            if not verifier.rest:
                break
        if verifier.rest:
            reviews = repository.conversation(this.number).reviews() if this else ()
            verifier.approve_rest(reviewings.of(this, reviews) if this else None)
        if verifier.rest:
            verifier.notices += search.notices
        self._changes = search.changes(self._ledger.started_at() if self._ledger else None)
        return verifier

    def _reviews(self, found: LastDecision, memory: Memory | None) -> tuple[Review, ...]:
        # A withdrawn approval is known by its exact time, which GitLab does not give in a batch.
        exact = memory and memory.ended
        return self._job.repository.conversation(found.pull.number).reviews() if exact else found.reviews

    def _what_is_applied(self) -> Applying:
        request, job, repository = self._request, self._job.pull_job, self._job.repository
        number = request.number or (job.number if job and not request.commit else None)
        commit = self._job.commit
        if request.number and not request.commit:
            pull = repository.history.pull(request.number)
            commit = commit if commit and pull.state == "merged" else pull.head
        if not commit:
            raise GateError("it is not clear which commit is being applied. Give --commit.")
        return Applying(
            repository=repository,
            stack=self._job.stack,
            commit=repository.history.commit(commit).id,
            branch=request.branch or repository.history.default_branch(),
            number=number,
            key=request.key,
            accounts=request.accounts or (*repository.usual_accounts, repository.account()),
            signer=self._context.signer(self._policy),
        )

    def _items_of(self, position: LedgerPosition) -> tuple[Entry, ...]:
        """Return the items of the passing decision that a merged pull request's comment points at."""
        witness = "the comment of a merged pull request"
        record = self._ledger.expect(position.store, position.record, witness) if self._ledger else None
        return record.items if record and record.kind == "decision" and record.outcome == "pass" else ()

    def _recorded(self, verifier: ApplyVerifier, result: VerifyResult) -> VerifyResult:
        """Record the result in the ledger or else in the pending folder, and then in the pull request's comment."""
        this = self._search.this_pull if self._search and not result.override else None
        result = replace(result, run=replace(result.run, pull_request=this.number if this else None))
        if self._ledger:
            try:
                record = self._intent(verifier, result)
                head = self._ledger.append(record).head
                return self._told(record, self._accepted(self._ledger, record, replace(result, head=head)))
            except LedgerError as error:
                self._bear(error)
                self._ledger = None
        record = self._intent(verifier, result)
        if result.outcome != "pass":
            return self._told(record, self._noted(result))
        self._pending.keep(record)
        if self._outages:
            waits = f"Its record waits in {self._pending.folder}, for gate confirm."
            return self._told(record, self._noted(result, waits))
        return self._told(record, self._noted(result), mark=True)

    def _accepted(self, ledger: LedgerSession, intent: Record, result: VerifyResult) -> VerifyResult:
        """Record new acceptances. The intent is already on record, so a failure here must not change the answer."""
        by_comment = replace(intent, items=tuple(entry for entry in intent.items if not entry.basis))
        try:
            accepted = ledger.append_acceptances(by_comment)
        except LedgerError as error:
            return self._noted(result, f"The approval of kept drift was not recorded as an acceptance: {error}")
        return self._noted(replace(result, head=accepted.head) if accepted else result)

    def _intent(self, verifier: ApplyVerifier, result: VerifyResult) -> Record:
        outcome = "refused" if result.outcome != "pass" else "overridden" if self._outages else "intended"
        own = replace(verifier.own, run=result.run, outcome=result.outcome, enforced=result.enforced)
        record = record_of(own, "apply", outcome, self._context, verifier.memory)
        return replace(
            record,
            items=result.items,
            changes=self._changes,
            identities=self._job.identities(self._policy) if outcome != "refused" else {},
            reason=self._request.override if self._outages else record.reason,
            outage=" ".join(self._outages) or None,
        )

    def _noted(self, result: VerifyResult, *more: str | None) -> VerifyResult:
        notices = [*result.notices, *(f"Outage: {outage}" for outage in self._outages), *filter(None, more)]
        used = bool(self._outages) and result.outcome == "pass"
        if self._request.override is not None and not self._outages:
            notices.append("The override was not used: it is for an outage, and there is none.")
        return replace(result, notices=tuple(notices), override=self._request.override if used else None)

    def _told(self, intent: Record, result: VerifyResult, *, mark: bool = False) -> VerifyResult:
        """Note the answer in the comment of the newest pull request that is applied. That cannot change the answer.

        A refusal is the last news of an apply, so the earlier pull requests that it carried hear of it too.
        Without a ledger, a `mark` in that comment also keeps the next apply from drawing on earlier decisions.
        """
        pulls = {change.pull_request: change for change in intent.changes if change.pull_request}
        newest = self._search.newest if self._search else None
        number = intent.pull_request or (newest.number if mark and newest else next(iter(pulls), None))
        if number is None or number not in pulls:
            return result
        merged, signer = pulls[number].merged_at is not None, self._job.own_signer(self._policy)
        comment = ApplyComment(self._job.repository, number, signer, merged=merged)
        notices = [comment.note(apply_of(intent), mark=mark and merged, others=lambda: latest_applies(self._ledger))]
        if mark and merged and not comment.marked:
            notices.append(_NOT_MARKED)
        # A first verify may carry the branch's whole history, and must keep within its calls.
        if intent.outcome == "refused" and merged and self._search and self._search.met_last_apply:
            carried = [at for at, change in pulls.items() if at != number and self._job.stack in (change.stacks or ())]
            notices += (
                ApplyComment(self._job.repository, earlier, signer, merged=True).note(apply_of(intent))
                for earlier in carried[: MOST_COMMENTS - 1]
            )
        return replace(result, notices=(*result.notices, *filter(None, notices)))
