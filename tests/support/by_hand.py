"""One resource of every listed type, made without Terraform."""

import io
import json
import zipfile

from tests.support.lab import REGION

TRUST = json.dumps(
    {
        "Version": "2012-10-17",
        "Statement": [
            {"Effect": "Allow", "Principal": {"Service": "lambda.amazonaws.com"}, "Action": "sts:AssumeRole"}
        ],
    }
)
READ = '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:GetObject","Resource":"*"}]}'


def function(aws, name, role, **more):
    code = io.BytesIO()
    with zipfile.ZipFile(code, "w") as archive:
        archive.writestr("main.py", "")
    aws("lambda").create_function(
        FunctionName=name,
        Role=role,
        Runtime="python3.12",
        Handler="main.run",
        Code={"ZipFile": code.getvalue()},
        **more,
    )
    return name


def make_one_of_each(aws):
    """The import id of each, by type. It also leaves what they own: instances, volumes, a log group and so on."""
    ec2, iam, rds = aws("ec2"), aws("iam"), aws("rds")
    vpc = ec2.create_vpc(CidrBlock="10.9.0.0/16")["Vpc"]["VpcId"]
    subnet = ec2.create_subnet(VpcId=vpc, CidrBlock="10.9.1.0/24", AvailabilityZone=f"{REGION}a")["Subnet"]["SubnetId"]
    gateway = ec2.create_internet_gateway()["InternetGateway"]["InternetGatewayId"]
    ec2.attach_internet_gateway(InternetGatewayId=gateway, VpcId=vpc)
    group = ec2.create_security_group(GroupName="web", Description="web", VpcId=vpc)["GroupId"]
    address = ec2.allocate_address(Domain="vpc")["AllocationId"]
    image = ec2.describe_images(Owners=["amazon"])["Images"][0]["ImageId"]
    machine = {"ImageId": image, "InstanceType": "t3.micro"}
    [instance] = ec2.run_instances(
        **machine, MinCount=1, MaxCount=1, SubnetId=subnet, SecurityGroupIds=[group], UserData="CANARY"
    )["Instances"]
    ec2.create_launch_template(LaunchTemplateName="workers", LaunchTemplateData=machine)
    aws("autoscaling").create_auto_scaling_group(
        AutoScalingGroupName="workers",
        LaunchTemplate={"LaunchTemplateName": "workers", "Version": "1"},
        MinSize=2,
        MaxSize=2,
        VPCZoneIdentifier=subnet,
    )
    role = iam.create_role(RoleName="job", Path="/service-role/", AssumeRolePolicyDocument=TRUST)["Role"]
    for name in ("/app/by-hand", "/aws/lambda/resize"):
        aws("logs").create_log_group(logGroupName=name)
    login = {"MasterUsername": "admin1", "MasterUserPassword": "CANARY-password"}
    rds.create_db_instance(
        DBInstanceIdentifier="orders", DBInstanceClass="db.t3.micro", Engine="postgres", AllocatedStorage=20, **login
    )
    rds.create_db_cluster(DBClusterIdentifier="ledger", Engine="aurora-postgresql", **login)
    rds.create_db_instance(
        DBInstanceIdentifier="ledger-1",
        DBInstanceClass="db.r6g.large",
        Engine="aurora-postgresql",
        DBClusterIdentifier="ledger",
    )
    aws("s3").create_bucket(Bucket="by.hand")
    aws("dynamodb").create_table(
        TableName="sessions",
        KeySchema=[{"AttributeName": "id", "KeyType": "HASH"}],
        AttributeDefinitions=[{"AttributeName": "id", "AttributeType": "S"}],
        BillingMode="PAY_PER_REQUEST",
    )
    [balancer] = aws("elbv2").create_load_balancer(Name="front", Subnets=[subnet], SecurityGroups=[group])[
        "LoadBalancers"
    ]
    return {
        "aws_vpc": vpc,
        "aws_subnet": subnet,
        "aws_internet_gateway": gateway,
        "aws_route_table": ec2.create_route_table(VpcId=vpc)["RouteTable"]["RouteTableId"],
        "aws_network_acl": ec2.create_network_acl(VpcId=vpc)["NetworkAcl"]["NetworkAclId"],
        "aws_security_group": group,
        "aws_nat_gateway": ec2.create_nat_gateway(SubnetId=subnet, AllocationId=address)["NatGateway"]["NatGatewayId"],
        "aws_eip": address,
        "aws_lb": balancer["LoadBalancerArn"],
        "aws_instance": instance["InstanceId"],
        "aws_ebs_volume": ec2.create_volume(AvailabilityZone=f"{REGION}a", Size=8)["VolumeId"],
        "aws_autoscaling_group": "workers",
        "aws_lambda_function": function(aws, "resize", role["Arn"], Environment={"Variables": {"A": "CANARY"}}),
        "aws_ecr_repository": aws("ecr").create_repository(repositoryName="team/app")["repository"]["repositoryName"],
        "aws_cloudwatch_log_group": "/app/by-hand",
        "aws_s3_bucket": "by.hand",
        "aws_db_instance": "orders",
        "aws_rds_cluster": "ledger",
        "aws_dynamodb_table": "sessions",
        "aws_sqs_queue": aws("sqs").create_queue(QueueName="jobs")["QueueUrl"],
        "aws_sns_topic": aws("sns").create_topic(Name="alerts")["TopicArn"],
        "aws_iam_role": "job",
        "aws_iam_user": iam.create_user(UserName="contractor")["User"]["UserName"],
        "aws_iam_policy": iam.create_policy(PolicyName="read", PolicyDocument=READ)["Policy"]["Arn"],
        "aws_kms_key": aws("kms").create_key()["KeyMetadata"]["KeyId"],
        "aws_secretsmanager_secret": aws("secretsmanager").create_secret(Name="api", SecretString="CANARY")["ARN"],
    }
