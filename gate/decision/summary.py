"""What a decision leaves behind for the merge queue and the apply, and how a queue's plan is held against that."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from msgspec.structs import replace

from gate.decision.requirements import by_item
from gate.decision.rules import Item
from gate.model.decision import Blocked, Decision, Summary
from gate.model.digest import digest
from gate.model.policy import Policy
from gate.model.report import Finding, Report, Stack, blind_digest, sealed_digest

QUEUE_RULE = "merge-queue"

Logins = tuple[str, ...]

# 96 bits, so that nobody can make two items with one digest.
_DIGEST_BYTES = 12
_PACKED_BYTES = _DIGEST_BYTES + 2
_FROM_BASE = {"added", "probable_import"}


def _short(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[:_DIGEST_BYTES]


def summarise(decision: Decision, waits: Sequence[str], room: int) -> Summary:
    """A stack whose items do not fit in `room` bytes is covered only as a whole."""
    by_approvers: dict[Logins, set[bytes]] = defaultdict(set)
    for short, logins in _passed(decision, room).items() if decision.outcome == "pass" else ():
        by_approvers[logins].add(short)
    return Summary(
        outcome=decision.outcome,
        enforced=decision.enforced,
        record=decision.run.id,
        time=decision.run.time,
        findings=len(decision.report.findings),
        waits=tuple(text[:200] for text in waits[:5]),
        rules=decision.rules_applied,
        quorums=tuple(
            sorted(
                {
                    (need.count, tuple(sorted(approval.login for approval in need.approvals)))
                    for need in decision.requirements
                }
            )
        ),
        covers=frozenset(by_approvers.pop((), ())),
        approved=tuple((logins, frozenset(by_approvers[logins])) for logins in sorted(by_approvers)),
    )


def _passed(decision: Decision, room: int) -> dict[bytes, Logins]:
    items, required = _items_by_stack(decision.report), by_item(decision.requirements)
    stacks = sorted((one for one in decision.report.stacks if items[one.name]), key=lambda one: len(items[one.name]))
    passed: dict[bytes, Logins] = {}
    room -= len(stacks) * _PACKED_BYTES
    for stack in stacks:
        own: dict[bytes, Logins] = {}
        for item in items[stack.name]:
            needs = required[item.id if isinstance(item, Finding) else (item.stack, item.address)]
            key = sealed_digest(item) if isinstance(item, Finding) else item.digest
            logins = own[_short(key)] = tuple(sorted({approval.login for need in needs for approval in need.approvals}))
            if isinstance(item, Finding) and _FROM_BASE & {*item.traits} and not (item.seal and item.effect):
                own[_bare(item)] = logins
        # What an acceptance or the like let pass, nobody has approved, and a whole plan cannot tell it from the rest.
        excused = any(_is_excused(decision, one) for one in items[stack.name])
        groups = set(own.values())
        passed[_short(stack.plan_digest)] = () if excused else tuple(sorted(set().union(*groups)))
        if (size := len(own) * _PACKED_BYTES + len(repr(groups))) <= room:
            passed |= own
            room -= size
    return passed


def _is_excused(decision: Decision, item: Item) -> bool:
    ruling = decision.rulings[item.id] if isinstance(item, Finding) else decision.change_rulings[item.digest]
    return ruling.status in ("accepted", "authorized", "safe")


def covered(stacks: Iterable[Stack], items: Iterable[Item], summary: Summary) -> dict[str, Logins]:
    """By digest, the items that passed, each with the logins whose approvals counted for it."""
    passed, whole = summary.passed, {stack.name: _short(stack.plan_digest) for stack in stacks}
    found = {}
    for item in items:
        # The check may have had no key, or another stack's plan that made a value secret.
        forms = [_short(item.digest), _short(blind_digest(item)), whole.get(item.stack)]
        forms += [_short(sealed_digest(item)), _bare(item)] if isinstance(item, Finding) else []
        if short := next((form for form in forms if form in passed), None):
            found[item.digest] = passed[short]
    return found


def was_blind(item: Item, summary: Summary) -> bool:
    return _short(blind_digest(item)) in summary.passed


def _bare(finding: Finding) -> bytes:
    """Without what only a comparison with the base branch shows, as there is none after the merge."""
    values = [
        (attribute.path, attribute.recorded, attribute.live, attribute.planned, attribute.effect)
        for attribute in finding.attributes
    ]
    return _short(digest(finding.id, finding.action, values))


def blocking_only(policy: Policy) -> Policy:
    """Nobody can approve in a queue: there, the pull requests' own decisions stand in for approvals."""
    return replace(policy, rules=tuple(rule for rule in policy.rules if rule.block))


def hold_to_members(
    decision: Decision, passed: Mapping[str, Summary], not_passed: Collection[str], due: Collection[str]
) -> Decision:
    """`passed` and `not_passed` are the group's pull requests, by label, and `due` the rules that need approvals."""
    covers = frozenset().union(*(summary.passed for summary in passed.values()))
    items = _items_by_stack(decision.report)
    stacks = [stack for stack in decision.report.stacks if _short(stack.plan_digest) not in covers]
    uncovered = [item for stack in stacks for item in items[stack.name] if _short(item.digest) not in covers]
    blocks = []
    if not_passed:
        blocks.append(
            Blocked(QUEUE_RULE, "A queued pull request has no passing decision that still stands.", tuple(not_passed))
        )
    if uncovered:
        message = "No queued pull request's decision covers this. Update the pull request, so that it is planned again."
        blocks.append(Blocked(QUEUE_RULE, message, tuple(dict.fromkeys(item.address for item in uncovered))))
    if not blocks and (new := sorted(set(due).difference(*(one.rules for one in passed.values())))):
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
        f"{label} passed in record {one.record}"
        + (f", approved by {', '.join(one.approvers)}." if one.approvers else ".")
        for label, one in passed.items()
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


def _items_by_stack(report: Report) -> dict[str, list[Item]]:
    items: dict[str, list[Item]] = defaultdict(list)
    for finding in report.findings:
        items[finding.stack].append(finding)
    for change in report.changes:
        items[change.stack].append(change)
    return items
