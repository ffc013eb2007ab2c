"""From the events that bear on a difference to who made it. Naming someone is an accusation.

1. Only events up to the plan's timestamp count.
2. Whatever came before an event that undid the change is over.
3. Of what is left, the last must agree with the live value, or say nothing about it.
4. One principal is attributed. Several are ambiguous.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from msgspec.structs import replace

from gate.evidence.audit_log import EventEffect, Question, Search
from gate.findings.drift.differences import Difference
from gate.model.digest import digest
from gate.model.report import HIDDEN, Attribute, Attribution, Finding, Sighting

_MOST_CANDIDATES = 50


def attribute(question: Question, search: Search) -> Attribution:
    if question.hopeless:
        return Attribution("unattributable", reason=question.hopeless)
    if failure := next(filter(None, map(search.failures.get, question.queries)), None):
        return Attribution("unreachable", reason=failure)
    events = [one for one in _newest_first(question) if question.before and one[0].time <= question.before]
    if not question.seen:
        days = filter(None, (search.first_day, question.since and question.since.date()))
        reason = f"No event made this change. Searched {search.window}."
        return Attribution("unattributable", reason=reason, no_event=True, searched_from=max(days, default=None))
    run = list(takewhile(lambda one: one[1].kind != "undoes", events))
    # CloudTrail's clock has whole seconds, so two events in one second are in no known order.
    contested = bool(run and events[len(run) :]) and events[len(run)][0].time == run[0][0].time
    valued = [one for one in run if one[1].kind != "may"]
    if not run or contested or (valued and valued[0][1].kind != "makes"):
        why = "The last event that bears on it does not leave the live value"
        why = why if events else "The only events that bear on it are later than the plan"
        return Attribution("unattributable", reason=f"{why}. Searched {search.window}.")
    # An event that says nothing of the value is overtaken by a later one that does, but not by an earlier one.
    candidates = [seen for seen, _ in (*takewhile(lambda one: one[1].kind == "may", run), *valued)]
    if not valued and all(sighting.channel == "Terraform" for sighting in candidates):
        why = "The only events carry no value and claim to be Terraform's, so they may be the applies in the state"
        return Attribution("unattributable", reason=f"{why}. Searched {search.window}.")
    if len({sighting.principal for sighting in candidates}) > 1:
        latest = list({sighting.principal: sighting for sighting in reversed(candidates)}.values())[:_MOST_CANDIDATES]
        return Attribution("ambiguous", reason="The evidence does not separate these.", candidates=tuple(latest))
    one = candidates[0]
    return Attribution(
        "attributed", one.principal, one.event_id, one.time, None, one.actor, one.event, one.channel, one.claims
    )


def with_attributions(questions: Sequence[Question], search: Search) -> Finding:
    """The one finding that these questions are about. Entries with different makers become separate attributes."""
    inquiry = questions[0].inquiry
    if not inquiry.differences:
        return replace(inquiry.finding, attribution=attribute(questions[0], search))
    shares: dict[Attribution, list[Difference]] = defaultdict(list)
    for question, difference in zip(questions, inquiry.differences, strict=True):
        shares[attribute(question, search)].append(difference)
    attributes = [
        replace(one, attribution=answer)
        for answer, differences in shares.items()
        for one in inquiry.masker.attributes(inquiry.resource, differences)
    ]
    attributes.sort(key=lambda one: one.order)
    return replace(inquiry.finding, attributes=tuple(attributes), attribution=attributes[0].attribution)


def source_conflict(questions: Sequence[Question], search: Search, *, until_now: bool) -> Finding | None:
    """The last write in the audit log left a value that is neither the state's nor the live one."""
    inquiry, attributes = questions[0].inquiry, list[Attribute]()
    for question in questions:
        events = [
            one for one in _newest_first(question) if until_now or not question.before or one[0].time <= question.before
        ]
        complete = not any(query in search.failures for query in question.queries)
        if question.difference and complete and events and (value := events[0][1].third_value) is not None:
            [shown] = inquiry.masker.attributes(inquiry.resource, [question.difference])
            logged = (
                None
                if shown.hidden
                else inquiry.masker.value(inquiry.resource, question.difference.attribute.names[0], value)
            )
            attributes.append(_conflicting(shown, HIDDEN if logged is None else logged, events[0][0]))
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
        digest=digest("source_conflict", finding.digest, [one.audit_log for one in attributes]),
    )


def _conflicting(shown: Attribute, logged: Any, seen: Sighting) -> Attribute:
    summary = f"{shown.path} is {shown.recorded} in the state, {shown.live} live and {logged} in the audit log"
    reason = f"The sources disagree, so none is taken as right. The audit log's value is from event {seen.event_id}."
    return replace(
        shown, summary=summary, effect=None, audit_log=logged, attribution=Attribution("unattributable", reason=reason)
    )


def _newest_first(question: Question) -> list[tuple[Sighting, EventEffect]]:
    return sorted(
        question.seen.values(), key=lambda one: (one[0].time, one[1].kind != "undoes", one[0].event_id), reverse=True
    )
