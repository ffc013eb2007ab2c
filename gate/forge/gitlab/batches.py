"""Reads many commits or conversations in few calls."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import partial
from itertools import islice
from typing import Generic, TypeVar

from msgspec import Struct

from gate.forge.calls import Connection
from gate.forge.gitlab.api import NEEDED_TOKEN, GitLabApi
from gate.forge.gitlab.code import GitLabCode
from gate.forge.gitlab.conversation import APPROVED, Approval, Edit, Transcript
from gate.forge.gitlab.history import GitLabHistory
from gate.forge.gitlab.shapes import GitCommit, MergeRequest, Note, User
from gate.forge.interface import Arrival, FindContributors, RefusedError, Thread
from gate.model.review import PullRequest

_Node = TypeVar("_Node")

_COMMITS_AT_ONCE = 100
# A query may have a complexity of 250, and each merge request that `first` allows adds 5% to it. This one has 110.
_MERGE_REQUESTS_AT_ONCE = 25
# A commit that was fast-forwarded keeps the time of its author's clock.
_CLOCKS_DIFFER = timedelta(days=1)

_QUERY = """
query($path: ID!, $iids: [String!]) {{
  project(fullPath: $path) {{ mergeRequests(iids: $iids, first: {}) {{ nodes {{ iid {} }} }} }}
}}"""
_THREAD = """
mergedAt
approvedBy(first: 100) { nodes { id username name bot } }
notes(first: 100) {
  pageInfo { hasNextPage }
  nodes {
    body system internal createdAt updatedAt lastEditedAt lastEditedBy { username } author { id username name bot }
  }
}"""
_COMMITS = "commits(first: 100) { nodes { sha } }"
_WORK = """
author { id username name bot }
commitCount
commits(first: 100) { nodes { sha authorName authorEmail committerName committerEmail } }
notes(first: 100) { pageInfo { hasNextPage } nodes { body system createdAt author { id username name bot } } }"""


class _User(Struct):
    id: str
    username: str
    name: str
    bot: bool

    def user(self) -> User:
        return User(int(self.id.rpartition("/")[2]), self.username, self.name)


class _Note(Edit, kw_only=True):
    body: str
    system: bool
    internal: bool | None
    updated_at: datetime
    author: _User | None


class _Thread(Struct, rename="camel"):
    iid: str
    merged_at: datetime | None
    approved_by: Connection[_User]
    notes: Connection[_Note]

    @property
    def is_whole(self) -> bool:
        """Whether this has every note, and with them the time of every approval, which only a note gives here."""
        dated = {note.author.id for note in self.notes.nodes if note.author and note.system and note.body == APPROVED}
        return not self.notes.page_info.has_next_page and all(user.id in dated for user in self.approved_by.nodes)

    def transcript(self) -> Transcript:
        ordered = sorted(self.notes.nodes, key=lambda note: note.created_at)
        # Only a write needs a note's real id, so its place stands in.
        notes = [
            Note(place, note.body, note.author.user(), note.system, note.created_at, note.updated_at, note.internal)
            for place, note in enumerate(ordered)
            if note.author
        ]
        people = {note.author.user().id for note in ordered if note.author and not note.author.bot}
        return Transcript(
            notes=lambda: notes,
            approvals=lambda: [Approval(user.user()) for user in self.approved_by.nodes],
            merged_at=lambda: self.merged_at,
            is_person=people.__contains__,
            last_edit=ordered.__getitem__,
        )


class _Sha(Struct):
    sha: str


class _Commits(Struct):
    iid: str
    commits: Connection[_Sha] | None


class _Signed(_Sha, rename="camel"):
    author_name: str | None
    author_email: str | None
    committer_name: str | None
    committer_email: str | None


class _Event(Struct, rename="camel"):
    body: str
    system: bool
    created_at: datetime
    author: _User | None


class _Work(Struct, rename="camel"):
    iid: str
    author: _User | None
    commit_count: int | None
    commits: Connection[_Signed] | None
    notes: Connection[_Event]

    def finder(self, code: GitLabCode) -> FindContributors | None:
        """Return what finds the contributors, or None unless this has every commit and every note."""
        if not self.commits or len(self.commits.nodes) != self.commit_count or self.notes.page_info.has_next_page:
            return None
        commits = [
            GitCommit(
                commit.sha,
                author_name=commit.author_name,
                author_email=commit.author_email,
                committer_name=commit.committer_name,
                committer_email=commit.committer_email,
            )
            for commit in self.commits.nodes
        ]
        notes = [
            Note(0, note.body, note.author.user(), note.system, note.created_at, note.created_at)
            for note in self.notes.nodes
            if note.author
        ]
        return partial(code.contributors_among, self.author.user() if self.author else None, commits, notes)


class _Project(Struct, Generic[_Node], rename="camel"):
    merge_requests: Connection[_Node]


class _Reply(Struct, Generic[_Node]):
    project: _Project[_Node]


class _Merged:
    """The merge requests that were merged into one branch, read from the latest back as far as they are needed."""

    def __init__(self, listed: Iterator[MergeRequest]) -> None:
        self._listed = listed
        self._reached: datetime | None = None
        self.by_commit: dict[str, MergeRequest] = {}
        self.any_fast_forwarded = False

    def read_back_to(self, time: datetime | None) -> None:
        while not (time and self._reached and self._reached < time - _CLOCKS_DIFFER):
            if (merged := next(self._listed, None)) is None:
                return
            self._reached = merged.updated_at
            self.by_commit.setdefault(merged.landed_as or "", merged)
            self.any_fast_forwarded |= merged.merge_commit_sha in (None, merged.sha)


class GitLabBatches:
    def __init__(self, api: GitLabApi, name: str, project: str, history: GitLabHistory) -> None:
        self._api, self._name, self._project, self._history = api, name, project, history
        self._merged: dict[str, _Merged] = {}

    def arrivals(self, commit: str, branch: str) -> list[Arrival]:
        self._refuse_a_job_token()
        listed = self._api.each(f"{self._project}/repository/commits", GitCommit, ref_name=commit, first_parent="true")
        commits = list(islice(listed, _COMMITS_AT_ONCE))
        merged = self._merged_into(branch)
        merged.read_back_to(min(filter(None, (found.committed_date for found in commits)), default=None))
        if any(found.id not in merged.by_commit for found in commits):
            self._add_own_commits(merged, commits)
        return [Arrival(found.summary(), self._pulls_of(found, merged)) for found in commits]

    def threads(self, numbers: Sequence[int]) -> dict[int, Thread]:
        self._refuse_a_job_token()
        found = self._ask([str(number) for number in numbers], _THREAD, _Reply[_Thread])
        return {int(thread.iid): thread.transcript() for thread in found if thread.is_whole}

    def contributors(self, pulls: Sequence[PullRequest]) -> dict[int, FindContributors]:
        self._refuse_a_job_token()
        code = {str(pull.number): GitLabCode(self._api, self._project, pull) for pull in pulls}
        found = (work for work in self._ask(list(code), _WORK, _Reply[_Work]) if work.iid in code)
        return {int(work.iid): finder for work in found if (finder := work.finder(code[work.iid]))}

    def _merged_into(self, branch: str) -> _Merged:
        if branch not in self._merged:
            query = {"state": "merged", "target_branch": branch, "order_by": "updated_at", "sort": "desc"}
            self._merged[branch] = _Merged(self._api.each(f"{self._project}/merge_requests", MergeRequest, **query))
        return self._merged[branch]

    def _add_own_commits(self, merged: _Merged, commits: Sequence[GitCommit]) -> None:
        """Note the other commits of the merge requests that were fast-forwarded, which all lie on the branch itself."""
        tips = (merged.by_commit.get(commit.id) for commit in commits)
        forwarded = {str(tip.iid): tip for tip in tips if tip and tip.landed_as == tip.sha}
        for found in self._ask(list(forwarded), _COMMITS, _Reply[_Commits]):
            for commit in found.commits.nodes if found.commits and found.iid in forwarded else ():
                merged.by_commit.setdefault(commit.sha, forwarded[found.iid])

    def _pulls_of(self, commit: GitCommit, merged: _Merged) -> tuple[PullRequest, ...]:
        if found := merged.by_commit.get(commit.id):
            return (found.in_project(self._name),)
        # No list names the commits that GitLab made by rebasing as it merged, so do not call this a push unasked.
        return tuple(self._history.pulls_with(commit.id)) if merged.any_fast_forwarded else ()

    def _ask(self, iids: list[str], fields: str, shape: type[_Reply[_Node]]) -> Iterator[_Node]:
        query = _QUERY.format(_MERGE_REQUESTS_AT_ONCE, fields)
        for start in range(0, len(iids), _MERGE_REQUESTS_AT_ONCE):
            some = iids[start : start + _MERGE_REQUESTS_AT_ONCE]
            yield from self._api.query(query, shape, path=self._name, iids=some).project.merge_requests.nodes

    def _refuse_a_job_token(self) -> None:
        if self._api.limited:
            raise RefusedError(f"CI_JOB_TOKEN cannot list commits or use GraphQL. {NEEDED_TOKEN}", 403)
