"""Reads the reports that `gate check` stored. They are untrusted: the pull request's own code may have made them."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from gate.app.plans.locate import expand
from gate.app.workspace import files_under, read_optional
from gate.forge.interface import Job
from gate.model.diff import Diff
from gate.model.errors import GateError
from gate.model.fix import Offer
from gate.model.policy import Policy
from gate.model.report import Finding, Kept, PlannedChange, Report, Stack, SuppressionUse, merged

MAX_REPORT_BYTES = 256 << 20

_DIGEST = re.compile("[0-9a-f]{64}")
_AGAIN = "Plan again, and store the output of `gate check --no-publish --format json`."


class _Record(Struct):
    time: Annotated[datetime, Meta(tz=True)]
    repository: str | None = None
    commit: str | None = None
    base: str | None = None


class _File(Struct):
    schema_version: Literal[1]
    stacks: tuple[Stack, ...]
    findings: tuple[Finding, ...]
    changes: tuple[PlannedChange, ...]
    suppressions: tuple[SuppressionUse, ...]
    record: _Record
    kept: tuple[Kept, ...] = ()
    diffs: tuple[Diff, ...] = ()
    offers: tuple[Offer, ...] = ()


class StoredReports:
    """The reports that `gate decide` is given."""

    def __init__(self, given: Sequence[Path]) -> None:
        """Read the reports. Finding none is no error here, because that depends on what was expected."""
        self._files: dict[Path, _File] = {}
        for file in dict.fromkeys(file for path in given for file in _files(path)):
            with _about(file):
                self._files[file] = _decode(file)
        self.files = list(self._files)
        self.stacks = [stack.name for content in self._files.values() for stack in content.stacks]
        if twice := _repeated(self.stacks):
            raise GateError(f"two reports are for the stack {twice!r}. Give only one, or name each with --stack.")

    def for_job(self, job: Job | None, policy: Policy) -> tuple[Report, list[str]]:
        """Check that each report is of this commit and policy. Return them as one, with notices for the reader."""
        reports, notices = [], []
        for file, content in self._files.items():
            with _about(file):
                reports.append(_checked(content, policy, job))
            if job and not content.record.commit:
                notices.append(f"{file} was made outside a pull request, so nothing ties it to this commit.")
        report = merged(reports)
        if _repeated(finding.id for finding in report.findings):
            raise GateError(f"two findings in the reports have the same id. {_AGAIN}")
        return report, notices


@contextmanager
def _about(file: Path) -> Iterator[None]:
    try:
        yield
    except GateError as error:
        raise GateError(f"the report {file} {error} {_AGAIN}") from None


def _files(path: Path) -> list[Path]:
    return [
        file
        for match in expand(path)
        for file in (
            [inside for inside in files_under(match) if inside.suffix == ".json"] if match.is_dir() else [match]
        )
    ]


def _decode(file: Path) -> _File:
    if file.is_file() and file.stat().st_size > MAX_REPORT_BYTES:
        raise GateError("is over the limit of 256 MiB.")
    data = read_optional(file)
    if data is None:
        raise GateError("does not exist.")
    try:
        return msgspec.json.decode(data.decode(json.detect_encoding(data)), type=_File)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        if b'"planned_values"' in data:
            raise GateError("is a plan, which holds secrets and must not be stored.") from None
        raise GateError("is cut off, is of a later version, or is not a Drift Gate report.") from None


def _checked(file: _File, policy: Policy, job: Job | None) -> Report:
    record = file.record
    if (
        job
        and record.commit
        and (record.repository, record.commit, record.base) != (job.repository.name, job.head, job.base)
    ):
        raise GateError("is for another commit or base branch.")
    if any(stack.settings_digest != policy.settings_digest for stack in file.stacks):
        raise GateError("was made under other suppressions, masking or catalog entries than the policy now has.")
    # What a pull request does to the gate's own files is found again, from the forge.
    findings = tuple(finding for finding in file.findings if finding.stack)
    names = {stack.name for stack in file.stacks}
    named = {item.stack for items in (findings, file.changes, file.kept, file.diffs, file.offers) for item in items}
    stray = "" in names or not named <= names or not all(_DIGEST.fullmatch(stack.plan_digest) for stack in file.stacks)
    if stray or not all(re.fullmatch(r"[0-9a-f-]{12,29}", finding.id) for finding in findings):
        raise GateError("has items that no run of the gate writes.")
    stacks = tuple(
        replace(stack, planned_at=min(stack.planned_at or record.time, record.time)) for stack in file.stacks
    )
    return Report(stacks, findings, file.changes, file.suppressions, file.kept, diffs=file.diffs, offers=file.offers)


def _repeated(names: Iterable[str]) -> str | None:
    return next((name for name, times in Counter(names).items() if times > 1), None)
