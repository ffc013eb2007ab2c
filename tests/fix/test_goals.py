"""A value is written as its provider takes it. Each plan has the shape that the AWS provider gave on real Terraform."""

import json

import pytest

from gate.fix.goals import Goal
from gate.fix.steps import Step
from tests.support.fixing import assert_refused, assert_replaces, drifted, fix, untouched
from tests.support.plans import UNKNOWN, plan, resource, rule


def block(type, *lines):
    return f'resource "{type}" "a" {{\n' + "".join(f"  {line}\n" for line in lines) + "}\n"


def written(here, row, *lines):
    """Return the fixed block's words, each with one space after it."""
    fixed = fix(here, plan(row), block(row["head"]["type"], *lines))
    assert fixed.exit == 0, fixed.said
    return " ".join(fixed.files["main.tf"].split()[4:-1])


def test_an_object_in_an_attribute_has_all_its_attributes(here):
    route = {"cidr_block": "10.1.0.0/16", "gateway_id": "local", "nat_gateway_id": ""}
    text = written(here, drifted("aws_route_table.a", {"route": []}, {"route": [route]}), "route = []")
    assert text == 'route = [ { cidr_block = "10.1.0.0/16" gateway_id = "local" nat_gateway_id = null }, ]'


def test_the_last_rule_leaves_an_empty_list_so_that_later_rules_are_still_reverted(here):
    row = drifted("aws_security_group.a", {"egress": [rule(80, "10.0.0.0/8")]}, {"egress": []})
    lines = (
        "egress {",
        '  protocol = "tcp"',
        "  from_port = 80",
        "  to_port = 80",
        '  cidr_blocks = ["10.0.0.0/8"]',
        "}",
    )
    assert written(here, row, *lines) == "egress = []"


def test_a_new_block_has_its_switches_and_its_empty_value(here):
    tag = {"key": "X", "propagate_at_launch": False, "value": ""}
    text = written(here, drifted("aws_autoscaling_group.a", {"tag": []}, {"tag": [tag]}))
    assert text == 'tag { key = "X" propagate_at_launch = false value = "" }'


def test_a_switch_gets_the_text_that_came_with_it(here):
    sides = [(False, ""), (True, "NEW_IMAGE"), (None, "NEW_IMAGE")]
    values = ({"stream_enabled": enabled, "stream_view_type": view} for enabled, view in sides)
    text = written(here, resource("aws_dynamodb_table.a", *values, code={}))
    assert text == 'stream_enabled = true stream_view_type = "NEW_IMAGE"'


def test_what_the_plan_leaves_unknown_in_a_block_is_written_in_the_first_run(here):
    sides = [("AES256", ""), ("aws:kms", "alias/k"), ("AES256", UNKNOWN)]
    name = "apply_server_side_encryption_by_default"
    values = [{"rule": [{name: [{"sse_algorithm": kind, "kms_master_key_id": key}]}]} for kind, key in sides]
    code = {"rule": [{name: [{"sse_algorithm": {"constant_value": "AES256"}}]}]}
    row = resource("aws_s3_bucket_server_side_encryption_configuration.a", *values, code=code)
    text = written(here, row, "rule {", f"  {name} {{", '    sse_algorithm = "AES256"', "  }", "}")
    assert 'sse_algorithm = "aws:kms" kms_master_key_id = "alias/k"' in text


def test_a_list_that_a_for_makes_gets_an_element_that_the_for_cannot_give(here):
    sides = ({"addresses": each} for each in (["10.0.1.0/24"], ["10.0.1.0/24", "192.0.2.0/24"]))
    text = written(here, drifted("aws_wafv2_ip_set.a", *sides), 'addresses = [for n in [1] : "10.0.${n}.0/24"]')
    assert text == 'addresses = concat([for n in [1] : "10.0.${n}.0/24"], ["192.0.2.0/24"])'


def test_a_table_that_is_paid_by_request_loses_its_capacity(here):
    sides = ({"billing_mode": mode, "read_capacity": 5} for mode in ("PROVISIONED", "PAY_PER_REQUEST"))
    text = written(here, drifted("aws_dynamodb_table.a", *sides), 'billing_mode = "PROVISIONED"', "read_capacity = 5")
    assert text == 'billing_mode = "PAY_PER_REQUEST"'


def test_a_password_policy_is_no_secret(here):
    sides = ({"password_policy": [{"minimum_length": length, "require_symbols": False}]} for length in (8, 12))
    text = written(here, resource("aws_cognito_user_pool.a", *sides, code={}))
    assert text == "password_policy { minimum_length = 12 require_symbols = false }"


def test_a_zero_that_the_provider_refuses_is_unset(here):
    row = drifted("aws_cloudwatch_metric_alarm.a", {"datapoints_to_alarm": 2}, {"datapoints_to_alarm": 0})
    assert written(here, row, "period = 60", "datapoints_to_alarm = 2") == "period = 60"


def test_a_switch_is_unset_beside_the_attribute_that_excludes_it(here):
    sides = ({"sqs_managed_sse_enabled": not key, "kms_master_key_id": key} for key in ("", "alias/k"))
    text = written(here, drifted("aws_sqs_queue.a", *sides), "sqs_managed_sse_enabled = true")
    assert text == 'kms_master_key_id = "alias/k"'


@pytest.mark.parametrize(
    ("change", "old", "new"),
    [
        ({"a": "1"}, "a = 1", 'a = "1"'),
        ({"list": [2, 1]}, "[1, 2]", "[2, 1]"),
        ({"list": [2, 1, 1]}, "[1, 2]", "[2, 1, 1]"),
        ({"on": {"b": None}}, "{ b = true }", "{ b = null }"),
    ],
)
def test_json_that_is_no_policy_is_exact(here, change, old, new):
    before = {"a": 1, "list": [1, 2], "on": {"b": True}}
    sides = ({"input": json.dumps(side, separators=(",", ":"))} for side in (before, before | change))
    code = block("aws_cloudwatch_event_target", "input = jsonencode({ a = 1, list = [1, 2], on = { b = true } })")
    assert_replaces(here, plan(drifted("aws_cloudwatch_event_target.a", *sides)), code, old, new)


def test_a_uuid_is_written_as_a_reference(here):
    old, new = (f"{digit * 8}-ad9d-4058-8265-8496f341d787" for digit in "12")
    alias = drifted("aws_kms_alias.a", {"target_key_id": old}, {"target_key_id": new})
    planned = plan(alias, untouched("aws_kms_key.old", id=old), untouched("aws_kms_key.new", id=new))
    code = block("aws_kms_alias", "target_key_id = aws_kms_key.old.id")
    assert_replaces(here, planned, code, "old.id", "new.id")


def with_a_null_block():
    """Return a plan whose live list of blocks holds null, and code that has no such block."""
    row = drifted("aws_dynamodb_table.a", {"ttl": [{"enabled": False}]}, {"ttl": [None]}, code={})
    return plan(row), block("aws_dynamodb_table", 'name = "a"')


def test_a_list_that_holds_null_is_refused(here):
    assert_refused(fix(here, *with_a_null_block()), "A list in ttl holds null", "main.tf:1")


def test_steps_that_never_end_are_given_up(here, monkeypatch):
    endless = Step("add", ("ttl", 0), {"enabled": True}, ("ttl",))
    monkeypatch.setattr(Goal, "steps", lambda goal, coded: iter([endless]))
    assert_refused(fix(here, *with_a_null_block()), "found no way to write the value of ttl", "main.tf:1")
