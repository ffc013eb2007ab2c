"""Approvals with a code, and what a pull request still tells after its merge."""

import pytest

from gate.forge.comments import Stated, approval_in
from gate.forge.detect import find_repository
from tests.support.forges import both_forges, gitlab_only

CODE = "0123456789abcdef0123"
MARKER = "<!-- drift-gate "


@pytest.fixture
def repository(hub, tmp_path):
    return lambda: find_repository(hub.push_environment(tmp_path), None, None)


def read(repository, hub):
    return repository().conversation(hub.NUMBER).read(MARKER, [hub.token_login])


@pytest.mark.parametrize(
    ("comment", "reason"),
    [
        (f"gate approve {CODE}", ""),
        (f" Gate  Approve\u00a0{CODE.upper()} \r\n", ""),
        (f"`gate approve {CODE}`", ""),
        (f"gate approve `{CODE}` : Seen.", "Seen."),
        (f"`gate approve {CODE}`: Keep `web`", "Keep `web`"),
        (f"`gate approve {CODE}: Seen.`", "Seen."),
        (f"```\r\ngate approve {CODE}: Seen.\r\n```", "Seen."),
        (f"gate approve {CODE}: Keep\n`web`", "Keep\n`web`"),
    ],
)
def test_a_code_as_people_paste_it(comment, reason):
    assert approval_in(comment) == Stated(reason, CODE)


@pytest.mark.parametrize(
    "comment",
    ["> gate approve {}", "Do not gate approve {}", "gate approve {}0", "gate approve {}?", "gate approve 01"],
)
def test_what_is_no_approval(comment):
    assert approval_in(comment.format(CODE)) is None


@both_forges
@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
def test_a_merged_pull_request_whose_branch_is_gone(hub, repository, method):
    hub.push({"a.tf": "a"}, by="author", pusher="second-reviewer")
    start = hub.push_to_base({"b.tf": "b"})
    if method != "rebase":
        hub.merge_base("reviewer")
    repository().conversation(hub.NUMBER).write_comment(MARKER, None, MARKER + "first")
    approval = hub.review("reviewer")
    tip = hub.merge(method, by="reviewer")
    hub.delete_branch(by="reviewer")

    history = repository().history
    [pull] = history.pulls_with(tip)
    assert (pull.number, pull.state, pull.head) == (hub.NUMBER, "merged", hub.head)
    assert tip in [commit.id for commit in history.commits_between(start, tip)]
    assert {one.strip("<>") for one in repository().code(pull).contributors()} == {"author", "second-reviewer"}
    assert repository().code(pull).diff([]).paths == {"a.tf"}

    hub.comment("admin", f"gate approve {CODE}: Seen.")
    hub.edit_comment(hub.comment("second-reviewer", "No."), f"gate approve {CODE}", by="admin")
    comment, reviews = read(repository, hub)
    assert [(one.login, one.verdict, one.code, one.reason) for one in reviews] == [
        ("reviewer", "approved", "", ""),
        ("admin", "approved", CODE, "Seen."),
    ]
    repository().conversation(hub.NUMBER).write_comment(MARKER, comment, MARKER + "second")
    hub.dismiss(approval)
    comment, reviews = read(repository, hub)
    assert (comment.body, comment.edited_by_other) == (MARKER + "second", False)
    assert reviews[0].verdict in ("dismissed", "revoked")


@both_forges
def test_restoring_the_branch_adds_no_commit(hub, repository):
    hub.merge()
    hub.delete_branch()
    hub.restore_branch("reviewer")
    assert "reviewer" not in repository().code(repository().history.pull(hub.NUMBER)).contributors()


@gitlab_only
def test_a_note_with_a_code_or_after_the_merge_is_not_the_approvals_reason(hub, repository):
    hub.review("reviewer", body="The incident is over.")
    hub.comment("reviewer", f"gate approve {CODE}: Something else.")
    hub.merge()
    hub.comment("reviewer", "The apply failed.")
    assert [one.reason for one in read(repository, hub)[1]] == ["The incident is over.", "Something else."]
