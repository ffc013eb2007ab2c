"""The comment: the decision, who must do what and the worst findings first, then the evidence, then the record."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gate.model import phrases
from gate.model.decision import Decision, Status
from gate.model.phrases import some
from gate.model.report import Finding
from gate.model.terms import BY_HAND, LEFT_IN_PLACE, Outcome, Severity
from gate.render import attribution, remembered, words
from gate.render.layout import table_head
from gate.render.safe import code, link, plain, prose, table_row

_ICONS: dict[Outcome, str] = {"pass": "✅", "needs_approval": "✋", "block": "⛔"}
_DOTS: dict[Severity, str] = {"critical": "🔴", "high": "🟠", "medium": "🟡", "low": "⚪"}
_STATUSES: dict[Status, str] = {
    "blocked": "blocked",
    "needs_approval": "needs&nbsp;approval",
    "approved": "approved",
    "accepted": "accepted",
    "authorized": "authorized",
    "safe": "on&nbsp;the&nbsp;safe&nbsp;list",
    "reported": "for&nbsp;information",
}
_CHANGE_COLUMNS = {"Live": "live", "Planned": "planned"}
_DRIFT_COLUMNS = {"Recorded": "recorded", **_CHANGE_COLUMNS}
_COLUMNS = {
    "stale_plan": {"In the plan": "recorded", "Live now": "live"},
    "source_conflict": {"State": "recorded", "Live": "live", "Audit log": "audit_log"},
}
_FIRST_SCREEN_ROWS = 5
_LEFT_OUT_BYTES = 700


class _Room(NamedTuple):
    """How many items a list may have, and how many characters a text."""

    items: int
    text: int


_ROOMS = (_Room(200, 2000), _Room(20, 400), _Room(5, 200), _Room(1, 60))


def render(decision: Decision, limit: int | None = None, rest: str = "the JSON report") -> str:
    """Return the comment, shortened to fit in `limit` bytes. `rest` says where the reader finds what is left out."""
    groups = words.alike_findings(decision)
    for room in _ROOMS:
        page = _Page(decision, room)
        top, bottom = "\n".join(page.top(groups)), "\n".join(page.bottom())
        details = ["\n".join(page.details(group)) for group in (groups[:1000] if limit else groups)]
        spare = (limit or 0) - _size(top) - _size(bottom) - _LEFT_OUT_BYTES
        if limit is None or sum(map(_size, details)) <= spare:
            break
        if room != _ROOMS[0] and spare >= limit // 2 and sum(map(_size, details[:1])) <= spare:
            break
    shown = []
    for detail in details:
        spare -= _size(detail)
        if limit is not None and spare < 0:
            break
        shown.append(detail)
    left_out = [finding for group in groups[len(shown) :] for finding in group]
    notes = []
    if left_out:
        notes.append(
            f"**{phrases.count(len(left_out), 'finding')} left out** for size, none above {left_out[0].severity}."
        )
    if left_out or page.cut:
        notes.append(f"What is left out or cut short here is in {rest}.\n")
    evidence = ["### Details\n", *shown] if shown else []
    return "\n".join([top, *evidence, *notes, bottom])


def _size(text: str) -> int:
    return len(text.encode()) + 1


class _Page:
    """The parts of the comment at one size. `cut` becomes true when anything is shortened."""

    def __init__(self, decision: Decision, room: _Room) -> None:
        self._decision, self._room = decision, room
        self.cut = False

    def top(self, groups: Sequence[Sequence[Finding]]) -> Iterator[str]:
        """Yield the decision, the next steps, the table of the worst findings and the warnings."""
        decision = self._decision
        icon = "👀" if decision.outcome != decision.enforced else _ICONS[decision.outcome]
        key = f" {code(decision.run.key)}" if decision.run.key else ""
        yield f"## {icon} Drift Gate{key}: {words.headline(decision)}\n"
        if note := words.advisory_note(decision):
            yield f"> **{note}**\n"
        yield from (f"{line}\n" for line in self._capped(list(self._next_steps(groups))))
        if groups:
            yield from table_head("", "Finding", "This&nbsp;apply")
            first = self._first_screen(groups)
            yield from map(self._row, first)
            if more := len(decision.report.findings) - sum(map(len, first)):
                yield f"\nAnd {phrases.count(more, 'more finding')}, below."
        else:
            yield words.nothing_found(decision)
        yield ""
        if (stacks := len(decision.report.stacks)) > 1:
            noted = len({finding.stack for finding in decision.report.findings if finding.stack})
            yield f"{stacks:,} stacks, {noted:,} with findings. Planned: {words.planned(decision)}.\n"
        warnings = [*words.cannot_check(decision), *decision.notices, *words.unseen(decision)]
        lines = [
            f"The review by {self._code(approval.login)} does not count for {self._some(rules)}: {self._prose(why)}."
            for approval, rules in words.not_counted(decision, only_unmet=True).items()
            for why in [approval.why_not or ""]
        ]
        yield from (f"⚠️ {line}\n" for line in self._capped(lines + [self._prose(line) for line in warnings]))

    def details(self, group: Sequence[Finding]) -> Iterator[str]:
        """Yield the values and remarks for one group of alike findings."""
        finding = group[0]
        place = f" at {self._code(f'{finding.location.file}:{finding.location.line}')}" if finding.location else ""
        yield f"{_DOTS[finding.severity]} **{words.KINDS[finding.kind]}:** {self._name(group)}{place}\n"
        if finding.attributes:
            yield from self._values(finding)
        else:
            yield f"{self._code(finding.summary)}\n"
        yield "<br>".join(self._remarks(finding)) + "\n"
        if commands := [line for member in group if (line := words.accept_command(member, self._decision))]:
            fenced = ["```sh", *map(plain, self._capped(commands, "# ")), "```"]
            yield from _folded("Accept it for a time: run this and commit the result", fenced)
        if group[1:]:
            members = [
                f"- {self._name([member])}: {self._code(member.summary)}"
                + (f", event {self._code(member.attribution.event_id)}" if member.attribution.event_id else "")
                for member in group[: self._room.items]
            ]
            yield from _folded(f"All {len(group):,} alike", self._capped(members, "- ", total=len(group)))

    def _remarks(self, finding: Finding) -> Iterator[str]:
        ruling = self._decision.rulings[finding.id]
        for lead, kept in (("This apply undoes", False), ("A revert would undo", True)):
            parts = [
                attribute.summary for attribute in finding.attributes if (attribute.effect in LEFT_IN_PLACE) == kept
            ]
            if parts and finding.kind == "drift":
                yield f"{lead}: {self._some(parts)}."
        yield from self._capped(list(attribution.lines(finding, self._code, self._prose)))
        if self._decision.tickets and finding.kind in BY_HAND:
            yield f"{attribution.INTENT}: {self._some(self._decision.tickets)}."
        if finding.caused_by:
            yield f"Caused by drift on {self._some(finding.caused_by)}."
        if finding.affects:
            yield f"Because of this, the plan also changes {self._some(finding.affects)}."
        yield from self._capped(list(remembered.lines(finding, self._decision, self._code)))
        if accepted := words.accepted(ruling, self._code):
            yield accepted
        elif ruling.status not in ("authorized", "safe") and (way_out := words.way_out(finding)):
            yield way_out
        yield f"Owner: {self._code(ruling.owner)}."

    def bottom(self) -> Iterator[str]:
        """Yield the folded sections, from the planned changes to the decision record."""
        decision = self._decision
        if changes := sorted(
            decision.report.changes, key=lambda change: not change.caused_by and change.action != "invoke"
        ):
            lines = [
                f"- {change.action} {self._code(change.address)}"
                + (f" in {self._code(change.stack)}" if decision.report.stacks[1:] else "")
                + (f": {self._code(given)}" if (given := words.arguments(change)) else "")
                + (f", caused by drift on {self._some(change.caused_by)}" if change.caused_by else "")
                for change in changes[: self._room.items]
            ]
            yield from _folded(phrases.count(len(changes), "planned change"), self._capped(lines, "- ", len(changes)))
        if decision.listed:
            lines = [
                f"- {self._name([finding])}: {self._code(words.listed_summary(finding))}"
                + (f" ({code(finding.id)})" if finding.can_be_accepted else "")
                for finding in decision.listed[: self._room.items]
            ]
            entries = self._capped(lines, "- ", len(decision.listed))
            yield from _folded(words.listed_title(decision), [f"{words.ABOUT_LISTED}\n", *entries])
        if lines := words.explanation(decision):
            yield from _folded("Why each rule did or did not apply", self._bullets(list(map(self._prose, lines))))
        total, classes = words.noise(decision)
        if total:
            yield from _folded(f"{phrases.count(total, 'difference')} set aside as noise", self._bullets(classes))
        if lines := words.suppressions(decision):
            yield from _folded(phrases.count(len(lines), "suppression"), self._bullets(list(map(self._prose, lines))))
        yield from _folded("What this check cannot see", [f"- {prose(line)}" for line in words.ALWAYS_UNSEEN])
        yield from _folded(f"Decision record {plain(decision.run.id)}", list(self._record()))

    def _next_steps(self, groups: Sequence[Sequence[Finding]]) -> Iterator[str]:
        decision = self._decision
        for block in decision.blocks:
            where = f"rule {self._code(block.rule)}, on {self._some(block.addresses, 3)}"
            yield f"**{self._prose(block.message)}** ({where})"
        blocked = [group[0] for group in groups if self._status(group[0]) == "blocked"]
        if decision.blocks:
            ways = [way for finding in blocked if finding.effect is None and (way := words.way_out(finding))]
            yield f"**Author:** {' '.join(dict.fromkeys(ways)) or 'Take what is blocked out of this pull request.'}"
        for alike in words.waits(decision):
            rules = list(dict.fromkeys(requirement.rule for requirement in alike))
            lead = "Then needs" if decision.blocks else "Would need" if decision.mode == "advisory" else "Needs"
            changed = list(dict.fromkeys(address for requirement in alike for address in requirement.changes))
            about = f", for the change to {self._some(changed, 3)}" if changed else ""
            stacks = list(
                dict.fromkeys(
                    requirement.stack for requirement in alike if requirement.stack and decision.report.stacks[1:]
                )
            )
            where = f" in {self._some(stacks, 3)}" if stacks else ""
            yield f"**{lead} {words.wait(alike[0], self._code)}** ({self._some(rules)}){about}{where}."
        if decision.enforced == "needs_approval":
            how = "Approve the pull request in a review. Its author and committers cannot."
            if decision.run.forge == "gitlab":
                retry = f"[retry the job]({link(decision.run.url)})" if decision.run.url else "retry the job"
                how = (
                    f"Give your reason in a note, approve, and then {retry}. The author and committers cannot approve."
                )
            if decision.approve_by_comment:
                people = self._some(decision.approve_by_comment)
                how += f" {people} may instead comment `gate approve: REASON` and run the job again."
            elif remembered.undoes_authorization(decision):
                how += " The authorizer may instead comment `gate approve: REASON` and run the job again."
            yield how
            if accepts := words.what_approving_accepts(decision, self._code):
                yield accepts
            if unseen := words.what_approving_cannot_tell(decision, self._code):
                yield unseen
        if approvers := list(dict.fromkeys(approval.login for approval in words.counted(decision))):
            yield f"Approved by {self._some(approvers)}."
        if safe := remembered.safe_changes(decision):
            yield f"On the safe list, so nobody had to approve: {self._some(safe)}."

    def _first_screen(self, groups: Sequence[Sequence[Finding]]) -> list[Sequence[Finding]]:
        """Choose the groups for the first table: the worst, and then whatever holds the merge.

        Blocked groups come first, and the rest keep the report's order.
        """
        urgency = [list(_STATUSES).index(self._status(group[0])) for group in groups]
        chosen = sorted(range(len(groups)), key=lambda index: (index > 0, min(urgency[index], 2)))[:_FIRST_SCREEN_ROWS]
        return [groups[index] for index in sorted(chosen, key=lambda index: (urgency[index] > 0, index))]

    def _row(self, group: Sequence[Finding]) -> str:
        finding = group[0]
        effect = words.EFFECTS[finding.effect] if finding.effect else words.ACTIONS.get(finding.action, "")
        return table_row(
            f"{_DOTS[finding.severity]}&nbsp;**{finding.severity}**<br>{_STATUSES[self._status(finding)]}",
            f"{words.KINDS[finding.kind]}: {self._name(group)}<br>{self._code(finding.summary, 200)}"
            + (f"<br>{maker}" if (maker := attribution.brief(finding, self._code)) else "")
            + "".join(f"<br>{line}" for line in remembered.brief(self._decision.rulings[finding.id], self._code)),
            effect,
        )

    def _values(self, finding: Finding) -> Iterator[str]:
        drifted = any(attribute.effect for attribute in finding.attributes)
        columns = _COLUMNS.get(finding.kind) or (_DRIFT_COLUMNS if drifted else _CHANGE_COLUMNS)
        yield from table_head("Attribute", *columns)
        shown = [
            (attribute, whole.forces_replacement)
            for whole in finding.attributes
            for attribute in whole.parts or [whole]
        ]
        rows = [
            table_row(
                self._code(attribute.path) + (" forces replacement" if forces else ""),
                *(self._cell(words.value(getattr(attribute, side))) for side in columns.values()),
            )
            for attribute, forces in shown[: self._room.items]
        ]
        yield from self._capped(rows, "| ", total=len(shown))
        yield ""

    def _record(self) -> Iterator[str]:
        decision, run = self._decision, self._decision.run
        plans = [
            f"{self._code(stack.name)}, {phrases.count(stack.resources, 'resource')}"
            + (f" at {words.when(stack.planned_at)}" if stack.planned_at else "")
            + f": {self._code(stack.plan_digest)}"
            for stack in decision.report.stacks
        ]
        options = Counter(
            (ruling.options, ruling.disposition) for ruling in decision.rulings.values() if ruling.options
        )
        approvals = [
            f"{self._code(approval.login)} at {words.when(approval.time)} for {self._some(rules)}"
            + (f", saying {self._code(approval.reason)}" if approval.reason else ", with no reason given")
            + (f" ({self._prose(approval.why_not)})" if approval.why_not else "")
            for approval, rules in (words.counted(decision) | words.not_counted(decision, only_unmet=False)).items()
        ]
        approved = len(words.counted(decision))
        rows = {
            "Id": [code(run.id)],
            "Decision": [
                code(decision.outcome) + ("" if decision.mode == "enforce" else f": {words.headline(decision)}")
            ],
            "Time": [words.when(run.time)],
            "Commit": [self._code(run.commit)] if run.commit else [],
            "Plan digest": plans,
            "Planned": [words.planned(decision)],
            "Policy": [f"{self._code(decision.policy_origin)}: {code(decision.policy_digest)}"],
            "Gate": [f"version {run.gate_version}" + (f", as {self._code(run.account)}" if run.account else "")],
            "Rules applied": [self._some(decision.rules_applied, self._room.items)] if decision.rules_applied else [],
            "Options": [
                f"{', '.join(offered)} for {phrases.count(number, 'finding')}: {chosen or 'not decided'}"
                for (offered, chosen), number in options.items()
            ],
            "Approvals": approvals[:approved],
            "Not counted": approvals[approved:],
        }
        if decision.ledger:
            rows["Ledger"] = [remembered.ledger_position(decision.ledger, code)]
        yield "| | |\n|---|---|"
        for title, lines in rows.items():
            yield table_row(title, "<br>".join(self._capped(lines)) or "none")

    def _status(self, finding: Finding) -> Status:
        return self._decision.rulings[finding.id].status

    def _name(self, group: Sequence[Finding]) -> str:
        stacks = list(
            dict.fromkeys(finding.stack for finding in group if finding.stack and self._decision.report.stacks[1:])
        )
        where = f" in {self._some(stacks, 3)}" if stacks else ""
        return self._code(group[0].address) + (f" and {len(group) - 1:,} alike" if group[1:] else "") + where

    def _cell(self, lines: Sequence[str]) -> str:
        return "<br>".join(self._capped([self._code(line) for line in lines])) or "none"

    def _bullets(self, lines: Sequence[str]) -> list[str]:
        return [f"- {line}" for line in self._capped(lines)]

    def _capped(self, lines: Sequence[str], lead: str = "", total: int | None = None) -> list[str]:
        """Return the lines that there is room for, and a last one that counts the rest."""
        shown = list(lines[: self._room.items])
        more = (len(lines) if total is None else total) - len(shown)
        self.cut |= more > 0
        return [*shown, f"{lead}and {more:,} more"] if more else shown

    def _some(self, items: Sequence[str], most: int = 5) -> str:
        most = min(most, self._room.items)
        self.cut |= len(items) > most
        return some(items, self._code, most)

    def _code(self, text: str, most: int | None = None) -> str:
        self.cut |= len(text) > self._room.text
        return code(text, min(most or self._room.text, self._room.text))

    def _prose(self, text: str) -> str:
        self.cut |= len(text) > self._room.text * 2
        return prose(text, self._room.text * 2)


def _folded(title: str, lines: Sequence[str]) -> list[str]:
    """Return a section that opens on a click. The title is HTML, so it must be the gate's own words."""
    return [f"<details><summary>{title}</summary>\n", *lines, "\n</details>\n"]
