"""Can this ship?"""

import pytest

from tests.support.forges import both_forges, on_gitlab
from tests.support.plans import plan, resource
from tests.support.snapshots import assert_snapshot

DELETED = plan(resource("aws_dynamodb_table.a", live={"name": "a"}, planned=None))


@pytest.fixture
def status(here, hub):
    if on_gitlab(hub):
        desk = {"GITLAB_TOKEN": hub.TOKEN, "CI_SERVER_URL": hub.url}
    else:
        desk = {"GITHUB_TOKEN": hub.TOKEN, "GITHUB_API_URL": hub.url}
    return lambda *arguments: here.gate("status", "--repo=acme/infra", "--format=json", *arguments, env=desk)


@pytest.fixture
def gated(run, hub, tmp_path):
    def gated(title, made, approver=None):
        pull = hub.open_pull(title=title, changes={title: "a"})
        run(made, env=pull.environment(tmp_path))
        if approver:
            pull.review(approver)
            run(env=pull.environment(tmp_path))
        return pull

    return gated


def verdicts(result):
    return {one["title"]: one["verdict"] for one in result.report["changes"]}


@both_forges
def test_one_pull_request_or_its_commit(status, run, hub):
    assert status("--pr=7").report["changes"][0]["waiting_for"] == ["the gate has not run"]
    run(DELETED)
    result = status("--pr=7")
    assert (result.exit, result.report["changes"][0]["waiting_for"]) == (
        3,
        ["1 approval from anyone with write access"],
    )
    review = hub.review("reviewer")
    record = run().report["record"]["id"]
    result = status("--commit", hub.head)
    assert (result.exit, [result.report["changes"][0][key] for key in ("approved_by", "record")]) == (
        0,
        [["reviewer"], record],
    )
    hub.dismiss(review)
    assert status("--pr=7").exit == 3


@both_forges
def test_all_open_pull_requests(status, gated, hub):
    hub.close()
    gated("waiting", DELETED)
    gated("approved", DELETED, "reviewer")
    gated("pushed since", plan()).push({"more": "a"})
    gated("failed", b"")
    assert (status().exit, verdicts(status("--open"))) == (
        3,
        {"waiting": "needs_approval", "approved": "pass", "pushed since": "undecided", "failed": "undecided"},
    )
    gated("blocked", "import-replaces")
    assert status().exit == 1


@both_forges
@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
def test_everything_merged_between_two_refs(status, gated, hub, run, tmp_path, method):
    def merged(*arguments):
        pull = gated(*arguments)
        pull.merge(method)
        return pull

    hub.tag("v1")
    merged("approved", DELETED, "reviewer")
    hub.tag("v2")
    assert (status("--between", "v1", "v2").exit, verdicts(status("--between", "v1", "v2"))) == (
        0,
        {"approved": "pass"},
    )
    merged("overridden", DELETED)
    direct = hub.push_to_base({"hotfix": "a"}, "admin")
    result = status("--between", "v2", "main")
    assert result.exit == 1
    assert {(one["verdict"], one["decision"]) for one in result.report["changes"]} == {
        ("ungated", "needs_approval"),
        ("ungated", None),
    }
    assert status("--commit", direct).exit == 1
    assert "older ref first" in status("--between", "v2", "v1").stderr
    assert "no commit, branch or tag 'v9'" in status("--between", "v9", "main").stderr


@both_forges
@pytest.mark.parametrize("ref", [".", "..", "../commits/main"])
def test_a_ref_cannot_steer_the_request(status, ref):
    result = status("--commit", ref)
    assert (result.exit, repr(ref) in result.stderr) == (2, True)


def test_a_range_longer_than_a_page(status, hub):
    hub.tag("v1")
    for number in range(260):
        hub.push_to_base({"file": str(number)}, "admin")
    assert len(status("--between", "v1", "main").report["changes"]) == 260


def test_only_the_gates_own_comment_is_believed(status, run, hub):
    run(plan())
    hub.token_login = "release-manager"
    result = status("--pr=7")
    assert (result.exit, result.report["changes"][0]["verdict"]) == (0, "pass")
    hub.comment("author", hub.comments.pop().body)
    result = status("--pr=7")
    assert (result.exit, result.report["changes"][0]["verdict"]) == (3, "undecided")


def test_the_table_and_markdown(status, gated, hub):
    hub.tag("v1")
    gated("Retire the table", DELETED, "reviewer").merge("squash")
    gated("Hurry | @everyone", DELETED).merge("squash")
    for format, suffix in (("table", "txt"), ("markdown", "md")):
        assert_snapshot(f"status.{suffix}", status("--between", "v1", "main", "--format", format).stdout)


@pytest.mark.parametrize(
    ("arguments", "said"), [(["--pr=7", "--open"], "only one of"), (["--commit="], "empty"), ([], "Set GITHUB_TOKEN")]
)
def test_an_unclear_question_exits_2(here, arguments, said):
    result = here.gate("status", *arguments)
    assert result.exit == 2
    assert said in result.stderr


@both_forges
def test_an_approval_withdrawn_before_the_merge_is_no_approval(status, gated):
    pull = gated("withdrawn", DELETED, "reviewer")
    pull.review("reviewer", "CHANGES_REQUESTED")
    pull.merge()
    [change] = status(f"--pr={pull.number}").report["changes"]
    assert (change["verdict"], change["approved_by"]) == ("ungated", [])


def test_an_objection_after_the_merge_changes_nothing(status, gated):
    pull = gated("merged", DELETED, "reviewer")
    pull.merge()
    pull.review("reviewer", "CHANGES_REQUESTED")
    result = status(f"--pr={pull.number}")
    assert (result.exit, result.report["changes"][0]["verdict"]) == (0, "pass")
    result = status(f"--pr={pull.number}", "--branch=release")
    assert (result.exit, result.report["changes"][0]["verdict"]) == (1, "ungated")


@both_forges
def test_every_gate_of_a_pull_request_must_pass(status, run):
    run(plan())
    run(DELETED, "--key=prod")
    assert status("--pr=7").report["changes"][0]["waiting_for"] == ["prod: 1 approval from anyone with write access"]


@both_forges
def test_another_accounts_comment_is_named(status, run, hub):
    hub.token_login = "old-bot"
    run(plan())
    hub.token_login = "release-manager"
    assert "is by old-bot" in status("--pr=7").stdout
    assert status("--pr=7", "--account=old-bot").exit == 0
