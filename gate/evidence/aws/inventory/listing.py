"""The description of how one type is listed, and the helpers that such descriptions share."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from gate.evidence.aws.inventory.calls import Call, Caller
from gate.model.inventory import Declared, LiveObject, Reason, Reference
from gate.model.terms import Severity

ApiObject = dict[str, Any]


class Detail(NamedTuple):
    """Further calls, made only for an object that would otherwise be reported."""

    add: Callable[[Caller, LiveObject], LiveObject]
    calls: tuple[Call, ...]


class Estate(NamedTuple):
    """What the plans declare, and the accounts that count as their owners' own."""

    declared: Sequence[Declared] = ()
    accounts: frozenset[str] = frozenset()

    def managed(self, type: str, caller: Caller) -> list[str]:
        """Return the ids of the managed resources of one type that may be in the caller's account and region."""
        ids = {
            next((key for held, key in resource.holds if held == type), "")
            for resource in self.declared
            if resource.status == "managed"
            and resource.account in (None, caller.account)
            and resource.region in (None, caller.region)
        }
        return sorted(filter(None, ids))


class Listing(NamedTuple):
    """How to list the live objects of one Terraform type."""

    type: str
    # CloudFormation's names for it, without `AWS::`.
    cloudformation: tuple[str, ...]
    call: Call
    # Turns one listed item into a live object.
    describe: Callable[[Any], LiveObject]
    # The arguments with which the AWS CLI shows such an object. `{}` is the id, and `{start}` its part before a slash.
    read_with: tuple[str, ...]
    details: tuple[Detail, ...] = ()
    # Other Terraform types that manage such an object. `type.path` where their `id` is not the object's.
    aliases: tuple[str, ...] = ()
    # The argument that names a new object, where no two can have one name.
    named_by: str | None = None
    severity: Severity = "medium"
    regional: bool = True
    # Lists the items. Set it if the call needs arguments, or if its items need more work.
    items: Callable[[Caller, Call], Iterable[Any]] = Caller.every
    # In place of `items`, for a type that is looked for only on managed parents.
    children: Callable[[Caller, Estate], Iterable[Any]] | None = None
    other_calls: tuple[Call, ...] = ()

    @property
    def calls(self) -> tuple[Call, ...]:
        return self.call, *self.other_calls, *(call for detail in self.details for call in detail.calls)


def tags_of(tags: Any) -> dict[str, str]:
    """Return tags as a map, from any of the forms in which AWS gives them."""
    if isinstance(tags, dict):
        return tags
    return {tag.get("Key") or tag["TagKey"]: tag.get("Value") or tag.get("TagValue", "") for tag in tags or ()}


def tags_from(call: Call, argument: str, field: str = "id") -> Detail:
    """Return a detail that reads an object's tags, by passing its `field` to the call as `argument`."""

    def add(caller: Caller, live_object: LiveObject) -> LiveObject:
        return replace(live_object, tags=tags_of(caller.about(call, **{argument: getattr(live_object, field)})))

    return Detail(add, (call,))


def needs(**ids: str | Iterable[str] | None) -> tuple[Reference, ...]:
    """Return references to the objects that another depends on. Each keyword is a type without `aws_`."""
    return tuple(
        (f"aws_{type}", id)
        for type, given in ids.items()
        for id in ([given] if isinstance(given, str) else given or ())
    )


def because(**reasons: object) -> Reason | None:
    """Return the name of the first keyword whose value is true, as the reason to leave an object out."""
    found: Any = next((reason for reason, holds in reasons.items() if holds), None)
    reason: Reason | None = found
    return reason
