import pytest

from gate.ledger import chain as chain_module
from gate.ledger.bundle import unseal
from gate.ledger.chain import Chain
from gate.ledger.errors import LedgerError, OvertakenError, UnreachableLedgerError
from gate.model.memory import Memory
from gate.model.record import Head, Window
from tests.ledger.places import KEY, NOW, Listed, chained, record
from tests.support.records import THEIRS

STRANGER = THEIRS.signer


@pytest.fixture(autouse=True)
def _no_pauses(monkeypatch):
    monkeypatch.setattr(chain_module, "_pause", lambda attempt: None)


def authorization():
    return record("authorization", window=Window(NOW, NOW))


def grow(chain, last):
    while chain.store.last() < last:
        chain.append(record())
    chain.store.asked.clear()


def failing(store, method, times, after=False):
    """The store gives no answer this many times, before or after it does what it was asked."""
    real, left = getattr(store, method), iter(range(times))

    def call(*arguments):
        if next(left, None) is None:
            return real(*arguments)
        if after:
            real(*arguments)
        raise UnreachableLedgerError("no answer")

    setattr(store, method, call)
    return store


def test_each_folder_opens_with_a_checkpoint():
    kinds = {number: unseal(data).record.kind for number, data in enumerate(chained(201))}
    assert {number: kind for number, kind in kinds.items() if kind != "decision"} == {
        0: "init",
        100: "checkpoint",
        200: "checkpoint",
    }


@pytest.mark.parametrize("last", [201, 299])
def test_a_fresh_chain_reads_one_folder_and_remembers_the_rest(last):
    store, early = Listed(chained(0)), authorization()
    Chain(store, KEY).append(early)
    grow(Chain(store, KEY), last)
    assert list(Chain(store, KEY).memory().authorizations) == [early.id]
    assert store.asked == list(range(200, last + 1))


def test_a_checkpoint_by_an_untrusted_key_is_passed_over():
    store, forged = Listed(chained(198)), authorization()
    stranger = Chain(store, STRANGER, [KEY.public])
    stranger.append(forged)
    grow(stranger, 201)
    assert forged.id in repr(Memory.stored(unseal(store.files[200]).record.memory))
    assert Chain(store, KEY).memory().authorizations == {}
    assert min(store.asked) == 100


def test_a_checkpoint_that_left_out_a_key_is_passed_over_once_that_key_is_trusted():
    store, theirs = Listed(chained(0)), authorization()
    Chain(store, STRANGER).append(theirs)
    grow(Chain(store, KEY), 101)
    assert Chain(store, KEY).memory().authorizations == {}
    assert list(Chain(store, KEY, [STRANGER.public]).memory().authorizations) == [theirs.id]


@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize("last", [0, 99])
def test_a_write_with_no_answer_is_stored_once(after, last):
    store, one = failing(Listed(chained(last)), "append", 2, after), record()
    assert Chain(store, KEY).append(one).data == store.files[-1]
    assert [unseal(data).record.id for data in store.files].count(one.id) == 1


def test_an_unanswered_write_is_found_behind_a_later_checkpoint():
    store, one = Listed(chained(98)), record()

    def unanswered(number, data):
        del store.append
        store.append(number, data)
        grow(Chain(store, KEY), 105)
        raise UnreachableLedgerError("no answer")

    store.append = unanswered
    assert Chain(store, KEY).append(one).record.number == 99
    assert store.last() == 105


@pytest.mark.parametrize("method", ["last", "read"])
def test_a_read_is_tried_three_times(method):
    files = chained(1)
    head = unseal(files[1]).head
    assert Chain(failing(Listed(files), method, 2), KEY).expect(head, "a comment").number == 1
    with pytest.raises(UnreachableLedgerError):
        Chain(failing(Listed(files), method, 3), KEY).memory()


def test_half_a_reading_is_never_taken_for_the_memory():
    store, late = Listed(chained(101)), authorization()
    Chain(store, KEY).append(late)
    read = store.read
    store.read = lambda first, last: read(first, last) if first == 100 else failing(Listed(), "read", 1).read(0, 0)
    chain = Chain(store, KEY)
    with pytest.raises(UnreachableLedgerError):
        chain.memory()
    del store.read
    assert list(chain.memory().authorizations) == [late.id]


def test_a_writer_that_always_loses_gives_up(monkeypatch):
    monkeypatch.setattr(chain_module, "PATIENCE_SECONDS", 0)
    store = Listed(chained(0))
    store.append = lambda number, data: False
    with pytest.raises(UnreachableLedgerError, match="other writers kept"):
        Chain(store, KEY).append(record())


def test_a_record_that_was_overtaken_is_not_stored():
    store = Listed(chained(0))
    chain = Chain(store, KEY)
    chain.memory()
    Chain(store, KEY).append(authorization())
    with pytest.raises(OvertakenError):
        chain.append(record(), lambda memory: not memory.authorizations)
    assert store.last() == 1


@pytest.mark.parametrize(("last", "error"), [(1, "rewound or replaced"), (2, "rewound or replaced"), (3, "broken")])
def test_a_ledger_that_is_replaced_during_a_job_is_not_added_to(last, error):
    store = Listed(chained(2))
    chain = Chain(store, KEY)
    chain.memory()
    store.files = chained(last)
    with pytest.raises(LedgerError, match=error):
        chain.append(record())
    assert store.last() == last


def test_a_head_that_was_published_after_this_job_looked_is_no_rewind():
    store = Listed(chained(0))
    chain = Chain(store, KEY)
    chain.memory()
    newer = Chain(store, KEY).append(record())
    assert chain.expect(newer.head, "the comment").id == newer.record.id


@pytest.mark.parametrize("number", [-1, 1, 2])
def test_a_head_that_the_chain_does_not_hold_is_an_error(number):
    with pytest.raises(LedgerError, match=f"rewound or replaced: the comment shows record {number}:"):
        Chain(Listed(chained(1)), KEY).expect(Head(number, "0" * 64), "the comment")


def test_a_head_by_an_untrusted_key_is_held_but_not_believed():
    store = Listed(chained(0))
    assert Chain(store, KEY).expect(Chain(store, STRANGER).append(record()).head, "the comment") is None


@pytest.mark.parametrize("damage", [lambda files: b"{}", lambda files: files[0], lambda files: chained(1)[1]])
def test_nothing_is_added_to_a_damaged_chain(damage):
    store = Listed(chained(2))
    store.files[1] = damage(store.files)
    with pytest.raises(LedgerError, match=r"record 1.*`gate ledger verify`"):
        Chain(store, KEY).append(record())
