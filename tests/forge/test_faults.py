"""Every fault in every call to a forge, once and for good."""

import http.client
import re
import threading
import time
from types import SimpleNamespace

import pytest

from gate.forge.calls import LONGEST_WAIT_SECONDS
from gate.forge.detect import find_repository
from gate.forge.interface import ForgeError
from tests.simulators.github import GitHub
from tests.simulators.gitlab import GitLab
from tests.simulators.server import Reply
from tests.support.forge_faults import TIMED_OUT, Stage, faults_for
from tests.support.forges import both_forges, gitlab_only, on_gitlab
from tests.support.plans import plan, resource

DELETED = plan(resource("aws_dynamodb_table.a", live={"name": "a"}, planned=None))
POLICY = """version: 1
default_approvers: owners
approvers: {owners: {codeowners: true}}
"""
MARKER = "<!-- scan -->"


class Scenes:
    """Each sets a forge up, and returns the run to play and how it ends when nothing goes wrong."""

    def __init__(self, hub, here, tmp_path):
        self.hub, self.here, self.tmp_path = hub, here, tmp_path

    def check(self, environment=None):
        environment = environment or self.hub.environment(self.tmp_path)
        self.here.write("plan.json", DELETED)
        return lambda: self.here.gate("check", "plan.json", "--format=json", env=environment)

    def pass_with_approval(self, pull):
        self.check(pull.environment(self.tmp_path))()
        approval = pull.review("reviewer")
        assert self.check(pull.environment(self.tmp_path))().exit == 0
        return approval

    def library(self, environment, use):
        def act():
            try:
                return SimpleNamespace(exit=0, everything=repr(use(find_repository(environment, None, None))))
            except ForgeError as error:
                return SimpleNamespace(exit=2, everything=str(error))

        return act

    def first_run(self):
        return self.check(), 3

    def approvals_that_do_not_count(self):
        """It has passed. Now each approval fails for a reason that one call gives, so no answer may be lost."""
        hub, team = self.hub, ("reviewer", "pusher", "committer", "reader", "deploy[bot]")
        hub.base_files |= {".gate/policy.yml": POLICY, "CODEOWNERS": "* @acme/data\n"}
        hub.teams["acme/data"], hub.teams_readable = dict.fromkeys(team, "active"), True
        hub.invited[hub.OWNER] = {"acme/data": "write"}
        hub.permissions |= dict.fromkeys(team, "write") | {"reader": "read"}
        hub.push({"a.txt": "a"}, pusher="pusher")
        hub.push({"b.txt": "b"}, committer="committer")
        self.pass_with_approval(hub)
        for login in (*team[1:], "admin"):
            hub.review(login)
        hub.review("reviewer", "CHANGES_REQUESTED")
        return self.check(), 3

    def passing_run(self):
        self.pass_with_approval(self.hub)
        self.hub.comment(self.hub.token_login, self.hub.comments[0].body)
        return self.check(), 0

    def queue(self):
        hub = self.hub
        hub.push({"a.txt": "a"})
        approval = self.pass_with_approval(hub)
        environment = (hub.merge_train_environment if on_gitlab(hub) else hub.merge_group_environment)(
            self.tmp_path, [hub]
        )
        assert self.check(environment)().exit == 0
        hub.dismiss(approval)
        return self.check(environment), 1

    def status(self, *arguments):
        environment = self.hub.push_environment(self.tmp_path)
        return lambda: self.here.gate("status", *arguments, env=environment)

    def status_of_a_release(self):
        self.hub.tag("v1")
        self.hub.push_to_base({"a.tf": "ungated"})
        return self.status("--between", "v1", "main"), 1

    def status_of_all_that_is_open(self):
        return self.status("--open"), 3

    def apply_after_a_dismissal(self):
        hub = self.hub
        hub.push({"a.txt": "a"})
        approval = self.pass_with_approval(hub)
        hub.merge()
        hub.dismiss(approval)
        hub.statuses.clear()
        environment = hub.push_environment(self.tmp_path)
        return lambda: self.here.gate("verify", "plan.json", env=environment), 3

    def first_issue(self):
        def keep(repository):
            return repository.tracker.keep(MARKER, "Drift", "1", repository.tracker.members("acme/data") or ())

        self.hub.teams["acme/data"], self.hub.teams_readable = {"reviewer": "active"}, True
        return self.library(self.hub.schedule_environment(self.tmp_path), keep), 0

    def later_issue(self):
        self.hub.open_issue(self.hub.token_login, "Drift", MARKER).assignees = ["admin"]
        return self.first_issue()

    def started_by(self):
        environment = self.hub.dispatch_environment(self.tmp_path)
        self.hub.push_to_base({"a.tf": "later"})
        return self.library(environment, lambda repository: repository.started_by()), 0


# A call is broken in the first scene that makes it, so the scenes that lose most by a wrong answer come first.
SCENES = (
    Scenes.approvals_that_do_not_count,
    Scenes.first_run,
    Scenes.queue,
    Scenes.status_of_a_release,
    Scenes.status_of_all_that_is_open,
    Scenes.passing_run,
    Scenes.apply_after_a_dismissal,
    Scenes.first_issue,
    Scenes.later_issue,
    Scenes.started_by,
)


@pytest.fixture
def waits(monkeypatch):
    """Nothing waits on the real clock. Holds each wait that was asked for."""
    asked, receive = [], http.client.HTTPConnection.getresponse

    def getresponse(connection):
        if (response := receive(connection)).status == TIMED_OUT:
            response.close()
            raise TimeoutError
        return response

    monkeypatch.setattr(http.client.HTTPConnection, "getresponse", getresponse)
    for module in ("urllib3.util.retry", "gitlab.utils"):
        monkeypatch.setattr(f"{module}.time", SimpleNamespace(sleep=asked.append, time=time.time))
    monkeypatch.setattr("gate.forge.calls.MOST_PAGES", 3)
    # Each retry is logged, which would bury a failure.
    monkeypatch.setattr("urllib3.connectionpool.log.disabled", True)
    # Looking for a proxy would take a third of the time.
    monkeypatch.setattr("requests.sessions.get_environ_proxies", lambda url, no_proxy: {})
    return asked


def written(hub):
    return [one.body for one in hub.comments if one.login == hub.token_login] + [one.body for one in hub.issues]


def problems(hub, call, name, once, result, sound, most_written):
    if result.exit not in (2, sound.exit) and not (name == "refused" and result.exit != 0):
        yield f"exit {result.exit}, where the sound run gives {sound.exit}"
    creates = call[0] == "POST" and call[1].endswith(("/comments", "/notes", "/issues"))
    # What was written can be found again, and a refusal can be a real answer. Nothing else may read as one.
    if result.exit != 2 and not once and name != "refused" and not creates:
        yield "the fault was read as an answer"
    if len(written(hub)) > most_written:
        yield "a second comment or issue"
    texts = [result.everything, *written(hub), *(one.description or "" for one in hub.statuses)]
    if any("simulated-" in text for text in texts):
        yield "a token was shown"
    reachable = "statuses" not in call[1] or once
    if reachable and result.exit != 0 and hub.statuses and hub.statuses[-1].state == "success":
        yield "the green status stayed"


@pytest.mark.parametrize("forge", [GitHub, GitLab])
def test_every_fault_in_every_call(forge, here, tmp_path, waits):
    tried, found = set(), []
    for scene in SCENES:
        with forge() as hub:
            hub.contract = None  # Other tests hold these same calls to it.
            act, expected = scene(Scenes(hub, here, tmp_path))
            stage, before = Stage(hub, act), len(written(hub))
            sound, replies = stage.record()
            assert sound.exit == expected, (scene.__name__, sound.everything)
            for call in [call for call in replies if call not in tried]:
                for name, fault in faults_for(call, replies[call]).items():
                    found += [
                        f"{scene.__name__}: {' '.join(call)}, {name}{' once' * once}: {problem}"
                        for once, result in stage.inject(call, fault)
                        for problem in problems(hub, call, name, once, result, sound, max(before, 1))
                    ]
            tried |= replies.keys()
    assert not found, "\n".join(found)
    assert max(waits) == LONGEST_WAIT_SECONDS


@both_forges
def test_no_fault_makes_an_edit_inside_a_merge_harmless(hub, here, tmp_path, waits):
    scenes = Scenes(hub, here, tmp_path)
    scenes.pass_with_approval(hub)
    hub.merge_base("reviewer", {"a.txt": "their own"})
    stage = Stage(hub, scenes.check())
    sound, replies = stage.record()
    assert sound.exit == 3
    hub.contract = None
    passes = [
        (call, name, once)
        for call in replies
        if "/compare" in call[1] or "/merge_base" in call[1]
        for name, fault in faults_for(call, Reply()).items()
        for once, result in stage.inject(call, fault)
        if result.exit == 0
    ]
    assert not passes


@both_forges
def test_no_fault_makes_a_comment_that_someone_edited_trusted(hub, here, tmp_path, waits):
    scenes = Scenes(hub, here, tmp_path)
    scenes.pass_with_approval(hub)
    hub.edit_comment(hub.comments[0].id, hub.comments[0].body + ".", by="author")
    stage, editor = Stage(hub, scenes.check()), ("POST", "graphql", "note" if on_gitlab(hub) else "node")
    assert stage.record()[0].exit == 3
    passes = [
        (name, once)
        for name, fault in faults_for(editor, Reply()).items()
        for once, result in stage.inject(editor, fault)
        if result.exit == 0
    ]
    # GraphQL is then closed to the token, and the manual says what protects the state there.
    assert passes == [("refused", False)]


def assert_approved(result):
    assert (result.exit, result.report["decision"]) == (0, "pass")
    assert [one["login"] for need in result.report["requirements"] for one in need["approvals"]] == ["reviewer"]


@both_forges
@pytest.mark.parametrize("fault", [502, 429, "drop"])
def test_one_passing_fault_does_not_fail_the_job(run, hub, fault):
    run(DELETED)
    run()
    hub.review("reviewer")
    for method, path in (("GET", "/commits$"), ("POST", "/graphql"), ("PUT", "/notes"), ("PATCH", "/comments")):
        hub.fail(method, path, fault)
    assert_approved(run())


@both_forges
def test_a_reply_that_drips_is_given_up(run, hub, monkeypatch):
    assert run("untouched").exit == 0
    ended = threading.Event()

    def drip():
        yield b"HTTP/1.0 200 OK\r\n\r\n"
        while not ended.wait(0.05):
            yield b" "

    monkeypatch.setattr("gate.forge.calls.LONGEST_CALL_SECONDS", 2)
    hub.intercept = lambda request, answer: drip() if request.path.endswith("/7/commits") else answer()
    try:
        result = run()
    finally:
        ended.set()
    assert (result.exit, "/7/commits (TimeoutError)" in result.stderr) == (2, True)
    assert "could not evaluate" in hub.comments[0].body


@both_forges
def test_where_graphql_is_closed_the_gate_does_without(run, hub):
    hub.intercept = lambda request, answer: Reply({}, 403) if "graphql" in request.path else answer()
    for _ in range(2):
        run(DELETED)
    hub.review("reviewer")
    assert_approved(run())
    assert len(hub.comments) == 1


@gitlab_only
def test_a_server_too_old_to_name_a_notes_editor(run, hub):
    unknown = Reply({"errors": [{"message": "Field 'note' doesn't exist on type 'Query'"}]})
    hub.intercept = lambda request, answer: unknown if "graphql" in request.path else answer()
    for _ in range(2):
        run(DELETED)
    hub.review("reviewer")
    assert_approved(run())


@both_forges
def test_a_pass_does_not_stay_in_the_comment_when_the_reviews_cannot_be_read(run, hub, here, tmp_path):
    assert run("untouched").exit == 0
    hub.fail("GET", "/(reviews|approvals)$", 500, times=None)
    failed = run()
    assert failed.exit == 2
    assert re.search("/(reviews|approvals)", failed.stderr), failed.stderr
    hub.faults.clear()
    status = here.gate("status", "--pr=7", env=hub.push_environment(tmp_path))
    assert status.exit == 3
    assert "could not evaluate" in status.stdout


def test_a_green_status_does_not_stay_when_the_pull_request_cannot_be_found(run, hub, here, tmp_path):
    assert run("untouched").exit == 0
    here.write("../event.json", {"workflow_run": {"event": "pull_request_review", "head_sha": hub.head}})
    hub.fail("GET", "/pulls$", 500, times=None)
    assert run(None, command="decide", GITHUB_EVENT_PATH=str(tmp_path / "event.json")).exit == 2
    assert (hub.statuses[-1].sha, hub.statuses[-1].state) == (hub.head, "error")
