"""What the forge shows of a period."""

from collections.abc import Iterator
from datetime import datetime
from itertools import islice, takewhile

from msgspec import Struct

from gate.app.progress import progress
from gate.app.pulls.changes import Changes, Gated, Landing
from gate.decision.audit.population import Seen
from gate.model.audit import Consent, Period
from gate.model.change import Change
from gate.model.decision import LedgerPosition
from gate.model.standing import Apply

# How many of the changes before the period are searched for a sign that the gate was already there.
_LOOKS_BACK = 50
_REPORTS_EVERY = 100


class OnTheForge(Struct, frozen=True, kw_only=True):
    """The changes of a period, and what the gate's comments say around them."""

    # Both are newest first. The line starts at the branch's tip.
    seen: list[Seen]
    line: list[Change]
    # Newest first: the commits that were pushed after the last merge before the period, and are dated before it.
    last_pushes: list[Change]
    # The earliest sign of the gate in the comments.
    gate_since: datetime | None
    positions: list[LedgerPosition]
    # Oldest first.
    applies: list[Apply]


def read_branch(changes: Changes, period: Period, *, with_later_applies: bool) -> OnTheForge:
    """Read the period. Where no ledger has the applies, the comments of later changes are needed too."""
    progress(f"Listing the commits of {changes.branch.name}.")
    landings = []
    for landing in changes.back_to(period.since):
        landings.append(landing)
        if len(landings) % _REPORTS_EVERY == 0:
            progress(f"Listed {len(landings):,} changes so far.")
    found = changes.in_period(period.since, period.before, _report)
    pulls = (landing for landing in landings if landing.pull and landing.time and landing.time >= period.before)
    later = list(changes.described(list(pulls))) if with_later_applies else []
    earlier = list(changes.described(_just_before(changes, landings, period)))
    return OnTheForge(
        seen=list(map(_seen, found)),
        line=[
            Change(pull_request=pull.number if pull else None, commit=commit.id, title="", author="")
            for commit, pull in landings
        ],
        last_pushes=[gated.change for gated in changes.described(_last_pushes(landings, found, period))],
        gate_since=min((time for gated in (*found, *earlier) if (time := _sign_of_the_gate(gated))), default=None),
        positions=[position for gated in found for position in _positions(gated).values()],
        applies=sorted(
            (apply for gated in (*earlier, *found, *later) for apply in gated.applies), key=lambda apply: apply.time
        ),
    )


def _report(done: int, total: int) -> None:
    if done % _REPORTS_EVERY == 0 or done == total:
        progress(f"Read the reviews and decisions of {done:,} of {total:,} changes.")


def _just_before(changes: Changes, landings: list[Landing], period: Period) -> list[Landing]:
    older = islice(changes.landings(landings[-1].commit.id), _LOOKS_BACK)
    return [landing for landing in older if landing.pull and landing.time and landing.time < period.since]


def _last_pushes(landings: list[Landing], found: list[Gated], period: Period) -> list[Landing]:
    listed = {gated.change.commit for gated in found}

    def is_earlier(landing: Landing) -> bool:
        return landing.time is not None and landing.time < period.since and landing.commit.id not in listed

    return [landing for landing in takewhile(is_earlier, reversed(landings)) if landing.pull is None][::-1]


def _sign_of_the_gate(gated: Gated) -> datetime | None:
    ran = gated.change.gate not in ("pushed", "not_run") or any(last.state for last in gated.decisions.values())
    return (gated.change.decided_at or gated.change.merged_at) if ran else None


def _positions(gated: Gated) -> dict[str, LedgerPosition]:
    """Return where the comments say that the change's decisions were recorded, by the id of each."""
    return {
        last.summary.record: last.state.ledger
        for last in gated.decisions.values()
        if last.summary and last.state and last.state.ledger
    }


def _seen(gated: Gated) -> Seen:
    return Seen(gated.change, tuple(_counted(gated)), tuple(_positions(gated)))


def _counted(gated: Gated) -> Iterator[Consent]:
    for last in gated.decisions.values():
        for review in last.reviews:
            in_time = review.time <= (gated.change.merged_at or review.time)
            if last.summary and review.login in last.summary.approvers and review.verdict == "approved" and in_time:
                yield Consent(login=review.login, time=review.time, reason=review.reason, counted=True)
