"""Calls to a cloud's REST API, with waits where it throttles."""

import re
from collections.abc import Callable
from http import HTTPStatus
from typing import Any

import requests

from gate.evidence.budget import Budget
from gate.evidence.errors import Refusal, UnreachableError
from gate.evidence.rest.writes import Body, as_object

_ATTEMPTS = 6
_TIMEOUT = 10, 60
_PASSING = (408, 429, 500, 502, 503, 504)
_REFUSALS: dict[int, Refusal] = {401: "denied", 403: "denied", 429: "throttled"}


class Api:
    """One API. `sign_in` returns the headers with the credentials, or raises UnreachableError."""

    def __init__(self, endpoint: str, sign_in: Callable[[], dict[str, str]], budget: Budget) -> None:
        self.endpoint, self._sign_in, self._budget = endpoint.rstrip("/"), sign_in, budget
        self._session = requests.Session()
        self._no_credentials: UnreachableError | None = None

    def call(self, method: str, url: str, tried: str, needs: str, *, pace: float = 0, **options: Any) -> Body:
        """Return the answer to a call, at least `pace` seconds after the last one that `tried` the same.

        The cloud's own messages can quote the request or the caller, so an error has only the status and its code.
        """
        refusal, wait = None, 0.0
        for attempt in range(_ATTEMPTS):
            self._budget.wait(wait)
            self._budget.check(tried, f" It needs {needs}.")
            wait = 2.0**attempt
            try:
                with self._budget.paced(tried, pace):
                    reply = self._session.request(
                        method, url, auth=self._signed, timeout=_TIMEOUT, allow_redirects=False, **options
                    )
                if reply.status_code == HTTPStatus.OK:
                    return dict(reply.json().items())
            except (requests.RequestException, AttributeError, RecursionError) as error:
                refusal, how = None, f"but got no usable answer ({type(error).__name__})"
                continue
            refusal = _REFUSALS.get(reply.status_code)
            how = f"which {f'was {refusal}' if refusal else 'failed'} ({_code(reply)})"
            if reply.status_code not in _PASSING:
                break
            # Google names no time. Its quota is for a minute, which the waits must outlast.
            wait = max(wait, _asked_wait(reply) or (2 * wait if refusal else 0))
        raise UnreachableError(f"Tried to {tried}, {how}. It needs {needs}.", refusal, needs)

    def _signed(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        # A search for credentials is slow, so one that failed is not repeated.
        if self._no_credentials:
            raise self._no_credentials
        try:
            request.headers.update(self._sign_in())
        except UnreachableError as error:
            self._no_credentials = error
            raise
        return request


def malformed(tried: str) -> UnreachableError:
    return UnreachableError(f"Tried to {tried}, but the answer was not in the API's form.")


def _code(reply: requests.Response) -> str:
    try:
        error = as_object(as_object(reply.json()).get("error"))
    except ValueError:
        error = {}
    code = str(error.get("status") or error.get("code") or "")
    return f"{reply.status_code} {code}" if re.fullmatch(r"[A-Za-z_]{1,60}", code) else str(reply.status_code)


def _asked_wait(reply: requests.Response) -> int:
    """Return how many seconds the reply asks for. Resource Graph has a header of its own, as hours:minutes:seconds."""
    asked = reply.headers.get("Retry-After") or reply.headers.get("x-ms-user-quota-resets-after") or ""
    parts = asked.split(":") if re.fullmatch(r"\d{1,6}(:\d\d:\d\d)?", asked) else []
    return sum(int(part) * int(60**place) for place, part in enumerate(reversed(parts)))
