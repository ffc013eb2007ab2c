"""The listings of buckets, databases, queues and topics."""

from collections.abc import Iterator

from msgspec.structs import replace

from gate.evidence.aws.inventory.calls import Call, Caller
from gate.evidence.aws.inventory.listing import ApiObject, Detail, Listing, because, needs, tags_from, tags_of
from gate.model.inventory import LiveObject

DATABASES = Call("rds", "DescribeDBInstances", "DBInstances")
CLUSTERS = Call("rds", "DescribeDBClusters", "DBClusters")
_TABLE = Call("dynamodb", "DescribeTable", "Table")
_BUCKET_PARTS = (
    "bucket-versioning",
    "bucket-encryption",
    "bucket-policy",
    "bucket-acl",
    "bucket-tagging",
    "bucket-lifecycle-configuration",
    "bucket-logging",
    "public-access-block",
)
# RDS lists these engines too.
_CLUSTER_TYPES = {"docdb": "aws_docdb_cluster", "neptune": "aws_neptune_cluster"}


def _buckets(caller: Caller, call: Call) -> Iterator[ApiObject]:
    for item in caller.every(call, BucketRegion=caller.region):
        if item.get("BucketRegion", caller.region) == caller.region:
            yield item | {"arn": f"arn:{caller.partition('s3')}:s3:::{item['Name']}"}


def _database(item: ApiObject, kind: str, status: str) -> LiveObject:
    groups = [group["VpcSecurityGroupId"] for group in item.get("VpcSecurityGroups", ())]
    return LiveObject(
        id=item[f"DB{kind}Identifier"],
        arn=item[f"DB{kind}Arn"],
        tags=tags_of(item.get("TagList")),
        created=item.get(f"{kind}CreateTime"),
        needs=needs(security_group=groups, kms_key=item.get("KmsKeyId")),
        left_out=because(
            being_deleted=item[status] == "deleting", parent=kind == "Instance" and item.get("DBClusterIdentifier")
        ),
        exposure="publicly accessible" if item.get("PubliclyAccessible") else None,
        import_as=_CLUSTER_TYPES.get(item["Engine"]),
    )


def _tables(caller: Caller, call: Call) -> Iterator[LiveObject]:
    return (LiveObject(id=name, arn=caller.arn("dynamodb", f"table/{name}")) for name in caller.every(call))


def _described_table(caller: Caller, live_object: LiveObject) -> LiveObject:
    table = caller.about(_TABLE, TableName=live_object.id)
    return replace(
        live_object,
        created=table.get("CreationDateTime"),
        needs=needs(kms_key=table.get("SSEDescription", {}).get("KMSMasterKeyArn")),
        left_out=because(being_deleted=table["TableStatus"] == "DELETING"),
    )


def _queues(caller: Caller, call: Call) -> Iterator[LiveObject]:
    for url in caller.every(call):
        name = url.rpartition("/")[2]
        yield LiveObject(id=url, name=name, arn=caller.arn("sqs", name))


LISTINGS = (
    Listing(
        "aws_s3_bucket",
        ("S3::Bucket",),
        Call("s3", "ListBuckets", "Buckets", 1000),
        lambda item: LiveObject(id=item["Name"], arn=item["arn"], created=item.get("CreationDate")),
        tuple(f"s3api get-{part} --bucket={{}}" for part in _BUCKET_PARTS),
        details=(tags_from(Call("s3", "GetBucketTagging", "TagSet", none=("NoSuchTagSet",)), "Bucket"),),
        named_by="bucket",
        items=_buckets,
    ),
    Listing(
        "aws_db_instance",
        ("RDS::DBInstance", "DocDB::DBInstance", "Neptune::DBInstance"),
        DATABASES,
        lambda item: _database(item, "Instance", "DBInstanceStatus"),
        ("rds describe-db-instances --db-instance-identifier={}",),
        aliases=("aws_rds_cluster_instance", "aws_docdb_cluster_instance", "aws_neptune_cluster_instance"),
        named_by="identifier",
    ),
    Listing(
        "aws_rds_cluster",
        ("RDS::DBCluster", "DocDB::DBCluster", "Neptune::DBCluster"),
        CLUSTERS,
        lambda item: _database(item, "Cluster", "Status"),
        ("rds describe-db-clusters --db-cluster-identifier={}",),
        aliases=tuple(_CLUSTER_TYPES.values()),
        named_by="cluster_identifier",
    ),
    Listing(
        "aws_dynamodb_table",
        ("DynamoDB::Table", "DynamoDB::GlobalTable"),
        Call("dynamodb", "ListTables", "TableNames"),
        lambda live_object: live_object,
        tuple(
            f"dynamodb describe-{part} --table-name={{}}" for part in ("table", "time-to-live", "continuous-backups")
        ),
        details=(
            Detail(_described_table, (_TABLE,)),
            tags_from(Call("dynamodb", "ListTagsOfResource", "Tags", optional=True), "ResourceArn", "arn"),
        ),
        aliases=("aws_dynamodb_table_replica", "aws_dynamodb_table.replica.arn"),
        named_by="name",
        items=_tables,
    ),
    Listing(
        "aws_sqs_queue",
        ("SQS::Queue",),
        Call("sqs", "ListQueues", "QueueUrls", 1000, optional=True),
        lambda live_object: live_object,
        ("sqs get-queue-attributes --attribute-names=All --queue-url={}",),
        details=(tags_from(Call("sqs", "ListQueueTags", "Tags", optional=True), "QueueUrl"),),
        named_by="name",
        severity="low",
        items=_queues,
    ),
    Listing(
        "aws_sns_topic",
        ("SNS::Topic",),
        Call("sns", "ListTopics", "Topics"),
        lambda item: LiveObject(id=item["TopicArn"], arn=item["TopicArn"], name=item["TopicArn"].rpartition(":")[2]),
        ("sns get-topic-attributes --topic-arn={}", "sns list-subscriptions-by-topic --topic-arn={}"),
        details=(tags_from(Call("sns", "ListTagsForResource", "Tags"), "ResourceArn"),),
        named_by="name",
        severity="low",
    ),
)
