"""A scan's result for a terminal or a job's log. Every line starts with the gate's own words."""

from collections.abc import Iterator

from gate.model import phrases
from gate.model.scan import Scan
from gate.render import remembered, words
from gate.render.safe import plain
from gate.render.scan import issue
from gate.render.scan.parts import accepted, share

_MOST_LINES = 30


def render(scan: Scan) -> str:
    return "".join(plain(line, 500) + "\n" for line in _lines(scan) if line)


def _lines(scan: Scan) -> Iterator[str]:
    decision = scan.decision
    yield issue.title(scan)
    yield f"Reasons to halt: {issue.halt_counts(scan)}" if scan.halts else ""
    items = [
        f"{finding.severity.upper()} {finding.kind}: {finding.address}"
        f"{f' in {finding.stack}' if finding.stack else ''}: {finding.summary}"
        for finding in decision.report.findings
        if finding.id in scan.open
    ]
    items += [
        f"In {loose_end.stack}{f', {loose_end.address}' if loose_end.address else ''}: {loose_end.detail}"
        if loose_end.stack
        else loose_end.detail
        for loose_end in scan.loose_ends
    ]
    for finding in scan.still_live:
        ruling = decision.rulings[finding.id]
        status = accepted(ruling, str) if ruling.status == "accepted" else ruling.status
        items.append(f"Still live, {status}: {finding.address} in {finding.stack}: {finding.summary}")
    items += [
        f"Listed: {finding.address} in {finding.stack}: {words.listed_summary(finding)}" for finding in decision.listed
    ]
    yield from items[:_MOST_LINES]
    yield f"And {len(items) - _MOST_LINES:,} more." if items[_MOST_LINES:] else ""
    yield from (f"Note: {line}" for line in decision.notices[:_MOST_LINES])
    stacks, findings = phrases.count(len(decision.report.stacks), "stack"), len(decision.report.findings)
    yield f"Read {stacks}. Findings: {findings:,}, of which open: {len(scan.open):,}."
    yield share(scan)
    if decision.ledger:
        yield f"Ledger: {decision.run.id} is {remembered.ledger_position(decision.ledger, str)}"
    elif scan.setup.ledger:
        yield f"Not recorded, as {scan.setup.not_recorded}."
    if decision.run.forge and scan.setup.not_published:
        yield f"The tracking issue was left alone, as {scan.setup.not_published}."
    yield f"The files are in {scan.setup.out}"
