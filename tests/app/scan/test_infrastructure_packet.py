"""The object in packet.json that tools for handing work on read."""

from msgspec.structs import replace

from gate.model.inventory import Coverage, Inventory, Unmanaged
from gate.render.scan import packet
from tests.support.plans import plan
from tests.support.stories import GROUP, created, in_state, opened
from tests.support.trail import ACCOUNT, drifted, retention


def handed_on(result):
    return result.packet["infrastructure_packet"]


def logs(days):
    return plan(
        drifted("aws_cloudwatch_log_group.a", {"name": "/app"}, {"retention_in_days": 365}, {"retention_in_days": days})
    )


def test_what_was_not_looked_at_is_not_called_empty(scan):
    result = scan(prod=in_state())
    found = handed_on(result)
    assert found["drift"] == {
        "detection_cadence": "unknown",
        "drifted_resources": [],
        "out_of_band_change_source": "none",
        "reconciliation_policy": "none",
    }
    assert (found["inventory"], found["iac"]) == ({"unmanaged_resources": None}, {"coverage": "unmeasured"})
    assert (found["ready_to_continue"], found["halt_conditions"]) == (True, [])
    assert (sorted(found["artifacts"]), found["assumptions"]) == (sorted(result.files), result.packet["assumptions"])


def test_an_open_exposure_halts_and_names_nobody(scan):
    result = scan("--every=24h", prod=opened(22))
    found = handed_on(result)
    assert found["drift"]["detection_cadence"] == "every 24 hours, as stated"
    assert found["drift"]["out_of_band_change_source"] == "not_checked"
    [resource], [exposure] = found["drift"]["drifted_resources"], found["posture"]
    assert (resource["address"], resource["open"], resource["decided"]) == (GROUP, True, False)
    assert found["drift"]["reconciliation_policy"] == resource["disposition"] == "revert"
    assert (exposure["finding_id"], exposure["state"]) == (result.packet["findings"][0]["id"], "open")
    assert [text.partition(":")[0] for text in found["halt_conditions"]] == result.packet["halt_reasons"]
    assert (found["ready_to_continue"], found["decisions"]) == (False, [])
    assert "Who made this change" in found["open_questions"][0]
    assert {(rule["mode"], rule["state"]) for rule in found["organization"]["guardrail_policies"]} == {
        ("blocking", "in_force")
    }


def test_an_acceptance_is_a_decision_with_an_end(scan):
    id = scan(prod=opened(22)).packet["findings"][0]["id"]
    assert scan.here.gate("accept", id, "--owner=network", "--reason=Needed.", "--until=2026-02-01").exit == 0
    found = handed_on(scan(prod=opened(22)))
    assert (found["posture"][0]["state"], found["posture"][0]["exception_expiry"]) == ("accepted", "2026-02-01")
    assert found["decisions"] == [f"{GROUP} in envs/prod: accepted by network until 2026-02-01."]
    assert found["drift"]["reconciliation_policy"] == "accept_with_reason"
    assert [rule["mode"] for rule in found["organization"]["guardrail_policies"]] == ["unknown"]


def test_only_the_audit_log_names_a_maker_and_a_guardrail_is_only_proposed(scan):
    scan.with_ledger()
    for day, days in (("05", 7), ("06", 14), ("07", 30)):
        scan.on(f"2026-01-{day}").log(retention(8, days=days))
        found = handed_on(scan(prod=logs(days)))
    operator = f"arn:aws:iam::{ACCOUNT}:user/operator"
    assert found["drift"]["out_of_band_change_source"] == operator
    [fact] = [fact["fact"] for fact in found["source_facts"] if fact["source"] == "audit_log"]
    assert fact.startswith(f"{operator} changed aws_cloudwatch_log_group.a in envs/prod with PutRetentionPolicy")
    assert [
        rule["mechanism"] for rule in found["organization"]["guardrail_policies"] if rule["state"] == "proposed"
    ] == ["deny policy"]


def test_neither_an_unread_plan_nor_an_unapplied_change_is_ready(scan):
    result = scan(prod=in_state(), staging=b"{")
    assert (handed_on(result)["ready_to_continue"], sorted(handed_on(result)["artifacts"])) == (
        False,
        sorted(result.files),
    )
    result = scan(prod=created("a"))
    assert (result.packet["outcome"], handed_on(result)["ready_to_continue"]) == ("clear", False)


def test_the_share_under_code_is_never_rounded_up_to_all(scan, monkeypatch):
    place = {"account": ACCOUNT, "region": "us-east-1", "type": "aws_vpc"}
    unknown = dict.fromkeys(("arn", "name", "created", "exposure"))
    stray = Unmanaged(finding="f", id="vpc-1", severity="medium", **place, **unknown)
    listed = (Coverage(status="read", count=1000, **place),)
    inventory = Inventory(coverage=listed, unmanaged=(stray,), under_code=999, share_under_code=0.999)
    render = packet.render
    monkeypatch.setattr(packet, "render", lambda done, files: render(replace(done, inventory=inventory), files))
    found = handed_on(scan(prod=in_state()))
    assert found["iac"]["coverage"] == "99% (999 of 1,000) of the listed types"
    assert [resource["id"] for resource in found["inventory"]["unmanaged_resources"]] == ["vpc-1"]
