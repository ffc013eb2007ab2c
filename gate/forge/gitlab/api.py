"""Calls GitLab through python-gitlab, and checks the shape of every reply."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import gitlab
import msgspec
import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from gate.forge.authorities import trusted_authorities
from gate.forge.calls import (
    LONGEST_WAIT_SECONDS,
    RETRIES,
    TIMEOUT_SECONDS,
    ForgeApi,
    Parameters,
    QueryAnswer,
    in_path,
    in_time,
    quoted,
    unless_refused_twice,
)
from gate.forge.faults import MALFORMED, BadTokenError, Faults
from gate.forge.interface import ForgeError, OutageError, RefusedError

_Shape = TypeVar("_Shape")

_CHUNK_BYTES = 1 << 16

NEEDED_TOKEN = "Set GITLAB_TOKEN to an access token with the api scope and the Developer role."


def segment(name: str) -> str:
    """Quote a name, slashes included, as one segment of a URL's path."""
    return in_path(name, safe="")


class GitLabApi(ForgeApi):
    """A client for GitLab's REST and GraphQL APIs, with an access token or a job token."""

    def __init__(self, server: str, token: str, *, job_token: bool = False) -> None:
        self.server, self._token = server.rstrip("/"), token
        self._faults = Faults("GitLab", "Retry the job", token)
        # A job token reads files and merge requests, but no approvals, diffs or members, and writes nothing.
        self.limited = job_token
        retry = Retry(
            total=RETRIES,
            backoff_factor=0.3,
            status_forcelist=[429, *range(500, 600)],
            retry_after_max=LONGEST_WAIT_SECONDS,
        )
        self._graphql = f"{self.server}/api/graphql"
        session = requests.Session()
        session.mount(self.server, HTTPAdapter(max_retries=retry))
        # The gate's queries only read, so these POSTs can be repeated.
        session.mount(self._graphql, HTTPAdapter(max_retries=retry.new(allowed_methods={"POST"})))
        client = gitlab.Gitlab(
            self.server,
            private_token=None if job_token else token,
            job_token=token if job_token else None,
            timeout=TIMEOUT_SECONDS,
            session=session,
            ssl_verify=trusted_authorities(server),
        )
        # python-gitlab's own retries would repeat a POST, and wait for as long as a server asks.
        self._request = partial(client.http_request, obey_rate_limit=False)

    def file(self, path: str, ref: str, most: int | None) -> bytes | None:
        """Download a file, or return None if there is no such file. It stops once it has over `most` bytes."""

        def read() -> bytes:
            with self._request("GET", path, query_data={"ref": ref}, streamed=True) as reply:
                return content(reply)

        def content(reply: requests.Response) -> bytes:
            # GitLab serves all text as plain text, so a page or JSON is something else answering in its place.
            kind = reply.headers.get("Content-Type", "").partition(";")[0]
            if kind == "text/html" or (kind == "application/json" and not path.endswith(".json/raw")):
                raise ValueError(kind)
            data = bytearray()
            for chunk in reply.iter_content(_CHUNK_BYTES):
                data += chunk
                if most is not None and len(data) > most:
                    break
            return bytes(data)

        try:
            return self._call(f"GET {path}", read)
        except RefusedError as error:
            # A project or commit that the token may not see is 404 too, and must not read as "no policy".
            if error.status != 404 or "file not found" not in str(error).lower():
                raise
            return None

    def send(self, method: str, path: str, body: Any, shape: type[_Shape]) -> _Shape:
        """Send a write, and return the reply. A POST that may have arrived is not repeated."""
        return self._call(f"{method} {path}", lambda: _decoded(self._request(method, path, post_data=body), shape))

    def query(self, query: str, shape: type[_Shape], **variables: str | list[str]) -> _Shape:
        """Run a GraphQL query, and return its data.

        It raises RefusedError only if the token may not ask this, or the server is too old to know the query.
        """

        def ask() -> _Shape:
            question = {"query": query, "variables": variables}
            answer = _decoded(self._request("POST", self._graphql, post_data=question), QueryAnswer)
            if answer.errors:
                error = answer.errors[0]
                raise gitlab.GitlabHttpError(error.message, 404 if error.is_unknown_field else 200)
            return msgspec.convert(answer.data, shape)

        return unless_refused_twice(lambda: self._call("POST /api/graphql", ask))

    def _get(self, path: str, shape: type[_Shape], query: Parameters) -> tuple[_Shape, str]:
        reply = self._request("GET", path, query_data=dict(query))
        return _decoded(reply, shape), reply.headers.get("Link", "")

    def _call(self, name: str, call: Callable[[], _Shape]) -> _Shape:
        try:
            return in_time(call)
        except (gitlab.GitlabHttpError, gitlab.GitlabAuthenticationError) as error:
            answer = f"GitLab answered {error.response_code} ({quoted(error.error_message, self._token)}) to {name}."
            if error.response_code in (403, 404) and "rate limit" not in answer.lower():
                raise RefusedError(f"{answer} {NEEDED_TOKEN}", error.response_code) from None
            # A 403 that gets here is a rate limit.
            if error.response_code in (403, 429):
                raise OutageError(f"{answer} Retry the job later.") from None
            if error.response_code == 401:
                raise BadTokenError(f"{answer} {NEEDED_TOKEN}") from None
            raise self._faults.rejected(answer, error.response_code or 0) from None
        except gitlab.RedirectError:
            raise ForgeError(f"GitLab redirected {name}. Check the server's address and the project's path.") from None
        except (requests.RequestException, TimeoutError, gitlab.GitlabError, *MALFORMED) as fault:
            raise self._faults.unanswered(name, fault) from None


def _decoded(reply: requests.Response, shape: type[_Shape]) -> _Shape:
    # In two steps, so that a reply which was cut short is not taken for one of the wrong shape.
    return msgspec.convert(msgspec.json.decode(reply.content or b"null"), shape)
