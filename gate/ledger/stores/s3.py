"""A ledger in S3. If-None-Match creates each record once, and Object Lock keeps it.

Neither stops a delete marker or a second version, which hide the locked one. So records are listed by version.
"""

import base64
import hashlib
import logging
import re
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError
from botocore.parsers import ResponseParserError
from msgspec import Struct
from urllib3.exceptions import HTTPError

from gate.ledger.aws import error_code, is_outage
from gate.ledger.errors import DamagedLedgerError, LedgerError, UnreachableLedgerError
from gate.ledger.stores import layout
from gate.ledger.stores.interface import RECORDS_PER_FOLDER, StoreContents, record_path
from gate.ledger.stores.layout import NOTE
from gate.model.certificates import distrust, refused_certificate
from gate.model.policy import LedgerSettings
from gate.model.urls import may_hold_credential

READERS = 16
CONFIG = Config(
    connect_timeout=10,
    read_timeout=20,
    retries={"mode": "standard", "total_max_attempts": 3},
    max_pool_connections=READERS,
)
_WHERE = re.compile(r"s3://([A-Za-z0-9][\w.-]{2,254})(?:/(.*))?", re.ASCII)
_LOST = ("PreconditionFailed", "ConditionalRequestConflict")
_HIDDEN_NOTE = f"{NOTE} has a delete marker"
_NOTE_ATTEMPTS = 20


class _File(Struct, frozen=True):
    data: bytes | None
    etag: str | None = None
    deleted: bool = False


class _Listing(Struct, frozen=True):
    last: int | None
    hidden: list[str]
    strays: list[str]


class S3Store:
    def __init__(self, where: str, settings: LedgerSettings) -> None:
        found = _WHERE.fullmatch(where)
        if not found or not where.isprintable() or may_hold_credential(where.removeprefix("s3:")):
            raise LedgerError("the S3 ledger names no valid bucket. Write s3://BUCKET/PREFIX.")
        self._bucket, self._settings = found[1], settings
        self._prefix = "".join(f"{part}/" for part in (found[2] or "").split("/") if part)
        self.name = f"s3://{self._bucket}/{self._prefix}".rstrip("/")
        self._last = -1

    @cached_property
    def _s3(self) -> Any:
        try:
            return boto3.Session().client("s3", config=CONFIG)
        except (BotoCoreError, ValueError) as error:
            raise LedgerError(
                f"cannot load the AWS configuration for the ledger {self.name} ({type(error).__name__}). Check the "
                "AWS_ variables and the profile."
            ) from None

    def start(self, first: bytes) -> None:
        note = self._get_note()
        if note.data is not None or note.deleted or next(self._versions("records/"), None):
            raise layout.started(self.name)
        caution = self._caution()
        if not self._create(0, first):
            raise layout.started(self.name)
        if caution:
            logging.getLogger(__name__).warning("Warning: %s", caution)

    def last(self) -> int:
        note = self._get_note()
        head = layout.noted_head(note.data)
        listing = self._list(head.number - head.number % RECORDS_PER_FOLDER if head else 0)
        if hidden := [_HIDDEN_NOTE] if note.deleted else listing.hidden:
            raise DamagedLedgerError(f"in the ledger {self.name}, {hidden[0]}. {layout.INSPECT}")
        self._last = layout.checked_last(self, listing.last, note.data)
        return self._last

    def read(self, first: int, last: int) -> Iterator[bytes | None]:
        pool = ThreadPoolExecutor(READERS)
        waiting: deque[Future[_File]] = deque()
        try:
            for number in range(first, last + 1):
                waiting.append(pool.submit(self._get, record_path(number)))
                if len(waiting) > 2 * READERS:
                    yield waiting.popleft().result().data
            yield from (future.result().data for future in waiting)
        finally:
            pool.shutdown(cancel_futures=True)

    def append(self, number: int, data: bytes) -> bool:
        last = self._last if self._last == number - 1 else self.last()
        if last < number - 1:
            raise layout.rewound(self.name, f"record {number - 1} is gone")
        return last < number and self._create(number, data)

    def survey(self) -> StoreContents:
        note, listing = self._get_note(), self._list(0)
        faults = [_HIDDEN_NOTE] if note.deleted else layout.note_faults(note.data)
        faults += [*listing.hidden, *listing.strays]
        return layout.surveyed(self.name, listing.last, layout.noted_head(note.data), faults)

    def _caution(self) -> str | None:
        """Return a warning if records may not be locked.

        Raise if the policy asks for a retention that the bucket cannot give.
        """
        days = self._settings.retention_days
        with self._trying("look at the bucket of", "s3:GetBucketObjectLockConfiguration"):
            try:
                lock = self._s3.get_object_lock_configuration(Bucket=self._bucket)["ObjectLockConfiguration"]
            except ClientError as error:
                if error_code(error) == "AccessDenied":
                    unknown = "the policy sets no ledger.retention_days, and the bucket's own could not be read"
                    return None if days else f"{unknown}, so records may not be locked."
                if error_code(error) != "ObjectLockConfigurationNotFoundError":
                    raise
                lock = {}
        # Object Lock implies versioning.
        if lock.get("ObjectLockEnabled") == "Enabled":
            unlocked = (
                "records are not locked: neither the policy's ledger.retention_days nor the bucket sets a period."
            )
            return None if days or lock.get("Rule") else unlocked
        if days:
            raise LedgerError(
                f"the policy sets ledger.retention_days, but the bucket {self._bucket} has no Object Lock. Turn on "
                "versioning and Object Lock, or take the setting out."
            )
        return (
            f"the bucket {self._bucket} has no Object Lock, so records can be deleted. Unless it has versioning, they "
            "can be overwritten too."
        )

    def _create(self, number: int, data: bytes) -> bool:
        lock: dict[str, Any] = {}
        if days := self._settings.retention_days:
            until = datetime.now(UTC) + timedelta(days=days)
            lock = {"ObjectLockMode": self._settings.lock_mode.upper(), "ObjectLockRetainUntilDate": until}
        if not self._put(record_path(number), data, IfNoneMatch="*", **lock):
            return False
        self._last = number
        # The record stands, and the next writer's note makes up for this one.
        with suppress(UnreachableLedgerError):
            self._note(number, data)
        return True

    def _note(self, number: int, data: bytes) -> None:
        for _ in range(_NOTE_ATTEMPTS):
            old = self._get_note()
            head = layout.noted_head(old.data)
            if old.deleted or layout.note_faults(old.data) or (head and head.number >= number):
                return
            condition = {"IfMatch": old.etag} if old.etag else {"IfNoneMatch": "*"}
            if self._put(NOTE, layout.note_for(number, data), **condition):
                return

    def _put(self, path: str, data: bytes, **options: Any) -> bool:
        locks = "ObjectLockMode" in options
        needs = "s3:PutObject and s3:PutObjectRetention, on a bucket with Object Lock" if locks else "s3:PutObject"
        options |= {"ContentType": "application/json", "ChecksumAlgorithm": "SHA256"}
        options["ChecksumSHA256"] = base64.b64encode(hashlib.sha256(data).digest()).decode()
        with self._trying("write", needs):
            try:
                reply = self._s3.put_object(Bucket=self._bucket, Key=self._prefix + path, Body=data, **options)
                # Without an ETag, it was not S3 that said yes.
                return bool(reply["ETag"])
            except ClientError as error:
                if error_code(error) not in _LOST:
                    raise
                retried = error.response["ResponseMetadata"].get("RetryAttempts")
        # When an answer goes astray, botocore writes again, and loses to its own first write.
        return bool(retried) and self._get(path).data == data

    def _get(self, path: str) -> _File:
        with self._trying("read", "s3:GetObject and s3:ListBucket"):
            try:
                reply = self._s3.get_object(Bucket=self._bucket, Key=self._prefix + path)
            except ClientError as error:
                if error_code(error) != "NoSuchKey":
                    raise
                return _File(None)
            return _File(reply["Body"].read(), reply["ETag"])

    def _get_note(self) -> _File:
        note = self._get(NOTE)
        if note.data is None:
            return _File(None, deleted=(NOTE, True, True) in self._versions(NOTE))
        return note

    def _list(self, first: int) -> _Listing:
        versions: Counter[int] = Counter()
        deleted, strays = set(), set()
        for path, is_marker, is_latest in self._versions("records/", first):
            if (number := layout.record_number(path)) is None:
                # The console makes a folder as an empty object.
                if is_latest and not is_marker and not path.endswith("/"):
                    strays.add(path)
            elif is_marker:
                deleted.add(number)
            else:
                versions[number] += 1
        hidden = [f"record {number} has a delete marker" for number in sorted(deleted)]
        hidden += [f"record {number} has {count} versions" for number, count in versions.items() if count > 1]
        return _Listing(max([*versions, *deleted], default=None), hidden, sorted(map(layout.stray, strays)))

    def _versions(self, under: str, first: int = 0) -> Iterator[tuple[str, bool, bool]]:
        """Yield each version's path, whether it is a delete marker, and whether it is the latest.

        The listing starts at the record numbered `first`.
        """
        after = {"KeyMarker": self._prefix + record_path(first - 1)} if first else {}
        with self._trying("list", "s3:ListBucketVersions"):
            pages = self._s3.get_paginator("list_object_versions")
            for page in pages.paginate(Bucket=self._bucket, Prefix=self._prefix + under, **after):
                # Any XML parses, as a list of nothing.
                if "IsTruncated" not in page:
                    raise ResponseParserError
                for kind in ("Versions", "DeleteMarkers"):
                    for version in page.get(kind, ()):
                        yield version["Key"].removeprefix(self._prefix), kind == "DeleteMarkers", version["IsLatest"]

    @contextmanager
    def _trying(self, verb: str, needs: str) -> Iterator[None]:
        failed = f"cannot {verb} the ledger {self.name}"
        try:
            yield
        except ClientError as error:
            code = error_code(error)
            if code == "NoSuchBucket":
                raise LedgerError(
                    f"{failed}: there is no such bucket. Check the name, or create it and run `gate ledger init`."
                ) from None
            if is_outage(error):
                raise UnreachableLedgerError(f"{failed}: S3 answered {code}. Run the job again.") from None
            raise LedgerError(f"{failed}: S3 answered {code}. It needs valid credentials with {needs}.") from None
        except NoCredentialsError:
            raise LedgerError(f"{failed}: there are no AWS credentials. Give the job a role with {needs}.") from None
        except (BotoCoreError, HTTPError, ResponseParserError, KeyError, ValueError, TypeError) as error:
            if refused := refused_certificate(error):
                raise LedgerError(f"{failed}: {distrust('S3', refused, 'AWS_CA_BUNDLE')}") from None
            raise UnreachableLedgerError(
                f"{failed}: no usable answer came ({type(error).__name__}). Run the job again."
            ) from None
