"""Decides who made a difference, from the audit events that were found for it. It does no I/O.

Terms:

- A difference is one way in which an attribute's live value departs from the recorded one.
- An event effect is what one event did to that difference, such as `makes` or `undoes` (see audit_log.py).
- A principal is the identity that made the call.
- A candidate is an event that can be the cause of the difference.

Naming someone is an accusation, so these rules name nobody when they are in doubt:

1. If a query for the question failed, the answer is `unreachable`.
2. Only events up to the plan's timestamp count.
3. The newest event that undoes the difference is set aside, with all before it. If no event is left, or if the newest
   that is left is from the same second as that one, the answer is `unattributable`.
4. Of the events left that have a value to compare, the newest must make the live value, or a later event must have
   changed the rest of the attribute. Otherwise the answer is `unattributable`.
5. The oldest of those events made the difference, and the later ones only restated it. It is a candidate, and so is any
   from the same second, any that could not have been a restatement, and each event without a value to compare.
6. If no candidate has a value and all claim to be Terraform's, the answer is `unattributable`.
7. If a candidate has a value and all have one principal, the answer is `attributed`. Otherwise it is `ambiguous`.

Example: the state has a log group's retention as 365 days, it is 7 days live, and the plan was made at 10:00.

- At 05:00, role A sets 7 days. That makes the difference.
- At 06:00, role B sets 365 days. That undoes it, so both events are set aside (rule 3).
- At 07:00, role C sets 7 days. That makes it again.
- At 08:00, role D sets 7 days. That only restates it (rule 5).
- At 11:00, role E sets 1 day. That is after the plan (rule 2).

The difference is attributed to C.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from itertools import takewhile
from typing import Any, NamedTuple

from msgspec.structs import replace

from gate.evidence.audit_log import MAY, DriftQuestion, EventEffect, Question, Search
from gate.findings.drift.differences import Difference
from gate.model.digest import digest
from gate.model.report import HIDDEN, Attribute, Attribution, Finding, Sighting

_MOST_CANDIDATES = 50


class _Event(NamedTuple):
    sighting: Sighting
    effect: EventEffect


def attribute(question: Question, search: Search, rest_changed: datetime | None = None) -> Attribution:
    """Answer one question by the rules at the top of this module.

    `rest_changed` is the time of the newest event that made any difference in the same attribute.
    """
    if question.hopeless:
        return Attribution("unattributable", reason=question.hopeless)
    if failure := search.failure(question):
        return Attribution("unreachable", reason=failure)
    events = _until_the_plan(question)
    if not events and question.long_shots:
        events = sorted((_Event(sighting, MAY) for sighting in question.long_shots.values()), key=_order, reverse=True)
    if not events and not question.seen:
        days = filter(None, (search.first_day, question.since and question.since.date()))
        reason = f"No event made this change. Searched {search.window}."
        return Attribution("unattributable", reason=reason, no_event=True, searched_from=max(days, default=None))
    remaining = list(takewhile(lambda event: event.effect.kind != "undoes", events))
    set_aside = events[len(remaining) :]
    # A log such as CloudTrail gives whole seconds, so two events in one second are in no known order.
    contested = bool(remaining and set_aside) and set_aside[0].sighting.time == remaining[0].sighting.time
    with_value = [event for event in remaining if event.effect.kind in ("makes", "includes")] or [
        event for event in remaining if event.effect.kind == "omits"
    ]
    unfinished = any(
        event.effect.kind == "includes" and not (rest_changed and rest_changed > event.sighting.time)
        for event in with_value[:1]
    )
    if not remaining or contested or (unfinished and remaining[0] is with_value[0]):
        why = "The last event that bears on it does not leave the live value"
        why = why if events else "The only events that bear on it are later than the plan"
        return Attribution("unattributable", reason=f"{why}. Searched {search.window}.")
    if not with_value and all(event.sighting.channel == "Terraform" for event in remaining):
        why = "The only events carry no value and claim to be Terraform's, so they may be the applies in the state"
        return Attribution("unattributable", reason=f"{why}. Searched {search.window}.")
    return _among(remaining, with_value[-1].sighting if with_value and not unfinished else None)


def _among(events: Sequence[_Event], first: Sighting | None) -> Attribution:
    """Name the principal of the first event that agrees with the live value, unless another can have been the cause."""
    candidates = [
        sighting
        for sighting, effect in events
        if not first or effect.kind == "may" or effect.only_once or sighting.time <= first.time
    ]
    latest = tuple({sighting.principal: sighting for sighting in reversed(candidates)}.values())[:_MOST_CANDIDATES]
    if not first or latest[1:]:
        reason = "The evidence does not separate these." if latest[1:] else "No event shows the live value."
        return Attribution("ambiguous", reason=reason, candidates=latest)
    # If the principal did the same again on purpose, the log may lack what undid it in between.
    again = (seen for seen, effect in events if effect.kind == "makes" and not effect.sent_along)
    made = next((seen for seen in again if seen.principal == first.principal), first)
    return Attribution(
        "attributed", made.principal, made.event_id, made.time, None, made.actor, made.event, made.channel, made.claims
    )


def with_attributions(questions: Sequence[DriftQuestion], search: Search) -> Finding:
    """Return the finding that these questions share, with the answers filled in.

    Entries of one attribute that get different answers become separate attributes.
    """
    inquiry = questions[0].inquiry
    if not inquiry.differences:
        return replace(inquiry.finding, attribution=attribute(questions[0], search))
    by_answer: dict[Attribution, list[Difference]] = defaultdict(list)
    asked = list(zip(questions, inquiry.differences, strict=True))
    changed: dict[str, datetime] = {}
    for question, difference in asked:
        name = difference.attribute.names[0]
        for sighting, effect in _until_the_plan(question):
            if effect.kind == "makes":
                changed[name] = max(sighting.time, changed.get(name, sighting.time))
    for question, difference in asked:
        by_answer[attribute(question, search, changed.get(difference.attribute.names[0]))].append(difference)
    shares = [inquiry.masker.attributes(inquiry.resource, share) for share in by_answer.values()]
    attributes = [
        replace(shown, attribution=answer) for answer, share in zip(by_answer, shares, strict=True) for shown in share
    ]
    attributes.sort(key=lambda shown: shown.order)
    return replace(inquiry.finding, attributes=tuple(attributes), attribution=attributes[0].attribution)


def source_conflict(questions: Sequence[DriftQuestion], search: Search, *, until_now: bool) -> Finding | None:
    """Return a finding if the last event set a value that is neither the recorded nor the live one.

    With `until_now`, events after the plan's timestamp count too.
    """
    inquiry, attributes = questions[0].inquiry, list[Attribute]()
    for question in questions:
        events = _newest_first(question) if until_now else _until_the_plan(question)
        complete = not search.failure(question)
        if question.difference and complete and events and (value := events[0].effect.third_value) is not None:
            [shown] = inquiry.masker.attributes(inquiry.resource, [question.difference])
            logged = (
                None
                if shown.hidden
                else inquiry.masker.value(inquiry.resource, question.difference.attribute.names[0], value)
            )
            attributes.append(_conflicting(shown, HIDDEN if logged is None else logged, events[0].sighting))
    if not attributes:
        return None
    finding = inquiry.finding
    return replace(
        finding,
        id=digest(finding.stack, "source_conflict", finding.address, until_now)[:12],
        kind="source_conflict",
        summary=attributes[0].summary,
        effect=None,
        attributes=tuple(attributes),
        acceptable=False,
        digest=digest("source_conflict", finding.digest, [conflict.audit_log for conflict in attributes]),
    )


def _conflicting(shown: Attribute, logged: Any, sighting: Sighting) -> Attribute:
    summary = f"{shown.path} is {shown.recorded} in the state, {shown.live} live and {logged} in the audit log"
    reason = (
        f"The sources disagree, so none is taken as right. The audit log's value is from event {sighting.event_id}."
    )
    return replace(
        shown, summary=summary, effect=None, audit_log=logged, attribution=Attribution("unattributable", reason=reason)
    )


def _until_the_plan(question: Question) -> list[_Event]:
    return [event for event in _newest_first(question) if question.before and event.sighting.time <= question.before]


def _newest_first(question: Question) -> list[_Event]:
    return sorted((_Event(sighting, effect) for sighting, effect in question.seen.values()), key=_order, reverse=True)


def _order(event: _Event) -> tuple[datetime, bool, str]:
    return event.sighting.time, event.effect.kind != "undoes", event.sighting.event_id
