"""drift-connector-diagnostic.md: the sources that could not be read. It is written only if there are any."""

from gate.model.scan import Scan
from gate.render.scan.parts import bullets, document, message, section, source


def render(scan: Scan) -> str | None:
    if not scan.unread:
        return None
    blocks = (
        section(
            source(unread),
            bullets([f"What was tried: {message(unread.tried)}", f"Access needed: {message(unread.needs)}"]),
        )
        for unread in scan.unread
    )
    lead = "What could not be read is unknown, and not clean. Until it is read, the tracking issue is not closed."
    return document("Connector diagnostic", scan, (lead, *blocks), warn=False)
