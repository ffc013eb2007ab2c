"""Makes the inventory's calls to AWS. A call gives its whole answer, from all pages, or raises."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

from botocore import xform_name

from gate.evidence.aws.readers.interface import unless
from gate.evidence.aws.session import ASSUME_ROLE, Aws, reaching
from gate.evidence.budget import Budget
from gate.evidence.errors import UnreachableError

# Ten requests a second to one service in one region.
INTERVAL = 0.1

_ACTIONS = {"s3:ListBuckets": "s3:ListAllMyBuckets"}
_PREFIXES = {"elbv2": "elasticloadbalancing"}
_GONE = {
    "ListenerNotFound",
    "LoadBalancerNotFound",
    "NoSuchBucket",
    "NoSuchEntity",
    "NotFound",
    "NotFoundException",
    "RepositoryNotFoundException",
    "ResourceNotFound",
    "ResourceNotFoundException",
    "RuleNotFound",
    "QueueDoesNotExist",
    "AWS.SimpleQueueService.NonExistentQueue",
}


class Call(NamedTuple):
    """One AWS operation, and how to read its reply."""

    service: str
    operation: str
    # The part of the reply that is wanted.
    key: str
    # Without a page size, EC2 does not page, and SQS stops at 1,000 and does not say so.
    page_size: int | None = None
    # Whether the service leaves the key out when there is nothing.
    optional: bool = False
    # The error codes that mean there is nothing.
    none: tuple[str, ...] = ()

    @property
    def permission(self) -> str:
        """The IAM action that the call needs."""
        action = f"{_PREFIXES.get(self.service, self.service)}:{self.operation}"
        return _ACTIONS.get(action, action)


class CallFailedError(UnreachableError):
    """A call of the inventory failed. `permissions` holds the IAM actions that it needs."""

    def __init__(self, cause: UnreachableError, call: Call) -> None:
        super().__init__(str(cause), cause.refusal, cause.permission)
        self.permissions = (ASSUME_ROLE, call.permission) if cause.permission == ASSUME_ROLE else (call.permission,)


class GoneError(Exception):
    """The object was deleted after it was listed."""


class Caller:
    """A maker of paced calls to one region of one account, within the time budget."""

    def __init__(self, aws: Aws, budget: Budget, account: str | None, region: str) -> None:
        self._aws, self._budget = aws, budget
        self.account, self.region = account, region
        self._lists: dict[str, list[Any] | CallFailedError] = {}
        self.names = cache(self._names)

    def every(self, call: Call, **arguments: Any) -> list[Any]:
        """Return the items of all pages. Each list is asked for once, even if that fails."""
        asked = repr((call, arguments))
        if asked not in self._lists:
            try:
                with self.trying(call):
                    self._lists[asked] = [item for part in self._parts(call, arguments) for item in part]
            except CallFailedError as error:
                self._lists[asked] = error
        if isinstance(found := self._lists[asked], CallFailedError):
            raise found
        return found

    def _names(self, call: Call, key: str) -> set[str]:
        return {item[key] for item in self.every(call)}

    def about(self, call: Call, **arguments: Any) -> Any:
        """Return a detail of one object. Raise GoneError if the object no longer exists."""
        with self.trying(call):
            parts = unless(_GONE, lambda: list(self._parts(call, arguments)))
            if parts is None:
                raise GoneError
            return parts[0] if len(parts) == 1 else [item for part in parts for item in part]

    def partition(self, service: str) -> str:
        return str(self._client(service).meta.partition)

    def arn(self, service: str, resource: str) -> str:
        return f"arn:{self.partition(service)}:{service}:{self.region}:{self.account}:{resource}"

    @contextmanager
    def trying(self, call: Call) -> Iterator[None]:
        """Turn a failure in the block, such as a reply of the wrong shape, into a CallFailedError for this call."""
        tried = f"call {call.operation} in {self.account or 'the account of the credentials'} {self.region}"
        try:
            with reaching(tried, call.permission):
                yield
        except _OutOfTimeError:
            advice = f"Raise inventory.time_budget. It needs {call.permission}."
            raise CallFailedError(UnreachableError(f"Tried to {tried}, but ran out of time. {advice}"), call) from None
        except CallFailedError:
            raise
        except UnreachableError as error:
            raise CallFailedError(error, call) from None

    def _parts(self, call: Call, arguments: dict[str, Any]) -> Iterator[Any]:
        client, method = self._client(call.service), xform_name(call.operation)
        if client.can_paginate(method):
            pages = client.get_paginator(method).paginate(**arguments, PaginationConfig={"PageSize": call.page_size})
        else:
            pages = filter(None, [unless(set(call.none), getattr(client, method), **arguments)])
        for page in pages:
            # botocore reads any other document, such as a proxy's, as a reply without the key.
            yield page.get(call.key, []) if call.optional else page[call.key]

    def _client(self, service: str) -> Any:
        self._check_time()
        client = self._aws.client(service, self.account, self.region)
        client.meta.events.register("before-send", lambda **_: self._wait(service), unique_id="inventory-pace")
        return client

    def _wait(self, service: str) -> None:
        """Keep the pace. It runs before every request, so later pages and retries count too."""
        with self._budget.paced((self.account, self.region, service), INTERVAL):
            self._check_time()

    def _check_time(self) -> None:
        if self._budget.is_spent:
            raise _OutOfTimeError


class _OutOfTimeError(Exception):
    """The time budget is spent. It is raised inside botocore, where it is not known which call is being made."""
