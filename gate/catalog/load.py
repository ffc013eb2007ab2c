"""Loads the shipped catalog, one provider at a time and only when a plan uses it."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import TypeVar

import msgspec
import yaml

from gate.model.catalog import CatalogFile, Control

DATA = files("gate.catalog") / "data"
_Shape = TypeVar("_Shape")


@dataclass(frozen=True)
class NameHints:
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


@cache
def name_hints() -> NameHints:
    return load_data(DATA / "names.yml", NameHints)


def providers() -> list[str]:
    return sorted(folder.name for folder in DATA.iterdir() if folder.is_dir())


@cache
def provider_catalog(provider: str) -> CatalogFile:
    """Load and merge one provider's files. The result is empty for a provider that has none."""
    parts = [load_data(file, CatalogFile) for file in (DATA / provider).iterdir()] if provider in providers() else []
    return CatalogFile(
        types={name: entry for part in parts for name, entry in part.types.items()},
        rule_fields=next((part.rule_fields for part in parts if part.rule_fields), None),
    )


def load_data(file: Traversable, shape: type[_Shape]) -> _Shape:
    """Read a shipped YAML file as the given type."""
    # The base loader leaves every scalar as text, so `on` stays a word.
    return msgspec.convert(yaml.load(file.read_bytes(), Loader=yaml.CBaseLoader), shape, strict=False)
