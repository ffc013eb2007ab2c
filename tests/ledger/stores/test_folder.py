import os
from pathlib import Path

import pytest

from gate.ledger.errors import LedgerError
from gate.ledger.stores.folder import FolderStore
from gate.ledger.stores.interface import record_path
from tests.ledger.places import record

pytestmark = pytest.mark.parametrize("place", ["folder"], indirect=True)


def test_files_are_as_readable_as_the_umask_allows(place):
    before = os.umask(0o027)
    try:
        place.chain().start(record("init"))
    finally:
        os.umask(before)
    assert [file.stat().st_mode & 0o777 for file in place.folder.rglob("*.json")] == [0o640, 0o640]


def test_a_slow_writer_does_not_leave_the_note_behind(place, monkeypatch):
    place.fill(0)
    replace = Path.replace

    def slowly(draft, note):
        monkeypatch.setattr(Path, "replace", replace)
        place.chain().append(record())
        replace(draft, note)

    monkeypatch.setattr(Path, "replace", slowly)
    assert place.chain().append(record()).record.number == 1
    assert place.store().survey().noted.number == 2


def test_a_file_is_no_folder(place):
    place.folder.write_text("notes")
    with pytest.raises(LedgerError, match=r"cannot write the ledger .*Not a directory"):
        FolderStore(place.folder).start(b"first\n")
    assert place.folder.read_text() == "notes"


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir])
def test_what_is_in_a_records_way_is_an_error_and_no_wait(place, make):
    place.fill(0)
    make(place.folder / record_path(1))
    with pytest.raises(LedgerError, match=r"record 1 .* is missing|File exists"):
        place.chain().append(record())


@pytest.mark.parametrize("where", ["https://user:5ecret@example.com/a.git", "git@example.com:a.git", "gs://bucket"])
def test_a_url_is_not_taken_for_a_folder(place, where):
    place.where = where
    with pytest.raises(LedgerError, match=r"^a ledger is a folder, git:BRANCH"):
        place.store()
