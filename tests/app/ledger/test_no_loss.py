"""What an apply, a withdrawal or a scan must not lose, and what a record must not hold."""

import json
from pathlib import Path

import pytest

from tests.support.forges import both_forges
from tests.support.plans import plan, resource, rule
from tests.support.reasons import assert_decided
from tests.support.stories import GROUP, closing, group, in_state, opened

UNDOING = plan(resource(GROUP, live=group(22), planned=group()))


def estate(name):
    made = json.loads((Path(__file__).parent / f"estates/{name}.json").read_text())
    return {key: value for key, value in made.items() if key != "timestamp"}


def test_another_estates_plan_confirms_nothing(any_team, tmp_path):
    prod, pending = estate("prod-port-opened"), f"--pending={tmp_path / 'pending'}"
    any_team.merge(prod, "reviewer")
    assert any_team.verify(prod, pending).exit == 0
    result = any_team.confirm(estate("staging-no-changes"), pending)
    assert (result.exit, "not of the objects that were verified" in result.stderr) == (2, True)
    assert any_team.confirm(plan(), pending).exit == 2
    assert any_team.records("outcome") == []
    for row in prod["resource_changes"]:
        row["change"] |= {"actions": ["no-op"], "before": row["change"]["after"]}
    clean = prod | {"resource_drift": [], "prior_state": {"values": prod["planned_values"]}}
    assert any_team.confirm(clean, pending).report["outcome"] == "reconciled"


def test_drift_that_a_failed_revert_leaves_is_remembered_until_a_retry_undoes_it(team):
    team.merge(closing(22), "reviewer")
    assert team.apply(closing(22), UNDOING).exit == 1
    assert team.open(UNDOING)[1].kinds == [("absorbed", GROUP)]
    result = team.open(in_state(22))[1]
    assert (result.exit, bool(result.only["absorbed_since"])) == (3, True)
    assert team.apply(UNDOING, in_state()).report["outcome"] == "reconciled"
    assert team.open(in_state(22))[1].only["absorbed_since"] is None


def test_so_is_a_hidden_value(team):
    def made(*values):
        return plan(resource("aws_ssm_parameter.a", *({"value": one} for one in values), marks={"value": True}))

    team.merge(made("CANARY-1", "CANARY-2", "CANARY-1"), "reviewer")
    failed = made("CANARY-2", "CANARY-2", "CANARY-1")
    team.apply(made("CANARY-1", "CANARY-2", "CANARY-1"), failed)
    found = team.open(failed)[1].only
    assert (found["kind"], found["effect"]) == ("absorbed", "reverts")
    assert team.open(made("CANARY-1", "CANARY-1"))[1].findings == []


@pytest.mark.parametrize("kind", ["decision", "acceptance"])
def test_one_withdrawal_ends_an_approval_of_kept_drift(team, kind):
    pull, _ = team.open(opened(22), "reviewer")
    team.check(None, pull)
    pull.merge()
    team.withdraw(next(one for one in team.records(kind) if one.outcome != "needs_approval"))
    assert_decided(team.verify(opened(22)), 3, unmet={"serious-drift"}, statuses={"drift": "not_covered"})
    assert_decided(team.open(opened(22))[1], 3, unmet={"serious-drift"})


def test_nothing_unchanged_is_stored(team):
    same = rule(443, "10.77.0.0/16", description="UNCHANGED")
    before, after = (
        {"id": "sg-0a1b", "ingress": [same, rule(80, "10.77.1.0/24", *more, description="UNCHANGED")]}
        for more in ([], ["10.2.0.0/16"])
    )
    result = team.open(plan(resource(GROUP, before, after, code={})))[1]
    stored = result.everything + repr(team.records())
    assert ("UNCHANGED" in stored, "10.77." in stored) == (False, False)
    assert not any(one.files for one in team.records())
    assert team.open(plan(resource(GROUP, live=after, code={})))[1].only["summary"] == result.only["summary"]


@pytest.mark.parametrize("live", [["a"], ["a", "c"], ["a", "b", "c"]])
@pytest.mark.parametrize("type", ["aws_lb_listener", "acme_thing"])
def test_nor_is_an_unchanged_block(team, type, live):
    def made(*sides):
        blocks = ({"id": "x", "action": [{"name": one, "note": f"note-{one}"} for one in side]} for side in sides)
        return plan(resource(f"{type}.a", *blocks, code={}))

    result = team.open(made(["a", "b"], live))[1]
    assert "note-a" not in str(result.report["kept"])
    assert team.open(made(live, live))[1].only["summary"] == result.only["summary"]
    assert team.open(made(["a", "b"], ["a", "b"]))[1].findings == []


def scanned(team, made, *arguments):
    team.job("scan", made, "--out=out", *arguments)
    return team.hub.issues


@both_forges
@pytest.mark.parametrize(
    ("made", "arguments"),
    [(UNDOING, []), (in_state(22), []), (in_state() | {"resource_changes": []}, []), (in_state(), ["--stack=other"])],
    ids=["refreshed", "kept", "refresh-only", "another stack"],
)
def test_the_issue_stays_open_until_the_drift_is_seen_to_end(any_team, made, arguments):
    scanned(any_team, closing(22))
    assert [one.state for one in scanned(any_team, made, *arguments)] == ["open"]
    assert [one.state for one in scanned(any_team, in_state())] == ["closed"]


def test_accepted_security_drift_stays_in_the_issue(team):
    team.merge(opened(22), "reviewer")
    team.apply(opened(22), in_state(22))
    result = team.job("scan", in_state(22), "--out=out", format="markdown")
    assert (result.exit, "accepted by `reviewer` until 2026-01-19" in result.stdout) == (0, True)
    assert [one.state for one in team.hub.issues] == ["open"]
