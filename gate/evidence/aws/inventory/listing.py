"""What the entry for one type says, and the pieces that entries share."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from msgspec.structs import replace

from gate.evidence.aws.inventory.calls import Call, Caller
from gate.model.inventory import LiveObject, Reason, Reference
from gate.model.terms import Severity

ApiObject = dict[str, Any]


class Detail(NamedTuple):
    """Further calls, made only for an object that would otherwise be reported."""

    add: Callable[[Caller, LiveObject], LiveObject]
    calls: tuple[Call, ...]


class Listing(NamedTuple):
    type: str
    # CloudFormation's names for it, without `AWS::`.
    cloudformation: tuple[str, ...]
    call: Call
    describe: Callable[[Any], LiveObject]
    # Arguments of the AWS CLI. `{}` is the id.
    read_with: tuple[str, ...]
    details: tuple[Detail, ...] = ()
    # Other Terraform types that manage such an object. `type.path` where their `id` is not the object's.
    aliases: tuple[str, ...] = ()
    # The argument that names a new object, where no two can have one name.
    named_by: str | None = None
    severity: Severity = "medium"
    regional: bool = True
    # Where the items are more than the pages of the call, as it is without arguments.
    items: Callable[[Caller, Call], Iterable[Any]] = Caller.every

    @property
    def calls(self) -> tuple[Call, ...]:
        return self.call, *(call for detail in self.details for call in detail.calls)


def tags_of(tags: Any) -> dict[str, str]:
    if isinstance(tags, dict):
        return tags
    return {tag.get("Key") or tag["TagKey"]: tag.get("Value") or tag.get("TagValue", "") for tag in tags or ()}


def tags_from(call: Call, argument: str, field: str = "id") -> Detail:
    def add(caller: Caller, found: LiveObject) -> LiveObject:
        return replace(found, tags=tags_of(caller.about(call, **{argument: getattr(found, field)})))

    return Detail(add, (call,))


def needs(**ids: str | Iterable[str] | None) -> tuple[Reference, ...]:
    """By type, without `aws_`."""
    return tuple(
        (f"aws_{type}", id) for type, some in ids.items() for id in ([some] if isinstance(some, str) else some or ())
    )


def because(**reasons: object) -> Reason | None:
    """The first reason that holds."""
    found: Any = next((reason for reason, holds in reasons.items() if holds), None)
    reason: Reason | None = found
    return reason
