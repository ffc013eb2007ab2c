"""What a ledger knows of each stack."""

from datetime import datetime
from typing import NamedTuple

from gate.app.ledger.open import Ledger
from gate.decision.standing.stacks import Stacks


class Recorded(NamedTuple):
    """All of a ledger's believed records about one repository, folded."""

    stacks: Stacks
    started_at: datetime
    # How many records no trusted key signed.
    left_out: int


def read_stacks(ledger: Ledger, repository: str) -> Recorded:
    index = ledger.index()
    index.update()
    stacks = Stacks(index.withdrawn())
    for record in index.believed():
        if record.is_about(repository):
            stacks.add(record)
    return Recorded(stacks, index.started_at(), index.left_out())
