"""For each type of sibling that can be adopted: its arguments and its import id, given an entry of its parent.

The catalog says which siblings a type has, and how they name their parent. The ids are as each provider documents them.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from gate.fix.writing import Blocks
from gate.model.plan import Values


class Entry(NamedTuple):
    """One undeclared entry, such as a rule with one peer, and the attribute and the live values of its parent."""

    value: Any
    attribute: str
    parent: Values


# The sibling's own arguments, its import id, and the words that tell it from the parent's other siblings.
Sibling = tuple[Values, str, str]

# Without any block of these, the provider would leave the entries to siblings, and keep all that is added by hand.
EMPTIED_BY_A_LIST = {
    "aws_default_route_table": ("route",),
    "aws_default_security_group": ("ingress", "egress"),
    "aws_network_acl": ("ingress", "egress"),
    "aws_route_table": ("route",),
    "aws_security_group": ("ingress", "egress"),
    "azurerm_network_security_group": ("security_rule",),
    "azurerm_route_table": ("route",),
}

_TARGETS = ("cidr_block", "ipv6_cidr_block", "destination_prefix_list_id")


def _set(values: Values, *required: str) -> Values:
    return {name: value for name, value in values.items() if value or name in required}


def _security_group_rule(entry: Entry) -> Sibling:
    rule, group = entry.value, entry.parent["id"]
    peers = _set({name: rule.get(name) for name in ("cidr_blocks", "ipv6_cidr_blocks", "prefix_list_ids", "self")})
    if rule.get("security_groups"):
        peers["source_security_group_id"] = rule["security_groups"][0]
    (peer,) = peers.values()
    source = "self" if peer is True else peer[0] if isinstance(peer, list) else peer
    protocol, low, high = rule["protocol"], rule["from_port"], rule["to_port"]
    arguments = {"type": entry.attribute, "protocol": protocol, "from_port": low, "to_port": high, **peers}
    traffic = "all_0_0" if protocol == "-1" else f"{protocol}_{low}_{high}"
    words = f"{entry.attribute} {'all' if protocol == '-1' else low}"
    return (
        arguments | _set({"description": rule.get("description")}),
        f"{group}_{entry.attribute}_{traffic}_{source}",
        words,
    )


def _network_acl_rule(entry: Entry) -> Sibling:
    rule, egress = dict(entry.value), entry.attribute == "egress"
    number, protocol = rule.pop("rule_no"), rule["protocol"]
    needed = {"6": ("from_port", "to_port"), "17": ("from_port", "to_port"), "1": ("icmp_type", "icmp_code")}
    arguments = {"egress": egress, "rule_number": number, "rule_action": rule.pop("action")}
    id = f"{entry.parent['id']}:{number}:{protocol}:{str(egress).lower()}"
    return arguments | _set(rule, *needed.get(protocol, ())), id, f"{entry.attribute} {number}"


def _route(entry: Entry) -> Sibling:
    route = _set(entry.value)
    name = next(name for name in _TARGETS if name in route)
    destination = route.pop(name)
    arguments = {f"destination_{name.removeprefix('destination_')}": destination, **route}
    return arguments, f"{entry.parent['id']}_{destination}", f"to {destination}"


def _role_attachment(entry: Entry) -> Sibling:
    return {"policy_arn": entry.value}, f"{entry.parent['name']}/{entry.value}", entry.value.rpartition("/")[2]


def _role_policy(entry: Entry) -> Sibling:
    return entry.value, f"{entry.parent['name']}:{entry.value['name']}", entry.value["name"]


def _prefix_list_entry(entry: Entry) -> Sibling:
    return _set(entry.value), f"{entry.parent['id']},{entry.value['cidr']}", entry.value["cidr"]


def _cluster_role(entry: Entry) -> Sibling:
    return {"role_arn": entry.value}, f"{entry.parent['id']},{entry.value}", entry.value.rpartition("/")[2]


def _azure(collection: str) -> Callable[[Entry], Sibling]:
    def sibling(entry: Entry) -> Sibling:
        return _set(entry.value), f"{entry.parent['id']}/{collection}/{entry.value['name']}", entry.value["name"]

    return sibling


def _whole(entry: Entry) -> Sibling:
    """A sibling that holds all of one attribute, and has its parent's id."""
    return {entry.attribute: entry.value}, entry.parent["id"], ""


def _bucket_part(arguments: Callable[[Any], Values]) -> Callable[[Entry], Sibling]:
    return lambda entry: (arguments(entry.value), entry.parent["id"], "")


def _blocks(values: Values) -> Values:
    """Return what is set in a block, with each list of objects in it as nested blocks."""
    return {
        name: Blocks(map(_blocks, value)) if isinstance(value, list) and isinstance(value[0], dict) else value
        for name, value in _set(values).items()
    }


def _versioning(live: list[Values]) -> Values:
    return {"versioning_configuration": Blocks([{"status": "Enabled" if live[0]["enabled"] else "Suspended"}])}


SIBLINGS: dict[str, Callable[[Entry], Sibling]] = {
    "aws_ec2_managed_prefix_list_entry": _prefix_list_entry,
    "aws_iam_role_policy": _role_policy,
    "aws_iam_role_policy_attachment": _role_attachment,
    "aws_kms_key_policy": _whole,
    "aws_network_acl_rule": _network_acl_rule,
    "aws_rds_cluster_role_association": _cluster_role,
    "aws_route": _route,
    "aws_s3_bucket_cors_configuration": _bucket_part(lambda live: _blocks({"cors_rule": live})),
    "aws_s3_bucket_logging": _bucket_part(lambda live: live[0]),
    "aws_s3_bucket_policy": _whole,
    "aws_s3_bucket_server_side_encryption_configuration": _bucket_part(lambda live: _blocks(live[0])),
    "aws_s3_bucket_versioning": _bucket_part(_versioning),
    "aws_secretsmanager_secret_policy": _whole,
    "aws_security_group_rule": _security_group_rule,
    "aws_sns_topic_policy": _whole,
    "aws_sqs_queue_policy": _whole,
    "aws_sqs_queue_redrive_allow_policy": _whole,
    "aws_sqs_queue_redrive_policy": _whole,
    "aws_vpc_endpoint_policy": _whole,
    "azurerm_network_security_rule": _azure("securityRules"),
    "azurerm_route": _azure("routes"),
}
