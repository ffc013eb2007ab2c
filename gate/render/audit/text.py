"""What `gate audit` and `gate audit verify` print."""

from collections import Counter

from gate.model.audit import Audit, FolderCheck
from gate.model.phrases import count
from gate.render import ledger_audit, words
from gate.render.audit import wording
from gate.render.layout import as_text

_MOST_FAULTS = 50


def written(audit: Audit, out: str, *, signed: bool) -> str:
    kinds, sample = Counter(exception.kind for exception in audit.exceptions), audit.sample
    lines = [
        f"{audit.repository}, branch {audit.branch}, {wording.period(audit.period)}.",
        f"{count(len(audit.changes), 'change')} and {count(len(audit.exceptions), 'exception')}.",
        *(f"  {wording.KINDS[kind].title}: {number:,}" for kind, number in kinds.items()),
        *([f"The seed {sample.seed} drew a sample of {len(sample.drawn):,}."] if sample else ()),
        *([f"Ledger: {ledger_audit.headline(audit.ledger)}"] if audit.ledger else ()),
        *(f"Note: {gap}" for gap in wording.gaps(audit, signed=signed)),
        f"Wrote {out}. Start with index.html.",
    ]
    return as_text(lines)


def checked(found: FolderCheck) -> str:
    faults, manifest = found.faults, found.manifest
    lines = [
        f"NOT VERIFIED: {count(len(faults), 'fault')}."
        if faults
        else f"Verified: {count(found.files, 'file')}, with {count(found.records, 'signed record')}, are as they were "
        "signed.",
        *(f"  {fault}" for fault in faults[:_MOST_FAULTS]),
        *([f"  And {len(faults) - _MOST_FAULTS:,} more."] if faults[_MOST_FAULTS:] else ()),
    ]
    if any(fault.startswith("edited") and fault.endswith(".csv") for fault in faults):
        lines.append("Saving a CSV file from a spreadsheet edits it too. Work on a copy.")
    if manifest:
        by = f"by the job {manifest.made_by}" if manifest.made_by else "outside a pipeline"
        lines += [
            f"It was signed for {manifest.repository}, branch {manifest.branch}, {wording.period(manifest.period)}.",
            f"It then had {count(manifest.changes, 'change')} and {count(manifest.exceptions, 'exception')}.",
            f"It was made at {words.when(manifest.made_at)}, {by}.",
            "No ledger was read." if manifest.ledger_faults is None else f"The ledger's head: {manifest.ledger_head}",
        ]
    return as_text(lines)
