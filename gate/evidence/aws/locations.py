"""Finds a resource's cloud location: the account and the region in which it lives."""

import re
from typing import Any, NamedTuple

import msgspec
from msgspec import Raw

from gate.findings.surroundings.accounts import account_of
from gate.model.plan import Plan, Values

_ARN = re.compile(r"arn:[^:]*:[^:]*:([^:]*):(?:\d{12})?:")
_PARTITION = re.compile(r"arn:(aws[a-z-]*):")
_PARTITIONS = {"us-gov-": "aws-us-gov", "cn-": "aws-cn", "eusc-": "aws-eusc"}


class CloudLocation(NamedTuple):
    """An account and a region. Each is None where the plan does not say."""

    account: str | None
    region: str | None


def location_of(values: Values, identity: Raw) -> CloudLocation:
    """Return the cloud location that a resource's own values and identity give."""
    stated = msgspec.json.decode(identity)
    stated = stated if isinstance(stated, dict) else {}
    arn = _ARN.match(str(values.get("arn")))
    account = _first(r"\d{12}", account_of(identity, values), values.get("owner_id"))
    return CloudLocation(
        account, _first(r"[a-z]+(-[a-z]+)+-\d+", values.get("region"), stated.get("region"), arn and arn[1])
    )


def usual_location(plan: Plan) -> CloudLocation:
    """Return the account and the region that the stack's AWS resources agree on, each None if they do not.

    It stands in for the location of a resource that does not give its own.
    """
    locations = [location_of(item.live(), item.identity) for item in plan.state if _is_own(item.mode, item.type)]
    accounts, regions = ({location[part] for location in locations} - {None} for part in (0, 1))
    return CloudLocation(accounts.pop() if len(accounts) == 1 else None, regions.pop() if len(regions) == 1 else None)


def partition_of(values: Values, region: str | None) -> str:
    """Return the part of AWS that a resource is in, such as `aws-us-gov`, going by its ARNs or else by the region."""
    texts = (values.get("arn"), *values.values())
    if stated := next(
        (found[1] for text in texts if isinstance(text, str) and (found := _PARTITION.match(text))), None
    ):
        return stated
    return next((name for start, name in _PARTITIONS.items() if (region or "").startswith(start)), "aws")


def _is_own(mode: str, type: str) -> bool:
    return mode == "managed" and type.startswith("aws_")


def _first(pattern: str, *candidates: Any) -> str | None:
    return next(
        (candidate for candidate in candidates if isinstance(candidate, str) and re.fullmatch(pattern, candidate)), None
    )
