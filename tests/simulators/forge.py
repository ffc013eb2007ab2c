"""What the simulated forges share: a repository, its pull requests, a clock, and what tests do to them."""

import itertools
import re
import threading
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import wraps

from tests.simulators.repository import Repository, Source, overlay
from tests.simulators.server import Server

TITLE = "Change the infrastructure"
NO_COMMIT = "0" * 40


@dataclass
class Comment:
    id: int
    login: str | None
    body: str
    created_at: datetime
    updated_at: datetime
    editor: str | None = None
    system: bool = False


@dataclass
class Review:
    id: int
    login: str | None
    state: str
    body: str
    commit_id: str
    submitted_at: datetime | None


@dataclass
class Status:
    id: int
    sha: str
    state: str
    context: str
    description: str | None
    target_url: str | None
    created_at: datetime
    pipeline_id: int | None = None


@dataclass
class Push:
    id: int
    kind: str
    login: str
    before: str
    after: str
    at: datetime


@dataclass
class Merge:
    method: str
    by: str
    at: datetime
    onto: str
    sha: str


@dataclass
class Queued:
    """A place in a merge queue or train: `sha` is the pull request at `head`, combined with `onto`."""

    pull: object
    method: str
    head: str
    onto: str
    sha: str


@dataclass
class Run:
    """A job, as the API tells of it. `ref` is in full."""

    id: int
    event: str
    login: str
    ref: str
    sha: str
    running: bool = True
    rerun_by: str | None = None


@dataclass
class Issue:
    number: int
    author: str
    title: str
    body: str | None
    updated_at: datetime
    state: str = "open"
    assignees: list = field(default_factory=list)
    # GitHub lists pull requests among the issues.
    is_pull: bool = False


@dataclass
class Trigger:
    method: str
    pattern: str
    action: object
    times: int | None


def locked(method):
    """Tests and request threads share the state."""

    @wraps(method)
    def wrapper(self, *args, **kwargs):
        with self.lock:
            return method(self, *args, **kwargs)

    return wrapper


def of_first_pull(name):
    """The forge itself stands for its first pull request."""
    return property(
        lambda hub: getattr(hub.pulls[hub.NUMBER], name),
        lambda hub, value: setattr(hub.pulls[hub.NUMBER], name, value),
    )


class Pull:
    def __init__(self, hub, number, author, title, branch, base, changes, source=None):
        self.hub = hub
        self.lock = hub.lock
        self.number = number
        self.author = author
        self.title = title
        self.branch = branch
        self.created_at = hub.now
        self.closed_at = None
        self.merged = None
        self._landed = None
        self.comments = []
        self.reviews = []
        self.description = None
        self.source = source or Source(hub.git, branch, base)
        if source is None:
            self.source.commit(changes, author, author, hub.now)
        self.activity = [Push(hub.next_id(), "branch_creation", author, NO_COMMIT, self.head, hub.now)]

    @property
    def updated_at(self):
        return self.closed_at or self.activity[-1].at

    # Branches

    @property
    def head(self):
        return self.source.head

    @property
    def base(self):
        return self.source.base

    @base.setter
    @locked
    def base(self, branch):
        self._retarget(branch)

    def _retarget(self, branch):
        self.source.retarget(branch)

    @property
    def base_files(self):
        return self.hub.git.bases[self.base].files

    @base_files.setter
    def base_files(self, files):
        self.hub.git.bases[self.base].files = files

    @locked
    def push(self, changes=None, by=None, *, committer=None, pusher=None, linked=True):
        by = by or self.author
        self.source.commit(changes or {}, by, committer or by, self.hub.advance(1), linked=linked)
        return self._pushed("push", pusher or by)

    @locked
    def rename(self, old, new, by=None):
        self.source.rename(old, new, by or self.author, self.hub.advance(1))
        return self._pushed("push", by or self.author)

    @locked
    def merge_base(self, by, changes=None, *, pusher=None):
        """`changes` are the files as the merge leaves them, where that is not simply as this branch has them."""
        self.source.commit(changes or {}, by, by, self.hub.advance(1), merge=True)
        return self._pushed("push", pusher or by)

    @locked
    def rebase(self, by=None):
        self.source.rebase(by or self.author, self.hub.advance(1))
        return self._pushed("force_push", by or self.author)

    def _pushed(self, kind, login):
        self.activity.append(Push(self.hub.next_id(), kind, login, self.activity[-1].after, self.head, self.hub.now))
        return self.head

    def test_merge(self):
        return self.source.combine(self.source.tip(), "merge", self.author, self.hub.now, "test")

    # Closing

    @locked
    def close(self):
        self.closed_at = self.hub.advance(1)
        self.hub.queue = [entry for entry in self.hub.queue if entry.pull is not self]

    @locked
    def merge(self, method="merge", by="admin"):
        """Land on the base and return its new tip. The front of a queue lands the very commit that was tested."""
        if self.closed_at or method not in {"merge", "squash", "rebase"}:
            raise ValueError(f"cannot {method} pull request {self.number}")
        onto = self.source.tip()
        wanted = (self, method, self.head, onto)
        tested = next((one.sha for one in self.hub.queue if (one.pull, one.method, one.head, one.onto) == wanted), None)
        self.hub.advance(1)
        sha = self.hub.git.move(self.base, tested or self._land(onto, method, by))
        self.close()
        self.merged = Merge(method, by, self.closed_at, onto, sha)
        return sha

    @locked
    def delete_branch(self, by="admin"):
        """Its commits stay readable, and the pull request keeps its head."""
        self.hub.git.sources.remove(self.source)
        self.activity.append(Push(self.hub.next_id(), "branch_deletion", by, self.head, NO_COMMIT, self.hub.advance(1)))

    @locked
    def restore_branch(self, by):
        self.hub.git.sources.append(self.source)
        self.activity.append(Push(self.hub.next_id(), "branch_creation", by, NO_COMMIT, self.head, self.hub.advance(1)))

    def _land(self, onto, method, by):
        return self.source.combine(onto, method, by, self.hub.now, "merge")

    def holds(self, sha):
        """Whether the commit is one of its own, or one that merging it made."""
        if self.merged and self._landed is None:
            self._landed = self.hub.git.between(self.merged.onto, self.merged.sha)
        landed = self._landed or []
        return any(commit.sha == sha for commit in [*self.source.commits, *landed])

    # Comments

    @locked
    def comment(self, login, body):
        now = self.hub.advance(1)
        self.comments.append(Comment(self.hub.next_id(), login, body, now, now))
        return self.comments[-1].id

    @locked
    def edit_comment(self, id, body, by=None):
        comment = {comment.id: comment for comment in self.comments}[id]
        comment.body, comment.editor, comment.updated_at = body, by or comment.login, self.hub.advance(1)


class Forge:
    """A subclass names its `pull_type`, its `FORM_EVENT`, its `job_environment` and the `dialect` it speaks."""

    TEAM_TOKEN = "simulated-team-token"
    OWNER = "acme"
    REPOSITORY = "acme/infra"
    NUMBER = 7
    AUTHOR = "author"
    BRANCH = "feature"
    DEFAULT_BRANCH = "main"
    START = datetime(2026, 1, 5, 9, tzinfo=UTC)

    number = of_first_pull("number")
    title = of_first_pull("title")
    head = of_first_pull("head")
    base = of_first_pull("base")
    base_files = of_first_pull("base_files")
    activity = of_first_pull("activity")
    comments = of_first_pull("comments")
    reviews = of_first_pull("reviews")
    push = of_first_pull("push")
    rename = of_first_pull("rename")
    merge_base = of_first_pull("merge_base")
    rebase = of_first_pull("rebase")
    review = of_first_pull("review")
    dismiss = of_first_pull("dismiss")
    comment = of_first_pull("comment")
    edit_comment = of_first_pull("edit_comment")
    merge = of_first_pull("merge")
    close = of_first_pull("close")
    delete_branch = of_first_pull("delete_branch")
    restore_branch = of_first_pull("restore_branch")
    environment = of_first_pull("environment")

    def __init__(self, token_login):
        self.lock = threading.RLock()
        self.violations = []
        self.requests = []
        self.now = self.START
        self.token_login = token_login
        self.writable = {"comments", "statuses", "issues", "branches", "pulls"}
        self.permissions = {"author": "write", "reviewer": "write", "second-reviewer": "write", "admin": "admin"}
        self.teams = {}
        self.teams_readable = False
        # For GitLab: by the path of the project or of a group, the groups that are invited to it, with their role.
        self.invited = {}
        self.statuses = []
        self.queue = []
        self.runs = []
        self.issues = []
        self.has_issues = True
        self.faults = []
        self.hooks = []
        # What the API did to branches: the name, and the commits before and after.
        self.branch_moves = []
        self.next_id = itertools.count(1001).__next__
        self.next_run = itertools.count(5001).__next__
        self.git = Repository(self.DEFAULT_BRANCH, self.now)
        first = self.pull_type(self, self.NUMBER, self.AUTHOR, TITLE, self.BRANCH, self.DEFAULT_BRANCH, {})
        self.pulls = {self.NUMBER: first}

    def __enter__(self):
        self._server = Server(self)
        self.url = self._server.start()
        self.port = self._server.server_port
        return self

    def __exit__(self, *_):
        self._server.stop()
        if self.violations:
            raise AssertionError(f"{type(self).__name__}'s API was not kept to:\n" + "\n".join(self.violations))

    @locked
    def advance(self, seconds):
        self.now += timedelta(seconds=seconds)
        return self.now

    # The repository

    @locked
    def open_pull(self, author=AUTHOR, title=TITLE, changes=None):
        number = max(self.pulls) + 1
        self.advance(1)
        pull = self.pull_type(self, number, author, title, f"{self.BRANCH}-{number}", self.base, changes or {})
        self.pulls[number] = pull
        return pull

    @locked
    def push_to_base(self, changes, by="admin"):
        tip = self.git.tip(self.base)
        return self.git.move(self.base, self.git.write((tip,), overlay(self.base_files, changes), by, self.advance(1)))

    @locked
    def tag(self, name):
        self.git.tags[name] = self.git.tip(self.base)
        return self.git.tags[name]

    def enqueue(self, pulls, method):
        """Replace the queue. Each entry is built on the one before it."""
        pulls = [self.pulls[pull.number] for pull in pulls]
        onto, self.queue = pulls[0].source.tip(), []
        for pull in pulls:
            sha = pull.source.combine(onto, method, pull.author, self.advance(1), "queue")
            self.queue.append(Queued(pull, method, pull.head, onto, sha))
            onto = sha

    @locked
    def set_status(self, sha, state, context="default", description=None, target_url=None, pipeline_id=None):
        status = Status(self.next_id(), sha, state, context, description, target_url, self.advance(1), pipeline_id)
        self.statuses.append(status)
        return status

    @locked
    def open_issue(self, author, title, body):
        self.issues.append(Issue(self.next_id(), author, title, body, self.advance(1)))
        return self.issues[-1]

    # Jobs outside a pull request

    def push_environment(self, tmp_path, by="admin"):
        return self._branch_job(tmp_path, "push", by)

    def schedule_environment(self, tmp_path, by="admin"):
        return self._branch_job(tmp_path, "schedule", by)

    def dispatch_environment(self, tmp_path, by="admin", branch=None, tag=None):
        return self._branch_job(tmp_path, self.FORM_EVENT, by, branch, tag)

    @locked
    def _branch_job(self, tmp_path, event, by, branch=None, tag=None):
        ref = f"tags/{tag}" if tag else f"heads/{branch or self.DEFAULT_BRANCH}"
        return self.job_environment(tmp_path, event, by, f"refs/{ref}", self.git.refs()[ref])

    # Faults and races. Patterns are searched for in the decoded path, without its query.

    def intercept(self, request, answer):
        """A test may replace this, to return another reply, or None to hang up. `answer()` carries the call out."""
        return answer()

    @locked
    def fail(self, method, path_regex, how, times=1):
        if not isinstance(how, int) and how not in {"drop", "drop-after", "garbage"}:
            raise ValueError(f"unknown fault: {how!r}")
        self.faults.append(Trigger(method, path_regex, how, times))

    @locked
    def before(self, method, path_regex, callback):
        self.hooks.append(Trigger(method, path_regex, callback, 1))

    @locked
    def take(self, triggers, method, path):
        """Spend one use of the first trigger that matches, and return its action."""
        for trigger in triggers:
            if trigger.times != 0 and trigger.method == method and re.search(trigger.pattern, path):
                if trigger.times is not None:
                    trigger.times -= 1
                return trigger.action
        return None
