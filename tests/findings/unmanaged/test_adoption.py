"""Sorting, placing and naming live objects, with no AWS in between."""

import json
from datetime import UTC, datetime

import pytest
from msgspec import to_builtins
from msgspec.structs import replace

from gate.evidence.aws.inventory.declared import declared_in, locations_of
from gate.findings.unmanaged.classify import Holdings, Sorter, as_finding, doubts, finding_id, showable, why_withheld
from gate.findings.unmanaged.import_plan import adopt, import_block
from gate.model.inventory import LiveObject
from gate.model.policy import ManagedElsewhere
from gate.plan.read import read_plan
from tests.support.lab import ACCOUNT, REGION
from tests.support.plans import resource
from tests.support.snapshots import assert_snapshot
from tests.support.taking_inventory import OTHER, held, stack

FAR = "eu-west-1"
SHOWN = ("id", "stack", "kind", "address", "type", "severity", "summary", "digest")
VPC, KEY = "vpc-0000000a", "aws_kms_key"


def live(type="aws_subnet", id="subnet-0000000a", **fields):
    return LiveObject(type=type, id=id, **{"account": ACCOUNT, "region": REGION} | fields)


def read(plans):
    plans = {name: read_plan(json.dumps(one).encode()) for name, one in plans.items()}
    declared = {name: list(declared_in(name, one)) for name, one in plans.items()}
    places = {name: locations_of(one, declared[name]) for name, one in plans.items()}
    return plans, [one for own in declared.values() for one in own], places


def adoptions(*objects, **plans):
    plans, declared, places = read(plans or {"app": stack()})
    return list(adopt(objects, plans, declared, Holdings(declared), places, showable(plans.values())))


def placed(*objects, **plans):
    last = adoptions(*objects, **plans)[-1]
    return last.stack, last.module, last.guess


def standing(one, *resources, elsewhere=(), **top):
    plans, declared, places = read({"app": stack(*resources, **top)})
    return Sorter(plans, Holdings(declared), places, elsewhere).ownership(one)


IN_VPC = live(needs=(("aws_vpc", VPC),))
ROLE = live("aws_iam_role", "worker", region="global", arn=f"arn:aws:iam::{ACCOUNT}:role/worker")


def test_every_word_of_each_kind_of_adoption():
    bucket = live("aws_s3_bucket", "assets", tags={"Name": "Assets", "Team": "web"}, exposure="public", severity="high")
    foreign = live(account=OTHER, read_with=(("aws", "ec2", "a b"),), created=datetime(2026, 1, 1, tzinfo=UTC))
    objects = IN_VPC, ROLE, bucket, foreign, live("aws_vpc", "vpc-2", region=FAR), replace(ROLE, account=OTHER)
    plans = {
        "net": stack(held("module.net.aws_vpc.main", VPC), held("aws_s3_bucket.logs", "logs", tags={"Team": "web"})),
        "app": stack(resource("aws_iam_role.worker", planned={"name": "worker"})),
    }
    found = [
        {"adoption": to_builtins(one), "finding": {key: getattr(as_finding(one), key) for key in SHOWN}}
        for one in adoptions(*objects, **plans)
    ]
    assert_snapshot("adoptions.json", json.dumps(found, indent=1) + "\n")


@pytest.mark.parametrize(
    ("one", "resources", "expected"),
    [
        (live(), [held("aws_subnet.a", "subnet-0000000a")], "under_code"),
        (live(), [held("aws_subnet.a", "subnet-0000000a", region=FAR)], "unmanaged"),
        (live(), [resource("aws_subnet.a", live={"id": "subnet-0000000a"})], "under_code"),
        (live("aws_s3_bucket", "b"), [held("aws_s3_bucket.a", "b", region=FAR, account=OTHER)], "under_code"),
        (live(arn="arn:x"), [held("aws_subnet.a", "other", arn="arn:x", region=FAR)], "under_code"),
        (ROLE, [held("aws_iam_role.a", "worker")], "under_code"),
        (ROLE, [held("aws_iam_role.a", "worker", account=OTHER)], "unmanaged"),
        (ROLE, [held("aws_iam_role.a", "worker", change={"planned": None, "actions": ["forget"]})], "being_forgotten"),
        (live(left_out="aws"), [], "aws"),
        (live(tags={"aws:cloudformation:stack-id": "a"}), [], "cloudformation"),
        (live(tags={"aws:cloudformation:stack-name": "a"}), [], "cloudformation"),
        (live(tags={"kubernetes.io/cluster/a": "owned"}), [], "parent"),
        (live(tags={"kubernetes.io/cluster/a": "shared"}), [], "unmanaged"),
        (live(created=datetime(2099, 1, 1, tzinfo=UTC)), [], "unmanaged"),
        (live(created=datetime(2099, 1, 2, tzinfo=UTC)), [], "newer_than_plan"),
        (live(created=datetime(2099, 1, 2, tzinfo=UTC), account=OTHER), [], "unmanaged"),
    ],
)
def test_where_an_object_stands(one, resources, expected):
    assert standing(one, *resources) == expected


@pytest.mark.parametrize(
    ("entry", "covers"),
    [
        ({"type": "aws_docdb_*"}, True),
        ({"type": "aws_rds_cluster"}, False),
        ({"id": "arn:*"}, True),
        ({"id": "other"}, False),
        ({"tag": {"Team": "da*"}}, True),
        ({"tag": {"Team": "web"}}, False),
        ({"tag": {"Team": "data", "Tool": "*"}}, False),
    ],
)
def test_all_that_an_entry_gives_must_match(entry, covers):
    one = live("aws_rds_cluster", "docs", import_as="aws_docdb_cluster", arn="arn:docs", tags={"Team": "data"})
    elsewhere = [ManagedElsewhere(owner="data", reason="Pulumi.", **entry)]
    assert standing(one, elsewhere=elsewhere) == ("managed_elsewhere" if covers else "unmanaged")


def test_what_is_said_of_plans_that_fall_short():
    plans, _, _ = read({"b": stack(complete=False), "a": stack(complete=False, timestamp=None), "c": stack()})
    until = ", and scan again. Until then nothing is called unmanaged, and no import is proposed."
    assert [
        why_withheld(*given) for given in ((plans, ["y", "x"]), (plans, []), ({}, []), ({"c": plans["c"]}, []))
    ] == [
        f"There is no plan for x, y. Plan every stack{until}",
        f"The plan for a, b covers only part of the stack. Plan without -target or -exclude{until}",
        f"No plan was given. Plan every stack{until}",
        None,
    ]
    assert [text[:15] for text in doubts(plans)] == ["The plan for a "]


def test_a_name_is_hidden_if_any_plan_knows_it_or_it_looks_like_a_token():
    secret = held("aws_db_instance.a", "a", password="hunter22", change={"marks": {"password": True}})
    may_show = showable(read({"a": stack(), "b": stack(secret)})[0].values())
    assert [may_show(text) for text in ("web", "db hunter22", "A" * 20, "A" * 19)] == [True, False, False, True]


def test_each_account_region_type_and_id_is_another_finding():
    others = live(account=OTHER), live(region=FAR), live("aws_vpc"), live(id="subnet-b")
    assert len({finding_id(one) for one in (live(), *others)}) == 5


def test_the_strongest_tie_decides():
    named = live("aws_lb", "arn:lb", name="web", needs=(("aws_vpc", VPC),))
    plans = {
        "c": stack(resource("module.m.aws_lb.web", planned={"name": "web", "region": REGION})),
        "b": stack(held("module.n.aws_vpc.main", VPC)),
        "a": stack(held("module.o.aws_lb_listener.a", "a", load_balancer_arn="arn:lb")),
    }
    assert placed(named, **plans) == ("c", "module.m", False)
    del plans["c"]
    assert placed(named, **plans) == ("b", "module.n", False)
    del plans["b"]
    assert placed(named, **plans) == ("a", "module.o", False)


@pytest.mark.parametrize(
    "tied",
    [
        lambda module: held(f"{module}aws_vpc.main", VPC),
        lambda module: resource(f"{module}aws_iam_role.worker", planned={"name": "worker"}),
    ],
)
def test_a_tie_to_two_stacks_is_a_guess_at_the_likelier(tied):
    one = replace(ROLE, needs=(("aws_vpc", VPC),), tags={"Team": "web"})
    likelier = stack(tied("module.b."), held("aws_sns_topic.a", "a", tags={"Team": "web"}))
    [adoption] = adoptions(one, a=stack(tied("module.a.")), b=likelier)
    assert (adoption.stack, adoption.module, adoption.guess) == ("b", "module.b", True)
    assert adoption.reason.endswith(". Another stack has such a link too, so this is a guess.")


def test_what_is_no_tie():
    planned_far_away = stack(resource("aws_lb.web", planned={"name": "web"}), region=FAR)
    assert placed(live("aws_lb", "arn:lb", name="web"), a=planned_far_away, b=stack()) == ("b", "", True)
    leaving = held("aws_vpc.main", VPC, change={"planned": None, "actions": ["forget"]})
    assert placed(IN_VPC, a=stack(), b=stack(leaving)) == ("a", "", True)
    assert placed(live(needs=((KEY, "k"),)), a=stack(), b=stack(held(f"{KEY}.k", "k"))) == ("a", "", True)
    far_user = held("aws_instance.a", "i-1", subnet_id="subnet-0000000a", region=FAR)
    assert placed(live(), a=stack(), b=stack(far_user)) == ("a", "", True)


def test_it_follows_what_it_needs_unless_that_is_a_key():
    for type, expected in (("aws_vpc", ("b", "module.m", False)), (KEY, ("a", "", True))):
        user = held("module.m.aws_flow_log.a", "fl-1", target="arn:first")
        first, second = live(type, "first", arn="arn:first"), live("aws_eip", "second", needs=((type, "arn:first"),))
        assert placed(second, first, a=stack(), b=stack(user)) == expected
    assert adoptions(IN_VPC, live("aws_vpc", VPC))[1].reason == f"It depends on {VPC}, which goes there."
    assert adoptions(IN_VPC, live("aws_vpc", VPC))[1].guess


@pytest.mark.parametrize(
    ("needed", "after"),
    [({}, True), ({"region": "global"}, True), ({"region": FAR}, False), ({"account": OTHER}, False)],
)
def test_it_comes_after_what_it_needs_in_its_own_place(needed, after):
    vpc = live("aws_vpc", VPC, **needed)
    assert [one.after for one in adoptions(IN_VPC, vpc) if one.after] == [(finding_id(vpc),)] * after


def test_a_guess_goes_by_region_then_tags_then_type():
    tags = dict.fromkeys("ABCD", "x")
    subnets = [held(f"module.{name}.aws_subnet.a", name) for name in ("one", "two")]
    plans = {"d": stack(held("aws_vpc.a", "a", tags=tags, region=FAR), region=FAR), "a": stack()}
    assert placed(live(tags=tags), **plans) == ("a", "", True)
    plans["b"] = stack(subnets[0])
    assert placed(live(tags=tags), **plans) == ("b", "module.one", True)
    plans["c"] = stack(*subnets, held("aws_vpc.a", "a", tags=tags))
    [adoption] = adoptions(live(tags=tags), **plans)
    assert (adoption.stack, adoption.module) == ("c", "")
    assert adoption.reason.endswith("has the same tags (A, B, C), and holds 2 of this type.")


@pytest.mark.parametrize(
    ("module", "outer", "kept"),
    [("module.a.module.b", "./a", True), ("module.a.module.b", "acme/a/aws", False), ("module.a[0]", "./a", False)],
)
def test_a_module_must_be_local_and_single_all_the_way(module, outer, kept):
    made = stack(held(f"{module}.aws_vpc.main", VPC))
    made["configuration"]["root_module"]["module_calls"]["a"]["source"] = outer
    assert placed(IN_VPC, app=made, other=stack(held(f"{module}.aws_vpc.main", "x"))) == ("app", module * kept, False)


def test_two_stacks_that_call_one_folder_share_it():
    plans = {"a": stack(held("module.m.aws_vpc.main", VPC)), "b": stack(held("module.m.aws_vpc.main", "x"))}
    for made in plans.values():
        made["configuration"]["root_module"]["module_calls"]["m"]["source"] = "../shared"
    assert placed(IN_VPC, **plans) == ("a", "", False)
    assert adoptions(IN_VPC, **plans)[0].reason.endswith("so it goes to the root module.")
    assert placed(IN_VPC, a=plans["a"]) == ("a", "module.m", False)


@pytest.mark.parametrize(
    ("fields", "name"),
    [
        ({"tags": {"Name": "My Web!"}, "name": "other"}, "my_web"),
        ({"tags": {"Name": "!"}, "name": "10.0.0.1"}, "r_10_0_0_1"),
        ({"id": "a b " * 30}, "a_b_" * 11 + "a_b"),
    ],
)
def test_the_name_in_the_code(fields, name):
    assert adoptions(live(**fields))[0].address == f"aws_subnet.{name}"


@pytest.mark.parametrize("only_in", ["configuration", "prior_state", None])
def test_a_name_that_the_stack_has_gets_a_suffix(only_in):
    made = stack(held("aws_subnet.web", "subnet-1"))
    if only_in == "configuration":
        made["prior_state"]["values"]["root_module"]["resources"].pop()
    else:
        made["configuration"]["root_module"]["resources"].pop()
        made["prior_state"]["values"]["root_module"]["resources"][-1]["mode"] = "managed" if only_in else "data"
    one = live(name="web")
    assert adoptions(one, app=made)[0].address == "aws_subnet.web" + (f"_{finding_id(one)}" if only_in else "")
    assert {each.address == "aws_subnet.web" for each in adoptions(one, replace(one, id="subnet-b"))} == {False}


def test_an_id_is_only_text_in_the_block():
    escaped = r'"A\u0022\u005c\u0060$\u007bx}%\u007b{\u000a\uffff\U00010000"'
    assert import_block("a.b", 'A"\\`${x}%{{\n\uffff\U00010000') == f"import {{\n  to = a.b\n  id = {escaped}\n}}\n"


def test_a_tag_that_looks_secret_is_in_no_name_and_no_reason():
    token = "CANARY0123456789abcdefghij"
    tags = {"Name": token, token: "x"}
    made = stack(*(held(f"aws_subnet.{name}", name, tags=tags) for name in "ab"))
    [adoption] = adoptions(live(tags=tags), app=made)
    assert "canary" not in repr(adoption).lower()
    assert adoption.reason.endswith("has the same tags (Name), and holds 2 of this type.")
