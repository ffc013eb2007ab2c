"""The answer of `gate ledger verify`."""

from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import asdict

from gate.model.ledger_audit import Fault, LedgerAudit
from gate.model.phrases import count
from gate.render.layout import as_text
from gate.render.safe import json_text

# A longer run of records with the same fault is one line.
_LONGEST_RUN = 5


def headline(audit: LedgerAudit) -> str:
    """Say whether the ledger is intact, and how many records it has."""
    records = f"{count(audit.records, 'record')} of {audit.ledger}"
    return f"Intact: {records}." if audit.intact else f"NOT INTACT: {count(len(audit.faults), 'fault')} in {records}."


def fault_lines(faults: Sequence[Fault]) -> Iterator[str]:
    """Yield a line for each fault, or one line for a long run of records with the same fault."""
    runs: list[list[Fault]] = []
    for fault in faults:
        last = runs[-1][-1] if runs else None
        if last and (last.kind, last.detail, last.number) == (fault.kind, fault.detail, (fault.number or 0) - 1):
            runs[-1].append(fault)
        else:
            runs.append([fault])
    for run in runs:
        if len(run) > _LONGEST_RUN:
            yield f"{run[0].kind}: records {_name(run[0])} to {_name(run[-1])}: {run[0].detail}"
        else:
            yield from map(_line, run)


def coverage(audit: LedgerAudit) -> Iterator[str]:
    """Yield the sentences that say what was checked, and what was not."""
    if not audit.signers_checked:
        yield "Signers were not checked, as no key is trusted. Give --key, or list ledger.keys in the policy."
    for key in audit.keys:
        trust = "trusted" if key.trusted else "NOT trusted" if audit.signers_checked else "not checked"
        yield f"Key {key.hint} ({trust}) signed {count(key.records, 'record')}, from {key.first} to {key.last}."
    if audit.unsigned:
        yield f"Unsigned: {count(audit.unsigned, 'record')}."
    if audit.authority_checked:
        yield f"Timestamps: on {audit.timestamped:,} of {count(audit.records, 'record')}, checked against the root."
    elif audit.timestamped:
        yield (
            f"Timestamps: on {audit.timestamped:,} of {count(audit.records, 'record')}. Their authority was not "
            "checked: give --timestamp-root."
        )
    if audit.witnessed is None:
        yield "To rule out a cut-off tail, give the head from the gate's latest comment with --head."
    else:
        yield f"A given head confirms record {audit.witnessed}."


def _name(fault: Fault) -> str:
    return f"{fault.number} ({fault.id})" if fault.id else str(fault.number)


def _line(fault: Fault) -> str:
    if fault.number is None:
        return f"{fault.kind}: {fault.detail}"
    which = f"records {fault.number} to {fault.through}" if fault.through else f"record {_name(fault)}"
    return f"{fault.kind}: {which}: {fault.detail}"


def _text(audit: LedgerAudit) -> str:
    lines = [
        headline(audit),
        *(f"  {line}" for line in fault_lines(audit.faults)),
        *(f"Note: {line}" for line in fault_lines(audit.notes)),
        *coverage(audit),
        f"Head: {audit.head or 'none'}",
    ]
    return as_text(lines)


def _json(audit: LedgerAudit) -> str:
    head = str(audit.head) if audit.head else None
    return json_text({"schema_version": 1, "intact": audit.intact, **asdict(audit), "head": head})


FORMATS: dict[str, Callable[[LedgerAudit], str]] = {"text": _text, "json": _json}
