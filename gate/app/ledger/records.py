"""What every run and every record says about when and where it was made."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec.structs import replace
from ulid import ULID

from gate import __version__
from gate.app import clock
from gate.decision.authorizations.matching import Authorizations
from gate.decision.entries import entries, plans_of
from gate.forge.detect import pipeline_commit, provenance
from gate.forge.interface import Job, PullJob
from gate.model.decision import Decision, Run
from gate.model.errors import GateError
from gate.model.memory import Memory
from gate.model.record import Entry, Record, RecordKind, Versioned


def new_run(job: Job | None, key: str) -> Run:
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


def new_record(kind: RecordKind, outcome: str, environ: Mapping[str, str]) -> Record:
    now = clock.now()
    repository, commit = pipeline_commit(environ) or (None, None)
    return Record(
        id=str(ULID.from_datetime(now)),
        kind=kind,
        time=now,
        gate_version=__version__,
        job=provenance(environ),
        repository=repository,
        commit=commit,
        outcome=outcome,
    )


def record_of(
    decision: Decision, kind: RecordKind, outcome: str, environ: Mapping[str, str], memory: Memory | None
) -> Record:
    run, record = decision.run, new_record(kind, outcome, environ)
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


def correction_of(record: Record, outcome: str, reason: str, environ: Mapping[str, str]) -> Record:
    items = tuple(
        Entry(
            stack=entry.stack, resource=entry.resource, type=entry.type, kind=entry.kind, id=entry.id, outcome=outcome
        )
        for entry in record.items
    )
    return replace(new_record("correction", outcome, environ), refers_to=record.id, reason=reason, items=items)


def report_digests(files: Iterable[Path]) -> dict[str, str]:
    """Of masked reports only: with that of a plan, whoever knows its other bytes could test a guess at a secret."""
    digests = {}
    for file in files:
        if file.is_file():
            with file.open("rb") as stream:
                digests[file.as_posix()] = hashlib.file_digest(stream, "sha256").hexdigest()
    return digests


def without_credentials(text: str, environ: Mapping[str, str]) -> str:
    """GitLab puts a variable's value in place of its name in what people type, and a record is for ever."""
    secrets = (value.strip() for name, value in environ.items() if re.search("TOKEN|SECRET|PASSWORD|_KEY$", name))
    if any(len(secret) >= 16 and secret in text for secret in secrets):
        raise GateError("what was typed holds one of this job's credentials. Write it again, without a $.")
    return text
