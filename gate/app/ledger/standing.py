"""What a ledger knows of each stack."""

from datetime import datetime
from typing import NamedTuple

from gate.app.ledger.open import Ledger
from gate.decision.standing.stacks import Stacks
from gate.model.history import LogFilter, Logged


class Recorded(NamedTuple):
    """All of a ledger's believed records about one repository, folded."""

    stacks: Stacks
    started_at: datetime
    # How many records no trusted key signed.
    left_out: int


def read_stacks(ledger: Ledger, repository: str) -> Recorded:
    index, has_keys = ledger.index(), bool(ledger.trusted_keys())
    index.update()

    def is_believed(logged: Logged) -> bool:
        return logged.trust in ("trusted", "unchecked") or (logged.trust == "unsigned" and not has_keys)

    corrections = (logged.record for logged in index.find(LogFilter(kind="correction"))[0] if is_believed(logged))
    stacks, left_out = Stacks({record.refers_to or "" for record in corrections if record.outcome == "withdrawn"}), 0
    for logged in index.find(LogFilter())[0]:
        if is_believed(logged):
            if logged.record.is_about(repository):
                stacks.add(logged.record)
        elif logged.record.kind != "init" and logged.record.id not in stacks.withdrawn:
            left_out += 1
    return Recorded(stacks, index.started_at(), left_out)
