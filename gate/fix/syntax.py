"""The parts of the code that can be edited: blocks, HCL's expressions and JSON's values.

Each edit returns the new text of the piece that holds the part.
"""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from gate.fix.layout import INDENT, Holder, Span, indent_at, spliced
from gate.fix.writing import Blocks, Writer, for_template_file, template
from gate.model.source import Body, Expression, Location
from gate.plan.hcl import UnreadableError, as_hcl, branches, part_of, read_body, tree_of
from gate.plan.hcl_text import skeleton
from gate.plan.trace.expressions import inner_node

# How the strings of some JSON are read: as they are, as templates once JSON's escapes are gone, or before that.
Strings = Literal["data", "configuration", "template"]

_JSON_TOKEN = r'\s*("(?:%s\\.|[^"\\])*"|[{}\[\]:,]|%s[^\s{}\[\]:,"]+)'
_TOKENS = {
    False: re.compile(_JSON_TOKEN % ("", "")),
    True: re.compile(_JSON_TOKEN % (r"\$\$\{|\$\{[^}]*\}|", r"\$\{[^}]*\}|")),
}


@dataclass(frozen=True)
class Piece:
    """What is parsed again after an edit: one block at the top of a file, or all of a file of variables or of JSON."""

    file: str
    # Where it was in the file before any edit.
    span: Span
    line: int
    text: str
    newline: str
    # The type of its block as `Source.definition` takes it, with its name. For a file, `variables` or `document`.
    type: str
    name: str = ""

    @cached_property
    def body(self) -> Body:
        body = read_body(self.file, self.text, is_variable=self.type == "variable")
        return body if self.type == "variables" or self.file.endswith(".json") else body.blocks[0][1]

    @cached_property
    def root(self) -> "BlockNode | JsonNode":
        if self.file.endswith(".json"):
            return read_json(self, "data" if self.type in ("variables", "variable") else "configuration")
        return BlockNode(self, self.body)

    def location(self, position: int) -> Location:
        return Location(self.file, self.line + self.text.count("\n", 0, position))


@dataclass(frozen=True)
class HclNode:
    """An expression. One that was translated from JSON or from a heredoc can be followed, and not edited."""

    piece: Piece
    expression: Expression

    @cached_property
    def tree(self) -> Any:
        return inner_node(tree_of(self.expression))

    @cached_property
    def span(self) -> Span | None:
        """Where it is, without the line end and the comment that python-hcl2 counts to some expressions."""
        if self.expression.span is None:
            return None
        start, text = self.expression.span[0], self.expression.text
        return start, start + len(skeleton(text).rstrip("# \t\r\n") if text[-1] in "/ \t\r\n" else text)

    def part(self, tree: Any) -> "HclNode":
        return HclNode(self.piece, part_of(self.expression, tree))

    def members(self, key_of: Callable[[Expression], Any]) -> "list[tuple[Any, HclNode]] | None":
        """Return the keys and values of an object that is written out. `key_of` works out a key that is no name."""
        if self.tree.data != "object":
            return None
        pairs = [(self.part(branches(key)[0]), self.part(value)) for key, value in map(branches, branches(self.tree))]
        return [
            (key.expression.text if re.fullmatch(r"[\w-]+", key.expression.text) else key_of(key.expression), value)
            for key, value in pairs
        ]

    def items(self) -> "list[HclNode] | None":
        return list(map(self.part, branches(self.tree))) if self.tree.data == "tuple" else None

    def replaced(self, value: Any, writer: Writer) -> str:
        assert self.span
        text, (start, end) = self.piece.text, self.span
        written = _in_heredoc(text[start:end], value, writer) if self.tree.data.startswith("heredoc") else None
        return self.rewritten(written or writer.hcl(value, indent_at(text, start)))

    def rewritten(self, code: str) -> str:
        assert self.span
        return spliced(self.piece.text, self.span, code, self.piece.newline)

    def with_member(self, key: str, value: Any, writer: Writer) -> str:
        holder = self._holder()
        if not holder.text[slice(*holder.inside)].strip():
            return self.replaced({key: value}, writer)
        return holder.with_entry(len(holder.entries), lambda indent, inline: writer.member(key, value, indent, inline))

    def with_item(self, index: int, value: Any, writer: Writer) -> str:
        holder = self._holder()
        if not holder.text[slice(*holder.inside)].strip():
            return self.replaced([value], writer)
        one_line = bool(holder.entries) and all("\n" not in holder.text[slice(*span)] for span in holder.entries)
        return holder.with_entry(index, lambda indent, inline: writer.hcl(value, indent, inline or one_line))

    def without(self, index: int) -> str:
        return self._holder().without(index)

    def _holder(self) -> Holder:
        entries = [span for entry in branches(self.tree) if (span := self.part(entry).span)]
        inside = self.tree.meta.start_pos + 1, self.tree.meta.end_pos - 1
        return Holder(self.piece.text, inside, entries, self.tree.data == "tuple", self.piece.newline)


def _in_heredoc(heredoc: str, value: Any, writer: Writer) -> str | None:
    """Return the heredoc with another text in it, or None if a heredoc cannot hold that."""
    if not isinstance(value, str) or not value.endswith("\n") or "\r" in value + heredoc or "##[" in value:
        return None
    opening, *lines, closing = heredoc.split("\n")
    indents = [line[: len(line) - len(line.lstrip())] for line in lines if line.strip() and opening[2] == "-"]
    new = [min(indents, key=len, default="") + line if line else "" for line in writer.template(value).split("\n")[:-1]]
    fits = all(line.strip() != closing.strip() and line.replace("\t", "").isprintable() for line in new)
    return "\n".join([opening, *new, closing]) if fits else None


@dataclass(frozen=True)
class BlockNode:
    """A block of HCL, or all of a tfvars file."""

    piece: Piece
    body: Body

    @property
    def span(self) -> Span:
        return self.body.span or (0, len(self.piece.text))

    def attribute(self, name: str) -> HclNode | None:
        return HclNode(self.piece, self.body.attributes[name]) if name in self.body.attributes else None

    def blocks(self, type: str) -> "list[BlockNode]":
        return [BlockNode(self.piece, body) for name, body in self.body.blocks if name == type]

    def with_member(self, name: str, value: Any, writer: Writer) -> str:
        """Add an attribute after the first run of attributes, or blocks of a type that is not there yet."""
        if isinstance(value, Blocks):
            return self.with_blocks(name, value, None, writer)
        if self.body.span is None:
            text = self.piece.text + "\n" * (not self.piece.text.endswith("\n") and bool(self.piece.text))
            return spliced(text, (len(text), len(text)), f"{name} = {writer.hcl(value)}\n", self.piece.newline)
        starts = [body.span[0] for _, body in self.body.blocks if body.span]
        index = sum(start < min(starts, default=self.span[1]) for start, _ in self._entries())
        return self._holder().with_entry(
            index, lambda indent, _: f"{name} = {writer.hcl(value, indent)}", apart=not index
        )

    def with_blocks(self, type: str, values: list[Any], after: "BlockNode | None", writer: Writer) -> str:
        """Add blocks after the given one, or else last but for `lifecycle`."""
        starts = [start for start, _ in self._entries()]
        ends = [block.span[0] for block in self.blocks(type) + self.blocks("lifecycle")]
        index = starts.index(after.span[0]) + 1 if after else starts.index(ends[0]) if ends else len(starts)
        return self._holder().with_entry(
            index,
            lambda indent, _: f"\n\n{indent}".join(writer.block(type, item, indent) for item in values),
            apart=True,
        )

    def rewritten(self, code: str) -> str:
        return spliced(self.piece.text, self.span, code, self.piece.newline)

    def without(self, part: "HclNode | BlockNode") -> str:
        """Remove an attribute, given its value, or a block."""
        assert part.span
        index = next(index for index, (_, end) in enumerate(self._entries()) if end == part.span[1])
        return self._holder(opened=False).without(index)

    def _entries(self) -> list[Span]:
        text = self.piece.text
        values = {name: HclNode(self.piece, expression).span for name, expression in self.body.attributes.items()}
        spans = [(text.rfind(name, 0, span[0]), span[1]) for name, span in values.items() if span]
        return sorted([*spans, *(body.span for _, body in self.body.blocks if body.span)])

    def _holder(self, opened: bool = True) -> Holder:
        """With `opened`, a block on one line is first spread over three, because such a block holds one attribute."""
        text, (start, end), entries = self.piece.text, self.span, self._entries()
        inside = (start + skeleton(text[start:end]).index("{") + 1, end - 1) if self.body.span else self.span
        if opened and entries and "\n" not in text[inside[0] : entries[0][0]]:
            outer, content = self.piece.newline + indent_at(text, start), text[slice(*entries[0])]
            text = f"{text[: inside[0]]}{outer}{INDENT}{content}{outer}{text[inside[1] :]}"
            first = inside[0] + len(outer + INDENT)
            entries, inside = [(first, first + len(content))], (inside[0], first + len(content + outer))
        return Holder(text, inside, entries, False, self.piece.newline)


@dataclass(frozen=True)
class JsonNode:
    """A value in JSON: in a .tf.json or .tfvars.json file, in a heredoc, or in a document that the code reads."""

    piece: Piece
    span: Span
    strings: Strings
    # Where each entry starts, with its key and its value. In a list the key is None.
    entries: "list[tuple[int, str | None, JsonNode]]" = field(default_factory=list)

    @property
    def text(self) -> str:
        return self.piece.text[slice(*self.span)]

    @cached_property
    def expression(self) -> Expression:
        if self.strings == "template":
            code = self.text
        else:
            text = (
                self.text
                if self.strings == "configuration"
                else Writer(lambda text: [text]).json(self._value, "", True)
            )
            code = as_hcl(json.loads(text))
        return Expression(self.piece.location(self.span[0]), code)

    @property
    def _value(self) -> Any:
        return json.loads(self.text)

    def attribute(self, name: str) -> "JsonNode | None":
        return next((node for _, key, node in self.entries if key == name), None)

    def members(self, key_of: object = None) -> "list[tuple[Any, JsonNode]] | None":
        return [(key, node) for _, key, node in self.entries] if self.piece.text[self.span[0]] == "{" else None

    def items(self) -> "list[JsonNode] | None":
        return [node for _, _, node in self.entries] if self.piece.text[self.span[0]] == "[" else None

    def replaced(self, value: Any, writer: Writer) -> str:
        indent = indent_at(self.piece.text, self.span[0])
        written = self._written(value, writer, indent, "\n" not in self.text)
        return spliced(self.piece.text, self.span, written, self.piece.newline)

    def with_member(self, key: str, value: Any, writer: Writer) -> str:
        if not self.entries:
            return self.replaced({key: value}, writer)
        name = json.dumps(key if self.strings == "data" else template(key), ensure_ascii=False)
        name = for_template_file(name) if self.strings == "template" else name
        return self._holder().with_entry(
            len(self.entries), lambda indent, inline: f"{name}: {self._written(value, writer, indent, inline)}"
        )

    def with_item(self, index: int, value: Any, writer: Writer) -> str:
        if not self.entries:
            return self.replaced([value], writer)
        return self._holder().with_entry(index, lambda indent, inline: self._written(value, writer, indent, inline))

    def without(self, index: int) -> str:
        return self._holder().without(index)

    def _written(self, value: Any, writer: Writer, indent: str, inline: bool) -> str:
        lines = self.piece.text.split("\n", 2)[1:2] + self.piece.text.rsplit("\n", 1)[1:]
        first, last = (indent_at(line, len(line)) for line in lines or ("", ""))
        step = first.removeprefix(last) or INDENT
        chosen = Writer() if self.strings == "data" else Writer(writer.references or (lambda text: [text]))
        written = chosen.json(value, indent, inline, step)
        return for_template_file(written) if self.strings == "template" else written

    def _holder(self) -> Holder:
        entries = [(start, node.span[1]) for start, _, node in self.entries]
        return Holder(self.piece.text, (self.span[0] + 1, self.span[1] - 1), entries, True, self.piece.newline)


def read_json(piece: Piece, strings: Strings, start: int = 0) -> JsonNode:
    """Read the JSON value that starts at this position. Raise UnreadableError if there is none."""
    pattern, position = _TOKENS[strings == "template"], start

    def token() -> re.Match[str]:
        nonlocal position
        if (found := pattern.match(piece.text, position)) is None:
            raise UnreadableError("it is not JSON")
        position = found.end()
        return found

    def value(first: re.Match[str]) -> JsonNode:
        closer = {"{": "}", "[": "]"}.get(first[1])
        entries: list[tuple[int, str | None, JsonNode]] = []
        while closer and (found := token())[1] != closer:
            if found[1] == ",":
                continue
            if closer == "]":
                entries.append((found.start(1), None, value(found)))
            elif found[1].startswith('"') and token()[1] == ":":
                entries.append((found.start(1), _key(found[1]), value(token())))
            else:
                raise UnreadableError("it is not JSON")
        return JsonNode(piece, (first.start(1), position), strings, entries)

    return value(token())


def _key(written: str) -> str | None:
    try:
        return str(json.loads(written))
    except ValueError:
        return written
