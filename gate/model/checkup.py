"""What `gate doctor` found."""

from typing import Literal

from msgspec import Struct

from gate.model.terms import Outcome

Topic = Literal["pipeline", "token", "required", "protection", "people", "key", "ledger", "evidence"]
CheckState = Literal["ok", "failed", "unchecked"]


class Check(Struct, frozen=True):
    """One statement about a set-up. Unless it is `ok`, its `fix` says how to mend it or how to let it be checked."""

    state: CheckState
    text: str
    fix: str | None = None


def ok(text: str) -> Check:
    return Check("ok", text)


def failed(text: str, fix: str) -> Check:
    return Check("failed", text, fix)


def unchecked(what: str, because: str, fix: str) -> Check:
    return Check("unchecked", f"Could not check {what}, because {because.removesuffix('.')}.", fix)


class Checkup(Struct, frozen=True):
    """All the checks of one repository, by topic."""

    repository: str
    branch: str
    checks: dict[Topic, list[Check]]

    def count(self, state: CheckState) -> int:
        return sum(check.state == state for checks in self.checks.values() for check in checks)

    @property
    def outcome(self) -> Outcome:
        return "block" if self.count("failed") else "needs_approval" if self.count("unchecked") else "pass"
