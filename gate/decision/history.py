"""How often a finding came back, and how it was settled last time."""

from datetime import datetime

from gate.decision.entries import entry_of
from gate.model.decision import FindingHistory
from gate.model.episodes import Episode, Episodes, continued, differences
from gate.model.memory import RECALL
from gate.model.report import Finding


def history(finding: Finding, episodes: Episodes, pull: int | None, now: datetime, *, outdated: bool) -> FindingHistory:
    """Return what the episodes of the last 30 days say about a finding."""

    def recent(kind: str) -> list[Episode]:
        return [
            episode
            for episode in episodes.of(finding.stack, kind, finding.address)
            if episode.last_seen >= now - RECALL
        ]

    own = recent(finding.kind)
    current = continued(own, entry_of(finding), pull, outdated=outdated)
    settlements = [
        settlement
        for episode in (*own, *(recent("drift") if finding.kind == "absorbed" else ()))
        for settlement in episode.settlements
        if pull is None or settlement.pull_request != pull
    ]
    return FindingHistory(
        came_back=len({*map(_counted_as, own), _counted_as(current) if current else pull}) - 1,
        other_pull_requests=len({number for episode in own for number in episode.pull_requests} - {pull}),
        last_settled=max(settlements, key=lambda settlement: settlement.time, default=None),
    )


def _counted_as(episode: Episode) -> object:
    """Return the key under which an episode is counted. Those that one pull request saw first share a key.

    An episode that a scan saw always counts by itself.
    """
    return episode.pull_requests[0] if episode.pull_requests and not episode.scanned else (id(episode),)


def known_since(finding: Finding, path: str, episodes: Episodes) -> datetime | None:
    """Return when the ledger first saw any of what now differs in this attribute.

    A new entry in a list does not make the older ones count as new.
    """
    if finding.absorbed_since:
        return finding.absorbed_since
    for last in episodes.of(finding.stack, finding.kind, finding.address)[-1:]:
        marks = {drifted.mark for drifted in differences(entry_of(finding)) if drifted.path == path and not last.ended}
        return min((time for mark, time in last.since.get(path, {}).items() if mark in marks), default=None)
    return None
