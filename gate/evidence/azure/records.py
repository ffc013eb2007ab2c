"""Reads Azure's records in each form that it exports. Of a record's claims, only the caller's name is ever taken."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from gate.evidence.rest.exports import ExportForms
from gate.evidence.rest.writes import NOBODY, WITHHELD, Body, Segments, as_object, objects
from gate.findings.compare.values import embedded_json
from gate.model.paths import matches
from gate.model.report import Sighting
from gate.model.terms import Actor
from gate.model.times import read_time

# The REST API, a diagnostic setting, Log Analytics and Resource Graph.
_WRAPPERS = ("value", "records", "tables", "data")

_MARKS = {"operationname", "operationnamevalue", "targetresourceid", "properties_targetresourceid"}
# Older exports have the kind of operation in place of the category.
_ADMINISTRATIVE = ("", "administrative", "write", "delete", "action")
_NAME_CLAIMS = ("upn", "emailaddress", "objectidentifier", "appid")
_PORTAL = "c44b4083-3bb0-49c1-b47d-974e53cbdf3c"
_CLIENTS = {"Terraform": "terraform", "console": "portal", "CLI": "cli|powershell", "SDK": "sdk"}
_NO_CONTENT = re.compile(r"no ?content|^204$", re.IGNORECASE)
_STEP = re.compile(r'\[(\d+)\]|\["?([^\]"]+)"?\]|([^.\[]+)')
_LONGEST_LIST = 5000
# Types that are two ways to write one setting.
_SAME_THING = {"extendedauditingsettings": "auditingsettings"}


class Record(NamedTuple):
    """One record of the Activity Log, or one change that Resource Graph saw."""

    path: Segments
    operation: str
    # `start`, `accept`, `success` or `failure`.
    stage: str
    correlation: str
    sighting: Sighting
    body: Body | None
    is_put: bool = False
    # Only a change has the values from before.
    before: Body | None = None
    # The answer was 204, which is Resource Manager's to a deletion of what is not there.
    found_nothing: bool = False


def segments(resource_id: Any) -> Segments:
    return tuple(_SAME_THING.get(step, step) for step in str(resource_id or "").lower().split("/") if step)


def is_record(item: Any) -> bool:
    keys = (*item, *as_object(item.get("properties"))) if isinstance(item, dict) else ()
    return any(key.lower() in _MARKS for key in keys)


def unwrapped(value: Any) -> Iterator[Any]:
    """Yield the records in a value, and after those of a list the object that held it."""
    holder = as_object(value)
    if isinstance(value, list):
        yield from (item for part in value for item in unwrapped(part))
    elif isinstance(holder.get("rows"), list):
        names = [str(column.get("name")) for column in objects(holder.get("columns"))]
        yield from (dict(zip(names, row, strict=False)) for row in holder["rows"] if isinstance(row, list))
    else:
        yield from (item for key in _WRAPPERS if objects(holder.get(key)) for item in unwrapped(holder[key]))
        yield value


FORMS = ExportForms(
    "Azure",
    _WRAPPERS,
    unwrapped,
    is_record,
    "az monitor activity-log list --offset 89d --max-events 100000 --output json",
    50,
)


def read_record(item: Body, automation: Sequence[str]) -> Record | None:
    """Return the record, or None if it is of another category. It raises ValueError if the record is not whole."""
    fields = _fields(item)
    details = _fields(fields.get("properties"))
    # PowerShell puts each map under Content.
    details = _fields(details["content"]) if details.keys() == {"content"} else details
    if change := next((each for each in (details, fields) if "targetresourceid" in each), None):
        return _change(change, _text(fields, "name"), automation)
    if _text(fields, "categoryvalue", "category").lower() not in _ADMINISTRATIVE:
        return None
    action = _text(_fields(fields.get("authorization")), "action")
    operation = _text(fields, "operationnamevalue", "operationname")
    operation = operation if "/" in operation else action or operation
    time = read_time(_text(fields, "eventtimestamp", "time", "timegenerated"))
    status = _text(fields, "activitystatusvalue", "status", "resulttype", "activitystatus").lower()
    if not (operation and time and status and fields.keys() & {"resourceid", "_resourceid"}):
        raise ValueError
    claims = _fields(fields.get("claims") or _fields(fields.get("identity")).get("claims"))
    claims = {key.rpartition("/")[2]: value for key, value in _fields(claims.get("content") or claims).items()}
    correlation = _text(fields, "correlationid")
    event_id = _text(fields, "eventdataid") or correlation
    channel = "console" if claims.get("appid") == _PORTAL else "API"
    principal = _text(fields, "caller") or _text(claims, *_NAME_CLAIMS)
    answers = _text(fields, "activitysubstatusvalue", "substatus", "resultsignature"), _text(details, "statuscode")
    request = details.get("requestbody")
    body = request if isinstance(request, dict) else embedded_json(request)
    return Record(
        segments(_text(fields, "_resourceid", "resourceid")),
        operation,
        _stage(status),
        correlation.lower(),
        _sighting(principal, time, event_id, operation, channel, automation),
        lifted(body) if isinstance(body, dict) else None,
        _text(_fields(fields.get("httprequest")), "method").upper() == "PUT",
        found_nothing=any(map(_NO_CONTENT.search, answers)),
    )


def lifted(value: Any) -> Any:
    """Return a body with the fields that Resource Manager keeps under `properties` in their place."""
    if isinstance(value, list):
        return list(map(lifted, value))
    if not isinstance(value, dict):
        return value
    own = {key: item if key == "tags" else lifted(item) for key, item in value.items()}
    inner = own.pop("properties") if isinstance(own.get("properties"), dict) else {}
    return own | inner


def _change(change: Body, name: str, automation: Sequence[str]) -> Record:
    about, kind = _fields(change.get("changeattributes")), _text(change, "changetype").lower()
    time = read_time(about.get("timestamp"))
    if not time or kind not in ("create", "update", "delete") or (kind == "update" and "changes" not in change):
        raise ValueError
    before, after = Body(), Body()
    for path, sides in as_object(change.get("changes")).items():
        is_cut = str(as_object(sides).get("isTruncated")).lower() == "true"
        for body, side in ((before, "previousValue"), (after, "newValue")):
            given = as_object(sides).get(side)
            _put(body, path, None if given in (None, "null") else WITHHELD if is_cut else embedded_json(given) or given)
    # System stands for a change that Azure could not connect with anyone's call.
    who = "" if (who := _text(about, "changedby")).lower() in ("system", "unspecified", "unknown") else who
    client, correlation = _text(about, "clienttype").lower(), _text(about, "correlationid")
    channel = next((name for name, pattern in _CLIENTS.items() if re.search(pattern, client)), "API")
    event = _text(about, "operation") or kind
    seen = _sighting(who, time, name or correlation, event, channel, automation, claimed=channel != "API")
    target = segments(change["targetresourceid"])
    return Record(target, kind, "success", correlation.lower(), seen, lifted(after), before=lifted(before))


def _put(body: Body, path: str, value: Any) -> None:
    """Set a value at a path such as `properties.rules[2].port`. A list gets empty objects for its other places."""
    found = [("", "", name) for name in path.split(".", 1)] if path.startswith("tags.") else _STEP.findall(path)
    place: Any = body
    steps: list[Any] = [min(int(index), _LONGEST_LIST) if index else label or name for index, label, name in found]
    for step, following in zip(steps, [*steps[1:], None], strict=True):
        if isinstance(step, int) != isinstance(place, list) or not isinstance(place, dict | list):
            return
        if isinstance(place, list):
            place += ({} if following is not None else None for _ in range(step + 1 - len(place)))
        known = place[step] if isinstance(place, list) else place.get(step)
        place[step] = value if following is None else known or ([] if isinstance(following, int) else {})
        place = place[step]


def _stage(status: str) -> str:
    stages = {"start": "start", "succe": "success", "accep": "accept", "in pr": "accept", "inpro": "accept"}
    return stages.get(status[:5], "failure")


def _sighting(
    principal: str,
    time: datetime,
    event_id: str,
    event: str,
    channel: str,
    automation: Sequence[str],
    claimed: bool = False,
) -> Sighting:
    is_listed = matches(principal.lower(), (pattern.lower() for pattern in automation))
    actor: Actor = "unknown" if not principal else "automation" if is_listed else "person"
    # Some forms of the log have an address in capitals, and it is still the same person.
    name = principal.lower() if "@" in principal else principal or NOBODY
    claims = ("channel",) * claimed
    return Sighting(
        principal=name, actor=actor, time=time, event_id=event_id, event=event, channel=channel, claims=claims
    )


def _fields(value: Any) -> Body:
    """Return an object, which may be given as JSON text, with its keys in lower case."""
    return {key.lower(): item for key, item in as_object(embedded_json(value) or value).items()}


def _text(fields: Body, *names: str) -> str:
    """Return the first of these fields that is set. Some come as {value, localizedValue}."""
    values = (fields.get(name) for name in names)
    plain = (_fields(value).get("value") if isinstance(value, dict) else value for value in values)
    return next((str(value) for value in plain if value), "")
