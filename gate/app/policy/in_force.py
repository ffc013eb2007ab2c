"""The policy and acceptances in force: from the base branch in a pull request, else from the working copy."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from gate.app.policy.files import MISNAMED, on_disk, policy_path, read_accepted, read_policy, working_policy
from gate.catalog.catalog import Catalog
from gate.decision.acceptances import Acceptances
from gate.findings.drift.suppressions import risky_suppressions
from gate.findings.policy_change import is_gate_file, policy_changes
from gate.forge.interface import Code
from gate.model.errors import GateError, InvalidFileError
from gate.model.policy import ACCEPTED_FILE, POLICY_FILE, Acceptance, Policy, StackSettings, Suppression
from gate.model.report import Finding, Report, merged
from gate.model.review import Diff
from gate.policy.builtin import default_policy, repair_policy


class PolicyInForce(Struct, frozen=True):
    """The policy and the acceptances that apply to this run, and what the pull request does to them."""

    policy: Policy
    acceptances: Acceptances
    diff: Diff | None = None
    # What the pull request does to these files.
    edits: tuple[Finding, ...] = ()
    added_suppressions: tuple[Suppression, ...] = ()
    notices: tuple[str, ...] = ()
    # The stacks as the pull request leaves them. Adding or removing one is an edit that needs approval.
    listed: dict[str, StackSettings] = {}

    def completed(self, report: Report, today: date) -> Report:
        """Return the report with the findings that are about the policy itself."""
        catalog = Catalog(self.policy.catalog)
        types = {type for stack in report.stacks for type in stack.types}
        unexpired = [suppression for suppression in self.policy.suppressions if not suppression.expired(today)]
        found = list(risky_suppressions(unexpired, types, catalog, added=False))
        if self.added_suppressions:
            found += risky_suppressions(self.added_suppressions, types | catalog.listed_types(), catalog, added=True)
        return merged([report, Report(findings=(*self.edits, *{finding.id: finding for finding in found}.values()))])


def read_policy_in_force(
    root: Path, given: Path | None, code: Code | None, head: str, stacks: Sequence[str], today: date
) -> PolicyInForce:
    """Read the policy and the acceptances: from the base branch of `code`, or without it, from `root`."""
    if code is None:
        policy = working_policy(root, given, stacks)
        in_force = PolicyInForce(policy, Acceptances(read_accepted(on_disk(root)), (), today), listed=policy.stacks)
    else:
        in_force = _of_pull_request(root, given, code, head, stacks, today)
    accepted = frozenset({*in_force.acceptances.on_base, *in_force.acceptances.added})
    return replace(in_force, policy=replace(in_force.policy, accepted_ids=accepted))


def _of_pull_request(
    root: Path, given: Path | None, code: Code, head: str, stacks: Sequence[str], today: date
) -> PolicyInForce:
    file = policy_path(root, given)
    outside = Path(file).is_absolute()
    diff = code.diff([ACCEPTED_FILE] if outside else [file, ACCEPTED_FILE])
    proposed_policy, proposed, mistakes = _proposed(code, diff, file, stacks)
    edits = tuple(policy_changes(diff, file, head, mistakes))
    notices = []
    try:
        policy = read_policy(on_disk(root) if outside else code.read_base, file, stacks)
        on_base = read_accepted(code.read_base)
    except InvalidFileError as error:
        if not (edits and diff.complete and not diff.blind and all(is_gate_file(path, file) for path in diff.paths)):
            advice = "That is on the base branch. An admin can approve a repair that changes only .gate/."
            raise GateError(f"{error}\n{advice}") from None
        policy, on_base = repair_policy(), ()
        notices.append(f"The base branch's gate files do not work, so an admin decides on this repair: {error}")
    if policy is None:
        if file in diff.paths:
            notices.append(f"The base branch has no {file} yet, so the built-in default applies to this pull request.")
        elif file != POLICY_FILE:
            raise GateError(f"the policy {file} is not on the base branch. Check the path, or add the file first.")
        policy = default_policy()
    known = {(suppression.selector, suppression.until) for suppression in policy.suppressions}
    suppressions = proposed_policy.suppressions if proposed_policy else ()
    added = tuple(suppression for suppression in suppressions if (suppression.selector, suppression.until) not in known)
    stacks_after = proposed_policy.stacks if proposed_policy and proposed_policy.stacks else policy.stacks
    # A pull request cannot take away a path by which it would affect a stack.
    listed = {
        name: replace(stack, paths=tuple(dict.fromkeys((*policy.stacks.get(name, stack).paths, *stack.paths))))
        for name, stack in stacks_after.items()
    }
    return PolicyInForce(policy, Acceptances(on_base, proposed, today), diff, edits, added, tuple(notices), listed)


def _proposed(
    code: Code, diff: Diff, file: str, stacks: Sequence[str]
) -> tuple[Policy | None, tuple[Acceptance, ...], dict[str, str]]:
    """Return the policy and acceptances as the pull request edits them, and by file, why any would not work."""
    policy, mistakes = None, {}
    acceptances: tuple[Acceptance, ...] = ()
    try:
        policy = read_policy(code.read_head, file, stacks) if diff.paths & {file, MISNAMED.get(file)} else None
    except InvalidFileError as error:
        mistakes[file if file in diff.paths else MISNAMED[file]] = str(error)
    try:
        acceptances = read_accepted(code.read_head) if ACCEPTED_FILE in diff.paths or not diff.complete else ()
    except InvalidFileError as error:
        mistakes[ACCEPTED_FILE] = str(error)
    return policy, acceptances, mistakes
