"""A plan of another workspace or account does not pass for the stack's own."""

import pytest

from tests.support.plans import plan, resource
from tests.support.stories import deleted

OURS, THEIRS = "111122223333", "444455556666"
STAND_IN = resource("null_resource.x", live={"id": "1"})
AFRESH = [resource(f"aws_sns_topic.{name}", planned={"name": name}) for name in "ab"]


def values(name, account=OURS):
    return {"name": name, "id": f"arn:aws:sns:eu-west-1:{account}:{name}"}


def topics(names, account=OURS, module=""):
    return [resource(f"{module}aws_sns_topic.{name}", live=values(name, account)) for name in names]


@pytest.fixture
def applied(team):
    team.merge(plan(*AFRESH))
    assert team.apply(plan(*AFRESH), plan(*topics("ab"))).exit == 0
    return team


@pytest.mark.parametrize(
    "made",
    [plan(STAND_IN, *AFRESH), plan(), plan(*topics("ab", THEIRS)), plan(*topics("z"))],
    ids=["a stand-in", "nothing", "another account", "other objects"],
)
def test_another_state_needs_an_approval(applied, made):
    result = applied.open(made)[1]
    assert (result.exit, result.kinds) == (3, [("empty_state", "the state")])
    assert applied.job("scan", made, "--out=out", "--no-publish").exit == 3


@pytest.mark.parametrize(
    "made",
    [
        plan(*topics("abc")),
        plan(*topics("a")),
        plan(*topics("ab", module="module.moved.")),
        plan(*(resource(f"aws_sns_topic.{name}", values(name), None, {"name": name}) for name in "ab")),
    ],
    ids=["grown", "one removed", "moved in the state", "deleted by hand"],
)
def test_the_stacks_own_state_does_not(applied, made):
    assert ("empty_state", "the state") not in applied.open(made)[1].kinds


def test_an_approved_move_to_another_account_is_learned(applied):
    moved = plan(*topics("ab", THEIRS))
    applied.merge(moved, "reviewer")
    assert applied.apply(moved, moved).exit == 0
    assert [applied.open(made)[1].exit for made in (moved, plan(*topics("ab")))] == [0, 3]


def test_a_stack_that_was_destroyed_may_be_empty(applied):
    destroying = plan(*(resource(f"aws_sns_topic.{name}", live=values(name), planned=None) for name in "ab"))
    applied.merge(destroying, "reviewer")
    assert applied.apply(destroying, plan()).exit == 0
    assert applied.open(plan())[1].exit == 0


def test_an_apply_that_leaves_nothing_is_confirmed_only_by_an_empty_state(any_team):
    any_team.merge(deleted("a"), "reviewer")
    result = any_team.apply(deleted("a"), plan(*topics("z", THEIRS)))
    assert (result.exit, "not of the objects that were verified" in result.stderr) == (2, True)
    assert any_team.confirm(plan()).report["outcome"] == "reconciled"


def test_a_scan_of_an_empty_state_is_open_without_a_ledger(here):
    here.write("plan.json", plan(*AFRESH))
    result = here.gate("scan", "plan.json", "--out=out")
    assert (result.exit, "nothing is open" in result.stdout) == (3, False)


def test_a_scan_with_a_reason_to_halt_does_not_say_that_nothing_is_open(here):
    here.write("plan.json", plan(*topics("c"), *AFRESH))
    result = here.gate("scan", "plan.json", "--out=out")
    assert (result.exit, "there is reason to halt" in result.stdout.splitlines()[0]) == (0, True)
