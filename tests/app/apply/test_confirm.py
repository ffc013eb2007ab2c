"""After the apply."""

import shutil

import pytest

from tests.support.plans import ROOT, plan, recorded_case, resource
from tests.support.reasons import assert_decided, assert_error
from tests.support.stories import closing, created, deleted, existing, half_created, in_state, opened


def outcomes(result):
    return result.exit, result.report["outcome"], {one["outcome"] for one in result.report["record"]["items"]}


def test_a_plan_with_no_changes_reconciles(any_team):
    any_team.merge(closing(22), "reviewer")
    assert outcomes(any_team.apply(closing(22), in_state())) == (0, "reconciled", {"cleared"})
    assert "no apply of the stack . is open" in any_team.confirm(in_state()).stderr


@pytest.mark.parametrize(
    ("after", "items"),
    [
        (created("a"), {"not_cleared"}),
        (existing(), {"not_cleared"}),
        (existing("a") | {"complete": False}, {"not_checked"}),
        (existing("a") | {"resource_changes": []}, {"not_checked"}),
        (half_created("a", "b"), {"cleared", "not_cleared"}),
    ],
    ids=["still to do", "never made", "targeted", "refresh-only", "another change"],
)
def test_nothing_else_does(any_team, after, items):
    any_team.merge(created("a"))
    assert outcomes(any_team.apply(created("a"), after)) == (1, "not_reconciled", items)
    assert any_team.confirm(existing("a")).report["outcome"] == "reconciled"


def test_a_plan_from_before_the_apply_is_refused(team):
    team.merge(created("a"))
    result = team.apply(
        created("a") | {"timestamp": "2026-01-05T09:00:00Z"}, existing("a") | {"timestamp": "2026-01-05T08:00:00Z"}
    )
    assert (result.exit, team.records("outcome")) == (2, [])


def test_kept_drift_is_not_called_reconciled(any_team):
    any_team.merge(opened(22), "reviewer")
    assert outcomes(any_team.apply(opened(22), in_state(22))) == (0, "absorbed", {"absorbed"})


def test_an_import_is_clean_only_after_a_plan_with_no_changes(team):
    importing = recorded_case("import-clean")
    team.merge(importing)
    assert "clean" not in team.verify(importing, format="text").stdout
    assert "clean import" not in team.confirm(importing, format="text").stdout
    for row in importing["resource_changes"]:
        row["change"].pop("importing", None)
    assert "a clean import" in team.confirm(importing, format="text").stdout


def test_a_refused_apply_is_not_open(team):
    team.merge(created("a"))
    assert_decided(team.verify(created("b")), 3, unmet={"not-covered"})
    assert_error(team.confirm(existing("b")), "no apply of the stack . is open")


def test_a_waiting_record_of_version_1_is_taken(here):
    shutil.copytree(ROOT / "tests/samples/pending-v1", here.root / "waiting")
    here.gate("ledger", "init", "--ledger=ledger")
    assert here.gate("ledger", "catch-up", "--ledger=ledger", "--pending=waiting").exit == 0
    assert "S3 is down" in here.gate("log", "--ledger=ledger", "--open", "--format=csv").stdout


def test_a_deletion_has_not_cleared_while_the_object_is_in_the_state(any_team):
    any_team.merge(deleted("a"), "reviewer")
    declared_again = plan(resource("aws_dynamodb_table.a", live={"name": "a"}))
    assert outcomes(any_team.apply(deleted("a"), declared_again)) == (1, "not_reconciled", {"not_cleared"})


def test_the_deletion_of_a_deposed_object_leaves_the_current_one(any_team):
    current = resource("aws_sns_topic.a", live={"name": "a"})
    made = plan(current, resource("aws_sns_topic.a", live={"name": "old"}, planned=None, row={"deposed": "00aa"}))
    any_team.merge(made, "reviewer")
    assert outcomes(any_team.apply(made, plan(current))) == (0, "reconciled", {"cleared"})


def test_the_job_of_an_earlier_commit_does_not_confirm_a_later_one(team, hub, tmp_path):
    team.merge(created("a"))
    first = hub.push_environment(tmp_path)
    team.verify(created("a"), env=first)
    team.merge(created("b"))
    team.verify(created("b"))
    result = team.confirm(existing("a"), env=first)
    assert (result.exit, "a later commit" in result.stderr, team.records("outcome")) == (2, True, [])
    team.merge(existing("a", "b"))
    assert team.confirm(existing("a", "b")).exit == 0


def test_nor_does_the_job_of_an_earlier_pull_request(team, hub, tmp_path):
    team.merge(plan())
    first, second = (f"--pr={team.open(created(name))[0].number}" for name in "ab")
    by_hand = hub.dispatch_environment(tmp_path)
    assert (
        team.verify(created("a"), first, env=by_hand).exit == team.verify(created("b"), second, env=by_hand).exit == 0
    )
    assert (team.confirm(existing("a"), first, env=by_hand).exit, team.records("outcome")) == (2, [])
    assert team.confirm(existing("b"), second, env=by_hand).exit == 0


def test_one_plan_confirms_every_try_of_a_commit_and_no_other_commit(team):
    team.merge(created("a"))
    team.verify(created("a"))
    team.merge(created("a", "b"))
    team.verify(created("a", "b"))
    assert team.apply(created("a", "b"), existing("a", "b")).exit == 0
    assert [one["id"] for one in team.log("--open")] == [team.records("apply")[0].id]


def test_a_job_on_the_default_branch_confirms_the_pull_request_that_it_applied(team, hub, tmp_path):
    team.merge(created("a"))
    team.apply(created("a"), existing("a"))
    option, environment = f"--pr={team.open(created('b'))[0].number}", hub.dispatch_environment(tmp_path)
    assert_decided(team.verify(created("b"), option, env=environment), 0, statuses={"change": "covered"})
    result = team.confirm(existing("a", "b"), option, env=environment)
    assert (result.exit, result.report["outcome"]) == (0, "reconciled")
