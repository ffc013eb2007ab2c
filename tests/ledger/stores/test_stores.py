"""What all three stores do alike."""

import pytest

from gate.ledger.audit import audit
from gate.ledger.errors import LedgerError
from gate.ledger.stores.folder import FolderStore
from gate.ledger.stores.interface import record_path
from gate.ledger.stores.layout import NOTE, note_for
from tests.ledger.places import chained, record

pytestmark = pytest.mark.parametrize("place", ["folder", "git", "s3"], indirect=True)


def test_what_one_runner_writes_the_next_reads(place):
    first = place.chain().start(record("init"))
    written = [first, *(place.chain().append(record()) for _ in range(2))]
    store = place.store()
    assert store.last() == 2
    assert list(store.read(0, 3)) == [*(one.data for one in written), None]
    assert store.survey().noted == written[-1].head
    assert place.ids() == [one.record.id for one in written[1:]]


def test_a_place_is_taken_once(place):
    place.fill(1)
    slow, quick = place.store(), place.store()
    assert slow.last() == quick.last() == 1
    assert quick.append(2, b"quick\n")
    assert not slow.append(2, b"slow\n")
    assert not quick.append(2, b"again\n")
    assert slow.last() == 2
    assert list(slow.read(2, 2)) == [b"quick\n"]


def test_no_place_is_skipped(place):
    place.fill(1)
    with pytest.raises(LedgerError, match="record 2 is gone"):
        place.store().append(3, b"early\n")


@pytest.mark.parametrize("use", [lambda s: s.last(), lambda s: s.survey(), lambda s: s.append(1, b"x")])
def test_only_init_starts_a_chain(place, use):
    for _ in range(2):
        with pytest.raises(LedgerError, match=r"there is no ledger in .*`gate ledger init`"):
            use(place.store())


@pytest.mark.parametrize("gone", [[], [0], [0, 1], [NOTE]])
def test_init_leaves_a_ledger_or_its_remains_alone(place, gone):
    place.fill(1)
    place.change({one if one == NOTE else record_path(one): None for one in gone})
    with pytest.raises(LedgerError, match="already"):
        place.chain().start(record("init"))


def test_a_fresh_runner_sees_a_cut_off_tail(place):
    place.fill(3)
    place.change({record_path(3): None})
    with pytest.raises(LedgerError, match=r"was rewound or replaced: head\.json shows record 3:"):
        place.chain().append(record())
    survey = place.store().survey()
    assert (survey.last, survey.noted.number) == (2, 3)


def test_a_fresh_runner_sees_a_replaced_tail(place):
    place.fill(2)
    place.change({record_path(2): chained(2)[2]})
    with pytest.raises(LedgerError, match="was rewound or replaced"):
        place.store().last()


@pytest.mark.parametrize("lags", [True, False])
def test_a_note_that_lags_or_is_missing_is_mended_by_the_next_writer(place, lags):
    files = place.fill(3)
    place.change({NOTE: note_for(1, files[1]) if lags else None})
    head = place.chain().append(record()).head
    assert (head.number, place.store().survey().noted) == (4, head)


@pytest.mark.parametrize("damage", [lambda note: b"", lambda note: note + b" ", lambda note: note.upper()])
def test_a_damaged_note_is_a_fault(place, damage):
    place.change({NOTE: damage(note_for(1, place.fill(1)[1]))})
    assert place.store().survey().faults == ("head.json, the note of the newest record, is damaged",)
    with pytest.raises(LedgerError, match="is damaged"):
        place.store().last()


def test_strays_are_named_and_stop_no_writer(place):
    files = place.fill(1)
    strays = ["records/00000000/copy.json", "records/00000007/0000000002.json", "records/é\u202e"]
    place.change(dict.fromkeys([*strays, "README.md"], files[1]))
    assert place.chain().append(record()).record.number == 2
    assert sorted(place.store().survey().faults) == [f"{one!a} is among the records, but is not one" for one in strays]


def test_a_hole_is_read_as_one(place):
    files = place.fill(3)
    place.change({record_path(1): None})
    store = place.store()
    assert list(store.read(0, store.survey().last)) == [files[0], None, *files[2:]]
    with pytest.raises(LedgerError, match=r"record 1 .* is missing"):
        place.chain().append(record())


def test_a_copy_is_a_folder_ledger(place, tmp_path):
    chain = place.chain()
    written = [chain.start(record("init")), chain.append(record())]
    place.copy(tmp_path / "copy")
    copy = FolderStore(tmp_path / "copy")
    assert copy.survey() == place.store().survey()
    assert list(copy.read(0, copy.last())) == [one.data for one in written]


def test_an_emptied_ledger_is_not_taken_for_one_that_never_was(place):
    place.fill(2)
    place.change({record_path(number): None for number in range(3)})
    found = audit(place.store())
    assert [(one.kind, one.number, one.through) for one in found.faults if one.kind != "store"] == [("removed", 0, 2)]
