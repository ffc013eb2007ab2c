"""The pieces that the scan's documents share. Each returns Markdown that is safe as it is."""

import re
from collections.abc import Iterable, Sequence

from gate.model import phrases
from gate.model.decision import Ruling
from gate.model.phrases import Quote, some
from gate.model.report import Attribution, Finding
from gate.model.scan import HaltReason, Scan, Unread
from gate.render import words
from gate.render.safe import code, plain, prose, table_row

HALTS: dict[HaltReason, str] = {
    "missing_approval": "Missing approval",
    "destructive_action": "Destructive action",
    "security_exposure": "Security exposure",
    "source_conflict": "Source conflict",
    "release_integrity": "Release integrity",
    "unreachable_source": "Unreachable source",
}
_SOURCES = {
    "plan": "Plan",
    "audit_log": "Audit log",
    "live": "Live state",
    "inventory": "Inventory",
    "ledger": "Ledger",
    "forge": "Forge",
}
_UNNAMED = {"unattributable": "Unattributable", "unreachable": "Audit log unreachable", "not_checked": "Not checked"}


def document(title: str, scan: Scan, blocks: Iterable[str], *, warn: bool = True) -> str:
    """Return a whole document: its title, the scan's stamp, and the blocks that are not empty."""
    return "\n\n".join(filter(None, (f"# {title}", stamp(scan, warn=warn), *blocks))) + "\n"


def stamp(scan: Scan, *, warn: bool) -> str:
    """Say what was scanned and when. With `warn`, also say if a source could not be read."""
    run = scan.decision.run
    commit = f" at commit {code(run.commit[:12])}" if run.commit else ""
    short = " **Incomplete:** see `drift-connector-diagnostic.md`." if warn and scan.unread else ""
    return f"Scan of {phrases.count(len(scan.decision.report.stacks), 'stack')}{commit}, {words.when(run.time)}.{short}"


def section(title: str, *blocks: str) -> str:
    """Return the blocks under a heading, or nothing if they are all empty."""
    return "\n\n".join((f"## {title}", *filter(None, blocks))) if any(blocks) else ""


def table(heads: Sequence[str], rows: Iterable[Sequence[str]], lead: str = "") -> str:
    """Return a table with `lead` above it, or nothing if there are no rows."""
    lines = [table_row(*row) for row in rows]
    top = [*([lead, ""] if lead else []), table_row(*heads), "|" + "---|" * len(heads)]
    return "\n".join((*top, *lines)) if lines else ""


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def more(total: int, shown: int) -> str:
    """Count what a list leaves out, or return nothing."""
    return f"And {total - shown:,} more." if total > shown else ""


def fenced(text: str, language: str) -> str:
    """Return a code block whose fence is longer than any run of backticks in the text."""
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
    return "\n".join((fence + language, *map(plain, text.removesuffix("\n").split("\n")), fence))


def message(text: str, limit: int | None = None) -> str:
    """Format one of the gate's own messages as `prose` does, keeping the commands in backticks as code."""
    pieces = re.findall(r"`([^`]+)`([,.;:]?)|([^`]+|`)", plain(text, limit))
    return " ".join(filter(None, (code(quoted) + mark if quoted else prose(rest) for quoted, mark, rest in pieces)))


def stack(name: str) -> str:
    """Return the table cell for a stack's name."""
    return code(name) if name else "none"


def where(finding: Finding) -> tuple[str, str]:
    """Return the table cells for a finding's stack and address."""
    return stack(finding.stack), code(finding.address, 300)


def by_id(scan: Scan) -> dict[str, Finding]:
    return {finding.id: finding for finding in scan.decision.report.findings}


def status_text(finding: Finding, ruling: Ruling, scan: Scan) -> str:
    """Say whether a finding is open, or why it is not."""
    if finding.id in scan.open:
        return "**blocked**" if ruling.status == "blocked" else "**open**"
    if ruling.status == "accepted":
        return accepted(ruling, code)
    return {"safe": "on the safe list", "reported": "only reported"}.get(ruling.status, ruling.status)


def accepted(ruling: Ruling, quote: Quote) -> str:
    """Say who accepted a finding, and until when.

    An entry of the acceptance file names its owner, and an approval those who gave it.
    """
    return f"accepted by {some(ruling.decided_by or [ruling.owner], quote, 3)} until {ruling.accepted_until}"


def listed(scan: Scan, most: int | None = None) -> str:
    """Return the section on what is live and not declared by this code, with at most `most` rows."""
    entries = scan.decision.listed
    rows = ((finding.severity, *where(finding), code(words.listed_summary(finding), 300)) for finding in entries[:most])
    more = f"And {len(entries) - most:,} more." if most is not None and entries[most:] else ""
    found = table(("Severity", "Stack", "Address", "What"), rows, words.ABOUT_LISTED)
    return section("Live, and not declared by this code", found, more)


def maker(found: Attribution) -> str:
    """Say who made a change and when, or why nobody is named."""
    if found.status == "attributed" and found.time:
        claimed = " (the session name is the caller's own claim)" if "session name" in found.claims else ""
        return f"{code(found.principal or '')} at {words.when(found.time)}{claimed}"
    if found.status == "ambiguous" and not found.candidates[1:]:
        return "Ambiguous: there is one candidate, and no event shows the live value."
    if found.status == "ambiguous":
        return f"Ambiguous: the evidence does not separate {phrases.count(len(found.candidates), 'principal')}."
    return f"{_UNNAMED[found.status]}. {prose(found.reason or '', 300)}"


def source(unread: Unread) -> str:
    """Name a source that could not be read."""
    return _SOURCES[unread.source] + (f" of {some(unread.scope, code, 5)}" if unread.scope else "")


def headline(scan: Scan) -> str:
    """Sum up the scan's outcome, in the gate's own words only."""
    if scan.outcome == "clear":
        if live := len(scan.still_live):
            return f"nothing waits for a person, but drift is live in {phrases.count(live, 'finding')}"
        return "nothing waits for a person, but there is reason to halt a release" if scan.halts else "nothing is open"
    items = f"{phrases.count(scan.open_count, 'item')} open"
    if scan.outcome == "incomplete":
        return f"{phrases.count(len(scan.unread), 'source')} not read" + (f", {items}" if scan.open_count else "")
    return items + (", and the policy blocks an apply" if scan.outcome == "blocked" else "")


def share(scan: Scan) -> str:
    """Say how much of the inventory is under code, or nothing if that is not known."""
    inventory = scan.inventory
    if inventory is None or inventory.share_under_code is None:
        return ""
    total = inventory.under_code + len(inventory.unmanaged)
    # Rounded down, so that 100% means all.
    percent = 100 * inventory.under_code // total
    return f"Under code: {inventory.under_code:,} of {total:,} ({percent}%), of the types and places that were listed."
