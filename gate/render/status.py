"""The answer of `gate status`, in its three formats."""

from collections.abc import Callable

from gate.model import phrases
from gate.model.release import Release, ReleaseState, Shipment
from gate.render.layout import aligned, table_head
from gate.render.safe import code, json_text, plain, prose, table_row

_VERDICTS: dict[ReleaseState, str] = {
    "ungated": "NOT GATED",
    "block": "blocked",
    "needs_approval": "approval needed",
    "undecided": "no decision",
    "pass": "passed",
}
_TITLES = ("Gate", "Change", "Title", "Approved by", "Held by")


def _answer(release: Release) -> str:
    total, held = len(release.changes), sum(shipment.verdict != "pass" for shipment in release.changes)
    if held:
        return f"Cannot ship: {held:,} of {phrases.count(total, 'change')} without a passing gate"
    advisory = sum(shipment.enforced_decision != shipment.decision for shipment in release.changes)
    return f"Can ship: {phrases.count(total, 'change')} passed" + (
        f", {advisory:,} only by advisory mode" if advisory else ""
    )


def _cells(change: Shipment) -> tuple[str, ...]:
    verdict = _VERDICTS[change.verdict] + (" (advisory)" if change.decision != change.enforced_decision else "")
    return verdict, change.label, change.title, ", ".join(change.approved_by), "; ".join(change.waiting_for)


def _table(release: Release) -> str:
    rows = [
        _TITLES,
        *(
            [plain(cell, 50 if column == 2 else None) for column, cell in enumerate(_cells(shipment))]
            for shipment in release.changes
        ),
    ]
    lines = aligned(rows) if release.changes else []
    return "\n".join([f"{_answer(release)} ({plain(release.question)}).", *lines, ""])


def _markdown(release: Release) -> str:
    rows = [
        table_row(verdict, code(label), *(code(cell, 200) if cell else "" for cell in (title, approvers)), prose(waits))
        for verdict, label, title, approvers, waits in map(_cells, release.changes)
    ]
    table = [*table_head(*_TITLES), *rows] if rows else []
    return "\n".join([f"**{_answer(release)}** ({code(release.question)}).\n", *table, ""])


def _json(release: Release) -> str:
    answer = {"decision": release.outcome, "question": release.question, "changes": release.changes}
    return json_text({"schema_version": 1, **answer})


FORMATS: dict[str, Callable[[Release], str]] = {"table": _table, "markdown": _markdown, "json": _json}
