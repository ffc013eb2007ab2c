"""A pull request's reviews and the gate's comment."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from types import NoneType

from msgspec import Struct

from gate.forge.comments import approval_in, create_once
from gate.forge.github.api import GitHubApi
from gate.forge.github.shapes import Account
from gate.forge.interface import Comment, RefusedError, needs
from gate.model.review import Review, ReviewState

_REVIEW_STATES: dict[str, ReviewState] = {
    "APPROVED": "approved",
    "CHANGES_REQUESTED": "changes_requested",
    "DISMISSED": "dismissed",
}
_EDITOR = "query($id: ID!) { node(id: $id) { ... on IssueComment { editor { login } lastEditedAt } } }"


class PostedComment(Struct):
    id: int
    node_id: str
    html_url: str
    created_at: datetime
    updated_at: datetime
    user: Account | None = None
    body: str = ""

    @property
    def login(self) -> str:
        return self.user.login if self.user else ""


class SubmittedReview(Struct):
    state: str
    user: Account | None = None
    body: str | None = None
    submitted_at: datetime | None = None


class Edit(Struct, rename="camel"):
    editor: Account | None
    last_edited_at: datetime | None = None


class _Node(Struct):
    node: Edit


class Transcript:
    """What a pull request's comments and reviews say, wherever they are read from."""

    def __init__(
        self,
        comments: Callable[[], list[PostedComment]],
        reviews: Callable[[], list[SubmittedReview]],
        last_edit: Callable[[str], Edit | None],
    ) -> None:
        """`last_edit` takes a comment's node id, and returns None if GitHub will not say."""
        self._posted, self._submitted, self._last_edit = comments, reviews, last_edit
        self._surplus: list[PostedComment] = []

    def read(self, marker: str, accounts: Sequence[str]) -> tuple[Comment | None, tuple[Review, ...]]:
        comments = self._posted()
        return self._first(_own(comments, marker, accounts)), self._reviews(comments)

    def reviews(self) -> tuple[Review, ...]:
        return self._reviews(self._posted())

    def comment(self, marker: str, accounts: Sequence[str]) -> Comment | None:
        return self._first(_own(self._posted(), marker, accounts))

    def comments(self) -> list[tuple[str, str]]:
        return [(comment.login, comment.body) for comment in self._posted()]

    def _reviews(self, comments: list[PostedComment]) -> tuple[Review, ...]:
        reviews = [
            Review(
                review.user.login, review.user.type == "User", state, review.submitted_at, (review.body or "").strip()
            )
            for review in self._submitted()
            if review.user and review.submitted_at and (state := _REVIEW_STATES.get(review.state))
        ]
        # Anyone with write access can edit anyone's comment, so an edited one proves nothing.
        reviews += [
            approval.review(comment.login, comment.user.type == "User", comment.created_at)
            for comment in comments
            if comment.user and comment.updated_at == comment.created_at and (approval := approval_in(comment.body))
        ]
        return tuple(reviews)

    def _first(self, own: list[PostedComment]) -> Comment | None:
        self._surplus = own[1:]
        return Comment(own[0].id, own[0].body, own[0].updated_at, self._edited_by_other(own[0])) if own else None

    def _edited_by_other(self, comment: PostedComment) -> bool:
        if comment.updated_at == comment.created_at:
            return False
        if (edited := self._last_edit(comment.node_id)) is None:
            # Where GraphQL is closed, trust rests on the comment's author and on the signature.
            return False
        # GraphQL gives a bot's login without its suffix, and no editor for a deleted account.
        ours = (comment.login, comment.login.removesuffix("[bot]"))
        return edited.editor.login not in ours if edited.editor else edited.last_edited_at is not None


class GitHubConversation(Transcript):
    # GitHub refuses more than 65,536 characters. Counting bytes is safe however it counts.
    comment_limit = 65_000

    def __init__(self, api: GitHubApi, repository: str, account: Callable[[], str], number: int) -> None:
        self._api, self._account = api, account
        self._comments = f"/repos/{repository}/issues/{number}/comments"
        self._any_comment = f"/repos/{repository}/issues/comments"
        super().__init__(
            lambda: api.pages(self._comments, PostedComment),
            lambda: api.pages(f"/repos/{repository}/pulls/{number}/reviews", SubmittedReview),
            self._read_last_edit,
        )

    def write_comment(self, marker: str, existing: Comment | None, body: str) -> str:
        def edit(id: int) -> str:
            with needs("pull-requests: write"):
                return self._api.send("PATCH", f"{self._any_comment}/{id}", {"body": body}, PostedComment).html_url

        def create() -> str:
            with needs("pull-requests: write"):
                return self._api.send("POST", self._comments, {"body": body}, PostedComment, repeatable=False).html_url

        def written() -> list[int]:
            return [comment.id for comment in _own(self._posted(), marker, [self._account()])]

        url = edit(existing.id) if existing else create_once(create, written, edit)
        # Two first runs that nothing serialised can each have made one.
        for extra in self._surplus:
            with suppress(RefusedError):
                self._api.send("DELETE", f"{self._any_comment}/{extra.id}", None, NoneType)
        return url

    def _read_last_edit(self, node_id: str) -> Edit | None:
        try:
            return self._api.query(_EDITOR, _Node, id=node_id).node
        except RefusedError:
            return None


def _own(comments: list[PostedComment], marker: str, accounts: Sequence[str]) -> list[PostedComment]:
    return [
        comment
        for comment in comments
        if comment.body.startswith(marker) and comment.login and comment.login in accounts
    ]
