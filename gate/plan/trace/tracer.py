"""Follows a resource's attribute through locals, variables, module outputs and other resources."""

import json
import re
from collections import ChainMap, defaultdict
from collections.abc import Container
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

from gate.model.holes import HOLE, gap, has_gap
from gate.model.paths import INSTANCE_KEY, module_calls
from gate.model.plan import UNKNOWN, BlockName, Plan, Row, has_unknown
from gate.model.source import Body, Expression, Source
from gate.plan.known_secrets import secret_texts
from gate.plan.trace import data_sources
from gate.plan.trace.expressions import ModuleScope, conformed, evaluate, reference
from gate.plan.trace.filling import filled
from gate.plan.trace.values import Computed, FailureError, Members, Unresolved, entries, member, plain

# For one attribute. The largest community modules need a few thousand.
_MOST_STEPS = 500_000
_ATTRIBUTE_OF = re.compile(rf"([\w-]+)\.([\w-]+)({INSTANCE_KEY})?\.([\w-]+)")
_LAST_CALL = re.compile(rf"(?:^|\.)module\.([\w-]+)({INSTANCE_KEY})?$")


class Unset:
    """Stands where the code sets nothing, and the provider will."""


class Traced(NamedTuple):
    """An attribute's value, as far as the code gives it."""

    # It has UNKNOWN, or a gap in a text, for what could not be worked out, and `Unset` for what the code leaves unset.
    value: Any
    # The expressions that a person should read for the parts that could not be worked out.
    unknown: tuple[Expression, ...]


class _Defined(NamedTuple):
    expression: Expression
    module: str
    scope: ModuleScope


def module_address(caller: str, name: str, key: int | str | None) -> str:
    """Return the address of one instance of a module call."""
    suffix = "" if key is None else f"[{json.dumps(key, ensure_ascii=False)}]"
    return f"{caller}.module.{name}{suffix}".removeprefix(".")


class Tracer:
    """Works out the unknown values of one plan from its code.

    A module is named by its instance's address, such as `module.a["x"]`, and the root by the empty one.
    """

    def __init__(self, plan: Plan, source: Source) -> None:
        self._plan, self._source = plan, source
        self.read = source.read
        # Values that the code marks as sensitive on their way, and which the plan therefore may not know of.
        self.secrets: list[Any] = []
        self._steps = 0
        self._gaps: dict[str, Expression] = {}
        # The old value of each stand-in whose resource is created again.
        self._renewed: dict[str, str] = {}
        self._written: dict[BlockName, Container[str]] = {}
        self._scope = cache(self._module_scope)
        self._arns = cache(self._find_arns)

    def trace(self, row: Row, name: str, planned: Any = UNKNOWN) -> Traced | None:
        """The attribute as far as it can be worked out, or None without the code. `planned` is what the plan has."""
        body = self._source.definition(row.block)
        if body is None:
            return None
        self._steps = 0
        origins: list[Expression | None] = []

        def settled(value: Any) -> Any:
            if isinstance(value, dict):
                return {settled(key): settled(item) for key, item in value.items()}
            if isinstance(value, list):
                return list(map(settled, value))
            if isinstance(value, Unresolved):
                origins.append(value.origin)
                return UNKNOWN
            if not isinstance(value, str):
                return value
            origins.extend(self._gaps.get(hole) for hole in HOLE.findall(value) if has_gap(hole))
            return HOLE.sub(lambda hole: self._renewed.get(hole[0], hole[0]), value)

        try:
            coded = self._attribute(body, name, self._instance_scope(row.module_address, body, row.index))
            value = settled(plain(filled(planned, coded, Unset), lambda unknown: unknown))
        except (RecursionError, FailureError):
            value, origins = planned, [None]
        found = (origin or self.origin(row, name) for origin in origins)
        return Traced(
            value,
            tuple({(expression.location, expression.text): expression for expression in found if expression}.values()),
        )

    def may_set(self, row: Row) -> Container[str]:
        """The attributes that the block may set, as far as can be told without parsing it."""
        if row.block not in self._written:
            expressions = self._plan.configuration.get(row.block)
            unsure = expressions is None or self._source.may_have_dynamic_blocks(row.block)
            self._written[row.block] = Members(str) if unsure else expressions or {}
        return self._written[row.block]

    def by_references(self, row: Row, name: str, planned: Any) -> Any:
        """Work out an id, or a list of ids, from the resources that the plan says the attribute refers to.

        This is for when the code is not at hand. The result is None if the references do not settle the value.
        """
        expression = self._plan.configuration.get(row.block, {}).get(name)
        references = expression.get("references", ()) if isinstance(expression, dict) else ()
        longest = [
            path for path in references if not any(other.startswith((f"{path}.", f"{path}[")) for other in references)
        ]
        found = []
        for text in longest:
            parts = _ATTRIBUTE_OF.fullmatch(text)
            instances = self._instances.get((row.module_address, parts[1], parts[2]), {}) if parts else {}
            other = instances.get(json.loads(parts[3])[0] if parts[3] else None) if parts else None
            value = (other.after() or {}).get(parts[4]) if parts and other else None
            if parts and other and value is UNKNOWN:
                found.append(self._computed(other, parts[4]))
            elif value is None:
                return None
        if not found or not all(isinstance(item, str) for item in found):
            return None
        ids = [self._renewed.get(item, item) for item in found]
        if isinstance(planned, list):
            known = [item for item in planned if item is not UNKNOWN]
            return known + ids if len(known) + len(ids) == len(planned) and not has_unknown(known) else None
        if isinstance((row.before() or {}).get(name), list):
            return ids
        return ids[0] if planned is UNKNOWN and len(longest) == 1 else None

    def origin(self, row: Row, name: str) -> Expression | None:
        """Where the attribute's value is written: at the end of any chain of locals, variables and module outputs."""
        body = self._source.definition(row.block)
        expression, module = body.attributes.get(name) if body else None, row.module_address
        seen = set()
        while expression and (module, expression.text) not in seen:
            seen.add((module, expression.text))
            match reference(expression):
                case [("var" | "local") as kind, label]:
                    found = self._defined(module, kind, label)
                case ["module", call, output]:
                    found = self._defined(f"{module}.module.{call}".removeprefix("."), "output", output)
                case _:
                    found = None
            expression, module = (found.expression, found.module) if found else (expression, module)
        return expression

    def keep_secret(self, value: Any) -> None:
        """Remember the texts in a value that the code marks as sensitive."""
        self.secrets += secret_texts(plain(value, lambda unknown: None))

    def note(self, origin: Expression) -> None:
        """Remember that the trail ended at this expression."""
        self._gaps[gap(origin.text)] = origin

    def doubt(self, expression: Expression, node: Any, scope: ModuleScope) -> None:
        """Hear that a node of an expression could not be worked out. Only a comparison of two codes needs that."""

    def spend(self) -> bool:
        """Count one step, and return whether there is room for it."""
        self._steps += 1
        return self._steps <= _MOST_STEPS

    def _module_scope(self, module: str) -> ModuleScope:
        paths = {"module": self._source.folder(module_calls(module)) or Unresolved(), "root": "."}
        roots = {
            "var": Members(partial(self._variable, module)),
            "local": Members(lambda name: self._value(self._defined(module, "local", name))),
            "module": Members(partial(self._module, module)),
            "data": Members(lambda type: Members(partial(self._resource, module, f"data.{type}"))),
            "path": Members(lambda name: paths.get(name, Unresolved())),
        }
        return Members(lambda name: roots[name] if name in roots else Members(partial(self._resource, module, name)))

    def _instance_scope(self, module: str, body: Body, key: int | str | None) -> ModuleScope:
        def each(name: str) -> Any:
            if name == "key":
                return key
            items = self._attribute(body, "for_each", self._scope(module))
            return key if isinstance(items, list) else member(items, key)

        return ChainMap({"each": Members(each), "count": {"index": key}}, self._scope(module))  # type: ignore[arg-type]

    def _body(self, module: str, type: str, name: str) -> Body | None:
        return self._source.definition(BlockName(module_calls(module), type, name))

    def _defined(self, module: str, kind: str, name: str) -> _Defined | None:
        """The expression behind a local or an output, or the argument that a module call gives to a variable."""
        if kind != "var":
            body = self._body(module, kind, name)
            expression = body.attributes.get("value") if body else None
            return _Defined(expression, module, self._scope(module)) if expression else None
        call, caller, key = self._call(module)
        if call is None or name not in call.attributes:
            return None
        return _Defined(call.attributes[name], caller, self._instance_scope(caller, call, key))

    def _call(self, module: str) -> tuple[Body | None, str, int | str | None]:
        """The block that calls a module, the module that this is in, and the instance's key."""
        found = _LAST_CALL.search(module)
        if found is None:
            return None, "", None
        caller = module[: found.start()]
        return self._body(caller, "module", found[1]), caller, json.loads(found[2])[0] if found[2] else None

    def _value(self, defined: _Defined | None) -> Any:
        return evaluate(defined.expression, defined.scope, self) if defined else Unresolved()

    def _variable(self, module: str, name: str) -> Any:
        body, argument = self._body(module, "variable", name), self._defined(module, "var", name)
        if body is None or (self._call(module)[0] is None if module else name not in self._plan.variables):
            return Unresolved()
        if module and not argument and "default" not in body.attributes:
            return Unresolved()
        value = self._value(argument) if argument else None if module else self._plan.variables[name]
        if value is None and ((module and not argument) or self._attribute(body, "nullable", {}) is False):
            value = self._attribute(body, "default", {})
        if "type" in body.attributes:
            value = conformed(value, body.attributes["type"], self)
        return self._marked(body, value)

    def _marked(self, body: Body | None, value: Any) -> Any:
        if body and self._attribute(body, "sensitive", {}):
            self.keep_secret(value)
        return value

    def _module(self, caller: str, name: str) -> Any:
        def outputs(key: int | str | None) -> Members:
            return Members(partial(self._output, module_address(caller, name, key)))

        call = self._body(caller, "module", name)
        if call is None:
            return Unresolved()
        repeat = next((word for word in ("count", "for_each") if word in call.attributes), None)
        if repeat is None:
            return outputs(None)
        over = self._attribute(call, repeat, self._scope(caller))
        if isinstance(over, Unresolved):
            return over
        if repeat == "count":
            return list(map(outputs, range(over)))
        return {key: outputs(key) for key in over} if all(isinstance(key, str) for key in over) else Unresolved()

    def _output(self, module: str, name: str) -> Any:
        return self._marked(self._body(module, "output", name), self._value(self._defined(module, "output", name)))

    def _resource(self, module: str, type: str, name: str) -> Any:
        rows = self._instances.get((module, type, name), {})
        if None in rows:
            return self._instance(rows[None], type)
        body = self._body(module, type, name)
        if self._plan.partial or (body is None and not rows):
            return Unresolved()
        if any(isinstance(key, str) for key in rows) or (body and "for_each" in body.attributes):
            return {key: self._instance(row, type) for key, row in rows.items()}
        if rows or (body and "count" in body.attributes):
            return [self._instance(rows[key], type) for key in sorted(rows, key=lambda key: int(key or 0))]
        return Unresolved()

    def _instance(self, row: Row, type: str) -> Members:
        after = row.after() or {}

        def attribute(name: str) -> Any:
            if not has_unknown(after[name]):
                return after[name]
            if (document := data_sources.document(row.type, name, whole)) is not None:
                return document
            body = self._body(row.module_address, type, row.name)
            if body is None:
                return Unresolved()
            if row.type == "terraform_data" and name == "output":
                return whole.get("input")
            coded = self._attribute(body, name, self._instance_scope(row.module_address, body, row.index))
            return filled(after[name], coded, self._computed(row, name))

        whole = Members(attribute, after)
        return whole

    def _computed(self, row: Row, name: str) -> Any:
        """What an attribute is that the code does not set, and the plan does not know."""
        before = self._drifted[row.address].before() if row.address in self._drifted else None
        old = row.before() or before or {}
        if row.mode != "managed" and row.type not in data_sources.ABOUT_THE_STACK:
            return Unresolved()
        if row.mode != "managed":
            for module in (row.module_address, ""):
                if found := data_sources.from_arns(row.type, name, self._arns(module)):
                    return found
        elif not row.type.startswith("random_") or row.type == "random_shuffle":
            return Computed(row.address, old, self._renewed).member(name)
        return Computed(f"{row.address}.{name}", old.get(name), self._renewed).named()

    def _attribute(self, body: Body, name: str, scope: ModuleScope) -> Any:
        """An attribute's value, or the list of the blocks of that type. None where the body has neither."""
        if name in body.attributes:
            return evaluate(body.attributes[name], scope, self)
        found: list[Any] = []
        blocks = [block for type, block in body.blocks if type == name]
        for block in blocks:
            if not block.dynamic:
                found.append(self._members(block, scope))
                continue
            over, content = self._attribute(block, "for_each", scope), dict(block.blocks).get("content")
            if content is None or not isinstance(over, list | dict | Members):
                found.append(over if isinstance(over, Unresolved) else Unresolved())
                continue
            iterator = block.attributes["iterator"].text.strip('"') if "iterator" in block.attributes else name
            for key, item in entries(over):
                inner = ChainMap({iterator: {"key": key, "value": item}}, scope)  # type: ignore[arg-type]
                found.append(self._members(content, inner))
        return found if blocks else None

    def _members(self, body: Body, scope: ModuleScope) -> Members:
        return Members(lambda name: self._attribute(body, name, scope), [*body.attributes, *dict(body.blocks)])

    @cached_property
    def _instances(self) -> dict[tuple[str, str, str], dict[int | str | None, Row]]:
        """The instances that exist after the apply, by module, type and name, and then by key."""
        read = [resource.as_row() for resource in self._plan.state if resource.mode != "managed"]
        kept = [row for row in self._plan.changes if not row.deposed and row.action not in ("delete", "forget")]
        found: dict[tuple[str, str, str], dict[int | str | None, Row]] = defaultdict(dict)
        for row in (*read, *self._plan.data_reads, *kept):
            type = row.type if row.mode == "managed" else f"{row.mode}.{row.type}"
            if row.action != "delete":
                found[row.module_address, type, row.name][row.index] = row
        return found

    @cached_property
    def _drifted(self) -> dict[str, Row]:
        return {row.address: row for row in self._plan.drift}

    def _find_arns(self, module: str) -> list[str]:
        """Return the ARNs of the resources that exist in a module, or in one that it calls."""
        inside = (resource for resource in self._plan.state if not module or resource.address.startswith(f"{module}."))
        owned = (
            resource for resource in inside if resource.mode == "managed" or resource.type == "aws_caller_identity"
        )
        return [arn for resource in owned if isinstance(arn := resource.live().get("arn"), str)]
