"""The part of a check that depends on where it runs: in a pull request, in a merge queue, or in neither."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from gate.app.check.commit_status import Published
from gate.app.policy.in_force import PolicyInForce
from gate.forge.interface import Code
from gate.model.decision import Decision, LedgerPosition
from gate.model.errors import GateError
from gate.model.memory import Memory
from gate.model.report import Report


class Decided(NamedTuple):
    """A decision, and the way to publish it over the comment and the reviews that it was made from."""

    decision: Decision
    publish: Callable[[Decision], Published] = lambda decision: Published()


class Publisher(Protocol):
    """A pull request or a merge queue, as a check uses it."""

    def code(self) -> Code:
        """Return the change under review, and the files of its base branch."""

    def last_position(self) -> LedgerPosition | None:
        """Return where the gate's last comment says that its record is."""

    def decide(self, report: Report, in_force: PolicyInForce, memory: Memory | None, kept: str) -> Decided:
        """Decide with what the forge knows at this moment. `kept` is the digest of a kept report, or empty."""

    def publish_failure(self, error: GateError) -> None:
        """Say that the gate could not evaluate, so that an earlier pass does not stay."""
