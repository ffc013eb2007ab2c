"""Reduces one type's part of `terraform providers schema -json` to what the gate needs of it."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec
from msgspec import Raw, Struct

from gate.catalog.general import read_name
from gate.catalog.meanings import polarity_of_sentence
from gate.catalog.schemas import TypeSchema
from gate.model.errors import GateError
from gate.model.paths import Names
from gate.model.patterns import lazy_pattern

_STATE_ONLY = lazy_pattern(
    r"terraform will be prevented|only (stored |kept |exists )?in (the )?(terraform )?state"
    r"|(not|never) (sent|passed) to the api|virtual field|client-side (only|field)"
    r"|when (the |this )?(terraform )?resource is (destroyed|deleted)|(on|during) (a )?.?terraform destroy",
    re.IGNORECASE,
)


class _Nested(Struct):
    nesting_mode: str = "single"
    attributes: dict[str, "_Attribute"] = {}


class _Attribute(Struct):
    type: Any = None
    nested_type: _Nested | None = None
    description: str = ""
    required: bool = False
    optional: bool = False
    computed: bool = False
    sensitive: bool = False
    write_only: bool = False


class _Block(Struct):
    attributes: dict[str, _Attribute] = {}
    block_types: dict[str, "ResourceSchema"] = {}


class ResourceSchema(Struct):
    """The schema of a resource type, or of a block in one."""

    block: _Block
    nesting_mode: str = "single"


class _SchemaPath(NamedTuple):
    names: Names
    is_set: bool
    attribute: _Attribute


def read_schema(type: str, printed: Raw) -> TypeSchema:
    """Index one type's schema as Terraform printed it. Raise GateError if it is malformed."""
    try:
        return indexed(msgspec.json.decode(printed, type=ResourceSchema))
    except msgspec.DecodeError as error:
        raise GateError(
            f"the schema of {type} beside the plan is malformed ({error}). "
            "Write the file again with `terraform providers schema -json`."
        ) from None


def indexed(resource: ResourceSchema) -> TypeSchema:
    """Sort the paths of a schema into the sets that the gate uses."""
    paths = list(_schema_paths(resource.block, ()))
    nested = Counter(path.names[-1] for path in paths if path.names[1:])

    def compact(chosen: list[Names]) -> frozenset[str]:
        counts = Counter(names[-1] for names in chosen if names[1:])
        everywhere = {name for name, count in counts.items() if count == nested[name] > 1}
        return frozenset(
            f"*.{names[-1]}" if names[1:] and names[-1] in everywhere else ".".join(names) for names in chosen
        )

    settable = [path for path in paths if not _is_read_only(path.attribute)]
    # A description counts only where the name says nothing.
    switches = {
        path.names: polarity_of_sentence(path.attribute.description)
        for path in settable
        if path.attribute.type == "bool" and not read_name("", path.names).polarity.sign
    }
    return TypeSchema(
        read_only=compact([path.names for path in paths if _is_read_only(path.attribute)]),
        sensitive=compact([path.names for path in paths if path.attribute.sensitive or path.attribute.write_only]),
        sets=compact([path.names for path in paths if path.is_set]),
        state_only=compact([path.names for path in settable if _STATE_ONLY.search(path.attribute.description)]),
        protects=compact([names for names, sign in switches.items() if sign > 0]),
        exposes=compact([names for names, sign in switches.items() if sign < 0]),
    )


def _is_read_only(attribute: _Attribute) -> bool:
    return attribute.computed and not attribute.optional and not attribute.required


def _schema_paths(block: _Block, above: Names) -> Iterator[_SchemaPath]:
    """Yield every attribute and nested block, at any depth. `above` is the path of `block`."""
    for name, attribute in block.attributes.items():
        names, nested = (*above, name), attribute.nested_type
        is_set = (
            nested.nesting_mode == "set" if nested else isinstance(attribute.type, list) and "set" in attribute.type
        )
        yield _SchemaPath(names, is_set, attribute)
        # Beneath a map, the next step of a path is a key that no schema knows.
        if nested and nested.nesting_mode != "map":
            yield from _schema_paths(_Block(nested.attributes), names)
        elif not _is_read_only(attribute):
            yield from _schema_paths(
                _Block({key: _Attribute(type) for key, type in _fields(attribute.type).items()}), names
            )
    for name, inner in block.block_types.items():
        yield _SchemaPath((*above, name), inner.nesting_mode == "set", _Attribute())
        if inner.nesting_mode != "map":
            yield from _schema_paths(inner.block, (*above, name))


def _fields(type: Any) -> dict[str, Any]:
    match type:
        case ["object", dict() as fields, *_] | ["list" | "set", ["object", dict() as fields, *_]]:
            return fields
    return {}
