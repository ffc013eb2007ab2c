"""Puts together the layers of knowledge about each resource type."""

import dataclasses
from collections.abc import Mapping
from functools import cache, reduce
from typing import Any

import msgspec
from msgspec import Raw
from msgspec.structs import replace

from gate.catalog.general import Guess
from gate.catalog.indexing import read_schema
from gate.catalog.knowledge import Knowledge, Layers
from gate.catalog.load import name_hints, provider_catalog, providers
from gate.catalog.schemas import shipped_schema
from gate.model.catalog import Control, ResourceType
from gate.model.paths import Names, matches

# No provider has this type. It takes what the catalog says of every Kubernetes type.
_ANY_KUBERNETES_OBJECT = "kubernetes_object"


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
            shipped.rule_fields,
            name_hints(),
            schema=added or schema,
            schema_is_added=added is not None and (schema is None or added.read_only != schema.read_only),
            elsewhere=lambda names: _shared_control(provider, names),
            state_only_elsewhere=lambda names: ".".join(names) in shipped.shared_state_only,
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
def _shared_control(provider: str, names: Names) -> Guess | None:
    """Return the control that this path is on every one of the provider's types that lists it."""
    shared = provider_catalog(provider).shared_controls.get(".".join(names))
    return Guess(**vars(msgspec.json.decode(shared, type=Control))) if shared else None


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
