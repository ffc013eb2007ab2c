"""packet.json: the whole result of a scan, for programs. docs/scanning.md lists the fields."""

from collections.abc import Sequence

from msgspec import to_builtins

from gate.model.scan import HALT_REASONS, Scan
from gate.render.json import changes
from gate.render.safe import json_text
from gate.render.scan import limits
from gate.render.scan.infrastructure_packet import infrastructure_packet

SCHEMA_VERSION = 1


def render(scan: Scan, artifacts: Sequence[str]) -> str:
    """Return the packet. `artifacts` names the files that the scan writes."""
    decision, report, inventory = scan.decision, scan.decision.report, scan.inventory
    halted = {halt.reason for halt in scan.halts}
    document = {
        "schema_version": SCHEMA_VERSION,
        "outcome": scan.outcome,
        "open": scan.open_count,
        "halt_reasons": [reason for reason in HALT_REASONS if reason in halted],
        "halts": scan.halts,
        "findings": [
            to_builtins(finding)
            | to_builtins(decision.rulings[finding.id])
            | {"open": finding.id in scan.open, "exposure": finding.id in scan.exposures}
            for finding in report.findings
        ],
        "listed": decision.listed,
        "loose_ends": scan.loose_ends,
        "reconciliation": scan.remedies,
        "recurrence": scan.repeats,
        "beyond_retention": [
            to_builtins(unexplained) | {"certainly_older": unexplained.certainly_older}
            for unexplained in scan.unexplained
        ],
        "inventory": inventory and {key: part for key, part in to_builtins(inventory).items() if key != "findings"},
        "unread": scan.unread,
        "cadence": to_builtins(scan.cadence) | {"missed": scan.cadence.missed},
        "stacks": report.stacks,
        "changes": changes(scan.decision),
        "blocks": decision.blocks,
        "requirements": decision.requirements,
        "suppressions": report.suppressions,
        "assumptions": list(limits.assumptions(scan)),
        "blind_spots": list(limits.blind_spots(scan)),
        "open_questions": list(limits.open_questions(scan)),
        "notices": decision.notices,
        "setup": scan.setup,
        "record": to_builtins(decision.run)
        | {"policy": {"origin": decision.policy_origin, "digest": decision.policy_digest}, "ledger": decision.ledger},
        "infrastructure_packet": infrastructure_packet(scan, artifacts),
    }
    return json_text(to_builtins(document))
