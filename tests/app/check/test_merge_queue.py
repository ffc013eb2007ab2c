"""In a merge queue or train, every item must be covered by a passing decision of a pull request in the group."""

import pytest

from tests.support.forges import both_forges, on_gitlab
from tests.support.plans import plan, resource
from tests.support.reasons import assert_decided

pytestmark = both_forges

DELETED = resource("aws_dynamodb_table.a", live={"name": "a"}, planned=None)
CREATED = resource("aws_sns_topic.b", planned={"name": "b"})


@pytest.fixture
def second(run, hub, tmp_path):
    """Two pull requests that have passed: the first with an approval."""
    hub.push({"a.txt": "a"})
    run(plan(DELETED))
    hub.review("reviewer")
    run()
    other = hub.open_pull(changes={"b.txt": "b"})
    run(plan(CREATED), env=other.environment(tmp_path))
    return other


@pytest.fixture
def queued(run, hub, tmp_path):
    enqueue = hub.merge_train_environment if on_gitlab(hub) else hub.merge_group_environment
    return lambda pulls, made: run(made, env=enqueue(tmp_path, pulls))


def test_a_group_passes_on_its_members_decisions(queued, hub, second):
    before = hub.comments[0].body
    result = queued([hub, second], plan(DELETED, CREATED))
    assert (result.exit, hub.comments[0].body) == (0, before)
    assert "approved by reviewer" in result.files["text"]
    if not on_gitlab(hub):
        assert (hub.statuses[-1].sha, hub.statuses[-1].state) == (result.environment["GITHUB_SHA"], "success")


@pytest.mark.parametrize(
    "extra",
    [resource("aws_sns_topic.b", planned={"name": "c"}), resource("aws_vpc.c", {"size": 1}, {"size": 2})],
    ids=["another change", "new drift"],
)
def test_an_item_that_no_member_had_blocks(queued, hub, second, extra):
    result = queued([hub, second], plan(DELETED, extra))
    assert (result.exit, result.report["blocks"][0]["addresses"]) == (1, [extra["head"]["address"]])


def test_a_pass_outside_the_group_covers_nothing(queued, second):
    assert_decided(queued([second], plan(CREATED)), 0, notice="passed in record")
    result = queued([second], plan(DELETED, CREATED))
    assert_decided(
        result,
        1,
        blocks={"merge-queue"},
        notice="No queued pull request's decision covers this",
        statuses={"destroy": "blocked"},
    )


def test_a_member_whose_pass_no_longer_stands_blocks(queued, hub, second):
    hub.review("reviewer", "CHANGES_REQUESTED")
    assert "the approval by reviewer no longer stands" in queued([hub, second], plan(CREATED)).stdout
    second.push({"b.txt": "c"})
    assert "has not run on its last commit" in queued([second], plan()).stdout


def test_a_queue_that_cannot_be_read_is_an_error(queued, hub, second):
    hub.fail(*(("GET", "/merge_trains") if on_gitlab(hub) else ("POST", "/graphql")), 500, times=None)
    assert queued([second], plan(CREATED)).exit == 2
    assert on_gitlab(hub) or hub.statuses[-1].state == "error"


def test_a_plan_too_large_to_list_is_covered_as_a_whole(queued, run, hub):
    topics = [resource(f"aws_sns_topic.t{n}", planned={"name": "a"}) for n in range(0 if on_gitlab(hub) else 2500)]
    hub.push({"a.txt": "a"})
    run(plan(*topics, DELETED))
    hub.review("reviewer")
    run()
    assert_decided(queued([hub], None), 0, notice="approved by reviewer")
    result = queued([hub], plan(*topics, DELETED, CREATED))
    assert_decided(result, 1, blocks={"merge-queue"}, notice="No queued pull request's decision covers this")


def test_a_member_that_merges_meanwhile_still_covers_its_items(queued, run, hub, second):
    group = queued([hub, second], plan(DELETED, CREATED)).environment
    hub.merge()
    assert_decided(run(env=group), 0, notice="approved by reviewer")


def test_a_spare_approval_may_be_withdrawn(queued, run, hub, second):
    spare = hub.review("admin")
    run(plan(DELETED))
    hub.dismiss(spare)
    assert_decided(queued([hub], plan(DELETED)), 0, notice="approved by reviewer")


@pytest.mark.parametrize(
    ("before", "after"), [("mode: advisory", ""), ("", "rules: [{name: new, when: {}, require: {from: admins}}]")]
)
def test_a_pass_under_a_looser_policy_does_not_carry(queued, run, hub, before, after):
    hub.base_files[".gate/policy.yml"] = f"version: 1\n{before}"
    hub.push({"a.txt": "a"})
    assert_decided(run(plan(DELETED if before else CREATED)), 0, unmet={"destroy"} if before else set())
    hub.base_files[".gate/policy.yml"] = f"version: 1\n{after}"
    result = queued([hub], None)
    assert_decided(
        result, 1, blocks={"merge-queue"}, notice="has no passing decision" if before else "A rule was added"
    )
