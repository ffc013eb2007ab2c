"""What the checks that differ between the forges have in common."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from gate.app.doctor.files import GateFiles
from gate.app.doctor.jobs import GateJob
from gate.forge.settings import Variable
from gate.model.checkup import Check
from gate.model.policy import Policy
from gate.model.review import Directory


class ForgeChecks(Protocol):
    """The checks of one repository's pipeline and settings."""

    @property
    def jobs(self) -> Sequence[GateJob]:
        """The jobs that run the gate. It raises if the pipeline cannot be read."""

    @property
    def directory(self) -> Directory:
        """People and teams, as the job that decides sees them."""

    def pipeline(self, policy: Policy) -> Iterable[Check]: ...

    def token(self, policy: Policy) -> Iterable[Check]: ...

    def required(self) -> Iterable[Check]: ...

    def protection(self, files: GateFiles) -> Iterable[Check]: ...

    def ledger_branch(self, branch: str) -> Iterable[Check]: ...

    def secret(self, job: GateJob, name: str) -> Variable | None:
        """Return the secret that reaches the gate under this name in a job, or None if none does."""

    def secret_fix(self, job: GateJob, name: str) -> str:
        """Say how to get a secret to a job."""

    def team(self, name: str) -> tuple[str, ...] | Check:
        """Return the members of a team, or else the failure that keeps the gate from knowing them."""
