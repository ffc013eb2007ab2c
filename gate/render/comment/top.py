"""The comment's first screen: the decision, who must do what, and a table of the worst findings."""

from collections.abc import Iterator, Sequence

from gate.model import phrases
from gate.model.decision import Status
from gate.model.terms import Outcome
from gate.render import attribution, plan, remembered, words
from gate.render.comment.page import DOTS, Page
from gate.render.layout import table_head
from gate.render.safe import code, link, table_row
from gate.render.stories import Alike, Story

_ICONS: dict[Outcome, str] = {"pass": "✅", "needs_approval": "✋", "block": "⛔"}
_STATUSES: dict[Status, str] = {
    "blocked": "blocked",
    "needs_approval": "needs&nbsp;approval",
    "approved": "approved",
    "accepted": "accepted",
    "authorized": "authorized",
    "safe": "on&nbsp;the&nbsp;safe&nbsp;list",
    "reported": "for&nbsp;information",
}
_FIRST_SCREEN_ROWS = 5
_MOST_IN_A_ROW = 3


def top(page: Page, stories: Sequence[Story]) -> Iterator[str]:
    """Yield the decision, the next steps, the table of the worst findings and the warnings."""
    decision = page.decision
    icon = "👀" if decision.outcome != decision.enforced else _ICONS[decision.outcome]
    key = f" {code(decision.run.key)}" if decision.run.key else ""
    yield f"## {icon} Drift Gate{key}: {words.headline(decision)}\n"
    if note := words.advisory_note(decision):
        yield f"> **{note}**\n"
    yield from (f"{line}\n" for line in page.capped(list(_next_steps(page, stories))))
    if stories:
        yield from table_head("", "Finding", "This&nbsp;apply")
        first = _first_screen(page, stories)
        yield from (_row(page, story) for story in first)
        if more := len(decision.report.findings) - sum(story.size for story in first):
            yield f"\nAnd {phrases.count(more, 'more finding')}, below."
    else:
        yield words.nothing_found(decision)
    yield ""
    if (stacks := len(decision.report.stacks)) > 1:
        noted = len({finding.stack for finding in decision.report.findings if finding.stack})
        yield f"{stacks:,} stacks, {noted:,} with findings. Planned: {plan.counts(decision.report)}.\n"
    warnings = [*words.cannot_check(decision), *decision.notices, *words.unseen(decision)]
    lines = [
        f"The review by {page.code(approval.login)} does not count for {page.some(rules)}: {page.prose(why)}."
        for approval, rules in words.not_counted(decision, only_unmet=True).items()
        for why in [approval.why_not or ""]
    ]
    yield from (f"⚠️ {line}\n" for line in page.capped(lines + [page.prose(line) for line in warnings]))


def _next_steps(page: Page, stories: Sequence[Story]) -> Iterator[str]:
    decision = page.decision
    for block in decision.blocks:
        where = f"rule {page.code(block.rule)}, on {page.some(block.addresses, 3)}"
        yield f"**{page.prose(block.message)}** ({where})"
    blocked = [group[0] for story in stories for group in story.groups if page.status(group[0]) == "blocked"]
    if decision.blocks:
        ways = [way for finding in blocked if finding.effect is None and (way := words.way_out(finding, decision))]
        mended = {id for offer in decision.report.offers if offer.command for id in offer.findings}
        if ways and any(finding.id in mended and finding.effect is None for finding in blocked):
            ways.append("The details below have the patch.")
        yield f"**Author:** {' '.join(dict.fromkeys(ways)) or 'Take what is blocked out of this pull request.'}"
    for alike in words.waits(decision):
        rules = list(dict.fromkeys(requirement.rule for requirement in alike))
        lead = "Then needs" if decision.blocks else "Would need" if decision.mode == "advisory" else "Needs"
        changed = list(dict.fromkeys(address for requirement in alike for address in requirement.changes))
        about = f", for the change to {page.some(changed, 3)}" if changed else ""
        stacks = list(
            dict.fromkeys(
                requirement.stack for requirement in alike if requirement.stack and decision.report.stacks[1:]
            )
        )
        where = f" in {page.some(stacks, 3)}" if stacks else ""
        yield f"**{lead} {words.wait(alike[0], page.code)}** ({page.some(rules)}){about}{where}."
    if decision.enforced == "needs_approval":
        how = "Approve the pull request in a review. Its author and committers cannot."
        if decision.run.forge == "gitlab":
            retry = f"[retry the job]({link(decision.run.url)})" if decision.run.url else "retry the job"
            how = f"Give your reason in a note, approve, and then {retry}. The author and committers cannot approve."
        if decision.approve_by_comment:
            people = page.some(decision.approve_by_comment)
            how += f" {people} may instead comment `gate approve: REASON` and run the job again."
        elif remembered.undoes_authorization(decision):
            how += " The authorizer may instead comment `gate approve: REASON` and run the job again."
        yield how
        if accepts := words.what_approving_accepts(decision, page.code):
            yield accepts
        if unseen := words.what_approving_cannot_tell(decision, page.code):
            yield unseen
    if approvers := list(dict.fromkeys(approval.login for approval in words.counted(decision))):
        yield f"Approved by {page.some(approvers)}."
    if safe := remembered.safe_changes(decision):
        yield f"On the safe list, so nobody had to approve: {page.some(safe)}."


def _first_screen(page: Page, stories: Sequence[Story]) -> list[Story]:
    """Choose the stories for the first table: the worst, and then whatever holds the merge.

    Blocked stories come first, and the rest keep the report's order.
    """
    urgency = [min(_urgency(page, group) for group in story.groups) for story in stories]
    chosen = sorted(range(len(stories)), key=lambda index: (index > 0, min(urgency[index], 2)))[:_FIRST_SCREEN_ROWS]
    return [stories[index] for index in sorted(chosen, key=lambda index: (urgency[index] > 0, index))]


def _urgency(page: Page, group: Alike) -> int:
    return list(_STATUSES).index(page.status(group[0]))


def _row(page: Page, story: Story) -> str:
    """Return a story's row. It has the severity of its worst finding, and the status of its most urgent one."""
    groups = sorted(story.groups, key=lambda group: min(_urgency(page, group), 2))
    worst, status = story.groups[0][0].severity, page.status(groups[0][0])
    shown = groups[: min(_MOST_IN_A_ROW, page.room.items)]
    lines = [f"**{heading}**"] if (heading := story.heading(page.code)) else []
    for place, group in enumerate(shown):
        finding = group[0]
        kind = "" if place and finding.kind == shown[place - 1][0].kind else f"{words.KINDS[finding.kind]}: "
        dot = f"{DOTS[finding.severity]} " if heading else ""
        own_status = "" if page.status(finding) == status else f" ({_STATUSES[page.status(finding)]})"
        lines.append(f"{dot}{kind}{page.name(group)}{own_status}")
        lines.append("" if heading and words.kind_says_all(finding) else page.code(finding.summary, 200))
        lines.append(attribution.brief(finding, page.code) or "")
        lines += remembered.brief(page.decision.rulings[finding.id], page.code)
    if more := story.size - sum(map(len, shown)):
        lines.append(f"and {more:,} more, below")
    effects = (
        words.EFFECTS[finding.effect] if finding.effect else words.ACTIONS.get(finding.action, "")
        for finding, *_ in shown
    )
    return table_row(
        f"{DOTS[worst]}&nbsp;**{worst}**<br>{_STATUSES[status]}",
        "<br>".join(filter(None, lines)),
        "<br>".join(dict.fromkeys(filter(None, effects))),
    )
