"""Notes an apply in the comment of a pull request.

The jobs of several stacks edit one comment at once, and neither forge can make an edit depend on what was read. So each
job changes only its own stack's line, waits until a rival's edit would have landed, and reads its line back.
"""

import random
import time
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from gate.forge.apply_notes import APART, read_notes, write_note
from gate.forge.interface import Comment, ForgeError, ReadOnlyError, Repository
from gate.forge.state import FirstShown, Signer, State, is_signed, marker, read_state, write_state
from gate.model.errors import GateError
from gate.model.standing import Apply
from gate.render import words
from gate.render.apply_comment import with_applies

# On how many pull requests one job notes its apply.
MOST_COMMENTS = 10
_MOST_EDITS = 8
# In units of the time that this job took from its read to its edit.
_WAITS = (1.5, 3)
_LONGEST_WAIT_SECONDS = 10


class ApplyComment:
    """The comment in which one job notes its apply on one pull request.

    That is the gate's own, unless there is none or another account wrote or edited it. An edit would void the first,
    and would make the second look untouched, so the applies then get a comment apart.
    """

    def __init__(self, repository: Repository, number: int, signer: Signer | None, *, merged: bool) -> None:
        """`signer` is given only if the job has a key of its own."""
        self._repository, self._number, self._signer, self._merged = repository, number, signer, merged
        self._conversation = repository.conversation(number)
        # Whether the state says that the stack was applied, as of the last read.
        self.marked = False

    def note(self, apply: Apply, *, mark: bool = False, others: Callable[[], Iterable[Apply]] = tuple) -> str | None:
        """Write the apply into the comment. Return a notice if that fails.

        `mark` also notes it in the state, so that its decisions are not used again. `others` gives what the ledger
        knows of other stacks, which mends a line that this job's edit has lost.
        """
        try:
            for _ in range(_MOST_EDITS):
                started = time.monotonic()
                if not self._edit(apply, mark, others):
                    return None
                settle(min((time.monotonic() - started) * random.uniform(*_WAITS), _LONGEST_WAIT_SECONDS))
            raise ForgeError("other jobs kept changing it.")
        except GateError as error:
            label = words.pull_label(self._repository.forge, self._number)
            why = f"the token lacks {error}." if isinstance(error, ReadOnlyError) else error
            return f"The comment on {label} may not say what happened: {why}"

    def _edit(self, apply: Apply, mark: bool, others: Callable[[], Iterable[Apply]]) -> bool:
        """Read the comment, and edit it unless it already says all that it should. Return whether it was edited."""
        name, account, start = self._repository.name, [self._repository.account()], marker(apply.key)
        news = [other for other in others() if (other.commit, other.key) == (apply.commit, apply.key)]
        comment = self._conversation.comment(start, account)
        first = self._first_line(comment, apply, mark) if comment and not comment.edited_by_other else None
        if first is None:
            start, comment = APART, self._conversation.comment(APART, account)
        noted = read_notes(comment, name, self._number, None)
        lines = {found.stack: (line, found) for line, found in noted.items()}
        for new in (*news, apply):
            _, old = lines.get(new.stack, ("", None))
            # `gate verify` gives its time in whole seconds.
            is_news = new is apply and old != new and old and old.time.replace(microsecond=0) <= new.time
            if old is None or old.time < new.time or is_news:
                lines[new.stack] = write_note(new, name, self._number, self._signer), new
        notes = dict(lines.values())
        if comment and notes == noted and comment.body.startswith(first or APART):
            return False
        state = self._state(comment, apply.key)
        expected = state.summary.changed if state and state.summary else None
        text = f"{first}\n{comment.body.partition(chr(10))[2]}" if comment and first else APART
        body = with_applies(text, notes, expected or (), self._conversation.comment_limit)
        self._conversation.write_comment(start, comment, body)
        return True

    def _first_line(self, comment: Comment, apply: Apply, mark: bool) -> str | None:
        """Return the first line that the gate's comment is to have, or None if it must not be edited."""
        line, state = comment.body.partition("\n")[0], self._state(comment, apply.key)
        if state is None:
            return line
        self.marked = apply.stack in state.applied
        wanted = replace(state, applied=state.applied | {apply.stack}) if mark else state
        if not self._merged:
            # These take their time from the comment's last edit, which would make the approvals since then too early.
            pinned = (FirstShown(shown.since or comment.updated_at, shown.fingerprints) for shown in state.shown)
            wanted = replace(wanted, shown=tuple(pinned))
        if wanted == state:
            return line
        if self._signer or not is_signed(comment):
            return write_state(wanted, self._signer)
        return line if wanted.shown == state.shown else None

    def _state(self, comment: Comment | None, key: str) -> State | None:
        return read_state(comment, self._repository.name, self._number, key, self._signer)


def settle(seconds: float) -> None:
    time.sleep(seconds)
