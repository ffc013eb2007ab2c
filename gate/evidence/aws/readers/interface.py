"""What a reader is, and what all readers share."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from gate.model.plan import Values

# Gives a boto3 client for a service, in the object's account and region.
Client = Callable[[str], Any]


class Reader(NamedTuple):
    # From an object's attributes in the plan to the top-level attributes that AWS has now, spelled as the AWS
    # provider 6.x stores them. None means that the object is gone.
    read: Callable[[Client, Values], Values | None]
    # Every IAM action that `read` calls. All are read-only.
    permissions: tuple[str, ...]


def unless(codes: set[str], call: Callable[..., Any], /, **arguments: Any) -> Any:
    """The answer, or None on one of these codes. Any other error, a denial above all, is no proof of absence."""
    from botocore.exceptions import ClientError  # a run without AWS does not need botocore

    try:
        return call(**arguments)
    except ClientError as error:
        if error.response.get("Error", {}).get("Code") in codes:
            return None
        raise


def every(service: Any, operation: str, key: str, /, **arguments: Any) -> Iterator[Any]:
    for page in service.get_paginator(operation).paginate(**arguments):
        yield from page.get(key, ())


def first(codes: set[str], items: Iterator[Values]) -> Values | None:
    found: Values | None = unless(codes, lambda: next(items, None))
    return found


def within(values: Values, live: Values) -> Values:
    """Leaves out what the plan's provider version does not store."""
    return {name: value for name, value in live.items() if name in values}
