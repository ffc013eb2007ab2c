"""What the pull request's comment says after `gate verify` and `gate confirm`."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from gate.app.apply import comment
from gate.forge.apply_notes import read_notes
from gate.forge.detect import find_repository
from gate.forge.interface import Comment
from gate.model.standing import Apply
from tests.support.forges import both_forges, on_gitlab
from tests.support.plans import ROOT, plan
from tests.support.reasons import assert_decided
from tests.support.snapshots import assert_snapshot
from tests.support.stories import created, deleted, existing

SETTLE = comment.settle


def headings(pull):
    return [line for posted in pull.comments for line in posted.body.splitlines() if line.startswith("## ")]


def edit_of(hub):
    return ("PUT", "/notes/") if on_gitlab(hub) else ("PATCH", "/comments/")


@both_forges
def test_the_heading_follows_the_apply_and_the_signed_state_holds(any_team, signing_key):
    any_team.variables = {"GATE_SIGNING_KEY": signing_key}
    pull = any_team.merge(deleted("a"), "reviewer")
    assert any_team.verify(deleted("a", "b")).exit == 3
    assert headings(pull) == ["## ⛔ Drift Gate: the apply was refused for the root stack"]
    assert_decided(any_team.verify(deleted("a")), 0, relies_on={pull.number})
    assert headings(pull) == ["## ⏳ Drift Gate: the apply has no outcome yet in the root stack"]
    any_team.confirm(deleted("a"))
    assert headings(pull) == ["## ❌ Drift Gate: the apply failed in the root stack"]
    any_team.apply(deleted("a"), plan())
    assert headings(pull) == ["## ✅ Drift Gate: applied and confirmed in the root stack"]
    assert (pull.comments[0].body.count("Before the apply:"), "aws_dynamodb_table.a" in pull.comments[0].body) == (
        1,
        True,
    )


def test_what_people_see(team):
    team.here.write("b/plan.json", created("b"))
    team.here.write("c/plan.json", created("c"))
    pull = team.hub.open_pull(changes={"a": "text"})
    team.here.write("a/plan.json", created("a"))
    plans = [f"{name}/plan.json" for name in "abc"]
    team.here.gate("check", *plans, *team.ledger, env=pull.environment(team.here.root.parent))
    pull.merge()
    team.verify(created("a"), "--stack=a")
    team.confirm(existing("a"), "--stack=a")
    assert headings(pull) == ["## ⏳ Drift Gate: applied and confirmed in `a`, and not yet in `b`, `c`"]
    team.verify(created("b", "x"), "--stack=b")
    top = pull.comments[0].body.partition("<!-- drift-gate-decision")[0]
    assert_snapshot("comment-applies.md", re.sub(r"<!--.*\n", "", top))


@both_forges
def test_every_pull_request_that_an_apply_took_in_hears_of_its_outcome(any_team):
    pulls = [any_team.merge(created("a")), any_team.merge(created("b"))]
    any_team.apply(created("a", "b"), created("a", "b"))
    assert [headings(pull) for pull in pulls] == [["## ❌ Drift Gate: the apply failed in the root stack"]] * 2


@both_forges
def test_with_a_ledger_a_line_that_an_edit_overwrote_comes_back(team, hub):
    pull = team.merge(created("a"))
    team.verify(created("x"), "--stack=other")
    rivals, pull.comments[0].body = (
        pull.comments[0].body,
        re.sub(r"<!-- drift-gate-apply .*\n", "", pull.comments[0].body),
    )
    team.apply(created("a"), existing("a"))
    assert headings(pull) == ["## ⛔ Drift Gate: the apply was refused for `other`"]
    assert "other" in rivals


@both_forges
def test_the_jobs_of_several_stacks_edit_at_once(team, hub, tmp_path, monkeypatch):
    monkeypatch.setattr(comment, "settle", SETTLE)
    pull, environment = team.merge(created("a")), hub.push_environment(tmp_path)

    def job(stack):
        editor = comment.ApplyComment(find_repository(environment, None, None), pull.number, None, merged=True)
        apply = Apply(id=stack, stack=stack, commit=pull.head, stage="applied", time=hub.now)
        return editor.note(apply, mark=True), editor.marked

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(job, "abcde")) == [(None, True)] * 5
    [posted] = pull.comments
    assert re.findall(r"^\| `(\w)`", posted.body, re.MULTILINE) == list("abcde")


@both_forges
@pytest.mark.parametrize("fault", ["no permission", "an outage"])
def test_a_comment_that_cannot_be_edited_changes_no_result(any_team, hub, fault):
    any_team.merge(created("a"))
    if fault == "an outage":
        hub.fail(*edit_of(hub), 500, times=None)
    else:
        hub.writable.discard("comments")
    results = [any_team.verify(created("b")), any_team.verify(created("a")), any_team.confirm(existing("a"))]
    assert [(result.exit, "may not say what happened" in result.everything) for result in results] == [
        (3, True),
        (0, True),
        (0, True),
    ]


@both_forges
@pytest.mark.parametrize("whose", ["another account's", "edited by someone"])
def test_a_comment_that_an_edit_would_void_or_clear_is_left_alone(any_team, hub, whose):
    pull = any_team.merge(created("a"))
    decider, [own] = hub.token_login, pull.comments
    if whose == "another account's":
        hub.token_login = "applier"
    else:
        pull.edit_comment(own.id, own.body + ".", by="author")
    before = own.body
    any_team.verify(created("b"), f"--account={decider}")
    assert (own.body, headings(pull)[1]) == (before, "## ⛔ Drift Gate: the apply was refused for the root stack")
    [change] = any_team.ask("status", f"--pr={pull.number}", f"--account={decider}").report["changes"]
    assert change["stage"] == "refused"


@both_forges
def test_a_note_on_an_open_pull_request_does_not_make_its_approval_too_early(any_team, tmp_path):
    pull, _ = any_team.open(deleted("a"))
    pull.review("reviewer")
    assert any_team.verify(deleted("a"), env=pull.environment(tmp_path)).exit == 3
    assert_decided(any_team.check(None, pull), 0, approvers={"reviewer"})
    assert any_team.ask("status", f"--pr={pull.number}").report["decision"] == "pass"


def test_a_full_comment_gives_up_its_end(team):
    pull = team.merge(created("a"))
    pull.comments[0].body += "é filler\n" * ((64_990 - len(pull.comments[0].body.encode())) // 10)
    team.verify(created("b"))
    body = pull.comments[0].body
    assert (len(body.encode()) <= 65_000, "was refused" in body, "cut to make room" in body) == (True, True, True)


def test_a_note_of_format_1_is_read_and_only_for_its_own_pull_request(hub):
    sample = Comment(1, (ROOT / "tests/samples/applies-v1.md").read_text(), hub.now, edited_by_other=False)
    [apply] = read_notes(sample, "acme/infra", 7, None).values()
    assert (apply.stack, apply.stage) == ("envs/prod", "failed")
    assert read_notes(sample, "acme/infra", 8, None) == {}


def test_a_pull_request_whose_apply_failed_hears_of_the_one_that_mended_it(team):
    failed = team.merge(created("a"))
    team.apply(created("a"), created("a"))
    team.merge(created("a", "b"))
    team.apply(created("a", "b"), existing("a", "b"))
    assert headings(failed) == ["## ✅ Drift Gate: applied and confirmed in the root stack"]


def test_a_refusal_in_the_second_of_a_confirmation_takes_its_place(team, hub):
    pull = team.merge(created("a"))
    hub.advance(0.5)
    team.apply(created("a"), existing("a"))
    moment = hub.now
    hub.advance = lambda seconds: moment
    assert team.verify(deleted("b", beside="a")).exit == 3
    assert headings(pull) == ["## ⛔ Drift Gate: the apply was refused for the root stack"]


@both_forges
def test_every_pull_request_that_a_refused_apply_carried_hears_of_it(any_team):
    applied = any_team.merge(created("a"))
    any_team.apply(created("a"), existing("a"))
    pulls = [any_team.merge(created("b")), any_team.merge(created("c"))]
    assert any_team.verify(created("b", "c", "x")).exit == 3
    assert [headings(pull) for pull in pulls] == [["## ⛔ Drift Gate: the apply was refused for the root stack"]] * 2
    any_team.apply(created("b", "c"), existing("b", "c"))
    assert {heading for pull in (applied, *pulls) for heading in headings(pull)} == {
        "## ✅ Drift Gate: applied and confirmed in the root stack"
    }
