"""Works out what an event that the catalog knows did to the differences of one attribute. It does no I/O.

Terms:

- A difference is one way in which an attribute's live value departs from the recorded one.
- An entry is one member of a collection, such as a network rule. Each entry that came or went is a difference.
- A write is the catalog's description of one kind of event (gate/catalog/cloudtrail.py).
- An event effect is what gate/evidence/audit_log.py lists, such as `makes`. An event that has nothing to do with the
  difference has none.

match.py has already checked that the call succeeded and that it names the resource. The first rule that fits decides:

1. An event about the other direction of traffic, or about another named block, has no effect.
2. An event that gives the attribute a value (`sets` or `fixes`) makes the difference if that agrees with the live value
   (gate/evidence/agreement.py). Any other value undoes it, unless the change waits for a maintenance window.
3. An event that adds or removes this entry or tag (`adds` or `removes`) makes the difference if it leaves the entry as
   it is live, and undoes it otherwise.
4. For an event that `changes` the attribute, the general rules look for the value in the request.
5. If an event has no value to compare, but its response numbers the version that it made, that number decides. The only
   version after the recorded one makes the difference, and the recorded one or an older one undoes it.

Example: a security group admits port 22 from 0.0.0.0/0 live, and the state has no such rule.

- AuthorizeSecurityGroupIngress for port 22 from 0.0.0.0/0 makes the difference (rule 3).
- RevokeSecurityGroupIngress for the same traffic undoes it (rule 3).
- AuthorizeSecurityGroupIngress for port 23 has no effect, because it names another entry.
- AuthorizeSecurityGroupEgress for port 22 has no effect, because it is about the other direction.
"""

from collections.abc import Sequence
from typing import Any

from gate.catalog.cloudtrail import Write
from gate.evidence import agreement
from gate.evidence.audit_log import INCLUDES, MAKES, MAY, UNDOES, EventEffect
from gate.evidence.aws.cloudtrail.general import Effects, effects_of_request, tag_pairs
from gate.evidence.aws.cloudtrail.records import TrailRecord, at, plain, plain_request
from gate.evidence.aws.cloudtrail.rules import LoggedRules, rule_of
from gate.evidence.aws.cloudtrail.subjects import Subject
from gate.evidence.fields import words
from gate.findings.compare.values import elements, is_empty
from gate.findings.compare.walk import AttributeValues
from gate.findings.drift.differences import Difference
from gate.findings.resource import Resource
from gate.model.paths import Names, bracketed, parse_names, values_at


def can_change(write: Write, names: Names) -> bool:
    """Return whether this kind of event can change the attribute at all."""
    return any(contains(path, names) for path in write.attributes)


def contains(attribute: str, names: Names) -> bool:
    path = parse_names(attribute)
    return names[: len(path)] == path


def catalog_effects(
    record: TrailRecord, write: Write, subject: Subject, resource: Resource, differences: Sequence[Difference]
) -> Effects:
    """Return what the event did to each difference of one attribute that is no network rule."""
    effects = _effects_by_value(record, write, subject, resource, differences)
    for name, path in write.sets.items():
        if name.endswith("version") and path.startswith("response."):
            numbered = _effect_of_version(resource.recorded.get(name), resource.live.get(name), at(record, path))
            is_the_number = differences[0].attribute.names == (name,)
            return [numbered if is_the_number or effect == MAY else effect for effect in effects]
    return effects


def _effect_of_version(recorded: Any, live: Any, logged: list[Any]) -> EventEffect:
    if not logged or not all(isinstance(number, int) for number in (recorded, live, *logged)) or live <= recorded:
        return MAY
    return UNDOES if logged[0] <= recorded else MAKES if logged[0] == live == recorded + 1 else MAY


def _effects_by_value(
    record: TrailRecord, write: Write, subject: Subject, resource: Resource, differences: Sequence[Difference]
) -> Effects:
    attribute, nothing = differences[0].attribute, [None] * len(differences)
    if write.block and not _names_block(at(record, write.block), attribute, resource):
        return nothing
    for pattern, path in write.sets.items():
        if contains(pattern, attribute.names) and ((values := at(record, path)) or write.whole):
            if parse_names(pattern) != attribute.names:
                return _effects_within(record, write, pattern, path, subject, resource, differences)
            given = list(map(plain, values)) if not isinstance(values[0] if values else None, dict) else values
            return _effects_of_setting(record, given or [write.defaults.get(pattern)], resource, differences)
    for pattern, text in write.fixes.items():
        if contains(pattern, attribute.names):
            return agreement.effects_of_value(text or None, resource, differences)
    for pattern, step in write.steps.items():
        if contains(pattern, attribute.names):
            numbers = isinstance(attribute.live, int) and isinstance(attribute.recorded, int)
            fits = numbers and attribute.live - attribute.recorded == step
            return [EventEffect("makes", only_once=True) if fits else MAY]
    effects: Effects = nothing
    for listed, adding in ((write.adds, True), (write.removes, False)):
        for path in (path for pattern, path in listed.items() if contains(pattern, attribute.names)):
            found = _effects_on_entries(at(record, path), write, adding, differences)
            effects = [effect or other for effect, other in zip(effects, found, strict=True)]
    for pattern, path in write.changes.items():
        if not any(effects) and contains(pattern, attribute.names) and (not path or write.whole or at(record, path)):
            effects = _effects_within(record, write, pattern, path, subject, resource, differences)
    return [
        None if write.only_adds and is_empty(difference.edit.new) else effect
        for effect, difference in zip(effects, differences, strict=True)
    ]


def effect_on_rule(
    logged: LoggedRules, missed: LoggedRules, write: Write, verb: str, difference: Difference
) -> EventEffect | None:
    """Return what an event that `adds`, `removes` or `describes` these rules did to one rule that differs.

    `missed` has the rules that the response calls unknown: a revocation succeeds even for a rule that is not there.
    """
    edit = difference.edit
    if not (rule := rule_of(edit)) or write.event.endswith("Ingress" if rule.egress else "Egress"):
        return None
    gained = not is_empty(edit.new)
    if gained and not is_empty(edit.old):
        if verb == "removes" or (note := logged.note_of(rule)) is None:
            return None
        return MAKES if edit.key[1] == (rule, note) else UNDOES if edit.only_describes else MAY
    if verb == "describes" or rule in missed:
        return None
    if rule in logged:
        makes = (verb == "adds") == gained
        return EventEffect("makes", only_once=not write.replaces, is_origin=not write.replaces) if makes else UNDOES
    # An ACL has one entry for each number.
    return (UNDOES if gained else MAKES) if write.replaces and rule.order in logged.numbers else None


def _effects_within(
    record: TrailRecord,
    write: Write,
    pattern: str,
    path: str,
    subject: Subject,
    resource: Resource,
    differences: Sequence[Difference],
) -> Effects:
    """Leave it to the general rules to find the attribute's value, in the part of the request that has it."""
    operation = subject.service.operation(write.operation or write.event)
    request = plain_request(record)
    if path and not (differences[0].attribute.control and {"label", "statementId"}.intersection(request)):
        values = list(map(plain, at(record, path)))
        block, _, name = pattern.rpartition(".")
        # The path leads either to the attribute or to the block around it.
        key = block if block and words(name).isdisjoint(words(path.rpartition(".")[2])) else pattern
        request = {key: values if values[1:] else values[0] if values else None}
    effects = effects_of_request(request, operation, subject, resource, differences, "bears")
    return effects or [MAY] * len(differences)


def _effects_of_setting(
    record: TrailRecord, values: list[Any], resource: Resource, differences: Sequence[Difference]
) -> Effects:
    attribute = differences[0].attribute
    in_several_blocks = len(list(values_at(resource.live, attribute.names))) > 1
    if values[1:] and (in_several_blocks or not (isinstance(attribute.live, list) or differences[0].edit.entry)):
        effects = agreement.effects_of_one_among(values, resource, differences)
    else:
        effects = agreement.effects_of_value(values if values[1:] else values[0], resource, differences)
    if values[1:] and agreement.has_other_block(plain_request(record), resource, attribute):
        effects = [INCLUDES if effect == MAKES else effect for effect in effects]
    # A change that waits for a maintenance window is not live yet, and takes nothing back.
    if at(record, "applyImmediately") == [False]:
        return [None if effect.kind == "undoes" else effect for effect in effects]
    # An autoscaler moves a count without any event. So another value proves nothing, and the same is no restatement.
    if resource.knowledge.autoscaled(attribute.names):
        return [EventEffect(effect.kind, only_once=effect == MAKES) for effect in effects]
    return effects


def _names_block(labels: list[Any], attribute: AttributeValues, resource: Resource) -> bool:
    """Return whether one of the event's `labels` names the block that the attribute is in."""
    listed = [block for side in (resource.recorded, resource.live) for block in elements(side.get(attribute.names[0]))]
    if keyed := attribute.path.partition('["')[2]:
        # An event can give the id of a block whose key is another of its values, as with a volume and its device.
        keys = (key for block in listed if _has_id_among(labels, block) for key in block.values())
        return any(f'["{keyed}'.startswith(bracketed(str(label))) for label in (*labels, *keys))
    # A list of one block has no key in its path, and nor has a block that came or went.
    own = [
        block for side in (attribute.recorded, attribute.live) for block in elements(side) if isinstance(block, dict)
    ]
    return any(isinstance(block, dict) and label in block.values() for block in own or listed for label in labels)


def _has_id_among(labels: list[Any], block: Any) -> bool:
    return isinstance(block, dict) and any(name.endswith("_id") and value in labels for name, value in block.items())


def _effects_on_entries(values: list[Any], write: Write, adding: bool, differences: Sequence[Difference]) -> Effects:
    attribute = differences[0].attribute
    if not differences[0].edit.entry and len(attribute.names) == 2 and not attribute.control:
        tags = dict(tag_pairs(values))
        return [agreement.effect_on_tag(tags, each, adding=adding, whole=write.whole) for each in differences]
    effects = agreement.effects_of_entries(values, differences, adding=adding)
    if not write.replaces:
        return effects
    # An entry that is put in another's place explains the loss of that one too.
    lost = [difference for difference in differences if is_empty(difference.edit.new)]
    if not lost:
        return [None if effect == MAKES else effect for effect in effects]
    gave_way = (MAKES if len(lost) == 1 else MAY) if MAKES in effects else None
    return [
        effect or (gave_way if is_empty(difference.edit.new) else None)
        for effect, difference in zip(effects, differences, strict=True)
    ]
