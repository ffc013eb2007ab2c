"""drift-detection-design.md: how the scan looks, how often, and at what."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import timedelta

from gate.model import phrases
from gate.model.inventory import Coverage, Inventory
from gate.model.phrases import some
from gate.model.scan import Cadence, Scan, short_of_a_plan
from gate.render import remembered, words
from gate.render.safe import code, prose
from gate.render.scan import limits
from gate.render.scan.parts import bullets, document, message, section, share, table

_LEFT_OUT = {
    "aws": "made by AWS",
    "parent": "owned by a parent",
    "cloudformation": "owned by CloudFormation",
    "state": "holding the state or its lock",
}


def render(scan: Scan) -> str:
    blocks = [
        section("Method", bullets(_method(scan))),
        section("Cadence", *_cadence(scan.cadence)),
        section("Coverage", *_coverage(scan)),
        section("Blind spots", bullets(map(message, limits.blind_spots(scan)))),
        section("Assumptions", bullets(map(prose, limits.assumptions(scan)))),
        section("Suppressions", *_suppressions(scan)),
        section("Where results go", bullets(_destinations(scan))),
    ]
    return document("Drift detection design", scan, blocks)


def _method(scan: Scan) -> Iterator[str]:
    setup, decision = scan.setup, scan.decision
    yield "In each stack's plan, the state, the live values and the code are compared attribute by attribute."
    total, classes = words.noise(decision)
    if total:
        yield f"Set aside as noise: {total:,} ({'; '.join(classes)})."
    if setup.audit_log:
        yield f"A change is attributed only by an event of the audit log: {code(setup.audit_log)}."
    if setup.live:
        yield f"The plans are held against a later read of the live state: {code(setup.live)}."
    if scan.inventory and not scan.inventory.withheld:
        yield "What AWS lists as live is held against all the plans."
    yield f"Policy: {code(decision.policy_origin)}, digest {code(decision.policy_digest[:12])}."


def _cadence(cadence: Cadence) -> Iterator[str]:
    due = ""
    if cadence.every:
        due = f"Due every {_length(cadence.every)}, {'as stated' if cadence.stated else 'going by earlier scans'}. "
    if cadence.earlier_scans is None:
        yield f"{due}Without a ledger, earlier and missed runs cannot be counted."
    elif cadence.previous is None:
        yield f"{due}This is the first scan in the ledger."
    else:
        missed = f"Missed runs: {cadence.missed:,}." if due else "That is too few to tell the schedule: give `--every`."
        earlier = f"Earlier scans in 30 days: {cadence.earlier_scans:,}."
        yield f"{due}The previous scan was at {words.when(cadence.previous)}. {earlier} {missed}"
    rows = ((words.when(gap.start), words.when(gap.end), f"{gap.missed:,}") for gap in cadence.gaps)
    yield table(("No scan after", "Until", "Missed"), rows)


def _length(time: timedelta) -> str:
    hours = time / timedelta(hours=1)
    if hours >= 23 and abs(hours - 24 * round(hours / 24)) <= 1:
        return phrases.count(round(hours / 24), "day")
    return phrases.count(round(hours), "hour") if hours >= 2 else phrases.count(round(hours * 60), "minute")


def _coverage(scan: Scan) -> Iterator[str]:
    report = scan.decision.report
    findings = Counter(finding.stack for finding in report.findings)
    short = short_of_a_plan(scan.unread)
    rows = [
        (
            code(stack.name),
            "**not enough**" if stack.name in short else "read",
            words.when(stack.planned_at) if stack.planned_at else "not stated",
            f"{stack.resources:,}",
            f"{findings[stack.name]:,}",
        )
        for stack in report.stacks
    ]
    read = {stack.name for stack in report.stacks}
    rows += [(code(name), "**not read**", "", "", "") for name in short if name not in read]
    yield table(("Stack", "Plan", "Made at", "Resources", "Findings"), rows)
    if scan.inventory:
        yield from _listed(scan.inventory)
        yield share(scan)


def _listed(inventory: Inventory) -> Iterator[str]:
    locations: dict[tuple[str, str], list[Coverage]] = defaultdict(list)
    for coverage in inventory.coverage:
        locations[coverage.account, coverage.region].append(coverage)
    rows = (
        (
            code(account),
            code(region),
            f"{sum(listing.status == 'read' for listing in listed)} of {len(listed)}",
            f"{sum(listing.count or 0 for listing in listed):,}",
            ", ".join(code(listing.type) for listing in listed if listing.status != "read"),
        )
        for (account, region), listed in locations.items()
    )
    yield table(("Account", "Region", "Types listed", "Live resources", "Unreachable"), rows)
    if types := sorted({listing.type for listing in inventory.coverage if listing.status == "read"}):
        yield f"Types listed: {', '.join(map(code, types))}."
    reasons = [f"{_LEFT_OUT.get(why, why.replace('_', ' '))}: {count:,}" for why, count in inventory.left_out.items()]
    yield f"Live and not reported ({'; '.join(reasons)})." if reasons else ""


def _suppressions(scan: Scan) -> list[str]:
    rows = [
        (
            code(suppression.selects),
            code(suppression.owner),
            prose(suppression.reason),
            f"{suppression.until or 'no end'}{', expired' if suppression.expired else ''}",
            some(suppression.hid, code, 3) or "nothing",
        )
        for suppression in scan.decision.report.suppressions
    ]
    for use in scan.inventory.managed_elsewhere if scan.inventory else ():
        entry = use.entry
        selects = " ".join((entry.type, entry.id, *(f"{key}={value}" for key, value in entry.tag.items())))
        hid = phrases.count(use.count, "resource")
        rows.append((f"managed elsewhere: {code(selects)}", code(entry.owner), prose(entry.reason), "no end", hid))
    ignored = [finding for finding in scan.decision.report.findings if finding.kind == "risky_suppression"]
    return [
        table(("Covers", "Owner", "Reason", "Until", "Hid in this scan"), rows)
        or "No suppression applied to this scan.",
        bullets(
            f"A control is ignored on {code(finding.address)}: {prose(finding.summary, 300)}" for finding in ignored
        ),
    ]


def _destinations(scan: Scan) -> Iterator[str]:
    setup, ledger = scan.setup, scan.decision.ledger
    yield f"These files, in {code(setup.out)}."
    if ledger:
        yield f"The ledger {code(ledger.store)}: {remembered.ledger_position(ledger, code)}"
    else:
        yield f"No record, as {prose(setup.not_recorded or '')}."
    if setup.not_published:
        yield f"No tracking issue, as {prose(setup.not_published)}."
    else:
        yield "One tracking issue, for the owners of what is open. It is closed when all was read and nothing is open."
