"""drift-attribution.md: the audit evidence, by the kind of maker."""

from collections.abc import Iterator

from gate.model import phrases
from gate.model.report import Attribution, Finding, Sighting
from gate.model.scan import Scan
from gate.model.terms import DRIFT_KINDS, Actor
from gate.render import words
from gate.render.safe import code, prose
from gate.render.scan.parts import by_id, document, section, table, where

_MAKERS: dict[Actor, str] = {
    "person": "People",
    "automation": "Automation",
    "provider": "The provider itself",
    "unknown": "Identities of unknown kind",
}
_PLACE = ("Stack", "Address", "Change")
_EVENT = ("Principal", "Time", "Event", "Channel")
_Change = tuple[Finding, str, str, Attribution]


def render(scan: Scan) -> str:
    changes = list(_changes(scan))
    if not changes:
        return document("Drift attribution", scan, ["No plan shows a change by hand, so none is attributed."])
    if not scan.setup.audit_log:
        said = f"No audit log was read, so nobody is named for {phrases.count(len(changes), 'change')}."
        return document("Drift attribution", scan, [f"{said} Give `--audit-log`."])
    blocks = ["Only an audit event names someone. A role that `evidence.automation` does not list counts as a person."]
    for actor, title in _MAKERS.items():
        rows = ((*_place(change), *_event(change[3])) for change in changes if change[3].actor == actor)
        blocks.append(section(title, table((*_PLACE, *_EVENT), rows)))
    candidates = ((*_place(change), *_event(seen)) for change in changes for seen in change[3].candidates)
    lead = "Nobody is named: the evidence does not show which of these candidates, if any, made the change."
    blocks.append(section("Ambiguous", table((*_PLACE, *_EVENT), candidates, lead)))
    others = (
        (*_place(change), prose(change[3].reason or "", 400))
        for change in changes
        if change[3].status not in ("attributed", "ambiguous") and not change[3].no_event
    )
    blocks += [section("Beyond retention", _beyond(scan)), section("Not attributed", table((*_PLACE, "Why"), others))]
    return document("Drift attribution", scan, blocks)


def _changes(scan: Scan) -> Iterator[_Change]:
    """Yield each change by hand as its finding, its path, its summary and its attribution."""
    for finding in scan.decision.report.findings:
        if finding.kind in (*DRIFT_KINDS, "stale_plan", "unmanaged"):
            parts = [(attribute.path, attribute.summary, attribute.attribution) for attribute in finding.attributes]
            yield from ((finding, *part) for part in parts or [("", finding.summary, finding.attribution)])


def _place(change: _Change) -> tuple[str, ...]:
    return *where(change[0]), code(change[2], 200)


def _event(seen: Attribution | Sighting) -> tuple[str, ...]:
    return (
        code(seen.principal or "") + (" (session name as claimed)" if "session name" in seen.claims else ""),
        words.when(seen.time) if seen.time else "",
        f"{code(seen.event or '')} {code(seen.event_id or '')}",
        code(seen.channel or "") + (" (as claimed)" if "channel" in seen.claims else ""),
    )


def _beyond(scan: Scan) -> str:
    """Return the table of changes that no searched event explains."""
    findings = by_id(scan)
    rows = (
        (
            *where(findings[unexplained.finding]),
            code(unexplained.path, 200) if unexplained.path else "deleted",
            str(unexplained.searched_from or "not known"),
            f"Yes: in the ledger since {unexplained.known_since:%Y-%m-%d}"
            if unexplained.certainly_older
            else "Possibly",
        )
        for unexplained in scan.unexplained
    )
    lead = "No event that was searched made these. They are older than the log reaches, or were never logged."
    return table(("Stack", "Address", "Setting", "Searched from", "Older than that"), rows, lead)
