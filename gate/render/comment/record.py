"""The folded end of the comment: what was only listed or set aside, and the decision record."""

from collections import Counter
from collections.abc import Iterator

from gate.model import phrases
from gate.render import plan, remembered, words
from gate.render.comment.page import Page, folded
from gate.render.safe import code, plain, prose, table_row


def bottom(page: Page) -> Iterator[str]:
    """Yield the folded sections, from the listed findings to the decision record."""
    decision = page.decision
    if decision.listed:
        lines = [
            f"- {page.name([finding])}: {page.code(words.listed_summary(finding))}"
            + (f" ({code(finding.id)})" if finding.can_be_accepted else "")
            for finding in decision.listed[: page.room.items]
        ]
        entries = page.capped(lines, "- ", len(decision.listed))
        yield from folded(words.listed_title(decision), [f"{words.ABOUT_LISTED}\n", *entries])
    if lines := words.explanation(decision):
        yield from folded("Why each rule did or did not apply", page.bullets(list(map(page.prose, lines))))
    total, classes = words.noise(decision)
    if total:
        yield from folded(f"{phrases.count(total, 'difference')} set aside as noise", page.bullets(classes))
    if lines := words.suppressions(decision):
        yield from folded(phrases.count(len(lines), "suppression"), page.bullets(list(map(page.prose, lines))))
    yield from folded("What this check cannot see", [f"- {prose(line)}" for line in words.ALWAYS_UNSEEN])
    yield from folded(f"Decision record {plain(decision.run.id)}", list(_record(page)))


def _record(page: Page) -> Iterator[str]:
    decision, run = page.decision, page.decision.run
    plans = [
        f"{page.code(stack.name)}, {phrases.count(stack.resources, 'resource')}"
        + (f" at {words.when(stack.planned_at)}" if stack.planned_at else "")
        + f": {page.code(stack.plan_digest)}"
        for stack in decision.report.stacks
    ]
    options = Counter((ruling.options, ruling.disposition) for ruling in decision.rulings.values() if ruling.options)
    approvals = [
        f"{page.code(approval.login)} at {words.when(approval.time)} for {page.some(rules)}"
        + (f", saying {page.code(approval.reason)}" if approval.reason else ", with no reason given")
        + (f" ({page.prose(approval.why_not)})" if approval.why_not else "")
        for approval, rules in (words.counted(decision) | words.not_counted(decision, only_unmet=False)).items()
    ]
    approved = len(words.counted(decision))
    rows = {
        "Id": [code(run.id)],
        "Decision": [code(decision.outcome) + ("" if decision.mode == "enforce" else f": {words.headline(decision)}")],
        "Time": [words.when(run.time)],
        "Commit": [page.code(run.commit)] if run.commit else [],
        "Plan digest": plans,
        "Planned": [plan.counts(decision.report)],
        "Policy": [f"{page.code(decision.policy_origin)}: {code(decision.policy_digest)}"],
        "Gate": [f"version {run.gate_version}" + (f", as {page.code(run.account)}" if run.account else "")],
        "Rules applied": [page.some(decision.rules_applied, page.room.items)] if decision.rules_applied else [],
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
        yield table_row(title, "<br>".join(page.capped(lines)) or "none")
