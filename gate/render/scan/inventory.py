"""drift-inventory.md: each item, by consequence."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from gate.model.phrases import some
from gate.model.report import Attribute, Finding
from gate.model.scan import Scan
from gate.model.terms import DRIFT_KINDS
from gate.render import words
from gate.render.safe import code, prose
from gate.render.scan.parts import document, listed, maker, section, stack, status_text, table, where

_HEADS = ("Stack", "Address", "What", "Declared", "Live", "Who and when", "Status")


def render(scan: Scan) -> str:
    findings = scan.decision.report.findings
    blocks = [
        section(severity.capitalize(), table(_HEADS, (row for finding in group for row in _rows(finding, scan))))
        for severity, group in groupby(findings, key=lambda finding: finding.severity)
    ]
    if any(isinstance(part.live, list) for finding in findings for part in finding.attributes):
        blocks.append("Of a list, only the entries that differ are shown.")
    ends = (
        (stack(loose_end.stack), code(loose_end.address) if loose_end.address else "", prose(loose_end.detail, 400))
        for loose_end in scan.loose_ends
    )
    blocks.append(section("Not applied, or not confirmed", table(("Stack", "Address", "What"), ends)))
    blocks.append(listed(scan))
    empty = "Nothing was found in what could be read." if scan.unread else "No drift was found."
    return document("Drift inventory", scan, blocks if any(blocks) else [empty])


def _rows(finding: Finding, scan: Scan) -> Iterator[tuple[str, ...]]:
    kind, status = words.KINDS[finding.kind], status_text(finding, scan.decision.rulings[finding.id], scan)
    if not finding.attributes or finding.kind in ("recurrence", "risky_suppression"):
        yield *where(finding), f"{kind}: {prose(finding.summary, 300)}", *_whole(finding), status
        return
    for attribute in finding.attributes:
        outside = finding.kind in (*DRIFT_KINDS, "stale_plan", "source_conflict")
        who = maker(attribute.attribution) if outside else "The code asks for it."
        declared = _declared(
            attribute, "not in a refresh-only plan" if finding.stack in scan.refresh_only else "not enforced"
        )
        what = attribute.summary if finding.kind == "source_conflict" else attribute.path
        yield *where(finding), f"{kind}: {code(what, 200)}", declared, _shown(attribute.live), who, status


def _whole(finding: Finding) -> tuple[str, str, str]:
    """Return the Declared, Live and "Who and when" cells for a finding that is shown as a single row."""
    if finding.kind == "orphaned":
        return "no longer" if finding.effect == "codifies" else "exists", "gone", maker(finding.attribution)
    if finding.kind == "unmanaged":
        return "nowhere", "exists", maker(finding.attribution)
    if finding.kind == "recurrence":
        return "", "", "See `drift-recurrence-findings.md`."
    if finding.kind == "stale_plan":
        return "", "", maker(finding.attribution)
    return "", "", "The code asks for it." if finding.stack else "The policy asks for it."


def _declared(attribute: Attribute, if_kept: str) -> str:
    if attribute.effect == "keeps":
        return if_kept + (f"; was {_shown(attribute.recorded)}" if words.value(attribute.recorded) else "")
    return _shown(attribute.planned)


def _shown(value: Any) -> str:
    return some(words.value(value), lambda line: code(line, 200), 10) or "none"
