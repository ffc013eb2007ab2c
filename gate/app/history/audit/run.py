"""Reads the forge and then the ledger, which so has every record that a comment names, and writes the folder."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import get_args

from msgspec import Struct

from gate import __version__
from gate.app import clock
from gate.app.history.audit.branch import OnTheForge, read_branch
from gate.app.history.audit.folder import refuse_used, write_folder
from gate.app.history.periods import refuse_future
from gate.app.history.upkeep import keys_in
from gate.app.history.verified import Verified, refuse_inside, verified
from gate.app.ledger.open import open_ledger
from gate.app.progress import progress
from gate.app.pulls.branch import Branch
from gate.app.pulls.branch_policy import branch_policy
from gate.app.pulls.changes import Changes
from gate.app.run_context import RunContext
from gate.app.signing import StateSigner, listed_keys
from gate.decision.audit.by_hand import ByHand
from gate.decision.audit.exceptions import ApplyExceptions, of_changes, unrecorded
from gate.decision.audit.history import History
from gate.decision.audit.population import Population, draw
from gate.ledger.keys import key_hint
from gate.ledger.stores.interface import record_path
from gate.model.audit import Audit, ExceptionKind, Manifest, Period
from gate.model.policy import Policy
from gate.model.record import Record
from gate.render.audit.pages import Pages
from gate.render.audit.sheets import sheets


class AuditRequest(Struct, frozen=True, kw_only=True):
    """The options of `gate audit`."""

    period: Period
    out: Path
    sample: int | None = None
    seed: str | None = None
    keys: tuple[Path, ...] = ()
    ledger: str | None = None
    policy: Path | None = None
    branch: str | None = None
    repo: str | None = None
    forge: str | None = None
    accounts: tuple[str, ...] = ()


def write_audit(request: AuditRequest, context: RunContext) -> Audit:
    refuse_future(request.period.since, clock.now())
    refuse_used(request.out)
    repository, key = context.open_repository(request.repo, request.forge), context.signing_key
    branch = Branch(repository, request.branch or repository.history.default_branch())
    policy = branch_policy(branch, request.policy, context)
    if ledger := open_ledger(request.ledger, policy, context.root(), context):
        refuse_inside(ledger.store, request.out)
    trusted = keys_in(request.keys) or [*listed_keys(policy), *([key.public] if key else [])]
    changes = Changes(branch, request.accounts, StateSigner(None, trusted) if trusted else None)
    shown = read_branch(changes, request.period, with_later_applies=ledger is None)
    heads = [position.head for position in shown.positions if ledger and position.store == ledger.store.name]
    if ledger:
        progress(f"Verifying the ledger {ledger.store.name}.")
    with verified(ledger.store, trusted, heads) if ledger else nullcontext() as records:
        audit = _audit(request, branch, policy, shown, records)
        progress(f"Writing {request.out}.")
        files = _files(audit, records, key_hint(key.public) if key else None)
        write_folder(request.out, files, _manifest(audit, context), key)
    return audit


def _audit(request: AuditRequest, branch: Branch, policy: Policy, shown: OnTheForge, records: Verified | None) -> Audit:
    period, now = request.period, clock.now()
    history = History(records or {}, branch.repository.name, branch.name)
    started_at = next((record.time for record in records.values()), None) if records else None
    noted = [apply for apply in history.stacks.lacks(shown.applies) if apply.time >= (started_at or apply.time)]
    for apply in noted:
        # Where there is a ledger, only a record confirms an apply.
        if records is None or apply.stage != "confirmed":
            history.stacks.add_apply(apply, late=records is not None)
    adopted_at = min(filter(None, (started_at, shown.gate_since)), default=None)
    population = Population(history, branch.name, shown.line, policy.stacks)
    changes = population.rows(shown.seen, period, adopted_at)
    applies = ApplyExceptions(history, changes, branch.name, population.on_the_branch)
    exceptions = [
        *of_changes(changes, history, population.on_the_branch),
        *applies.within(period),
    ]
    if records is not None:
        exceptions += (*unrecorded(shown.seen, history), *ByHand(history, now).within(period))
        exceptions += applies.unrecorded(noted, period)
    exceptions.sort(key=lambda found: (get_args(ExceptionKind).index(found.kind), found.time or period.since))
    scans = [brief.id for brief in history.briefs if brief.kind == "scan" and brief.time in period]
    return Audit(
        forge=branch.repository.forge,
        repository=branch.repository.name,
        branch=branch.name,
        tip=branch.tip,
        period=period,
        made_at=now,
        adopted_at=adopted_at,
        changes=tuple(changes),
        exceptions=tuple(exceptions),
        sample=draw(changes, request.sample, request.seed or secrets.token_hex(8)) if request.sample else None,
        undated=tuple(population.undated(shown.last_pushes, period, adopted_at)),
        ledger=None if records is None else records.found,
        ledger_started_at=started_at,
        scans=len(scans),
        incomplete_scans=sum(bool(history.records[id].unread) for id in scans),
    )


def _files(audit: Audit, records: Verified | None, signer: str | None) -> Iterator[tuple[str, bytes]]:
    """Yield each file of the folder with its path. A record's file has the bytes and the path of the ledger's."""
    cited = {id for audited in audit.told for id in audited.records}
    cited.update(id for exception in audit.exceptions for id in exception.records)
    paths = {}
    for sealed in (records.sealed(id) for id in records if id in cited) if records else ():
        paths[sealed.record.id] = record_path(sealed.record.number)
        yield paths[sealed.record.id], sealed.data
    held: Mapping[str, Record] = records or {}
    for path, text in sheets(audit, paths).items():
        # With this mark, Excel reads the file as UTF-8.
        yield path, text.encode("utf-8-sig")
    for path, text in Pages(audit, held, paths, signer).all():
        yield path, text.encode()


def _manifest(audit: Audit, context: RunContext) -> Manifest:
    return Manifest(
        gate_version=__version__,
        made_at=audit.made_at,
        made_by=context.provenance.url,
        repository=audit.repository,
        branch=audit.branch,
        tip=audit.tip,
        period=audit.period,
        changes=len(audit.changes),
        exceptions=len(audit.exceptions),
        seed=audit.sample.seed if audit.sample else None,
        ledger_head=audit.ledger.head if audit.ledger else None,
        ledger_faults=len(audit.ledger.faults) if audit.ledger else None,
    )
