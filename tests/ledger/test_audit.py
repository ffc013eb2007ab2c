"""Each change to a ledger is named, once."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from gate.ledger.audit import audit
from gate.ledger.bundle import seal
from gate.ledger.keys import key_hint
from tests.support.records import NEXT, OURS, THEIRS, Files, chained, compact, decisions, edited, record

anywhere = pytest.mark.parametrize("at", [0, 1, 3, 5, 6])


class Case:
    def __init__(self, key, trusted):
        self.key, self.trusted, self.sealed = key, trusted, decisions(key)
        self.files, self.ids = [one.data for one in self.sealed], [one.record.id for one in self.sealed]

    def audit(self, files=None, *, noted=True):
        return audit(Files(files or self.files, self.sealed[-1].head if noted else None), self.trusted)

    def faults(self, files=None, **options):
        return named(self.audit(files, **options).faults)


def named(faults):
    return [(one.kind, one.number, one.id) for one in faults]


@pytest.fixture(params=["signed", "signers unchecked", "unsigned"])
def case(request):
    return Case(None if request.param == "unsigned" else OURS, [OURS.public] if request.param == "signed" else [])


@pytest.fixture
def signed():
    return Case(OURS, [OURS.public])


def test_an_untouched_ledger_is_intact(case):
    found = case.audit()
    assert (found.intact, found.records, found.head) == (True, 7, case.sealed[-1].head)
    assert (found.signers_checked, found.unsigned) == (bool(case.trusted), 0 if case.key else 7)


@anywhere
@pytest.mark.parametrize(
    "change",
    [
        {"outcome": "block"},
        {"number": 2},
        {"number": 10**15},
        {"number": -4},
        {"id": "another"},
        {"kind": "scan"},
        {"previous": {"id": "another", "digest": "0" * 64}},
        {"version": 2},
    ],
    ids=str,
)
def test_an_edited_record(case, at, change):
    case.files[at] = edited(case.files[at], **change)
    # Nothing is left that could tell the last record's old id.
    id = case.ids[at] if at < 6 else None if "version" in change else change.get("id", case.ids[at])
    assert case.faults() == [("edited", at, id)]


@anywhere
@pytest.mark.parametrize("rubbish", [b"", b"{}", b"\xff\x00", b"[" * 100_000], ids=len)
def test_a_record_overwritten_with_rubbish(case, at, rubbish):
    case.files[at] = rubbish
    assert case.faults() == [("edited", at, case.ids[at] if at < 6 else None)]


def test_two_edited_neighbours(signed):
    signed.files[2:4] = [edited(data, outcome="block") for data in signed.files[2:4]]
    assert signed.faults() == [("edited", at, signed.ids[at]) for at in (2, 3)]


@anywhere
@pytest.mark.parametrize("gap_closed", [False, True])
def test_a_removed_record(case, at, gap_closed):
    left = {number: data for number, data in enumerate(case.files) if number != at}
    faults = case.faults(list(left.values()) if gap_closed else left)
    assert faults == [("removed", at, case.ids[at] if at < 6 else None)]


@pytest.mark.parametrize(("first", "last"), [(0, 2), (2, 5), (3, 6)])
def test_a_removed_stretch_is_one_fault(case, first, last):
    del case.files[first : last + 1]
    assert [(one.kind, one.number, one.through) for one in case.audit().faults] == [("removed", first, last)]


@pytest.mark.parametrize("pair", [(0, 1), (2, 3), (5, 6), (1, 5), (2, 4), (0, 6)])
def test_two_swapped_records(case, pair):
    one, other = pair
    case.files[one], case.files[other] = case.files[other], case.files[one]
    assert case.faults(noted=False) == [("reordered", at, case.ids[at]) for at in pair]


@pytest.mark.parametrize(("at", "to"), [(0, 6), (6, 0), (1, 4), (5, 2)])
def test_a_moved_record(case, at, to):
    case.files.insert(to, case.files.pop(at))
    assert case.faults(noted=False) == [("reordered", at, case.ids[at])]


def test_a_renamed_last_record(case):
    assert case.faults(dict(enumerate(case.files[:6])) | {9: case.files[6]}) == [("reordered", 6, case.ids[6])]


@anywhere
@pytest.mark.parametrize("key", [None, OURS, THEIRS], ids=["no key", "our key", "their key"])
def test_an_inserted_record_that_links_to_the_one_before(case, at, key):
    [forged] = chained([record(99, "decision" if at else "init")], key, case.sealed[at - 1] if at else None)
    case.files.insert(at, forged.data)
    assert case.faults() == [("inserted", at, forged.record.id)]


@pytest.mark.parametrize("at", [0, 1, 6, 7])
def test_an_inserted_copy(case, at):
    case.files.insert(at, case.files[3])
    assert case.faults() == [("inserted", at, case.ids[3])]


@anywhere
def test_inserted_rubbish_or_a_record_of_another_ledger(case, at):
    foreign = decisions(THEIRS, 30)[-1]
    for data, id in ((b"rubbish", None), (foreign.data, foreign.record.id)):
        assert case.faults([*case.files[:at], data, *case.files[at:]]) == [("inserted", at, id)]


@pytest.mark.parametrize(("key", "kind"), [(THEIRS, "re-signed"), (None, "unsigned")])
def test_a_record_added_at_the_end_without_our_key(signed, key, kind):
    [forged] = chained([record(99)], key, signed.sealed[-1])
    [fault] = signed.audit([*signed.files, forged.data]).faults
    assert (fault.kind, fault.number, fault.id, "inserted" in fault.detail) == (kind, 7, forged.record.id, True)


@anywhere
@pytest.mark.parametrize("key", [OURS, THEIRS], ids=["our key", "their key"])
def test_a_re_signed_record(case, at, key):
    case.files[at] = seal(replace(case.sealed[at].record, reason="changed"), key.signer).data
    assert case.faults() == [("re-signed", at, case.ids[at])]


def test_a_tail_re_signed_and_chained_again_with_its_head(signed):
    tail = chained([one.record for one in signed.sealed[4:]], THEIRS, signed.sealed[3])
    found = audit(Files([*signed.files[:4], *(one.data for one in tail)], tail[-1].head), signed.trusted)
    assert named(found.faults) == [("re-signed", at, signed.ids[at]) for at in (4, 5, 6)]


def test_an_unsigned_ledger_that_was_chained_again_is_found_by_a_given_head():
    sealed = decisions(None)
    again = chained([replace(sealed[2].record, outcome="block"), *(one.record for one in sealed[3:])], None, sealed[1])
    store = Files([one.data for one in (*sealed[:2], *again)], again[-1].head)
    assert audit(store, heads=[sealed[1].head]).witnessed == 1
    assert named(audit(store, heads=[sealed[4].head]).faults) == [("edited", 4, sealed[4].record.id)]


def test_a_tail_cut_off_with_its_head_is_found_by_a_given_one(case):
    store = Files(case.files[:5], case.sealed[4].head)
    assert audit(store, case.trusted).intact
    [fault] = audit(store, case.trusted, [case.sealed[2].head, case.sealed[6].head]).faults
    assert (fault.kind, fault.number, fault.through, "cut off" in fault.detail) == ("removed", 5, 6, True)


def test_different_changes_are_each_named(case):
    case.files[1] = edited(case.files[1], outcome="block")
    case.files[5], case.files[6] = case.files[6], case.files[5]
    del case.files[3]
    kinds = {1: "edited", 3: "removed", 5: "reordered", 6: "reordered"}
    assert case.faults() == [(kind, at, case.ids[at]) for at, kind in kinds.items()]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda data: json.dumps(json.loads(data), indent=2).encode(), "bytes"),
        (lambda data: compact(json.loads(data) | {"more": 1}), "bytes"),
        (lambda data: data.replace(key_hint(OURS.public).encode(), key_hint(THEIRS.public).encode()), "hint"),
        (lambda data: data.partition(b'"signatures"')[0] + b'"signatures":[]}}\n', "signature"),
        (lambda data: edited(data, signed=False, public_key=None), "signature"),
    ],
)
def test_the_last_file_gives_itself_away_with_no_head(signed, change, words):
    signed.files[6] = change(signed.files[6])
    [fault] = signed.audit(noted=False).faults
    assert (fault.kind, fault.number, words in fault.detail) == ("edited", 6, True)


def test_the_same_id_twice(case):
    [again] = chained([record(2)], case.key, case.sealed[-1])
    assert case.faults([*case.files, again.data]) == [("repeated", 7, case.ids[2])]


def test_what_only_the_store_knows(signed):
    found = audit(Files(signed.files, faults=("a delete marker hides record 3.",)))
    assert [(one.kind, one.detail) for one in found.faults] == [("store", "a delete marker hides record 3.")]


def test_a_file_with_a_huge_number_does_not_keep_it_reading(signed):
    assert signed.faults(dict(enumerate(signed.files)) | {9_999_999_999: b"{}"}) == [("store", None, None)]


def audited(records, *keys):
    return audit(Files([one.data for one in chained(records)]), [key.public for key in keys])


def test_rotated_keys():
    records = [record(0, "init"), record(1), (record(2), NEXT), (record(3), NEXT)]
    found = audited(records, OURS, NEXT)
    assert found.intact
    assert [(key.hint, key.first, key.last) for key in found.keys] == [
        (key_hint(OURS.public), 0, 1),
        (key_hint(NEXT.public), 2, 3),
    ]
    assert named(audited(records, NEXT).faults) == [("re-signed", 1, record(1).id)]


def test_init_and_checkpoints_need_no_key_once_a_trusted_record_follows():
    keyless = [(record(0, "init"), None), *map(record, range(1, 100)), (record(100, "checkpoint"), THEIRS)]
    assert audited([*keyless, record(101)], OURS).intact
    assert [one.kind for one in audited(keyless[:1], OURS).faults] == ["unsigned"]
    assert [one.kind for one in audited(keyless, OURS).faults] == ["re-signed"]


def test_a_stranger_cannot_hide_a_record_by_calling_it_a_checkpoint():
    found = audited([record(0, "init"), (record(1, "checkpoint"), None), record(2)], OURS)
    assert named(found.faults) == [("unsigned", 1, record(1).id)]


@pytest.mark.parametrize(
    ("outcome", "key", "faults", "notes"),
    [("withdrawn", OURS, [], [1]), ("corrected", OURS, [1], []), ("withdrawn", THEIRS, [1, 2], [])],
)
def test_only_a_trusted_withdrawal_answers_for_a_stranger(outcome, key, faults, notes):
    correction = record(2, "correction", outcome, refers_to=record(1).id)
    found = audited([record(0, "init"), (record(1), None), (correction, key), record(3)], OURS)
    assert ([one.number for one in found.faults], [one.number for one in found.notes]) == (faults, notes)


def test_a_withdrawn_record_may_not_be_edited_afterwards():
    sealed = chained([record(0, "init"), record(1), record(2, "correction", "withdrawn", refers_to=record(1).id)])
    files = [sealed[0].data, edited(sealed[1].data, outcome="block"), sealed[2].data]
    assert named(audit(Files(files), [OURS.public]).faults) == [("edited", 1, record(1).id)]


@settings(max_examples=600)
@given(st.booleans(), st.integers(0, 6), st.floats(0, 1, exclude_max=True), st.integers(1, 255), st.integers(0, 2))
def test_any_change_to_any_byte_is_found_and_blamed_on_its_record(with_key, at, where, bits, how):
    case = Case(OURS, [OURS.public]) if with_key else Case(None, [])
    data = case.files[at]
    place = int(where * len(data))
    other = bytes([data[place] ^ bits])
    case.files[at] = data[:place] + (other, b"", other + data[place : place + 1])[how] + data[place + 1 :]
    # A signed ledger needs no head for this.
    assert [one[:2] for one in case.faults(noted=not with_key)] == [("edited", at)]
