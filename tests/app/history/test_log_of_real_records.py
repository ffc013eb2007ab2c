"""`gate log`, on the records that the other commands write."""

from tests.support.plans import plan, resource
from tests.support.stories import GROUP, closing, group, in_state, opened


def kinds(team, *question):
    return [one["kind"] for one in team.log(*question)]


def test_each_filter_follows_a_change_from_its_decision_to_its_outcome(team):
    pull = team.merge(closing(22), "reviewer")
    team.apply(closing(22), in_state())
    grown = plan(resource(GROUP, live=group(), code={}), resource("aws_sns_topic.a", planned={"name": "a"}))
    team.merge(grown)
    team.verify(grown)
    for question in (f"--resource={GROUP}", "--resource=sg-0a1b", "--rule=serious-drift", f"--pr={pull.number}"):
        assert kinds(team, question) == ["decision", "decision", "apply", "outcome"]
    assert kinds(team, "--approver=reviewer") == ["decision", "apply", "outcome"]
    assert [one["items"][0]["resource"] for one in team.log("--open")] == ["aws_sns_topic.a"]


def test_an_address_finds_the_authorization_that_gave_only_a_cloud_id(team):
    team.policy("emergency: {from: writers}")
    team.authorize()
    team.authorize("--resource=sg-0fff")
    team.open(opened(22))
    first = team.records("authorization")[0].id
    assert team.here.gate("ledger", "correct", first, "--withdraw", "--reason=Not ours.", *team.ledger).exit == 0
    assert kinds(team, f"--resource={GROUP}") == ["authorization", "decision", "correction"]
