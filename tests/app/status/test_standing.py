"""Where a change stands after its review, and what else holds its stacks."""

import re

import pytest

from tests.support.forges import both_forges, on_gitlab
from tests.support.plans import ROOT, plan, resource
from tests.support.snapshots import assert_snapshot
from tests.support.stories import ALREADY_THERE, GROUP, closing, created, deleted, existing, group, in_state, opened

ENVIRONMENTS = "environments: {production: [envs/prod], staging: [envs/staging]}\n"


def stands(team, *question):
    result = team.ask("status", *question)
    return result.exit, [change["stage"] for change in result.report["changes"]]


def adding(new, *there):
    topics = (resource(f"aws_sns_topic.{name}", live={"name": name}) for name in there)
    return plan(ALREADY_THERE, *topics, resource(f"aws_sns_topic.{new}", planned={"name": new}))


def scan(team, made, stack="."):
    team.hub.advance(60)
    team.here.write("plan.json", made)
    environment = team.hub.schedule_environment(team.here.root.parent)
    result = team.here.gate("scan", "plan.json", f"--stack={stack}", "--out=out", *team.ledger, env=environment)
    team.hub.advance(60)
    return result


def merge_for(team, title, **stacks):
    pull = team.hub.open_pull(title=title, changes={title: "text"})
    for name, made in stacks.items():
        team.here.write(f"envs/{name}/plan.json", made)
    plans = [f"envs/{name}/plan.json" for name in stacks]
    environment = pull.environment(team.here.root.parent)
    assert team.here.gate("check", *plans, *team.ledger, env=environment).exit == 0
    pull.review("reviewer")
    pull.merge()
    return pull


def apply_to(team, name, before, after):
    assert team.verify(before, f"--stack=envs/{name}").exit == 0
    team.confirm(after, f"--stack=envs/{name}")


@both_forges
def test_a_change_from_its_review_to_its_confirmed_apply(any_team):
    pull, _ = any_team.open(deleted("a"))
    question = f"--pr={pull.number}"
    assert stands(any_team, question) == (3, ["waiting"])
    pull.review("reviewer")
    any_team.check(None, pull)
    assert stands(any_team, question) == (0, ["approved"])
    commit = pull.merge(by="second-reviewer")
    assert stands(any_team, question) == (0, ["merged"])
    any_team.verify(deleted("a", "b"))
    assert stands(any_team, question) == stands(any_team, "--commit", commit) == (1, ["refused"])
    any_team.verify(deleted("a"))
    assert stands(any_team, question) == (3, ["applied"])
    any_team.confirm(deleted("a"))
    assert stands(any_team, question) == (1, ["failed"])
    any_team.confirm(plan())
    result = any_team.ask("status", question)
    [change] = result.report["changes"]
    assert (result.exit, change["stage"], change["stacks"][0]["stack"]) == (0, "confirmed", ".")
    assert (change["author"], change["merged_by"], change["merge_commit"]) == ("author", "second-reviewer", commit)
    assert any("Without a ledger" in text for text in result.report["not_known"]) == (not any_team.ledger)


@both_forges
@pytest.mark.parametrize("method", ["squash", "rebase"])
def test_a_later_apply_takes_in_earlier_changes_and_its_failure_holds_the_stack(any_team, method):
    first = any_team.merge(created("a"), method=method)
    any_team.verify(created("a", "x"))
    any_team.merge(created("a", "b"), method=method)
    any_team.apply(created("a", "b"), existing("a", "b"))
    assert stands(any_team, f"--pr={first.number}") == (0, ["confirmed"])
    any_team.merge(adding("c", "a", "b"), method=method)
    assert stands(any_team, f"--pr={first.number}") == (0, ["confirmed"])
    any_team.apply(adding("c", "a", "b"), adding("c", "a", "b"))
    waiting, _ = any_team.open(adding("d", "a", "b"))
    for pull, stage in ((first, "confirmed"), (waiting, "approved")):
        result = any_team.ask("status", f"--pr={pull.number}")
        assert (result.exit, result.report["changes"][0]["stage"]) == (1, stage)
        assert [apply["stage"] for apply in result.report["unfinished"]] == ["failed"]


@both_forges
def test_an_apply_before_the_merge_does_not_hide_a_refusal_after_it(any_team, tmp_path):
    pull, _ = any_team.open(created("a"))
    job = pull.environment(tmp_path)
    any_team.verify(created("a"), env=job)
    any_team.confirm(existing("a"), env=job)
    any_team.check(existing("a"), pull)
    assert stands(any_team, f"--pr={pull.number}")[0] == 0
    assert "applied and confirmed" in pull.comments[0].body
    pull.merge()
    any_team.verify(deleted("b", beside=["a"]))
    assert stands(any_team, f"--pr={pull.number}") == (1, ["refused"])


@both_forges
def test_the_halts_of_a_scan_hold_its_stack_until_they_are_over(any_team):
    pull = any_team.merge(created("a"))
    question = f"--pr={pull.number}"
    scan(any_team, opened(22), "elsewhere")
    assert stands(any_team, question) == (0, ["merged"])
    scan(any_team, opened(22))
    scan(any_team, in_state(), "elsewhere")
    result = any_team.ask("status", question)
    assert (result.exit, [drift["resource"] for drift in result.report["drift"]]) == (1, [GROUP])
    assert {halt["reason"] for halt in result.report["halts"]} == {"missing_approval", "security_exposure"}
    any_team.merge(closing(22), "reviewer")
    assert stands(any_team, question)[0] == 1
    any_team.apply(closing(22), in_state())
    assert stands(any_team, question) == (0, ["confirmed"])


def test_with_no_change_to_ask_about_every_stack_is_concerned(any_team, hub):
    hub.close()
    scan(any_team, opened(22))
    result = any_team.ask("status")
    assert (result.exit, result.report["changes"], bool(result.report["halts"])) == (1, [], True)


def test_serious_drift_that_only_a_pull_request_saw_is_shown(team):
    pull = team.merge(created("a"))
    team.open(opened(22))
    result = team.ask("status", f"--pr={pull.number}")
    assert (result.exit, result.report["drift"][0]["resource"]) == (3, GROUP)


def test_a_withdrawn_outcome_confirms_nothing(team):
    pull = team.merge(created("a"))
    team.apply(created("a"), existing("a"))
    team.withdraw(team.records("outcome")[0])
    assert stands(team, f"--pr={pull.number}") == (3, ["applied"])


@pytest.mark.parametrize("has_ledger", [True, False])
def test_a_job_without_the_key_confirms_nothing(team, signing_key, has_ledger):
    team.ledger = team.ledger if has_ledger else []
    team.variables = {"GATE_SIGNING_KEY": signing_key}
    pull = team.merge(created("a"))
    team.verify(created("a"))
    team.variables = {}
    assert team.confirm(existing("a")).exit == 0
    team.variables = {"GATE_SIGNING_KEY": signing_key}
    assert stands(team, f"--pr={pull.number}") == (3, ["applied"])


@both_forges
def test_what_is_merged_and_not_yet_in_production(any_team, hub):
    any_team.policy(ENVIRONMENTS)
    merge_for(any_team, "Add topic a", prod=created("a"), staging=created("a"))
    apply_to(any_team, "prod", created("a"), existing("a"))
    second = merge_for(any_team, "Add topic b", prod=adding("b", "a"), staging=created("a", "b"))
    apply_to(any_team, "staging", created("a", "b"), existing("a", "b"))
    apply_to(any_team, "prod", adding("b", "a"), adding("b", "a"))
    third = merge_for(any_team, "Add topic c", prod=existing("a"), staging=adding("c", "a", "b"))
    result = any_team.ask("status", "--unapplied")
    sign = "!" if on_gitlab(hub) else "#"
    expected = {"production": [f"{sign}{second.number}"], "staging": [f"{sign}{third.number}"]}
    assert (result.exit, result.report["unapplied"]) == (1, expected)
    result = any_team.ask("status", "--unapplied", "--environment=staging")
    assert (result.exit, result.report["unapplied"]) == (0, {"staging": expected["staging"]})
    assert "It has production, staging" in any_team.ask("status", "--unapplied", "--environment=prod").stderr
    if any_team.ledger and not on_gitlab(hub):
        scan(any_team, plan(ALREADY_THERE, resource(GROUP, group(), group(22), code={})), "envs/staging")
        text = any_team.ask("status", "--unapplied", format="table").stdout
        assert_snapshot("status-unapplied.txt", re.sub(r"\d\d:\d\d:\d\d", "09:00:00", text))


def test_a_ledger_of_the_policy_that_is_out_of_reach_is_said_to_be(team):
    pull = team.merge(created("a"))
    team.verify(created("b"))
    team.policy("ledger: {store: nowhere}")
    team.ledger = []
    result = team.ask("status", f"--pr={pull.number}")
    assert (result.exit, result.report["not_known"][0][:23]) == (1, "The ledger was not read")
    result = team.ask("status", f"--pr={pull.number}", "--ledger=nowhere")
    assert (result.exit, "nowhere" in result.stderr) == (2, True)


def test_a_ledger_of_format_1_is_read(team):
    team.ledger = [f"--ledger={ROOT / 'tests/samples/ledger-v1'}"]
    pull = team.hub.open_pull()
    result = team.ask("status", f"--pr={pull.number}")
    assert [change["verdict"] for change in result.report["changes"]] == ["undecided"]
    assert not any("ledger" in text for text in result.report["not_known"])


def test_a_tracking_issue_of_format_1_is_read_whoever_asks(team, hub):
    team.ledger = []
    hub.open_issue(hub.token_login, "Drift", (ROOT / "tests/samples/tracking-issue-v1.md").read_text())
    pull = merge_for(team, "Add a topic", prod=created("a"))
    hub.token_login = "release-manager"
    result = team.ask("status", f"--pr={pull.number}")
    assert (result.exit, [halt["detail"] for halt in result.report["halts"]]) == (1, ["port 22 is open"])
