"""The listings of networks, their parts and load balancers."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from gate.evidence.aws.inventory.calls import Call, Caller
from gate.evidence.aws.inventory.listing import ApiObject, Detail, Listing, because, needs, tags_of
from gate.findings.compare.ip_ranges import is_world, span
from gate.model.inventory import LiveObject

_VPCS = Call("ec2", "DescribeVpcs", "Vpcs", 1000)
BALANCERS = Call("elbv2", "DescribeLoadBalancers", "LoadBalancers", 400)
_TAGS = Call("elbv2", "DescribeTags", "TagDescriptions")


def _own(caller: Caller, call: Call) -> Iterator[ApiObject]:
    """List the items, and mark those that another account shares with this one."""
    return (item | {"shared": item.get("OwnerId", caller.account) != caller.account} for item in caller.every(call))


def _part(item: ApiObject, id: str, *, aws: object = False, parent: object = False, **more: Any) -> LiveObject:
    left_out = because(other_account=item["shared"], aws=aws, parent=parent)
    live_object = LiveObject(
        id=item[id], tags=tags_of(item.get("Tags")), left_out=left_out, needs=needs(vpc=item.get("VpcId"))
    )
    return replace(live_object, **more)


def _gateway(item: ApiObject) -> LiveObject:
    return _part(
        item, "InternetGatewayId", needs=needs(vpc=[attachment["VpcId"] for attachment in item.get("Attachments", ())])
    )


def _of_default_vpc(caller: Caller, live_object: LiveObject) -> LiveObject:
    defaults = needs(vpc=[vpc["VpcId"] for vpc in caller.every(_VPCS) if vpc["IsDefault"]])
    return replace(live_object, left_out=because(aws=set(defaults) & set(live_object.needs)))


def _route_table(item: ApiObject) -> LiveObject:
    routes = item.get("Routes", ())
    return _part(
        item,
        "RouteTableId",
        parent=any(association.get("Main") for association in item.get("Associations", ())),
        needs=needs(
            vpc=item["VpcId"],
            internet_gateway=[route["GatewayId"] for route in routes if "GatewayId" in route],
            nat_gateway=[route["NatGatewayId"] for route in routes if "NatGatewayId" in route],
        ),
    )


def _group(item: ApiObject) -> LiveObject:
    peers = [
        peer.get("CidrIp") or peer["CidrIpv6"]
        for rule in item.get("IpPermissions", ())
        for peer in (*rule.get("IpRanges", ()), *rule.get("Ipv6Ranges", ()))
    ]
    exposure = "open to the internet" if any(is_world(span(peer)) for peer in peers) else None
    return _part(item, "GroupId", parent=item["GroupName"] == "default", name=item["GroupName"], exposure=exposure)


def _nat_gateway(item: ApiObject) -> LiveObject:
    addresses = [
        address["AllocationId"] for address in item.get("NatGatewayAddresses", ()) if "AllocationId" in address
    ]
    return LiveObject(
        id=item["NatGatewayId"],
        tags=tags_of(item.get("Tags")),
        created=item.get("CreateTime"),
        needs=needs(subnet=item.get("SubnetId"), vpc=item.get("VpcId"), eip=addresses),
        left_out=because(being_deleted=item["State"] in ("deleting", "deleted", "failed")),
    )


def _address(item: ApiObject) -> LiveObject:
    return LiveObject(
        id=item["AllocationId"],
        name=item["PublicIp"],
        tags=tags_of(item.get("Tags")),
        left_out=because(parent=item.get("ServiceManaged")),
    )


def _balancer(item: ApiObject) -> LiveObject:
    subnets = [zone["SubnetId"] for zone in item.get("AvailabilityZones", ())]
    return LiveObject(
        id=item["LoadBalancerArn"],
        arn=item["LoadBalancerArn"],
        name=item["LoadBalancerName"],
        created=item.get("CreatedTime"),
        needs=needs(security_group=item.get("SecurityGroups"), subnet=subnets, vpc=item.get("VpcId")),
        exposure="facing the internet" if item.get("Scheme") == "internet-facing" else None,
    )


def _balancer_tags(caller: Caller, live_object: LiveObject) -> LiveObject:
    [described] = caller.about(_TAGS, ResourceArns=[live_object.id])
    return replace(live_object, tags=tags_of(described.get("Tags")))


BALANCER_TAGS = Detail(_balancer_tags, (_TAGS,))
LISTINGS = (
    Listing(
        "aws_vpc",
        ("EC2::VPC",),
        _VPCS,
        lambda item: _part(item, "VpcId", aws=item["IsDefault"], needs=()),
        ("ec2 describe-vpcs --vpc-ids={}",),
        aliases=("aws_default_vpc",),
        items=_own,
    ),
    Listing(
        "aws_subnet",
        ("EC2::Subnet",),
        Call("ec2", "DescribeSubnets", "Subnets", 1000),
        lambda item: _part(item, "SubnetId", aws=item["DefaultForAz"]),
        ("ec2 describe-subnets --subnet-ids={}",),
        aliases=("aws_default_subnet",),
        severity="low",
        items=_own,
    ),
    Listing(
        "aws_internet_gateway",
        ("EC2::InternetGateway",),
        Call("ec2", "DescribeInternetGateways", "InternetGateways", 1000),
        _gateway,
        ("ec2 describe-internet-gateways --internet-gateway-ids={}",),
        details=(Detail(_of_default_vpc, (_VPCS,)),),
        items=_own,
    ),
    Listing(
        "aws_route_table",
        ("EC2::RouteTable",),
        Call("ec2", "DescribeRouteTables", "RouteTables", 100),
        _route_table,
        ("ec2 describe-route-tables --route-table-ids={}",),
        aliases=("aws_default_route_table", "aws_main_route_table_association.original_route_table_id"),
        items=_own,
    ),
    Listing(
        "aws_network_acl",
        ("EC2::NetworkAcl",),
        Call("ec2", "DescribeNetworkAcls", "NetworkAcls", 1000),
        lambda item: _part(item, "NetworkAclId", parent=item["IsDefault"]),
        ("ec2 describe-network-acls --network-acl-ids={}",),
        aliases=("aws_default_network_acl",),
        items=_own,
    ),
    Listing(
        "aws_security_group",
        ("EC2::SecurityGroup",),
        Call("ec2", "DescribeSecurityGroups", "SecurityGroups", 1000),
        _group,
        ("ec2 describe-security-groups --group-ids={}",),
        aliases=("aws_default_security_group",),
        items=_own,
    ),
    Listing(
        "aws_nat_gateway",
        ("EC2::NatGateway",),
        Call("ec2", "DescribeNatGateways", "NatGateways", 1000),
        _nat_gateway,
        ("ec2 describe-nat-gateways --nat-gateway-ids={}",),
    ),
    Listing(
        "aws_eip",
        ("EC2::EIP",),
        Call("ec2", "DescribeAddresses", "Addresses"),
        _address,
        ("ec2 describe-addresses --allocation-ids={}",),
        severity="low",
    ),
    Listing(
        "aws_lb",
        ("ElasticLoadBalancingV2::LoadBalancer",),
        BALANCERS,
        _balancer,
        (
            "elbv2 describe-load-balancers --load-balancer-arns={}",
            "elbv2 describe-load-balancer-attributes --load-balancer-arn={}",
            "elbv2 describe-listeners --load-balancer-arn={}",
        ),
        details=(BALANCER_TAGS,),
        aliases=("aws_alb",),
        named_by="name",
    ),
)
