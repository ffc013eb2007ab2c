"""Who created a resource that no plan holds."""

from datetime import UTC, datetime

import pytest

from gate.evidence.attribution import attribute
from gate.evidence.audit_log import Question, Search
from gate.evidence.aws.cloudtrail.creations import Creations
from gate.model.inventory import Unmanaged
from tests.support.taking_inventory import stack
from tests.support.trail import ACCOUNT, event

QUEUE = f"https://sqs.us-east-1.amazonaws.com/{ACCOUNT}/ours"


def creator(type, id, *records, created=None, region="us-east-1"):
    resource = Unmanaged(
        finding="f",
        account=ACCOUNT,
        region=region,
        type=f"aws_{type}",
        id=id,
        arn=id if id.startswith("arn:") else None,
        name=None,
        created=created,
        severity="medium",
        exposure=None,
    )
    creations, question = Creations(()), Question(datetime(2026, 1, 6, tzinfo=UTC), None)
    creations.ask(question, resource)
    for record in records:
        creations.offer(record)
    found = attribute(question, Search("", {}))
    return found.principal.rpartition("/")[2] if found.principal else found.status


def call(name, request, response=None, hour=8, by="operator"):
    return event(*name.split(), hour, by, **request) | {"responseElements": response}


@pytest.mark.parametrize(
    ("type", "id", "record"),
    [
        ("instance", "i-1", call("ec2 RunInstances", {}, {"instancesSet": {"items": [{"instanceId": "i-1"}]}})),
        ("ebs_volume", "vol-1", call("ec2 CreateVolume", {"size": "8"}, {"volumeId": "vol-1"})),
        ("vpc", "vpc-1", call("ec2 CreateVpc", {}, {"vpc": {"vpcId": "vpc-1"}})),
        ("security_group", "sg-1", call("ec2 CreateSecurityGroup", {"groupName": "a"}, {"groupId": "sg-1"})),
        ("eip", "eipalloc-1", call("ec2 AllocateAddress", {"domain": "vpc"}, {"allocationId": "eipalloc-1"})),
        (
            "nat_gateway",
            "nat-1",
            call("ec2 CreateNatGateway", {}, {"CreateNatGatewayResponse": {"natGateway": {"natGatewayId": "nat-1"}}}),
        ),
        ("s3_bucket", "ours", call("s3 CreateBucket", {"bucketName": "ours"})),
        ("kms_key", "k-1", call("kms CreateKey", {}, {"keyMetadata": {"keyId": "k-1"}})),
        ("lambda_function", "ours", call("lambda CreateFunction20150331", {"functionName": "ours"})),
        ("sqs_queue", QUEUE, call("sqs CreateQueue", {"queueName": "ours"}, {"queueUrl": QUEUE})),
        ("db_instance", "ours", call("rds RestoreDBInstanceFromDBSnapshot", {"dBInstanceIdentifier": "ours"})),
        ("dynamodb_table", "ours", call("dynamodb CreateTable", {"tableName": "ours"})),
        ("cloudwatch_log_group", "/ours", call("logs CreateLogGroup", {"logGroupName": "/ours"})),
        ("iam_role", "ours", call("iam CreateRole", {"roleName": "ours"})),
        (
            "lb",
            "arn:aws:elasticloadbalancing:::a",
            call(
                "elasticloadbalancing CreateLoadBalancer",
                {"name": "a"},
                {"loadBalancers": [{"loadBalancerArn": "arn:aws:elasticloadbalancing:::a"}]},
            ),
        ),
    ],
)
def test_the_call_that_made_it_is_named(type, id, record):
    region = "global" if type.startswith("iam") else "us-east-1"
    assert creator(type, id, record, region=region) == "operator"
    assert creator(type, id + "2", record, region=region) == "unattributable"
    assert creator(type, id, record | {"errorCode": "AccessDenied"}, region=region) == "unattributable"


def test_what_only_mentions_it_did_not_create_it():
    subnet = call("ec2 CreateSubnet", {"vpcId": "vpc-1"}, {"subnet": {"vpcId": "vpc-1"}})
    replica = call("rds CreateDBInstanceReadReplica", {"dBInstanceIdentifier": "b", "sourceDBInstanceIdentifier": "a"})
    assert creator("vpc", "vpc-1", subnet) == creator("db_instance", "a", replica) == "unattributable"


def test_a_name_that_is_used_again_and_a_create_that_is_repeated():
    first, gone, second, third = (
        call(f"s3 {verb}Bucket", {"bucketName": "b"}, hour=hour, by=by)
        for hour, (verb, by) in enumerate([("Create", "a"), ("Delete", "a"), ("Create", "b"), ("Create", "c")])
    )
    assert creator("s3_bucket", "b", first, gone, second, third) == "b"
    assert creator("s3_bucket", "b", third, created=datetime(2025, 1, 1, tzinfo=UTC)) == "unattributable"


def test_a_scan_shows_the_creator(scan, lab, faults, only):
    only("aws_sqs_queue")
    url = lab.client("sqs").create_queue(QueueName="by-hand")["QueueUrl"]
    scan.log(call("sqs CreateQueue", {"queueName": "by-hand"}, {"queueUrl": url}, hour=0))
    result = scan("--inventory=aws", prod=stack())
    [finding] = result.findings
    assert (finding["kind"], finding["attribution"]["event"]) == ("unmanaged", "CreateQueue")
    assert all("user/operator" in result.files[name] for name in ("drift-inventory.md", "drift-attribution.md"))


def test_the_creator_of_a_listener_or_a_rule_is_found_in_the_response():
    listener = f"arn:aws:elasticloadbalancing:us-east-1:{ACCOUNT}:listener/app/web/1a/2b"
    rule = f"{listener.replace('listener', 'listener-rule')}/3c"
    records = (
        call("elasticloadbalancing CreateListener", {"port": 80}, {"listeners": [{"listenerArn": listener}]}, 7, "ops"),
        call("elasticloadbalancing CreateRule", {"listenerArn": listener}, {"rules": [{"ruleArn": rule}]}, 8, "dev"),
    )
    assert (creator("lb_listener", listener, *records), creator("lb_listener_rule", rule, *records)) == ("ops", "dev")
    assert creator("lb_listener_rule", f"{rule}d", *records) == "unattributable"


def test_a_subscription_is_attributed_only_by_its_own_arn():
    topic = f"arn:aws:sns:us-east-1:{ACCOUNT}:orders"
    made, pending = (
        call("sns Subscribe", {"topicArn": topic, "protocol": "https"}, {"subscriptionArn": arn}, by=by)
        for arn, by in ((f"{topic}:1a", "ops"), ("pending confirmation", "dev"))
    )
    assert creator("sns_topic_subscription", f"{topic}:1a", made, pending) == "ops"
    assert creator("sns_topic_subscription", f"{topic}:2b", made, pending) == "ambiguous"
    assert creator("sns_topic_subscription", f"{topic}:2b", made) == "unattributable"


def test_a_permission_is_attributed_to_its_last_addition_on_that_function_and_alias():
    def permission(verb, hour, by, function="api", **more):
        request = {"functionName": function, "statementId": "all", **more}
        return call(f"lambda {verb}Permission20150331v2", request, None, hour, by)

    records = (
        permission("Add", 1, "dev"),
        permission("Remove", 2, "dev"),
        permission("Add", 3, "ops", f"arn:aws:lambda:us-east-1:{ACCOUNT}:function:api"),
        permission("Add", 4, "release", qualifier="live"),
        permission("Add", 5, "dev", "worker"),
    )
    assert [creator("lambda_permission", id, *records) for id in ("api/all", "api:live/all")] == ["ops", "release"]
