"""What a reader is, and what all readers share."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from gate.model.plan import Values

# Gives a boto3 client for a service, in the resource's account and region.
Client = Callable[[str], Any]


class Reader(NamedTuple):
    """How to read one type of resource from AWS, and the permissions that this needs."""

    # From a resource's attributes in the plan to the top-level attributes that AWS has now, spelled as the AWS
    # provider 6.x stores them. None means that the resource is gone.
    read: Callable[[Client, Values], Values | None]
    # Every IAM action that `read` calls. All are read-only.
    permissions: tuple[str, ...]


def unless(codes: set[str], call: Callable[..., Any], /, **arguments: Any) -> Any:
    """Make the call and return its answer, or None if it fails with one of these error codes.

    Any other error is raised, because it does not prove that the resource is gone. That is true above all of a denial.
    """
    from botocore.exceptions import ClientError  # a run without AWS does not need botocore

    try:
        return call(**arguments)
    except ClientError as error:
        if error.response.get("Error", {}).get("Code") in codes:
            return None
        raise


def every(service: Any, operation: str, key: str, /, **arguments: Any) -> Iterator[Any]:
    """Yield the items under `key` from all pages of an operation."""
    for page in service.get_paginator(operation).paginate(**arguments):
        yield from page.get(key, ())


def first(codes: set[str], items: Iterator[Values]) -> Values | None:
    """Return the first item, or None if there is none or the call fails with one of these error codes."""
    found: Values | None = unless(codes, lambda: next(items, None))
    return found


def within(values: Values, live: Values) -> Values:
    """Return the live attributes that the plan has too, since its version of the provider may not store them all."""
    return {name: value for name, value in live.items() if name in values}
