"""What needs an approval and what does not, where the plan's own shape would mislead."""

import pytest

from tests.support.finding import CONTROLS, block
from tests.support.plans import UNKNOWN, document, plan, resource
from tests.support.reasons import assert_decided

DENY = document({"Effect": "Deny", "Action": "iam:*", "Resource": "*"})
ARN = "arn:aws:iam::123456789012:policy/limits"
LIMITS = resource("aws_iam_policy.limits", live={"arn": ARN, "policy": DENY})
ATTACHMENT = {"role": "app", "policy_arn": ARN}
NO_SSH = {
    "rule_no": 100,
    "action": "deny",
    "cidr_block": "0.0.0.0/0",
    "protocol": "tcp",
    "from_port": 22,
    "to_port": 22,
}


def weights(result):
    return {(one["kind"], one["address"]): one["severity"] for one in result.findings}


def gone_from_both(address, recorded):
    made = plan(resource(address, recorded, None, None))
    return made | {"resource_changes": [], "configuration": {}, "planned_values": {"root_module": {"resources": [{}]}}}


@pytest.mark.parametrize(
    ("type", "name"),
    [("aws_lambda_function", "code_sha256"), ("aws_s3_object", "etag"), ("google_storage_bucket_object", "md5hash")],
)
def test_content_is_high_when_it_is_replaced_by_hand_and_not_by_the_code(here, type, name):
    assert here.check(plan(resource(f"{type}.a", {name: "one"}, {name: "two"}))).only["severity"] == "high"
    assert here.check(plan(resource(f"{type}.a", live={name: "one"}, planned={name: "two"}))).findings == []


@pytest.mark.parametrize(
    ("type", "name", "value"),
    [
        ("aws_network_acl", "ingress", [NO_SSH]),
        ("aws_iam_role", "inline_policy", [{"name": "limits", "policy": DENY}]),
        ("aws_iam_role", "managed_policy_arns", [ARN]),
        ("aws_s3_bucket", "policy", DENY),
        ("aws_s3_bucket", "logging", [{"target_bucket": "logs"}]),
    ],
)
def test_an_echo_hides_no_lost_protection(here, type, name, value):
    lost = resource(f"{type}.a", {name: value}, {name: value[:0]}, code={})
    assert weights(here.check(plan(lost, LIMITS))) == {("drift", f"{type}.a"): "high"}


def test_unless_a_declared_sibling_tells_of_it(here):
    role = resource("aws_iam_role.a", *({"name": "app", "managed_policy_arns": arns} for arns in ([ARN], [])), code={})
    detached = resource("aws_iam_role_policy_attachment.a", ATTACHMENT, None, ATTACHMENT)
    assert weights(here.check(plan(role, detached, LIMITS))) == {
        ("orphaned", "aws_iam_role_policy_attachment.a"): "high"
    }


def test_a_deny_that_an_earlier_apply_renumbered_is_its_siblings(here):
    sides = ({"id": "acl-1", "ingress": [NO_SSH | {"rule_no": number}]} for number in (100, 110))
    sibling = resource("aws_network_acl_rule.a", live=NO_SSH | {"rule_no": 110, "network_acl_id": "acl-1"})
    assert here.check(plan(resource("aws_network_acl.a", *sides, code={}), sibling)).findings == []


@pytest.mark.parametrize("denies", [True, False])
def test_detaching_a_policy_that_denies_is_a_weakening(here, denies):
    detached = resource("aws_iam_role_policy_attachment.a", live=ATTACHMENT, planned=None)
    assert (("weakens", detached["head"]["address"]) in here.check(plan(detached, *[LIMITS] * denies)).kinds) == denies


@pytest.mark.parametrize(
    "type", ["local_file", "local_sensitive_file", "archive_file", "time_rotating", "aws_ecs_task_definition"]
)
def test_what_vanishes_or_is_replaced_by_design_needs_no_approval(here, type):
    assert here.check(plan(resource(f"{type}.a", {"size": 1}, None, {"size": 1}))).findings == []
    replaced = {"actions": ["delete", "create"], "replace_paths": [["size"]]}
    assert here.check(plan(resource(f"{type}.a", {"size": 1}, {"size": 2}, {"size": 1}, **replaced))).exit == 0


def test_an_object_that_is_gone_from_the_cloud_and_the_code_needs_no_approval(here):
    result = here.check(gone_from_both("aws_sqs_queue.a", {"name": "a"}))
    assert (result.exit, result.only["kind"], result.only["effect"]) == (0, "orphaned", "codifies")


@pytest.mark.parametrize(
    ("type", "values"),
    [("aws_s3_bucket_public_access_block", {"bucket": "b"}), ("aws_s3_bucket_policy", {"policy": DENY})],
)
def test_but_a_protection_cannot_be_retired_that_way(here, type, values):
    assert_decided(here.check(gone_from_both(f"{type}.a", values)), 3, unmet={"orphaned"})


def test_a_period_takes_the_effect_of_its_switch(here):
    sides = ({"point_in_time_recovery": [{"enabled": bool(days), "recovery_period_in_days": days}]} for days in (35, 0))
    code = {"point_in_time_recovery": [{"enabled": {"constant_value": False}}]}
    result = here.check(
        plan(resource("aws_dynamodb_table.a", *sides, code=code)), code=block(type="aws_dynamodb_table")
    )
    assert [one["effect"] for one in result.only["attributes"]] == ["codifies", "codifies"]


@pytest.mark.parametrize(("other", "safer"), [({}, True), ({"kms_key_id": None}, False), ({"name": "b"}, False)])
def test_a_change_was_the_safer_one_only_when_every_attribute_agrees(here, other, safer):
    coded = {"retention_in_days": 7, "kms_key_id": "key", "name": "a"}
    result = here.check(
        plan(resource("aws_cloudwatch_log_group.a", coded, coded | {"retention_in_days": 90} | other, coded))
    )
    assert ("the safer one" in result.files["markdown"]) == safer


@pytest.mark.parametrize("top", [{"complete": False}, {"terraform_version": "0.15.3"}])
def test_a_plan_that_cannot_show_all_drift_needs_an_approval(here, top):
    result = here.check(plan(resource("acme_thing.a", live={}), **top))
    assert (result.exit, result.only["kind"], result.only["rules"]) == (3, "partial_plan", ["partial-plan"])


@pytest.mark.parametrize(
    ("old", "new", "kinds"), [("15.4", "15.7", []), ("15.4", "16.1", ["drift"]), ("8.0.39", "8.4.3", ["drift"])]
)
def test_a_major_engine_upgrade_is_somebodys_doing(here, old, new, kinds):
    upgraded = resource("aws_db_instance.a", {"engine_version": old}, {"engine_version": new}, code={})
    assert [one["kind"] for one in here.check(plan(upgraded)).findings] == kinds


@pytest.mark.parametrize("declared", [True, False])
def test_a_route_table_that_is_attached_to_a_declared_subnet(here, declared):
    place = {"resource_group_name": "g"}
    recorded, live = (
        place | {"name": "net", "subnet": [{"id": "s1", "name": "a", "route_table_id": table}]} for table in ("", "t1")
    )
    others = [resource("azurerm_subnet.a", live=place | {"id": "s1", "name": "a", "virtual_network_name": "net"})]
    others += [resource("azurerm_subnet_route_table_association.a", live={"subnet_id": "s1"})] * declared
    result = here.check(plan(resource("azurerm_virtual_network.a", recorded, live, code={}), *others))
    assert result.kinds == ([] if declared else [("drift", "azurerm_virtual_network.a")])


@pytest.mark.parametrize(("name", "exit"), [("DenyOutsideEurope", 3), ("ReadReports", 0)])
def test_a_detached_policy_that_the_plan_does_not_show_is_weighed_by_its_name(here, name, exit):
    live = {"role": "app", "policy_arn": f"arn:aws:iam::123456789012:policy/{name}"}
    result = here.check(plan(resource("aws_iam_role_policy_attachment.a", live=live, planned=None)))
    assert_decided(result, exit, unmet={"weakens"} if exit else set(), statuses={"destroy": "reported"})


def test_a_control_that_was_unset_and_is_now_weaker_is_no_noise(here):
    made = plan(resource("acme_vault.a", {"public": None}, {"public": True}, code={}))
    assert_decided(here.check(made, policy=CONTROLS), 3, unmet={"serious-drift"})


@pytest.mark.parametrize(("sealed", "exit"), [(True, 3), (False, 0)])
def test_a_value_not_known_yet_can_weaken_only_a_control_that_is_on(here, sealed, exit):
    made = plan(resource("acme_vault.a", live={"sealed": sealed}, planned={"sealed": UNKNOWN}, code={"sealed": {}}))
    assert_decided(here.check(made, policy=CONTROLS), exit, unmet={"weakens"} if exit else set())
