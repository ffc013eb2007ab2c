"""The answer of `gate doctor`, as text and as JSON."""

from msgspec.structs import asdict

from gate.model.checkup import CheckState, Checkup, Topic
from gate.render.safe import json_text, plain

_TITLES: dict[Topic, str] = {
    "pipeline": "The pipeline",
    "token": "The token",
    "required": "Whether the gate holds a merge",
    "protection": "Whether the gate's own files are protected",
    "people": "Teams and people",
    "key": "The key",
    "ledger": "The ledger",
    "evidence": "Evidence",
}
_MARKS: dict[CheckState, str] = {"ok": "ok", "failed": "FAILED", "unchecked": "?"}


def text(checkup: Checkup) -> str:
    lines = [plain(f"{checkup.repository}, branch {checkup.branch}")]
    for topic, checks in checkup.checks.items():
        lines += ["", _TITLES[topic]]
        for check in checks:
            lines.append(f"  {_MARKS[check.state]:<8}{plain(check.text)}")
            if check.fix:
                lines.append(f"{'':<10}{'Fix' if check.state == 'failed' else 'Next'}: {plain(check.fix)}")
    totals = f"{checkup.count('failed')} failed, {checkup.count('unchecked')} could not be checked"
    return "\n".join([*lines, "", f"{totals}, {checkup.count('ok')} ok.", ""])


def json(checkup: Checkup) -> str:
    checks = [{"topic": topic, **asdict(check)} for topic, found in checkup.checks.items() for check in found]
    return json_text({"version": 1, "repository": checkup.repository, "branch": checkup.branch, "checks": checks})


FORMATS = {"text": text, "json": json}
