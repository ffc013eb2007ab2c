"""What the pull request itself does: imports, destroys and weakenings."""

import pytest

from tests.support.plans import UNKNOWN, document, plan, resource, rule
from tests.support.reasons import assert_decided

REPLACES = [["delete", "create"], ["create", "delete"], ["create", "forget"], ["forget", "create"]]
TABLE = "aws_dynamodb_table.a"
REKEYED = {"live": {"hash_key": "a"}, "planned": {"hash_key": "b"}, "replace_paths": [["hash_key"]]}
REFERENCE = {"references": ["var.x"]}


@pytest.mark.parametrize("actions", REPLACES)
@pytest.mark.parametrize("importing", [{}, {"id": "a"}, {"identity": {"name": "a"}}])
def test_an_import_that_replaces_is_blocked(here, actions, importing):
    result = here.check(plan(resource(TABLE, **REKEYED, actions=actions, importing=importing)))
    assert (result.exit, result.only["kind"]) == (1, "import_replace")
    assert result.only["summary"] == 'hash_key is "a" live and "b" in the code'
    assert "Set the code to the live value" in result.files["markdown"].partition("### Details")[0]


@pytest.mark.parametrize("actions", REPLACES)
def test_a_replacement_is_a_destroy(here, actions):
    result = here.check(plan(resource(TABLE, **REKEYED, actions=actions)))
    assert (result.exit, result.only["kind"]) == (3, "destroy")
    assert result.only["summary"].startswith('replaced because hash_key changed from "a" to "b"')
    assert ("left unmanaged" in result.only["summary"]) == ("forget" in actions)


def test_forgetting_or_moving_destroys_nothing(here):
    forgotten = resource(TABLE, live={"id": "a"}, planned=None, actions=["forget"])
    moved = resource("aws_vpc.b", live={"id": "b"}, row={"previous_address": "aws_vpc.a"})
    result = here.check(plan(forgotten, moved))
    assert (result.findings, [one["action"] for one in result.report["changes"]]) == ([], ["forget", "move"])


@pytest.mark.parametrize("current", [{"live": {"hash_key": "a"}}, REKEYED | {"actions": REPLACES[1]}])
def test_a_deposed_object_is_destroyed_in_the_same_finding(here, current):
    deposed = resource(TABLE, live={"hash_key": "old"}, planned=None, row={"deposed": "1a2b"})
    result = here.check(plan(deposed, resource(TABLE, **current)))
    assert result.exit == 3
    assert result.only["summary"].endswith("deposed object 1a2b deleted")


def test_deleting_what_holds_nothing_is_only_reported(here):
    result = here.check(plan(resource("aws_route.a", live={"gateway_id": "igw-1"}, planned=None)))
    assert (result.exit, result.only["kind"], result.only["status"]) == (0, "destroy", "reported")


def test_a_tag_on_an_import_needs_approval_and_the_strict_policy_blocks_it(here, request):
    made = plan(resource("aws_vpc.a", live={"tags": {}}, planned={"tags": {"a": "b"}}, importing={}))
    assert_decided(here.check(made), 3, unmet={"import-cosmetic"})
    result = here.check(made, "--policy", str(request.config.rootpath / "policies/strict.yml"))
    assert_decided(result, 1, blocks={"import-cosmetic"})


def test_attributes_that_exist_only_in_state_leave_an_import_clean(here):
    live = {"deletion_window_in_days": None, "tags": None, "arn": "a", "timeouts": None}
    planned = {"deletion_window_in_days": 7, "tags": {}, "arn": UNKNOWN, "timeouts": {"create": "5m"}}
    assert here.check(plan(resource("aws_kms_key.a", live=live, planned=planned, importing={}))).findings == []


def weakens(result):
    return {one["address"]: (one["severity"], one["summary"]) for one in result.findings if one["kind"] == "weakens"}


def test_narrowing_is_no_finding(here):
    wide, narrow = {"ingress": [rule(22, "0.0.0.0/0")]}, {"ingress": [rule(22, "10.0.0.0/8")]}
    assert here.check(plan(resource("aws_security_group.a", live=wide, planned=narrow))).findings == []


def test_an_existing_control_becoming_unknown(here):
    unknown = {"live": {"policy": document()}, "planned": {"policy": UNKNOWN}}
    result = here.check(plan(resource("aws_iam_policy.a", **unknown, code={"policy": REFERENCE})))
    assert weakens(result) == {
        "aws_iam_policy.a": ("high", "policy set to a value not known yet: read the expression that uses var.x")
    }
    assert here.check(plan(resource("aws_sns_topic.a", **unknown, code={}))).findings == []


def test_adding_a_key_that_is_not_known_yet_weakens_nothing(here):
    keyed = {"live": {"kms_key_id": ""}, "planned": {"kms_key_id": UNKNOWN}, "code": {"kms_key_id": REFERENCE}}
    assert here.check(plan(resource("aws_cloudwatch_log_group.a", **keyed))).findings == []


def test_an_ordinary_new_service_passes(here):
    trust = document({"Action": "sts:AssumeRole", "Principal": {"Service": "ec2.amazonaws.com"}})
    group = {"ingress": [rule(443, "0.0.0.0/0")], "egress": [rule(0, "0.0.0.0/0", protocol="-1")], "id": UNKNOWN}
    made = plan(
        resource("aws_security_group.a", planned=group),
        resource("aws_security_group_rule.a", planned={"security_group_id": UNKNOWN, **rule(22, "10.0.0.0/8")}),
        resource("aws_iam_role.a", planned={"name": "new", "assume_role_policy": trust}),
        resource("aws_iam_role_policy_attachment.a", planned={"role": "new", "policy_arn": "arn:read"}),
        resource("aws_cloudwatch_log_group.a", planned={"retention_in_days": 7}),
    )
    assert here.check(made).findings == []


@pytest.mark.parametrize(
    ("address", "planned", "severity"),
    [
        ("aws_security_group.a", {"ingress": [rule(22, "0.0.0.0/0")]}, "critical"),
        ("aws_iam_policy.a", {"policy": document({"Action": "*", "Resource": "*"})}, "critical"),
        ("aws_security_group_rule.a", {"security_group_id": "sg-1", **rule(22, "10.0.0.0/8")}, "high"),
        ("aws_iam_role_policy_attachment.a", {"role": "existing", "policy_arn": "arn:read"}, "high"),
        ("aws_s3_bucket_public_access_block.a", {"bucket": "existing", "block_public_policy": False}, "critical"),
        ("aws_lambda_permission.a", {"function_name": UNKNOWN, "principal": "*"}, "critical"),
    ],
)
def test_a_new_object_that_exposes_or_widens_what_exists(here, address, planned, severity):
    assert weakens(here.check(plan(resource(address, planned=planned))))[address][0] == severity


def test_moving_a_grant_to_another_role(here):
    sides = {side: {"role": side, "policy_arn": "arn:read"} for side in ("live", "planned")}
    made = plan(resource("aws_iam_role_policy_attachment.a", **sides, actions=REPLACES[0]))
    assert list(weakens(here.check(made))) == ["aws_iam_role_policy_attachment.a"]


@pytest.mark.parametrize(
    ("address", "live"),
    [
        ("aws_s3_bucket_public_access_block.a", {"block_public_policy": True}),
        ("aws_iam_role_policy.a", {"policy": document({"Effect": "Deny", "Action": "*", "Resource": "*"})}),
        ("aws_network_acl_rule.a", {"rule_action": "deny", "protocol": "-1", "cidr_block": "0.0.0.0/0"}),
    ],
)
def test_deleting_a_control_weakens(here, address, live):
    result = here.check(plan(resource(address, live=live, planned=None)))
    assert (result.exit, list(weakens(result))) == (3, [address])


def test_an_overwrite_is_measured_against_the_code_before(here):
    def overwritten(*days):
        return here.check(plan(resource("aws_cloudwatch_log_group.a", *({"retention_in_days": n} for n in days))))

    assert weakens(overwritten(365, 7, 30)) == {
        "aws_cloudwatch_log_group.a": ("high", "retention_in_days lowered from 365 to 30")
    }
    assert weakens(overwritten(365, 731, 400)) == {}


def test_an_action_invocation_is_a_planned_change(here):
    made = plan(action_invocations=[{"address": "action.aws_lambda_invoke.a"}])
    result = here.check(made, policy="rules: [{name: any, when: {action: invoke}, require: {from: writers}}]")
    assert_decided(result, 3, unmet={"any"})


def test_a_new_roles_description_does_not_make_an_old_role_new(here):
    other = resource("aws_iam_role.a", planned={"name": "other", "description": "app"})
    grant = resource("aws_iam_role_policy_attachment.a", planned={"role": "app", "policy_arn": "arn:read"})
    assert list(weakens(here.check(plan(other, grant)))) == ["aws_iam_role_policy_attachment.a"]


def test_a_grant_on_a_whole_organization_is_never_on_something_new(here):
    grant = {"org_id": "1", "role": "roles/storage.admin", "member": "group:a@example.com"}
    assert here.check(plan(resource("google_organization_iam_member.a", planned=grant))).only["kind"] == "weakens"


def test_moving_a_guard_to_another_bucket_weakens(here):
    sides = {side: {"bucket": side, "block_public_policy": True} for side in ("live", "planned")}
    assert weakens(here.check(plan(resource("aws_s3_bucket_public_access_block.a", **sides, actions=REPLACES[0]))))


def test_a_stronger_control_can_stand_in_for_another(here):
    managed, keyed = ({"sqs_managed_sse_enabled": not key, "kms_master_key_id": key} for key in ("", "alias/a"))
    assert here.check(plan(resource("aws_sqs_queue.a", live=managed, planned=keyed))).findings == []
    assert weakens(
        here.check(plan(resource("aws_sqs_queue.a", live=managed, planned=keyed | {"kms_master_key_id": ""})))
    )


@pytest.mark.parametrize(
    ("live", "planned"),
    [({"tags": {}}, {"tags": {"Backup": ""}}), ({"step": [{"a": 1}, {"a": 2}]}, {"step": [{"a": 2}, {"a": 1}]})],
)
def test_an_empty_tag_or_another_order_is_a_change_to_an_import(here, live, planned):
    assert (
        here.check(plan(resource("acme_thing.a", live=live, planned=planned, importing={}))).only["kind"]
        == "import_change"
    )


def test_an_import_with_no_changes_is_still_a_planned_change(here):
    made = plan(resource("acme_thing.a", live={"id": "a"}, importing={"id": "a"}))
    result = here.check(made, policy="rules: [{name: a, when: {action: import}, require: {from: writers}}]")
    assert (result.exit, [one["opaque"] for one in result.report["changes"]]) == (3, [False])
