"""Matches CloudTrail events to the questions that they can answer, and drops all other events.

An event goes first to the catalog's writes, and then to the general rules for the attributes that those left open.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby, product
from typing import Any
from urllib.parse import unquote

from gate.catalog.cloudtrail import Write, audit_catalog
from gate.evidence.audit_log import MAKES, PERHAPS, UNDOES, DriftQuestion, EventEffect, Query, Question
from gate.evidence.aws.cloudtrail import general
from gate.evidence.aws.cloudtrail.effect import can_change, catalog_effects, contains, effect_on_rule
from gate.evidence.aws.cloudtrail.operations import READS, Service, service, service_of, unversioned
from gate.evidence.aws.cloudtrail.records import (
    TrailRecord,
    at,
    each_element,
    location,
    shared_steps,
    sighting,
    succeeded,
    without_failed_items,
    without_input_wrapper,
)
from gate.evidence.aws.cloudtrail.rules import LoggedRules, keys_of, rule_of
from gate.evidence.aws.cloudtrail.subjects import SCOPES, Call, Subject, logged_keys, own_keys
from gate.evidence.aws.locations import CloudLocation
from gate.evidence.fields import leaves, words
from gate.findings.compare.changed import differing_attributes
from gate.findings.compare.values import embedded_json, is_empty
from gate.findings.compare.walk import RULE
from gate.findings.drift.differences import Difference
from gate.findings.resource import Resource
from gate.model.paths import Names, parse_names, values_at
from gate.model.plan import Values
from gate.model.times import read_time

_Place = tuple[str, str]
_Found = Iterator[tuple[Question, EventEffect | None]]
# A request with no more values than this says one thing, so nobody sends it only to restate that.
_FEW_VALUES = 4
_WORD = re.compile(r"[a-z0-9]+")


class _Group:
    """The questions about one attribute of one resource or, without differences, about the resource's deletion."""

    def __init__(self, subject: Subject, questions: Sequence[DriftQuestion]) -> None:
        self.subject, self.questions, self.resource = subject, questions, questions[0].inquiry.resource
        self.differences = [question.difference for question in questions if question.difference]
        self.attribute = self.differences[0].attribute if self.differences else None
        self.writes = _writes(subject.type, self.attribute.names if self.attribute else None)
        # The network rules that differ, each with its question.
        rules = self.differences if self.attribute and general.is_network(self.attribute) else ()
        pairs = (
            zip(questions, rules, strict=False) if self.attribute else product(questions, _lost_rules(self.resource))
        )
        self.rules = list(pairs)
        self.gained, self.lost = (
            [question for question, rule in self.rules if is_empty(getattr(rule.edit, side))] for side in ("old", "new")
        )
        for question in self.lost:
            question.long_shots = self.lost[0].long_shots


class _Watch:
    """One of the catalog's writes, and what waits for it, by cloud location and by the names of the resources."""

    def __init__(self, write: Write, owner: Service) -> None:
        self.write, self.service = write, owner
        selectors = [*write.names, *write.also, *write.only_if, *filter(None, [write.block])]
        values = [path for paths in (write.sets, write.adds, write.removes, write.changes) for path in paths.values()]
        self.shared = shared_steps(selectors, values)
        self.groups: dict[Hashable, list[_Group]] = defaultdict(list)
        # Network rules wait under their traffic too. One of their groups stands for all that have the same name.
        self.rules: dict[Hashable, list[tuple[_Group, DriftQuestion, Difference]]] = defaultdict(list)
        self.readers: dict[Hashable, Resource] = {}

    def add(self, group: _Group, place: _Place) -> set[str]:
        """Let the group wait for this write. Return its resource's names, or the empty one if the write needs none."""
        values = group.resource.live or group.resource.recorded
        own = [_own_names(values, fields, self.service.name) for fields in self.write.names.values()]
        for name in product([place], *own):
            if self.write.deletes or not group.rules or not _rule_paths(self.write, group.rules[0][1]):
                self.groups[name].append(group)
                continue
            self.readers.setdefault(name, group.resource)
            for question, difference in group.rules:
                for key in keys_of(rule) if (rule := rule_of(difference.edit)) else ():
                    self.rules[name, key].append((group, question, difference))
        return set[str]().union(*own) if own else {""}


class Sieve:
    """A filter that hands each event to the questions that it has an effect on.

    First `ask` every question, then `offer` every event. `automation` holds the patterns of the principals that are not
    people.
    """

    def __init__(self, automation: Sequence[str]) -> None:
        self._automation = automation
        self._watches: dict[str, dict[int, _Watch]] = defaultdict(dict)
        self._groups: dict[Subject, list[_Group]] = {}
        # By cloud location and name. A resource that needs no name is under the empty one.
        self._subjects: dict[tuple[_Place, str], list[Subject]] = defaultdict(list)
        self._services: dict[str, set[Service]] = defaultdict(set)
        self._places: list[tuple[_Group, _Place]] = []
        self._events: dict[Hashable, tuple[list[str], list[str]]] = {}
        self._last_words: set[str] = set()
        # The sources of which an event can count without naming anything.
        self._nameless: set[str] = set()

    def ask(self, questions: Sequence[DriftQuestion], where: CloudLocation, partition: str) -> None:
        """Give one resource's questions their queries and start to watch for events, or mark them as hopeless."""
        resource = questions[0].inquiry.resource
        arn = str((resource.live or resource.recorded).get("arn"))
        owner = service_of(resource.type, "".join(arn.split(":")[2:3]))
        region = owner and (owner.home_region(partition) or where.region)
        if not owner or not where.account or not region or questions[0].before is None:
            for question in questions:
                question.hopeless = _why_hopeless(owner, question)
            return
        changed = words(*(name for each in questions if each.difference for name in each.difference.attribute.names))
        subject, place = (
            Subject(resource.type, owner, (resource.recorded, resource.live), changed),
            (where.account, region),
        )
        by_attribute = groupby(questions, key=lambda question: question.difference and question.difference.attribute)
        self._groups[subject] = [_Group(subject, list(own)) for _, own in by_attribute]
        identity = [key for value in subject.identity.values() for key in own_keys(value, owner.name)]
        for key in (*subject.keys, *subject.id_parts[-1:], *identity, *[""] * subject.is_single):
            self._subjects[place, key].append(subject)
            self._expect([key], owner)
        for group in self._groups[subject]:
            self._places.append((group, place))
            for write in group.writes:
                watch = self._watch(write, service(write.service) if write.service else owner)
                self._expect(watch.add(group, place), watch.service)
            events = [write.event for write in group.writes] or self._operations(group)[0]
            for question in group.questions:
                question.queries += (Query(*place, event) for event in events)
        for source in owner.sources:
            self._services[source].add(owner)

    def widen(self) -> None:
        """Give each question the queries for all other events that could bear on it.

        Files hold every event, so this is only for a log that must be asked for each kind. A question that seems to
        have its answer needs them too, because one of them would make that answer ambiguous.
        """
        for group, place in self._places:
            listed = catalog_events(group.subject.type) if group.writes else {}
            events = (event for events in self._operations(group) for event in events if event not in listed)
            queries = [query for event in events if (query := Query(*place, event)) not in group.questions[0].queries]
            for question in group.questions:
                question.queries += queries

    def offer(self, record: TrailRecord) -> None:
        """Add the event to each question that it has an effect on. Failed and read-only calls are dropped."""
        source, event = str(record.get("eventSource")), str(record.get("eventName"))
        if source not in self._services or not succeeded(record) or not self._may_name_any(record, source):
            return
        if not (time := read_time(record.get("eventTime"))):
            return
        place = location(record)
        call = Call(without_failed_items(without_input_wrapper(record)), place[0])
        named = self._named(call, source, place)
        watches = (
            watch for watch in self._watches.get(unversioned(event), {}).values() if source in watch.service.sources
        )
        found = [pair for watch in watches for pair in _by_catalog(call, watch, place, named) if pair[1]]
        answered = {question for question, _ in found}
        found += (pair for subject in named for pair in self._by_general_rules(call, subject, answered) if pair[1])
        if found:
            seen, many = sighting(record, time, self._automation), _sends_much(call)
            alone = len({question for question, _ in found}) == 1 and _is_all_that_changed(found[0][0], call)
            for question, effect in found:
                assert effect
                sent_along = (many or effect.sent_along) and not effect.only_once
                question.note(seen, effect._replace(sent_along=sent_along, alone=alone))

    def _may_name_any(self, record: TrailRecord, source: str) -> bool:
        """Return False if the event lacks the last word of every watched name. This cheap test drops most events."""
        if source in self._nameless:
            return True
        text = str([record.get(part) for part in ("requestParameters", "responseElements", "resources")]).lower()
        return not self._last_words.isdisjoint(_WORD.findall(f"{text} {unquote(text)}" if "%" in text else text))

    def _expect(self, names: Iterable[str], owner: Service) -> None:
        """Let the events of a service through that have one of these names, or all of them if a name has no word."""
        for name in names:
            if found := _WORD.findall(name.lower()):
                self._last_words.add(found[-1])
            else:
                self._nameless |= owner.sources

    def _operations(self, group: _Group) -> tuple[list[str], list[str]]:
        key = group.subject.type, group.attribute and group.attribute.names
        if key not in self._events:
            self._events[key] = _general_events(group)
        return self._events[key]

    def _watch(self, write: Write, owner: Service) -> _Watch:
        for source in owner.sources:
            self._services[source].add(owner)
        if id(write) not in self._watches[unversioned(write.event)]:
            self._watches[unversioned(write.event)][id(write)] = _Watch(write, owner)
        return self._watches[unversioned(write.event)][id(write)]

    def _named(self, call: Call, source: str, place: _Place) -> list[Subject]:
        """Return the resources that the event names, by the general rules."""
        named: list[Subject] = []
        for owner in self._services[source]:
            if (operation := owner.operation(call.event)).verb not in READS:
                keys = {"", *(key for _, text in call.names for key in logged_keys(text, owner.name, call.account))}
                subjects = {subject for key in keys for subject in self._subjects.get((place, key), ())}
                named += (each for each in subjects if each.service is owner and each.is_named_by(call, operation))
        return named

    def _by_general_rules(self, call: Call, subject: Subject, answered: set[Question]) -> _Found:
        event = unversioned(call.event)
        listed = [name for name, known in catalog_events(subject.type).items() if unversioned(known) == event]
        is_listed, operation = bool(listed), subject.service.operation(listed[0] if listed else event)
        for group in self._groups[subject]:
            own = [write for write in group.writes if unversioned(write.event) == event]
            # The catalog has said all about such an event, even where it gave no effect.
            if (is_listed and group.rules) or any(write.only_if or write.block or write.deletes for write in own):
                continue
            if not answered.isdisjoint(group.questions):
                continue
            if not group.attribute:
                yield group.questions[0], general.effect_on_existence(call, operation, subject)
                continue
            known: general.Known = "nothing" if not is_listed else "both" if group.writes else "event"
            effects = general.general_effects(call, operation, subject, group.resource, group.differences, known)
            yield from zip(group.questions, effects, strict=True)


def _why_hopeless(owner: Service | None, question: Question) -> str:
    if not owner:
        return "The catalog knows no CloudTrail event that makes this change."
    if question.before is None:
        return "The plan has no timestamp, so no event is known to precede it. Use Terraform 1.5 or later."
    return "The plan does not say which account and region the resource is in."


def _sends_much(call: Call) -> bool:
    values = [value for _, value in leaves(call.request)]
    return len(values) > _FEW_VALUES or any(embedded_json(value) is not None for value in values)


def _is_all_that_changed(question: Question, call: Call) -> bool:
    """Return whether the call can have changed nothing but this difference, not even what the policy suppresses."""
    if not isinstance(question, DriftQuestion) or not question.difference or question.inquiry.differences[1:]:
        return False
    resource = question.inquiry.resource
    changed = differing_attributes(resource.knowledge, resource.recorded, resource.live, resource.live)
    if sum(not resource.knowledge.read_only(attribute.names) for attribute in changed) > 1:
        return False
    # The state lacks the tags that the provider is told to ignore.
    sent = [value for key, value in call.request.items() if words("tag") <= words(key) and value]
    known = {key for name in ("tags", "tags_all") for key in resource.live.get(name) or ()}
    return all(key in known for key, _ in general.tag_pairs(sent))


def _general_events(group: _Group) -> tuple[list[str], list[str]]:
    """Return the events that the general rules find likely for the group, and those that they find possible."""
    likely, possible = general.operations_for(group.subject, group.attribute)
    if group.writes:
        return likely, possible
    # Lambda and S3 give some events another name than their operation's.
    events = catalog_events(group.subject.type)
    return [events.get(name, name) for name in likely or possible], [events.get(name, name) for name in possible]


@cache
def catalog_events(type: str) -> dict[str, str]:
    """Return the names of the events that the catalog has for a type, by operation."""
    audited = audit_catalog().types.get(type)
    return {write.operation or write.event: write.event for write in (audited.writes if audited else ())}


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
    # One event can serve both to delete and to create, as for DNS records.
    both = {write.event for write in deleting if write.only_if}
    rest = (
        write
        for write in writes
        if not write.deletes and (can_change(write, (RULE,)) or (write.event in both and write.whole and write.only_if))
    )
    # Where one event fits two of these, the later one decides.
    return [*deleting, *restoring, *rest]


def _lost_rules(resource: Resource) -> list[Difference]:
    """Return what a resource that is one network rule has lost: it is gone when that traffic is revoked."""
    return [
        Difference(attribute, edit, edit.severity)
        for attribute in differing_attributes(resource.knowledge, resource.recorded, {}, {})
        if attribute.path == RULE
        for edit in attribute.edits(resource.knowledge, attribute.recorded, attribute.live)
    ]


def _rule_paths(write: Write, difference: Difference) -> list[tuple[str, str]]:
    """Return what the write does to this attribute's rules, each with the path at which it has them."""
    ways = {"adds": write.adds, "removes": write.removes, "describes": write.describes}
    names = difference.attribute.names
    return [(verb, path) for verb, paths in ways.items() for pattern, path in paths.items() if contains(pattern, names)]


def _by_catalog(call: Call, watch: _Watch, place: _Place, named: Sequence[Subject]) -> _Found:
    write = watch.write
    for record in each_element(call.record, watch.shared):
        if not all(_is_one_of(at(record, path), wanted) for path, wanted in write.only_if.items()):
            continue
        names = list(product([place], *(_logged_names(record, path, watch, call, named) for path in write.names)))
        for group in dict.fromkeys(group for name in names for group in watch.groups.get(name, ())):
            if all(
                _is_one_of(at(record, path), group.subject.values.get(field) or "")
                for path, field in write.also.items()
            ):
                if group.attribute:
                    effects = catalog_effects(record, write, group.subject, group.resource, group.differences)
                    effects = [effect and effect._replace(sent_along=write.whole) for effect in effects]
                    yield from zip(group.questions, effects, strict=True)
                else:
                    yield group.questions[0], EventEffect("makes", only_once=True) if write.deletes else UNDOES
        for name in (name for name in names if name in watch.readers):
            yield from _on_rules(record, watch, name)


def _on_rules(record: TrailRecord, watch: _Watch, name: Hashable) -> _Found:
    write, resource = watch.write, watch.readers[name]
    fields, own_id = resource.knowledge.rule_fields, resource.live.get("id")
    missed = LoggedRules(at(record, "response.unknownIpPermissionSet"), fields, own_id)
    ways = {"adds": write.adds, "removes": write.removes, "describes": write.describes}
    for verb, path in {(verb, path) for verb, paths in ways.items() for path in paths.values()}:
        logged = LoggedRules(at(record, path), fields, own_id)
        for group, question, difference in (entry for key in logged.keys for entry in watch.rules.get((name, key), ())):
            effect = effect_on_rule(logged, missed, write, verb, difference)
            if write.replaces and not logged.numbers and None in difference.edit.key:
                yield from _with_replaced(group, question, effect)
            else:
                yield question, effect


def _with_replaced(group: _Group, question: Question, effect: EventEffect | None) -> _Found:
    """Yield the effects of putting a rule in the place of another, which the event does not name."""
    if effect == MAKES and group.lost:
        yield question, effect
        yield group.lost[0], PERHAPS if group.lost[1:] else MAKES
    elif effect == UNDOES and len(group.gained) == 1:
        yield from ((question, effect), (group.gained[0], effect))
    elif effect != MAKES:
        # If no rule gave way, the event only restated this one, as when its description is edited.
        yield question, effect


def _logged_names(record: TrailRecord, path: str, watch: _Watch, call: Call, named: Sequence[Subject]) -> set[str]:
    """Return the keys of the names at a path, or of the resource that the event names in another way."""
    values = _flat(at(record, path))
    if not values and (watch.service.name, path) == ("eks", "clusterName"):
        # EKS logs a cluster that is in the request's URL as `name`.
        values = _flat(at(record, "name"))
    if not values and path.lower() in SCOPES and path != "qualifier" and len(watch.write.names) > 1:
        values = ["default"]
    if not values and len(watch.write.names) == 1:
        key = path.rpartition(".")[2].lower()
        values = [text for steps, text in call.names_in_response if steps[-1].lower() == key][:1] or [
            subject.values.get(field) for subject in named for field in watch.write.names[path] if _uses(subject, watch)
        ]
    return {key for text in map(_text, _flat(values)) for key in logged_keys(text, watch.service.name, call.account)}


def _uses(subject: Subject, watch: _Watch) -> bool:
    audited = audit_catalog().types.get(subject.type)
    return audited is not None and watch.write in audited.writes


def _is_one_of(values: list[Any], wanted: str) -> bool:
    given = [str(value).lower() for value in _flat(values)] or [""]
    return any(text in given for text in str(wanted).lower().split(" or "))


def _own_names(values: Values, fields: Sequence[str], owner: str) -> set[str]:
    names = (
        str(name).rpartition("/")[2] if field.endswith("/") else name
        for field in fields
        for name in _flat(values_at(values, parse_names(field.removesuffix("/"))))
    )
    return {key for name in names for key in own_keys(name, owner)}


def _text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _flat(values: Iterable[Any]) -> list[Any]:
    return [
        item
        for value in values
        for item in (value if isinstance(value, list) else [value])
        if item not in (None, "", {})
    ]
