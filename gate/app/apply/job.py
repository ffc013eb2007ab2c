"""What `gate verify` and `gate confirm` share: one plan, the policy, the ledger and the forge of an apply job."""

from functools import cached_property
from pathlib import Path

from msgspec import Struct

from gate.app import clock
from gate.app.ledger.open import open_ledger
from gate.app.ledger.pending import Pending
from gate.app.ledger.session import LedgerSession
from gate.app.plans.examine import Sources, examine_plans, read_plans
from gate.app.plans.locate import locate_plans
from gate.app.plans.read import reading
from gate.app.policy.in_force import PolicyInForce, read_policy_in_force
from gate.app.run_context import RunContext
from gate.decision.standing.stacks import Stacks
from gate.findings.find import Extras
from gate.findings.identities import MOST_OBJECTS, Identities, identities_in
from gate.forge.interface import PullJob, Repository
from gate.forge.state import Signer
from gate.model.errors import GateError
from gate.model.memory import Memory
from gate.model.plan import Plan
from gate.model.policy import Policy
from gate.model.report import Report
from gate.model.standing import Apply


class ApplyRequest(Struct, frozen=True, kw_only=True):
    """The arguments of `gate verify` or `gate confirm`."""

    plan: Path
    policy: Path | None = None
    source: Path | None = None
    stack: str | None = None
    ledger: str | None = None
    pending: Path | None = None
    audit_log: tuple[str, ...] = ()
    live: str | None = None
    key: str = ""
    repo: str | None = None
    forge: str | None = None
    commit: str | None = None
    number: int | None = None
    branch: str | None = None
    accounts: tuple[str, ...] = ()
    override: str | None = None


class ApplyJob:
    """One stack's plan, and the ways to reach its policy, its ledger and its forge."""

    def __init__(self, request: ApplyRequest, context: RunContext) -> None:
        self.request, self.context = request, context
        self._located, *others = locate_plans([request.plan], request.source, request.stack, context)
        if others:
            raise GateError(f"{request.plan} holds several plans, and an apply has one. Run this for each stack.")
        self.stack = self._located.stack
        self.plan: Plan = read_plans([self._located])[self.stack]
        self._root = context.root(self._located.root)

    @property
    def pull_job(self) -> PullJob | None:
        job = self.context.job
        return job if isinstance(job, PullJob) else None

    @cached_property
    def repository(self) -> Repository:
        job = self.pull_job
        return job.repository if job else self.context.open_repository(self.request.repo, self.request.forge)

    @property
    def commit(self) -> str:
        """The commit that is applied: as it was given, or else the job's. It is empty when there is neither."""
        job = self.pull_job
        return self.request.commit or (job.head if job else self.context.commit or "")

    def in_force(self, *, from_checkout: bool = False) -> PolicyInForce:
        """Read the policy in force: the base branch's before a merge, and the checkout's after it."""
        job = None if from_checkout else self.pull_job
        code = job.repository.code(job.bare_pull()) if job else None
        head, today = job.head if job else "", clock.now().date()
        return read_policy_in_force(self._root, self.request.policy, code, head, [self.stack], today)

    def own_signer(self, policy: Policy) -> Signer | None:
        """Return what signs this job's part of a comment, if the job has a key."""
        return self.context.signer(policy) if self.context.signing_key else None

    def ledger(self, policy: Policy) -> LedgerSession | None:
        ledger = open_ledger(self.request.ledger, policy, self._root, self.context)
        return LedgerSession(ledger) if ledger else None

    def pending(self, policy: Policy) -> Pending:
        return Pending(self.request.pending, self.request.ledger or policy.ledger.store, self.context)

    def identities(self, policy: Policy, most: int = MOST_OBJECTS) -> Identities:
        """Return what identifies some of the plan's resources, so that later plans are held to the same ones."""
        with reading(self._located.plan):
            return identities_in(self.plan, generated_only=policy.hide_values or not self.plan.marks_secrets, most=most)

    def report(self, policy: Policy, memory: Memory | None) -> Report:
        """Find what the plan holds, with the changed values that a record shows."""
        plans, sources = {self.stack: self.plan}, Sources(self.request.audit_log, self.request.live)
        extras = Extras(update_values=True, seal_key=self.context.seal_key)
        return examine_plans([self._located], plans, policy, None, sources, clock.now(), memory, extras)


def latest_applies(ledger: LedgerSession | None) -> list[Apply]:
    """Return the applies among the ledger's latest records, including those of jobs that run beside this one."""
    records = ledger.latest() if ledger else []
    stacks = Stacks({record.refers_to or "" for record in records if record.outcome == "withdrawn"})
    for record in records:
        stacks.add(record)
    return [apply for applies in stacks.applies.values() for apply in applies.values()]
