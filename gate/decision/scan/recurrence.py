"""The third time that one setting drifts in the window is a finding about the process.

A time is an episode, so drift that stays unfixed counts once however many runs see it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

import msgspec

from gate.model.digest import digest
from gate.model.episodes import Episode, Episodes, Maker
from gate.model.memory import RECALL
from gate.model.record import Record
from gate.model.report import Attribute, Finding, Report
from gate.model.scan import Guardrail, Recurrence, ResourceKey, Tally
from gate.model.terms import BY_HAND, Severity, worst

THRESHOLD = 3


class RecurringAttribute(NamedTuple):
    stack: str
    address: str
    # Empty where the whole object was deleted.
    path: str
    # Oldest first.
    episodes: Sequence[Episode]

    @property
    def type(self) -> str:
        return self.episodes[-1].type

    @property
    def finding(self) -> str:
        return digest(self.stack, "recurrence", self.address)[:12]

    @property
    def makers(self) -> list[list[Maker]]:
        """For each time. One event makes one change, even if a gap in the log offers it for the next too."""
        seen: set[str] = set()
        found = []
        for episode in self.episodes:
            makers = episode.settings[self.path].makers
            found.append([maker for id, maker in makers.items() if id not in seen])
            seen.update(makers)
        return found

    @property
    def principals(self) -> Counter[str]:
        return Counter(name for time in self.makers for name in dict.fromkeys(maker.principal for maker in time))


def recent_drift(known: Episodes, scan: Record) -> list[Episode]:
    """What began in the window, in the stacks that this scan read, with what it saw itself."""
    episodes = msgspec.json.decode(msgspec.json.encode(known), type=Episodes)
    episodes.add(scan)
    stacks, start = {planned.name for planned in scan.stacks}, scan.time - RECALL
    recent = (
        episode
        for episode in episodes
        if episode.kind in BY_HAND and episode.stack in stacks and episode.first_seen >= start
    )
    return list(_without_doubtful(sorted(recent, key=lambda episode: episode.first_seen)))


def _without_doubtful(episodes: Sequence[Episode]) -> Iterator[Episode]:
    """A check of one stack takes the echo of another for drift, and each scan then finds it gone.

    So a difference that scans looked for and never saw counts once, unless the audit log has a new event for it.
    """
    scanned = {(episode.stack, episode.resource, *difference) for episode in episodes for difference in episode.scanned}
    doubtful: dict[tuple[str, str, str, str], set[str]] = {}
    for one in episodes:
        before = len(one.settings)
        for path, setting in list(one.settings.items()):
            keys = [(one.stack, one.resource, path, mark) for mark in setting.marks]
            if all(key in doubtful and setting.makers.keys() <= doubtful[key] for key in keys):
                del one.settings[path]
            if one.scanned or one.ended_by == "scan":
                for key in set(keys) - scanned:
                    doubtful.setdefault(key, set()).update(setting.makers)
        if one.settings or not before:
            yield one


def repeats(episodes: Sequence[Episode]) -> list[RecurringAttribute]:
    times: dict[tuple[str, str, str], list[Episode]] = defaultdict(list)
    for episode in episodes:
        for path in episode.settings:
            times[episode.stack, episode.resource, path].append(episode)
    return [RecurringAttribute(*key, times[key]) for key in sorted(times) if len(times[key]) >= THRESHOLD]


def as_findings(repeated: Sequence[RecurringAttribute], report: Report) -> Iterator[Finding]:
    """One for each resource. It weighs as the drift does, and at least `medium`."""
    drifted = {(finding.stack, finding.address): finding for finding in report.findings if finding.kind in BY_HAND}
    for place, group in groupby(repeated, key=lambda recurring: (recurring.stack, recurring.address)):
        settings, current = list(group), drifted.get(place)
        attributes = sorted(
            (_attribute(recurring, drifted) for recurring in settings), key=lambda attribute: attribute.order
        )
        yield Finding(
            id=settings[0].finding,
            stack=place[0],
            kind="recurrence",
            address=place[1],
            type=settings[0].type,
            severity=attributes[0].severity,
            summary=attributes[0].summary + (f" (and {len(attributes) - 1} more)" if attributes[1:] else ""),
            attributes=tuple(attributes),
            location=current.location if current else None,
            owned_file=current.owned_file if current else None,
            digest=digest("recurrence", place, [(recurring.path, len(recurring.episodes)) for recurring in settings]),
        )


def _attribute(repeat: RecurringAttribute, drifted: Mapping[ResourceKey, Finding]) -> Attribute:
    severities: list[Severity] = ["medium"]
    if current := drifted.get((repeat.stack, repeat.address)):
        severities += [attribute.severity for attribute in current.attributes if attribute.path == repeat.path]
        severities += [current.severity] if current.kind == "orphaned" and not repeat.path else []
    what = f"{repeat.path} drifted" if repeat.path else "deleted outside Terraform"
    summary = f"{what} {len(repeat.episodes)} times in {RECALL.days} days"
    return Attribute(path=repeat.path, summary=summary, severity=worst(severities))


def described(repeat: RecurringAttribute, now: datetime, owner: str, guardrail: Guardrail) -> Recurrence:
    times, principals = tuple(episode.first_seen for episode in repeat.episodes), repeat.principals
    return Recurrence(
        finding=repeat.finding,
        stack=repeat.stack,
        address=repeat.address,
        setting=repeat.path,
        count=len(times),
        window_start=now - RECALL,
        window_end=now,
        times=times,
        principals=dict(principals.most_common()),
        unattributed=sum(not time for time in repeat.makers),
        claimed=tuple(sorted({maker.principal for time in repeat.makers for maker in time if maker.claimed})),
        records=tuple(episode.records[0] for episode in repeat.episodes),
        lapses_on=(times[-THRESHOLD] + RECALL).date(),
        owner=owner,
        guardrail=guardrail,
    )


def tallies(episodes: Sequence[Episode]) -> tuple[Tally, ...]:
    counts = Counter(
        (f"{episode.first_seen:%G-W%V}", episode.stack, episode.resource, rule)
        for episode in episodes
        for rule in episode.rules or [""]
    )
    return tuple(Tally(*key[:3], key[3] or None, count) for key, count in sorted(counts.items()))
