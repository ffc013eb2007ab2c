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

# None for a file that does not apply.
DOCUMENTS: dict[str, Callable[[Scan], str | None]] = {
    "drift-detection-design.md": design.render,
    "drift-inventory.md": inventory.render,
    "drift-attribution.md": attribution.render,
    "drift-reconciliation-plan.md": reconciliation.render,
    "drift-import-plan.md": imports.render,
    "drift-recurrence-findings.md": recurrence.render,
    "drift-downstream-handoff.md": handoff.render,
    "drift-connector-diagnostic.md": diagnostic.render,
    "packet.json": packet.render,
}
FORMATS: dict[str, Callable[[Scan], str]] = {"text": text.render, "markdown": issue.render, "json": packet.render}
