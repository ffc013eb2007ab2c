"""Calls GitHub through PyGithub, and checks the shape of every reply.

PyGithub's own objects and lists turn a malformed reply into an empty one, which would read as "nothing there".
"""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import msgspec
import requests
from github import Auth, Github, GithubException, GithubRetry, RateLimitExceededException

from gate.forge.authorities import trusted_authorities
from gate.forge.calls import (
    LONGEST_WAIT_SECONDS,
    RETRIES,
    TIMEOUT_SECONDS,
    ForgeApi,
    Parameters,
    QueryAnswer,
    in_time,
    quoted,
    unless_refused_twice,
)
from gate.forge.faults import MALFORMED, Faults
from gate.forge.interface import ForgeError, OutageError, RefusedError

_Shape = TypeVar("_Shape")

_ADVICE = {401: "Check that the token is valid.", 410: "Turn on Issues in the repository's settings."}
# GraphQL answers 200 whatever went wrong. These are the statuses that its errors stand for.
_QUERY_STATUSES = {"FORBIDDEN": 403, "INSUFFICIENT_SCOPES": 403, "NOT_FOUND": 400, "RATE_LIMITED": 429}


class GitHubApi(ForgeApi):
    """A client for GitHub's REST and GraphQL APIs, with one token."""

    def __init__(self, url: str, token: str) -> None:
        retry = GithubRetry(
            total=RETRIES,
            backoff_factor=0.3,
            status_forcelist=[429, *range(500, 600)],
            allowed_methods={"GET", "POST", "PATCH", "DELETE"},
            max_rate_limit_wait=LONGEST_WAIT_SECONDS,
            retry_after_max=LONGEST_WAIT_SECONDS,
        )
        self._token, self._faults = token, Faults("GitHub", "Run the job again", token)
        self._retrying, self._once = (
            Github(
                auth=Auth.Token(token),
                base_url=url.rstrip("/"),
                timeout=TIMEOUT_SECONDS,
                retry=policy,
                verify=trusted_authorities(url),
                # A run makes two writes, far below the limits that these pauses are for.
                seconds_between_requests=None,
                seconds_between_writes=None,
            ).requester
            for policy in (retry, None)
        )

    def send(self, method: str, path: str, body: Any, shape: type[_Shape], *, repeatable: bool = True) -> _Shape:
        """Send a write, and return the reply. It is retried only if it is `repeatable`."""
        send = (self._retrying if repeatable else self._once).requestJsonAndCheck
        return self._call(f"{method} {path}", lambda: _decoded(*send(method, path, input=body), shape))

    def query(self, query: str, shape: type[_Shape], **variables: str) -> _Shape:
        """Run a GraphQL query, and return its data.

        It raises RefusedError only if the token may not ask this, or the server is too old to know the query.
        """

        def ask() -> _Shape:
            question = {"query": query, "variables": variables}
            reply = self._retrying.requestJsonAndCheck("POST", self._retrying.graphql_url, input=question)
            answer = _decoded(*reply, QueryAnswer)
            if answer.errors:
                error = answer.errors[0]
                status = 404 if error.is_unknown_field else _QUERY_STATUSES.get(error.type, 200)
                raise GithubException(status, {"message": error.message})
            return msgspec.convert(answer.data, shape)

        return unless_refused_twice(lambda: self._call("POST /graphql", ask))

    def _get(self, path: str, shape: type[_Shape], query: Parameters) -> tuple[_Shape, str]:
        headers, body = self._retrying.requestJsonAndCheck("GET", path, dict(query))
        return _decoded(headers, body, shape), headers.get("link", "")

    def _call(self, name: str, call: Callable[[], _Shape]) -> _Shape:
        try:
            return in_time(call)
        except GithubException as error:
            raise self._explained(name, error) from None
        except (requests.RequestException, TimeoutError, *MALFORMED) as fault:
            raise self._faults.unanswered(name, fault) from None

    def _explained(self, name: str, error: GithubException) -> ForgeError:
        message = quoted(error.data.get("message", "") if isinstance(error.data, dict) else "", self._token)
        if isinstance(error, RateLimitExceededException) or error.status == 429 or "rate limit" in message.lower():
            return OutageError(f"GitHub's rate limit stopped {name}. Run the job again later.")
        answer = f"GitHub answered {error.status} ({message}) to {name}."
        if error.status == 422 and message.startswith("No commit found"):
            return RefusedError(answer, 404)
        if error.status in (403, 404):
            wanted = "contents: read, pull-requests: write and statuses: write"
            return RefusedError(f"{answer} Give the workflow the permissions {wanted}.", error.status)
        if error.status in _ADVICE:
            return ForgeError(f"{answer} {_ADVICE[error.status]}")
        return self._faults.rejected(answer, error.status)


def _decoded(headers: Mapping[str, str], body: Any, shape: type[_Shape]) -> _Shape:
    # PyGithub makes an object of a page that something else sent in the API's place.
    if body is not None and "json" not in headers.get("content-type", ""):
        raise ValueError
    return msgspec.convert(body, shape)
