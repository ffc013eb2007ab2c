"""The second step of a check, in a pull request: decide on fresh reviews, then write the comment and the status."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from gate.app.check.commit_status import STATES, Published, set_error_status, set_status, status_of
from gate.app.check.publisher import Decided
from gate.app.ledger.records import new_run
from gate.app.policy.in_force import PolicyInForce
from gate.app.pulls.last_decision import read_last_decision
from gate.app.pulls.reviews import reviewing_of
from gate.app.run_context import RunContext
from gate.decision.decide import decide
from gate.decision.summary import summarise
from gate.forge.apply_notes import read_notes
from gate.forge.interface import Code, Comment, ForgeError, PullJob, ReadOnlyError
from gate.forge.ordering import clashes, following, is_older, writer_of
from gate.forge.state import FirstShown, Signer, State, Writer, marker, read_state, write_state
from gate.model.decision import Decision, LedgerPosition, Summary
from gate.model.digest import digest
from gate.model.errors import GateError
from gate.model.memory import Memory
from gate.model.report import Report
from gate.model.review import PullRequest, Review
from gate.render import failure, markdown, words
from gate.render.apply_comment import with_applies
from gate.render.safe import link

_MOST_READS = 4
_SMALLEST_BODY = 16_000
_USUAL_BODY = 32_000


class _Snapshot(Struct, frozen=True):
    """The pull request, the gate's comment and the reviews, as one read found them."""

    pull: PullRequest
    comment: Comment | None
    reviews: tuple[Review, ...]


class PullPublisher:
    """The gate's comment and status on one pull request, which other runs may be writing at the same time."""

    def __init__(self, job: PullJob, key: str, context: RunContext) -> None:
        self._job, self._key, self._context = job, key, context
        self._repository = job.repository
        self._conversation = job.repository.conversation(job.number)
        self._clashing: Writer | None = None
        self._kept = ""

    def code(self) -> Code:
        return self._repository.code(self._job.bare_pull())

    def last_position(self) -> LedgerPosition | None:
        state = self._state(self._read_comment())
        return state.ledger if state else None

    def decide(self, report: Report, in_force: PolicyInForce, memory: Memory | None, kept: str) -> Decided:
        diff, policy, self._kept = in_force.diff, in_force.policy, kept
        changes = sorted((file.path, file.change_id) for file in diff.files) if diff and diff.complete else None
        reviewing = replace(
            reviewing_of(self._repository, self._job.bare_pull(), policy, for_the_record=memory is not None),
            diff_digest=digest(self._job.head if changes is None else changes),
        )
        # Looking people up takes time, so read again until nothing has moved: the reviews are the last thing read.
        seen = self._read()
        for _ in range(_MOST_READS):
            notices = list(in_force.notices)
            if seen.comment and not self._state(seen):
                notices.append("The gate's comment was edited or is not signed with its key, so approvals start again.")
            now = replace(reviewing, pull=seen.pull, reviews=seen.reviews, published=self._since(seen))
            decision = decide(report, policy, in_force.acceptances, now, new_run(self._job, self._key), notices, memory)
            before, seen = seen, self._read()
            if seen == before:
                return Decided(decision, partial(self._publish, seen))
        raise ForgeError("the pull request kept changing while the gate read it. Run the job again.")

    def _publish(self, seen: _Snapshot, decision: Decision) -> Published:
        stacks = decision.report.stacks
        planned_at = min((stack.planned_at for stack in stacks if stack.planned_at), default=None)
        ours, theirs = writer_of(self._job, planned_at, (stack.name for stack in stacks)), self._last_writer(seen)
        if theirs and clashes(ours, theirs) and not self._moved(seen):
            self._clashing = replace(theirs, stacks=ours.stacks | theirs.stacks, clash=True)
            raise GateError(
                "another job has published other stacks for this commit, and this one would replace its result. "
                "Give all the plans to one `gate check`, join reports with `gate decide`, or give each job a key."
            )
        if newer := self._superseded(seen, ours, decision.outcome == "pass"):
            self._restore_status(seen)
            return Published(note=newer, superseded=True)
        line = self._state_line(seen, following(ours, theirs), decision)
        room = self._conversation.comment_limit - len(line) - failure.RESERVED_BYTES
        if room < _SMALLEST_BODY:
            raise GateError("there are too many separate requirements for one comment. Split the gate by key.")
        body = markdown.render(decision, room, f"[the job's own output]({link(self._job.url)}) and the JSON report")
        state, text = status_of(decision)
        if state == "success" and (others := self._held_twins()):
            state, text = "pending", f"Passed, but {others} has the same commit, and has not passed"
        try:
            comment = self._with_applies(f"{line}\n{body}", seen, decision)
            url, lacks = self._conversation.write_comment(marker(self._key), seen.comment, comment), None
        except ReadOnlyError as permission:
            url, lacks = None, str(permission)
        return set_status(self._job, self._key, state, text, url, lacks)

    def _with_applies(self, comment: str, seen: _Snapshot, decision: Decision) -> str:
        """Keep what the comment says of applies of this commit. A refusal is outdated by the new decision."""
        noted = read_notes(seen.comment, self._repository.name, self._job.number, None).items()
        kept = {line: apply for line, apply in noted if apply.commit == self._job.head and apply.stage != "refused"}
        # What waits for a person must keep its heading.
        if not kept or decision.outcome != "pass":
            return comment
        changed = {change.stack for change in decision.report.changes}
        return with_applies(comment, kept, changed, self._conversation.comment_limit - failure.RESERVED_BYTES)

    def publish_failure(self, error: GateError) -> None:
        with suppress(GateError):
            seen, signer = self._read_comment(), None
            ours = writer_of(self._job, None, ())
            earlier, since, theirs, state = "", {}, None, None
            with suppress(GateError):  # The key itself may be what is wrong.
                signer, since, theirs = self._signer(), self._since(seen), self._last_writer(seen)
                state = self._state(seen)
                earlier = seen.comment.body.partition("\n")[2] if seen.comment and state else ""
            if self._moved(seen) or (theirs and not self._clashing and is_older(ours, theirs, stricter=False)):
                return
            writer = following(self._clashing or theirs or ours, ours)
            line = write_state(self._next_state(writer, since, since, None, state.ledger if state else None), signer)
            body = f"{line}\n{failure.markdown(str(error), earlier)}"
            self._conversation.write_comment(marker(self._key), seen.comment, body)
        set_error_status(self._job, self._key, error)

    def _restore_status(self, seen: _Snapshot) -> None:
        """Set the newer run's status again, as a first attempt of this run has made it pending on starting."""
        if self._moved(seen) or self._job.attempt != 1 or not self._repository.set_status:
            return
        last = read_last_decision(self._repository, seen.pull, self._key, self._accounts(), self._signer())
        state = STATES[last.summary.outcome] if last.summary else "error"
        if state == "success" and (not last.passed or self._held_twins()):
            state = "pending"
        set_status(self._job, self._key, state, "See the gate's comment")

    def _state_line(self, seen: _Snapshot, writer: Writer, decision: Decision) -> str:
        def line(room: int) -> str:
            summary = summarise(decision, words.holds(decision), room)
            fingerprints = (requirement.fingerprint for requirement in decision.requirements)
            state = self._next_state(writer, fingerprints, self._since(seen), summary, decision.ledger)
            return write_state(state, self._signer())

        # Base64 makes four bytes of three.
        return line((self._conversation.comment_limit - _USUAL_BODY - len(line(0))) * 3 // 4)

    def _next_state(
        self,
        writer: Writer,
        fingerprints: Iterable[str],
        since: Mapping[str, datetime],
        summary: Summary | None,
        ledger: LedgerPosition | None,
    ) -> State:
        groups: dict[datetime | None, list[bytes]] = defaultdict(list)
        for fingerprint in sorted(set(fingerprints)):
            groups[since.get(fingerprint)].append(bytes.fromhex(fingerprint))
        return State(
            repository=self._repository.name,
            number=self._job.number,
            key=self._key,
            head=self._job.head,
            base=self._job.base,
            writer=writer,
            shown=tuple(FirstShown(time, tuple(listed)) for time, listed in groups.items()),
            summary=summary,
            ledger=ledger,
            report=self._kept if summary else "",
        )

    def _held_twins(self) -> str:
        """Name the other open pull requests of this commit that have not passed.

        A status belongs to a commit, so a pass here would release them too.
        """
        if not self._repository.set_status:
            return ""
        history, job = self._repository.history, self._job
        twins = [pull for pull in history.pulls_with(job.head) if pull.head == job.head and pull.number != job.number]
        found = [
            read_last_decision(self._repository, pull, self._key, self._accounts(), self._signer())
            for pull in twins
            if pull.state == "open"
        ]
        held = [
            last_decision
            for last_decision in found
            if not last_decision.passed
            and (last_decision.summary or last_decision.pull.base == history.default_branch())
        ]
        return ", ".join(f"#{last_decision.pull.number}" for last_decision in held)

    def _accounts(self) -> Sequence[str]:
        return [self._repository.account()]

    def _read(self) -> _Snapshot:
        pull = self._repository.history.pull(self._job.number)
        return _Snapshot(pull, *self._conversation.read(marker(self._key), self._accounts()))

    def _read_comment(self) -> _Snapshot:
        """Read all but the reviews, which may be what cannot be read."""
        pull = self._repository.history.pull(self._job.number)
        return _Snapshot(pull, self._conversation.comment(marker(self._key), self._accounts()), ())

    def _signer(self) -> Signer | None:
        return self._context.signer()

    def _state(self, seen: _Snapshot) -> State | None:
        return read_state(seen.comment, self._repository.name, self._job.number, self._key, self._signer())

    def _last_writer(self, seen: _Snapshot) -> Writer | None:
        state = self._state(seen)
        return state.writer if state and state.head == self._job.head else None

    def _since(self, seen: _Snapshot) -> dict[str, datetime]:
        """Return when the comment first showed each requirement. Only a later approval counts for it."""
        state = self._state(seen)
        return state.published(seen.comment) if state and seen.comment and not self._moved(seen) else {}

    def _moved(self, seen: _Snapshot) -> bool:
        return (seen.pull.head, seen.pull.base, seen.pull.state) != (self._job.head, self._job.base, "open")

    def _superseded(self, seen: _Snapshot, ours: Writer, passes: bool) -> str | None:
        """Say why this run must not publish, if the pull request has moved on or a newer run has published."""
        if self._moved(seen):
            return "Nothing was published: the pull request has a newer commit or another base branch, or is closed."
        state, theirs = self._state(seen), self._last_writer(seen)
        passed = state is not None and state.summary is not None and state.summary.outcome == "pass"
        if theirs and is_older(ours, theirs, stricter=passed and not passes):
            return "Nothing was published: a newer run has already published its result."
        return None
