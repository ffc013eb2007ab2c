"""GitHub's stacks of pull requests, in which the trunk's rules decide every layer."""

import pytest

from tests.simulators.forge import Merge
from tests.support.reasons import assert_decided

HELD = "table-destroyed"


@pytest.fixture
def lower(hub):
    hub.push({".gate/policy.yml": "version: 1\nmode: advisory\n"})
    return hub.pulls[hub.NUMBER]


@pytest.fixture
def upper(hub, lower):
    upper = hub.open_pull()
    upper.stack_on(lower, {"upper.txt": "text\n"})
    return upper


@pytest.fixture
def check(run, tmp_path):
    return lambda pull, case=None, event="pull_request": run(case, env=pull.environment(tmp_path, event))


@pytest.mark.parametrize("event", ["pull_request", "pull_request_review"])
def test_an_upper_layer_is_judged_under_the_trunks_policy(check, hub, lower, upper, event):
    upper.join_stack(lower)
    assert check(upper, HELD, event).exit == 3
    assert (hub.statuses[-1].sha, hub.statuses[-1].state) == (upper.head, "pending")


def test_the_event_of_its_opening_does_not_name_the_stack(run, hub, lower, upper, tmp_path):
    opened = upper.environment(tmp_path)
    upper.join_stack(lower)
    assert (run(HELD, env=opened).exit, hub.statuses[-1].state) == (3, "pending")


def test_a_stack_that_cannot_be_looked_up_is_an_error(check, hub, upper):
    hub.fail("GET", f"/pulls/{upper.number}$", 500, times=None)
    assert (check(upper, HELD).exit, hub.statuses[-1].state) == (2, "error")


def test_joining_a_stack_takes_back_a_pass_under_the_lower_branchs_policy(check, hub, lower, upper):
    assert check(upper, HELD).exit == 0
    upper.join_stack(lower)
    assert (check(upper).exit, hub.statuses[-1].state) == (3, "pending")


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
def test_an_approval_stays_when_the_approver_merges_the_layer_below(check, hub, lower, upper, method):
    lower.push({".gate/policy.yml": None, "lower.txt": "text\n"})
    upper.stack_on(lower, {"upper.txt": "text\n"})
    upper.join_stack(lower)
    check(upper, HELD)
    upper.review("reviewer")
    assert check(upper).exit == 0
    lower.merge(method, by="reviewer")
    # A commit of the simulator is read against its pull request's base, which is about to change.
    hub.git.move(lower.branch, upper.head)
    upper.base = "main"
    upper.rebase("reviewer")
    assert (check(upper).exit, hub.statuses[-1].state) == (0, "success")


def test_layers_that_land_in_one_commit_cover_the_apply(check, here, hub, lower, upper, tmp_path):
    upper.join_stack(lower)
    check(upper, HELD)
    upper.review("reviewer")
    assert_decided(check(upper), 0, approvers={"reviewer"})
    onto = hub.git.tip("main")
    landed = hub.git.move("main", hub.git.write((onto, upper.head), hub.git.files(upper.head), "admin", hub.now))
    for layer in (lower, upper):
        layer.close()
        layer.merged = Merge("merge", "admin", hub.now, onto, landed)
    done = here.gate("verify", "plan.json", "--format=json", env=hub.push_environment(tmp_path))
    assert_decided(done, 0, statuses={"destroy": "approved"})
