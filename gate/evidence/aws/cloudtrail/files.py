"""Reads CloudTrail's events from one file, a folder or an S3 prefix.

A trail delivers to .../AWSLogs/[ORGANIZATION/]ACCOUNT/CloudTrail/REGION/YYYY/MM/DD/. Only the folders of the accounts,
regions and days in question are listed, and the newest day is read first.
"""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

from gate.evidence.audit_log import Question, Search
from gate.evidence.aws.cloudtrail.exports import ForeignFileError, trail_records
from gate.evidence.aws.cloudtrail.records import TrailRecord
from gate.evidence.budget import Budget, Progress
from gate.evidence.errors import UnreachableError
from gate.evidence.json_files import LogFile
from gate.model.phrases import count, some

PERMISSIONS = ("s3:ListBucket", "s3:GetObject")

_LAYOUT = re.compile(
    r"(?:AWSLogs/(?:o-\w+/)?|(?=\d{12}/CloudTrail[/-]))(?P<account>\d{12})/"
    r"(?:(?P<service>[\w-]+)/(?:(?P<region>[a-z]+(?:-[a-z]+)+-\d+)/(?P<day>\d{4}/(?:\d\d/){0,2})?)?)?$"
)
# A search in S3 can end early, but not before so many files, which take seconds. Files on disk are all read.
_ALWAYS_READ = 2_000
# The call that a search has found may only have repeated an older one. It looks for that for at least so many seconds.
_PATIENCE = 20


class Store(NamedTuple):
    """Where the files are. `folder` lists one level, and `opened` may fetch ahead."""

    address: str
    folder: Callable[[str], tuple[list[str], list[LogFile]]]
    opened: Callable[[Sequence[LogFile]], Iterable[LogFile]] = iter
    is_remote: bool = False


def in_s3(address: str, client: Any) -> Store:
    # Imported here, because files on disk need no boto3.
    from gate.evidence.aws.cloudtrail.bucket import Bucket, fetched_ahead

    return Store(address, Bucket(address, client).folder, fetched_ahead, is_remote=True)


class TrailReader:
    """One search of a store, for the events since `start` that can answer the questions."""

    def __init__(
        self, store: Store, questions: Sequence[Question], start: datetime, budget: Budget, progress: Progress
    ) -> None:
        self._store, self._questions, self._budget, self._progress = store, questions, budget, progress
        self._start = start.date()
        self._locations = {query[:2] for question in questions for query in question.queries}
        self._days: dict[str, list[str]] = defaultdict(list)
        self._undated: list[LogFile] = []
        self._services: set[str] = set()
        self._foreign: list[str] = []
        self._remarks: list[str] = []
        self._count, self._first, self._last = 0, "9", ""
        self._read_from: datetime | None = None

    def read(self, offer: Callable[[TrailRecord], None]) -> Search:
        """Pass each event to `offer`, and return how far the search got."""
        try:
            self._survey(self._store.address)
            self._read_undated(offer)
            self._read_days(offer)
            if not self._count:
                where = self._store.address
                raise UnreachableError(
                    f"Tried to read {where}, which has no trail file for these accounts and regions."
                )
        except UnreachableError as error:
            queries = (query for question in self._questions for query in question.queries)
            return self._search(dict.fromkeys(queries, str(error)))
        return self._search({})

    def _survey(self, folder: str) -> None:
        """Find the folders of single days, and the files outside them."""
        self._budget.check(f"list {self._store.address}", "")
        place = _LAYOUT.search(folder)
        account, service, region, day = place.groups("") if place else ("", "", "", "")
        if service not in ("", "CloudTrail"):
            self._services.add(service)
        elif (
            place and not any(account == own[0] and region in ("", own[1]) for own in self._locations)
        ) or day < f"{self._start:%Y/%m/%d/}"[: len(day)]:
            return
        elif day.count("/") == 3:
            self._days[day].append(folder)
        else:
            folders, files = self._store.folder(folder)
            self._undated += files
            for name in folders:
                self._survey(name)

    def _read_undated(self, offer: Callable[[TrailRecord], None]) -> None:
        if self._store.is_remote and self._days:
            # A bucket that holds a trail can hold any number of other logs beside it.
            self._foreign += (file.name for file in self._undated)
        else:
            self._read_files(self._undated, offer)

    def _read_days(self, offer: Callable[[TrailRecord], None]) -> None:
        started = time.monotonic()
        for day in sorted(self._days, reverse=True):
            folders = list(self._days[day])
            while folders:
                below, files = self._store.folder(folders.pop())
                folders += below
                self._read_files(files, offer)
            if self._store.is_remote and (read := _day(day.rstrip("/").replace("/", "-"))):
                self._read_from = since = datetime(read.year, read.month, read.day, tzinfo=UTC)
                if self._count > _ALWAYS_READ and self._may_stop(since, time.monotonic() - started):
                    return

    def _may_stop(self, since: datetime, seconds: float) -> bool:
        """Return whether to stop at this day. Where that leaves a doubt, also add a remark that says so."""
        unproven = [question for question in self._questions if not question.is_proven(since)]
        if unproven and (seconds < _PATIENCE or not all(question.is_settled(since) for question in unproven)):
            return False
        if unproven and f"{since:%Y/%m/%d/}" > min(self._days):
            self._remarks.insert(
                0,
                f"The search of the audit log stopped at {since:%Y-%m-%d}. If someone set the same value before then, "
                "the call that is named only repeated theirs.",
            )
        return True

    def _read_files(self, files: Sequence[LogFile], offer: Callable[[TrailRecord], None]) -> None:
        for file in self._store.opened(files):
            self._budget.check(f"read the trail in {self._store.address}", "")
            try:
                self._read_file(file, offer)
            except ForeignFileError:
                if len(self._undated) == 1 and not self._days:
                    raise
                self._foreign.append(file.name)

    def _read_file(self, file: LogFile, offer: Callable[[TrailRecord], None]) -> None:
        for number, record in enumerate(trail_records(file, self._remarks.append), 1):
            day = str(record.get("eventTime"))[:10]
            self._first, self._last = min(self._first, day), max(self._last, day)
            offer(record)
            if number % 100_000 == 0:
                self._budget.check(f"read {file.name}", "")
                self._progress(f"Trail: {number:,} events of {file.name}")
        self._count += 1
        if self._count % 500 == 0:
            self._progress(f"Trail: {self._count:,} files")

    def _search(self, failures: dict[Any, str]) -> Search:
        since, remarks = self._start.isoformat(), list(self._remarks[:3])
        if self._foreign:
            files = f"{count(len(self._foreign), 'file')} that it did not take for CloudTrail's"
            remarks.append(f"The search of the audit log passed over {files}: {some(self._foreign, str, 3)}.")
        if others := sorted(name for name in self._services if not name.startswith("CloudTrail-")):
            remarks.append(f"The search of the audit log passed over the folders of {some(others, str, 5)}.")
        window = count(self._count, "trail file") + _span(self._first, self._last, since)
        return Search(window, failures, _day(max(self._first, since)), tuple(remarks), self._read_from)


def _day(text: str) -> date | None:
    """Return the date, or None if the text is not one. A trail file can hold any text as a time."""
    try:
        return date.fromisoformat(text)
    except ValueError:
        return None


def _span(first: str, last: str, start: str) -> str:
    """Describe the days that were searched.

    Events from before the start are read but not used, so they are left out.
    """
    if not re.fullmatch(r"[\d-]{20}", first + last):
        return ""
    return f", with events from {max(first, start)} to {last}" if last >= start else f", with no event since {start}"
