"""The checks of GitHub's rulesets and classic branch protection, either of which will do."""

from collections.abc import Iterator, Sequence

from gate.app.doctor.checks import checking, or_else
from gate.app.doctor.files import GateFiles
from gate.app.doctor.github_workflows import Workflows
from gate.forge.github.settings import GitHubSettings, Rule
from gate.model.checkup import Check, failed, ok
from gate.model.errors import GateError

_RULESETS = "Under Settings > Rules > Rulesets"
_FREE = "A private repository on GitHub Free cannot enforce that."
# The id of the role Write in a ruleset's bypass list.
_WRITERS = ("RepositoryRole", 4)
# The rules that turn down a direct push of the gate's unsigned commits.
_STOP_PUSHES = {"pull_request", "required_status_checks", "required_signatures", "update", "merge_queue"}


@checking("whether the gate is required")
def required(settings: GitHubSettings, workflows: Workflows) -> Iterator[Check]:
    for key in dict.fromkeys(job.options.get("key", "") for job in workflows.deciding) or [""]:
        yield from _required(settings, f"gate/{key.strip().lower()}" if key else "gate")
    if any(rule.type == "merge_queue" for rule in settings.rules(settings.default_branch)):
        for job in workflows.deciding:
            if not workflows.starters(job, "merge_group"):
                yield failed(
                    "The merge queue does not start the gate, so it waits for a status that never comes.",
                    "Add merge_group under `on` in the workflow that plans.",
                )


@checking("whether the status {status} is required")
def _required(settings: GitHubSettings, status: str) -> Iterator[Check]:
    if "$" in status:
        raise GateError("its name is worked out when the job runs")
    branch = settings.default_branch
    said, classic = f"The status `{status}` is required on {branch}", settings.protection_summary(branch)
    if status in classic.statuses:
        binds_admins = classic.required_status_checks.enforcement_level == "everyone"
        yield ok(f"{said}." if binds_admins else f"{said}. Admins can merge past it.")
    elif rules := [rule for rule in settings.rules(branch) if status in rule.statuses]:
        yield ok(f"{said}.")
        yield from _bypass(settings, rules, "the status")
    else:
        yield failed(
            f"The status `{status}` is not required on {branch}, so a pull request that the gate holds can be merged.",
            f'{_RULESETS}, add an active ruleset for {branch} with "Require status checks to pass", and add '
            f"`{status}`. Do not pick the workflow's job. {_FREE}",
        )


@checking("who can merge past {what}")
def _bypass(settings: GitHubSettings, rules: Sequence[Rule], what: str) -> Iterator[Check]:
    """Check the bypass lists of rules that do the same. Only someone who is on them all gets past."""
    lists = [{(actor.actor_type, actor.actor_id) for actor in settings.bypassers(rule)} for rule in rules]
    if all(_WRITERS in listed for listed in lists):
        yield failed(
            f"Everyone with write access can merge past {what}.",
            f"{_RULESETS}, take the role Write off that ruleset's bypass list.",
        )
    elif all(lists):
        yield ok(f"Only those on the ruleset's bypass list can merge past {what}.")


@checking("whether code owners have to review")
def protection(settings: GitHubSettings, files: GateFiles, workflows: Sequence[str]) -> Iterator[Check]:
    branch = settings.default_branch
    # Any new workflow could set the gate's status.
    unowned = files.unowned([*workflows, ".github/workflows/new.yml"])
    yield from or_else(unowned, "The policy, the acceptances, the workflows and CODEOWNERS have code owners.")
    rules = [rule for rule in settings.rules(branch) if rule.parameters.require_code_owner_review]
    classic = None if rules else settings.protection(branch)
    reviews = classic.required_pull_request_reviews if classic else None
    if rules or (reviews and reviews.require_code_owner_reviews):
        yield ok(f"A change to {branch} needs a pull request, and the review of its code owners.")
        yield from _bypass(settings, rules, "the code owners") if rules else ()
    else:
        yield failed(
            f"An edit of the gate's files can reach {branch} without the review of a code owner.",
            f'{_RULESETS}, turn on "Require a pull request before merging" for {branch}, with "Require review from '
            f"Code Owners\". If you work alone, put Repository admin on that ruleset's bypass list. {_FREE}",
        )


@checking("whether the branch {branch} is protected")
def ledger_branch(settings: GitHubSettings, branch: str) -> Iterator[Check]:
    rules, classic = settings.rules(branch), settings.protection(branch)
    kinds = {rule.type for rule in rules}
    keeps_history = "non_fast_forward" in kinds or (classic and not classic.allow_force_pushes.enabled)
    stays = "deletion" in kinds or (classic and not classic.allow_deletions.enabled)
    if keeps_history and stays:
        yield ok(f"The branch {branch} cannot be rewritten or deleted.")
    else:
        yield failed(
            f"Anyone with write access can rewrite or delete the branch {branch}.",
            f'{_RULESETS}, give it an active ruleset with only "Restrict deletions" and "Block force pushes". {_FREE}',
        )
    stopping = [rule for rule in rules if rule.type in _STOP_PUSHES]
    is_closed = classic and (
        classic.required_pull_request_reviews
        or classic.statuses
        or classic.required_signatures.enabled
        or classic.lock_branch.enabled
    )
    # The gate may push as an App that is on the bypass list.
    if is_closed or any(
        all(actor.actor_type != "Integration" for actor in settings.bypassers(rule)) for rule in stopping
    ):
        yield failed(
            f"A rule for the branch {branch} turns down the gate's pushes.",
            "Leave it out of each rule that asks for pull requests, statuses or signatures, or forbids updates.",
        )
