"""The one tracking issue that scans keep up to date."""

import base64
import re
import zlib
from collections.abc import Iterator, Sequence

import msgspec

from gate.decision.entries import entries
from gate.decision.scan.left_open import scope_of
from gate.decision.scan.tracked import Tracked, joined, not_seen_to_end, tracked_in
from gate.decision.standing.events import after_scan, halts_of, open_drift
from gate.forge.interface import Tracker
from gate.forge.scan_note import MARKER, read_scanned, write_scanned
from gate.model.phrases import some
from gate.model.policy import Group, Policy
from gate.model.scan import Scan
from gate.model.standing import Scanned
from gate.render.scan import issue

_TRACKED = re.compile(r"<!-- drift-gate-tracked ([A-Za-z0-9+/=]+) -->\s*\Z")
_MOST_TRACKED_BYTES = 1 << 22


def publish(scan: Scan, policy: Policy, tracker: Tracker) -> list[str]:
    """Update or close the tracking issue, and return what the job's log should say.

    The issue closes only when all that it was open for is seen to end.
    """
    earlier, scope = tracker.body(MARKER), scope_of(policy)
    carried = not_seen_to_end(_read_tracked(earlier), scan, scope)
    unended = list(dict.fromkeys(tracked.left.stack or tracked.left.place for tracked in carried))
    state = write_scanned(after_scan(read_scanned(earlier), _scanned(scan), scope))
    state, title = state + _written(joined([*tracked_in(scan), *carried])), issue.title(scan, unended)
    body = issue.render(scan, tracker.body_limit - len(state), unended) + state
    if scan.outcome == "clear" and not (scan.still_live or carried):
        url = tracker.close(MARKER, title, body)
        return [f"The tracking issue is closed: {url}"] if url else []
    logins: list[str] = []
    notes = []
    for group in _owners(scan, policy):
        logins += group.users
        for team in group.teams:
            members = tracker.members(team)
            logins += members or ()
            if members is None:
                notes.append(f"The members of {team} cannot be read, so none is assigned.")
    kept = tracker.keep(MARKER, title, body, list(dict.fromkeys(logins)))
    if kept.not_assigned:
        notes.append(f"Not assigned: {some(kept.not_assigned, str, 10)}.")
    if not (logins or notes):
        notes.append("The policy names nobody to assign. Set `owner` in it.")
    return [f"The tracking issue: {kept.url}", *dict.fromkeys(notes)]


def _scanned(scan: Scan) -> Scanned:
    decision = scan.decision
    return Scanned(
        time=decision.run.time,
        stacks=tuple(stack.name for stack in decision.report.stacks if not stack.partial),
        halts=halts_of(scan),
        drift=tuple(open_drift(entries(decision), decision.run.time)),
    )


def _written(tracked: Sequence[Tracked]) -> str:
    packed = base64.b64encode(zlib.compress(msgspec.json.encode(tracked))).decode()
    return f"\n<!-- drift-gate-tracked {packed} -->\n" if tracked else ""


def _read_tracked(body: str) -> list[Tracked]:
    """Return what the issue says it is open for. One that an earlier release wrote, or that was edited, has none."""
    found = _TRACKED.search(body)
    try:
        packed = base64.b64decode(found[1]) if found else b""
        return msgspec.json.decode(zlib.decompressobj().decompress(packed, _MOST_TRACKED_BYTES), type=list[Tracked])
    except (ValueError, zlib.error, msgspec.DecodeError):
        return []


def _owners(scan: Scan, policy: Policy) -> Iterator[Group]:
    """Yield whom to assign, worst finding first, because a forge takes only so many. A permission names nobody."""
    names = [
        *(
            scan.decision.rulings[finding.id].owner
            for finding in scan.decision.report.findings
            if finding.id in scan.open
        ),
        *(loose_end.owner for loose_end in scan.loose_ends if loose_end.open),
        *(scan.decision.rulings[finding.id].owner for finding in scan.still_live),
        *([scan.owner] if scan.unread else []),
    ]
    for name in dict.fromkeys(names):
        account = (name.removeprefix("@"),)
        if name in policy.groups:
            yield policy.groups[name]
        elif name not in ("writers", "admins", "codeowners") and " " not in name:
            yield Group(name, teams=account) if "/" in name else Group(name, users=account)
