"""Works out what the code asks for, whatever the plan says, so that two versions of the code can be compared."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from gate.model.paths import Names
from gate.model.plan import Plan, Row, Values
from gate.model.source import Body, Expression, Source
from gate.plan.hcl import UnreadableError, branches, part_of, tree_of
from gate.plan.trace import data_sources
from gate.plan.trace.expressions import ModuleScope, evaluate
from gate.plan.trace.tracer import Tracer, module_address
from gate.plan.trace.values import FailureError, Members, Unresolved, plain, text

Key = int | str | None

_PATHS = ("get_attr_expr_term", "index_expr_term", "identifier")


class Inspector(Tracer):
    """A tracer for one version of the code.

    `kept` holds, by address, the live values that the apply would now leave alone. Whatever refers to them gets those.
    """

    def __init__(self, plan: Plan, source: Source, kept: Mapping[str, Values], like: "Inspector | None" = None) -> None:
        """`like` is an inspector of the same plan, whose index of the plan's instances is used again."""
        super().__init__(plan, source)
        self._kept = kept
        # What went into each expression that could not be worked out. While that stays the same, so does its value.
        self.doubts: set[tuple[str, str]] = set()
        self._doubted: dict[tuple[int, int], object] = {}
        if like:
            self.__dict__["_instances"] = like._instances

    def fresh(self) -> "Inspector":
        """Return an inspector of the same code that has worked out nothing yet."""
        return Inspector(self._plan, self._source, self._kept, self)

    def value(self, module: str, body: Body, key: Key, name: str) -> Any:
        """Return an attribute of one instance of a block, as JSON with a gap for each part that is not known."""
        self._steps = 0
        try:
            return plain(self._attribute(body, name, self.scope(module, body, key)))
        except (RecursionError, FailureError, TypeError):
            return text(Unresolved())

    def worked_out(self, expression: Expression, scope: ModuleScope) -> Any:
        """Return the value of an expression."""
        self._steps = 0
        return evaluate(expression, scope, self)

    def scope(self, module: str, body: Body | None = None, key: Key = None) -> ModuleScope:
        """Return what names stand for in a module, or in one instance of a block in it."""
        return self._instance_scope(module, body, key) if body else self._scope(module)

    def caller(self, module: str) -> tuple[Body | None, str, Key]:
        """Return the block that calls a module, the module that this is in, and the instance's key."""
        return self._call(module)

    def rows(self, module: str, type: str, name: str) -> Mapping[Key, Row]:
        """Return the instances of a resource or a data source that exist after the apply."""
        return self._instances.get((module, type, name), {})

    def keys(self, module: str, body: Body) -> list[Key] | None:
        """Return the keys of a block's instances, or None if they cannot be worked out."""
        repeat = next((word for word in ("count", "for_each") if word in body.attributes), None)
        if repeat is None:
            return [None]
        over = self.worked_out(body.attributes[repeat], self._scope(module))
        if isinstance(over, int):
            return list(range(over))
        return sorted(over) if isinstance(over, dict | list) and all(isinstance(key, str) for key in over) else None

    def modules(self, calls: Names) -> list[str]:
        """Return the addresses of a module's instances."""
        if not calls:
            return [""]
        found = []
        for caller in self.modules(calls[:-1]):
            call = self._body(caller, "module", calls[-1])
            keys = self.keys(caller, call) if call else None
            start = module_address(caller, calls[-1], None)
            if keys is None:
                inside = (module for module, _, _ in self._instances if f"{module}[".startswith(f"{start}["))
                found += sorted({module for module in inside if ".module." not in module[len(start) :]})
            else:
                found += [module_address(caller, calls[-1], key) for key in keys]
        return found

    def doubt(self, expression: Expression, node: Any, scope: ModuleScope) -> None:
        if (id(node), id(scope)) in self._doubted:
            return
        # Holding the two keeps their ids from being used again.
        self._doubted[id(node), id(scope)] = node, scope
        whole, waiting = part_of(expression, node).text, branches(node) if node.data not in _PATHS else []
        for part in waiting:
            if part.data not in _PATHS:
                waiting += branches(part)
                continue
            with suppress(FailureError, TypeError, UnreadableError):
                named = part_of(expression, part)
                value = evaluate(named, scope, self)
                if not isinstance(value, Unresolved):
                    self.doubts.add((whole, json.dumps([named.text, plain(value)], sort_keys=True)))
                elif tree_of(named).data != "identifier":
                    waiting += branches(part)

    def _instance(self, row: Row, type: str) -> Members:
        planned, kept = super()._instance(row, type), self._kept.get(row.address, {})
        body = self._body(row.module_address, type, row.name) if type in data_sources.DOCUMENTS else None

        def attribute(name: str) -> Any:
            arguments = self._members(body, self.scope(row.module_address, body, row.index)) if body else None
            if arguments is not None and (document := data_sources.document(row.type, name, arguments)):
                return document
            return kept[name] if name in kept else planned[name]

        return Members(attribute, planned) if kept or body else planned
