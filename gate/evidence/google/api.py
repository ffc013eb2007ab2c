"""Reads Cloud Audit Logs through the Logging API."""

import json
import logging
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta
from functools import cache
from typing import Any

import google.auth
from google.auth.exceptions import GoogleAuthError
from google.auth.transport.requests import Request

from gate.evidence.audit_log import Query, Search
from gate.evidence.budget import Budget, Progress
from gate.evidence.errors import UnreachableError
from gate.evidence.rest.calls import Api, malformed
from gate.evidence.rest.exports import Offer

_ENDPOINT = "https://logging.googleapis.com"
_PERMISSION = "logging.logEntries.list"
_SCOPE = "https://www.googleapis.com/auth/cloud-platform"
_KEPT = timedelta(days=400)
# A project may make 60 calls a minute.
_PACE = 1.0
# A filter may have 20,000 characters.
_NAMES_IN_A_FILTER = 50
_NO_PROJECT = (
    "Tried to read Cloud Audit Logs, but the plan does not say which project the resource is in. "
    "Give an export of that project's log in place of google."
)


def read_api(
    queries: Sequence[Query], start: datetime, now: datetime, budget: Budget, offer: Offer, progress: Progress
) -> Search:
    """Pass the Admin Activity entries that mention each query's name to `offer`, and return how far the search got."""
    api = Api(os.environ.get("GATE_GOOGLE_ENDPOINT") or _ENDPOINT, _signer(), budget)
    start = max(start, now - _KEPT)
    failures = {query: _NO_PROJECT for query in queries if not query.account}
    by_owner: dict[str, list[Query]] = defaultdict(list)
    for query in (query for query in queries if query.account):
        by_owner[query.account].append(query)
    for owner, own in by_owner.items():
        progress(f"Cloud Audit Logs: {owner}")
        tried = f"read the audit log of {owner}"
        try:
            for first in range(0, len(own), _NAMES_IN_A_FILTER):
                names = [query.event for query in own[first : first + _NAMES_IN_A_FILTER]]
                for entry in _entries(api, owner, _filter(owner, names, start), tried):
                    offer(entry)
        except (UnreachableError, ValueError) as error:
            failures |= dict.fromkeys(own, str(malformed(tried) if isinstance(error, ValueError) else error))
    return Search(f"Google Cloud's Admin Activity log from {start:%Y-%m-%d} to the plan", failures, start.date())


def _signer() -> Callable[[], dict[str, str]]:
    # The library warns that it found no default project, which the gate does not need.
    logging.getLogger("google.auth").setLevel(logging.ERROR)
    found: Callable[[], Any] = cache(lambda: google.auth.default(scopes=[_SCOPE])[0])

    def sign_in() -> dict[str, str]:
        headers: dict[str, str] = {}
        try:
            if not found().valid:
                found().refresh(Request())
            found().apply(headers)
        except (GoogleAuthError, ValueError, OSError) as error:
            raise UnreachableError(
                f"Tried to sign in to Google Cloud, but found no credentials that work ({type(error).__name__}). "
                "Set GOOGLE_APPLICATION_CREDENTIALS, or run gcloud auth application-default login."
            ) from None
        return headers

    return sign_in


def _filter(owner: str, names: Sequence[str], start: datetime) -> str:
    """Return a filter for entries that mention one of the names. The empty name stands for the project itself."""

    def mention(name: str) -> str:
        if not name:
            return 'protoPayload.serviceName="cloudresourcemanager.googleapis.com" OR resource.type="gce_project"'
        # A service account is logged by its number, and has its address in a label.
        return f"protoPayload.resourceName:{json.dumps(name)}" + f" OR resource.labels.email_id={json.dumps(name)}" * (
            "@" in name
        )

    log = json.dumps(f"{owner}/logs/cloudaudit.googleapis.com%2Factivity")
    return f'logName={log} AND timestamp>="{start:%Y-%m-%dT%H:%M:%SZ}" AND ({" OR ".join(map(mention, names))})'


def _entries(api: Api, owner: str, wanted: str, tried: str) -> Iterator[Any]:
    asked = {"resourceNames": [owner], "filter": wanted, "orderBy": "timestamp desc", "pageSize": 1000}
    token: dict[str, Any] = {}
    while True:
        page = api.call("POST", f"{api.endpoint}/v2/entries:list", tried, _PERMISSION, pace=_PACE, json=asked | token)
        # The last page can be {}, and an empty page with a token is not the last.
        if not isinstance(page.get("entries", []), list) or (
            page and page.keys().isdisjoint(("entries", "nextPageToken"))
        ):
            raise malformed(tried)
        yield from page.get("entries", [])
        if not page.get("nextPageToken"):
            return
        token = {"pageToken": page["nextPageToken"]}
