"""The comment's details: each story's values, who made the change, and the ways out."""

from collections.abc import Iterator, Sequence

from gate.model.report import Finding
from gate.model.terms import BY_HAND, LEFT_IN_PLACE
from gate.render import attribution, remembered, words
from gate.render.comment.offers import offers
from gate.render.comment.page import DOTS, Page, folded
from gate.render.layout import table_head
from gate.render.safe import plain, table_row
from gate.render.stories import Alike, Story

_CHANGE_COLUMNS = {"Live": "live", "Planned": "planned"}
_DRIFT_COLUMNS = {"Recorded": "recorded", **_CHANGE_COLUMNS}
_COLUMNS = {
    "stale_plan": {"In the plan": "recorded", "Live now": "live"},
    "source_conflict": {"State": "recorded", "Live": "live", "Audit log": "audit_log"},
}


def details(page: Page, story: Story) -> Iterator[str]:
    """Yield the details of one story. What is true of all its findings is said once, at the end."""
    groups = story.groups[: page.room.items]
    remarks = [list(_remarks(page, group[0])) for group in groups]
    # The candidates for a change follow the line that introduces them, so only the last remarks can be shared.
    shared: list[str] = []
    while all(remarks) and len({own[-1] for own in remarks}) == 1 and not remarks[0][-1].startswith("Candidate"):
        shared.insert(0, remarks[0][-1])
        remarks = [own[:-1] for own in remarks]
    if heading := story.heading(page.code):
        yield f"**{heading}**\n\n<blockquote>\n"
    else:
        remarks, shared = [remarks[0] + shared], []
    tables: list[list[str]] = []
    for group, own in zip(groups, remarks, strict=True):
        finding = group[0]
        place = f" at {page.code(f'{finding.location.file}:{finding.location.line}')}" if finding.location else ""
        title = f"{DOTS[finding.severity]} **{words.KINDS[finding.kind]}:** {page.name(group)}{place}"
        table = list(_values(page, finding)) if finding.attributes else []
        if table and table not in tables:
            tables.append(table)
            yield from (f"{title}\n", *table)
        elif words.kind_says_all(finding):
            yield f"{title}\n"
        else:
            yield f"{title}<br>{page.code(finding.summary)}\n"
        if own:
            yield "<br>".join(own) + "\n"
        yield from _members(page, group)
    if more := story.size - sum(map(len, groups)):
        page.cut = True
        yield f"And {more:,} more.\n"
    if shared:
        yield "<br>".join(shared) + "\n"
    yield from offers(page, [finding for group in groups for finding in group])
    yield from _commands(page, [finding for group in groups for finding in group])
    if heading:
        yield "</blockquote>\n"


def _commands(page: Page, findings: Sequence[Finding]) -> Iterator[str]:
    """Yield a fold for each way out that a command can take."""
    if commands := [line for finding in findings if (line := words.accept_command(finding, page.decision))]:
        fenced = ["```sh", *map(plain, page.capped(commands, "# ")), "```"]
        yield from folded("Accept it for a time: run this and commit the result", fenced)


def _members(page: Page, group: Alike) -> Iterator[str]:
    if group[1:]:
        members = [
            f"- {page.name([member])}: {page.code(member.summary)}"
            + (f", event {page.code(member.attribution.event_id)}" if member.attribution.event_id else "")
            for member in group[: page.room.items]
        ]
        yield from folded(f"All {len(group):,} alike", page.capped(members, "- ", total=len(group)))


def _remarks(page: Page, finding: Finding) -> Iterator[str]:
    ruling = page.decision.rulings[finding.id]
    undone = [attribute.summary for attribute in finding.attributes if attribute.effect not in LEFT_IN_PLACE]
    kept = [attribute.summary for attribute in finding.attributes if attribute.effect in LEFT_IN_PLACE]
    if finding.kind == "drift" and undone:
        yield f"This apply undoes: {page.some(undone)}."
    if finding.kind == "drift" and kept:
        yield f"This apply keeps: {page.some(kept)}."
    yield from page.capped(list(attribution.lines(finding, page.code, page.prose)))
    if page.decision.tickets and finding.kind in BY_HAND:
        yield f"{attribution.INTENT}: {page.some(page.decision.tickets)}."
    if finding.caused_by:
        yield f"Caused by drift on {page.some(finding.caused_by)}."
    if finding.affects:
        yield f"Because of this, the plan also changes {page.some(finding.affects)}."
    yield from page.capped(list(remembered.lines(finding, page.decision, page.code)))
    if accepted := words.accepted(ruling, page.code):
        yield accepted
    elif ruling.status not in ("authorized", "safe") and (way_out := words.way_out(finding, page.decision)):
        yield way_out
    yield f"Owner: {page.code(ruling.owner)}."


def _values(page: Page, finding: Finding) -> Iterator[str]:
    drifted = any(attribute.effect for attribute in finding.attributes)
    columns = _COLUMNS.get(finding.kind) or (_DRIFT_COLUMNS if drifted else _CHANGE_COLUMNS)
    yield from table_head("Attribute", *columns)
    shown = [
        (attribute, whole.forces_replacement) for whole in finding.attributes for attribute in whole.parts or [whole]
    ]
    rows = [
        table_row(
            page.code(attribute.path) + (" forces replacement" if forces else ""),
            *(_cell(page, words.value(getattr(attribute, side))) for side in columns.values()),
        )
        for attribute, forces in shown[: page.room.items]
    ]
    yield from page.capped(rows, "| ", total=len(shown))
    yield ""


def _cell(page: Page, lines: Sequence[str]) -> str:
    return "<br>".join(page.capped([page.code(line) for line in lines])) or "none"
