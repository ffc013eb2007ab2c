"""The scan's files by name, and the formats of its standard output."""

from collections.abc import Callable

from gate.model.scan import Scan
from gate.render.scan import (
    attribution,
    design,
    diagnostic,
    handoff,
    imports,
    inventory,
    issue,
    packet,
    reconciliation,
    recurrence,
    text,
)

_DIAGNOSTIC = "drift-connector-diagnostic.md"


def _packet(scan: Scan) -> str:
    return packet.render(scan, [name for name in DOCUMENTS if name != _DIAGNOSTIC or scan.unread])


# None for a file that does not apply.
DOCUMENTS: dict[str, Callable[[Scan], str | None]] = {
    "drift-detection-design.md": design.render,
    "drift-inventory.md": inventory.render,
    "drift-attribution.md": attribution.render,
    "drift-reconciliation-plan.md": reconciliation.render,
    "drift-import-plan.md": imports.render,
    "drift-recurrence-findings.md": recurrence.render,
    "drift-downstream-handoff.md": handoff.render,
    _DIAGNOSTIC: diagnostic.render,
    "packet.json": _packet,
}
FORMATS: dict[str, Callable[[Scan], str]] = {"text": text.render, "markdown": issue.render, "json": _packet}
