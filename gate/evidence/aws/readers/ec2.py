"""Reads security groups and their rules as they are live."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from gate.evidence.aws.readers.interface import Client, Reader, every, first, within
from gate.model.plan import Values

_DIRECTIONS = {"ingress": "IpPermissions", "egress": "IpPermissionsEgress"}
_PROTOCOLS = {"all": "-1", "1": "icmp", "6": "tcp", "17": "udp", "58": "icmpv6"}
# A block's field, then the list and the key under which EC2 has it.
_RANGES = (
    ("cidr_blocks", "IpRanges", "CidrIp"),
    ("ipv6_cidr_blocks", "Ipv6Ranges", "CidrIpv6"),
    ("prefix_list_ids", "PrefixListIds", "PrefixListId"),
)
_LISTS = ("cidr_blocks", "ipv6_cidr_blocks", "prefix_list_ids", "security_groups")


class _Grant(NamedTuple):
    """One peer on one range of ports. EC2 and the provider group these differently."""

    protocol: str
    from_port: int
    to_port: int
    description: str
    field: str
    peer: str


def _protocol(name: Any) -> str:
    return _PROTOCOLS.get(str(name).lower(), str(name).lower())


def _traffic(protocol: Any, from_port: int | None, to_port: int | None) -> tuple[str, int, int]:
    name = _protocol(protocol)
    # EC2 drops the ports of a protocol that has none.
    return (name, from_port or 0, to_port or 0) if name in ("tcp", "udp", "icmp", "icmpv6") else (name, 0, 0)


def _live_grants(group: Values, direction: str) -> Iterator[_Grant]:
    for rule in group.get(_DIRECTIONS[direction], ()):
        traffic = _traffic(rule["IpProtocol"], rule.get("FromPort"), rule.get("ToPort"))
        for field, items, key in _RANGES:
            for item in rule.get(items, ()):
                yield _Grant(*traffic, item.get("Description", ""), field, item[key])
        for pair in rule.get("UserIdGroupPairs", ()):
            peer = (
                ("self", "")
                if pair["GroupId"] == group["GroupId"]
                else ("security_groups", _peer(pair, group["OwnerId"]))
            )
            yield _Grant(*traffic, pair.get("Description", ""), *peer)


def _peer(pair: Values, owner: str) -> str:
    account = pair.get("UserId")
    return f"{account}/{pair['GroupId']}" if account and account != owner else str(pair["GroupId"])


def _bare(grant: _Grant) -> _Grant:
    """Drop the account from a peer group's id. The id is unique without it, and the code may or may not give it."""
    return grant._replace(peer=grant.peer.rpartition("/")[2]) if grant.field == "security_groups" else grant


def _stored_grants(block: Values, group_id: str) -> set[_Grant]:
    traffic = _traffic(block["protocol"], block.get("from_port"), block.get("to_port"))
    peers = [(field, peer) for field in _LISTS for peer in block.get(field) or ()]
    if block.get("self"):
        peers.append(("security_groups", group_id))
    grants = (_bare(_Grant(*traffic, block.get("description") or "", *peer)) for peer in peers)
    return {grant._replace(field="self", peer="") if grant.peer == group_id else grant for grant in grants}


def _blocks(group: Values, direction: str, stored: list[Values]) -> list[Values]:
    """Like the provider, keeps each stored block that still holds, and groups the rest by ports and description."""
    live = list(_live_grants(group, direction))
    present = set(map(_bare, live))
    kept: list[Values] = []
    in_kept: set[_Grant] = set()
    for block in stored:
        if (grants := _stored_grants(block, group["GroupId"])) <= present:
            kept.append(block)
            in_kept |= grants
    rest: dict[tuple[str, int, int, str], Values] = {}
    for grant in live:
        if _bare(grant) in in_kept:
            continue
        head = dict(zip(("protocol", "from_port", "to_port", "description"), grant[:4], strict=True))
        block = rest.setdefault(grant[:4], head | {field: [] for field in _LISTS} | {"self": False})
        block[grant.field] = True if grant.field == "self" else [*block[grant.field], grant.peer]
    return kept + list(rest.values())


def _find_group(client: Client, group_id: str) -> Values | None:
    groups = every(client("ec2"), "describe_security_groups", "SecurityGroups", GroupIds=[group_id])
    return first({"InvalidGroup.NotFound"}, groups)


def _group(client: Client, values: Values) -> Values | None:
    if (group := _find_group(client, values["id"])) is None:
        return None
    return within(values, {way: _blocks(group, way, values.get(way) or []) for way in _DIRECTIONS})


def _group_rule(client: Client, values: Values) -> Values | None:
    """Read an aws_security_group_rule, which has no identity but its traffic and its peers.

    For the provider, it is gone once any of its peers is.
    """
    if (group := _find_group(client, values["security_group_id"])) is None:
        return None
    source = values.get("source_security_group_id")
    stored = _stored_grants(values | {"security_groups": [source] if source else []}, group["GroupId"])
    live = {_bare(grant)._replace(description="") for grant in _live_grants(group, values["type"])}
    if not all(grant._replace(description="") in live for grant in stored):
        return None
    names = ("protocol", "from_port", "to_port", "self", "source_security_group_id", *_LISTS)
    return {name: values[name] for name in names if name in values}


def _vpc_rule(client: Client, values: Values) -> Values | None:
    ids = [values["id"]]
    rules = every(client("ec2"), "describe_security_group_rules", "SecurityGroupRules", SecurityGroupRuleIds=ids)
    if (rule := first({"InvalidSecurityGroupRuleId.NotFound"}, rules)) is None:
        return None
    live = {
        "ip_protocol": rule["IpProtocol"],
        "from_port": rule.get("FromPort"),
        "to_port": rule.get("ToPort"),
        "cidr_ipv4": rule.get("CidrIpv4"),
        "cidr_ipv6": rule.get("CidrIpv6"),
        "prefix_list_id": rule.get("PrefixListId"),
        "referenced_security_group_id": None,
    }
    if _protocol(values.get("ip_protocol")) == _protocol(rule["IpProtocol"]):
        live["ip_protocol"] = values["ip_protocol"]
    for port in ("from_port", "to_port"):
        # "Every port" is -1 to EC2, and may be null in the plan.
        if live[port] in (None, -1) and values.get(port) in (None, -1):
            live[port] = values.get(port)
    if pair := rule.get("ReferencedGroupInfo"):
        stored = values.get("referenced_security_group_id") or ""
        unchanged = stored.rpartition("/")[2] == pair["GroupId"]
        live["referenced_security_group_id"] = stored if unchanged else _peer(pair, rule["GroupOwnerId"])
    return within(values, live)


GROUP = Reader(_group, ("ec2:DescribeSecurityGroups",))
GROUP_RULE = Reader(_group_rule, ("ec2:DescribeSecurityGroups",))
VPC_RULE = Reader(_vpc_rule, ("ec2:DescribeSecurityGroupRules",))
