"""`gate report`: one page from one reading of the ledger."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from gate.app import clock
from gate.app.history.upkeep import keys_in
from gate.app.history.verified import refuse_inside, verified
from gate.app.ledger.open import Ledger
from gate.app.workspace import write
from gate.decision.overview.figures import overview
from gate.model.ledger_audit import LedgerAudit
from gate.render.overview.page import page


def write_report(
    ledger: Ledger, key_files: Sequence[Path], weeks: int, since: datetime | None, before: datetime | None, out: Path
) -> LedgerAudit:
    """Verify the ledger and write its overview page to `out`. Return the ledger audit."""
    refuse_inside(ledger.store, out)
    with verified(ledger.store, keys_in(key_files) or ledger.trusted_keys()) as records:
        figures = overview(records.values(), clock.now(), weeks, since, before)
    write(out, page(figures, records.found, left_out=records.found.records - len(records)).encode())
    return records.found
