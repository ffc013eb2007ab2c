"""Takes CloudTrail's records out of the forms in which AWS and its tools export them."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from gate.evidence.aws.cloudtrail.records import TrailRecord
from gate.evidence.errors import UnreachableError
from gate.evidence.json_files import LogFile, NotJsonError, json_values
from gate.findings.compare.values import embedded_json

# A trail, `aws cloudtrail lookup-events`, `aws logs filter-log-events`, and a CloudWatch Logs subscription.
_LISTS = ("Records", "Events", "events", "logEvents")
# LookupEvents, EventBridge and CloudWatch Logs each put a record inside an object of their own.
_ENVELOPES = ("CloudTrailEvent", "detail", "message")
_EVENT_FIELD = re.compile(r"event[ _]?(name|time|id)\b", re.IGNORECASE)
_ARCHIVE = re.compile(r"\.(zip|tar|tgz|bz2|xz|zst|7z|parquet|xlsx?)\b", re.IGNORECASE)
_WAY_OUT = "Give the trail's own files, or the output of: aws cloudtrail lookup-events --output json"


class ForeignFileError(UnreachableError):
    """A file plainly holds something other than CloudTrail's events, so a folder is complete without it."""

    def __init__(self, name: str) -> None:
        super().__init__(f"Tried to read {name}, which holds no CloudTrail events. {_WAY_OUT}")


def trail_records(file: LogFile, remark: Callable[[str], None]) -> Iterator[TrailRecord]:
    """Yield a file's records. It raises UnreachableError if the file has events, but not whole ones."""
    is_log = has_whole = has_partial = has_other = has_more = False
    try:
        for item in (item for value in json_values(file, _LISTS) for item in _unwrapped(value)):
            if not isinstance(item, dict):
                has_partial = True
            elif "eventName" in item and "userIdentity" in item and "eventSource" in item and "eventTime" in item:
                is_log, has_whole = True, has_whole or "requestParameters" in item
                has_partial = has_partial or "requestParameters" not in item
                yield item
            elif any(isinstance(item.get(key), list) for key in _LISTS) or "insightDetails" in item:
                is_log, has_more = True, bool(item.get("NextToken"))
            elif any(map(_EVENT_FIELD.match, item)):
                raise _refusal(file, "has only some fields of each event")
            else:
                has_other = True
    except NotJsonError as error:
        raise _why_not_json(file, error.start) from None
    if not is_log and (has_other or has_partial):
        raise ForeignFileError(file.name)
    if (has_partial or has_other) and not has_whole:
        raise _refusal(file, "has only some fields of each event")
    if has_more:
        remark(f"{file.name} ends with a NextToken, so it lacks older events. Export it without --max-items.")


def _unwrapped(value: Any) -> Iterator[Any]:
    """Yield the records in a value, and after those of a list the object that held it."""
    if isinstance(value, str):
        value = embedded_json(value) or value
    if isinstance(value, list):
        yield from (item for part in value for item in _unwrapped(part))
    elif not isinstance(value, dict) or "userIdentity" in value:
        yield value
    elif inner := next((value[key] for key in _ENVELOPES if value.get(key)), None):
        yield from _unwrapped(inner)
    else:
        yield from (item for key in _LISTS if isinstance(value.get(key), list) for item in _unwrapped(value[key]))
        yield value


def _why_not_json(file: LogFile, start: str) -> UnreachableError:
    heading = start.partition("\n")[0]
    if _EVENT_FIELD.search(heading) and re.search("[,;\t]", heading):
        return _refusal(file, "is a CSV file, such as the console's download, and lacks the request of each event")
    if _ARCHIVE.search(file.name.rpartition("/")[2]):
        return _refusal(file, "is an archive or a table that the gate cannot open")
    if not start.strip():
        return _refusal(file, "is empty")
    if ".json" in file.name.rpartition("/")[2].lower() or _EVENT_FIELD.search(start):
        return _refusal(file, "is not JSON")
    return ForeignFileError(file.name)


def _refusal(file: LogFile, why: str) -> UnreachableError:
    return UnreachableError(f"Tried to read {file.name}, which {why}. {_WAY_OUT}")
