"""Calls GitHub through PyGithub, and checks the shape of every reply.

PyGithub's own objects and lists turn a malformed reply into an empty one, which would read as "nothing there".
"""

from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
import requests
from github import Auth, Github, GithubException, GithubRetry, RateLimitExceededException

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
from gate.forge.interface import ForgeError, OutageError, RefusedError

_Shape = TypeVar("_Shape")

_ADVICE = {401: "Check that the token is valid.", 410: "Turn on Issues in the repository's settings."}
_NOT_ALLOWED = {"FORBIDDEN", "INSUFFICIENT_SCOPES"}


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
        self._token = token
        self._retrying, self._once = (
            Github(
                auth=Auth.Token(token),
                base_url=url.rstrip("/"),
                timeout=TIMEOUT_SECONDS,
                retry=policy,
                # A run makes two writes, far below the limits that these pauses are for.
                seconds_between_requests=None,
                seconds_between_writes=None,
            ).requester
            for policy in (retry, None)
        )

    def send(self, method: str, path: str, body: Any, shape: type[_Shape], *, repeatable: bool = True) -> _Shape:
        """Send a write, and return the reply. It is retried only if it is `repeatable`."""
        send = (self._retrying if repeatable else self._once).requestJsonAndCheck
        return self._call(f"{method} {path}", lambda: msgspec.convert(send(method, path, input=body)[1], shape))

    def query(self, query: str, shape: type[_Shape], **variables: str) -> _Shape:
        """Run a GraphQL query, and return its data.

        It raises RefusedError only if the token may not ask this, and never for a query that merely failed.
        """

        def ask() -> _Shape:
            question = {"query": query, "variables": variables}
            reply = self._retrying.requestJsonAndCheck("POST", self._retrying.graphql_url, input=question)[1]
            answer = msgspec.convert(reply, QueryAnswer)
            if answer.errors:
                error = answer.errors[0]
                raise GithubException(403 if error.type in _NOT_ALLOWED else 200, {"message": error.message})
            return msgspec.convert(answer.data, shape)

        return unless_refused_twice(lambda: self._call("POST /graphql", ask))

    def _get(self, path: str, shape: type[_Shape], query: Parameters) -> tuple[_Shape, str]:
        headers, body = self._retrying.requestJsonAndCheck("GET", path, dict(query))
        return msgspec.convert(body, shape), headers.get("link", "")

    def _call(self, name: str, call: Callable[[], _Shape]) -> _Shape:
        try:
            return in_time(call)
        except GithubException as error:
            raise self._explained(name, error) from None
        except (requests.RequestException, TimeoutError) as error:
            # Its text can hold request headers, and so the token.
            kind = type(error).__name__
            raise OutageError(f"GitHub gave no usable answer to {name} ({kind}). Run the job again.") from None
        except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, AssertionError, RuntimeError):
            raise OutageError(f"GitHub's answer to {name} was malformed. Run the job again.") from None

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
        fault = OutageError if error.status >= 500 else ForgeError
        return fault(f"{answer} {_ADVICE.get(error.status, 'Run the job again.')}")
