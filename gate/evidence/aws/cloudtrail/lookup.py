"""Reads CloudTrail's event history through LookupEvents."""

import json
from collections.abc import Callable, Sequence
from datetime import datetime

from gate.evidence.audit_log import Query, Search
from gate.evidence.aws.cloudtrail.records import TrailRecord
from gate.evidence.aws.session import Aws, reaching
from gate.evidence.budget import Budget, Progress
from gate.evidence.errors import UnreachableError

PERMISSION = "cloudtrail:LookupEvents"

# Two requests a second for each account and region.
_INTERVAL = 0.5


def look_up(
    queries: Sequence[Query],
    start: datetime,
    aws: Aws,
    budget: Budget,
    offer: Callable[[TrailRecord], None],
    progress: Progress,
) -> Search:
    """Pass each event since `start` that the queries find to `offer`, and return how far the search got.

    It asks by event name, because the index by resource name misses events. The queries are run in order, so give those
    of the worst finding first.
    """
    failures: dict[Query, str] = {}
    failed_locations: dict[tuple[str, str], str] = {}
    for number, query in enumerate(queries, 1):
        location = query.account, query.region
        try:
            if location in failed_locations:
                raise UnreachableError(failed_locations[location])
            progress(f"CloudTrail {number} of {len(queries)}: {query.event} in {query.account} {query.region}")
            _read(query, start, aws, budget, offer)
        except UnreachableError as error:
            failures[query] = str(error)
            # Throttling passes, but the rest would only fail again, slowly.
            if error.refusal != "throttled":
                failed_locations[location] = str(error)
    return Search(f"CloudTrail's event history from {start:%Y-%m-%d} to the plan", failures, start.date())


def _read(query: Query, start: datetime, aws: Aws, budget: Budget, offer: Callable[[TrailRecord], None]) -> None:
    tried = f"look up {query.event} in {query.account} {query.region}"
    client = aws.client("cloudtrail", query.account, query.region)
    asked = {"LookupAttributes": [{"AttributeKey": "EventName", "AttributeValue": query.event}], "StartTime": start}
    token: dict[str, str] = {}
    while True:
        budget.check(tried, f" It needs {PERMISSION}.")
        with budget.paced(query[:2], _INTERVAL), reaching(tried, PERMISSION):
            page = client.lookup_events(**asked, **token, MaxResults=50)
            records = [dict(json.loads(event["CloudTrailEvent"])) for event in page["Events"]]
        for record in records:
            offer(record)
        if not page.get("NextToken"):
            return
        token = {"NextToken": page["NextToken"]}
