"""Follows one step back through the code, and proposes an edit at each place where the step could be written.

The nearest place to where the value comes from is proposed first. A proposal is only a guess: tracing decides.
"""

import re
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import permutations
from typing import Any, NamedTuple

from gate.fix import one_instance
from gate.fix.draft import Draft
from gate.fix.likeness import fits
from gate.fix.policy_documents import statement_steps
from gate.fix.references import Declared
from gate.fix.refusal import RefusedError
from gate.fix.siblings import EMPTIED_BY_A_LIST
from gate.fix.steps import Into, Step
from gate.fix.syntax import BlockNode, HclNode, JsonNode, Piece, read_json
from gate.fix.uses import READS_FILE, REFERENCE
from gate.fix.writing import Writer
from gate.model.paths import module_calls
from gate.model.plan import BlockName
from gate.model.source import Expression, Location
from gate.plan.hcl import UnreadableError, branches, heredoc, quoted_template, read_body
from gate.plan.trace.expressions import ModuleScope, called
from gate.plan.trace.inspector import Key
from gate.plan.trace.tracer import module_address
from gate.plan.trace.values import FailureError, Unresolved, entries, plain

Node = HclNode | JsonNode

_UNCHANGING = ("tolist", "toset", "tomap", "tostring", "tonumber", "tobool", "nonsensitive", "trimspace", "chomp")
_REORDERING = ("toset", "compact", "distinct", "sort")
_ALTERNATIVES = ("try", "coalesce", "coalescelist")
_NEW_KEY = "by_hand"
_TRUTHS = {"true": True, "false": False}
_COMPUTING = ("function_call", "for_tuple_expr", "for_object_expr")
_PATHS = ("get_attr_expr_term", "index_expr_term")


class Proposal(NamedTuple):
    """A new text for one piece of the code."""

    piece: Piece
    text: str
    location: Location


Proposals = Iterator[Proposal]


class _Where(NamedTuple):
    """Where an expression stands."""

    module: str
    block: BlockName | None
    scope: ModuleScope
    # For `each`, and for the names that a `for` or a dynamic block binds, where their values come from.
    bound: Mapping[str, Callable[[Step], Proposals]] = {}
    # The test for the one instance of the block that may get an exception.
    instance: str | None = None

    def binding(self, values: dict[str, Any], origins: dict[str, Callable[[Step], Proposals]]) -> "_Where":
        unknown = {name: lambda step: iter(()) for name in values}
        scope = ChainMap(values, self.scope)  # type: ignore[arg-type]
        return self._replace(scope=scope, bound={**self.bound, **unknown, **origins})


class Origins:
    """The proposals for one draft. Each method takes a step whose path starts at the value that the method is about."""

    def __init__(self, draft: Draft, declared: Declared, *, exceptions: bool = False) -> None:
        """With `exceptions`, it also proposes code that tells one instance of a block from the others."""
        self._exceptions = exceptions
        self._draft, self._declared, self._inspector = draft, declared, draft.inspector
        self._written: dict[object, tuple[Any, Any, ModuleScope]] = {}

    def of_block(self, module: str, type: str, name: str, key: Key, step: Step) -> Proposals:
        """Propose edits for a step in one instance of a block. The step's path starts with an attribute's name."""
        block = BlockName(module_calls(module), type, name)
        pieces, body = self._draft.pieces(block), self._draft.definition(block)
        if body is None:
            return

        def each(inner: Step) -> Proposals:
            if inner.path[:1] == ("value",):
                yield from self.of_block(module, type, name, None, inner.at("for_each", key, *inner.path[1:]))

        instance = one_instance.condition(key) if self._exceptions else None
        where = _Where(module, block, self._inspector.scope(module, body, key), {"each": each}, instance)
        setting = [piece for piece in pieces if step.path[0] in {*piece.body.attributes, *dict(piece.body.blocks)}]
        root = (setting[-1] if setting else pieces[0]).root
        if isinstance(root, BlockNode):
            yield from self._in_block(root, where, step)
        elif step.path[0] not in dict(body.blocks):
            # JSON's dynamic blocks are not edited.
            yield from self._of(root, where, step)

    def _in_block(self, block: BlockNode, where: _Where, step: Step) -> Proposals:
        name, inner = step.path[0], step.at(*step.path[1:])
        if attribute := block.attribute(name):
            unsets = not inner.path and step.value is None
            # A reference to a variable stays, if the variable can be unset in its place.
            yield from self._followed(attribute, where, inner) if unsets else self._of(attribute, where, inner)
            if unsets:
                yield self._proposal(attribute, block.without(attribute))
                yield self._proposal(attribute, attribute.rewritten("null"))
            elif where.instance:
                current, writer = self._value(attribute, where), self._writer(block, where)
                if code := one_instance.with_exception(attribute, current, where.instance, inner, writer):
                    yield self._proposal(attribute, attribute.rewritten(code))
        elif nested := block.blocks(name):
            yield from self._in_nested(block, name, nested, where, inner)
        elif (value := inner.applied(None)) is not None:
            writer = self._writer(block, where)
            if where.instance:
                value = one_instance.only_if(where.instance, value, self._default(where, name), writer)
            if value is not None:
                yield self._proposal(block, block.with_member(name, value, writer))

    def _default(self, where: _Where, name: str) -> Any:
        """Return the value that an unset argument has. To a module, null is not the same as unset."""
        if where.block is None or where.block.type != "module":
            return None
        variable = self._draft.definition(BlockName((*where.block.calls, where.block.name), "variable", name))
        return variable and self._inspector.value("", variable, None, "default")

    def _in_nested(self, parent: BlockNode, type: str, blocks: list[BlockNode], where: _Where, step: Step) -> Proposals:
        if not step.path:
            if step.value is None and len(blocks) == 1:
                yield self._proposal(blocks[0], parent.without(blocks[0]))
            elif step.value and len(step.value) == 1:
                yield from self._in_nested(
                    parent, type, blocks, where, step._replace(kind="add", path=(0,), value=step.value[0])
                )
            return
        rounds = [(block, *round) for block in blocks for round in self._rounds(block, type, where)]
        index, inner = step.path[0], step.at(*step.path[1:])
        if step.kind == "add" and not inner.path:
            for block in (block for block in blocks if block.body.dynamic):
                yield from self._another_round(block, type, where, step)
            after = blocks[-1] if index >= len(rounds) else rounds[index - 1][0] if index else None
            yield self._proposal(parent, parent.with_blocks(type, [step.value], after, self._writer(parent, where)))
        elif isinstance(index, int) and index < len(rounds):
            block, content, inside, key = rounds[index]
            if inner.path:
                yield from self._in_block(content, inside, inner)
            elif over := block.body.dynamic and block.attribute("for_each"):
                yield from self._of(over, where, _removing(step, key))
            elif len(blocks) == 1 and where.block and type in EMPTIED_BY_A_LIST.get(where.block.type, ()):
                yield self._proposal(block, block.rewritten(f"{type} = []"))
            else:
                yield self._proposal(block, parent.without(block))

    def _rounds(self, block: BlockNode, type: str, where: _Where) -> Iterator[tuple[BlockNode, _Where, Any]]:
        """Yield each block that this one stands for: its content, its scope, and its key in `for_each`."""
        over = block.attribute("for_each")
        if not (block.body.dynamic and over and block.blocks("content")):
            yield block, where, None
            return

        def value(key: Any, step: Step) -> Proposals:
            if step.path[:1] in (("value",), ("key",)):
                yield from self._of(over, where, step.at(key, *step.path[1:]))

        name = _iterator(block, type)
        for position, key, item in self._entries(over, where):
            inside = where.binding({name: {"key": key, "value": item}}, {name: partial(value, position)})
            yield block.blocks("content")[0], inside, position

    def _another_round(self, block: BlockNode, type: str, where: _Where, step: Step) -> Proposals:
        """Propose a new element for the `for_each` of a dynamic block, with the names that its content reads."""
        over, contents = block.attribute("for_each"), block.blocks("content")
        if not over or not contents:
            return
        reads = re.compile(rf'\b{re.escape(_iterator(block, type))}\.(key|value)(?:\.([\w-]+)|(?:, *|\[)"([\w-]+)")?')
        fields, whole = {}, {}
        for name, expression in contents[0].body.attributes.items():
            if (value := step.value.get(name)) is not None and (found := reads.search(expression.text)):
                value = value[0] if expression.text.startswith("[") and isinstance(value, list) else value
                if field := found[2] or found[3]:
                    fields[field] = value
                else:
                    whole[found[1]] = value
        # A nested block is often passed on under its own name.
        fields |= {name: step.value[name] for name, _ in contents[0].body.blocks if step.value.get(name)}
        element = whole.get("value", fields)
        if isinstance(self._value(over, where), dict):
            key = str(whole.get("key") or step.value.get("sid") or step.value.get("name") or _NEW_KEY)
            yield from self._of(over, where, step._replace(kind="set", path=(key,), value=element))
        elif element := element or whole.get("key"):
            yield from self._of(over, where, step._replace(path=(len(self._entries(over, where)),), value=element))

    def _of(self, node: Node, where: _Where, step: Step) -> Proposals:
        """Propose edits for a step in the value of an expression."""
        members, items = self._entries_of(node, where)
        first = step.path[0] if step.path else None
        if members is not None and isinstance(first, str):
            yield from self._in_object(node, members, where, step)
        elif items is not None and isinstance(first, int):
            yield from self._in_list(node, items, where, step)
        elif members is not None and isinstance(first, int) and isinstance(node, JsonNode) and step.path[1:]:
            yield from self._of(node, where, step.at(*step.path[1:]))
        else:
            # One value that becomes a list of several keeps its reference.
            widens = not step.path and isinstance(step.value, list) and self._value(node, where) in step.value
            yield from self._replacing(node, where, step) if widens else ()
            yield from self._followed(node, where, step)
            yield from self._replacing(node, where, step) if self._may_replace(node, where, step) else ()
            yield from self._extending(node, where, step) if isinstance(node, HclNode) and node.span else ()

    def _entries_of(self, node: Node, where: _Where) -> tuple[Any, Any]:
        """Return the members and the items that a node writes out. A large map is asked about once for each entry."""
        key = node.piece.file, node.piece.span, node.span, id(where.scope)
        if not node.span or key not in self._written:
            members = node.members(lambda key: self._inspector.worked_out(key, where.scope))
            # Holding the scope keeps its id from being used again.
            self._written[key] = members, node.items(), where.scope
        return self._written[key][:2]

    def _in_object(self, node: Node, members: list[tuple[Any, Any]], where: _Where, step: Step) -> Proposals:
        inner = step.at(*step.path[1:])
        index = next((index for index, (key, _) in enumerate(members) if key == step.path[0]), None)
        if index is None:
            if node.span and (value := inner.applied(None)) is not None:
                yield self._proposal(node, node.with_member(step.path[0], value, self._writer(node, where)))
        elif inner.path or step.value is not None:
            yield from self._of(members[index][1], where, inner)
        else:
            yield from self._followed(members[index][1], where, inner)
            if node.span:
                yield self._proposal(members[index][1], node.without(index))
                yield self._proposal(members[index][1], members[index][1].replaced(None, Writer()))

    def _in_list(self, node: Node, items: list[Any], where: _Where, step: Step) -> Proposals:
        index, inner = step.path[0], step.at(*step.path[1:])
        if step.kind == "add" and not inner.path and node.span:
            yield self._proposal(node, node.with_item(min(index, len(items)), step.value, self._writer(node, where)))
        elif index < len(items) and (inner.path or step.kind == "set"):
            yield from self._of(items[index], where, inner)
        elif index < len(items) and step.kind == "drop" and node.span:
            yield self._proposal(items[index], node.without(index))

    def _replacing(self, node: Node, where: _Where, step: Step) -> Proposals:
        value = self._value(node, where)
        is_text = step.path[:1] == (Into.DOCUMENT,) and not (isinstance(node, HclNode) and node.tree.data != "string")
        if node.span and (not step.path or is_text or value is None):
            yield self._proposal(node, node.replaced(step.applied(value), self._writer(node, where, replaced=True)))

    def _may_replace(self, node: Node, where: _Where, step: Step) -> bool:
        """Return whether an expression is a value, or points at a resource. A variable or a calculation must stay."""
        if isinstance(node, JsonNode):
            node = HclNode(node.piece, node.expression)
        if node.tree.data == "string" and len(branches(node.tree)) == 1 and node.expression.text.startswith('"${'):
            return self._may_replace(node.part(branches(branches(branches(node.tree)[0])[0])[0]), where, step)
        if node.tree.data in _PATHS:
            root = re.split(r"[.\[]", node.expression.text)[0]
            old, new = (re.sub(r"\d+$", "", str(value)) for value in (self._value(node, where), step.value))
            # A newer revision or version is still that resource's, and a literal would pin it.
            elsewhere = old != new or (bool(old) and not old.endswith(":"))
            return root.isidentifier() and root not in ("var", "local", "count", "data", *where.bound) and elsewhere
        written_out = ("string", "tuple", "object", "literal_value", "int_lit", "float_lit")
        refers = REFERENCE.search(node.expression.text) or READS_FILE.search(node.expression.text)
        return node.tree.data in written_out or not refers or "heredoc" in node.tree.data

    def _extending(self, node: HclNode, where: _Where, step: Step) -> Proposals:
        """Propose to add to a map or a list at this place only, and to leave its source as it is."""
        if len(step.path) != 1 or step.value is None or node.tree.data not in (*_PATHS, *_COMPUTING):
            return
        code, writer = node.piece.text[slice(*node.span or (0, 0))], self._writer(node, where)
        if step.kind == "set" and isinstance(step.path[0], str):
            yield self._proposal(
                node, node.rewritten(f"merge({code}, {writer.hcl({step.path[0]: step.value}, '', True)})")
            )
        elif step.kind == "add" and type(self._inspector.worked_out(node.expression, where.scope)) is list:
            # The tracer cannot tell a resource's set from a list, and concat takes no set.
            listed = code if code.startswith(("var.", "local.", "each.", "concat(", "[")) else f"tolist({code})"
            yield self._proposal(node, node.rewritten(f"concat({listed}, {writer.hcl([step.value], '', True)})"))

    def _followed(self, node: Node, where: _Where, step: Step) -> Proposals:
        """Propose edits in the expressions that this one gets its value from."""
        if isinstance(node, JsonNode):
            if node.strings == "data" or not node.text.startswith(('"', "$")):
                return
            node = HclNode(node.piece, node.expression)
        with suppress(UnreadableError):
            if handler := getattr(self, f"_on_{node.tree.data}", None):
                yield from handler(node, where, step)

    def _on_string(self, node: HclNode, where: _Where, step: Step) -> Proposals:
        parts = [part.children[0] for part in branches(node.tree)]
        holes = [
            node.part(branches(part)[0]) for part in parts if not isinstance(part, str) and part.data == "interpolation"
        ]
        if len(parts) == len(holes) == 1:
            yield from self._of(holes[0], where, step)
        elif not step.path and isinstance(step.value, str) and isinstance(whole := self._value(node, where), str):
            # Only the part that a variable gives may have changed, as an image's tag does.
            for hole in holes:
                before, found, after = whole.rpartition(str(self._value(hole, where)) or "\0")
                if found and step.value.startswith(before) and step.value[len(before) :].endswith(after):
                    part = step.value[len(before) : len(step.value) - len(after)]
                    yield from self._followed(hole, where, step._replace(value=part))

    def _on_heredoc_template(self, node: HclNode, where: _Where, step: Step) -> Proposals:
        if node.span and step.path[:1] == (Into.DOCUMENT,):
            start = node.piece.text.index("\n", node.span[0])
            yield from self._of(read_json(node.piece, "template", start), where, step.at(*step.path[1:]))

    _on_heredoc_template_trim = _on_heredoc_template

    def _on_get_attr_expr_term(self, node: HclNode, where: _Where, step: Step) -> Proposals:
        holder, index = branches(node.tree)
        if index.data == "short_index":
            key: Any = int(index.children[1])
        else:
            written = node.part(branches(index)[0])
            key = written.expression.text if index.data == "get_attr" else self._value(written, where)
        inner = node.part(holder)
        if isinstance(key, str | int):
            # What a member is taken from is never replaced as a whole.
            follow = self._of if inner.tree.data in ("object", "tuple") else self._followed
            yield from follow(inner, where, step.at(key, *step.path))

    _on_index_expr_term = _on_get_attr_expr_term

    def _on_identifier(self, node: HclNode, where: _Where, step: Step) -> Proposals:
        name, module = str(node.tree.children[0]), where.module
        match name, step.path:
            case _ if name in where.bound:
                yield from where.bound[name](step)
            case "var", (str(variable), *rest):
                yield from (self._argument if module else self._root_variable)(module, variable, step.at(*rest))
            case "local", (str(local), *rest):
                block = BlockName(module_calls(module), "local", local)
                for piece in self._draft.pieces(block)[-1:]:
                    if value := piece.root.attribute(local):
                        yield from self._of(value, _Where(module, block, self._inspector.scope(module)), step.at(*rest))
            case "module", (str(call), *rest):
                key, rest = self._key(module, "module", call, rest)
                if rest:
                    inner = module_address(module, call, key)
                    yield from self._through_output(inner, rest[0], step.at("value", *rest[1:]))
            case "data", ("aws_iam_policy_document", str(document), *rest):
                key, rest = self._key(module, "data.aws_iam_policy_document", document, rest)
                block = BlockName(module_calls(module), "data.aws_iam_policy_document", document)
                if (body := self._draft.definition(block)) and rest[1:2] == [Into.DOCUMENT]:
                    statements = self._inspector.value(module, body, key, "statement") or []
                    for inner_step in statement_steps(
                        statements, self._value(node, where, step.path[: -len(rest) + 1 or None]), step.at(*rest[2:])
                    ):
                        yield from self.of_block(module, block.type, document, key, inner_step)

    def _through_output(self, module: str, name: str, step: Step) -> Proposals:
        """An output that names a resource must go on naming it, so only what it hands on is followed."""
        block = BlockName(module_calls(module), "output", name)
        for piece in self._draft.pieces(block)[-1:]:
            if value := piece.root.attribute("value"):
                where = _Where(module, block, self._inspector.scope(module))
                follow = self._followed if REFERENCE.search(value.expression.text) and not step.path[1:] else self._of
                yield from follow(value, where, step.at(*step.path[1:]))

    def _key(self, module: str, type: str, name: str, path: list[Any]) -> tuple[Key, list[Any]]:
        body = self._draft.definition(BlockName(module_calls(module), type, name))
        return (path[0], path[1:]) if path and body and {"count", "for_each"} & body.attributes.keys() else (None, path)

    def _argument(self, module: str, name: str, step: Step) -> Proposals:
        call, caller, key = self._inspector.caller(module)
        if call is None:
            return
        if name not in call.attributes:
            # The new argument takes the place of the whole default.
            default = plain(self._inspector.scope(module)["var"][name])
            step = step._replace(kind="set", path=(), value=_without_nulls(step.applied(default)))
        yield from self.of_block(caller, "module", module_calls(module)[-1], key, step.at(name, *step.path))

    def _root_variable(self, module: str, name: str, step: Step) -> Proposals:
        draft, code = self._draft, self._draft.code
        piece, body = draft.variable_piece(name), draft.definition(BlockName((), "variable", name))
        node = piece and piece.root.attribute(name if piece.type == "variables" else "default")
        location = self._proposal(node, "").location if node else body.location if body else None
        unlisted = [file for file, text in code.files.unlisted.items() if _sets(file, text, name)]
        if not node or unlisted or not draft.original.explains(name):
            source = (
                f"may get its value from {unlisted[0]}"
                if unlisted
                else "has a value in the plan that no known file gives it"
            )
            advice = "Give the plan's files of variables with --var-file, or edit the value where it is set."
            raise RefusedError(f"var.{name} {source}. {advice}", Location(unlisted[0], 1) if unlisted else location)
        where = _Where("", None, {})
        yield from self._of(node, where, step)
        # Where other stacks share the value, this stack's own file can still override it. The rest of a value is not
        # copied from another file of variables, which may be kept out of git for its secrets.
        for last in map(draft.current, code.variable_files[-1:]):
            if name not in last.body.attributes and not (step.path and node.piece.type == "variables"):
                value = step.applied(draft.written_variable(name))
                yield self._proposal(last.root, last.root.with_member(name, value, Writer()))

    def _on_conditional(self, node: HclNode, where: _Where, step: Step) -> Proposals:
        test, *choices = map(node.part, branches(node.tree))
        if (truth := _TRUTHS.get(str(self._value(test, where)).lower())) is not None:
            chosen, other = choices if truth else reversed(choices)
            wanted = step.applied(self._value(node, where))
            if fits(wanted, self._value(other, where)) and fits(self._value(other, where), wanted):
                yield from self._followed(test, where, step._replace(kind="set", path=(), value=not truth))
            yield from self._of(chosen, where, step)

    def _on_unary_op(self, node: HclNode, where: _Where, step: Step) -> Proposals:
        if isinstance(step.value, bool):
            yield from self._followed(node.part(branches(node.tree)[0]), where, step._replace(value=not step.value))

    def _on_binary_op(self, node: HclNode, where: _Where, step: Step) -> Proposals:
        """Follow a product with a number, which is a change of unit, as in `var.hours * 3600`."""
        left, term = branches(node.tree)
        sign, right = branches(term)
        if str(sign.children[0]).strip() != "*" or step.path or type(step.value) is not int:
            return
        for amount, unit in permutations(map(node.part, (left, right))):
            factor = None if REFERENCE.search(unit.expression.text) else self._value(unit, where)
            if type(factor) is int and factor and not step.value % factor:
                yield from self._followed(amount, where, step._replace(value=step.value // factor))

    def _on_for_tuple_expr(self, node: HclNode, where: _Where, step: Step) -> Proposals:
        intro, *bodies = branches(node.tree)
        test = node.part(branches(bodies.pop())[0]) if bodies[-1].data == "for_cond" else None
        *names, over = map(node.part, branches(intro))
        result = node.part(bodies[-1])
        rounds: dict[str, tuple[Any, _Where]] = {}
        for position, key, item in self._entries(over, where):
            values = dict(zip((name.expression.text for name in names), (key, item)[-len(names) :], strict=True))
            origin = partial(self._in_element, over, where, position)
            inside = where.binding(values, {names[-1].expression.text: origin})
            if test is None or self._value(test, inside) is True:
                label = self._value(node.part(bodies[0]), inside) if bodies[1:] else len(rounds)
                rounds[str(label)] = position, inside
        if not step.path:
            return
        inner, found = step.at(*step.path[1:]), rounds.get(str(step.path[0]))
        if not inner.path and (step.kind == "add" or found is None):
            yield from self._of(over, where, step)
        elif found and not inner.path and step.value is None:
            yield from self._of(over, where, _removing(step, found[0]))
        elif found:
            yield from self._of(result, found[1], inner)

    _on_for_object_expr = _on_for_tuple_expr

    def _in_element(self, over: HclNode, where: _Where, position: Any, step: Step) -> Proposals:
        return self._of(over, where, step.at(position, *step.path))

    def _on_function_call(self, node: HclNode, where: _Where, step: Step) -> Proposals:
        name, trees = called(node.tree)
        arguments, first = list(map(node.part, trees)), step.path[0] if step.path else None
        if name in _REORDERING and isinstance(first, int) and (step.kind != "add" or step.path[1:]):
            result, given = self._value(node, where), self._value(arguments[0], where)
            if isinstance(result, list) and isinstance(given, list) and result[first:] and result[first] in given:
                yield from self._of(arguments[0], where, step.at(given.index(result[first]), *step.path[1:]))
        elif name in _UNCHANGING + _REORDERING:
            yield from self._of(arguments[0], where, step)
        elif name in _ALTERNATIVES:
            value = self._value(node, where)
            for argument in sorted(arguments, key=lambda part: self._value(part, where) != value):
                yield from (self._of if argument.items() else self._followed)(argument, where, step)
            yield from self._of(arguments[-1], where, step)
        elif name in ("lookup", "element") and isinstance(key := self._value(arguments[1], where), str | int):
            if isinstance(items := self._value(arguments[0], where), list) and items and isinstance(key, int):
                key %= len(items)
            yield from self._of(arguments[0], where, step.at(key, *step.path))
        elif name == "merge" and isinstance(first, str):
            holds = {
                id(part): isinstance(held := self._value(part, where), dict) and first in held for part in arguments
            }
            arguments.reverse()
            for argument in sorted(arguments, key=lambda part: (not holds[id(part)], part.tree.data != "object")):
                follow = self._of if argument.tree.data == "object" else self._followed
                yield from follow(argument, where, step)
        elif name == "flatten" and isinstance(first, int):
            leaves = list(_leaves(self._value(arguments[0], where), ()))
            if step.kind == "add" and not step.path[1:] and leaves:
                for depth in reversed(range(len(leaves[-1]))):
                    yield from self._of(arguments[0], where, step.at(*leaves[-1][:depth], leaves[-1][depth] + 1))
            elif leaves[first:]:
                yield from self._of(arguments[0], where, step.at(*leaves[first], *step.path[1:]))
        elif name == "concat" and isinstance(first, int):
            yield from self._in_concat(arguments, where, step)
        elif first is Into.DOCUMENT and name == "jsonencode":
            yield from self._of(arguments[0], where, step.at(*step.path[1:]))
        elif name == "jsondecode":
            yield from self._followed(arguments[0], where, step.at(Into.DOCUMENT, *step.path))
        elif name in ("file", "templatefile"):
            yield from self._in_file(arguments, where, step)

    def _in_concat(self, arguments: list[HclNode], where: _Where, step: Step) -> Proposals:
        adds, start = step.kind == "add" and not step.path[1:], 0
        starts: list[tuple[HclNode, int]] = []
        for argument in arguments:
            length = len(self._entries(argument, where))
            if adds or start <= step.path[0] < start + length:
                starts.insert(0, (argument, min(max(step.path[0] - start, 0), length)))
            start += length
        for argument, index in sorted(starts, key=lambda pair: pair[0].tree.data != "tuple"):
            follow = self._of if argument.tree.data == "tuple" else self._followed
            yield from follow(argument, where, step.at(index, *step.path[1:]))

    def _in_file(self, arguments: list[HclNode], where: _Where, step: Step) -> Proposals:
        path = self._value(arguments[0], where)
        if not isinstance(path, str) or (piece := self._draft.code.document(path)) is None:
            return
        if step.path[:1] != (Into.DOCUMENT,):
            if not (step.path or arguments[1:]) and isinstance(step.value, str):
                yield Proposal(self._draft.current(piece), step.value, piece.location(0))
            return
        inside = _Where(where.module, None, {})
        if arguments[1:] and isinstance(values := self._value(arguments[1], where), dict):
            origins = {name: partial(self._in_element, arguments[1], where, name) for name in values}
            inside = inside.binding(values, dict(origins))
        document = read_json(self._draft.current(piece), "template" if arguments[1:] else "data")
        yield from self._of(document, inside, step.at(*step.path[1:]))

    def _entries(self, node: HclNode, where: _Where) -> list[tuple[Any, Any, Any]]:
        """Return the elements of a collection: each one's step in a path, its key in a loop, and its value."""
        value = self._inspector.worked_out(node.expression, where.scope)
        if not isinstance(value, list | Mapping):
            return []
        found = entries(value)
        return [(number if isinstance(value, list) else key, key, item) for number, (key, item) in enumerate(found)]

    def _value(self, node: Node, where: _Where, path: tuple[Any, ...] = ()) -> Any:
        value = self._inspector.worked_out(node.expression, where.scope)
        try:
            for key in path:
                value = value[key]
            return value if isinstance(value, Unresolved) else plain(value)
        except (TypeError, LookupError, FailureError):
            return Unresolved()

    def _writer(self, node: Node | BlockNode, where: _Where, *, replaced: bool = False) -> Writer:
        if where.block is None:
            return Writer()
        known = {}
        if replaced and not isinstance(node, BlockNode):
            whole = HclNode(node.piece, node.expression)
            if whole.tree.data.startswith("heredoc"):
                template = quoted_template(heredoc(whole.tree.children[0]))
                whole = HclNode(node.piece, Expression(node.expression.location, template))
            for part in map(whole.part, (tree for tree in whole.tree.iter_subtrees() if tree.data in _PATHS)):
                if isinstance(value := self._value(part, where), str) and value:
                    known[value] = part.expression.text
        return Writer(self._declared.references(where.module, where.block, known))

    def _proposal(self, node: Node | BlockNode, text: str) -> Proposal:
        return Proposal(node.piece, text, node.piece.location(node.span[0] if node.span else 0))


def _iterator(block: BlockNode, type: str) -> str:
    named = block.body.attributes.get("iterator")
    return named.text.strip('"') if named else type


def _removing(step: Step, position: Any) -> Step:
    return step._replace(kind="drop" if isinstance(position, int) else "set", path=(position,), value=None)


def _leaves(value: Any, path: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    """Yield the path of each element that `flatten` makes of nested lists."""
    if not isinstance(value, list):
        yield path
    for index, item in enumerate(value) if isinstance(value, list) else ():
        yield from _leaves(item, (*path, index))


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value


def _sets(file: str, text: str, name: str) -> bool:
    try:
        return name in text and name in read_body(file, text).attributes
    except UnreadableError:
        return True
