"""Where things stand when applies are repeated, rolled back or recorded late, and when the sources disagree."""

import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from tests.support.forges import both_forges
from tests.support.plans import plan, resource
from tests.support.quarter import ENVIRONMENTS, PROD, STAGING, scan
from tests.support.records import OURS
from tests.support.stories import ALREADY_THERE, GROUP, created, deleted, existing, in_state, opened


def stands(team, *question):
    result = team.ask("status", *question)
    return result.exit, [change["stage"] for change in result.report["changes"]]


def of(pull):
    return f"--pr={pull.number}"


def tagged(live, planned=None):
    sides = ({"name": "a", "tags": {"Version": version}} for version in (live, planned or live))
    return plan(ALREADY_THERE, resource("aws_sns_topic.a", live=next(sides), planned=next(sides)))


@both_forges
def test_a_refusal_holds_the_stack_for_later_changes_until_an_apply_goes_ahead(any_team):
    any_team.merge(created("a"))
    assert any_team.verify(created("a", "x")).exit == 3
    later, _ = any_team.open(created("b"))
    result = any_team.ask("status", of(later))
    assert (result.exit, [apply["stage"] for apply in result.report["unfinished"]]) == (3, ["refused"])
    later.merge()
    assert stands(any_team, of(later)) == (3, ["merged"])
    any_team.apply(created("a", "b"), existing("a", "b"))
    assert stands(any_team, of(later)) == (0, ["confirmed"])


def test_the_refusal_of_an_old_commit_or_of_an_open_pull_request_holds_no_other_change(any_team, tmp_path):
    first, second = any_team.merge(created("a")), any_team.merge(created("b"))
    any_team.apply(created("a", "b"), existing("a", "b"))
    assert any_team.verify(created("x"), f"--commit={first.merged.sha}").exit == 3
    waiting, _ = any_team.open(created("c"))
    assert any_team.verify(created("x"), env=waiting.environment(tmp_path)).exit == 3
    assert stands(any_team, of(second)) == (0, ["confirmed"])


def test_a_refused_rerun_stops_the_release_and_takes_nothing_out_of_production(team):
    first, second = team.merge(created("a")), team.merge(created("b"))
    team.apply(created("a", "b"), existing("a", "b"))
    assert team.verify(deleted("x", beside="ab")).exit == 3
    assert (stands(team, of(first)), stands(team, of(second))) == ((3, ["confirmed"]), (1, ["confirmed"]))
    assert stands(team, "--unapplied") == (3, [])


@both_forges
def test_the_apply_of_an_older_commit_takes_later_changes_out_again(any_team):
    first = any_team.merge(tagged("1", "2"))
    any_team.apply(tagged("1", "2"), tagged("2"))
    second = any_team.merge(tagged("2", "3"))
    any_team.apply(tagged("2", "3"), tagged("3"))
    back = f"--commit={first.merged.sha}"
    code = any_team.verify(tagged("3", "2"), back).report["code"]
    first.comment("reviewer", f"gate approve {code}: roll it back")
    assert (any_team.verify(tagged("3", "2"), back).exit, any_team.confirm(tagged("2"), back).exit) == (0, 0)
    assert (stands(any_team, of(first)), stands(any_team, of(second))) == ((0, ["confirmed"]), (0, ["merged"]))
    assert [change["pull_request"] for change in any_team.ask("status", "--unapplied").report["changes"]] == [
        second.number
    ]


@both_forges
def test_the_refusal_of_the_very_commit_that_is_asked_about_counts(team, hub):
    pull = hub.open_pull(changes={"a": "text"})
    pull.push({"b": "text"})
    team.check(created("a"), pull)
    [middle] = hub.git.objects[pull.merge("rebase")].parents
    assert team.verify(created("x"), f"--commit={middle}").exit == 3
    assert stands(team, f"--commit={middle}") == (1, ["refused"])


def test_the_apply_of_an_open_pull_request_does_not_end_drift_of_the_merged_code(team, tmp_path):
    pull = team.merge(created("a"))
    team.verify(opened(22), f"--commit={pull.merged.sha}")
    waiting, _ = team.open(in_state())
    team.verify(created("x"), env=waiting.environment(tmp_path))
    assert [drift["resource"] for drift in team.ask("status", of(pull)).report["drift"]] == [GROUP]


@both_forges
def test_an_apply_that_only_a_comment_notes_holds_a_release_although_there_is_a_ledger(team):
    pull, ledger = team.merge(created("a")), team.ledger
    team.ledger = []
    team.apply(created("a"), created("a"))
    team.ledger = ledger
    result = team.ask("status", of(pull))
    assert (result.exit, result.report["changes"][0]["stage"]) == (1, "failed")
    assert any("catch-up" in text for text in result.report["not_known"])
    team.hub.advance(60)
    team.apply(created("a"), existing("a"))
    assert stands(team, of(pull)) == (0, ["confirmed"])


def test_an_apply_that_is_recorded_late_does_not_hide_a_later_failure(team, tmp_path):
    team.merge(created("a"))
    waiting, away = f"--pending={tmp_path / 'pending'}", team.folder.with_name("away")
    team.folder.rename(away)
    assert team.verify(created("a"), waiting, "--override=The ledger is down.").exit == 0
    assert "The records wait" in team.confirm(existing("a"), waiting).stderr
    away.rename(team.folder)
    team.merge(created("b"))
    team.apply(created("b"), created("b"))
    assert team.here.gate("ledger", "catch-up", waiting, *team.ledger).exit == 0
    result = team.ask("status", of(team.open(created("c"))[0]))
    assert (result.exit, [apply["stage"] for apply in result.report["unfinished"]]) == (1, ["failed"])


def test_the_halts_of_a_later_scan_that_the_ledger_lacks_count(team):
    pull, ledger = team.merge(created("a")), team.ledger
    scan(team, in_state())
    team.ledger = []
    scan(team, opened(22))
    team.ledger = ledger
    assert stands(team, of(pull)) == (1, ["merged"])
    scan(team, in_state())
    scan(team, opened(22))
    team.withdraw(team.records("scan")[-1])
    assert stands(team, of(pull)) == (0, ["merged"])


@both_forges
def test_an_apply_that_an_unnamed_account_noted_is_not_passed_over(team, hub):
    team.ledger = []
    pull, decider = team.merge(created("a")), f"--account={hub.token_login}"
    hub.token_login = "applier"
    team.verify(created("x"), decider)
    hub.token_login = "release-manager"
    result = team.ask("status", of(pull), decider, format="table")
    assert (result.exit, "applier" in result.stdout, "--account" in result.stdout) == (3, True, True)
    assert stands(team, of(pull), decider, "--account=applier") == (1, ["refused"])


def test_the_policys_keys_are_those_of_the_comments_too(team):
    team.ledger = []
    unsigned = team.merge(created("a"))
    team.policy(f"ledger: {{keys: [{json.dumps(OURS.pem)}]}}")
    team.variables = {"GATE_SIGNING_KEY": OURS.private}
    signed = team.merge(created("b"))
    team.variables = {}
    assert [team.ask("status", of(pull)).report["changes"][0]["verdict"] for pull in (unsigned, signed)] == [
        "ungated",
        "pass",
    ]


@both_forges
@pytest.mark.parametrize("afterwards", ["the review is dismissed", "the comment is deleted"])
def test_what_an_apply_recorded_of_a_merge_outlasts_the_forges_account(team, afterwards):
    pull = team.merge(deleted("a"), "reviewer")
    team.apply(deleted("a"), plan())
    pull.dismiss(pull.reviews[0].id) if "review" in afterwards else pull.comments.clear()
    team.verify(plan(), "--stack=other")
    team.confirm(plan(), "--stack=other")
    result = team.ask("status", of(pull))
    [change] = result.report["changes"]
    assert (result.exit, change["verdict"], change["reviews"][0]["login"]) == (0, "pass", "reviewer")
    assert team.ask("log", of(pull)).report["changes"] == []


@both_forges
def test_a_job_that_could_not_read_the_comment_does_not_make_a_bypass_of_the_merge(team):
    pull = team.merge(created("a"))
    assert team.verify(created("a"), "--account=someone-else").exit == 3
    assert team.ask("log", of(pull)).report["changes"] == []
    team.apply(created("a"), existing("a"))
    assert stands(team, of(pull)) == (0, ["confirmed"])
    assert "NOT GATED" not in team.here.gate("log", "--kind=merge", *team.ledger).stdout


@both_forges
def test_a_pass_for_another_branch_cannot_ship_from_this_one(any_team, hub):
    pull = hub.open_pull(changes={"a": "text"})
    pull.base = "develop"
    any_team.check(created("a"), pull)
    pull.merge()
    assert stands(any_team, of(pull), "--branch=develop") == (0, ["merged"])
    result = any_team.ask("status", of(pull), format="table")
    assert (result.exit, "--branch develop" in result.stdout) == (1, True)


@both_forges
def test_a_commit_that_the_branch_lacks_is_not_said_to_be_on_it(any_team, hub):
    pull = hub.open_pull(changes={"a": "text"})
    pull.close()
    for question in (["--commit", pull.head], ["--between", "main", pull.head]):
        result = any_team.ask("status", *question)
        [change] = result.report["changes"]
        assert (result.exit, change["stage"], change["merged_at"]) == (1, "waiting", None)
        assert change["waiting_for"] == ["it is not on main, and has no pull request into it"]


def test_an_environment_of_which_no_stack_is_known_is_not_up_to_date_after_a_push(team, hub):
    team.policy(ENVIRONMENTS)
    team.verify(existing("a"), STAGING)
    team.confirm(existing("a"), STAGING)
    pushed = hub.push_to_base({"hotfix": "text"})[:12]
    assert team.ask("status", "--unapplied").report["unapplied"]["staging"] == [pushed]
    result = team.ask("status", "--unapplied", "--environment=production")
    assert (result.exit, pushed in result.report["unapplied"]["production"]) == (1, True)
    team.verify(existing("a"), PROD)
    team.confirm(existing("a"), PROD)
    assert stands(team, "--unapplied", "--environment=production") == (0, [])


def test_a_stack_that_only_an_abandoned_pull_request_had_holds_nothing(team, hub):
    abandoned = hub.open_pull(changes={"a": "text"})
    team.check(created("a"), abandoned, "--stack=experiment")
    abandoned.close()
    hub.push_to_base({"README.md": "text"})
    team.apply(existing("a"), existing("a"))
    assert stands(team, "--unapplied") == (0, [])


@both_forges
@pytest.mark.parametrize("year", [2020, 2030])
def test_the_date_of_a_pushed_commit_does_not_hide_it(any_team, hub, year):
    any_team.merge(created("a"))
    any_team.apply(created("a"), existing("a"))
    pushed, time = hub.push_to_base({"hotfix": "text"}), datetime(year, 1, 1, tzinfo=UTC)
    hub.git.objects[pushed] = replace(hub.git.objects[pushed], committed_at=time)
    assert stands(any_team, "--unapplied") == (1, ["merged"])
    listed = any_team.ask("log", "--since=2026-01-05 09:00:01", "--until=2026-01-05").report["changes"]
    assert listed[-1]["commit"] == pushed


def test_an_approval_that_did_not_count_is_said_not_to(team):
    pull, _ = team.open(deleted("a"))
    pull.push({"more": "text"}, by="reviewer")
    team.check(None, pull)
    pull.review("reviewer")
    assert team.check(None, pull).exit == 3
    assert "reviewer (not counted)" in team.ask("status", of(pull), format="table").stdout
