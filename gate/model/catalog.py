"""The shape of provider knowledge. docs/catalog.md explains each field.

These are plain dataclasses so that msgspec can read the shipped catalog and pydantic a policy's additions to it.
Attribute paths are dotted and have no list indexes: `versioning_configuration.status`.
"""

from dataclasses import asdict, dataclass, field
from typing import Any, ClassVar, Literal

Judge = Literal[
    "on",
    "off",
    "higher",
    "lower",
    "ranked",
    "present",
    "pinned",
    "grants",
    "guards",
    "addresses",
    "allow_list",
    "network",
    "policy",
    "rbac",
    "network_policy",
    "vault_policy",
]


class _NoUnknownKeys:
    __pydantic_config__: ClassVar[dict[str, str]] = {"extra": "forbid"}


@dataclass(frozen=True)
class Control(_NoUnknownKeys):
    """An attribute that protects something, and how to tell which way it moved."""

    judge: Judge
    # The weight of a weakening. For `addresses`, `network` and `policy`, which weigh each entry, it is a ceiling.
    severity: Literal["critical", "high"] | None = None
    # What a missing value means, and what a new object is compared with. For grants, a pattern for that one entry.
    default: str | None = None
    # on, at the top level: another attribute that gives the same protection when it is set.
    or_else: str | None = None
    # grants: other attributes that, when one is set, keep a `critical` entry from being critical.
    unless: tuple[str, ...] = ()
    # higher, lower: numbers that mean "no limit".
    unlimited: tuple[int, ...] = ()
    # ranked: patterns, weakest first.
    ranks: tuple[str, ...] = ()
    # grants: only entries that match one of these widen access. Empty means that all do.
    widens: tuple[str, ...] = ()
    # grants, ranked: values that are critical wherever they appear, even on a new object.
    critical: tuple[str, ...] = ()
    # grants: entries that the service adds by itself.
    service_writes: tuple[str, ...] = ()
    # allow_list: the fields of a block that name its callers.
    fields: tuple[str, ...] = ()
    # addresses, allow_list, grants: an empty list admits everyone.
    open_when_empty: bool = False
    # network: for rules that do not state their own direction.
    direction: Literal["ingress", "egress"] | None = None


@dataclass(frozen=True)
class Echo(_NoUnknownKeys):
    """A sibling resource whose apply also changes an attribute of this one."""

    of: str
    # The sibling's field, and the fields of this resource of which it must name one.
    link: dict[str, tuple[str, ...]]
    # The sibling's field that holds the element, the elements or the map key that it accounts for.
    value: str | None = None
    # For elements that are objects: the element's field, and the sibling's field that must equal it.
    match: dict[str, str] = field(default_factory=dict)
    # How a value of the sibling starts, and how this resource spells that start.
    respell: dict[str, str] = field(default_factory=dict)
    # The element's fields that the sibling does not set, each with the type that does, and where that names it.
    set_by: dict[str, tuple[str, str]] = field(default_factory=dict)


@dataclass(frozen=True)
class ResourceType(_NoUnknownKeys):
    """What is known about one resource type."""

    controls: dict[str, Control] = field(default_factory=dict)
    # The whole resource is one network rule.
    rule: Control | None = None
    echoes: dict[str, tuple[Echo, ...]] = field(default_factory=dict)
    # For a list of blocks: the field that tells its elements apart, when it is not `name` or `id`.
    keys: dict[str, str] = field(default_factory=dict)
    computed: tuple[str, ...] = ()
    # Read-only values that are the only trace of a change by hand, and so are no noise.
    traces: tuple[str, ...] = ()
    # Keys that the service or a controller adds. They are noise even if the apply takes them away.
    service_writes: tuple[str, ...] = ()
    autoscaled: tuple[str, ...] = ()
    state_only: tuple[str, ...] = ()
    secret: tuple[str, ...] = ()
    cosmetic: tuple[str, ...] = ()
    # Attributes whose names look like controls, and are not.
    plain: tuple[str, ...] = ()
    # A counter or a time that moves with every write, and is not derived from the content.
    revision: str | None = None
    # Attributes that are, or are the only trace of, the code or content that the object holds.
    content: tuple[str, ...] = ()
    # Attributes that hold a Kubernetes object of any kind.
    manifests: tuple[str, ...] = ()
    holds_nothing: bool = False
    # It vanishes or is replaced by design, as a local file does on a fresh runner.
    transient: bool = False
    # The object is itself a control: this is the weight of losing it.
    guard: Literal["critical", "high"] | None = None
    # The object raises an alarm. A pull request may retire it, but its silent loss is serious.
    watches: bool = False
    # A new one changes an account, an organization or something else that always exists.
    account_wide: bool = False
    # The field that names the object to which this one adds something, and that object's type.
    attaches_to: dict[str, str] = field(default_factory=dict)


# It compares by identity, because it is part of the keys of caches and hashing all its fields is slow.
@dataclass(frozen=True, eq=False)
class RuleFields(_NoUnknownKeys):
    """The names that one provider gives to the parts of a network rule."""

    protocol: tuple[str, ...] = ()
    port_bounds: tuple[str, ...] = ()
    ports: tuple[str, ...] = ()
    source_ports: tuple[str, ...] = ()
    address_bounds: tuple[str, ...] = ()
    # The other end, whichever way the traffic goes.
    peers: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    destinations: tuple[str, ...] = ()
    # What the rule is narrowed to on our side.
    targets: tuple[str, ...] = ()
    direction: tuple[str, ...] = ()
    verdict: tuple[str, ...] = ()
    # Blocks named for their verdict, which hold the protocol and ports.
    verdict_blocks: tuple[str, ...] = ()
    order: tuple[str, ...] = ()
    disabled: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class CatalogFile(_NoUnknownKeys):
    """One file under catalog/data/PROVIDER/."""

    types: dict[str, ResourceType] = field(default_factory=dict)
    rule_fields: RuleFields | None = None


def as_first_released(entry: ResourceType) -> dict[str, Any]:
    """Return the entry without the later fields that it does not use, so that stored reports still match it."""
    later = ("content", "transient", "traces", "service_writes", "manifests", "unless", "fields", "set_by")
    return asdict(entry, dict_factory=lambda pairs: {key: value for key, value in pairs if value or key not in later})
