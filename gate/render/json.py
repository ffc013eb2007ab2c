"""The whole decision, for programs. docs/cli.md lists the fields."""

from typing import Any

from msgspec import to_builtins
from msgspec.structs import asdict

from gate.model.decision import Decision
from gate.render import words
from gate.render.safe import json_text

SCHEMA_VERSION = 1


def changes(decision: Decision) -> list[dict[str, Any]]:
    """Return the planned changes as the report's entries, each with its status."""
    return [
        asdict(change) | {"status": decision.change_rulings[change.digest].status} for change in decision.report.changes
    ]


def render(decision: Decision) -> str:
    report = decision.report
    document: dict[str, Any] = {
        "schema_version": SCHEMA_VERSION,
        "decision": decision.outcome,
        "mode": decision.mode,
        "enforced_decision": decision.enforced,
        "findings": [
            asdict(finding) | asdict(decision.rulings[finding.id]) for finding in (*report.findings, *decision.listed)
        ],
        "blocks": decision.blocks,
        "requirements": [to_builtins(requirement) | {"met": requirement.met} for requirement in decision.requirements],
        "changes": changes(decision),
        "diffs": report.diffs,
        "offers": report.offers,
        "stacks": report.stacks,
        "suppressions": report.suppressions,
        "kept": report.kept,
        "tickets": decision.tickets,
        "explanation": decision.explanation,
        "notices": decision.notices,
        "not_seen": [*words.unseen(decision), *words.ALWAYS_UNSEEN],
        "record": to_builtins(decision.run)
        | {
            "policy": {"origin": decision.policy_origin, "digest": decision.policy_digest},
            "plan_digests": {stack.name: stack.plan_digest for stack in report.stacks},
            "rules_applied": decision.rules_applied,
            "rule_versions": decision.rule_versions,
            "ledger": decision.ledger,
            "approvals": [
                to_builtins(approval) | {"rules": rules} for approval, rules in words.counted(decision).items()
            ],
        },
    }
    return json_text(document)
