"""A resource that questions are asked about, and the answers that the writes to it give. It does no I/O."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from gate.evidence.audit_log import MAY, UNDOES, DriftQuestion, EventEffect, Search
from gate.evidence.fields import leaves
from gate.evidence.rest.effects import AttributeRules
from gate.evidence.rest.vocabulary import Vocabulary
from gate.evidence.rest.writes import NOBODY, Write

DELETES = EventEffect("makes", only_once=True)

# A request with no more values than this says one thing, so nobody sends it only to restate that.
_FEW_VALUES = 4
_UNFINISHED = "The only call that could have made this change is not shown to have finished"


class Outcome(NamedTuple):
    """What one write did to one question."""

    question: DriftQuestion
    write: Write
    effect: EventEffect | None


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

    def everywhere(self, write: Write, effect: EventEffect | None) -> list[Outcome]:
        return [Outcome(question, write, effect) for question in self.questions]

    @cached_property
    def _attributes(self) -> list[tuple[list[DriftQuestion], AttributeRules]]:
        vocabulary = Vocabulary(self.resource, self._renamed)
        groups = (
            list(own)
            for _, own in groupby(self.questions, lambda each: id(each.difference and each.difference.attribute))
        )
        return [
            (own, AttributeRules(self.resource, vocabulary, [each.difference for each in own if each.difference]))
            for own in groups
        ]


def note(outcomes: Iterable[Outcome], search: Search) -> None:
    """Give each question the events that bear on it."""
    unfinished: dict[DriftQuestion, list[Write]] = {}
    # The questions for which a call that cannot be read has come since the change, and may have undone it.
    in_doubt: set[DriftQuestion] = set()
    for question, write, effect in sorted(outcomes, key=lambda outcome: outcome.write.sighting.time):
        time = write.sighting.time
        in_time = question.before is not None and (question.since or time) <= time <= question.before
        if effect is None:
            continue
        if not write.finished:
            if in_time and effect.kind in ("makes", "includes", "omits", "may"):
                unfinished.setdefault(question, []).append(write)
            continue
        if write.sighting.principal == NOBODY and effect.kind in ("makes", "includes", "omits"):
            effect = MAY
        if effect.kind == "perhaps" and question.seen:
            in_doubt.add(question)
        restates = write.before is None and (write.whole or len(list(leaves(write.body))) > _FEW_VALUES)
        if in_time and effect.kind == "makes" and write.before is not None and not effect.only_once:
            # The log shows that the value was another until then, so no earlier event is the cause.
            question.seen.clear()
        elif in_time and effect.kind == "makes" and restates and not question.seen:
            # It may only have sent back what an earlier call had set, whose end the log lacks.
            for earlier in unfinished.get(question, ()):
                question.note(earlier.sighting, MAY)
        elif effect.kind == "makes" and question in in_doubt:
            effect = effect._replace(only_once=True)
        if effect.kind in ("makes", "undoes"):
            in_doubt.discard(question)
        question.note(write.sighting, effect._replace(sent_along=restates and not effect.only_once))
    for question in unfinished:
        if not question.seen and not question.long_shots and not search.failure(question):
            question.hopeless = f"{_UNFINISHED}. Searched {search.window}."
