"""What botocore's models say about a service's operations: what each acts on, and which fields it takes."""

import re
from functools import cache, cached_property, lru_cache
from typing import Any

from botocore.loaders import Loader

from gate.catalog.cloudtrail import audit_catalog
from gate.evidence.fields import Words, split, stems

# Lambda and CloudFront put the API's version after an event's name.
_VERSION = re.compile(r"20\d{6}(v\d)?$|20\d\d_\d\d_\d\d$")
_IDENTIFIER = re.compile(r"(Id|ID|Name|Arn|ARN|Identifier|Url)s?$|^(id|name|arn)s?$")
# `RestoreTableFromBackup` and `CreateDBInstanceReadReplica` make a table and an instance.
_ORIGIN = re.compile(r"(From[A-Z].*|ToPointInTime|ReadReplica|WithTags)$")
_BLANK_DEPTH = 3
# The global services that botocore's list of endpoints does not mark as such.
_HOME_REGIONS = {"globalaccelerator": "us-west-2"}

READS = frozenset(
    split(
        "get list describe head lookup search query scan filter select check test validate verify simulate "
        "estimate preview download discover"
    )
)
CREATES = frozenset(split("create run allocate register import copy restore request"))
DELETES = frozenset(split("delete terminate release deregister remove"))
ADDS = frozenset(split("add attach associate register authorize create"))
REMOVES = frozenset(split("delete remove detach disassociate deregister revoke"))
TURNS = dict.fromkeys(("enable", "start", "activate", "resume"), True) | dict.fromkeys(
    ("disable", "stop", "deactivate", "suspend", "pause"), False
)


class Operation:
    """One API operation. For an event that no model has, it knows only what the name says."""

    def __init__(self, name: str, request: str | None = None, shapes: dict[str, Any] | None = None) -> None:
        self.name, self._shapes = name, shapes or {}
        self._request = self._shapes.get(request or "", {})
        rest = re.sub(r"^(Batch|Admin)(?=[A-Z])", "", name)
        self.verb = "".join(split(rest)[:1])
        self.object = rest[len(self.verb) :]
        self.noun: Words = frozenset(stems(_ORIGIN.sub("", self.object) if self.verb in CREATES else self.object))
        self.is_tagging = self.verb in ("tag", "untag") or bool({"tags", "tagging"}.intersection(split(name)))

    @cached_property
    def required_names(self) -> frozenset[str]:
        """The fields, in lower case, by which every request must name something."""
        return frozenset(
            name.lower()
            for name in self._request.get("required", ())
            if (_IDENTIFIER.search(name) and name != "AttributeName")
            or self._request["members"][name].get("location") == "uri"
        )

    @cached_property
    def required(self) -> frozenset[str]:
        """All the fields, in lower case, that every request must have."""
        return frozenset(name.lower() for name in self._request.get("required", ()))

    @cached_property
    def blank(self) -> dict[str, Any]:
        """A request with every field that the operation takes, and no values."""
        return self._blank(self._request, _BLANK_DEPTH) or {}

    def _blank(self, shape: dict[str, Any], depth: int) -> dict[str, Any] | None:
        if shape.get("type") == "list":
            shape = self._shapes[shape["member"]["shape"]]
        if shape.get("type") == "map":
            return dict.fromkeys(self._shapes[shape["key"]["shape"]].get("enum", ())) or None
        if shape.get("type") != "structure" or not depth:
            return None
        return {name: self._blank(self._shapes[field["shape"]], depth - 1) for name, field in shape["members"].items()}


class Service:
    """One AWS service, under botocore's name for it."""

    def __init__(self, name: str) -> None:
        model = _loader().load_service_model(name, "service-2")
        self.name, self._prefix = name, model["metadata"]["endpointPrefix"]
        starts = {audit_catalog().sources.get(name, name), self._prefix, model["metadata"].get("signingName", name)}
        self.sources = frozenset(f"{start}.amazonaws.com" for start in starts)
        self.operations = {
            called: Operation(called, operation.get("input", {}).get("shape"), model["shapes"])
            for called, operation in model["operations"].items()
        }
        made, ended = ({op.noun for op in self.operations.values() if op.verb in verbs} for verbs in (CREATES, DELETES))
        # The kinds of thing that the service both makes and deletes.
        self.kinds = made & ended

    def operation(self, event: str) -> Operation:
        name = unversioned(event)
        return self.operations.get(name) or Operation(name)

    def home_region(self, partition: str) -> str | None:
        """Return the one region that logs a global service's events, or None for a regional service."""
        partitions = _loader().load_data("endpoints")["partitions"]
        entry: dict[str, Any] = next(
            (part["services"].get(self._prefix, {}) for part in partitions if part["partition"] == partition), {}
        )
        if entry.get("isRegionalized", True):
            return _HOME_REGIONS.get(self.name)
        region: str | None = entry["endpoints"][entry["partitionEndpoint"]].get("credentialScope", {}).get("region")
        return region


@lru_cache(maxsize=4096)
def unversioned(event: str) -> str:
    return _VERSION.sub("", event)


@cache
def service(name: str) -> Service:
    return Service(name)


@cache
def service_of(type: str, arn_service: str = "") -> Service | None:
    """Return the service that owns a resource type, or None if neither the catalog, its name nor its ARN says."""
    catalog, parts = audit_catalog(), type.split("_")[1:]
    if not type.startswith("aws_"):
        return None
    if type in catalog.types:
        return service(catalog.types[type].service)
    starts = (parts[:length] for length in range(len(parts), 0, -1))
    names = (catalog.services.get("_".join(start)) or _services().get("".join(start)) for start in starts)
    name = next(filter(None, names), None) or _services().get(arn_service.replace("-", ""))
    return service(name) if name else None


@cache
def _services() -> dict[str, str]:
    return {name.replace("-", ""): name for name in _loader().list_available_services("service-2")}


@cache
def _loader() -> Any:
    return Loader(extra_search_paths=[Loader.BUILTIN_DATA_PATH], include_default_search_paths=False)
