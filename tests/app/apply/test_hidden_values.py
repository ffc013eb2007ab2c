"""Hidden values, accepted drift and empty states, from the pull request to the apply."""

import pytest

from tests.support.hidden_drift import FIRST, SECOND, by_hand
from tests.support.plans import plan, resource
from tests.support.reasons import assert_decided
from tests.support.stories import GROUP, created, existing, in_state, opened


def test_an_apply_is_not_covered_for_another_hidden_port(any_team):
    any_team.merge(FIRST, "reviewer")
    assert_decided(any_team.verify(SECOND), 3, statuses={"drift": "not_covered"})
    assert_decided(any_team.verify(FIRST), 0, statuses={"drift": "approved"})


def test_with_a_key_an_apply_is_not_covered_for_another_secret(any_team, signing_key):
    any_team.variables = {"GATE_SIGNING_KEY": signing_key}
    any_team.merge(by_hand("pin", "CANARY-one"), "reviewer")
    assert_decided(any_team.verify(by_hand("pin", "CANARY-two")), 3, statuses={"drift": "not_covered"})
    assert_decided(any_team.verify(by_hand("pin", "CANARY-one")), 0, statuses={"drift": "approved"})


def test_an_apply_keeps_hidden_what_another_stack_marked(any_team):
    team, copied = any_team, plan(resource("acme_thing.a", live={"text": "a"}, planned={"text": "CANARY-one"}))
    team.here.write("db/plan.json", plan(resource("acme_vault.a", live={"entry": "CANARY-one"}, marks={"entry": True})))
    team.here.write("plan.json", copied)
    pull = team.hub.open_pull(changes={"file": "text"})
    environment = pull.environment(team._temp)
    assert team.here.check(None, "plan.json", "db/plan.json", *team.ledger, env=environment).exit == 0
    pull.merge()
    result = team.verify(copied)
    assert result.exit == 0
    assert "CANARY" not in result.everything + repr(team.records())


@pytest.mark.parametrize(("text", "until"), [("LGTM!", None), ("", None), ("Reason: the migration.", "2026-01-19")])
def test_only_an_approval_with_a_reason_accepts_drift_for_others(team, text, until):
    pull, result = team.open(opened(22))
    assert f"also accepts the drift on `{GROUP}` for other pull requests" in result.files["markdown"]
    assert "until 2026-01-19" in result.files["markdown"]
    pull.review("reviewer", body=text)
    assert (team.check(None, pull).exit, team.check(None, pull).only["accepted_until"]) == (0, until)
    assert team.open(opened(22))[1].exit == (0 if until else 3)


def test_accepted_security_drift_stays_listed_once_it_is_in_the_state(team):
    team.merge(opened(22), "reviewer")
    team.apply(opened(22), in_state(22))
    _, result = team.open(in_state(22))
    assert result.exit == 0
    assert "Accepted by `reviewer` until 2026-01-19" in result.files["markdown"]


def test_an_empty_state_for_a_stack_that_the_ledger_saw_applied(team):
    team.merge(created("a"))
    team.apply(created("a"), existing("a"))
    from_nothing = plan(resource("aws_sns_topic.a", planned={"name": "a"}))
    assert team.open(from_nothing)[1].kinds == [("empty_state", "the state")]
    team.merge(existing("a"))
    assert ("empty_state", "not_covered") in [
        (one["kind"], one["outcome"]) for one in team.verify(from_nothing).report["items"]
    ]


def test_a_document_is_remembered_without_its_text(team):
    recorded, live = ({"id": "a", "text": f'{{"size": {size}, "pin": "CANARY"}}'} for size in (1, 2))
    drifted = plan(resource("acme_thing.a", recorded, live, code={}))
    team.merge(drifted)
    team.apply(drifted, plan(resource("acme_thing.a", live=live, code={})))
    assert "CANARY" not in repr(team.records())
