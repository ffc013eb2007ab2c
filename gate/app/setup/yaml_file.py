"""Adds to a YAML file that a person wrote, and leaves the rest of it as it is."""

import json
import re
from collections.abc import Sequence
from typing import Any

import yaml

from gate.model.errors import GateError


class Reference(tuple[str, ...]):
    """GitLab's `!reference [job, key]`, which is written like a list and is none."""

    __slots__ = ()


class _Loader(yaml.BaseLoader):
    """Reads every value as text."""


def _reference(loader: _Loader, node: Any) -> Reference:
    return Reference(loader.construct_sequence(node))


_Loader.add_constructor("!reference", _reference)


class YamlFile:
    """A file's text, with its comments, its encoding and its line ends."""

    def __init__(self, name: str, data: bytes) -> None:
        self.name, self._encoding = name, json.detect_encoding(data)
        try:
            text = data.decode(self._encoding)
            self._line_end = next((end for end in ("\r\n", "\n", "\r") if end in text), "\n")
            self._text = text.replace(self._line_end, "\n")
            self.content = _content(self._text)
        except (yaml.YAMLError, UnicodeError, RecursionError) as error:
            mark = error.problem_mark if isinstance(error, yaml.MarkedYAMLError) else None
            where = f", at line {mark.line + 1}" if mark else ""
            raise GateError(f"{name} is not valid YAML{where}. Correct it first.") from None

    @property
    def data(self) -> bytes:
        return self._text.replace("\n", self._line_end).encode(self._encoding)

    def add_section(self, section: str) -> None:
        """Add top-level keys at the end."""
        before = f"{self._text.rstrip()}\n\n" if self._text.strip() else ""
        self._become(before + section, self.content | _content(section), section)

    def add_first(self, path: Sequence[str], item: str) -> None:
        """Put an item, which is one line, first in the list at `path`. A single value there becomes a list."""
        *above, last = path
        wanted = _content(self._text)
        holder = wanted
        for key in above:
            holder = holder[key]
        if last not in holder:
            self.add_section(f"{last}:\n  - {item}\n")
            return
        old = holder[last] or []
        holder[last] = [_content(item), *(old if isinstance(old, list) else [old])]
        value = list(yaml.compose_all(self._text, Loader=yaml.BaseLoader))[-1]
        for name in path:
            key_node, value = next(pair for pair in reversed(value.value) if pair[0].value == name)
        self._become(self._with_first(key_node, value, item), wanted, f"{last}:\n  - {item}")

    def _with_first(self, key: yaml.Node, value: Any, item: str) -> str:
        text, start = self._text, value.start_mark.index
        if isinstance(value, yaml.SequenceNode) and value.tag != "!reference":
            if value.flow_style:
                inside = text.index("[", start) + 1
                return f"{text[:inside]}{{{item}}}{', ' * bool(value.value)}{text[inside:]}"
            # The first dash that starts a line, because a comment may have one too.
            dash = re.compile(r"(?m)^ *(?=-(\s|$))").search(text, key.end_mark.index)
            return f"{text[: dash.start()]}{dash[0]}- {item}\n{text[dash.start() :]}" if dash else text
        is_on_own_line = value.start_mark.line > key.start_mark.line and bool(value.value)
        dash_at = " " * (value.start_mark.column if is_on_own_line else key.start_mark.column + 2)
        # The value's further lines move right with its first, and the comments between the keys stay.
        old = re.sub(rf"\n(?= {{{key.start_mark.column + 1}}} *\S)", "\n  ", text[start : value.end_mark.index])
        second = f"\n{dash_at}- {old}" if old else ""
        before = text[:start].rstrip(" ").removesuffix("\n")
        return f"{before}\n{dash_at}- {item}{second}{text[value.end_mark.index :]}"

    def _become(self, text: str, wanted: dict[str, Any], addition: str) -> None:
        """Take the new text only if it means what it should."""
        try:
            is_right = _content(text) == wanted
        except yaml.YAMLError:
            is_right = False
        if not is_right:
            raise GateError(
                f"{self.name} is laid out in a way that cannot be added to, so nothing was written. Write its top "
                f"level as one key on each line, or add this yourself, and run this again:\n{addition.rstrip()}"
            )
        self._text, self.content = text, wanted


def _content(text: str) -> dict[str, Any]:
    """The last document, with every value as text. A GitLab pipeline may have a header before it."""
    last = [None, *yaml.load_all(text, Loader=_Loader)][-1] or {}
    if not isinstance(last, dict):
        raise yaml.YAMLError
    return last
