"""GitHub Actions workflow commands that put findings beside the code."""

from collections import Counter

from gate.model.decision import Decision
from gate.render import words
from gate.render.safe import plain

# The runner shows this many of each level for a step.
_MOST = 10
_LEVELS = {"blocked": "error", "needs_approval": "warning"}


def render(decision: Decision) -> str:
    """Return one annotation for each group of alike findings, up to the runner's limit for each level."""
    used: Counter[str] = Counter()
    lines = []
    for finding, *alike in words.alike_findings(decision):
        status = decision.rulings[finding.id].status
        level = _LEVELS.get(status, "notice") if decision.outcome == decision.enforced else "notice"
        used[level] += 1
        if used[level] > _MOST:
            continue
        properties = {"title": f"Drift Gate: {finding.severity} {finding.kind}"}
        if finding.location:
            properties |= {"file": finding.location.file, "line": str(finding.location.line)}
        listed = ",".join(f"{key}={_property(value)}" for key, value in properties.items())
        others = f" ({len(alike):,} more are alike)" if alike else ""
        lines.append(f"::{level} {listed}::{_message(words.sentence(finding) + others)}\n")
    return "".join(lines)


def _message(text: str) -> str:
    return plain(text, 1000).replace("%", "%25")


def _property(text: str) -> str:
    return _message(text).replace(":", "%3A").replace(",", "%2C")
