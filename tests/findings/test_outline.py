"""What a scan learns of a plan besides its findings."""

import json

import pytest
from msgspec.structs import replace

from gate.findings.scan_facts import Outline
from gate.plan.read import read_plan
from gate.policy.builtin import default_policy
from tests.support.masking import SECRET, with_variable
from tests.support.plans import plan, resource, rule

ROLE = "arn:aws:iam::123456789012:role/app"


def outline(made, **settings):
    return Outline(read_plan(json.dumps(made).encode()), replace(default_policy(), **settings))


@pytest.mark.parametrize("module", ["", "module.m."])
def test_references_are_to_resources_of_the_same_module(module):
    code = {
        "net": {"references": ["acme_net.a[0].id", "acme_net.a", "var.x"]},
        "disk": [{"id": {"references": ["acme_disk.b.id"]}}],
        "text": {"constant_value": {"references": ["acme_text.c"]}},
    }
    found = outline(plan(resource(f"{module}acme_thing.a", live={"id": "a"}, code=code)))
    assert found.references(f"{module}acme_thing.a") == [f"{module}acme_net.a", f"{module}acme_disk.b"]
    assert (found.has(f"{module}acme_thing.a"), found.has("acme_thing.b")) == (True, False)
    assert found.references("acme_thing.b") == []


@pytest.mark.parametrize(
    ("type", "values", "path", "control"),
    [
        ("acme_thing", {"size": 1}, "size", False),
        ("acme_thing", {"disk": [{"encrypted": True}]}, "disk", True),
        ("acme_thing", {"disk": [{"encrypted": True, "size": 1}]}, "disk[0].size", False),
        ("aws_security_group", {"id": "a"}, "ingress[0].from_port", True),
        ("aws_security_group_rule", rule(22, "::/0"), "rule", True),
        ("aws_security_group_rule", rule(22, "::/0"), "from_port", True),
    ],
)
@pytest.mark.parametrize("side", ["live", "planned"])
def test_which_paths_are_controls(type, values, path, control, side):
    made = plan(resource(f"{type}.a", **{"planned": None} | {side: values}))
    assert outline(made).is_control(f"{type}.a", path) == control


@pytest.mark.parametrize(
    ("type", "values", "arns"),
    [
        ("aws_iam_role", {"name": "other", "arn": f"{ROLE}2"}, [f"{ROLE}2"]),
        ("aws_iam_role", {"name": "other", "arn": "arn:aws:s3:::data"}, []),
        ("aws_iam_role_policy", {"role": "app"}, [ROLE]),
        ("aws_s3_bucket_policy", {"bucket": "data"}, ["arn:*:s3:::data"]),
        ("aws_sns_topic_subscription", {"topic_arn": "arn:aws:sns:a:1:b"}, ["arn:aws:sns:a:1:b"]),
        ("acme_thing", {"arn": ROLE}, []),
    ],
)
def test_an_object_has_its_own_arn_or_its_parents(type, values, arns):
    namesakes = (
        resource(f"aws_iam_{kind}.b", live={"name": "app", "arn": ROLE.replace("role", kind)})
        for kind in ("role", "user")
    )
    assert outline(plan(resource(f"{type}.a", live=values), *namesakes)).arns(f"{type}.a") == arns


def test_an_arn_is_withheld_like_any_other_value():
    role, secret = (resource("aws_iam_role.a", live={"arn": ROLE + end}) for end in ("", SECRET))
    withheld = outline(plan(role), hide_values=True), outline(plan(role, terraform_version="0.14.0"))
    assert [one.arns("aws_iam_role.a") for one in (*withheld, outline(with_variable(secret)))] == [[], [], []]
