"""What a decision leaves behind for the merge queue and the apply."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence

from gate.decision.requirements import by_item
from gate.decision.rules import Item
from gate.model.decision import Decision, Summary
from gate.model.digest import digest
from gate.model.report import Finding, Report, Stack, blind_digest, sealed_digest

Logins = tuple[str, ...]

# 96 bits, so that nobody can make two items with one digest.
_DIGEST_BYTES = 12
_PACKED_BYTES = _DIGEST_BYTES + 2
_MOST_BYTES_OF_NAMES = 3000
_FROM_BASE = {"added", "probable_import"}


def short_digest(text: str) -> bytes:
    """Return the form in which a comment holds a digest."""
    return hashlib.sha256(text.encode()).digest()[:_DIGEST_BYTES]


def summarise(decision: Decision, waits: Sequence[str], room: int) -> Summary:
    """Return what the comment keeps of a decision.

    A stack whose items do not fit in `room` bytes is covered only as a whole.
    """
    by_approvers: dict[Logins, set[bytes]] = defaultdict(set)
    for short, logins in _passed(decision, room).items() if decision.outcome == "pass" else ():
        by_approvers[logins].add(short)
    changed = tuple(sorted({change.stack for change in decision.report.changes}))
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
        changed=changed if len(repr(changed).encode()) <= _MOST_BYTES_OF_NAMES else None,
    )


def _passed(decision: Decision, room: int) -> dict[bytes, Logins]:
    items, required = items_by_stack(decision.report), by_item(decision.requirements)
    stacks = sorted(
        (stack for stack in decision.report.stacks if items[stack.name]), key=lambda stack: len(items[stack.name])
    )
    passed: dict[bytes, Logins] = {}
    room -= len(stacks) * _PACKED_BYTES
    for stack in stacks:
        own: dict[bytes, Logins] = {}
        for item in items[stack.name]:
            needs = required[item.id if isinstance(item, Finding) else (item.stack, item.address)]
            key = sealed_digest(item) if isinstance(item, Finding) else item.digest
            logins = own[short_digest(key)] = tuple(
                sorted({approval.login for need in needs for approval in need.approvals})
            )
            if isinstance(item, Finding) and _FROM_BASE & {*item.traits} and not (item.seal and item.effect):
                own[_bare(item)] = logins
        # Nobody approved an exempt item, and a whole plan's digest cannot tell it from the rest, so it gets no logins.
        exempt = any(_is_exempt(decision, item) for item in items[stack.name])
        groups = set(own.values())
        passed[short_digest(stack.plan_digest)] = () if exempt else tuple(sorted(set().union(*groups)))
        if (size := len(own) * _PACKED_BYTES + len(repr(groups))) <= room:
            passed |= own
            room -= size
    return passed


def _is_exempt(decision: Decision, item: Item) -> bool:
    ruling = decision.rulings[item.id] if isinstance(item, Finding) else decision.change_rulings[item.digest]
    return ruling.status in ("accepted", "authorized", "safe")


def covered(stacks: Iterable[Stack], items: Iterable[Item], summary: Summary) -> dict[str, Logins]:
    """Return the digests of the items that the summary covers, each with the logins whose approvals counted for it."""
    passed, whole = summary.passed, {stack.name: short_digest(stack.plan_digest) for stack in stacks}
    found = {}
    for item in items:
        # The check may have had no key, or another stack's plan that made a value secret.
        forms = [short_digest(item.digest), short_digest(blind_digest(item)), whole.get(item.stack)]
        forms += [short_digest(sealed_digest(item)), _bare(item)] if isinstance(item, Finding) else []
        if short := next((form for form in forms if form in passed), None):
            found[item.digest] = passed[short]
    return found


def was_blind(item: Item, summary: Summary) -> bool:
    """Return whether the item passed under its blind digest, because it held another stack's secret."""
    return short_digest(blind_digest(item)) in summary.passed


def _bare(finding: Finding) -> bytes:
    """Return a digest without what only a comparison with the base branch shows, as there is none after the merge."""
    values = [
        (attribute.path, attribute.recorded, attribute.live, attribute.planned, attribute.effect)
        for attribute in finding.attributes
    ]
    return short_digest(digest(finding.id, finding.action, values))


def items_by_stack(report: Report) -> dict[str, list[Item]]:
    items: dict[str, list[Item]] = defaultdict(list)
    for finding in report.findings:
        items[finding.stack].append(finding)
    for change in report.changes:
        items[change.stack].append(change)
    return items
