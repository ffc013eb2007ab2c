"""Made-up records of Azure's and Google's audit logs, in their documented shapes, and plans for them to explain."""

import json
from itertools import count

from tests.support.plans import resource
from tests.support.trail import timed

SUBSCRIPTION = "11111111-2222-4333-8444-555555555555"
GROUP = f"/subscriptions/{SUBSCRIPTION}/resourceGroups/prod"
ACCOUNT_ID = f"{GROUP}/providers/Microsoft.Storage/storageAccounts/data"
FIREWALL_ID = "projects/acme/global/firewalls/ssh"
_ids = count(1)


def drifted(type, own, was, live):
    return resource(f"{type}.a", own | was, None if live is None else own | live, own | was)


def storage_account():
    sides = {"min_tls_version": "TLS1_2"}, {"min_tls_version": "TLS1_0"}
    return drifted("azurerm_storage_account", {"id": ACCOUNT_ID, "name": "data"}, *sides)


def firewall():
    own = {"id": FIREWALL_ID, "project": "acme", "allow": [{"protocol": "tcp", "ports": ["22"]}]}
    return drifted("google_compute_firewall", own, {"source_ranges": ["10.0.0.0/8"]}, {"source_ranges": ["0.0.0.0/0"]})


def _time(hour, second):
    return f"2026-01-05T{hour:02}:00:{second:02}.1234567Z"


def azure_call(resource_id, operation, body, hour=8, by="ana@example.com", ends="Succeeded", correlation=None):
    """The records of one call, as the REST API gives them."""
    correlation = correlation or f"correlation-{next(_ids)}"
    return [
        {
            "caller": by,
            "category": {"value": "Administrative"},
            "claims": {
                "aio": "CANARY",
                "name": "CANARY",
                "http://schemas.xmlsoap.org/ws/2005/05/identity/claims/upn": by,
            },
            "correlationId": correlation,
            "eventDataId": f"event-{next(_ids)}",
            "eventTimestamp": _time(hour, second),
            "operationName": {"value": operation, "localizedValue": "Update"},
            "properties": {"requestbody": json.dumps(body)} if body is not None and not second else {},
            "resourceId": resource_id,
            "status": {"value": status},
        }
        for second, status in enumerate(filter(None, ("Started", ends)))
    ]


def azure_change(resource_id, changes, hour=8, by="ana@example.com", correlation=None):
    """A row of Resource Graph. `changes` has the old and the new value of each path, and is None for a deletion."""
    about = {"changedBy": by, "clientType": "Azure Portal", "timestamp": _time(hour, 20)}
    details = {
        "targetResourceId": resource_id,
        "changeType": "Delete" if changes is None else "Update",
        "changeAttributes": about | {"correlationId": correlation or f"correlation-{next(_ids)}"},
        "changes": {path: {"previousValue": old, "newValue": new} for path, (old, new) in (changes or {}).items()},
    }
    return [{"name": f"change-{next(_ids)}", "type": "microsoft.resources/changes", "properties": details}]


def set_tls(version="TLS1_0", *more, **options):
    body = {"properties": {"minimumTlsVersion": version}}
    return azure_call(ACCOUNT_ID, "Microsoft.Storage/storageAccounts/write", body, *more, **options)


def google_call(service, method, name, request, hour=8, by="ana@example.com", ends="Succeeded", **payload):
    """The first and the last entry of one long operation."""
    operation = f"operation-{next(_ids)}"
    first = {"request": request} if request is not None else {}
    parts = {"first": first | payload, "last": {"status": {"code": 7} if ends == "Failed" else {}}}
    common = {"serviceName": f"{service}.googleapis.com", "methodName": method, "resourceName": name}
    common |= {"authenticationInfo": {"principalEmail": by}, "requestMetadata": {"callerIp": "CANARY"}}
    return [
        {
            "insertId": f"entry-{next(_ids)}",
            "logName": "projects/acme/logs/cloudaudit.googleapis.com%2Factivity",
            "operation": {"id": operation, part: True},
            "protoPayload": common | own,
            "resource": {"labels": {"project_id": "acme"}},
            "timestamp": _time(hour, second),
        }
        for second, (part, own) in enumerate(parts.items())
        if ends or part == "first"
    ]


def set_ranges(source="0.0.0.0/0", *more, **options):
    request = {"sourceRanges": [source], "network": "CANARY"}
    return google_call("compute", "v1.compute.firewalls.patch", FIREWALL_ID, request, *more, **options)


def attributions(here, changed, *calls, policy=None):
    """Runs the gate on one drifted resource and these calls, and returns each attribution of its finding."""
    here.write("log.json", json.dumps([record for call in calls for record in call]))
    result = here.check(timed(changed), "--audit-log", "log.json", policy=policy)
    assert "CANARY" not in result.everything
    [finding] = (each for each in result.findings if each["kind"] in ("drift", "orphaned"))
    return [each["attribution"] for each in finding["attributes"] or [finding]]


def named(here, changed, *calls):
    """Returns who is named for the resource's changes, or else their statuses."""
    return {each["principal"] or each["status"] for each in attributions(here, changed, *calls)}
