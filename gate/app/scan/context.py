"""Where a scan runs, which decides whether it is recorded and published."""

from typing import NamedTuple

from gate.app.run_context import RunContext
from gate.forge.interface import ForgeError, Repository


class ScanContext(NamedTuple):
    """The repository that a scan speaks for, if it speaks for one."""

    repository: Repository | None = None
    # Why there is none, in a pipeline.
    fault: ForgeError | None = None
    # Why this run does not speak for the released code.
    why_unreleased: str | None = None

    @property
    def is_local(self) -> bool:
        return not any(self)


def scan_context(context: RunContext) -> ScanContext:
    """Find out whether this job runs on the repository's released code."""
    job = context.provenance
    if job.forge is None:
        return ScanContext()
    if pull := context.job:
        return ScanContext(pull.repository, why_unreleased="it ran in a pull request, on code that may never be merged")
    try:
        repository = context.open_repository(forge=job.forge)
        # A GitLab schedule can be for any branch, and whoever set it up chose that one.
        usual = job.default_branch_code or job.event == "schedule" or not job.ref
        if usual or job.ref == f"refs/heads/{repository.history.default_branch()}":
            return ScanContext(repository)
    except ForgeError as error:
        return ScanContext(fault=error)
    return ScanContext(repository, why_unreleased="it ran neither on a schedule nor on the default branch")
