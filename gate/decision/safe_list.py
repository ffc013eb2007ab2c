"""What the policy lets pass without a person.

Whatever it lists, these never qualify: production, deletions, access that is or was widened, and drift that the audit
log does not attribute to automation.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date

from gate.decision.rules import Item, environments
from gate.model.decision import Run
from gate.model.memory import Memory, safe_use
from gate.model.paths import parse_names
from gate.model.policy import Policy, SafeEntry, is_production
from gate.model.report import Attribute, Finding, PlannedChange, Report
from gate.model.terms import at_least

# The attribute that stands for further instances of a resource.
_COUNT = "count"


class SafeList:
    """Works out which of a report's items the safe list lets pass, within its daily limits."""

    def __init__(self, report: Report, policy: Policy, due: Collection[str], memory: Memory | None, run: Run) -> None:
        """`due` holds the digests of the items that would otherwise wait for a person."""
        # The entry that lets each item pass, by the item's digest.
        self.passed: dict[str, str] = {}
        self.notices: list[str] = []
        self._memory, self._run = memory, run
        self._uses = {name: dict(uses) for name, uses in memory.safe.items()} if memory else {}
        by_resource: dict[tuple[str, str], list[Item]] = defaultdict(list)
        everything: list[Item] = [*report.findings, *report.changes] if policy.safe else []
        for item in everything:
            by_resource[item.stack, item.address].append(item)
        for (stack, address), items in sorted(by_resource.items()):
            if not stack or any(map(is_production, environments(policy, stack))):
                continue
            for entry in policy.safe:
                waiting = [
                    item for item in _allowed(entry, items) if item.digest in due and item.digest not in self.passed
                ]
                if waiting and self._take(entry, stack, address):
                    self.passed |= {item.digest: entry.name for item in waiting}

    def _take(self, entry: SafeEntry, stack: str, address: str) -> bool:
        """Count one use of the entry, and return whether its daily limit allows that."""
        if entry.per_day is None:
            return True
        uses, today = self._uses.setdefault(entry.name, {}), self._run.time.date()
        use = safe_use(self._run.pull_request, stack, address)
        # A pull request that is run again uses no more. Outside one, each day counts.
        counted = uses.get(use) == today or (use in uses and self._run.pull_request is not None)
        if self._memory and (counted or used_on(today, uses) < entry.per_day):
            uses[use] = uses[use] if counted else today
            return True
        why = "is reached" if self._memory else "cannot be counted without a ledger"
        notice = f"The safe list's {entry.name} has a limit of {entry.per_day} a day, which {why}, so a person decides."
        if notice not in self.notices:
            self.notices.append(notice)
        return False


def used_on(day: date, uses: Mapping[str, date]) -> int:
    """Return how many uses of one entry of the safe list fall on this day."""
    return sum(used == day for used in uses.values())


def _allowed(entry: SafeEntry, items: Sequence[Item]) -> Iterator[Item]:
    """Yield those of one resource's items that the entry allows."""
    findings = [item for item in items if isinstance(item, Finding)]
    changes = [item for item in items if isinstance(item, PlannedChange)]
    if len(changes) != 1 or not entry.selector.selects(changes[0].type, changes[0].address):
        return
    change = changes[0]
    if entry.allow == "increase":
        if not findings and not change.caused_by and _increases(entry, change):
            yield change
    elif len(findings) == 1 and change.action == "update" and _reverts_automation(entry, findings[0]):
        yield findings[0]
        reverted = [(attribute.path, attribute.live, attribute.planned) for attribute in findings[0].attributes]
        # What else the pull request does to the object is no revert.
        if all((attribute.path, attribute.live, attribute.planned) in reverted for attribute in change.attributes):
            yield change


def _reverts_automation(entry: SafeEntry, finding: Finding) -> bool:
    if finding.kind != "drift" or finding.affects or at_least(finding.severity, "high"):
        return False
    return all(
        _listed(entry, attribute)
        and attribute.effect == "reverts"
        and not attribute.undoes_fix
        and _by_automation(attribute)
        for attribute in finding.attributes
    )


def _by_automation(attribute: Attribute) -> bool:
    return (attribute.attribution.status, attribute.attribution.actor) == ("attributed", "automation")


def _increases(entry: SafeEntry, change: PlannedChange) -> bool:
    ceiling = entry.up_to or 0
    if entry.selector.attribute == _COUNT:
        # The first instance is a new resource, not a replica.
        index = re.search(r"\[(\d{1,9})\]$", change.address)
        return change.action == "create" and index is not None and 0 < int(index[1]) < ceiling
    raised = [
        _listed(entry, attribute)
        and type(attribute.live) is type(attribute.planned) is int
        and attribute.live < attribute.planned <= ceiling
        for attribute in change.attributes
    ]
    return change.action == "update" and bool(raised) and all(raised)


def _listed(entry: SafeEntry, attribute: Attribute) -> bool:
    return not attribute.hidden and entry.selector.covers(parse_names(attribute.path))
