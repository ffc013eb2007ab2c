"""Finds recurrences: the third episode of one attribute in 30 days is a finding about the process.

Drift that stays unfixed is one episode, however many runs see it.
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
    """An attribute that keeps drifting, with its episodes."""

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
        """The id of the resource's recurrence finding."""
        return digest(self.stack, "recurrence", self.address)[:12]

    @property
    def makers(self) -> list[list[Maker]]:
        """Who made the change, for each episode.

        An event counts for one episode only, even if a gap in the log offers it for the next too.
        """
        seen: set[str] = set()
        found = []
        for episode in self.episodes:
            makers = episode.settings[self.path].makers
            found.append([maker for id, maker in makers.items() if id not in seen])
            seen.update(makers)
        return found

    @property
    def principals(self) -> Counter[str]:
        """How many of the episodes each principal had a part in."""
        return Counter(name for makers in self.makers for name in dict.fromkeys(maker.principal for maker in makers))


def recent_drift(known: Episodes, scan: Record) -> list[Episode]:
    """Return the episodes of drift that began in the last 30 days in this scan's stacks, including those it saw."""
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
    """Yield the episodes, without the repeats of a difference that scans looked for and never saw.

    A check of one stack takes the echo of another stack for drift, and each scan then finds it gone. So such a
    difference counts once, unless the audit log has a new event for it.
    """
    scanned = {(episode.stack, episode.resource, *difference) for episode in episodes for difference in episode.scanned}
    doubtful: dict[tuple[str, str, str, str], set[str]] = {}
    for episode in episodes:
        before = len(episode.settings)
        for path, setting in list(episode.settings.items()):
            keys = [(episode.stack, episode.resource, path, mark) for mark in setting.marks]
            if all(key in doubtful and setting.makers.keys() <= doubtful[key] for key in keys):
                del episode.settings[path]
            if episode.scanned or episode.ended_by == "scan":
                for key in set(keys) - scanned:
                    doubtful.setdefault(key, set()).update(setting.makers)
        if episode.settings or not before:
            yield episode


def recurring_attributes(episodes: Sequence[Episode]) -> list[RecurringAttribute]:
    """Return the attributes that have at least THRESHOLD of these episodes."""
    by_attribute: dict[tuple[str, str, str], list[Episode]] = defaultdict(list)
    for episode in episodes:
        for path in episode.settings:
            by_attribute[episode.stack, episode.resource, path].append(episode)
    return [
        RecurringAttribute(*key, by_attribute[key])
        for key in sorted(by_attribute)
        if len(by_attribute[key]) >= THRESHOLD
    ]


def as_findings(repeated: Sequence[RecurringAttribute], report: Report) -> Iterator[Finding]:
    """Yield one finding for each resource. It is as severe as the resource's present drift, and at least `medium`."""
    drifted = {(finding.stack, finding.address): finding for finding in report.findings if finding.kind in BY_HAND}
    for resource, group in groupby(repeated, key=lambda recurring: (recurring.stack, recurring.address)):
        of_resource, current = list(group), drifted.get(resource)
        attributes = sorted(
            (_attribute(recurring, drifted) for recurring in of_resource), key=lambda attribute: attribute.order
        )
        yield Finding(
            id=of_resource[0].finding,
            stack=resource[0],
            kind="recurrence",
            address=resource[1],
            type=of_resource[0].type,
            severity=attributes[0].severity,
            summary=attributes[0].summary + (f" (and {len(attributes) - 1} more)" if attributes[1:] else ""),
            attributes=tuple(attributes),
            location=current.location if current else None,
            owned_file=current.owned_file if current else None,
            digest=digest(
                "recurrence", resource, [(recurring.path, len(recurring.episodes)) for recurring in of_resource]
            ),
        )


def _attribute(recurring: RecurringAttribute, drifted: Mapping[ResourceKey, Finding]) -> Attribute:
    severities: list[Severity] = ["medium"]
    if current := drifted.get((recurring.stack, recurring.address)):
        severities += [attribute.severity for attribute in current.attributes if attribute.path == recurring.path]
        severities += [current.severity] if current.kind == "orphaned" and not recurring.path else []
    what = f"{recurring.path} drifted" if recurring.path else "deleted outside Terraform"
    summary = f"{what} {len(recurring.episodes)} times in {RECALL.days} days"
    return Attribute(path=recurring.path, summary=summary, severity=worst(severities))


def described(recurring: RecurringAttribute, now: datetime, owner: str, guardrail: Guardrail) -> Recurrence:
    """Return the recurrence as the scan reports it."""
    times, principals = tuple(episode.first_seen for episode in recurring.episodes), recurring.principals
    return Recurrence(
        finding=recurring.finding,
        stack=recurring.stack,
        address=recurring.address,
        setting=recurring.path,
        count=len(times),
        window_start=now - RECALL,
        window_end=now,
        times=times,
        principals=dict(principals.most_common()),
        unattributed=sum(not makers for makers in recurring.makers),
        claimed=tuple(sorted({maker.principal for makers in recurring.makers for maker in makers if maker.claimed})),
        records=tuple(episode.records[0] for episode in recurring.episodes),
        lapses_on=(times[-THRESHOLD] + RECALL).date(),
        owner=owner,
        guardrail=guardrail,
    )


def tallies(episodes: Sequence[Episode]) -> tuple[Tally, ...]:
    """Count the episodes by week, resource and rule."""
    counts = Counter(
        (f"{episode.first_seen:%G-W%V}", episode.stack, episode.resource, rule)
        for episode in episodes
        for rule in episode.rules or [""]
    )
    return tuple(Tally(*key[:3], key[3] or None, count) for key, count in sorted(counts.items()))
