"""Writes values as HCL or JSON. Live text stays text: it never becomes an interpolation or a directive."""

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from gate.findings.compare.values import embedded_json
from gate.fix.layout import INDENT

# Gives the parts of a text, in which a Code stands for each part that the code can name.
References = Callable[[str], list["str | Code"]]

_NAME = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)
_KEYWORDS = ("for", "if", "in", "null", "true", "false")
_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t", '"': '\\"', "\\": "\\\\"}
# Doubling the sign is the usual escape. It has two readings after another sign, and python-hcl2 needs the brace closed.
_OPENER = re.compile(r'(?<![$%])([$%])(?=\{[^"\\{}$%\n]*\})|([$%]+)\{')
_POLICY_ORDER = ("Version", "Id", "Sid", "Effect", "Principal", "Action", "Resource")
_WIDEST = 80


class Code(NamedTuple):
    """An expression, which is written as it is."""

    text: str


class Blocks(list[Any]):
    """A list of objects that a resource takes as nested blocks."""


def canonical(document: Any) -> str:
    """Return what `jsonencode` gives for a document."""
    encoded = json.dumps(document, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
    return re.sub("[<>&\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", encoded)


def is_canonical(text: str) -> bool:
    return (document := embedded_json(text)) is not None and text == canonical(document)


def template(text: str) -> str:
    """Escape a text for a heredoc, a template file or a string of a .tf.json file."""
    return _OPENER.sub(lambda found: found[1] * 2 if found[1] else f'${{"{found[2]}"}}{{', text)


def for_template_file(written: str) -> str:
    """Respell JSON whose strings are templates, for a heredoc or a file in which the template is read first."""
    return re.sub(r'\$\{\\"([$%]+)\\"\}\{', r"\1\\u007b", written)


def quoted(text: str) -> str:
    """Write a text as a string of HCL."""
    return f'"{_escaped(text)}"'


def _escaped(text: str) -> str:
    def character(letter: str) -> str:
        if letter in _ESCAPES or letter.isprintable():
            return _ESCAPES.get(letter, letter)
        return f"\\u{ord(letter):04x}" if ord(letter) <= 0xFFFF else f"\\U{ord(letter):08x}"

    plain = _without_command("".join(map(character, text)))
    return _OPENER.sub(lambda found: found[1] * 2 if found[1] else f"{found[2]}\\u007b", plain)


def _without_command(escaped: str) -> str:
    """A CI runner acts on `##[` anywhere in a line, so a diff could not show it as it is."""
    return escaped.replace("##[", "##\\u005b")


class Writer(NamedTuple):
    """Writes values for one place. Without `references`, the place takes only constants, as a tfvars file does."""

    references: References | None = None

    def hcl(self, value: Any, indent: str = "", inline: bool = False) -> str:
        """Write a value as an expression that starts on a line with this indent."""
        if isinstance(value, Code):
            return value.text
        if isinstance(value, str):
            return self._text(value, indent, inline)
        if not isinstance(value, dict | list) or not value:
            return json.dumps(value)
        inner = indent + INDENT
        if isinstance(value, dict):
            is_policy = "Effect" in value or "Statement" in value
            keys = dict.fromkeys([*(key for key in _POLICY_ORDER if is_policy and key in value), *value])
            entries = [self.member(key, value[key], inner, inline) for key in keys]
            line, lines = f"{{ {', '.join(entries)} }}", ["{", *entries]
        else:
            entries = [self.hcl(item, inner, inline) for item in value]
            line, lines = f"[{', '.join(entries)}]", ["[", *(f"{entry}," for entry in entries)]
        short = len(line) <= _WIDEST and "\n" not in line and not (isinstance(value, dict) and len(value) > 2)
        return line if inline or short else f"\n{inner}".join(lines) + f"\n{indent}{line[-1]}"

    def member(self, key: str, value: Any, indent: str, inline: bool) -> str:
        """Write one member of an object."""
        name = key if _NAME.fullmatch(key) and key not in _KEYWORDS else quoted(key)
        return f"{name} = {self.hcl(value, indent, inline)}"

    def block(self, heading: str, values: dict[str, Any], indent: str) -> str:
        """Write a block, with its attributes first and then its nested blocks."""
        inner = indent + INDENT
        values = {name: value for name, value in values.items() if value is not None}
        plain = {name: value for name, value in values.items() if not isinstance(value, Blocks)}
        parts = [f"\n{inner}".join(f"{name} = {self.hcl(value, inner)}" for name, value in plain.items())]
        parts += [self.block(name, block, inner) for name in values if name not in plain for block in values[name]]
        content = f"\n\n{inner}".join(filter(None, parts))
        return f"{heading} {{\n{inner}{content}\n{indent}}}" if content else f"{heading} {{}}"

    def json(self, value: Any, indent: str, inline: bool, step: str = INDENT) -> str:
        """Write a value as JSON. Where the place takes references, its strings are templates."""
        written = json.dumps(self._templates(value), ensure_ascii=False, indent=None if inline else step)
        shown = "".join(
            letter if letter.isprintable() or letter in "\n\t" else json.dumps(letter)[1:-1] for letter in written
        )
        return _without_command(shown).replace("\n", f"\n{indent}")

    def template(self, text: str) -> str:
        """Write a text for a heredoc or another template that has no quotes around it."""
        return _joined(self.references(text) if self.references else [text], template)

    def _templates(self, value: Any) -> Any:
        if self.references is None:
            return value
        if isinstance(value, dict):
            return {template(key): self._templates(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(self._templates, value))
        return self.template(value) if isinstance(value, str) else value

    def _text(self, text: str, indent: str, inline: bool) -> str:
        if self.references is None:
            return quoted(text)
        document = embedded_json(text)
        if document and (is_canonical(text) or (isinstance(document, dict) and "Statement" in document)):
            return f"jsonencode({self.hcl(document, indent, inline)})"
        parts = self.references(text)
        return parts[0].text if len(parts) == 1 and isinstance(parts[0], Code) else f'"{_joined(parts, _escaped)}"'


def _joined(parts: list[str | Code], escape: Callable[[str], str]) -> str:
    return "".join(f"${{{part.text}}}" if isinstance(part, Code) else escape(part) for part in parts)
