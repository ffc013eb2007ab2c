"""Attribute paths, module addresses and the patterns that select them."""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

# Attribute names and map keys, without list indexes.
Names = tuple[str, ...]

_STRING = r'"(?:[^"\\]|\\.)*"'
INSTANCE_KEY = rf"\[(?:{_STRING}|\d+)\]"
_MODULE_CALL = re.compile(rf"module\.([^.\[]+)(?:{INSTANCE_KEY})?")
_STEP = re.compile(rf"\[\s*({_STRING})\s*\]|\[[^\]]*\]|([^.\[\]]+)")
# JSON's escapes and HCL's. Half of a surrogate pair is no character.
_ESCAPE = re.compile(
    r"\\(?:(?:u|U0000)(?![dD][89a-fA-F])([0-9a-fA-F]{4})|U((?:000[1-9a-fA-F]|0010)[0-9a-fA-F]{4})|(.))"
)
_CONTROLS = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}
_BARE_NAME = re.compile(r"[^\W\d][\w-]*")


@lru_cache(maxsize=4096)
def module_calls(module_address: str) -> Names:
    """Return the names of the module calls in an address: `module.a["x.y"].module.b` gives ("a", "b")."""
    return tuple(_MODULE_CALL.findall(module_address))


@lru_cache(maxsize=4096)
def parse_names(path: str) -> Names:
    """Split an attribute path into names, without list indexes: `disk[0].tags["a.b"]` gives ("disk", "tags", "a.b")."""
    return tuple(
        _ESCAPE.sub(_unescaped, quoted[1:-1]) if quoted else bare
        for quoted, bare in _STEP.findall(path)
        if quoted or (bare and not bare.isdigit())
    )


def _unescaped(escape: re.Match[str]) -> str:
    short, long, letter = escape.groups()
    return _CONTROLS.get(letter, letter) if letter else chr(int(short or long, 16))


@lru_cache(maxsize=4096)
def join(path: str, name: str) -> str:
    """Append a name to an attribute path: after a dot if it is a plain word, and otherwise in brackets."""
    if _BARE_NAME.fullmatch(name):
        return f"{path}.{name}" if path else name
    return path + bracketed(name)


def bracketed(key: str) -> str:
    return f"[{json.dumps(key, ensure_ascii=False)}]"


def values_at(value: Any, names: Names) -> Iterator[Any]:
    """Yield the values at a path, looking into every element of each list on the way."""
    if not names:
        yield value
    elif isinstance(value, dict):
        yield from values_at(value.get(names[0]), names[1:])
    elif isinstance(value, list):
        for item in value:
            yield from values_at(item, names)


def as_list(value: Any) -> list[Any]:
    """Return a value that may be one item or a list of them as a list. None has no items."""
    return value if isinstance(value, list) else [] if value is None else [value]


def stack_name(text: str) -> str:
    """Normalize a folder's path into a stack's name: `./envs/prod/` gives `envs/prod`."""
    return posixpath.normpath(text.strip())


def main_file(stack: str) -> str:
    """Return the path of the stack's main.tf, which stands in for the file of a block that was not found."""
    return f"{stack}/main.tf".removeprefix("./").removeprefix("/")


def overlap(path: Names, other: Names) -> bool:
    """Return whether the two paths are the same, or either lies beneath the other."""
    return path[: len(other)] == other[: len(path)]


def matches(text: str, patterns: Iterable[str]) -> bool:
    r"""Return whether the text matches any of the patterns.

    Only `*` is special, because addresses are full of brackets. `\*` is a star itself.
    """
    return any(_fits(text, _parts(pattern)) for pattern in patterns)


@lru_cache(maxsize=4096)
def _parts(pattern: str) -> list[str]:
    return [part.replace("\\*", "*") for part in re.split(r"(?<!\\)\*", pattern)]


def _fits(text: str, parts: list[str]) -> bool:
    # A regular expression would be shorter, but compiling one for each pattern of the catalog is much of a small run.
    if len(parts) == 1:
        return text == parts[0]
    if not text.startswith(parts[0]):
        return False
    position = len(parts[0])
    for part in parts[1:-1]:
        if (position := text.find(part, position)) < 0:
            return False
        position += len(part)
    return text.endswith(parts[-1], position)
