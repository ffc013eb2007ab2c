"""Matches Azure's records to the resources that they name, by whole segments of the resource id. It does no I/O.

A record can name the resource itself, a child such as one rule of a group, or a parent that holds the resource.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from gate.evidence.agreement import Spellings
from gate.evidence.audit_log import MAKES, MAY, OMITS, PERHAPS, UNDOES, DriftQuestion, Query, Search
from gate.evidence.azure.calls import effective, joined
from gate.evidence.azure.records import Record, read_record, segments
from gate.evidence.fields import labelled
from gate.evidence.rest.subject import DELETES, Outcome, Subject, note
from gate.evidence.rest.vocabulary import attribute_like
from gate.evidence.rest.writes import NOBODY, Body, Segments, Verb, Write, objects, verb_of
from gate.findings.compare.values import elements

# Resource Manager's names for attributes that the words of their names do not lead to.
_RENAMED = {
    "account_kind": "kind",
    "account_replication_type": "sku.name",
    "account_tier": "sku.name",
    "address_space": "addressSpace.addressPrefixes",
    "admin_enabled": "adminUserEnabled",
    "allow_nested_items_to_be_public": "allowBlobPublicAccess",
    "azuread_administrator": "administrator",
    "container_access_type": "publicAccess",
    "dns_servers": "dhcpOptions.dnsServers",
    "login_username": "login",
    "network_rules": "networkAcls",
    "object_id": "sid",
    "service_plan_id": "serverFarmId",
    "shared_access_key_enabled": "allowSharedKeyAccess",
    "size": "hardwareProfile.vmSize",
    "storage_account_type": "sku.name",
}
_SITE_PARTS = {"web": "siteConfig", "appsettings": "appSettings"}
_ONLY_CHILD = ("default", "current", "activedirectory")
_LIST_VERBS: dict[str, Verb] = {"add": "add", "replace": "add", "remove": "remove"}
_TAG_VERBS: dict[str, Verb] = {"merge": "add", "delete": "remove"}
_TAGS = ("providers", "microsoft.resources", "tags", "default")
_MOVE = "/moveresources/action"
_NOT_IN_THE_LOG = (
    "The resource has no Resource Manager id, and the Activity Log records only calls to Resource Manager."
)


class _Resource(Subject):
    """A subject with its id. Some Terraform resources, such as associations, are only a part of what their id names."""

    def __init__(self, questions: Sequence[DriftQuestion]) -> None:
        super().__init__(questions, _RENAMED)
        first, _, second = str(self.values.get("resource_manager_id") or self.values.get("id")).partition("|")
        self.path, self.label = segments(first), ""
        if self.resource.type == "azurerm_monitor_diagnostic_setting":
            self.path += ("providers", "microsoft.insights", "diagnosticsettings", second.lower())
        elif "objectid" in self.path:
            self.path, self.label = self.path[: self.path.index("objectid")], str(self.values.get("object_id"))
        ids = {name: segments(value) for name, value in self.values.items() if name.endswith("_id") and value}
        own = ("resource_manager_id", "resource_id", "role_definition_resource_id")
        self.is_part = any(path == self.path and name not in own for name, path in ids.items())
        self.linked = ["/" + "/".join(path) for path in ids.values() if path != self.path and path[:1] == self.path[:1]]
        self.records: list[Record] = []


class AzureSieve:
    """A filter that keeps the records about the resources in question. `ask`, then `offer`, and last `finish`."""

    def __init__(self, automation: Sequence[str]) -> None:
        self._automation = automation
        self._at: dict[Segments, list[_Resource]] = defaultdict(list)
        self._below: dict[Segments, list[_Resource]] = defaultdict(list)

    def ask(self, questions: Sequence[DriftQuestion]) -> None:
        subject = _Resource(questions)
        path = subject.path
        if path[:1] not in (("subscriptions",), ("providers",)) or not path[1:]:
            for question in questions:
                question.hopeless = _NOT_IN_THE_LOG
            return
        subscription = path[1] if path[0] == "subscriptions" else ""
        for question in questions:
            question.queries.append(
                Query(subscription, "".join(path[3:4]) if path[2:3] == ("resourcegroups",) else "", "")
            )
        self._at[path].append(subject)
        for length in range(4, len(path), 2):
            self._below[path[:length]].append(subject)

    def offer(self, item: Body) -> str | None:
        """Keep a record if it is about a subject, and return its day. It raises ValueError if it is not whole."""
        record = read_record(item, self._automation)
        if record is None:
            return None
        path = record.path[:-4] if record.path[-4:] == _TAGS else record.path
        takes_away = record.operation.lower().endswith(("delete", _MOVE))
        below = (each for each in self._below.get(path, ()) if takes_away or len(each.path) == len(path) + 2)
        above = (
            each
            for length in range(len(path) + 1)
            if "providers" not in path[length:]
            for each in self._at.get(path[:length], ())
        )
        for subject in (*above, *below):
            subject.records.append(record._replace(path=path))
        return record.sighting.time.date().isoformat()

    def finish(self, search: Search) -> None:
        for subject in (each for subjects in self._at.values() for each in subjects):
            note(subject.questions, _outcomes(subject), search)


def _outcomes(subject: _Resource) -> Iterator[Outcome]:
    """Yield what each call and each change did. Where both tell of one write, the change says what it altered."""
    calls = list(joined(record for record in subject.records if record.before is None))
    callers: dict[str, list[Record]] = defaultdict(list)
    for call in calls:
        callers[call.correlation].append(call)
    told: dict[tuple[str, DriftQuestion], bool] = {}
    for change in (record for record in subject.records if record.before is not None):
        earlier = [each for each in callers[change.correlation] if change.correlation and each.stage != "failure"]
        if len({each.sighting.principal for each in earlier}) == 1 and earlier[0].sighting.principal != NOBODY:
            # The two logs name a service principal by different ids.
            own = earlier[0].sighting
            time = own.time if not earlier[1:] else change.sighting.time
            change = change._replace(
                sighting=replace(change.sighting, principal=own.principal, actor=own.actor, time=time)
            )
        for outcome in _of_record(subject, change):
            key = change.correlation, outcome.question
            if change.correlation and change.path == subject.path:
                told[key] = told.get(key, False) or outcome.effect not in (None, PERHAPS, MAY)
            yield outcome
    for call in effective(calls):
        for outcome in _of_record(subject, call):
            known = told.get((call.correlation, outcome.question))
            if known is None or (not known and outcome.effect in (None, UNDOES)):
                yield outcome
            elif not known:
                # Resource Graph saw no such change, but it does not follow every property.
                yield outcome._replace(effect=outcome.effect if call.path != subject.path else PERHAPS)


def _of_record(subject: _Resource, record: Record) -> Iterable[Outcome]:
    if record.operation.lower().endswith(_MOVE):
        return _of_move(subject, record)
    write = _as_write(record, subject)
    if write is None:
        return ()
    outcomes = _of_write(subject, record, write)
    if write.verb != "delete" or not record.found_nothing:
        return outcomes
    # Some services give the same answer when they do delete something.
    return (each._replace(effect=MAY) if each.effect in (MAKES, DELETES) else each for each in outcomes)


def _of_move(subject: _Resource, record: Record) -> Iterable[Outcome]:
    """Return what moving some of a group's resources did. A resource gets a new id, so Terraform finds it gone."""
    write = Write(record.sighting, "delete", finished=record.stage == "success")
    if not subject.is_gone or record.path == subject.path:
        return ()
    if record.body is None:
        return subject.everywhere(write, PERHAPS)
    moved = map(segments, elements(record.body.get("resources")))
    return subject.everywhere(
        write, MAKES if any(path and subject.path[: len(path)] == path for path in moved) else None
    )


def _of_write(subject: _Resource, record: Record, write: Write) -> Iterable[Outcome]:
    if len(record.path) < len(subject.path):
        return _of_parent(subject, write)
    if subject.is_part and write.topic != "tags" and (write.verb != "delete" or write.topic):
        return _of_whole(subject, write)
    return subject.outcomes(write)


def _as_write(record: Record, subject: _Resource) -> Write | None:
    """Return what the record did to the resource or its parent, or None if it is a read or about something else."""
    body, finished = record.body, record.stage == "success"
    if record.before is not None:
        if record.path[len(subject.path) :]:
            # A child's fields are not the resource's own, and the change does not give all of them.
            return _on_child(
                Write(record.sighting, verb_of(record.operation) or "other"), record.path[len(subject.path) :], subject
            )
        if record.operation == "update":
            return Write(record.sighting, "update", body, before=record.before)
        return Write(record.sighting, "delete" if record.operation == "delete" else "create")
    namespace, *types, last = record.operation.split("/") if "/" in record.operation else ("", "")
    name = types.pop() if last.lower() == "action" and types else last
    types = list(segments("/".join(types)))
    if (namespace.lower(), types) == ("microsoft.resources", ["tags"]):
        return _on_tags(record, name) if record.path == subject.path else None
    verb = verb_of("write" if name.lower() == "write" else name if not name.isupper() else _first_word(name))
    if verb is None or not types or namespace.lower() not in (*record.path, "microsoft.resources"):
        return None
    if verb == "update" and name.lower() != "write":
        verb = "other"
    is_put = record.is_put or "location" in (body or ())
    write = Write(record.sighting, verb, body, whole=is_put, finished=finished)
    # Some children are logged under the id of their parent.
    child = record.path[len(subject.path) :] + (() if types[-1] in record.path[-2:] else (types[-1], "default"))
    if last.lower() == "action" and verb != "use":
        return None if child or verb != "other" else write._replace(body=None, topic="" if name.islower() else name)
    if child and len(record.path) < len(subject.path):
        return None
    return _on_child(write, child, subject) if child else write


def _first_word(name: str) -> str:
    """Return the verb with which an action's name in capitals starts."""
    starts = (name[:length].lower() for length in range(len(name), 2, -1))
    return next((start for start in starts if verb_of(start) != "other"), name)


def _on_tags(record: Record, name: str) -> Write | None:
    finished = record.stage == "success"
    if name.lower() == "delete":
        return Write(record.sighting, "update", {"tags": {}}, "tags", whole=True, finished=finished)
    body = record.body or {}
    verb = _TAG_VERBS.get(str(body.get("operation")).lower(), "update")
    tags = {"tags": body["tags"]} if "tags" in body else None
    return (
        Write(record.sighting, verb, tags, "tags", whole=verb == "update", finished=finished) if verb_of(name) else None
    )


def _on_child(write: Write, child: Segments, subject: _Resource) -> Write | None:
    if len(child) != 2 or write.verb == "use":
        return None
    kind, name = child
    if kind == "config":
        return write._replace(topic=_SITE_PARTS.get(name) or attribute_like(name, subject.values), whole=name != "web")
    topic = attribute_like(kind, subject.values)
    if name in _LIST_VERBS:
        return write._replace(topic=topic, verb=_LIST_VERBS[name], whole=False)
    return write._replace(topic=topic, entry=None if name in _ONLY_CHILD else name, whole=False)


def _of_parent(subject: _Resource, write: Write) -> Iterable[Outcome]:
    if write.verb == "delete":
        return subject.everywhere(write, MAKES if subject.is_gone else UNDOES)
    kind, name = subject.path[-2:]
    # A write of a network resource can replace its children, such as a group's rules, along with it.
    holds_children = "microsoft.network" in subject.path and "dnszones" not in "".join(subject.path)
    if write.verb != "update" or write.topic or not holds_children:
        return ()
    if write.body is None:
        return subject.everywhere(write, MAY)
    listed = [value for key, value in write.body.items() if key.lower() == kind]
    if write.before is not None or not listed:
        return subject.everywhere(write, PERHAPS if listed or write.whole else None)
    own = [block for block in objects(listed[0]) if str(block.get("name")).lower() == name]
    if subject.is_part and own:
        return _of_whole(subject, write._replace(body=own[0], whole=True))
    if own:
        return subject.outcomes(write._replace(body=own[0], whole=True))
    return subject.everywhere(write, MAKES if subject.is_gone else UNDOES)


def _of_whole(subject: _Resource, write: Write) -> Iterable[Outcome]:
    """Return what a write did to a Terraform resource that is only a part of the Azure resource."""
    if write.verb in ("use", "other") or write.entry:
        return ()
    if write.body is None:
        return subject.everywhere(write, MAY)
    if subject.label:
        blocks = labelled(write.body, subject.label)
        if not blocks or write.before is not None:
            has_list = any(key.lower() == "accesspolicies" for key in write.body) and not write.topic
            lacks = MAKES if subject.is_gone else UNDOES
            return subject.everywhere(write, None if not has_list else lacks if write.before is None else MAY)
        if write.verb == "remove":
            return subject.everywhere(write, DELETES if subject.is_gone else MAY)
        return subject.outcomes(write._replace(verb="update", body=blocks[0], topic=""))
    if not subject.is_gone:
        return subject.outcomes(write)
    now, was = Spellings(write.body), Spellings(write.before)
    if not subject.linked:
        return subject.everywhere(write, PERHAPS)
    if all(link in now for link in subject.linked):
        return subject.everywhere(write, UNDOES)
    if write.before is not None:
        return subject.everywhere(write, MAKES if any(link in was for link in subject.linked) else None)
    return subject.everywhere(write, None if write.topic or write.body.keys() <= {"tags", "location"} else OMITS)
