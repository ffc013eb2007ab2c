"""What calls to every forge share, and the bounds on them that neither client library sets."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, wait
from threading import Thread
from types import GenericAlias
from typing import Any, Generic, TypeVar
from urllib.parse import parse_qsl, quote, urlsplit

import msgspec
from msgspec import Struct
from requests.utils import parse_header_links

from gate.forge.interface import ForgeError, RefusedError, if_found

_Found = TypeVar("_Found")
Parameters = Mapping[str, str | list[str]]

TIMEOUT_SECONDS = 20
RETRIES = 3
LONGEST_WAIT_SECONDS = 65
# Room for every try and every wait between them.
LONGEST_CALL_SECONDS = 300
MOST_PAGES = 200


class _QueryError(Struct):
    message: str
    type: str = ""

    @property
    def is_unknown_field(self) -> bool:
        """Whether the server is too old for the query. Both forges use one library, and so these words."""
        return "doesn't exist on type" in self.message


class QueryAnswer(Struct):
    """The reply to a GraphQL query."""

    data: Any = None
    errors: list[_QueryError] = []


class _PageInfo(Struct, frozen=True, rename="camel"):
    has_next_page: bool = False


class Connection(Struct, Generic[_Found], rename="camel"):
    """The first page of a list in a GraphQL reply."""

    nodes: list[_Found]
    page_info: _PageInfo = _PageInfo()


class ForgeApi(ABC):
    """The reads that work alike on every forge's REST API. Each reply must have the `shape` that the caller gives."""

    def get(self, path: str, shape: type[_Found], **query: str | list[str]) -> _Found:
        return self._call(f"GET {path}", lambda: self._get(path, shape, query)[0])

    def find(self, path: str, shape: type[_Found], **query: str) -> _Found | None:
        """Read like `get`, but return None if the forge answers 404."""
        return if_found(lambda: self.get(path, shape, **query))

    def pages(self, path: str, shape: type[_Found], listed_as: str = "", /, **query: str) -> list[_Found]:
        """Return the entries of all pages. `listed_as` is their field, where a page is an object and not a list."""
        return list(self.each(path, shape, listed_as, **query))

    def first_page(self, path: str, shape: type[_Found]) -> tuple[list[_Found], bool]:
        """Return the first entries of a list, and whether they are all of it."""
        entries, following = self._page(path, shape, "", {"per_page": "100"})
        return entries, following is None

    def each(self, path: str, shape: type[_Found], listed_as: str = "", /, **query: str) -> Iterator[_Found]:
        """Yield the same entries as `pages`, but read each page only when it is reached."""
        query = {"per_page": "100", **query}
        for _ in range(MOST_PAGES):
            entries, following = self._page(path, shape, listed_as, query)
            yield from entries
            if following is None:
                return
            # Only the link's query is used, so that the token goes nowhere new.
            query = dict(parse_qsl(urlsplit(following).query))
        raise ForgeError(
            f"the list at {path} goes on past {MOST_PAGES} pages, which is more than the gate reads. "
            "Ask about less at a time."
        )

    def _page(
        self, path: str, shape: type[_Found], listed_as: str, query: Parameters
    ) -> tuple[list[_Found], str | None]:
        """Return a page's entries, and the address of the next page."""

        def read() -> tuple[list[_Found], str]:
            entries: Any = GenericAlias(list, shape)
            if not listed_as:
                return self._get(path, entries, query)
            page, links = self._get(path, msgspec.defstruct("Page", [(listed_as, entries)]), query)
            return getattr(page, listed_as), links

        found, links = self._call(f"GET {path}", read)
        return found, next((link["url"] for link in parse_header_links(links) if link.get("rel") == "next"), None)

    @abstractmethod
    def _get(self, path: str, shape: type[_Found], query: Parameters) -> tuple[_Found, str]:
        """Send a GET, and return the reply's body and its Link header."""

    @abstractmethod
    def _call(self, name: str, call: Callable[[], _Found]) -> _Found:
        """Run `call` within the time limit, and turn its failure into a ForgeError that mentions `name`."""


def in_time(call: Callable[[], _Found]) -> _Found:
    """Return what `call` returns, or raise TimeoutError after LONGEST_CALL_SECONDS.

    A socket's own time-out starts again with every byte, so without this a reply could drip for ever.
    """
    outcome: Future[_Found] = Future()

    def run() -> None:
        try:
            outcome.set_result(call())
        except Exception as fault:
            outcome.set_exception(fault)

    # The process would wait for an executor's threads before it exits.
    Thread(target=run, daemon=True).start()
    if not wait([outcome], LONGEST_CALL_SECONDS).done:
        raise TimeoutError
    return outcome.result()


def in_path(name: str, safe: str = "/") -> str:
    """Quote a name for use in a URL's path.

    A `.` or `..` segment is refused: an HTTP client resolves it, quoted or not, and would ask for something else.
    """
    escaped = quote(name, safe=safe)
    if {".", ".."}.intersection(escaped.split("/")):
        raise ForgeError(f"{name!r} is not the name of a ref, an account or a team. Check it.")
    return escaped


def unless_refused_twice(ask: Callable[[], _Found]) -> _Found:
    """Call `ask`, and call it once more if the forge refuses.

    Callers do without GraphQL where it is closed, so one refusal is too little to go by.
    """
    try:
        return ask()
    except RefusedError:
        return ask()


def quoted(message: object, token: str) -> str:
    """Return a server's message on one short line, with the token masked. A proxy can repeat the request's headers."""
    return " ".join(str(message).replace(token, "***").split())[:200]
