"""Adds to a YAML file that a person wrote, and leaves the rest of it as it is."""

import json
import textwrap
from collections.abc import Sequence
from typing import Any

import yaml

from gate.model.errors import GateError


class YamlFile:
    """A file's text, with its comments, its encoding and its line ends."""

    def __init__(self, name: str, data: bytes) -> None:
        self.name, self._encoding = name, json.detect_encoding(data)
        try:
            text = data.decode(self._encoding)
            self._line_end = next((end for end in ("\r\n", "\n", "\r") if end in text), "\n")
            self._text = text.replace(self._line_end, "\n")
            self.content = _content(self._text)
        except (yaml.YAMLError, UnicodeError, RecursionError):
            raise GateError(f"{name} is not valid YAML. Correct it first.") from None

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
        if isinstance(value, yaml.SequenceNode) and not value.flow_style:
            dash = text.rindex("-", 0, value.value[0].start_mark.index)
            line = text.rfind("\n", 0, dash) + 1
            return f"{text[:line]}{text[line:dash]}- {item}\n{text[line:]}"
        end = start + len(text[start : value.end_mark.index].rstrip())
        nodes = value.value if isinstance(value, yaml.SequenceNode) else [value] if value.value else []
        old = [" " * node.start_mark.column + text[node.start_mark.index : node.end_mark.index] for node in nodes]
        lines = "\n".join("- " + textwrap.indent(textwrap.dedent(each), "  ").strip() for each in (item, *old))
        return f"{text[: key.end_mark.index]}:\n{textwrap.indent(lines, ' ' * (key.start_mark.column + 2))}{text[end:]}"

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
    last = [None, *yaml.load_all(text, Loader=yaml.BaseLoader)][-1] or {}
    if not isinstance(last, dict):
        raise yaml.YAMLError
    return last
