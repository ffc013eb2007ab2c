"""Matches CloudTrail events to the questions that they can answer, and drops all other events."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from gate.catalog.cloudtrail import Write, audit_catalog
from gate.evidence.audit_log import EventEffect, Query, Question
from gate.evidence.aws.cloudtrail.effect import can_change, event_effect
from gate.evidence.aws.cloudtrail.records import TrailRecord, at, each_element, shared_steps, sighting, succeeded
from gate.evidence.aws.locations import CloudLocation
from gate.findings.compare.walk import RULE, differing_attributes
from gate.findings.drift.differences import Difference
from gate.model.paths import Names, parse_names, values_at
from gate.model.plan import Values
from gate.model.report import Sighting
from gate.model.times import read_time


class _Watch(NamedTuple):
    """One kind of event, and the questions that wait for it, by the names of their resources."""

    source: str
    write: Write
    shared: list[str]
    by_name: dict[tuple[str, ...], list[tuple[Query, Question]]]


class Sieve:
    """A filter that hands each event to the questions that it has an effect on.

    First `ask` every question, then `offer` every event. `automation` holds the patterns of the principals that are not
    people.
    """

    def __init__(self, automation: Sequence[str]) -> None:
        self._automation = automation
        self._watches: dict[str, dict[int, _Watch]] = defaultdict(dict)

    def ask(self, question: Question, location: CloudLocation) -> None:
        """Give the question its queries and start to watch for their events, or mark it as hopeless."""
        resource, difference, catalog = question.inquiry.resource, question.difference, audit_catalog()
        audited = catalog.types.get(resource.type)
        writes = _writes(resource.type, difference.attribute.names if difference else None)
        if not audited or not writes:
            question.hopeless = "The catalog knows no CloudTrail event that makes this change."
            return
        if question.before is None:
            question.hopeless = (
                "The plan has no timestamp, so no event is known to precede it. Use Terraform 1.5 or later."
            )
            return
        values = resource.live or resource.recorded
        for write in writes:
            service = write.service or audited.service
            region = catalog.regions.get(service) or location.region
            if not location.account or not region:
                question.hopeless = "The plan does not say which account and region the resource is in."
                return
            query = Query(location.account, region, write.event)
            question.queries.append(query)
            source = f"{catalog.sources.get(service, service)}.amazonaws.com"
            watches = self._watches[write.event]
            if id(write) not in watches:
                watches[id(write)] = _watch(source, write)
            watch = watches[id(write)]
            own = ({name for field in fields for name in _own_names(values, field)} for fields in write.names.values())
            for name in product(*own):
                watch.by_name[name].append((query, question))

    def offer(self, whole: TrailRecord) -> None:
        """Add the event to each question that it has an effect on. Failed and read-only calls are dropped."""
        name = whole.get("eventName")
        for watch in self._watches[name].values() if isinstance(name, str) and name in self._watches else ():
            write, time = watch.write, read_time(whole.get("eventTime"))
            if not time or whole.get("eventSource") != watch.source or not succeeded(whole):
                continue
            for record in each_element(whole, watch.shared):
                for question in dict.fromkeys(_questions_about(record, watch)):
                    if effect := _effect_on(record, write, question):
                        _keep(question, sighting(record, time, self._automation), effect)


def _watch(source: str, write: Write) -> _Watch:
    selectors = [*write.names, *write.only_if, *filter(None, [write.block])]
    values = [path for paths in (write.sets, write.adds, write.removes, write.changes) for path in paths.values()]
    return _Watch(source, write, shared_steps(selectors, values), defaultdict(list))


@cache
def _writes(type: str, names: Names | None) -> list[Write]:
    """Return the writes that can change this attribute, or without `names`, whether the resource exists.

    It is cached, so that every resource of a type gets the same objects and they share their watches.
    """
    audited = audit_catalog().types.get(type)
    listed = audited.writes if audited else ()
    return _existence_writes(listed) if names is None else [write for write in listed if can_change(write, names)]


def _existence_writes(writes: Sequence[Write]) -> list[Write]:
    """Return the writes that delete a resource, and those that would bring one of the same name back."""
    deleting = [write for write in writes if write.deletes]
    restoring = [
        Write(other + write.event.removeprefix(verb), write.names, service=write.service)
        for write in deleting
        for verb, others in audit_catalog().opposites.items()
        if write.event.startswith(verb)
        for other in others
    ]
    return [*deleting, *restoring, *(write for write in writes if not write.deletes and can_change(write, (RULE,)))]


def _effect_on(record: TrailRecord, write: Write, question: Question) -> EventEffect | None:
    resource = question.inquiry.resource
    if question.difference:
        return event_effect(record, write, resource, question.difference)
    if write.deletes or not can_change(write, (RULE,)):
        return EventEffect("makes" if write.deletes else "undoes")
    # A resource that is one rule is gone when its traffic is revoked, whatever the call says of its id.
    lost = [
        Difference(attribute, edit, edit.severity)
        for attribute in differing_attributes(resource.knowledge, resource.recorded, {}, {})
        if attribute.path == RULE
        for edit in attribute.edits(resource.knowledge, attribute.recorded, attribute.live)
    ]
    return next(filter(None, (event_effect(record, write, resource, difference) for difference in lost)), None)


def _keep(question: Question, seen: Sighting, effect: EventEffect) -> None:
    if question.since and seen.time < question.since:
        return
    key = seen.event_id or seen
    if key not in question.seen or question.seen[key][1].kind == "may":
        question.seen[key] = seen, effect


def _questions_about(record: TrailRecord, watch: _Watch) -> Iterator[Question]:
    for path, wanted in watch.write.only_if.items():
        if wanted.lower() not in ([str(value).lower() for value in _flat(at(record, path))] or [""]):
            return
    identity = record.get("userIdentity")
    account = record.get("recipientAccountId") or (identity.get("accountId") if isinstance(identity, dict) else None)
    location = account, record.get("awsRegion")
    for name in product(*(_names(at(record, path)) for path in watch.write.names)):
        yield from (question for query, question in watch.by_name.get(name, ()) if query[:2] == location)


def _own_names(values: Values, field: str) -> set[str]:
    names = _names(values_at(values, parse_names(field.removesuffix("/"))))
    return {name.rpartition("/")[2] for name in names} if field.endswith("/") else names


def _flat(values: Iterable[Any]) -> list[Any]:
    return [
        item
        for value in values
        for item in (value if isinstance(value, list) else [value])
        if item not in (None, "", {})
    ]


def _names(values: Iterable[Any]) -> set[str]:
    return {str(item).lower() if isinstance(item, bool) else str(item) for item in _flat(values)}
