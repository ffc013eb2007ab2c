"""A merge request's approvals and the gate's note.

On the Free tier an approval survives a push and an author may approve, so only its time and its giver are taken.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cache
from types import NoneType

from msgspec import Struct

from gate.forge.comments import approval_in, create_once
from gate.forge.gitlab.api import GitLabApi
from gate.forge.gitlab.shapes import MergeRequest, Note, User
from gate.forge.interface import Comment, ReadOnlyError, RefusedError, needs
from gate.model.review import Review

_SCOPE = "the api scope"
APPROVED, _REQUESTED_CHANGES = "approved this merge request", "requested changes"
# It takes over the notes of every deleted account.
_GHOST = "ghost"
_EDITOR = "query($id: NoteID!) { note(id: $id) { createdAt lastEditedAt lastEditedBy { username } } }"


class Approval(Struct):
    user: User
    # Older servers leave it out.
    approved_at: datetime | None = None


class _Approvals(Struct):
    approved_by: list[Approval]


class _Profile(User):
    bot: bool = False


class _Editor(Struct):
    username: str


class Edit(Struct, rename="camel"):
    created_at: datetime
    last_edited_by: _Editor | None
    last_edited_at: datetime | None = None


class _Found(Struct):
    note: Edit


class Transcript:
    """What a merge request's notes and approvals say, wherever they are read from."""

    def __init__(
        self,
        *,
        notes: Callable[[], list[Note]],
        approvals: Callable[[], list[Approval]],
        merged_at: Callable[[], datetime | None],
        is_person: Callable[[int], bool],
        last_edit: Callable[[int], Edit | None],
    ) -> None:
        """`is_person` takes a user's id. `last_edit` takes a note's, and returns None if GitLab cannot say."""
        self._notes, self._approvals, self._merged_at = notes, approvals, merged_at
        self._is_person, self._edit_of = is_person, last_edit
        self._surplus: list[Note] = []

    def read(self, marker: str, accounts: Sequence[str]) -> tuple[Comment | None, tuple[Review, ...]]:
        notes = self._notes()
        return self._first(_own(notes, marker, accounts)), tuple(self._reviews(notes))

    def reviews(self) -> tuple[Review, ...]:
        return tuple(self._reviews(self._notes()))

    def comment(self, marker: str, accounts: Sequence[str]) -> Comment | None:
        return self._first(_own(self._notes(), marker, accounts))

    def comments(self) -> list[tuple[str, str]]:
        return [(note.author.username, note.body) for note in self._notes() if not note.system]

    def _first(self, own: Sequence[Note]) -> Comment | None:
        self._surplus = list(own[1:])
        if not own:
            return None
        editor, written_at = self._last_edit(own[0])
        return Comment(own[0].id, own[0].body, written_at, editor not in (None, own[0].author.username))

    def _reviews(self, notes: Sequence[Note]) -> Iterator[Review]:
        # Anyone can type these words, so only GitLab's own notes count.
        approved, objected = (
            {note.author.id: note for note in notes if note.system and note.body == words}
            for words in (APPROVED, _REQUESTED_CHANGES)
        )
        written = [note for note in notes if not (note.system or note.internal or note.confidential)]
        in_force = self._approvals()
        reasons = self._reasons(written, {approval.user.id for approval in in_force})
        for approval in in_force:
            user, note = approval.user, reasons.get(approval.user.id)
            if time := approval.approved_at or (approved[user.id].created_at if user.id in approved else None):
                reason, reason_time = (
                    (note.body.strip(), note.created_at) if note and self._unedited(note) else ("", None)
                )
                person = self._is_person(user.id)
                yield Review(user.username, person, "approved", time, reason, reason_time=reason_time, name=user.name)
        for id in sorted(approved.keys() - {approval.user.id for approval in in_force}):
            if approved[id].author.username != _GHOST:
                yield Review(approved[id].author.username, True, "revoked", approved[id].created_at, "")
        for id, objection in objected.items():
            if (login := objection.author.username) != _GHOST:
                yield Review(login, self._is_person(id), "changes_requested", objection.created_at, "")
        for comment in written:
            if (given := approval_in(comment.body)) and self._unedited(comment):
                author = comment.author
                yield given.review(author.username, self._is_person(author.id), comment.created_at, author.name)

    def _reasons(self, written: Sequence[Note], approvers: set[int]) -> dict[int, Note]:
        """Return each approver's last note, by user id, as the reason for the approval.

        A note with a code, or from after the merge, is about something else and is passed over.
        """
        notes = [note for note in written if note.author.id in approvers and not _has_code(note)]
        merged_at = self._merged_at() if notes else None
        return {note.author.id: note for note in notes if not (merged_at and note.created_at > merged_at)}

    def _unedited(self, note: Note) -> bool:
        """Return whether the note is as its author first wrote it.

        A Maintainer can edit anyone's note, so an edited one is nobody's words.
        """
        return self._last_edit(note) == (None, note.created_at)

    def _last_edit(self, note: Note) -> tuple[str | None, datetime]:
        """Return who last edited the note's text, if anyone, and when that text was written.

        `updated_at` cannot tell, because it also moves with every emoji.
        """
        if note.updated_at == note.created_at:
            return None, note.created_at
        if (edited := self._edit_of(note.id)) is None:
            # Where the server cannot say, trust rests on the note's author and on the signature.
            return None, note.updated_at
        if edited.last_edited_by is None or edited.last_edited_at in (None, edited.created_at):
            return None, note.created_at
        return edited.last_edited_by.username, edited.last_edited_at or note.updated_at


class GitLabConversation(Transcript):
    # A note may have a million characters, but nobody reads that many.
    comment_limit = 200_000

    def __init__(self, api: GitLabApi, project: str, page: str, account: Callable[[], str], number: int) -> None:
        self._api, self._account = api, account
        self._path, self._page = f"{project}/merge_requests/{number}", f"{page}/-/merge_requests/{number}"
        super().__init__(
            notes=lambda: api.pages(f"{self._path}/notes", Note, order_by="created_at", sort="asc"),
            approvals=lambda: api.get(f"{self._path}/approvals", _Approvals).approved_by,
            merged_at=lambda: api.get(self._path, MergeRequest).merged_at,
            is_person=cache(lambda id: not api.get(f"/users/{id}", _Profile).bot),
            last_edit=self._read_last_edit,
        )

    def read(self, marker: str, accounts: Sequence[str]) -> tuple[Comment | None, tuple[Review, ...]]:
        return (None, ()) if self._api.limited else super().read(marker, accounts)

    def reviews(self) -> tuple[Review, ...]:
        return () if self._api.limited else super().reviews()

    def comment(self, marker: str, accounts: Sequence[str]) -> Comment | None:
        return None if self._api.limited else super().comment(marker, accounts)

    def write_comment(self, marker: str, existing: Comment | None, body: str) -> str:
        if self._api.limited:
            raise ReadOnlyError(f"{_SCOPE}, as CI_JOB_TOKEN does")

        def write(method: str, path: str) -> str:
            with needs(_SCOPE):
                note = self._api.send(method, f"{self._path}/{path}", {"body": body}, Note)
            return f"{self._page}#note_{note.id}"

        def edit(id: int) -> str:
            return write("PUT", f"notes/{id}")

        def written() -> list[int]:
            return [note.id for note in _own(self._notes(), marker, [self._account()])]

        url = edit(existing.id) if existing else create_once(lambda: write("POST", "notes"), written, edit)
        for extra in self._surplus:
            with suppress(RefusedError):
                self._api.send("DELETE", f"{self._path}/notes/{extra.id}", None, NoneType)
        return url

    def _read_last_edit(self, id: int) -> Edit | None:
        try:
            return self._api.query(_EDITOR, _Found, id=f"gid://gitlab/Note/{id}").note
        except RefusedError:
            return None


def _has_code(note: Note) -> bool:
    approval = approval_in(note.body)
    return bool(approval and approval.code)


def _own(notes: Sequence[Note], marker: str, accounts: Sequence[str]) -> list[Note]:
    return [
        note for note in notes if not note.system and note.body.startswith(marker) and note.author.username in accounts
    ]
