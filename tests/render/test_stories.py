"""Findings with one cause are told together, and each is offered only the ways out that apply to it."""

import re

import pytest

from tests.support.plans import document, plan, resource
from tests.support.snapshots import assert_snapshot


def deleted(address):
    return resource(address, live={"name": address}, planned=None)


def headings(result):
    return re.findall("(?m)^Together: (.*)", result.files["text"])


def test_what_one_module_loses_is_one_story(here):
    gone = ("module.vpc.aws_eip.nat", "module.vpc.aws_nat_gateway.this", "module.db.aws_db_instance.this", "aws_vpc.a")
    result = here.check(plan(*map(deleted, gone)))
    assert headings(result) == ["2 findings from the changes in module.vpc"]
    assert len(result.findings) == 4
    assert_snapshot("story.md", result.files["markdown"])


def test_what_is_attached_to_one_resource_is_one_story(here):
    def attached(address, parent, values):
        code = {name: {"constant_value": value} for name, value in values.items()}
        return resource(address, planned=values, code=code | {"bucket": {"references": [f"{parent}.id", parent]}})

    def public(name):
        return {"policy": document({"Action": "s3:GetObject", "Resource": f"arn:aws:s3:::{name}/*", "Principal": "*"})}

    made = plan(
        attached("aws_s3_bucket_policy.a", "aws_s3_bucket.a", public("a")),
        attached("aws_s3_bucket_public_access_block.a", "aws_s3_bucket.a", {"block_public_policy": False}),
        attached("aws_s3_bucket_policy.b", "aws_s3_bucket.b", public("b")),
    )
    result = here.check(made)
    assert (len(result.findings), headings(result)) == (3, ["2 findings about aws_s3_bucket.a"])


def test_drift_and_the_replacement_that_it_forces_are_one_story(here):
    sides = {"size": 10}, {"size": 25}, {"size": 10}
    result = here.check(plan(resource("acme_db.a", *sides, actions=["delete", "create"], replace_paths=[["size"]])))
    assert headings(result) == ["2 findings about acme_db.a"]


def test_drift_that_only_shares_a_module_or_a_name_is_not_one_story(here):
    sides = {"id": "shop", "size": 1}, {"id": "shop", "size": 2}
    result = here.check(plan(resource("module.a.acme_db.a", *sides), resource("module.a.acme_net.a", *sides)))
    assert (len(result.findings), headings(result)) == (2, [])


@pytest.mark.parametrize(
    ("sides", "said", "not_said"),
    [
        (({"size": 1}, {"size": 2}), "Undo it, declare it or accept it.", "revert would"),
        (({"password": "a1"}, {"password": "b2"}), "Undo it or declare it.", "accept it"),
        (({"size": 1}, {"size": 2}, {"size": 1}), "put it in the code", "accept it"),
        (({"size": 1}, {"size": 2}, None), "destroys the object", "put it in the code"),
        (({"size": 1}, None, {"size": 1}), "take it out of the code", "put it in the code"),
    ],
)
def test_only_the_ways_out_that_apply_are_offered(here, sides, said, not_said):
    comment = here.check(plan(resource("acme_db.a", *sides))).files["markdown"]
    assert said in comment
    assert not_said not in comment
