"""Reads the files that Azure and Google Cloud export."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime
from typing import Any, NamedTuple

from gate.evidence.audit_log import Query, Search
from gate.evidence.budget import Budget
from gate.evidence.errors import UnreachableError
from gate.evidence.json_files import LogFile, json_values
from gate.evidence.rest.writes import Body, as_object
from gate.model.phrases import count

# Takes one record and returns its day, or None if it is of another log. It raises ValueError if it is not whole.
Offer = Callable[[Body], str | None]

_MORE = ("nextLink", "$skipToken", "skip_token", "nextPageToken")


class ExportForms(NamedTuple):
    """How one cloud's records are found in its files."""

    cloud: str
    wrappers: tuple[str, ...]
    unwrapped: Callable[[Any], Iterator[Any]]
    is_record: Callable[[Any], bool]
    # The command that gives a right file.
    command: str
    # How many events that command gives unless it is told otherwise, if it then stops in silence.
    usual_limit: int | None = None

    def refusal(self, file: LogFile, why: str) -> str:
        return f"Tried to read {file.name}, which {why}. Give the output of: {self.command}"

    def is_wrapper(self, item: Any) -> bool:
        return any(isinstance(as_object(item).get(key), list | dict) for key in self.wrappers)


def read_exports(
    files: Sequence[LogFile],
    forms: ExportForms,
    queries: Sequence[Query],
    since: datetime,
    budget: Budget,
    offer: Offer,
) -> Search:
    """Pass each record in the files to `offer`, and return how far the search got."""
    days, remarks, failures = set[str](), list[str](), dict[Query, str]()
    try:
        for file in files:
            remarks += _read(file, forms, budget, offer, days)
    except UnreachableError as error:
        failures = dict.fromkeys(queries, str(error))
    window, first = count(len(files), f"{forms.cloud} log file"), max(min(days, default=""), f"{since:%Y-%m-%d}")
    search = Search(window, failures, remarks=tuple(remarks[:3]), is_cut=bool(remarks))
    if max(days, default="") < first:
        return search._replace(window=window + (f", with no event since {first}" if days else ", with no event"))
    return search._replace(
        window=f"{window}, with events from {first} to {max(days)}", first_day=date.fromisoformat(first)
    )


def _read(file: LogFile, forms: ExportForms, budget: Budget, offer: Offer, days: set[str]) -> list[str]:
    """Read one file, add the days of its events to `days`, and return remarks on what it may lack."""
    records, has_more, is_wrapped = 0, False, False
    for item in (item for value in json_values(file, forms.wrappers) for item in forms.unwrapped(value)):
        if records % 10_000 == 0:
            budget.check(f"read {file.name}", "")
        if forms.is_record(item):
            records += 1
            try:
                days.update(filter(None, [offer(item)]))
            except ValueError:
                raise UnreachableError(forms.refusal(file, "has only some fields of an event")) from None
        elif forms.is_wrapper(item) or item == {} or as_object(item).keys() == {"nextPageToken"}:
            is_wrapped, has_more = True, any(map(item.get, _MORE)) or item.get("resultTruncated") in (True, "true")
        else:
            raise UnreachableError(forms.refusal(file, f"mixes {forms.cloud}'s events with something else"))
    if has_more:
        return [f"{file.name} is only one page of a longer answer, so it lacks events. Export all of them."]
    if records == forms.usual_limit and not is_wrapped:
        return [f"{file.name} has exactly {records} events, where the command stops by default. Raise --max-events."]
    return []
