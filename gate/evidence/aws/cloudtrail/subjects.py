"""Decides whether an event is about a resource, in whichever way its API names it.

An event names a resource if one of its fields has the resource's id, name or ARN under a fitting key, and if every
other name that the operation requires is among the resource's values. The second test tells a stage from its API, and a
table from one of the same name in another database.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple
from urllib.parse import unquote

from gate.catalog.cloudtrail import audit_catalog
from gate.evidence.agreement import Spellings, short_name
from gate.evidence.aws.cloudtrail.operations import DELETES, REMOVES, Operation, Service
from gate.evidence.aws.cloudtrail.records import TrailRecord, plain_request, plain_response
from gate.evidence.fields import Words, leaves, split, stems, words
from gate.model.paths import Names
from gate.model.plan import Values

# The services that ignore letter case in a name.
_CASELESS = frozenset({"iam", "rds", "docdb", "neptune", "elasticache", "redshift", "route53"})
# An id that the cloud made up, which nothing else can have.
_UNIQUE = re.compile(
    r"arn:.*|https://.*|[a-z-]+-([0-9a-f]{8,}|[0-9A-Z]{10,})|[0-9a-f]{8}-[0-9a-f-]{27}|(?=.*\d)[A-Z0-9]{12,}"
)
_SECRET = re.compile(r"arn:[^:]*:secretsmanager:.*:secret:.+-[A-Za-z0-9]{6}")
_PLACE = re.compile(r"\d{12}|[a-z]+(-[a-z]+)+-\d+")
_OWN_FIELDS = ("id", "arn", "name", "url", "identifier", "resource_arn")
# What holds a resource whose name is unique only there. A request that leaves it out means the default.
SCOPES = {"cluster": "cluster", "eventbusname": "event_bus_name", "qualifier": "qualifier"}
_ANY_RESOURCE = words("resource current")
# What responses call the thing that was made.
_DESCRIPTIONS = words("metadata description allocation")


def own_keys(value: Any, service: str) -> set[str]:
    """Return the keys under which a resource's own name is found. `~` marks the short form of its ARN."""
    text = _plain_name(value, service)
    # A secret is also known by its ARN without the random ending, and by the name in that.
    forms = {text, text[:-7]} if _SECRET.fullmatch(text) else {text}
    return {*forms, *(f"~{short}" for form in forms for short in _short_forms(form))}


@lru_cache(maxsize=4096)
def logged_keys(value: str, service: str, account: str) -> set[str]:
    """Return the keys to look up for a name in an event.

    A short name finds an ARN and an ARN finds a short name, but two ARNs must be equal.
    """
    keys = set()
    for text in {_plain_name(value, service), _plain_name(unquote(value), service)}:
        text = text.removeprefix(f"{account}:function:")
        if not text.startswith("arn:"):
            keys |= {text, f"~{text}"}
        else:
            keys |= {text, *(_short_forms(text) if text.split(":")[4:5] in ([account], [""]) else ())}
    return keys


def _short_forms(text: str) -> set[str]:
    short = short_name(text)
    # The name of a role, a user or a policy is unique without its path.
    return {short, short.rpartition("/")[2] if ":iam::" in text else short} if short else set()


def _plain_name(value: Any, service: str) -> str:
    text = str(value).lower() if isinstance(value, bool) or service in _CASELESS else str(value)
    if service == "route53":
        return text.removeprefix("/hostedzone/").replace("\\052", "*").removesuffix(".")
    return text.removesuffix(":*")


class Call:
    """One event, as the general rules read it."""

    def __init__(self, record: TrailRecord, account: str) -> None:
        self.record, self.account, self.event = record, account, str(record.get("eventName"))

    @cached_property
    def request(self) -> dict[str, Any]:
        return plain_request(self.record)

    @cached_property
    def response(self) -> dict[str, Any]:
        return plain_response(self.record)

    @cached_property
    def names(self) -> list[tuple[Names, str]]:
        """Each text near the top of the request that could name something, and the ARNs that the record lists."""
        listed = self.record.get("resources")
        arns = (item.get("ARN") for item in (listed if isinstance(listed, list) else ()) if isinstance(item, dict))
        return [*_texts(self.request), *((("resourceArn",), arn) for arn in arns if isinstance(arn, str))]

    @cached_property
    def names_in_response(self) -> list[tuple[Names, str]]:
        return list(_texts(self.response))


def _texts(fields: dict[str, Any], path: Names = ()) -> Iterator[tuple[Names, str]]:
    """Yield the texts of the two top levels, except a new name that the call gives."""
    for key, value in fields.items():
        for item in () if split(key)[:1] == ("new",) else value if isinstance(value, list) else [value]:
            if isinstance(item, str):
                yield (*path, key), item
            elif isinstance(item, dict) and not path:
                yield from _texts(item, (key,))


class Kind(NamedTuple):
    """What the API calls a resource type."""

    # The object of the operation that deletes one, or of the one that deletes what it is part of.
    noun: Words
    # The words of the noun and of Terraform's type.
    words: Words
    # That operation. The fields that it requires tell one resource from another.
    deletion: Operation


@cache
def kind_of(type: str, service: Service) -> Kind:
    """Find the operation that deletes this type: the catalog's, or else the one whose object has most of its words."""
    own, audited = stems(type)[1:], audit_catalog().types.get(type)

    def ends_with(operation: Operation) -> bool:
        """Return whether the type's last word is the operation's whole object, as `ipset` is `IPSet`."""
        start = "_" if own[1:] else ""
        return (len(operation.noun) > 1 or not start) and type.endswith(start + operation.object.lower())

    # `RemoveUserFromGroup` deletes a membership, and no group.
    is_link = "_in_" in type or type.endswith(("_membership", "_member", "_attachment", "_association"))
    plain_deletion = "Delete" + type.rpartition("_")[2].capitalize()
    has_plain_deletion = plain_deletion in service.operations
    listed = (write for write in (audited.writes if audited else ()) if write.deletes and not write.service)
    named = (service.operation(write.operation or write.event) for write in listed)
    best = next((operation for operation in named if operation.verb in DELETES | REMOVES), None) or max(
        (
            operation
            for operation in service.operations.values()
            if operation.verb in (*DELETES, "disable")
            and operation.noun
            and (is_link or not has_plain_deletion or "from" not in operation.noun)
            and (own[-1] in operation.noun or operation.noun <= set(own) or ends_with(operation))
        ),
        key=lambda op: (
            ends_with(op) * len(op.object),
            len(op.noun.intersection(own)),
            _is_named_after(type, op) * len(op.object),
            own[-1] in op.noun,
            -len(op.noun),
            op.verb == "delete",
        ),
        default=Operation(plain_deletion),
    )
    return Kind(best.noun, words(type.removeprefix("aws_"), best.object), best)


def _is_named_after(type: str, operation: Operation) -> bool:
    """Return whether the type's last words are the operation's whole object, as `ip_set` and `ipset` are `IPSet`."""
    parts = type.split("_")
    return any("".join(parts[start:]) == operation.object.lower() for start in range(1, len(parts)))


class Subject:
    """A resource that events may be about. `sides` are its recorded and live values."""

    def __init__(self, type: str, service: Service, sides: Sequence[Values], changed: Words = frozenset()) -> None:
        self.type, self.service, self._sides, self._changed = type, service, sides, changed
        self.noun, self.words, self._deletion = kind_of(type, service)
        self.values: Values = {name: value for side in sides for name, value in side.items()}
        names = [value for side in sides for name, value in side.items() if self._is_own_field(name, value)]
        self.keys = {key for name in names for key in own_keys(name, service.name)}
        # An id such as `DETECTOR:ACCOUNT` joins the names by which the API knows a resource without one of its own.
        parts = re.split("[:,|/]", str(self.values.get("id")))
        self.id_parts = parts if parts[1:] and not self.values.get("name") else []
        # What a deletion would be given for it, by field, if the resource has all that this requires.
        texts = {
            name.replace("_", ""): value for name, value in self.values.items() if value and isinstance(value, str)
        }
        fields = {field: texts[field] for field in map(str.lower, self._deletion.blank) if field in texts}
        is_whole = self._deletion.required and self._deletion.required <= fields.keys()
        self.identity = fields if is_whole and _is_named_after(type, self._deletion) else {}
        # An account or a region has only one of its type, so a request has nothing to name.
        self.is_single = not self.keys or bool(_PLACE.fullmatch(str(self.values.get("id"))))

    def is_named_by(self, call: Call, operation: Operation) -> bool:
        """Return whether the event is about this resource, or about a part of it that has no name of its own."""
        own = [(path, text) for path, text in call.names if self._is_own_name(path, text, call, operation)]
        if self.id_parts and operation.noun == self.noun and {text for _, text in call.names} >= set(self.id_parts):
            return self._has_required_names(call, operation)
        if not own and operation.noun == self.noun and self._has_identity(call):
            has_all = operation.required_names <= self.identity.keys() or self._has_required_names(call, operation)
            return has_all and self._is_in_scope(call, operation)
        if not own and not (self.is_single and self._acts_on_the_only_one(call, operation)):
            return False
        exact = any(_UNIQUE.fullmatch(text) for _, text in own)
        return self._has_required_names(call, operation) and (exact or self._is_in_scope(call, operation))

    def is_made_by(self, call: Call, operation: Operation) -> bool:
        """Return whether the event, which makes something of this type, gives it this resource's id or name."""
        # The source of a copy is named under another key.
        names = (*call.names, *call.names_in_response)
        own = ((path, text) for path, text in names if words(*path) - _ANY_RESOURCE <= self.words | _DESCRIPTIONS)
        return any(self.has_name(text, call) for _, text in own)

    def could_be_named_by(self, operation: Operation) -> bool:
        """Return whether any request of this operation can be about the resource."""
        fields = [name for name in operation.blank if split(name)[-1:] != ("token",)]
        known = self.words | _ANY_RESOURCE | words(*self.values)
        required = [name for name in fields if name.lower() in operation.required_names]
        if self.is_single:
            return not required and self.noun <= operation.noun
        return all(words(name) <= known for name in required) and any(
            self._is_own_key((name,), operation, unique=False)
            for name in required or [name for name in fields if words(name) or split(name)[-1] in ("id", "arn", "name")]
        )

    def has_name(self, text: Any, call: Call) -> bool:
        return not self.keys.isdisjoint(logged_keys(str(text), self.service.name, call.account))

    def _is_own_field(self, name: str, value: Any) -> bool:
        if not isinstance(value, str) or not value or _PLACE.fullmatch(value):
            return False
        if name in _OWN_FIELDS:
            return True
        if not words(name) or not words(name) <= self.words or value.startswith("{"):
            return False
        # A status, or any value that changed, is a setting and no name.
        if split(name)[-1] in ("status", "state") or any(side.get(name, value) != value for side in self._sides):
            return False
        # Many rules have one group, and the catalog knows which of the group's events bear on them.
        return self.type not in audit_catalog().types or stems(self.type)[-1] in stems(name)

    def _is_own_name(self, path: Names, text: str, call: Call, operation: Operation) -> bool:
        if not self.has_name(text, call):
            return False
        unique = bool(_UNIQUE.fullmatch(unquote(text)))
        stated_type = words(str(call.request.get("resourceType", ""))) if operation.is_tagging else frozenset()
        return self._is_own_key(path, operation, unique=unique) and (unique or stated_type <= self.words)

    def _is_own_key(self, path: Names, operation: Operation, *, unique: bool) -> bool:
        """Return whether a name under this key is the name of a resource of this type, and not of another."""
        said = words(*path) - _ANY_RESOURCE
        if not said <= self.words and path[1:] and unique and operation.verb in ("modify", "update"):
            # A call on several resources has each one's id in a block with its new values.
            return words(path[-1]) == words(*self.noun) and self.noun < operation.noun <= frozenset(stems(path[0]))
        if not said <= self.words:
            # An API can have another word for the type, as EMR has job flows for clusters.
            return (
                unique and (path[0].lower() in operation.required_names or operation.noun == self.noun) and not path[1:]
            )
        if unique or (not said and operation.is_tagging):
            return True
        if not said:
            return self.noun <= operation.noun and (
                self.noun == operation.noun or operation.noun not in self.service.kinds
            )
        is_other_kind = said != words(*self.noun) and said in self.service.kinds and said != self.noun
        # Only a resource without a name of its own goes by the name of what it is part of.
        return not (is_other_kind and self.values.get("name"))

    def _acts_on_the_only_one(self, call: Call, operation: Operation) -> bool:
        names_another = any(text.startswith("arn:") and words(*path) <= _ANY_RESOURCE for path, text in call.names)
        # A type such as aws_macie2_account stands for the service's own settings.
        of_service = self.type.endswith("_account") and not operation.required_names
        fits = self.noun <= operation.noun or (of_service and operation.noun not in self.service.kinds)
        return bool(self.noun) and fits and not names_another

    def _has_required_names(self, call: Call, operation: Operation) -> bool:
        if self._is_another(call, operation):
            return False
        given: dict[Names, list[str]] = {}
        for path, text in call.names:
            nested = len(path) == 2 and path[1].lower() == "name" and words(path[0]) and words(path[0]) <= self.words
            if nested or (len(path) == 1 and path[0].lower() in operation.required_names):
                given.setdefault(path, []).append(text)
        return all(any(self._has(path, text, call) for text in texts) for path, texts in given.items())

    def _has_identity(self, call: Call) -> bool:
        """Return whether the request names this resource as a deletion of it would."""
        given = {path[0].lower(): unquote(text) for path, text in call.names if not path[1:]}
        return bool(self.identity) and all(given.get(field) == value for field, value in self.identity.items())

    def _is_another(self, call: Call, operation: Operation) -> bool:
        """Return whether a field that tells resources of this type apart has a value that this one has not."""
        given = {path[0].lower(): (path[0], text) for path, text in call.names if not path[1:]}
        # Some services log a name from the request's URL as plain `name` or `id`, whatever their model calls it.
        if operation.required_names - given.keys():
            stand_ins = (given[key][1] for key in ("name", "id") if key in given and key not in operation.required)
            if any(not self.has_name(text, call) and unquote(text) not in self._all_values for text in stand_ins):
                return True
        own = {stems(name): value for name, value in self.values.items() if isinstance(value, str) and value}
        return any(
            stems(key) in own and not self.has_name(text, call) and unquote(text) not in self._all_values
            for key, text in map(given.__getitem__, self._deletion.required & given.keys())
        )

    def _has(self, path: Names, text: str, call: Call) -> bool:
        said = words(*path) - _ANY_RESOURCE
        if self.has_name(text, call) or text in (call.account, "-"):
            return True
        # A name that is the changed attribute's value says what was set, and not on what.
        return bool(said) and (bool((said - self.words) & self._changed) or unquote(text) in self._all_values)

    def _is_in_scope(self, call: Call, operation: Operation) -> bool:
        """Return whether nothing in the event shows that it means another resource of the same name."""
        taken = {name.lower() for name in operation.blank}
        given = {name.lower(): value for name, value in call.request.items()}
        for field, attribute in SCOPES.items():
            own = self.values.get(attribute) or "default"
            applies = field in taken and (attribute in self.values or field == "qualifier")
            if applies and (given.get(field) or "default") not in Spellings(own):
                return False
        ids = [
            text
            for path, text in call.names_in_response
            if split(path[-1])[-1:] == ("id",)
            and words(path[-1])
            and words(path[-1]) <= self.words
            and _UNIQUE.fullmatch(text)
        ]
        return not ids or any(text in self._all_values for text in ids)

    @cached_property
    def _all_values(self) -> Spellings:
        return Spellings([value for _, value in leaves(list(self._sides))])
