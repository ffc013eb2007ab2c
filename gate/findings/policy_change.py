"""Findings for a pull request that edits the gate's own files."""

from collections.abc import Sequence

from gate.model.digest import digest
from gate.model.policy import GATE_FOLDER
from gate.model.report import Finding
from gate.model.review import Diff
from gate.model.source import Location


def is_gate_file(path: str, policy_file: str | None) -> bool:
    """Return whether a path is the policy file, or is in the gate's folder."""
    return path == policy_file or f"{path}/".startswith(GATE_FOLDER)


def policy_changes(diff: Diff, policy_file: str | None, head: str, mistakes: dict[str, str]) -> list[Finding]:
    """Return a finding for each of the gate's files that the diff touches, and one if the diff is incomplete.

    `mistakes` holds, by file, why the pull request's version does not load.
    """
    contents = {file.previous_path: None for file in diff.files} | {file.path: file.content_id for file in diff.files}
    verbs = {file.path: "added" if file.added else "edited" for file in diff.files if file.content_id}
    findings = [
        _finding(path, mistakes.get(path) or verbs.get(path, "deleted"), [content], path in mistakes)
        for path, content in contents.items()
        if path and is_gate_file(path, policy_file)
    ]
    if not diff.complete:
        summary = "too many files changed to list them all, so the gate's own may be among them"
        findings.append(_finding(GATE_FOLDER, summary, [head], invalid=False))
    return findings


def _finding(path: str, summary: str, content: Sequence[str | None], invalid: bool) -> Finding:
    return Finding(
        id=digest("policy_change", path)[:12],
        stack="",
        kind="policy_change",
        address=path,
        type="",
        severity="high",
        summary=summary,
        traits=("invalid",) if invalid else (),
        location=Location(path, 1) if summary != "deleted" and path != GATE_FOLDER else None,
        owned_file=path,
        digest=digest("policy_change", path, content),
    )
