"""Reads trail files from a folder or an S3 prefix. They are streamed, so their size does not matter."""

import gzip
import io
import re
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import Any

import ijson

from gate.evidence.audit_log import Query, Search
from gate.evidence.aws.cloudtrail.records import TrailRecord
from gate.evidence.budget import Budget, Progress
from gate.evidence.errors import UnreachableError

PERMISSIONS = ("s3:ListBucket", "s3:GetObject")

# A trail delivers to .../AWSLogs/[ORGANIZATION/]ACCOUNT/CloudTrail/REGION/YYYY/MM/DD/.
_LAYOUT = re.compile(r"(\d{12})/CloudTrail/([a-z0-9-]+)/(\d{4}/\d\d/\d\d)/")

_IN_MEMORY_BYTES = 16 << 20

# Each file's name, and a function that opens it.
Files = Iterator[tuple[str, Callable[[], Any]]]


def local_files(path: Path) -> Files:
    """Yield the trail files under a folder, or the one file that `path` names."""
    if not path.exists():
        raise UnreachableError(f"Tried to read {path}, which does not exist. Check --audit-log.")
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if file == path or (file.is_file() and _is_log(file.as_posix())):
            yield file.as_posix(), partial(file.open, "rb", buffering=0)


def s3_files(url: str, client: Any) -> Files:
    """Yield the trail files under an s3:// address. A file is downloaded only when it is opened."""
    from gate.evidence.aws.session import reaching

    bucket, _, prefix = url.removeprefix("s3://").partition("/")

    def fetch(key: str) -> Any:
        with reaching(f"read s3://{bucket}/{key}", "s3:GetObject, and kms:Decrypt if the trail is encrypted"):
            # Through a file, so that a lost connection is not taken for a damaged log.
            spool = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
            shutil.copyfileobj(client.get_object(Bucket=bucket, Key=key)["Body"], spool)
        spool.seek(0)
        return spool

    pages = iter(client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=prefix))
    while True:
        with reaching(f"list {url}", "s3:ListBucket"):
            page = next(pages, None)
        if page is None:
            return
        for key in (entry["Key"] for entry in page.get("Contents", ()) if _is_log(entry["Key"])):
            yield f"s3://{bucket}/{key}", partial(fetch, key)


def read_trail(
    files: Files,
    where: str,
    queries: Sequence[Query],
    start: datetime,
    budget: Budget,
    offer: Callable[[TrailRecord], None],
    progress: Progress,
) -> Search:
    """Pass each event in the files to `offer`, and return how far the search got.

    A file is skipped if its path shows a cloud location that no query has, or a day before `start`. If one file cannot
    be read, every query fails.
    """
    since = start.date().isoformat()
    locations, count, first, last = {query[:2] for query in queries}, 0, "9", ""
    try:
        for name, open_file in files:
            budget.check(f"read the trail in {where}", "")
            if (layout := _LAYOUT.search(name)) and (
                layout.group(1, 2) not in locations or layout[3] < f"{start:%Y/%m/%d}"
            ):
                continue
            count += 1
            for number, record in enumerate(_records(name, open_file), 1):
                day = str(record.get("eventTime"))[:10]
                first, last = min(first, day), max(last, day)
                offer(record)
                if number % 100_000 == 0:
                    budget.check(f"read {name}", "")
                    progress(f"Trail: {number:,} events of {name}")
            if count % 500 == 0:
                progress(f"Trail: {count:,} files")
        if not count:
            raise UnreachableError(f"Tried to read {where}, which has no trail file for these accounts and regions.")
    except UnreachableError as error:
        return Search("", dict.fromkeys(queries, str(error)))
    return Search(f"{count:,} trail file{'s' * (count > 1)}{_span(first, last, since)}", {}, _day(max(first, since)))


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


def _is_log(name: str) -> bool:
    return name.endswith((".json", ".json.gz", ".gz")) and not re.search("CloudTrail-(Digest|Insight)", name)


def _records(name: str, open_file: Callable[[], Any]) -> Iterator[TrailRecord]:
    """Yield a file's events. One that cannot be read raises, because it may hold the deciding event."""
    try:
        with closing(io.BufferedReader(open_file())) as raw:
            # A browser unpacks a download and keeps its name.
            stream = io.BufferedReader(gzip.GzipFile(fileobj=raw, mode="rb")) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
            if not re.match(rb'\s*\{\s*"Records"\s*:\s*\[', stream.peek(256)):
                raise UnreachableError(f'Tried to read {name}, which is no trail file: one starts with {{"Records": [.')
            yield from (record for record in ijson.items(stream, "Records.item") if isinstance(record, dict))
    except (OSError, EOFError, zlib.error, ijson.JSONError, UnicodeError):
        raise UnreachableError(f"Tried to read {name}, which is damaged or cut short. Fetch it again.") from None
