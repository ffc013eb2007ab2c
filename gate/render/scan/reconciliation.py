"""drift-reconciliation-plan.md: what to do about each item, and in which order."""

from collections.abc import Iterator
from itertools import groupby

from gate.model.phrases import some
from gate.model.report import Finding
from gate.model.scan import Remedy, Scan
from gate.model.terms import DRIFT_KINDS
from gate.render import words
from gate.render.safe import code, prose
from gate.render.scan.parts import by_id, document, section, stack, table, where

_HEADS = ("Stack", "Address", "Finding", "Disposition", "Owner", "What a revert would break")


def render(scan: Scan) -> str:
    return document("Reconciliation plan", scan, list(filter(None, _blocks(scan))) or ["Nothing found needs a step."])


def _blocks(scan: Scan) -> Iterator[str]:
    findings, decided = by_id(scan), sum(remedy.decided for remedy in scan.remedies)
    ordered = any(remedy.after for remedy in scan.remedies)
    if scan.remedies:
        yield (
            f"Decided by a person: {decided:,}. Only proposed: {len(scan.remedies) - decided:,}. "
            "The gate sees the plans, and not what uses a resource, so ask the owner before a revert. "
            + ("Settle each step before the next." if ordered else "The plans show none that depends on another.")
        )
    for step, group in groupby(scan.remedies, key=lambda remedy: remedy.step):
        rows = (_row(remedy, findings[remedy.finding]) for remedy in group)
        steps = table((*_HEADS, "After") if step > 1 else _HEADS, rows)
        yield section(f"Step {step}", steps) if ordered else steps
    ends = (
        (
            stack(loose_end.stack),
            code(loose_end.address) if loose_end.address else "",
            prose(loose_end.detail, 400),
            code(loose_end.owner),
        )
        for loose_end in scan.loose_ends
        if loose_end.kind != "not_rechecked"
    )
    lead = "An apply acts on its whole stack, so settle the findings of that stack first." if scan.remedies else ""
    yield section("Applies", table(("Stack", "Address", "What", "Owner"), ends, lead))


def _row(remedy: Remedy, finding: Finding) -> tuple[str, ...]:
    state = "Decided" if remedy.decided else "Proposed"
    disposition = f"**{state}: {remedy.disposition}.**" if remedy.disposition else f"**{state}.**"
    unknown = "Nothing that the plan shows." if finding.kind in DRIFT_KINDS else ""
    return (
        *where(finding),
        f"{words.KINDS[finding.kind]}: {code(finding.summary, 200)}",
        f"{disposition} {prose(remedy.why, 400)}",
        code(remedy.owner),
        " ".join(f"{prose(line.removesuffix('.'), 400)}." for line in remedy.revert_breaks) or unknown,
        *([some(remedy.after, code, 5)] if remedy.step > 1 else []),
    )
