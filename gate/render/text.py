"""A decision for a terminal or a job's log. Every line starts with the gate's own words."""

from collections.abc import Iterator, Sequence

from gate.model.decision import Decision
from gate.model.diff import WORST_FIRST
from gate.model.phrases import some
from gate.model.report import Finding, Report
from gate.model.terms import BY_HAND
from gate.render import attribution, offers, plan, remembered, words
from gate.render.layout import as_text
from gate.render.safe import plain
from gate.render.stories import stories

# Of the changes that have no diff. The JSON report lists them all.
_MOST_BARE_ADDRESSES = 200
_MOST_PATCH_LINES = 60

_BOLD, _DIM, _RED, _GREEN, _YELLOW = "1", "2", "31", "32", "33"
# A line's colour goes by the gate's own words at its start. The first that fits is taken.
_COLOURS = (
    (("Drift Gate: passed",), f"{_BOLD};{_GREEN}"),
    (("Drift Gate: blocked", "CRITICAL ", "delete ", "replace "), f"{_BOLD};{_RED}"),
    (("Drift Gate: ", "HIGH "), f"{_BOLD};{_YELLOW}"),
    (("MEDIUM ", "LOW ", "Findings: ", "Together: ", *(f"{action} " for action in WORST_FIRST)), _BOLD),
    (("    - ", "    | -"), _RED),
    (("    + ", "    | +"), _GREEN),
    (("    ! ",), _YELLOW),
    (("    # ", "Not seen: ", "Noise: "), _DIM),
)


def render(decision: Decision) -> str:
    return as_text(_lines(decision))


def in_colour(decision: Decision) -> str:
    """Return the same text for a terminal. The colours are added last, so they are the only escapes in it."""
    lines = []
    for line in map(plain, _lines(decision)):
        colour = next((colour for starts, colour in _COLOURS if line.startswith(starts)), None)
        lines.append(f"\x1b[{colour}m{line}\x1b[0m\n" if colour else f"{line}\n")
    return "".join(lines)


def _lines(decision: Decision) -> Iterator[str]:
    yield f"Drift Gate: {words.headline(decision)}"
    if note := words.advisory_note(decision):
        yield note
    for block in decision.blocks:
        yield f"Rule {block.rule}: {block.message}"
    for alike in words.waits(decision):
        rule_names = dict.fromkeys(requirement.rule for requirement in alike)
        yield f"Needs {words.wait(alike[0], str)} ({', '.join(rule_names)})"
    if accepts := words.what_approving_accepts(decision, str):
        yield accepts
    if unseen := words.what_approving_cannot_tell(decision, str):
        yield unseen
    for approval in words.counted(decision):
        yield f"Approved by {approval.login} at {words.when(approval.time)}: {approval.reason or 'no reason given'}"
    for approval, rules in words.not_counted(decision, only_unmet=True).items():
        yield f"Not counted for {', '.join(rules)}: {approval.login}, {approval.why_not}"
    for line in (*words.cannot_check(decision), *decision.notices):
        yield f"Note: {line}"
    offered = offers.Offers(decision)
    for story in stories(decision):
        yield ""
        if heading := story.heading(str):
            yield f"Together: {heading}"
        for group in story.groups:
            yield from _finding(group, decision)
            yield from _offers(group, offered)
    yield ""
    total, classes = words.noise(decision)
    found = (
        f"Findings: {len(decision.report.findings):,}." if decision.report.findings else words.nothing_found(decision)
    )
    yield f"{found} Planned: {plan.counts(decision.report)}."
    yield from _plan(decision.report)
    if decision.listed:
        yield f"Listed: {words.listed_title(decision)}. {words.ABOUT_LISTED}"
        yield from (
            f"  - {finding.address}: {words.listed_summary(finding)} ({finding.id})" for finding in decision.listed
        )
    if total:
        yield f"Noise: {total:,} ({'; '.join(classes)})"
    if safe := remembered.safe_changes(decision):
        yield f"On the safe list: {', '.join(safe)}"
    if decision.ledger:
        yield f"Ledger: {decision.run.id} is {remembered.ledger_position(decision.ledger, str)}"
    yield from (f"Suppression: {line}" for line in words.suppressions(decision))
    yield from (f"Rule {line}" for line in words.explanation(decision))
    yield from (f"Not seen: {line}" for line in (*words.unseen(decision), *words.ALWAYS_UNSEEN))


def _plan(report: Report) -> Iterator[str]:
    entries, with_stacks = plan.entries(report), bool(report.stacks[1:])
    for entry in entries:
        yield ""
        yield f"{entry.action} {plan.title(entry, str, with_stacks=with_stacks)}"
        room = plan.ALL if entry.diffs else plan.ALL._replace(items=_MOST_BARE_ADDRESSES)
        yield from (f"    {line}" for line in plan.diff_lines(entry, room, with_stacks=with_stacks)[0])
    if entries:
        yield ""


def _finding(group: Sequence[Finding], decision: Decision) -> Iterator[str]:
    finding = group[0]
    status = decision.rulings[finding.id].status.replace("_", " ")
    stack = f" in {finding.stack}" if decision.report.stacks[1:] and finding.stack else ""
    place = f" at {finding.location.file}:{finding.location.line}" if finding.location else ""
    yield f"{finding.severity.upper()} {finding.kind}: {finding.address}{stack}{place} [{status}]"
    if group[1:]:
        yield f"  and {len(group) - 1:,} alike: {some([member.address for member in group[1:]], str, 3)}"
    told_by_attributes = finding.attributes and finding.kind in (
        "drift",
        "weakens",
        "import_change",
        "stale_plan",
        "absorbed",
    )
    for part in finding.attributes if told_by_attributes else [finding]:
        yield f"  - {part.summary}" + (f" -> the apply {words.EFFECTS[part.effect]}" if part.effect else "")
    yield from (f"  {line}" for line in attribution.lines(finding, str, str))
    if decision.tickets and finding.kind in BY_HAND:
        yield f"  {attribution.INTENT}: {', '.join(decision.tickets)}"
    yield from (f"  {line}" for line in remembered.lines(finding, decision, str))
    if accepted := words.accepted(decision.rulings[finding.id], str):
        yield f"  {accepted}"
    elif status not in ("authorized", "safe") and (way_out := words.way_out(finding, decision)):
        yield f"  {way_out}"
    if command := words.accept_command(finding, decision):
        yield f"  To accept it: {command}"


def _offers(group: Sequence[Finding], offered: offers.Offers) -> Iterator[str]:
    for offer, findings in offered.take(group):
        if offer.command:
            yield f"  To {offers.purpose(offer, findings)}: {' '.join(offers.command_lines(offer.command))}"
            lines = offers.patch_lines(offer)
            yield from (f"    | {line.expandtabs()}".rstrip() for line in lines[:_MOST_PATCH_LINES])
            if lines[_MOST_PATCH_LINES:]:
                yield f"    and {len(lines) - _MOST_PATCH_LINES:,} more lines"
        yield from (f"  {line}" for line in offers.remarks(offer, findings, str, str))
