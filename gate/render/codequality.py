"""GitLab's Code Quality report."""

from gate.model.decision import Decision
from gate.model.terms import Severity
from gate.render import words
from gate.render.safe import json_text, plain

_SEVERITIES: dict[Severity, str] = {"critical": "critical", "high": "major", "medium": "minor", "low": "info"}


def render(decision: Decision) -> str:
    return json_text(
        [
            {
                "description": plain(words.sentence(finding), 1000),
                "check_name": f"drift-gate/{finding.kind}",
                "fingerprint": finding.id,
                "severity": "blocker"
                if decision.rulings[finding.id].status == "blocked"
                else _SEVERITIES[finding.severity],
                "location": {"path": words.place(finding).file, "lines": {"begin": words.place(finding).line}},
            }
            for finding in decision.report.findings
        ]
    )
