"""What may pass without a person."""

import pytest

from gate.ledger.chain import Chain
from tests.support.plans import plan, resource
from tests.support.reasons import assert_decided
from tests.support.safe_list import POLICY, service
from tests.support.trail import ACCOUNT, drifted, event, timed


@pytest.fixture
def team(team):
    team.policy(POLICY)
    team.at("2026-01-05T11:00:00")
    return team


def reader(index, **values):
    return plan(resource(f"aws_rds_cluster_instance.a[{index}]", planned={"identifier": "a", **values}))


@pytest.mark.parametrize(
    ("made", "exit"),
    [
        (service(2, 6), 0),
        (service(2, 7), 3),
        (service(4, 2), 3),
        (service(2, 4, task_definition="other"), 3),
        (service(3, 4, recorded=2), 3),
        (plan(resource("aws_ecs_service.a", live={"desired_count": 2}, planned=None)), 3),
        (reader(2), 0),
        (reader(3), 3),
        (reader(0), 3),
        (reader(1, publicly_accessible=True), 3),
    ],
)
def test_adding_replicas_up_to_a_number(team, made, exit):
    assert_decided(team.open(made)[1], exit, statuses={"change": "needs_approval" if exit else "safe"})


def test_never_in_production(team):
    assert_decided(team.check(service(2, 3), None, "--stack=envs/prod"), 3, unmet={"changes"})


def test_the_policy_must_say_what_production_is(here):
    result = here.check(service(2, 3), policy="safe: [{name: a, allow: revert, per_day: 1}]")
    assert (result.exit, "never applies to production" in result.stderr) == (2, True)


@pytest.mark.parametrize("entry", ["allow: revert", "allow: increase, attribute: a", "allow: increase, up_to: 2"])
def test_each_entry_needs_its_bound(here, entry):
    result = here.check(plan(), policy=f"environments: {{production: ['**']}}\nsafe: [{{name: a, {entry}}}]")
    assert (result.exit, " needs " in result.stderr) == (2, True)


@pytest.fixture
def revert(team):
    def revert(*names, by="patcher", pull=None, attribute=("DelaySeconds", "delay_seconds", 0, 5), log=True, **more):
        api, field, recorded, live = attribute
        urls = {name: f"https://sqs.us-east-1.amazonaws.com/{ACCOUNT}/{name}" for name in names}
        queues = [
            drifted(f"aws_sqs_queue.{name}", {"id": url, "url": url, "name": name}, {field: recorded}, {field: live})
            for name, url in urls.items()
        ]
        for queue in queues:
            queue["change"]["change"]["after"] |= more
        text = str(live).lower()
        events = [
            event("sqs", "SetQueueAttributes", 8, by, queueUrl=url, attributes={api: text}) for url in urls.values()
        ]
        team.here.write("../trail/a.json", {"Records": events if log else []})
        pull = pull or team.hub.open_pull(changes={"a": "b"})
        return team.check(timed(*queues), pull, "--audit-log=../trail")

    return revert


def test_reverting_what_automation_did(revert, team):
    result = revert("a")
    assert (result.exit, result.only["status"], result.only["disposition"]) == (0, "safe", "revert")
    assert [(one.outcome, one.rules[-1].name) for one in team.records()[-1].items] == [("safe", "automation")] * 2


def test_not_what_a_person_did_or_nobody_is_named_for(revert):
    assert_decided(revert("a", by="operator"), 3, unmet={"changes", "drift-on-target"})
    assert_decided(revert("a", log=False), 3, unmet={"changes", "drift-on-target"})


@pytest.mark.parametrize("sides", [(True, False), (False, True)], ids=["weakened by hand", "weakened by the revert"])
def test_not_where_a_control_moves(revert, sides):
    result = revert("a", attribute=("SqsManagedSseEnabled", "sqs_managed_sse_enabled", *sides))
    assert (result.exit, result.findings[0]["attribution"]["actor"]) == (3, "automation")


def test_what_else_the_pull_request_does_to_the_object_needs_a_person(revert):
    assert_decided(revert("a", max_message_size=2048), 3, unmet={"changes"}, statuses={"drift": "safe"})


def test_the_daily_limit_is_counted_from_the_ledger(revert, team, hub):
    first = hub.open_pull(changes={"a": "b"})
    assert [revert("a", pull=first).exit for _ in range(3)] == [0, 0, 0]
    assert revert("b", "c").exit == 3
    assert revert("b").exit == 0
    refused = revert("c")
    assert (refused.exit, "limit of 2 a day, which is reached" in refused.stdout) == (3, True)
    assert revert("a", pull=first).exit == 0
    team.at("2026-01-06T00:00:00")
    assert revert("c").exit == 0
    team.ledger = []
    assert "cannot be counted without a ledger" in revert("d").stdout


def test_two_jobs_cannot_both_take_the_last_place(revert, team, monkeypatch):
    revert("a")
    append = Chain.append

    def overtaken(*arguments):
        monkeypatch.setattr(Chain, "append", append)
        assert revert("b").exit == 0
        return append(*arguments)

    monkeypatch.setattr(Chain, "append", overtaken)
    assert revert("c").exit == 3
    assert [one.outcome for one in team.records("decision")] == ["pass", "pass", "needs_approval"]


def test_the_apply_is_covered(team):
    team.merge(service(2, 4))
    assert team.verify(service(2, 4)).report["items"][0]["outcome"] == "safe"
    assert team.verify(service(2, 5)).exit == 3
