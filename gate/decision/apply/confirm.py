"""What became of an apply's items, by the plan that was made afterwards."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from gate.decision.entries import entry_of
from gate.model.record import Entry
from gate.model.report import Report
from gate.model.terms import BY_HAND

_LEAVES_AN_OBJECT = ("create", "update", "replace", "import", "move")
_LEAVES_NONE = ("delete", "forget")


def outcomes(
    intended: Sequence[Entry], after: Report, in_state: Collection[str], *, whole: bool
) -> tuple[str, tuple[Entry, ...]]:
    """Return the apply's outcome, and its items with the outcome of each.

    `after` is the report of the plan that followed the apply, and `whole` says that it was a full, ordinary plan.
    """
    pending = {change.address for change in after.changes}
    found = {(finding.kind, finding.address) for finding in after.findings}
    removed = {
        entry.resource
        for entry in intended
        if entry.kind == "change" and entry.planned in _LEAVES_NONE and not entry.deposed
    }

    def outcome(entry: Entry) -> str:
        still_there = (entry.kind, entry.resource) in found
        if entry.resource in pending or (still_there and entry.kind in BY_HAND):
            return "not_cleared"
        if not whole:
            return "not_checked"
        if entry.planned in _LEAVES_AN_OBJECT and entry.resource not in in_state:
            return "not_cleared"
        if entry.resource in removed and entry.resource in in_state:
            return "not_cleared"
        if entry.kind in ("drift", "absorbed") and any(value.effect == "keeps" for value in entry.values):
            return "absorbed"
        return "remains" if still_there else "cleared"

    items = [replace(entry, outcome=outcome(entry)) for entry in intended]
    known = {entry.resource for entry in intended}
    items += [entry_of(change, "not_cleared") for change in after.changes if change.address not in known]
    reached = {item.outcome for item in items}
    if not whole or "not_cleared" in reached:
        return "not_reconciled", tuple(items)
    return "absorbed" if "absorbed" in reached else "reconciled", tuple(items)
