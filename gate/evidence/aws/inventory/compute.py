"""The listings of instances, volumes, scaling groups, functions, image repositories and log groups."""

import re
from datetime import UTC, datetime

from msgspec.structs import replace

from gate.evidence.aws.inventory.calls import Call, Caller
from gate.evidence.aws.inventory.listing import ApiObject, Detail, Listing, because, needs, tags_from, tags_of
from gate.evidence.aws.inventory.storage import CLUSTERS, DATABASES
from gate.model.inventory import LiveObject

_FUNCTIONS = Call("lambda", "ListFunctions", "Functions")
# A log group with such a name is its writer's, for as long as the writer exists.
_WRITERS = (
    (r"/aws/lambda/([^/.]+)", _FUNCTIONS, "FunctionName"),
    (r"/aws/rds/instance/([^/]+)/.+", DATABASES, "DBInstanceIdentifier"),
    (r"/aws/rds/cluster/([^/]+)/.+", CLUSTERS, "DBClusterIdentifier"),
)
# Services make these by themselves, for writers that are not listed. The first is Lambda@Edge.
_SERVICE_LOGS = re.compile(
    r"/aws/lambda/[a-z0-9-]+\.|/aws/(eks|codebuild|containerinsights|ecs/containerinsights|rds/proxy|docdb|neptune)/"
    r"|/aws/(apigateway/welcome|lambda-insights)$|/aws-glue/|RDSOSMetrics$|API-Gateway-Execution-Logs_"
)


def _operated(item: ApiObject) -> bool:
    return bool(item.get("Operator", {}).get("Managed"))


def _instance(item: ApiObject) -> LiveObject:
    groups = [group["GroupId"] for group in item.get("SecurityGroups", ())]
    return LiveObject(
        id=item["InstanceId"],
        tags=tags_of(item.get("Tags")),
        created=item.get("LaunchTime"),
        needs=needs(security_group=groups, subnet=item.get("SubnetId"), vpc=item.get("VpcId")),
        left_out=because(
            being_deleted=item["State"]["Name"] in ("shutting-down", "terminated"), parent=_operated(item)
        ),
    )


def _volume(item: ApiObject) -> LiveObject:
    return LiveObject(
        id=item["VolumeId"],
        tags=tags_of(item.get("Tags")),
        created=item.get("CreateTime"),
        needs=needs(kms_key=item.get("KmsKeyId")),
        left_out=because(
            being_deleted=item["State"] in ("deleting", "deleted"), parent=item.get("Attachments") or _operated(item)
        ),
    )


def _scaling_group(item: ApiObject) -> LiveObject:
    return LiveObject(
        id=item["AutoScalingGroupName"],
        arn=item.get("AutoScalingGroupARN"),
        tags=tags_of(item.get("Tags")),
        created=item.get("CreatedTime"),
        needs=needs(subnet=re.findall(r"[\w-]+", item.get("VPCZoneIdentifier", ""))),
        left_out=because(being_deleted=item.get("Status", "").startswith("Delet"), parent=_operated(item)),
    )


def _function(item: ApiObject) -> LiveObject:
    network = item.get("VpcConfig", {})
    return LiveObject(
        id=item["FunctionName"],
        arn=item["FunctionArn"],
        needs=needs(
            iam_role=item.get("Role"), security_group=network.get("SecurityGroupIds"), subnet=network.get("SubnetIds")
        ),
    )


def _log_group(item: ApiObject) -> LiveObject:
    return LiveObject(
        id=item["logGroupName"],
        arn=item["arn"].removesuffix(":*"),
        created=datetime.fromtimestamp(item["creationTime"] / 1000, UTC),
        needs=needs(kms_key=item.get("kmsKeyId")),
        left_out=because(aws=_SERVICE_LOGS.match(item["logGroupName"])),
    )


def _of_writer(caller: Caller, log_group: LiveObject) -> LiveObject:
    for pattern, call, key in _WRITERS:
        if named := re.fullmatch(pattern, log_group.id):
            return replace(log_group, left_out=because(parent=named[1] in caller.names(call, key)))
    return log_group


LISTINGS = (
    Listing(
        "aws_instance",
        ("EC2::Instance",),
        Call("ec2", "DescribeInstances", "Reservations", 1000),
        _instance,
        ("ec2 describe-instances --instance-ids={}",),
        aliases=("aws_spot_instance_request.spot_instance_id",),
        items=lambda caller, call: (item for group in caller.every(call) for item in group["Instances"]),
    ),
    Listing(
        "aws_ebs_volume",
        ("EC2::Volume",),
        Call("ec2", "DescribeVolumes", "Volumes", 500),
        _volume,
        ("ec2 describe-volumes --volume-ids={}",),
    ),
    Listing(
        "aws_autoscaling_group",
        ("AutoScaling::AutoScalingGroup",),
        Call("autoscaling", "DescribeAutoScalingGroups", "AutoScalingGroups", 100),
        _scaling_group,
        ("autoscaling describe-auto-scaling-groups --auto-scaling-group-names={}",),
        named_by="name",
    ),
    Listing(
        "aws_lambda_function",
        ("Lambda::Function",),
        _FUNCTIONS,
        _function,
        ("lambda get-function --function-name={}",),
        details=(tags_from(Call("lambda", "ListTags", "Tags", optional=True), "Resource", "arn"),),
        named_by="function_name",
    ),
    Listing(
        "aws_ecr_repository",
        ("ECR::Repository",),
        Call("ecr", "DescribeRepositories", "repositories", 1000),
        lambda item: LiveObject(id=item["repositoryName"], arn=item["repositoryArn"], created=item.get("createdAt")),
        ("ecr describe-repositories --repository-names={}",),
        details=(tags_from(Call("ecr", "ListTagsForResource", "tags", optional=True), "resourceArn", "arn"),),
        named_by="name",
        severity="low",
    ),
    Listing(
        "aws_cloudwatch_log_group",
        ("Logs::LogGroup",),
        Call("logs", "DescribeLogGroups", "logGroups"),
        _log_group,
        ("logs describe-log-groups --log-group-name-prefix={}",),
        details=(
            Detail(_of_writer, tuple(call for _, call, _ in _WRITERS)),
            tags_from(Call("logs", "ListTagsForResource", "tags", optional=True), "resourceArn", "arn"),
        ),
        named_by="name",
        severity="low",
    ),
)
