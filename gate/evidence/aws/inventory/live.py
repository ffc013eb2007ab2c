"""Lists every type in every cloud location. A type that was read only in part gives no objects."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial

from msgspec.structs import replace

from gate.evidence.aws.inventory import cloudformation
from gate.evidence.aws.inventory.calls import Call, Caller, CallFailedError, GoneError
from gate.evidence.aws.inventory.listing import Estate, Listing
from gate.evidence.aws.inventory.types import LISTINGS
from gate.evidence.aws.session import Aws
from gate.evidence.budget import Budget, Progress
from gate.model.inventory import Coverage, LiveObject
from gate.model.terms import GLOBAL

_IDENTITY = Call("sts", "GetCallerIdentity", "Account")
# For the types that have no region, when none is covered.
_ANY_REGION = "us-east-1"


class Lister:
    """One run of the inventory, which collects the live `objects`, the `coverage` of each type, and `notes`.

    `is_open` says whether an object would be reported. Only such objects are worth further calls.
    """

    def __init__(
        self,
        aws: Aws,
        budget: Budget,
        is_open: Callable[[LiveObject], bool],
        progress: Progress,
        estate: Estate | None = None,
    ) -> None:
        self._estate = estate or Estate()
        self._caller = cache(partial(Caller, aws, budget))
        self._is_open, self._progress = is_open, progress
        self._in_region = cache(cloudformation.held_in_region)
        self.objects: list[LiveObject] = []
        self.coverage: list[Coverage] = []
        self.notes: list[str] = []

    def read(self, regions_by_account: Mapping[str, Sequence[str]]) -> None:
        """List the regional types in each of these regions, and the global types once for each account."""
        for account, regions in regions_by_account.items():
            for region in (*regions, GLOBAL):
                self._progress(f"Inventory: {account} {region}")
                caller = self._caller(account, _home(regions) if region == GLOBAL else region)
                for listing in LISTINGS.values():
                    if listing.regional == (region != GLOBAL):
                        self._read(listing, caller, account, region, regions)

    def read_own_account(self, regions: Sequence[str]) -> None:
        """List these regions of the account that the credentials are for."""
        try:
            account = self._caller(None, _home(regions)).about(_IDENTITY)
        except CallFailedError as error:
            self.coverage += [
                _unreachable("unknown", region, listing, error)
                for listing in LISTINGS.values()
                for region in (regions if listing.regional else [GLOBAL])
            ]
        else:
            self.read({account: regions})

    def _read(self, listing: Listing, caller: Caller, account: str, region: str, covered: Sequence[str]) -> None:
        try:
            with caller.trying(listing.call):
                children = listing.children
                items = children(caller, self._estate) if children else listing.items(caller, listing.call)
                # By id, because a list that changes between pages can repeat an item.
                listed = {live_object.id: live_object for live_object in map(listing.describe, items)}
                located = [_located(live_object, listing, account, region) for live_object in listed.values()]
            found = list(self._detailed(located, listing, caller))
            if any(self._is_open(_without_stack_tags(live_object)) for live_object in found):
                held = self._in_region(caller) if listing.regional else self._in_account(caller, covered)
                # What a deleted stack retained keeps its tags, and is nobody's.
                found = [
                    _without_stack_tags(live_object)
                    if cloudformation.is_deleted(live_object.tags.get(cloudformation.STACK_TAG, ""), account, held)
                    else live_object
                    for live_object in found
                ]
                found = [_with_stack(live_object, listing, held) for live_object in found]
        except CallFailedError as error:
            self.coverage.append(_unreachable(account, region, listing, error))
        else:
            self.objects += found
            self.coverage.append(
                Coverage(account=account, region=region, type=listing.type, status="read", count=len(found))
            )

    def _detailed(self, objects: Sequence[LiveObject], listing: Listing, caller: Caller) -> Iterator[LiveObject]:
        for live_object in objects:
            with suppress(GoneError):
                for detail in listing.details:
                    if self._is_open(live_object):
                        with caller.trying(detail.calls[0]):
                            live_object = detail.add(caller, live_object)
                yield live_object

    def _in_account(self, home: Caller, covered: Sequence[str]) -> cloudformation.StackMembers:
        held, denied = cloudformation.held_in_account(home, covered, partial(self._caller, home.account))
        if denied:
            self.notes.append(
                f"In {home.account}, cloudformation:ListStacks was denied in {', '.join(denied)}. "
                "A role, user or policy that a stack there owns would be called unmanaged."
            )
        return held


def _home(regions: Sequence[str]) -> str:
    return regions[0] if regions else _ANY_REGION


def _located(live_object: LiveObject, listing: Listing, account: str, region: str) -> LiveObject:
    texts = (live_object.id, *live_object.keys, *live_object.tags, *live_object.tags.values())
    if not live_object.id or not all(isinstance(text, str) for text in texts):
        raise TypeError
    where = [f"--region={region}"] * listing.regional
    id, start = live_object.id, live_object.id.partition("/")[0]
    commands = (("aws", *(word.format(id, start=start) for word in line.split()), *where) for line in listing.read_with)
    severity = "high" if live_object.exposure else listing.severity
    return replace(
        live_object, type=listing.type, account=account, region=region, severity=severity, read_with=tuple(commands)
    )


def _without_stack_tags(live_object: LiveObject) -> LiveObject:
    if cloudformation.STACK_TAG not in live_object.tags:
        return live_object
    tags = {key: value for key, value in live_object.tags.items() if not key.startswith("aws:cloudformation:")}
    return replace(live_object, tags=tags)


def _with_stack(live_object: LiveObject, listing: Listing, held: cloudformation.StackMembers) -> LiveObject:
    owned = not live_object.left_out and any(
        (type, key) in held for type in listing.cloudformation for key in live_object.keys
    )
    return replace(live_object, left_out="cloudformation") if owned else live_object


def _unreachable(account: str, region: str, listing: Listing, error: CallFailedError) -> Coverage:
    return Coverage(
        account=account,
        region=region,
        type=listing.type,
        status="unreachable",
        tried=str(error),
        permissions=error.permissions,
    )
