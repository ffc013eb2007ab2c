"""A plan counts only if it is of the pull request's code."""

import subprocess

import pytest

from gate.app.check import checkout
from tests.support.forges import both_forges, gitlab_only
from tests.support.reasons import assert_decided, assert_error

UNKNOWN = "f" * 40


@pytest.fixture
def check_out(monkeypatch, hub):
    """The simulator's commits are not git's, so this stands in for reading the checkout."""

    def check_out(sha, parents=None):
        head = checkout._Head(sha, parents or hub.git.objects[sha].parents)
        monkeypatch.setattr(checkout, "_head_of", lambda root: head)

    return check_out


def merge_of(hub):
    return hub.pulls[hub.NUMBER].test_merge()


@pytest.mark.parametrize("event", ["pull_request_target", "issue_comment"])
def test_events_that_check_out_the_default_branch(run, hub, check_out, tmp_path, event):
    def check():
        return run("untouched", env=hub.environment(tmp_path, event))

    stale = merge_of(hub)
    hub.push({"a.txt": "a"})
    assert "checks out the default branch" in check().stderr
    for sha, parents in ((hub.git.tip("main"), ()), (stale, ()), (UNKNOWN, (hub.git.tip("main"),))):
        check_out(sha, parents)
        assert (check().exit, hub.statuses[-1].state) == (2, "error")
    for sha, parents in ((hub.head, ()), (merge_of(hub), ()), (UNKNOWN, (hub.head, hub.git.tip("main")))):
        check_out(sha, parents)
        assert (check().exit, hub.statuses[-1].state) == (0, "success")


def test_no_report_is_stored_of_the_default_branch(run, hub, tmp_path):
    assert_error(
        run("untouched", "--report-only", env=hub.environment(tmp_path, "pull_request_target")),
        "this event checks out the default branch",
    )


@both_forges
def test_a_job_that_checks_out_another_ref(run, hub, check_out):
    check_out(hub.git.tip("main"))
    assert "the plan is of other code" in run("untouched").stderr
    check_out(UNKNOWN, (UNKNOWN,))
    assert run().exit == 0


def test_a_merge_with_the_former_base_branch(run, hub, check_out):
    hub.base = "staging"
    hub.push_to_base({"staging.txt": "only here"})
    check_out(merge_of(hub))
    hub.push_to_base({"later.txt": "the base may move on"})
    assert run("untouched").exit == 0
    hub.base = "main"
    assert "is not on its base branch main" in run().stderr


@gitlab_only
def test_a_pipeline_that_was_handed_the_variables(run, hub, tmp_path):
    merged = hub.environment(tmp_path, "merged_result")
    assert_error(
        run("untouched", env=merged, CI_PIPELINE_SOURCE="pipeline", CI_COMMIT_SHA=hub.git.tip("main")),
        "this event checks out the default branch",
    )
    assert_decided(run(env=merged, CI_PIPELINE_SOURCE="parent_pipeline"), 0, unmet=set())


def test_a_shallow_clone_tells_its_commit_and_parents(tmp_path):
    def git(*arguments):
        command = ["git", "-c", "user.name=A", "-c", "user.email=a@example.com", *arguments]
        return subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True).stdout.strip()

    assert checkout._head_of(tmp_path) is None
    git("init")
    assert checkout._head_of(tmp_path) is None
    one, other = (git("commit-tree", git("write-tree"), "-m", name) for name in ("one", "other"))
    merge = git("commit-tree", git("write-tree"), "-p", one, "-p", other, "-m", f"Merge\n\nparent {UNKNOWN}")
    git("reset", merge)
    git("clone", "--depth=1", tmp_path.as_uri(), "clone")
    assert checkout._head_of(tmp_path / "clone") == (merge, (one, other))


@gitlab_only
def test_with_only_the_job_token_every_listed_stack_is_expected(run, hub):
    hub.base_files[".gate/policy.yml"] = "version: 1\nstacks: {'.': [], envs/prod: []}\n"
    assert run("untouched").exit == 0
    assert "did not report: envs/prod" in run(GITLAB_TOKEN="").stderr


def test_code_that_no_stack_claims_does_not_pass_beside_a_plan(run, hub):
    hub.base_files[".gate/policy.yml"] = "version: 1\nstacks: {'.': []}\n"
    hub.push({"envs/new/main.tf": "# new\n"})
    assert "No stack claims envs/new/main.tf" in run("untouched").stderr
