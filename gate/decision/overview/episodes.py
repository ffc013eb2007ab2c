"""Each episode, with who answered for it and what became of it."""

from collections.abc import Collection, Iterator, Mapping
from datetime import datetime, timedelta

from msgspec import Struct

from gate.decision.overview.open_findings import Key, key_of
from gate.decision.scan.halts import DECIDED, is_open
from gate.model.episodes import Episode, Episodes, continued
from gate.model.memory import RECALL
from gate.model.overview import EPISODE_KINDS, Fate, FindingEpisode, OpenItem, RecordedAcceptance, TimelineStep
from gate.model.record import Entry

# Each sighting searches a resource's episodes and their pull requests, so only the newest are kept for that.
_LOOK_BACK = 200
_HELD = ("needs_approval", "blocked", "not_covered", "overridden")
_LEFT: dict[str, Fate] = {"absorbed": "absorbed", "not_cleared": "not_cleared", "remains": "remains"}


class _Story(Struct):
    episode: Episode
    entry: Entry
    # The id of the record that `entry` is from.
    source: str
    repeat: bool
    held: bool = False
    answered: bool = False
    # By pull request, whose latest word replaces its earlier one: an approval can be withdrawn.
    decisions: dict[int | None, TimelineStep] = {}
    apply: str | None = None
    outcomes: list[TimelineStep] = []


class FindingEpisodes:
    """Collects what the records say about each episode."""

    def __init__(self, episodes: Episodes) -> None:
        self._episodes = episodes
        # By the identity of the episode, which the story keeps alive.
        self._stories: dict[int, _Story] = {}
        self._applied: dict[tuple[str | None, Key], _Story] = {}

    def see(self, step: TimelineStep) -> datetime | None:
        """Add a step to its episode, and return when that episode began, or None if a newer one has followed.

        Call it after the record has been added to the episodes.
        """
        record, entry = step.record, step.entry
        known = self._episodes.of(*key_of(entry))
        if record.kind == "outcome":
            if story := self._applied.get((record.refers_to, key_of(entry))):
                story.outcomes.append(step)
            return known[-1].first_seen if known else record.time
        episode = continued(known, entry, _pull(step), outdated=True) or known[-1]
        if id(episode) not in self._stories:
            repeat = len(known) > 1 and known[-2].last_seen >= episode.first_seen - RECALL
            self._stories[id(episode)] = _Story(episode, entry, record.id, repeat)
        self._tell(self._stories[id(episode)], step)
        del known[:-_LOOK_BACK], episode.pull_requests[:-_LOOK_BACK], episode.settlements[:]
        return episode.first_seen if episode is known[-1] else None

    def all(
        self,
        present: Mapping[Key, OpenItem | RecordedAcceptance],
        retired: Collection[Key],
        unconfirmed: Collection[str],
        withdrawn: Collection[str],
    ) -> Iterator[FindingEpisode]:
        """Yield every episode with its handling and its fate, newest first."""
        for story in reversed(self._stories.values()):
            episode, key = story.episode, key_of(story.entry)
            decisions = [step for step in story.decisions.values() if step.record.id not in withdrawn]
            # A decision on another live value is none on this one.
            decision = min(
                (step for step in decisions if step.entry.id == story.entry.id), key=_decided_at, default=None
            )
            waited = _decided_at(decision) - episode.first_seen if decision else None
            current = present.get(key) if episode is self._episodes.of(*key)[-1] else None
            fate = "retired" if current and key in retired else _fate(story, current, unconfirmed, withdrawn)
            yield FindingEpisode(
                entry=story.entry,
                first_seen=episode.first_seen,
                lasted_until=episode.ended or episode.last_seen,
                records=tuple(dict.fromkeys(filter(None, (*episode.records[:1], story.source, story.apply)))),
                handling="escalated" if story.held else "answered" if story.answered else "passed",
                repeat=story.repeat,
                decision=decision,
                decisions=tuple(sorted(decisions, key=_decided_at)),
                waited=waited if waited and waited > timedelta() else None,
                fate="gone" if fate == "absorbed" and (key[0], "absorbed", key[2]) not in present else fate,
            )

    def _tell(self, story: _Story, step: TimelineStep) -> None:
        record, entry = step.record, step.entry
        # A run that read no audit log takes nothing away from one that did.
        if entry.id != story.entry.id or _was_searched(entry) or not _was_searched(story.entry):
            story.entry, story.source = entry, record.id
        by_a_person = entry.outcome in DECIDED
        story.held |= entry.outcome in _HELD or is_open(entry.kind, entry.outcome)
        story.answered |= by_a_person
        earlier = story.decisions.get(_pull(step))
        # With no approver's time, the first run that showed the decision dates it.
        if by_a_person and (earlier is None or earlier.entry.id != entry.id or _renews(step, earlier)):
            story.decisions[_pull(step)] = step
        elif not by_a_person and record.kind == "decision":
            story.decisions.pop(_pull(step), None)
        if record.kind == "apply" and record.outcome != "refused":
            story.apply, self._applied[record.id, key_of(entry)] = record.id, story


def _was_searched(entry: Entry) -> bool:
    return entry.evidence is not None and entry.evidence.status not in ("not_checked", "unreachable")


def _pull(step: TimelineStep) -> int | None:
    return step.entry.basis_pull_request or step.record.pull_request


def _renews(step: TimelineStep, earlier: TimelineStep) -> bool:
    return step.record.kind == "decision" and step.entry.approvers != earlier.entry.approvers


def _decided_at(step: TimelineStep) -> datetime:
    return max((approver.time for approver in step.entry.approvers), default=step.record.time)


def _fate(
    story: _Story,
    current: OpenItem | RecordedAcceptance | None,
    unconfirmed: Collection[str],
    withdrawn: Collection[str],
) -> Fate:
    if current:
        return "open" if isinstance(current, OpenItem) else "accepted"
    if story.apply in unconfirmed:
        return "unconfirmed"
    outcomes = [
        step for step in story.outcomes if step.record.id not in withdrawn and step.record.refers_to == story.apply
    ]
    for last in outcomes[-1:] if story.apply not in withdrawn else ():
        if last.entry.outcome == "cleared":
            return "reconciled" if last.record.outcome == "reconciled" else "cleared"
        if last.entry.outcome in _LEFT:
            return _LEFT[last.entry.outcome]
    if story.entry.kind in (*EPISODE_KINDS, "absorbed"):
        return "gone"
    if story.apply and story.apply not in withdrawn:
        return "unconfirmed"
    return "unapplied" if story.entry.planned else "noted"
