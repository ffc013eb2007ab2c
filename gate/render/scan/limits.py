"""What a scan could not see, took for granted, and leaves to a person. In plain text, for pages and the packet."""

from collections.abc import Iterator

from gate.model.scan import Scan
from gate.model.terms import BY_HAND, at_least
from gate.render import words


def blind_spots(scan: Scan) -> Iterator[str]:
    """Yield a sentence for each thing that this scan could not see."""
    setup, inventory = scan.setup, scan.inventory
    yield from (f"Not read: {unread.tried}" for unread in scan.unread)
    said = {unread.tried for unread in scan.unread}
    yield from (line for line in words.unseen(scan.decision) if not any(map(line.endswith, said)))
    if inventory is None:
        yield "No inventory was taken, so what is live and in no plan was not sought. Give --inventory aws."
    else:
        yield from filter(None, [inventory.withheld])
        yield "A resource of a type, account or region that the inventory does not list is seen only if a plan has it."
    if not setup.audit_log:
        yield "No audit log was read, so nobody is named. Give --audit-log."
    if scan.repeats is None:
        yield "No ledger was read, so repeats, authorizations, unfinished applies and most absorbed drift are unknown."
    yield "A change that was made and undone between two plans leaves no drift."
    yield "An attribute that the provider does not read back cannot show drift."


def assumptions(scan: Scan) -> Iterator[str]:
    """Yield a sentence for each thing that this scan took for granted."""
    yield "Each plan is of the released code, against the right state."
    yield "Each plan was made with a refresh. One made with -refresh=false looks the same as one with no drift."
    if scan.setup.expected is None:
        yield "The given plans are all the stacks: neither --expect nor the policy lists them."
    if any(unread.source == "plan" for unread in scan.unread) and scan.decision.report.stacks:
        yield "No stack that was not read declares a rule, route or attachment on a resource of one that was."
    if scan.cadence.every and not scan.cadence.stated:
        yield "The scan is due as often as it usually ran. Give --every to state it."
    yield from scan.inventory.notes if scan.inventory else ()


def open_questions(scan: Scan) -> Iterator[dict[str, str]]:
    """Yield each question that only a person can answer, with its stack, address and owner."""
    for finding in scan.decision.report.findings:
        question = None
        if finding.kind == "source_conflict":
            question = "Which source is right?"
        elif (
            finding.kind in BY_HAND
            and at_least(finding.severity, "high")
            and finding.attribution.status != "attributed"
        ):
            question = "Who made this change, and was it meant?"
        if question and finding.id in scan.open:
            yield _asked(question, finding.stack, finding.address, scan.decision.rulings[finding.id].owner)
    for end in scan.loose_ends:
        if end.kind in ("unapplied", "no_outcome"):
            question = "Why is this not applied?" if end.kind == "unapplied" else "Did the last apply go through?"
            yield _asked(question, end.stack, end.address, end.owner)
    for adoption in scan.inventory.adoptions if scan.inventory else ():
        if adoption.guess:
            owner = scan.decision.rulings[adoption.resource.finding].owner
            yield _asked("Which stack should hold this?", adoption.stack or "", adoption.address, owner)


def _asked(question: str, stack: str, address: str, owner: str) -> dict[str, str]:
    return {"question": question, "stack": stack, "address": address, "owner": owner}
