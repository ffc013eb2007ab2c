"""Reads from plans which AWS resources they manage, and where, in the terms in which the inventory lists them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal

from msgspec import Raw

from gate.evidence.aws.inventory.children import PUBLIC_URL, permission_id, qualified_name
from gate.evidence.aws.inventory.types import LISTINGS
from gate.evidence.aws.locations import location_of
from gate.model.inventory import Declared, Reference
from gate.model.paths import INSTANCE_KEY, values_at
from gate.model.plan import Plan, Values

_MODULE = re.compile(rf"(?:module\.[^.\[]+(?:{INSTANCE_KEY})?\.)*")
_IDENTIFIER = re.compile(r"arn:\S+|[a-z]+-[0-9a-f]{8,17}|[0-9a-f-]{36}")
# The arguments that name another object by its plain name.
_NAMING = ("bucket", "role", "user", "function_name", "log_group_name", "repository", "queue_url", "table_name")
_LISTED_AS = {alias: listing.type for listing in LISTINGS.values() for alias in (listing.type, *listing.aliases)}
# The awscc provider spells CloudFormation's names with underscores.
_BY_CLOUD_CONTROL = {
    name.replace(":", "").lower(): listing.type for listing in LISTINGS.values() for name in listing.cloudformation
}
_AT_HOME = {type for type, listing in LISTINGS.items() if not listing.children}
_PROVIDERS = ("aws_", "awscc_")
_HELD_AT = [(*alias.split(".", 1), type) for alias, type in _LISTED_AS.items() if "." in alias]


def declared_in(stack: str, plan: Plan) -> Iterator[Declared]:
    """Yield the AWS resources that the plan manages, forgets or would create.

    Deposed resources and those being imported count. A data source manages nothing.
    """
    for row in plan.changes:
        if not row.type.startswith(_PROVIDERS):
            continue
        identity = row.change.before_identity
        if before := row.before():
            status: Literal["managed", "forgotten"] = "forgotten" if "forget" in row.change.actions else "managed"
            yield _declared(stack, row.address, row.type, status, before, identity)
        elif row.action == "create":
            yield _declared(stack, row.address, row.type, "planned", row.after() or {}, identity)
    # A refresh-only plan has no rows.
    seen = {(row.address, row.deposed) for row in plan.changes}
    for item in plan.state:
        if item.mode == "managed" and item.type.startswith(_PROVIDERS) and (item.address, item.deposed_key) not in seen:
            yield _declared(stack, item.address, item.type, "managed", item.live(), item.identity)


def states_read_by(plan: Plan) -> Iterator[Reference]:
    """Yield the buckets from which the plan's `terraform_remote_state` data sources read."""
    for item in plan.state:
        if item.type == "terraform_remote_state" and (values := item.live()).get("backend") == "s3":
            buckets = values_at(values, ("config", "bucket"))
            yield from (("aws_s3_bucket", bucket) for bucket in buckets if isinstance(bucket, str))


def locations_of(plan: Plan, declared: Iterable[Declared]) -> dict[str | None, set[str]]:
    """Return a stack's regions, by account. The account is None only if the plan names none at all."""
    own = list(declared)
    # Other types, such as the accepter of a share or a subscription, can have another account's ARN.
    accounts = {resource.account for resource in own if resource.type in _AT_HOME} - {None} or _signed_in(plan)
    accounts = accounts or {resource.account for resource in own} - {None} or {None}
    anywhere = {resource.region for resource in own if resource.region and not resource.account}
    regions = {account: set(anywhere) if len(accounts) == 1 else set() for account in accounts}
    for resource in own:
        if resource.region and resource.account in regions:
            regions[resource.account].add(resource.region)
    return regions


def regions_by_account(by_stack: Mapping[str, Mapping[str | None, set[str]]]) -> dict[str | None, set[str]]:
    """Merge the cloud locations of all stacks into the regions of each account."""
    merged: dict[str | None, set[str]] = defaultdict(set)
    for of_stack in by_stack.values():
        for account, regions in of_stack.items():
            merged[account] |= regions
    return dict(merged)


def _signed_in(plan: Plan) -> set[str | None]:
    return {
        location_of(item.live(), item.identity).account for item in plan.state if item.type == "aws_caller_identity"
    } - {None}


def _declared(
    stack: str,
    address: str,
    type: str,
    status: Literal["managed", "forgotten", "planned"],
    values: Values,
    identity: Raw,
) -> Declared:
    location, module = location_of(values, identity), _MODULE.match(address)
    tags = values.get("tags_all") if isinstance(values.get("tags_all"), dict) else values.get("tags")
    return Declared(
        stack=stack,
        address=address,
        module=module[0].removesuffix(".") if module else "",
        type=_LISTED_AS.get(type, type),
        status=status,
        account=location.account,
        region=location.region,
        holds=tuple(
            (listed, key) for listed, key in _holds(type, values, status == "planned") if key and isinstance(key, str)
        ),
        mentions=frozenset(_mentions(values, "")),
        tags={key: text for key, text in tags.items() if isinstance(text, str)} if isinstance(tags, dict) else {},
        takes_region=("region" in values and type != "aws_s3_bucket") or "bucket_region" in values,
    )


def _holds(type: str, values: Values, planned: bool) -> Iterator[tuple[str, Any]]:
    """Yield the listed type and a key of each live object that this resource stands for."""
    function, qualifier = values.get("function_name"), values.get("qualifier")
    if type in ("aws_lambda_permission", "awscc_lambda_permission"):
        # A permission's own id is only that of its statement, which other functions may have too.
        statement = values.get("statement_id") or values.get("permission_id") or values.get("id")
        yield "aws_lambda_permission", function and statement and permission_id(str(function), qualifier, statement)
    elif type == PUBLIC_URL and values.get("authorization_type") == "NONE":
        yield PUBLIC_URL, function and qualified_name(str(function), qualifier)
    elif listed := _LISTED_AS.get(type):
        for name in [LISTINGS[listed].named_by or ""] if planned else ["id", "arn"]:
            yield listed, values.get(name)
    elif not planned and (listed := _BY_CLOUD_CONTROL.get(type.removeprefix("awscc_").replace("_", ""))):
        # Its id is the parts of CloudFormation's identifier.
        yield from ((listed, part) for part in str(values.get("id") or "").split("|"))
    for holder, path, held in _HELD_AT:
        if holder == type and not planned:
            yield from ((held, key) for key in values_at(values, tuple(path.split("."))))


def _mentions(value: Any, name: str) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _mentions(item, key) if key not in ("tags", "tags_all") else ()
    elif isinstance(value, list):
        for item in value:
            yield from _mentions(item, name)
    elif isinstance(value, str) and (name in _NAMING or _IDENTIFIER.fullmatch(value)):
        yield value
