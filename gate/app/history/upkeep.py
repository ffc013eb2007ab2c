"""`gate ledger`: starting a ledger, verifying it, and correcting a record."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from gate.app.ledger.open import Ledger
from gate.app.ledger.records import correction_of, new_record
from gate.app.workspace import read_required
from gate.decision.withdrawals import acceptances_with
from gate.ledger.audit import audit
from gate.ledger.bundle import Sealed
from gate.ledger.chain import Chain
from gate.ledger.errors import LedgerError
from gate.ledger.keys import pem_text, public_keys
from gate.model.errors import GateError
from gate.model.history import LogFilter
from gate.model.ledger_audit import LedgerAudit
from gate.model.record import Head


def start(ledger: Ledger) -> Sealed:
    """Write the first record of a new ledger."""
    # Locally there is often no key, and so no signature to timestamp.
    chain = ledger.chain() if ledger.context.signing_key else Chain(ledger.store)
    first = chain.start(new_record("init", "started", ledger.context))
    # If there is no cache to be had, there is no stale index in it.
    with suppress(LedgerError):
        ledger.index().drop()
    return first


def correct(ledger: Ledger, id: str, reason: str, *, withdraw: bool) -> Sealed:
    """Append a correction that points at the record `id`, and return it."""
    reason = ledger.context.without_credentials(reason)
    index = ledger.index()
    index.update()
    # A record from outside the gate can have any id, and must be open to withdrawal too.
    found = [logged.record for spelling in (id, id.upper()) for logged in index.find(LogFilter(id=spelling))[0]]
    if not found:
        raise GateError(f"the ledger {ledger.store.name} holds no record {id!r}. `gate log` shows each record's id.")
    chain = ledger.chain()
    # These come first, so that a run that is cut short can be repeated.
    for acceptance in acceptances_with(found[0], chain.memory()) if withdraw else ():
        chain.append(correction_of(acceptance, "withdrawn", reason, ledger.context))
    return chain.append(correction_of(found[0], "withdrawn" if withdraw else "corrected", reason, ledger.context))


def verify(
    ledger: Ledger, key_files: Sequence[Path] = (), heads: Sequence[Head] = (), timestamp_root: Path | None = None
) -> LedgerAudit:
    """Audit the whole ledger. Without `key_files`, the policy's keys and the job's own are trusted."""
    roots = _pem(timestamp_root).encode() if timestamp_root else None
    return audit(ledger.store, keys_in(key_files) or ledger.trusted_keys(), heads, roots)


def keys_in(files: Sequence[Path]) -> list[str]:
    """Return the public keys in the files that --key names."""
    return [key for file in files for key in public_keys(_pem(file), str(file))]


def _pem(file: Path) -> str:
    return pem_text(read_required(file, "Check the path."))
