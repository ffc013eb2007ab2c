"""Reads Azure's Activity Log and Resource Graph's changes through their APIs."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import cache
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from azure.core.credentials import AccessToken
from azure.core.exceptions import AzureError
from azure.identity import DefaultAzureCredential

from gate.evidence.audit_log import Query, Search
from gate.evidence.budget import Budget, Progress
from gate.evidence.errors import UnreachableError
from gate.evidence.rest.calls import Api, malformed
from gate.evidence.rest.exports import Offer

_ENDPOINT = "https://management.azure.com"
_READ_EVENTS = "Microsoft.Insights/eventtypes/values/read"
_READ_CHANGES = "Microsoft.Resources/changes/read, and the right to read each resource"
# The API refuses a start that is more than 90 days ago by its own clock.
_KEPT = timedelta(days=90, hours=-1)
# Resource Graph allows about 15 queries in 5 seconds.
_GRAPH_PACE = 0.35
_SUBSCRIPTION = re.compile(r"[0-9a-f-]{36}")


def read_api(
    queries: Sequence[Query], start: datetime, now: datetime, budget: Budget, offer: Offer, progress: Progress
) -> Search:
    """Pass the records of each query's resource group to `offer`, and return how far the search got."""
    endpoint = os.environ.get("GATE_AZURE_ENDPOINT", "").rstrip("/") or _ENDPOINT
    token = cache(lambda: _token(endpoint))
    api = Api(endpoint, lambda: {"Authorization": f"Bearer {token().token}"}, budget)
    start, failures = max(start, now - _KEPT), dict[Query, str]()
    by_subscription: dict[str, list[Query]] = defaultdict(list)
    for query in queries:
        by_subscription[query.account].append(query)
    for subscription, own in by_subscription.items():
        if not _SUBSCRIPTION.fullmatch(subscription):
            failures |= dict.fromkeys(own, "Tried to read the Activity Log, but the resource is in no subscription.")
            continue
        # The events of a whole subscription include those of its groups.
        groups = [""] if any(not query.region for query in own) else [query.region for query in own]
        for group in groups:
            progress(f"Azure Activity Log: {_place(subscription, group)}")
            if failure := _offered(_events(api, subscription, group, start, now), offer):
                failures |= {query: failure for query in own if group in ("", query.region)}
        if (left := [query for query in own if query not in failures]) and (
            failure := _offered(_changes(api, subscription, sorted({query.region for query in left} - {""})), offer)
        ):
            failures |= dict.fromkeys(left, failure)
    window = (
        f"Azure's Activity Log from {start:%Y-%m-%d} to the plan, with Resource Graph's changes of the last 14 days"
    )
    return Search(window, failures, start.date())


def _token(endpoint: str) -> AccessToken:
    # The library would print why each of its many kinds of credential did not apply.
    logging.getLogger("azure.identity").setLevel(logging.CRITICAL)
    try:
        return DefaultAzureCredential().get_token(f"{endpoint}/.default")
    except (AzureError, ValueError, OSError) as error:
        raise UnreachableError(
            f"Tried to sign in to Azure, but found no credentials that work ({type(error).__name__}). Run az login "
            "first, or set AZURE_TENANT_ID and AZURE_CLIENT_ID with AZURE_FEDERATED_TOKEN_FILE or AZURE_CLIENT_SECRET."
        ) from None


def _offered(records: Iterator[Any], offer: Offer) -> str | None:
    """Offer the records, and return what went wrong, if anything did."""
    try:
        for record in records:
            offer(record)
    except UnreachableError as error:
        return str(error)
    except ValueError:
        return str(malformed("read Azure's audit log"))
    return None


def _events(api: Api, subscription: str, group: str, start: datetime, end: datetime) -> Iterator[Any]:
    """Yield the events of a group. A query for one resource would leave out its children."""
    tried = f"read the Activity Log of {_place(subscription, group)}"
    wanted = f"eventTimestamp ge '{start:%Y-%m-%dT%H:%M:%SZ}' and eventTimestamp le '{end:%Y-%m-%dT%H:%M:%SZ}'"
    if group:
        wanted += " and resourceGroupName eq '{}'".format(group.replace("'", "''"))
    asked = urlencode({"api-version": "2015-04-01", "$filter": wanted}, quote_via=quote)
    url = (
        f"{api.endpoint}/subscriptions/{subscription}/providers/Microsoft.Insights/eventtypes/management/values?{asked}"
    )
    while url:
        page = api.call("GET", url, tried, _READ_EVENTS)
        link = urlsplit(str(page.get("nextLink") or ""))
        if not isinstance(page.get("value"), list):
            raise malformed(tried)
        yield from page["value"]
        # The token goes to no host but the one that it is for, whatever the link says.
        url = link.path and f"{api.endpoint}/{link.path.lstrip('/')}?{link.query}"


def _changes(api: Api, subscription: str, groups: Sequence[str]) -> Iterator[Any]:
    if not groups:
        return
    tried = f"read Resource Graph's changes in the subscription {subscription}"
    names = ", ".join("@'{}'".format(group.replace("'", "''")) for group in groups)
    # Without an order, pages can repeat and skip rows.
    query = f"resourcechanges | where resourceGroup in~ ({names}) | order by id asc"
    url, options = (
        f"{api.endpoint}/providers/Microsoft.ResourceGraph/resources?api-version=2022-10-01",
        dict[str, Any](),
    )
    while True:
        asked = {
            "subscriptions": [subscription],
            "query": query,
            "options": {"$top": 1000, "resultFormat": "objectArray"} | options,
        }
        page = api.call("POST", url, tried, _READ_CHANGES, pace=_GRAPH_PACE, json=asked)
        is_cut = page.get("resultTruncated") in (True, "true") and not page.get("$skipToken")
        if is_cut or not isinstance(page.get("data"), list):
            raise malformed(tried)
        yield from page["data"]
        if not page.get("$skipToken"):
            return
        options = {"$skipToken": page["$skipToken"]}


def _place(subscription: str, group: str) -> str:
    return f"{f'the group {group} in ' if group else ''}the subscription {subscription}"
