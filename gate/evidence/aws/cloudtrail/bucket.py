"""Lists and fetches a trail's files in S3."""

import shutil
import tempfile
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

from gate.evidence.aws.session import CONNECTIONS, reaching
from gate.evidence.json_files import LogFile

_IN_MEMORY_BYTES = 1 << 20


class Bucket:
    """The objects under an s3:// address, as folders and files."""

    def __init__(self, url: str, client: Any) -> None:
        self._client, self._name = client, url.removeprefix("s3://").partition("/")[0]
        self._start = f"s3://{self._name}/"

    def folder(self, url: str) -> tuple[list[str], list[LogFile]]:
        """Return the folders and the files that start with this address."""
        asked = {"Bucket": self._name, "Prefix": url[len(self._start) :], "Delimiter": "/"}
        with reaching(f"list {url}", "s3:ListBucket"):
            pages = list(self._client.get_paginator("list_objects_v2").paginate(**asked))
            folders = [entry["Prefix"] for page in pages for entry in page.get("CommonPrefixes", ())]
            keys = [entry["Key"] for page in pages for entry in page.get("Contents", ())]
        # The console makes a folder as an empty object whose key ends in a slash.
        files = [LogFile(self._start + key, partial(self._fetch, key)) for key in keys if not key.endswith("/")]
        return [self._start + folder for folder in folders], files

    def _fetch(self, key: str) -> Any:
        with reaching(f"read {self._start}{key}", "s3:GetObject, and kms:Decrypt if the trail is encrypted"):
            # Through a file, so that a lost connection is not taken for a damaged log.
            spool = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
            shutil.copyfileobj(self._client.get_object(Bucket=self._name, Key=key)["Body"], spool)
        spool.seek(0)
        return spool


def fetched_ahead(files: Sequence[LogFile]) -> Iterator[LogFile]:
    """Yield the files in their order, while the next ones are being fetched."""
    waiting: deque[tuple[str, Future[Any]]] = deque()
    pool = ThreadPoolExecutor(CONNECTIONS)
    try:
        for number, file in enumerate(files, 1):
            waiting.append((file.name, pool.submit(file.open)))
            while len(waiting) > (2 * CONNECTIONS if number < len(files) else 0):
                name, fetch = waiting.popleft()
                yield LogFile(name, fetch.result)
    finally:
        pool.shutdown(cancel_futures=True)
