"""The functions that tracing follows. Each keeps an unknown part unknown, and the rest known."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from gate.model.holes import HOLE, gap, has_gap, has_hole
from gate.plan.trace.values import (
    FailureError,
    Set,
    Unresolved,
    entries,
    first_unknown,
    is_certain,
    member,
    plain,
    text,
)

# Such as _BUCKET_, @bucket@, BUCKET_ARN or {bucket}. No id or ARN holds one, so a stand-in stays as it is.
_PLACEHOLDER = re.compile(r"[_@#$\[].{2,}[_@#$\]]|\W?[A-Z][A-Z_-]{4,}|.*[{<%].*")
_MOST_REPEATS = 3
_HARMLESS_ENDS = (":*", "*", "/", "/*", ".", "https://")


def call(name: str, arguments: list[Any]) -> Any:
    """Apply one of Terraform's functions. The result is Unresolved if it cannot be followed."""
    if name in _ON_ANY:
        return _ON_ANY[name](*arguments)
    if name not in _ON_KNOWN and name not in _ON_CERTAIN:
        return Unresolved()
    if unknown := first_unknown(arguments):
        return unknown
    if None in arguments[:1]:
        raise FailureError
    if name in _ON_KNOWN:
        return _ON_KNOWN[name](*arguments)
    return _ON_CERTAIN[name](*arguments) if is_certain(arguments) else Unresolved()


def as_set(items: list[Any]) -> Set:
    distinct = _distinct(items)
    return Set(sorted(distinct) if all(isinstance(item, str) for item in distinct) else distinct)


def _coalesce(*values: Any) -> Any:
    for value in values:
        if value not in (None, "", []):
            return Unresolved() if isinstance(value, str) and has_gap(value) and HOLE.fullmatch(value) else value
    raise FailureError


def _concat(*lists: Any) -> list[Any]:
    return [
        item
        for part in lists
        for item in ([part] if isinstance(part, Unresolved) else [element for _, element in entries(part)])
    ]


def _flatten(items: list[Any]) -> list[Any]:
    return [leaf for item in items for leaf in (_flatten(item) if isinstance(item, list) else [item])]


def _distinct(items: list[Any]) -> list[Any]:
    return list({item if isinstance(item, str) else id(item): item for item in items}.values())


def _merge(*maps: Any) -> Any:
    return first_unknown(maps) or {key: mapping[key] for mapping in maps if mapping is not None for key in mapping}


def _lookup(holder: Any, key: Any, *default: Any) -> Any:
    try:
        return member(holder, key)
    except FailureError:
        if not default or not isinstance(holder, Mapping):
            raise
        return default[0]


def _length(value: Any) -> Any:
    if isinstance(value, str):
        return Unresolved() if has_hole(value) else len(value)
    return first_unknown(value.values() if isinstance(value, dict) else value) or len(value)


def _element(items: list[Any], index: int) -> Any:
    if not items:
        raise FailureError
    return member(items, index if first_unknown(items) else index % len(items))


def _itself(value: Any) -> Any:
    return value


def _converted(convert: Callable[[Any], Any]) -> Callable[..., Any]:
    return lambda value: value if value is None or isinstance(value, Unresolved) else convert(value)


def _number(value: Any) -> int | float:
    number = value if type(value) is int else float(text(value))
    return int(number) if isinstance(number, float) and number.is_integer() else number


def _jsonencode(value: Any) -> Any:
    return first_unknown([value]) or json.dumps(plain(value), ensure_ascii=False, sort_keys=True)


def _format(template: str | Unresolved, *values: Any) -> Any:
    if isinstance(template, Unresolved):
        return template
    pieces = re.split(r"%[sdv]", template)
    if len(pieces) != len(values) + 1 or any("%" in piece for piece in pieces):
        return Unresolved()
    return "".join(piece + text(value) for piece, value in zip(pieces, [*values, ""], strict=True))


def _formatlist(template: str, *values: Any) -> Any:
    lists = [value for value in values if isinstance(value, list)]
    indexes = range(len(lists[0]) if lists else 1)
    return [
        _format(template, *(value[index] if isinstance(value, list) else value for value in values))
        for index in indexes
    ]


def _replace(whole: Any, old: Any, new: Any) -> Any:
    if unknown := first_unknown([whole, old]):
        return unknown
    if not is_certain(old) or not old:
        return Unresolved()
    if re.fullmatch(r"/.*/", old):
        if not is_certain([whole, new]):
            return Unresolved()
        template = re.sub(
            r"\$(?:\{(\w+)\}|(\w+))", lambda name: f"\\g<{name[1] or name[2]}>", new.replace("\\", "\\\\")
        )
        try:
            return _compiled(old[1:-1]).sub(template, text(whole))
        except re.error:
            return Unresolved()

    def replaced(found: re.Match[str]) -> str:
        if not has_hole(found[0]):
            return text(new)
        return found[0] if _PLACEHOLDER.fullmatch(old) or has_gap(found[0]) else gap(f"replace({found[0][1:-1]})")

    return re.sub(f"{HOLE.pattern}|{re.escape(old)}", replaced, text(whole))


def _compiled(pattern: str) -> re.Pattern[str]:
    """Compile a pattern that means to Python what it means to Go, and that cannot backtrack for long.

    Raise ValueError for any other.
    """
    if re.search(r"\)[*+{]|\[:|\(\?[^P:]|\\[pPzQ]", pattern) or len(re.findall(r"[*+{]", pattern)) > _MOST_REPEATS:
        raise ValueError(pattern)
    try:
        return re.compile(re.sub(r"(?<!\\)\$(?=\)*(\||$))", r"\\Z", pattern), re.ASCII)
    except re.error as error:
        raise ValueError(pattern) from error


def _matches(pattern: str, value: str) -> list[Any]:
    found = _compiled(pattern).finditer(value)
    return [match.groupdict() or list(match.groups()) or match[0] for match in found]


def _regex(pattern: str, value: str) -> Any:
    if not (found := _matches(pattern, value)):
        raise FailureError
    return found[0]


def _trimmed(remove: Callable[[str, str], str]) -> Callable[[str, str], Any]:
    """Make trimprefix or trimsuffix from the method of `str` that removes that end.

    An id still stands for its resource when a known end is cut off it, such as the `:*` of a log group.
    """
    return lambda value, end: remove(value, end) if end in _HARMLESS_ENDS or is_certain([value, end]) else Unresolved()


def _jsondecode(document: Any) -> Any:
    try:
        decoded = json.loads(text(document))
    except ValueError:
        if is_certain(document) or not isinstance(document, str):
            raise FailureError from None
        return Unresolved()
    return _with_unknowns(decoded)


def _with_unknowns(value: Any) -> Any:
    """Replace each string that is only a gap with Unresolved.

    A string that is all one gap may have been a list or an object before it was encoded.
    """
    if isinstance(value, dict):
        return {key: _with_unknowns(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_with_unknowns, value))
    return Unresolved() if isinstance(value, str) and has_gap(value) and HOLE.fullmatch(value) else value


_Functions = dict[str, Callable[..., Any]]

_ON_ANY: _Functions = {
    "coalesce": _coalesce,
    "coalescelist": _coalesce,
    "concat": _concat,
    "format": _format,
    "jsonencode": _jsonencode,
    "lookup": _lookup,
    "merge": _merge,
    "nonsensitive": _itself,
    "replace": _replace,
    "tobool": _converted(lambda value: {"true": True, "false": False}[text(value)]),
    "tolist": _converted(list),
    "tomap": _itself,
    "tonumber": _converted(_number),
    "toset": _converted(as_set),
    "tostring": _converted(text),
}
# For arguments that are known, though a part of one may not be.
_ON_KNOWN: _Functions = {
    "chomp": lambda value: value.rstrip("\r\n"),
    "compact": lambda items: [item for item in items if item not in (None, "")],
    "distinct": _distinct,
    "element": _element,
    "flatten": _flatten,
    "formatlist": _formatlist,
    "join": lambda glue, items: glue.join(map(text, items)),
    "jsondecode": _jsondecode,
    "keys": sorted,
    "length": _length,
    "one": lambda items: member(items, 0) if items else None,
    "sort": lambda items: first_unknown(items) or sorted(items),
    "trimprefix": _trimmed(str.removeprefix),
    "trimspace": lambda value: value.strip(),
    "trimsuffix": _trimmed(str.removesuffix),
    "values": lambda holder: [value for _, value in entries(holder)],
}
_ON_CERTAIN: _Functions = {
    "alltrue": lambda items: all(text(item) == "true" for item in items),
    "anytrue": lambda items: any(text(item) == "true" for item in items),
    "contains": lambda items, item: item in items,
    "endswith": lambda value, end: value.endswith(end),
    "lower": lambda value: value.lower(),
    "max": lambda *numbers: max(map(_number, numbers)),
    "min": lambda *numbers: min(map(_number, numbers)),
    "regex": _regex,
    "regexall": _matches,
    "split": lambda glue, value: value.split(glue),
    "startswith": lambda value, start: value.startswith(start),
    "strcontains": lambda value, part: part in value,
    "title": lambda value: re.sub(r"\b\w", lambda first: first[0].upper(), value),
    "upper": lambda value: value.upper(),
}
