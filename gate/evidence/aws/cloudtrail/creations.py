"""Finds the events that created resources which no plan holds."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import product

from gate.evidence.audit_log import MAKES, PERHAPS, UNDOES, EventEffect, Query, Question
from gate.evidence.aws.cloudtrail.match import catalog_events
from gate.evidence.aws.cloudtrail.operations import CREATES, DELETES, service_of
from gate.evidence.aws.cloudtrail.records import TrailRecord, location, sighting, succeeded
from gate.evidence.aws.cloudtrail.subjects import Call, Subject, logged_keys
from gate.evidence.aws.inventory.children import permission_id
from gate.evidence.aws.locations import partition_of
from gate.model.inventory import Unmanaged
from gate.model.times import read_time

# Some services answer a repeated create as they did the first, so one that is this much too late made nothing.
_CLOCKS_APART = timedelta(minutes=15)
# The types whose events are not named after them.
_EVENTS = {
    "aws_sns_topic_subscription": ("Subscribe",),
    "aws_lambda_permission": ("AddPermission20150331v2", "RemovePermission20150331v2"),
}


class Creations:
    """A filter that hands each event that creates or deletes a resource to the question of who created it."""

    def __init__(self, automation: Sequence[str]) -> None:
        self._automation = automation
        self._waiting: dict[Query, dict[str, list[tuple[Subject, Unmanaged, Question]]]] = {}
        self._services: dict[Query, set[str]] = defaultdict(set)
        self._children: dict[tuple[Query, str], list[Question]] = defaultdict(list)

    def ask(self, question: Question, resource: Unmanaged) -> None:
        """Give the question its queries and start to watch for their events, or mark it as hopeless."""
        values = {"id": resource.id, "arn": resource.arn}
        if resource.type in _EVENTS:
            question.queries += (Query(resource.account, resource.region, event) for event in _EVENTS[resource.type])
            # A subscription's ARN starts with its topic's.
            topics = [resource.arn.rpartition(":")[0]] if resource.arn else []
            for query, key in product(question.queries, (resource.id, *topics)):
                self._children[query, key].append(question)
            return
        if not (owner := service_of(resource.type)):
            question.hopeless = "The catalog knows no CloudTrail event that creates this."
            return
        subject, events = Subject(resource.type, owner, [values]), catalog_events(resource.type)
        region = owner.home_region(partition_of(values, resource.region)) or resource.region
        for operation in owner.operations.values():
            if operation.noun == subject.noun and operation.verb in CREATES | DELETES:
                query = Query(resource.account, region, events.get(operation.name, operation.name))
                question.queries.append(query)
                self._services[query].add(owner.name)
                for key in subject.keys:
                    self._waiting.setdefault(query, defaultdict(list))[key].append((subject, resource, question))
        if not question.queries:
            question.hopeless = "The catalog knows no CloudTrail event that creates this."

    def widen(self) -> None:
        """Add no further queries, because every event that creates a resource is asked for from the start."""

    def offer(self, record: TrailRecord) -> None:
        query = Query(*location(record), str(record.get("eventName")))
        is_wanted = query in self._waiting or any(query.event in events for events in _EVENTS.values())
        if not is_wanted or not succeeded(record) or not (time := read_time(record.get("eventTime"))):
            return
        call = Call(record, query.account)
        for key, effect in _effects_on_children(call):
            for question in self._children.get((query, key), ()):
                question.note(sighting(record, time, self._automation), effect)
        texts = [text for _, text in (*call.names, *call.names_in_response)]
        keys = {
            key for name in self._services[query] for text in texts for key in logged_keys(text, name, call.account)
        }
        for subject, resource, question in (entry for key in keys for entry in self._waiting[query].get(key, ())):
            operation = subject.service.operation(call.event)
            if record.get("eventSource") in subject.service.sources and subject.is_made_by(call, operation):
                if operation.verb in DELETES:
                    question.note(sighting(record, time, self._automation), UNDOES)
                elif not _is_too_late(time, resource):
                    question.note(sighting(record, time, self._automation), MAKES)


def _effects_on_children(call: Call) -> Iterator[tuple[str, EventEffect]]:
    """Yield the id of the subscription or permission that the call made or removed."""
    source, request = call.record.get("eventSource"), call.request
    if source == "lambda.amazonaws.com" and "statementId" in request:
        id = permission_id(str(request.get("functionName")), request.get("qualifier"), request["statementId"])
        yield id, EventEffect("makes", only_once=True, is_origin=True) if call.event.startswith("Add") else UNDOES
    elif source == "sns.amazonaws.com" and call.event == "Subscribe":
        arn = str(call.response.get("subscriptionArn"))
        # The response has no ARN while the subscription waits to be confirmed.
        yield (arn, MAKES) if arn.startswith("arn:") else (str(request.get("topicArn")), PERHAPS)


def _is_too_late(time: datetime, resource: Unmanaged) -> bool:
    return resource.created is not None and time > resource.created + _CLOCKS_APART
