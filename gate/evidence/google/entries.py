"""Reads the entries of Cloud Audit Logs in each form that Google exports. No request reaches an output."""

import base64
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from gate.evidence.fields import split
from gate.evidence.rest.exports import ExportForms
from gate.evidence.rest.vocabulary import fields
from gate.evidence.rest.writes import NOBODY, WITHHELD, Body, as_object, objects
from gate.findings.compare.values import embedded_json
from gate.model.paths import matches
from gate.model.report import Sighting
from gate.model.terms import Actor
from gate.model.times import read_time

_PAYLOADS = ("protoPayload", "protopayload_auditlog")
_TRIALS = (("validate", "only"), ("dry", "run"))
# Domains in which nobody but Google can make an account.
_GOOGLE = re.compile(r".*@(system|cloudservices|(compute-system|container-engine-robot)\.iam)\.gserviceaccount\.com")
# The first that fits wins: Terraform's agent names the SDK too.
_AGENTS = {"Terraform": "terraform|opentofu", "CLI": "gcloud|gsutil", "console": "mozilla", "SDK": "google-api"}


class Entry(NamedTuple):
    """One entry of the audit log. A long operation leaves a first one with the request and a last with the outcome."""

    service: str
    method: str
    name: str
    labels: Body
    sighting: Sighting
    request: Body | None
    # What the service adds of its own, such as the changes to a policy.
    details: Body
    # The resource as the call found it, which a few services log.
    original: Body
    failed: bool
    operation: str
    is_first: bool
    is_last: bool


def is_entry(item: Any) -> bool:
    return isinstance(item, dict) and not item.keys().isdisjoint((*_PAYLOADS, "logName", "insertId"))


def unwrapped(value: Any) -> Iterator[Any]:
    """Yield the entries in a value, and after those of a list the object that held it."""
    holder = as_object(value)
    if isinstance(value, list):
        yield from (item for part in value for item in unwrapped(part))
        return
    yield from objects(holder.get("entries"))
    # Pub/Sub has an entry in each message.
    with suppress(KeyError, TypeError, ValueError):
        value = embedded_json(base64.urlsafe_b64decode(holder["message"]["data"]).decode())
    yield value


FORMS = ExportForms(
    "Google Cloud",
    ("entries",),
    unwrapped,
    is_entry,
    "gcloud logging read 'log_id(\"cloudaudit.googleapis.com/activity\")' --freshness 90d --format json",
)


def read_entry(item: Any, automation: Sequence[str]) -> Entry | None:
    """Return the entry, or None if it is of another log. It raises ValueError if the entry is not whole."""
    if not isinstance(item, dict):
        raise ValueError
    payload = next((as_object(item[key]) for key in _PAYLOADS if key in item), {})
    log = str(item.get("logName") or "cloudaudit")
    if "cloudaudit" not in log:
        return None
    time = read_time(str(item.get("timestamp")).removesuffix(" UTC"))
    if not (time and payload.get("methodName") and payload.keys() & {"serviceName", "resourceName"}):
        raise ValueError
    # BigQuery has the parts without a fixed form as JSON text.
    request, response, metadata, original = (
        as_object(payload.get(key) or embedded_json(payload.get(f"{key}Json")))
        for key in ("request", "response", "metadata", "resourceOriginalState")
    )
    service_data = {key: value for key, value in payload.items() if key.lower().startswith("servicedata") and value}
    operation, labels = as_object(item.get("operation")), as_object(as_object(item.get("resource")).get("labels"))
    failed = as_object(payload.get("status")).get("code") not in (None, 0, "0") or response.get("error")
    is_trial = any(value not in (False, "false", "") for key, value in request.items() if split(key) in _TRIALS)
    is_first, is_last = (operation.get(key) in (True, "true") for key in ("first", "last"))
    project = re.match(r"projects/([^/]+)", log)
    return Entry(
        service=str(payload.get("serviceName") or "").partition(".")[0],
        method=str(payload["methodName"]),
        name=str(payload.get("resourceName") or ""),
        labels=({"project_id": project[1]} if project else {}) | {key: value for key, value in labels.items() if value},
        sighting=_sighting(item, payload, automation, time),
        request={key: value for key, value in request.items() if key != "@type"} or None,
        details=service_data | metadata,
        original=original,
        failed=bool(failed or is_trial or item.get("severity") == "ERROR"),
        operation=str(operation.get("id") or "") if is_first != is_last else "",
        is_first=is_first,
        is_last=is_last,
    )


def masked(request: Body) -> Body | None:
    """Return only the fields that a request's update mask names, or None if it has no mask.

    The service ignores all other fields, and clears one that the mask names and the request lacks.
    """
    mask = next(
        (value for path, value in fields(request) if split(path[-1]) == ("update", "mask") and not path[2:]), None
    )
    listed = mask.get("paths") if isinstance(mask, dict) else str(mask or "").split(",")
    paths = [str(path).strip().split(".") for path in listed or () if path] if isinstance(listed, list) else []
    if not paths or ["*"] in paths:
        return None
    inner = [value for key, value in request.items() if isinstance(value, dict) and value is not mask]
    kept = Body()
    for path in paths:
        found = (_at(holder, path) for holder in (*inner, request))
        place = kept
        for step in path[:-1]:
            place[step] = as_object(place.get(step))
            place = place[step]
        place[path[-1]] = next((value for value in found if value is not None), None if inner else WITHHELD)
    return kept


def _at(value: Any, path: Sequence[str]) -> Any:
    for step in path:
        value = next((item for key, item in as_object(value).items() if split(key) == split(step)), None)
    return value


def _sighting(item: Body, payload: Body, automation: Sequence[str], time: datetime) -> Sighting:
    identity = as_object(payload.get("authenticationInfo"))
    # Google shortens the address of a caller from another organization, as in a...a@ex...m.
    names = (str(identity.get(key) or "") for key in ("principalEmail", "principalSubject"))
    principal = next((re.sub("^(user|serviceAccount):", "", name) for name in names if name and "..." not in name), "")
    actor: Actor = "person" if principal else "unknown"
    if _GOOGLE.fullmatch(principal):
        actor = "provider"
    elif principal and matches(principal, automation):
        actor = "automation"
    agent = str(as_object(payload.get("requestMetadata")).get("callerSuppliedUserAgent"))
    channel = next((name for name, pattern in _AGENTS.items() if re.search(pattern, agent, re.IGNORECASE)), None)
    # A federated identity, such as a pipeline's, has a subject and no address.
    delegates = (
        as_object(each.get("firstPartyPrincipal")).get("principalEmail") or each.get("principalSubject")
        for each in objects(identity.get("serviceAccountDelegationInfo"))
    )
    behind = next(filter(None, delegates), None)
    return Sighting(
        principal=principal or NOBODY,
        actor=actor,
        time=time,
        event_id=str(item.get("insertId") or ""),
        event=str(payload["methodName"]),
        channel=f"impersonation by {behind}" if behind else channel or "API",
        claims=("channel",) if channel and not behind else (),
    )
