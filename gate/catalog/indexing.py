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

_STATE_ONLY = re.compile(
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
    block_types: dict[str, "Resource"] = {}


class Resource(Struct):
    """The schema of a resource type, or of a block in one."""

    block: _Block
    nesting_mode: str = "single"


class _Place(NamedTuple):
    names: Names
    is_set: bool
    attribute: _Attribute


def read_schema(type: str, printed: Raw) -> TypeSchema:
    try:
        return indexed(msgspec.json.decode(printed, type=Resource))
    except msgspec.DecodeError as error:
        raise GateError(
            f"the schema of {type} beside the plan is malformed ({error}). "
            "Write the file again with `terraform providers schema -json`."
        ) from None


def indexed(resource: Resource) -> TypeSchema:
    places = list(_places(resource.block, ()))
    nested = Counter(place.names[-1] for place in places if place.names[1:])

    def compact(chosen: list[Names]) -> frozenset[str]:
        counts = Counter(names[-1] for names in chosen if names[1:])
        everywhere = {name for name, count in counts.items() if count == nested[name] > 1}
        return frozenset(
            f"*.{names[-1]}" if names[1:] and names[-1] in everywhere else ".".join(names) for names in chosen
        )

    settable = [place for place in places if not _is_read_only(place.attribute)]
    # A description counts only where the name says nothing.
    switches = {
        place.names: polarity_of_sentence(place.attribute.description)
        for place in settable
        if place.attribute.type == "bool" and not read_name("", place.names).polarity.sign
    }
    return TypeSchema(
        read_only=compact([place.names for place in places if _is_read_only(place.attribute)]),
        sensitive=compact([place.names for place in places if place.attribute.sensitive or place.attribute.write_only]),
        sets=compact([place.names for place in places if place.is_set]),
        state_only=compact([place.names for place in settable if _STATE_ONLY.search(place.attribute.description)]),
        protects=compact([names for names, sign in switches.items() if sign > 0]),
        exposes=compact([names for names, sign in switches.items() if sign < 0]),
    )


def _is_read_only(attribute: _Attribute) -> bool:
    return attribute.computed and not attribute.optional and not attribute.required


def _places(block: _Block, above: Names) -> Iterator[_Place]:
    for name, attribute in block.attributes.items():
        names, nested = (*above, name), attribute.nested_type
        is_set = (
            nested.nesting_mode == "set" if nested else isinstance(attribute.type, list) and "set" in attribute.type
        )
        yield _Place(names, is_set, attribute)
        # Beneath a map, the next step of a path is a key that no schema knows.
        if nested and nested.nesting_mode != "map":
            yield from _places(_Block(nested.attributes), names)
        elif not _is_read_only(attribute):
            yield from _places(_Block({key: _Attribute(type) for key, type in _fields(attribute.type).items()}), names)
    for name, inner in block.block_types.items():
        yield _Place((*above, name), inner.nesting_mode == "set", _Attribute())
        if inner.nesting_mode != "map":
            yield from _places(inner.block, (*above, name))


def _fields(type: Any) -> dict[str, Any]:
    match type:
        case ["object", dict() as fields, *_] | ["list" | "set", ["object", dict() as fields, *_]]:
            return fields
    return {}
