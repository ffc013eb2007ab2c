"""Strict reading of the catalog's files, and the real providers' schemas to hold them against."""

import dataclasses
import hashlib
import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import pytest
import yaml

import gate.catalog
from scripts import index_providers
from tests.support.lab import TOOLS

DATA = Path(gate.catalog.__file__).parent / "data"

# A type's attributes by dotted path, each with its kind.
Shape = dict[str, str]


class StrictLoader(yaml.CBaseLoader):
    """Refuses a repeated key, of which YAML would keep only the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        repeated = [key for key, count in Counter(key.value for key, _ in node.value).items() if count > 1]
        assert not repeated, f"repeated keys {repeated} {node.start_mark}"
        return super().construct_mapping(node, deep)


def unknown_keys(data: Any, value: Any) -> Iterator[str]:
    """The keys of `data` that msgspec dropped while it made `value`."""
    if dataclasses.is_dataclass(value):
        for key, item in data.items():
            yield from unknown_keys(item, getattr(value, key)) if hasattr(value, key) else [key]
    elif isinstance(value, dict):
        for key, item in data.items():
            yield from unknown_keys(item, value[key])
    elif isinstance(value, tuple):
        for pair in zip(data, value, strict=True):
            yield from unknown_keys(*pair)


def type_shape(path: str, type_: Any) -> Shape:
    match type_:
        case ["object", fields] | ["list" | "set", ["object", fields]]:
            shape = {path: "blocks"}
            for name, inner in fields.items():
                shape |= type_shape(f"{path}.{name}", inner)
            return shape
        case ["map", _]:
            return {path: "map"}
        case ["list" | "set", element]:
            return {path: f"{element}s"}
    return {path: type_}


def block_shape(block: dict[str, Any], prefix: str = "") -> Shape:
    shape: Shape = {}
    for name, attribute in block.get("attributes", {}).items():
        if "nested_type" in attribute:
            shape |= {prefix + name: "blocks"} | block_shape(attribute["nested_type"], f"{prefix}{name}.")
        else:
            shape |= type_shape(prefix + name, attribute["type"])
    for name, nested in block.get("block_types", {}).items():
        shape |= {prefix + name: "blocks"} | block_shape(nested["block"], f"{prefix}{name}.")
    return shape


@pytest.fixture(scope="module")
def schemas(pytestconfig):
    """Each installed provider's resource types. They stay in pytest's cache until the tools or the script change."""
    if not hasattr(pytestconfig, "cache"):
        return index_providers.resource_schemas()
    made_by = [TOOLS / "installed", Path(index_providers.__file__)]
    key = hashlib.sha256(b"".join(map(Path.read_bytes, made_by)) + repr(index_providers.installed_versions()).encode())
    file = pytestconfig.cache.mkdir("provider-schemas") / f"{key.hexdigest()}.json"
    if not file.exists():
        # Another worker must never read half of it.
        draft = file.with_suffix(f".{os.getpid()}")
        draft.write_bytes(msgspec.json.encode(index_providers.resource_schemas()))
        draft.replace(file)
    return msgspec.json.decode(file.read_bytes())


@pytest.fixture(scope="module")
def shapes(schemas) -> dict[str, Shape]:
    return {name: block_shape(schema["block"]) for types in schemas.values() for name, schema in types.items()}
