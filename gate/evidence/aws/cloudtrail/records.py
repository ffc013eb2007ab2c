"""Reads a CloudTrail record. Only the fields named here ever reach an output: no credential is among them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import takewhile
from typing import Any

from gate.evidence.agreement import is_redacted
from gate.evidence.fields import leaves, nodes
from gate.model.paths import matches
from gate.model.report import Sighting
from gate.model.terms import Actor

TrailRecord = dict[str, Any]

# What CloudTrail adds to a request, and what a request says only about the call itself.
_NO_CONTENT = re.compile(r"xmlns.*|Host|host|quantity|template|.*(Token|CallerReference|callerReference)|[dD]ryRun")
_FAILURES = re.compile(r"unsuccessful\w*|unprocessed\w*|failures|failed[A-Z]\w*s(Map)?|errors", re.IGNORECASE)
_ABOUT_A_FAILURE = re.compile(r"(code|message|reason|result|detail|type|status)$", re.IGNORECASE)
_S3_GROUP = "http://acs.amazonaws.com/groups/"
_CANNED_GRANTS = {
    "private": (),
    "public-read": (("global/AllUsers", "READ"),),
    "public-read-write": (("global/AllUsers", "READ"), ("global/AllUsers", "WRITE")),
    "authenticated-read": (("global/AuthenticatedUsers", "READ"),),
    "log-delivery-write": (("s3/LogDelivery", "WRITE"), ("s3/LogDelivery", "READ_ACP")),
}
_PEOPLE = ("IAMUser", "Root", "AssumedRole", "FederatedUser", "IdentityCenterUser", "SAMLUser", "WebIdentityUser")
# The first that fits wins: Terraform's agent names the SDK too.
_AGENTS = {"Terraform": "terraform|opentofu", "CLI": "aws-cli", "console": "console|mozilla", "SDK": "aws-sdk|boto"}


def succeeded(record: TrailRecord) -> bool:
    """Return whether the event is a write that succeeded. Some services report a failure only in the response."""
    reply = record.get("responseElements")
    refused = isinstance(reply, dict) and (reply.get("_return") in (False, "false") or reply.get("errorCode"))
    failed = record.get("errorCode") or record.get("errorMessage") or refused
    request = _object(record.get("requestParameters"))
    bodies = request, _object(request.get(f"{record.get('eventName')}Request"))
    trial = any(body.get(key) in (True, "true") for body in bodies for key in ("dryRun", "DryRun"))
    return not failed and not trial and str(record.get("readOnly")).lower() != "true"


def location(record: TrailRecord) -> tuple[str, str]:
    """Return the account and the region in which the call was made."""
    account = record.get("recipientAccountId") or _object(record.get("userIdentity")).get("accountId")
    return str(account), str(record.get("awsRegion"))


def plain_request(record: TrailRecord) -> dict[str, Any]:
    """Return the request in the shape of the API, without the wrapping that some services give it in CloudTrail."""
    request = _unwrapped(record, "requestParameters")
    canned = "".join(str(name) for _, name in leaves(request.get("x-amz-acl")))
    if canned in _CANNED_GRANTS:
        grants = [
            {"Grantee": {"type": "Group", "URI": _S3_GROUP + group}, "Permission": permission}
            for group, permission in _CANNED_GRANTS[canned]
        ]
        owner = {"Grantee": {"type": "CanonicalUser"}, "Permission": "FULL_CONTROL"}
        return request | {"AccessControlPolicy": {"Grant": [owner, *grants]}}
    return request


def without_input_wrapper(record: TrailRecord) -> TrailRecord:
    """Return the record with the body of its request at the top, where API Gateway has it under `updateStageInput`."""
    request, name = _object(record.get("requestParameters")), str(record.get("eventName"))
    wrapper = f"{name[:1].lower()}{name[1:]}Input"
    if wrapper not in request:
        return record
    rest = {key: value for key, value in request.items() if key != wrapper}
    return record | {"requestParameters": rest | _object(request[wrapper])}


def without_failed_items(record: TrailRecord) -> TrailRecord:
    """Return the record without those items of its request that the response lists as failed.

    A call on several things succeeds as a whole, even if it did nothing to any of them.
    """
    failed = {
        value
        for path, listed in nodes(record.get("responseElements"))
        if len(path) <= 2 and _FAILURES.fullmatch(path[-1])
        for key, value in leaves(listed)
        if isinstance(value, str) and value and not _ABOUT_A_FAILURE.search(key)
    }
    return record | {"requestParameters": _without(record.get("requestParameters"), failed)} if failed else record


def _without(value: Any, failed: set[str]) -> Any:
    def is_failed(item: Any) -> bool:
        own = item.values() if isinstance(item, dict) else [item]
        return any(isinstance(text, str) and text in failed for text in own)

    if isinstance(value, list):
        return [_without(item, failed) for item in value if not is_failed(item)]
    if isinstance(value, dict):
        kept = ((key, item) for key, item in value.items() if not (isinstance(item, str) and item in failed))
        return {key: _without(item, failed) for key, item in kept}
    return value


def plain_response(record: TrailRecord) -> dict[str, Any]:
    return _unwrapped(record, "responseElements")


def _unwrapped(record: TrailRecord, root: str) -> dict[str, Any]:
    wrappers = [f"{record.get('eventName')}{ending}" for ending in ("Request", "Response")]
    fields: dict[str, Any] = {}
    for key, value in _object(plain(record.get(root))).items():
        fields |= value if isinstance(value, dict) and key in wrappers else {key: value}
    return fields


@lru_cache(maxsize=4096)
def _is_without_content(key: str) -> bool:
    return _NO_CONTENT.fullmatch(key) is not None


def plain(value: Any) -> Any:
    """Return a part of a request without what only wraps or numbers its values, such as `items` and `content`."""
    if isinstance(value, list):
        return list(map(plain, value))
    if not isinstance(value, dict):
        return value
    fields = {
        key.removeprefix("xsi:"): plain(item)
        for key, item in value.items()
        if not _is_without_content(key) and not (key == "tag" and isinstance(item, int))
    }
    is_wrapper = fields.keys() in ({"items"}, {"value"}, {"Value"}) or (fields.keys() == {"content"} and "tag" in value)
    return next(iter(fields.values())) if is_wrapper else fields


def at(record: TrailRecord, path: str) -> list[Any]:
    """Return the values at a path of the audit catalog. The empty path is the whole request."""
    root = "responseElements" if path.startswith("response.") else "requestParameters"
    steps = [step.lower() for step in path.removeprefix("response.").split(".") if step]
    return list(_descend(record.get(root), steps))


def shared_steps(selectors: Iterable[str], others: Iterable[str]) -> list[str]:
    """Return the longest start that a selector's path shares with another of the paths.

    Where one field of a list's element names the resource and another holds its value, the two must be read from the
    same element. These steps lead to that list.
    """
    paths = [[step.lower() for step in path.split(".")] for path in selectors]
    rest = [*paths, *([step.lower() for step in path.split(".")] for path in others)]
    return max(
        (_shared_start(selector, other) for selector in paths for other in rest if selector != other),
        key=len,
        default=[],
    )


def each_element(record: TrailRecord, shared: Sequence[str]) -> Iterator[TrailRecord]:
    """Yield a copy of the record for each element of the lists along these steps, with that element alone."""
    if not shared or shared[0] == "response":
        yield record
        return
    yield from (record | {"requestParameters": part} for part in _singly(record.get("requestParameters"), shared))


def _shared_start(path: list[str], other: list[str]) -> list[str]:
    return [step for step, _ in takewhile(lambda pair: pair[0] == pair[1], zip(path, other, strict=False))]


def _singly(value: Any, steps: Sequence[str]) -> Iterator[Any]:
    if isinstance(value, dict) and value.keys() == {"items"}:
        value = value["items"]
    key = next((key for key in value if [key.lower()] == steps[:1]), None) if isinstance(value, dict) else None
    if isinstance(value, list) and value:
        yield from (part for item in value for part in _singly(item, steps))
    elif key is not None:
        yield from (value | {key: part} for part in _singly(value[key], steps[1:]))
    else:
        yield value


def _descend(value: Any, steps: Sequence[str]) -> Iterator[Any]:
    if isinstance(value, dict) and value.keys() == {"items"} and steps[:1] != ["items"]:
        value = value["items"]
    if not steps:
        yield from [] if value is None else [value]
    elif isinstance(value, list):
        for item in value:
            yield from _descend(item, steps)
    elif isinstance(value, dict):
        for key, item in value.items():
            if key.lower() == steps[0]:
                yield from _descend(item, steps[1:])


def sighting(record: TrailRecord, time: datetime, automation: Sequence[str]) -> Sighting:
    """Return who made the call, when and through which channel, in the form that a report holds."""
    identity = _object(record.get("userIdentity"))
    issuer = _object(_object(identity.get("sessionContext")).get("sessionIssuer"))
    kind, arn, invoker = (str(identity.get(field) or "") for field in ("type", "arn", "invokedBy"))
    session = re.fullmatch(r"arn:([^:]*):sts::(\d+):(?:assumed-role/([^/]+)|federated-user)/(.+)", arn)
    # A session's name is the caller's choice, so only the role says whether this is automation.
    own = [f"arn:{session[1]}:iam::{session[2]}:role/{session[3]}", session[3] or ""] if session else [arn]
    if kind == "IAMUser":
        own.append(arn.rpartition("/")[2])
    names = [name for name in (*own, str(issuer.get("arn") or "")) if name]
    actor: Actor = (
        "person"
        if kind in _PEOPLE and (arn or identity.get("onBehalfOf") or kind.endswith(("SAMLUser", "IdentityUser")))
        else "unknown"
    )
    # Anyone can name a role like AWS's own, but only AWS can make one under this path.
    if kind == "AWSService" or ":role/aws-service-role/" in str(issuer.get("arn")) or (invoker and not kind):
        actor = "provider"
    elif any(matches(name, automation) for name in names):
        actor = "automation"
    user_id = _object(identity.get("onBehalfOf")).get("userId")
    name = None if is_redacted(identity.get("userName")) else identity.get("userName")
    other = user_id or issuer.get("arn") or name or (identity.get("accountId") and f"account {identity['accountId']}")
    channel, claimed = _channel(record, invoker if arn else "")
    return Sighting(
        principal=arn or invoker or str(other or "an identity that the event does not name"),
        actor=actor,
        time=time,
        event_id=str(record.get("eventID") or ""),
        event=str(record.get("eventName")),
        channel=channel,
        claims=(*(["session name"] if session else []), *(["channel"] if claimed else [])),
    )


def _channel(record: TrailRecord, service: str) -> tuple[str, bool]:
    """Return how the call came, and whether that rests only on the user agent."""
    if service:
        return f"through {service}", False
    if str(record.get("sessionCredentialFromConsole")).lower() == "true":
        return "console", False
    agent = str(record.get("userAgent") or "")
    named = next((name for name, pattern in _AGENTS.items() if re.search(pattern, agent, re.IGNORECASE)), None)
    return named or "API", named is not None


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
