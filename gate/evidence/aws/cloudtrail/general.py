"""The general rules: what an event did to a resource, going by the words in the operation's name and in its fields.

They cover what no entry of the catalog does, and do no I/O. subjects.py has already checked that the event names the
resource. For an attribute, the first rule that fits decides:

1. A tagging call adds or removes tags, and does nothing else.
2. Deleting the resource undoes every difference. A call that only uses or copies the resource has no effect.
3. A field that is named like the attribute gives its value, or the entries that are added or removed.
4. `EnableX` and `DisableX` turn X on and off, and `DeleteX` clears it.
5. A `Put` that could have had the field, and has not, may have cleared it.
6. A call has no effect if its name or all of its fields are about the resource's other attributes.
7. Any other call may have made the change, and is a candidate.
"""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, Literal

from gate.catalog.cloudtrail import audit_catalog
from gate.evidence import agreement
from gate.evidence.agreement import Spellings
from gate.evidence.audit_log import INCLUDES, MAKES, MAY, OMITS, PERHAPS, UNDOES, EventEffect
from gate.evidence.aws.cloudtrail.operations import ADDS, CREATES, DELETES, READS, REMOVES, TURNS, Operation, Service
from gate.evidence.aws.cloudtrail.subjects import Call, Subject
from gate.evidence.fields import Field, Words, as_switch, find_field, labelled, nodes, split, stems, words
from gate.findings.compare.values import elements, embedded_json, is_empty
from gate.findings.compare.walk import AttributeValues
from gate.findings.drift.differences import Difference
from gate.findings.resource import Resource
from gate.model.paths import parse_names

Effects = Sequence[EventEffect | None]
# How much the catalog knows: not the event, the event but not the attribute, or both.
Known = Literal["nothing", "event", "both"]

# Verbs of calls that use a resource, or make something else from it, unless their object is the attribute.
_USES = frozenset(
    split(
        "send publish invoke generate encrypt decrypt re sign reboot receive purge export execute upload "
        "initiate complete abort poll assume start stop cancel retire "
        "failover switchover restart refresh notify record submit"
    )
) | (CREATES - {"import", "register", "restore"})
# What a resource holds, as against how it is set up.
_CONTENTS = frozenset(
    stems("object item record message image event data metric stream snapshot grant invalidation value")
)
_ABOUT_THE_CALL = words("apply immediately force overwrite if match expected revision")
_SORTS = words("type mode")
_TAG_FIELDS = {"key", "value", "resourceid", "resourcetype", "propagateatlaunch"}
_LAST_LABEL = re.compile(r'(.*)\[("(?:[^"\\]|\\.)*")\](.*)', re.DOTALL)


def is_tag(attribute: AttributeValues) -> bool:
    return attribute.names[0] in ("tags", "tags_all") and len(attribute.names) == 2


def is_network(attribute: AttributeValues) -> bool:
    return attribute.control is not None and attribute.control.judge == "network"


def tag_pairs(value: Any) -> Iterator[tuple[str, Any]]:
    """Yield each tag's key and value. Tags come as a map, as a list of keys and values, or as a list of keys."""
    if isinstance(value, list):
        for item in value:
            yield from tag_pairs(item)
    elif isinstance(value, dict):
        fields = {name.lower().removeprefix("tag"): item for name, item in value.items()}
        if "key" in fields and fields.keys() <= _TAG_FIELDS:
            yield str(fields["key"]), fields.get("value")
        else:
            for key, item in value.items():
                yield from tag_pairs(item) if isinstance(item, dict | list) else [(key, item)]
    elif isinstance(value, str):
        yield value, None


def effect_on_existence(call: Call, operation: Operation, subject: Subject) -> EventEffect | None:
    """Return what the event did to a resource that is gone: `makes` if it deleted or renamed it."""
    is_own = operation.noun == subject.noun
    if _deletes(operation, subject):
        return EventEffect("makes", only_once=True)
    if is_own and operation.verb in ("update", "modify", "rename"):
        names = (value for key, value in call.request.items() if _is_new_name(key, subject))
        if any(not subject.has_name(name, call) for name in names):
            return EventEffect("makes", only_once=True)
    if is_own and operation.verb in (*CREATES, "put", "enable"):
        return UNDOES
    takes_away = operation.verb in (*REMOVES, "disable") and not operation.is_tagging
    is_another = not is_own and operation.noun in subject.service.kinds
    return PERHAPS if takes_away and not is_another and words(operation.object) <= subject.words else None


def general_effects(
    call: Call,
    operation: Operation,
    subject: Subject,
    resource: Resource,
    differences: Sequence[Difference],
    known: Known,
) -> Effects:
    """Return what the event did to each difference of one attribute, by the rules at the top of this module."""
    attribute, nothing = differences[0].attribute, [None] * len(differences)
    creates = operation.verb in CREATES and operation.noun == subject.noun
    if is_tag(attribute):
        return (
            [_effect_on_tag(call, operation, difference) for difference in differences]
            if operation.is_tagging
            else nothing
        )
    if operation.noun == subject.noun and _deletes(operation, subject):
        return [UNDOES] * len(differences)
    is_copy = creates and not subject.is_single and not subject.is_made_by(call, operation)
    if is_copy or (not creates and _is_harmless(operation, subject, attribute)):
        return nothing
    request, explained = _unexplained(call, subject, attribute)
    if effects := effects_of_request(request, operation, subject, resource, differences, known):
        return effects
    if creates:
        return nothing
    cleared = is_empty(attribute.live) and not _seems_to_hold(request, attribute)
    if (takes := _field(operation.blank, operation, subject, attribute)) and takes.sure:
        replaces = operation.verb == "put" or operation.name in _whole(subject.type)
        if replaces and cleared:
            return [OMITS] * len(differences)
        return [PERHAPS if known != "both" and (cleared or replaces) else None] * len(differences)
    if known == "both" or (explained and not request) or _is_about_another(operation, subject, attribute):
        return nothing
    # Adding or removing a member seldom changes a number or a switch. What the resource is a group of, such as a target
    # group's targets, can only change a collection.
    of_members = operation.noun < subject.noun and not isinstance(attribute.live, list | dict)
    beside = operation.verb in ADDS | REMOVES and (of_members or isinstance(attribute.live, int | float))
    return [MAY if known == "nothing" and not beside else PERHAPS if request else None] * len(differences)


def effects_of_request(
    request: Any,
    operation: Operation,
    subject: Subject,
    resource: Resource,
    differences: Sequence[Difference],
    known: Known | Literal["bears"],
) -> Effects | None:
    """Compare the request with the attribute (rules 3 and 4), or return None if it has nothing to compare.

    With `bears`, the catalog says that this event changes this attribute.
    """
    attribute, count = differences[0].attribute, len(differences)
    is_about = known == "bears" or _is_about(operation, subject, attribute)
    if is_about and (effects := _effects_of_statement(request, operation, resource, differences)):
        return effects
    field = _field(request, operation, subject, attribute)
    # The values in such a request say what ends, and not what is set.
    takes_away = operation.verb in (*REMOVES, "disable", "stop", "deactivate")
    by_entry = all(difference.edit.entry for difference in differences) and embedded_json(attribute.live) is None
    if by_entry and not is_network(attribute) and (effects := _effects_of_edits(request, subject, differences)):
        return effects
    if operation.verb in ("enable", "disable") and by_entry and field and field.sure:
        adding = TURNS[operation.verb] != ("disabled" in split(attribute.names[-1]))
        return agreement.effects_of_entries(field.values, differences, adding=adding)
    if operation.verb in ADDS | REMOVES and by_entry and operation.noun != subject.noun:
        if field and (field.sure or is_about) and not is_network(attribute):
            return agreement.effects_of_entries(field.values, differences, adding=operation.verb in ADDS)
    elif field and not takes_away and (effects := _of_field(field, request, resource, differences, known)):
        return effects
    if not is_about or known == "both":
        return None
    if operation.verb in TURNS and as_switch(attribute.live) is not None:
        return [MAKES if as_switch(attribute.live) == TURNS[operation.verb] else UNDOES] * count
    if operation.verb in (*REMOVES, "disable") and _topic(operation, subject) and not (by_entry and request):
        return [MAKES if is_empty(attribute.live) else UNDOES] * count
    if known != "bears":
        return None
    if operation.verb in REMOVES:
        return [MAY if is_empty(difference.edit.new) else None for difference in differences]
    has_content = bool(Spellings(request).texts or len(list(nodes(request))) > 1) and operation.verb not in ADDS
    cleared = has_content and is_empty(attribute.live) and not _seems_to_hold(request, attribute)
    return [OMITS if cleared else MAY] * count


def operations_for(subject: Subject, attribute: AttributeValues | None) -> tuple[list[str], list[str]]:
    """Return the operations that are named like a change to this attribute, and all others that could be one.

    Without an attribute, they are those that delete the resource and those that bring it back.
    """
    likely, possible = list[str](), list[str]()
    for operation in _writes(subject.service):
        is_own = operation.noun == subject.noun
        if attribute is None:
            fits, could = _deletes(operation, subject), is_own and operation.verb in ("update", "modify")
            fits = fits or (is_own and operation.verb in (*CREATES, "put"))
        elif is_tag(attribute):
            fits, could = operation.is_tagging, False
        elif _is_harmless(operation, subject, attribute) or (is_own and operation.verb in DELETES):
            continue
        else:
            fits = _is_about(operation, subject, attribute)
            could = not _is_about_another(operation, subject, attribute)
        if (fits or could) and subject.could_be_named_by(operation):
            field = attribute and _field(operation.blank, operation, subject, attribute)
            (likely if fits or (field and field.sure) else possible).append(operation.name)
    return likely, possible


@cache
def _writes(service: Service) -> list[Operation]:
    return [operation for operation in service.operations.values() if operation.verb not in READS]


@cache
def _catalogued(service: Service) -> frozenset[str]:
    """Return the operations that the catalog knows for any type of this service."""
    entries = (entry for entry in audit_catalog().types.values() if entry.service == service.name)
    return frozenset(
        name for entry in entries for write in entry.writes for name in (write.event, write.operation or "")
    )


@cache
def _whole(type: str) -> frozenset[str]:
    """Return the operations that, as the catalog says, replace all of this type's configuration."""
    audited = audit_catalog().types.get(type)
    return frozenset(write.operation or write.event for write in (audited.writes if audited else ()) if write.whole)


def _deletes(operation: Operation, subject: Subject) -> bool:
    if subject.type.endswith(("_association", "_attachment")) and operation.verb in ("disassociate", "detach"):
        return words(operation.object) <= subject.words
    if operation.verb == "cancel":
        return bool(operation.object) and subject.type.endswith("_".join(("", *split(operation.object))))
    if operation.verb == "disable":
        return subject.is_single and operation.noun == subject.noun
    # What has no name of its own goes with what it is part of.
    is_part = not (subject.values.get("name") or subject.values.get("arn"))
    is_whole = is_part and operation.noun in subject.service.kinds and operation.noun < set(stems(subject.type))
    return operation.verb in DELETES and (operation.noun == subject.noun or is_whole)


def _deletes_a_kind(operation: Operation, subject: Subject) -> bool:
    """Return whether the operation deletes something that the service makes as a thing of its own."""
    return operation.verb in DELETES and operation.noun in subject.service.kinds


def _is_new_name(key: str, subject: Subject) -> bool:
    return split(key)[:1] == ("new",) and split(key)[-1] in ("name", "identifier", "id") and words(key) <= subject.words


def _topic(operation: Operation, subject: Subject) -> Words:
    """Return the words that say which part of the resource an operation is about."""
    return words(operation.object) - subject.words - words("resource")


def _is_about(operation: Operation, subject: Subject, attribute: AttributeValues) -> bool:
    topic, own = _topic(operation, subject), words(*attribute.names) - subject.words
    if operation.verb in TURNS and not topic:
        return not own or attribute.names == ("desired_state",)
    # `StartImageScan` does not set `scan_on_push`, and `DeleteApp` does not clear `app_network_access_type`.
    ends_a_part = operation.verb == "stop" or _deletes_a_kind(operation, subject)
    acts_on_another = operation.verb == "start" or (ends_a_part and words(attribute.names[0]) != topic)
    if acts_on_another and words(attribute.names[-1]) - topic - subject.words - _SORTS:
        return False
    return bool(topic and own) and (
        topic <= own or (own <= topic and not _is_about_another(operation, subject, attribute))
    )


def _is_about_another(operation: Operation, subject: Subject, attribute: AttributeValues) -> bool:
    """Return whether the operation's name says that it changes another attribute, or another type of resource."""
    topic, own = _topic(operation, subject), words(*attribute.names) - subject.words
    closest = max((len(topic & words(name)) for name in subject.values if name != attribute.names[0]), default=0)
    if topic & own:
        return closest > len(topic & own) or (topic < own and _deletes_a_kind(operation, subject))
    is_known = operation.name in _catalogued(subject.service) or operation.noun in subject.service.kinds
    return bool(closest) or (bool(topic) and is_known)


def _is_harmless(operation: Operation, subject: Subject, attribute: AttributeValues) -> bool:
    stores = operation.verb in ("put", "delete") and operation.noun <= _CONTENTS - subject.noun
    if operation.verb in READS or operation.is_tagging or stores:
        return True
    topic = _topic(operation, subject)
    only_uses = operation.verb in _USES - CREATES - {"stop"}
    if (topic & words(*attribute.names) and not only_uses) or _is_about(operation, subject, attribute):
        return False
    contents = (operation.noun & _CONTENTS) - subject.noun - subject.words - set(stems(" ".join(attribute.names)))
    return operation.verb in _USES or bool(contents) or (operation.verb in TURNS and not topic)


def _unexplained(call: Call, subject: Subject, attribute: AttributeValues) -> tuple[dict[str, Any], bool]:
    """Return the fields that neither name the resource nor are other attributes, and whether there were any such."""
    own = words(attribute.names[0]) - subject.words
    others = {words(name) - subject.words for name in subject.values} - {own, frozenset()}
    naming = {
        key
        for key, value in call.request.items()
        if any(isinstance(item, str) and subject.has_name(item, call) for item in elements(value))
    }
    # Beside the resource's id, its live name is a value that the call sets.
    if attribute.names == ("name",) and len(naming) > 1:
        naming -= {key for key in naming if call.request[key] == attribute.live}
    fields = {
        key: value
        for key, value in call.request.items()
        if key not in naming and not (words(key) and words(key) <= _ABOUT_THE_CALL)
    }
    rest = {key: value for key, value in fields.items() if words(key) - subject.words not in others}
    return rest, len(rest) < len(fields)


def _field(request: Any, operation: Operation, subject: Subject, attribute: AttributeValues) -> Field | None:
    """Find the attribute in the request. If it is in a block with a label, only that block is searched."""
    like = attribute.recorded if attribute.live in (None, (), "", []) else attribute.live
    like, names, topic = (None if like == () else like), attribute.names, _topic(operation, subject)
    found = _LAST_LABEL.fullmatch(attribute.path)
    if found and (label := json.loads(found[2])) not in names and request is not operation.blank:
        request, names, topic = labelled(request, label), parse_names(found[3]), frozenset()
        if not names:
            return Field(request, sure=True) if request else None
    return find_field(request, names, like, subject.words, topic)


def _effects_of_edits(request: Any, subject: Subject, differences: Sequence[Difference]) -> Effects | None:
    """Return the effects of fields such as `AddSubnetIds` and `rolesToRemove`, or None if the request has none."""
    own, effects = words(differences[0].attribute.names[-1]), None
    for path, value in nodes(request):
        ends = {*split(path[-1])[:1], *split(path[-1])[-1:]}
        verbs = ends & {"add", "remove"}
        if verbs and (said := words(path[-1]) - words(*verbs)) & own and said ^ own <= subject.words:
            found = agreement.effects_of_entries(value, differences, adding="add" in verbs)
            effects = [new or old for new, old in zip(found, effects or found, strict=True)]
    return effects


def _of_field(
    field: Field, request: Any, resource: Resource, differences: Sequence[Difference], known: str
) -> list[EventEffect] | None:
    attribute = differences[0].attribute
    has_blocks = any(isinstance(item, dict) for side in (attribute.recorded, attribute.live) for item in elements(side))
    if field.values[1:] and not has_blocks:
        effects = agreement.effects_of_one_among(field.values, resource, differences)
    else:
        effects = agreement.effects_of_value(
            field.values if field.values[1:] else field.values[0], resource, differences
        )
    if agreement.has_other_block(request, resource, attribute):
        effects = [INCLUDES if effect == MAKES else effect for effect in effects]
    if field.sure:
        # A guess at the field is no ground for saying that the sources disagree.
        return [EventEffect(effect.kind) for effect in effects]
    # A field whose name agrees only in part counts if its value is one that would not agree by chance.
    telling = any(len(text) > 3 and text != "true" for text in Spellings(attribute.live).texts)
    agrees = all(effect.kind in ("makes", "includes") for effect in effects)
    if known == "bears" and (telling or has_blocks) and not is_empty(attribute.live):
        return [EventEffect(effect.kind) for effect in effects]
    return effects if agrees and (telling or field.likely) and known != "both" else None


def _seems_to_hold(request: Any, attribute: AttributeValues) -> bool:
    """Return whether the request has the recorded value somewhere, so that it may not have been left out after all."""
    texts, logged = Spellings(attribute.recorded).texts - {"true"}, Spellings(request)
    return bool(texts) and all(text in logged for text in texts)


def _effect_on_tag(call: Call, operation: Operation, difference: Difference) -> EventEffect | None:
    for key, value in call.request.items():
        if words("tag") <= words(key):
            said = {operation.verb, *split(key)}
            adding = said.isdisjoint(("untag", "remove", "delete", "keys"))
            if effect := agreement.effect_on_tag(dict(tag_pairs(value)), difference, adding=adding, whole=False):
                return effect
    return None


def _effects_of_statement(
    request: Any, operation: Operation, resource: Resource, differences: Sequence[Difference]
) -> Effects | None:
    """Return the effects of a call that adds or removes one statement of a policy, which it names by its Sid."""
    attribute = differences[0].attribute
    fields = {key.lower(): value for key, value in request.items()} if isinstance(request, dict) else {}
    label = fields.get("label") or fields.get("statementid")
    if not label or not attribute.control or attribute.control.judge != "policy":
        return None
    recorded, live = (_statements(side) for side in (attribute.recorded, attribute.live))
    kept, now = (
        [entry for entry in side if (entry.get("Sid") == label) == own]
        for side, own in ((recorded, False), (live, True))
    )

    def keys(statements: list[dict[str, Any]]) -> set[object]:
        policy = json.dumps({"Version": "2012-10-17", "Statement": statements})
        return {edit.key for edit in attribute.edits(resource.knowledge, attribute.recorded, policy)}

    lost = keys(kept)
    gained = keys([*recorded, *now])
    asked = [
        fields.get(name) for name in ("awsaccountids", "awsaccountid", "principal", "actions", "actionname", "action")
    ]
    parts = {part for text in Spellings(now).texts for part in (text, *text.split(":"))}
    adds_it = operation.verb not in REMOVES and Spellings(asked).texts <= parts
    on_lost, on_gained = (MAKES if operation.verb in REMOVES else None), (MAKES if adds_it else UNDOES)
    return [
        on_gained if edit.key in gained else on_lost if edit.key in lost else None
        for edit in (d.edit for d in differences)
    ]


def _statements(policy: Any) -> list[dict[str, Any]]:
    document = embedded_json(policy)
    listed = elements(document.get("Statement")) if isinstance(document, dict) else []
    return [entry for entry in listed if isinstance(entry, dict)]
