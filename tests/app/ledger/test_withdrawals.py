"""What a withdrawal ends, and what it does not."""

from tests.support.plans import plan, resource
from tests.support.reasons import assert_decided
from tests.support.stories import GROUP, created, deleted, existing, group, in_state, opened

LATER = "2026-02-20T09:00:00"


def test_absorbed_drift_outlives_the_record_that_first_saw_it(team):
    team.open(opened(22))[0].close()
    team.merge(opened(22), "reviewer")
    assert team.verify(opened(22)).exit == 0
    team.at(LATER)
    for record in (team.records("decision")[0], team.records("apply")[0]):
        team.withdraw(record)
        result = team.open(in_state(22))[1]
        assert (result.exit, result.kinds) == (3, [("absorbed", GROUP)])


def test_withdrawing_an_apply_forgets_only_its_hidden_values(team):
    def with_key(*sides, **options):
        return plan(resource(GROUP, *sides, marks={"key": True}, code={}, **options))

    drifted, after = with_key(group(key="old"), group(22, key="new")), with_key(live=group(22, key="new"))
    team.merge(drifted, "reviewer")
    team.apply(drifted, after)
    team.at(LATER)
    assert {one["path"] for one in team.open(after)[1].only["attributes"]} == {"ingress", "key"}
    team.withdraw(team.records("apply")[0])
    assert [one["path"] for one in team.open(after)[1].only["attributes"]] == ["ingress"]


def test_a_rerun_does_not_bring_an_acceptance_back(team):
    pull, _ = team.open(opened(22), "reviewer")
    team.withdraw(team.records("acceptance")[0])
    team.check(opened(22), pull)
    assert (len(team.records("acceptance")), team.open(opened(22))[1].exit) == (1, 3)
    pull.review("reviewer", body="Reason: looked again")
    team.check(opened(22), pull)
    assert (len(team.records("acceptance")), team.open(opened(22))[1].exit) == (2, 0)


def test_a_withdrawn_decision_covers_no_apply(team):
    team.merge(deleted("a"), "reviewer")
    team.withdraw(team.records("decision")[-1])
    result = team.verify(deleted("a"))
    assert (result.exit, "its decision was withdrawn" in result.stdout) == (3, True)


def test_an_apply_whose_outcome_is_withdrawn_can_be_confirmed_again(team):
    team.merge(created("a"))
    team.apply(created("a"), existing("a"))
    team.withdraw(team.records("outcome")[0])
    assert len(team.log("--open")) == 1
    assert team.confirm(existing("a")).exit == 0
    assert [(one.resource, one.outcome) for one in team.records("outcome")[1].items] == [("aws_sns_topic.a", "cleared")]
    assert team.log("--open") == []


def test_or_tried_again_with_the_cover_that_it_had(team):
    team.merge(deleted("a"), "reviewer")
    team.merge(plan())
    team.apply(deleted("a"), plan())
    assert_decided(team.verify(deleted("b")), 3, unmet={"destroy", "not-covered"}, relies_on=set())
    team.withdraw(team.records("outcome")[0])
    assert_decided(team.verify(deleted("a")), 0, statuses={"destroy": "approved"})


def test_an_outcome_that_replaces_a_withdrawn_one_keeps_what_is_left_undone(team):
    team.merge(deleted("a"), "reviewer")
    team.apply(deleted("a"), plan())
    team.withdraw(team.records("outcome")[0])
    result = team.confirm(deleted("a"))
    assert (result.exit, result.report["outcome"]) == (1, "not_reconciled")
    team.merge(plan())
    result = team.verify(deleted("a"))
    assert_decided(result, 0, statuses={"destroy": "approved"}, notice="did not end in a plan with no changes")


def test_every_look_at_an_unfinished_apply_judges_its_items(team):
    team.merge(created("a"))
    team.apply(created("a"), existing("a"))
    team.withdraw(team.records("outcome")[0])
    looks = [team.confirm(after) for after in (created("a"), existing(), existing("a"))]
    assert [look.exit for look in looks] == [1, 1, 0]
    assert [look.report["outcome"] for look in looks] == ["not_reconciled", "not_reconciled", "reconciled"]


def withdraw_the_second_try(team, made):
    for _ in range(2):
        team.verify(made)
    team.withdraw(team.records("apply")[1])


def test_the_first_try_stays_open_until_it_reconciles(team):
    team.merge(created("a"))
    withdraw_the_second_try(team, created("a"))
    exits = [team.confirm(after).exit for after in (created("a"), existing("a"), existing("a"))]
    assert (exits, team.log("--open")) == ([1, 0, 2], [])


def test_the_first_try_uses_up_the_approval(team):
    team.merge(deleted("a"), "reviewer")
    withdraw_the_second_try(team, deleted("a"))
    result = team.confirm(plan())
    assert (result.exit, result.report["outcome"]) == (0, "reconciled")
    team.merge(plan())
    assert_decided(team.verify(deleted("a")), 3, unmet={"destroy", "not-covered"}, relies_on=set())
