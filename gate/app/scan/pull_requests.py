"""`gate scan --pull-requests`: for each stack, one pull request that codifies its open drift."""

import os
import stat
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from pathlib import Path

from gate.app.plans.fixers import Fixers
from gate.app.plans.read import reading
from gate.app.run_context import RunContext
from gate.app.scan.plans import Plans
from gate.app.workspace import read_optional
from gate.forge.detect import FORGES
from gate.forge.fix_requests import RESERVED_BYTES, FixRequest, FixRequests
from gate.forge.interface import ForgeError, NewFile, ReadOnlyError, Repository
from gate.model.errors import GateError, as_gate_error
from gate.model.fix import Fix, Refusal
from gate.model.policy import Policy
from gate.model.report import Finding
from gate.model.scan import Scan, Unread, short_of_a_plan
from gate.render.scan import pull_request

_TOKEN = "GATE_FIX_TOKEN"
_NEEDS = (
    f"A token in {_TOKEN}, or else the job's, that may write branches and pull requests: contents: write and "
    "pull-requests: write on GitHub, and the api scope with the Developer role on GitLab."
)
_CRITICAL = "It is a critical opening, which a scan never puts in the code. Undo it, or decide on it yourself."
_DISPUTED = "The sources disagree about its live value."
_DIFFERS = "is not the same on the base branch as in this checkout"


def keep_pull_requests(
    scan: Scan, plans: Plans, policy: Policy, repository: Repository, context: RunContext
) -> tuple[list[str], list[Unread]]:
    """Open, update or close each stack's pull request. Return what the log should say, and what could not be done."""
    notes, failed = [], defaultdict[str, list[str]](list)
    # Only a full and fresh plan of the stack's own state can show that drift is there, or that it has gone.
    doubted = {*short_of_a_plan(scan.unread), *scan.refresh_only}
    doubted |= {finding.stack for finding in scan.decision.report.findings if finding.kind == "empty_state"}
    stacks = [stack for stack, plan in plans.read.items() if stack not in doubted and not plan.state_is_empty]
    try:
        keeper = _Keeper(scan, plans, policy, _with_own_token(repository, context), context)
    except ForgeError as error:
        return [], [_fault(_explained(error), stacks)]
    for stack in stacks:
        try:
            if note := keeper.keep(stack):
                notes.append(f"The pull request for {stack}: {note}")
        except Exception as fault:
            failed[_explained(as_gate_error(fault))].append(stack)
    try:
        notes += keeper.withdraw_retired({plan.stack for plan in plans.stack_plans}, policy.stacks)
    except ForgeError as error:
        failed.setdefault(_explained(error), [])
    return notes, [_fault(reason, names) for reason, names in failed.items()]


class _Keeper:
    """Works out what each stack's pull request should hold, and hands that to the forge."""

    def __init__(self, scan: Scan, plans: Plans, policy: Policy, repository: Repository, context: RunContext) -> None:
        ref = context.provenance.ref or ""
        base = ref.removeprefix("refs/heads/") if ref.startswith("refs/heads/") else repository.history.default_branch()
        self._requests, self._branches = FixRequests(repository, base), repository.branches
        self._root = context.root().resolve()
        self._fixers = Fixers(plans.stack_plans, plans.read, policy, policy.stacks, scan.decision.run.time.date())
        self._open: dict[str, list[Finding]] = defaultdict(list)
        self._disputed = set()
        for finding in scan.decision.report.findings:
            if finding.kind in ("stale_plan", "source_conflict"):
                self._disputed.add((finding.stack, finding.address))
            elif finding.kind in ("drift", "absorbed") and finding.id in scan.open:
                self._open[finding.stack].append(finding)

    def keep(self, stack: str) -> str | None:
        """Bring one stack's pull request in line with the scan, and return what the log should say."""
        findings, located = self._open[stack], self._fixers.located[stack]
        if not findings:
            return self._requests.withdraw(stack, pull_request.NOTHING_LEFT)
        if located.source is None:
            return "There is no code beside the plan, so nothing was done. Give --source."
        withheld = {finding.id: why for finding in findings if (why := self._why_withheld(finding))}
        differing: list[Path] = []
        fixer = self._fixers.of(stack, partial(self._why_locked, differing))
        with reading(located.plan):
            fixes, texts = fixer.fixer.fix([finding for finding in findings if finding.id not in withheld])
        if not texts and differing:
            # Someone may have merged during the scan, which says nothing about the drift.
            return f"Nothing was done, because {fixer.on_disk.name(differing[0])} {_DIFFERS}."
        if not texts:
            unfixed = "The gate can put none of its open drift in the code. Run gate fix to see why."
            is_left = withheld or any(fix.refusals for fix in fixes)
            return self._requests.withdraw(stack, pull_request.NOTHING_LEFT) or (unfixed if is_left else None)
        made = {fix.finding: fix for fix in fixes}
        fixed = [
            (finding, made.get(finding.id) or Fix(finding.id, finding.address, None, (Refusal(withheld[finding.id]),)))
            for finding in findings
        ]
        files = [self._new_file(fixer.on_disk.path(name), new) for name, (_, new) in fixer.as_saved(texts).items()]
        room = self._branches.description_limit - RESERVED_BYTES
        description = pull_request.description(stack, fixed, self._branches.start_advice(), room)
        is_complete = all(finding.attribution.status != "unreachable" for finding in findings)
        return self._requests.keep(stack, FixRequest(pull_request.title(stack), description, files, is_complete))

    def withdraw_retired(self, scanned: Collection[str], listed: Collection[str]) -> Iterator[str]:
        """Close the pull requests of the stacks that are no more, and yield what the log should say."""
        return self._requests.withdraw_retired(scanned, listed, pull_request.RETIRED)

    def _why_withheld(self, finding: Finding) -> str | None:
        if finding.opens_critically:
            return _CRITICAL
        return _DISPUTED if (finding.stack, finding.address) in self._disputed else None

    def _why_locked(self, differing: list[Path], file: Path) -> str | None:
        """Forbid a file that is not the repository's. A job may have written it, and from its secrets."""
        if not file.resolve().is_relative_to(self._root):
            return "is outside the repository"
        if read_optional(file) == self._requests.read_base(self._in_repository(file)):
            return None
        differing.append(file)
        return _DIFFERS

    def _new_file(self, file: Path, text: str) -> NewFile:
        exists = file.exists()
        return NewFile(self._in_repository(file), text, exists, exists and bool(file.stat().st_mode & stat.S_IXUSR))

    def _in_repository(self, file: Path) -> str:
        return Path(os.path.relpath(file.resolve(), self._root)).as_posix()


def _with_own_token(repository: Repository, context: RunContext) -> Repository:
    if not (token := context.environ.get(_TOKEN, "").strip()):
        return repository
    environ = {**context.environ, FORGES[repository.forge].TOKEN: token}
    return RunContext(environ).open_repository(forge=repository.forge)


def _explained(error: GateError) -> str:
    return f"The token lacks {error}." if isinstance(error, ReadOnlyError) else str(error)


def _fault(reason: str, stacks: Sequence[str]) -> Unread:
    return Unread("forge", tuple(stacks), f"A pull request that codifies drift is out of date. {reason}", _NEEDS)
