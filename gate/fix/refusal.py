"""How any part of a fix gives up."""

from gate.model.fix import Refusal
from gate.model.source import Location


class RefusedError(Exception):
    """A fix cannot be written with certainty. The reason is one or more sentences, and quotes no value."""

    def __init__(self, reason: str, location: Location | None = None) -> None:
        super().__init__(reason)
        self.refusal = Refusal(reason, location)
