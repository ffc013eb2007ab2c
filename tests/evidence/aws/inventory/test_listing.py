"""Real boto3 against moto: what is listed, what is left out, and what cannot be read."""

import json
import re

import boto3
import pytest
from botocore.config import Config

from gate.evidence.aws.inventory import cloudformation
from gate.evidence.aws.inventory.types import LISTINGS
from gate.model.errors import GateError
from gate.policy.load import load_policy
from tests.simulators.aws_faults import SILENCE
from tests.support.by_hand import TRUST, make_one_of_each
from tests.support.lab import ACCOUNT, REGION
from tests.support.plans import ROOT, plan
from tests.support.taking_inventory import OTHER, held, ids, stack, take

PAGE = (ROOT / "docs/inventory.md").read_text()
PARENTS = {type for type, listing in LISTINGS.items() if not listing.children}
ALLOWED = {
    action
    for statement in json.loads(re.search(r"```json\n(.*?)```", PAGE, re.S)[1])["Statement"]
    for action in statement["Action"]
}


@pytest.fixture
def aws(aws, lab, faults):
    """For a test that makes things. Emptying moto is slow, so the others do not."""
    yield aws
    lab.reset()


def refusal(code, status=400):
    return status, json.dumps({"__type": code, "message": "CANARY"})


def xml_refusal(code, status=403):
    return status, f"<ErrorResponse><Error><Code>{code}</Code><Message>CANARY</Message></Error></ErrorResponse>"


def answer(**parts):
    return 200, json.dumps(parts)


def test_the_docs_give_every_type_and_the_least_iam_policy():
    calls = [*cloudformation.CALLS, *(call for listing in LISTINGS.values() for call in listing.calls)]
    assert {"sts:AssumeRole", *(call.permission for call in calls)} == ALLOWED
    assert [type for type in LISTINGS if f"`{type}`" not in PAGE] == []


def test_a_new_account_is_empty_and_then_each_type_is_found(aws, faults):
    ec2, iam = aws("ec2"), aws("iam")
    gateway = ec2.create_internet_gateway()["InternetGateway"]["InternetGatewayId"]
    ec2.attach_internet_gateway(InternetGatewayId=gateway, VpcId=ec2.describe_vpcs()["Vpcs"][0]["VpcId"])
    iam.create_service_linked_role(AWSServiceName="autoscaling.amazonaws.com")
    iam.create_role(
        RoleName="AWSReservedSSO_A_1", Path="/aws-reserved/sso.amazonaws.com/", AssumeRolePolicyDocument=TRUST
    )
    iam.create_role(RoleName="OrganizationAccountAccessRole", AssumeRolePolicyDocument=TRUST)
    new = take()
    assert (ids(new), new.findings, new.adoptions, new.share_under_code) == ([], (), (), None)
    # The VPC, six subnets, the gateway and three roles; the VPC's table, ACL and group.
    assert new.left_out == {"aws": 11, "parent": 3}
    assert {(one.type, one.region) for one in new.coverage} == {
        (type, "global" if type.startswith("aws_iam_") else REGION) for type in LISTINGS
    }

    made = make_one_of_each(aws)
    # moto writes the address at which it was reached into a queue's URL.
    made["aws_sqs_queue"] = f"{faults.url}/{ACCOUNT}/jobs"
    found = take()
    assert found.complete, found.unreachable
    assert sorted((one.type, one.id) for one in found.unmanaged) == sorted(made.items())
    assert made.keys() == PARENTS
    called = {call.action.replace("ListBuckets", "ListAllMyBuckets") for call in faults.calls}
    assert called - ALLOWED == {"sts:GetCallerIdentity"}
    order = [one.resource.type for one in found.adoptions]
    assert order.index("aws_vpc") < order.index("aws_subnet") < order.index("aws_instance")
    assert order.index("aws_iam_role") < order.index("aws_lambda_function")

    managed = take(*(held(f"{type}.it", id) for type, id in made.items()))
    assert {call.action.replace("ListBuckets", "ListAllMyBuckets") for call in faults.calls} - called <= ALLOWED
    assert (ids(managed), managed.under_code, managed.share_under_code) == ([], len(made), 1)


def test_keys_and_secrets_of_aws_and_those_being_deleted_are_left_out(faults, only):
    only("aws_kms_key", "aws_secretsmanager_secret")
    keys = {"1": {"KeyManager": "AWS"}, "2": {"KeyState": "PendingDeletion"}, "3": {"Origin": "EXTERNAL"}}
    usual = {"KeyManager": "CUSTOMER", "KeyState": "Enabled", "Origin": "AWS_KMS"}
    secrets = [{"OwningService": "rds"}, {"PrimaryRegion": "eu-west-1"}]
    faults.replies |= {
        "kms:ListKeys": [answer(Keys=[{"KeyId": id, "KeyArn": f"arn:{id}"} for id in keys])],
        "kms:DescribeKey": [answer(KeyMetadata=usual | key) for key in keys.values()],
        "kms:ListResourceTags": [answer(Tags=[])],
        "secretsmanager:ListSecrets": [answer(SecretList=[{"ARN": str(one), "Name": "a"} | one for one in secrets])],
    }
    inventory = take()
    assert [(one.type, one.id) for one in inventory.unmanaged] == [("aws_kms_external_key", "3")]
    assert inventory.left_out == {"aws": 2, "being_deleted": 1, "parent": 1}


def test_a_shared_vpc_is_its_owners(faults, only):
    only("aws_vpc")
    item = f"<item><vpcId>vpc-1</vpcId><isDefault>false</isDefault><ownerId>{OTHER}</ownerId></item>"
    faults.replies["ec2:DescribeVpcs"] = [
        (200, f"<DescribeVpcsResponse><vpcSet>{item}</vpcSet></DescribeVpcsResponse>")
    ]
    assert take().left_out == {"other_account": 1}


def test_the_log_group_of_a_deleted_function_is_unmanaged(aws, faults, only):
    only("aws_cloudwatch_log_group")
    aws("logs").create_log_group(logGroupName="/aws/lambda/gone")
    assert ids(take()) == ["/aws/lambda/gone"]
    faults.replies["lambda:ListFunctions"] = [refusal("AccessDeniedException", 403)]
    assert take().unreachable[0].permissions == ("lambda:ListFunctions",)


def test_a_stack_in_any_region_can_own_a_role(aws, faults, only):
    only("aws_iam_role")
    role = {"Type": "AWS::IAM::Role", "Properties": {"RoleName": "made", "AssumeRolePolicyDocument": json.loads(TRUST)}}
    boto3.Session().client("cloudformation", "eu-west-1").create_stack(
        StackName="roles", TemplateBody=json.dumps({"Resources": {"Role": role}}), Capabilities=["CAPABILITY_NAMED_IAM"]
    )
    assert take().left_out == {"cloudformation": 1}

    faults.replies["cloudformation:ListStacks@eu-west-1"] = [xml_refusal("AccessDenied")]
    forbidden = take()
    assert ids(forbidden) == ["made"]
    assert "ListStacks was denied in eu-west-1" in forbidden.notes[-1]
    assert take(policy="inventory: {regions: eu-west-1}").unreachable
    faults.replies["cloudformation:ListStacks@eu-west-1"] = [xml_refusal("InternalFailure", 500)]
    assert [one.permissions for one in take().unreachable] == [("cloudformation:ListStacks",)]


def test_what_a_deleted_stack_retained_is_unmanaged(aws, only):
    only("aws_sqs_queue")
    sqs = aws("sqs")
    stack = f"arn:aws:cloudformation:{sqs.meta.region_name}:123456789012:stack/gone/1"
    sqs.create_queue(QueueName="kept", tags={"aws:cloudformation:stack-id": stack})
    assert [id.rpartition("/")[2] for id in ids(take())] == ["kept"]


def test_tags_and_the_policy_leave_things_out(aws, only):
    only("aws_sqs_queue")
    queues = {
        "stack": {"aws:cloudformation:stack-name": "a"},
        "cluster": {"kubernetes.io/cluster/main": "owned"},
        "shared": {"kubernetes.io/cluster/main": "shared"},
        "vendor-1": {},
        "tagged": {"ManagedBy": "pulumi-1"},
        "untagged": {"ManagedBy": "hand"},
    }
    for name, tags in queues.items():
        aws("sqs").create_queue(QueueName=name, tags=tags)
    entries = ['id: "vendor-*"', 'tag: {ManagedBy: "pulumi*"}', "type: aws_sns_topic"]
    listed = ", ".join(f"{{{entry}, owner: data, reason: Theirs.}}" for entry in entries)
    inventory = take(policy=f"inventory: {{managed_elsewhere: [{listed}]}}")
    assert [id.rpartition("/")[2] for id in ids(inventory)] == ["shared", "untagged"]
    assert inventory.left_out == {"cloudformation": 1, "managed_elsewhere": 2, "parent": 1}
    assert [(use.entry.owner, use.count) for use in inventory.managed_elsewhere] == [("data", 1)] * 2 + [("data", 0)]


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ("managed_elsewhere: [{owner: a, reason: b}]", "would cover every resource"),
        ("managed_elsewhere: [{type: aws_vpc, owner: a}]", "reason"),
        ("regions: Ireland", "not a region"),
        ("accounts: 1234", "12 digits"),
    ],
)
def test_mistakes_in_the_settings_are_named(setting, said):
    with pytest.raises(GateError, match=said):
        load_policy("policy.yml", f"version: 1\ninventory: {{{setting}}}".encode())


def test_accounts_and_regions(aws, only):
    only("aws_s3_bucket", "aws_iam_user")
    aws("s3").create_bucket(Bucket="ours")
    both = f"inventory: {{accounts: [{ACCOUNT}, {OTHER}], regions: [{REGION}, eu-west-1]}}\n"
    without_role = take(policy=both)
    assert [(one.id, one.region) for one in without_role.unmanaged] == [("ours", REGION)]
    assert [one.account for one in without_role.unreachable] == [OTHER] * 3
    assert "evidence.roles" in without_role.unreachable[0].tried
    with_role = take(policy=f"{both}evidence: {{roles: {{{OTHER}: 'arn:aws:iam::{OTHER}:role/read'}}}}")
    assert (ids(with_role), len(with_role.coverage), with_role.notes) == (["ours"], 6, ())
    assert [note.rpartition(": ")[2] for note in take().notes] == [f"{ACCOUNT}.", f"{REGION}."]


def test_plans_that_name_no_place(faults, only):
    only("aws_s3_bucket", "aws_iam_user")
    inventory = take(plans={"app": plan()})
    assert [(one.account, one.type) for one in inventory.coverage] == [(ACCOUNT, "aws_iam_user")]
    assert "only IAM was listed" in inventory.notes[1]
    faults.replies["sts:GetCallerIdentity"] = [(200, "CANARY")]
    assert [one.account for one in take(plans={"app": plan()}).unreachable] == ["unknown"]
    assert len(take().unreachable) == 2


def test_pages_are_paced_and_throttling_is_retried(faults, only, monkeypatch):
    only("aws_sqs_queue")
    monkeypatch.setattr("gate.evidence.aws.inventory.calls.INTERVAL", 0.2)
    faults.replies["sqs:ListQueues"] = [
        answer(QueueUrls=["q/a"], NextToken="1"),
        refusal("RequestThrottled"),
        answer(NextToken="2"),
        answer(QueueUrls=["q/a", "q/b"]),
    ]
    inventory = take(held("aws_sqs_queue.a", "q/a"), held("aws_sqs_queue.b", "q/b"))
    assert (inventory.coverage[0].count, inventory.under_code) == (2, 2)
    calls = faults.of("sqs:ListQueues")
    assert all('"MaxResults": 1000' in call.request for call in calls)
    assert calls[-1].time - calls[0].time > 0.4
    assert faults.of("sqs:ListQueueTags") == []


FAULTS = {
    "5xx": (refusal("InternalFailure", 503), "failed (InternalFailure)"),
    "403": (refusal("AccessDeniedException", 403), "was denied"),
    "throttled": (refusal("ThrottlingException"), "was throttled"),
    "time-out": (SILENCE, "ReadTimeoutError"),
    "html": ((200, "<html>CANARY</html>"), "no usable answer"),
    "cut off": ((200, '{"QueueUrls": ["CANARY'), "no usable answer"),
    "wrong shape": ((200, '{"QueueUrls": 5, "Tags": 5}'), "no usable answer"),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("where", ["first page", "later page", "detail"])
def test_what_is_not_read_in_full_is_unreachable(faults, only, monkeypatch, fault, where):
    only("aws_sqs_queue", "aws_sns_topic")
    url, topic = "q/a", "arn:topic"
    topics = f"<ListTopicsResult><Topics><member><TopicArn>{topic}</TopicArn></member></Topics></ListTopicsResult>"
    no_tags = "<ListTagsForResourceResult><Tags/></ListTagsForResourceResult>"
    faults.replies |= {
        "sqs:ListQueues": [answer(QueueUrls=[url])],
        "sns:ListTopics": [(200, f"<ListTopicsResponse>{topics}</ListTopicsResponse>")],
        "sns:ListTagsForResource": [(200, f"<ListTagsForResourceResponse>{no_tags}</ListTagsForResourceResponse>")],
    }
    reply, said = FAULTS[fault]
    if reply == SILENCE:
        monkeypatch.setattr(
            "gate.evidence.aws.session._CONFIG", Config(read_timeout=1, retries={"total_max_attempts": 1})
        )
        only("aws_sqs_queue")
    action = "sqs:ListQueueTags" if where == "detail" else "sqs:ListQueues"
    faults.replies[action] = [answer(QueueUrls=[url], NextToken="1")] * (where == "later page") + [reply]
    inventory = take()
    [gap] = inventory.unreachable
    assert (gap.type, gap.count, gap.permissions, inventory.complete) == ("aws_sqs_queue", None, (action,), False)
    assert said in gap.tried
    assert f"{action.partition(':')[2]} in {ACCOUNT} {REGION}" in gap.tried
    assert [one.id for one in inventory.unmanaged] == [topic] * (reply != SILENCE)


@pytest.mark.parametrize("body", ["CANARY", "<html><body>CANARY</body></html>", "[1]"])
def test_no_service_reads_a_foreign_reply_as_empty(faults, body):
    for listing in LISTINGS.values():
        faults.replies[listing.call.permission.replace("ListAllMyBuckets", "ListBuckets")] = [(200, body)]
    assert {one.type for one in take().unreachable} == PARENTS


def test_endless_pages_end_with_the_budget(faults, only, monkeypatch):
    only("aws_sqs_queue", "aws_sns_topic")
    monkeypatch.setattr("gate.evidence.aws.inventory.calls.INTERVAL", 0.1)
    faults.replies["sqs:ListQueues"] = [answer(NextToken=str(number)) for number in range(1000)]
    inventory = take(policy="inventory: {time_budget: 1}")
    assert ["Raise inventory.time_budget" in one.tried for one in inventory.coverage] == [True, True]


def test_what_is_deleted_while_listing_is_not_reported(faults, only):
    only("aws_dynamodb_table")
    faults.replies["dynamodb:ListTables"] = [answer(TableNames=["gone"])]
    assert ids(take()) == []


def test_a_group_open_to_the_world_is_high(aws, only):
    only("aws_security_group")
    group = aws("ec2").create_security_group(GroupName="ssh", Description="ssh")["GroupId"]
    [before] = take().findings
    aws("ec2").authorize_security_group_ingress(
        GroupId=group, IpProtocol="tcp", FromPort=22, ToPort=22, CidrIp="0.0.0.0/0"
    )
    [after] = take(plans={"renamed": stack()}).findings
    assert (before.kind, before.stack, before.severity, after.severity) == ("unmanaged", "app", "medium", "high")
    assert after.summary == f"{group} is live in {ACCOUNT} {REGION}, open to the internet, and in no plan"
    assert (after.id, after.digest == before.digest) == (before.id, False)


def test_an_error_without_a_code_is_no_empty_list(faults, only):
    only("aws_eip")
    faults.replies["ec2:DescribeAddresses"] = [(400, "<Response><Errors><Error><Code/></Error></Errors></Response>")]
    assert [one.type for one in take().unreachable] == ["aws_eip"]
