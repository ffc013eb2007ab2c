"""Works out one expression over python-hcl2's tree, given what its names stand for."""

import json
import operator
import re
from collections import ChainMap
from collections.abc import Mapping
from typing import Any, Protocol

from gate.model.source import Expression
from gate.plan.hcl import UnreadableError, branches, heredoc, part_of, quoted_template, tree_of
from gate.plan.trace.functions import as_set, call
from gate.plan.trace.values import FailureError, Unresolved, entries, equal, first_unknown, is_certain, member, text

ModuleScope = Mapping[str, Any]

_LONGEST_TEXT = 1 << 20
_ON_NUMBERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_ON_NUMBERS |= {"+": operator.add, "-": operator.sub, "*": operator.mul}
_EXACT = ("string", "number", "bool")


class StackCode(Protocol):
    """What the expressions of one stack share."""

    def read(self, path: str) -> str | None: ...

    def keep_secret(self, value: Any) -> None: ...

    def note(self, origin: Expression) -> None:
        """The trail ended at this expression."""

    def doubt(self, expression: Expression, node: Any, scope: ModuleScope) -> None:
        """This node of the expression's tree could not be worked out."""

    def spend(self) -> bool:
        """Counts one step, and says whether there is room for it."""


def evaluate(expression: Expression, scope: ModuleScope, context: StackCode) -> Any:
    """Return an expression's value, with Unresolved for each part that cannot be worked out.

    Terraform has made a plan with this expression, so a failure is a limit of ours, and the value is unknown.
    """
    try:
        return _Evaluation(expression, context).of(tree_of(expression), scope)
    except (FailureError, UnreadableError) as error:
        context.note(expression)
        if isinstance(error, FailureError):
            context.doubt(expression, tree_of(expression), scope)
        return Unresolved(expression)


def reference(expression: Expression) -> list[str]:
    """The names in an expression such as `module.a.b`. It is empty for any other kind."""
    return expression.text.split(".") if re.fullmatch(r"[\w-]+(\.[\w-]+)+", expression.text) else []


def conformed(value: Any, type: Expression, context: StackCode) -> Any:
    """A variable's value as its type constraint leaves it, with the defaults of its optional attributes."""
    try:
        return _Evaluation(type, context).conformed(value, tree_of(type))
    except (FailureError, UnreadableError, AttributeError, LookupError, TypeError, ValueError):
        return Unresolved(type)


def inner_node(node: Any) -> Any:
    """Return a node without the parentheses around it."""
    while node.data in ("expr_term", "object_elem_key"):
        node = branches(node)[0]
    return node


def called(node: Any) -> tuple[str, list[Any]]:
    """The name and arguments of a function call, or a bare name with none."""
    node = inner_node(node)
    if node.data == "identifier":
        return str(node.children[0]), []
    parts = branches(node)
    names = [str(part.children[0]) for part in parts if part.data == "identifier"]
    return "::".join(names), branches(parts[-1]) if parts[len(names) :] else []


class _Evaluation:
    """The evaluation of one expression.

    Each method that starts with `_on_` is for the rule of that name in python-hcl2's grammar.
    """

    def __init__(self, expression: Expression, context: StackCode) -> None:
        self._expression, self._context = expression, context

    def of(self, node: Any, scope: ModuleScope) -> Any:
        handler = getattr(self, f"_on_{node.data}", None) if self._context.spend() else None
        try:
            value = handler(node, scope) if handler else Unresolved()
        except (AttributeError, LookupError, TypeError, ValueError):
            # Terraform converts between types more freely than these few functions do.
            value = Unresolved()
        if isinstance(value, str) and len(value) > _LONGEST_TEXT:
            value = Unresolved()
        if isinstance(value, Unresolved) and value.origin is None:
            value.origin = part_of(self._expression, node)
            self._context.note(value.origin)
        if isinstance(value, Unresolved):
            self._context.doubt(self._expression, node, scope)
        return value

    def conformed(self, value: Any, type: Any) -> Any:
        name, arguments = called(type) if inner_node(type).data != "string" else ("any", [])
        if value is None and name == "optional" and arguments[1:]:
            value = self.of(arguments[1], {})
        if value is None or isinstance(value, Unresolved) or (not arguments and name not in _EXACT):
            return value
        match name:
            case "string":
                return text(value)
            case "number" | "bool":
                return json.loads(value) if isinstance(value, str) else value
            case "optional":
                return self.conformed(value, arguments[0])
            case "list" | "set":
                items = [self.conformed(item, arguments[0]) for item in value]
                return as_set(items) if name == "set" else items
            case "map":
                return {key: self.conformed(value[key], arguments[0]) for key in value}
            case "object":
                fields = {self._key(key, {}): inner for key, inner in map(branches, branches(inner_node(arguments[0])))}
                if any(key not in value and called(inner)[0] != "optional" for key, inner in fields.items()):
                    raise FailureError
                return {key: self.conformed(value.get(key), inner) for key, inner in fields.items()}
        return value

    def _on_expr_term(self, node: Any, scope: ModuleScope) -> Any:
        return self.of(branches(node)[0], scope)

    _on_interpolation = _on_expr_term

    def _on_literal_value(self, node: Any, scope: ModuleScope) -> Any:
        return json.loads(node.children[0])

    _on_int_lit = _on_float_lit = _on_literal_value

    def _on_identifier(self, node: Any, scope: ModuleScope) -> Any:
        return scope[str(node.children[0])]

    def _on_string(self, node: Any, scope: ModuleScope) -> Any:
        parts = [part.children[0] for part in branches(node)]
        values = [_unescaped(part) if isinstance(part, str) else self.of(part, scope) for part in parts]
        # A directive, such as `%{ if }`, decides what the other parts mean.
        if any(not isinstance(part, str) and part.data != "interpolation" for part in parts):
            return Unresolved()
        return values[0] if len(values) == 1 else "".join(map(text, values))

    def _on_heredoc_template(self, node: Any, scope: ModuleScope) -> Any:
        return self._template(heredoc(node.children[0]), scope)

    _on_heredoc_template_trim = _on_heredoc_template

    def _on_tuple(self, node: Any, scope: ModuleScope) -> Any:
        return [self.of(item, scope) for item in branches(node)]

    def _on_object(self, node: Any, scope: ModuleScope) -> Any:
        pairs = [(self._key(key, scope), self.of(value, scope)) for key, value in map(branches, branches(node))]
        return first_unknown(key for key, _ in pairs) or {text(key): value for key, value in pairs}

    def _on_get_attr_expr_term(self, node: Any, scope: ModuleScope) -> Any:
        holder, step = branches(node)
        return self._step(self.of(holder, scope), step, scope)

    _on_index_expr_term = _on_get_attr_expr_term

    def _on_full_splat_expr_term(self, node: Any, scope: ModuleScope) -> Any:
        holder, splat = branches(node)
        value, steps = self.of(holder, scope), branches(splat)
        if isinstance(value, Unresolved):
            return value
        items = value if isinstance(value, list) else [] if value is None else [value]
        # After the old form, `.*`, an index is into the result and not into each element.
        indexes = [position for position, step in enumerate(steps) if step.data == "braces_index"]
        end = indexes[0] if indexes and splat.data == "attr_splat" else len(steps)
        for step in steps[:end]:
            items = [self._step(item, step, scope) for item in items]
        for step in steps[end:]:
            items = self._step(items, step, scope)
        return items

    _on_attr_splat_expr_term = _on_full_splat_expr_term

    def _on_conditional(self, node: Any, scope: ModuleScope) -> Any:
        test, if_true, if_false = branches(node)
        chosen = self._truth(test, scope)
        return chosen if isinstance(chosen, Unresolved) else self.of(if_true if chosen else if_false, scope)

    def _on_unary_op(self, node: Any, scope: ModuleScope) -> Any:
        if node.children[0] == "-":
            return -self.of(branches(node)[0], scope)
        truth = self._truth(branches(node)[0], scope)
        return truth if isinstance(truth, Unresolved) else not truth

    def _on_binary_op(self, node: Any, scope: ModuleScope) -> Any:
        left, term = branches(node)
        sign, right = branches(term)
        name = str(sign.children[0]).strip()
        if name in ("&&", "||"):
            decisive = name == "||"
            if (first := self._truth(left, scope)) is decisive or (second := self._truth(right, scope)) is decisive:
                return decisive
            return first_unknown([first, second]) or not decisive
        sides = self.of(left, scope), self.of(right, scope)
        if name in ("==", "!="):
            same = equal(*sides)
            return same if isinstance(same, Unresolved) else same == (name == "==")
        result = first_unknown(sides) or _ON_NUMBERS[name](*map(float, sides))
        return int(result) if isinstance(result, float) and result.is_integer() else result

    def _on_for_tuple_expr(self, node: Any, scope: ModuleScope) -> Any:
        rounds = self._rounds(node, scope)
        if isinstance(rounds, Unresolved):
            return rounds
        return [doubt or self.of(branches(node)[1], inner) for inner, doubt in rounds]

    def _on_for_object_expr(self, node: Any, scope: ModuleScope) -> Any:
        rounds = Unresolved() if "..." in node.children else self._rounds(node, scope)
        if isinstance(rounds, Unresolved):
            return rounds
        key, value = branches(node)[1:3]
        pairs = [(self.of(key, inner), doubt or self.of(value, inner)) for inner, doubt in rounds]
        return first_unknown(name for name, _ in pairs) or {text(name): item for name, item in pairs}

    def _on_function_call(self, node: Any, scope: ModuleScope) -> Any:
        name, arguments = called(node)
        if name in ("try", "can"):
            for argument in arguments:
                try:
                    value = self.of(argument, scope)
                except FailureError:
                    continue
                return value if name == "try" or isinstance(value, Unresolved) else True
            if name == "try":
                raise FailureError
            return False
        values = [self.of(argument, scope) for argument in arguments]
        if arguments and "..." in branches(node)[-1].children:
            values += values.pop()
        if name == "sensitive":
            self._context.keep_secret(values[0])
            return values[0]
        if name in ("file", "templatefile"):
            content = self._context.read(values[0]) if is_certain(values[0]) else None
            if content is None:
                return Unresolved()
            return content if name == "file" else first_unknown(values) or self._template(content, values[1])
        return call(name, values)

    def _template(self, template: str, scope: ModuleScope) -> Any:
        value = evaluate(Expression(self._expression.location, quoted_template(template)), scope, self._context)
        # The whole of a template is too much to quote, so the trail ends at the expression that holds it.
        return Unresolved() if isinstance(value, Unresolved) else value

    def _key(self, node: Any, scope: ModuleScope) -> Any:
        """Return an object's key. A bare name is the key itself, and one in brackets is an expression."""
        key = branches(node)[0]
        bare = key if key.data == "keyword" else key.children[0]
        if not isinstance(bare, str) and bare.data in ("identifier", "keyword", "literal_value"):
            return str(bare.children[0])
        return self.of(key, scope)

    def _step(self, value: Any, step: Any, scope: ModuleScope) -> Any:
        if step.data == "short_index":
            return member(value, int(step.children[1]))
        key = branches(step)[0]
        return member(value, str(key.children[0]) if step.data == "get_attr" else self.of(key, scope))

    def _truth(self, node: Any, scope: ModuleScope) -> bool | Unresolved:
        value = self.of(node, scope)
        if value is None:
            raise FailureError
        return value if isinstance(value, Unresolved) else {"true": True, "false": False}[text(value)]

    def _rounds(self, node: Any, scope: ModuleScope) -> list[tuple[ModuleScope, Unresolved | None]] | Unresolved:
        """The scope of each round of a `for`, with what leaves it in doubt whether the round counts."""
        intro, *_, last = branches(node)
        *names, collection = branches(intro)
        items = self.of(collection, scope)
        if isinstance(items, Unresolved):
            return items
        rounds: list[tuple[ModuleScope, Unresolved | None]] = []
        for entry in entries(items):
            bound = {str(name.children[0]): item for name, item in zip(names, entry[-len(names) :], strict=True)}
            inner = ChainMap(bound, scope)  # type: ignore[arg-type]
            counts = self._truth(branches(last)[0], inner) if last.data == "for_cond" else True
            if counts is not False:
                rounds.append((inner, first_unknown([counts, entry[1]] if isinstance(items, list) else [counts])))
        return rounds


def _unescaped(token: str) -> str:
    if token.startswith(("$${", "%%{")):
        token = token[1:]
    unescaped: str = json.loads(f'"{token}"', strict=False)
    return unescaped
