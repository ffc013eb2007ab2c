"""All three stores, with many writers, killed writers and failing servers."""

import errno
import itertools
import os
import re
import signal
from pathlib import Path

import pytest
from botocore.config import Config

from gate.ledger.audit import audit
from gate.ledger.errors import LedgerError, UnreachableLedgerError
from gate.ledger.stores import git_command, s3
from tests.ledger.places import KEY, PEM, record
from tests.ledger.writers import PROCESSES, write
from tests.simulators.relay import FAULTS, TOKEN

everywhere = pytest.mark.parametrize("place", ["folder", "git", "s3"], indirect=True)
remote = pytest.mark.parametrize("place", ["git", "s3"], indirect=True)


@pytest.fixture
def writer(place, tmp_path):
    started = []

    def writer(record, **options):
        arguments = (place.where, dict(os.environ), PEM, record, tmp_path)
        started.append(PROCESSES.Process(target=write, args=arguments, kwargs=options))
        started[-1].start()
        return started[-1]

    yield writer
    for process in started:
        process.kill()


def ended(process):
    process.join(400)
    return process.exitcode


@everywhere
def test_twenty_writers_lose_nothing_and_fork_nothing(place, writer):
    files = place.fill(90)
    records, together = [record() for _ in range(20)], PROCESSES.Barrier(20)
    assert [ended(one) for one in [writer(one, known=files, together=together) for one in records]] == [0] * 20
    stored = place.records()[91:]
    assert sorted(one.id for one in stored if one.kind == "decision") == sorted(one.id for one in records)
    assert [one.number for one in stored if one.kind != "decision"] == [100]
    assert place.store().survey().noted.number == 111


@everywhere
def test_a_writer_killed_at_any_step_leaves_a_ledger_that_verifies(place, writer):
    place.fill(0)
    expected, survived = [], set()
    for step in itertools.count(1):
        expected.append(record().id)
        if (code := ended(writer(record(id=expected[-1]), die_at=step))) == 0:
            break
        assert code == -signal.SIGKILL
        stored = place.ids()
        assert stored in (expected, expected[:-1])
        survived.add(stored == expected)
        place.chain().append(record(id=expected[-1]))
    assert place.ids() == expected
    assert survived == {False, True}


@everywhere
def test_a_killed_init_can_be_run_again(place, writer):
    refused = set()
    for step in itertools.count(1):
        if (code := ended(writer(record("init"), die_at=step))) == 0:
            break
        assert code == -signal.SIGKILL
        refused.add(attempt(lambda: place.chain().start(record("init"))) is None)
        place.chain().append(record())
        assert [one.kind for one in place.records()] == ["init", "decision"]
        place.move()
    assert refused == {False, True}


@remote
def test_a_writer_killed_while_the_server_has_its_write(place, writer):
    place.fill(0)
    one = record()

    def kill(call):
        if is_write(call):
            process.kill()
            process.join()
            place.relay.answer(call)
            done.set()
            return 500
        return None

    done, place.relay.fault = PROCESSES.Event(), kill
    process = writer(one)
    assert done.wait(60)
    place.relay.fault = lambda call: None
    assert place.chain().append(one).record.number == 1
    assert place.ids() == [one.id]


def is_write(call):
    return call.path.endswith("/git-receive-pack") or (call.method == "PUT" and "/records/" in call.path)


@everywhere
def test_a_writer_that_loses_its_place_chains_and_signs_again(place):
    place.fill(0)
    ours, theirs, offered = record(), record(), []
    chain = place.chain()
    append = chain.store.append

    def overtaken(number, data):
        if not offered:
            place.chain().append(theirs)
        offered.append(data)
        return append(number, data)

    chain.store.append = overtaken
    assert chain.append(ours).data == offered[1] != offered[0]
    assert place.ids() == [theirs.id, ours.id]


@remote
def test_a_fresh_runner_downloads_only_the_last_folder(place):
    files = place.fill(1205 if place.where.startswith("git:") else 205)
    place.chain().append(record())
    downloaded = sum(call.sent for call in place.relay.calls)
    assert 0 < downloaded < 25 * len(files[-1])


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("gate.ledger.chain._pause", lambda attempt: None)
    monkeypatch.setattr("botocore.retries.standard.ExponentialBackoff.delay_amount", lambda self, context: 0)

    def hurry(seconds):
        monkeypatch.setattr(git_command, "SECONDS", seconds)
        monkeypatch.setattr(s3, "CONFIG", s3.CONFIG.merge(Config(read_timeout=seconds)))

    return hurry


def attempt(use):
    """None after an error, which must be fit to show."""
    try:
        return use()
    except LedgerError as error:
        message = str(error)
    assert TOKEN not in message
    assert "ledger" in message
    return None


def each_call(place, fault, impatient, use):
    """Yields the result of `use` with the fault on its first call, then on its second, and so on."""
    for step in itertools.count():
        seen = []

        def once(call, step=step, seen=seen):
            # git opens each conversation with the same GET, and S3 has one for each record.
            kind = call.method, re.sub(r"[0-9]+\.json$", "", call.path)
            if call.method == "GET" and seen.count(kind) >= (1 if "/info/refs" in call.path else 2):
                return None
            seen.append(kind)
            return fault if len(seen) == step + 1 else None

        place.relay.fault = once
        impatient(0.7 if fault == "hang" else 60)
        result = attempt(use)
        impatient(60)
        place.relay.fault = lambda call: None
        yield result
        if len(seen) <= step:
            assert step > 2
            return


@remote
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_any_call_of_a_write_neither_loses_nor_doubles_it(place, fault, impatient):
    place.fill(0)
    written = []

    def write():
        written.append(record())
        return place.chain().append(written[-1])

    for sealed in each_call(place, fault, impatient, write):
        # Only a refusal is final, though a slow machine can add time-outs of its own.
        assert sealed or fault in (403, "hang")
        assert (sealed or place.chain().append(written[-1])).record.number == len(written)
    assert place.ids() == [one.id for one in written]


@remote
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_any_call_of_init_leaves_one_chain_or_none(place, fault, impatient):
    for sealed in each_call(place, fault, impatient, lambda: place.chain().start(record("init"))):
        sealed = sealed or attempt(lambda: place.chain().start(record("init")))
        [first] = place.records()
        assert sealed is None or sealed.record.id == first.id
        place.move()


@remote
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_any_call_of_an_audit_is_never_taken_for_its_result(place, fault, impatient):
    place.fill(1)
    truth = audit(place.store(), [KEY.public])
    assert (truth.records, truth.faults) == (2, ())
    for result in each_call(place, fault, impatient, lambda: audit(place.store(), [KEY.public])):
        assert result in (None, truth)


@remote
@pytest.mark.parametrize("fault", [500, 429, "hang", "drop after", "garbage"])
def test_an_outage_ends_in_an_error_that_says_so(place, fault, impatient):
    place.fill(0)
    impatient(0.2 if fault == "hang" else 60)
    place.relay.fault = lambda call: fault
    with pytest.raises(UnreachableLedgerError, match="Run the job again") as raised:
        place.chain().append(record())
    assert TOKEN not in str(raised.value)


@remote
def test_a_refusal_gets_advice_at_once(place):
    place.fill(0)
    place.relay.fault = lambda call: 403 if is_write(call) else None
    with pytest.raises(LedgerError, match=r"cannot write .*(contents: write|s3:PutObject)") as raised:
        place.chain().append(record())
    assert not isinstance(raised.value, UnreachableLedgerError)
    assert sum(map(is_write, place.relay.calls)) == 1


@pytest.mark.parametrize("place", ["folder"], indirect=True)
@pytest.mark.parametrize(
    ("call", "after"), [("mkdir", 0), *itertools.product(["scandir", "fsync", "link", "replace", "open"], [0, 1])]
)
def test_a_failing_disk_neither_loses_nor_doubles_a_record(place, call, after, monkeypatch):
    place.fill(99)
    one, calls, real = record(), itertools.count(), getattr(os, call)

    def failing(*arguments, **options):
        if next(calls) == after:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return real(*arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(os, call, failing)
        with pytest.raises(LedgerError, match="No space left on device"):
            place.chain().append(one)
    place.chain().append(one)
    assert [stored.id for stored in place.records()[101:]] == [one.id]
    assert list(Path(place.where).glob(".draft-*")) == []
