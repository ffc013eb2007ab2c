"""Refuses an authorization whose names are known to match nothing. What cannot be known is let through."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from difflib import get_close_matches

from msgspec import Struct

from gate.catalog.catalog import Catalog
from gate.catalog.schemas import names_of_provider, shipped_schema
from gate.decision.authorizations.matching import ADDRESS
from gate.decision.authorizations.stated_rules import read_rule
from gate.model.errors import GateError
from gate.model.known import Known
from gate.model.memory import Memory
from gate.model.paths import INSTANCE_KEY, parse_names
from gate.model.policy import Policy

_TYPES_BY_PREFIX = {
    "sg": "aws_security_group",
    "i": "aws_instance",
    "vpc": "aws_vpc",
    "subnet": "aws_subnet",
    "vol": "aws_ebs_volume",
    "rtb": "aws_route_table",
    "acl": "aws_network_acl",
}
# The attributes that hold network rules, for a resource whose type is not known.
_RULE_LISTS = {"ingress", "egress", "security_rule"}
_LIKE_A_RULE = re.compile(r"^\W*((tcp|udp|port)\W*)?\d[\d, -]*(/tcp|/udp)? (from|to) [^\s]", re.IGNORECASE)
# How alike two names are when one is a slip for the other.
_SLIP = 0.82


class Estate(Struct, frozen=True):
    """All that an authorize job can know: it has no plan."""

    policy: Policy
    memory: Memory
    # By folder of the checkout, its blocks as TYPE.NAME or module.NAME.
    code: Mapping[str, Collection[str]]


def check_stack(stack: str, estate: Estate) -> None:
    """Refuses a stack that the policy, the ledger and the code do not have."""
    memory = estate.memory
    stacks = set(estate.policy.stacks) or {*memory.known, *memory.episodes.going_on, *memory.applied, *estate.code}
    if stack and stacks and stack not in stacks:
        where = "the policy lists" if estate.policy.stacks else "the ledger and the code have"
        raise GateError(f"{where} no stack {stack!r}. {_nearest(stack, stacks)} Or give a cloud id and no stack.")


def check_address(address: str, stack: str, estate: Estate) -> None:
    """Refuses an address that neither the ledger's plans nor the code have."""
    if not ADDRESS.fullmatch(address):
        return
    seen = {name for known in _known(stack, estate) for name in known.addresses}
    declared = {name for folder, blocks in estate.code.items() if stack in ("", folder) for name in blocks}
    block = _block(address)
    first = ".".join(block.split(".")[:2])
    # The code may be newer than the last plan that the ledger saw.
    unplanned = first in declared and not any(f"{_block(name)}.".startswith(f"{first}.") for name in seen)
    if (seen or declared) and address not in seen and not unplanned:
        raise GateError(
            f"{f'the stack {stack}' if stack else 'this repository'} has no resource {address}. "
            f"{_nearest(address, seen or declared)} Or give the resource's cloud id."
        )


def check_attributes(paths: Sequence[str], resource: str, stack: str, estate: Estate) -> None:
    """Refuses an attribute that the resource is known not to have."""
    by_address = bool(ADDRESS.fullmatch(resource))
    type = _type_of(resource)
    every = [pair for known in _known("", estate) for pair in known.attributes.items()]
    own = {name for other, names in every if other == type for name in names}
    # A cloud id also names what is attached to its object.
    seen = own if by_address else {name for _, names in every for name in names}
    shipped = _shipped_names(type, estate.policy)
    for name in (parse_names(path)[0] for path in paths if "*" not in parse_names(path)[0]):
        if by_address and name in _rule_fields(type, estate.policy):
            raise GateError(f"{resource} is itself one network rule, which only * covers. Give * as the attribute.")
        if name in seen or name in shipped:
            continue
        slip = get_close_matches(name, seen | shipped, 1, _SLIP)
        if own or (slip and name not in names_of_provider(type.partition("_")[0] or "aws")):
            raise GateError(f"{resource} has no attribute {name}. {_nearest(name, slip or own | shipped)} Or give *.")


def check_values(values: Sequence[str], paths: Sequence[str], resource: str, estate: Estate) -> None:
    """Refuses a value that is meant as a network rule, and that no rule can match."""
    type = _type_of(resource)
    controls = Catalog(estate.policy.catalog).of(type).entry.controls if type else {}
    rule_lists = {path for path, control in controls.items() if control.judge == "network"} if type else _RULE_LISTS
    if rule_lists.isdisjoint(paths) and not (type and rule_lists and "*" in paths):
        return
    for value in values:
        # Where the attribute may be something else, so may the value.
        is_meant = (type and rule_lists.issuperset(paths) and value.lower() != "unset") or _LIKE_A_RULE.search(value)
        rule = read_rule(value)
        if is_meant and not (rule and (rule.has_aws_peer or not (type.startswith("aws_") or " the " in value))):
            raise GateError(
                f"the value {value!r} cannot match a network rule. Write one port or range, and one address range or "
                "group id, as in `tcp 5432 from 10.8.0.0/16`. Put semicolons between rules, or give only the port."
            )


def _type_of(resource: str) -> str:
    """Empty where neither an address nor the prefix of an id tells it."""
    if ADDRESS.fullmatch(resource):
        return _block(resource).split(".")[-2]
    prefix = re.search(r"(?:^|^arn:.*/)([a-z]+)-[0-9a-f]{4,}$", resource)
    return _TYPES_BY_PREFIX.get(prefix[1] if prefix else "", "")


def _known(stack: str, estate: Estate) -> list[Known]:
    return [known for name, known in estate.memory.known.items() if stack in ("", name)]


def _shipped_names(type: str, policy: Policy) -> set[str]:
    """Only some of the type's attributes."""
    schema = shipped_schema(type) if type else None
    paths = (*schema.read_only, *schema.sensitive, *schema.sets, *schema.protects, *schema.exposes) if schema else ()
    controls = Catalog(policy.catalog).of(type).controls if type else ()
    names = {*(path.partition(".")[0] for path in paths), *(path[0] for path in controls)}
    return {name for name in names if name.isidentifier()}


def _rule_fields(type: str, policy: Policy) -> set[str]:
    knowledge = Catalog(policy.catalog).of(type)
    return {name for names in vars(knowledge.rule_fields).values() for name in names} if knowledge.entry.rule else set()


def _block(address: str) -> str:
    return re.sub(INSTANCE_KEY, "", address)


def _nearest(typed: str, names: Iterable[str]) -> str:
    ordered = sorted(names)
    ending = [name for name in ordered if name.endswith((f".{typed}", f"/{typed}"))]
    return f"The nearest is {(ending or get_close_matches(typed, ordered, 1, 0))[0]}."
