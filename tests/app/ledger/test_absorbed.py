"""No silent success."""

import shutil
from itertools import pairwise

import pytest

from gate.catalog.first import FirstCatalog
from tests.support.forges import both_forges
from tests.support.plans import plan, resource
from tests.support.reasons import assert_decided
from tests.support.stories import GROUP, closing, group, in_state, opened

LATER = "2026-02-20T09:00:00"


@pytest.fixture
def absorbed(team):
    """Port 22 was approved, applied, and its acceptance has run out."""
    team.merge(opened(22), "reviewer")
    team.apply(opened(22), in_state(22))
    team.at(LATER)
    return team


def test_it_is_reported_while_it_is_live_and_undeclared(absorbed):
    _, result = absorbed.open(in_state(22))
    assert (result.exit, result.only["kind"], result.only["severity"]) == (3, "absorbed", "critical")
    assert result.only["attributes"][0]["live"] == ["tcp 22 from 0.0.0.0/0"]
    assert result.only["traits"] == []
    absorbed.ledger = []
    assert absorbed.open(in_state(22))[1].only["traits"] == ["unconfirmed"]


def test_rules_on_drift_hold_for_it(absorbed):
    absorbed.policy("rules: [{name: no-drift, when: {kind: drift}, block: Undo it.}]")
    assert_decided(absorbed.open(in_state(22))[1], 1, blocks={"no-drift"}, statuses={"absorbed": "blocked"})


def test_a_refresh_only_plan_shows_it_too(absorbed):
    assert absorbed.open(in_state(22) | {"resource_changes": []})[1].only["kind"] == "absorbed"


def test_it_is_told_apart_from_new_drift(absorbed):
    _, result = absorbed.open(plan(resource(GROUP, group(22), group(22, 3389), code={})))
    assert {one["kind"]: one["attributes"][0]["live"] for one in result.findings} == {
        "absorbed": ["tcp 22 from 0.0.0.0/0"],
        "drift": ["tcp 3389 from 0.0.0.0/0"],
    }


def test_drift_that_the_plan_still_shows_is_one_finding(team):
    team.open(opened(22))
    assert team.open(opened(22))[1].only["kind"] == "drift"


SIBLING = resource(
    "aws_vpc_security_group_ingress_rule.ssh",
    live={
        "security_group_id": "sg-0a1b",
        "ip_protocol": "tcp",
        "from_port": 22,
        "to_port": 22,
        "cidr_ipv4": "0.0.0.0/0",
    },
)
ENDINGS = {
    "undone": in_state(),
    "gone": plan(),
    "declared beside": plan(resource(GROUP, live=group(22), code={}), SIBLING),
    "declared inline": plan(
        resource(GROUP, live=group(22), code={"ingress": {"constant_value": group(22)["ingress"]}})
    ),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_it_ends_but_only_an_apply_makes_the_ledger_forget(absorbed, ending):
    assert "tcp 22" not in str(absorbed.open(ENDINGS[ending])[1].findings)
    assert absorbed.open(in_state(22))[1].only["absorbed_since"]
    # An empty state needs an approval.
    absorbed.merge(ENDINGS[ending], "reviewer")
    absorbed.apply(ENDINGS[ending], ENDINGS[ending])
    assert absorbed.open(in_state(22))[1].only["absorbed_since"] is None


def test_an_apply_that_takes_it_back_says_so(absorbed):
    _, result = absorbed.open(plan(resource(GROUP, live=group(22), planned=group())))
    assert (result.only["kind"], result.only["effect"]) == ("absorbed", "reverts")


def test_it_follows_a_move(absorbed):
    moved = plan(resource("aws_security_group.site", live=group(22), code={}, row={"previous_address": GROUP}))
    after = plan(resource("aws_security_group.site", live=group(22), code={}))
    absorbed.merge(moved, "reviewer")
    absorbed.apply(moved, after)
    absorbed.at("2026-04-01T09:00:00")
    assert absorbed.open(after)[1].kinds == [("absorbed", "aws_security_group.site")]


def test_putting_a_value_back_by_hand_leaves_nothing(team):
    def logs(recorded, live):
        sides = ({"retention_in_days": days} for days in (recorded, live))
        return plan(resource("aws_cloudwatch_log_group.a", *sides, code={}))

    for before, after in ((logs(365, 7), logs(7, 7)), (logs(7, 365), logs(365, 365))):
        team.merge(before, "reviewer")
        team.apply(before, after)
    team.at(LATER)
    assert team.open(logs(365, 365))[1].findings == []


def test_an_acceptance_of_the_drift_carries_over_until_it_ends(team):
    id = team.open(opened(22))[1].only["id"]
    accepted = f"version: 1\naccepted: [{{id: {id}, owner: network, reason: Bastion, until: 2026-02-01}}]"
    team.hub.base_files[".gate/accepted.yml"] = accepted
    assert team.open(opened(22))[1].only["status"] == "accepted"
    assert team.open(in_state(22))[1].only["status"] == "accepted"
    assert {(one.accepted_by, one.owner) for record in team.records("acceptance") for one in record.items} == {
        ("file", "network")
    }
    team.at(LATER)
    _, result = team.open(in_state(22))
    assert (result.exit, "ended on 2026-02-01" in result.stdout) == (3, True)


def test_it_can_be_accepted_itself(absorbed):
    id = absorbed.open(in_state(22))[1].only["id"]
    accepted = f"version: 1\naccepted: [{{id: {id}, owner: network, reason: Bastion, until: 2026-03-01}}]"
    pull = absorbed.hub.open_pull(changes={".gate/accepted.yml": accepted})
    assert absorbed.check(None, pull).exit == 3
    pull.review("reviewer")
    assert absorbed.check(None, pull).exit == 0
    assert [one.login for one in absorbed.records("acceptance")[-1].items[0].approvers] == ["reviewer"]
    pull.merge()
    assert absorbed.open(in_state(22))[1].only["status"] == "accepted"


@both_forges
def test_an_approval_of_kept_drift_holds_in_other_pull_requests_while_it_stands(team):
    first, _ = team.open(opened(22), "reviewer")
    team.check(None, first)
    [acceptance] = team.records("acceptance")
    _, result = team.open(opened(22))
    assert (result.exit, result.only["status"], result.only["decided_by"]) == (0, "accepted", ["reviewer"])
    assert (result.only["basis"], result.only["accepted_until"]) == (acceptance.id, "2026-01-19")
    assert team.open(opened(22, 3389))[1].exit == 3
    assert team.open(closing(22))[1].exit == 3
    first.dismiss(first.reviews[0].id)
    assert team.open(opened(22))[1].exit == 3


def test_it_holds_for_14_days_and_for_the_group_that_gave_it(team):
    team.open(opened(22), "reviewer")
    team.at("2026-01-19T23:00:00")
    assert_decided(team.open(opened(22))[1], 0, statuses={"drift": "accepted"})
    team.policy("rules: [{name: serious-drift, require: {from: admins}}]")
    assert_decided(team.open(opened(22))[1], 3, unmet={"serious-drift"})
    team.policy("")
    team.at("2026-01-20T00:00:00")
    assert_decided(team.open(opened(22))[1], 3, unmet={"serious-drift"})


def test_an_approval_under_another_branchs_policy_does_not_hold(team, hub):
    pull = hub.open_pull(changes={"a": "b"})
    pull.base = "sandbox"
    team.check(opened(22), pull)
    pull.review("reviewer")
    assert_decided(team.check(None, pull), 0, approvers={"reviewer"})
    assert_decided(team.open(opened(22))[1], 3, unmet={"serious-drift"}, relies_on=set())


def test_a_hidden_value_is_remembered_without_being_stored(team):
    def made(recorded, live):
        sides = ({"name": "a", "value": value} for value in (recorded, live))
        return plan(resource("aws_ssm_parameter.a", *sides, code={}, marks={"value": True}))

    drifted, settled = made("CANARY-1", "CANARY-2"), made("CANARY-2", "CANARY-2")
    team.merge(drifted)
    assert team.open(made("CANARY-1", "CANARY-1"))[1].findings == []
    team.apply(drifted, settled)
    _, result = team.open(settled)
    assert (result.only["kind"], result.only["attributes"][0]["hidden"]) == ("absorbed", True)
    assert "CANARY" not in result.everything + repr(team.records())
    intent = team.records("apply")[0]
    assert team.here.gate("ledger", "correct", intent.id, "--reason=Rotated", "--withdraw", *team.ledger).exit == 0
    assert team.open(settled)[1].findings == []


@pytest.mark.parametrize("neighbour", [{"db_password": "CANARY"}, {"Url": "https://a:CANARY@example.com"}])
def test_a_secret_beside_the_drift_is_not_stored_with_it(team, neighbour):
    sides = ({"tags": {"Team": name, **neighbour}} for name in "ab")
    _, result = team.open(plan(resource("aws_sns_topic.a", *sides, code={})))
    assert result.report["kept"][0]["hidden"] == ["tags"]
    assert "CANARY" not in result.everything + repr(team.records())


def test_a_report_carries_what_the_ledger_needs(team, tmp_path):
    report = tmp_path / "report.json"
    team.check(opened(22), None, "--report-only", f"--output=json={report}")
    assert team.records("decision") == []
    assert team.check(None, None, str(report), command="decide").exit == 3
    assert team.open(in_state(22))[1].only["kind"] == "absorbed"
    ledger, team.ledger = team.ledger, []
    team.check(in_state(22), None, "--report-only", f"--output=json={report}")
    assert "absorbed drift was not sought" in team.check(None, None, *ledger, str(report), command="decide").stdout


def backups(recorded, live):
    return plan(resource("aws_db_instance.a", *({"backup_retention_period": one} for one in (recorded, live)), code={}))


@pytest.mark.parametrize("days", [(30, 0, 1), (30, 7, 1, 7)])
def test_further_changes_by_hand_are_measured_from_where_it_began(team, days):
    for recorded, live in pairwise(days):
        team.merge(backups(recorded, live), "reviewer")
        team.apply(backups(recorded, live), backups(live, live))
    team.at(LATER)
    _, result = team.open(backups(live, live))
    assert (result.exit, result.only["summary"]) == (3, f"backup_retention_period lowered from 30 to {live}")


def test_an_acceptance_of_one_value_does_not_cover_the_next(team):
    team.merge(backups(30, 7), "reviewer")
    team.apply(backups(30, 7), backups(7, 7))
    assert sorted(one["status"] for one in team.open(backups(7, 1))[1].findings) == ["needs_approval"] * 2


def test_a_lesser_hidden_change_does_not_replace_a_worse_one(team):
    team.policy("hide_values: true")
    described = group(22)
    described["ingress"][0]["description"] = "TLS"
    for before, after in ((group(), group(22)), (group(22), described)):
        made, settled = plan(resource(GROUP, before, after, code={})), plan(resource(GROUP, live=after, code={}))
        team.merge(made, "reviewer")
        team.apply(made, settled)
    team.at(LATER)
    assert team.open(settled)[1].only["severity"] == "critical"


def test_an_apply_in_an_outage_of_the_ledger_is_remembered(team, tmp_path):
    pull = team.merge(in_state())
    away = shutil.move(team.folder, tmp_path / "away")
    pull.comment("reviewer", f"gate approve {team.verify(opened(22), '--override=Down').report['code']}: known")
    assert team.verify(opened(22), "--override=Down").exit == 0
    shutil.move(away, team.folder)
    team.confirm(in_state(22))
    assert team.open(in_state(22))[1].only["kind"] == "absorbed"


def test_code_that_is_applied_and_never_merged_makes_the_ledger_forget_nothing(absorbed, tmp_path):
    declared = ENDINGS["declared inline"]
    pull, _ = absorbed.open(declared)
    for command in ("verify", "confirm"):
        assert absorbed.job(command, declared, env=pull.environment(tmp_path)).exit == 0
    assert absorbed.open(in_state(22))[1].only["kind"] == "absorbed"


def test_it_comes_back_when_a_suppression_ends(team):
    made, settled = (
        plan(resource("aws_sns_topic.a", {"tags": {"a": one}}, {"tags": {"a": "2"}}, code={})) for one in "12"
    )
    team.merge(made)
    team.apply(made, settled)
    team.policy("suppress: [{attribute: tags.a, owner: platform, reason: For now, until: 2026-01-10}]")
    assert team.open(settled)[1].findings == []
    team.apply(settled, settled)
    team.at(LATER)
    assert team.open(settled)[1].only["kind"] == "absorbed"


def test_of_a_map_only_the_keys_that_differ_are_stored(team):
    def job(number):
        return {"default_arguments": {"--workers": number, "--hook": "CANARY"}}

    _, result = team.open(plan(resource("aws_glue_job.a", job("1"), job("2"), code={})))
    assert "CANARY" not in result.everything + repr(team.records())
    assert team.open(plan(resource("aws_glue_job.a", live=job("2"), code={})))[1].only["kind"] == "absorbed"


def test_who_approved_it_is_on_every_record(absorbed):
    assert {by.login for one in absorbed.records()[2:] for item in one.items for by in item.approvers} == {"reviewer"}
    assert all(one.items[0].approvers for one in absorbed.records()[2:])


def test_what_the_first_catalog_remembered_is_not_forgotten(team, monkeypatch):
    was, now = {"id": "a", "cors": []}, {"id": "a", "cors": [{"origin": "*"}]}
    drifted, applied = (
        plan(resource("acme_thing.a", was, now, code={})),
        plan(resource("acme_thing.a", live=now, code={})),
    )
    with monkeypatch.context() as first_release:
        first_release.setattr("gate.app.plans.examine.Catalog", FirstCatalog)
        team.merge(drifted)
        team.apply(drifted, applied)
    assert team.open(applied)[1].kinds == [("absorbed", "acme_thing.a")]
