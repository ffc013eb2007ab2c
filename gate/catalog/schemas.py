"""What the providers' own schemas say about a resource type, from the shipped index."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct

from gate.model.paths import Names

INDEX = Path(__file__).with_name("index")


class TypeSchema(Struct, frozen=True):
    """The paths of one resource type that its schema marks in each way.

    Each field lists dotted paths. `*.name` stands for every nested attribute of that name.
    """

    read_only: frozenset[str] = frozenset()
    sensitive: frozenset[str] = frozenset()
    sets: frozenset[str] = frozenset()
    # These three are read from the attributes' descriptions.
    state_only: frozenset[str] = frozenset()
    protects: frozenset[str] = frozenset()
    exposes: frozenset[str] = frozenset()


def listed(names: Names, paths: frozenset[str]) -> bool:
    """Return whether a field of a TypeSchema lists this path."""
    return ".".join(names) in paths or (len(names) > 1 and f"*.{names[-1]}" in paths)


def listed_or_beneath(names: Names, paths: frozenset[str]) -> bool:
    """Return whether a field of a TypeSchema lists this path, or a block around it."""
    return bool(paths) and any(listed(names[:length], paths) for length in range(1, len(names) + 1))


def shipped_schema(type: str) -> TypeSchema | None:
    """Return the type's schema from the shipped index, if it is there. Only the type's own line is decoded."""
    index, heading = _provider_index(type.partition("_")[0]), b"\n%b\t" % type.encode(errors="replace")
    if (start := index.find(heading)) < 0:
        return None
    return msgspec.json.decode(index[start + len(heading) : index.index(b"\n", start + 1)], type=TypeSchema)


def names_of_provider(provider: str) -> set[str]:
    """Every attribute's name that the index has for any of the provider's types."""
    return set(re.findall(r'(?<=[".])\w+', _provider_index(provider).decode()))


def index_text(version: str, types: Iterable[tuple[str, TypeSchema]]) -> bytes:
    """Write a provider's index file: its version, then one line for each type."""
    lines = (b"%b\t%b" % (type.encode(), _encoded(schema)) for type, schema in types)
    return b"\n".join([version.encode(), *sorted(lines), b""])


def _encoded(schema: TypeSchema) -> bytes:
    return msgspec.json.encode({name: sorted(paths) for name, paths in msgspec.structs.asdict(schema).items() if paths})


@cache
def _provider_index(provider: str) -> bytes:
    return next((file.read_bytes() for file in INDEX.iterdir() if file.name == f"{provider}.tsv"), b"")
