"""A resource that questions are asked about, and the answers that the writes to it give. It does no I/O."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from gate.evidence.audit_log import MAY, UNDOES, DriftQuestion, EventEffect, Search
from gate.evidence.fields import leaves
from gate.evidence.rest.effects import AttributeRules
from gate.evidence.rest.vocabulary import Vocabulary
from gate.evidence.rest.writes import NOBODY, Body, Write

DELETES = EventEffect("makes", only_once=True)

# A request with no more values than this says one thing, so nobody sends it only to restate that.
_FEW_VALUES = 4
_WAS_SO = {"makes": True, "includes": True, "undoes": False}
_UNFINISHED = "The only call that could have made this change is not shown to have finished"
_CUT = "An export is cut short, so it may lack the event that made this change"


class Outcome(NamedTuple):
    """What one write did to one question."""

    question: DriftQuestion
    write: Write
    effect: EventEffect | None
    # Whether the difference was there before the write, if the record has the resource as it was.
    was_so: bool | None = None


class Subject:
    """The questions about one resource. Without differences there is one, which is who deleted it."""

    def __init__(self, questions: Sequence[DriftQuestion], renamed: Mapping[str, str]) -> None:
        self.questions, self.resource, self._renamed = questions, questions[0].inquiry.resource, renamed
        self.values = self.resource.live or self.resource.recorded
        self.is_gone = questions[0].difference is None

    def outcomes(self, write: Write) -> Iterator[Outcome]:
        """Yield what a write to this resource did to each question, by the general rules."""
        if self.is_gone:
            deletes, exists = write.verb == "delete", write.verb in ("create", "update")
            yield Outcome(
                self.questions[0], write, None if write.topic else DELETES if deletes else UNDOES if exists else None
            )
            return
        for questions, rules in self._attributes:
            for question, effect in zip(questions, rules.effects(write), strict=True):
                yield Outcome(question, write, effect)

    def outcomes_from(self, original: Body, write: Write) -> Iterator[Outcome]:
        """Yield what a write did, where its record also has the resource as the write found it."""
        found = self.outcomes(Write(write.sighting, "update", original))
        for outcome, (_, _, effect, _) in zip(self.outcomes(write), found, strict=True):
            was_so = _WAS_SO.get(effect.kind) if effect else None
            # A write cannot be a candidate for what it found.
            yield outcome._replace(effect=None if was_so and outcome.effect == MAY else outcome.effect, was_so=was_so)

    def everywhere(self, write: Write, effect: EventEffect | None) -> list[Outcome]:
        return [Outcome(question, write, effect) for question in self.questions]

    @cached_property
    def _attributes(self) -> list[tuple[list[DriftQuestion], AttributeRules]]:
        vocabulary = Vocabulary(self.resource, self._renamed)
        groups = (
            list(own) for _, own in groupby(self.questions, lambda each: each.difference and each.difference.attribute)
        )
        return [
            (own, AttributeRules(self.resource, vocabulary, [each.difference for each in own if each.difference]))
            for own in groups
        ]


def note(questions: Iterable[DriftQuestion], outcomes: Iterable[Outcome], search: Search) -> None:
    """Give each question the events that bear on it."""
    histories: dict[DriftQuestion, _History] = {}
    for outcome in sorted(outcomes, key=lambda outcome: outcome.write.sighting.time):
        if outcome.effect:
            histories.setdefault(outcome.question, _History(outcome.question, search)).add(outcome, outcome.effect)
    for question in questions:
        if question.seen or question.long_shots or search.failure(question):
            continue
        if question in histories and histories[question].unfinished:
            question.hopeless = f"{_UNFINISHED}. Searched {search.window}."
        elif search.is_cut:
            question.hopeless = f"{_CUT}. Searched {search.window}."


class _History:
    """What the writes so far, oldest first, show of one question."""

    def __init__(self, question: DriftQuestion, search: Search) -> None:
        self._question = question
        self.unfinished: list[Write] = []
        # The events before the first one are missing, so it is not known what that one found.
        self._lacks_start = search.is_cut
        # An event has made the difference, and none has undone it since.
        self._is_made = False
        # The same holds, but that event is older than the search reaches.
        self._was_made = False
        # A call that cannot be read has come since the change, and may have undone it.
        self._in_doubt = False

    def add(self, outcome: Outcome, effect: EventEffect) -> None:
        question, write = self._question, outcome.write
        time, leads_there = write.sighting.time, effect.kind in ("makes", "includes", "omits")
        if question.since and time < question.since:
            if write.finished and effect.kind in ("makes", "includes", "undoes"):
                self._was_made, self._lacks_start = leads_there, False
            return
        in_time = question.before is not None and time <= question.before
        if not write.finished:
            if in_time and (leads_there or effect.kind == "may"):
                self.unfinished.append(write)
            return
        is_proven = write.before is not None or outcome.was_so is False
        restates = not is_proven and (write.whole or len(list(leaves(write.body))) > _FEW_VALUES)
        only_repeats = outcome.was_so or (self._was_made and not is_proven and not effect.only_once)
        if only_repeats and leads_there and not self._is_made:
            return
        if leads_there and (write.sighting.principal == NOBODY or (restates and self._lacks_start)):
            effect = MAY
        if in_time and leads_there and restates and not self._is_made:
            # It may only have sent back what an earlier call had set, whose end the log lacks.
            for earlier in self.unfinished:
                question.note(earlier.sighting, MAY)
        if in_time and effect.kind == "makes" and is_proven and not effect.only_once:
            # The log shows that the value was another until then, so no earlier event is the cause.
            question.seen.clear()
        elif effect.kind == "makes" and self._in_doubt and not outcome.was_so:
            effect = effect._replace(only_once=True)
        if effect.kind == "perhaps":
            self._in_doubt = bool(question.seen)
        elif effect.kind in ("makes", "undoes"):
            self._in_doubt = False
        if effect.kind in ("makes", "includes", "undoes"):
            self._is_made, self._was_made, self._lacks_start = leads_there, False, False
        question.note(
            write.sighting, effect._replace(sent_along=bool(restates or outcome.was_so) and not effect.only_once)
        )
