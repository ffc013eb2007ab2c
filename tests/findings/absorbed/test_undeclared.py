"""Drift that is already in the state, found without a ledger."""

import pytest

from tests.support.finding import block
from tests.support.plans import document, plan, resource, rule

GROUP = "aws_security_group.a"
WORLD, OFFICE = rule(5432, "0.0.0.0/0"), rule(5432, "10.0.0.0/8")
EMPTY = block(type="aws_security_group")
INLINE = 'ingress {\nfrom_port = 5432\nto_port = 5432\nprotocol = "tcp"\ncidr_blocks = ["10.0.0.0/8"]\n}\n'
DYNAMIC = 'dynamic "ingress" {\nfor_each = %s\ncontent {\n' + INLINE.partition("\n")[2] + "}\n"
SIBLING = resource("aws_security_group_rule.a", live=OFFICE | {"type": "ingress", "security_group_id": "sg-1"})


def group(*rules, **options):
    return resource(GROUP, live={"id": "sg-1", "ingress": list(rules)}, **{"code": {}} | options)


def test_a_critical_entry_holds_the_merge(here):
    result = here.check(plan(group(WORLD, OFFICE), SIBLING), code=EMPTY)
    assert (result.exit, result.only["kind"]) == (3, "absorbed")
    assert result.only["summary"] == "ingress: tcp 5432 from 0.0.0.0/0 added"


def test_the_rest_is_one_folded_list_that_no_rule_on_drift_stops(here):
    policy = "rules: [{name: any, when: {kind: [drift, absorbed]}, block: Undo it.}]"
    result = here.check(plan(group(OFFICE)), code=EMPTY, policy=policy)
    assert (result.exit, result.only["kind"], result.only["traits"]) == (0, "absorbed", ["unconfirmed"])
    shown, folded = result.files["markdown"].split("<details>", 1)
    assert ("10.0.0.0/8" in shown, "10.0.0.0/8" in folded) == (False, True)
    assert here.check(policy="rules: [{name: any, when: {trait: unconfirmed}, block: Undo it.}]").exit == 1


@pytest.mark.parametrize("entry", [WORLD, OFFICE])
@pytest.mark.parametrize("while_it_was_drift", [True, False])
def test_it_can_be_accepted(here, entry, while_it_was_drift):
    drift = resource(GROUP, {"id": "sg-1", "ingress": []}, {"id": "sg-1", "ingress": [entry]}, code={})
    finding = here.check(plan(drift if while_it_was_drift else group(entry)), code=EMPTY).only
    assert here.gate("accept", finding["id"], "--owner=shop", "--reason=Ours.", "--until=2026-12-31").exit == 0
    accepted = here.check(plan(group(entry)))
    assert (accepted.exit, accepted.only["status"]) == (0, "accepted")
    assert here.check(plan(group(entry, rule(22, "0.0.0.0/0")))).exit == 3


@pytest.mark.parametrize(
    ("body", "found"),
    [
        (DYNAMIC % "[1]", []),
        (DYNAMIC % "[]", ["tcp 5432 from 0.0.0.0/0", "tcp 5432 from 10.0.0.0/8"]),
        (INLINE + "lifecycle {\nignore_changes = [ingress]\n}", ["tcp 5432 from 0.0.0.0/0"]),
    ],
)
def test_the_objects_own_code_accounts_for_its_entries(here, body, found):
    result = here.check(plan(group(WORLD, OFFICE)), code=block(body, type="aws_security_group"))
    assert [
        entry for one in result.findings if one["kind"] == "absorbed" for entry in one["attributes"][0]["live"]
    ] == found


def test_without_the_code_only_a_critical_rule_or_a_group_with_rule_resources_is_told(here):
    assert here.check(plan(group(OFFICE))).findings == []
    assert here.check(plan(group(WORLD))).exit == 3
    assert here.check(plan(group(rule(22, "10.0.0.0/8"), OFFICE), SIBLING)).only["kind"] == "absorbed"


def test_a_sibling_in_another_given_stack_accounts_for_it(here):
    here.write("network/plan.json", plan(group(OFFICE)))
    here.write("network/main.tf", EMPTY)
    here.write("app/plan.json", plan(SIBLING))
    assert len(here.check(None, "network").findings) == 1
    assert here.check(None, "network", "app").findings == []


ADMIN = document({"Action": "*", "Resource": "*"})
PUBLIC = document({"Action": "s3:GetObject", "Resource": "*", "Principal": "*"})
OWNERS_ONLY = document(
    {"Action": "SNS:Publish", "Principal": "*", "Condition": {"StringEquals": {"AWS:SourceOwner": "1"}}}
)


@pytest.mark.parametrize(
    ("type", "values", "severity"),
    [
        ("aws_iam_role", {"inline_policy": [{"name": "tmp", "policy": ADMIN}]}, "critical"),
        ("aws_iam_role", {"managed_policy_arns": ["arn:aws:iam::aws:policy/AdministratorAccess"]}, "critical"),
        ("aws_iam_role", {"managed_policy_arns": ["arn:aws:iam::aws:policy/ReadOnlyAccess"]}, "high"),
        ("aws_route_table", {"route": [{"cidr_block": "0.0.0.0/0", "gateway_id": "igw-1"}]}, "high"),
        ("aws_default_route_table", {"route": [{"cidr_block": "0.0.0.0/0", "nat_gateway_id": "nat-1"}]}, "medium"),
        ("aws_s3_bucket", {"policy": PUBLIC}, "critical"),
        ("aws_sns_topic", {"policy": OWNERS_ONLY}, None),
        ("aws_vpc_endpoint", {"security_group_ids": ["sg-default"], "policy": PUBLIC}, None),
    ],
)
def test_what_others_can_add(here, type, values, severity):
    result = here.check(plan(resource(f"{type}.a", live=values, code={})), code=block(type=type))
    assert [one["severity"] for one in result.findings] == [severity] * bool(severity)
    assert result.exit == (3 if severity == "critical" else 0)
