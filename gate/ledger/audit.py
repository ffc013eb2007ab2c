"""Reads a whole ledger, and checks what each file shows by itself. tampering.py judges them together."""

import hashlib
import os
from collections import defaultdict, deque
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context

from gate.ledger.bundle import unseal
from gate.ledger.keys import key_hint
from gate.ledger.stores.interface import Store
from gate.ledger.tampering import LedgerFile, Witness, judge
from gate.ledger.timestamp import TimestampCheck, timestamp_check
from gate.model.ledger_audit import Fault, KeyUse, LedgerAudit
from gate.model.record import Head

# A stray file with a huge number must not keep the audit looking for ever.
LONGEST_GAP = 100_000
# Fewer records take less time than starting other processes.
MANY = 2000
_WORKERS, _BATCH = min(os.cpu_count() or 1, 8), 200


def audit(
    store: Store, trusted: Collection[str] = (), heads: Sequence[Head] = (), timestamp_roots: bytes | None = None
) -> LedgerAudit:
    """Check every record of a ledger, and that it still holds each of `heads`.

    `trusted` holds public keys. With none, signers are not checked. `timestamp_roots` holds certificates in PEM.
    """
    check = timestamp_check(timestamp_roots)
    contents = store.survey()
    stored = _stored(store, contents.last)
    if timestamp_roots and contents.last >= MANY:
        files = _on_every_core(stored, timestamp_roots)
    else:
        files = [_examine(place, data, check) for place, data in stored]
    witnesses = [Witness(head, "the head that was given") for head in heads]
    if contents.noted:
        witnesses.append(Witness(contents.noted, "the head that the store noted"))
    chain = judge(files, frozenset(trusted), witnesses)
    faults = [*chain.faults, *(Fault("store", None, None, fault) for fault in contents.faults)]
    if contents.last - (files[-1].place if files else 0) >= LONGEST_GAP:
        detail = f"there is a file numbered {contents.last}, but none was read beyond a gap of {LONGEST_GAP:,}."
        faults.append(Fault("store", None, None, detail))
    digests = {file.digest for file in files}
    return LedgerAudit(
        ledger=store.name,
        records=len(files),
        head=chain.head,
        faults=tuple(faults),
        notes=chain.notes,
        signers_checked=bool(trusted),
        keys=_keys(files, trusted),
        unsigned=sum(file.id is not None and not file.signer and not file.flaw for file in files),
        timestamped=sum(file.timestamped for file in files),
        authority_checked=timestamp_roots is not None,
        witnessed=max((head.number for head in heads if head.digest in digests), default=None),
    )


def _on_every_core(stored: Iterator[tuple[int, bytes]], timestamp_roots: bytes) -> list[LedgerFile]:
    """Examine the files in several processes.

    Checking an authority's chain costs five times all the rest, and its library holds the interpreter's lock.
    """
    files: list[LedgerFile] = []
    waiting: deque[Future[list[LedgerFile]]] = deque()
    # A fork would copy the locks of the store's own threads.
    with ProcessPoolExecutor(_WORKERS, get_context("spawn")) as pool:
        while batch := list(islice(stored, _BATCH)):
            waiting.append(pool.submit(_examine_all, batch, timestamp_roots))
            if len(waiting) > 2 * _WORKERS:
                files += waiting.popleft().result()
        return files + [file for future in waiting for file in future.result()]


def _examine_all(batch: Sequence[tuple[int, bytes]], timestamp_roots: bytes) -> list[LedgerFile]:
    check = timestamp_check(timestamp_roots)
    return [_examine(place, data, check) for place, data in batch]


def _examine(place: int, data: bytes, check: TimestampCheck) -> LedgerFile:
    digest, sealed = hashlib.sha256(data).hexdigest(), unseal(data)
    if sealed is None:
        return LedgerFile(place, digest, flaw="it is damaged, or of a later format than this gate reads.")
    record, flaw = sealed.record, sealed.flaw()
    stamps = () if flaw else sealed.timestamps
    return LedgerFile(
        place,
        digest,
        flaw=flaw,
        number=record.number,
        id=record.id,
        kind=record.kind,
        previous=record.previous,
        signer=None if flaw else record.public_key,
        withdraws=record.refers_to if (record.kind, record.outcome) == ("correction", "withdrawn") else None,
        timestamped=bool(stamps),
        timestamp_flaw=next(filter(None, (check(reply, sealed.signature) for reply in stamps)), None),
    )


def _stored(store: Store, last: int) -> Iterator[tuple[int, bytes]]:
    first = 0
    while first <= last:
        end, found = min(first + LONGEST_GAP - 1, last), False
        for place, data in enumerate(store.read(first, end), first):
            if data is not None:
                found = True
                yield place, data
        if not found:
            return
        first = end + 1


def _keys(files: Sequence[LedgerFile], trusted: Collection[str]) -> tuple[KeyUse, ...]:
    signed: dict[str, list[int]] = defaultdict(list)
    for file in files:
        if file.signer and file.number is not None:
            signed[file.signer].append(file.number)
    return tuple(KeyUse(key_hint(key), key in trusted, len(used), min(used), max(used)) for key, used in signed.items())
