"""The tracking issue, and the job's summary."""

from collections import Counter
from collections.abc import Iterator, Sequence

from gate.model import phrases
from gate.model.report import Finding
from gate.model.scan import Scan
from gate.render import attribution, words
from gate.render.safe import code, link, prose
from gate.render.scan.parts import (
    HALTS,
    bullets,
    headline,
    listed,
    message,
    more,
    section,
    share,
    source,
    stack,
    stamp,
    status_text,
    table,
    where,
)

_MOST_ROWS = 50


def title(scan: Scan, unended: Sequence[str] = ()) -> str:
    """Return the title of the tracking issue. `unended` is as for `render`."""
    if unended and scan.outcome == "clear" and not scan.still_live:
        return "Drift scan: earlier drift was not seen to end"
    return f"Drift scan: {headline(scan)}"


def render(scan: Scan, limit: int = 65_000, unended: Sequence[str] = ()) -> str:
    """Return the body of the tracking issue, with fewer rows if it would exceed `limit` bytes.

    The scan's files hold what does not fit. `unended` says where an earlier scan found drift that was not seen to end.
    """
    most = _MOST_ROWS
    while len((text := "\n\n".join(filter(None, _blocks(scan, most, unended))) + "\n").encode()) > limit and most:
        most //= 2
    return text


def halt_counts(scan: Scan) -> str:
    """List the reasons to halt a release, each with its count."""
    counts = Counter(halt.reason for halt in scan.halts)
    return ", ".join(f"{HALTS[reason].lower()} ({count:,})" for reason, count in counts.items())


def _blocks(scan: Scan, most: int, unended: Sequence[str]) -> Iterator[str]:
    decision = scan.decision
    yield f"# {title(scan, unended)}"
    yield f"{stamp(scan, warn=False)} {share(scan)}".strip()
    yield f"**Reasons to halt a release:** {halt_counts(scan)}." if scan.halts else ""
    unread = bullets(
        f"{source(unread_source)}: {message(unread_source.tried, 400)}" for unread_source in scan.unread[:most]
    )
    yield section("Not read, and so not known to be clean", unread, more(len(scan.unread), most))
    waiting = [finding for finding in decision.report.findings if finding.id in scan.open]
    yield section("Open findings", _findings(waiting[:most], scan), more(len(waiting), most))
    ends = (
        (
            stack(loose_end.stack),
            code(loose_end.address, 300) if loose_end.address else "",
            prose(loose_end.detail, 400),
            code(loose_end.owner),
        )
        for loose_end in scan.loose_ends[:most]
    )
    applies = table(("Stack", "Address", "What", "Owner"), ends)
    yield section("Not applied, or not confirmed", applies, more(len(scan.loose_ends), most))
    live = scan.still_live
    yield section("Still live", _findings(live[:most], scan), more(len(live), most))
    if unended:
        yield section(
            "Not seen to end",
            f"An earlier scan found drift in {phrases.some(unended, code, 10)}. This one did not read that in full, "
            "or the drifted objects still differ from the code. Scan it with a full plan, once they agree. If it is "
            "retired, list the others in the policy.",
        )
    yield listed(scan, most)
    if rest := len(decision.report.findings) - len(waiting) - len(live):
        yield f"Not open: {phrases.count(rest, 'finding')} (decided, on the safe list, or only reported)."
    notes = [prose(line, 400) for line in decision.notices[:most]]
    if scan.cadence.missed:
        notes.append(f"The scan missed {phrases.count(scan.cadence.missed, 'run')}.")
    if scan.inventory is None:
        notes.append("No inventory was taken, so unmanaged resources were not looked for.")
    yield bullets(notes)
    job = f"[the job's artifacts]({link(decision.run.url)})" if decision.run.url else code(scan.setup.out, 200)
    recorded = (
        f" Record {code(decision.run.id)}, ledger head {code(str(decision.ledger.head))}." if decision.ledger else ""
    )
    yield f"All the details are in {job}: start with `drift-inventory.md`.{recorded}"


def _findings(findings: Sequence[Finding], scan: Scan) -> str:
    rulings = scan.decision.rulings
    rows = [
        (
            finding.severity,
            *where(finding),
            f"{words.KINDS[finding.kind]}: {code(finding.summary, 200)}" + (f", {by}" if by else ""),
            status_text(finding, rulings[finding.id], scan),
            code(rulings[finding.id].owner),
        )
        for finding in findings
        for by in [attribution.brief(finding, code)]
    ]
    return table(("Severity", "Stack", "Address", "What", "Status", "Owner"), rows)
