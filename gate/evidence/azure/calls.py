"""Joins the Activity Log's records into calls, and says which of those can have changed something. It does no I/O."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from gate.evidence.azure.records import Record
from gate.evidence.rest.writes import Segments


def joined(records: Iterable[Record]) -> Iterator[Record]:
    """Join the records of each call into one, which has the first one's caller and body, and the last outcome.

    One correlation id can span several calls, even on one resource, so each start begins a new call.
    """
    related: dict[object, list[Record]] = defaultdict(list)
    for record in records:
        related[record.correlation or record.sighting.principal, record.operation.lower(), record.path].append(record)
    for group in related.values():
        call, *rest = sorted(group, key=lambda each: (each.sighting.time, each.stage != "start", each.body is None))
        for record in rest:
            if record.stage == "start" and record.sighting.time != call.sighting.time:
                yield call
                call = record
            elif record.stage in ("success", "failure"):
                call = call._replace(
                    stage=record.stage, body=call.body or record.body, found_nothing=record.found_nothing
                )
        yield call


def effective(calls: Iterable[Record]) -> Iterator[Record]:
    """Yield the calls that did not fail, except a deletion that found nothing because another had come before it."""
    deleted: set[Segments] = set()
    for call in sorted((call for call in calls if call.stage != "failure"), key=lambda call: call.sighting.time):
        deletes = call.operation.lower().endswith("/delete")
        if not (deletes and call.found_nothing and call.path in deleted):
            yield call
        if deletes and call.stage == "success":
            deleted.add(call.path)
        elif call.operation.lower().endswith("/write"):
            deleted.discard(call.path)
