"""Reads one configuration file into its definitions, each expression with its position."""

import json
import re
import textwrap
from bisect import bisect
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Any

from gate.model.paths import Names, parse_names
from gate.model.source import Block, Body, Expression, Location
from gate.plan.hcl_text import plainer

# By type and name, as `Source.definition` takes them.
Definitions = dict[tuple[str, str], Body]

_ONE_LABEL = ("module", "variable", "output")
_TEMPLATE_PIECE = re.compile(r'\$\$\{|%%\{|[$%]\{|\\[\\"]?|["{}\n\r]', re.DOTALL)
_OBJECTS = re.compile(r"\[?\s*(?:(?:#|//).*\s*)*\{(?!\s*for\s)")


class UnreadableError(Exception):
    """The HCL or JSON does not parse. The message says where, and quotes nothing."""


@cache
def read_definitions(file: str, text: str) -> Definitions:
    """Return the resources, data sources, modules, providers, variables, outputs and locals that one file defines."""
    if file.endswith(".json"):
        return dict(_json_definitions(file, text))
    found: Definitions = {}
    for node in branches(_parse(text).children[0]):
        if node.data != "block":
            continue
        labels, body = _block(node, file, text)
        match labels:
            case ["locals"]:
                found |= {
                    ("local", name): Body(expression.location, {"value": expression}, span=body.span)
                    for name, expression in body.attributes.items()
                }
            case ["provider", name]:
                found["provider", f"{name}.{body.location.line}"] = body
            case ["data", type, name]:
                found[f"data.{type}", name] = body
            case ["resource", type, name] | [("module" | "variable" | "output") as type, name]:
                found[type, name] = body
    return found


def read_body(file: str, text: str, *, is_variable: bool = False) -> Body:
    """Return the attributes and blocks at the top of a text, such as a file of variables or one JSON object."""
    if not file.endswith(".json"):
        return _body(_parse(text).children[0], Location(file, 1), text)
    return _json_body(_json_object(text), Location(file, 1), is_variable)


def overridden(bodies: Sequence[Body]) -> Body:
    """Return a block's body as its override files, which follow it, leave it."""
    found, *overrides = bodies
    for body in overrides:
        replaced = {type for type, _ in body.blocks} | body.attributes.keys()
        attributes = {key: expression for key, expression in found.attributes.items() if key not in replaced}
        blocks = [block for block in found.blocks if block[0] not in replaced]
        found = Body(found.location, attributes | body.attributes, (*blocks, *body.blocks))
    return found


def outline(body: Body) -> Block:
    """What a resource's block declares and ignores."""
    texts = {name: expression.text for name, expression in body.attributes.items() if expression.text != "null"}
    written_out = {type for type, block in body.blocks if not block.dynamic}
    return Block(
        body.location,
        declared=frozenset(texts).union(type for type, _ in body.blocks),
        nested=frozenset(written_out.union(name for name, text in texts.items() if _OBJECTS.match(text))),
        ignored=tuple(path for type, block in body.blocks if type == "lifecycle" for path in _ignored(block)),
    )


def labelled_blocks(text: str, type: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """The blocks of one type in a document such as a Vault policy. A value is a text, or a list of texts."""

    def constant(expression: Expression) -> Any:
        if not expression.text.startswith("["):
            return " ".join(expression.text.strip('"').split())
        return [constant(part_of(expression, item)) for item in branches(branches(tree_of(expression))[0])]

    for node in branches(_parse(text).children[0]):
        labels, body = _block(node, "", text) if node.data == "block" else ([], None)
        if body and labels[:-1] == [type]:
            inner = {name: [expression.text for expression in block.attributes.values()] for name, block in body.blocks}
            yield labels[-1], inner | {name: constant(expression) for name, expression in body.attributes.items()}
        elif labels[:1] in ([type], []) and text[node.meta.start_pos :].startswith(type):
            raise UnreadableError(f"line {node.meta.line} does not parse")


def tree_of(expression: Expression) -> Any:
    """Return an expression's syntax tree, parsing its text if that has not been done."""
    return expression.tree or _parse_expression(expression.text)


def part_of(expression: Expression, node: Any) -> Expression:
    """The expression that is one node of this one's tree."""
    origin, (start, end) = tree_of(expression).meta.start_pos, (node.meta.start_pos, node.meta.end_pos)
    text = expression.text[start - origin : end - origin]
    if expression.span is None:
        return Expression(expression.location, text, None, node)
    return Expression(Location(expression.location.file, node.meta.line), text, (start, end), node)


def branches(node: Any) -> list[Any]:
    """A node's children, without punctuation and comments."""
    return [child for child in node.children if not isinstance(child, str) and child.data != "new_line_or_comment"]


def heredoc(token: str) -> str:
    """Return the template between a heredoc's two markers."""
    first, _, rest = token.partition("\n")
    body = rest[: rest.rstrip().rfind("\n") + 1]
    return textwrap.dedent(body) if first.startswith("<<-") else body


def quoted_template(template: str) -> str:
    """Rewrite a heredoc, a template file or a JSON string as a quoted template.

    That is the only kind of template that python-hcl2 parses.
    """
    # What is open at this point: `{` for an interpolation or an object, and `"` for a string inside one.
    inside: list[str] = []

    def translated(found: re.Match[str]) -> str:
        piece = found[0]
        in_code = inside[-1:] == ["{"]
        if piece in ("${", "%{") or (in_code and piece in ("{", '"')):
            inside.append(piece[-1])
        elif inside and piece == ("}" if in_code else '"'):
            inside.pop()
        elif not inside:
            return json.dumps(piece, ensure_ascii=False)[1:-1]
        return piece

    return f'"{_TEMPLATE_PIECE.sub(translated, template)}"'


def _parse(text: str) -> Any:
    # Imported here: lark is slow to load, and a plan without findings needs none of it.
    from gate.plan.hcl_parser import hcl_parser

    # It raises lark's errors, and plain ones from its own lexer.
    try:
        return hcl_parser().parse(text + "\n")
    except Exception as error:
        line = getattr(error, "line", None)
    try:
        return _as_written(hcl_parser().parse(plainer(text) + "\n"), text)
    except Exception:
        raise UnreadableError(f"line {line} does not parse" if line else "it does not parse") from None


def _as_written(tree: Any, text: str) -> Any:
    """Give the tree of a respelled text the names, the lines and the strip markers of the text itself."""
    ends = [found.start() for found in re.finditer("\n", text)]
    for node in tree.iter_subtrees():
        if not node.meta.empty:
            node.meta.line = bisect(ends, node.meta.start_pos - 1) + 1
        if node.data in ("identifier", "string_part") and isinstance(node.children[0], str):
            written = text[node.meta.start_pos : node.meta.end_pos]
            written = written.lstrip() if text.endswith("~}", 0, node.meta.start_pos) else written
            written = written.rstrip() if text.startswith("${~", node.meta.end_pos) else written
            node.children[0] = written
    return tree


@lru_cache(maxsize=1024)
def _parse_expression(text: str) -> Any:
    return branches(branches(_parse(f"value = {text}").children[0])[0])[-1]


def _block(node: Any, file: str, text: str) -> tuple[list[str], Body]:
    *heading, content = branches(node)
    labels = [text[label.meta.start_pos : label.meta.end_pos].strip('"') for label in heading]
    body, span = _body(content, Location(file, node.meta.line), text), (node.meta.start_pos, node.meta.end_pos)
    return labels, Body(body.location, body.attributes, body.blocks, labels[0] == "dynamic", span)


def _body(content: Any, where: Location, text: str) -> Body:
    attributes, blocks = {}, []
    for child in branches(content):
        if child.data == "block":
            inner, body = _block(child, where.file, text)
            blocks.append((inner[-1] if body.dynamic else inner[0], body))
        else:
            name, value = branches(child)
            start, end = value.meta.start_pos, value.meta.end_pos
            location = Location(where.file, value.meta.line)
            attributes[str(name.children[0])] = Expression(location, text[start:end], (start, end), value)
    return Body(where, attributes, tuple(blocks))


def _ignored(lifecycle: Body) -> Iterator[Names]:
    """Yield the paths in ignore_changes. The empty path stands for all attributes."""
    listed = lifecycle.attributes.get("ignore_changes")
    if listed is None or listed.text == "null":
        return
    if not listed.text.startswith("["):
        yield ()
        return
    for node in branches(branches(tree_of(listed))[0]):
        text = part_of(listed, node).text
        path = re.sub(r"^\$\{(.*)\}$", r"\1", text[1:-1].replace('\\"', '"')) if text.startswith('"') else text
        yield () if path == "*" else parse_names(path)


def _json_object(text: str) -> dict[str, Any]:
    try:
        parsed = json.loads(text)
    except json.JSONDecodeError as error:
        raise UnreadableError(f"line {error.lineno} does not parse") from None
    return parsed if isinstance(parsed, dict) else {}


def _json_definitions(file: str, text: str) -> Iterator[tuple[tuple[str, str], Body]]:
    top = _json_object(text)
    lines: dict[str, int] = {}
    for number, line in enumerate(text.split("\n"), 1):
        for key in re.findall(r'"([\w-]+)"\s*:', line):
            lines.setdefault(key, number)
    groups = [(kind, top.get(kind)) for kind in (*_ONE_LABEL, "provider")]
    groups += _labelled(top.get("resource"))
    groups += [(f"data.{type}", named) for type, named in _labelled(top.get("data"))]
    groups += [
        ("local", {name: {"value": value} for name, value in block.items()}) for block in _objects(top.get("locals"))
    ]
    for type, named in groups:
        for name, values in _labelled(named):
            yield (type, name), _json_body(values, Location(file, lines.get(name, 1)), type == "variable")


def _json_body(values: dict[str, Any], location: Location, is_variable: bool = False) -> Body:
    """Read the body of one block of a JSON file.

    JSON does not tell a nested block from an attribute, so only those that Terraform itself reads are blocks.
    """
    blocks = [
        (key, _json_body(block, location)) for key in ("lifecycle", "content") for block in _objects(values.get(key))
    ]
    for label, dynamic_block in _labelled(values.get("dynamic")):
        body = _json_body(dynamic_block, location)
        blocks.append((label, Body(location, body.attributes, body.blocks, dynamic=True)))
    attributes = {
        key: Expression(location, str(value) if is_variable and key == "type" else as_hcl(value))
        for key, value in values.items()
        if key not in ("lifecycle", "dynamic", "//")
    }
    return Body(location, attributes, tuple(blocks))


def as_hcl(value: Any) -> str:
    """Translate a value of a JSON file, whose strings are templates."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{as_hcl(key)} = {as_hcl(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(as_hcl, value)) + "]"
    return quoted_template(value) if isinstance(value, str) else json.dumps(value)


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]


def _labelled(value: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    for holder in _objects(value):
        for label, bodies in holder.items():
            yield from ((label, body) for body in _objects(bodies))
