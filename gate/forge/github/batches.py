"""Reads many commits or conversations in one GraphQL query.

A query costs one point of the hourly allowance for every hundred lists that it asks for, so a query for commits or
conversations costs one. One for contributors costs half a point for each pull request.
"""

import json
from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import Generic, TypeVar

from msgspec import Struct, convert, field
from msgspec.structs import replace

from gate.forge.calls import Connection
from gate.forge.github.api import GitHubApi
from gate.forge.github.code import GitHubCode
from gate.forge.github.contributors import ListedCommit, Signatory
from gate.forge.github.conversation import Edit, PostedComment, SubmittedReview, Transcript
from gate.forge.github.history import GitHubHistory
from gate.forge.github.shapes import Account, Pull, Sha
from gate.forge.interface import Arrival, Commit, FindContributors, OutageError, Thread
from gate.model.review import PullRequest

_Node = TypeVar("_Node")

# GitHub gives a query ten seconds.
_COMMITS_AT_ONCE = 50

_QUERY = "query($owner: String!, $name: String!) {{ repository(owner: $owner, name: $name) {{ {} }} }} {}"
_ACTOR = "fragment actor on Actor { __typename login }"
_ARRIVAL = """
fragment arrival on Commit {
  oid message committedDate author { name } parents(first: 10) { nodes { oid } }
  associatedPullRequests(first: 10) {
    pageInfo { hasNextPage }
    nodes {
      number title body baseRefName headRefOid mergedAt mergeCommit { oid } author { ...actor } mergedBy { ...actor }
    }
  }
}"""
_THREAD = """
fragment thread on PullRequest {
  comments(first: 100) {
    pageInfo { hasNextPage }
    nodes { id url body createdAt updatedAt lastEditedAt author { ...actor } editor { ...actor } }
  }
  reviews(first: 100) { pageInfo { hasNextPage } nodes { state body submittedAt author { ...actor } } }
}"""

_WORK = """
fragment work on PullRequest {
  headRefName headRepository { nameWithOwner } author { ...actor }
  commits(first: 50) {
    pageInfo { hasNextPage }
    nodes { commit { oid parents(first: 10) { nodes { oid } } author { user { login } } committer { user { login } } } }
  }
}"""


class _Actor(Struct):
    login: str
    type: str = field(name="__typename")

    def account(self) -> Account:
        # Unlike REST, GraphQL leaves the suffix off a bot's login.
        return Account(self.login + ("[bot]" if self.type == "Bot" else ""), self.type)


class _Id(Struct):
    oid: str


class _Name(Struct):
    name: str | None


class _Pull(Struct, rename="camel"):
    number: int
    title: str
    body: str
    base_ref_name: str
    head_ref_oid: str
    merged_at: datetime | None
    merge_commit: _Id | None
    author: _Actor | None
    merged_by: _Actor | None

    def merged_in(self, repository: str) -> PullRequest:
        return PullRequest(
            repository,
            self.number,
            self.author.account().login if self.author else "",
            self.base_ref_name,
            self.head_ref_oid,
            "merged",
            self.title,
            self.merged_at,
            self.body,
            merged_by=self.merged_by.account().login if self.merged_by else None,
            merge_commit=self.merge_commit.oid if self.merge_commit else None,
        )


class _Commit(Struct, rename="camel"):
    oid: str
    message: str
    committed_date: datetime
    author: _Name | None
    parents: Connection[_Id]
    associated_pull_requests: Connection[_Pull]

    def summary(self) -> Commit:
        parents = tuple(parent.oid for parent in self.parents.nodes)
        author = self.author.name if self.author else None
        return Commit(self.oid, self.message.partition("\n")[0], parents, self.committed_date, author or "")


class _Comment(Struct, rename="camel"):
    id: str
    url: str
    body: str
    created_at: datetime
    updated_at: datetime
    last_edited_at: datetime | None
    author: _Actor | None
    editor: _Actor | None

    def posted(self) -> PostedComment:
        author = self.author.account() if self.author else None
        # Only a write needs the comment's number.
        return PostedComment(0, self.id, self.url, self.created_at, self.updated_at, author, self.body)

    def edit(self) -> Edit:
        return Edit(self.editor.account() if self.editor else None, self.last_edited_at)


class _Review(Struct, rename="camel"):
    state: str
    body: str
    submitted_at: datetime | None
    author: _Actor | None

    def submitted(self) -> SubmittedReview:
        return SubmittedReview(self.state, self.author.account() if self.author else None, self.body, self.submitted_at)


class _Thread(Struct):
    comments: Connection[_Comment]
    reviews: Connection[_Review]

    def transcript(self) -> Transcript:
        comments, edits = self.comments.nodes, {comment.id: comment.edit() for comment in self.comments.nodes}
        return Transcript(
            lambda: [comment.posted() for comment in comments],
            lambda: [review.submitted() for review in self.reviews.nodes],
            edits.get,
        )


class _Linked(Struct):
    user: Signatory | None


class _OwnCommit(Struct):
    oid: str
    parents: Connection[_Id]
    author: _Linked | None
    committer: _Linked | None

    def listed(self) -> ListedCommit:
        author, committer = (linked.user if linked else None for linked in (self.author, self.committer))
        return ListedCommit(self.oid, [Sha(parent.oid) for parent in self.parents.nodes], author, committer)


class _Entry(Struct):
    commit: _OwnCommit


class _Fork(Struct, rename="camel"):
    name_with_owner: str


class _Work(Struct, rename="camel"):
    head_ref_name: str
    head_repository: _Fork | None
    author: _Actor | None
    commits: Connection[_Entry]

    def details(self, pull: PullRequest) -> Pull:
        """Return as much of REST's account of the pull request as the search for contributors reads."""
        fork = {"full_name": self.head_repository.name_with_owner} if self.head_repository else None
        head, base = {"ref": self.head_ref_name, "sha": pull.head, "repo": fork}, {"ref": pull.base, "sha": ""}
        found = convert({"number": pull.number, "head": head, "base": base}, Pull)
        return replace(found, user=self.author.account() if self.author else None, merged_at=pull.merged_at)


class _Reply(Struct, Generic[_Node]):
    repository: dict[str, _Node]


class GitHubBatches:
    def __init__(self, api: GitHubApi, name: str, history: GitHubHistory) -> None:
        self._api, self._name, self._history = api, name, history
        self._owner, _, self._short_name = name.partition("/")

    def arrivals(self, commit: str, branch: str) -> list[Arrival]:
        # A commit's `history` would mix in the commits of every branch that was merged.
        asked = [
            f"c{back}: object(expression: {json.dumps(f'{commit}~{back}')}) {{ ...arrival }}"
            for back in range(_COMMITS_AT_ONCE)
        ]
        found = self._ask(asked, _ARRIVAL, _Reply[_Commit | None])
        return [Arrival(node.summary(), self._merged(node, branch)) for node in found.values() if node]

    def threads(self, numbers: Sequence[int]) -> dict[int, Thread]:
        asked = [f"p{number}: pullRequest(number: {number}) {{ ...thread }}" for number in numbers]
        found = self._ask(asked, _THREAD, _Reply[_Thread])
        return {
            number: thread.transcript()
            for number, thread in zip(numbers, found.values(), strict=True)
            if not (thread.comments.page_info.has_next_page or thread.reviews.page_info.has_next_page)
        }

    def contributors(self, pulls: Sequence[PullRequest]) -> dict[int, FindContributors]:
        # Only REST tells a layer's place in its stack.
        plain = [pull for pull in pulls if not (pull.layer or pull.layer_below)]
        asked = [f"p{pull.number}: pullRequest(number: {pull.number}) {{ ...work }}" for pull in plain]
        found = self._ask(asked, _WORK, _Reply[_Work]) if asked else {}
        return {
            pull.number: partial(
                GitHubCode(self._api, pull).contributors_among,
                work.details(pull),
                [entry.commit.listed() for entry in work.commits.nodes],
            )
            for pull, work in zip(plain, found.values(), strict=True)
            if not work.commits.page_info.has_next_page
        }

    def _merged(self, commit: _Commit, branch: str) -> tuple[PullRequest, ...]:
        listed = commit.associated_pull_requests
        merged = {pull.number: pull.merged_in(self._name) for pull in listed.nodes if pull.merged_at}
        if not listed.page_info.has_next_page and [pull.base for pull in merged.values()] in ([], [branch]):
            return tuple(merged.values())
        # This may be a stack of pull requests, and only REST tells a layer's trunk and place.
        return tuple(
            replace(pull, merged_by=merged.get(pull.number, pull).merged_by)
            for pull in self._history.pulls_with(commit.oid)
        )

    def _ask(self, fields: Sequence[str], fragment: str, shape: type[_Reply[_Node]]) -> dict[str, _Node]:
        """Return the answer to each field, by its alias and in the order of `fields`."""
        query = _QUERY.format(" ".join(fields), f"{fragment} {_ACTOR}")
        found = self._api.query(query, shape, owner=self._owner, name=self._short_name).repository
        aliases = [asked.partition(":")[0] for asked in fields]
        if found.keys() != set(aliases):
            raise OutageError("GitHub's answer to POST /graphql was incomplete. Run the job again.")
        return {alias: found[alias] for alias in aliases}
