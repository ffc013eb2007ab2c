"""Loads the shipped catalog from its compiled files. A type's entry is decoded only when a plan uses that type."""

from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import msgspec
from msgspec import Raw, Struct

from gate.model.catalog import Control, ResourceType, RuleFields

if TYPE_CHECKING:
    from importlib.resources.abc import Traversable

DATA = Path(__file__).with_name("data")
COMPILED = Path(__file__).with_name("compiled")
_Shape = TypeVar("_Shape")


class NameHints(Struct, frozen=True):
    """What an attribute's name suggests on any type. The lists are in data/names.yml."""

    merged: dict[str, str]
    cosmetic: tuple[str, ...]
    state_only: tuple[str, ...]
    computed: tuple[str, ...]
    service_writes: tuple[str, ...]
    credential: tuple[str, ...]
    carrier: tuple[str, ...]
    own_keys: tuple[str, ...]
    own_text: tuple[str, ...]
    chart_values: tuple[str, ...]
    carrier_documents: tuple[str, ...]
    never_secret: tuple[str, ...]
    not_secret: tuple[str, ...]
    secret_by_type: dict[str, tuple[str, ...]]
    content: tuple[str, ...]
    policy: tuple[str, ...]
    container_documents: tuple[str, ...]
    containers: tuple[str, ...]
    container_carrier: tuple[str, ...]
    container_controls: dict[str, Control]
    own_identity: tuple[str, ...]
    cloud_accounts: tuple[str, ...]


class _Entries(Mapping[str, ResourceType]):
    def __init__(self, encoded: Mapping[str, Raw]) -> None:
        self._encoded = encoded

    def __getitem__(self, type: str) -> ResourceType:
        return msgspec.json.decode(self._encoded[type], type=ResourceType, strict=False)

    def __iter__(self) -> Iterator[str]:
        return iter(self._encoded)

    def __len__(self) -> int:
        return len(self._encoded)


class ProviderCatalog(Struct, frozen=True):
    """One provider's entries, and what several of its types have in common."""

    rule_fields: RuleFields = RuleFields()
    entries: dict[str, Raw] = {}
    shared_controls: dict[str, Raw] = {}
    shared_state_only: frozenset[str] = frozenset()

    @property
    def types(self) -> Mapping[str, ResourceType]:
        return _Entries(self.entries)


@cache
def name_hints() -> NameHints:
    return load_compiled("names", NameHints)


@cache
def providers() -> list[str]:
    return sorted(file.stem for file in (COMPILED / "providers").iterdir())


@cache
def provider_catalog(provider: str) -> ProviderCatalog:
    """Load one provider's catalog. The result is empty for a provider that has none."""
    return load_compiled(f"providers/{provider}", ProviderCatalog) if provider in providers() else ProviderCatalog()


def load_compiled(name: str, shape: type[_Shape]) -> _Shape:
    return msgspec.json.decode((COMPILED / f"{name}.json").read_bytes(), type=shape, strict=False)


def load_data(file: "Traversable", shape: type[_Shape]) -> _Shape:
    """Read a shipped YAML file as the given type."""
    import yaml

    # The base loader leaves every scalar as text, so `on` stays a word.
    return msgspec.convert(yaml.load(file.read_bytes(), Loader=yaml.CBaseLoader), shape, strict=False)
