"""Puts together the layers of knowledge about each resource type."""

import dataclasses
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, reduce
from typing import Any

from msgspec import Raw
from msgspec.structs import replace

from gate.catalog.general import Guess
from gate.catalog.indexing import read_schema
from gate.catalog.knowledge import Knowledge, Layers
from gate.catalog.load import name_hints, provider_catalog, providers
from gate.catalog.meanings import is_generic
from gate.catalog.schemas import shipped_schema
from gate.model.catalog import Control, ResourceType, RuleFields
from gate.model.paths import Names, matches

# No provider has this type. It takes what the catalog says of every Kubernetes type.
_ANY_KUBERNETES_OBJECT = "kubernetes_object"
_NAMES_ACCESS = re.compile(r"principal|members?$|role$|policies$|acl$")


class Catalog:
    """The shipped knowledge, with a policy's additions laid over it."""

    def __init__(self, additions: Mapping[str, ResourceType], schemas: Mapping[str, Raw] | None = None) -> None:
        self.additions, self._schemas = additions, schemas or {}
        self.of = cache(self._of)

    def with_schemas(self, schemas: Mapping[str, Raw]) -> "Catalog":
        """Return a catalog that also uses the schemas that came with one plan, each as Terraform printed it."""
        return Catalog(self.additions, schemas) if schemas else self

    def listed_types(self) -> set[str]:
        """Return the types that have an entry of their own, whether shipped or added by the policy."""
        shipped = {type for provider in providers() for type in provider_catalog(provider).types}
        return {type for type in shipped.union(self.additions) if "*" not in type}

    def _of(self, type: str) -> Knowledge:
        provider = type.partition("_")[0]
        shipped = provider_catalog(provider)
        entry = entry_of(type, shipped.types, self.additions)
        schema, added = shipped_schema(type), read_schema(type, self._schemas[type]) if type in self._schemas else None
        if added and schema:
            added = replace(added, sensitive=added.sensitive | schema.sensitive)
        layers = Layers(
            entry,
            shipped.rule_fields or RuleFields(),
            name_hints(),
            schema=added or schema,
            schema_is_added=added is not None and (schema is None or added.read_only != schema.read_only),
            elsewhere=lambda names: _shared_controls(provider).get(names),
            state_only_elsewhere=lambda names: ".".join(names) in _shared_state_only(provider),
            manifest=self.of(_ANY_KUBERNETES_OBJECT) if entry.manifests else None,
        )
        return Knowledge(type, layers)


def entry_of(type: str, *sources: Mapping[str, ResourceType]) -> ResourceType:
    """Merge every entry that applies to a type.

    The sources are taken in turn. Within each, the entries whose pattern matches come first, then the type's own entry.
    """
    found = [
        types[name]
        for types in sources
        for name in (*(name for name in types if "*" in name and matches(type, [name])), type)
        if name in types
    ]
    return reduce(_extended, found) if found else ResourceType()


@cache
def _shared_controls(provider: str) -> dict[Names, Guess]:
    """Return the paths that are the same control on every type that lists them."""
    seen: dict[str, list[Control]] = defaultdict(list)
    for entry in provider_catalog(provider).types.values():
        for path, control in entry.controls.items():
            seen[path].append(control)
    return {
        tuple(path.split(".")): Guess(**dataclasses.asdict(shared))
        for path, controls in seen.items()
        if _is_telling(path, controls) and (shared := _common(controls))
    }


def _is_telling(path: str, controls: list[Control]) -> bool:
    """Return whether a control's path says enough by itself to be a control on other types too.

    `storage_encrypted` means the same everywhere. `filter` or `vpc_id` mostly grants nothing.
    """
    words = path.replace(".", "_")
    if "*" in path or is_generic(words):
        return False
    if controls[0].judge not in ("grants", "guards", "present"):
        return len(controls) > 2 or not path.isalpha()
    single_name = path.isalpha() or path.endswith(("_id", "_arn"))
    return len(controls) > 1 and (not single_name or _NAMES_ACCESS.match(path) is not None)


def _common(controls: list[Control]) -> Control | None:
    """Return a control with the fields on which all of these agree, or None if they cannot be shared."""
    first = controls[0]
    # `pinned` has no direction, and a network rule is read by its type's fields.
    if first.judge in ("pinned", "network") or any(
        (control.judge, control.ranks) != (first.judge, first.ranks) for control in controls
    ):
        return None
    agreed = {
        field.name: getattr(first, field.name)
        for field in dataclasses.fields(Control)
        if all(getattr(control, field.name) == getattr(first, field.name) for control in controls)
    }
    # One type is no evidence for what an unset value means, or for stopping new resources.
    alone = ("default", "severity", "critical", "open_when_empty") if len(controls) == 1 else ()
    return Control(**{name: value for name, value in agreed.items() if name not in ("or_else", "unless", *alone)})


@cache
def _shared_state_only(provider: str) -> frozenset[str]:
    """Return the paths of several words that more than one of the provider's types lists as state-only."""
    paths: Iterable[str] = (path for entry in provider_catalog(provider).types.values() for path in entry.state_only)
    return frozenset(path for path, types in Counter(paths).items() if "_" in path and types > 1)


def _extended(entry: ResourceType, added: ResourceType) -> ResourceType:
    """Lay `added` over `entry`: maps and lists are joined, and any other field that `added` sets wins."""
    merged: dict[str, Any] = {}
    for field in dataclasses.fields(ResourceType):
        shipped, extra = getattr(entry, field.name), getattr(added, field.name)
        if field.name == "echoes":
            merged["echoes"] = {key: shipped.get(key, ()) + extra.get(key, ()) for key in shipped | extra}
        elif isinstance(shipped, dict):
            merged[field.name] = shipped | extra
        else:
            merged[field.name] = shipped + extra if isinstance(shipped, tuple) else extra or shipped
    return ResourceType(**merged)
