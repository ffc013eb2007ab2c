"""The policy for a command that needs no checkout."""

from pathlib import Path

from gate.app.policy.files import read_policy, working_policy
from gate.app.pulls.branch import Branch
from gate.app.run_context import RunContext
from gate.forge.interface import RefusedError
from gate.model.policy import POLICY_FILE, Policy
from gate.model.review import PullRequest


def branch_policy(branch: Branch, given: Path | None, context: RunContext) -> Policy:
    """Return the given policy, or else the branch's, which needs no checkout, or else the working copy's."""
    repository = branch.repository
    code = repository.code(PullRequest(repository.name, 0, "", branch.name, ""))
    try:
        found = None if given else read_policy(code.read_base, POLICY_FILE, ())
    except RefusedError:
        found = None
    return found or working_policy(context.root(), given)
