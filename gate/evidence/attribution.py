"""Decides who made a difference, from the audit events that were found for it. It does no I/O.

Terms:

- A difference is one way in which an attribute's live value departs from the recorded one.
- An event effect is what one event did to that difference: `makes`, `includes`, `may` or `undoes` (see audit_log.py).
- A principal is the identity that made the call.
- A candidate is an event that can be the cause of the difference.

Naming someone is an accusation, so these rules name nobody when they are in doubt:

1. If a query for the question failed, the answer is `unreachable`.
2. Only events up to the plan's timestamp count.
3. The newest event that undoes the difference is set aside, with all before it. If no event is left, or if the newest
   that is left is from the same second as that one, the answer is `unattributable`.
4. Of the events left that have a value to compare, the newest must make the live value, or the answer is
   `unattributable`. All of them are candidates, and so is each `may` event that is newer than all of them.
5. If the only candidates are `may` events that claim to be Terraform's, the answer is `unattributable`.
6. If the candidates have one principal, the answer is `attributed`, with the newest event. With several principals, it
   is `ambiguous`.

Example: the state has a log group's retention as 365 days, it is 7 days live, and the plan was made at 10:00.

- At 05:00, role A sets 7 days. That makes the difference.
- At 06:00, role B sets 365 days. That undoes it, so both events are set aside (rule 3).
- At 07:00, role C sets 7 days. That makes it again.
- At 11:00, role D sets 7 days. That is after the plan (rule 2).

The difference is attributed to C. Without B's event, it would be ambiguous between A and C.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from msgspec.structs import replace

from gate.evidence.audit_log import EventEffect, Question, Search
from gate.findings.drift.differences import Difference
from gate.model.digest import digest
from gate.model.report import HIDDEN, Attribute, Attribution, Finding, Sighting

_MOST_CANDIDATES = 50


class _Event(NamedTuple):
    sighting: Sighting
    effect: EventEffect


def attribute(question: Question, search: Search) -> Attribution:
    """Answer one question by the rules at the top of this module."""
    if question.hopeless:
        return Attribution("unattributable", reason=question.hopeless)
    if failure := next(filter(None, map(search.failures.get, question.queries)), None):
        return Attribution("unreachable", reason=failure)
    events = [event for event in _newest_first(question) if question.before and event.sighting.time <= question.before]
    if not question.seen:
        days = filter(None, (search.first_day, question.since and question.since.date()))
        reason = f"No event made this change. Searched {search.window}."
        return Attribution("unattributable", reason=reason, no_event=True, searched_from=max(days, default=None))
    remaining = list(takewhile(lambda event: event.effect.kind != "undoes", events))
    set_aside = events[len(remaining) :]
    # A log such as CloudTrail gives whole seconds, so two events in one second are in no known order.
    contested = bool(remaining and set_aside) and set_aside[0].sighting.time == remaining[0].sighting.time
    with_value = [event for event in remaining if event.effect.kind != "may"]
    if not remaining or contested or (with_value and with_value[0].effect.kind != "makes"):
        why = "The last event that bears on it does not leave the live value"
        why = why if events else "The only events that bear on it are later than the plan"
        return Attribution("unattributable", reason=f"{why}. Searched {search.window}.")
    # An event that says nothing of the value is overtaken by a later one that does, but not by an earlier one.
    candidates = [
        event.sighting for event in (*takewhile(lambda event: event.effect.kind == "may", remaining), *with_value)
    ]
    if not with_value and all(sighting.channel == "Terraform" for sighting in candidates):
        why = "The only events carry no value and claim to be Terraform's, so they may be the applies in the state"
        return Attribution("unattributable", reason=f"{why}. Searched {search.window}.")
    if len({sighting.principal for sighting in candidates}) > 1:
        latest = list({sighting.principal: sighting for sighting in reversed(candidates)}.values())[:_MOST_CANDIDATES]
        return Attribution("ambiguous", reason="The evidence does not separate these.", candidates=tuple(latest))
    last = candidates[0]
    return Attribution(
        "attributed", last.principal, last.event_id, last.time, None, last.actor, last.event, last.channel, last.claims
    )


def with_attributions(questions: Sequence[Question], search: Search) -> Finding:
    """Return the finding that these questions share, with the answers filled in.

    Entries of one attribute that get different answers become separate attributes.
    """
    inquiry = questions[0].inquiry
    if not inquiry.differences:
        return replace(inquiry.finding, attribution=attribute(questions[0], search))
    by_answer: dict[Attribution, list[Difference]] = defaultdict(list)
    for question, difference in zip(questions, inquiry.differences, strict=True):
        by_answer[attribute(question, search)].append(difference)
    attributes = [
        replace(shown, attribution=answer)
        for answer, differences in by_answer.items()
        for shown in inquiry.masker.attributes(inquiry.resource, differences)
    ]
    attributes.sort(key=lambda shown: shown.order)
    return replace(inquiry.finding, attributes=tuple(attributes), attribution=attributes[0].attribution)


def source_conflict(questions: Sequence[Question], search: Search, *, until_now: bool) -> Finding | None:
    """Return a finding if the last event set a value that is neither the recorded nor the live one.

    With `until_now`, events after the plan's timestamp count too.
    """
    inquiry, attributes = questions[0].inquiry, list[Attribute]()
    for question in questions:
        events = [
            event
            for event in _newest_first(question)
            if until_now or not question.before or event.sighting.time <= question.before
        ]
        complete = not any(query in search.failures for query in question.queries)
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


def _newest_first(question: Question) -> list[_Event]:
    events = (_Event(sighting, effect) for sighting, effect in question.seen.values())
    return sorted(
        events,
        key=lambda event: (event.sighting.time, event.effect.kind != "undoes", event.sighting.event_id),
        reverse=True,
    )
