"""The acceptances in a decision that the ledger has not yet recorded."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from gate.model.record import Entry, Record


def new_acceptances(entries: Sequence[Entry], pull: int | None, recorded: Iterable[Record]) -> tuple[Entry, ...]:
    """`entries` are a decision's. The acceptance file does not say what an id is about, so its plan must show that."""
    known = {_key(entry, record.pull_request) for record in recorded for entry in record.items}
    accepted = [
        replace(entry, outcome="accepted", accepted_by="approval" if entry.outcome == "approved" else "file")
        for entry in entries
        if entry.accepted_until and not (entry.basis and entry.outcome == "accepted")
    ]
    return tuple(entry for entry in accepted if _key(entry, pull) not in known)


def _key(entry: Entry, pull: int | None) -> object:
    if entry.accepted_by == "file":
        return entry.id, entry.accepted_until, entry.owner, entry.reason
    return entry.id, pull, frozenset(entry.approvers)
