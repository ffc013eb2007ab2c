"""What the plan's diff shows of each kind of value, and what it hides."""

import json

import pytest

from tests.support.plans import UNKNOWN, document, plan, resource, rule


def shown(here, *resources, policy=None, **top):
    result = here.check(plan(*resources, **top), policy=policy)
    assert "CANARY" not in result.everything
    return [line[4:] for line in result.files["text"].splitlines() if line.startswith("    ")]


def output(before, after, **more):
    actions = ["create" if before is None else "delete" if after is None else "update"]
    return {"actions": actions, "before": before, "after": after, **more}


def grant(*actions):
    return document({"Action": list(actions), "Resource": "arn:aws:s3:::a/*"})


@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [
        (20, 50, ["- x = 20", "+ x = 50"]),
        (None, 0, ["+ x = 0"]),
        ("a", UNKNOWN, ['- x = "a"', "+ x = (known after apply)"]),
        (["a", "b", "c"], ["a", "c", "d"], ['- x: "b"', '+ x: "d"']),
        (["a", "b"], ["b", "a"], ['+ x: "b"', '- x: "b"']),
        ("one\ntwo\nthree", "one\n2\nthree", ["- x: two", "+ x: 2"]),
        ('{"a": {"b": 1}, "c": 2}', '{"c": 2, "a": {"b": 3}}', ["- x.a.b = 1", "+ x.a.b = 3"]),
        ("a: 1\nb: 2\n", "a: 1\nb: 3\n", ["- x.b = 2", "+ x.b = 3"]),
        ('{"a": 1}', '{ "a": 1 }', ["# Written again with the same meaning: x"]),
        (
            [{"path": "/a", "ttl": 1}, {"path": "/b", "ttl": 2}],
            [{"path": "/b", "ttl": 5}, {"path": "/a", "ttl": 1}],
            ["- x[0].ttl = 2", "+ x[0].ttl = 5"],
        ),
        ('{"do": {"Allow": {}}}', '{"do": {"Block": {}}}', ["- x.do.Allow = {}", "+ x.do.Block = {}"]),
        ('{"a": null}', '{"a": [], "b": null}', ["- x.a = null", "+ x.a = []", "+ x.b = null"]),
        (None, '{"do": {"Allow": {}}}', ["+ x.do.Allow = {}"]),
        ({"from": [{"a": 1}]}, {"from": [{"a": 1, "everyone": {}}]}, ["+ x.from.everyone = {}"]),
        ("tag: 1.10\nn: 1\n", "tag: 1.1\nn: 2\n", ["- x: tag: 1.10", "- x: n: 1", "+ x: tag: 1.1", "+ x: n: 2"]),
        ("a: 1\nb: 2\n", "a: 3\nb: 2 # why\n", ["- x: a: 1", "- x: b: 2", "+ x: a: 3", "+ x: b: 2 # why"]),
        (
            '[{"a": 1}, {"b": 1}, {"c": 1}]',
            '[{"b": 1}, {"a": 1}, {"c": 2}]',
            ["- x[2].c = 1", "+ x[2].c = 2", '+ x: {"b": 1}', '- x: {"b": 1}'],
        ),
        (
            '{"Statement": [{"Effect": "Allow", "Action": "a"}], "Limit": 1}',
            '{"Statement": [{"Effect": "Allow", "Action": "a"}], "Limit": 2}',
            ["- x.Limit = 1", "+ x.Limit = 2"],
        ),
        ("a" * 5000 + "1", "a" * 5000 + "2", [f'- x = …{"a" * 30}1"', f'+ x = …{"a" * 30}2"']),
    ],
    ids=lambda value: str(value)[:20],
)
def test_only_what_differs_is_shown(here, old, new, lines):
    changed = resource("acme_thing.a", live={"x": old}, planned={"x": new}, code={"x": {"references": ["var.x"]}})
    assert shown(here, changed) == lines


@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [
        (["s3:GetObject"], ["s3:GetObject", "s3:PutObject"], ["+ policy: Allow s3:PutObject on arn:aws:s3:::a/*"]),
        (
            ["s3:*"],
            ["s3:GetObject"],
            ["- policy: Allow s3:* on arn:aws:s3:::a/*", "+ policy: Allow s3:GetObject on arn:aws:s3:::a/*"],
        ),
        (["s3:A", "s3:B"], ["s3:B", "s3:A"], ["# Written again with the same meaning: policy"]),
    ],
)
def test_a_policy_shows_the_grants_that_differ(here, old, new, lines):
    changed = resource("aws_iam_policy.a", live={"policy": grant(*old)}, planned={"policy": grant(*new)})
    assert shown(here, changed) == lines


def test_a_long_script_shows_a_line_that_it_has_elsewhere_too(here):
    steps = [f"step {n}" for n in range(600)]
    live, planned = ({"x": "\n".join(lines)} for lines in (["a", *steps, "b"], ["c", *steps, "step 7", "d"]))
    lines = shown(here, resource("acme_thing.a", live=live, planned=planned))
    assert lines.count("+ x: step 7") - lines.count("- x: step 7") == 1


@pytest.mark.parametrize(
    ("type", "name", "old", "new"),
    [
        ("aws_instance", "user_data", "#!/bin/sh\necho a: b # x\n", "#!/bin/sh\necho a: b # y\n"),
        ("helm_release", "values", ["a: 1\nselector: {}\n"], ["a: 2\nb:\n"]),
    ],
)
def test_a_hidden_document_never_seems_to_change_less_than_it_does(here, type, name, old, new):
    assert f"! {name} changes (hidden)" in shown(here, resource(f"{type}.a", live={name: old}, planned={name: new}))


def test_a_firewall_shows_the_rules_that_differ(here):
    kept = rule(443, "10.0.0.0/8")
    sides = [{"ingress": [kept, rule(22, cidr, description="ssh")]} for cidr in ("10.1.0.0/16", "10.2.0.0/16")]
    assert shown(here, resource("aws_security_group.a", live=sides[0], planned=sides[1])) == [
        "- ingress: tcp 22 from 10.1.0.0/16 (ssh)",
        "+ ingress: tcp 22 from 10.2.0.0/16 (ssh)",
    ]


SECRET = "CANARY-9f3kQ"
HOLDERS = {
    "marked": ("acme_thing", {"note": SECRET}, {"note": True}),
    "a marked map's key": ("acme_thing", {"notes": {SECRET: "x"}}, {"notes": True}),
    "in the schema": ("aws_ssm_parameter", {"value": SECRET}, {}),
    "by name": ("acme_thing", {"db_password": SECRET}, {}),
    "by its label": ("acme_thing", {"setting": [{"name": "db-password", "value": SECRET}]}, {}),
    "in YAML": ("acme_thing", {"text": f"a: 1\nsigning:\n  credentials:\n    first: {SECRET}\n"}, {}),
    "in a URL": ("acme_thing", {"target": f"https://me:{SECRET}@example.com"}, {}),
    "under a key that goes on": ("acme_thing", {"settings": {"STRIPE_SECRET_PROD": SECRET}}, {}),
    "under a short key": ("acme_thing", {"tags": {"DbPw": SECRET}}, {}),
    "under an option": ("aws_glue_job", {"default_arguments": {"--db-pw": SECRET}}, {}),
    "in a map of them": ("acme_thing", {"api_keys": {"billing": SECRET}}, {}),
    "random, in a header": ("acme_thing", {"headers": {"X-Auth": "CANARYa8Xk2Lq9Zr7Bw3"}}, {}),
    "in an object of the kind Secret": ("acme_thing", {"body": {"kind": "Secret", "data": {"a": SECRET}}}, {}),
    "beside a policy": (
        "aws_cloudformation_stack",
        {"template_body": json.dumps({"Role": {"Statement": []}, "Db": {"Credentials": {"a": SECRET}}})},
        {},
    ),
    "in arguments": ("acme_thing", {"run": ["serve", "--password", SECRET]}, {}),
    "in a container": (
        "aws_ecs_task_definition",
        {"container_definitions": json.dumps([{"name": "a", "environment": [{"name": "X", "value": SECRET}]}])},
        {},
    ),
}


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize("side", ["live", "planned"])
def test_a_secret_of_a_new_or_deleted_resource_is_hidden(here, holder, side):
    type, values, marks = HOLDERS[holder]
    sides = {"live": None, "planned": None, side: values | {"size": 7}}
    lines = shown(here, resource(f"{type}.a", **sides, marks=marks))
    assert any("(hidden)" in line for line in lines)
    assert any(line.endswith("size = 7") for line in lines)


def test_a_new_container_shows_its_image(here):
    containers = json.dumps([{"name": "web", "image": "web:2", "command": ["run", SECRET]}])
    assert shown(here, resource("aws_ecs_task_definition.a", planned={"container_definitions": containers})) == [
        "+ container_definitions.command = (hidden)",
        '+ container_definitions.image = "web:2"',
        '+ container_definitions.name = "web"',
    ]


def test_a_copy_of_an_unmarked_secret_that_does_not_change_is_hidden(here):
    untouched = resource("acme_db.a", live={"password": SECRET})
    copy = resource("acme_thing.b", planned={"note": f"use {SECRET}", "other": "CANARY-var7"})
    top = {"variables": {"api_token": {"value": "CANARY-var7"}}, "output_changes": {"x": output(None, SECRET)}}
    assert shown(here, untouched, copy, **top) == ["+ note = (hidden)", "+ other = (hidden)", "+ x = (hidden)"]


def with_data_source(made):
    source = {"address": "data.external.a", "mode": "data", "type": "external", "name": "a"}
    made["prior_state"]["values"]["root_module"]["resources"].append(source | {"values": {"result": {"pw": SECRET}}})
    return made


ORIGINS = {
    "the last of many resources": lambda copy: plan(
        *(resource(f"acme_db.a[{n}]", live={"password": SECRET if n == 2100 else ""}) for n in range(2101)), copy
    ),
    "a pair": lambda copy: plan(resource("acme_var.a", live={"key": "db_password", "value": SECRET}), copy),
    "a document": lambda copy: plan(resource("acme_db.a", live={"text": json.dumps({"password": SECRET})}), copy),
    "a URL": lambda copy: plan(resource("acme_db.a", live={"url": f"postgres://me:{SECRET}@db/shop"}), copy),
    "an object variable": lambda copy: plan(copy, variables={"db": {"value": {"password": SECRET}}}),
    "a map variable": lambda copy: plan(copy, variables={"passwords": {"value": {"shop": SECRET}}}),
    "an output": lambda copy: plan(copy, output_changes={"db_password": output(None, SECRET)}),
    "a data source": lambda copy: with_data_source(plan(copy)),
}


@pytest.mark.parametrize("origin", ORIGINS)
def test_a_copy_is_hidden_in_the_finding_and_in_the_plan(here, origin):
    result = here.check(ORIGINS[origin](resource("acme_thing.b", {"note": "a"}, {"note": SECRET}, {"note": "a"})))
    assert result.only["summary"] == "note changed (value hidden)"
    assert "! note changes (hidden)" in result.files["markdown"]
    assert "CANARY" not in result.everything


@pytest.mark.parametrize(
    "values",
    [
        {"token_policies": ["shop-admin"]},
        {"secret_permissions": ["Get"]},
        {"auth_token_update_strategy": "ROTATE"},
        {"s3_key": "builds/3fa9c1d2e4b5a6c7.zip"},
        {"tags": {"secret_owner": "team-shop"}},
    ],
    ids=str,
)
def test_what_is_only_about_a_secret_is_shown(here, values):
    [line] = shown(here, resource("acme_thing.a", planned=values))
    assert "(hidden)" not in line


def test_a_name_elsewhere_hides_only_if_it_is_a_password(here):
    others = resource("acme_disk.a", live={"creation_token": "shop-files", "admin": [{"password": "open-sesame"}]})
    copy = resource("acme_thing.b", planned={"disk": "shop-files", "note": "open-sesame"})
    assert shown(here, others, copy) == ['+ disk = "shop-files"', "+ note = (hidden)"]


def test_another_stacks_secret_is_hidden(here):
    here.write("a/plan.json", plan(resource("acme_db.a", live={"note": SECRET}, marks={"note": True})))
    copy = resource("acme_thing.b", planned={"note": SECRET})
    here.write("b/plan.json", plan(copy, output_changes={"x": output(None, SECRET)}))
    result = here.check(None, "a/plan.json", "b/plan.json")
    assert "+ note = (hidden)" in result.files["markdown"]
    assert "CANARY" not in result.everything


def test_outputs(here):
    outputs = {
        "admin_password": output(None, "CANARY-1"),
        "environment": output("test", "prod"),
        "gone": output(1, None),
        "later": output("a", "a", after_unknown=True),
        "marked": output("CANARY-2", "CANARY-3", after_sensitive=True),
        "same": {"actions": ["no-op"], "before": 1, "after": 1},
        "settings": output(None, {"token": "CANARY-4"}),
    }
    assert shown(here, output_changes=outputs) == [
        "+ admin_password = (hidden)",
        '- environment = "test"',
        '+ environment = "prod"',
        "- gone = 1",
        '- later = "a"',
        "+ later = (known after apply)",
        "! marked changes (hidden)",
        "+ settings = (hidden)",
    ]


@pytest.mark.parametrize("setting", ["hide_plan_values", "hide_values"])
def test_values_can_be_switched_off(here, setting):
    changed = resource("acme_thing.a", live={"size": "CANARY"}, planned={"size": "CANARY2"})
    adopted = resource("acme_thing.b", live={"size": 1}, importing={"id": "CANARY"})
    lines = shown(here, changed, adopted, policy=f"{setting}: true\n", output_changes={"x": output(None, "CANARY")})
    assert lines == ["! size changes (hidden)", "# Imported from (hidden)", "+ x = (hidden)"]


def test_switching_the_plans_values_off_keeps_findings_and_approvals(here):
    before = here.check("needle").report
    after = here.check(policy="hide_plan_values: true\n").report
    assert (after["findings"], after["changes"]) == (before["findings"], before["changes"])
    assert after["diffs"] != before["diffs"]
