"""What the page calls things, each with the tone that colours it. A word that it does not know is shown as it is."""

from collections.abc import Iterator

from gate.model.change import StandingReview
from gate.model.overview import Fate, Handling, OpenItem, Overview, TimelineStep
from gate.model.phrases import some
from gate.model.record import Approver, Entry, Record
from gate.render import words

# The words, and the tone that colours them.
Phrase = tuple[str, str]

HANDLINGS: dict[Handling, str] = {
    "escalated": "Escalated",
    "answered": "Covered by a person",
    "passed": "Passed without a person",
}

FATES: dict[Fate, Phrase] = {
    "open": ("Open", "warn"),
    "accepted": ("Accepted", "calm"),
    "reconciled": ("Reconciled", "good"),
    "cleared": ("Cleared", "good"),
    "absorbed": ("Absorbed", "calm"),
    "not_cleared": ("Did not clear", "bad"),
    "remains": ("Applied, and remains", "calm"),
    "unconfirmed": ("Apply not confirmed", "warn"),
    "gone": ("No longer seen", "calm"),
    "retired": ("No longer scanned", "calm"),
    "noted": ("Noted", "calm"),
    "unapplied": ("No apply recorded", "calm"),
}

_KINDS = {str(name): said for name, said in words.KINDS.items()}
_KINDS |= {"change": "Planned change", "emergency": "Emergency change"}

_ITEMS: dict[str, Phrase] = {
    "blocked": ("Blocked", "bad"),
    "needs_approval": ("Needs approval", "warn"),
    "approved": ("Approved", "info"),
    "accepted": ("Accepted", "info"),
    "authorized": ("Authorized", "info"),
    "safe": ("Passed by the safe list", "calm"),
    "reported": ("Reported", "calm"),
    "cleared": ("Cleared", "good"),
    "not_cleared": ("Did not clear", "bad"),
    "not_checked": ("Not checked", "warn"),
    "absorbed": ("Absorbed into the state", "warn"),
    "remains": ("Applied, and remains", "calm"),
}

_RECORDS: dict[str, Phrase] = {
    "intended": ("Let through to apply", "info"),
    "overridden": ("Let through by override", "bad"),
    "refused": ("Apply refused", "bad"),
    "authorized": ("Emergency authorized", "info"),
    "corrected": ("Correction", "warn"),
    "withdrawn": ("Withdrawal", "warn"),
}


def kind(name: str) -> str:
    """Return the title for a kind of item."""
    return _KINDS.get(name, name)


def of_record(record: Record) -> Phrase:
    """Return the phrase for a record's outcome."""
    return _RECORDS.get(record.outcome, (record.outcome, "calm"))


def of_step(step: TimelineStep) -> Phrase:
    """Return the phrase for one step of a resource's timeline."""
    record, outcome = step.record, step.entry.outcome
    if record.kind in ("apply", "authorization", "correction"):
        return of_record(record)
    if (record.kind, record.outcome, outcome) == ("outcome", "reconciled", "cleared"):
        return FATES["reconciled"]
    return _ITEMS.get(outcome, (outcome, "calm"))


def of_review(review: StandingReview) -> str:
    """Return the words before the name of a reviewer whose review counted for no rule."""
    if review.verdict == "changes_requested":
        return "Changes requested by"
    return "Approving review by" if review.person else "Approving review by the bot"


def of_open(item: OpenItem) -> Phrase:
    """Return the phrase that says why an item is still open."""
    if item.acceptance_ended:
        return f"Acceptance ended {item.acceptance_ended}", "bad"
    # It would be listed as accepted if the acceptance were still in force.
    if item.latest.entry.accepted_until:
        return "No acceptance covers it", "bad"
    if item.authorization_ended:
        return "Authorization ended", "bad"
    return ("Not accepted", "warn") if item.latest.entry.outcome == "absorbed" else of_step(item.latest)


def not_looked_at(overview: Overview) -> Iterator[str]:
    """Yield a sentence for each thing that the scans have left unchecked."""
    scan = overview.last_scan
    if scan is None:
        yield "No scan is recorded, so only the stacks that a pull request or an apply touched were looked at."
        return
    if overview.scan_overdue:
        yield "A scan is overdue, going by how often the earlier ones ran. Check its schedule."
    for name, stacks in scan.unread.items():
        of = f" of {some(stacks, str, 5)}" if stacks else ""
        yield f"The newest scan could not read all that it should: the {name.replace('_', ' ')}{of}."
    if scan.inventory is None:
        yield "The newest scan records no inventory, so there may be unmanaged resources that are not shown."
    elif not scan.inventory.complete and "inventory" not in scan.unread:
        yield "Without every plan, the newest scan could not tell what is unmanaged."


def source(record: Record) -> str:
    """Name a record by its kind and, if it has one, its pull request."""
    pull = words.pull_label(record.job.forge or "github", record.pull_request) if record.pull_request else None
    return f"{record.kind} in {pull}" if pull else record.kind


def approvers(*entries: Entry) -> list[Approver]:
    """Return the entries' approvals, each only once, although it can count for several rules and items."""
    return list(
        {
            (approver.login, approver.time, approver.reason): approver
            for entry in entries
            for approver in entry.approvers
        }.values()
    )


def same_item(earlier: Entry, later: Entry) -> bool:
    """Return whether a later entry says nothing new, so that a timeline need not repeat what was found."""

    def told(entry: Entry) -> object:
        return entry.kind, entry.id, entry.summary, [value.summary for value in entry.values]

    return told(earlier) == told(later) and later.evidence in (None, earlier.evidence)
