"""Matches the entries of Cloud Audit Logs to the resources that they name. It does no I/O."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from gate.evidence.audit_log import MAKES, MAY, UNDOES, DriftQuestion, Query, Search
from gate.evidence.fields import split, words
from gate.evidence.google.entries import Entry, masked, read_entry
from gate.evidence.google.iam import access_outcomes, iam_outcomes
from gate.evidence.google.names import IAM_TYPE, Name, is_of_service, names_of, parse
from gate.evidence.rest.subject import Outcome, Subject, note
from gate.evidence.rest.vocabulary import attribute_like, fields
from gate.evidence.rest.writes import Body, Segments, Write, as_object, objects, verb_of
from gate.findings.compare.values import elements, is_empty
from gate.model.plan import Plan

# The API's names for attributes that the words of their names do not lead to.
_RENAMED = {"permissions": "includedPermissions", "attached_disk": "disk"}
_NAMELESS = "The plan does not say by which name and in which project Google Cloud's audit log knows this resource."


class _Resource(Subject):
    def __init__(self, questions: Sequence[DriftQuestion]) -> None:
        super().__init__(questions, _RENAMED)
        self.names = names_of(self.resource.type, self.values)
        self.is_grant = IAM_TYPE.fullmatch(self.resource.type) is not None
        self.calls: list[tuple[Entry, Segments, Name]] = []


class GoogleSieve:
    """A filter that keeps the entries about the resources in question. `ask`, then `offer`, and last `finish`."""

    def __init__(self, automation: Sequence[str], plans: Mapping[str, Plan]) -> None:
        self._automation = automation
        # A grant on a bucket does not say which project the bucket is in.
        buckets = (
            row.before() for plan in plans.values() for row in plan.changes if row.type == "google_storage_bucket"
        )
        self._bucket_projects = {each.get("name"): each.get("project") for each in buckets if each}
        self._subjects: list[_Resource] = []
        self._at: dict[Segments, list[tuple[_Resource, Name]]] = defaultdict(list)
        self._below: dict[Segments, list[tuple[_Resource, Name]]] = defaultdict(list)
        # Whether each long operation failed. Its last entry need not name the resource.
        self._ended: dict[str, bool] = {}

    def ask(self, questions: Sequence[DriftQuestion]) -> None:
        subject = _Resource(questions)
        names = [name for name in subject.names if name.is_beside(name)]
        for question in questions:
            question.hopeless = None if names else _NAMELESS
            question.queries += dict.fromkeys(map(self._query, names))
        self._subjects.append(subject)
        for name in names:
            self._at[name.path].append((subject, name))
            for length in range(2, len(name.path), 2):
                self._below[name.path[:length]].append((subject, name))

    def offer(self, item: Body) -> str | None:
        """Keep an entry if it is about a subject, and return its day. It raises ValueError if it is not whole."""
        entry = read_entry(item, self._automation)
        if entry is None:
            return None
        if entry.operation and entry.is_last:
            self._ended[entry.operation] = entry.failed
        for part, logged in _named(entry) if verb_of(entry.method.rpartition(".")[2]) else ():
            path = logged.path
            near = (
                *self._at.get(path, ()),
                *self._below.get(path, ()),
                *(self._at.get(path[:-2], ()) if path[2:] else ()),
            )
            found = {subject: name for subject, name in near if name.is_beside(logged)}
            for subject, name in found.items():
                if is_of_service(subject.resource.type, name, entry.service):
                    subject.calls.append((part, path, name))
        return entry.sighting.time.date().isoformat()

    def finish(self, search: Search) -> None:
        for subject in self._subjects:
            note(subject.questions, self._outcomes(subject), search)

    def _query(self, name: Name) -> Query:
        """Return the log that has the resource's events, and the part of its name by which to ask for them."""
        if name.path[:1] in (("folders",), ("organizations",)):
            return Query("/".join(name.path[:2]), "", name.path[1])
        own = "".join(name.path[1:2])
        known = self._bucket_projects.get(own) if name.path[:1] == ("buckets",) else None
        project = min(name.projects, key=str.isdecimal, default=known)
        return Query(f"projects/{project}" if project else "", "", own)

    def _outcomes(self, subject: _Resource) -> Iterator[Outcome]:
        started = {entry.operation for entry, _, _ in subject.calls if entry.operation and entry.is_first}
        for entry, path, name in subject.calls:
            if not (entry.failed or self._ended.get(entry.operation) or (entry.is_last and entry.operation in started)):
                write = _as_write(entry, path)._replace(finished=not entry.operation or entry.operation in self._ended)
                yield from _of_write(subject, write, entry, path, name)


def _named(entry: Entry) -> Iterator[tuple[Entry, Name]]:
    """Yield each name that the entry gives for what it wrote, with the entry as it bears on that."""
    labels, request = entry.labels, entry.request or {}
    location = labels.get("zone") or labels.get("location") or labels.get("region")
    name = parse(entry.name, labels.get("project_id"), location)
    *service, collection, last = ["", *entry.method.split(".")]
    if entry.method.endswith("dns.changes.create") and "change" in request:
        yield from _record_sets(entry, name)
    elif service[1:] and last[:1].islower() and name.path[1:] and not _is_collection(collection, name.path):
        # Cloud SQL logs what is done to a database or a user under the name of its instance.
        body = as_object(request.get("body"))
        own = request.get("name") or request.get("database") or body.get("name") or ""
        yield entry, name._replace(path=(*name.path, collection.lower(), str(own).lower()))
    elif entry.name:
        yield entry, name
    if name.path[:1] == ("serviceaccounts",) and labels.get("email_id") not in (None, *name.path):
        yield entry, name._replace(path=(name.path[0], str(labels["email_id"]).lower(), *name.path[2:]))


def _is_collection(collection: str, path: Segments) -> bool:
    """Return whether a method's collection, such as `regionDisks`, is the one that the path ends in."""
    return any(collection.lower().endswith(step) for step in path[-3:-1]) or "rrsets" in path


def _record_sets(entry: Entry, zone: Name) -> Iterator[tuple[Entry, Name]]:
    """Yield one change to a DNS zone as a write of each record set. To replace one, a change deletes and adds it."""
    change = as_object((entry.request or {}).get("change"))
    parts = {
        (str(each.get("name")).lower(), str(each.get("type")).lower()): entry._replace(method=method, request=each)
        for key, method in (("deletions", "delete"), ("additions", "update"))
        for each in objects(change.get(key))
    }
    return ((part, zone._replace(path=(*zone.path[:2], "rrsets", *key))) for key, part in parts.items())


def _as_write(entry: Entry, path: Segments) -> Write:
    method = entry.method.rpartition(".")[2]
    first, *rest = split(method) or ("",)
    verb = verb_of(method) or "other"
    kind, noun = (re.sub("(ies|ys|s|y)$", "", "".join(steps)) for steps in (path[-2:-1], rest))
    # Either can be the longer: `DeleteLogMetric` is about `metrics/NAME`.
    is_own = kind and noun and (kind.endswith(noun) or noun.endswith(kind)) and "iam" not in rest
    topic = "" if is_own or rest in (["project"], ["folder"]) else "_".join(rest)
    body = entry.request
    if first in ("enable", "disable"):
        if entry.service == "serviceusage":
            return Write(entry.sighting, "delete" if first == "disable" else "create")
        return Write(entry.sighting, "update", {"enabled": first == "enable"}, topic)
    if verb == "other":
        return Write(entry.sighting, verb, body, topic)
    kept = masked(body) if body else None
    if topic == "labels" and body:
        body = {"labels": body.get("labels") or body.get("resourceLabels") or {}}
    is_put = method == "update" and entry.service in ("compute", "dns")
    return Write(entry.sighting, verb, kept or body, topic, whole=is_put or topic == "labels")


def _of_write(subject: _Resource, write: Write, entry: Entry, path: Segments, name: Name) -> Iterable[Outcome]:
    sets_policy = words(write.topic) in (words("iam policy"), words("iam permissions"))
    if len(path) < len(name.path) or (subject.is_grant and not sets_policy):
        is_deletion = write.verb == "delete" and not write.topic and len(path) <= len(name.path)
        return subject.everywhere(write, MAKES if subject.is_gone else UNDOES) if is_deletion else ()
    if len(path) > len(name.path):
        part = write._replace(topic=attribute_like(path[-2], subject.values), entry=path[-1] or "?", body=None)
        return () if sets_policy else subject.outcomes(part)
    if subject.is_grant:
        return iam_outcomes(subject, write, entry.details)
    if sets_policy:
        # A dataset's `access` is its policy.
        return access_outcomes(subject, write, entry.details)
    if "metadata" in write.topic:
        return _on_metadata(subject, write, entry)
    if entry.original and write.verb != "delete" and not subject.is_gone:
        return subject.outcomes_from(entry.original, write)
    return subject.outcomes(write)


def _on_metadata(subject: _Resource, write: Write, entry: Entry) -> Iterator[Outcome]:
    """Yield what setting metadata did. Compute Engine logs the keys that changed, and no values."""
    lists = {path[-1]: value for path, value in fields(entry.details) if path[-1].endswith("MetadataKeys")}
    if write.body and not lists and any(key in ("items", "metadata") for key in write.body):
        yield from subject.outcomes(write._replace(whole=True))
        return
    kept = {
        str(key).partition(" ")[0]: not name.startswith("deleted")
        for name, keys in lists.items()
        for key in elements(keys)
    }
    for question in subject.questions:
        names = _attribute(question)
        key = names[1] if names[1:] else subject.values.get("key") or "startup-script"
        if "metadata" not in "".join(names[:1]) and "metadata" not in subject.resource.type:
            continue
        if not lists:
            yield Outcome(question, write, MAY)
        elif key in kept:
            is_absent = question.difference is None or is_empty(question.difference.attribute.live)
            yield Outcome(question, write, UNDOES if kept[key] == is_absent else MAKES if is_absent else MAY)


def _attribute(question: DriftQuestion) -> tuple[str, ...]:
    return question.difference.attribute.names if question.difference else ()
