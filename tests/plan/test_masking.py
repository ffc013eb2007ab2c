import base64
import hashlib
import json

import pytest

from tests.support.masking import SECRET, published, with_variable
from tests.support.plans import UNKNOWN, plan, recorded_case, resource, rule


def drifted(values, type="acme_thing", **options):
    return resource(f"{type}.a", {"id": "a", **dict.fromkeys(values, "old")}, {"id": "a", **values}, **options)


def assert_hidden(result, secret="CANARY"):
    assert result.findings
    assert "(hidden)" in result.stdout
    assert secret.lower() not in result.everything.lower()


@pytest.mark.parametrize("listed", ["resource_drift", "resource_changes"])
@pytest.mark.parametrize("side", ["before_sensitive", "after_sensitive"])
def test_one_mark_on_any_side_hides_all_three_values(here, listed, side):
    made = plan(resource("acme_thing.a", {"v": f"{SECRET}1"}, {"v": f"{SECRET}2"}, {"v": f"{SECRET}3"}))
    made[listed][0]["change"][side] = {"v": True}
    assert_hidden(here.check(made))


def test_a_mask_without_true_hides_nothing(here):
    result = here.check(plan(drifted({"v": "shown"}, marks={"v": False, "tags": {}, "list": [False]})))
    assert result.only["attributes"][0]["live"] == "shown"


def test_the_keys_of_a_sensitive_map_are_hidden(here):
    made = plan(resource("acme_thing.a", {"m": {"a": "1"}}, {"m": {SECRET: "2"}}, marks={"m": True}))
    assert_hidden(here.check(made))


def test_tags_all_copies_a_marked_tag(here):
    old, new = ({"tags": {"K": value}, "tags_all": {"K": value}} for value in (f"{SECRET}1", f"{SECRET}2"))
    assert_hidden(here.check(plan(resource("aws_vpc.a", old, new, old, marks={"tags": {"K": True}}))))


@pytest.mark.parametrize(
    "copied",
    [
        SECRET,
        f"prefix {SECRET} suffix",
        json.dumps({"a": [SECRET]}),
        [SECRET, "other"],
        {SECRET: "as a key"},
        [{"name": SECRET, "x": 1}, {"name": "b", "x": 1}],
    ],
    ids=str,
)
def test_a_copy_of_a_sensitive_variable_is_hidden(here, copied):
    assert_hidden(here.check(with_variable(drifted({"note": copied}))))


@pytest.mark.parametrize(
    "encode", [lambda data: base64.b64encode(data).decode(), lambda data: hashlib.sha256(data).hexdigest()]
)
def test_an_encoded_or_hashed_copy_is_hidden(here, encode):
    copied = encode(SECRET.encode())
    assert_hidden(here.check(with_variable(drifted({"checksum": copied}))), copied)


def test_a_copy_of_another_resources_secret_is_hidden(here):
    origin = resource("random_password.a", live={"result": SECRET}, marks={"result": True})
    assert_hidden(here.check(plan(origin, drifted({"output": SECRET}))))


def test_a_copy_of_a_sensitive_output_is_hidden(here):
    outputs = {"o": {"actions": ["no-op"], "before": SECRET, "after": SECRET, "after_sensitive": True}}
    assert_hidden(here.check(plan(drifted({"note": SECRET}), output_changes=outputs)))


def test_a_copy_of_an_unmarked_password_is_hidden(here):
    assert_hidden(here.check(plan(drifted({"admin_password": SECRET, "note": f"it is {SECRET}"}))))


def test_one_secret_entry_does_not_hide_the_open_port_beside_it(here):
    live = {"ingress": [rule(22, "0.0.0.0/0"), rule(443, "203.0.113.7/32")]}
    result = here.check(with_variable(resource("aws_security_group.a", {"ingress": []}, live), value="203.0.113.7/32"))
    assert_hidden(result, "203.0.113.7")
    assert result.only["summary"].startswith("ingress: tcp 22 from 0.0.0.0/0 added")


@pytest.mark.parametrize(
    ("type", "old", "new"),
    [
        ("acme_thing", {"master_password": "x"}, {"master_password": SECRET}),
        ("acme_thing", {"auth_token": "x"}, {"auth_token": SECRET}),
        ("acme_thing", {"url": "x"}, {"url": f"postgres://app:{SECRET}@db"}),
        ("acme_thing", {"tags": {}}, {"tags": {"DB_PASSWORD": SECRET}}),
        ("acme_thing", {"option": []}, {"option": [{"name": "api-key", "value": SECRET}]}),
        ("acme_thing", {"option": [{"name": "token", "value": "x"}]}, {"option": [{"name": "token", "value": SECRET}]}),
        ("acme_thing", {"login": []}, {"login": [{"user": "a", "password": SECRET}]}),
        ("acme_thing", {"secretAccessKey": "x"}, {"secretAccessKey": SECRET}),
        ("acme_thing", {"spec": "{}"}, {"spec": json.dumps({"env": [{"name": "A", "value": SECRET}]})}),
        ("acme_thing", {"spec": "{}"}, {"spec": json.dumps([{"Name": "DB_PASSWORD", "Value": SECRET}])}),
        ("acme_thing", {"config": "x"}, {"config": f"db:\n  password: {SECRET}"}),
        ("acme_thing", {"header": "x"}, {"header": f"Bearer {SECRET}"}),
        ("acme_thing", {"command": "x"}, {"command": f"login --password {SECRET}"}),
        ("aws_instance", {"user_data": "x"}, {"user_data": SECRET}),
        ("aws_lambda_function", {"environment": []}, {"environment": [{"variables": {"A": SECRET}}]}),
        ("aws_ecs_task_definition", {"container_definitions": "[]"}, {"container_definitions": f'["{SECRET}"]'}),
        ("helm_release", {"values": ["x"]}, {"values": [f"a: {SECRET}"]}),
        ("helm_release", {"set": []}, {"set": [{"name": "a", "value": SECRET}]}),
    ],
)
def test_attributes_that_commonly_hold_secrets_are_hidden_unmarked(here, type, old, new):
    assert_hidden(here.check(plan(resource(f"{type}.a", old, new, old))))
    assert_hidden(here.check(plan(resource(f"{type}.a", live=new, planned=old, importing={}))))


def test_an_environment_tag_is_shown(here):
    made = plan(resource("aws_vpc.a", {"tags": {"Environment": "prod"}}, {"tags": {"Environment": "test"}}))
    assert here.check(made).only["summary"] == 'tags.Environment changed from "prod" to "test"'


def test_the_policy_switch_hides_every_value(here):
    result = here.check("port-opened-reverted", policy="hide_values: true")
    assert_hidden(result, "0.0.0.0/0")
    assert result.only["severity"] == "critical"


def test_nothing_published_depends_on_a_masked_value(here):
    here.use_case("secret-changed")
    text = json.dumps(recorded_case("secret-changed"))
    assert published(here.check(text.encode())) == published(here.check(text.replace("CANARY", "GUESS").encode()))


def test_nothing_published_depends_on_a_sensitive_import_id_or_new_value(here):
    def made(secret):
        imported = resource("acme_thing.a", live={"id": secret}, importing={"id": f"zone/{secret}"})
        created = resource("acme_thing.b", planned={"id": UNKNOWN, "note": secret, "password": secret[::-1]})
        return with_variable(imported, created, value=secret)

    assert published(here.check(made("first-secret"))) == published(here.check(made("other-secret")))


def test_a_part_of_a_json_secret_is_hidden(here):
    assert_hidden(here.check(with_variable(drifted({"note": SECRET}), value=json.dumps({"dsn": SECRET}))))


def test_the_hash_of_hidden_content_is_hidden(here):
    old, new = ({"content": text, "etag": hashlib.md5(text.encode()).hexdigest()} for text in ("pin=1", "pin=2"))
    assert_hidden(here.check(plan(resource("aws_s3_object.a", old, new, old))), new["etag"])


def test_a_plain_parameter_does_not_hide_what_mentions_it(here):
    values = {"type": "String", "value": "prod", "insecure_value": None}
    parameter = resource("aws_ssm_parameter.a", live=values, marks={"value": True})
    assert "prod-topic" in here.check(plan(parameter, drifted({"name": "prod-topic"}))).only["summary"]


@pytest.mark.parametrize("marks", [True, {"v": True}, {"v": [{"flag": True}]}], ids=["above", "at", "beneath"])
def test_a_mark_hides_a_value_that_cannot_be_searched_for(here, marks):
    made = plan(resource("acme_thing.a", {"v": []}, {"v": [{"flag": True}]}, marks=marks))
    assert here.check(made).only["attributes"][0]["live"] == "(hidden)"
