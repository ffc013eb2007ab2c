"""One write to a resource, in the form to which both Azure's and Google's events are reduced."""

from typing import Any, Literal, NamedTuple

from gate.evidence.fields import split
from gate.model.report import Sighting

# `add` and `remove` change some entries of a list. `use` only runs or stops the resource.
Verb = Literal["create", "update", "add", "remove", "delete", "use", "other"]
Body = dict[str, Any]
Segments = tuple[str, ...]

NOBODY = "an identity that the event does not name"
# Stands in a body for a value that the log has left out.
WITHHELD = "***"

_READS = "get list aggregated read search query lookup test validate check access fetch describe export watch"
_VERBS: dict[Verb, str] = {
    "create": "create insert undelete",
    "update": "write update patch set replace modify enable disable",
    "add": "add attach",
    "remove": "remove detach",
    "delete": "delete",
    "use": "start stop restart reset reboot deallocate power suspend resume redeploy run execute invoke connect login "
    "publish pull generate sign encrypt decrypt backup clone simulate sync flush invalidate purge",
}
_BY_WORD = {word: verb for verb, text in _VERBS.items() for word in text.split()}


class Write(NamedTuple):
    """A call that did not fail, as it bears on one resource."""

    sighting: Sighting
    verb: Verb
    # The request, or None if the log lacks it.
    body: Body | None = None
    # The part of the resource that the call is about, if that is not all of it.
    topic: str = ""
    # The name of the one block, in the list that `topic` names, that the call writes or deletes.
    entry: str | None = None
    # The call resets what its body leaves out.
    whole: bool = False
    # Where the log records a change and not a request, the old values of the fields in `body`.
    before: Body | None = None
    finished: bool = True


def verb_of(name: str) -> Verb | None:
    """Return what a method such as `setLabels` does, or None if it only reads."""
    first = "".join(split(name)[:1])
    return None if first in _READS.split() else _BY_WORD.get(first, "other")


def as_object(value: Any) -> Body:
    return value if isinstance(value, dict) else {}


def objects(value: Any) -> list[Body]:
    """Return the objects in a list, or the value itself if it is one."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]
