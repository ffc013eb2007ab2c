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
    """The apply's outcome, and each item's. `whole` says that the plan was a full, ordinary one."""
    pending = {change.address for change in after.changes}
    found = {(finding.kind, finding.address) for finding in after.findings}
    removed = {
        one.resource for one in intended if one.kind == "change" and one.planned in _LEAVES_NONE and not one.deposed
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

    items = [replace(one, outcome=outcome(one)) for one in intended]
    known = {one.resource for one in intended}
    items += [entry_of(change, "not_cleared") for change in after.changes if change.address not in known]
    reached = {item.outcome for item in items}
    if not whole or "not_cleared" in reached:
        return "not_reconciled", tuple(items)
    return "absorbed" if "absorbed" in reached else "reconciled", tuple(items)
