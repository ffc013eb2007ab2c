"""The answer of `gate status`, in its three formats."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec import to_builtins

from gate.model.phrases import count
from gate.model.release import Release, ReleaseState, Shipment, Standing
from gate.render import words
from gate.render.apply_comment import stack_label, what_happened
from gate.render.layout import aligned, table_head
from gate.render.safe import code, json_text, plain, prose, table_row

_VERDICTS: dict[ReleaseState, str] = {
    "ungated": "NOT GATED",
    "block": "blocked",
    "needs_approval": "approval needed",
    "undecided": "no decision",
    "pass": "passed",
}
_TITLES = ("Stands", "Change", "Stack", "Gate", "Title", "Approved by", "Held by")
_HOLDS = ("Holds", "Stack", "Resource", "Why")
# These hold names, and the others hold the gate's own words, some with names in them.
_NAMES = ("Change", "Stack", "Title", "Approved by", "Resource")
_MOST_HOLDS = 30


class _Section(NamedTuple):
    """A line of text, with a table beneath it if there are rows."""

    lead: str
    titles: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()


def _answer(release: Release) -> str:
    changes = release.changes
    applies = {standing.apply for change in changes for standing in change.stacks}.union(release.unfinished)
    stages = Counter(apply.stage for apply in applies if apply)
    held = sum(change.verdict != "pass" for change in changes)
    doubted = sum(bool(change.doubts) for change in changes)
    reasons = [
        held and f"{held:,} of {count(len(changes), 'change')} without a passing gate",
        doubted and f"{count(doubted, 'change')} in doubt",
        stages["failed"] and f"{_applies(stages['failed'])} failed",
        stages["refused"] and f"{_applies(stages['refused'])} refused",
        stages["applied"] and f"{_applies(stages['applied'])} with no outcome",
        release.halts and f"{count(len(release.halts), 'halt')} from the scan",
        release.drift and f"serious drift on {count(len(release.drift), 'resource')}",
    ]
    if release.outcome != "pass":
        return f"Cannot ship: {', '.join(reason for reason in reasons if isinstance(reason, str))}"
    advisory = sum(change.enforced_decision != change.decision for change in changes)
    return f"Can ship: {count(len(changes), 'change')} passed" + (
        f", {advisory:,} only by advisory mode" if advisory else ""
    )


def _applies(number: int) -> str:
    return "1 apply" if number == 1 else f"{number:,} applies"


def _approvers(change: Shipment) -> Iterator[str]:
    yield from change.approved_by
    told = {login.lower() for login in (*change.approved_by, change.author)}
    for review in change.reviews:
        if review.verdict == "approved" and review.person and review.login.lower() not in told:
            yield review.login + (" (not counted)" if change.enforced_decision == "needs_approval" else "")


def _rows(change: Shipment, standings: Sequence[Standing]) -> Iterator[tuple[str, ...]]:
    verdict = _VERDICTS[change.verdict] + (" (advisory)" if change.decision != change.enforced_decision else "")
    about, waits = (verdict, change.title, ", ".join(_approvers(change))), (*change.waiting_for, *change.doubts)
    if not standings:
        yield change.stage, change.label, "(nothing to apply)", *about, "; ".join(waits)
    for standing in standings:
        apply, stack = standing.apply, stack_label(standing.stack) or "(not known)"
        held = [what_happened(apply)] if apply and apply.stage != "confirmed" else []
        if apply and held and apply.commit not in (change.commit, change.merge_commit):
            held = [f"in the apply of {apply.commit[:12]}, {held[0]}"]
        stage = standing.stage.upper() if standing.stage in ("failed", "refused") else standing.stage
        yield stage, change.label, stack, *about, "; ".join((*held, *waits))


def _holds(release: Release) -> Iterator[tuple[str, ...]]:
    for apply in release.unfinished:
        why = f"of {apply.commit[:12]} at {words.when(apply.time)}: {what_happened(apply)}"
        yield f"{'open' if apply.stage == 'applied' else apply.stage} apply", stack_label(apply.stack), "", why
    for drift in release.drift:
        why = f"{drift.summary} (seen {words.when(drift.seen_at)})"
        yield f"{drift.severity} drift", stack_label(drift.stack), drift.resource, why
    for halt in release.halts:
        yield f"halt: {halt.reason.replace('_', ' ')}", stack_label(halt.stack) or "(all)", halt.resource, halt.detail


def _by_environment(release: Release, places: Iterable[str]) -> Iterator[_Section]:
    rows: dict[str, list[tuple[str, ...]]] = defaultdict(list)
    for change in release.changes:
        for standing in change.stacks:
            for place in standing.environments or (standing.stack,):
                rows[place] += _rows(change, [standing])
    for place in places:
        changes, name = len({row[1] for row in rows[place]}), stack_label(place) or "any known stack"
        lead = f"Not yet in {name}: {count(changes, 'change')}." if changes else f"Up to date: {name}."
        yield _Section(lead, _TITLES, rows[place])


def _sections(release: Release) -> Iterator[_Section]:
    if release.unapplied is None:
        yield _Section("", _TITLES, [row for change in release.changes for row in _rows(change, change.stacks)])
    else:
        yield from _by_environment(release, release.unapplied) if release.unapplied else [_Section("Up to date.")]
    if holds := list(_holds(release)):
        yield _Section("In the stacks concerned:", _HOLDS, holds[:_MOST_HOLDS])
    if holds[_MOST_HOLDS:]:
        yield _Section(f"And {len(holds) - _MOST_HOLDS:,} more, which the JSON lists.")
    yield from (_Section(f"Not known: {text}") for text in release.not_known)


def _table(release: Release) -> str:
    parts = [f"{_answer(release)} ({plain(release.question)})."]
    for lead, titles, rows in _sections(release):
        cells = [
            [plain(cell, 50 if title == "Title" else None) for title, cell in zip(titles, row, strict=True)]
            for row in rows
        ]
        parts.append("\n".join(filter(None, [plain(lead), *(aligned([titles, *cells]) if rows else ())])))
    return "\n\n".join(filter(None, parts)) + "\n"


def _markdown(release: Release) -> str:
    parts = [f"**{_answer(release)}** ({code(release.question)})."]
    for lead, titles, rows in _sections(release):
        lines = [table_row(*(_cell(title, cell) for title, cell in zip(titles, row, strict=True))) for row in rows]
        parts += [prose(lead), "\n".join([*table_head(*titles), *lines]) if rows else ""]
    return "\n\n".join(filter(None, parts)) + "\n"


def _cell(title: str, text: str) -> str:
    return code(text, 200) if text and title in _NAMES else prose(text)


def _json(release: Release) -> str:
    return json_text({"schema_version": 1, "decision": release.outcome, **to_builtins(release)})


FORMATS: dict[str, Callable[[Release], str]] = {"table": _table, "markdown": _markdown, "json": _json}
