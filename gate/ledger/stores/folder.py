"""A ledger in a local folder. A record is written as a draft, then linked into a place that must still be free."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gate.ledger.errors import LedgerError
from gate.ledger.stores import layout
from gate.ledger.stores.interface import RECORDS_PER_FOLDER, StoreContents, record_path
from gate.ledger.stores.layout import NOTE


class FolderStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.absolute()
        self.name = str(self._folder)

    def start(self, first: bytes) -> None:
        with self._trying("write"):
            if self._file(NOTE) is not None or next(self._paths(), None) or not self._create(0, first):
                raise layout.started(self.name)

    def last(self) -> int:
        with self._trying("read"):
            note = self._file(NOTE)
            numbers = (number for path in self._paths() if (number := layout.record_number(path)) is not None)
            return layout.checked_last(self, next(numbers, None), note)

    def read(self, first: int, last: int) -> Iterator[bytes | None]:
        with self._trying("read"):
            for number in range(first, last + 1):
                yield self._file(record_path(number))

    def append(self, number: int, data: bytes) -> bool:
        with self._trying("write"):
            if not (self._folder / record_path(number - 1)).is_file():
                self.last()
                raise layout.rewound(self.name, f"record {number - 1} is gone")
            return self._create(number, data)

    def survey(self) -> StoreContents:
        with self._trying("read"):
            note = self._file(NOTE)
            numbers = {path: layout.record_number(path) for path in self._paths()}
        last = max((number for number in numbers.values() if number is not None), default=None)
        strays = sorted(layout.stray(path) for path, number in numbers.items() if number is None)
        return layout.surveyed(self.name, last, layout.noted_head(note), (*layout.note_faults(note), *strays))

    def _file(self, path: str) -> bytes | None:
        file = self._folder / path
        return file.read_bytes() if file.is_file() else None

    def _paths(self, folder: str = "records") -> Iterator[str]:
        """Yield the files' paths, newest first. A folder is opened only when it is reached."""
        if not (self._folder / folder).is_dir():
            return
        for entry in sorted(os.scandir(self._folder / folder), key=lambda entry: entry.name, reverse=True):
            if entry.is_dir(follow_symlinks=False):
                yield from self._paths(f"{folder}/{entry.name}")
            # Looking at a folder on a Mac leaves this behind.
            elif entry.name != ".DS_Store":
                yield f"{folder}/{entry.name}"

    def _create(self, number: int, data: bytes) -> bool:
        file = self._folder / record_path(number)
        file.parent.mkdir(parents=True, exist_ok=True)
        with self._draft(data) as draft:
            try:
                file.hardlink_to(draft)
            except FileExistsError:
                if file.is_file():
                    return False
                raise
        # A power cut must not keep the note and lose its record.
        for folder in file.parents[: 1 if number % RECORDS_PER_FOLDER else 3]:
            _sync(folder)
        self._note(number, data)
        return True

    def _note(self, number: int, data: bytes | None) -> None:
        # A slow writer can replace a newer note, so each looks for a newer record afterwards.
        while data is not None:
            with self._draft(layout.note_for(number, data)) as draft:
                draft.replace(self._folder / NOTE)
            number += 1
            data = self._file(record_path(number))

    @contextmanager
    def _draft(self, data: bytes) -> Iterator[Path]:
        """Write the data to a temporary file.

        It lies outside `records`, so one that a killed writer leaves behind is in nobody's way.
        """
        draft = self._folder / f".draft-{uuid.uuid4().hex}"
        try:
            with draft.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            yield draft
        finally:
            draft.unlink(missing_ok=True)

    @contextmanager
    def _trying(self, verb: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise LedgerError(
                f"cannot {verb} the ledger {self.name}: {error.strerror}. It must be a folder that this user may "
                f"{verb}, on a disk with free space and hard links."
            ) from None


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
