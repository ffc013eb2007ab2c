"""The decision in a merge queue, where the queued pull requests' own decisions must cover the plan."""

from collections.abc import Collection, Mapping

from msgspec.structs import replace

from gate.decision.summary import items_by_stack, short_digest
from gate.model.decision import Blocked, Decision, Summary
from gate.model.policy import Policy

QUEUE_RULE = "merge-queue"


def blocking_only(policy: Policy) -> Policy:
    """Return the policy with only the rules that block.

    Nobody can approve in a queue. There, the pull requests' own decisions take the place of approvals.
    """
    return replace(policy, rules=tuple(rule for rule in policy.rules if rule.block))


def hold_to_members(
    decision: Decision, passed: Mapping[str, Summary], not_passed: Collection[str], due: Collection[str]
) -> Decision:
    """Return the decision with a block added, unless the queued pull requests' own decisions cover all of it.

    `passed` and `not_passed` are the group's pull requests, by label, and `due` names the rules that need approvals.
    """
    covered = frozenset().union(*(summary.passed for summary in passed.values()))
    items = items_by_stack(decision.report)
    stacks = [stack for stack in decision.report.stacks if short_digest(stack.plan_digest) not in covered]
    uncovered = [item for stack in stacks for item in items[stack.name] if short_digest(item.digest) not in covered]
    blocks = []
    if not_passed:
        blocks.append(
            Blocked(QUEUE_RULE, "A queued pull request has no passing decision that still stands.", tuple(not_passed))
        )
    if uncovered:
        message = "No queued pull request's decision covers this. Update the pull request, so that it is planned again."
        blocks.append(Blocked(QUEUE_RULE, message, tuple(dict.fromkeys(item.address for item in uncovered))))
    if not blocks and (new := sorted(set(due).difference(*(summary.rules for summary in passed.values())))):
        blocks.append(Blocked(QUEUE_RULE, "A rule was added after the queued pull requests passed.", tuple(new)))
    held = {item.digest for item in uncovered}
    rulings = {
        finding.id: replace(ruling, status="blocked", rules=(*ruling.rules, QUEUE_RULE))
        if finding.digest in held
        else ruling
        for finding in decision.report.findings
        for ruling in [decision.rulings[finding.id]]
    }
    grounds = [
        f"{label} passed in record {summary.record}"
        + (f", approved by {', '.join(summary.approvers)}." if summary.approvers else ".")
        for label, summary in passed.items()
    ]
    return replace(
        decision,
        outcome="block" if blocks and decision.mode == "enforce" else decision.outcome,
        enforced="block" if blocks else decision.enforced,
        blocks=(*decision.blocks, *blocks),
        rulings=rulings,
        rules_applied=(*decision.rules_applied, QUEUE_RULE),
        notices=(*decision.notices, *grounds),
    )
