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
