"""drift-downstream-handoff.md: what other teams need from this scan."""

from collections.abc import Iterator

from gate.model import phrases
from gate.model.phrases import some
from gate.model.report import Finding
from gate.model.scan import Scan, short_of_a_plan
from gate.render import words
from gate.render.safe import code, prose
from gate.render.scan.parts import bullets, document, section, stack, status_text, table, where
from gate.render.scan.recurrence import GUARDRAILS, what_drifts

_HAZARDS = {
    "unmanaged": "No plan holds it: a teardown leaves it running, and a migration leaves it behind.",
    "orphaned": "It is gone and still in the state: a migration would look for it in vain.",
    "import_replace": "The import would destroy it.",
    "import_change": "The import would change it.",
    "stale_plan": "The plan does not match what is live.",
    "source_conflict": "The sources disagree on its value.",
}


def render(scan: Scan) -> str:
    blocks = [
        section("For the pipeline's owners", bullets(_for_pipeline(scan))),
        section("For the security owners", bullets(_for_security(scan))),
        section(
            "To settle before a migration or teardown",
            table(("Stack", "Address", "Why", "Owner"), _to_settle_first(scan)),
        ),
    ]
    return document("Downstream handoff", scan, blocks if any(blocks) else ["There is nothing to hand over."])


def _guardrails(scan: Scan, *kinds: str) -> Iterator[str]:
    for recurrence in scan.repeats.recurrences if scan.repeats else ():
        if recurrence.guardrail.kind in kinds:
            said = f"{what_drifts(recurrence)}, {recurrence.count:,} times: {GUARDRAILS[recurrence.guardrail.kind]}"
            yield f"{said}, as `drift-recurrence-findings.md` shows. Owner: {code(recurrence.owner)}."


def _for_pipeline(scan: Scan) -> Iterator[str]:
    yield from _guardrails(scan, "variable", "suppress")
    for end in scan.loose_ends:
        if end.kind not in ("unapplied", "blocked"):
            yield (f"In {code(end.stack)}: " if end.stack else "") + prose(end.detail, 400)
    if scan.cadence.missed:
        yield f"The scan missed {phrases.count(scan.cadence.missed, 'run')}. Check its schedule."
    if scan.unread:
        yield f"Let the scan read {phrases.count(len(scan.unread), 'source')} in `drift-connector-diagnostic.md`."
    for use in scan.decision.report.suppressions:
        if use.expired:
            yield f"Remove or renew the expired suppression of {code(use.selects)}. Owner: {code(use.owner)}."


def _for_security(scan: Scan) -> Iterator[str]:
    yield from _guardrails(scan, "deny")
    for finding in scan.decision.report.findings:
        if finding.id in scan.exposures or finding.kind == "risky_suppression":
            ruling, place = scan.decision.rulings[finding.id], f" in {code(finding.stack)}" if finding.stack else ""
            said = f"{words.KINDS[finding.kind]}, {code(finding.address, 300)}{place}: {code(finding.summary, 200)}"
            yield f"{said} ({status_text(finding, ruling, scan)}). Owner: {code(ruling.owner)}."


def _to_settle_first(scan: Scan) -> Iterator[tuple[str, ...]]:
    for finding in scan.decision.report.findings:
        if why := _hazard(finding):
            yield *where(finding), why, code(scan.decision.rulings[finding.id].owner)
    for end in scan.loose_ends:
        if end.kind == "unapplied":
            yield stack(end.stack), code(end.address, 300), "The code has a change that is not live.", code(end.owner)
    for name in short_of_a_plan(scan.unread):
        yield code(name), "all", "The scan could not read it in full.", code(scan.owner)


def _hazard(finding: Finding) -> str | None:
    """Say why a finding matters before a migration or a teardown, or return None if it does not."""
    undeclared = [attribute.path for attribute in finding.attributes if attribute.effect != "codifies"]
    if finding.kind in ("drift", "absorbed") and undeclared:
        return f"A copy made from the code would differ in {some(list(dict.fromkeys(undeclared)), code, 3)}."
    return _HAZARDS.get(finding.kind)
