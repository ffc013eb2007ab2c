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
from gate.render.scan.parts import document, listed, maker, section, stack, standing, table, where

_HEADS = ("Stack", "Address", "What", "Declared", "Live", "Who and when", "Status")


def render(scan: Scan) -> str:
    findings = scan.decision.report.findings
    blocks = [
        section(severity.capitalize(), table(_HEADS, (row for one in group for row in _rows(one, scan))))
        for severity, group in groupby(findings, key=lambda one: one.severity)
    ]
    if any(isinstance(part.live, list) for one in findings for part in one.attributes):
        blocks.append("Of a list, only the entries that differ are shown.")
    ends = (
        (stack(one.stack), code(one.address) if one.address else "", prose(one.detail, 400)) for one in scan.loose_ends
    )
    blocks.append(section("Not applied, or not confirmed", table(("Stack", "Address", "What"), ends)))
    blocks.append(listed(scan))
    empty = "Nothing was found in what could be read." if scan.unread else "No drift was found."
    return document("Drift inventory", scan, blocks if any(blocks) else [empty])


def _rows(finding: Finding, scan: Scan) -> Iterator[tuple[str, ...]]:
    kind, status = words.KINDS[finding.kind], standing(finding, scan.decision.rulings[finding.id], scan)
    if not finding.attributes or finding.kind in ("recurrence", "risky_suppression"):
        yield *where(finding), f"{kind}: {prose(finding.summary, 300)}", *_whole(finding), status
        return
    for one in finding.attributes:
        outside = finding.kind in (*DRIFT_KINDS, "stale_plan", "source_conflict")
        who = maker(one.attribution) if outside else "The code asks for it."
        declared = _declared(
            one, "not in a refresh-only plan" if finding.stack in scan.refresh_only else "not enforced"
        )
        what = one.summary if finding.kind == "source_conflict" else one.path
        yield *where(finding), f"{kind}: {code(what, 200)}", declared, _shown(one.live), who, status


def _whole(finding: Finding) -> tuple[str, str, str]:
    if finding.kind == "orphaned":
        return "no longer" if finding.effect == "codifies" else "exists", "gone", maker(finding.attribution)
    if finding.kind == "unmanaged":
        return "nowhere", "exists", "Not checked. The audit log is searched only for what a plan holds."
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
