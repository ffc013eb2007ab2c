"""Reads YAML into a model, and reports each mistake with its file and line.

Scalars stay text until the model says what they are, so `no` and `012345670123` mean what was typed.
"""

import difflib
import re
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from gate.model.errors import InvalidFileError
from gate.model.limits import MAX_DOCUMENT_BYTES, OversizedError

MAX_DEPTH = 32

YamlPath = tuple[str | int, ...]
_Model = TypeVar("_Model", bound=BaseModel)


class Document:
    """A YAML file that remembers the line of each value."""

    def __init__(self, file: str, data: bytes) -> None:
        self.file = file
        self._lines: dict[YamlPath, int] = {(): 1}
        if len(data) > MAX_DOCUMENT_BYTES:
            raise OversizedError(file, MAX_DOCUMENT_BYTES)
        try:
            events = iter(yaml.parse(data, Loader=yaml.CBaseLoader))
            documents = [self._read(event, events, ()) for event in events if isinstance(event, yaml.NodeEvent)]
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            hint = "Indent with plain spaces (no tabs or no-break spaces), and quote values that start with * or @"
            raise self._error(line, f"this is not valid YAML: {error.problem}. {hint}") from None
        except yaml.YAMLError:
            raise InvalidFileError(f"{file} is not text that YAML allows. Save it as UTF-8.") from None
        documents = [document for document in documents if document is not None]
        if len(documents) > 1:
            raise InvalidFileError(f"{file} holds several YAML documents. Join them into one.")
        self._value = documents[0] if documents else {}

    def line(self, path: YamlPath) -> int:
        """Return the line of the value at this path, or of its nearest parent if the file does not have it."""
        return next(self._lines[path[:end]] for end in range(len(path), -1, -1) if path[:end] in self._lines)

    def validate(self, model: type[_Model]) -> _Model:
        try:
            return model.model_validate(self._value)
        except ValidationError as error:
            schema = model.model_json_schema()
            raise self.mistakes((detail["loc"], _explain(detail, schema)) for detail in error.errors()) from None

    def mistakes(self, found: Iterable[tuple[YamlPath, str]]) -> InvalidFileError:
        """Return one error that lists the mistakes by line, for the caller to raise."""
        lines = sorted({(self.line(path), message) for path, message in found})
        shown = [f"{self.file}:{line}: {message}" for line, message in lines[:20]]
        return InvalidFileError("\n".join([*shown, f"and {len(lines) - 20} more"] if lines[20:] else shown))

    def _error(self, line: int, message: str) -> InvalidFileError:
        return InvalidFileError(f"{self.file}:{line}: {message}.")

    def _read(self, event: Any, events: Iterator[Any], path: YamlPath) -> Any:
        line = event.start_mark.line + 1
        self._lines.setdefault(path, line)
        if len(path) > MAX_DEPTH:
            raise self._error(line, f"this is nested more than {MAX_DEPTH} deep. Flatten it")
        if isinstance(event, yaml.AliasEvent):
            raise self._error(line, "YAML aliases are not supported. Write the value out, or quote a leading *")
        if isinstance(event, yaml.ScalarEvent):
            return None if not event.style and event.value in ("", "~", "null") else event.value
        if isinstance(event, yaml.SequenceStartEvent):
            items: list[Any] = []
            while not isinstance(item := next(events), yaml.SequenceEndEvent):
                items.append(self._read(item, events, (*path, len(items))))
            return items
        entries: dict[str, Any] = {}
        while not isinstance(key := next(events), yaml.MappingEndEvent):
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarEvent):
                raise self._error(line, "a key must be a plain word")
            if key.value in entries:
                first = self._lines[*path, key.value]
                raise self._error(line, f"{key.value!r} is already given on line {first}. Keep one of them")
            self._lines[*path, key.value] = line
            entries[key.value] = self._read(next(events), events, (*path, key.value))
        # A heading with nothing under it is an empty section. Deeper down, a blank is a mistake to report.
        return entries if path else {key: value for key, value in entries.items() if value is not None}


def nearest(word: str, valid: Iterable[str]) -> str:
    """Return a sentence that suggests the closest valid word, or lists them all if none is close."""
    choices = sorted(valid)
    close = difflib.get_close_matches(word.lower(), choices, n=1)
    return f"Did you mean {close[0]!r}?" if close else f"Use one of: {', '.join(choices) or '(none is defined)'}."


def _explain(detail: ErrorDetails, schema: dict[str, Any]) -> str:
    path = detail["loc"]
    name = next((step for step in reversed(path) if isinstance(step, str)), "the file")
    match detail["type"]:
        case "extra_forbidden" | "unexpected_keyword_argument":
            return f"{name!r} is not a known key. {nearest(name, _keys(schema, path[:-1]))}"
        case "missing":
            return "`version: 1` is missing. Add it." if name == "version" else f"{name!r} is missing. Add it."
        case "literal_error" if name == "version":
            return "this gate reads only `version: 1`. Correct the version, or upgrade Drift Gate."
        case _ if detail["input"] is None:
            return f"{name!r} has no value. Give one, or remove the key."
        case "literal_error":
            valid = re.findall(r"'([^']*)'", detail["ctx"]["expected"])
            return f"{str(detail['input'])!r} is not valid for {name}. {nearest(str(detail['input']), valid)}"
        case "string_pattern_mismatch" if name == "max_plan_age":
            return "max_plan_age needs a number and a unit, such as 90m, 24h or 7d."
        case "model_type" | "dict_type" | "dataclass_type":
            return f"{name} should be keys with values, such as `key: value`."
        case _:
            return f"{name}: {detail['msg'].removeprefix('Value error, ')}."


def _keys(schema: dict[str, Any], path: YamlPath) -> list[str]:
    def resolved(node: dict[str, Any]) -> dict[str, Any]:
        node = node.get("anyOf", [node])[0]
        return dict(schema["$defs"][node["$ref"].rpartition("/")[2]]) if "$ref" in node else node

    node = schema
    for step in path:
        node = resolved(node.get("properties", {}).get(step) or node.get("items") or node["additionalProperties"])
    return list(node["properties"])
