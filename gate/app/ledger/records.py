"""What every run and every record says about when and where it was made."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace
from ulid import ULID

from gate import __version__
from gate.app import clock
from gate.app.run_context import RunContext
from gate.decision.authorizations.matching import Authorizations
from gate.decision.entries import entries, plans_of
from gate.forge.interface import Job, PullJob
from gate.model.decision import Decision, Run
from gate.model.memory import Memory
from gate.model.record import Entry, Record, RecordKind, Versioned


def new_run(job: Job | None, key: str) -> Run:
    """Describe a run that decides now, in `job` if there is one."""
    now = clock.now()
    run = Run(
        id=str(ULID.from_datetime(now)), time=now.replace(microsecond=0), gate_version=__version__, key=key or None
    )
    if job is None:
        return run
    return replace(
        run,
        forge=job.repository.forge,
        account=job.repository.account() or None,
        repository=job.repository.name,
        pull_request=job.number if isinstance(job, PullJob) else None,
        commit=job.head,
        base=job.base,
        url=job.url,
    )


def new_record(kind: RecordKind, outcome: str, context: RunContext) -> Record:
    """Return a record with no items, made now and in this job."""
    now = clock.now()
    return Record(
        id=str(ULID.from_datetime(now)),
        kind=kind,
        time=now,
        gate_version=__version__,
        job=context.provenance,
        repository=context.repository_name,
        commit=context.commit,
        outcome=outcome,
    )


def record_of(decision: Decision, kind: RecordKind, outcome: str, context: RunContext, memory: Memory | None) -> Record:
    """Return the record of a decision. It leaves out the knowledge of resources that `memory` already has."""
    run, record = decision.run, new_record(kind, outcome, context)
    memory = memory or Memory()
    return replace(
        record,
        id=run.id,
        time=run.time,
        account=run.account,
        repository=run.repository or record.repository,
        pull_request=run.pull_request,
        commit=run.commit or record.commit,
        base=run.base,
        key=run.key,
        changes=(decision.change,) if decision.change else (),
        policy=Versioned(decision.policy_origin, decision.policy_digest),
        reason=f"advisory mode; otherwise {decision.enforced}" if decision.outcome != decision.enforced else None,
        tickets=decision.tickets,
        stacks=plans_of(decision.report),
        items=tuple(entries(decision)),
        kept=decision.report.kept,
        settled=decision.report.settled,
        matched=Authorizations(memory, decision.report, run).matched,
        known=memory.new_in(decision.report.known),
    )


def correction_of(record: Record, outcome: str, reason: str, context: RunContext) -> Record:
    """Return a record that corrects or withdraws `record`, and lists the same resources."""
    items = tuple(
        Entry(
            stack=entry.stack, resource=entry.resource, type=entry.type, kind=entry.kind, id=entry.id, outcome=outcome
        )
        for entry in record.items
    )
    return replace(new_record("correction", outcome, context), refers_to=record.id, reason=reason, items=items)


def report_digests(files: Iterable[Path]) -> dict[str, str]:
    """Return the SHA-256 of each stored report.

    Never pass a plan: with its hash, whoever knows its other bytes could test a guess at a secret.
    """
    digests = {}
    for file in files:
        if file.is_file():
            with file.open("rb") as stream:
                digests[file.as_posix()] = hashlib.file_digest(stream, "sha256").hexdigest()
    return digests
