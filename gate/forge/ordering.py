"""Decides which of two runs on the same commit may publish."""

import hashlib
from collections.abc import Iterable
from datetime import datetime

from msgspec.structs import replace

from gate.forge.interface import PullJob
from gate.forge.state import Writer


def stack_mark(name: str) -> bytes:
    """Return the short digest that stands for a stack's name in the comment's state."""
    return hashlib.sha256(name.encode()).digest()[:4]


def writer_of(job: PullJob, planned_at: datetime | None, stacks: Iterable[str]) -> Writer:
    """Describe this job as the writer of the comment."""
    names = frozenset(map(stack_mark, stacks))
    return Writer(job.workflow, job.run, job.attempt, job.rerun, planned_at, names)


def is_older(ours: Writer, theirs: Writer, *, stricter: bool) -> bool:
    """Return whether our run is older than the one that last published, and so must not replace its result.

    `stricter` says that ours would take a pass back.
    """
    if ours.run == theirs.run:
        return ours.attempt < theirs.attempt
    if ours.planned_at and theirs.planned_at and ours.planned_at != theirs.planned_at:
        newer_plan = ours.planned_at > theirs.planned_at
        # A run's number says when it first started, which tells nothing about a job that is run again.
        if ours.rerun or theirs.rerun:
            return not newer_plan
        # A forge need not start waiting runs in order.
        if newer_plan and stricter:
            return False
    return ours.run < theirs.run and not ours.rerun


def clashes(ours: Writer, theirs: Writer) -> bool:
    """Return whether publishing would wipe out what another job found in other stacks."""
    side_by_side = theirs.clash or ours.run == theirs.run or ours.workflow != theirs.workflow
    return side_by_side and not theirs.stacks <= ours.stacks


def following(ours: Writer, theirs: Writer | None) -> Writer:
    """Return our writer with the later run and attempt of the two, so that the stored order never goes back."""
    run, attempt = max((writer.run, writer.attempt) for writer in (ours, theirs) if writer)
    return replace(ours, run=run, attempt=attempt)
