"""The ways in which a ledger fails."""

from gate.model.errors import GateError


class LedgerError(GateError):
    """The ledger cannot be used, and trying again will not help."""


class UnreachableLedgerError(LedgerError):
    """No usable answer came. A write may have taken effect all the same."""


class MissingLedgerError(LedgerError):
    """The store was reached, and holds no ledger."""


class DamagedLedgerError(LedgerError):
    """The ledger was reached, but is not as it was written. This never counts as an outage."""


class OvertakenError(LedgerError):
    """Another job has recorded something that changes what this record should say."""

    def __init__(self) -> None:
        super().__init__("the ledger kept changing while the gate decided. Run the job again.")
