"""An acceptance covers one live value, for a time, while the apply leaves that value alone."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple, TypeVar

from gate.model.decision import Run
from gate.model.policy import ACCEPTED_FILE, Acceptance, Require
from gate.model.record import Entry, Record
from gate.model.report import Finding

WARNING = timedelta(days=7)

_Found = TypeVar("_Found")
_REASON_LINE = re.compile(r"^ {0,3}[*_]*reason[*_]*:[^\w\n]*[^\W_]", re.IGNORECASE | re.MULTILINE)
# A template's comment and pasted code are not the reviewer's own words.
_NOT_SAID = re.compile(r"<!--.*?(-->|\Z)|```.*?(```|\Z)", re.DOTALL)


def gives_reason(review_text: str) -> bool:
    """Says whether an approval has a line that starts with `Reason:` and goes on, which makes it an acceptance."""
    return _REASON_LINE.search(_NOT_SAID.sub("", review_text)) is not None


class Acceptances:
    """The entries of the acceptance file: those in force, and those that a pull request adds."""

    def __init__(self, on_base: Sequence[Acceptance], proposed: Sequence[Acceptance], today: date) -> None:
        """`on_base` are on the base branch, and `proposed` are the file as the pull request leaves it."""
        self._today = today
        # A later entry for the same id renews or shortens an earlier one.
        self.on_base = {acceptance.id: acceptance for acceptance in on_base}
        self.added = {
            id: acceptance
            for id, acceptance in {acceptance.id: acceptance for acceptance in proposed}.items()
            if acceptance != self.on_base.get(id)
        }

    def in_force(self, finding: Finding) -> Acceptance | None:
        """Gives the acceptance that covers a finding. One that this pull request rewrites has to be approved again."""
        if not self.on_base:
            return None
        found = _covering(finding, lambda id: None if id in self.added else self._unexpired(self.on_base, id))
        return min(found, key=lambda acceptance: acceptance.until, default=None)

    def proposed(self, finding: Finding) -> Acceptance | None:
        """Gives the acceptance that this pull request adds for a finding."""
        return self._unexpired(self.added, finding.id) if finding.can_be_accepted else None

    def notices(self, findings: Sequence[Finding]) -> Iterator[str]:
        """Tells of each acceptance of these findings that has ended, ends soon or does not apply."""
        by_object = {
            id.partition("-")[0]: acceptance
            for id, acceptance in self.on_base.items()
            if acceptance.until >= self._today
        }
        for finding in findings if self.on_base or self.added else ():
            listed = (self.added.get(id) or self.on_base.get(id) for id in finding.ids)
            acceptance = self.in_force(finding) or next(filter(None, listed), None)
            about = f"The acceptance of {finding.address}"
            if acceptance is None:
                if finding.id.partition("-")[0] in by_object:
                    yield f"{about} in {ACCEPTED_FILE} is for another live value, so it does not apply."
            elif acceptance.until < self._today:
                yield f"{about} by {acceptance.owner} ended on {acceptance.until}, so the finding is open again."
            elif not finding.can_be_accepted:
                yield f"{about} does not apply: it covers a visible value that the apply leaves alone."
            elif acceptance.until <= self._today + WARNING:
                advice = "Renew it with gate accept, or fix the drift."
                yield f"{about} by {acceptance.owner} ends on {acceptance.until}. {advice}"

    def _unexpired(self, entries: dict[str, Acceptance], id: str) -> Acceptance | None:
        acceptance = entries.get(id)
        return acceptance if acceptance and acceptance.until >= self._today else None


class Given(NamedTuple):
    """An acceptance by approval, with the record that holds it."""

    record: Record
    entry: Entry


class ApprovedElsewhere:
    """Kept drift that was approved in another pull request, as the ledger has it."""

    def __init__(self, records: Iterable[Record], run: Run) -> None:
        self._given: dict[str, list[Given]] = defaultdict(list)
        for record in records:
            # Another base branch has another policy, and a pull request's own approvals are weighed afresh.
            own = record.pull_request is not None and record.pull_request == run.pull_request
            if own or not record.is_about(run.repository) or run.base not in (None, record.base):
                continue
            for entry in record.items:
                if entry.accepted_by == "approval" and (entry.accepted_until or date.min) >= run.time.date():
                    self._given[entry.id or ""].append(Given(record, entry))

    def of(self, finding: Finding, require: Require | None = None) -> Given | None:
        """Gives the approval that covers a finding. With `require`, its approvers must meet that too."""
        if not self._given:
            return None

        def newest(id: str) -> Given | None:
            return next((given for given in reversed(self._given.get(id, ())) if _meets(given.entry, require)), None)

        return min(_covering(finding, newest), key=lambda given: given.entry.accepted_until or date.min, default=None)


def _meets(entry: Entry, require: Require | None) -> bool:
    if require is None:
        return bool(entry.approvers)
    fit = [
        approver
        for approver in entry.approvers
        if approver.group == require.group.name and (approver.reason or not require.reason)
    ]
    return len({approver.login for approver in fit}) >= require.count


def _covering(finding: Finding, of_id: Callable[[str], _Found | None]) -> list[_Found]:
    """Absorbed drift is also covered when each part of it was accepted while it was still drift."""
    if not finding.can_be_accepted:
        return []
    if own := of_id(finding.id):
        return [own]
    parts = [next(filter(None, map(of_id, ids)), None) for ids in finding.absorbs]
    return [part for part in parts if part] if all(parts) else []
