"""Calls on Azure and Google Cloud, with made-up content in the shapes of published audit records.

The shapes are those in the test data of Elastic's integrations, Panther's rules and Cloud Custodian, and in Stratus Red
Team's manual.
"""

import json
from itertools import count

ANA, BEN = "ana@example.com", "ben@example.com"
_CLAIMS = "http://schemas.xmlsoap.org/ws/2005/05/identity/claims"
_ids = count(1)


def _guid():
    return f"{next(_ids):08x}-0000-4000-8000-000000000000"


def _time(hour, second):
    return f"2026-01-05T{hour:02}:00:{second:02}.3432885Z"


def activity(path, operation, body=None, hour=8, by=ANA, steps="Started Succeeded", response=None, **more):
    """The records of one call in the Activity Log, newest first, as the REST API gives them."""
    correlation, operation = more.pop("correlation", _guid()), f"Microsoft.{operation}"
    claims = {"aio": "CANARY", "name": "CANARY", "ipaddr": "CANARY", "appid": "04b07795-8ddb-461a-bbee-02f9e1bf7b46"}
    claims["http://schemas.microsoft.com/identity/claims/objectidentifier"] = _guid() if "@" in by else by
    claims |= {f"{_CLAIMS}/upn": by, f"{_CLAIMS}/name": by} if "@" in by else {"idtyp": "app"}
    own = {
        "Started": {"requestbody": json.dumps(body)} if body is not None else {},
        "Accepted": {"statusCode": "Created"} | ({"responseBody": json.dumps(response)} if response else {}),
        "Failed": {"statusCode": "Forbidden", "statusMessage": json.dumps({"error": {"message": "CANARY"}})},
    }
    return [
        {
            "authorization": {"action": operation, "scope": path},
            "caller": by,
            "channels": "Operation",
            "claims": claims,
            "correlationId": correlation,
            "eventDataId": _guid(),
            "eventName": {"value": "BeginRequest" if step == "Started" else "EndRequest"},
            "category": {"value": "Administrative", "localizedValue": "Administrative"},
            "eventTimestamp": _time(hour, second),
            "operationId": correlation if second < 2 else _guid(),
            "operationName": {"value": operation, "localizedValue": "Create or Update"},
            "resourceId": path if second < 2 else path.replace("resourceGroups", "resourcegroups"),
            "status": {"value": step, "localizedValue": step},
            "subStatus": {"value": "", "localizedValue": ""},
            "properties": {"eventCategory": "Administrative", "entity": path, "message": operation} | own.get(step, {}),
        }
        | more
        for second, step in enumerate(steps.split())
    ][::-1]


_EXPORTED = {"Started": "Start", "Accepted": "Accept", "Succeeded": "Success", "Failed": "Failure"}


def exported(records):
    """The same records, as a diagnostic setting exports them."""
    return [
        {
            "time": record["eventTimestamp"],
            "resourceId": record["resourceId"].upper(),
            "operationName": record["operationName"]["value"].upper(),
            "category": "Administrative",
            "resultType": _EXPORTED[record["status"]["value"]],
            "resultSignature": f"{record['status']['value']}.",
            "callerIpAddress": "CANARY",
            "correlationId": record["correlationId"],
            "identity": {"authorization": record["authorization"], "claims": record["claims"]},
            "properties": record["properties"],
        }
        for record in records
    ]


def analytics(records):
    """The same records, as `az monitor log-analytics query` prints the rows of AzureActivity."""
    return [
        {
            "TableName": "PrimaryResult",
            "TimeGenerated": record["eventTimestamp"],
            "OperationName": "",
            "OperationNameValue": record["operationName"]["value"].upper(),
            "ActivityStatus": "",
            "ActivityStatusValue": _EXPORTED[record["status"]["value"]],
            "Caller": record["caller"],
            "Category": "",
            "CategoryValue": "Administrative",
            "Claims": json.dumps(record["claims"]),
            "CorrelationId": record["correlationId"],
            "EventDataId": record["eventDataId"],
            "Properties": json.dumps(record["properties"]),
            "Properties_d": json.dumps(record["properties"]),
            "ResourceId": "",
            "_ResourceId": record["resourceId"].lower(),
        }
        for record in records
    ]


def graph(path, changes, hour=8, by=ANA, kind="Update", correlation=None):
    """A row of Resource Graph's changes. `changes` has the old and the new value of each path."""
    about = {"correlationId": correlation or _guid(), "changesCount": len(changes), "timestamp": _time(hour, 30)}
    about |= {"changedBy": by, "changedByType": "User" if "@" in by else by, "clientType": "Azure Portal"}
    listed = {
        field: {
            "propertyChangeType": "Insert" if old is None else "Remove" if new is None else "Update",
            "changeCategory": "User",
            "previousValue": old,
            "newValue": new,
        }
        for field, (old, new) in changes.items()
    }
    details = {"targetResourceId": path, "changeType": kind, "changeAttributes": about, "changes": listed}
    name = _guid()
    row = {"id": f"{path}/providers/Microsoft.Resources/changes/{name}", "name": name}
    return [row | {"type": "microsoft.resources/changes", "properties": details}]


def entry(service, method, name, request=None, hour=8, by=ANA, project="acme", log="activity", **payload):
    """The one entry of a call that Google answers at once."""
    caller = {"principalEmail": by, "principalSubject": f"user:{by}", "oauthInfo": {"oauthClientId": "CANARY"}}
    common = {
        "@type": "type.googleapis.com/google.cloud.audit.AuditLog",
        "status": {},
        "authenticationInfo": caller,
        "requestMetadata": {"callerIp": "CANARY", "callerSuppliedUserAgent": "Mozilla/5.0 (CANARY),gzip(gfe)"},
        "serviceName": f"{service}.googleapis.com",
        "methodName": method,
        "resourceName": name,
    }
    sent = {} if request is None else {"request": {"@type": f"type.googleapis.com/{method}"} | request}
    return [
        {
            "insertId": f"-{next(_ids)}x",
            "logName": f"projects/{project}/logs/cloudaudit.googleapis.com%2F{log}",
            "protoPayload": common | sent | payload,
            "resource": {"labels": {"project_id": project}, "type": "audited_resource"},
            "severity": "NOTICE",
            "timestamp": _time(hour, 0),
        }
    ]


def operation(service, method, name, request=None, hour=8, ends=0, before=None, **options):
    """The entries of a long operation, newest first. `ends` is its status code, or None if it has not ended."""
    about = {"id": f"operation-{next(_ids)}", "producer": f"{service}.googleapis.com"}
    running = {"@type": "type.googleapis.com/operation", "name": about["id"], "status": "RUNNING"}
    original = {"resourceOriginalState": before} if before else {}
    [first] = entry(service, method, name, request or {}, hour, response=running, **original, **options)
    del first["protoPayload"]["status"]
    [last] = entry(service, method, name, {}, hour, status={"code": ends} if ends else {}, **options)
    first["operation"] = about | {"first": True}
    last |= {"operation": about | {"last": True}, "timestamp": _time(hour, 9)}
    return [first] if ends is None else [last, first]


def deltas(*changes):
    """The `serviceData` that lists what a call changed in an IAM policy. A change is its action, role and member."""
    listed = [dict(zip(("action", "role", "member", "condition"), change, strict=False)) for change in changes]
    return {"@type": "type.googleapis.com/google.iam.v1.logging.AuditData", "policyDelta": {"bindingDeltas": listed}}
