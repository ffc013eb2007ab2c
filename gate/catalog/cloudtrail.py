"""Which CloudTrail event changes which attribute. What no entry says is left to the general rules."""

from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

from gate.catalog.load import load_data


@dataclass(frozen=True)
class Write:
    """One kind of event, and what it does to a resource's attributes.

    Its paths lead into `requestParameters`, or after `response.` into `responseElements`. A path ignores case, goes
    through lists, and steps over EC2's `items`. An attribute includes everything beneath it.
    """

    event: str
    # Each path must equal one of these fields of the resource. `arn/` is what follows the last slash in `arn`.
    names: dict[str, tuple[str, ...]]
    # Each path must equal this field too, or both must be empty.
    also: dict[str, str] = field(default_factory=dict)
    # Each path must equal this text, or one of several in `A or B`, as when one event serves several attributes.
    only_if: dict[str, str] = field(default_factory=dict)
    # The attribute's new value is at this path. Without that path, the event leaves the attribute alone.
    sets: dict[str, str] = field(default_factory=dict)
    # The attribute becomes this text. The empty text means that it is cleared.
    fixes: dict[str, str] = field(default_factory=dict)
    # The entries, network rules or tags at this path are added, or removed.
    adds: dict[str, str] = field(default_factory=dict)
    removes: dict[str, str] = field(default_factory=dict)
    # The descriptions of the network rules at this path are set, and the rules stay as they are.
    describes: dict[str, str] = field(default_factory=dict)
    # The attribute is a count that goes up or down by this much.
    steps: dict[str, int] = field(default_factory=dict)
    # The attribute changes if this path is given, and the general rules find its value there. The empty path is the
    # whole request. Where they find nothing to compare, the event is only a candidate.
    changes: dict[str, str] = field(default_factory=dict)
    # What `changes` names can only gain entries by it.
    only_adds: bool = False
    # For a list of named blocks, the path that names the one block which the event is about.
    block: str | None = None
    deletes: bool = False
    # It replaces the whole configuration or tag list: what it leaves out is cleared, or gets its value in `defaults`.
    whole: bool = False
    defaults: dict[str, str] = field(default_factory=dict)
    # What `adds` names takes the place of an entry that was there.
    replaces: bool = False
    # Where they differ from the event's name and the type's service: the API operation, and the service.
    operation: str | None = None
    service: str | None = None

    @property
    def attributes(self) -> tuple[str, ...]:
        """Every attribute that this event can change."""
        return *self.sets, *self.fixes, *self.adds, *self.removes, *self.describes, *self.steps, *self.changes


@dataclass(frozen=True)
class Audited:
    """The events that change one resource type."""

    # The service that owns the type, as botocore names it.
    service: str
    writes: tuple[Write, ...] = ()
    # Controls that no API call changes on an existing resource.
    immutable: tuple[str, ...] = ()
    # The field with another ARN against which IAM checks the calls on it.
    checked_on: str | None = None


@dataclass(frozen=True)
class AuditFile:
    """The contents of one file in events/aws, or of all of them together."""

    types: dict[str, Audited] = field(default_factory=dict)
    # The start of `eventSource`, for a service that CloudTrail names otherwise.
    sources: dict[str, str] = field(default_factory=dict)
    # By the start of a type's name, its service, where the name does not say it.
    services: dict[str, str] = field(default_factory=dict)
    # By a field that holds a bare name, what goes before that name to make an ARN.
    arns: dict[str, str] = field(default_factory=dict)
    # How the name of an event that takes away starts, and the starts of those that bring back.
    opposites: dict[str, tuple[str, ...]] = field(default_factory=dict)


@cache
def audit_catalog() -> AuditFile:
    """Load the shipped files of events and merge them."""
    parts = [load_data(file, AuditFile) for file in (files("gate.catalog") / "events" / "aws").iterdir()]
    return AuditFile(
        types={name: entry for part in parts for name, entry in part.types.items()},
        sources={name: source for part in parts for name, source in part.sources.items()},
        arns={name: start for part in parts for name, start in part.arns.items()},
        opposites={verb: others for part in parts for verb, others in part.opposites.items()},
        services={start: name for part in parts for start, name in part.services.items()},
    )
