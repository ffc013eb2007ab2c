"""What all parts of the comment share: escaping, folding, and shortening to one size."""

from collections.abc import Sequence

from gate.model.decision import Decision, Status
from gate.model.phrases import some
from gate.model.report import Finding
from gate.model.terms import Severity
from gate.render.offers import Offers
from gate.render.plan import Room
from gate.render.safe import code, prose

DOTS: dict[Severity, str] = {"critical": "🔴", "high": "🟠", "medium": "🟡", "low": "⚪"}


class Page:
    """A decision, and the means to write about it at one size. `cut` becomes true when anything is shortened."""

    def __init__(self, decision: Decision, room: Room) -> None:
        self.decision, self.room = decision, room
        self.cut = False
        self.offers = Offers(decision)

    def status(self, finding: Finding) -> Status:
        return self.decision.rulings[finding.id].status

    def name(self, group: Sequence[Finding]) -> str:
        """Name a group of alike findings by its first, with the stacks if the report has several."""
        stacks = list(
            dict.fromkeys(finding.stack for finding in group if finding.stack and self.decision.report.stacks[1:])
        )
        where = f" in {self.some(stacks, 3)}" if stacks else ""
        return self.code(group[0].address) + (f" and {len(group) - 1:,} alike" if group[1:] else "") + where

    def bullets(self, lines: Sequence[str]) -> list[str]:
        return [f"- {line}" for line in self.capped(lines)]

    def capped(self, lines: Sequence[str], lead: str = "", total: int | None = None) -> list[str]:
        """Return the lines that there is room for, and a last one that counts the rest."""
        shown = list(lines[: self.room.items])
        more = (len(lines) if total is None else total) - len(shown)
        self.cut |= more > 0
        return [*shown, f"{lead}and {more:,} more"] if more else shown

    def some(self, items: Sequence[str], most: int = 5) -> str:
        most = min(most, self.room.items)
        self.cut |= len(items) > most
        return some(items, self.code, most)

    def code(self, text: str, most: int | None = None) -> str:
        self.cut |= len(text) > self.room.text
        return code(text, min(most or self.room.text, self.room.text))

    def prose(self, text: str) -> str:
        self.cut |= len(text) > self.room.text * 2
        return prose(text, self.room.text * 2)


def folded(title: str, lines: Sequence[str], *, opened: bool = False) -> list[str]:
    """Return a section that opens on a click. The title is HTML, so any text in it must go through `html_code`."""
    return [f"<details{' open' * opened}><summary>{title}</summary>\n", *lines, "\n</details>\n"]


def size(text: str) -> int:
    """Return the bytes that a part takes, with its line break. No forge counts more than that."""
    return len(text.encode()) + 1
