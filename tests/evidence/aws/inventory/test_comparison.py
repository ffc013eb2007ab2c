"""What the plans account for, and where the rest should go."""

import json
import shlex

import pytest

from tests.support.lab import ACCOUNT, REGION
from tests.support.plans import plan, recorded_case, resource
from tests.support.taking_inventory import LATER, OTHER, held, ids, stack, take

NAME = "/app/web"
GROUP = "aws_cloudwatch_log_group"
ARN = f"arn:aws:logs:{REGION}:{ACCOUNT}:log-group:{NAME}"
HERE = f"inventory: {{accounts: {ACCOUNT}, regions: {REGION}}}\n"


def log_groups(faults, *names, **tags):
    listed = [{"logGroupName": name, "arn": ARN.replace(NAME, name) + ":*", "creationTime": 1.7e12} for name in names]
    faults.replies["logs:DescribeLogGroups"] = [(200, json.dumps({"logGroups": listed}))]
    faults.replies["logs:ListTagsForResource"] = [(200, json.dumps({"tags": tags}))]


@pytest.fixture
def group(faults, only):
    only(GROUP)
    log_groups(faults, NAME, Team="web")


@pytest.fixture(scope="module")
def made_network(aws):
    vpc = aws("ec2").create_vpc(CidrBlock="10.9.0.0/16")["Vpc"]["VpcId"]
    return vpc, aws("ec2").create_subnet(VpcId=vpc, CidrBlock="10.9.1.0/24")["Subnet"]["SubnetId"]


@pytest.fixture
def network(made_network, faults, only):
    only("aws_vpc", "aws_subnet")
    return made_network


def read_only(one):
    one["head"]["mode"] = one["change"]["mode"] = "data"
    return one


@pytest.mark.parametrize(
    ("declared", "managed"),
    [
        (held(f"{GROUP}.a", NAME), True),
        (held("awscc_logs_log_group.a", NAME), True),
        (held("awscc_logs_log_group.a", NAME, account=OTHER), False),
        (held("awscc_logs_log_stream.a", f"{NAME}|stream"), False),
        (held(f"{GROUP}.a", NAME, change={"importing": {"id": NAME}}), True),
        (held(f"{GROUP}.a", NAME, change={"planned": None, "row": {"deposed": "1"}}), True),
        (resource(f"{GROUP}.before_version_6", live={"id": NAME, "arn": ARN}), True),
        (resource(f"{GROUP}.nowhere", live={"id": NAME}), True),
        (resource(f"{GROUP}.before_version_6", live={"id": NAME, "arn": ARN.replace("us-east", "eu-west")}), False),
        (held(f"{GROUP}.a", NAME, region="eu-west-1"), False),
        (held(f"{GROUP}.a", NAME, account=OTHER), False),
        (held("aws_ssm_parameter.a", NAME), False),
        (read_only(held(f"{GROUP}.a", NAME)), False),
    ],
)
def test_only_the_same_object_is_under_code(group, declared, managed):
    made = stack(declared)
    for item in made["prior_state"]["values"]["root_module"]["resources"][1:]:
        item["deposed_key"] = declared["change"].get("deposed")
    made["resource_changes"] += [resource(f"{GROUP}.a", live=None, planned={})["change"]] * (
        "deposed" in declared["change"]
    )
    inventory = take(plans={"app": made}, policy=HERE)
    assert (ids(inventory), inventory.share_under_code) == (([], 1) if managed else ([NAME], 0))


def test_alias_types_count(network, aws):
    vpc, _ = network
    [default] = [one["VpcId"] for one in aws("ec2").describe_vpcs()["Vpcs"] if one["IsDefault"]]
    inventory = take(held("aws_default_vpc.it", default), held("aws_vpc.it", vpc))
    assert (inventory.under_code, inventory.share_under_code) == (2, 2 / 3)


def test_a_refresh_only_plan_has_the_whole_state(group):
    made = stack(held(f"{GROUP}.a", NAME), resource_changes=[])
    assert take(plans={"app": made}).under_code == 1
    assert take(plans={"app": recorded_case("refresh-only")}).withheld is None


def test_what_is_forgotten_is_neither_unless_another_stack_takes_it(group):
    leaving = stack(held(f"{GROUP}.a", NAME, change={"planned": None, "actions": ["forget"]}))
    assert take(plans={"old": leaving}).left_out == {"being_forgotten": 1}
    assert take(plans={"old": leaving, "new": stack(held(f"{GROUP}.a", NAME))}).under_code == 1


def test_what_is_newer_than_a_plan_waits_for_the_next_scan(group):
    old = "2020-01-01T00:00:00Z"
    assert take(plans={"a": stack(), "b": stack(timestamp=old)}).left_out == {"newer_than_plan": 1}
    assert ids(take(plans={"a": stack(), "b": stack(account=OTHER, timestamp=old)}, policy=HERE)) == [NAME]
    assert "has no timestamp" in take(plans={"a": stack(timestamp=None)}).notes[-1]


@pytest.mark.parametrize(
    ("plans", "missing", "said"),
    [
        ({"app": stack()}, ["envs/prod"], "no plan for envs/prod"),
        ({"app": stack(complete=False)}, [], "plan for app covers only part"),
        ({}, [], "No plan was given"),
    ],
)
def test_without_every_plan_nothing_is_unmanaged(group, plans, missing, said):
    inventory = take(plans=plans, missing=missing, policy=HERE)
    assert said in inventory.withheld
    assert (inventory.unmanaged, inventory.findings, inventory.adoptions) == ((), (), ())
    assert (inventory.coverage[0].count, inventory.share_under_code, inventory.complete) == (1, None, False)


def test_it_goes_to_the_stack_and_module_of_its_vpc(network):
    vpc, subnet = network
    plans = {"app": stack(held("aws_subnet.a", "subnet-1")), "net": stack(held("module.net.aws_vpc.main", vpc))}
    [adoption] = take(plans=plans).adoptions
    in_root = f"aws_subnet.{subnet.replace('-', '_')}"
    assert (adoption.stack, adoption.module, adoption.guess) == ("net", "module.net", False)
    assert adoption.reason == "It depends on module.net.aws_vpc.main."
    assert adoption.block == f'import {{\n  to = module.net.{in_root}\n  id = "{subnet}"\n}}\n'
    read, generate, move, _, _ = adoption.steps
    assert read.commands == (f"aws ec2 describe-subnets --subnet-ids={subnet} --region={REGION}",)
    assert (f"to = {in_root}\n" in generate.hcl, move.hcl) == (True, adoption.block)


@pytest.mark.parametrize(
    ("module", "source", "other_source"),
    [
        ("module.net[0]", "./net", "./net"),
        ("module.net", "terraform-aws-modules/vpc/aws", "./net"),
        ("module.net", "../modules/net", "../modules/net"),
    ],
)
def test_a_shared_or_foreign_module_is_left_alone(network, module, source, other_source):
    plans = {"a": stack(held(f"{module}.aws_vpc.main", network[0])), "b": stack(held("module.net.aws_vpc.main", "x"))}
    for made, where in zip(plans.values(), (source, other_source), strict=True):
        made["configuration"]["root_module"]["module_calls"]["net"]["source"] = where
    [adoption] = take(plans=plans).adoptions
    assert (adoption.stack, adoption.module) == ("a", "")
    assert "goes to the root module" in adoption.reason


def test_what_depends_on_another_follows_it(network):
    user = held("aws_flow_log.it", "fl-1", vpc_id=network[0])
    vpc, subnet = take(plans={"a": stack(held("aws_subnet.a", "subnet-1")), "b": stack(user)}).adoptions
    assert (vpc.stack, vpc.reason, vpc.after) == ("b", "aws_flow_log.it refers to it.", ())
    assert (subnet.stack, subnet.after) == ("b", (vpc.resource.finding,))


def test_a_guess_says_so_and_stays_in_the_account(group):
    tags = {"Team": "web"}
    foreign = stack(held(f"{GROUP}.a", "a", account=OTHER, tags=tags, kms=ARN), account=OTHER)
    plans = {"a": stack(), "b": stack(held(f"{GROUP}.a", "a", tags=tags)), "other": foreign}
    [adoption] = take(plans=plans, policy=HERE).adoptions
    assert (adoption.stack, adoption.guess) == ("b", True)
    assert adoption.reason.endswith("same account and region, and has the same tags (Team), and holds 1 of this type.")
    alone = take(plans={"other": foreign}, policy=HERE)
    assert (alone.adoptions[0].stack, alone.findings[0].stack) == (None, "(new stack)")


def test_a_stack_in_another_region_needs_the_region_in_the_id_or_a_provider(group):
    [adoption] = take(plans={"app": stack(region="eu-west-1")}, policy=HERE).adoptions
    assert adoption.import_id == f"{NAME}@{REGION}"
    old = plan(resource("aws_sns_topic.a", live={"arn": f"arn:aws:sns:eu-west-1:{ACCOUNT}:a"}), timestamp=LATER)
    [adoption] = take(plans={"app": old}, policy=HERE).adoptions
    assert (adoption.import_id, "provider = aws.ALIAS" in adoption.steps[1].text) == (NAME, True)


def test_what_the_plan_would_create_is_imported_to_that_address(group):
    address = f'module.app["x"].{GROUP}.logs'
    [adoption] = take(resource(address, planned={"name": NAME, "region": REGION})).adoptions
    assert (adoption.address, adoption.guess) == (address, False)
    assert "generate-config-out" not in str(adoption.steps)


def test_names_clash_with_nothing(group, faults):
    log_groups(faults, NAME, "app-web", "1st", "/")
    adoptions = take(held(f"{GROUP}.r_1st", "other")).adoptions
    assert {one.resource.id: one.address.replace(one.resource.finding, "ID") for one in adoptions} == {
        NAME: f"{GROUP}.app_web_ID",
        "app-web": f"{GROUP}.app_web_ID",
        "1st": f"{GROUP}.r_1st_ID",
        "/": f"{GROUP}.r_ID",
    }


@pytest.mark.parametrize("name", ["password=CANARY", "ghp_CANARY0123456789abcdefghij", "db CANARY-in-the-plan"])
def test_a_name_that_looks_secret_is_not_carried(group, faults, name):
    log_groups(faults, NAME, Name=name, Other="CANARY")
    secret = held("aws_db_instance.a", "a", password="CANARY-in-the-plan", change={"marks": {"password": True}})
    assert take(secret).unmanaged[0].name is None


def test_a_name_is_used_unless_values_are_hidden(group, faults):
    log_groups(faults, NAME, Name='Web "${x}"\n}')
    assert take().adoptions[0].address == f"{GROUP}.web_x"
    assert take(policy="hide_values: true").adoptions[0].address == f"{GROUP}.app_web"


def test_an_id_stays_one_word_in_a_command(group, faults):
    id = "-a '$(b)' {0}\n; c"
    log_groups(faults, id)
    [command] = take().adoptions[0].steps[0].commands
    assert shlex.split(command)[3:] == [f"--log-group-name-prefix={id}", f"--region={REGION}"]
